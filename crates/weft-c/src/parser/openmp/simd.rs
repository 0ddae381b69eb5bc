//! `declare simd`. Its clauses name the parameters of the function that follows, so they are read after its declarator.

use weft_base::Loc;
use weft_pp::{Name, TokenKind};

use crate::check::syntax::{Attributes, Declaration, Storage};
use crate::check::{Entity, Space};
use crate::keyword::Keyword;
use crate::openmp::vocabulary::Construct;
use crate::parser::state::{Parsed, Parser, Stop};
use crate::simd::{Masking, SimdParameter, SimdRequest, Variation};

/// `omp declare simd`.
const WORDS_BEFORE_CLAUSES: usize = 3;

const NEEDS_FUNCTION: &str = "'#pragma omp declare simd' must be followed by the declaration of a single function";

impl Parser<'_> {
    /// One or more such directives, and the declaration that they belong to.
    pub(super) fn declare_simd(&mut self) -> Parsed<()> {
        let loc = self.token.loc;
        let mut pragmas = Vec::new();
        while self.construct_here() == Some(Construct::DeclareSimd) {
            pragmas.push(self.token);
            self.advance();
        }

        let mut is_extension = false;
        while self.eat_keyword(Keyword::Extension) {
            is_extension = true;
        }
        let may_lack_type = self.identifier().is_some() && !self.check.core.function.is_open();
        if !self.at_declaration() && !may_lack_type {
            self.check.core.error(loc, NEEDS_FUNCTION);
            return Ok(());
        }

        self.openmp.waiting_simd = pragmas;
        let outcome =
            self.within(|context| context.extension |= is_extension, |this| this.declaration(Attributes::default()));
        let unused = std::mem::take(&mut self.openmp.waiting_simd);
        if outcome.is_ok() && !unused.is_empty() {
            self.check.core.error(loc, NEEDS_FUNCTION);
        }
        outcome
    }

    /// After a declarator: if the waiting directives are for it, adds what they ask to its attributes.
    #[cold]
    pub fn apply_waiting_simd(&mut self, declaration: &mut Declaration) {
        let is_function = self.check.core.unit.types.signature(declaration.ty).is_some();
        if !is_function || declaration.storage == Storage::Typedef || self.at(TokenKind::Comma) {
            return;
        }

        // A clause may ask for the size of a parameter.
        let depth = self.check.scopes.depth();
        self.check.scopes.open();
        for binding in &self.prototype.bindings {
            self.check.scopes.bind(binding.name, binding.entity, binding.loc);
        }
        for pragma in std::mem::take(&mut self.openmp.waiting_simd) {
            let clauses = self.check.core.pp.pragma(pragma)[WORDS_BEFORE_CLAUSES..].to_vec();
            if let Ok(request) = self.parse_line(&clauses, |this| this.simd_clauses(pragma.loc)) {
                declaration.attributes.rare().details.simd.push(request);
            }
        }
        self.check.scopes.close_to(depth);
    }

    fn simd_clauses(&mut self, directive: Loc) -> Parsed<SimdRequest> {
        let count = self.prototype.parameters.len().max(self.prototype.identifiers.len());
        let mut request = SimdRequest { parameters: vec![SimdParameter::default(); count], ..SimdRequest::default() };
        while !self.at(TokenKind::Eof) {
            self.eat(TokenKind::Comma);
            let (name, loc) = self.clause_name(&[Construct::DeclareSimd], "declare simd")?;
            match &name[..] {
                "inbranch" | "notinbranch" if request.masking.is_some() => {
                    return self.refuse(loc, "too many 'inbranch' and 'notinbranch' clauses");
                }
                "inbranch" => request.masking = Some(Masking::Masked),
                "notinbranch" => request.masking = Some(Masking::Unmasked),
                "simdlen" if request.lanes.is_some() => return self.refuse(loc, "too many 'simdlen' clauses"),
                "simdlen" => request.lanes = Some(self.parenthesized(|this| this.positive_constant(&name))? as u64),
                "aligned" => self.parenthesized(|this| this.aligned_parameters(&mut request))?,
                "uniform" => self.parenthesized(|this| this.uniform_parameters(&mut request))?,
                _ => self.parenthesized(|this| this.linear_parameters(&mut request))?,
            }
        }

        for parameter in &request.parameters {
            if let Variation::LinearBy(step) = parameter.variation
                && request.parameter(step).variation != Variation::Uniform
            {
                return self.refuse(directive, "a parameter that is the step of 'linear' must be 'uniform'");
            }
        }
        Ok(request)
    }

    fn aligned_parameters(&mut self, request: &mut SimdRequest) -> Parsed<()> {
        let positions = self.parameter_positions()?;
        if self.eat(TokenKind::Colon) {
            let align = self.positive_constant("aligned")? as u64;
            for position in positions {
                request.parameters[position].align = Some(align);
            }
        }
        Ok(())
    }

    fn uniform_parameters(&mut self, request: &mut SimdRequest) -> Parsed<()> {
        let positions = self.parameter_positions()?;
        self.set_variation(request, &positions, Variation::Uniform)
    }

    fn linear_parameters(&mut self, request: &mut SimdRequest) -> Parsed<()> {
        let positions = self.linear_list(Self::parameter_positions)?;
        let variation = if self.eat(TokenKind::Colon) { self.linear_step()? } else { Variation::Linear(1) };
        self.set_variation(request, &positions, variation)
    }

    fn linear_step(&mut self) -> Parsed<Variation> {
        if let Some(position) = self.identifier().and_then(|name| self.position_of_parameter(name))
            && self.peek().kind == TokenKind::RParen
        {
            self.advance();
            return Ok(Variation::LinearBy(position));
        }

        let step = self.conditional()?;
        let complaint = "the step of 'linear' is neither a constant nor a parameter";
        let step = self.check.expressions().small_constant(step, |_| complaint.into()).ok_or(Stop)?;
        Ok(Variation::Linear(step))
    }

    fn set_variation(&mut self, request: &mut SimdRequest, positions: &[usize], variation: Variation) -> Parsed<()> {
        for &position in positions {
            if request.parameters[position].variation != Variation::Vector {
                return self.refuse(self.previous, "a parameter appears more than once in 'uniform' and 'linear'");
            }
            request.parameters[position].variation = variation;
        }
        Ok(())
    }

    fn parameter_positions(&mut self) -> Parsed<Vec<usize>> {
        let mut positions = Vec::new();
        self.list(|this| {
            let (name, loc) = this.expect_identifier()?;
            let Some(position) = this.position_of_parameter(name) else {
                return this.refuse(loc, format!("{} is not a parameter", this.check.core.quote(name)));
            };
            positions.push(position);
            Ok(())
        })?;
        Ok(positions)
    }

    fn position_of_parameter(&self, name: Name) -> Option<usize> {
        match self.check.scopes.find_here(name, Space::Ordinary).map(|binding| binding.entity) {
            Some(Entity::Local(local)) => self.prototype.parameters.iter().position(|&it| it == local),
            _ => self.prototype.identifiers.iter().position(|&(it, _)| it == name),
        }
    }

    /// Once the declarations of an old-style definition have been read. The function's type does not keep them.
    pub fn note_old_style_types(&mut self) {
        let core = &self.check.core;
        let mut types = Vec::new();
        for &(name, _) in &self.prototype.identifiers {
            if let Some(Entity::Local(local)) = self.check.scopes.find(name, Space::Ordinary).map(|it| it.entity) {
                types.push(core.body[local].ty);
            }
        }
        if let Some(function) = core.function.id().filter(|_| !types.is_empty()) {
            self.openmp.old_style_types.insert(function, types);
        }
    }
}
