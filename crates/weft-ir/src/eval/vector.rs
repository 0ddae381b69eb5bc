//! What each operation on vectors computes, said wholly in terms of operations on scalars.
//!
//! The scalars are a parameter. Folding computes on bit patterns, and the interpreter on values of which some bits are
//! unknown, so both follow this one definition.

use crate::function::{Function, Instruction};
use crate::lane_values::Lanes;
use weft_ops::{Op, Type};

/// What a lane holds.
pub trait Scalar: Copy {
    /// Why an operation has no result.
    type Error;

    fn constant(bits: u128) -> Self;

    /// Applies an instruction on scalars, whose first operand has the type `operand_type`.
    fn compute(instruction: Instruction, operand_type: Type, operands: &[Self]) -> Result<Self, Self::Error>;
}

/// Applies an [operation on vectors](Op::is_vector_operation) that `func` has described.
pub fn evaluate_lanes<L: Scalar>(
    func: &Function,
    instruction: Instruction,
    operands: &[Lanes<L>],
) -> Result<Lanes<L>, L::Error> {
    let ty = instruction.ty;
    let first = &operands[0];
    match instruction.op {
        Op::LanewiseUnary | Op::Lanewise | Op::LanewiseDivision => lanewise(instruction, operands),
        Op::VectorBitcast => bitcast(ty, first),
        Op::Splat => each_lane(ty, |_| Ok(first.lane(0))),
        Op::Extract => each_lane(ty, |_| Ok(first.lane(instruction.aux))),
        Op::Insert => {
            each_lane(ty, |lane| Ok(if lane == instruction.aux { operands[1].lane(0) } else { first.lane(lane) }))
        }
        Op::Shuffle => {
            let indices = func.described_indices(instruction);
            each_lane(ty, |lane| Ok(lane_of_both(first, &operands[1], indices[lane as usize].into())))
        }
        Op::Permute => each_lane(ty, |lane| permuted(first, &operands[1], operands[2].lane(lane))),
        Op::Blend => each_lane(ty, |lane| {
            let is_set = apply(Op::SLt, first.ty().lane(), first.lane(lane), L::constant(0))?;
            select(ty.lane(), is_set, operands[1].lane(lane), operands[2].lane(lane))
        }),
        Op::Reduce => each_lane(ty, |_| reduce(instruction.reduced_op(), first)),
        Op::SignBits => each_lane(ty, |_| sign_bits(first)),
        Op::SumProducts => sum_groups(ty, operands, Op::SExt, |left, right| apply(Op::Mul, ty.lane(), left, right)),
        Op::SumDistances => sum_groups(ty, operands, Op::ZExt, |left, right| {
            let difference = apply(Op::Sub, ty.lane(), left, right)?;
            convert(Op::Abs, ty.lane(), ty.lane(), difference)
        }),
        other => panic!("{} is no operation on vectors", other.name()),
    }
}

fn each_lane<L: Scalar>(ty: Type, lane: impl FnMut(u32) -> Result<L, L::Error>) -> Result<Lanes<L>, L::Error> {
    let lanes: Vec<L> = (0..ty.lane_count()).map(lane).collect::<Result<_, _>>()?;
    Ok(Lanes::new(ty, lanes))
}

fn apply<L: Scalar>(op: Op, ty: Type, left: L, right: L) -> Result<L, L::Error> {
    let result = if op.is_test() { Type::I1 } else { ty };
    L::compute(Instruction::new(op, result), ty, &[left, right])
}

fn convert<L: Scalar>(op: Op, from: Type, to: Type, operand: L) -> Result<L, L::Error> {
    L::compute(Instruction::new(op, to), from, &[operand])
}

fn select<L: Scalar>(ty: Type, condition: L, if_true: L, if_false: L) -> Result<L, L::Error> {
    L::compute(Instruction::new(Op::Select, ty), Type::I1, &[condition, if_true, if_false])
}

fn lanewise<L: Scalar>(instruction: Instruction, operands: &[Lanes<L>]) -> Result<Lanes<L>, L::Error> {
    let op = instruction.written_op();
    let from = operands[0].ty().lane();
    let to = instruction.ty.lane();
    let scalar = Instruction::new(op, if op.is_test() { Type::I1 } else { to }).with_promises(instruction.promises());

    each_lane(instruction.ty, |lane| {
        let inputs = [operands[0].lane(lane), operands[operands.len() - 1].lane(lane)];
        let result = L::compute(scalar, from, &inputs[..operands.len()])?;
        if op.is_test() { convert(Op::SExt, Type::I1, to, result) } else { Ok(result) }
    })
}

