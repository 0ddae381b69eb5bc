//! Aliases that promise less than the functions that they stand for.

use weft_pp::{Preprocessor, Warning};

use crate::check::report::quote;
use crate::unit::{Definition, GlobalFlags, Unit};

const PROMISES: [(GlobalFlags, &str); 9] = [
    (GlobalFlags::COLD, "'cold'"),
    (GlobalFlags::CONST, "'const'"),
    (GlobalFlags::HOT, "'hot'"),
    (GlobalFlags::MALLOC, "'malloc'"),
    (GlobalFlags::NORETURN, "'noreturn'"),
    (GlobalFlags::NOTHROW, "'nothrow'"),
    (GlobalFlags::PURE, "'pure'"),
    (GlobalFlags::RETURNS_NONNULL, "'returns_nonnull'"),
    (GlobalFlags::RETURNS_TWICE, "'returns_twice'"),
];

/// At the end of the unit, once aliases have their targets.
pub fn warn_of_missing_attributes(unit: &Unit, pp: &mut Preprocessor) {
    if !pp.diagnostics.enabled(Warning::MissingAttributes) {
        return;
    }
    for (id, alias) in &unit.globals {
        let Definition::Alias(target) = alias.definition else { continue };
        let target = &unit.globals[target];
        let missing = target.flags - alias.flags;
        let names: Vec<&str> =
            PROMISES.iter().filter(|&&(flag, _)| missing.contains(flag)).map(|&(_, name)| name).collect();
        if !names.is_empty() && unit.is_function(id) && !alias.flags.contains(GlobalFlags::WEAK_REFERENCE) {
            let own = quote(pp, alias.name);
            let other = quote(pp, target.name);
            let message =
                format!("{own} specifies less restrictive attributes than its target {other}: {}", names.join(", "));
            pp.diagnostics.warn(Warning::MissingAttributes, alias.loc, message);
            pp.diagnostics.note(target.loc, format!("{own} target declared here"));
        }
    }
}
