//! The end of the unit, where tentative definitions, aliases and the pragmas about linkage are settled.

use weft_pp::{Preprocessor, Warning};
use weft_target::intrinsics::Intrinsic;

use super::calls::intrinsic_type;
use super::checker::Checker;
use super::parts::aliases::AliasKind;
use super::parts::pragmas::WeakPragma;
use super::report::quote;
use super::warnings::aliases::check_aliases;
use super::warnings::unused::warn_of_unused_globals;
use crate::builtin::Builtin;
use crate::options::Options;
use crate::tree::{LocalFlags, StmtKind};
use crate::types::{ArrayLength, Qualifiers, Type, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Unit};

impl Checker<'_> {
    pub fn finish(mut self) -> Unit {
        self.define_intrinsics();
        self.aliases.resolve(&mut self.core.unit, self.core.pp);
        check_aliases(&self.core.unit, self.core.pp);
        warn_of_unused_globals(&self.core.unit, &self.core.history, &self.core.notes, self.core.pp);

        for global in self.core.unit.globals.values_mut() {
            complete_declaration(global, &mut self.core.unit.types, self.core.pp);
            choose_section(global, &self.core.unit.types, self.core.pp);
            apply_options(global, &self.core.options);
        }
        self.core.reach.finish(&mut self.core.unit, &self.core.options, self.core.pp);
        self.core.unit
    }

    /// Once all declarations have been read, and before [`Self::finish`].
    pub fn apply_weak_pragmas(&mut self) {
        for pragma in self.pragmas.take_weak() {
            self.make_weak(pragma);
        }
    }

    fn make_weak(&mut self, WeakPragma { name, target, loc }: WeakPragma) {
        let global = match (self.scopes.linked(name), target.and_then(|target| self.scopes.linked(target))) {
            (Some(declared), _) => declared,
            (None, Some(model)) => {
                let ty = self.core.unit.globals[model].ty;
                self.core.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External))
            }
            (None, None) => return,
        };
        self.core.unit.globals[global].flags |= GlobalFlags::WEAK;
        if let Some(target) = target {
            self.aliases.add(global, self.core.pp.names.get(target), AliasKind::Alias);
        }
    }

    /// Gives a body to each intrinsic that the unit has named. Only those whose address is needed are ever lowered.
    fn define_intrinsics(&mut self) {
        for id in self.core.unit.globals.keys() {
            if self.core.history.is_mentioned(id)
                && let Some(intrinsic) = self.calls().intrinsic_of(id)
            {
                self.define_intrinsic(id, intrinsic);
            }
        }
    }

    /// `static inline R name(A a, B b) { return name(a, b); }`, with the features that the intrinsic needs.
    fn define_intrinsic(&mut self, id: GlobalId, intrinsic: Intrinsic) {
        let global = &mut self.core.unit.globals[id];
        let loc = global.loc;
        global.linkage = Linkage::Internal;
        global.definition = Definition::Function;
        global.flags |= GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE;
        if !intrinsic.features().is_baseline() {
            let features = self.core.options.target.processors.spell(intrinsic.features());
            global.details.get_or_insert_default().target = Some(features);
        }
        self.declarations().enter_function(id);

        let mut arguments = Vec::new();
        for parameter in intrinsic.parameters() {
            let ty = intrinsic_type(&mut self.core.unit.types, parameter.ty);
            let local = self.core.body.new_local(None, ty, loc, LocalFlags::PARAMETER | LocalFlags::MAYBE_UNUSED);
            self.core.body.parameters.push(local);
            arguments.push(self.core.body.local_value(local, loc));
        }
        let result = intrinsic_type(&mut self.core.unit.types, intrinsic.result());
        let value = self.core.body.operation(Builtin::Intrinsic(intrinsic.id), &arguments, result, loc);

        self.declarations().begin_body();
        if result == Type::VOID {
            self.statements().emit(StmtKind::Expr(value), loc);
        } else {
            self.statements().return_statement(Some(value), loc);
        }
        self.declarations().finish_function(loc);
        self.declarations().end_external_declaration();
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

/// Puts a variable in the section that `noinit` or `persistent` asks for, if it suits that section.
fn choose_section(global: &mut Global, types: &Types, pp: &mut Preprocessor) {
    for (flag, attribute) in [(GlobalFlags::NO_INIT, "noinit"), (GlobalFlags::PERSISTENT, "persistent")] {
        if !global.flags.contains(flag) {
            continue;
        }
        let problem = match global.definition {
            _ if types.signature(global.ty).is_some() => "not set on a variable",
            Definition::Data(_) if flag == GlobalFlags::NO_INIT => "set on initialized variable",
            Definition::Tentative if flag == GlobalFlags::PERSISTENT => "set on uninitialized variable",
            _ if types.object_qualifiers(global.ty).contains(Qualifiers::CONST) => "set on const variable",
            _ if global.flags.contains(GlobalFlags::THREAD_LOCAL) => "set on thread-local variable",
            _ if global.details.as_ref().is_some_and(|details| details.section.is_some()) => {
                "because it conflicts with attribute 'section'"
            }
            _ => {
                global.details.get_or_insert_default().section = Some(format!(".{attribute}"));
                continue;
            }
        };
        pp.diagnostics.warn(Warning::Attributes, global.loc, format!("ignoring '{attribute}' attribute {problem}"));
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
