//! Errors, warnings and notes, collected as values.
//!
//! Whether a warning is shown, and whether as an error, depends on its place: system headers and
//! `#pragma GCC diagnostic` have a say. That is settled at the end, so every stage reports in the same way.

use weft_base::Loc;

use crate::render::{Label, Renderer, Underline};
use crate::source_map::SourceMap;
use crate::warnings::{Level, Warning, WarningOptions, WarningSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// An error that ends the translation.
    Fatal,
    Warning(Warning),
    /// Belongs to the error or warning before it.
    Note,
    /// A note that stands alone, such as `#pragma message`.
    Remark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
}

/// A diagnostic as the flags and the pragmas have left it.
pub struct Shown<'a> {
    pub label: Label,
    pub loc: Loc,
    pub message: &'a str,
    /// The kind, if a flag has a say in it.
    pub warning: Option<Warning>,
    /// It is a note on the one before.
    pub is_attached: bool,
}

impl Shown<'_> {
    /// The flag that controls it, as a message shows it.
    pub fn flag(&self) -> Option<String> {
        match (self.warning?.name(), self.label) {
            ("", Label::Warning) => None,
            (name, Label::Warning) => Some(format!("-W{name}")),
            ("", _) => Some("-Werror".into()),
            (name, _) => Some(format!("-Werror={name}")),
        }
    }

    /// The message, and the flag that controls it.
    pub fn with_flag(&self) -> String {
        self.flag().map_or_else(|| self.message.to_owned(), |flag| format!("{} [{flag}]", self.message))
    }
}

/// What one `#pragma GCC diagnostic` says of one warning.
#[derive(Debug)]
struct Override {
    level: Level,
    from: Loc,
    until: Loc,
    /// The override of the same warning that was in force before this one.
    outer: Option<usize>,
}

/// The overrides of one warning, in the order of translation.
#[derive(Debug, Default)]
struct Overrides {
    list: Vec<Override>,
    current: Option<usize>,
}

impl Overrides {
    fn level_at(&self, place: Loc) -> Option<Level> {
        let mut index = self.list.partition_point(|entry| entry.from <= place).checked_sub(1)?;
        while self.list[index].until <= place {
            index = self.list[index].outer?;
        }
        Some(self.list[index].level)
    }
}

/// Everything said about one translation unit.
#[derive(Debug)]
pub struct Diagnostics {
    options: WarningOptions,
    /// The warnings that the command line, or any pragma so far, turns on.
    enabled: WarningSet,
    list: Vec<Diagnostic>,
    errors: usize,
    stopped: bool,
    dropping_notes: bool,
    /// By warning.
    overrides: Vec<Overrides>,
    /// The warnings with an override in force, oldest first; `None` marks a `push`.
    open_overrides: Vec<Option<Warning>>,
}

