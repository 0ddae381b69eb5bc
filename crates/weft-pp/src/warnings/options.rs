//! The flags that govern diagnostics, applied in the order of the command line.
//!
//! A flag sets its own warning, and then each member of its group that no flag has named.

use super::table::{Rule, TABLE, Warning, name_and_level};

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Ignored,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct WarningSet {
    members: [bool; TABLE.len()],
}

impl WarningSet {
    #[inline]
    pub fn contains(&self, warning: Warning) -> bool {
        self.members[warning as usize]
    }

    pub fn insert(&mut self, warning: Warning) {
        self.members[warning as usize] = true;
    }
}

/// What last set a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Default,
    Group,
    OwnFlag,
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    /// The `N` of `-Wname=N`; 0 is off.
    strictness: u8,
    origin: Origin,
    /// What `-Werror=name` or `-Wno-error=name` has said.
    is_error: Option<bool>,
}

/// The flags of the command line that govern diagnostics.
#[derive(Clone, Debug)]
pub struct WarningOptions {
    /// `-w`
    pub silent: bool,
    /// `-Werror`
    pub as_errors: bool,
    pub in_system_headers: bool,
    /// Stop after this many errors.
    pub max_errors: usize,
    pedantic_errors: bool,
    settings: [Setting; TABLE.len()],
    sizes: Vec<(Warning, u64)>,
}

impl Default for WarningOptions {
    fn default() -> Self {
        let initial = |index: usize| Setting {
            strictness: TABLE[index].warning.initial_level(),
            origin: Origin::Default,
            is_error: None,
        };
        WarningOptions {
            silent: false,
            as_errors: false,
            in_system_headers: false,
            max_errors: weft_base::limits::ERRORS,
            pedantic_errors: false,
            settings: std::array::from_fn(initial),
            sizes: Vec::new(),
        }
    }
}

impl WarningOptions {
    /// `-Wflag` or `-Wno-flag`. A warning's own flag wins over its group's, in either order.
    pub fn set(&mut self, flag: &str, on: bool) {
        if flag == "system-headers" {
            self.in_system_headers = on;
        }
        let (name, level) = name_and_level(flag);
        for warning in Warning::called(name) {
            let strictness = if on { level.unwrap_or(warning.plain_level()) } else { 0 };
            self.assign(warning, strictness, Origin::OwnFlag);
        }
    }

    fn assign(&mut self, warning: Warning, strictness: u8, origin: Origin) {
        let setting = &mut self.settings[warning as usize];
        if origin == Origin::Group && setting.origin == Origin::OwnFlag {
            return;
        }
        setting.strictness = strictness;
        setting.origin = origin;

        for member in TABLE {
            for &rule in member.rules.iter().filter(|rule| rule.depends_on(warning)) {
                let implied = match rule {
                    Rule::ByAt(_, level) if strictness > 0 => level,
                    Rule::FromLevel(_, least) => u8::from(strictness >= least),
                    Rule::ByBoth(first, second) => u8::from(self.is_on(first) && self.is_on(second)),
                    _ => strictness.min(1),
                };
                self.assign(member.warning, implied, Origin::Group);
            }
        }
    }

    /// `-pedantic-errors`
    pub fn set_pedantic_errors(&mut self) {
        self.pedantic_errors = true;
        self.set("pedantic", true);
    }

    /// `-Werror=flag` or `-Wno-error=flag`.
    pub fn set_error(&mut self, flag: &str, is_error: bool) {
        if is_error {
            self.set(flag, true);
        }
        let (name, _) = name_and_level(flag);
        for warning in Warning::named(flag) {
            let setting = &mut self.settings[warning as usize];
            if setting.is_error.is_none() || Warning::called(name).any(|own| own == warning) {
                setting.is_error = Some(is_error);
            }
        }
    }

    /// The size in `-Wname=size`.
    pub fn set_value(&mut self, name: &str, size: u64) {
        self.sizes.extend(Warning::called(name).map(|warning| (warning, size)));
    }

    pub fn value(&self, warning: Warning) -> Option<u64> {
        self.sizes.iter().rfind(|&&(owner, _)| owner == warning).map(|&(_, size)| size)
    }

    pub fn is_on(&self, warning: Warning) -> bool {
        self.settings[warning as usize].strictness > 0
    }

    /// Whether a flag asks for a warning, which some dialects give only then.
    pub(crate) fn requested(&self, warning: Warning) -> bool {
        self.is_on(warning) && self.settings[warning as usize].origin != Origin::Default
    }

    /// How strict a warning is where it is on, be that only through a pragma.
    pub(crate) fn strictness(&self, warning: Warning) -> u8 {
        match self.settings[warning as usize].strictness {
            0 => warning.plain_level(),
            strictness => strictness,
        }
    }

    pub(crate) fn enabled(&self) -> WarningSet {
        WarningSet { members: std::array::from_fn(|index| self.level(TABLE[index].warning) != Level::Ignored) }
    }

    pub(crate) fn level(&self, warning: Warning) -> Level {
        if !self.is_on(warning) {
            Level::Ignored
        } else if self.pedantic_errors && warning.is_required() {
            Level::Error
        } else if self.silent {
            Level::Ignored
        } else if self.settings[warning as usize].is_error.unwrap_or(self.as_errors) {
            Level::Error
        } else {
            Level::Warning
        }
    }
}