/// Lanes are cut up or joined as in memory, where the least significant byte comes first.
fn bitcast<L: Scalar>(ty: Type, source: &Lanes<L>) -> Result<Lanes<L>, L::Error> {
    let from = Type::int(source.ty().lane().bits());
    let to = Type::int(ty.lane().bits());
    if from == to {
        return each_lane(ty, |lane| Ok(source.lane(lane)));
    }

    if from.bits() > to.bits() {
        let ratio = from.bits() / to.bits();
        return each_lane(ty, |lane| {
            let position = L::constant((lane % ratio * to.bits()).into());
            let lowered = apply(Op::LShr, from, source.lane(lane / ratio), position)?;
            convert(Op::Trunc, from, to, lowered)
        });
    }

    let ratio = to.bits() / from.bits();
    each_lane(ty, |lane| {
        let mut joined = L::constant(0);
        for part in 0..ratio {
            let extended = convert(Op::ZExt, from, to, source.lane(lane * ratio + part))?;
            let raised = apply(Op::Shl, to, extended, L::constant((part * from.bits()).into()))?;
            joined = apply(Op::Or, to, joined, raised)?;
        }
        Ok(joined)
    })
}

fn sign_bits<L: Scalar>(vector: &Lanes<L>) -> Result<L, L::Error> {
    let lane = vector.ty().lane();
    let mut bits = L::constant(0);
    for index in 0..vector.ty().lane_count() {
        let top = apply(Op::LShr, lane, vector.lane(index), L::constant((lane.bits() - 1).into()))?;
        let wide = if lane == Type::I64 { top } else { convert(Op::ZExt, lane, Type::I64, top)? };
        let placed = apply(Op::Shl, Type::I64, wide, L::constant(index.into()))?;
        bits = apply(Op::Or, Type::I64, bits, placed)?;
    }
    Ok(bits)
}

fn lane_of_both<L: Scalar>(first: &Lanes<L>, second: &Lanes<L>, index: u32) -> L {
    let count = first.ty().lane_count();
    if index < count { first.lane(index) } else { second.lane(index - count) }
}

/// Each bit of the index, from the lowest up, chooses one of each two neighbours that are left.
fn permuted<L: Scalar>(first: &Lanes<L>, second: &Lanes<L>, index: L) -> Result<L, L::Error> {
    let lane = first.ty().lane();
    let index_type = Type::int(lane.bits());
    let mut candidates = [first.all(), second.all()].concat();
    let mut bit = 1;
    while candidates.len() > 1 {
        let tested = apply(Op::And, index_type, index, L::constant(bit & index_type.mask()))?;
        let is_odd = apply(Op::Ne, index_type, tested, L::constant(0))?;
        let chosen = candidates.chunks(2).map(|pair| select(lane, is_odd, pair[1], pair[0]));
        candidates = chosen.collect::<Result<_, _>>()?;
        bit <<= 1;
    }
    Ok(candidates[0])
}

fn reduce<L: Scalar>(op: Op, vector: &Lanes<L>) -> Result<L, L::Error> {
    let mut lanes = vector.all().to_vec();
    while lanes.len() > 1 {
        let upper = lanes.split_off(lanes.len() / 2);
        for (lower, upper) in lanes.iter_mut().zip(upper) {
            *lower = apply(op, vector.ty().lane(), *lower, upper)?;
        }
    }
    Ok(lanes[0])
}

/// Each lane of the result sums a term for each lane of the operands that lies in its bytes.
fn sum_groups<L: Scalar>(
    ty: Type,
    operands: &[Lanes<L>],
    extension: Op,
    term: impl Fn(L, L) -> Result<L, L::Error>,
) -> Result<Lanes<L>, L::Error> {
    let narrow = operands[0].ty().lane();
    let group = ty.lane().bits() / narrow.bits();
    each_lane(ty, |lane| {
        let mut sum = L::constant(0);
        for index in lane * group..(lane + 1) * group {
            let left = convert(extension, narrow, ty.lane(), operands[0].lane(index))?;
            let right = convert(extension, narrow, ty.lane(), operands[1].lane(index))?;
            sum = apply(Op::Add, ty.lane(), sum, term(left, right)?)?;
        }
        Ok(sum)
    })
}
