//! The options in force: the unit's, or in a body those that `optimize`, `target` and the pragmas make of them.
//!
//! The flags of the pragmas follow those of the command line, and the flags of the attributes follow these. The
//! command's own parser reads them, so each means here what it means there.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::{Diagnostics, Preprocessor, Warning};

use super::pragmas::{PragmaOptions, append_words};
use crate::options::{FlagFault, Options};
use crate::unit::Global;

/// What a function needs that tests or sets the floating-point environment.
const FLOAT_ENVIRONMENT: [&str; 2] = ["-frounding-math", "-ftrapping-math"];

/// How a program asks for options.
#[derive(Clone, Copy)]
pub enum Request {
    Attribute,
    Pragma,
}

/// Reads as the [`Options`] that hold here.
pub struct OptionsInForce {
    current: Arc<Options>,
    of_unit: Arc<Options>,
    /// The unit's, with the features of `#pragma GCC target`.
    at_file_scope: Arc<Options>,
    /// What each list of `optimize` flags has come to.
    by_flags: FxHashMap<Vec<String>, Result<Arc<Options>, FlagFault>>,
}

impl Deref for OptionsInForce {
    type Target = Options;

    #[inline]
    fn deref(&self) -> &Options {
        &self.current
    }
}

impl OptionsInForce {
    pub fn new(of_unit: &Options) -> OptionsInForce {
        let of_unit = Arc::new(of_unit.clone());
        OptionsInForce {
            current: of_unit.clone(),
            at_file_scope: of_unit.clone(),
            of_unit,
            by_flags: FxHashMap::default(),
        }
    }

    /// The good flags among the comma-separated words of `optimize`. The others are reported.
    pub fn read_flags(&mut self, text: &str, request: Request, loc: Loc, diagnostics: &mut Diagnostics) -> Vec<String> {
        let (what, warning) = match request {
            Request::Attribute => ("attribute", Warning::Attributes),
            Request::Pragma => ("pragma", Warning::Pragmas),
        };
        let mut flags = Vec::new();
        for flag in text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(as_flag) {
            match self.with_flags(vec![flag.clone()]) {
                Ok(_) => flags.push(flag),
                Err(FlagFault::Refused(why)) => diagnostics.error(loc, format!("in {what} 'optimize': {why}")),
                Err(FlagFault::Bad) => {
                    diagnostics.warn(warning, loc, format!("bad option '{flag}' to {what} 'optimize'"));
                }
            }
        }
        flags
    }

    /// Whether the text of a `target` attribute or pragma can be obeyed. If not, that is reported.
    pub fn check_target(&self, text: &str, loc: Loc, diagnostics: &mut Diagnostics) -> bool {
        let outcome = self.feature_choice.with_attribute(self.target.processors, text);
        if let Err(fault) = outcome {
            diagnostics.error(loc, fault.to_string());
        }
        outcome.is_ok()
    }

    /// After a pragma has changed the words of `#pragma GCC target`. A body that is open keeps its own.
    pub fn set_pragma_target(&mut self, words: &[String]) {
        let is_at_file_scope = Arc::ptr_eq(&self.current, &self.at_file_scope);
        self.at_file_scope = with_target(self.of_unit.clone(), Some(&words.join(",")));
        if is_at_file_scope {
            self.current = self.at_file_scope.clone();
        }
    }

    /// Makes `__OPTIMIZE__` and its kin follow the pragma at `loc`, which has changed the flags.
    pub fn update_macros(&mut self, old_flags: &[String], new_flags: &[String], loc: Loc, pp: &mut Preprocessor) {
        if old_flags == new_flags {
            return;
        }
        let Ok(before) = self.with_flags(old_flags.to_vec()) else { return };
        let Ok(after) = self.with_flags(new_flags.to_vec()) else { return };
        for name in before.optimize_macros.iter().chain(&after.optimize_macros) {
            let is_defined = after.optimize_macros.contains(name);
            if is_defined != before.optimize_macros.contains(name) {
                pp.set_flag_macro(name, is_defined, loc);
            }
        }
    }

    /// At the start of a definition: settles the function's options, which hold until [`Self::leave_function`].
    pub fn enter_function(&mut self, function: &mut Global, pragmas: PragmaOptions) {
        if function.details.is_none() && pragmas.is_empty() {
            return;
        }
        let PragmaOptions { mut target, mut optimize } = pragmas;
        let details = function.details.get_or_insert_default();

        target.extend(details.target.take());
        if !target.is_empty() {
            details.target = Some(target.join(","));
        }

        append_words(&mut optimize, std::mem::take(&mut details.optimize));
        self.add_flags(function, optimize);
    }

    /// For the function that is being defined.
    pub fn access_float_environment(&mut self, function: &mut Global) {
        self.add_flags(function, FLOAT_ENVIRONMENT.map(String::from).into());
    }

    /// Likewise.
    pub fn forbid_contraction(&mut self, function: &mut Global) {
        self.add_flags(function, vec!["-ffp-contract=off".into()]);
    }

    pub fn leave_function(&mut self) {
        self.current = self.at_file_scope.clone();
    }

    /// Before a nested function, which has options of its own. Gives what [`Self::resume_function`] takes.
    pub fn suspend_function(&mut self) -> Arc<Options> {
        std::mem::replace(&mut self.current, self.at_file_scope.clone())
    }

    pub fn resume_function(&mut self, options: Arc<Options>) {
        self.current = options;
    }

    fn add_flags(&mut self, function: &mut Global, flags: Vec<String>) {
        let details = function.details.get_or_insert_default();
        append_words(&mut details.optimize, flags);
        if !details.optimize.is_empty()
            && let Ok(options) = self.with_flags(details.optimize.clone())
        {
            details.options = Some(options);
        }
        let options = details.options.as_ref().unwrap_or(&self.of_unit);
        self.current = with_target(options.clone(), details.target.as_deref());
    }

    fn with_flags(&mut self, flags: Vec<String>) -> Result<Arc<Options>, FlagFault> {
        let reader = self.of_unit.flag_reader.as_ref().ok_or(FlagFault::Bad)?;
        self.by_flags.entry(flags).or_insert_with_key(|flags| reader.read(flags).map(Arc::new)).clone()
    }
}

/// Text that cannot be obeyed has been reported, and changes nothing.
fn with_target(options: Arc<Options>, text: Option<&str>) -> Arc<Options> {
    match text.map(|text| options.with_target(text)) {
        Some(Ok(changed)) => Arc::new(changed),
        _ => options,
    }
}

/// `"2"`, `"O2"` and `"wrapv"` are short for `-O2` and `-fwrapv`.
fn as_flag(word: &str) -> String {
    match word.as_bytes() {
        [b'-', ..] => word.to_owned(),
        [b'O', ..] => format!("-{word}"),
        [b'0'..=b'9', ..] | b"s" => format!("-O{word}"),
        _ => format!("-f{word}"),
    }
}
