//! The functions that need no declaration: implicit ones, and those of the C library and the run-time library.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};
use weft_target::ConventionId;

use super::core::Core;
use super::parts::scopes::{Entity, Scopes};
use super::parts::va_lists::VaLists;
use super::standard_names::note_header;
use super::suggest::suggest_name;
use crate::library::{self, LibraryFunction};
use crate::tree::ExprId;
use crate::types::{IntKind, Qualifiers, Signature, Type, TypeKind};
use crate::unit::{Global, GlobalFlags, GlobalId, Linkage};

/// Declares the functions that a program may use without declaring them.
pub struct Library<'c, 'a> {
    pub(super) core: &'c mut Core<'a>,
    pub(super) scopes: &'c mut Scopes,
    pub(super) va_lists: &'c VaLists,
}

impl Library<'_, '_> {
    fn library_type(&mut self, function: LibraryFunction) -> Type {
        let result = self.lettered_type(function.result(), function);
        let parameters: SmallVec<[Type; 8]> =
            function.parameters().iter().map(|&letter| self.lettered_type(letter, function)).collect();
        let types = &mut self.core.unit.types;
        let signature = types.signature_of(&parameters, function.is_variadic(), true);
        types.function(result, signature)
    }

    /// What a letter in the prototype of a function stands for.
    fn lettered_type(&mut self, letter: u8, function: LibraryFunction) -> Type {
        let types = &mut self.core.unit.types;
        let float = Type::float(function.float);
        match letter {
            b'v' => Type::VOID,
            b'i' => Type::INT,
            b'u' => Type::UINT,
            b'l' => Type::LONG,
            b'z' => Type::ULONG,
            b'q' => Type::int(IntKind::LongLong),
            b'e' => Type::LONG_DOUBLE,
            b'p' => Type::VOID_POINTER,
            b'P' => types.pointer(Type::VOID.with(Qualifiers::CONST)),
            b's' => types.pointer(Type::CHAR),
            b'S' => types.pointer(Type::CHAR.with(Qualifiers::CONST)),
            b'A' => self.va_lists.parameter(types, ConventionId::USUAL),
            b'I' => types.pointer(Type::INT),
            b'F' => float,
            b'C' => types.complex(float),
            b'R' => types.pointer(float),
            _ => panic!("the prototype of {} has an unknown letter", function.name),
        }
    }

    /// Whether a declared type is passed like the one that the letter stands for.
    fn is_alike(&mut self, declared: Type, letter: u8, function: LibraryFunction) -> bool {
        let known = self.lettered_type(letter, function);
        let types = &self.core.unit.types;
        known == declared
            || match (types.kind(known), types.kind(declared)) {
                (TypeKind::Pointer(_), TypeKind::Pointer(_)) => true,
                (TypeKind::Int(a), TypeKind::Int(b)) => a.bits(types.layout) == b.bits(types.layout),
                (a, b) => a == b,
            }
    }

    fn has_parameters_alike(&mut self, declared: Signature, function: LibraryFunction) -> bool {
        let letters = function.parameters();
        if declared.variadic != function.is_variadic()
            || self.core.unit.types.parameters(declared).len() != letters.len()
        {
            return false;
        }
        for (index, &letter) in letters.iter().enumerate() {
            if !self.is_alike(self.core.unit.types.parameters(declared)[index], letter, function) {
                return false;
            }
        }
        true
    }

    /// The library function that a plain name may mean under the options in force.
    fn plain_library_function(&self, name: Name) -> Option<LibraryFunction> {
        let function = library::find(self.core.text(name))?;
        let allowed =
            !self.core.options.no_builtin && !self.core.options.no_builtin_names.iter().any(|off| off == function.name);
        if allowed && (function.standard || self.core.pp.dialect.gnu) { Some(function) } else { None }
    }

    /// Notes what the name of a newly declared external function says about it.
    pub fn recognise_function(&mut self, id: GlobalId, name: Name) {
        if library::returns_twice(self.core.text(name)) {
            self.core.unit.globals[id].flags |= GlobalFlags::RETURNS_TWICE;
        }
        let Some(function) = self.plain_library_function(name) else { return };
        let Some(declared) = self.core.unit.types.signature(self.core.unit.globals[id].ty) else { return };
        let has_result_alike = self.is_alike(declared.result, function.result(), function);
        if has_result_alike && declared.prototyped && self.has_parameters_alike(declared, function) {
            let global = &mut self.core.unit.globals[id];
            global.library = Some(function.name);
            global.flags |= function.flags;
        } else if has_result_alike && !declared.prototyped {
            let global = &mut self.core.unit.globals[id];
            // Calls need not match the prototype then, so only what holds for any call is kept.
            global.flags |= function.flags & GlobalFlags::NORETURN;
            if function.name == "alloca" {
                global.library = Some(function.name);
            }
        } else {
            let expected = self.library_type(function);
            let message = format!(
                "conflicting types for built-in function '{}'; expected {}",
                function.name,
                self.core.show(expected)
            );
            self.core.warn(Warning::BuiltinDeclarationMismatch, self.core.unit.globals[id].loc, message);
        }
    }

