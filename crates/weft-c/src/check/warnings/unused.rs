//! Globals and values that nothing uses. The variables of a function are the business of its `Usage`.

use rustc_hash::FxHashSet;
use weft_base::Loc;
use weft_pp::{FileId, Preprocessor, Warning};

use super::lint::Lint;
use crate::check::parts::history::History;
use crate::check::report::quote;
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::{LocalId, Qualifiers, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, Linkage, Unit};

/// At the end of the unit, once aliases have their targets.
pub fn warn_of_unused_globals(unit: &Unit, history: &History, pp: &mut Preprocessor) {
    let kinds = [Warning::UnusedFunction, Warning::UnusedVariable, Warning::UnusedConstVariable];
    if !kinds.into_iter().any(|warning| pp.diagnostics.enabled(warning)) || pp.diagnostics.error_count() > 0 {
        return;
    }

    let mut aliased = FxHashSet::default();
    for global in unit.globals.values() {
        if let Definition::Alias(target) | Definition::Indirect(target) = global.definition {
            aliased.insert(target);
        }
    }

    for (id, global) in &unit.globals {
        if !history.is_mentioned(id) && !aliased.contains(&id) && !may_go_unused(global, &unit.types) {
            warn_of_unused_global(global, &unit.types, pp);
        }
    }
}

fn may_go_unused(global: &Global, types: &Types) -> bool {
    global.linkage == Linkage::External
        || global.name.is_none()
        || global.flags.intersects(GlobalFlags::USED | GlobalFlags::UNUSED | GlobalFlags::INLINE)
        || global.details.is_some()
        || types.variant(global.ty).maybe_unused
        || !(types.object_qualifiers(global.ty) - Qualifiers::CONST).is_empty()
}

fn warn_of_unused_global(global: &Global, types: &Types, pp: &mut Preprocessor) {
    let name = quote(pp, global.name);
    let is_const = types.innermost(global.ty).is_const();
    let (warning, message) = match (&global.definition, global.linkage) {
        (Definition::None, _) => (Warning::UnusedFunction, format!("{name} declared 'static' but never defined")),
        (Definition::Function, _) => (Warning::UnusedFunction, format!("{name} defined but not used")),
        // Headers define constants for whoever may want them.
        _ if is_const && !is_written_in_main_file(global.loc, pp) => return,
        _ if is_const => (Warning::UnusedConstVariable, format!("{name} defined but not used")),
        (_, Linkage::None) => (Warning::UnusedVariable, format!("unused variable {name}")),
        _ => (Warning::UnusedVariable, format!("{name} defined but not used")),
    };
    pp.diagnostics.warn(warning, global.loc, message);
}

fn is_written_in_main_file(loc: Loc, pp: &Preprocessor) -> bool {
    !pp.sources.is_from_macro(loc) && pp.sources.position(loc).is_some_and(|position| position.file == FileId(0))
}

impl Lint<'_> {
    /// The variable that a place is a member or an element of.
    pub fn variable_around(&self, mut place: ExprId) -> Option<LocalId> {
        let body = self.body;
        loop {
            place = match body[body.whole_object(place)].kind {
                ExprKind::Local(local) => return Some(local),
                ExprKind::Deref(element)
                    if let ExprKind::PointerAdd { pointer, .. } = body[element].kind
                        && let ExprKind::AddressOf(array) = body[pointer].kind
                        && matches!(self.unit.types.kind(body.type_of(array)), TypeKind::Array { .. }) =>
                {
                    array
                }
                _ => return None,
            };
        }
    }

    /// For the expression of a statement.
    pub fn check_unused_value(&mut self, id: ExprId) {
        let body = self.body;
        let has_effects = |id: ExprId| body.flagged(id, ExprFlags::EFFECTS);
        let message = match body[id].kind {
            ExprKind::Comma { left, .. } if self.is_written_for_its_value(left) && !has_effects(left) => {
                "left-hand operand of comma expression has no effect"
            }
            _ if !self.is_written_for_its_value(id) => return,
            _ if !has_effects(id) => "statement with no effect",
            ExprKind::Load(place) if body[place].ty.is_volatile() || body[place].ty.is_atomic() => return,
            ExprKind::Load(place) if !matches!(body[place].kind, ExprKind::Deref(_)) => return,
            _ => "value computed is not used",
        };
        self.warn(Warning::UnusedValue, body.loc_of(id), message);
    }

    fn is_written_for_its_value(&self, id: ExprId) -> bool {
        use ExprKind::{Binary, Compare, Load, Unary};
        matches!(self.body[id].kind, Load(_) | Binary { .. } | Compare { .. } | Unary { .. })
            && !self.body.flagged(id, ExprFlags::CAST)
            && !self.is_dead
            && !self.pp.sources.is_from_macro(self.body.loc_of(id))
    }
}
