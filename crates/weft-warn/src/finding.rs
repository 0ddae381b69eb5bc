//! What is looked for, and what is found.

use weft_ir::Loc;
use weft_pp::{Diagnostics, Warning};

/// GCC gives these by default for constants, and so does the front end. Ranges wait for `-Wall` or the name.
const ON_REQUEST: [Warning; 3] = [Warning::DivByZero, Warning::ShiftCountNegative, Warning::ShiftCountOverflow];

/// These are on by default. Without `-Wall` or the name, they look only at the functions that the front end suspects.
const BY_DEFAULT: [Warning; 6] = [
    Warning::AggressiveLoopOptimizations,
    Warning::AllocSizeLargerThan,
    Warning::FreeNonheapObject,
    Warning::ReturnLocalAddr,
    Warning::StringopOverflow,
    Warning::StringopOverread,
];

/// These come with `-Wformat`, which then has only the functions looked at that the front end suspects.
const WITH_FORMATS: [Warning; 3] = [Warning::FormatOverflow, Warning::FormatTruncation, Warning::NonNull];

const WHEN_ENABLED: [Warning; 16] = [
    Warning::AllocaLargerThan,
    Warning::ArrayBounds,
    Warning::Clobbered,
    Warning::DanglingPointer,
    Warning::InfiniteRecursion,
    Warning::MaybeUninitialized,
    Warning::MismatchedDealloc,
    Warning::NonNullCompare,
    Warning::NullDereference,
    Warning::Restrict,
    Warning::StringCompare,
    Warning::StringopTruncation,
    Warning::Uninitialized,
    Warning::UseAfterFree,
    Warning::VlaLargerThan,
    Warning::ZeroLengthBounds,
];

fn is_requested(diagnostics: &Diagnostics, warning: Warning) -> bool {
    diagnostics.requested(warning) || diagnostics.requested(Warning::All)
}

/// Whether every function needs an outline.
pub fn is_wanted(diagnostics: &Diagnostics) -> bool {
    let is_requested = |&warning: &Warning| diagnostics.enabled(warning) && is_requested(diagnostics, warning);
    WHEN_ENABLED.iter().any(|&warning| diagnostics.enabled(warning))
        || ON_REQUEST.iter().chain(&BY_DEFAULT).any(is_requested)
        || !diagnostics.enabled(Warning::Format) && WITH_FORMATS.iter().any(is_requested)
}

/// The range warnings that are turned on.
pub struct Wanted<'a> {
    diagnostics: &'a Diagnostics,
}

impl<'a> Wanted<'a> {
    pub fn new(diagnostics: &'a Diagnostics) -> Self {
        Wanted { diagnostics }
    }

    pub fn has(&self, warning: Warning) -> bool {
        self.diagnostics.enabled(warning) && (!ON_REQUEST.contains(&warning) || is_requested(self.diagnostics, warning))
    }

    /// The `N` of `-Wname=N`.
    pub fn level(&self, warning: Warning) -> u8 {
        self.diagnostics.strictness(warning)
    }

    /// The size in `-Wname-larger-than=SIZE`.
    pub fn limit(&self, warning: Warning) -> Option<u64> {
        self.diagnostics.limit(warning).filter(|_| self.has(warning))
    }
}

pub struct Finding {
    pub warning: Warning,
    pub location: Loc,
    pub message: String,
    pub notes: Vec<(Loc, String)>,
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
