//! What the command line and the parser tell the preprocessor.

use std::path::PathBuf;

use weft_target::{FeatureChoice, Target};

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
    pub has_builtin: fn(&Target, &str) -> bool,
    /// The answer of `__has_attribute`. A `gnu::` scope and the underscores of `__name__` have been removed.
    pub has_attribute: fn(&Target, &str) -> bool,
}

impl Default for Host {
    fn default() -> Self {
        Host { keywords: &[], header: |_| None, has_builtin: |_, _| false, has_attribute: |_, _| false }
    }
}

/// Which of OpenMP's pragmas count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMp {
    Off,
    /// Those that need no threads.
    SimdOnly,
    All,
}

/// What kind of text the main file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Input {
    #[default]
    C,
    /// The output of `-E`: line markers and pragmas count, macros do not.
    Preprocessed,
    /// Assembly, where `#` may start a comment and `$` an operand.
    Assembly,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// `-Dname`, `-Dname=body` or `-Dname(parameters)=body`
    Define(Vec<u8>),
    Undefine(Vec<u8>),
}

/// Replacements for the beginnings of file names. The last that fits is used.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(pub Vec<(Vec<u8>, Vec<u8>)>);

impl PrefixMap {
    pub fn apply(&self, name: &[u8]) -> Vec<u8> {
        let mapped = self.0.iter().rev().find_map(|(old, new)| Some([new, name.strip_prefix(&old[..])?].concat()));
        mapped.unwrap_or_else(|| name.to_vec())
    }
}

/// What `-E` writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PrintStyle {
    /// `-P`
    pub no_line_markers: bool,
    /// `-dD`: `#define` and `#undef` stay in the text.
    pub keep_definitions: bool,
    /// `-dM`: only the macros that are defined at the end.
    pub only_definitions: bool,
    /// `-dN`: a `#define` that stays has only its name.
    pub only_macro_names: bool,
    /// `-dI`: `#include` stays in the text.
    pub keep_includes: bool,
    /// `-C`
    pub keep_comments: bool,
}

/// The preprocessor's part of the command line. The default is gnu17 with the system's include folders.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: &'static Target,
    /// What the `-m` flags say of the processor.
    pub feature_choice: FeatureChoice,
    /// Fills [`crate::SourceMap::definitions`].
    pub keep_definitions: bool,
    pub dialect: Dialect,
    pub warnings: WarningOptions,
    pub input: Input,
    pub trigraphs: bool,
    pub freestanding: bool,
    /// `-fopenmp`
    pub openmp: bool,
    /// `-fopenmp-simd`
    pub openmp_simd: bool,
    /// `-fgnu89-inline` or its opposite; by default the dialect decides.
    pub gnu89_inline: Option<bool>,
    /// The version of GCC to claim in place of 12.2.0. Major version zero claims none.
    pub gnuc_version: Option<[u32; 3]>,
    /// `-undef`: only the macros that the standard demands.
    pub no_predefined: bool,
    /// Macros that describe other flags, such as `__OPTIMIZE__`, and their bodies.
    pub flag_macros: Vec<(&'static str, &'static str)>,
    pub macros: Vec<MacroFlag>,
    /// `-imacros`
    pub macro_files: Vec<PathBuf>,
    /// `-include`
    pub forced_includes: Vec<PathBuf>,
    /// `-iquote`
    pub quote_folders: Vec<PathBuf>,
    /// `-I`
    pub user_folders: Vec<PathBuf>,
    /// `-isystem`
    pub system_folders: Vec<PathBuf>,
    /// `-idirafter`
    pub last_folders: Vec<PathBuf>,
    /// `--embed-dir`
    pub embed_folders: Vec<PathBuf>,
    /// `-nostdinc`
    pub no_standard_folders: bool,
    pub sysroot: Option<PathBuf>,
    /// `-H`
    pub lists_headers: bool,
    /// `-MG`: a missing header is a dependency, not an error.
    pub missing_headers_are_generated: bool,
    /// `-MM` alone: a missing system header would be left out of the rule anyway.
    pub system_headers_may_be_missing: bool,
    /// Applied to `__FILE__`.
    pub prefix_map: PrefixMap,
    /// Seconds since 1970 for `__DATE__` and `__TIME__`, in place of the clock's.
    pub source_date: Option<u64>,
}

impl Options {
    /// By default, the version of GCC whose language and command line Weft follows.
    pub fn claimed_gcc_version(&self) -> [u32; 3] {
        self.gnuc_version.unwrap_or([12, 2, 0])
    }
}
