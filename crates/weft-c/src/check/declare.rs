//! Declarations of typedefs, objects and parameters. What has linkage goes on to `linkage`.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::parts::labels::BarrierKind;
use super::parts::scopes::{Entity, Space};
use super::state::Checker;
use super::syntax::{Declaration, SpecifierFlags, Storage};
use crate::tree::{GuardAction, InitializerId, LocalFlags, StmtKind};
use crate::types::{Class, LocalId, Type, TypeKind, Types};
use crate::unit::{Data, Definition, Global, GlobalFlags, GlobalId, Linkage};

/// What a declaration leaves for an initializer to fill.
#[derive(Clone, Copy)]
pub enum Declared {
    Nothing,
    Static(GlobalId),
    Automatic(LocalId),
}

impl Checker<'_> {
    #[cold]
    pub fn redeclared(&mut self, name: Name, earlier: Loc, loc: Loc, complaint: &str) {
        self.error(loc, format!("{complaint} {}", self.quote(name)));
        self.note_previous(name, earlier);
    }

    #[cold]
    pub fn different_kind(&mut self, name: Name, earlier: Loc, loc: Loc) {
        self.error(loc, format!("{} redeclared as different kind of symbol", self.quote(name)));
        self.note_previous(name, earlier);
    }

    pub fn note_previous(&mut self, name: Name, earlier: Loc) {
        if earlier != Loc::NONE {
            self.note(earlier, format!("previous declaration of {} was here", self.quote(name)));
        }
    }

    /// Declares one name, up to its initializer.
    pub fn declare(&mut self, declaration: &mut Declaration, name: Name, initialized: bool) -> Declared {
        let loc = declaration.loc;
        self.check_specifiers(declaration, name);
        if self.unit.types.is_variably_modified(declaration.ty) && !self.function.is_open() {
            self.error(loc, format!("variably modified {} at file scope", self.quote(name)));
            declaration.ty = Type::ERROR;
        }

        self.flush_pending_sizes();
        let is_function = self.unit.types.class(declaration.ty) == Class::Function;
        if initialized && declaration.storage == Storage::Typedef {
            self.error(loc, format!("typedef {} is initialized (use '__typeof__' instead)", self.quote(name)));
        } else if initialized && is_function {
            self.error(loc, format!("function {} is initialized like a variable", self.quote(name)));
        }

        match declaration.storage {
            _ if declaration.ty.is_error() && declaration.storage != Storage::Typedef => {
                self.scopes.bind(name, Entity::Broken, loc);
            }
            Storage::Typedef => self.declare_typedef(declaration, name),
            _ if is_function => {
                self.declare_function(declaration, name);
            }
            _ if !self.function.is_open() || declaration.storage == Storage::Extern => {
                return self
                    .declare_linked_object(declaration, name, initialized)
                    .map_or(Declared::Nothing, Declared::Static);
            }
            _ => return self.declare_in_block(declaration, name, initialized),
        }
        Declared::Nothing
    }

    pub fn check_specifiers(&mut self, declaration: &Declaration, name: Name) {
        let loc = declaration.loc;
        let is_typedef = declaration.storage == Storage::Typedef;
        let is_function = !is_typedef && self.unit.types.class(declaration.ty) == Class::Function;
        if !is_function && declaration.has(SpecifierFlags::INLINE | SpecifierFlags::NORETURN) {
            let specifier = if declaration.has(SpecifierFlags::INLINE) { "inline" } else { "_Noreturn" };
            let what = if is_typedef { "typedef" } else { "variable" };
            self.tolerate(loc, format!("{what} {} declared '{specifier}'", self.quote(name)));
        }

        if let Some(problem) = storage_problem(declaration, is_function, !self.function.is_open()) {
            self.error(loc, problem.replace("{}", &self.quote(name)));
        }
    }

    /// Turns the array lengths that wait to be evaluated into statements.
    pub fn flush_pending_sizes(&mut self) {
        for size in self.function.sizes.take_those_of_block() {
            if self.function.is_open() {
                self.emit(StmtKind::Expr(size), self.body.loc_of(size));
            }
        }
    }

    fn declare_typedef(&mut self, declaration: &mut Declaration, name: Name) {
        let types = &self.unit.types;
        let loc = declaration.loc;
        let varies = types.is_variably_modified(declaration.ty);
        if let Some(earlier) = self.scopes.find_here(name, Space::Ordinary).filter(|earlier| earlier.loc != Loc::NONE) {
            match earlier.entity {
                Entity::Typedef(old)
                    if !types.compatible(old, declaration.ty) || types.size(old) != types.size(declaration.ty) =>
                {
                    self.redeclared(name, earlier.loc, loc, "conflicting types for");
                }
                Entity::Typedef(_) if varies => {
                    self.redeclared(name, earlier.loc, loc, "redefinition of variably modified typedef")
                }
                Entity::Typedef(old) if !old.is_error() && !declaration.ty.is_error() => {
                    declaration.ty = self.merge_typedefs(old, declaration.ty)
                }
                Entity::Typedef(_) | Entity::Broken => {}
                _ => self.different_kind(name, earlier.loc, loc),
            }
        }

        if varies {
            self.function.labels.raise_barrier(BarrierKind::VariablyModified);
        }
        let ty = self.typedef_type(declaration, name);
        let binding = self.scopes.declare(name, Entity::Typedef(ty), &declaration.attributes, loc);
        binding.says_signed = declaration.has(SpecifierFlags::SIGNED);
        if self.function.is_open() && !self.unit.types.variant(ty).maybe_unused {
            self.function.usage.declare_typedef(name, loc);
        }
    }

    fn declare_in_block(&mut self, declaration: &Declaration, name: Name, initialized: bool) -> Declared {
        let Declaration { ty, loc, storage, .. } = *declaration;
        self.check_unique_in_block(name, initialized, loc);
        let types = &self.unit.types;
        if let Some(problem) = block_object_problem(declaration, initialized, types) {
            self.error(loc, problem.replace("{}", &self.quote(name)));
            self.scopes.bind(name, Entity::Broken, loc);
            return Declared::Nothing;
        }

        if types.is_variably_modified(ty) {
            self.function.labels.raise_barrier(BarrierKind::VariablyModified);
        }
        if storage == Storage::Static {
            let mut global = Global::new(Some(name), ty, loc, Linkage::None);
            global.owner = self.function.id();
            global.definition = Definition::Tentative;
            let id = self.unit.globals.push(global);
            self.apply_attributes(id, declaration);
            self.scopes.declare(name, Entity::Global(id), &declaration.attributes, loc);
            self.emit(StmtKind::Static(id), loc);
            return Declared::Static(id);
        }

        if declaration.attributes.rare.as_ref().is_some_and(|rare| rare.details.section.is_some()) {
            self.error(loc, "section attribute cannot be specified for local variables");
        }
        let local = self.declare_local(declaration, LocalFlags::empty());
        Declared::Automatic(local)
    }

    fn check_unique_in_block(&mut self, name: Name, initialized: bool, loc: Loc) {
        let Some(earlier) = self.scopes.find_here(name, Space::Ordinary) else { return };
        match earlier.entity {
            Entity::Broken => {}
            Entity::Local(local) if !self.body[local].flags.contains(LocalFlags::PARAMETER) => {
                self.redeclared(
                    name,
                    earlier.loc,
                    loc,
                    if initialized { "redefinition of" } else { "redeclaration of" },
                );
            }
            Entity::Global(global) if self.unit.types.signature(self.unit.globals[global].ty).is_none() => {
                self.redeclared(name, earlier.loc, loc, "redeclaration of");
            }
            _ => self.different_kind(name, earlier.loc, loc),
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
        let local = self.body.new_local(name, ty, loc, flags);
        self.body.locals[local].align = self.declared_alignment(declaration);
        match link_name(declaration) {
            Some(register) if storage == Storage::Register => self.bind_to_register(local, register, loc),
            Some(_) => self.warn(
                Warning::Unnamed,
                loc,
                format!("ignoring 'asm' specifier for non-static local variable {}", self.quote(name)),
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
        let ty = self.body[local].ty;
        let loc = declaration.loc;
        if self.unit.types.has_variable_size(ty) {
            self.function.blocks.add_guard(&mut self.body, GuardAction::RestoreStack, loc);
        }
        if initializer.is_some() && self.body[local].register.is_some() {
            self.note_register_assignment(local, false, loc);
        }

        let flags = &mut self.body.locals[local].flags;
        flags.set(LocalFlags::ADDRESS_TAKEN_EARLY, flags.contains(LocalFlags::ADDRESS_TAKEN));
        self.emit(StmtKind::Declare { local, initializer }, loc);
        if let Some(initializer) = initializer.filter(|_| ty.is_const() && !ty.is_volatile()) {
            self.remember_constant(local, initializer);
        }

        if let Some(function) = declaration.attributes.rare.as_ref().and_then(|rare| rare.cleanup) {
            let callee = self.global_place(function, loc);
            let place = self.body.local_place(local, loc);
            let address = self.address_of(place, loc);
            let call = self.call(callee, &mut [address], loc);
            self.function.blocks.add_guard(&mut self.body, GuardAction::Cleanup(call), loc);
        }
    }

    fn remember_constant(&mut self, local: LocalId, initializer: InitializerId) {
        let variable = self.body[local];
        let bits = match self.body[self.body[initializer].items] {
            _ if self.function.constants.image(local).is_some() => return,
            _ if !self.unit.types.class(variable.ty).is_real() => None,
            [item] => self.body.bits_of(item.value),
            [] => Some(0),
            _ => None,
        };

        match bits {
            Some(bits) => self.function.constants.set_value(local, bits),
            None if variable.flags.contains(LocalFlags::CONSTEXPR) => {
                self.error(variable.loc, "initializer element is not constant")
            }
            None => {}
        }
    }

    /// Gives a static object its initial contents, and the type that they completed.
    pub fn define_static(&mut self, id: GlobalId, ty: Type, data: Data) {
        let global = &mut self.unit.globals[id];
        global.ty = ty;
        global.definition = Definition::Data(Box::new(data));
        self.definition_arrived(id);
    }

    /// Declares a parameter in the current scope, with its type adjusted.
    pub fn declare_parameter(&mut self, declaration: &mut Declaration) -> LocalId {
        let Declaration { name, ty, loc, storage, .. } = *declaration;
        let subject =
            |this: &Self| name.map_or("unnamed parameter".to_owned(), |name| format!("parameter {}", this.quote(name)));
        if !matches!(storage, Storage::None | Storage::Register)
            || declaration.has(SpecifierFlags::THREAD_LOCAL | SpecifierFlags::CONSTEXPR)
        {
            self.error(loc, format!("storage class specified for {}", subject(self)));
        } else if declaration.has(SpecifierFlags::ALIGNAS) {
            self.error(loc, format!("alignment specified for {}", subject(self)));
        } else if declaration.has(SpecifierFlags::INLINE) {
            self.tolerate(loc, format!("{} declared 'inline'", subject(self)));
        }

        declaration.ty = match self.unit.types.kind(ty) {
            TypeKind::Array { element, .. } => self.unit.types.pointer(element).with(declaration.array_qualifiers),
            TypeKind::Function(_) => self.unit.types.pointer(ty),
            _ => ty,
        };
        if let Some(name) = name
            && let Some(earlier) = self.scopes.find_here(name, Space::Ordinary)
        {
            self.redeclared(name, earlier.loc, loc, "redefinition of parameter");
        }
        self.declare_local(declaration, LocalFlags::PARAMETER)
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
        Storage::Auto | Storage::Register if is_function => NOT_FOR_FUNCTION,
        Storage::Static if is_function && !at_file_scope => NOT_FOR_FUNCTION,
        _ if is_function && declaration.has(SpecifierFlags::THREAD_LOCAL | SpecifierFlags::CONSTEXPR) => {
            NOT_FOR_FUNCTION
        }
        Storage::Auto if at_file_scope => "file-scope declaration of {} specifies 'auto'",
        Storage::Register if at_file_scope && link_name(declaration).is_some() => {
            "global register variable {} is not supported"
        }
        Storage::Register if at_file_scope => "register name not specified for {}",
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
