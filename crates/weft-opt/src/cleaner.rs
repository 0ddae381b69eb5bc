//! The optimizer's first clean-up, for an analysis that must see the same function at every level.

use crate::context::Session;
use crate::options::{Level, Options};
use crate::pass::Pass;
use crate::pipeline::run_pass;
use weft_ir::{Function, Symbols, Value};

/// Copies no code, looks into no callee, and renumbers nothing: a value that goes leaves its forwarding address.
pub struct Cleaner<'a> {
    session: Session,
    symbols: &'a Symbols,
}

impl<'a> Cleaner<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Cleaner { session: Session::new(Options { level: Level::O1, ..Options::default() }, symbols), symbols }
    }

    /// Builds SSA, folds, and merges equal computations and loads.
    pub fn clean(&self, func: &mut Function) {
        let mut cx = self.session.context(self.symbols);
        run_pass(Pass::Scalars, func, &mut cx);
        run_pass(Pass::Simplify, func, &mut cx);
    }

    /// The alias analysis that [`weft_range::PathSolver::new`] asks for.
    pub fn may_write<'f>(&'f self, func: &'f Function) -> impl Fn(Value, Value) -> bool + 'f {
        let aliases = std::cell::OnceCell::new();
        move |writer, load| {
            let aliases = aliases.get_or_init(|| self.session.context(self.symbols).analyses.aliases(func));
            aliases.may_change_on_path(func, writer, load)
        }
    }
}
