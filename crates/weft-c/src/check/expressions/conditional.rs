//! The operators that decide whether and when an operand is evaluated: `&&`, `||`, `?:` and the comma.

use weft_base::Loc;
use weft_pp::Standard;

use super::layer::Expressions;
use crate::tree::{Bits, ExprFlags, ExprId, ExprKind, Origin};
use crate::types::{Class, Qualifiers, Type};

impl Expressions<'_, '_> {
    /// `&&` or `||`, of which `left` is already a condition.
    pub fn logical(&mut self, is_and: bool, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let right = self.condition(right);
        if self.core.body.type_of(left).is_error() || self.core.body.type_of(right).is_error() {
            return self.core.body.broken(loc);
        }
        self.core.lint().check_logical(is_and, [left, right], loc);

        let outcome = match (self.core.truth_of(left), self.core.truth_of(right)) {
            (Some(first), _) if first != is_and && !self.core.body.flagged(right, ExprFlags::STATEMENTS) => first,
            (Some(first), Some(second)) if first == is_and => second,
            _ => {
                return self.core.body.parent(ExprKind::Logical { is_and, left, right }, Type::INT, loc, [left, right]);
            }
        };
        let flags = self.looseness(&[left, right]);
        let constant = self.core.body.node(ExprKind::Constant(Bits::new(outcome.into())), Type::INT, loc, flags);
        self.core.body.with_origin(constant, Origin::Operation(ExprKind::Logical { is_and, left, right }))
    }

    /// Marks a constant as loose unless all that it was folded from are proper integer constants.
    fn looseness(&self, operands: &[ExprId]) -> ExprFlags {
        let proper = |&id: &ExprId| {
            self.core.body.bits_of(id).is_some()
                && self.core.class_of(id) == Class::Integer
                && !self.core.body.flagged(id, ExprFlags::LOOSELY_CONSTANT)
        };
        if operands.iter().all(proper) { ExprFlags::empty() } else { ExprFlags::LOOSELY_CONSTANT }
    }

