//! Declarations of typedefs, objects and parameters. What has linkage goes on to `linkage`.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::layer::Declarations;
use crate::check::core::Core;
use crate::check::parts::labels::BarrierKind;
use crate::check::parts::scopes::{Entity, Space};
use crate::check::syntax::{Declaration, SpecifierFlags, Storage};
use crate::tree::{GuardAction, InitializerId, LocalFlags, StmtKind};
use crate::types::{Class, LocalId, Type, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage};

/// What a declaration leaves for an initializer to fill.
#[derive(Clone, Copy)]
pub enum Declared {
    Nothing,
    Static(GlobalId),
    Automatic(LocalId),
}

impl Declarations<'_, '_> {
    /// Declares one name, up to its initializer.
    pub fn declare(&mut self, declaration: &mut Declaration, name: Name, initialized: bool) -> Declared {
        let loc = declaration.loc;
        self.check_specifiers(declaration, name);
        if self.core.unit.types.is_variably_modified(declaration.ty) && !self.core.function.is_open() {
            self.core.error(loc, format!("variably modified {} at file scope", self.core.quote(name)));
            declaration.ty = Type::ERROR;
        }

        self.flush_pending_sizes();
        let is_function = self.core.unit.types.class(declaration.ty) == Class::Function;
        if initialized && declaration.storage == Storage::Typedef {
            self.core
                .error(loc, format!("typedef {} is initialized (use '__typeof__' instead)", self.core.quote(name)));
        } else if initialized && is_function {
            self.core.error(loc, format!("function {} is initialized like a variable", self.core.quote(name)));
        }

        if is_function && declaration.storage == Storage::Auto && self.core.function.is_open() {
            self.declare_nested_function(declaration, name);
            return Declared::Nothing;
        }

        let has_linkage = is_function || !self.core.function.is_open() || declaration.storage == Storage::Extern;
        if has_linkage && declaration.storage != Storage::Typedef {
            let earlier = self.scopes.linked(name).filter(|&id| !self.core.history.is_implicit(id));
            self.core.lint().check_linked(declaration, name, earlier, initialized);
        } else {
            self.core.lint().check_shadowing(self.scopes, name, declaration.ty, loc);
        }

        match declaration.storage {
            _ if declaration.ty.is_error() && declaration.storage != Storage::Typedef => {
                self.scopes.bind(name, Entity::Broken, loc);
            }
            Storage::Typedef => self.declare_typedef(declaration, name),
            _ if is_function => {
                self.globals().declare_function(declaration, name);
            }
            Storage::Register if has_linkage && let Some(register) = link_name(declaration) => {
                self.declare_global_register(declaration, name, register, initialized);
            }
            _ if has_linkage => {
                return self
                    .globals()
                    .declare_linked_object(declaration, name, initialized)
                    .map_or(Declared::Nothing, Declared::Static);
            }
            _ => return self.declare_in_block(declaration, name, initialized),
        }
        Declared::Nothing
    }

    /// The function or the object with linkage that the program has declared by this name, if it is in scope.
    pub fn visible_global(&self, name: Name) -> Option<GlobalId> {
        let Entity::Global(id) = self.scopes.find(name, Space::Ordinary)?.entity else { return None };
        self.scopes.linked(name).filter(|&linked| linked == id)
    }

    pub fn check_specifiers(&mut self, declaration: &Declaration, name: Name) {
        let loc = declaration.loc;
        let is_typedef = declaration.storage == Storage::Typedef;
        let is_function = !is_typedef && self.core.unit.types.class(declaration.ty) == Class::Function;
        if !is_function && declaration.has(SpecifierFlags::INLINE | SpecifierFlags::NORETURN) {
            let specifier = if declaration.has(SpecifierFlags::INLINE) { "inline" } else { "_Noreturn" };
            let what = if is_typedef { "typedef" } else { "variable" };
            self.core.tolerate(loc, format!("{what} {} declared '{specifier}'", self.core.quote(name)));
        }

        if let Some(problem) = storage_problem(declaration, is_function, !self.core.function.is_open()) {
            self.core.error(loc, problem.replace("{}", &self.core.quote(name)));
        }
    }

    /// Turns the array lengths that wait to be evaluated into statements.
    pub fn flush_pending_sizes(&mut self) {
        for size in self.core.function.sizes.take_those_of_block() {
            if self.core.function.is_open() {
                let loc = self.core.body.loc_of(size);
                self.statements().emit(StmtKind::Expr(size), loc);
            }
        }
    }

