//! Functions that lack a prototype, declarations that are needless or misplaced, and a `main` of the wrong type.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::lint::Lint;
use crate::check::syntax::{Declaration, SpecifierFlags, Storage};
use crate::types::{Class, IntKind, Signature, Type, TypeKind};
use crate::unit::{Definition, GlobalFlags, GlobalId, Linkage};

impl Lint<'_> {
    /// For a function whose body follows. `earlier` is its declaration at file scope, if it has one.
    pub fn check_definition(&mut self, declaration: &Declaration, name: Name, earlier: Option<GlobalId>) {
        let Some(signature) = self.unit.types.signature(declaration.ty) else { return };
        let loc = declaration.loc;
        let earlier = earlier.map(|id| &self.unit.globals[id]);
        let had_prototype = earlier.and_then(|it| self.unit.types.signature(it.ty)).is_some_and(|it| it.prototyped);
        let is_static =
            declaration.storage == Storage::Static || earlier.is_some_and(|it| it.linkage == Linkage::Internal);
        let is_main = self.pp.names.get(name) == "main";
        let needs_declaration = !is_static && !is_main && !declaration.has(SpecifierFlags::INLINE);

        if !signature.prototyped && !had_prototype && self.wants(Warning::StrictPrototypes) {
            self.warn(Warning::StrictPrototypes, loc, "function declaration isn't a prototype");
        } else if needs_declaration && !had_prototype && self.wants(Warning::MissingPrototypes) {
            self.warn(Warning::MissingPrototypes, loc, format!("no previous prototype for {}", self.quote(name)));
        } else if needs_declaration && earlier.is_none() && self.wants(Warning::MissingDeclarations) {
            self.warn(Warning::MissingDeclarations, loc, format!("no previous declaration for {}", self.quote(name)));
        }

        self.check_useless_promise(declaration);
        if !signature.prototyped {
            self.warn(Warning::OldStyleDefinition, loc, "old-style function definition");
        }
        if is_main && self.wants(Warning::Main) && !self.pp.is_freestanding() {
            self.check_main(signature, is_static, loc);
        }
    }

    /// For a call of a function that has no declaration. `is_first` in the unit.
    pub fn check_implicit(&mut self, id: GlobalId, is_first: bool, loc: Loc) {
        if self.notes.implicit_callers.insert(id, self.function) == Some(self.function) {
            return;
        }
        let function = &self.unit.globals[id];
        let name = self.quote(function.name);
        let types = &self.unit.types;
        let signature = function.library.and(types.signature(function.ty));
        if signature.is_some_and(|it| !types.compatible(it.result, Type::INT) || it.variadic) {
            let message = format!("incompatible implicit declaration of built-in function {name}");
            self.warn(Warning::BuiltinDeclarationMismatch, loc, message);
        } else if is_first && signature.is_none() {
            self.warn(Warning::NestedExterns, loc, format!("nested extern declaration of {name}"));
        }
    }

    fn check_useless_promise(&mut self, declaration: &Declaration) {
        let flags = declaration.attributes.flags;
        if flags.intersects(GlobalFlags::CONST | GlobalFlags::PURE)
            && self.unit.types.signature(declaration.ty).is_some_and(|it| self.unit.types.is_void(it.result))
        {
            let name = if flags.contains(GlobalFlags::CONST) { "const" } else { "pure" };
            self.warn(Warning::Attributes, declaration.loc, format!("'{name}' attribute on function returning 'void'"));
        }
    }

    fn check_main(&mut self, signature: Signature, is_static: bool, loc: Loc) {
        let types = &self.unit.types;
        let is_int = |ty: Type| types.kind(ty) == TypeKind::Int(IntKind::Int);
        let is_list = |ty: Type| {
            let character = types.pointee(ty).and_then(|ty| types.pointee(ty));
            character.is_some_and(|ty| types.kind(ty) == TypeKind::Int(IntKind::Char))
        };
        let parameters = types.parameters(signature);
        let faults = [
            (!is_int(signature.result), "return type of 'main' is not 'int'"),
            (parameters.first().is_some_and(|&ty| !is_int(ty)), "first argument of 'main' should be 'int'"),
            (parameters.get(1).is_some_and(|&ty| !is_list(ty)), "second argument of 'main' should be 'char **'"),
            (
                parameters.get(2).is_some_and(|&ty| !is_list(ty)),
                "third argument of 'main' should probably be 'char **'",
            ),
            (matches!(parameters.len(), 1 | 4..), "'main' takes only zero or two arguments"),
            (signature.variadic, "'main' declared as variadic function"),
            (is_static, "'main' is normally a non-static function"),
        ];
        for (is_present, message) in faults {
            if is_present {
                self.warn(Warning::Main, loc, message);
            }
        }
    }

    /// For a function without a body, or an object with linkage. `earlier` has the same name.
    pub fn check_linked(
        &mut self,
        declaration: &Declaration,
        name: Name,
        earlier: Option<GlobalId>,
        initialized: bool,
    ) {
        let loc = declaration.loc;
        let is_function = self.unit.types.class(declaration.ty) == Class::Function;
        if self.function.is_some() && self.wants(Warning::NestedExterns) {
            self.warn(Warning::NestedExterns, loc, format!("nested extern declaration of {}", self.quote(name)));
        }
        if !is_function && declaration.storage != Storage::Static && self.pp.names.get(name) == "main" {
            self.warn(Warning::Main, loc, "'main' is usually a function");
        }

        if self.function.is_some() && !is_function && earlier.is_none() {
            self.notes.inner_externs.insert(name);
        }
        self.check_useless_promise(declaration);

        let Some(earlier) = earlier.filter(|_| self.wants(Warning::RedundantDecls)) else { return };
        let earlier = &self.unit.globals[earlier];
        let was_only_declared = matches!(earlier.definition, Definition::None);
        let defines = initialized || was_only_declared && declaration.storage != Storage::Extern;
        if is_function || !defines {
            let previous = earlier.loc;
            self.warn(Warning::RedundantDecls, loc, format!("redundant redeclaration of {}", self.quote(name)));
            self.note(previous, format!("previous declaration of {} was here", self.quote(name)));
        }
    }
}
