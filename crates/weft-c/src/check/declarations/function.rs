//! The beginning and the end of a function definition.

use std::ops::Range;

use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};

use super::layer::Declarations;
use crate::check::parts::pragmas::PragmaOptions;
use crate::check::parts::scopes::{Binding, Entity, Space};
use crate::check::syntax::Declaration;
use crate::check::warnings::flow::lacks_return;
use crate::tree::{ExprId, ExprKind, Local, LocalFlags, StmtKind};
use crate::types::{LocalId, Type};
use crate::unit::{Global, GlobalId, Linkage, Toplevel};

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
    /// All the variables that the list has made, those for lengths included.
    pub locals: Option<Range<LocalId>>,
}

impl Prototype {
    pub fn clear(&mut self) {
        self.parameters.clear();
        self.bindings.clear();
        self.sizes.clear();
        self.identifiers.clear();
        self.unspecified_length = None;
        self.locals = None;
    }
}

impl Declarations<'_, '_> {
    /// Declares the function and opens the scope of its parameters.
    pub fn begin_function(&mut self, declaration: &mut Declaration, name: Name, prototype: &Prototype) {
        let loc = declaration.loc;
        let signature = self.core.unit.types.signature(declaration.ty).expect("only functions have bodies");
        self.check_definable(declaration, prototype);

        let earlier = self.visible_global(name);
        self.core.lint().check_definition(declaration, name, earlier);
        if !signature.prototyped {
            declaration.ty = self.globals().prevailing_prototype(name, declaration.ty).unwrap_or(declaration.ty);
        }
        self.check_specifiers(declaration, name);
        let id = self.globals().define_function(declaration, name);
        let id = id.unwrap_or_else(|| {
            self.core.unit.globals.push(Global::new(Some(name), declaration.ty, loc, Linkage::None))
        });
        self.enter_function(id);
        let pragmas = self.core.history.take_pragmas(id);
        self.open_parameters(id, pragmas, prototype);
    }

    pub fn check_definable(&mut self, declaration: &Declaration, prototype: &Prototype) {
        let loc = declaration.loc;
        let signature = self.core.unit.types.signature(declaration.ty).expect("only functions have bodies");
        if !self.core.unit.types.is_complete(signature.result) && !self.core.unit.types.is_void(signature.result) {
            self.core.error(loc, "return type is an incomplete type");
        }
        if let Some(loc) = prototype.unspecified_length {
            self.core.error(loc, "'[*]' not allowed in other than function prototype scope");
        }
    }

    /// Settles the options of the function that is being defined, and opens the scope of its parameters.
    pub fn open_parameters(&mut self, id: GlobalId, pragmas: PragmaOptions, prototype: &Prototype) {
        self.core.options.enter_function(&mut self.core.unit.globals[id], pragmas);
        if self.pragmas.forbids_contraction() {
            self.core.options.forbid_contraction(&mut self.core.unit.globals[id]);
        }
        if self.pragmas.accesses_float_environment() {
            self.core.options.access_float_environment(&mut self.core.unit.globals[id]);
        }

        self.scopes.open();
        for binding in &prototype.bindings {
            if let Entity::Local(local) = binding.entity {
                let ty = self.core.body[local].ty;
                self.core.lint().check_shadowing(self.scopes, binding.name, ty, binding.loc);
            }
            self.scopes.bind(binding.name, binding.entity, binding.loc).deprecated = binding.deprecated;
        }
        self.core.body.parameters.extend_from_slice(&prototype.parameters);
        for &size in &prototype.sizes {
            self.core.function.sizes.push(size);
        }
    }

    /// Makes `id` the function whose body is being built.
    pub fn enter_function(&mut self, id: GlobalId) {
        self.core.function.begin(id);
        self.core.body.function = id;
        self.usage.forget_names();
    }

    /// Matches the names of an old-style definition with the declarations that followed them.
    pub fn match_old_style_parameters(&mut self, identifiers: &[(Name, Loc)], function: Loc) {
        let signature = self.core.current_signature().expect("a function is being defined");
        if signature.prototyped && self.core.unit.types.parameters(signature).len() != identifiers.len() {
            self.core.error(function, "number of arguments doesn't match prototype");
        }
        let mut listed = Vec::with_capacity(identifiers.len());
        for (index, &(name, loc)) in identifiers.iter().enumerate() {
            let local = match self.scopes.find_here(name, Space::Ordinary).map(|binding| binding.entity) {
                Some(Entity::Local(local)) => local,
                _ => {
                    let message = format!("type of {} defaults to 'int'", self.core.quote(name));
                    if self.core.since(Standard::C99) {
                        self.core.warn_implicit_int(function, message);
                    } else {
                        self.core.warn(Warning::MissingParameterType, function, message);
                    }
                    self.declare_parameter(&mut Declaration { name: Some(name), ..Declaration::new(Type::INT, loc) })
                }
            };
            listed.push((local, loc));
            let ty = self.core.body[local].ty.unqualified();
            let promoted = self.core.unit.types.promoted_argument(ty);
            let passed = self.core.unit.types.parameters(signature).get(index).copied().unwrap_or(promoted);
            if !self.core.unit.types.compatible(passed, ty) && !self.core.unit.types.compatible(passed, promoted) {
                self.core.error(
                    self.core.body[local].loc,
                    format!("argument {} doesn't match prototype", self.core.quote(name)),
                );
            }
            let incoming = self.receive(local, passed);
            self.core.body.parameters.push(incoming);
        }

        self.check_listed_once(listed);
        if let Some(id) = self.core.function.id().filter(|_| !signature.prototyped) {
            let passed =
                self.core.body.parameters.iter().map(|&local| self.core.body[local].ty.unqualified()).collect();
            self.core.history.define_old_style(id, passed);
        }
    }

