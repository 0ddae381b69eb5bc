//! What each attribute's name stands for.

use weft_base::Support;
use weft_ir::Sanitizers;
use weft_target::{ConventionId, Target, TargetAttribute};

use crate::check::syntax::Marks;
use crate::unit::GlobalFlags;

#[derive(Clone, Copy)]
pub enum Meaning {
    Flags(GlobalFlags),
    Mark(Marks),
    /// Takes a string; `deprecated`, `simd` and `weakref` may go without.
    Text(Text),
    Aligned,
    VectorSize,
    ExpectedAlignment,
    Mode,
    Cleanup,
    Format,
    AllocSize,
    PatchableEntry,
    Contract(Clause),
    Constructor,
    Destructor,
    Copy,
    Convention(ConventionId),
    /// These sanitizers leave it alone.
    Unsanitized(Sanitizers),
    /// A promise or a hint: a program means the same without it.
    Hint,
    /// It changes the meaning of a program, and is not implemented.
    Unsupported,
}

/// A part of what a function asks of its calls.
#[derive(Clone, Copy)]
pub enum Clause {
    Access,
    /// `malloc` with arguments.
    Deallocator,
    FormatArgument,
    NonNull,
    Sentinel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Text {
    Alias,
    Deprecated,
    Error,
    Ifunc,
    NoSanitize,
    Optimize,
    Section,
    StorageOrder,
    Simd,
    Symver,
    Target,
    TargetClones,
    TlsModel,
    Visibility,
    Warning,
    Weakref,
    ZeroedRegisters,
}

#[rustfmt::skip]
const ATTRIBUTES: &[(&str, Meaning)] = &[
    ("access", Meaning::Contract(Clause::Access)),
    ("alias", Meaning::Text(Text::Alias)),
    ("aligned", Meaning::Aligned),
    ("alloc_size", Meaning::AllocSize),
    ("always_inline", Meaning::Flags(GlobalFlags::ALWAYS_INLINE)),
    ("cleanup", Meaning::Cleanup),
    ("cold", Meaning::Flags(GlobalFlags::COLD)),
    ("common", Meaning::Flags(GlobalFlags::COMMON)),
    ("const", Meaning::Flags(GlobalFlags::CONST)),
    ("constructor", Meaning::Constructor),
    ("copy", Meaning::Copy),
    ("deprecated", Meaning::Text(Text::Deprecated)),
    ("designated_init", Meaning::Mark(Marks::DESIGNATED_INIT)),
    ("destructor", Meaning::Destructor),
    ("error", Meaning::Text(Text::Error)),
    ("externally_visible", Meaning::Flags(GlobalFlags::EXTERNALLY_VISIBLE)),
    ("fallthrough", Meaning::Mark(Marks::FALLTHROUGH)),
    ("flatten", Meaning::Flags(GlobalFlags::FLATTEN)),
    ("format", Meaning::Format),
    ("format_arg", Meaning::Contract(Clause::FormatArgument)),
    ("gcc_struct", Meaning::Mark(Marks::GCC_STRUCT)),
    ("gnu_inline", Meaning::Flags(GlobalFlags::GNU_INLINE)),
    ("hot", Meaning::Flags(GlobalFlags::HOT)),
    ("ifunc", Meaning::Text(Text::Ifunc)),
    ("malloc", Meaning::Flags(GlobalFlags::MALLOC)),
    ("may_alias", Meaning::Mark(Marks::MAY_ALIAS)),
    ("maybe_unused", Meaning::Flags(GlobalFlags::UNUSED)),
    ("mode", Meaning::Mode),
    ("ms_struct", Meaning::Mark(Marks::MS_STRUCT)),
    ("no_address_safety_analysis", Meaning::Unsanitized(Sanitizers::ADDRESS)),
    ("no_instrument_function", Meaning::Flags(GlobalFlags::NO_HOOKS)),
    ("no_profile_instrument_function", Meaning::Flags(GlobalFlags::NO_COUNTERS)),
    ("no_reorder", Meaning::Flags(GlobalFlags::NO_REORDER)),
    ("no_sanitize", Meaning::Text(Text::NoSanitize)),
    ("no_sanitize_address", Meaning::Unsanitized(Sanitizers::ADDRESS)),
    ("no_sanitize_coverage", Meaning::Flags(GlobalFlags::NO_FUZZING_HOOKS)),
    ("no_sanitize_thread", Meaning::Unsanitized(Sanitizers::THREAD)),
    ("no_sanitize_undefined", Meaning::Unsanitized(Sanitizers::ANY_UNDEFINED)),
    ("no_stack_protector", Meaning::Flags(GlobalFlags::NO_STACK_PROTECTOR)),
    ("noclone", Meaning::Flags(GlobalFlags::NOCLONE)),
    ("nocommon", Meaning::Flags(GlobalFlags::NO_COMMON)),
    ("nodiscard", Meaning::Flags(GlobalFlags::NODISCARD)),
    ("noinit", Meaning::Flags(GlobalFlags::NO_INIT)),
    ("noinline", Meaning::Flags(GlobalFlags::NOINLINE)),
    ("noipa", Meaning::Flags(GlobalFlags::NOINLINE.union(GlobalFlags::NOIPA))),
    ("nonnull", Meaning::Contract(Clause::NonNull)),
    ("nonstring", Meaning::Mark(Marks::NON_STRING)),
    ("noplt", Meaning::Flags(GlobalFlags::NO_PLT)),
    ("noreturn", Meaning::Flags(GlobalFlags::NORETURN)),
    ("nothrow", Meaning::Flags(GlobalFlags::NOTHROW)),
    ("optimize", Meaning::Text(Text::Optimize)),
    ("packed", Meaning::Mark(Marks::PACKED)),
    ("patchable_function_entry", Meaning::PatchableEntry),
    ("persistent", Meaning::Flags(GlobalFlags::PERSISTENT)),
    ("pure", Meaning::Flags(GlobalFlags::PURE)),
    ("retain", Meaning::Flags(GlobalFlags::RETAIN)),
    ("returns_nonnull", Meaning::Flags(GlobalFlags::RETURNS_NONNULL)),
    ("returns_twice", Meaning::Flags(GlobalFlags::RETURNS_TWICE)),
    ("scalar_storage_order", Meaning::Text(Text::StorageOrder)),
    ("section", Meaning::Text(Text::Section)),
    ("sentinel", Meaning::Contract(Clause::Sentinel)),
    ("simd", Meaning::Text(Text::Simd)),
    ("stack_protect", Meaning::Flags(GlobalFlags::STACK_PROTECT)),
    ("symver", Meaning::Text(Text::Symver)),
    ("target", Meaning::Text(Text::Target)),
    ("target_clones", Meaning::Text(Text::TargetClones)),
    ("tls_model", Meaning::Text(Text::TlsModel)),
    ("transparent_union", Meaning::Mark(Marks::TRANSPARENT_UNION)),
    ("uninitialized", Meaning::Flags(GlobalFlags::UNINITIALIZED)),
    ("unused", Meaning::Flags(GlobalFlags::UNUSED)),
    ("used", Meaning::Flags(GlobalFlags::USED)),
    ("vector_size", Meaning::VectorSize),
    ("visibility", Meaning::Text(Text::Visibility)),
    ("warn_if_not_aligned", Meaning::ExpectedAlignment),
    ("warn_unused_result", Meaning::Flags(GlobalFlags::WARN_UNUSED_RESULT)),
    ("warning", Meaning::Text(Text::Warning)),
    ("weak", Meaning::Flags(GlobalFlags::WEAK)),
    ("weakref", Meaning::Text(Text::Weakref)),
    ("zero_call_used_regs", Meaning::Text(Text::ZeroedRegisters)),
];

/// Those that are [`Meaning::Hint`]. `docs/inventory.md` says of each why no program can tell.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "alloc_align", "artificial", "assume_aligned",
    "leaf", "no_icf",
   
