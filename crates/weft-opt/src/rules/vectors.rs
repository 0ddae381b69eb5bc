//! The rewrites of operations on vectors. They speak of lanes by number, which the language of the rules cannot.

use super::rewriter::Rewriter;
use super::{lane_moves, lanewise};
use weft_ir::{Instruction, Op, Value};

/// Something simpler than this operation on vectors, if there is any; else puts its operands in normal order.
#[inline(never)]
pub fn rewrite_vectors(rw: &mut impl Rewriter, instruction: Instruction, operands: &mut [Value]) -> Option<Value> {
    if let Some(result) = lanewise::fold(rw.func(), instruction, operands) {
        return rw.permits("folded constants").then(|| rw.func_mut().constant_of(&result));
    }
    if instruction.is_commutative() && rw.func().is_constant(operands[0]) && !rw.func().is_constant(operands[1]) {
        operands.swap(0, 1);
    }

    match instruction.op {
        Op::Lanewise | Op::LanewiseDivision => lanewise::rewrite_binary(rw, instruction, operands),
        Op::VectorBitcast => lane_moves::rewrite_bitcast(rw, instruction.ty, operands[0]),
        Op::Extract => lane_moves::rewrite_extract(rw, operands[0], instruction.aux),
        Op::Insert => lane_moves::rewrite_insert(rw, instruction, operands),
        Op::Shuffle => lane_moves::rewrite_shuffle(rw, instruction, operands),
        Op::Permute => lane_moves::rewrite_permute(rw, instruction.ty, operands),
        Op::Blend => lane_moves::rewrite_blend(rw, instruction.ty, operands),
        _ => None,
    }
}
