//! Functions and objects with linkage: how each declaration adds to the earlier ones.

use weft_pp::{Name, Standard, Warning};

use super::builtin_names;
use super::core::Core;
use super::declarators::Declarators;
use super::library::Library;
use super::parts::aliases::{AliasKind, Aliases};
use super::parts::history::InlineDeclaration;
use super::parts::pragmas::Pragmas;
use super::parts::scopes::{Entity, Scopes, Space};
use super::parts::va_lists::VaLists;
use super::syntax::{Attributes, Declaration, Marks, RareAttributes, SpecifierFlags, Storage};
use crate::types::{Class, Type};
use crate::unit::{Definition, Details, Global, GlobalFlags, GlobalId, Linkage, Toplevel};

/// What the attribute `copy` leaves out. How a symbol links and whether it is inlined are its own affair, as in GCC.
const NOT_COPIED: GlobalFlags = GlobalFlags::NEEDED
    .union(GlobalFlags::THREAD_LOCAL)
    .union(GlobalFlags::WEAK)
    .union(GlobalFlags::WEAK_REFERENCE)
    .union(GlobalFlags::INLINE)
    .union(GlobalFlags::INLINE_ONLY)
    .union(GlobalFlags::ALWAYS_INLINE)
    .union(GlobalFlags::GNU_INLINE)
    .union(GlobalFlags::NOINLINE);

/// Merges the declarations of each function and of each object with linkage.
pub struct Globals<'c, 'a> {
    pub(super) core: &'c mut Core<'a>,
    pub(super) scopes: &'c mut Scopes,
    pub(super) aliases: &'c mut Aliases,
    pub(super) pragmas: &'c mut Pragmas,
    pub(super) va_lists: &'c VaLists,
}

