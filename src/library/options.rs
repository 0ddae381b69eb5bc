//! The command's flags, as the library's options.

use std::ffi::OsStr;
use std::fmt;
use std::sync::Arc;

use super::error::{Error, ErrorKind, misuse};
use crate::command::{self, DiagnosticsFormat, Settings, Stage};

/// How to compile and link, in the words of the `weft` command. It is cheap to clone.
#[derive(Clone)]
pub struct Options {
    pub(super) settings: Arc<Settings>,
}

impl Options {
    /// Reads flags such as `-O2`, `-Wall`, `-DNAME=1`, `-Iinclude`, `-fPIC` and `-lm`. Without any, the level is `-O0`.
    ///
    /// # Errors
    /// Besides what the command refuses: files, `-flto`, coverage and profiles, and flags that choose an output or ask for a report.
    ///
    /// ```
    /// assert!(weft::Options::new(&["-O2", "-std=c11"]).is_ok());
    /// let error = weft::Options::new(&["-c"]).unwrap_err();
    /// assert_eq!(error.kind(), weft::ErrorKind::Usage);
    /// ```
    pub fn new(flags: &[&str]) -> Result<Options, Error> {
        let words = flags.iter().map(|flag| OsStr::new(flag).to_owned()).collect();
        let mut settings = command::parse(words).map_err(|failure| Error::from_failure(ErrorKind::Usage, failure))?;
        if let Some(complaint) = settings.complaints.first() {
            return misuse(complaint);
        } else if let Some(what) = only_for_the_command(&settings) {
            return misuse(format!("{what} is not supported in the library"));
        }
        settings.is_embedded = true;
        Ok(Options { settings: Arc::new(settings) })
    }
}

fn only_for_the_command(settings: &Settings) -> Option<&'static str> {
    let Settings { optimizer, dependencies, .. } = settings;
    let refusals = [
        (settings.inputs().next().is_some(), "naming an input file"),
        (settings.output.is_some() || dependencies.wanted, "naming an output file"),
        (settings.stage != Stage::Link || settings.run.is_some(), "choosing the last stage"),
        (
            settings.explain.is_some()
                || settings.diagnostics_format != DiagnosticsFormat::Text
                || settings.stack_usage,
            "a report",
        ),
        (settings.page.is_some(), "'--html'"),
        (settings.lto, "'-flto'"),
        (settings.c.marks_landmarks, "coverage or a profile"),
        (!settings.queries.is_empty() || settings.verbose || settings.dry_run, "a flag that prints"),
        (optimizer.measure || optimizer.remarks || optimizer.missed_remarks, "a report"),
        (settings.memory_report || optimizer.footprints != weft_opt::Footprints::default(), "a report"),
    ];
    refusals.into_iter().find(|row| row.0).map(|row| row.1)
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Options").finish_non_exhaustive()
    }
}
