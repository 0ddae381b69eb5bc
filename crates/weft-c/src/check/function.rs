//! The beginning and the end of a function definition.

use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};

use super::scope::{Binding, Entity, Space};
use super::state::Checker;
use super::syntax::Declaration;
use crate::tree::{ExprId, ExprKind, Local, LocalFlags, StmtKind};
use crate::types::{LocalId, Signature, Type};
use crate::unit::{Global, Linkage};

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
        let id = self.declare_function(declaration, name, true);
        let id =
            id.unwrap_or_else(|| self.unit.globals.push(Global::new(Some(name), declaration.ty, loc, Linkage::None)));
        (self.function.id, self.body.function) = (Some(id), id);
        self.adopt_function_options(id);
        self.function.undeclared.clear();
        self.scopes.open();
        for binding in &prototype.bindings {
            self.scopes.bind(binding.name, binding.entity, binding.loc).deprecated = binding.deprecated;
        }
        self.body.parameters.extend_from_slice(&prototype.parameters);
        self.pending_sizes.extend_from_slice(&prototype.sizes);
    }

    pub fn current_signature(&self) -> Option<Signature> {
        self.unit.types.signature(self.unit.globals[self.function.id?].ty)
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
            self.states[self.body.function].old_style = Some(passed);
        }
    }

    fn check_listed_once(&mut self, mut listed: Vec<(LocalId, Loc)>) {
        listed.sort_unstable();
        for pair in listed.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.error(pair[1].1, format!("multiple parameters named {}", self.quote(self.body[pair[1].0].name)));
        }
        for binding in self.scopes.innermost().to_vec() {
            if matches!(binding.entity, Entity::Local(local) if listed.binary_search_by_key(&local, |entry| entry.0).is_err())
            {
                self.error(
                    binding.loc,
                    format!("declaration for parameter {} but no such parameter", self.quote(binding.name)),
                );
            }
        }
    }

    /// The parameter that brings in `local` as a value of type `passed`.
    fn receive(&mut self, local: LocalId, passed: Type) -> LocalId {
        let Local { ty, loc, .. } = self.body[local];
        if self.unit.types.compatible(ty.unqualified(), passed) || !self.unit.types.class(passed).is_real() {
            return local;
        }
        let incoming = self.new_local(None, passed, loc, LocalFlags::PARAMETER);
        self.body.locals[local].flags = (self.body[local].flags - LocalFlags::PARAMETER) | LocalFlags::MAYBE_UNUSED;
        self.emit(StmtKind::Declare { local, initializer: None }, loc);
        let (target, value) = (self.local_place(local, loc), self.local_value(incoming, loc));
        let value = self.convert(value, ty.unqualified());
        let assignment = self.effect(ExprKind::Assign { target, value }, ty.unqualified(), loc, &[]);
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
        self.body.preamble = self.function.statements.len();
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
            let zero = self.constant(0, Type::INT, end);
            self.emit(StmtKind::Return(Some(zero)), end);
        }
        self.body.statements = self.body.stmt_lists.add(self.function.statements.drain(..));
        self.body.end = end;
        self.check_jumps();
        self.warn_unused_locals();
        self.options = self.unit_options.clone();
        self.deliver_body();
    }

    /// Forgets all that belonged to the external declaration that has just ended, well or badly.
    pub fn end_external_declaration(&mut self) {
        self.scopes.close_to(0);
        self.body.clear();
        self.pending_sizes.clear();
        self.function.usage.clear();
        if self.function.id.take().is_some() {
            self.options = self.unit_options.clone();
            let mut statements = std::mem::take(&mut self.function.statements);
            statements.clear();
            self.function = Default::default();
            self.function.statements = statements;
        }
    }
}
