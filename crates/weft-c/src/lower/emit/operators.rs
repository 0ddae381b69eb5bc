//! C's operators and conversions on values of any type: each goes to the code for vectors, or for complex, wide or other numbers.

use super::emitter::Emitter;
use super::{complex, vector, wide};
use crate::lower::scalar::compare::is_true;
use crate::lower::value::{Rvalue, Shape, Update};
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::{Type, TypeKind};

pub fn unary(emit: &mut Emitter<'_>, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
    match (emit.types.kind(ty), operand) {
        (TypeKind::Vector { .. }, _) => vector::unary(emit, op, ty, operand),
        (TypeKind::Complex(part), Rvalue::Complex(real, imaginary)) => {
            // The complement of a complex number is its conjugate.
            let real = if op == UnaryOp::Negate { emit.negate(part, real) } else { real };
            Rvalue::Complex(real, emit.negate(part, imaginary))
        }
        (_, Rvalue::Memory(_)) => wide::operators::unary(emit, op, ty, operand),
        _ => emit.unary_scalar(op, ty, operand.scalar()).into(),
    }
}

pub fn binary(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue, right_type: Type) -> Rvalue {
    match emit.types.kind(ty) {
        TypeKind::Vector { .. } => vector::binary(emit, op, ty, left, right, right_type),
        TypeKind::Complex(part) => complex::binary(emit, op, ty, part, left, right),
        _ if matches!(right, Rvalue::Memory(_)) && matches!(op, BinaryOp::Shl | BinaryOp::Shr) => {
            let count = wide::operators::shift_count(emit, right, right_type);
            binary(emit, op, ty, left, count, right_type)
        }
        _ if matches!(left, Rvalue::Memory(_)) => wide::operators::binary(emit, op, ty, left, right, right_type),
        _ if emit.sanitizers.is_empty() => emit.binary_scalar(op, ty, left.scalar(), right.scalar()).into(),
        _ => {
            let operands = [left.scalar(), right.scalar()];
            emit.check_operands(op, ty, operands, right_type);
            if let Some(result) = emit.without_dividing(op, ty, operands) {
                return result.into();
            }
            let result = emit.binary_scalar(op, ty, left.scalar(), right.scalar());
            emit.check_overflow(op, ty, operands, result);
            result.into()
        }
    }
}

/// What a compound assignment makes of its target's value.
pub fn apply(emit: &mut Emitter<'_>, update: Update, old: Rvalue) -> Rvalue {
    let Update { op, ty, computation, operand, operand_type } = update;
    if emit.types.pointee(ty).is_some() {
        return emit.pointer_add(old.scalar(), operand.scalar(), ty, op == BinaryOp::Sub).into();
    }

    // A real operand stays real beside a complex floating one: an imaginary zero would change signs and infinities.
    let left_type = match emit.types.kind(computation) {
        TypeKind::Complex(part) if emit.types.float(part).is_some() && matches!(old, Rvalue::Scalar(_)) => part,
        _ => computation,
    };
    let left = convert(emit, old, ty, left_type);
    let result = binary(emit, op, computation, left, operand, operand_type);
    convert(emit, result, computation, ty)
}

pub fn convert(emit: &mut Emitter<'_>, value: Rvalue, from: Type, to: Type) -> Rvalue {
    let source = emit.types.kind(from);
    let target = emit.types.kind(to);
    if source == target {
        return value;
    }

    let from_part = if let TypeKind::Complex(part) = source { part } else { from };
    match target {
        TypeKind::Void => Rvalue::Void,
        TypeKind::Record(_) | TypeKind::Array { .. } => value,
        TypeKind::Vector { .. } => reinterpret(emit, value, from, to),
        TypeKind::BitInt(range) if range.is_wide() => {
            let real = if let Rvalue::Complex(real, _) = value { real.into() } else { value };
            wide::operators::convert_to_wide(emit, real, from_part, to)
        }
        _ if matches!(value, Rvalue::Memory(_)) => {
            let to_part = emit.types.real_part(to);
            let real = wide::operators::convert_to_scalar(emit, value, from, to_part);
            convert(emit, real.into(), to_part, to)
        }
        TypeKind::Bool | TypeKind::Enum(_) if emit.types.is_bool(to) => {
            let value = emit.comparable(value, from);
            let holds = is_true(&mut emit.code, value);
            emit.truth_as(holds, to).into()
        }
        TypeKind::Complex(to_part) => {
            let (real, imaginary) = value.parts();
            let real = emit.convert_scalar(real, from_part, to_part);
            let zero = emit.code.constant(emit.source.scalar_type(to_part), 0);
            let imaginary = imaginary.map_or(zero, |imaginary| emit.convert_scalar(imaginary, from_part, to_part));
            Rvalue::Complex(real, imaginary)
        }
        _ => {
            let (real, _) = value.parts();
            emit.convert_scalar(real, from_part, to).into()
        }
    }
}

/// The same bytes as another type.
pub fn reinterpret(emit: &mut Emitter<'_>, value: Rvalue, from: Type, to: Type) -> Rvalue {
    if let Rvalue::Scalar(scalar) = value
        && let Shape::Scalar(target) = emit.source.shape(to)
        && emit.code.ty(scalar).bits() == target.bits()
    {
        return emit.code.reinterpret(target, scalar).into();
    }
    let place = emit.in_memory(value, from);
    emit.load(place, to)
}
