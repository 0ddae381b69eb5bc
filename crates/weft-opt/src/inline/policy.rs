//! Which calls are inlined. Sizes are those of [`Measure`], taken after clean-up.

use super::measure::{Measure, Obstacle, size_of};
use crate::context::Context;
use crate::options::{Level, Switches};
use crate::pass::Pass;
use weft_ir::{Attributes, Function, Linkage, Op, Value};

/// A body that must be inlined, but is larger than this, waits for the top-down sweep.
pub const LARGEST_FORCED_EARLY: u32 = 120;
/// Growth that is accepted at any call that is not cold.
const TRIVIAL_GROWTH: u32 = 4;
const GROWTH: u32 = 15;
const GROWTH_IF_DECLARED_INLINE: u32 = 60;
/// Up to this size a caller takes in whatever pays; beyond it, no more than its own size again.
const ROOMY_CALLER: u32 = 2700;
/// The same for stack frames, in bytes; beyond it a frame may grow tenfold.
const ROOMY_FRAME: u64 = 256;
/// At a link, a body stays apart from its one caller if either is larger than this. Both have had their fill within
/// their units, and the registers of a still larger function cost more than the call.
const LARGEST_LINKED_IN: u32 = 120;
const LARGEST_LINKED_INTO: u32 = 600;
/// Calls per entry to the caller from which a call is hot, and below which it is cold.
const HOT: f32 = 3.0;
const COLD: f32 = 0.01;

/// How much more a caller may take in.
pub struct Room {
    size: u32,
    frame_bytes: u64,
}

impl Room {
    pub fn of(caller: &Measure) -> Room {
        Room {
            size: caller.size.max(ROOMY_CALLER),
            frame_bytes: caller.frame_bytes.saturating_mul(10).max(ROOMY_FRAME),
        }
    }

    pub fn take(&mut self, size: u32, frame_bytes: u64) -> bool {
        let fits = size <= self.size && frame_bytes <= self.frame_bytes;
        if fits {
            self.size -= size;
            self.frame_bytes -= frame_bytes;
        }
        fits
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Eligibility {
    Never,
    Optional,
    Forced,
}

/// Calls through a wrong prototype are left for the machine to make sense of.
fn agrees(caller: &Function, call: Value, callee: &Function) -> bool {
    let (given, expected) = (caller.call_signature(call), &callee.signature);
    let parameters = callee.parameters(callee.entry());
    let count = if expected.variadic { parameters.len() } else { usize::MAX };
    let arguments = caller.operands(call).skip(1).take(count).map(|argument| caller.ty(argument));
    given.places_arguments_like(expected)
        && (given.results == expected.results || given.results.is_empty())
        && given.by_value.iter().filter(|it| (it.argument as usize) < count).eq(&expected.by_value)
        && arguments.eq(parameters.iter().map(|&parameter| callee.ty(parameter)))
}

pub fn eligibility(
    cx: &Context<'_>,
    caller: &Function,
    call: Value,
    callee: &Function,
    measure: &Measure,
) -> Eligibility {
    let data = &cx.symbols[callee.symbol];
    if measure.obstacle == Obstacle::Impossible
        || !callee.labels.is_empty() && cx.symbols[caller.symbol].linkage == Linkage::InlineOnly
        || data.has(Attributes::NO_INLINE | Attributes::OPAQUE)
        || !agrees(caller, call, callee)
        || caller.has_enclosed_sequel(call)
    {
        Eligibility::Never
    } else if data.has(Attributes::ALWAYS_INLINE) {
        Eligibility::Forced
    } else if measure.obstacle == Obstacle::None
        && !data.has(Attributes::RETURNS_TWICE)
        && caller.flags.admit(callee.flags)
        && caller.features.contains(callee.features)
        && caller
            .code_options
            .admit(callee.code_options, !callee.slots.is_empty() || !callee.signature.by_value.is_empty())
        && cx.symbols.body_may_replace_call(callee.symbol)
        && options_allow(cx, caller, callee)
    {
        Eligibility::Optional
    } else {
        Eligibility::Never
    }
}

/// Whether the caller may inline, and the callee would meet no optimization there that it asks to be spared.
fn options_allow(cx: &Context<'_>, caller: &Function, callee: &Function) -> bool {
    let options = cx.options.for_function(caller);
    let spared = Switches::default().overridden_by(callee).off;
    options.enables(Pass::Inline)
        && callee.own_level().unwrap_or(cx.module_level) != Level::O0
        && spared.is_subset_of(options.switches.off)
}

/// Whether a function that has one caller should go into it, if there is room.
pub fn joins_its_caller(cx: &Context<'_>, callee: &Function, measure: &Measure, caller: &Measure) -> bool {
    !cx.symbols[callee.symbol].has(Attributes::COLD | Attributes::NO_RETURN)
        && (!cx.options.is_linked || measure.size <= LARGEST_LINKED_IN && caller.size <= LARGEST_LINKED_INTO)
}

/// How much larger inlining is expected to make the caller.
pub fn growth(caller: &Function, call: Value, measure: &Measure) -> u32 {
    let saved =
        caller.operands(call).skip(1).zip(&measure.savings).map(|(argument, savings)| match caller.op(argument) {
            Op::SlotAddress => savings.if_local,
            op if op.is_constant() => savings.if_constant,
            _ => 0,
        });
    measure.size.saturating_sub(size_of(caller, call) + saved.sum::<u32>().min(measure.size / 2 + TRIVIAL_GROWTH))
}

/// Whether that growth pays. The call's frequency is asked for only if it matters.
pub fn pays(
    cx: &Context<'_>,
    caller: &Function,
    callee: &Function,
    measure: &Measure,
    growth: u32,
    frequency: impl FnOnce() -> f32,
) -> bool {
    let data = &cx.symbols[callee.symbol];
    if growth == 0 || cx.favours_size(caller) || data.has(Attributes::COLD | Attributes::NO_RETURN) {
        return growth == 0;
    }
    let limit = match (data.has(Attributes::INLINE_HINT), cx.options.level) {
        (true, Level::O3) => GROWTH_IF_DECLARED_INLINE * 2,
        (true, _) => GROWTH_IF_DECLARED_INLINE,
        (false, Level::O3) => GROWTH * 2,
        (false, Level::O1) => TRIVIAL_GROWTH,
        (false, _) => GROWTH,
    };
    let hot_limit = if measure.has_calls { limit * 3 / 2 } else { limit * 2 };
    // Asking for a link-time build is asking to spend on the hot calls that are left.
    let hot_limit = if cx.options.is_linked && cx.options.level >= Level::O2 { hot_limit * 2 } else { hot_limit };
    growth <= hot_limit && {
        let frequency = frequency();
        if growth <= TRIVIAL_GROWTH { frequency > 0.0 } else { frequency >= if growth <= limit { COLD } else { HOT } }
    }
}
