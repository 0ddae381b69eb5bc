//! The code of each pass.

use crate::changed::Changed;
use crate::context::{Context, Session};
use crate::inline::CleanUp;
use crate::instrument::{address, thread};
use crate::linkage;
use crate::pass::Pass;
use crate::workers::Workers;
use weft_ir::{Function, Module};

/// What a pass over a module is given.
pub struct ModuleContext<'a> {
    pub session: &'a mut Session,
    pub module: &'a mut Module,
    pub workers: &'a dyn Workers,
    /// For each function that the inliner has changed, and each specialized copy.
    pub clean_up: CleanUp<'a>,
}

pub enum Body {
    OnFunction(fn(&mut Function, &mut Context<'_>) -> Changed),
    /// Such a pass sees every body, so it asks each function's own options whether to touch it.
    OnModule(fn(&mut ModuleContext<'_>)),
}

use Body::{OnFunction, OnModule};

pub fn body(pass: Pass) -> Body {
    match pass {
        Pass::ReturnsTwice => OnModule(|cx| linkage::note_pointers_that_return_twice(cx.session, cx.module)),
        Pass::PinStatics => OnModule(|cx| linkage::pin_statics(cx.session, cx.module)),
        Pass::UnpinStatics => OnModule(|cx| linkage::unpin_statics(cx.session, cx.module)),
        // The values are known only by their places in the functions as they were lowered.
        Pass::ApplyProfile | Pass::PromoteValues => {
            OnModule(|cx| crate::profile::apply_feedback(cx.session, cx.module))
        }
        Pass::OutsideCalls => OnModule(|cx| crate::profile::note_outside_calls(cx.session, cx.module)),
        Pass::ScaleCounts => OnModule(|cx| crate::profile::scale_counts(cx.session, cx.module)),
        Pass::SwitchTables => OnModule(|cx| crate::switch_tables::make_switch_tables(cx.session, cx.module)),
        Pass::CrcTables => OnModule(|cx| crate::crc::make_crc_tables(cx.session, cx.module)),
        Pass::Specialize => OnModule(|cx| crate::specialize::specialize_functions(cx.session, cx.module, cx.clean_up)),
        // One bottom-up sweep does both, since a callee's summary improves the clean-up of its callers.
        Pass::Inline | Pass::Summaries | Pass::Speculate => {
            OnModule(|cx| crate::inline::inline_module(cx.session, cx.module, cx.workers, cx.clean_up))
        }
        Pass::DeclareSincos => OnModule(|cx| crate::sincos::declare_sincos(cx.session, cx.module)),
        Pass::InlineOnly => OnModule(|cx| linkage::remove_inline_only(cx.module)),
        Pass::Unreferenced => OnModule(|cx| linkage::remove_unreferenced(cx.module)),
        Pass::OnDemand => OnModule(|cx| linkage::remove_unreferenced_on_demand(cx.module)),
        Pass::CallRanges => {
            OnModule(|cx| crate::ranges::across_calls::find_call_ranges(cx.session, cx.module, cx.workers))
        }

        Pass::Redzones => OnModule(|cx| address::prepare_redzones(cx.session, cx.module)),
        Pass::CheckAccesses => OnFunction(address::check_accesses),
        Pass::GuardFrame => OnFunction(address::guard_frame),
        Pass::StartThreadSanitizer => OnModule(|cx| thread::prepare_for_threads(cx.session, cx.module)),
        Pass::ReportAccesses => OnFunction(thread::report_accesses),

        Pass::Scalars => OnFunction(crate::scalars::replace_scalars),
        Pass::Simplify => OnFunction(crate::simplify::simplify),
        Pass::DeadCode => OnFunction(crate::dead_code::remove_dead_code),
        Pass::KnownSizes => OnFunction(crate::object_size::settle_known_sizes),
        Pass::ObjectSizes => OnFunction(crate::object_size::settle_object_sizes),
        Pass::Checks => OnFunction(crate::checks::prune_checks),
        Pass::LateChecks => OnFunction(crate::checks::prune_checks_late),
        Pass::LastChecks => OnFunction(crate::checks::prune_checks_last),
        Pass::LibraryCalls => OnFunction(crate::library_calls::simplify_library_calls),
        Pass::Hints => OnFunction(crate::hints::settle_hints),
        Pass::Unpack => OnFunction(crate::unpack::unpack_float_pairs),
        Pass::Relax => OnFunction(crate::relax::relax_promises),
        Pass::Divide => OnFunction(crate::divide::expand_divisions),
        Pass::Reciprocals => OnFunction(crate::fast_math::share_reciprocals),
        Pass::Recurrences => OnFunction(crate::fast_math::shorten_recurrences),
        Pass::Sincos => OnFunction(crate::sincos::merge_sines_and_cosines),
        Pass::Sink => OnFunction(crate::sink::sink),
        Pass::LinearRecursion => OnFunction(crate::recursion::eliminate_linear_recursion),
        Pass::ShareRecursion => OnFunction(crate::recursion::share_recursive_calls),
        Pass::TailRecursion => OnFunction(crate::recursion::eliminate_tail_recursion),
        Pass::InlineRecursion => OnFunction(crate::recursion::inline_recursion),
        Pass::DeadStores => OnFunction(crate::dead_stores::remove_dead_stores),
        Pass::DeadAllocations => OnFunction(crate::dead_allocations::remove_dead_allocations),
        Pass::Elide => OnFunction(crate::elide::elide_copies),
        Pass::JoinLoads => OnFunction(crate::join_loads::forward_values_at_joins),
        Pass::Merge => OnFunction(crate::merge::merge_accesses),
        Pass::Slp => OnFunction(crate::slp::vectorize_straight_lines),
        Pass::Predict => OnFunction(crate::predict::predict),
        Pass::Evident => OnFunction(crate::ranges::evident::decide_evident_branches),
        Pass::Ranges => OnFunction(crate::ranges::propagate::propagate_ranges),
        Pass::LastRanges => OnFunction(crate::ranges::propagate::propagate_ranges_last),
        Pass::Thread => OnFunction(crate::paths::thread::thread_jumps),
        Pass::ThreadEarly => OnFunction(crate::paths::thread::thread_jumps_early),
        Pass::ThreadLoops => OnFunction(crate::paths::thread::thread_jumps_through_loops),
        Pass::ThreadRegions => OnFunction(crate::paths::thread::thread_regions),
        Pass::Split => OnFunction(crate::paths::split::split_paths),
        Pass::Isolate => OnFunction(crate::paths::isolate::isolate_erroneous_paths),
        Pass::Unreachable => OnFunction(crate::unreachable::drop_impossible_branches),
        Pass::SelectBounds => OnFunction(crate::flatten::select_loop_bounds),
        Pass::IfConvert => OnFunction(crate::flatten::if_convert),
        Pass::Rotate => OnFunction(crate::loops::rotate::rotate_loops),
        Pass::Unroll => OnFunction(crate::loops::unroll::unroll_small_loops),
        Pass::UnrollArrays => OnFunction(crate::loops::unroll::unroll_over_vector_arrays),
        Pass::Peel => OnFunction(crate::loops::peel::peel_short_loops),
        Pass::LastUnroll => OnFunction(crate::loops::unroll::unroll_remaining_loops),
        Pass::PartialUnroll => OnFunction(crate::loops::partial_unroll::unroll_partly),
        Pass::Unswitch => OnFunction(crate::loops::unswitch::unswitch_loops),
        Pass::Screen => OnFunction(crate::loops::screen::screen_pointers),
        Pass::Widen => OnFunction(crate::loops::widen::widen_counters),
        Pass::Hoist => OnFunction(crate::loops::hoist::hoist_invariants),
        Pass::Idioms => OnFunction(crate::loops::idioms::replace_idioms),
        Pass::EmptyLoops => OnFunction(crate::loops::empty::delete_empty_loops),
        Pass::Jam => OnFunction(crate::loops::jam::unroll_and_jam),
        Pass::Reduce => OnFunction(crate::loops::reduce::reduce_strength),
        Pass::Vectorize => OnFunction(crate::loops::vectorize::vectorize_loops),
        Pass::Carry => OnFunction(crate::loops::carry::carry_values),
        Pass::Countdown => OnFunction(crate::loops::countdown::test_after_step),
        Pass::Compact => OnFunction(crate::supervise::renumber),
    }
}
