//! Failure as a value.

use std::fmt;

use weft_base::limits;

use super::diagnostic::Diagnostic;
use crate::failure::Failure;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source is wrong or is not supported; see [`Error::diagnostics`].
    Input,
    /// The caller's: an unknown flag or pass, an ill-formed function, or a question that has no meaning.
    Usage,
    /// The assembler or the linker failed, or the system refused a file or a thread.
    System,
    /// A fault in Weft, which is worth reporting.
    Internal,
}

/// Why something could not be done. It is displayed for people to read, in one line or several.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The errors in a source, among its warnings and notes. Empty unless the kind is [`ErrorKind::Input`].
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn new(kind: ErrorKind, text: impl Into<String>) -> Error {
        Error { kind, text: text.into(), diagnostics: Vec::new() }
    }

    pub(super) fn input(diagnostics: Vec<Diagnostic>) -> Error {
        let lines: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
        Error { kind: ErrorKind::Input, text: lines.join("\n"), diagnostics }
    }

    pub(super) fn from_failure(kind: ErrorKind, failure: Failure) -> Error {
        match failure {
            Failure::Message(text) => Error::new(kind, text),
            Failure::Reported => Error::new(ErrorKind::Internal, "a step failed without giving its reason"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

pub(super) fn misuse<T>(text: impl Into<String>) -> Result<T, Error> {
    Err(Error::new(ErrorKind::Usage, text))
}

/// Runs a stage on a stack as deep as the limits on input assume, and turns a broken invariant into an error.
pub(super) fn contained<T: Send>(stage: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::FRONT_END_STACK_BYTES).spawn_scoped(scope, stage);
        let refused = |error| Error::new(ErrorKind::System, format!("cannot reserve the compiler's stack: {error}"));
        thread.map_err(refused)?.join().unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::new(ErrorKind::Internal, format!("internal compiler error: {}", text.unwrap_or("panic"))))
        })
    })
}
