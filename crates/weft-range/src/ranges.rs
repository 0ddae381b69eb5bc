//! The questions that any pass may ask about one function.

use crate::domain::{Range, RangeId};
use crate::engine::{CallRanges, Cause, Engine, Point, Work};
use crate::infer::{Comparisons, Term};
use crate::relations::{Standpoint, compare, decide};
use crate::transfer::{Operation, Orders};
use weft_ir::{Block, Case, Class, Dominators, Edge, Function, Op, Symbols, Terminator, Type, Value};

/// Making one costs a walk over the function. After that, only what a question needs is computed.
///
/// A value must be asked about at a point that its definition dominates. Its range is empty where no
/// defined execution arrives.
pub struct Ranges<'a> {
    pub(crate) engine: Engine<'a>,
}

impl<'a> Ranges<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        Ranges { engine: Engine::new(func, symbols, dominators) }
    }

    /// Also uses what is known of the function's arguments and of its callees' results.
    pub fn across_calls(mut self, calls: &'a dyn CallRanges) -> Self {
        self.engine.calls = Some(calls);
        self
    }

    #[inline]
    fn position(&self, point: Point) -> u32 {
        self.engine.index.number(self.engine.func, point)
    }

    #[inline]
    pub(crate) fn expand(&self, range: RangeId, value: Value) -> Range {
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
        decide(&mut self.engine.at(self.position(point)), condition.into())
    }

    /// The answer that the comparison `op` of two values would give at a point.
    pub fn compare(&mut self, op: Op, left: Value, right: Value, point: Point) -> Option<bool> {
        compare(&mut self.engine.at(self.position(point)), op, left.into(), right.into())
    }

    /// The sites that govern a point and may have taught something about the value, from the nearest outward.
    pub fn teachers(&self, value: Value, point: Point) -> impl Iterator<Item = Cause> + '_ {
        let index = &self.engine.index;
        let innermost = index.entry_at(value, self.position(point));
        let entries = std::iter::successors(Some(innermost), |&entry| Some(index.entry(entry).outer));
        entries.take_while(|&entry| entry != 0).map(|entry| index.site(index.entry(entry).site).cause)
    }

    /// A constant address that the pointer is known to have compared equal to.
    pub fn equal_address(&mut self, pointer: Value, point: Point) -> Option<Value> {
        let (func, mut found) = (self.engine.func, Comparisons::new());
        self.engine.comparisons(pointer, self.position(point), &mut found);
        let equalities = found.iter().filter(|known| Orders::when(known.op, known.truth) == Orders::EQUAL);
        let mut pairs = equalities.flat_map(|it| [(it.left.value, it.right.value), (it.right.value, it.left.value)]);
        pairs.find(|&(own, other)| own == pointer && func.op(other) == Op::Address).map(|pair| pair.1)
    }

    /// Whether the overflow test `op` of two values would be false at a point.
    pub fn never_overflows(&mut self, op: Op, left: Value, right: Value, point: Point) -> bool {
        let (position, ty) = (self.position(point), self.engine.func.ty(left));
        let ranges = [left, right].map(|operand| self.engine.range_at(operand, position));
        self.engine.transfers.forward(Operation::plain(op, Type::I1), ty, ranges) == RangeId::FALSE
    }

    /// The only edge that a block's terminator can take.
    pub fn taken_edge(&mut self, block: Block) -> Option<Edge> {
        let subject = subject_of(self.engine.func, block).map(Term::from);
        taken_edge(&mut self.engine.at(self.position(Point::End(block))), block, subject)
    }

    /// False if the edge's terminator never takes it.
    pub fn is_possible(&mut self, edge: Edge) -> bool {
        let block = self.engine.func.source(edge);
        let subject = subject_of(self.engine.func, block).map(Term::from);
        is_possible(&mut self.engine.at(self.position(Point::End(block))), edge, subject)
    }

    /// At most how often a natural loop's back edges are taken after each entry.
    pub fn max_trips(&mut self, header: Block) -> Option<u64> {
        self.engine.trips(header)
    }

    /// Whether the instruction might fault or raise a floating-point exception if it ran at `point`, without its
    /// promises, instead of where it is.
    ///
    /// Nothing that is known only at its present place is used. A pointer that is not null need not be
    /// readable, so the only loads that cannot fault are those that stay inside a known object.
    pub fn may_trap(&mut self, instruction: Value, point: Point) -> bool {
        let func = self.engine.func;
        let ty = func.ty(instruction);
        match func.op(instruction) {
            op @ (Op::SDiv | Op::UDiv | Op::SRem | Op::URem) => {
                let (dividend, divisor) = func.operand_pair(instruction);
                let divisor = self.if_moved(divisor, point);
                let may_overflow = matches!(op, Op::SDiv | Op::SRem) && divisor.contains(ty.mask());
                divisor.contains(0) || may_overflow && self.if_moved(dividend, point).contains(ty.sign_bit())
            }
            Op::Load => func.access(instruction).volatile || !self.stays_inside(instruction, point),
            op @ (Op::SIntToFloat | Op::UIntToFloat) if func.may_raise(instruction) => {
                let number = self.if_moved(func.operand(instruction, 0), point);
                let magnitude = match op {
                    Op::SIntToFloat => {
                        number.signed_bounds().map(|(low, high)| low.unsigned_abs().max(high.unsigned_abs()))
                    }
                    _ => number.unsigned_bounds().map(|(_, high)| high),
                };
                magnitude.is_none_or(|magnitude| u128::from(magnitude) > 1 << ty.precision())
            }
            op => matches!(op.class(), Class::Effect | Class::Division) || func.may_raise(instruction),
        }
    }

    /// The range of an operand at the point. One that is itself yet to be moved there may be anything:
    /// its own range rests on its promises and on the conditions around it.
    fn if_moved(&mut self, operand: Value, point: Point) -> Range {
        let (position, func) = (self.position(point), self.engine.func);
        let block = match point {
            Point::Start(block) | Point::End(block) => Some(block),
            Point::Before(value) | Point::After(value) => func.block_of(value),
            Point::Edge(edge) => Some(func.source(edge)),
        };
        let defined = self.engine.index.position(operand);
        let is_earlier = defined < position || defined == position && func.op(operand) == Op::Param;
        let is_there = is_earlier && block.is_some_and(|block| self.engine.is_visible(operand, block));
        Some(self.at(operand, point))
            .filter(|range| is_there && !range.is_empty())
            .unwrap_or(Range::full(func.ty(operand)))
    }

    fn stays_inside(&mut self, load: Value, point: Point) -> bool {
        let (func, symbols) = (self.engine.func, self.engine.transfers.symbols);
        let (base, index) = match func.operand(load, 0) {
            pointer if func.op(pointer) == Op::PtrAdd => {
                (func.operand(pointer, 0), self.if_moved(func.operand(pointer, 1), point))
            }
            pointer => (pointer, Range::constant(Type::I64, 0)),
        };
        let object = match (func.as_slot_address(base), func.as_address(base)) {
            (Some((slot, offset)), _) => Some((func.slots[slot].size, offset)),
            (_, Some((symbol, offset))) => symbols.constant_data(symbol).map(|data| (data.size, offset)),
            _ => None,
        };
        object.zip(index.signed_bounds()).is_some_and(|((size, offset), (low, high))| {
            let start = i128::from(offset) + i128::from(func.offset(load));
            start + i128::from(low) >= 0 && start + i128::from(high) + i128::from(func.ty(load).bytes()) <= size.into()
        })
    }

    pub fn work(&self) -> Work {
        self.engine.work
    }
}