    fn declare_typedef(&mut self, declaration: &mut Declaration, name: Name) {
        let types = &self.core.unit.types;
        let loc = declaration.loc;
        let varies = types.is_variably_modified(declaration.ty);
        if let Some(earlier) = self.scopes.find_here(name, Space::Ordinary).filter(|earlier| earlier.loc != Loc::NONE) {
            match earlier.entity {
                Entity::Typedef(old)
                    if !types.compatible(old, declaration.ty) || types.size(old) != types.size(declaration.ty) =>
                {
                    self.core.redeclared(name, earlier.loc, loc, "conflicting types for");
                }
                Entity::Typedef(_) if varies => {
                    self.core.redeclared(name, earlier.loc, loc, "redefinition of variably modified typedef")
                }
                Entity::Typedef(old) if !old.is_error() && !declaration.ty.is_error() => {
                    declaration.ty = self.declarators().merge_typedefs(old, declaration.ty)
                }
                Entity::Typedef(_) | Entity::Broken => {}
                _ => self.core.different_kind(name, earlier.loc, loc),
            }
        }

        if varies {
            self.flow.labels.raise_barrier(BarrierKind::VariablyModified);
        }
        let ty = self.declarators().typedef_type(declaration, name);
        let binding = self.scopes.declare(name, Entity::Typedef(ty), &declaration.attributes, loc);
        binding.says_signed = declaration.has(SpecifierFlags::SIGNED);
        if self.core.function.is_open() && !self.core.unit.types.variant(ty).maybe_unused {
            self.usage.declare_typedef(name, loc);
        }
    }

    fn declare_in_block(&mut self, declaration: &Declaration, name: Name, initialized: bool) -> Declared {
        let Declaration { ty, loc, storage, .. } = *declaration;
        self.check_unique_in_block(name, initialized, loc);
        let types = &self.core.unit.types;
        if let Some(problem) = block_object_problem(declaration, initialized, types) {
            self.core.error(loc, problem.replace("{}", &self.core.quote(name)));
            self.scopes.bind(name, Entity::Broken, loc);
            return Declared::Nothing;
        }

        if types.is_variably_modified(ty) {
            self.flow.labels.raise_barrier(BarrierKind::VariablyModified);
        }
        if storage == Storage::Static {
            let mut global = Global::new(Some(name), ty, loc, Linkage::None);
            global.owner = self.core.function.id();
            global.definition = Definition::Tentative;
            let id = self.core.unit.globals.push(global);
            self.globals().apply_attributes(id, declaration);
            self.scopes.declare(name, Entity::Global(id), &declaration.attributes, loc);
            self.statements().emit(StmtKind::Static(id), loc);
            return Declared::Static(id);
        }

        if declaration.attributes.rare.as_ref().is_some_and(|rare| rare.details.section.is_some()) {
            self.core.error(loc, "section attribute cannot be specified for local variables");
        }
        if declaration.attributes.flags.intersects(GlobalFlags::NO_INIT | GlobalFlags::PERSISTENT) {
            self.core.error(loc, "'noinit' and 'persistent' attributes cannot be specified for local variables");
        }
        let local = self.declare_local(declaration, LocalFlags::empty());
        Declared::Automatic(local)
    }

    fn check_unique_in_block(&mut self, name: Name, initialized: bool, loc: Loc) {
        let Some(earlier) = self.scopes.find_here(name, Space::Ordinary) else { return };
        match earlier.entity {
            Entity::Broken => {}
            Entity::Local(local) if !self.core.body[local].flags.contains(LocalFlags::PARAMETER) => {
                self.core.redeclared(
                    name,
                    earlier.loc,
                    loc,
                    if initialized { "redefinition of" } else { "redeclaration of" },
                );
            }
            Entity::Global(global) if self.core.unit.types.signature(self.core.unit.globals[global].ty).is_none() => {
                self.core.redeclared(name, earlier.loc, loc, "redeclaration of");
            }
            _ => self.core.different_kind(name, earlier.loc, loc),
        }
    }

