//! What the compiler has to say about an input.

use std::fmt;

use weft_base::Loc;
use weft_pp::{Diagnostics, Label, Shown, SourceMap, printable};

/// A place in a source. It is displayed as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The name given for the source, or the path by which a header was found.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
}

impl Position {
    pub(super) fn find(sources: &SourceMap, loc: Loc) -> Option<Position> {
        let place = sources.position(loc)?;
        Some(Position { file: printable(sources.file_name(place.file)), line: place.line, column: place.column })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is refused. Under `-Werror` a warning is one too.
    Error,
    /// The input is suspect.
    Warning,
    /// More about the diagnostic before it, or a `#pragma message`.
    Note,
}

/// One message about an input. It is displayed as `file:line:column: warning: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// Where it applies, if a source line accounts for it.
    pub position: Option<Position>,
    /// For people to read; the wording may change in any release.
    pub message: String,
}

impl Diagnostic {
    /// Those that the command would show.
    pub(super) fn collect(diagnostics: &Diagnostics, sources: &SourceMap) -> Vec<Diagnostic> {
        let convert = |shown: Shown<'_>| Diagnostic {
            severity: match shown.label {
                Label::Error | Label::Fatal => Severity::Error,
                Label::Warning => Severity::Warning,
                Label::Note => Severity::Note,
            },
            position: Position::find(sources, shown.loc),
            message: printable(shown.with_flag().as_bytes()),
        };
        diagnostics.shown(sources).map(convert).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(out, "{position}: ")?;
        }
        let label = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        write!(out, "{label}: {}", self.message)
    }
}
