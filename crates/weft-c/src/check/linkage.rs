//! Functions and objects with linkage: how each declaration adds to the earlier ones, and what `inline` means.

use weft_pp::{Name, Standard, Warning};

use super::builtin_names;
use super::scope::{Entity, Space};
use super::state::{AliasKind, Checker, PendingAlias};
use super::syntax::{Declaration, Marks, RareAttributes, SpecifierFlags, Storage};
use crate::types::{Class, Type};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage};

impl Checker<'_> {
    /// The global that a declaration means, made or merged. None if it conflicts with an earlier one.
    fn linked_global(&mut self, declaration: &Declaration, name: Name, inherits_linkage: bool) -> Option<GlobalId> {
        let loc = declaration.loc;
        let here = self.scopes.find_here(name, Space::Ordinary);
        let earlier = self.scopes.linked(name);
        let id = match (here.map(|binding| (binding.entity, binding.loc)), earlier) {
            (Some((Entity::Global(bound), _)), Some(id)) if bound == id => id,
            (None | Some((Entity::Broken, _)), Some(id)) => id,
            (None | Some((Entity::Broken, _)), None) => {
                let is_internal = declaration.storage == Storage::Static || declaration.has(SpecifierFlags::CONSTEXPR);
                let linkage = if is_internal { Linkage::Internal } else { Linkage::External };
                self.new_linked_global(declaration, name, linkage)
            }
            (Some((Entity::Local(_) | Entity::Global(_), at)), _)
                if self.unit.types.signature(declaration.ty).is_none() =>
            {
                self.error(
                    loc,
                    format!("extern declaration of {} follows declaration with no linkage", self.quote(name)),
                );
                self.note_previous(name, at);
                return None;
            }
            (Some((_, at)), _) => {
                self.different_kind(name, at, loc);
                return None;
            }
        };
        let align = earlier.and_then(|_| self.merged_alignment(id, declaration));
        if earlier.is_some()
            && !(self.merge_type(id, declaration, name) && self.merge_linkage(id, declaration, name, inherits_linkage))
        {
            return None;
        }
        self.apply_attributes(id, declaration);
        self.apply_renaming(name);
        self.unit.globals[id].align = self.unit.globals[id].align.max(align);
        let was_deprecated =
            earlier.is_some() && self.scopes.find(name, Space::Ordinary).is_some_and(|binding| binding.deprecated);
        if here.is_none_or(|binding| matches!(binding.entity, Entity::Broken))
            || declaration.attributes.marks.contains(Marks::DEPRECATED)
        {
            self.bind(name, Entity::Global(id), &declaration.attributes, loc);
            self.scopes.find_mut(name, Space::Ordinary).expect("it was just bound").deprecated |= was_deprecated;
        }
        Some(id)
    }

    /// Follows a `#pragma redefine_extname` of the name, once both it and a declaration have been seen.
    pub fn apply_renaming(&mut self, name: Name) {
        if let Some(renamed) = self.pragmas.renamed.get(&name)
            && let Some(id) = self.scopes.linked(name)
            && self.unit.globals[id].linkage == Linkage::External
        {
            self.unit.globals[id].details.get_or_insert_default().link_name.get_or_insert_with(|| renamed.clone());
        }
    }

    fn new_linked_global(&mut self, declaration: &Declaration, name: Name, linkage: Linkage) -> GlobalId {
        let mut global = Global::new(Some(name), declaration.ty, declaration.loc, linkage);
        global.visibility = self.pragmas.visibility.last().copied();
        let id = self.unit.globals.push(global);
        self.scopes.link(name, id);
        if linkage == Linkage::External && self.unit.types.signature(declaration.ty).is_some() {
            self.recognise_function(id, name);
        }
        id
    }

    /// An object has the greatest alignment that any declaration gives it, by an attribute or by its type.
    fn merged_alignment(&self, id: GlobalId, declaration: &Declaration) -> Option<u32> {
        let types = &self.unit.types;
        let global = &self.unit.globals[id];
        let old = global.align.unwrap_or_else(|| types.align(global.ty));
        let new = declaration.attributes.align.unwrap_or_else(|| types.align(declaration.ty));
        (old != new && types.signature(global.ty).is_none()).then_some(old.max(new))
    }

    fn merge_type(&mut self, id: GlobalId, declaration: &Declaration, name: Name) -> bool {
        let (types, Global { ty: old, loc: earlier, library, .. }) = (&self.unit.types, &self.unit.globals[id]);
        let (old, earlier, new, loc) = (*old, *earlier, declaration.ty, declaration.loc);
        if (types.class(old) == Class::Function) != (types.class(new) == Class::Function) {
            self.different_kind(name, earlier, loc);
            return false;
        }
        let state = &self.states[id];
        let fits_definition = match (&state.old_style, types.signature(new).filter(|signature| signature.prototyped)) {
            (Some(defined), Some(signature)) => {
                let declared = types.parameters(signature);
                defined.len() == declared.len() && defined.iter().zip(declared).all(|(&a, &b)| types.compatible(a, b))
            }
            _ => true,
        };
        if types.compatible(old, new) && fits_definition {
            self.unit.globals[id].ty = self.unit.types.composite(new, old);
        } else if state.implicit
            && (library.is_some() || types.signature(new).is_some_and(|signature| types.is_void(signature.result)))
        {
            self.warn(
                Warning::Unnamed,
                loc,
                format!("conflicting types for {}; have {}", self.quote(name), self.show(new)),
            );
            (self.unit.globals[id].ty, self.unit.globals[id].library) = (new, None);
        } else {
            let what = if types.compatible(old.unqualified(), new.unqualified()) && fits_definition {
                "type qualifiers"
            } else {
                "types"
            };
            self.error(loc, format!("conflicting {what} for {}; have {}", self.quote(name), self.show(new)));
            self.note(earlier, format!("previous declaration of {} with type {}", self.quote(name), self.show(old)));
            return false;
        }
        self.states[id].implicit = false;
        true
    }

    fn merge_linkage(&mut self, id: GlobalId, declaration: &Declaration, name: Name, inherits_linkage: bool) -> bool {
        let global = &mut self.unit.globals[id];
        let is_thread_local = declaration.has(SpecifierFlags::THREAD_LOCAL);
        let (this, other) = match (declaration.storage, global.linkage) {
            (Storage::Static, Linkage::External) if self.states[id].replaceable => {
                global.linkage = Linkage::Internal;
                return true;
            }
            (Storage::Static, Linkage::External) => ("static", "non-static"),
            (Storage::None, Linkage::Internal) if !inherits_linkage => ("non-static", "static"),
            _ if is_thread_local == global.flags.contains(GlobalFlags::THREAD_LOCAL) => return true,
            _ if is_thread_local => ("thread-local", "non-thread-local"),
            _ => ("non-thread-local", "thread-local"),
        };
        let earlier = global.loc;
        self.error(declaration.loc, format!("{this} declaration of {} follows {other} declaration", self.quote(name)));
        self.note_previous(name, earlier);
        false
    }

    /// Adds what a declaration's attributes and specifiers say to a global.
    pub fn apply_attributes(&mut self, id: GlobalId, declaration: &Declaration) {
        let attributes = &declaration.attributes;
        let align = self.declared_alignment(declaration);
        let global = &mut self.unit.globals[id];
        global.flags |= attributes.flags;
        global.align = global.align.max(align);
        global.visibility = attributes.visibility.or(global.visibility);
        for (specifier, flag) in [
            (SpecifierFlags::THREAD_LOCAL, GlobalFlags::THREAD_LOCAL),
            (SpecifierFlags::INLINE, GlobalFlags::INLINE),
            (SpecifierFlags::NORETURN, GlobalFlags::NORETURN),
        ] {
            if declaration.has(specifier) {
                global.flags |= flag;
            }
        }
        if attributes.flags.contains(GlobalFlags::WEAK) && global.linkage != Linkage::External {
            self.error(declaration.loc, format!("weak declaration of {} must be public", self.quote(declaration.name)));
        }
        if attributes.format.is_some() || declaration.has(SpecifierFlags::CONSTEXPR) {
            let state = &mut self.states[id];
            (state.format, state.constexpr) = (attributes.format, declaration.has(SpecifierFlags::CONSTEXPR));
        }
        if let Some(rare) = &attributes.rare {
            self.apply_rare_attributes(id, declaration, rare);
        }
    }

    /// The copies and fills that the compiler makes up follow a label on the function that they call.
    fn note_substitute(&mut self, id: GlobalId, label: &str) {
        let Some(name) = self.unit.globals[id].library.filter(|&name| name != label) else { return };
        let mark = weft_ir::Attributes::SUBSTITUTES.iter().find(|row| row.0 == name);
        self.unit.substitutes.extend(mark.map(|row| (id, row.1)));
    }

    fn apply_rare_attributes(&mut self, id: GlobalId, declaration: &Declaration, rare: &RareAttributes) {
        for &model in &rare.models {
            self.copy_from_global(id, declaration, model);
        }
        if let Some(label) = &rare.details.link_name {
            self.note_substitute(id, label);
        }
        let global = &mut self.unit.globals[id];
        let (old, new) = (global.details.get_or_insert_default(), rare.details.clone());
        let moves = matches!((&old.section, &new.section), (Some(a), Some(b)) if a != b);
        old.merge(new);
        let is_weakref = declaration.attributes.marks.contains(Marks::WEAKREF);
        if is_weakref && let Some(target) = &rare.alias {
            // Bodies are lowered as they come, so the symbol's name cannot wait for the end of the unit.
            old.link_name = Some(target.clone());
            global.flags |= GlobalFlags::WEAK | GlobalFlags::WEAK_REFERENCE;
        }
        if is_weakref && global.linkage == Linkage::External {
            self.error(
                declaration.loc,
                format!("'weakref' symbol {} must have static linkage", self.quote(declaration.name)),
            );
        } else if moves {
            self.error(
                declaration.loc,
                format!("section of {} conflicts with previous declaration", self.quote(declaration.name)),
            );
        }
        let alias_kind = if is_weakref { AliasKind::WeakReference } else { AliasKind::Alias };
        for (target, kind) in [(&rare.alias, alias_kind), (&rare.resolver, AliasKind::Resolver)] {
            self.aliases.extend(target.clone().map(|target| PendingAlias { global: id, target, kind }));
        }
    }

    pub fn declare_linked_object(
        &mut self,
        declaration: &Declaration,
        name: Name,
        initialized: bool,
    ) -> Option<GlobalId> {
        let (loc, is_extern) = (declaration.loc, declaration.storage == Storage::Extern);
        let types = &self.unit.types;
        let problem = match types.class(declaration.ty) {
            _ if initialized && self.function.id.is_some() => Some(("", " has both 'extern' and initializer")),
            _ if types.is_variably_modified(declaration.ty) => {
                Some(("object ", " with variably modified type must have no linkage"))
            }
            Class::Void if !is_extern || initialized => Some(("variable or field ", " declared void")),
            Class::Record if initialized && !types.is_complete(declaration.ty) => {
                Some(("variable ", " has initializer but incomplete type"))
            }
            _ => None,
        };
        if let Some((before, after)) = problem {
            self.error(loc, format!("{before}{}{after}", self.quote(name)));
            self.scopes.bind(name, Entity::Broken, loc);
            return None;
        }
        if initialized && is_extern && !self.unit.types.innermost(declaration.ty).is_const() {
            self.warn(Warning::Unnamed, loc, format!("{} initialized and declared 'extern'", self.quote(name)));
        }
        let id = self.linked_global(declaration, name, is_extern)?;
        let global = &mut self.unit.globals[id];
        match global.definition {
            Definition::Data(_) if initialized => {
                let earlier = global.loc;
                self.redeclared(name, earlier, loc, "redefinition of");
                return None;
            }
            Definition::None | Definition::Tentative if initialized || !is_extern => {
                (global.definition, global.loc) = (Definition::Tentative, loc);
                self.unit.order.push(crate::unit::Toplevel::Global(id));
            }
            _ => {}
        }
        Some(id)
    }

    /// Declares a function, or begins its definition.
    pub fn declare_function(&mut self, declaration: &Declaration, name: Name, defines: bool) -> Option<GlobalId> {
        if !defines
            && self.text(name).starts_with("__builtin_")
            && builtin_names::has_builtin(self.options.target, self.text(name))
        {
            return None;
        }
        self.warn_of_late_optimize(declaration, name, defines);
        let id = self.linked_global(declaration, name, true)?;
        let (is_inline, is_extern) = (declaration.has(SpecifierFlags::INLINE), declaration.storage == Storage::Extern);
        let by_dialect = self.options.gnu89_inline.unwrap_or(!self.since(Standard::C99));
        let (global, state) = (&mut self.unit.globals[id], &mut self.states[id]);
        let gnu_rules = by_dialect || global.flags.contains(GlobalFlags::GNU_INLINE);
        let only_for_inlining = gnu_rules && is_inline && is_extern && global.linkage == Linkage::External;
        if defines {
            if matches!(global.definition, Definition::Function) && (!state.replaceable || only_for_inlining) {
                let earlier = global.loc;
                self.redeclared(name, earlier, declaration.loc, "redefinition of");
                return None;
            }
            if std::mem::replace(&mut state.replaceable, only_for_inlining) {
                global.flags -= GlobalFlags::ALWAYS_INLINE - declaration.attributes.flags;
            }
            (global.definition, global.loc, state.waiting) = (Definition::Function, declaration.loc, None);
        }
        if gnu_rules {
            // The definition decides, unless a declaration says `inline` without `extern`.
            state.plain_inline |= is_inline && !is_extern;
            state.external_definition = state.plain_inline || !state.replaceable;
        } else if self.function.id.is_none() {
            state.external_definition |= !is_inline || is_extern;
        }
        let is_defined = matches!(global.definition, Definition::Function);
        let inline_only = is_defined && global.linkage == Linkage::External && !state.external_definition;
        global.flags.set(GlobalFlags::INLINE_ONLY, inline_only);
        if is_defined && !inline_only {
            // A program may give a name its own meaning, unless the name is reserved.
            global.library = global.library.filter(|name| name.starts_with("__"));
        }
        if !self.pragmas.options.is_empty() {
            state.pragma_options = Some(Box::new(self.pragmas.options.clone()));
        }
        Some(id)
    }

    /// For an old-style definition: the type of an earlier prototype with the same result, which GCC lets prevail.
    pub fn prevailing_prototype(&self, name: Name, ty: Type) -> Option<Type> {
        let (types, id) = (&self.unit.types, self.scopes.linked(name)?);
        let earlier = self.unit.globals[id].ty;
        let (old, new) = (types.signature(earlier)?, types.signature(ty)?);
        (old.prototyped && !self.states[id].implicit && types.compatible(old.result, new.result)).then_some(earlier)
    }
}
