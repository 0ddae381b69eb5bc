//! All that is known of a loop before a width is chosen: how long it runs, what it touches and what it carries.

use super::accesses::{Access, Accesses, UnknownSteps};
use super::body::{Body, lane_for};
use super::reductions::Reduction;
use super::refusal::Refusal;
use super::selections::{Selection, find_selections};
use crate::loops::evolution::{Counter, Evolution, Iterations};
use crate::memory::Aliases;
use weft_ir::{Edge, Function, Op, Type, Value};

/// The order of the iterations in the lanes of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneOrder {
    Forward,
    /// It saves reversing each vector if all the accesses step down.
    Backward,
}

/// The exit whose iteration is known on entry.
#[derive(Clone, Copy)]
pub struct CountedExit {
    pub edge: Edge,
    /// How many iterations come to its test.
    pub iterations: Iterations,
    /// Otherwise the loop may go on beyond that number.
    pub is_exact: bool,
}

/// In which iterations an access stays inside its variable, whether it is reached or not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// In so many, from the first on.
    Iterations(u64),
    /// That depends on where it starts in a variable of this size.
    Within { bytes: u64 },
}

/// A loop whose iterations might be done several at a time.
pub struct Candidate {
    pub body: Body,
    /// See [`super::uniforms`].
    pub uniforms: Vec<Value>,
    pub counted_exit: Option<CountedExit>,
    /// The other exits.
    pub early_exits: Vec<Edge>,
    pub accesses: Accesses,
    /// By access.
    pub rooms: Vec<Option<Room>>,
    pub counters: Vec<Counter>,
    pub reductions: Vec<Reduction>,
    pub selections: Vec<Selection>,
    /// The parameters whose next value does not depend on them: *first-order recurrences*.
    pub recurrences: Vec<Value>,
    pub lane_order: LaneOrder,
    /// The integer type of the narrowest access. It decides how many iterations fill a register.
    pub narrowest_lane: Type,
    /// Whether it is a search that does not know where its arrays end, and so reads only whole aligned vectors.
    pub is_aligned_search: bool,
}

impl Candidate {
    /// The evolution takes the uniforms as invariants.
    pub fn of(
        evolution: &Evolution<'_>,
        aliases: &Aliases<'_>,
        body: Body,
        uniforms: Vec<Value>,
        unknown_steps: UnknownSteps,
    ) -> Result<Candidate, Refusal> {
        let func = evolution.func;
        let accesses = Accesses::of(evolution, aliases, &body, unknown_steps)?;
        let counted_exit = find_counted_exit(evolution, &body, &accesses);
        let is_early = |edge: &Edge| counted_exit.is_none_or(|counted| counted.edge != *edge);
        let early_exits: Vec<Edge> = body.exits.iter().copied().filter(is_early).collect();
        if body.exits.is_empty() {
            return Err(Refusal::UnknownTripCount);
        }
        if !early_exits.is_empty() && !accesses.indexed.is_empty() {
            return Err(Refusal::ReadsPastExit);
        }

        let mut candidate = Candidate {
            selections: find_selections(func, &body),
            rooms: accesses.all.iter().map(|access| room_of(aliases, func, &accesses, access)).collect(),
            body,
            uniforms,
            counted_exit,
            early_exits,
            accesses,
            counters: Vec::new(),
            reductions: Vec::new(),
            recurrences: Vec::new(),
            lane_order: LaneOrder::Forward,
            narrowest_lane: Type::I64,
            is_aligned_search: false,
        };
        candidate.check_fixed_stores(func)?;
        candidate.classify_parameters(evolution)?;
        candidate.narrowest_lane = candidate.find_narrowest_lane(func)?;
        candidate.is_aligned_search = candidate.needs_and_allows_alignment(func);

        let has_fed_load = candidate.accesses.all.iter().any(|access| candidate.feeding_store(func, access).is_some());
        let minds_order = !candidate.early_exits.is_empty() || !candidate.recurrences.is_empty() || has_fed_load;
        if !minds_order && !candidate.steps_up() {
            candidate.lane_order = LaneOrder::Backward;
        }
        Ok(candidate)
    }

