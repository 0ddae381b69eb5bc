//! What a spec expands to.

use std::ffi::OsString;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpecWord {
    Text(OsString),
    /// `NAME%s`: a file to look for among the libraries.
    File(OsString),
    /// The same, and nothing if it is not there.
    OptionalFile(OsString),
    /// Whatever Weft would use without any spec file.
    Default,
}

/// The parts of the linker's command that a spec file has set.
#[derive(Clone, Debug, Default)]
pub struct LinkSpecs {
    /// `link`
    pub flags: Option<Vec<SpecWord>>,
    /// `link_libgcc`
    pub folders: Option<Vec<SpecWord>>,
    pub start_files: Option<Vec<SpecWord>>,
    pub end_files: Option<Vec<SpecWord>>,
    pub libgcc: Option<Vec<SpecWord>>,
}
