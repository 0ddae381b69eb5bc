//! Which calls may be inlined, and at which of them it pays.

use super::estimate::Estimate;
use super::measured;
use crate::context::Context;
use crate::copier::Obstacle;
use crate::limits::inline as limits;
use crate::options::{Level, Switches};
use crate::pass::Pass;
use weft_ir::{Attributes, Function, FunctionFlags, Linkage, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Eligibility {
    /// The call is inlined if that pays.
    Optional,
    /// The body may exist only once, so the call is inlined only if it is the one call of a private function.
    IfOnlyCall,
    /// The callee is `always_inline`.
    Forced,
}

/// Why a call is not inlined, whatever that would gain.
#[derive(Clone, Copy)]
pub enum Refusal {
    /// The body is in another module, or is not finished because it is in a cycle with the caller.
    NoBody,
    Obstacle(Obstacle),
    Attribute,
    WrongPrototype,
    /// The call shares its `try` with what follows it.
    SharedTry,
    OtherOptions,
    Replaceable,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Refusal::NoBody => "its body is not at hand",
            Refusal::Obstacle(obstacle) => obstacle.reason(),
            Refusal::Attribute => "an attribute forbids it",
            Refusal::WrongPrototype => "the call does not agree with its definition",
            Refusal::SharedTry => "what follows the call may unwind as well",
            Refusal::OtherOptions => "the options of the two functions forbid it",
            Refusal::Replaceable => "another definition may replace it",
        }
    }
}

pub fn eligibility(
    cx: &Context<'_>,
    caller: &Function,
    call: Value,
    callee: &Function,
    estimate: &Estimate,
) -> Result<Eligibility, Refusal> {
    let data = &cx.symbols[callee.symbol];
    let is_forced = data.has(Attributes::ALWAYS_INLINE);

    let unforced = match estimate.obstacle {
        None => Eligibility::Optional,
        Some(obstacle) if obstacle.yields_to_program() && (is_forced || estimate.needs_constants) => {
            Eligibility::Optional
        }
        Some(Obstacle::AsmDefinesLabel) => Eligibility::IfOnlyCall,
        Some(obstacle) => return Err(Refusal::Obstacle(obstacle)),
    };
    // The copies of labels take the caller's address, and a body that is only for inlining has none.
    if !callee.labels.is_empty() && cx.symbols[caller.symbol].linkage == Linkage::InlineOnly {
        return Err(Refusal::Obstacle(Obstacle::LabelAddresses));
    }
    if data.has(Attributes::NO_INLINE | Attributes::OPAQUE) {
        return Err(Refusal::Attribute);
    }
    if !agrees(caller, call, callee) {
        return Err(Refusal::WrongPrototype);
    }
    if caller.has_enclosed_sequel(call) {
        return Err(Refusal::SharedTry);
    }
    // Even a forced body stays out: the caller may run on a processor that lacks the body's instructions.
    if !caller.features.contains(callee.features) {
        return Err(Refusal::OtherOptions);
    }
    // One of the two would use for itself a register in which the other keeps a variable.
    if caller.code_options.reserved != callee.code_options.reserved {
        return Err(Refusal::OtherOptions);
    }
    if is_forced {
        return Ok(Eligibility::Forced);
    }

    if data.has(Attributes::RETURNS_TWICE) {
        return Err(Refusal::Attribute);
    }
    if !cx.symbols.body_may_replace_call(callee.symbol) {
        return Err(Refusal::Replaceable);
    }
    // One of the two might use registers that the other must leave alone.
    if caller.code_options.register_bans() != callee.code_options.register_bans() {
        return Err(Refusal::OtherOptions);
    }
    if !means_the_same_in(caller, callee) || loses_fast_math(caller, callee, estimate) {
        return Err(Refusal::OtherOptions);
    }
    // `-Og` inlines nothing for speed, but such a body cannot be compiled in any other way.
    if estimate.needs_constants && caller.own_level().unwrap_or(cx.module_level) == Level::Og {
        return Ok(Eligibility::Forced);
    }
    if !passes_allow(cx, caller, callee) {
        return Err(Refusal::OtherOptions);
    }
    Ok(unforced)
}

/// Calls through a wrong prototype are left for the machine to make sense of.
pub fn agrees(caller: &Function, call: Value, callee: &Function) -> bool {
    let given = caller.call_signature(call);
    let expected = &callee.signature;
    let parameters = callee.parameters(callee.entry());
    let count = if expected.variadic { parameters.len() } else { usize::MAX };
    let arguments = caller.operands(call).skip(1).take(count).map(|argument| caller.ty(argument));

    given.places_arguments_like(expected)
        && (given.results == expected.results || given.results.is_empty())
        && given.by_value.iter().filter(|it| (it.argument as usize) < count).eq(&expected.by_value)
        && arguments.eq(parameters.iter().map(|&parameter| callee.ty(parameter)))
}

