//! What the command line and the parser tell the preprocessor.

use crate::warnings::WarningOptions;

/// An edition of the C standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C94,
    C99,
    C11,
    C17,
    C23,
}

/// The language that `-std=` selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub standard: Standard,
    /// `gnu17` rather than `c17`.
    pub gnu: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Dialect { standard: Standard::C17, gnu: true }
    }
}

/// What only the parser knows.
#[derive(Clone, Copy)]
pub struct Host {
    /// Interned before anything else: the name of `keywords[i]` is `Name(i)`. No text may repeat.
    pub keywords: &'static [&'static str],
    /// The text of a header that is shipped inside the compiler, by the name between the angle brackets.
    pub header: fn(&str) -> Option<&'static str>,
    /// The answer of `__has_builtin`.
    pub has_builtin: fn(&str) -> bool,
    /// The answer of `__has_attribute`. A `gnu::` scope and the underscores of `__name__` have been removed.
    pub has_attribute: fn(&str) -> bool,
}

impl Default for Host {
    fn default() -> Self {
        Host { keywords: &[], header: |_| None, has_builtin: |_| false, has_attribute: |_| false }
    }
}

/// The preprocessor's part of the command line. The default is gnu17 with the system's include folders.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    pub warnings: WarningOptions,
}
