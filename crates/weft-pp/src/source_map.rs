//! From a [`Loc`] to a file, a line and a column.

use weft_base::Loc;

/// A file's name as diagnostics and debuggers show it. Numbered densely from zero, which is the main file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A place as people name it. Lines and columns count from one, and `#line` has had its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// All the text that was read, and the meaning of every location.
#[derive(Default)]
pub struct SourceMap {
    pub(crate) text: Vec<u8>,
    names: Vec<Vec<u8>>,
}

impl SourceMap {
    /// Where this is; inside a macro's body, where the outermost macro was called.
    pub fn position(&self, _loc: Loc) -> Option<Position> {
        None
    }

    pub fn file_name(&self, file: FileId) -> &[u8] {
        &self.names[file.0 as usize]
    }

    /// Whether this was written in a system header, or in a macro that one defines.
    pub fn is_system(&self, _loc: Loc) -> bool {
        false
    }

    /// Whether this comes from a macro's body.
    pub fn is_from_macro(&self, _loc: Loc) -> bool {
        false
    }
}
