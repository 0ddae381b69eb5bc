//! What measured counts say of a call: the hotter it is, the larger the callee may be.

use super::estimate::Estimate;
use crate::context::Context;
use crate::cost;
use crate::limits::inline::{DECLARED_INLINE_CALL_GROWTH, TRIVIAL_CALL_GROWTH};
use crate::limits::profile::{HOT_CALL_GROWTH, HOTTEST_CALL_GROWTH, RARE_ONLY_CALL_FREQUENCY, UNREACHED_SIZE_SHARE};
use weft_ir::{Function, Profile, Symbol, Value};

fn frequency(cx: &Context<'_>, caller: &Function, call: Value) -> f32 {
    caller.block_of(call).map_or(0.0, |block| cx.analyses.frequencies(caller).of(block))
}

pub fn unreached_size(cx: &Context<'_>, func: &Function) -> u32 {
    let Some(profile) = func.profile().filter(|profile| profile.has_run()) else { return 0 };
    let frequencies = cx.analyses.frequencies(func);
    let unreached = func.blocks().filter(|&block| !profile.reaches(frequencies.of(block)));
    unreached.map(|block| cost::block_size(func, block)).sum()
}

/// Whether inlining a call in a function with this profile is worth this growth.
pub fn pays(
    cx: &Context<'_>,
    caller: &Function,
    profile: Profile,
    call: Value,
    estimate: &Estimate,
    growth: u32,
) -> bool {
    // Even a call that never runs would keep the variable in memory where the caller is hot.
    if profile.is_hot() && growth <= DECLARED_INLINE_CALL_GROWTH && estimate.frees_variable(caller, call) {
        return true;
    }

    let frequency = frequency(cx, caller, call);
    if !profile.reaches(frequency) {
        return false;
    }
    if growth <= TRIVIAL_CALL_GROWTH {
        return true;
    }

    let unreached_share = estimate.unreached_size.min(estimate.size) as f32 / estimate.size.max(1) as f32;
    let felt_growth = growth as f32 * (1.0 - unreached_share * (1.0 - UNREACHED_SIZE_SHARE));
    felt_growth <= (HOT_CALL_GROWTH * profile.heat(frequency).sqrt()).min(HOTTEST_CALL_GROWTH)
}

/// Puts the calls first that save the most for their size, since the allowance may not last for all.
pub fn sort_by_gain(
    cx: &Context<'_>,
    caller: &Function,
    calls: &mut [(Value, Symbol)],
    size_of: impl Fn(Symbol) -> u32,
) {
    let gain = |&(call, callee): &(Value, Symbol)| frequency(cx, caller, call) / size_of(callee).max(1) as f32;
    calls.sort_by(|one, other| gain(other).total_cmp(&gain(one)));
}

/// Whether a function should stay apart from its one caller, whose hot code would pay for its registers and its frame.
pub fn is_rare_in(caller: &Function, callee: &Function) -> bool {
    let Some((host, own)) = caller.profile().zip(callee.profile()) else { return false };
    host.is_hot() && !own.is_hot() && own.calls < host.calls * RARE_ONLY_CALL_FREQUENCY
}