impl Default for Diagnostics {
    fn default() -> Self {
        Diagnostics::new(WarningOptions::default())
    }
}

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        Diagnostics {
            enabled: options.enabled(),
            options,
            list: Vec::new(),
            errors: 0,
            stopped: false,
            dropping_notes: false,
            overrides: Vec::new(),
            open_overrides: Vec::new(),
        }
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.record(Severity::Error, loc, message.into());
        if self.errors >= self.options.max_errors {
            self.fatal(Loc::NONE, format!("too many errors (the limit is {})", self.options.max_errors));
        }
    }

    /// An error after which the preprocessor gives only the end of the input, and nothing more is recorded.
    #[cold]
    pub fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.record(Severity::Fatal, loc, message.into());
        self.stopped = true;
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        if self.enabled(warning) {
            self.record(Severity::Warning(warning), loc, message.into());
        } else {
            self.dropping_notes = true;
        }
    }

    /// Adds to the last error or warning, and is dropped if that is.
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.dropping_notes {
            self.record(Severity::Note, loc, message.into());
        }
    }

    /// A note that stands alone.
    pub fn remark(&mut self, loc: Loc, message: impl Into<String>) {
        self.record(Severity::Remark, loc, message.into());
    }

    fn record(&mut self, severity: Severity, loc: Loc, message: String) {
        if !self.stopped {
            self.errors += usize::from(matches!(severity, Severity::Error | Severity::Fatal));
            self.dropping_notes = false;
            self.list.push(Diagnostic { severity, loc, message });
        }
    }

    /// Whether this warning could be shown: a costly check need not run otherwise.
    #[inline]
    pub fn enabled(&self, warning: Warning) -> bool {
        self.enabled.contains(warning)
    }

    /// Whether the command line asks for this warning, and it is not merely on by default.
    pub fn requested(&self, warning: Warning) -> bool {
        self.options.requested(warning)
    }

    /// The `N` of `-Wname=N`, however it was given; 0 if the warning is off.
    pub fn strictness(&self, warning: Warning) -> u8 {
        if self.enabled(warning) { self.options.strictness(warning) } else { 0 }
    }

    /// The size in `-Wname=size`.
    pub fn limit(&self, warning: Warning) -> Option<u64> {
        self.options.value(warning)
    }

    /// Errors so far, not counting warnings that `-Werror` will promote.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether a fatal error has ended the translation.
    #[inline]
    pub fn stopped(&self) -> bool {
        self.stopped
    }

    /// Everything recorded, in order.
    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }

    /// Whether there is an error, or a warning that counts as one.
    pub fn failed(&self, sources: &SourceMap) -> bool {
        self.errors > 0
            || self.list.iter().any(|diagnostic| match diagnostic.severity {
                Severity::Warning(warning) => self.level(warning, diagnostic.loc, sources) == Level::Error,
                _ => false,
            })
    }

    /// False in a system header, unless `-Wsystem-headers` is given.
    pub fn shows_warnings_at(&self, loc: Loc, sources: &SourceMap) -> bool {
        self.options.in_system_headers || !sources.is_system(loc)
    }

    fn level(&self, warning: Warning, loc: Loc, sources: &SourceMap) -> Level {
        // `#warning` is how a system header speaks to its user.
        if warning != Warning::Cpp && !self.shows_warnings_at(loc, sources) {
            return Level::Ignored;
        }
        let overridden = self.overrides.get(warning as usize).and_then(|list| list.level_at(sources.root(loc)));
        overridden.unwrap_or_else(|| self.options.level(warning))
    }

    /// The text for the terminal, without colour.
    pub fn render(&self, sources: &SourceMap) -> String {
        self.render_styled(sources, false)
    }

    pub fn render_styled(&self, sources: &SourceMap, colour: bool) -> String {
        let mut renderer = Renderer::new(sources, colour);
        for shown in self.shown(sources) {
            let is_about_format = shown.warning.is_some_and(|warning| warning.name().starts_with("format"));
            let underline = if is_about_format { Underline::Directive } else { Underline::Word };
            renderer.diagnostic(shown.label, shown.loc, underline, &shown.with_flag());
        }
        renderer.finish()
    }

    /// What is not silenced.
    pub fn shown<'a>(&'a self, sources: &'a SourceMap) -> impl Iterator<Item = Shown<'a>> {
        let mut hidden = false;
        self.list.iter().filter_map(move |&Diagnostic { severity, loc, ref message }| {
            let (label, warning) = match severity {
                Severity::Note if hidden => return None,
                Severity::Note | Severity::Remark => (Some(Label::Note), None),
                Severity::Error => (Some(Label::Error), None),
                Severity::Fatal => (Some(Label::Fatal), None),
                Severity::Warning(warning) => match self.level(warning, loc, sources) {
                    Level::Ignored => (None, None),
                    Level::Warning => (Some(Label::Warning), Some(warning)),
                    Level::Error => {
                        (Some(Label::Error), Some(warning).filter(|it| self.options.as_errors || !it.name().is_empty()))
                    }
                },
            };
            hidden = label.is_none();
            Some(Shown { label: label?, loc, message, warning, is_attached: severity == Severity::Note })
        })
    }

    pub(crate) fn override_level(&mut self, warning: Warning, level: Level, from: Loc) {
        if self.options.silent {
            return;
        }
        if self.overrides.len() <= warning as usize {
            self.overrides.resize_with(warning as usize + 1, Overrides::default);
        }
        let overrides = &mut self.overrides[warning as usize];
        overrides.list.push(Override { level, from, until: Loc(u32::MAX), outer: overrides.current });
        overrides.current = Some(overrides.list.len() - 1);
        if level != Level::Ignored {
            self.enabled.insert(warning);
        }
        self.open_overrides.push(Some(warning));
    }

    pub(crate) fn push_levels(&mut self) {
        self.open_overrides.push(None);
    }

    pub(crate) fn pop_levels(&mut self, until: Loc) {
        while let Some(Some(warning)) = self.open_overrides.pop() {
            let overrides = &mut self.overrides[warning as usize];
            let entry = &mut overrides.list[overrides.current.expect("an open override is its warning's current one")];
            entry.until = until;
            overrides.current = entry.outer;
        }
    }
}
