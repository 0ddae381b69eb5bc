//! Errors, warnings and notes, collected as values.
//!
//! Whether a warning is shown, and whether as an error, depends on its place: system headers and
//! `#pragma GCC diagnostic` have a say. That is settled at the end, so every stage reports in the same way.

use weft_base::Loc;

use crate::source_map::SourceMap;
use crate::warnings::{Warning, WarningOptions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning(Warning),
    /// Belongs to the error or warning before it.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
}

/// Everything said about one translation unit.
#[derive(Debug, Default)]
pub struct Diagnostics {
    options: WarningOptions,
    list: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        Diagnostics { options, ..Self::default() }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.errors += 1;
        self.list.push(Diagnostic { severity: Severity::Error, loc, message: message.into() });
    }

    /// An error after which the preprocessor gives only the end of the input, and nothing more is recorded.
    pub fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
    }

    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.list.push(Diagnostic { severity: Severity::Warning(warning), loc, message: message.into() });
    }

    /// Adds to the last error or warning, and is dropped if that is.
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.list.push(Diagnostic { severity: Severity::Note, loc, message: message.into() });
    }

    /// Whether this warning could be shown: a costly check need not run otherwise.
    pub fn enabled(&self, warning: Warning) -> bool {
        self.options.enabled(warning)
    }

    /// Errors so far, not counting warnings that `-Werror` will promote.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Everything recorded, in order.
    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }

    /// The text for the terminal.
    pub fn render(&self, _sources: &SourceMap) -> String {
        self.list.iter().map(|diagnostic| diagnostic.message.clone() + "\n").collect()
    }
}
