//! The range of a value at any point.
//!
//! ```text
//!     %y = add %x, 1
//!     %small = ult %x, 10
//!     br %small, then, else
//! then:                          ; %x has an entry, [0, 9]. %y has none, and is recomputed as [1, 10].
//! ```
//!
//! It is that of the value's innermost entry. If something that the value was computed from has been narrowed since, it
//! is also computed afresh, to a fixed depth. Only each value's latest such answer is kept, since questions come in
//! runs at one place.

use super::state::{Engine, FactsId, Recent, Task};
use crate::domain::RangeId;
use crate::infer::{Comparison, Comparisons, Inference, Term, Transfers, View, relates_values};
use crate::limits;
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use weft_ir::{Function, Op, Type, Value};

/// The engine's knowledge at one point.
pub struct At<'e, 'a> {
    pub engine: &'e mut Engine<'a>,
    pub position: u32,
    /// How many operations deep values may still be recomputed.
    depth: u32,
}

impl<'a> View<'a> for At<'_, 'a> {
    #[inline]
    fn func(&self) -> &'a Function {
        self.engine.func
    }

    #[inline]
    fn transfers(&mut self) -> &mut Transfers<'a> {
        &mut self.engine.transfers
    }

    #[inline]
    fn operand(&mut self, term: Term, index: usize) -> Term {
        self.engine.func.operand(term.value, index).into()
    }

    #[inline]
    fn range(&mut self, term: Term) -> RangeId {
        self.engine.range_to_depth(term.value, self.position, self.depth)
    }

    fn comparisons(&mut self, term: Term, found: &mut Comparisons) {
        self.engine.comparisons(term.value, self.position, found);
    }
}

impl<'a> Engine<'a> {
    #[inline]
    pub fn at(&mut self, position: u32) -> At<'_, 'a> {
        At { engine: self, position, depth: limits::RECOMPUTE_DEPTH }
    }

    #[inline]
    pub fn definition(&mut self, value: Value) -> RangeId {
        RangeId(self.demand(Task::Definition(value)))
    }

    #[inline]
    pub fn range_at(&mut self, value: Value, position: u32) -> RangeId {
        self.range_to_depth(value, position, limits::RECOMPUTE_DEPTH)
    }

    #[inline]
    fn range_to_depth(&mut self, value: Value, position: u32, depth: u32) -> RangeId {
        let defined = self.index.position(value);
        let site = self.index.governor(position);
        if defined == 0 || self.index.site(site).start <= defined {
            return self.definition(value);
        }
        let recent = self.recent[value.index()];
        if recent.site == site && recent.depth >= depth {
            return recent.range;
        }

        let outer_reliance = std::mem::take(&mut self.reliance);
        let range = self.look_up(value, position, depth);
        let is_final = self.reliance == 0 && self.postponed.is_empty();
        if is_final {
            self.recent[value.index()] = Recent { site, depth, range };
        }
        self.reliance |= outer_reliance;
        range
    }

    fn look_up(&mut self, value: Value, position: u32, depth: u32) -> RangeId {
        let depth = if self.work.recomputations < self.recompute_allowance { depth } else { depth.min(1) };
        let (range, since) = match self.index.entry_at(value, position) {
            0 => (self.definition(value), self.index.position(value)),
            entry => (RangeId(self.demand(Task::Entry(entry))), self.index.site_of(entry).start),
        };

        // Of a pointer, there is nothing more to know than whether it is null.
        let is_settled = range != RangeId::FULL && self.func.ty(value) == Type::PTR;
        if is_settled
            || self.index.last_narrowing(position) <= since
            || !self.has_narrowed_operand(value, position, since, depth)
        {
            return range;
        }

        self.work.recomputations += 1;
        let recomputed = Inference::new(&mut At { engine: self, position, depth: depth - 1 }).evaluate(value.into());
        self.transfers.store.intersection(range, recomputed)
    }

    /// Whether something that the value was computed from has an entry at the point that starts after `since`.
    fn has_narrowed_operand(&self, value: Value, position: u32, since: u32, depth: u32) -> bool {
        let op = self.func.op(value);
        if depth == 0 || !Operation::is_transparent(op) {
            return false;
        }

        let is_narrowed = |operand: Value| {
            self.index.position(operand) != 0
                && (self.index.site_of(self.index.entry_at(operand, position)).start > since
                    || self.has_narrowed_operand(operand, position, since, depth - 1))
        };
        if op == Op::PtrAdd {
            is_narrowed(self.func.operand(value, 0))
        } else {
            self.func.operands(value).any(is_narrowed)
        }
    }

    /// Whether some comparison with another value governs the point.
    #[inline]
    pub fn is_related(&self, value: Value, position: u32) -> bool {
        self.index.entry(self.index.entry_at(value, position)).related != 0
    }

    /// Adds the nearest comparisons with other values that govern the point.
    pub fn comparisons(&mut self, value: Value, position: u32, found: &mut Comparisons) {
        let func = self.func;
        let mut entry = self.index.entry_at(value, position);
        for _ in 0..limits::RELATIONS_PER_VALUE {
            entry = self.index.entry(entry).related;
            if entry == 0 {
                break;
            }

            let facts = FactsId(self.demand(Task::Site(self.index.entry(entry).site)));
            for fact in self.site_facts.get(facts) {
                let test = fact.term.value;
                if let Some(truth) = fact.range.as_bool()
                    && relates_values(func, test)
                {
                    let (left, right) = func.operand_pair(test);
                    found.push(Comparison { op: func.op(test), left: left.into(), right: right.into(), truth });
                }
            }
            entry = self.index.entry(entry).outer;
        }
    }
}