    fn declare_library_function(&mut self, name: Name, function: LibraryFunction, loc: Loc) -> GlobalId {
        let mut global = Global::new(Some(name), self.library_type(function), loc, Linkage::External);
        global.library = Some(function.name);
        global.flags = function.flags;
        let id = self.core.unit.globals.push(global);
        self.scopes.link(name, id);
        id
    }

    /// The function that a name such as `__builtin_memcpy` stands for.
    pub fn builtin_library_function(&mut self, name: Name, loc: Loc) -> Option<GlobalId> {
        let function = library::find(self.core.text(name).strip_prefix("__builtin_")?)?;
        Some(self.scopes.linked(name).unwrap_or_else(|| {
            let id = self.declare_library_function(name, function, loc);
            // A declaration of the plain name may have given it another symbol, as glibc does for `scanf`.
            let plain = self.core.pp.names.find(function.name).and_then(|plain| self.scopes.linked(plain));
            let renamed =
                plain.and_then(|plain| self.core.unit.globals[plain].link_name()).unwrap_or(function.name).to_owned();
            self.core.unit.globals[id].details.get_or_insert_default().link_name = Some(renamed);
            id
        }))
    }

    /// A function of the run-time library that the checker itself calls.
    pub fn support_function(&mut self, name: &str, result: Type, parameters: &[Type], loc: Loc) -> ExprId {
        // The space keeps the program's own declarations from meeting this one.
        let key = self.core.pp.names.intern(&format!("{name} "));
        let id = self.scopes.linked(key).unwrap_or_else(|| {
            let signature = self.core.unit.types.signature_of(parameters, false, true);
            let ty = self.core.unit.types.function(result, signature);
            let mut global = Global::new(Some(key), ty, loc, Linkage::External);
            global.details.get_or_insert_default().link_name = Some(name.to_owned());
            self.core.unit.globals.push(global)
        });
        self.scopes.link(key, id);
        self.core.global_place(id, loc)
    }

    /// Declares a function that is called without a declaration in scope.
    pub fn implicit_function(&mut self, name: Name, loc: Loc) -> ExprId {
        if let Some(global) = self.builtin_library_function(name, loc) {
            return self.core.global_place(global, loc);
        }
        if self.core.text(name).starts_with("__builtin_") {
            return self.core.invalid(loc, format!("the built-in function {} is not supported", self.core.quote(name)));
        }

        let earlier = self.scopes.linked(name);
        let is_fault =
            self.core.since(Standard::C99) || self.core.pp.diagnostics.requested(Warning::ImplicitFunctionDeclaration);
        if earlier.is_none_or(|id| !self.core.history.is_implicit(id)) && is_fault {
            let is_function = |entity| matches!(entity, Entity::Global(id) if self.core.unit.is_function(id));
            let message = format!(
                "implicit declaration of function {}{}",
                self.core.quote(name),
                suggest_name(self.core.pp, self.scopes, name, is_function)
            );
            if self.core.since(Standard::C23) {
                self.core.error(loc, message);
                note_header(self.core.pp, name, loc);
                return self.core.body.broken(loc);
            }
            self.core.warn(Warning::ImplicitFunctionDeclaration, loc, message);
            note_header(self.core.pp, name, loc);
        }

        let id = match (earlier, self.plain_library_function(name)) {
            (Some(id), _) if self.core.unit.is_function(id) => id,
            (Some(_), _) => {
                return self
                    .core
                    .invalid(loc, format!("{} redeclared as different kind of symbol", self.core.quote(name)));
            }
            (None, Some(function)) => self.declare_library_function(name, function, loc),
            (None, None) => {
                let signature = self.core.unit.types.signature_of(&[], false, false);
                let ty = self.core.unit.types.function(Type::INT, signature);
                let id = self.core.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External));
                self.scopes.link(name, id);
                self.recognise_function(id, name);
                id
            }
        };
        if earlier.is_none() {
            self.core.history.set_implicit(id, true);
        }
        if self.core.history.is_implicit(id) {
            self.core.lint().check_implicit(id, earlier.is_none(), loc);
        }
        self.core.global_place(id, loc)
    }
}