/// Whether the callee's code would keep its meaning and its protections in the caller.
fn means_the_same_in(caller: &Function, callee: &Function) -> bool {
    let brings_slots = !callee.slots.is_empty() || !callee.signature.by_value.is_empty();
    caller.flags.admit(callee.flags)
        && caller.sanitization.admits(callee.sanitization)
        && caller.code_options.admit(callee.code_options, brings_slots)
}

/// A function has one set of permissions for floats, so of two that differ, one would have to give some up.
fn loses_fast_math(caller: &Function, callee: &Function, estimate: &Estimate) -> bool {
    (caller.flags ^ callee.flags).intersects(FunctionFlags::FAST_MATH)
        && *estimate.computes_with_floats.get_or_init(|| callee.computes_with_floats())
}

/// Whether the caller may inline, and the callee would meet no optimization there that it asks to be spared.
fn passes_allow(cx: &Context<'_>, caller: &Function, callee: &Function) -> bool {
    let options = cx.options.for_function(caller);
    let mut spared = Switches::default().overridden_by(callee).off;
    // This is how `noclone` is stated, which does not forbid inlining.
    spared.remove(Pass::Specialize);
    options.enables(Pass::Inline)
        && callee.own_level().unwrap_or(cx.module_level) > Level::Og
        && spared.is_subset_of(options.switches.off)
}

/// Whether a function that has one caller should go into it, if the allowance lasts.
pub fn joins_its_caller(cx: &Context<'_>, callee: &Function, estimate: &Estimate, caller: &Estimate) -> bool {
    let are_small = estimate.size <= limits::LINKED_CALLEE_SIZE && caller.size <= limits::LINKED_CALLER_SIZE;
    !is_cold(cx, callee) && (are_small || !cx.options.is_linked)
}

pub fn is_cold(cx: &Context<'_>, callee: &Function) -> bool {
    cx.symbols[callee.symbol].has(Attributes::COLD | Attributes::NO_RETURN)
}

/// Whether inlining the call is worth this growth.
pub fn pays(
    cx: &Context<'_>,
    caller: &Function,
    call: Value,
    callee: &Function,
    estimate: &Estimate,
    growth: u32,
) -> bool {
    if growth == 0 || estimate.needs_constants {
        return true;
    }
    if cx.favours_size(caller) {
        return false;
    }
    if let Some(profile) = caller.profile() {
        return measured::pays(cx, caller, profile, call, estimate, growth);
    }
    if is_cold(cx, callee) {
        return false;
    }

    let limit = growth_limit(cx, callee);
    if growth > hot_growth_limit(cx, estimate, limit) {
        return false;
    }

    // A program that forgets the external definition of an `inline` function links only if no call is left.
    if cx.symbols[callee.symbol].linkage == Linkage::InlineOnly {
        return true;
    }

    // Asked for last, because most functions then need no frequencies.
    let frequency = caller.block_of(call).map_or(0.0, |block| cx.analyses.frequencies(caller).of(block));
    if growth <= limits::TRIVIAL_CALL_GROWTH {
        frequency > 0.0
    } else if growth <= limit {
        frequency >= limits::COLD_CALL_FREQUENCY
    } else {
        frequency >= limits::HOT_CALL_FREQUENCY
    }
}

/// The growth that is accepted at a call that is neither cold nor hot.
fn growth_limit(cx: &Context<'_>, callee: &Function) -> u32 {
    let limit = if cx.symbols[callee.symbol].has(Attributes::INLINE_HINT) {
        limits::DECLARED_INLINE_CALL_GROWTH
    } else if cx.options.level == Level::O1 {
        limits::TRIVIAL_CALL_GROWTH
    } else {
        limits::CALL_GROWTH
    };
    if cx.options.level == Level::O3 { limit * limits::O3_GROWTH_FACTOR } else { limit }
}

fn hot_growth_limit(cx: &Context<'_>, estimate: &Estimate, usual_limit: u32) -> u32 {
    let percent = if estimate.has_calls { limits::HOT_CALL_GROWTH_PERCENT } else { limits::HOT_LEAF_GROWTH_PERCENT };
    let limit = usual_limit * percent / 100;
    if cx.options.is_linked && cx.options.level >= Level::O2 { limit * limits::LINKED_HOT_GROWTH_FACTOR } else { limit }
}
