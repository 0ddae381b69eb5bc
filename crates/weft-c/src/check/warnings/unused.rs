//! Globals that nothing uses. The variables of a function are the business of its `Usage`.

use rustc_hash::FxHashSet;
use weft_base::Loc;
use weft_pp::{FileId, Preprocessor, Warning};

use super::lint::Lint;
use super::notes::Notes;
use crate::check::parts::history::History;
use crate::check::report::quote;
use crate::tree::ExprId;
use crate::types::{Qualifiers, Types};
use crate::unit::{Definition, Global, GlobalFlags, Linkage, Unit};

/// At the end of the unit, once aliases have their targets.
pub fn warn_of_unused_globals(unit: &Unit, history: &History, notes: &Notes, pp: &mut Preprocessor) {
    let kinds =
        [Warning::UnusedFunction, Warning::UnusedVariable, Warning::UnusedConstVariable, Warning::UnusedButSetVariable];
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
        if !history.is_mentioned(id) && is_only_declared_in_block(global, notes) {
            pp.diagnostics.warn(
                Warning::UnusedVariable,
                global.loc,
                format!("unused variable {}", quote(pp, global.name)),
            );
        }
        if history.is_read(id) || aliased.contains(&id) || may_go_unused(global, &unit.types) {
            continue;
        }
        if !history.is_mentioned(id) || unit.is_function(id) {
            warn_of_unused_global(global, &unit.types, pp);
        } else if global.linkage == Linkage::None {
            let message = format!("variable {} set but not used", quote(pp, global.name));
            pp.diagnostics.warn(Warning::UnusedButSetVariable, global.loc, message);
        }
    }
}

fn is_only_declared_in_block(global: &Global, notes: &Notes) -> bool {
    matches!(global.definition, Definition::None)
        && !global.flags.intersects(GlobalFlags::USED | GlobalFlags::UNUSED)
        && global.name.is_some_and(|name| notes.inner_externs.contains(&name))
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
        _ if is_const
            && !is_written_in_main_file(global.loc, pp)
            && pp.diagnostics.strictness(Warning::UnusedConstVariable) < 2 =>
        {
            return;
        }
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
    /// The outermost place that this one is a member or an element of.
    pub fn variable_around(&self, place: ExprId) -> ExprId {
        let mut whole = self.body.whole_object(place);
        while let Some(array) = self.array_around(whole) {
            whole = self.body.whole_object(array);
        }
        whole
    }
}
