//! Whether lanes may run in lockstep: none may touch what another writes.
//!
//! Each lane makes its own accesses in their order. So it is enough that each store and each other access either have
//! no byte in common, or meet only within one lane.

use super::address::{NestedAccess, NestedAddress};
use super::refusal::Refusal;
use crate::limits::jam::JAM_CHECKS;
use crate::loops::evolution::Iterations;
use crate::memory::{Aliases, Place};
use weft_ir::{Function, Value};

/// The bytes that one access touches in each iteration.
#[derive(Clone, PartialEq)]
pub struct Footprint {
    pub address: NestedAddress,
    pub size: i64,
    /// Of its inner loop, if it moves there and they are known before the nest runs.
    pub iterations: Option<Iterations>,
}

/// What must hold for the lanes at hand.
#[derive(PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a nest has only a few")]
pub enum Check {
    /// All that the one touches lies below or above all that the other does.
    Apart(Footprint, Footprint),
    /// No two lanes meet: they lie at least the footprint apart, and an inner iteration takes each past all the others.
    OwnColumns(Footprint),
}

pub struct Independence {
    pub checks: Vec<Check>,
    /// The stores of inner loops whose last execution alone matters.
    pub sunk_stores: Vec<Value>,
}

impl Independence {
    pub fn of(
        func: &Function,
        aliases: &Aliases<'_>,
        accesses: &[NestedAccess],
        factor: u32,
    ) -> Result<Independence, Refusal> {
        // Over all iterations, an access may be anywhere in its object. A store may also change the type of memory.
        let place_of =
            |access: &NestedAccess| Place { size: None, ..aliases.place(func, access.instruction).untyped() };
        let mut checks = Vec::new();
        let mut sunk_stores = Vec::new();
        for store in accesses.iter().filter(|access| access.is_store) {
            let mut may_sink = store.inner_loop.is_some() && store.inner_stride() == Some(0);
            for other in accesses.iter().filter(|other| aliases.overlap(&place_of(store), &place_of(other))) {
                let check = check_for(store, other, factor)?;
                let may_meet = matches!(check, Check::OwnColumns(_)) && other.instruction != store.instruction;
                may_sink &= !(may_meet && other.inner_loop == store.inner_loop);
                if !is_proved(&check, factor)? && !checks.iter().any(|known| implies(known, &check)) {
                    checks.push(check);
                }
            }
            if may_sink {
                sunk_stores.push(store.instruction);
            }
        }
        if checks.len() > JAM_CHECKS { Err(Refusal::TooManyChecks) } else { Ok(Independence { checks, sunk_stores }) }
    }
}

fn implies(known: &Check, wanted: &Check) -> bool {
    match (known, wanted) {
        (Check::Apart(one, other), Check::Apart(first, second)) if one == second && other == first => true,
        _ => known == wanted,
    }
}

fn footprint(access: &NestedAccess) -> Result<Footprint, Refusal> {
    let address = access.address.clone().ok_or(Refusal::UnknownAddress)?;
    // Accesses to one fixed place share their checks, whichever loop they are in.
    let iterations = if access.inner_stride() == Some(0) { None } else { access.iterations };
    Ok(Footprint { address, size: access.size, iterations })
}

fn check_for(store: &NestedAccess, other: &NestedAccess, factor: u32) -> Result<Check, Refusal> {
    let one = footprint(store)?;
    let other = footprint(other)?;
    let move_alike =
        one.address.outer_step == other.address.outer_step && one.address.inner_step == other.address.inner_step;
    if !move_alike || one.address.base != other.address.base || one.address.start.terms != other.address.start.terms {
        return Ok(Check::Apart(one, other));
    }

    // Whole inner iterations do not lead out of a lane's column.
    let mut distance = other.address.start.constant.wrapping_sub(one.address.start.constant);
    if let Some(stride) = one.address.inner_step.as_constant()
        && distance.checked_rem(stride) == Some(0)
    {
        distance = 0;
    }
    let distance = i64::from(i32::try_from(distance).map_err(|_| Refusal::Dependence)?);
    let size = one.size.max(distance + other.size) - distance.min(0);
    let is_beyond_lanes = |step: i64| distance.unsigned_abs() >= step.unsigned_abs().saturating_mul(factor.into());
    let is_still = one.address.inner_step.as_constant() == Some(0);
    if is_still && distance != 0 && one.address.outer_step.as_constant().is_some_and(is_beyond_lanes) {
        return Ok(Check::Apart(one, other));
    }
    Ok(Check::OwnColumns(Footprint { size, ..one }))
}

/// Whether the check is sure to pass. It is a refusal if it is sure to fail, or cannot be made.
fn is_proved(check: &Check, factor: u32) -> Result<bool, Refusal> {
    match check {
        Check::Apart(one, other) => {
            let has_known_extent = |footprint: &Footprint| {
                footprint.iterations.is_some() || footprint.address.inner_step.as_constant() == Some(0)
            };
            if !has_known_extent(one) || !has_known_extent(other) {
                return Err(Refusal::UnknownTripCount);
            }
            Ok(false)
        }
        Check::OwnColumns(Footprint { address, size, .. }) => {
            let Some(lane_distance) = address.outer_step.as_constant().map(i64::unsigned_abs) else { return Ok(false) };
            let all_lanes = lane_distance.saturating_mul(factor.into());
            let stride = address.inner_step.as_constant().map(i64::unsigned_abs);
            if lane_distance < *size as u64 || stride.is_some_and(|stride| stride != 0 && stride < all_lanes) {
                return Err(Refusal::Dependence);
            }
            Ok(stride.is_some())
        }
    }
}