    /// `condition ? then : otherwise`, of which the first is already a condition.
    pub fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, loc: Loc) -> ExprId {
        let then = self.value(then);
        let otherwise = self.value(otherwise);
        let common = self.conditional_type(then, otherwise, loc);
        if common.is_error() || self.core.body.type_of(condition).is_error() {
            return self.core.body.broken(loc);
        }
        if !self.core.has_excess_precision(common) || self.is_plain_half(then) && self.is_plain_half(otherwise) {
            return self.choice(condition, [then, otherwise], common, loc);
        }

        let ty = self.core.evaluation_type(common);
        let result = self.choice(condition, [then, otherwise], ty, loc);
        self.core.with_excess_precision(result, common)
    }

    /// Whether a value is a `_Float16` that has no excess precision to keep.
    fn is_plain_half(&self, value: ExprId) -> bool {
        self.core.unit.types.is_half(self.core.body.type_of(self.core.unrounded(value)))
    }

    fn choice(&mut self, condition: ExprId, [then, otherwise]: [ExprId; 2], ty: Type, loc: Loc) -> ExprId {
        self.core.lint().check_arms([then, otherwise], ty, loc);
        let loose = self.looseness(&[condition, then, otherwise]);
        let then = self.convert(then, ty);
        let otherwise = self.convert(otherwise, ty);
        if let Some(holds) = self.core.truth_of(condition) {
            let (chosen, dropped) = if holds { (then, otherwise) } else { (otherwise, then) };
            if !self.core.body.flagged(dropped, ExprFlags::STATEMENTS) {
                // The mark of a cast keeps a bit-field from being promoted by its width again.
                let node = self.core.body[chosen];
                return self.core.body.node(node.kind, ty, node.loc, node.flags | loose | ExprFlags::CAST);
            }
        }
        self.core.body.parent(
            ExprKind::Conditional { condition, then, otherwise },
            ty,
            loc,
            [condition, then, otherwise],
        )
    }

    /// `first ?: otherwise`, of which the first is already a condition. It had the type `written` before.
    pub fn first_or_else(&mut self, first: ExprId, written: Type, otherwise: ExprId, loc: Loc) -> ExprId {
        self.core.lint().check_omitted_operand(first, loc);
        if self.core.context.constant
            || self.core.body.bits_of(first).is_some()
            || self.core.body.type_of(first).is_error()
        {
            let then = self.core.with_excess_precision(first, written);
            return self.conditional(first, then, otherwise, loc);
        }
        let first = self.promote(first);
        let (condition, local) = self.core.body.stash(first);
        let then = self.core.body.local_value(local, loc);
        let then = self.core.with_excess_precision(then, written);
        self.conditional(condition, then, otherwise, loc)
    }

    fn conditional_type(&mut self, then: ExprId, otherwise: ExprId, loc: Loc) -> Type {
        let a = self.core.body.type_of(then);
        let b = self.core.body.type_of(otherwise);
        match (self.core.class_of(then), self.core.class_of(otherwise)) {
            (Class::Error, _) | (_, Class::Error) => Type::ERROR,
            (x, y) if x.is_arithmetic() && y.is_arithmetic() => {
                let common = self.common_type(then, otherwise);
                let differ_in_name = a != b && self.core.unit.types.kind(a) == self.core.unit.types.kind(b);
                if differ_in_name { self.core.unit.types.aligned(common, None) } else { common }
            }
            (Class::Void, Class::Void) => Type::VOID,
            (Class::Void, _) | (_, Class::Void) => {
                self.core.pedantic(loc, "ISO C forbids conditional expr with only one void side");
                Type::VOID
            }
            (Class::Pointer, _) if self.is_null_constant(otherwise) => a,
            (_, Class::Pointer) if self.is_null_constant(then) => b,
            (Class::Pointer, Class::Pointer) => self.common_pointer(a, b, loc),
            (Class::Pointer, Class::Integer) | (Class::Integer, Class::Pointer) => {
                self.core.tolerate(loc, "pointer/integer type mismatch in conditional expression");
                if self.core.class_of(then) == Class::Pointer { a } else { b }
            }
            _ if self.core.unit.types.compatible(a, b) => a,
            _ => {
                self.core.error(loc, "type mismatch in conditional expression");
                Type::ERROR
            }
        }
    }

    fn common_pointer(&mut self, a: Type, b: Type, loc: Loc) -> Type {
        if a == b {
            return a;
        }
        let space = self.core.unit.types.pointee_address_space(a);
        if space != self.core.unit.types.pointee_address_space(b) {
            self.core.error(loc, "pointers to disjoint address spaces used in conditional expression");
            return Type::ERROR;
        }
        let agree = self.targets_agree(a, b);
        if !agree && !self.points_to_void(a) && !self.points_to_void(b) {
            self.core.tolerate(loc, "pointer type mismatch in conditional expression");
            return self.core.unit.types.pointer(Type::VOID.with(space));
        }

        let keeps_array_qualifiers = agree || self.core.since(Standard::C23);
        let types = &mut self.core.unit.types;
        let [x, y] = [a, b].map(|pointer| types.pointee(pointer).expect("both are pointers"));
        let of = |ty: Type| if keeps_array_qualifiers { types.object_qualifiers(ty) } else { ty.qualifiers() };
        let qualifiers = (of(x) | of(y) | space) - Qualifiers::ATOMIC;
        let x = types.without_qualifiers(x);
        let y = types.without_qualifiers(y);
        let bare = if agree { types.composite(x, y) } else { Type::VOID };
        let pointee = types.qualified(bare, qualifiers);
        types.pointer(pointee)
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let left = self.value(left);
        let right = self.value(right);
        if self.core.body.type_of(left).is_error() {
            return left;
        }
        self.core.lint().check_comma(left, loc);

        let ty = self.core.body.type_of(right);
        let right = self.core.unrounded(right);
        let both = ExprKind::Comma { left, right };
        let result = self.core.body.parent(both, self.core.body.type_of(right), loc, [left, right]);
        self.core.with_excess_precision(result, ty)
    }
}
