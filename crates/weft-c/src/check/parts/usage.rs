//! Which variables and typedefs a function has used, and the warnings about the others.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::{Name, Preprocessor, Warning};

use crate::check::report::quote;
use crate::tree::{Body, LocalFlags};
use crate::types::{LocalId, Types};

/// An undeclared name is reported once in a function, until the function has this many.
const MOST_UNDECLARED: usize = 64;

/// How often expressions name a variable, and how often only to assign to it.
#[derive(Clone, Copy, Default)]
struct Counts {
    mentions: u32,
    assignments: u32,
}

#[derive(Default)]
pub struct Usage {
    variables: SecondaryMap<LocalId, Counts>,
    /// By their places.
    unused_typedefs: FxHashMap<Loc, Name>,
    undeclared: Vec<Name>,
}

impl Usage {
    #[inline]
    pub fn mention(&mut self, local: LocalId) {
        self.variables[local].mentions += 1;
    }

    /// One of the mentions only gives the variable a value.
    pub fn assign(&mut self, local: LocalId) {
        self.variables[local].assignments += 1;
    }

    pub fn declare_typedef(&mut self, name: Name, loc: Loc) {
        self.unused_typedefs.insert(loc, name);
    }

    #[inline]
    pub fn use_typedef(&mut self, declared: Loc) {
        if !self.unused_typedefs.is_empty() {
            self.unused_typedefs.remove(&declared);
        }
    }

    /// Notes a use of an undeclared name, and tells whether that is news.
    pub fn use_undeclared(&mut self, name: Name) -> bool {
        let is_news = !self.undeclared.contains(&name);
        if is_news && self.undeclared.len() < MOST_UNDECLARED {
            self.undeclared.push(name);
        }
        is_news
    }

    /// The parameters of a mere prototype are variables too, and go with their declaration.
    pub fn forget_variables(&mut self) {
        self.variables.clear();
    }

    pub fn forget_names(&mut self) {
        self.unused_typedefs = FxHashMap::default();
        self.undeclared.clear();
    }

    /// At the end of a function.
    pub fn warn_of_unused(&self, body: &Body, types: &Types, pp: &mut Preprocessor) {
        let mut typedefs: Vec<(&Loc, &Name)> = self.unused_typedefs.iter().collect();
        typedefs.sort_unstable_by_key(|&(loc, _)| loc);
        for (&loc, &name) in typedefs {
            let message = format!("typedef {} locally defined but not used", quote(pp, name));
            pp.diagnostics.warn(Warning::UnusedLocalTypedefs, loc, message);
        }

        let kinds = [Warning::UnusedVariable, Warning::UnusedParameter, Warning::UnusedButSetVariable];
        if kinds.into_iter().any(|warning| pp.diagnostics.enabled(warning)) && pp.diagnostics.error_count() == 0 {
            self.warn_of_unused_variables(body, types, pp);
        }
    }

    fn warn_of_unused_variables(&self, body: &Body, types: &Types, pp: &mut Preprocessor) {
        for (id, local) in &body.locals {
            let counts = self.variables[id];
            let is_excused = local.flags.contains(LocalFlags::MAYBE_UNUSED) || types.variant(local.ty).maybe_unused;
            if local.name.is_none() || is_excused || counts.mentions > counts.assignments {
                continue;
            }

            let name = quote(pp, local.name);
            let (warning, message) = match (counts.mentions, local.flags.contains(LocalFlags::PARAMETER)) {
                (0, true) => (Warning::UnusedParameter, format!("unused parameter {name}")),
                (0, false) => (Warning::UnusedVariable, format!("unused variable {name}")),
                _ if local.ty.is_atomic() => continue,
                (_, true) => (Warning::UnusedButSetParameter, format!("parameter {name} set but not used")),
                (_, false) => (Warning::UnusedButSetVariable, format!("variable {name} set but not used")),
            };
            pp.diagnostics.warn(warning, local.loc, message);
        }
    }
}
