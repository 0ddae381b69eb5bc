//! Variables, parameters, functions and values that nothing uses.

use rustc_hash::FxHashSet;
use weft_pp::Warning;

use crate::check::state::Checker;
use crate::tree::{ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::unit::{Definition, GlobalFlags, Linkage};

impl Checker<'_> {
    /// At the end of a function.
    pub fn warn_unused_locals(&mut self) {
        let kinds = [Warning::UnusedVariable, Warning::UnusedParameter, Warning::UnusedButSetVariable];
        if !kinds.into_iter().any(|warning| self.wants(warning)) || self.pp.diagnostics.error_count() > 0 {
            return;
        }
        for id in self.body.locals.keys() {
            let (local, usage) = (self.body[id], self.function.usage[id]);
            let is_excused =
                local.flags.contains(LocalFlags::MAYBE_UNUSED) || self.unit.types.variant(local.ty).maybe_unused;
            if local.name.is_none() || is_excused || usage.mentions > usage.assignments {
                continue;
            }
            let name = self.quote(local.name);
            let (warning, message) = match (usage.mentions, local.flags.contains(LocalFlags::PARAMETER)) {
                (0, true) => (Warning::UnusedParameter, format!("unused parameter {name}")),
                (0, false) => (Warning::UnusedVariable, format!("unused variable {name}")),
                _ if local.ty.is_volatile() || local.ty.is_atomic() => continue,
                (_, true) => (Warning::UnusedButSetParameter, format!("parameter {name} set but not used")),
                (_, false) => (Warning::UnusedButSetVariable, format!("variable {name} set but not used")),
            };
            self.warn(warning, local.loc, message);
        }
    }

    /// At the end of the unit, once aliases have their targets.
    pub fn warn_unused_globals(&mut self) {
        if !self.wants(Warning::UnusedFunction) && !self.wants(Warning::UnusedVariable)
            || self.pp.diagnostics.error_count() > 0
        {
            return;
        }
        let targets = self.unit.globals.values().filter_map(|global| match global.definition {
            Definition::Alias(target) | Definition::Indirect(target) => Some(target),
            _ => None,
        });
        let targets: FxHashSet<_> = targets.collect();
        for id in self.unit.globals.keys() {
            let global = &self.unit.globals[id];
            let is_excused = global.flags.intersects(GlobalFlags::USED | GlobalFlags::UNUSED | GlobalFlags::INLINE)
                || global.details.is_some()
                || self.unit.types.variant(global.ty).maybe_unused
                || !self.unit.types.object_qualifiers(global.ty).is_empty();
            if global.linkage == Linkage::External
                || global.name.is_none()
                || is_excused
                || self.states[id].mentioned
                || targets.contains(&id)
            {
                continue;
            }
            let (name, loc) = (self.quote(global.name), global.loc);
            let (warning, message) = match (&global.definition, global.linkage) {
                (Definition::None, _) => {
                    (Warning::UnusedFunction, format!("{name} declared 'static' but never defined"))
                }
                (Definition::Function, _) => (Warning::UnusedFunction, format!("{name} defined but not used")),
                (_, Linkage::None) => (Warning::UnusedVariable, format!("unused variable {name}")),
                _ => (Warning::UnusedVariable, format!("{name} defined but not used")),
            };
            self.warn(warning, loc, message);
        }
    }

    /// Notes an expression statement that does not give a statement expression its value.
    pub fn note_expression_statement(&mut self, id: ExprId) {
        let expr = self.body[id];
        match expr.kind {
            _ if expr.flags.contains(ExprFlags::CAST) => {}
            ExprKind::Assign { target, .. } => {
                if let ExprKind::Local(local) = self.body[self.whole_object(target)].kind {
                    self.function.usage[local].assignments += 1;
                }
            }
            ExprKind::Load(_) | ExprKind::Binary { .. } | ExprKind::Compare { .. } | ExprKind::Unary { .. }
                if !expr.flags.contains(ExprFlags::EFFECTS)
                    && !self.context.dead
                    && !self.pp.sources.is_from_macro(expr.loc) =>
            {
                self.warn(Warning::UnusedValue, expr.loc, "statement with no effect");
            }
            _ => {}
        }
    }
}
