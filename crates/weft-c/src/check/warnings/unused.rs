//! Variables, parameters, functions and values that nothing uses.

use rustc_hash::FxHashSet;
use weft_base::Loc;
use weft_pp::{FileId, Warning};

use crate::check::state::Checker;
use crate::tree::{ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{LocalId, Qualifiers, TypeKind};
use crate::unit::{Definition, GlobalFlags, Linkage};

impl Checker<'_> {
    /// At the end of a function.
    pub fn warn_unused_locals(&mut self) {
        let mut typedefs: Vec<_> = self.function.unused_typedefs.drain().collect();
        typedefs.sort_unstable_by_key(|typedef| typedef.0);
        for (loc, name) in typedefs {
            let message = format!("typedef {} locally defined but not used", self.quote(name));
            self.warn(Warning::UnusedLocalTypedefs, loc, message);
        }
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
                _ if self.unit.types.innermost(local.ty).is_volatile() || local.ty.is_atomic() => continue,
                (_, true) => (Warning::UnusedButSetParameter, format!("parameter {name} set but not used")),
                (_, false) => (Warning::UnusedButSetVariable, format!("variable {name} set but not used")),
            };
            self.warn(warning, local.loc, message);
        }
    }

    /// At the end of the unit, once aliases have their targets.
    pub fn warn_unused_globals(&mut self) {
        let kinds = [Warning::UnusedFunction, Warning::UnusedVariable, Warning::UnusedConstVariable];
        if !kinds.into_iter().any(|warning| self.wants(warning)) || self.pp.diagnostics.error_count() > 0 {
            return;
        }
        let targets = self.unit.globals.values().filter_map(|global| match global.definition {
            Definition::Alias(target) | Definition::Indirect(target) => Some(target),
            _ => None,
        });
        let targets: FxHashSet<_> = targets.collect();
        for id in self.unit.globals.keys() {
            let global = &self.unit.globals[id];
            let qualifiers = self.unit.types.object_qualifiers(global.ty);
            let is_excused = global.flags.intersects(GlobalFlags::USED | GlobalFlags::UNUSED | GlobalFlags::INLINE)
                || global.details.is_some()
                || self.unit.types.variant(global.ty).maybe_unused
                || !(qualifiers - Qualifiers::CONST).is_empty();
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
                // Headers define constants for whoever may want them.
                _ if !qualifiers.is_empty() && !self.is_written_in_main_file(loc) => continue,
                _ if !qualifiers.is_empty() => (Warning::UnusedConstVariable, format!("{name} defined but not used")),
                (_, Linkage::None) => (Warning::UnusedVariable, format!("unused variable {name}")),
                _ => (Warning::UnusedVariable, format!("{name} defined but not used")),
            };
            self.warn(warning, loc, message);
        }
    }

    fn is_written_in_main_file(&self, loc: Loc) -> bool {
        !self.pp.sources.is_from_macro(loc) && self.pp.sources.position(loc).is_some_and(|it| it.file == FileId(0))
    }

    /// The variable that a place is a member or an element of.
    fn variable_around(&self, mut place: ExprId) -> Option<LocalId> {
        loop {
            place = match self.body[self.whole_object(place)].kind {
                ExprKind::Local(local) => return Some(local),
                ExprKind::Deref(element)
                    if let ExprKind::PointerAdd { pointer, .. } = self.body[element].kind
                        && let ExprKind::AddressOf(array) = self.body[pointer].kind
                        && matches!(self.unit.types.kind(self.type_of(array)), TypeKind::Array { .. }) =>
                {
                    array
                }
                _ => return None,
            };
        }
    }

    /// Notes an expression statement that does not give a statement expression its value.
    pub fn note_expression_statement(&mut self, id: ExprId) {
        let expr = self.body[id];
        let is_written_out = |id: ExprId| !self.context.dead && !self.pp.sources.is_from_macro(self.loc_of(id));
        let has_effects = |id: ExprId| self.flagged(id, ExprFlags::EFFECTS);
        let is_plain = |id: ExprId| {
            use ExprKind::{Binary, Compare, Load, Unary};
            matches!(self.body[id].kind, Load(_) | Binary { .. } | Compare { .. } | Unary { .. })
                && !self.flagged(id, ExprFlags::CAST)
                && is_written_out(id)
        };
        let message = match expr.kind {
            ExprKind::Assign { target, .. } if !expr.flags.contains(ExprFlags::CAST) => {
                self.variable_around(target).into_iter().for_each(|local| self.function.usage[local].assignments += 1);
                return;
            }
            ExprKind::Comma { left, .. } if is_plain(left) && !has_effects(left) => {
                "left-hand operand of comma expression has no effect"
            }
            _ if !is_plain(id) => return,
            _ if !has_effects(id) => "statement with no effect",
            ExprKind::Load(place) if self.type_of(place).is_volatile() || self.type_of(place).is_atomic() => return,
            ExprKind::Load(place) if !matches!(self.body[place].kind, ExprKind::Deref(_)) => return,
            _ => "value computed is not used",
        };
        self.warn(Warning::UnusedValue, expr.loc, message);
    }
}