/// What a block's terminator chooses its edge by.
pub(crate) fn subject_of(func: &Function, block: Block) -> Option<Value> {
    let end = func.end_of(block);
    matches!(func.op(end), Op::Branch | Op::Switch | Op::IndirectJump).then(|| func.operand(end, 0))
}

pub(crate) fn taken_edge<'a>(view: &mut impl Standpoint<'a>, block: Block, subject: Option<Term>) -> Option<Edge> {
    let func = view.func();
    match func.terminator(block) {
        Terminator::Jump(edge) => Some(edge),
        Terminator::Branch { if_true, if_false, .. } => Some(if decide(view, subject?)? { if_true } else { if_false }),
        Terminator::Switch { value, cases, .. } => {
            let range = view.range(subject?);
            let (low, high) = view.transfers().store.get(range, func.ty(value)).unsigned_bounds()?;
            let edge = func.switch_edge(block, low);
            let nearby =
                &cases[cases.partition_point(|case| case.high < low)..cases.partition_point(|case| case.low <= high)];
            let members = view.transfers().store.get(range, func.ty(value));
            let agrees = |case: &Case| {
                func.outgoing(block)[case.successor as usize] == edge || !members.meets(case.low, case.high)
            };
            let default = func.outgoing(block)[0];
            (low == high || nearby.iter().all(agrees) && (edge == default || !is_possible(view, default, subject)))
                .then_some(edge)
        }
        Terminator::IndirectJump { .. } => {
            let (symbol, _) = func.as_address(subject?.value).filter(|address| address.1 == 0)?;
            let landing = func.labels.iter().find(|label| label.symbol == symbol)?.block?;
            func.incoming(landing).iter().copied().find(|&edge| func.source(edge) == block)
        }
        Terminator::EndTry { .. } => None,
        Terminator::Return(_) | Terminator::Resume | Terminator::Unreachable | Terminator::Trap => None,
    }
}

pub(crate) fn is_possible<'a>(view: &mut impl Standpoint<'a>, edge: Edge, subject: Option<Term>) -> bool {
    let (func, block) = (view.func(), view.func().source(edge));
    match subject {
        Some(subject) if func.op(func.end_of(block)) == Op::Switch => {
            let range = view.range(subject);
            view.transfers().switched(edge, range) != RangeId::EMPTY
        }
        _ => taken_edge(view, block, subject).is_none_or(|taken| taken == edge),
    }
}
