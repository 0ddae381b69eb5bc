//! Casts.

use weft_base::Loc;
use weft_pp::Warning;

use super::state::Checker;
use crate::tree::{ExprFlags, ExprId};
use crate::types::{Class, Type, TypeKind};

impl Checker<'_> {
    pub fn cast(&mut self, operand: ExprId, to: Type, loc: Loc) -> ExprId {
        let value = self.value(operand);
        let from = self.body.type_of(value);
        // GCC casts to the type without a typedef's alignment.
        let to = self.unit.types.aligned(to.unqualified(), None);
        if self.unit.types.record(to).is_some_and(|record| record.is_union && record.complete)
            && !self.unit.types.compatible(from, to)
        {
            return self.cast_to_union(value, to, loc);
        }

        if let Some(problem) = self.cast_problem(value, to) {
            return self.invalid(loc, problem);
        }
        self.warn_about_cast(value, to, loc);
        let mut result = self.convert(value, to);
        if self.unit.types.class(from) == Class::Pointer
            && self.class_of(result) == Class::Integer
            && let Some(bits) = self.constants().integer(result)
        {
            // The traditional spelling of `offsetof`.
            result = self.body.loose_constant(bits, to, loc);
        }

        if self.unit.types.class(from) == Class::Pointer && self.body.bits_of(result).is_some() {
            // `(void *)(void *)0` is no null pointer constant.
            self.body.expr_mut(result).flags |= ExprFlags::LOOSELY_CONSTANT;
        }
        if result == value && self.body.type_of(value) != to && self.class_of(value) != Class::Record {
            self.body.expr_mut(result).ty = to;
        }

        let result_node = self.body.expr_mut(result);
        result_node.flags |= ExprFlags::CAST;
        if result != value {
            result_node.loc = loc;
        }
        result
    }

    fn cast_problem(&self, value: ExprId, to: Type) -> Option<String> {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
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
                let from = self.show(from);
                let to = self.show(to);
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
                return Some(format!("conversion from {} to {}", self.show(from), self.show(to)));
            }
            (Class::Pointer, Class::Float | Class::Complex) => "pointer value used where a floating-point was expected",
            _ => return None,
        };
        Some(message.to_owned())
    }

    fn warn_about_cast(&mut self, value: ExprId, to: Type, loc: Loc) {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        match (types.class(from), types.class(to)) {
            (Class::Pointer, Class::Integer) if types.size(to) != Some(8) && !types.is_bool(to) => {
                self.warn(Warning::PointerToIntCast, loc, "cast from pointer to integer of different size");
            }
            (Class::Integer, Class::Pointer) if types.size(from) != Some(8) && self.body.bits_of(value).is_none() => {
                if matches!(types.kind(from), TypeKind::Int(_)) {
                    self.warn(Warning::IntToPointerCast, loc, "cast to pointer from integer of different size");
                }
            }
            _ => {}
        }
    }

    fn cast_to_union(&mut self, value: ExprId, union: Type, loc: Loc) -> ExprId {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        let mut fields = types.record(union).into_iter().flat_map(|record| record.fields());
        match fields.find(|&field| types.compatible(types.fields[field].ty.unqualified(), from)) {
            Some(field) => {
                self.pedantic(loc, "ISO C forbids casts to union type");
                self.union_holding(union, field, value)
            }
            None => self.invalid(loc, "cast to union type from type not present in union"),
        }
    }
}
