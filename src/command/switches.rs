//! The `-f` flags that are on or off.

use weft_ir::{CodeFlags, FunctionFlags, StackProtector};

use super::settings::{Placement, Settings, Stage};
use super::spelling::{listed, suggestion, unrecognized, unsupported};
use crate::failure::Outcome;

type Switch = (&'static str, fn(&mut Settings, bool));

#[rustfmt::skip]
pub const SWITCHES: &[Switch] = &[
    ("syntax-only", |s, on| if on { s.stop_after(Stage::Check) }),
    ("pic", |s, on| place(s, on, Placement::Library(1))),
    ("PIC", |s, on| place(s, on, Placement::Library(2))),
    ("pie", |s, on| place(s, on, Placement::Executable(1))),
    ("PIE", |s, on| place(s, on, Placement::Executable(2))),
    ("plt", |s, on| s.c.code_options.flags.set(CodeFlags::NO_PLT, !on)),
    ("jump-tables", |s, on| s.c.code_options.flags.set(CodeFlags::NO_JUMP_TABLES, !on)),
    ("optimize-sibling-calls", |s, on| s.c.code_options.flags.set(CodeFlags::NO_TAIL_CALLS, !on)),
    ("omit-frame-pointer", omit_frame_pointer),
    ("asynchronous-unwind-tables", |s, on| s.unwind_tables[0] = Some(on)),
    ("unwind-tables", |s, on| s.unwind_tables[1] = Some(on)),
    ("toplevel-reorder", |s, on| s.c.toplevel_reorder = Some(on)),
    ("function-sections", |s, on| s.function_sections = on),
    ("data-sections", |s, on| s.data_sections = on),
    ("common", |s, on| s.c.common = on),
    ("builtin", |s, on| s.c.no_builtin = !on),
    ("freestanding", |s, on| (s.preprocessor.freestanding, s.c.no_builtin) = (on, on)),
    ("hosted", |s, on| (s.preprocessor.freestanding, s.c.no_builtin) = (!on, !on)),
    ("gnu89-inline", |s, on| (s.preprocessor.gnu89_inline, s.c.gnu89_inline) = (Some(on), Some(on))),
    ("signed-char", |s, on| s.c.unsigned_char = !on),
    ("unsigned-char", |s, on| s.c.unsigned_char = on),
    ("short-enums", |s, on| s.c.short_enums = on),
    ("short-wchar", |s, on| s.c.short_wchar = on),
    ("pack-struct", |s, on| s.c.all_packed = on),
    ("wrapv", |s, on| (s.c.wrapv, s.c.trapv) = (on, s.c.trapv && !on)),
    ("trapv", |s, on| (s.c.trapv, s.c.wrapv) = (on, s.c.wrapv && !on)),
    ("strict-overflow", |s, on| s.c.wrapv = !on),
    ("strict-aliasing", |s, on| s.c.no_strict_aliasing = !on),
    ("rounding-math", |s, on| s.c.rounding_math = on),
    ("math-errno", |s, on| s.choose_math(|math| math.errno = Some(on))),
    ("trapping-math", |s, on| s.choose_math(|math| math.traps = Some(on))),
    ("unsafe-math-optimizations", |s, on| s.choose_math(|math| math.traps = Some(!on))),
    ("fast-math", |s, on| s.choose_math(|math| (math.errno, math.traps) = (Some(!on), Some(!on)))),
    ("exceptions", |s, on| s.exceptions = Some(on)),
    ("non-call-exceptions", |s, on| s.c.function_flags.set(FunctionFlags::NON_CALL_EXCEPTIONS, on)),
    ("delete-null-pointer-checks", |s, on| s.c.function_flags.set(FunctionFlags::NULL_IS_VALID, !on)),
    ("tree-loop-distribute-patterns", |s, on| s.c.function_flags.set(FunctionFlags::NO_LIBRARY_IDIOMS, !on)),
    ("stack-protector", |s, on| protect(s, on, StackProtector::Buffers)),
    ("stack-protector-strong", |s, on| protect(s, on, StackProtector::Strong)),
    ("stack-protector-all", |s, on| protect(s, on, StackProtector::All)),
    ("stack-protector-explicit", |s, on| (s.c.code_options.stack_protector, s.c.explicit_stack_protector) = (None, on)),
    ("stack-clash-protection", |s, on| s.c.code_options.flags.set(CodeFlags::STACK_CLASH_PROTECTION, on)),
    ("cf-protection", |s, on| s.c.code_options.flags.set(CodeFlags::CF_PROTECTION, on)),
    ("preprocessed", |s, on| s.preprocessor.input = if on { weft_pp::Input::Preprocessed } else { weft_pp::Input::C }),
    ("diagnostics-color", |s, on| s.colour = Some(on)),
    ("opt-info", |s, on| s.optimizer.remarks = on),
    ("opt-info-optimized", |s, on| s.optimizer.remarks = on),
    ("opt-info-missed", |s, on| s.optimizer.missed_remarks = on),
    ("opt-info-all", |s, on| (s.optimizer.remarks, s.optimizer.missed_remarks) = (on, on)),
    ("lto", |s, on| s.lto = on),
    ("mem-report", |s, on| (s.memory_report, s.optimizer.footprints) = (on, [on; 2])),
    ("pre-ipa-mem-report", |s, on| s.optimizer.footprints[0] = on),
    ("post-ipa-mem-report", |s, on| s.optimizer.footprints[1] = on),
    ("time-report", |s, on| s.time_report = on),
];

/// GCC's flags that tune its optimizer or its messages, or permit what Weft does not do. Either form changes nothing.
const TUNING: &str = include_str!("gcc/tuning.txt");

/// What Weft always does: only the `no-` form is refused.
const ALWAYS_ON: &str = "asm signed-bitfields reg-struct-return zero-initialized-in-bss dollars-in-identifiers";

/// What Weft never does: only the `no-` form is accepted.
const NEVER_ON: &str = "sanitize= sanitize-recover sanitize-recover= sanitize-coverage= \
    sanitize-undefined-trap-on-error sanitize-address-use-after-scope \
    openmp openacc gnu-tm profile profile-arcs profile-generate profile-generate= \
    test-coverage instrument-functions stack-check stack-check= stack-usage split-stack \
    stack-limit harden-compares harden-conditional-branches patchable-function-entry= signaling-nans \
    single-precision-constant pcc-struct-return unsigned-bitfields ms-extensions plan9-extensions leading-underscore \
    wrapv-pointer keep-inline-functions keep-static-functions analyzer plugin= directives-only \
    record-gcc-switches cond-mismatch sso-struct= wide-exec-charset= stack-reuse= callgraph-info live-patching";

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

/// Applies `-f{text}`. `valued` has the other `-f` flags, for suggestions.
pub fn apply<'a>(settings: &mut Settings, text: &str, valued: impl Iterator<Item = &'a str>) -> Outcome {
    let (name, on) = text.strip_prefix("no-").map_or((text, true), |name| (name, false));
    if let Some((_, set)) = SWITCHES.iter().find(|switch| switch.0 == name) {
        set(settings, on);
    } else if let Some(pass) = weft_opt::pass_for_flag(name) {
        settings.optimizer.switches.push((pass, on));
    } else if let Some(function) = text.strip_prefix("no-builtin-") {
        settings.c.no_builtin_names.push(function.to_owned());
    } else if listed(if on { NEVER_ON } else { ALWAYS_ON }, name) || name.starts_with("dump-") {
        return Err(unsupported(&format!("-f{text}")));
    } else if ![TUNING, ALWAYS_ON, NEVER_ON].iter().any(|list| listed(list, name)) {
        let known = SWITCHES.iter().map(|switch| switch.0).chain(TUNING.split_ascii_whitespace());
        let mut known: Vec<&str> = known.collect();
        known.extend(valued);
        return Err(unrecognized(&format!("-f{text}"), &suggestion(if on { "-f" } else { "-fno-" }, name, known)));
    }
    Ok(())
}
