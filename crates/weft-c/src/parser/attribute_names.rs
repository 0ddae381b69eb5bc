//! What each attribute's name stands for.

use crate::check::syntax::Marks;
use crate::unit::GlobalFlags;

#[derive(Clone, Copy)]
pub enum Meaning {
    Flags(GlobalFlags),
    Mark(Marks),
    /// Takes a string; `deprecated` and `weakref` may go without.
    Text(Text),
    Aligned,
    VectorSize,
    Mode,
    Cleanup,
    Format,
    AllocSize,
    Constructor,
    Destructor,
    /// A promise or a hint: a program means the same without it.
    Hint,
    /// It changes the meaning of a program, and is not implemented.
    Unsupported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Text {
    Alias,
    Deprecated,
    Error,
    Ifunc,
    Optimize,
    Section,
    Symver,
    Target,
    TlsModel,
    Visibility,
    Warning,
    Weakref,
}

/// The answer of `__has_attribute`.
pub fn has_attribute(name: &str) -> bool {
    !matches!(meaning(name), None | Some(Meaning::Unsupported))
}

pub fn meaning(name: &str) -> Option<Meaning> {
    let name = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name);
    Some(match name {
        "nothrow"
        | "nonnull"
        | "access"
        | "artificial"
        | "alloc_align"
        | "assume_aligned"
        | "format_arg"
        | "nonstring"
        | "sentinel"
        | "noclone"
        | "no_icf"
        | "no_reorder"
        | "externally_visible"
        | "no_instrument_function"
        | "no_profile_instrument_function"
        | "no_sanitize"
        | "no_sanitize_address"
        | "no_address_safety_analysis"
        | "no_sanitize_thread"
        | "no_sanitize_undefined"
        | "no_sanitize_coverage"
        | "no_split_stack"
        | "no_stack_limit"
        | "designated_init"
        | "warn_if_not_aligned"
        | "warn_unused"
        | "gcc_struct"
        | "sysv_abi"
        | "cdecl"
        | "stdcall"
        | "fastcall"
        | "regparm"
        | "simd"
        | "target_clones"
        | "noplt"
        | "copy"
        | "tainted_args"
        | "uninitialized"
        | "unsequenced"
        | "reproducible" => Meaning::Hint,
        "ms_struct"
        | "ms_hook_prologue"
        | "naked"
        | "interrupt"
        | "no_caller_saved_registers"
        | "scalar_storage_order"
        | "zero_call_used_regs"
        | "patchable_function_entry"
        | "indirect_branch"
        | "function_return"
        | "nocf_check"
        | "noinit"
        | "persistent"
        | "unavailable" => Meaning::Unsupported,
        "packed" => Meaning::Mark(Marks::PACKED),
        "ms_abi" => Meaning::Mark(Marks::MS_ABI),
        "may_alias" => Meaning::Mark(Marks::MAY_ALIAS),
        "transparent_union" => Meaning::Mark(Marks::TRANSPARENT_UNION),
        "fallthrough" => Meaning::Mark(Marks::FALLTHROUGH),
        "aligned" => Meaning::Aligned,
        "vector_size" => Meaning::VectorSize,
        "mode" => Meaning::Mode,
        "cleanup" => Meaning::Cleanup,
        "format" => Meaning::Format,
        "alloc_size" => Meaning::AllocSize,
        "constructor" => Meaning::Constructor,
        "destructor" => Meaning::Destructor,
        _ => return flags(name).map(Meaning::Flags).or_else(|| text(name).map(Meaning::Text)),
    })
}

fn flags(name: &str) -> Option<GlobalFlags> {
    Some(match name {
        "leaf" => GlobalFlags::LEAF,
        "const" | "__const" => GlobalFlags::CONST,
        "pure" => GlobalFlags::PURE,
        "malloc" => GlobalFlags::MALLOC,
        "noreturn" | "_Noreturn" | "volatile" => GlobalFlags::NORETURN,
        "warn_unused_result" => GlobalFlags::WARN_UNUSED_RESULT,
        "nodiscard" => GlobalFlags::NODISCARD,
        "unused" | "maybe_unused" => GlobalFlags::UNUSED,
        "used" => GlobalFlags::USED,
        "retain" => GlobalFlags::RETAIN,
        "weak" => GlobalFlags::WEAK,
        "common" => GlobalFlags::COMMON,
        "nocommon" => GlobalFlags::NO_COMMON,
        "always_inline" => GlobalFlags::ALWAYS_INLINE,
        "gnu_inline" => GlobalFlags::GNU_INLINE,
        "noinline" => GlobalFlags::NOINLINE,
        "noipa" => GlobalFlags::NOINLINE | GlobalFlags::NOIPA,
        "flatten" => GlobalFlags::FLATTEN,
        "returns_twice" => GlobalFlags::RETURNS_TWICE,
        "returns_nonnull" => GlobalFlags::RETURNS_NONNULL,
        "cold" => GlobalFlags::COLD,
        "hot" => GlobalFlags::HOT,
        "no_stack_protector" => GlobalFlags::NO_STACK_PROTECTOR,
        "stack_protect" => GlobalFlags::STACK_PROTECT,
        "force_align_arg_pointer" => GlobalFlags::FORCE_ALIGN_ARG_POINTER,
        _ => return None,
    })
}

fn text(name: &str) -> Option<Text> {
    Some(match name {
        "alias" => Text::Alias,
        "deprecated" => Text::Deprecated,
        "error" => Text::Error,
        "ifunc" => Text::Ifunc,
        "optimize" => Text::Optimize,
        "section" => Text::Section,
        "symver" => Text::Symver,
        "target" => Text::Target,
        "tls_model" => Text::TlsModel,
        "visibility" => Text::Visibility,
        "warning" => Text::Warning,
        "weakref" => Text::Weakref,
        _ => return None,
    })
}

/// What the options in an `optimize` attribute or pragma change about a function's meaning.
pub fn optimize_flags(options: &str) -> GlobalFlags {
    let flag = |option: &str| match option.trim().trim_start_matches("-f") {
        "wrapv" | "no-strict-overflow" => GlobalFlags::WRAPV,
        "no-strict-aliasing" => GlobalFlags::NO_STRICT_ALIASING,
        "no-stack-protector" => GlobalFlags::NO_STACK_PROTECTOR,
        // Code that asks for no optimization usually relies on what optimizers would assume away.
        "O0" | "-O0" | "0" => {
            GlobalFlags::NOINLINE | GlobalFlags::NOIPA | GlobalFlags::WRAPV | GlobalFlags::NO_STRICT_ALIASING
        }
        _ => GlobalFlags::empty(),
    };
    options.split(',').map(flag).collect()
}

pub fn visibility(name: &str) -> Option<crate::unit::Visibility> {
    use crate::unit::Visibility;
    match name {
        "default" => Some(Visibility::Default),
        "protected" => Some(Visibility::Protected),
        "hidden" => Some(Visibility::Hidden),
        "internal" => Some(Visibility::Internal),
        _ => None,
    }
}
