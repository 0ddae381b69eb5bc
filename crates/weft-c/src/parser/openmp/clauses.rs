//! The clauses of a directive that does something at run time.

use weft_base::Loc;
use weft_pp::{TokenKind, Warning};

use crate::keyword::Keyword;
use crate::openmp::builder::Operand;
use crate::openmp::clauses::{Clauses, DefaultSharing, Dependence, Ordering, Reduction, Roles, Schedule, SinkTerm};
use crate::openmp::directive::Directive;
use crate::openmp::vocabulary::Construct;
use crate::parser::state::{Parsed, Parser, Stop};
use crate::tree::ExprId;
use crate::types::{Class, Type};

/// The clauses that may come more than once.
const REPEATABLE: &str = "if private firstprivate lastprivate shared linear reduction copyin copyprivate depend map to \
                          from aligned nontemporal is_device_ptr use_device_ptr use_device_addr defaultmap";

/// Of each group, a directive may have only one.
const EXCLUSIVE: [&str; 5] = [
    "read write update capture",
    "seq_cst acq_rel acquire release relaxed",
    "grainsize num_tasks",
    "copyprivate nowait",
    "reduction nogroup",
];

const WITHOUT_ARGUMENTS: &str = "nowait untied mergeable nogroup threads simd read write update capture seq_cst acq_rel \
                                 acquire release relaxed parallel for sections taskgroup";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

