//! `sizeof` and `_Alignof`, and the lengths of variable arrays that they may have to evaluate.

use weft_base::Loc;
use weft_pp::Warning;

use super::layer::Expressions;
use crate::check::parts::sizes::SizesMark;
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind, Origin};
use crate::types::{Class, Type};

impl Expressions<'_, '_> {
    /// Makes a value or a place evaluate the array lengths that are pending from `first` on.
    pub fn after_pending_sizes(&mut self, first: SizesMark, id: ExprId) -> ExprId {
        if !self.core.function.sizes.any_since(first) {
            return id;
        }
        let sizes = self.core.function.sizes.take_since(first).into_iter();
        let before = sizes.reduce(|left, right| self.core.body.sequence(left, right)).expect("there is one");
        if !self.core.body[id].kind.is_place() {
            return self.core.body.sequence(before, id);
        }
        let Expr { ty, loc, .. } = self.core.body[id];
        let address = self.address_as(id, ty, loc);
        let pointer = self.core.body.sequence(before, address);
        self.dereference(pointer, loc)
    }

    /// Evaluates an operand of `sizeof` or `typeof` for its effects, without loading it.
    pub fn evaluate_for_type(&mut self, operand: ExprId) {
        if self.core.body.flagged(operand, ExprFlags::EFFECTS) {
            let value = self.value(operand);
            self.core.function.sizes.push(value);
        }
    }

    fn check_measurable(&mut self, operator: &str, ty: Type, loc: Loc) -> bool {
        match self.core.unit.types.class(ty) {
            Class::Error => return false,
            Class::Void | Class::Function if self.core.wants(Warning::PointerArith) && !self.core.context.extension => {
                let what = if self.core.unit.types.is_void(ty) { "void" } else { "function" };
                self.core.warn(
                    Warning::PointerArith,
                    loc,
                    format!("invalid application of '{operator}' to a {what} type"),
                );
            }
            Class::Void | Class::Function => {}
            _ if !self.core.unit.types.is_complete(ty) => {
                self.core.error(
                    loc,
                    format!("invalid application of '{operator}' to incomplete type {}", self.core.show(ty)),
                );
                return false;
            }
            _ => {}
        }
        true
    }

    /// `sizeof`, where the lengths pending from `first_size` on belong to the operand.
    pub fn size_of(&mut self, ty: Type, operand: Option<ExprId>, first_size: SizesMark, loc: Loc) -> ExprId {
        if !self.check_measurable("sizeof", ty, loc) {
            return self.core.body.broken(loc);
        }
        if let Some(size) = self.core.unit.types.size(ty) {
            self.core.function.sizes.discard_since(first_size);
            let constant = self.core.body.constant(size.into(), Type::ULONG, loc);
            return self.core.body.with_origin(constant, Origin::Size { ty, operand });
        }
        let size = self.core.body.leaf(ExprKind::SizeOf(ty), Type::ULONG, loc);
        self.after_pending_sizes(first_size, size)
    }

    pub fn size_of_expression(&mut self, operand: ExprId, first_size: SizesMark, loc: Loc) -> ExprId {
        if self.core.body[operand].kind.is_place()
            && self.core.body.bit_field_of(operand, &self.core.unit.types).is_some()
        {
            return self.core.invalid(loc, "'sizeof' applied to a bit-field");
        }
        if self.core.unit.types.has_variable_size(self.core.body.type_of(operand)) {
            self.evaluate_for_type(operand);
        }
        self.core.lint().check_measured(operand, loc);
        self.size_of(self.core.body.type_of(operand), Some(operand), first_size, loc)
    }

    /// `__alignof__`; with `minimal`, `_Alignof`, which says no more of a long vector than a register needs.
    pub fn align_of(&mut self, ty: Type, minimal: bool, loc: Loc) -> ExprId {
        let is_array = self.core.unit.types.class(ty) == Class::Array;
        if !is_array && !self.check_measurable("__alignof__", ty, loc) {
            return self.core.body.broken(loc);
        }
        let types = &self.core.unit.types;
        let align = if minimal && !types.has_explicit_alignment(ty) {
            types.align(ty).min(self.core.options.biggest_alignment())
        } else {
            types.align(ty)
        };
        self.core.body.constant(align.into(), Type::ULONG, loc)
    }

    pub fn align_of_expression(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let declared = match self.core.body[operand].kind {
            ExprKind::Member { .. } if self.core.body.bit_field_of(operand, &self.core.unit.types).is_some() => {
                return self.core.invalid(loc, "'__alignof' applied to a bit-field");
            }
            ExprKind::Member { field, .. } => Some(self.core.unit.types.fields[field].align),
            ExprKind::Local(local) => self.core.body[local].align,
            ExprKind::Global(global) => self.core.unit.globals[global].align,
            _ => None,
        };
        match declared {
            Some(align) => self.core.body.constant(align.into(), Type::ULONG, loc),
            None => self.align_of(self.core.body.type_of(operand), false, loc),
        }
    }
}
