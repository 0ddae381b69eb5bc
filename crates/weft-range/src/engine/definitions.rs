//! The range of a value where it is defined.
//!
//! An operation's follows from its operands' by its transfer function. A block parameter's is the union of its
//! arguments, each taken on its own edge.

use super::constants::of_constant;
use super::index::Cause;
use super::state::Engine;
use crate::domain::{Range, RangeId};
use crate::infer::{Inference, loaded_from_table};
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Attributes, Edge, Op, Type, Value};

impl Engine<'_> {
    pub(super) fn define(&mut self, value: Value) -> RangeId {
        let func = self.func;
        let position = self.index.position(value);
        match func.op(value) {
            _ if position == 0 => self.stated(value),
            Op::Param if self.home(value) == func.entry() => self.stated(value),
            Op::Param if self.index.is_cyclic(self.home(value)) => self.loop_carried(value),
            Op::Param => self.arguments(value, false),
            Op::Load => loaded_from_table(&mut self.at(position), value.into()),
            op if Operation::is_transparent(op) => self.computed(value, position),
            _ => self.stated(value),
        }
    }

    fn computed(&mut self, value: Value, position: u32) -> RangeId {
        let func = self.func;
        let range = Inference::new(&mut self.at(position)).evaluate(value.into());

        // A constant that a guessed value is compared with may be its bound.
        if self.reliance != 0 && func.op(value).is_int_comparison() {
            self.thresholds.extend(func.operands(value).filter(|&operand| func.op(operand) == Op::Const));
        }
        range
    }

    /// For a value that depends on no other in the function.
    fn stated(&mut self, value: Value) -> RangeId {
        let func = self.func;
        let ty = func.ty(value);
        if let Some(range) = of_constant(func, self.transfers.symbols, value) {
            return self.transfers.store.intern(&range);
        }

        let across_calls = self.calls.and_then(|calls| match func.op(value) {
            Op::Call => calls.result(func.callee(value)?),
            Op::Param if func.block_of(value) == Some(func.entry()) => {
                calls.parameter(func.symbol, func.aux(value) as usize)
            }
            _ => None,
        });
        if let Some(range) = across_calls.filter(|range| range.suits(ty)) {
            self.transfers.store.intern(range)
        } else if ty == Type::PTR && self.is_never_null(value) {
            self.transfers.store.intern(&Range::non_zero(ty))
        } else {
            RangeId::FULL
        }
    }

    fn is_never_null(&self, pointer: Value) -> bool {
        let func = self.func;
        let symbols = self.transfers.symbols;
        match func.op(pointer) {
            Op::Alloca | Op::FrameAddress => true,
            _ if !func.rules_out_null() => false,
            Op::Call => func.callee(pointer).is_some_and(|callee| symbols[callee].has(Attributes::RETURNS_NON_NULL)),
            Op::Param if func.block_of(pointer) == Some(func.entry()) => {
                symbols[func.symbol].non_null_arguments.unbounded_shr(func.aux(pointer)) & 1 != 0
            }
            _ => false,
        }
    }

    /// The union of what a parameter receives along the retreating edges, or along the others.
    pub(super) fn arguments(&mut self, parameter: Value, retreating: bool) -> RangeId {
        let func = self.func;
        let edges = func.incoming(self.home(parameter));
        let mut all = RangeId::EMPTY;
        for &edge in edges {
            let position = self.index.on(edge);
            if position == 0 || self.index.retreats(func, edge) != retreating {
                continue;
            }
            let argument = func.argument_for(edge, parameter);
            if edges.len() > limits::JOINED_EDGES && !func.is_constant(argument) {
                return RangeId::FULL;
            }

            let range = self.range_at(argument, position);
            let wider = self.transfers.store.union(all, range);
            if wider != all && self.may_reach_join(edge) {
                all = wider;
            }
            if all == RangeId::FULL {
                break;
            }
        }
        all
    }

    /// False if one of the last conditions between a join's dominator and this edge into it cannot hold.
    fn may_reach_join(&mut self, edge: Edge) -> bool {
        let index = &self.index;
        let fork = self.dominators.parent(self.func.target(edge)).map_or(0, |parent| index.start(parent));
        let mut guards: SmallVec<[Edge; limits::GUARDS_CHECKED]> = SmallVec::new();
        for (_, site) in index.sites_at(index.on(edge)).take(limits::MERGE_SEARCH) {
            if site.start <= fork || guards.len() == limits::GUARDS_CHECKED {
                break;
            }
            if let Cause::Edge(guard) = site.cause {
                guards.push(guard);
            }
        }
        guards.iter().all(|&guard| self.may_take(guard))
    }

    /// Only evaluates the condition, which is much less work than inferring from it.
    fn may_take(&mut self, edge: Edge) -> bool {
        let func = self.func;
        let block = func.source(edge);
        let end = func.end_of(block);
        let range = self.range_at(func.operand(end, 0), self.index.position(end));
        if func.op(end) == Op::Switch {
            return self.transfers.switched(edge, range) != RangeId::EMPTY;
        }
        let truth = func.outgoing(block)[0] == edge;
        range == RangeId::FULL || range == RangeId::truth(truth)
    }
}