    "no_split_stack", "no_stack_limit",
    "reproducible", "tainted_args", "unsequenced", "warn_unused",
];

#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "unavailable",
];

/// The body of a naked function means something only as a whole, where it was written, and with nothing added.
const NAKED: GlobalFlags = GlobalFlags::NAKED
    .union(GlobalFlags::NOINLINE)
    .union(GlobalFlags::NOIPA)
    .union(GlobalFlags::NOCLONE)
    .union(GlobalFlags::NO_COUNTERS)
    .union(GlobalFlags::NO_HOOKS)
    .union(GlobalFlags::NO_FUZZING_HOOKS)
    .union(GlobalFlags::NO_STACK_PROTECTOR);

/// Every attribute that Weft knows.
fn attributes(target: &Target) -> impl Iterator<Item = (&'static str, Meaning)> {
    let of_target = target.platform.attributes.iter().map(|&(name, attribute)| match attribute {
        TargetAttribute::RealignsStack => (name, Meaning::Flags(GlobalFlags::REALIGNS_STACK)),
        TargetAttribute::Naked => (name, Meaning::Flags(NAKED)),
        TargetAttribute::Inert => (name, Meaning::Hint),
        TargetAttribute::Refused => (name, Meaning::Unsupported),
    });
    let hints = HINTS.iter().map(|&name| (name, Meaning::Hint));
    let unsupported = UNSUPPORTED.iter().map(|&name| (name, Meaning::Unsupported));
    let conventions = target.conventions().map(|(id, it)| (it.name, Meaning::Convention(id)));
    ATTRIBUTES.iter().copied().chain(conventions).chain(hints).chain(unsupported).chain(of_target)
}

/// The name of every attribute that Weft knows, with what becomes of it.
pub fn attribute_names(target: &Target) -> impl Iterator<Item = (&'static str, Support)> {
    attributes(target).map(|(name, meaning)| match meaning {
        Meaning::Hint => (name, Support::Inert),
        Meaning::Unsupported => (name, Support::Refused),
        _ => (name, Support::Implemented),
    })
}

/// The answer of `__has_attribute`.
pub fn has_attribute(target: &Target, name: &str) -> bool {
    !matches!(meaning(target, name), None | Some(Meaning::Unsupported))
}

/// Whether C23 defines the attribute, so that `[[...]]` takes it without `gnu::`.
pub fn is_standard(name: &str) -> bool {
    weft_pp::standard_attribute_version(without_underscores(name)).is_some()
}

pub fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

pub fn meaning(target: &Target, name: &str) -> Option<Meaning> {
    let name = match without_underscores(name) {
        "__const" => "const",
        "_Noreturn" | "volatile" => "noreturn",
        name => name,
    };
    attributes(target).find(|&(known, _)| known == name).map(|(_, meaning)| meaning)
}

pub fn visibility(name: &str) -> Option<crate::options::Visibility> {
    use crate::options::Visibility;
    match name {
        "default" => Some(Visibility::Default),
        "protected" => Some(Visibility::Protected),
        "hidden" => Some(Visibility::Hidden),
        "internal" => Some(Visibility::Internal),
        _ => None,
    }
}
