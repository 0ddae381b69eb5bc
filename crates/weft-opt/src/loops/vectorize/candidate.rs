//! Legality: what a loop must be like to be vectorized, and what must be checked before it runs.

use super::reductions::Reduction;
use super::refusal::Refusal;
use crate::analyses::Analyses;
use crate::limits::vectorize::{
    OVERLAP_CHECKS, VECTORIZED_ACCESSES, VECTORIZED_BODY_INSTRUCTIONS, VECTORIZED_PARAMETERS,
};
use crate::loops::dependence::{Dependence, StridedAccess, accessed_type};
use crate::loops::evolution::{Counter, Evolution, Iterations};
use crate::loops::nest::SingleBlockLoop;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Class, Edge, Function, Op, Type, Value};

/// Which way all the accesses go through memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// A distance in memory as one in the direction of travel, and the other way round.
    pub fn along(self, bytes: i64) -> i64 {
        match self {
            Direction::Up => bytes,
            Direction::Down => bytes.wrapping_neg(),
        }
    }
}

/// Two accesses, by their places in the list, that may overlap for all that is known before the loop runs.
#[derive(Clone, Copy)]
pub struct OverlapCheck {
    pub earlier: usize,
    pub later: usize,
}

/// A loop whose iterations may be done several at a time.
pub struct Candidate {
    pub body: SingleBlockLoop,
    pub entry: Edge,
    pub iterations: Iterations,
    /// The vectorization factor: how many iterations one vector iteration does. The narrowest access fills a register.
    pub factor: u32,
    /// The integer type of that access.
    pub narrowest_lane: Type,
    pub direction: Direction,
    /// In the order of the block.
    pub accesses: Vec<StridedAccess>,
    pub counters: SmallVec<[Counter; 2]>,
    pub reductions: SmallVec<[Reduction; 1]>,
    pub checks: SmallVec<[OverlapCheck; OVERLAP_CHECKS]>,
    /// Whether later code needs more of the loop than what an iteration passes to the next. The scalar loop computes it.
    pub must_run_last_iteration: bool,
}

/// The integer lane that holds all of a scalar of this type.
pub fn lane_for(ty: Type) -> Result<Type, Refusal> {
    let lane = Type::try_int(ty.bits()).filter(|lane| lane.is_lane() && !ty.is_vector());
    lane.ok_or(Refusal::NoLaneFor(ty))
}

/// The loop must be small, and have nothing but arithmetic and ordinary loads and stores.
pub fn check_body(func: &Function, body: SingleBlockLoop) -> Result<(), Refusal> {
    if func.parameters(body.block).len() > VECTORIZED_PARAMETERS {
        return Err(Refusal::TooLarge);
    }
    for (index, value) in func.instructions(body.block).enumerate() {
        match func.op(value) {
            _ if index > VECTORIZED_BODY_INSTRUCTIONS => return Err(Refusal::TooLarge),
            Op::Load | Op::Store if func.access(value).volatile => return Err(Refusal::Volatile),
            Op::Load | Op::Store | Op::Branch => {}
            op if op.class() == Class::Pure => {}
            op => return Err(Refusal::Instruction(op)),
        }
    }
    Ok(())
}

impl Candidate {
    /// For a loop that has passed [`check_body`], and registers of so many bytes.
    pub fn of(
        evolution: &Evolution<'_>,
        analyses: &Analyses<'_>,
        body: SingleBlockLoop,
        register_bytes: u32,
    ) -> Result<Candidate, Refusal> {
        let func = evolution.func;
        let iterations = evolution.iterations().ok_or(Refusal::UnknownTripCount)?;
        let accesses = dense_accesses(evolution, body)?;

        let moving = || accesses.iter().filter(|access| access.stride != 0);
        let narrowest = moving().min_by_key(|access| access.size()).ok_or(Refusal::NoArray)?;
        if moving().any(|access| access.stride.signum() != narrowest.stride.signum()) {
            return Err(Refusal::MixedDirections);
        }

        let mut counters = SmallVec::new();
        let mut reductions = SmallVec::new();
        for &parameter in func.parameters(body.block) {
            lane_for(func.ty(parameter))?;
            match evolution.counter(parameter) {
                Some(counter) => counters.push(counter),
                None => reductions.push(Reduction::of(func, body, parameter)?),
            }
        }

        let mut candidate = Candidate {
            body,
            entry: evolution.nest.entry(evolution.of),
            iterations,
            factor: register_bytes / narrowest.ty.bytes(),
            narrowest_lane: lane_for(narrowest.ty)?,
            direction: if narrowest.stride > 0 { Direction::Up } else { Direction::Down },
            accesses,
            counters,
            reductions,
            checks: SmallVec::new(),
            must_run_last_iteration: leaves_other_values(func, body, &analyses.use_counts(func)),
        };
        candidate.check_dependences(func, analyses)?;
        Ok(candidate)
    }

