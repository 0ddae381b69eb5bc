//! The attributes and the parameters that make up a function's [`Contract`](crate::contract::Contract).

use weft_base::Loc;
use weft_ir::Sanitizers;
use weft_pp::{TokenKind, Warning};

use super::attribute_names::{Clause, without_underscores};
use super::state::{Parsed, Parser};
use crate::check::syntax::{Attributes, Declaration};
use crate::contract::{Access, AccessMode, Elements, bit};
use crate::format::style::{Format, FormatStyle};
use crate::unit::SizedAccess;

impl Parser<'_> {
    /// The C library's headers have hundreds of these attributes, so they are skipped unless something needs them.
    pub fn needs_clause(&self, clause: Clause) -> bool {
        let core = &self.check.core;
        match clause {
            Clause::NonNull => {
                core.wants(Warning::NonNull)
                    || core.wants(Warning::NonNullCompare)
                    || core.options.sanitization.has(Sanitizers::NONNULL_ATTRIBUTE)
            }
            Clause::Access => self.needs_access_sizes() || self.checks_accesses(),
            Clause::Deallocator => core.wants(Warning::UseAfterFree) || core.wants(Warning::MismatchedDealloc),
            Clause::FormatArgument | Clause::Sentinel => true,
        }
    }

    /// For `__builtin_dynamic_object_size`, which has no use for those of functions that the library defines.
    fn needs_access_sizes(&self) -> bool {
        self.check.core.unit.asks_dynamic_sizes || !self.check.core.pp.reads_system_header()
    }

    fn checks_accesses(&self) -> bool {
        let diagnostics = &self.check.core.pp.diagnostics;
        diagnostics.requested(Warning::StringopOverflow) || diagnostics.requested(Warning::StringopOverread)
    }

    /// An attribute that is written without arguments.
    pub fn bare_clause(&mut self, clause: Clause, into: &mut Attributes, loc: Loc) {
        match clause {
            Clause::NonNull => into.contract().non_null = u32::MAX,
            Clause::Sentinel => into.contract().sentinel = Some(0),
            Clause::Deallocator => {}
            Clause::Access => self.check.core.error(loc, "wrong number of arguments specified for 'access' attribute"),
            Clause::FormatArgument => {
                self.check.core.error(loc, "wrong number of arguments specified for 'format_arg' attribute");
            }
        }
    }

    pub fn clause_arguments(&mut self, clause: Clause, into: &mut Attributes) -> Parsed<()> {
        match clause {
            Clause::NonNull => into.contract().non_null |= self.parameter_set()?,
            Clause::FormatArgument => into.contract().translated_formats |= self.parameter_set()?,
            Clause::Sentinel => into.contract().sentinel = Some(self.attribute_number()?),
            Clause::Access => self.access_arguments(into)?,
            Clause::Deallocator => self.deallocator_arguments(into)?,
        }
        Ok(())
    }

    /// The attribute counts from one, and the result from zero.
    fn parameter_number(&mut self) -> Parsed<Option<u16>> {
        let number: i128 = self.attribute_number()?;
        Ok(u16::try_from(number.saturating_sub(1)).ok())
    }

    fn parameter_set(&mut self) -> Parsed<u32> {
        let mut set = 0;
        loop {
            if let Some(parameter) = self.parameter_number()? {
                set |= bit(parameter.into());
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(set);
            }
        }
    }

    fn access_arguments(&mut self, into: &mut Attributes) -> Parsed<()> {
        let needs_sizes = self.needs_access_sizes();
        let (name, loc) = self.expect_identifier()?;
        let mode = match without_underscores(self.check.core.text(name)) {
            "none" => AccessMode::None,
            "read_only" => AccessMode::ReadOnly,
            "write_only" => AccessMode::WriteOnly,
            "read_write" => AccessMode::ReadWrite,
            _ => return self.refuse(loc, format!("attribute 'access' has no mode {}", self.check.core.quote(name))),
        };
        self.expect(TokenKind::Comma)?;
        let pointer = self.parameter_number()?;
        let count = if self.eat(TokenKind::Comma) { self.parameter_number()? } else { None };

        let Some(pointer) = pointer else { return Ok(()) };
        let elements = count.map_or(Elements::Fixed(1), Elements::Parameter);
        into.contract().accesses.push(Access { pointer, mode, elements });
        if needs_sizes && let Some(count) = count {
            into.rare().details.accesses.push(SizedAccess { pointer, count });
        }
        Ok(())
    }

    /// `malloc(function)` or `malloc(function, parameter)`
    fn deallocator_arguments(&mut self, into: &mut Attributes) -> Parsed<()> {
        let function = self.unevaluated(Self::conditional, |_, _| false)?;
        let function = self.check.expressions().value(function);
        let parameter = if self.eat(TokenKind::Comma) { self.parameter_number()? } else { Some(0) };

        let core = &mut self.check.core;
        if let Some(name) = core.body.direct_callee(function).and_then(|id| core.unit.globals[id].name)
            && let Some(parameter) = parameter
        {
            core.unit.deallocators.insert(name, parameter);
            into.contract().deallocators.push(name);
        }
        Ok(())
    }

    pub fn format_arguments(&mut self) -> Parsed<Option<Format>> {
        let (name, loc) = self.expect_identifier()?;
        let style = FormatStyle::named(self.check.core.text(name).trim_matches('_').trim_start_matches("gnu_"));
        if style.is_none() {
            let message = format!("{} is an unrecognized format function type", self.check.core.quote(name));
            self.check.core.warn(Warning::Format, loc, message);
        }

        self.expect(TokenKind::Comma)?;
        let string = self.attribute_number()?;
        self.expect(TokenKind::Comma)?;
        let first_checked = self.attribute_number()?;
        Ok(style.map(|style| Format { style, string, first_checked }))
    }

    /// Adds what the parameters that have just been read say to the declaration of their function.
    #[inline]
    pub fn describe_parameters(&mut self, declaration: &mut Declaration) {
        let checks_null = self.check.core.options.sanitization.has(Sanitizers::NONNULL_ATTRIBUTE);
        if self.check.core.wants(Warning::Restrict) || self.checks_accesses() || checks_null {
            let contract = self.check.core.lint().contract_of(&self.prototype.parameters, &self.prototype.sizes);
            if contract.restricted != 0 || !contract.accesses.is_empty() {
                declaration.attributes.contract().merge(&contract);
            }
        }
    }
}
