//! The range of a value under one site.
//!
//! A site's condition is run backward through what feeds it, once, and that gives facts about all the site's values.
//! Each starts from the value's range just before the site, so an entry includes all its outer entries.

use super::guarantees::{Guarantee, guarantees};
use super::index::{Cause, Entry};
use super::state::{Engine, FactsId, Task};
use crate::domain::{Range, RangeId};
use crate::infer::Inference;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op, Terminator, Value};

impl Engine<'_> {
    pub(super) fn narrow(&mut self, entry: u32) -> RangeId {
        let Entry { value, site, .. } = *self.index.entry(entry);
        let before = match self.index.site(site).cause {
            Cause::Join(join) => return self.merge(value, join),
            Cause::Edge(edge) => match self.narrow_by_constant(value, edge) {
                Some(range) => return range,
                None => self.end(self.func.source(edge)),
            },
            Cause::After(instruction) => self.index.position(instruction),
            Cause::Nothing => unreachable!("entry 0 stands for none"),
        };

        let facts = FactsId(self.demand(Task::Site(site)));
        if facts == FactsId::IMPOSSIBLE {
            return RangeId::EMPTY;
        }
        match self.site_facts.get(facts).iter().rfind(|fact| fact.term.value == value) {
            Some(fact) => fact.range,
            None => self.range_at(value, before),
        }
    }

    /// The most common sites compare the value itself with a constant, and need no general inference.
    fn narrow_by_constant(&mut self, value: Value, edge: Edge) -> Option<RangeId> {
        let func = self.func;
        let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge)) else { return None };
        if !func.op(condition).is_int_comparison() {
            return None;
        }
        let (left, right) = func.operand_pair(condition);
        let side = if left == value && func.op(right) == Op::Const {
            0
        } else if right == value && func.op(left) == Op::Const {
            1
        } else {
            return None;
        };

        let position = self.end(func.source(edge));
        let ranges = [self.range_at(left, position), self.range_at(right, position)];
        let operation = Operation::of(func, condition, false);
        let allowed = self.transfers.backward(operation, func.ty(value), RangeId::truth(edge == if_true), ranges, side);
        Some(self.transfers.store.intersection(ranges[side], allowed))
    }

    /// The union of the value's ranges on the ways into a join.
    fn merge(&mut self, value: Value, join: Block) -> RangeId {
        let func = self.func;
        let mut all = RangeId::EMPTY;
        for &edge in func.incoming(join) {
            if all != RangeId::FULL && self.index.on(edge) != 0 && !self.index.retreats(func, edge) {
                let range = self.range_at(value, self.index.on(edge));
                all = self.transfers.store.union(all, range);
            }
        }

        // A union closes gaps that the value was known to have before the ways parted.
        let fork = self.dominators.parent(join).map_or(0, |parent| self.end(parent));
        let before = self.range_at(value, fork);
        self.transfers.store.intersection(all, before)
    }

    pub(super) fn infer_facts(&mut self, site: u32) -> FactsId {
        match self.index.site(site).cause {
            Cause::Edge(edge) => self.infer_from_edge(edge),
            Cause::After(instruction) => self.infer_from_guarantees(instruction),
            Cause::Join(_) | Cause::Nothing => FactsId::NONE,
        }
    }

    fn infer_from_edge(&mut self, edge: Edge) -> FactsId {
        let end = self.func.end_of(self.func.source(edge));
        let operand = self.func.operand(end, 0);
        let mut view = self.at(self.index.position(end));
        let mut inference = Inference::new(&mut view);
        if !inference.take(edge, operand.into()) {
            return FactsId::IMPOSSIBLE;
        }
        let facts = inference.facts;
        self.site_facts.add(&facts)
    }

    fn infer_from_guarantees(&mut self, instruction: Value) -> FactsId {
        let func = self.func;
        let mut assumptions = SmallVec::<[(Value, RangeId); 2]>::new();
        guarantees(func, self.transfers.symbols, instruction, |operand, guarantee| {
            let ty = func.ty(operand);
            let range = match guarantee {
                Guarantee::NonZero => Range::non_zero(ty),
                Guarantee::False => Range::constant(ty, 0),
                Guarantee::BelowWidth => Range::unsigned(ty, 0, u128::from(ty.bits()) - 1),
            };
            assumptions.push((operand, self.transfers.store.intern(&range)));
        });

        let mut view = self.at(self.index.position(instruction));
        let mut inference = Inference::new(&mut view);
        if !assumptions.iter().all(|&(operand, range)| inference.assume(operand.into(), range)) {
            return FactsId::IMPOSSIBLE;
        }
        let facts = inference.facts;
        self.site_facts.add(&facts)
    }
}