    /// The next iteration must be sure to store there too, and none may read it.
    fn check_fixed_stores(&self, func: &Function) -> Result<(), Refusal> {
        let accesses = &self.accesses;
        let is_overwritten = |store: &Access| {
            self.finishes_every_iteration(func)
                && accesses.is_always_stored(&self.body, store)
                && accesses.coinciding(store).all(Access::is_store)
        };
        if accesses.fixed_stores().all(is_overwritten) { Ok(()) } else { Err(Refusal::StoreToOnePlace) }
    }

    /// The store that has written, in the iteration before, just what a load reads: a recurrence through memory.
    pub fn feeding_store(&self, func: &Function, load: &Access) -> Option<&Access> {
        if load.is_store() || load.stride() == 0 {
            return None;
        }
        let is_one_ahead = |store: &&Access| {
            let is_alike = store.is_store() && store.stream == load.stream && store.size() == load.size();
            is_alike && store.offset == load.offset + load.stride()
        };
        let store = self.accesses.all.iter().find(is_one_ahead)?;
        let are_certain = self.finishes_every_iteration(func)
            && self.accesses.is_always_stored(&self.body, store)
            && self.accesses.is_always_touched(&self.body, load);
        if are_certain { Some(store) } else { None }
    }

    fn classify_parameters(&mut self, evolution: &Evolution<'_>) -> Result<(), Refusal> {
        let func = evolution.func;
        for &parameter in func.parameters(self.body.header()) {
            let ty = func.ty(parameter);
            if let Some(counter) = evolution.counter(parameter) {
                lane_for(ty)?;
                self.counters.push(counter);
                continue;
            }

            if ty != Type::I1 {
                lane_for(ty)?;
            }
            if self.selections.iter().any(|selection| selection.has(parameter)) {
                continue;
            }
            if self.body.dependents(func, parameter).contains(&self.body.next(func, parameter)) {
                self.reductions.push(Reduction::of(func, &self.body, parameter).ok_or(Refusal::CarriedValue)?);
            } else {
                self.recurrences.push(parameter);
            }
        }
        Ok(())
    }

    /// A loop that goes through no array has the width of its results.
    fn find_narrowest_lane(&self, func: &Function) -> Result<Type, Refusal> {
        let gathered = self.accesses.indexed.iter().map(|load| func.ty(load.site.scalar));
        let moved = self.accesses.moving().map(|access| access.strided.ty);
        let accessed = moved.chain(gathered).min_by_key(|ty| ty.bits());
        let reduced = self.reductions.iter().map(|reduction| func.ty(reduction.parameter)).min_by_key(|ty| ty.bits());
        lane_for(accessed.or(reduced).ok_or(Refusal::NothingToDo)?)
    }

    /// The first aligned vector begins before the first iteration, which only a loop without effects can afford.
    fn needs_and_allows_alignment(&self, func: &Function) -> bool {
        let lacks_room = |(access, room): (&Access, &Option<Room>)| access.stride() != 0 && room.is_none();
        let Some(first) = self.accesses.moving().next() else { return false };
        let can_be_aligned = |access: &Access| {
            let is_reached = |other: &Access| self.body.is_certain(func, other.block, &self.early_exits);
            let is_alone = |other: &Access| other.stream != access.stream || other.coincides(access);
            access.is_dense()
                && access.stride() == first.stride()
                && self.accesses.coinciding(access).any(is_reached)
                && self.accesses.all.iter().all(is_alone)
        };
        self.is_pure_search()
            && self.accesses.all.iter().zip(&self.rooms).any(lacks_room)
            && self.accesses.moving().all(can_be_aligned)
    }

    /// Whether it has early exits, and does nothing but count.
    pub fn is_pure_search(&self) -> bool {
        let carries_more = !self.reductions.is_empty() || !self.selections.is_empty() || !self.recurrences.is_empty();
        !self.early_exits.is_empty() && !carries_more && !self.accesses.all.iter().any(Access::is_store)
    }