    fn check_listed_once(&mut self, mut listed: Vec<(LocalId, Loc)>) {
        listed.sort_unstable();
        for &[(earlier, _), (local, loc)] in listed.array_windows() {
            if local == earlier {
                self.core
                    .error(loc, format!("multiple parameters named {}", self.core.quote(self.core.body[local].name)));
            }
        }

        for binding in self.scopes.innermost().to_vec() {
            if let Entity::Local(local) = binding.entity
                && listed.binary_search_by_key(&local, |&(local, _)| local).is_err()
            {
                let name = self.core.quote(binding.name);
                self.core.error(binding.loc, format!("declaration for parameter {name} but no such parameter"));
            }
        }
    }

    /// The parameter that brings in `local` as a value of type `passed`.
    fn receive(&mut self, local: LocalId, passed: Type) -> LocalId {
        let Local { ty, loc, .. } = self.core.body[local];
        if self.core.unit.types.compatible(ty.unqualified(), passed) || !self.core.unit.types.class(passed).is_real() {
            return local;
        }
        let incoming = self.core.body.new_local(None, passed, loc, LocalFlags::PARAMETER);
        self.core.body.locals[local].flags =
            (self.core.body[local].flags - LocalFlags::PARAMETER) | LocalFlags::MAYBE_UNUSED;
        self.statements().emit(StmtKind::Declare { local, initializer: None }, loc);
        let target = self.core.body.local_place(local, loc);
        let value = self.core.body.local_value(incoming, loc);
        let value = self.expressions().convert(value, ty.unqualified());
        let assignment = self.core.body.effect(ExprKind::Assign { target, value }, ty.unqualified(), loc, &[]);
        self.statements().emit(StmtKind::Expr(assignment), loc);
        incoming
    }

    /// At the opening brace of the body.
    pub fn begin_body(&mut self) {
        for index in 0..self.core.body.parameters.len() {
            let Local { name, ty, loc, .. } = self.core.body[self.core.body.parameters[index]];
            if !self.core.unit.types.is_complete(ty) {
                self.core
                    .error(loc, format!("parameter {} ({}) has incomplete type", index + 1, self.core.quote(name)));
            }
        }
        self.flush_pending_sizes();
        self.core.body.preamble = self.flow.blocks.statement_count();
    }

    /// At the closing brace of the body.
    pub fn finish_function(&mut self, end: Loc) {
        let global = &self.core.unit.globals[self.core.body.function];
        let returns_int = self
            .core
            .current_signature()
            .is_some_and(|signature| self.core.unit.types.compatible(signature.result, Type::INT));
        if returns_int
            && global.linkage == Linkage::External
            && global.name.is_some_and(|name| self.core.text(name) == "main")
        {
            let zero = self.core.body.constant(0, Type::INT, end);
            self.statements().emit(StmtKind::Return(Some(zero)), end);
        }
        self.core.body.statements = self.flow.blocks.close_outermost(&mut self.core.body);
        self.core.body.end = end;
        if !self.core.body.nested.is_empty() {
            self.finish_nested_functions();
        }
        self.core.body.settle_captures();
        self.core.body.references.sort_unstable();
        self.core.body.references.dedup();

        if self.core.wants(Warning::ReturnType) && lacks_return(&self.core.unit, &self.core.body) {
            self.core.warn(Warning::ReturnType, end, "no return statement in function returning non-void");
        }
        self.flow.labels.check(&self.core.body, self.core.pp);
        self.usage.warn_of_unused(&self.core.body, &self.core.unit.types, self.core.pp);
        self.core.options.leave_function();

        self.core.unit.functions.push(self.core.body.function);
        self.core.unit.order.push(Toplevel::Global(self.core.body.function));
        self.core.reach.add_body(&self.core.body, &mut self.core.unit, &self.core.options, self.core.pp);
    }

    /// Forgets all that belonged to the external declaration that has just ended, well or badly.
    pub fn end_external_declaration(&mut self) {
        if self.core.function.is_open() {
            self.core.options.leave_function();
            self.usage.forget_names();
            self.flow.clear();
        }
        self.usage.forget_variables();
        self.core.notes.forget_parameters();
        self.scopes.close_to(0);
        self.core.body.clear();
        self.core.function.clear();
    }
}
