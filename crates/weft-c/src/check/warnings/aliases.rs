//! Aliases that differ from the functions that they stand for.

use weft_pp::{Preprocessor, Warning};

use crate::check::report::quote;
use crate::types::{Type, Types};
use crate::unit::{Definition, Global, GlobalFlags, Unit};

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
pub fn check_aliases(unit: &Unit, pp: &mut Preprocessor) {
    for (id, alias) in &unit.globals {
        if let Definition::Alias(target) = alias.definition
            && unit.is_function(id)
            && !alias.flags.contains(GlobalFlags::WEAK_REFERENCE)
        {
            check_alias(alias, &unit.globals[target], &unit.types, pp);
        }
    }
}

fn check_alias(alias: &Global, target: &Global, types: &Types, pp: &mut Preprocessor) {
    let own = quote(pp, alias.name);
    let missing = target.flags - alias.flags;
    let names: Vec<&str> =
        PROMISES.iter().filter(|&&(flag, _)| missing.contains(flag)).map(|&(_, name)| name).collect();
    if types_differ(alias.ty, target.ty, types) {
        let [a, b] = [alias.ty, target.ty].map(|ty| types.quoted(ty, &pp.names));
        let message = format!("{own} alias between functions of incompatible types {a} and {b}");
        pp.diagnostics.warn(Warning::AttributeAlias, alias.loc, message);
    } else if !names.is_empty() {
        let other = quote(pp, target.name);
        let message =
            format!("{own} specifies less restrictive attributes than its target {other}: {}", names.join(", "));
        pp.diagnostics.warn(Warning::MissingAttributes, alias.loc, message);
    } else {
        return;
    }
    pp.diagnostics.note(target.loc, "the target is declared here");
}

/// Any two pointers count as alike.
fn types_differ(a: Type, b: Type, types: &Types) -> bool {
    let Some((a, b)) = types.signature(a).zip(types.signature(b)) else { return false };
    let differ = |x: Type, y: Type| !types.compatible(x, y) && types.pointee(x).and(types.pointee(y)).is_none();
    let first = types.parameters(a);
    let second = types.parameters(b);
    let parameters_differ = first.len() != second.len() || first.iter().zip(second).any(|(&x, &y)| differ(x, y));
    a.prototyped && b.prototyped && (differ(a.result, b.result) || parameters_differ)
}
