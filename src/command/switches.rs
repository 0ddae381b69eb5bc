//! The `-f` flags that are on or off.

use weft_ir::{CodeFlags, FunctionFlags, StackProtector};
use weft_opt::{Footprints, Pass};

use super::inventory;
use super::math::MathFlag;
use super::settings::{Placement, Settings, Stage};
use crate::failure::Outcome;

type Switch = (&'static str, fn(&mut Settings, bool));

/// Those that an `optimize` attribute may set for one function.
#[rustfmt::skip]
const FOR_FUNCTIONS: &[Switch] = &[
    ("plt", |s, on| s.c.code_options.flags.set(CodeFlags::NO_PLT, !on)),
    ("reorder-blocks-and-partition", |s, on| s.c.code_options.flags.set(CodeFlags::NO_COLD_PART, !on)),
    ("jump-tables", |s, on| s.c.code_options.flags.set(CodeFlags::NO_JUMP_TABLES, !on)),
    ("optimize-sibling-calls", |s, on| s.c.code_options.flags.set(CodeFlags::NO_TAIL_CALLS, !on)),
    ("omit-frame-pointer", omit_frame_pointer),
    ("asynchronous-unwind-tables", |s, on| s.unwind_tables[0] = Some(on)),
    ("unwind-tables", |s, on| s.unwind_tables[1] = Some(on)),
    ("wrapv", |s, on| (s.c.wrapv, s.c.trapv) = (on, s.c.trapv && !on)),
    ("trapv", |s, on| (s.c.trapv, s.c.wrapv) = (on, s.c.wrapv && !on)),
    ("strict-overflow", |s, on| s.c.wrapv = !on),
    ("strict-aliasing", |s, on| s.c.no_strict_aliasing = !on),
    ("rounding-math", |s, on| s.math.set(MathFlag::Rounding, on)),
    ("math-errno", |s, on| s.math.set(MathFlag::Errno, on)),
    ("trapping-math", |s, on| s.math.set(MathFlag::Trapping, on)),
    ("signed-zeros", |s, on| s.math.set(MathFlag::SignedZeros, on)),
    ("associative-math", |s, on| s.math.set(MathFlag::Associative, on)),
    ("reciprocal-math", |s, on| s.math.set(MathFlag::Reciprocal, on)),
    ("finite-math-only", |s, on| s.math.set(MathFlag::FiniteOnly, on)),
    ("cx-limited-range", |s, on| s.math.set(MathFlag::LimitedRange, on)),
    ("cx-fortran-rules", |s, on| s.math.set(MathFlag::FortranRules, on)),
    ("unsafe-math-optimizations", |s, on| s.math.set(MathFlag::Unsafe, on)),
    ("fast-math", |s, on| s.math.set(MathFlag::Fast, on)),
    ("exceptions", |s, on| s.exceptions = Some(on)),
    ("non-call-exceptions", |s, on| s.c.function_flags.set(FunctionFlags::NON_CALL_EXCEPTIONS, on)),
    ("delete-null-pointer-checks", |s, on| s.c.function_flags.set(FunctionFlags::NULL_IS_VALID, !on)),
    ("tree-loop-distribute-patterns", |s, on| s.c.function_flags.set(FunctionFlags::NO_LIBRARY_IDIOMS, !on)),
    ("stack-protector", |s, on| protect(s, on, StackProtector::Buffers)),
    ("stack-protector-strong", |s, on| protect(s, on, StackProtector::Strong)),
    ("stack-protector-all", |s, on| protect(s, on, StackProtector::All)),
    ("stack-protector-explicit", |s, on| (s.c.code_options.stack_protector, s.c.explicit_stack_protector) = (None, on)),
    ("stack-clash-protection", |s, on| s.c.code_options.flags.set(CodeFlags::STACK_CLASH_PROTECTION, on)),
    ("toplevel-reorder", |s, on| s.c.toplevel_reorder = Some(on)),
    ("align-functions", align_functions),
    ("strict-volatile-bitfields", |s, on| s.c.strict_volatile_bit_fields = on),
];

#[rustfmt::skip]
const FOR_UNITS: &[Switch] = &[
    ("sanitize-address-use-after-scope", |s, on| s.c.ignores_scopes = !on),
    ("syntax-only", |s, on| if on { s.stop_after(Stage::Check) }),
    ("builtin", |s, on| s.c.no_builtin = !on),
    ("pic", |s, on| place(s, on, Placement::Library(1))),
    ("PIC", |s, on| place(s, on, Placement::Library(2))),
    ("pie", |s, on| place(s, on, Placement::Executable(1))),
    ("PIE", |s, on| place(s, on, Placement::Executable(2))),
    ("unit-at-a-time", |s, on| s.c.toplevel_reorder = (!on).then_some(false)),
    ("function-sections", |s, on| s.function_sections = on),
    ("data-sections", |s, on| s.data_sections = on),
    ("openmp", |s, on| s.preprocessor.openmp = on),
    ("openmp-simd", |s, on| s.preprocessor.openmp_simd = on),
    ("common", |s, on| s.c.common = on),
    ("freestanding", |s, on| (s.preprocessor.freestanding, s.c.no_builtin) = (on, on)),
    ("hosted", |s, on| (s.preprocessor.freestanding, s.c.no_builtin) = (!on, !on)),
    ("gnu89-inline", |s, on| (s.preprocessor.gnu89_inline, s.c.gnu89_inline) = (Some(on), Some(on))),
    ("signed-char", |s, on| s.c.signed_char = Some(on)),
    ("unsigned-char", |s, on| s.c.signed_char = Some(!on)),
    ("short-enums", |s, on| s.c.short_enums = on),
    ("short-wchar", |s, on| s.c.short_wchar = on),
    ("pack-struct", |s, on| s.c.all_packed = on),
    ("ms-extensions", |s, on| s.c.ms_extensions = on),
    ("plan9-extensions", |s, on| s.c.plan9_extensions = on),
    ("cf-protection", protect_control_flow),
    ("preprocessed", |s, on| s.preprocessor.input = if on { weft_pp::Input::Preprocessed } else { weft_pp::Input::C }),
    ("diagnostics-color", |s, on| s.colour = Some(on)),
    ("opt-info", |s, on| s.optimizer.remarks = on),
    ("opt-info-optimized", |s, on| s.optimizer.remarks = on),
    ("opt-info-missed", |s, on| s.optimizer.missed_remarks = on),
    ("opt-info-all", |s, on| (s.optimizer.remarks, s.optimizer.missed_remarks) = (on, on)),
    ("lto", |s, on| s.lto = on),
    ("mem-report", |s, on| {
s.memory_report = on;
s.optimizer.footprints = Footprints { before_inlining: on, after_inlining: on };
}),
    ("pre-ipa-mem-report", |s, on| s.optimizer.footprints.before_inlining = on),
    ("post-ipa-mem-report", |s, on| s.optimizer.footprints.after_inlining = on),
    ("time-report", |s, on| s.time_report = on),
    ("asm", |s, on| s.c.gnu_keywords = Some(on)),
    ("signed-bitfields", |s, on| s.c.unsigned_bit_fields = !on),
    ("unsigned-bitfields", |s, on| s.c.unsigned_bit_fields = on),
    ("lax-vector-conversions", |s, on| s.c.lax_vector_conversions = on),
    ("allow-parameterless-variadic-functions", |s, on| s.c.parameterless_variadic = on),
    ("zero-initialized-in-bss", |s, on| s.c.zeros_in_data = !on),
    ("keep-inline-functions", |s, on| s.c.keep_inline_functions = on),
    ("keep-static-functions", |s, on| s.c.keep_static_functions = on),
    ("reorder-functions", |s, on| s.keeps_function_order = !on),
    ("ident", |s, on| s.no_ident = !on),
    ("record-gcc-switches", |s, on| s.records_flags = on),
    ("stack-usage", |s, on| s.stack_usage = on),
    ("instrument-functions", |s, on| s.c.function_hooks.is_on = on),
    ("profile", |s, on| s.c.code_options.flags.set(CodeFlags::CALLS_PROFILER, on)),
    ("profile-generate", |s, on| s.coverage.generates_profile = on),
    ("profile-arcs", |s, on| s.coverage.arcs = Some(on)),
    ("profile-values", |s, on| s.coverage.values = Some(on)),
    ("test-coverage", |s, on| s.coverage.notes = on),
    ("profile-abs-path", |s, on| s.coverage.absolute_paths = on),
    ("profile-use", |s, on| s.profile.is_used = on),
    ("branch-probabilities", |s, on| s.profile.is_used = on),
    ("profile-partial-training", |s, on| s.profile.is_partial = on),
    ("profile-correction", |s, on| s.profile.expects_races = on),
    ("auto-profile", |s, on| s.profile.wants_samples = on),
];

pub fn all() -> impl Iterator<Item = &'static Switch> {
    FOR_FUNCTIONS.iter().chain(FOR_UNITS)
}