    fn declare_local(&mut self, declaration: &Declaration, mut flags: LocalFlags) -> LocalId {
        let Declaration { name, ty, loc, storage, ref attributes, .. } = *declaration;
        let has_cleanup = attributes.rare.as_ref().is_some_and(|rare| rare.cleanup.is_some());
        flags.set(LocalFlags::REGISTER, storage == Storage::Register && !has_cleanup);
        flags.set(
            LocalFlags::MAYBE_UNUSED,
            attributes.flags.intersects(GlobalFlags::UNUSED | GlobalFlags::USED) || has_cleanup,
        );
        flags.set(LocalFlags::CONSTEXPR, declaration.has(SpecifierFlags::CONSTEXPR));
        flags.set(LocalFlags::UNINITIALIZED, attributes.flags.contains(GlobalFlags::UNINITIALIZED));
        let space = self.core.unit.types.address_space(ty);
        if !space.is_empty() {
            let what = if flags.contains(LocalFlags::PARAMETER) { "parameter" } else { "auto variable" };
            self.core.error(loc, format!("'{}' specified for {what} {}", space.spelling(), self.core.quote(name)));
        }
        let local = self.core.body.new_local(name, ty, loc, flags);
        self.core.body.locals[local].align = self.declarators().declared_alignment(declaration);
        match link_name(declaration) {
            Some(register) if storage == Storage::Register => self.bind_to_register(local, register, loc),
            Some(_) => self.core.warn(
                Warning::Unnamed,
                loc,
                format!("ignoring 'asm' specifier for non-static local variable {}", self.core.quote(name)),
            ),
            None => {}
        }
        if let Some(name) = name {
            self.scopes.declare(name, Entity::Local(local), attributes, loc);
        }
        local
    }

    /// Ends the declaration of an automatic variable.
    pub fn define_local(&mut self, local: LocalId, declaration: &Declaration, initializer: Option<InitializerId>) {
        let ty = self.core.body[local].ty;
        let loc = declaration.loc;
        if self.core.unit.types.has_variable_size(ty) {
            self.flow.blocks.add_guard(&mut self.core.body, GuardAction::RestoreStack, loc);
        }
        if initializer.is_some() && self.core.body[local].register.is_some() {
            self.expressions().note_register_assignment(local, false, loc);
        }

        if let Some(initializer) = initializer.filter(|_| self.core.wants(Warning::InitSelf)) {
            self.core.lint().check_self_initialization(local, initializer);
        }
        if initializer.is_some() && self.core.wants(Warning::JumpMissesInit) {
            self.flow.labels.raise_barrier(BarrierKind::Initialization(loc));
        }

        let flags = &mut self.core.body.locals[local].flags;
        flags.set(LocalFlags::ADDRESS_TAKEN_EARLY, flags.contains(LocalFlags::ADDRESS_TAKEN));
        self.statements().emit(StmtKind::Declare { local, initializer }, loc);
        if let Some(initializer) = initializer.filter(|_| ty.is_const() && !ty.is_volatile()) {
            self.remember_constant(local, initializer);
        }

        if let Some(function) = declaration.attributes.rare.as_ref().and_then(|rare| rare.cleanup) {
            let callee = self.core.global_place(function, loc);
            let place = self.core.body.local_place(local, loc);
            let address = self.expressions().address_of(place, loc);
            let call = self.calls().call(callee, &mut [address], loc);
            self.flow.blocks.add_guard(&mut self.core.body, GuardAction::Cleanup(call), loc);
        }
    }

    fn remember_constant(&mut self, local: LocalId, initializer: InitializerId) {
        let variable = self.core.body[local];
        let bits = match self.core.body[self.core.body[initializer].items] {
            _ if self.core.function.constants.image(local).is_some() => return,
            _ if !self.core.unit.types.class(variable.ty).is_real() => None,
            [item] => {
                let value = self.core.rounded(item.value);
                self.core.body.bits_of(value)
            }
            [] => Some(0),
            _ => None,
        };

        match bits {
            Some(bits) => self.core.function.constants.set_value(local, bits),
            None if variable.flags.contains(LocalFlags::CONSTEXPR) => {
                self.core.error(variable.loc, "initializer element is not constant")
            }
            None => {}
        }
    }