    /// Scans of text, comparisons of two arrays, and searches in arrays of unknown size mostly end within a few elements.
    pub fn is_likely_to_end_soon(&self, func: &Function) -> bool {
        let is_scan = self.narrowest_lane == Type::I8 || self.counted_exit.is_none();
        let is_comparison = self.is_aligned_search && self.accesses.moving().count() > 1;
        let has_unknown_size = self.is_aligned_search && self.constant_iterations(func).is_none();
        !self.early_exits.is_empty() && (is_scan || is_comparison || has_unknown_size)
    }

    /// Whether it only copies, several elements or a whole word in each iteration. Programs do that where most copies
    /// are short.
    pub fn is_unrolled_copy(&self, func: &Function) -> bool {
        let copies = |store: &Access| func.op(func.operand(store.strided.instruction, 1)) == Op::Load;
        let stores_float = |store: &Access| func.ty(func.operand(store.strided.instruction, 1)).is_float();
        let mut stores = self.accesses.all.iter().filter(|access| access.is_store()).peekable();
        let has_whole_words = self.narrowest_lane == Type::I64 && !stores.clone().any(stores_float);
        let takes_long_steps = has_whole_words || self.counted_exit.is_some_and(|exit| !exit.is_exact);
        takes_long_steps && self.constant_iterations(func).is_none() && stores.peek().is_some() && stores.all(copies)
    }

    /// False if there are accesses that move, and they all step down.
    pub fn steps_up(&self) -> bool {
        self.accesses.moving().map(Access::stride).max().is_none_or(|stride| stride > 0)
    }

    /// Whether the vector loop may be followed at once by the code after the loop. It does not compute all that the last
    /// iteration does, only what that passes on.
    pub fn may_skip_scalar_loop(&self, func: &Function) -> bool {
        let is_passed_on = |value: &Value| func.arguments(self.body.back_edge).any(|argument| argument == *value);
        self.early_exits.is_empty()
            && self.accesses.fixed_stores().next().is_none()
            && self.counted_exit.is_some_and(|exit| exit.is_exact)
            && self.body.used_later.iter().all(|value| is_passed_on(value) || self.uniforms.contains(value))
    }

    /// Whether every iteration that the count includes gets as far as the latch.
    pub fn finishes_every_iteration(&self, func: &Function) -> bool {
        self.early_exits.is_empty() && self.body.exits.iter().all(|&exit| func.source(exit) == self.body.latch())
    }

    pub fn constant_iterations(&self, func: &Function) -> Option<u64> {
        u64::try_from(self.counted_exit?.iterations.constant(func)?).ok()
    }

    /// Which of the iterations of a vector iteration a lane does.
    pub fn iteration_of(&self, lane: u32, factor: u32) -> u32 {
        match self.lane_order {
            LaneOrder::Forward => lane,
            LaneOrder::Backward => factor - 1 - lane,
        }
    }
}

fn find_counted_exit(evolution: &Evolution<'_>, body: &Body, accesses: &Accesses) -> Option<CountedExit> {
    let func = evolution.func;
    for &edge in body.exits.iter().rev().filter(|&&edge| body.is_unconditional(func.source(edge))) {
        let source = func.source(edge);
        if let Some(iterations) = evolution.iterations().filter(|_| source == body.latch()) {
            return Some(CountedExit { edge, iterations, is_exact: true });
        }

        let staying = func.outgoing(source).iter().copied().find(|&other| other != edge)?;
        if let Some(iterations) = evolution.least_iterations(staying, |step| accesses.constant_step(func, step)) {
            return Some(CountedExit { edge, iterations, is_exact: false });
        }
    }
    None
}

fn room_of(aliases: &Aliases<'_>, func: &Function, accesses: &Accesses, access: &Access) -> Option<Room> {
    let origin = &accesses.streams[access.stream].origin;
    let bytes = aliases.object_size(func, origin.place.object).filter(|_| origin.place.base.is_none())?;
    let last_start = i64::try_from(bytes).ok().map(|bytes| bytes - access.size()).filter(|&start| start >= 0)?;
    if !origin.terms.is_empty() {
        return Some(Room::Within { bytes });
    }

    let start = origin.constant.checked_add(access.offset).filter(|start| (0..=last_start).contains(start))?;
    let distance = if access.stride() > 0 { last_start - start } else { start };
    Some(Room::Iterations(distance.checked_div(access.stride().abs())? as u64 + 1))
}
