//! The end of the unit, where tentative definitions, aliases and the pragmas about linkage are settled.

use weft_pp::{Preprocessor, Warning};

use super::parts::aliases::AliasKind;
use super::parts::pragmas::WeakPragma;
use super::report::quote;
use super::state::Checker;
use super::warnings::unused::warn_of_unused_globals;
use crate::options::Options;
use crate::types::{ArrayLength, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, Linkage, Unit};

impl Checker<'_> {
    pub fn finish(mut self) -> Unit {
        self.define_intrinsics();
        for pragma in self.pragmas.take_weak() {
            self.make_weak(pragma);
        }
        self.aliases.resolve(&mut self.unit, self.pp);
        warn_of_unused_globals(&self.unit, &self.history, self.pp);

        for global in self.unit.globals.values_mut() {
            complete_declaration(global, &mut self.unit.types, self.pp);
            apply_options(global, &self.options);
        }
        self.reach.finish(&mut self.unit, &self.options, self.pp);
        self.unit
    }

    fn make_weak(&mut self, WeakPragma { name, target, loc }: WeakPragma) {
        let global = match (self.scopes.linked(name), target.and_then(|target| self.scopes.linked(target))) {
            (Some(declared), _) => declared,
            (None, Some(model)) => {
                let ty = self.unit.globals[model].ty;
                self.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External))
            }
            (None, None) => return,
        };
        self.unit.globals[global].flags |= GlobalFlags::WEAK;
        if let Some(target) = target {
            self.aliases.add(global, self.pp.names.get(target), AliasKind::Alias);
        }
    }
}

/// Deals with what no later declaration has completed or defined.
fn complete_declaration(global: &mut Global, types: &mut Types, pp: &mut Preprocessor) {
    let Global { name, ty, loc, .. } = *global;
    match (&global.definition, types.kind(ty)) {
        (Definition::Tentative, TypeKind::Array { element, length: ArrayLength::Unknown }) => {
            let message = format!("array {} assumed to have one element", quote(pp, name));
            pp.diagnostics.warn(Warning::Unnamed, loc, message);
            global.ty = types.array(element, ArrayLength::Fixed(1));
        }
        (Definition::Tentative, _) if !types.is_complete(ty) => {
            pp.diagnostics.error(loc, format!("storage size of {} isn't known", quote(pp, name)));
        }
        (Definition::None, _) if global.linkage == Linkage::Internal => {
            if global.flags.contains(GlobalFlags::NEEDED) {
                pp.diagnostics.warn(Warning::Required, loc, format!("{} used but never defined", quote(pp, name)));
            }
            global.linkage = Linkage::External;
        }
        _ => {}
    }
}

/// What `-fkeep-static-functions`, `-fcommon`, `-fvisibility=` and their kind say of a definition.
fn apply_options(global: &mut Global, options: &Options) {
    if matches!(global.definition, Definition::None) || global.flags.contains(GlobalFlags::INLINE_ONLY) {
        global.flags -= GlobalFlags::COMMON;
        return;
    }

    let is_inline = global.flags.contains(GlobalFlags::INLINE);
    let is_kept = if is_inline { options.keep_inline_functions } else { options.keep_static_functions };
    let is_static_function = matches!(global.definition, Definition::Function) && global.linkage == Linkage::Internal;
    if is_kept && is_static_function && !global.flags.contains(GlobalFlags::ALWAYS_INLINE) {
        global.flags |= GlobalFlags::USED;
    }

    let wants_common = options.common || global.flags.contains(GlobalFlags::COMMON);
    global.flags.set(GlobalFlags::COMMON, wants_common && may_be_common(global));
    global.visibility.get_or_insert(options.visibility);
}

fn may_be_common(global: &Global) -> bool {
    matches!(global.definition, Definition::Tentative)
        && global.linkage == Linkage::External
        && !global.flags.intersects(GlobalFlags::NO_COMMON | GlobalFlags::THREAD_LOCAL | GlobalFlags::WEAK)
        && global.details.as_ref().is_none_or(|details| details.section.is_none())
}
