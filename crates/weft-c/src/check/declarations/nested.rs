//! The names of nested functions.

use weft_pp::Name;

use super::layer::Declarations;
use crate::check::parts::scopes::{Entity, Space};
use crate::check::syntax::{Declaration, Storage};
use crate::tree::{LocalFlags, NestedFunction, StmtKind};
use crate::types::Type;
use crate::unit::{Definition, Details, Global, GlobalId, Linkage};

impl Declarations<'_, '_> {
    /// For a definition in a block, and for a declaration with `auto` that comes before it.
    pub fn declare_nested_function(&mut self, declaration: &Declaration, name: Name) -> GlobalId {
        let id = match self.earlier_nested_function(declaration, name) {
            Some(id) => id,
            None => self.new_nested_function(declaration, name),
        };

        if declaration.storage == Storage::Extern {
            self.core.error(declaration.loc, format!("nested function {} declared 'extern'", self.core.quote(name)));
        }
        if let Some(rare) = &declaration.attributes.rare
            && let Some(attribute) = attribute_of_outer_functions(&rare.details)
        {
            self.core.error(declaration.loc, format!("attribute '{attribute}' on a nested function is not supported"));
        }
        self.globals().apply_attributes(id, declaration);
        id
    }

    /// The one of this block that the declaration agrees with. Any other meaning that the name has here is reported.
    fn earlier_nested_function(&mut self, declaration: &Declaration, name: Name) -> Option<GlobalId> {
        let loc = declaration.loc;
        let earlier = self.scopes.find_here(name, Space::Ordinary)?;
        match earlier.entity {
            Entity::Global(id) if self.core.body.nested.contains_key(&id) => {
                let old = self.core.unit.globals[id].ty;
                if self.core.unit.types.compatible(old, declaration.ty) {
                    self.core.unit.globals[id].ty = self.core.unit.types.composite(declaration.ty, old);
                    return Some(id);
                }
                self.core.redeclared(name, earlier.loc, loc, "conflicting types for");
                self.core.unit.globals[id].definition = Definition::Function;
            }
            Entity::Global(id) if self.core.unit.is_function(id) => {
                let message = format!("static declaration of {} follows non-static declaration", self.core.quote(name));
                self.core.error(loc, message);
                self.core.note_previous(name, earlier.loc);
            }
            Entity::Broken => {}
            _ => self.core.different_kind(name, earlier.loc, loc),
        }
        None
    }

    fn new_nested_function(&mut self, declaration: &Declaration, name: Name) -> GlobalId {
        let loc = declaration.loc;
        let id = self.core.unit.globals.push(Global::new(Some(name), declaration.ty, loc, Linkage::None));
        self.scopes.declare(name, Entity::Global(id), &declaration.attributes, loc);

        let body = &mut self.core.body;
        let frame = body.new_local(None, Type::VOID_POINTER, loc, LocalFlags::HANDLE);
        let trampoline = body.new_local(None, Type::VOID_POINTER, loc, LocalFlags::HANDLE);
        body.nested.insert(id, NestedFunction { frame, trampoline, has_frame: false, has_trampoline: false });
        id
    }

    /// At the end of a function that has nested ones.
    pub(super) fn finish_nested_functions(&mut self) {
        let mut functions: Vec<GlobalId> = self.core.body.nested.keys().copied().collect();
        functions.sort_unstable();
        for id in functions {
            let Global { name, loc, ref definition, .. } = self.core.unit.globals[id];
            if matches!(definition, Definition::None) {
                self.core.error(loc, format!("nested function {} declared but never defined", self.core.quote(name)));
            }
        }

        // A frame is filled on entry, when such a variable has no address yet.
        for statement in self.core.body.stmts.keys() {
            if let StmtKind::Refer { local, .. } = self.core.body[statement].kind
                && self.core.body[local].flags.contains(LocalFlags::NONLOCAL)
            {
                let message = "a nested function that uses a variable of an OpenMP clause is not supported";
                self.core.error(self.core.body[statement].loc, message);
            }
        }
        self.core.body.settle_nested_functions(&self.core.unit.types);
    }
}

/// An attribute that has the function called from outside its scope.
fn attribute_of_outer_functions(details: &Details) -> Option<&'static str> {
    if details.constructor.is_some() {
        Some("constructor")
    } else if details.destructor.is_some() {
        Some("destructor")
    } else if !details.versions.is_empty() {
        Some("target_clones")
    } else {
        None
    }
}
