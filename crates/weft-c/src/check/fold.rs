//! Operations on constants of a given C type.
//!
//! The checker folds as it builds, except where the operation could raise a floating-point exception or depend on the
//! rounding mode. A static initializer has no run time, so there folding is `forced`.

use std::cmp::Ordering;

use super::state::Checker;
use crate::constant::float::{self, Category, Rounded};
use crate::constant::integer;
use crate::tree::{BinaryOp, CompareOp, ExprFlags, ExprId, UnaryOp};
use crate::types::{Integer, Type, TypeKind};

pub struct Folded {
    pub bits: u128,
    pub flags: ExprFlags,
}

impl Folded {
    fn new(bits: u128, loose: bool, overflowed: bool) -> Self {
        let mut flags = ExprFlags::empty();
        flags.set(ExprFlags::LOOSELY_CONSTANT, loose);
        flags.set(ExprFlags::OVERFLOWED, overflowed);
        Folded { bits, flags }
    }
}

#[derive(Clone, Copy)]
enum Domain {
    Integer(Integer),
    Pointer,
    Float(weft_ir::Type),
}

const ADDRESS: Integer = Integer { bits: 64, signed: false };

impl Checker<'_> {
    fn domain(&self, ty: Type) -> Option<Domain> {
        match self.unit.types.kind(ty) {
            TypeKind::Float(kind) => Some(Domain::Float(self.unit.types.format(kind))),
            TypeKind::Pointer(_) | TypeKind::NullPointer => Some(Domain::Pointer),
            _ => self.unit.types.integer(ty).map(Domain::Integer),
        }
    }

    fn accept(&self, result: Rounded, forced: bool) -> Option<Folded> {
        let needs_run_time = result.exceptional || result.inexact && self.options.rounding_math;
        (forced || !needs_run_time).then(|| Folded::new(result.bits, true, false))
    }

    /// Whether signed overflow here must be left to happen, and to stop the program.
    pub fn overflow_traps(&self) -> bool {
        self.options.trapv && self.function.id.is_some() && !self.context.constant
    }

    pub fn is_nonzero(&self, bits: u128, ty: Type) -> bool {
        self.unit.types.float_format(ty).map_or(bits != 0, |format| float::category(format, bits) != Category::Zero)
    }

    /// Whether a condition holds, if it is a constant.
    pub fn truth_of(&self, id: ExprId) -> Option<bool> {
        self.bits_of(id).map(|bits| self.is_nonzero(bits, self.type_of(id)))
    }

    pub fn fold_conversion(&self, bits: u128, from: Type, to: Type, forced: bool) -> Option<Folded> {
        let (source, target) = (self.domain(from)?, self.domain(to)?);
        let from_pointer = matches!(source, Domain::Pointer);
        match (source, target) {
            (_, Domain::Integer(Integer { bits: 1, .. })) if self.unit.types.is_bool(to) => {
                Some(Folded::new(self.is_nonzero(bits, from).into(), from_pointer, false))
            }
            (Domain::Float(from), Domain::Float(to)) => self.accept(float::convert(from, to, bits), forced),
            (Domain::Float(from), Domain::Integer(to)) => {
                let (bits, overflowed) = float::to_integer(from, to, bits);
                Some(Folded::new(bits, false, overflowed))
            }
            (Domain::Integer(from), Domain::Float(to)) => self.accept(float::from_integer(from, to, bits), forced),
            (Domain::Integer(_), Domain::Integer(to)) => Some(Folded::new(to.wrap(bits), false, false)),
            (Domain::Pointer, Domain::Integer(to)) => Some(Folded::new(to.wrap(bits as i64 as u128), true, false)),
            (Domain::Integer(_) | Domain::Pointer, Domain::Pointer) => {
                Some(Folded::new(ADDRESS.wrap(bits), from_pointer, false))
            }
            _ => None,
        }
    }

    pub fn fold_unary(&self, op: UnaryOp, operand: u128, ty: Type) -> Option<Folded> {
        match (op, self.domain(ty)?) {
            (UnaryOp::Not, domain) => {
                Some(Folded::new((!self.is_nonzero(operand, ty)).into(), !matches!(domain, Domain::Integer(_)), false))
            }
            (UnaryOp::Negate, Domain::Float(format)) => {
                Some(Folded::new(operand ^ float::sign_bit(format), true, false))
            }
            (UnaryOp::Negate, _) => self.fold_binary(BinaryOp::Sub, 0, operand, ty, true),
            (UnaryOp::Complement, Domain::Integer(int)) => Some(Folded::new(int.wrap(!operand), false, false)),
            (UnaryOp::Complement, _) => None,
        }
    }

    pub fn fold_binary(&self, op: BinaryOp, left: u128, right: u128, ty: Type, forced: bool) -> Option<Folded> {
        match self.domain(ty)? {
            Domain::Integer(int) => {
                integer::binary(op, int, left, right).map(|(bits, overflowed)| Folded::new(bits, false, overflowed))
            }
            Domain::Float(format) => self.accept(float::binary(op, format, left, right)?, forced),
            Domain::Pointer => None,
        }
    }

    pub fn fold_comparison(&self, op: CompareOp, left: u128, right: u128, ty: Type, forced: bool) -> Option<Folded> {
        let domain = self.domain(ty)?;
        let order = match domain {
            Domain::Integer(int) => Some(integer::compare(int, left, right)),
            Domain::Pointer => Some(left.cmp(&right)),
            Domain::Float(format) => float::compare(format, left, right),
        };
        if order.is_none() && !forced && !matches!(op, CompareOp::Eq | CompareOp::Ne) {
            // Ordering a NaN raises the invalid exception.
            return None;
        }
        Some(Folded::new(holds(op, order).into(), !matches!(domain, Domain::Integer(_)), false))
    }
}

/// Whether a comparison is true of operands in this order; None is unordered.
pub fn holds(op: CompareOp, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return op == CompareOp::Ne };
    match op {
        CompareOp::Eq => order.is_eq(),
        CompareOp::Ne => order.is_ne(),
        CompareOp::Lt => order.is_lt(),
        CompareOp::Le => order.is_le(),
        CompareOp::Gt => order.is_gt(),
        CompareOp::Ge => order.is_ge(),
    }
}