impl<'a> Globals<'_, 'a> {
    #[inline]
    fn declarators(&mut self) -> Declarators<'_, 'a> {
        Declarators { core: self.core }
    }

    #[inline]
    fn library(&mut self) -> Library<'_, 'a> {
        Library { core: self.core, scopes: self.scopes, va_lists: self.va_lists }
    }

    pub fn declare_linked_object(
        &mut self,
        declaration: &Declaration,
        name: Name,
        initialized: bool,
    ) -> Option<GlobalId> {
        let loc = declaration.loc;
        let is_extern = declaration.storage == Storage::Extern;
        if let Some(problem) = self.linked_object_problem(declaration, initialized) {
            self.core.error(loc, problem.replace("{}", &self.core.quote(name)));
            self.scopes.bind(name, Entity::Broken, loc);
            return None;
        }
        if initialized && is_extern && !self.core.unit.types.innermost(declaration.ty).is_const() {
            self.core.warn(
                Warning::Unnamed,
                loc,
                format!("{} initialized and declared 'extern'", self.core.quote(name)),
            );
        }

        let id = self.linked_global(declaration, name)?;
        let global = &mut self.core.unit.globals[id];
        match global.definition {
            Definition::Data(_) if initialized => {
                let earlier = global.loc;
                self.core.redeclared(name, earlier, loc, "redefinition of");
                return None;
            }
            Definition::None | Definition::Tentative if initialized || !is_extern => {
                global.definition = Definition::Tentative;
                global.loc = loc;
                self.core.unit.order.push(Toplevel::Global(id));
            }
            _ => {}
        }
        Some(id)
    }

    /// `{}` in the message stands for the object's name.
    fn linked_object_problem(&self, declaration: &Declaration, initialized: bool) -> Option<&'static str> {
        let types = &self.core.unit.types;
        let ty = declaration.ty;
        Some(match types.class(ty) {
            _ if initialized && self.core.function.is_open() => "{} has both 'extern' and initializer",
            _ if types.is_variably_modified(ty) => "object {} with variably modified type must have no linkage",
            Class::Void if declaration.storage != Storage::Extern || initialized => {
                "variable or field {} declared void"
            }
            Class::Record if initialized && !types.is_complete(ty) => "variable {} has initializer but incomplete type",
            _ => return None,
        })
    }

    /// Declares a function without a body.
    pub fn declare_function(&mut self, declaration: &Declaration, name: Name) {
        let text = self.core.text(name);
        if text.starts_with("__builtin_") && builtin_names::has_builtin(self.core.options.target, text) {
            return;
        }
        self.warn_of_late_optimize(declaration, name);
        if let Some(id) = self.linked_global(declaration, name) {
            self.settle_function(id, self.inline_declaration(id, declaration));
        }
    }

    /// Declares a function whose body follows. None if that conflicts with an earlier declaration.
    pub fn define_function(&mut self, declaration: &Declaration, name: Name) -> Option<GlobalId> {
        let id = self.linked_global(declaration, name)?;
        let inline = self.inline_declaration(id, declaration);
        let global = &mut self.core.unit.globals[id];
        let is_only_for_inlining =
            inline.follows_gnu_rules && inline.is_inline && inline.is_extern && global.linkage == Linkage::External;
        let has_replaceable_body = self.core.history.is_replaceable(id);
        if matches!(global.definition, Definition::Function) && (!has_replaceable_body || is_only_for_inlining) {
            let earlier = global.loc;
            self.core.redeclared(name, earlier, declaration.loc, "redefinition of");
            return None;
        }

        if has_replaceable_body {
            global.flags -= GlobalFlags::ALWAYS_INLINE - declaration.attributes.flags;
            self.core.reach.drop_body(id);
        }
        global.definition = Definition::Function;
        global.loc = declaration.loc;
        self.core.history.set_replaceable(id, is_only_for_inlining);
        self.settle_function(id, inline);
        Some(id)
    }

    fn inline_declaration(&self, id: GlobalId, declaration: &Declaration) -> InlineDeclaration {
        let is_gnu_dialect = self.core.options.gnu89_inline.unwrap_or(!self.core.since(Standard::C99));
        InlineDeclaration {
            follows_gnu_rules: is_gnu_dialect || self.core.unit.globals[id].flags.contains(GlobalFlags::GNU_INLINE),
            is_inline: declaration.has(SpecifierFlags::INLINE),
            is_extern: declaration.storage == Storage::Extern,
            is_at_file_scope: !self.core.function.is_open(),
        }
    }

    /// After each declaration of a function: decides whether its body is only for inlining.
    fn settle_function(&mut self, id: GlobalId, inline: InlineDeclaration) {
        let is_external_definition = self.core.history.add_inline_declaration(id, inline);
        self.core.history.remember_pragmas(id, self.pragmas.options());

        let global = &mut self.core.unit.globals[id];
        let is_defined = matches!(global.definition, Definition::Function);
        let is_inline_only = is_defined && global.linkage == Linkage::External && !is_external_definition;
        global.flags.set(GlobalFlags::INLINE_ONLY, is_inline_only);
        if is_defined && !is_inline_only {
            // A program may give a name its own meaning, unless the name is reserved.
            global.library = global.library.filter(|name| name.starts_with("__"));
        }
    }

    /// A body has been checked under its options, so a later declaration cannot change them.
    fn warn_of_late_optimize(&mut self, declaration: &Declaration, name: Name) {
        let Some(rare) = &declaration.attributes.rare else { return };
        let Some(id) = self.scopes.linked(name) else { return };
        let global = &self.core.unit.globals[id];
        let is_known = |flag: &String| global.details.as_ref().is_some_and(|details| details.optimize.contains(flag));
        if matches!(global.definition, Definition::Function) && !rare.details.optimize.iter().all(is_known) {
            let name = self.core.quote(name);
            let message = format!("attribute 'optimize' on {name} follows its definition, and is ignored");
            self.core.warn(Warning::Attributes, declaration.loc, message);
        }
    }

    /// For an old-style definition: the type of an earlier prototype with the same result, which GCC lets prevail.
    pub fn prevailing_prototype(&self, name: Name, ty: Type) -> Option<Type> {
        let types = &self.core.unit.types;
        let id = self.scopes.linked(name)?;
        let earlier = self.core.unit.globals[id].ty;
        let old = types.signature(earlier)?;
        let new = types.signature(ty)?;
        let prevails = old.prototyped && !self.core.history.is_implicit(id) && types.compatible(old.result, new.result);
        if prevails { Some(earlier) } else { None }
    }

    /// The global that a declaration means, made or merged. None if it conflicts with an earlier one.
    fn linked_global(&mut self, declaration: &Declaration, name: Name) -> Option<GlobalId> {
        let earlier = self.scopes.linked(name);
        let here = self.scopes.find_here(name, Space::Ordinary).filter(|it| !matches!(it.entity, Entity::Broken));
        if let Some(binding) = here
            && !matches!(binding.entity, Entity::Global(bound) if Some(bound) == earlier)
        {
            let is_object = self.core.unit.types.signature(declaration.ty).is_none();
            if is_object && matches!(binding.entity, Entity::Local(_) | Entity::Global(_)) {
                let message =
                    format!("extern declaration of {} follows declaration with no linkage", self.core.quote(name));
                self.core.error(declaration.loc, message);
                self.core.note_previous(name, binding.loc);
            } else {
                self.core.different_kind(name, binding.loc, declaration.loc);
            }
            return None;
        }

        let id = match earlier {
            Some(id) if self.merge_declaration(id, declaration, name) => id,
            Some(_) => return None,
            None => self.new_linked_global(declaration, name),
        };
        self.apply_attributes(id, declaration);
        self.apply_renaming(name);

        if here.is_none() || declaration.attributes.marks.contains(Marks::DEPRECATED) {
            let was_deprecated =
                earlier.is_some() && self.scopes.find(name, Space::Ordinary).is_some_and(|binding| binding.deprecated);
            let binding = self.scopes.declare(name, Entity::Global(id), &declaration.attributes, declaration.loc);
            binding.deprecated |= was_deprecated;
        }
        Some(id)
    }

    /// Follows a `#pragma redefine_extname` of the name, once both it and a declaration have been seen.
    pub fn apply_renaming(&mut self, name: Name) {
        if let Some(renamed) = self.pragmas.link_name(name)
            && let Some(id) = self.scopes.linked(name)
            && self.core.unit.globals[id].linkage == Linkage::External
        {
            self.core.unit.globals[id]
                .details
                .get_or_insert_default()
                .link_name
                .get_or_insert_with(|| renamed.to_owned());
        }
    }

    fn new_linked_global(&mut self, declaration: &Declaration, name: Name) -> GlobalId {
        let is_internal = declaration.storage == Storage::Static || declaration.has(SpecifierFlags::CONSTEXPR);
        let linkage = if is_internal { Linkage::Internal } else { Linkage::External };
        let mut global = Global::new(Some(name), declaration.ty, declaration.loc, linkage);
        global.visibility = self.pragmas.visibility();

        let id = self.core.unit.globals.push(global);
        self.scopes.link(name, id);
        if !is_internal && self.core.unit.types.signature(declaration.ty).is_some() {
            self.library().recognise_function(id, name);
        }
        id
    }

    /// Tells whether the declaration agrees with the earlier ones, and reports it if not.
    fn merge_declaration(&mut self, id: GlobalId, declaration: &Declaration, name: Name) -> bool {
        let align = self.merged_alignment(id, declaration);
        let agrees = self.merge_type(id, declaration, name) && self.merge_linkage(id, declaration, name);
        if agrees {
            let global = &mut self.core.unit.globals[id];
            global.align = global.align.max(align);
        }
        agrees
    }

    /// An object has the greatest alignment that any declaration gives it, by an attribute or by its type.
    fn merged_alignment(&self, id: GlobalId, declaration: &Declaration) -> Option<u32> {
        let types = &self.core.unit.types;
        let global = &self.core.unit.globals[id];
        if types.signature(global.ty).is_some() {
            return None;
        }
        let old = global.align.unwrap_or_else(|| types.align(global.ty));
        let new = declaration.attributes.align.unwrap_or_else(|| types.align(declaration.ty));
        if old == new { None } else { Some(old.max(new)) }
    }

    fn merge_type(&mut self, id: GlobalId, declaration: &Declaration, name: Name) -> bool {
        let types = &self.core.unit.types;
        let Global { ty: old, loc: earlier, library, .. } = self.core.unit.globals[id];
        let Declaration { ty: new, loc, .. } = *declaration;
        if (types.class(old) == Class::Function) != (types.class(new) == Class::Function) {
            self.core.different_kind(name, earlier, loc);
            return false;
        }

        let fits_definition = self.core.history.fits_definition(id, new, types);
        let returns_void = || types.signature(new).is_some_and(|signature| types.is_void(signature.result));
        if fits_definition && types.compatible(old, new) {
            self.core.unit.globals[id].ty = self.core.unit.types.composite(new, old);
        } else if self.core.history.is_implicit(id) && (library.is_some() || returns_void()) {
            let message = format!("conflicting types for {}; have {}", self.core.quote(name), self.core.show(new));
            self.core.warn(Warning::Unnamed, loc, message);
            self.core.unit.globals[id].ty = new;
            self.core.unit.globals[id].library = None;
        } else {
            let only_qualifiers_differ = fits_definition && types.compatible(old.unqualified(), new.unqualified());
            let what = if only_qualifiers_differ { "type qualifiers" } else { "types" };
            self.core
                .error(loc, format!("conflicting {what} for {}; have {}", self.core.quote(name), self.core.show(new)));
            self.core.note(
                earlier,
                format!("previous declaration of {} with type {}", self.core.quote(name), self.core.show(old)),
            );
            return false;
        }
        self.core.history.set_implicit(id, false);
        true
    }

    fn merge_linkage(&mut self, id: GlobalId, declaration: &Declaration, name: Name) -> bool {
        let global = &mut self.core.unit.globals[id];
        let is_function = self.core.unit.types.signature(declaration.ty).is_some();
        let is_thread_local = declaration.has(SpecifierFlags::THREAD_LOCAL);
        let (this, other) = match (declaration.storage, global.linkage) {
            (Storage::Static, Linkage::External) if self.core.history.is_replaceable(id) => {
                global.linkage = Linkage::Internal;
                return true;
            }
            (Storage::Static, Linkage::External) => ("static", "non-static"),
            // A function without a storage class takes the earlier linkage, as anything `extern` does.
            (Storage::None, Linkage::Internal) if !is_function => ("non-static", "static"),
            _ if global.flags.contains(GlobalFlags::THREAD_PRIVATE) => return true,
            _ if is_thread_local == global.flags.contains(GlobalFlags::THREAD_LOCAL) => return true,
            _ if is_thread_local => ("thread-local", "non-thread-local"),
            _ => ("non-thread-local", "thread-local"),
        };

        let earlier = global.loc;
        self.core.error(
            declaration.loc,
            format!("{this} declaration of {} follows {other} declaration", self.core.quote(name)),
        );
        self.core.note_previous(name, earlier);
        false
    }

    /// Adds what a declaration's attributes and specifiers say to a global.
    pub fn apply_attributes(&mut self, id: GlobalId, declaration: &Declaration) {
        let attributes = &declaration.attributes;
        let align = self.declarators().declared_alignment(declaration);
        let global = &mut self.core.unit.globals[id];
        global.flags |= attributes.flags;
        if let Some(contract) = &attributes.contract {
            global.contract.get_or_insert_default().merge(contract);
        }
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
            self.core.error(
                declaration.loc,
                format!("weak declaration of {} must be public", self.core.quote(declaration.name)),
            );
        }
        if let Some(format) = attributes.format {
            self.core.history.set_format(id, format);
        }

        if declaration.has(SpecifierFlags::CONSTEXPR) {
            self.core.history.make_constexpr(id);
        }
        if let Some(rare) = &attributes.rare {
            self.apply_rare_attributes(id, declaration, rare);
        }
    }

    /// The copies and fills that the compiler makes up follow a label on the function that they call.
    fn note_substitute(&mut self, id: GlobalId, label: &str) {
        let Some(name) = self.core.unit.globals[id].library.filter(|&name| name != label) else { return };
        if let Some(&(_, mark)) = weft_ir::Attributes::SUBSTITUTES.iter().find(|(function, _)| *function == name) {
            self.core.unit.substitutes.push((id, mark));
        }
    }

    fn apply_rare_attributes(&mut self, id: GlobalId, declaration: &Declaration, rare: &RareAttributes) {
        let Declaration { name, loc, .. } = *declaration;
        for &model in &rare.models {
            self.copy_from_global(id, declaration, model);
        }
        if let Some(label) = &rare.details.link_name {
            self.note_substitute(id, label);
        }

        let global = &mut self.core.unit.globals[id];
        let details = global.details.get_or_insert_default();
        let changes_section = matches!((&details.section, &rare.details.section), (Some(a), Some(b)) if a != b);
        details.merge(rare.details.clone());

        let is_weakref = declaration.attributes.marks.contains(Marks::WEAKREF);
        if is_weakref && let Some(target) = &rare.alias {
            // Bodies are lowered as they come, so the symbol's name cannot wait for the end of the unit.
            details.link_name = Some(target.clone());
            global.flags |= GlobalFlags::WEAK | GlobalFlags::WEAK_REFERENCE;
        }

        if is_weakref && global.linkage == Linkage::External {
            self.core.error(loc, format!("'weakref' symbol {} must have static linkage", self.core.quote(name)));
        } else if changes_section {
            self.core.error(loc, format!("section of {} conflicts with previous declaration", self.core.quote(name)));
        }

        if let Some(target) = &rare.alias {
            self.aliases.add(id, target, if is_weakref { AliasKind::WeakReference } else { AliasKind::Alias });
        }
        if let Some(resolver) = &rare.resolver {
            self.aliases.add(id, resolver, AliasKind::Resolver);
        }
    }

    /// Gives the global `id` what has been said of `model` so far, for the attribute `copy`.
    fn copy_from_global(&mut self, id: GlobalId, declaration: &Declaration, model: GlobalId) {
        if self.core.unit.is_function(id) != self.core.unit.is_function(model) {
            let message = "'copy' attribute ignored on a declaration of a different kind than referenced symbol";
            return self.core.warn(Warning::Attributes, declaration.loc, message);
        } else if id == model {
            let message = "'copy' attribute ignored on a redeclaration of the referenced symbol";
            return self.core.warn(Warning::Attributes, declaration.loc, message);
        }

        let original = &self.core.unit.globals[model];
        let mut attributes = Attributes {
            flags: original.flags - NOT_COPIED,
            align: original.align,
            format: self.core.history.format(model),
            contract: original.contract.clone(),
            ..Attributes::default()
        };

        if let Some(details) = original.details.as_deref() {
            attributes.rare().details =
                Details { link_name: None, options: None, symbol_versions: Vec::new(), ..details.clone() };
        }
        self.apply_attributes(id, &Declaration { attributes, ..declaration.clone() });
    }
}
