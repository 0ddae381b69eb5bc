//! Arithmetic on `_Float16` is done in `float`, and is rounded only by a cast or as if by assignment.
//!
//! Such an expression still has the type `_Float16`. It is a `float` inside a conversion that is not marked as a cast,
//! the *pending rounding*. An operator or a conversion takes the `float` out again; any other use lets it be rounded.
//!
//! ```text
//! a * b            (_Float16)((float)a * (float)b)
//! a * b + c        (_Float16)((float)a * (float)b + (float)c)
//! 0.1f16           (_Float16)0.1f
//! ```

use super::state::Core;
use crate::constant::float;
use crate::tree::{Bits, Expr, ExprFlags, ExprId, ExprKind};
use crate::types::{Class, Type, TypeKind};

impl Core<'_> {
    /// Whether arithmetic on this real or complex type is done in a wider one.
    #[inline]
    pub fn has_excess_precision(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        types.is_half(types.real_part(ty)) && !self.options.no_excess_precision
    }

    /// The type in which an operator works on operands whose common type is `ty`.
    #[inline]
    pub fn evaluation_type(&mut self, ty: Type) -> Type {
        if !self.has_excess_precision(ty) {
            ty
        } else if self.unit.types.class(ty) == Class::Complex {
            self.unit.types.complex(Type::FLOAT)
        } else {
            Type::FLOAT
        }
    }

    /// What a pending rounding would round. Any other expression is returned as it is.
    #[inline]
    pub fn unrounded(&self, value: ExprId) -> ExprId {
        let Expr { kind: ExprKind::Convert(operand), ty, flags, .. } = self.body[value] else { return value };
        if flags.contains(ExprFlags::CAST) || !self.has_excess_precision(ty) {
            return value;
        }

        let types = &self.unit.types;
        let from = self.body.type_of(operand);
        let is_pending =
            types.class(from) == types.class(ty) && types.kind(types.real_part(from)) == types.kind(Type::FLOAT);
        if is_pending { operand } else { value }
    }

    /// Gives the type `ty` to a value that has been computed in its evaluation type.
    #[inline]
    pub fn with_excess_precision(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.has_excess_precision(ty) { self.pending_rounding(value, ty) } else { value }
    }

    #[cold]
    fn pending_rounding(&mut self, value: ExprId, ty: Type) -> ExprId {
        let Expr { ty: from, loc, .. } = self.body[value];
        let types = &self.unit.types;
        if from.is_error() || types.kind(from) == types.kind(ty) {
            return value;
        }

        if let Some(bits) = self.body.bits_of(value)
            && let TypeKind::Float(kind) = types.kind(ty)
        {
            let rounded = float::convert(weft_ir::Type::F32, types.format(kind), bits);
            if !rounded.inexact {
                return self.body.parent(ExprKind::Constant(Bits::new(rounded.bits)), ty, loc, [value]);
            }
        }
        self.body.parent(ExprKind::Convert(value), ty, loc, [value])
    }

    /// The value with no rounding pending.
    #[inline]
    pub fn rounded(&mut self, value: ExprId) -> ExprId {
        let precise = self.unrounded(value);
        if precise == value {
            return value;
        }

        let Expr { kind, ty, loc, flags } = self.body[value];
        match self.body.bits_of(precise).and_then(|bits| self.folder().conversion(bits, Type::FLOAT, ty)) {
            Some(folded) => self.body.node(ExprKind::Constant(Bits::new(folded.bits)), ty, loc, flags),
            None => self.body.node(kind, ty, loc, flags | ExprFlags::CAST),
        }
    }
}