    /// The bytes of one register.
    pub fn register_bytes(&self) -> u32 {
        self.factor * self.narrowest_lane.bytes()
    }

    /// The constant in the address of the lowest lane of an access, in the first vector iteration.
    pub fn offset_of(&self, access: &StridedAccess) -> Result<i32, Refusal> {
        let below = i64::from(self.factor - 1) * access.stride.min(0);
        let lowest = access.address.offset.constant.wrapping_add(below);

        // The back end adds to it when it splits a wide vector.
        let end = lowest.saturating_add(i64::from(self.factor) * access.size());
        i32::try_from(end).and(i32::try_from(lowest)).map_err(|_| Refusal::FarOffset)
    }

    /// A vector iteration does each access for all its lanes before the next access. That is wrong only where the later
    /// access touches what the earlier one touches in a later iteration.
    fn check_dependences(&mut self, func: &Function, analyses: &Analyses<'_>) -> Result<(), Refusal> {
        for (later, second) in self.accesses.iter().enumerate() {
            for (earlier, first) in self.accesses[..later].iter().enumerate() {
                if !first.is_store && !second.is_store {
                    continue;
                }
                match first.dependence(second, func, &analyses.aliases(func)) {
                    Dependence::None => {}
                    Dependence::Distance(bytes) => self.check_distance(func, second, bytes)?,
                    Dependence::ReuseOnly | Dependence::Unknown => self.checks.push(OverlapCheck { earlier, later }),
                }
            }
        }
        if self.checks.len() > OVERLAP_CHECKS { Err(Refusal::TooManyChecks) } else { Ok(()) }
    }

    /// For an access that lies so many bytes above an earlier one in every iteration.
    fn check_distance(&self, func: &Function, later: &StridedAccess, bytes: i64) -> Result<(), Refusal> {
        let lead = self.direction.along(bytes);
        if (1..i64::from(self.factor) * later.size()).contains(&lead) {
            return Err(Refusal::Dependence);
        }

        // This would be right, but slower than the scalar loop.
        let store_lead = if later.is_store { lead } else { lead.wrapping_neg() };
        let is_recent = (1..func.target.costs.store_forwarding_window).contains(&store_lead);
        if is_recent && store_lead % i64::from(self.register_bytes()) != 0 {
            return Err(Refusal::StoreForwarding);
        }
        Ok(())
    }
}

/// The loads and stores, if each steps by its own size or is a load of one place.
fn dense_accesses(evolution: &Evolution<'_>, body: SingleBlockLoop) -> Result<Vec<StridedAccess>, Refusal> {
    let func = evolution.func;
    let mut accesses = Vec::new();
    for value in func.instructions(body.block).filter(|&value| matches!(func.op(value), Op::Load | Op::Store)) {
        if accesses.len() == VECTORIZED_ACCESSES {
            return Err(Refusal::TooLarge);
        }
        lane_for(accessed_type(func, value))?;

        let access = StridedAccess::of(evolution, value).ok_or(Refusal::Stride)?;
        let is_dense = access.stride == access.size() || access.stride == -access.size();
        let is_uniform_load = access.stride == 0 && !access.is_store;
        if !is_dense && !is_uniform_load {
            return Err(Refusal::Stride);
        }
        accesses.push(access);
    }
    Ok(accesses)
}

/// Whether code after the loop uses a value of it that the back edge does not pass on.
fn leaves_other_values(func: &Function, body: SingleBlockLoop, use_counts: &[u32]) -> bool {
    let is_passed_on = |value| func.arguments(body.back_edge).any(|argument| argument == value);
    let is_used_later = |value: Value| use_counts[value.index()] as usize != body.use_count(func, value);
    body.values(func).any(|value| !is_passed_on(value) && is_used_later(value))
}
