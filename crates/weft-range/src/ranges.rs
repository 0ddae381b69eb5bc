//! The questions that any pass may ask about one function.

use crate::branches::{self, branch_operand};
use crate::domain::{Range, RangeId};
use crate::engine::{Cause, Engine, Point, Work};
use crate::infer::{Comparisons, Term};
use crate::inputs::Inputs;
use crate::relations::{compare, decide};
use crate::transfer::Operation;
use std::cell::OnceCell;
use weft_ir::{Block, Dominators, Edge, Function, Op, Symbols, Type, Value};

/// Making one costs a walk over the function, unless its index is shared. After that, only what a question needs is
/// computed.
///
/// A value must be asked about at a point that its definition dominates. Its range is empty where no defined execution
/// arrives.
pub struct Ranges<'a> {
    pub(crate) engine: Engine<'a>,
    /// Whether the function may clear the flags of floating-point exceptions. It takes a walk to find out.
    pub(crate) manages_exceptions: OnceCell<bool>,
}

impl<'a> Ranges<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        Ranges::with(&Inputs::new(func, symbols, dominators))
    }

    pub fn with(inputs: &Inputs<'a>) -> Self {
        let Inputs { func, symbols, dominators, calls, .. } = *inputs;
        let index = inputs.index.get_or_build(func, symbols, dominators);
        Ranges { engine: Engine::new(func, symbols, dominators, calls, index), manages_exceptions: OnceCell::new() }
    }

    #[inline]
    pub(crate) fn position(&self, point: Point) -> u32 {
        self.engine.index.number(self.engine.func, point)
    }

    #[inline]
    fn expand(&self, range: RangeId, value: Value) -> Range {
        self.engine.transfers.store.get(range, self.engine.func.ty(value))
    }

    /// Where the value is defined, and so wherever it is used.
    #[inline]
    pub fn of(&mut self, value: Value) -> Range {
        let range = self.engine.definition(value);
        self.expand(range, value)
    }

    #[inline]
    pub fn at(&mut self, value: Value, point: Point) -> Range {
        let range = self.engine.range_at(value, self.position(point));
        self.expand(range, value)
    }

    /// The bits of the one value that it can have at a point. Cheaper than asking for the range.
    #[inline]
    pub fn constant(&mut self, value: Value, point: Point) -> Option<u128> {
        let range = self.engine.range_at(value, self.position(point));
        self.engine.transfers.store.as_constant(range)
    }

    /// The value of an `i1` at a point, by ranges and by relations.
    pub fn truth(&mut self, condition: Value, point: Point) -> Option<bool> {
        let func = self.engine.func;
        let answer = decide(&mut self.engine.at(self.position(point)), condition.into());
        if answer.is_none()
            && matches!(func.op(condition), Op::FLt | Op::FLe)
            && func.must_signal(func.instruction(condition))
        {
            return self.repeated_ordering(condition, point);
        }
        answer
    }

    /// The answer that the comparison `op` of two values would give at a point.
    pub fn compare(&mut self, op: Op, left: Value, right: Value, point: Point) -> Option<bool> {
        compare(&mut self.engine.at(self.position(point)), op, left.into(), right.into())
    }

    /// The sites that govern a point and may have narrowed the value, from the nearest outward.
    pub fn narrowing_sites(&self, value: Value, point: Point) -> impl Iterator<Item = Cause> + '_ {
        let index = &self.engine.index;
        index.entries_at(value, self.position(point)).map(|entry| index.site(entry.site).cause)
    }

    /// A constant address that the pointer is known to have compared equal to.
    pub fn equal_address(&mut self, pointer: Value, point: Point) -> Option<Value> {
        let mut found = Comparisons::new();
        self.engine.comparisons(pointer, self.position(point), &mut found);
        let mut equals = found.iter().filter_map(|known| known.equal_to(pointer.into())).map(|other| other.value);
        equals.find(|&other| self.engine.func.op(other) == Op::Address)
    }

    /// Whether the overflow test `op` of two values would be false at a point.
    pub fn never_overflows(&mut self, op: Op, left: Value, right: Value, point: Point) -> bool {
        let position = self.position(point);
        let ty = self.engine.func.ty(left);
        let ranges = [left, right].map(|operand| self.engine.range_at(operand, position));
        self.engine.transfers.forward(Operation::plain(op, Type::I1), ty, ranges) == RangeId::FALSE
    }

    /// The only edge that a block's terminator can take.
    pub fn taken_edge(&mut self, block: Block) -> Option<Edge> {
        let operand = branch_operand(self.engine.func, block).map(Term::from);
        branches::taken_edge(&mut self.engine.at(self.engine.end(block)), block, operand)
    }

    /// False if the edge's terminator never takes it.
    pub fn is_possible(&mut self, edge: Edge) -> bool {
        let block = self.engine.func.source(edge);
        let operand = branch_operand(self.engine.func, block).map(Term::from);
        branches::is_possible(&mut self.engine.at(self.engine.end(block)), edge, operand)
    }

    /// At most how often a natural loop's back edges are taken after each entry.
    pub fn max_trips(&mut self, header: Block) -> Option<u64> {
        self.engine.trips(header)
    }

    pub fn work(&self) -> Work {
        self.engine.work
    }
}