    /// Declares a parameter in the current scope, with its type adjusted.
    pub fn declare_parameter(&mut self, declaration: &mut Declaration) -> LocalId {
        let Declaration { name, ty, loc, storage, .. } = *declaration;
        let subject =
            |core: &Core| name.map_or("unnamed parameter".to_owned(), |name| format!("parameter {}", core.quote(name)));
        if !matches!(storage, Storage::None | Storage::Register)
            || declaration.has(SpecifierFlags::THREAD_LOCAL | SpecifierFlags::CONSTEXPR)
        {
            self.core.error(loc, format!("storage class specified for {}", subject(self.core)));
        } else if declaration.has(SpecifierFlags::ALIGNAS) {
            self.core.error(loc, format!("alignment specified for {}", subject(self.core)));
        } else if declaration.has(SpecifierFlags::INLINE) {
            self.core.tolerate(loc, format!("{} declared 'inline'", subject(self.core)));
        }

        declaration.ty = match self.core.unit.types.kind(ty) {
            TypeKind::Array { element, .. } => self.core.unit.types.pointer(element).with(declaration.array_qualifiers),
            TypeKind::Function(_) => self.core.unit.types.pointer(ty),
            _ => ty,
        };
        if let Some(name) = name
            && let Some(earlier) = self.scopes.find_here(name, Space::Ordinary)
        {
            self.core.redeclared(name, earlier.loc, loc, "redefinition of parameter");
        }
        if let Some(name) = name.filter(|_| !self.core.context.prototype) {
            self.core.lint().check_shadowing(self.scopes, name, declaration.ty, loc);
        }
        let local = self.declare_local(declaration, LocalFlags::PARAMETER);
        if let TypeKind::Array { length, .. } = self.core.unit.types.kind(ty) {
            self.core.lint().note_array_parameter(local, length, declaration);
        }
        local
    }

    fn bind_to_register(&mut self, local: LocalId, name: &str, loc: Loc) {
        self.core.body.locals[local].register = (self.core.options.target.assembly.register_named)(name);
        if self.core.body[local].register.is_none() {
            self.core.error(loc, format!("invalid register name '{}'", name.escape_debug()));
        } else if self.core.body[local].ty.is_volatile() {
            let message = "optimization may eliminate reads and/or writes to register variables";
            self.core.warn(Warning::VolatileRegisterVar, loc, message);
        }
    }
}

fn link_name(declaration: &Declaration) -> Option<&str> {
    declaration.attributes.rare.as_ref()?.details.link_name.as_deref()
}

/// `{}` in the message stands for the declared name.
fn storage_problem(declaration: &Declaration, is_function: bool, at_file_scope: bool) -> Option<&'static str> {
    const NOT_FOR_FUNCTION: &str = "invalid storage class for function {}";
    let has_alignas = declaration.has(SpecifierFlags::ALIGNAS);
    Some(match declaration.storage {
        Storage::Typedef if has_alignas => "alignment specified for typedef {}",
        Storage::Register if has_alignas => "alignment specified for 'register' object {}",
        _ if is_function && has_alignas => "alignment specified for function {}",
        Storage::Register if is_function => NOT_FOR_FUNCTION,
        Storage::Auto if is_function && at_file_scope => NOT_FOR_FUNCTION,
        Storage::Static if is_function && !at_file_scope => NOT_FOR_FUNCTION,
        _ if is_function && declaration.has(SpecifierFlags::THREAD_LOCAL | SpecifierFlags::CONSTEXPR) => {
            NOT_FOR_FUNCTION
        }
        Storage::Auto if at_file_scope => "file-scope declaration of {} specifies 'auto'",
        Storage::Register if at_file_scope && link_name(declaration).is_none() => "register name not specified for {}",
        Storage::None if !at_file_scope && declaration.has(SpecifierFlags::THREAD_LOCAL) => {
            "function-scope {} implicitly auto and declared '_Thread_local'"
        }
        _ => return None,
    })
}

/// The same for the type of an object in a block.
fn block_object_problem(declaration: &Declaration, initialized: bool, types: &Types) -> Option<&'static str> {
    let ty = declaration.ty;
    Some(match types.class(ty) {
        Class::Void => "variable or field {} declared void",
        Class::Array if !types.is_complete(ty) && !initialized => "array size missing in {}",
        Class::Record if !types.is_complete(ty) && initialized => "variable {} has initializer but incomplete type",
        Class::Record if !types.is_complete(ty) => "storage size of {} isn't known",
        _ if declaration.storage == Storage::Static && types.has_variable_size(ty) => {
            "storage size of {} isn't constant"
        }
        _ => return None,
    })
}
