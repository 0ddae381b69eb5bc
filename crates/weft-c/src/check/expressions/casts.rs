//! Casts.

use weft_base::Loc;
use weft_pp::Warning;

use super::layer::Expressions;
use crate::tree::{ExprFlags, ExprId};
use crate::types::{Class, Type, TypeKind};

impl Expressions<'_, '_> {
    pub fn cast(&mut self, operand: ExprId, to: Type, loc: Loc) -> ExprId {
        let value = self.value(operand);
        let from = self.core.body.type_of(value);
        // GCC casts to the type without a typedef's alignment.
        let to = self.core.unit.types.aligned(to.unqualified(), None);
        if self.core.unit.types.record(to).is_some_and(|record| record.is_union && record.complete)
            && !self.core.unit.types.compatible(from, to)
        {
            return self.cast_to_union(value, to, loc);
        }

        if let Some(problem) = self.cast_problem(value, to) {
            return self.core.invalid(loc, problem);
        }
        self.warn_about_cast(value, to, loc);
        let converted = self.convert(value, to);
        let mut result = self.core.rounded(converted);
        if self.core.unit.types.class(from) == Class::Pointer
            && self.core.class_of(result) == Class::Integer
            && let Some(bits) = self.core.constants().integer(result)
        {
            // The traditional spelling of `offsetof`.
            result = self.core.body.loose_constant(bits, to, loc);
        }

        if self.core.unit.types.class(from) == Class::Pointer && self.core.body.bits_of(result).is_some() {
            // `(void *)(void *)0` is no null pointer constant.
            self.core.body.expr_mut(result).flags |= ExprFlags::LOOSELY_CONSTANT;
        }
        if result == value && self.core.body.type_of(value) != to && self.core.class_of(value) != Class::Record {
            self.core.body.expr_mut(result).ty = to;
        }

        let result_node = self.core.body.expr_mut(result);
        result_node.flags |= ExprFlags::CAST;
        if result != value {
            result_node.loc = loc;
        }
        result
    }

    fn cast_problem(&self, value: ExprId, to: Type) -> Option<String> {
        let types = &self.core.unit.types;
        let from = self.core.body.type_of(value);
        let message = match (types.class(from), types.class(to)) {
            (Class::Error, _) | (_, Class::Error | Class::Void) => return None,
            (_, Class::Array) => "cast specifies array type",
            (_, Class::Function) => "cast specifies function type",
            (Class::Void, _) => "invalid use of void expression",
            (_, Class::Record) if !types.is_complete(to) => "conversion to incomplete type",
            (_, Class::Record) if types.compatible(from, to) => return None,
            (_, Class::Record) => "conversion to non-scalar type requested",
            (Class::Vector, Class::Vector | Class::Integer) | (Class::Integer, Class::Vector) => {
                if types.size(from) == types.size(to) {
                    return None;
                }
                let from = self.core.show(from);
                let to = self.core.show(to);
                return Some(format!("cannot convert a value of type {from} to type {to} which has different size"));
            }
            (_, Class::Vector) => "cannot convert value to a vector",
            (Class::Record, Class::Integer) => "aggregate value used where an integer was expected",
            (Class::Record | Class::Vector, Class::Float | Class::Complex) => {
                "aggregate value used where a floating-point was expected"
            }
            (Class::Integer | Class::Pointer | Class::NullPointer, Class::Pointer) => return None,
            (_, Class::Pointer) => "cannot convert to a pointer type",
            (_, Class::NullPointer) if self.is_null_constant(value) => return None,
            (Class::NullPointer, _) if types.is_bool(to) => return None,
            (_, Class::NullPointer) | (Class::NullPointer, _) => {
                return Some(format!("conversion from {} to {}", self.core.show(from), self.core.show(to)));
            }
            (Class::Pointer, Class::Float | Class::Complex) => "pointer value used where a floating-point was expected",
            _ => return None,
        };
        Some(message.to_owned())
    }

    fn warn_about_cast(&mut self, value: ExprId, to: Type, loc: Loc) {
        self.core.lint().check_cast(value, to, loc);
        if self.core.unit.types.is_bool(to) {
            self.core.lint().check_condition(value, loc);
        }

        let types = &self.core.unit.types;
        let from = self.core.body.type_of(value);
        match (types.class(from), types.class(to)) {
            (Class::Pointer, Class::Integer) if types.size(to) != Some(8) && !types.is_bool(to) => {
                self.core.warn(Warning::PointerToIntCast, loc, "cast from pointer to integer of different size");
            }
            (Class::Integer, Class::Pointer)
                if types.size(from) != Some(8) && self.core.body.bits_of(value).is_none() =>
            {
                if matches!(types.kind(from), TypeKind::Int(_)) {
                    self.core.warn(Warning::IntToPointerCast, loc, "cast to pointer from integer of different size");
                }
            }
            _ => {}
        }
    }

    fn cast_to_union(&mut self, value: ExprId, union: Type, loc: Loc) -> ExprId {
        let types = &self.core.unit.types;
        if types.has_variable_size(union) {
            return self.core.invalid(loc, "a cast to a union of variable size is not supported");
        }

        let from = self.core.body.type_of(value);
        let mut fields = types.record(union).into_iter().flat_map(|record| record.fields());
        match fields.find(|&field| types.compatible(types.fields[field].ty.unqualified(), from)) {
            Some(field) => {
                self.core.pedantic(loc, "ISO C forbids casts to union type");
                self.union_holding(union, field, value)
            }
            None => self.core.invalid(loc, "cast to union type from type not present in union"),
        }
    }
}
