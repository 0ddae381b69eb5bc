//! The range of a value at its definition, under a site, and at any point.
//!
//! At a point it is that of the value's innermost entry. If something that the value was computed
//! from has been narrowed since, it is also computed afresh, to a fixed depth. Only each value's
//! latest such answer is kept, since questions come in runs at one place.

use super::index::Cause;
use super::sites::{Guarantee, guarantees};
use super::state::{Engine, Lesson, Recent, Task};
use crate::domain::{Range, RangeId};
use crate::infer::{
    Comparison, Comparisons, Fact, Inference, Term, Transfers, View, loaded_from_table, relates_values,
};
use crate::limits;
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Attributes, Block, Edge, Function, FunctionFlags, Op, Terminator, Type, Value};

/// How many of the conditions that lead to a join's edge are checked before its argument counts.
const GUARDS_CHECKED: usize = 3;

/// The engine's knowledge at one point.
pub struct At<'e, 'a> {
    pub engine: &'e mut Engine<'a>,
    pub position: u32,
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
        let (defined, site) = (self.index.position(value), self.index.governor(position));
        if defined == 0 || self.index.site(site).start <= defined {
            return self.definition(value);
        }
        let recent = self.recent[value.index()];
        if recent.site == site && recent.depth >= depth {
            return recent.range;
        }
        let outer_reliance = std::mem::take(&mut self.reliance);
        let range = self.look_up(value, position, depth);
        if self.reliance == 0 && self.postponed.is_empty() {
            self.recent[value.index()] = Recent { site, depth, range };
        }
        self.reliance |= outer_reliance;
        range
    }

    fn look_up(&mut self, value: Value, position: u32, depth: u32) -> RangeId {
        let defined = self.index.position(value);
        let depth = if self.work.recomputations < self.recompute_allowance { depth } else { depth.min(1) };
        let (range, since) = match self.index.entry_at(value, position) {
            0 => (self.definition(value), defined),
            entry => (RangeId(self.demand(Task::Entry(entry))), self.index.site(self.index.entry(entry).site).start),
        };
        let is_settled = range != RangeId::FULL && self.func.ty(value) == Type::PTR;
        if is_settled
            || self.index.latest_news(position) <= since
            || !self.operands_have_news(value, position, since, depth)
        {
            return range;
        }
        self.work.recomputations += 1;
        let recomputed = Inference::new(&mut At { engine: self, position, depth: depth - 1 }).evaluate(value.into());
        self.transfers.store.intersection(range, recomputed)
    }

    fn operands_have_news(&self, value: Value, position: u32, since: u32, depth: u32) -> bool {
        let has_news = |operand: Value| {
            self.index.position(operand) != 0
                && (self.index.site(self.index.entry(self.index.entry_at(operand, position)).site).start > since
                    || self.operands_have_news(operand, position, since, depth - 1))
        };
        match self.func.op(value) {
            _ if depth == 0 => false,
            Op::PtrAdd => has_news(self.func.operand(value, 0)),
            op => Operation::is_transparent(op) && self.func.operands(value).any(has_news),
        }
    }

    /// Whether some comparison with another value governs the point.
    #[inline]
    pub fn is_related(&self, value: Value, position: u32) -> bool {
        self.index.entry(self.index.entry_at(value, position)).related != 0
    }

    /// Adds the nearest comparisons with other values that govern the point.
    pub fn comparisons(&mut self, value: Value, position: u32, found: &mut Comparisons) {
        let (func, mut entry) = (self.func, self.index.entry_at(value, position));
        for _ in 0..limits::RELATIONS_PER_VALUE {
            entry = self.index.entry(entry).related;
            if entry == 0 {
                break;
            }
            let lesson = self.demand(Task::Site(self.index.entry(entry).site));
            for fact in self.facts_of(lesson).iter().filter(|fact| relates_values(func, fact.term.value)) {
                let (left, right) = func.operand_pair(fact.term.value);
                let known =
                    |truth| Comparison { op: func.op(fact.term.value), left: left.into(), right: right.into(), truth };
                found.extend(fact.range.as_bool().map(known));
            }
            entry = self.index.entry(entry).outer;
        }
    }

    fn facts_of(&self, lesson: u32) -> &[Fact] {
        match lesson.checked_sub(Lesson::IMPOSSIBLE + 1) {
            Some(stored) => {
                &self.facts[self.lessons[stored as usize].first as usize..self.lessons[stored as usize].end as usize]
            }
            None => &[],
        }
    }

    pub(super) fn run(&mut self, task: Task) -> u32 {
        match task {
            Task::Definition(value) => self.define(value).0,
            Task::Entry(entry) => self.narrowed(entry).0,
            Task::Site(site) => self.learn(site),
            Task::Invariant(parameter) => self.find_invariant(parameter).0,
            Task::Trips(header) => self.count_trips(header).0,
        }
    }

    fn define(&mut self, value: Value) -> RangeId {
        let (func, position) = (self.func, self.index.position(value));
        let (op, ty, symbols) = (func.op(value), func.ty(value), self.transfers.symbols);
        let objects_avoid_null = !func.flags.contains(FunctionFlags::NULL_IS_VALID);
        let non_null = |certain: bool| certain.then(|| Range::non_zero(Type::PTR));
        let range = match op {
            Op::Const => func.as_bits(value).map(|bits| Range::constant(ty, bits)),
            Op::Address => {
                non_null(objects_avoid_null && func.as_address(value).is_some_and(|it| !symbols[it.0].may_be_null()))
            }
            Op::SlotAddress | Op::Alloca | Op::FrameAddress => non_null(true),
            _ if position == 0 => None,
            Op::Param if self.home(value) == func.entry() => {
                let declared = symbols[func.symbol].non_null_arguments.unbounded_shr(func.aux(value)) & 1 != 0;
                let passed = self.calls.and_then(|calls| calls.parameter(func.symbol, func.aux(value) as usize));
                passed.copied().or_else(|| non_null(declared && ty == Type::PTR && objects_avoid_null))
            }
            Op::Param if self.index.is_cyclic(self.home(value)) => return self.loop_carried(value),
            Op::Param => return self.arguments(value, false),
            Op::Call => func.callee(value).and_then(|callee| {
                let declared =
                    symbols[callee].has(Attributes::RETURNS_NON_NULL) && ty == Type::PTR && objects_avoid_null;
                non_null(declared).or_else(|| self.calls?.result(callee).copied())
            }),
            Op::Load => return loaded_from_table(&mut self.at(position), value.into()),
            _ if Operation::is_transparent(op) => {
                let range = Inference::new(&mut self.at(position)).evaluate(value.into());
                if self.reliance != 0 && op.is_int_comparison() {
                    self.thresholds.extend(func.operands(value).filter(|&operand| func.op(operand) == Op::Const));
                }
                return range;
            }
            _ => None,
        };
        range.filter(|range| range.suits(ty)).map_or(RangeId::FULL, |range| self.transfers.store.intern(&range))
    }

    /// The union of what a parameter receives along the retreating edges, or along the others.
    pub(super) fn arguments(&mut self, parameter: Value, retreating: bool) -> RangeId {
        let (func, block) = (self.func, self.home(parameter));
        let (edges, mut all) = (func.incoming(block), RangeId::EMPTY);
        for &edge in edges {
            let (argument, position) = (func.argument_for(edge, parameter), self.index.on(edge));
            if position == 0 || self.index.retreats(func, edge) != retreating {
                continue;
            } else if edges.len() > limits::JOINED_EDGES && !func.is_constant(argument) {
                return RangeId::FULL;
            }
            let range = self.range_at(argument, position);
            let wider = self.transfers.store.union(all, range);
            if wider != all && self.may_take(edge) {
                all = wider;
            }
            if all == RangeId::FULL {
                break;
            }
        }
        all
    }

    /// False if one of the last conditions between a join's dominator and this edge into it cannot hold.
    fn may_take(&mut self, edge: Edge) -> bool {
        let fork = self.dominators.parent(self.func.target(edge)).map_or(0, |parent| self.index.start(parent));
        let nearby = self.index.sites_at(self.index.on(edge)).take_while(|(_, site)| site.start > fork);
        let guards = nearby.take(limits::MERGE_SEARCH).filter(|(_, site)| matches!(site.cause, Cause::Edge(_)));
        let mut numbers = [0; GUARDS_CHECKED];
        numbers.iter_mut().zip(guards).for_each(|(number, guard)| *number = guard.0);
        numbers.into_iter().all(|site| site == 0 || self.may_hold(site))
    }

    /// Only evaluates the condition, which is much less work than learning from it.
    fn may_hold(&mut self, site: u32) -> bool {
        let Cause::Edge(edge) = self.index.site(site).cause else { return true };
        let (func, block) = (self.func, self.func.source(edge));
        let end = func.end_of(block);
        let range = self.range_at(func.operand(end, 0), self.index.position(end));
        match func.op(end) {
            Op::Switch => self.transfers.switched(edge, range) != RangeId::EMPTY,
            _ => range != RangeId::EMPTY && range != RangeId::truth(func.outgoing(block)[0] != edge),
        }
    }

    fn narrowed(&mut self, entry: u32) -> RangeId {
        let (value, site) = (self.index.entry(entry).value, self.index.entry(entry).site);
        let before = match self.index.site(site).cause {
            Cause::Join(block) => return self.merged(value, block),
            Cause::Edge(edge) => self.func.end_of(self.func.source(edge)),
            Cause::After(instruction) => instruction,
            Cause::Nothing => unreachable!("entry 0 stands for none"),
        };
        if let Some(range) = self.narrowed_directly(value, self.index.site(site).cause) {
            return range;
        }
        let lesson = self.demand(Task::Site(site));
        match self.facts_of(lesson).iter().rfind(|fact| fact.term.value == value) {
            Some(fact) => fact.range,
            None if lesson == Lesson::IMPOSSIBLE => RangeId::EMPTY,
            None => self.range_at(value, self.index.position(before)),
        }
    }

    /// The most common sites compare the value itself with a constant, and need no general inference.
    fn narrowed_directly(&mut self, value: Value, cause: Cause) -> Option<RangeId> {
        let (func, Cause::Edge(edge)) = (self.func, cause) else { return None };
        let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge)) else { return None };
        let (left, right) = func.op(condition).is_int_comparison().then(|| func.operand_pair(condition))?;
        let index = [(left, right), (right, left)]
            .iter()
            .position(|&(own, other)| own == value && func.op(other) == Op::Const)?;
        let position = self.end(func.source(edge));
        let ranges = [left, right].map(|operand| self.range_at(operand, position));
        let (operation, result) = (Operation::of(func, condition, false), RangeId::truth(edge == if_true));
        let allowed = self.transfers.backward(operation, func.ty(value), result, ranges, index);
        Some(self.transfers.store.intersection(ranges[index], allowed))
    }

    fn merged(&mut self, value: Value, join: Block) -> RangeId {
        let (func, mut all) = (self.func, RangeId::EMPTY);
        for &edge in func.incoming(join) {
            if all != RangeId::FULL && self.index.on(edge) != 0 && !self.index.retreats(func, edge) {
                let range = self.range_at(value, self.index.on(edge));
                all = self.transfers.store.union(all, range);
            }
        }
        // A union closes gaps that the value was known to have before the ways parted.
        let fork = self.dominators.parent(join).map_or(0, |parent| self.index.position(func.end_of(parent)));
        let before = self.range_at(value, fork);
        self.transfers.store.intersection(all, before)
    }

    fn learn(&mut self, site: u32) -> u32 {
        let (func, symbols, cause) = (self.func, self.transfers.symbols, self.index.site(site).cause);
        let instruction = match cause {
            Cause::Edge(edge) => func.end_of(func.source(edge)),
            Cause::After(instruction) => instruction,
            Cause::Join(_) | Cause::Nothing => return Lesson::NOTHING,
        };
        let mut assumptions = SmallVec::<[(Value, RangeId); 2]>::new();
        guarantees(func, symbols, instruction, |operand, guarantee| {
            let range = match (guarantee, func.ty(operand)) {
                (Guarantee::NonZero, ty) => Range::non_zero(ty),
                (Guarantee::BelowWidth, ty) => Range::unsigned(ty, 0, u128::from(ty.bits()) - 1),
            };
            assumptions.push((operand, self.transfers.store.intern(&range)));
        });
        let mut view = self.at(self.index.position(instruction));
        let mut inference = Inference::new(&mut view);
        let possible = match cause {
            Cause::Edge(edge) => inference.take(edge, func.operand(instruction, 0).into()),
            _ => assumptions.iter().all(|&(operand, range)| inference.assume(operand.into(), range)),
        };
        let (facts, first) = (inference.facts, self.facts.len() as u32);
        if !possible {
            return Lesson::IMPOSSIBLE;
        }
        self.facts.extend_from_slice(&facts);
        self.lessons.push(Lesson { first, end: self.facts.len() as u32 });
        Lesson::IMPOSSIBLE + self.lessons.len() as u32
    }
}
