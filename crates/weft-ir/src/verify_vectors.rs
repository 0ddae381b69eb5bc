//! The types that each operation on vectors takes and gives.

use crate::function::{Function, Instruction};
use weft_ops::{Op, Type};

/// Whether an instruction that is not lanewise can give its type from operands of these types.
pub(crate) fn vector_types_fit(func: &Function, instruction: Instruction, operands: &[Type]) -> bool {
    let Instruction { op, ty, aux, .. } = instruction;
    let is_mask_for = |mask: Type, vector: Type| vector.is_vector() && mask == vector.with_integer_lanes();
    let sums = |narrow: Type, wide: Type| {
        operands == [operands[0]; 2]
            && operands[0].is_vector()
            && operands[0].lane() == narrow
            && Type::try_vector(wide, operands[0].bits() / wide.bits()) == Some(ty)
    };

    match (op, operands) {
        (Op::VectorBitcast, &[from]) => {
            let has_pointer = from == Type::PTR || ty == Type::PTR;
            (from.is_vector() || ty.is_vector()) && from != ty && from.bits() == ty.bits() && !has_pointer
        }
        (Op::Splat, &[scalar]) => ty.is_vector() && scalar == ty.lane(),
        (Op::Extract, &[vector]) => vector.is_vector() && ty == vector.lane() && aux < vector.lane_count(),
        (Op::Insert, &[vector, scalar]) => {
            ty.is_vector() && vector == ty && scalar == ty.lane() && aux < ty.lane_count()
        }
        (Op::Shuffle, &[first, second]) => {
            let exists = |&index: &u16| u32::from(index) < 2 * first.lane_count();
            first.is_vector()
                && first == second
                && first.lane() == ty.lane()
                && func.described_indices(instruction).iter().all(exists)
        }
        (Op::Permute, &[first, second, mask]) | (Op::Blend, &[mask, first, second]) => {
            first == ty && second == ty && is_mask_for(mask, ty)
        }
        (Op::Reduce, &[vector]) => vector.is_vector() && ty == vector.lane() && reduces(instruction.reduced_op(), ty),
        (Op::SignBits, &[mask]) => ty == Type::I64 && is_mask_for(mask, mask) && mask.lane_count() <= ty.bits(),
        (Op::SumProducts, _) => sums(Type::I16, Type::I32),
        (Op::SumDistances, _) => sums(Type::I8, Type::I64),
        (Op::MaskedLoad, &[Type::PTR, mask]) => is_mask_for(mask, ty),
        (Op::MaskedStore, &[Type::PTR, vector, mask]) => ty == Type::VOID && is_mask_for(mask, vector),
        _ => false,
    }
}

fn reduces(op: Op, lane: Type) -> bool {
    match op {
        Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax => lane.is_int(),
        Op::FAdd | Op::FMul => lane.is_float(),
        _ => false,
    }
}

/// The types of the result and the operands that a lanewise instruction has in each lane, if its vectors agree.
pub(crate) fn types_in_each_lane(instruction: Instruction, operands: &[Type]) -> Option<(Type, Vec<Type>)> {
    let op = instruction.written_op();
    let ty = instruction.ty;
    let agrees = |vector: &Type| vector.is_vector() && vector.lane_count() == ty.lane_count();
    if !op.works_lanewise() || !ty.is_vector() || !operands.iter().all(agrees) {
        return None;
    }
    if op.is_test() && ty != operands[0].with_integer_lanes() {
        return None;
    }

    let result = if op.is_test() { Type::I1 } else { ty.lane() };
    Some((result, operands.iter().map(|operand| operand.lane()).collect()))
}
