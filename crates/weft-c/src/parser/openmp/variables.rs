//! The items of a clause's list: variables, and *array sections* such as `a[first:length]`.

use weft_pp::TokenKind;

use crate::openmp::builder::Operand;
use crate::openmp::clauses::{Object, Section, Variable};
use crate::parser::state::{Parsed, Parser, Stop};
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::{ArrayLength, Class, Type, TypeKind};

/// A variable, or a part of one, or a part of what it points to.
pub struct Designator {
    pub variable: Variable,
    /// The place where it begins.
    pub first: ExprId,
    /// How many objects like that it has, if it has any subscript.
    pub count: Option<ExprId>,
    /// It has a member, or follows a pointer after its first subscript.
    pub is_indirect: bool,
}

impl Parser<'_> {
    pub(super) fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    pub(super) fn variable_of(&self, place: ExprId) -> Option<Variable> {
        let core = &self.check.core;
        let (name, object) = match core.body[place].kind {
            ExprKind::Local(local) => (core.body[local].name?, Object::Local(local)),
            ExprKind::Global(id) if !core.unit.is_function(id) => (core.unit.globals[id].name?, Object::Global(id)),
            _ => return None,
        };
        Some(Variable { name, object, loc: core.body.loc_of(place) })
    }

    pub(super) fn variable(&mut self) -> Parsed<Variable> {
        let Some(name) = self.identifier() else { return self.expected("identifier") };
        let loc = self.token.loc;
        let place = self.named()?;
        if self.check.core.body.type_of(place).is_error() {
            return Err(Stop);
        }
        match self.variable_of(place) {
            Some(variable) => Ok(variable),
            None => self.refuse(loc, format!("{} is not a variable", self.check.core.quote(name))),
        }
    }

    pub(super) fn variables(&mut self) -> Parsed<Vec<Variable>> {
        let mut variables = Vec::new();
        self.list(|this| this.variable().map(|variable| variables.push(variable)))?;
        Ok(variables)
    }

    pub(super) fn designator(&mut self) -> Parsed<Designator> {
        let variable = self.variable()?;
        let first = self.builder(variable.loc).object(variable.object);
        let mut designator = Designator { variable, first, count: None, is_indirect: false };
        for length in 0.. {
            self.check_depth(length)?;
            let kind = self.token.kind;
            if self.eat(TokenKind::LBracket) {
                self.section_subscript(&mut designator)?;
            } else if self.eat(TokenKind::Dot) || self.eat(TokenKind::Arrow) {
                let (name, loc) = self.expect_identifier()?;
                let mut expressions = self.check.expressions();
                designator.is_indirect = true;
                designator.first = match kind {
                    TokenKind::Dot => expressions.member(designator.first, name, loc),
                    _ => expressions.arrow(designator.first, name, loc),
                };
            } else {
                break;
            }
        }
        if self.check.core.body.type_of(designator.first).is_error() { Err(Stop) } else { Ok(designator) }
    }

    /// `[index]` or `[first:length]`, after the bracket.
    fn section_subscript(&mut self, designator: &mut Designator) -> Parsed<()> {
        let loc = self.previous;
        let whole = self.check.core.body.type_of(designator.first);
        let is_array = self.check.core.unit.types.class(whole) == Class::Array;
        designator.is_indirect |= designator.count.is_some() && !is_array;

        let index = if self.at(TokenKind::Colon) { 0.value(&mut self.builder(loc)) } else { self.integer_value()? };
        let index = self.builder(loc).convert(index, Type::LONG);
        designator.first = self.check.expressions().subscript(designator.first, index, loc);
        let element = self.check.core.body.type_of(designator.first);

        let is_section = self.eat(TokenKind::Colon);
        let length = if !is_section {
            1.value(&mut self.builder(loc))
        } else if !self.at(TokenKind::RBracket) {
            self.integer_value()?
        } else if is_array && self.check.core.unit.types.is_complete(whole) {
            let mut builder = self.builder(loc);
            let [whole_size, element_size] = [whole, element].map(|ty| builder.size_of(ty));
            let whole_length = builder.binary(BinaryOp::Div, whole_size, element_size);
            builder.binary(BinaryOp::Sub, whole_length, index)
        } else {
            return self.refuse(loc, "an array section needs a length, unless the array has a known one");
        };
        self.expect(TokenKind::RBracket)?;
        if is_section && let Some(problem) = self.problem_with_bounds(whole, index, length) {
            return self.refuse(loc, problem);
        }

        let mut builder = self.builder(loc);
        let length = builder.convert(length, Type::ULONG);
        designator.count = Some(designator.count.map_or(length, |outer| builder.binary(BinaryOp::Mul, outer, length)));
        Ok(())
    }

    /// What is wrong with a section of an array or a pointer of type `whole`, as far as constants tell.
    fn problem_with_bounds(&self, whole: Type, index: ExprId, length: ExprId) -> Option<&'static str> {
        let core = &self.check.core;
        let [index, length] = [index, length].map(|id| core.body.bits_of(id).map_or(0, |bits| bits as i128));
        match core.unit.types.kind(whole) {
            _ if length < 0 => Some("negative length in array section"),
            TypeKind::Array { .. } if index < 0 => Some("negative low bound in array section"),
            // An array of no elements may go on beyond its structure.
            TypeKind::Array { length: ArrayLength::Fixed(count @ 1..), .. }
                if index.saturating_add(length) > i128::from(count) =>
            {
                Some("array section goes beyond the end of the array")
            }
            _ => None,
        }
    }

    /// Where the designator lies in its array, or from where its pointer points.
    pub(super) fn section_of(&mut self, designator: &Designator) -> Option<Section> {
        let count = designator.count?;
        let is_at_start = self.has_only_zero_subscripts(designator.first);
        let mut builder = self.builder(designator.variable.loc);
        let element_size = builder.size_of(builder.type_of(designator.first));
        let size_in_bytes = builder.save_binary(BinaryOp::Mul, count, element_size);
        if is_at_start {
            return Some(Section { offset_in_bytes: None, size_in_bytes });
        }

        let base = builder.object(designator.variable.object);
        let first = builder.address(designator.first);
        let first = builder.convert(first, Type::ULONG);
        Some(Section { offset_in_bytes: Some(builder.save_binary(BinaryOp::Sub, first, base)), size_in_bytes })
    }

    fn has_only_zero_subscripts(&self, mut id: ExprId) -> bool {
        let body = &self.check.core.body;
        loop {
            id = match body[id].kind {
                ExprKind::PointerAdd { pointer, index, .. } if body.bits_of(index) == Some(0) => pointer,
                ExprKind::Deref(inner) | ExprKind::AddressOf(inner) | ExprKind::Load(inner) => inner,
                kind => return matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)),
            };
        }
    }

    /// Parses an integer expression, and has it evaluated here.
    pub(super) fn integer_value(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let value = self.integer_expression()?;
        Ok(self.builder(loc).save(value))
    }

    pub(super) fn integer_expression(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let expression = self.assignment()?;
        let value = self.check.expressions().value(expression);
        match self.check.core.class_of(value) {
            Class::Integer => Ok(value),
            Class::Error => Err(Stop),
            _ => self.refuse(loc, "expected integer expression"),
        }
    }
}
