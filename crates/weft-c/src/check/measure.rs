//! `sizeof` and `_Alignof`, and the lengths of variable arrays that they may have to evaluate.

use weft_base::Loc;
use weft_pp::Warning;

use super::parts::sizes::SizesMark;
use super::state::Checker;
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind};
use crate::types::{Class, Type};

impl Checker<'_> {
    /// Makes a value or a place evaluate the array lengths that are pending from `first` on.
    pub fn after_pending_sizes(&mut self, first: SizesMark, id: ExprId) -> ExprId {
        if !self.function.sizes.any_since(first) {
            return id;
        }
        let sizes = self.function.sizes.take_since(first).into_iter();
        let before = sizes.reduce(|left, right| self.body.sequence(left, right)).expect("there is one");
        if !self.body[id].kind.is_place() {
            return self.body.sequence(before, id);
        }
        let Expr { ty, loc, .. } = self.body[id];
        let address = self.address_as(id, ty, loc);
        let pointer = self.body.sequence(before, address);
        self.dereference(pointer, loc)
    }

    /// Evaluates an operand of `sizeof` or `typeof` for its effects, without loading it.
    pub fn evaluate_for_type(&mut self, operand: ExprId) {
        if self.body.flagged(operand, ExprFlags::EFFECTS) {
            let value = self.value(operand);
            self.function.sizes.push(value);
        }
    }

    fn check_measurable(&mut self, operator: &str, ty: Type, loc: Loc) -> bool {
        match self.unit.types.class(ty) {
            Class::Error => return false,
            Class::Void | Class::Function if self.wants(Warning::PointerArith) && !self.context.extension => {
                let what = if self.unit.types.is_void(ty) { "void" } else { "function" };
                self.warn(Warning::PointerArith, loc, format!("invalid application of '{operator}' to a {what} type"));
            }
            Class::Void | Class::Function => {}
            _ if !self.unit.types.is_complete(ty) => {
                self.error(loc, format!("invalid application of '{operator}' to incomplete type {}", self.show(ty)));
                return false;
            }
            _ => {}
        }
        true
    }

    /// `sizeof`, where the lengths pending from `first_size` on belong to the operand.
    pub fn size_of(&mut self, ty: Type, first_size: SizesMark, loc: Loc) -> ExprId {
        if !self.check_measurable("sizeof", ty, loc) {
            return self.body.broken(loc);
        }
        if let Some(size) = self.unit.types.size(ty) {
            self.function.sizes.discard_since(first_size);
            return self.body.constant(size.into(), Type::ULONG, loc);
        }
        let size = self.body.leaf(ExprKind::SizeOf(ty), Type::ULONG, loc);
        self.after_pending_sizes(first_size, size)
    }

    pub fn size_of_expression(&mut self, operand: ExprId, first_size: SizesMark, loc: Loc) -> ExprId {
        if self.body[operand].kind.is_place() && self.body.bit_field_of(operand, &self.unit.types).is_some() {
            return self.invalid(loc, "'sizeof' applied to a bit-field");
        }
        if self.unit.types.has_variable_size(self.body.type_of(operand)) {
            self.evaluate_for_type(operand);
        }
        self.size_of(self.body.type_of(operand), first_size, loc)
    }

    /// `__alignof__`; with `minimal`, `_Alignof`, which says no more of a long vector than of the widest scalar.
    pub fn align_of(&mut self, ty: Type, minimal: bool, loc: Loc) -> ExprId {
        let is_array = self.unit.types.class(ty) == Class::Array;
        if !is_array && !self.check_measurable("__alignof__", ty, loc) {
            return self.body.broken(loc);
        }
        let types = &self.unit.types;
        let align = if minimal && !types.has_explicit_alignment(ty) {
            types.align(ty).min(types.layout.biggest_alignment)
        } else {
            types.align(ty)
        };
        self.body.constant(align.into(), Type::ULONG, loc)
    }

    pub fn align_of_expression(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let declared = match self.body[operand].kind {
            ExprKind::Member { .. } if self.body.bit_field_of(operand, &self.unit.types).is_some() => {
                return self.invalid(loc, "'__alignof' applied to a bit-field");
            }
            ExprKind::Member { field, .. } => Some(self.unit.types.fields[field].align),
            ExprKind::Local(local) => self.body[local].align,
            ExprKind::Global(global) => self.unit.globals[global].align,
            _ => None,
        };
        match declared {
            Some(align) => self.body.constant(align.into(), Type::ULONG, loc),
            None => self.align_of(self.body.type_of(operand), false, loc),
        }
    }
}
