//! The beginning and the end of a function definition.

use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};

use super::parts::scopes::{Binding, Entity, Space};
use super::state::Checker;
use super::syntax::Declaration;
use crate::tree::{ExprId, ExprKind, Local, LocalFlags, StmtKind};
use crate::types::{LocalId, Signature, Type};
use crate::unit::{Global, Linkage, Toplevel};

/// What a list of parameters declared, kept in case a body follows.
#[derive(Default)]
pub struct Prototype {
    pub parameters: Vec<LocalId>,
    pub bindings: Vec<Binding>,
    /// The lengths of arrays in the parameters' types, which the body evaluates first.
    pub sizes: Vec<ExprId>,
    /// The names of an old-style definition.
    pub identifiers: Vec<(Name, Loc)>,
    /// Where a `[*]` is.
    pub unspecified_length: Option<Loc>,
}

impl Prototype {
    pub fn clear(&mut self) {
        self.parameters.clear();
        self.bindings.clear();
        self.sizes.clear();
        self.identifiers.clear();
        self.unspecified_length = None;
    }
}

impl Checker<'_> {
    /// Declares the function and opens the scope of its parameters.
    pub fn begin_function(&mut self, declaration: &mut Declaration, name: Name, prototype: &Prototype) {
        let loc = declaration.loc;
        let signature = self.unit.types.signature(declaration.ty).expect("only functions have bodies");
        if !self.unit.types.is_complete(signature.result) && !self.unit.types.is_void(signature.result) {
            self.error(loc, "return type is an incomplete type");
        }
        if let Some(loc) = prototype.unspecified_length {
            self.error(loc, "'[*]' not allowed in other than function prototype scope");
        }

        if !signature.prototyped {
            declaration.ty = self.prevailing_prototype(name, declaration.ty).unwrap_or(declaration.ty);
        }
        self.check_specifiers(declaration, name);
        let id = self.define_function(declaration, name);
        let id =
            id.unwrap_or_else(|| self.unit.globals.push(Global::new(Some(name), declaration.ty, loc, Linkage::None)));
        self.function.begin(id);
        self.body.function = id;
        self.options.enter_function(&mut self.unit.globals[id], self.history.take_pragmas(id));
        if self.pragmas.accesses_float_environment() {
            self.options.access_float_environment(&mut self.unit.globals[id]);
        }

        self.scopes.open();
        for binding in &prototype.bindings {
            self.scopes.bind(binding.name, binding.entity, binding.loc).deprecated = binding.deprecated;
        }
        self.body.parameters.extend_from_slice(&prototype.parameters);
        for &size in &prototype.sizes {
            self.function.sizes.push(size);
        }
    }

    /// `#pragma STDC FENV_ACCESS`. In a block, `ON` holds for the whole function, which is the safe side.
    pub fn set_float_environment_access(&mut self, is_on: bool, is_in_block: bool) {
        match self.function.id().filter(|_| is_in_block) {
            Some(id) if is_on => self.options.access_float_environment(&mut self.unit.globals[id]),
            Some(_) => {}
            None => self.pragmas.set_float_environment_access(is_on),
        }
    }

    pub fn current_signature(&self) -> Option<Signature> {
        self.unit.types.signature(self.unit.globals[self.function.id()?].ty)
    }

    /// Matches the names of an old-style definition with the declarations that followed them.
    pub fn match_old_style_parameters(&mut self, identifiers: &[(Name, Loc)], loc: Loc) {
        let signature = self.current_signature().expect("a function is being defined");
        if signature.prototyped && self.unit.types.parameters(signature).len() != identifiers.len() {
            self.error(loc, "number of arguments doesn't match prototype");
        }
        let mut listed = Vec::with_capacity(identifiers.len());
        for (index, &(name, loc)) in identifiers.iter().enumerate() {
            let local = match self.scopes.find_here(name, Space::Ordinary).map(|binding| binding.entity) {
                Some(Entity::Local(local)) => local,
                _ => {
                    self.warn_implicit_int(loc, format!("type of {} defaults to 'int'", self.quote(name)));
                    self.declare_parameter(&mut Declaration { name: Some(name), ..Declaration::new(Type::INT, loc) })
                }
            };
            listed.push((local, loc));
            let ty = self.body[local].ty.unqualified();
            let promoted = self.unit.types.promoted_argument(ty);
            let passed = self.unit.types.parameters(signature).get(index).copied().unwrap_or(promoted);
            if !self.unit.types.compatible(passed, ty) && !self.unit.types.compatible(passed, promoted) {
                self.error(self.body[local].loc, format!("argument {} doesn't match prototype", self.quote(name)));
            }
            let incoming = self.receive(local, passed);
            self.body.parameters.push(incoming);
        }

        self.check_listed_once(listed);
        if !signature.prototyped {
            let passed = self.body.parameters.iter().map(|&local| self.body[local].ty.unqualified()).collect();
            self.history.define_old_style(self.body.function, passed);
        }
    }

    fn check_listed_once(&mut self, mut listed: Vec<(LocalId, Loc)>) {
        listed.sort_unstable();
        for &[(earlier, _), (local, loc)] in listed.array_windows() {
            if local == earlier {
                self.error(loc, format!("multiple parameters named {}", self.quote(self.body[local].name)));
            }
        }

        for binding in self.scopes.innermost().to_vec() {
            if let Entity::Local(local) = binding.entity
                && listed.binary_search_by_key(&local, |&(local, _)| local).is_err()
            {
                let name = self.quote(binding.name);
                self.error(binding.loc, format!("declaration for parameter {name} but no such parameter"));
            }
        }
    }

    /// The parameter that brings in `local` as a value of type `passed`.
    fn receive(&mut self, local: LocalId, passed: Type) -> LocalId {
        let Local { ty, loc, .. } = self.body[local];
        if self.unit.types.compatible(ty.unqualified(), passed) || !self.unit.types.class(passed).is_real() {
            return local;
        }
        let incoming = self.body.new_local(None, passed, loc, LocalFlags::PARAMETER);
        self.body.locals[local].flags = (self.body[local].flags - LocalFlags::PARAMETER) | LocalFlags::MAYBE_UNUSED;
        self.emit(StmtKind::Declare { local, initializer: None }, loc);
        let target = self.body.local_place(local, loc);
        let value = self.body.local_value(incoming, loc);
        let value = self.convert(value, ty.unqualified());
        let assignment = self.body.effect(ExprKind::Assign { target, value }, ty.unqualified(), loc, &[]);
        self.emit(StmtKind::Expr(assignment), loc);
        incoming
    }

    pub fn warn_implicit_int(&mut self, loc: Loc, message: String) {
        if self.since(Standard::C23) {
            self.error(loc, message);
        } else if self.since(Standard::C99) || self.pp.diagnostics.requested(Warning::ImplicitInt) {
            self.warn(Warning::ImplicitInt, loc, message);
        }
    }

    /// At the opening brace of the body.
    pub fn begin_body(&mut self) {
        for index in 0..self.body.parameters.len() {
            let Local { name, ty, loc, .. } = self.body[self.body.parameters[index]];
            if !self.unit.types.is_complete(ty) {
                self.error(loc, format!("parameter {} ({}) has incomplete type", index + 1, self.quote(name)));
            }
        }
        self.flush_pending_sizes();
        self.body.preamble = self.function.blocks.statement_count();
    }

    /// At the closing brace of the body.
    pub fn finish_function(&mut self, end: Loc) {
        let global = &self.unit.globals[self.body.function];
        let returns_int =
            self.current_signature().is_some_and(|signature| self.unit.types.compatible(signature.result, Type::INT));
        if returns_int
            && global.linkage == Linkage::External
            && global.name.is_some_and(|name| self.text(name) == "main")
        {
            let zero = self.body.constant(0, Type::INT, end);
            self.emit(StmtKind::Return(Some(zero)), end);
        }
        self.body.statements = self.function.blocks.close_outermost(&mut self.body);
        self.body.end = end;
        self.body.references.sort_unstable();
        self.body.references.dedup();

        self.function.labels.check(&self.body, self.pp);
        self.function.usage.warn_of_unused(&self.body, &self.unit.types, self.pp);
        self.options.leave_function();

        self.unit.functions.push(self.body.function);
        self.unit.order.push(Toplevel::Global(self.body.function));
        self.reach.add_body(&self.body, &mut self.unit, &self.options, self.pp);
    }

    /// Forgets all that belonged to the external declaration that has just ended, well or badly.
    pub fn end_external_declaration(&mut self) {
        if self.function.is_open() {
            self.options.leave_function();
        }
        self.scopes.close_to(0);
        self.body.clear();
        self.function.clear();
    }
}