impl Parser<'_> {
    pub(super) fn clauses(&mut self, directive: &mut Directive, directive_name: &str) -> Parsed<()> {
        let clauses = &mut directive.clauses;
        if directive.constructs == [Construct::Critical] && self.at(TokenKind::LParen) {
            let (name, _) = self.parenthesized(Self::expect_identifier)?;
            clauses.critical_name = Some(name);
        } else if directive.constructs == [Construct::Flush] && self.at(TokenKind::LParen) {
            // All variables are flushed, which includes these.
            self.parenthesized(Self::variables)?;
        }

        while !self.at(TokenKind::Eof) {
            self.eat(TokenKind::Comma);
            let (name, loc) = self.clause_name(&directive.constructs, directive_name)?;
            self.check_compatible(clauses, &name, loc)?;
            if name == "ordered" && !self.at(TokenKind::LParen) {
                clauses.ordering = Ordering::Regions;
            } else if !is_among(WITHOUT_ARGUMENTS, &name) {
                self.parenthesized(|this| this.openmp_clause(clauses, &name, &directive.constructs))?;
            }
            clauses.names.push(name);
        }

        if clauses.is_reproducible {
            clauses.schedule = Schedule::Static;
        }
        if matches!(clauses.ordering, Ordering::Doacross(count) if count < clauses.collapse.unwrap_or(1)) {
            return self.refuse(directive.loc, "'ordered' clause parameter is less than 'collapse'");
        }
        if clauses.has("ordered") && directive.constructs.contains(&Construct::Distribute) {
            return self.refuse(directive.loc, format!("'ordered' is not valid for '#pragma omp {directive_name}'"));
        }
        Ok(())
    }

    pub(super) fn clause_name(&mut self, constructs: &[Construct], directive: &str) -> Parsed<(String, Loc)> {
        let loc = self.token.loc;
        let name = self.word("an OpenMP clause")?;
        if constructs.iter().any(|construct| construct.takes(&name)) {
            Ok((name, loc))
        } else if Construct::any_takes(&name) {
            self.refuse(loc, format!("'{name}' is not valid for '#pragma omp {directive}'"))
        } else {
            self.refuse(loc, format!("the OpenMP clause '{name}' is not supported"))
        }
    }

    fn check_compatible(&mut self, clauses: &Clauses, name: &str, loc: Loc) -> Parsed<()> {
        if clauses.has(name) && !is_among(REPEATABLE, name) {
            return self.refuse(loc, format!("too many '{name}' clauses"));
        }
        let mut rivals = EXCLUSIVE.iter().filter(|group| is_among(group, name)).flat_map(|group| group.split(' '));
        match rivals.find(|&rival| rival != name && clauses.has(rival)) {
            Some(rival) => self.refuse(loc, format!("'{name}' may not be used together with '{rival}'")),
            None => Ok(()),
        }
    }

    /// An identifier or a keyword.
    pub(super) fn word(&mut self, what: &str) -> Parsed<String> {
        if !self.at(TokenKind::Ident) {
            return self.expected(what);
        }
        let word = self.spelled(self.token);
        self.advance();
        Ok(word)
    }

    /// One of the words that a clause has a meaning for.
    pub(super) fn choice<T: Copy>(&mut self, clause: &str, choices: &[(&str, T)]) -> Parsed<T> {
        let loc = self.token.loc;
        let word = self.word("identifier")?;
        match choices.iter().find(|(name, _)| *name == word) {
            Some(&(_, meaning)) => Ok(meaning),
            None => self.refuse(loc, format!("'{word}' in the OpenMP clause '{clause}' is not supported")),
        }
    }

    /// Passes over `word:` or `word,` where a list of variables or an expression could begin, if it is one of `harmless`.
    fn skip_modifiers(&mut self, clause: &str, harmless: &str, refused: &str) -> Parsed<()> {
        while self.at(TokenKind::Ident) && matches!(self.peek().kind, TokenKind::Colon | TokenKind::Comma) {
            let word = self.spelled(self.token);
            if is_among(refused, &word) && self.peek().kind == TokenKind::Colon {
                return self.choice(clause, &[]);
            } else if !is_among(harmless, &word) {
                break;
            }
            self.advance();
            self.advance();
        }
        Ok(())
    }

    fn openmp_clause(&mut self, clauses: &mut Clauses, name: &str, constructs: &[Construct]) -> Parsed<()> {
        match name {
            "shared" => self.data_clause(clauses, Roles::SHARED)?,
            "private" => self.data_clause(clauses, Roles::PRIVATE)?,
            "firstprivate" => self.data_clause(clauses, Roles::FIRST_PRIVATE)?,
            "lastprivate" => {
                self.skip_modifiers(name, "", "conditional")?;
                self.data_clause(clauses, Roles::LAST_PRIVATE)?;
            }
            "copyin" => self.data_clause(clauses, Roles::COPY_IN)?,
            "copyprivate" => self.data_clause(clauses, Roles::COPY_PRIVATE)?,
            "is_device_ptr" => self.data_clause(clauses, Roles::POINTS_TO_MAPPED)?,
            "linear" => self.linear_clause(clauses)?,
            "reduction" => self.reduction_clause(clauses)?,
            "map" | "to" | "from" | "use_device_ptr" | "use_device_addr" => self.map_clause(clauses, name)?,
            "default" => {
                use DefaultSharing::{Copied, None, Shared};
                let choices = [("shared", Shared), ("none", None), ("firstprivate", Copied), ("private", Copied)];
                clauses.default = Some(self.choice(name, &choices)?);
            }
            "defaultmap" => {
                self.choice(name, &[("tofrom", ())])?;
                if self.eat(TokenKind::Colon) {
                    self.choice(name, &[("scalar", ())])?;
                }
                clauses.maps_scalars = true;
            }
            "if" => self.if_clause(clauses, constructs)?,
            "final" => {
                let value = self.truth_value()?;
                clauses.values.push((name.to_owned(), value));
            }
            "schedule" | "dist_schedule" => self.schedule_clause(clauses, name)?,
            "collapse" => clauses.collapse = Some(self.positive_constant(name)?),
            "ordered" => clauses.ordering = Ordering::Doacross(self.positive_constant(name)?),
            "safelen" => clauses.safe_length = Some(self.positive_constant(name)?),
            "depend" if constructs == [Construct::Ordered] => self.doacross_clause(clauses)?,
            "depend" => self.depend_clause(clauses)?,
            "proc_bind" => {
                let policy: u64 = self.choice(name, &[("master", 2), ("primary", 2), ("close", 3), ("spread", 4)])?;
                let policy = policy.value(&mut self.builder(self.previous));
                clauses.values.push((name.to_owned(), policy));
            }
            "bind" => {
                let choices =
                    [("thread", Construct::Loop), ("parallel", Construct::For), ("teams", Construct::Distribute)];
                clauses.binding = Some(self.choice(name, &choices)?);
            }
            "order" => {
                clauses.is_reproducible = self.spelled(self.token) != "unconstrained";
                self.skip_modifiers(name, "reproducible unconstrained", "")?;
                self.choice(name, &[("concurrent", ())])?;
            }
            "filter" => {
                // Each thread evaluates it, even those that the same directive starts.
                let filter = self.integer_expression()?;
                clauses.values.push((name.to_owned(), filter));
            }
            "simdlen" => {
                self.positive_constant(name)?;
            }
            "aligned" | "nontemporal" => {
                self.variables()?;
                if name == "aligned" && self.eat(TokenKind::Colon) {
                    self.positive_constant(name)?;
                }
            }
            _ => self.number_clause(clauses, name)?,
        }
        Ok(())
    }

    fn number_clause(&mut self, clauses: &mut Clauses, name: &str) -> Parsed<()> {
        self.skip_modifiers(name, "device_num", "strict ancestor")?;
        let loc = self.token.loc;
        let mut value = self.integer_value()?;
        if name == "num_teams" && self.eat(TokenKind::Colon) {
            value = self.integer_value()?;
        }
        let is_count = !matches!(name, "device" | "hint" | "priority");
        if is_count && self.check.core.body.bits_of(value).is_some_and(|bits| bits as i128 <= 0) {
            self.check.core.warn(Warning::Unnamed, loc, format!("'{name}' value must be positive"));
            value = 1.value(&mut self.builder(loc));
        }
        clauses.values.push((name.to_owned(), value));
        Ok(())
    }

    pub(super) fn positive_constant(&mut self, clause: &str) -> Parsed<usize> {
        let loc = self.token.loc;
        let complaint = format!("'{clause}' needs a positive constant integer expression");
        let expression = self.conditional()?;
        let number = self.check.expressions().small_constant(expression, |_| complaint.clone()).ok_or(Stop)?;
        match usize::try_from(number) {
            Ok(number @ 1..) => Ok(number),
            _ => self.refuse(loc, complaint),
        }
    }

    fn truth_value(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let expression = self.assignment()?;
        let condition = self.check.expressions().condition(expression);
        let mut builder = self.builder(loc);
        let truth = builder.convert(condition, Type::BOOL);
        Ok(builder.save(truth))
    }

    fn data_clause(&mut self, clauses: &mut Clauses, role: Roles) -> Parsed<()> {
        self.list(|this| {
            // `__func__` is constant, so it may as well be shared.
            let keeps_value = role == Roles::SHARED || role == Roles::FIRST_PRIVATE;
            if !keeps_value || !this.eat_keyword(Keyword::FunctionName) {
                let variable = this.variable()?;
                this.builder(variable.loc).add_role(clauses, variable, role);
            }
            Ok(())
        })
    }

    /// The list of a `linear` clause. It may stand in `val(...)`, which changes nothing in C.
    pub(super) fn linear_list<T>(&mut self, list: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.spelled(self.token) == "val" && self.peek().kind == TokenKind::LParen {
            self.advance();
            return self.parenthesized(list);
        }
        list(self)
    }

    fn linear_clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        let variables = self.linear_list(Self::variables)?;
        let loc = self.previous;
        let step = if self.eat(TokenKind::Colon) { self.integer_value()? } else { 1.value(&mut self.builder(loc)) };

        let mut builder = self.builder(loc);
        for variable in variables {
            let ty = builder.distance_type(builder.object_type(variable.object));
            let step = builder.convert(step, ty);
            if let Some(item) = builder.add_role(clauses, variable, Roles::LINEAR) {
                item.linear_step = Some(step);
            }
        }
        Ok(())
    }

    /// An operator or an identifier.
    pub(super) fn reduction_operator(&mut self) -> Parsed<String> {
        use TokenKind::{Amp, AmpAmp, Caret, Ident, Minus, Pipe, PipePipe, Plus, Star};
        if !matches!(self.token.kind, Plus | Minus | Star | Amp | Pipe | Caret | AmpAmp | PipePipe | Ident) {
            return self.expected("'+', '*', '-', '&', '^', '|', '&&', '||' or identifier");
        }
        let operator = self.spelled(self.token);
        self.advance();
        Ok(operator)
    }

    fn reduction_clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        if self.at(TokenKind::Ident) && self.peek().kind == TokenKind::Comma {
            self.choice("reduction", &[("default", ())])?;
            self.advance();
        }
        let operator = self.reduction_operator()?;
        self.expect(TokenKind::Colon)?;
        self.list(|this| {
            let designator = this.designator()?;
            let variable = designator.variable;
            if designator.is_indirect {
                return this.refuse(variable.loc, "a reduction takes only variables and contiguous array sections");
            }
            let section = this.section_of(&designator);
            if let Some(item) = this.builder(variable.loc).add_role(clauses, variable, Roles::REDUCTION) {
                item.reduction = Some(Reduction { operator: operator.clone(), section, custom: None, buffer: None });
            }
            Ok(())
        })
    }

    /// The host has all data already. What counts is that `target` then makes no copy.
    fn map_clause(&mut self, clauses: &mut Clauses, name: &str) -> Parsed<()> {
        if name == "map" {
            self.skip_map_type()?;
        }
        self.list(|this| {
            let designator = this.designator()?;
            let variable = designator.variable;
            let mut builder = this.builder(variable.loc);
            let ty = builder.object_type(variable.object);
            let is_part = designator.count.is_some() || designator.is_indirect;
            let is_pointee = is_part && builder.types().class(ty) == Class::Pointer;
            builder.add_role(clauses, variable, if is_pointee { Roles::POINTS_TO_MAPPED } else { Roles::MAPPED });
            Ok(())
        })
    }

    /// `always, to:` and the like. Without the colon these words are variables.
    fn skip_map_type(&mut self) -> Parsed<()> {
        let after_words = self.upcoming().find(|token| !matches!(token.kind, TokenKind::Ident | TokenKind::Comma));
        if after_words.is_none_or(|token| token.kind != TokenKind::Colon) {
            return Ok(());
        }

        let words = ["always", "close", "to", "from", "tofrom", "alloc", "release", "delete"].map(|word| (word, ()));
        while !self.eat(TokenKind::Colon) {
            self.choice("map", &words)?;
            self.eat(TokenKind::Comma);
        }
        Ok(())
    }

    fn if_clause(&mut self, clauses: &mut Clauses, constructs: &[Construct]) -> Parsed<()> {
        let loc = self.token.loc;
        let mut named = None;
        if self.at(TokenKind::Ident)
            && self.keyword.is_none()
            && matches!(self.peek().kind, TokenKind::Colon | TokenKind::Ident)
        {
            let mut words = Vec::new();
            while !self.eat(TokenKind::Colon) {
                words.push(self.word("':'")?);
            }
            let name = words.join(" ");
            named = constructs.iter().copied().find(|construct| construct.name() == name && construct.takes("if"));
            if named.is_none() {
                return self.refuse(loc, format!("'if' names '{name}', which is no part of this directive"));
            }
        }
        if clauses.conditions.iter().any(|&(other, _)| other.is_none() || named.is_none() || other == named) {
            return self.refuse(loc, "too many 'if' clauses");
        }
        clauses.conditions.push((named, self.truth_value()?));
        Ok(())
    }

    fn schedule_clause(&mut self, clauses: &mut Clauses, name: &str) -> Parsed<()> {
        let mut takes_chunk = true;
        if name == "schedule" {
            use Schedule::{Dynamic, Guided, Runtime, Static};
            self.skip_modifiers(name, "monotonic nonmonotonic simd", "")?;
            takes_chunk = !is_among("auto runtime", &self.spelled(self.token));
            let kinds =
                [("static", Static), ("auto", Static), ("dynamic", Dynamic), ("guided", Guided), ("runtime", Runtime)];
            clauses.schedule = self.choice(name, &kinds)?;
        } else {
            self.choice(name, &[("static", ())])?;
        }
        if takes_chunk && self.eat(TokenKind::Comma) { self.number_clause(clauses, name) } else { Ok(()) }
    }

    fn depend_clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        // Tasks that run in the order of their creation also exclude each other.
        let kinds = [("in", false), ("out", true), ("inout", true), ("mutexinoutset", true)];
        let is_written = self.choice("depend", &kinds)?;
        self.expect(TokenKind::Colon)?;
        self.list(|this| {
            let loc = this.token.loc;
            let has_call = this.at(TokenKind::Ident) && this.peek().kind == TokenKind::LParen;
            let place = if this.identifier().is_some() && !has_call { this.designator()?.first } else { this.unary()? };
            let core = &this.check.core;
            if !core.body.is_lvalue(place) || core.body.bit_field_of(place, &core.unit.types).is_some() {
                return this.refuse(loc, "'depend' takes only objects that have an address, and array sections");
            }
            let mut builder = this.builder(loc);
            let address = builder.address(place);
            clauses.dependences.push(Dependence { address: builder.save(address), is_written });
            Ok(())
        })
    }

    fn doacross_clause(&mut self, clauses: &mut Clauses) -> Parsed<()> {
        if self.choice("depend", &[("source", true), ("sink", false)])? {
            clauses.is_source = true;
            return Ok(());
        }

        self.expect(TokenKind::Colon)?;
        let mut sink = Vec::new();
        self.list(|this| {
            let counter = this.variable()?;
            let mut offset = 0;
            if this.at(TokenKind::Plus) || this.at(TokenKind::Minus) {
                let is_negative = this.at(TokenKind::Minus);
                this.advance();
                let distance = this.unary()?;
                let complaint = "'depend(sink)' needs constant offsets";
                let distance =
                    this.check.expressions().small_constant(distance, |_| complaint.into()).ok_or(Stop)? as i64;
                offset = if is_negative { distance.wrapping_neg() } else { distance };
            }
            sink.push(SinkTerm { counter, offset });
            Ok(())
        })?;
        clauses.sinks.push(sink);
        Ok(())
    }
}
