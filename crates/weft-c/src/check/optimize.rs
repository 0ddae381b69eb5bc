//! The options of one function: the attributes and pragmas `optimize` and `target`, and `#pragma STDC FENV_ACCESS`.
//!
//! The flags of the pragmas follow those of the command line, and the flags of the attributes follow these. The
//! command's own parser reads them, so each means here what it means there.

use std::sync::Arc;

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::function_options::FunctionOptions;
use super::state::Checker;
use super::syntax::Declaration;
use crate::options::{FlagFault, Options};
use crate::unit::{Definition, GlobalId};

/// What a function needs that tests or sets the floating-point environment.
const FLOAT_ENVIRONMENT: [&str; 2] = ["-frounding-math", "-ftrapping-math"];

/// How a program asks for options.
#[derive(Clone, Copy)]
pub enum Request {
    Attribute,
    Pragma,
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

impl Checker<'_> {
    fn options_with(&mut self, flags: Vec<String>) -> Result<Arc<Options>, FlagFault> {
        let reader = self.unit_options.flag_reader.as_ref().ok_or(FlagFault::Bad)?;
        self.options_by_flags.entry(flags).or_insert_with_key(|flags| reader.read(flags).map(Arc::new)).clone()
    }

    /// The good flags among the comma-separated words of `optimize`. The others are reported.
    pub fn optimize_flags(&mut self, text: &str, request: Request, loc: Loc) -> Vec<String> {
        let (what, warning) = match request {
            Request::Attribute => ("attribute", Warning::Attributes),
            Request::Pragma => ("pragma", Warning::Pragmas),
        };
        let mut flags = Vec::new();
        for flag in text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(as_flag) {
            match self.options_with(vec![flag.clone()]) {
                Ok(_) => flags.push(flag),
                Err(FlagFault::Bad) => self.warn(warning, loc, format!("bad option '{flag}' to {what} 'optimize'")),
                Err(FlagFault::Refused(why)) => self.error(loc, format!("in {what} 'optimize': {why}")),
            }
        }
        flags
    }

    /// Makes `__OPTIMIZE__` and its kin follow the pragmas, whose flags were `earlier` until the one at `loc`.
    pub fn update_optimize_macros(&mut self, earlier: Vec<String>, loc: Loc) {
        let current = self.pragmas.options.optimize.clone();
        if current == earlier {
            return;
        }
        let (Ok(before), Ok(after)) = (self.options_with(earlier), self.options_with(current)) else { return };
        for name in before.optimize_macros.iter().chain(&after.optimize_macros) {
            let is_defined = after.optimize_macros.contains(name);
            if is_defined != before.optimize_macros.contains(name) {
                self.pp.set_flag_macro(name, is_defined, loc);
            }
        }
    }

    /// At the start of a definition: settles the function's options, and checks its body under them.
    pub(super) fn adopt_function_options(&mut self, id: GlobalId) {
        let pragmas = self.states[id].pragma_options.take().unwrap_or_default();
        let global = &mut self.unit.globals[id];
        let accesses_environment = self.pragmas.accesses_float_environment;
        if global.details.is_none() && pragmas.is_empty() && !accesses_environment {
            return;
        }
        let details = global.details.get_or_insert_default();
        let FunctionOptions { mut target, mut optimize } = *pragmas;
        target.extend(details.target.take());
        details.target = (!target.is_empty()).then(|| target.join(","));
        FunctionOptions::append(&mut optimize, std::mem::take(&mut details.optimize));
        if accesses_environment {
            optimize.extend(FLOAT_ENVIRONMENT.map(String::from));
        }
        self.add_function_flags(id, optimize);
    }

    fn add_function_flags(&mut self, id: GlobalId, more: Vec<String>) {
        let details = self.unit.globals[id].details.get_or_insert_default();
        FunctionOptions::append(&mut details.optimize, more);
        let flags = details.optimize.clone();
        if !flags.is_empty()
            && let Ok(options) = self.options_with(flags)
        {
            self.unit.globals[id].details.get_or_insert_default().options = Some(options.clone());
            self.options = options;
        }
    }

    /// `#pragma STDC FENV_ACCESS`. In a block, `ON` holds for the whole function, which is the safe side.
    pub fn set_float_environment_access(&mut self, on: bool, is_in_block: bool) {
        match self.function.id.filter(|_| is_in_block) {
            Some(id) if on => self.add_function_flags(id, FLOAT_ENVIRONMENT.map(String::from).into()),
            Some(_) => {}
            None => self.pragmas.accesses_float_environment = on,
        }
    }

    /// A body has been checked under its options, so a later declaration cannot change them.
    pub(super) fn warn_of_late_optimize(&mut self, declaration: &Declaration, name: Name, defines: bool) {
        let Some(rare) = declaration.attributes.rare.as_ref().filter(|_| !defines) else { return };
        let Some(global) = self.scopes.linked(name).map(|id| &self.unit.globals[id]) else { return };
        let is_known = |flag: &String| global.details.as_ref().is_some_and(|details| details.optimize.contains(flag));
        if matches!(global.definition, Definition::Function) && !rare.details.optimize.iter().all(is_known) {
            let message =
                format!("attribute 'optimize' on {} follows its definition, and is ignored", self.quote(name));
            self.warn(Warning::Attributes, declaration.loc, message);
        }
    }
}