pub fn concerns_one_function(name: &str) -> bool {
    FOR_FUNCTIONS.iter().any(|switch| switch.0 == name) || Pass::with_flag(name).next().is_some()
}

fn align_functions(settings: &mut Settings, on: bool) {
    settings.c.function_align = on.then_some(16);
    settings.packs_functions = !on;
}

pub fn protect_control_flow(settings: &mut Settings, on: bool) {
    settings.c.code_options.flags.set(CodeFlags::CF_PROTECTION, on);
    settings.unprotected_transfers = 0;
}

fn place(settings: &mut Settings, on: bool, placement: Placement) {
    settings.placement = if on { placement } else { Placement::Fixed };
}

fn protect(settings: &mut Settings, on: bool, protector: StackProtector) {
    settings.c.code_options.stack_protector = on.then_some(protector);
    settings.c.explicit_stack_protector = false;
}

fn omit_frame_pointer(settings: &mut Settings, on: bool) {
    settings.c.code_options.flags.set(CodeFlags::NO_FRAME_POINTER, on);
    settings.c.code_options.flags.set(CodeFlags::FRAME_POINTER, !on);
}

/// Applies `-f{text}`.
pub fn apply(settings: &mut Settings, text: &str) -> Outcome {
    let (name, on) = text.strip_prefix("no-").map_or((text, true), |name| (name, false));
    if let Some((_, set)) = all().find(|switch| switch.0 == name) {
        set(settings, on);
    } else if Pass::with_flag(name).next().is_some() {
        for pass in Pass::with_flag(name) {
            settings.optimizer.switches.set(pass, on);
        }
    } else if let Some(function) = text.strip_prefix("no-builtin-") {
        settings.c.no_builtin_names.push(function.to_owned());
    } else {
        return inventory::judge(&format!("-f{text}"));
    }
    Ok(())
}
