//! The directives that declare something: `threadprivate`, and `declare` with `reduction` or `target`.

use cranelift_entity::EntityRef;
use weft_base::Loc;
use weft_pp::{Name, Token, TokenKind};

use crate::check::{Entity, Space};
use crate::openmp::clauses::{CustomReduction, Roles};
use crate::openmp::directive::Directive;
use crate::openmp::reductions::is_predefined;
use crate::openmp::state::{DeclaredReduction, DeviceStart};
use crate::openmp::vocabulary::Construct;
use crate::parser::state::{Parsed, Parser, Stop};
use crate::tree::{LocalFlags, StmtId, StmtKind};
use crate::types::{Class, LocalId, Type};
use crate::unit::{Definition, GlobalFlags, GlobalId, Target};

impl Parser<'_> {
    pub(super) fn declarative_directive(&mut self, construct: Construct, loc: Loc) -> Parsed<()> {
        match construct {
            Construct::Threadprivate => self.parenthesized(|this| this.list(Self::thread_private_variable)),
            Construct::DeclareReduction => self.declare_reduction(loc),
            Construct::DeclareTarget => self.declare_target(loc),
            Construct::EndDeclareTarget => self.end_declare_target(loc),
            _ => Ok(()),
        }
    }

    /// At the end of the unit.
    pub fn finish_openmp(&mut self) {
        if let Some(start) = self.openmp.device_starts.last() {
            self.check.core.error(start.loc, "'#pragma omp declare target' without '#pragma omp end declare target'");
        }
        if self.check.core.pp.diagnostics.error_count() == 0 {
            self.builder(Loc::NONE).define_variants();
        }
    }

    /// The global that the current identifier names. This is not a use of it.
    fn declared_global(&mut self) -> Parsed<GlobalId> {
        let (name, loc) = self.expect_identifier()?;
        let quoted = self.check.core.quote(name);
        match self.check.scopes.find(name, Space::Ordinary).map(|binding| binding.entity) {
            Some(Entity::Global(global)) => Ok(global),
            Some(Entity::Broken) => Err(Stop),
            Some(_) => self.refuse(loc, format!("{quoted} is not a variable with static storage")),
            None => self.refuse(loc, format!("{quoted} undeclared")),
        }
    }

    fn thread_private_variable(&mut self) -> Parsed<()> {
        let id = self.declared_global()?;
        let core = &mut self.check.core;
        let global = &core.unit.globals[id];
        let problem = if core.unit.is_function(id) {
            "is not a variable"
        } else if !global.flags.contains(GlobalFlags::THREAD_LOCAL) && core.is_mentioned(id) {
            "declared 'threadprivate' after first use"
        } else {
            core.unit.globals[id].flags |= GlobalFlags::THREAD_LOCAL | GlobalFlags::THREAD_PRIVATE;
            return Ok(());
        };
        let name = core.quote(global.name);
        self.refuse(self.previous, format!("{name} {problem}"))
    }

    /// The tokens up to the parenthesis that closes the open one.
    fn enclosed_tokens(&mut self) -> Parsed<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0;
        while depth > 0 || !self.at(TokenKind::RParen) {
            match self.token.kind {
                TokenKind::LParen => depth += 1,
                TokenKind::RParen => depth -= 1,
                TokenKind::Eof => return self.expected("')'"),
                _ => {}
            }
            tokens.push(self.token);
            self.advance();
        }
        Ok(tokens)
    }

    fn declare_target(&mut self, loc: Loc) -> Parsed<()> {
        if self.at(TokenKind::Eof) {
            let globals = self.check.core.unit.globals.len();
            let bindings = self.check.scopes.all().len();
            self.openmp.device_starts.push(DeviceStart { globals, bindings, loc });
        } else if self.at(TokenKind::LParen) {
            self.device_list()?;
        }

        while !self.at(TokenKind::Eof) {
            self.eat(TokenKind::Comma);
            let (name, _) = self.clause_name(&[Construct::DeclareTarget], "declare target")?;
            if name == "device_type" {
                self.parenthesized(|this| this.choice(&name, &[("any", ()), ("host", ()), ("nohost", ())]))?;
            } else {
                self.device_list()?;
            }
        }
        Ok(())
    }

    fn device_list(&mut self) -> Parsed<()> {
        self.parenthesized(|this| {
            this.list(|this| {
                let global = this.declared_global()?;
                this.put_on_device(vec![global]);
                Ok(())
            })
        })
    }

    fn end_declare_target(&mut self, loc: Loc) -> Parsed<()> {
        let Some(start) = self.openmp.device_starts.pop() else {
            return self.refuse(loc, "'#pragma omp end declare target' without '#pragma omp declare target'");
        };
        let mut declared: Vec<GlobalId> =
            (start.globals..self.check.core.unit.globals.len()).map(GlobalId::new).collect();
        for binding in self.check.scopes.all().iter().skip(start.bindings) {
            if let Entity::Global(global) = binding.entity {
                declared.push(global);
            }
        }
        self.put_on_device(declared);
        Ok(())
    }

    /// These globals, and those that their initializers point to.
    fn put_on_device(&mut self, mut worklist: Vec<GlobalId>) {
        while let Some(global) = worklist.pop() {
            if self.openmp.on_device.insert(global)
                && let Definition::Data(data) = &self.check.core.unit.globals[global].definition
            {
                for relocation in &data.relocations {
                    if let Target::Global(target) = relocation.target {
                        worklist.push(target);
                    }
                }
            }
        }
    }

    /// `(operator : types : combiner) initializer(expression)`.
    fn declare_reduction(&mut self, loc: Loc) -> Parsed<()> {
        self.expect(TokenKind::LParen)?;
        let operator = self.reduction_operator()?;
        self.expect(TokenKind::Colon)?;
        let mut types = Vec::new();
        self.list(|this| this.type_name().map(|ty| types.push(ty)))?;
        self.expect(TokenKind::Colon)?;
        let combiner = self.enclosed_tokens()?;
        self.advance();

        let mut initializer = None;
        if !self.at(TokenKind::Eof) {
            self.eat(TokenKind::Comma);
            self.choice("declare reduction", &[("initializer", ())])?;
            initializer = Some(self.parenthesized(Self::enclosed_tokens)?);
        }
        let meanings = self.meanings_of(combiner.iter().chain(initializer.iter().flatten()));

        for ty in types {
            self.check_reduction_type(&operator, ty, loc)?;
            let key = self.check.core.pp.names.intern(&format!("reduction {}", self.openmp.reductions.len()));
            self.check.scopes.bind(key, Entity::Broken, loc);
            self.openmp.reductions.push(DeclaredReduction {
                operator: operator.clone(),
                ty,
                key,
                combiner: combiner.clone(),
                initializer: initializer.clone(),
                meanings: meanings.clone(),
            });
        }
        Ok(())
    }

    fn meanings_of<'t>(&mut self, tokens: impl Iterator<Item = &'t Token>) -> Vec<(Name, Entity)> {
        let mut meanings = Vec::new();
        for name in tokens.filter_map(|token| token.ident()) {
            for space in [Space::Ordinary, Space::Tag] {
                meanings.extend(self.check.scopes.find(name, space).map(|binding| (name, binding.entity)));
            }
        }
        for &(_, entity) in &meanings {
            // A function is not unused because the reduction is.
            if let Entity::Global(global) = entity
                && self.check.core.unit.is_function(global)
            {
                self.check.core.unit.globals[global].flags |= GlobalFlags::UNUSED;
            }
        }
        meanings
    }

    fn check_reduction_type(&mut self, operator: &str, ty: Type, loc: Loc) -> Parsed<()> {
        let types = &self.check.core.unit.types;
        let class = types.class(ty);
        let is_rival = |other: &DeclaredReduction| {
            other.operator == operator
                && types.compatible(other.ty, ty)
                && self.check.scopes.find_here(other.key, Space::Ordinary).is_some()
        };
        let problem = if matches!(class, Class::Array | Class::Function | Class::Void) || !ty.qualifiers().is_empty() {
            "cannot be declared for"
        } else if is_predefined(operator, class) || self.openmp.reductions.iter().any(is_rival) {
            "is already declared for"
        } else {
            return Ok(());
        };
        self.refuse(loc, format!("the reduction '{operator}' {problem} {}", self.check.core.show(ty)))
    }

    /// Parses the code of each declared reduction that the directive uses.
    pub(super) fn instantiate_reductions(&mut self, directive: &mut Directive) -> Parsed<()> {
        for item in directive.clauses.items.iter_mut().filter(|item| item.roles.contains(Roles::REDUCTION)) {
            let loc = item.variable.loc;
            let name = self.check.core.quote(item.variable.name);
            let mut builder = self.builder(loc);
            let ty = builder.reduced_type(item);
            let whole = builder.object_type(item.variable.object);
            let reduction = item.reduction.as_mut().expect("the variable is in a reduction clause");

            let types = &self.check.core.unit.types;
            if ty.is_const() || !types.is_complete(ty) || reduction.section.is_none() && !types.is_complete(whole) {
                return self.refuse(loc, format!("{name} in a reduction is 'const' or has an incomplete type"));
            }
            if types.class(ty) == Class::Integer && types.integer(ty).is_none() {
                return self.refuse(loc, format!("a reduction of {} is not supported", self.check.core.show(ty)));
            }
            if is_predefined(&reduction.operator, types.class(ty)) {
                continue;
            }
            let fits = |it: &&DeclaredReduction| {
                it.operator == reduction.operator
                    && types.compatible(it.ty, ty.unqualified())
                    && self.check.scopes.find(it.key, Space::Ordinary).is_some()
            };
            let Some(declared) = self.openmp.reductions.iter().rfind(fits).cloned() else {
                return self.refuse(loc, format!("no reduction '{}' is declared for {name}", reduction.operator));
            };

            let depth = self.check.scopes.depth();
            self.check.scopes.open();
            let custom = self.instantiate(&declared, loc);
            self.check.scopes.close_to(depth);
            reduction.custom = Some(custom?);
        }
        Ok(())
    }

    fn instantiate(&mut self, declared: &DeclaredReduction, loc: Loc) -> Parsed<CustomReduction> {
        for &(name, entity) in &declared.meanings {
            self.check.scopes.bind(name, entity, loc);
        }

        let [omp_out, omp_in] = ["omp_out", "omp_in"].map(|name| self.special_variable(name, declared.ty, loc));
        let combiner = self.parse_line(&declared.combiner, |this| this.block(Self::evaluated_expression))?;

        let [omp_priv, omp_orig] = ["omp_priv", "omp_orig"].map(|name| self.special_variable(name, declared.ty, loc));
        let mut initializer = None;
        let mut reads_original = false;
        if let Some(tokens) = &declared.initializer {
            initializer = Some(self.parse_line(tokens, |this| this.reduction_initializer(omp_priv))?);
            reads_original = tokens.iter().any(|&token| self.spelled(token) == "omp_orig");
        }
        Ok(CustomReduction { omp_out, omp_in, combiner, omp_priv, omp_orig, initializer, reads_original })
    }

    fn special_variable(&mut self, name: &str, ty: Type, loc: Loc) -> LocalId {
        let name = self.check.core.pp.names.intern(name);
        let local = self.check.core.body.new_local(Some(name), ty, loc, LocalFlags::MAYBE_UNUSED);
        self.check.scopes.bind(name, Entity::Local(local), loc);
        local
    }

    fn evaluated_expression(&mut self) -> Parsed<()> {
        let loc = self.token.loc;
        let expression = self.expression()?;
        let value = self.check.expressions().value(expression);
        self.builder(loc).evaluate(value);
        Ok(())
    }

    /// `omp_priv = initializer`, or a call.
    fn reduction_initializer(&mut self, omp_priv: LocalId) -> Parsed<StmtId> {
        if self.spelled(self.token) != "omp_priv" || self.peek().kind != TokenKind::Eq {
            return self.block(Self::evaluated_expression);
        }
        let loc = self.advance();
        self.advance();
        self.block(|this| {
            let ty = this.check.core.body[omp_priv].ty;
            let elements = this.object_initializer(ty, false, None)?;
            let (_, initializer) = this.check.objects().finish_automatic(elements, loc);

            let mut builder = this.builder(loc);
            let local = builder.temporary(ty);
            builder.emit(StmtKind::Declare { local, initializer: Some(initializer) });
            let [target, source] = [omp_priv, local].map(|local| builder.place(local));
            builder.copy(target, source);
            Ok(())
        })
    }
}
