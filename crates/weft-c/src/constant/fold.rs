//! Operations on constants of a given C type.
//!
//! The checker folds as it builds, except where the operation could raise a floating-point exception or depend on the
//! rounding mode. A static initializer has no run time, so there folding is *forced*.

use std::cmp::Ordering;

use super::float::{self, Category, Rounded};
use super::{integer, wide};
use crate::tree::{BinaryOp, CompareOp, ExprFlags, UnaryOp};
use crate::types::{Integer, Type, TypeKind, Types};

pub struct Folded {
    pub bits: u128,
    pub flags: ExprFlags,
}

impl Folded {
    fn exact(bits: u128) -> Folded {
        Folded { bits, flags: ExprFlags::empty() }
    }

    /// What has touched a float or a pointer is no integer constant expression.
    fn loose_unless_from(mut self, operand: Domain) -> Folded {
        self.flags.set(ExprFlags::LOOSELY_CONSTANT, !matches!(operand, Domain::Integer(_)));
        self
    }

    fn loose(bits: u128) -> Folded {
        Folded { bits, flags: ExprFlags::LOOSELY_CONSTANT }
    }

    fn wrapped((bits, overflowed): (u128, bool)) -> Folded {
        Folded { bits, flags: if overflowed { ExprFlags::OVERFLOWED } else { ExprFlags::empty() } }
    }
}

#[derive(Clone, Copy)]
enum Domain {
    Integer(Integer),
    Pointer,
    Float(weft_ir::Type),
}

const ADDRESS: Integer = Integer { bits: 64, signed: false };

/// Which floating operations are left for run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deferred {
    Nothing,
    Exceptional,
    ExceptionalOrInexact,
}

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub(super) types: &'a Types,
    pub(super) deferred: Deferred,
}

impl<'a> Folder<'a> {
    #[inline]
    pub fn for_code(types: &'a Types, rounding_math: bool) -> Self {
        Folder { types, deferred: if rounding_math { Deferred::ExceptionalOrInexact } else { Deferred::Exceptional } }
    }

    pub fn forced(types: &'a Types) -> Self {
        Folder { types, deferred: Deferred::Nothing }
    }

    fn domain(self, ty: Type) -> Option<Domain> {
        match self.types.kind(ty) {
            TypeKind::Float(kind) => Some(Domain::Float(self.types.format(kind))),
            TypeKind::Pointer(_) | TypeKind::NullPointer => Some(Domain::Pointer),
            _ => self.types.integer(ty).map(Domain::Integer),
        }
    }

    fn accept(self, result: Rounded) -> Option<Folded> {
        let is_deferred = match self.deferred {
            Deferred::Nothing => false,
            Deferred::Exceptional => result.exceptional,
            Deferred::ExceptionalOrInexact => result.exceptional || result.inexact,
        };
        if is_deferred { None } else { Some(Folded::loose(result.bits)) }
    }

    pub fn is_nonzero(self, bits: u128, ty: Type) -> bool {
        match self.types.float_format(ty) {
            Some(format) => float::category(format, bits) != Category::Zero,
            None => bits != 0,
        }
    }

    pub fn conversion(self, bits: u128, from: Type, to: Type) -> Option<Folded> {
        match (self.domain(from)?, self.domain(to)?) {
            (source, Domain::Integer(Integer { bits: 1, .. })) if self.types.is_bool(to) => {
                let truth = self.is_nonzero(bits, from).into();
                Some(if let Domain::Pointer = source { Folded::loose(truth) } else { Folded::exact(truth) })
            }
            (Domain::Integer(from), Domain::Integer(to)) => {
                Some(Folded::exact(wide::convert(self.types, bits, from, to)))
            }
            (Domain::Integer(from), Domain::Pointer) => {
                Some(Folded::exact(wide::convert(self.types, bits, from, ADDRESS)))
            }
            (Domain::Integer(from), Domain::Float(to)) if from.is_wide() => {
                self.accept(wide::to_float(&self.types.numbers.exact(bits, from), to))
            }
            (Domain::Float(from), Domain::Integer(to)) if to.is_wide() => {
                Some(Folded::wrapped(wide::from_float(self.types, from, to, bits)))
            }
            (Domain::Integer(from), Domain::Float(to)) => self.accept(float::from_integer(from, to, bits)),
            (Domain::Float(from), Domain::Float(to)) => self.accept(float::convert(from, to, bits)),
            (Domain::Float(from), Domain::Integer(to)) => Some(Folded::wrapped(float::to_integer(from, to, bits))),
            (Domain::Pointer, Domain::Integer(to)) => {
                let signed = Integer { signed: true, ..ADDRESS };
                Some(Folded::loose(wide::convert(self.types, signed.wrap(bits), signed, to)))
            }
            (Domain::Pointer, Domain::Pointer) => Some(Folded::loose(ADDRESS.wrap(bits))),
            (Domain::Float(_), Domain::Pointer) | (Domain::Pointer, Domain::Float(_)) => None,
        }
    }

    pub fn unary(self, op: UnaryOp, operand: u128, ty: Type) -> Option<Folded> {
        match (op, self.domain(ty)?) {
            (UnaryOp::Not, domain) => {
                let is_zero = !self.is_nonzero(operand, ty);
                Some(Folded::exact(is_zero.into()).loose_unless_from(domain))
            }
            (UnaryOp::Negate, Domain::Float(format)) => Some(Folded::loose(operand ^ float::sign_bit(format))),
            (UnaryOp::Negate, _) => self.binary(BinaryOp::Sub, 0, operand, ty),
            (UnaryOp::Complement, Domain::Integer(int)) if int.is_wide() => {
                Some(Folded::exact(wide::complement(self.types, int, operand)))
            }
            (UnaryOp::Complement, Domain::Integer(int)) => Some(Folded::exact(int.wrap(!operand))),
            (UnaryOp::Complement, _) => None,
        }
    }

    pub fn binary(self, op: BinaryOp, left: u128, right: u128, ty: Type) -> Option<Folded> {
        match self.domain(ty)? {
            Domain::Integer(int) if int.is_wide() => {
                wide::binary(self.types, op, int, left, right).map(Folded::wrapped)
            }
            Domain::Integer(int) => integer::binary(op, int, left, right).map(Folded::wrapped),
            Domain::Float(format) => self.accept(float::binary(op, format, left, right)?),
            Domain::Pointer => None,
        }
    }

    pub fn comparison(self, op: CompareOp, left: u128, right: u128, ty: Type) -> Option<Folded> {
        let domain = self.domain(ty)?;
        let order = match domain {
            Domain::Integer(int) => Some(wide::compare(self.types, int, left, right)),
            Domain::Pointer => Some(left.cmp(&right)),
            Domain::Float(format) => float::compare(format, left, right),
        };

        // Ordering a NaN raises the invalid exception.
        let is_exceptional = order.is_none() && !matches!(op, CompareOp::Eq | CompareOp::Ne);
        if is_exceptional && self.deferred != Deferred::Nothing {
            return None;
        }
        Some(Folded::exact(holds(op, order).into()).loose_unless_from(domain))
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
