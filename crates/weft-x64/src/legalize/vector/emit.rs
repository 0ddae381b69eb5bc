//! Writing the expansions. No optimizer runs after them, so constants are folded as they go.

use weft_ir::{Builder, Function, Instruction, Lanes, Op, Type, Value, evaluate_lanes};
use weft_target::VectorSupport;
use weft_target::x86_64::Repertoire;

/// The size of the smallest vector register.
pub(crate) const XMM_BYTES: u32 = 16;

/// How far [`is_mask`] looks.
const MASK_DEPTH: u32 = 6;

pub(super) fn register_bytes(func: &Function) -> u32 {
    (func.target.vectors.register_bytes)(func.features)
}

pub(super) fn support(func: &Function, op: Op, from: Type, to: Type) -> VectorSupport {
    func.target.vectors.support(func.features, op, from, to)
}

/// The instructions that there are for each piece of an operation.
pub(crate) fn repertoire(func: &Function, op: Op, ty: Type) -> Repertoire {
    Repertoire { features: func.features, bytes: func.target.vectors.piece_bytes(func.features, op, ty, ty) }
}

pub(crate) fn is_native(func: &Function, op: Op, ty: Type) -> bool {
    support(func, op, ty, ty) == VectorSupport::Native
}

fn folded(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Value {
    let constants: Option<Vec<Lanes>> = operands.iter().map(|&operand| builder.as_lanes(operand)).collect();
    match constants.map(|constants| evaluate_lanes(builder, instruction, &constants)) {
        Some(Ok(result)) => builder.constant_of(&result),
        _ => builder.emit(instruction, operands),
    }
}

/// An operation on vectors of integers.
pub(super) fn binary(builder: &mut Builder, op: Op, left: Value, right: Value) -> Value {
    let ty = builder.ty(left);
    folded(builder, Instruction::lanewise(op, ty), &[left, right])
}

/// The same, with these bits in each lane of the right operand.
pub(super) fn with_bits(builder: &mut Builder, op: Op, left: Value, bits: u128) -> Value {
    let ty = builder.ty(left);
    let right = builder.splat_constant(ty, bits);
    binary(builder, op, left, right)
}

pub(super) fn not(builder: &mut Builder, vector: Value) -> Value {
    with_bits(builder, Op::Xor, vector, u128::MAX)
}

pub(super) fn negate(builder: &mut Builder, vector: Value) -> Value {
    let ty = builder.ty(vector);
    let zero = builder.zero(ty);
    binary(builder, Op::Sub, zero, vector)
}

/// The same bytes in lanes of another type.
pub(super) fn cast(builder: &mut Builder, lane: Type, mut vector: Value) -> Value {
    let ty = builder.ty(vector).divided_into(lane);
    if builder.ty(vector) != ty && builder.op(vector) == Op::VectorBitcast {
        vector = builder.operand(vector, 0);
    }
    if builder.ty(vector) == ty {
        return vector;
    }
    folded(builder, Instruction::new(Op::VectorBitcast, ty), &[vector])
}

pub(super) fn as_integers(builder: &mut Builder, vector: Value) -> Value {
    let lane = builder.ty(vector).with_integer_lanes().lane();
    cast(builder, lane, vector)
}

/// A shuffle with `count` lanes, each of which has the index that `source` gives for its number.
pub(super) fn shuffle(builder: &mut Builder, sources: [Value; 2], count: u32, source: impl Fn(u32) -> u32) -> Value {
    let indices: Vec<u16> = (0..count).map(|lane| source(lane) as u16).collect();
    let lane = builder.ty(sources[0]).lane();
    let instruction = builder.describe_shuffle(lane, &indices);
    folded(builder, instruction, &sources)
}

/// The mask of the lanes whose top bit is set.
pub(super) fn signs(builder: &mut Builder, vector: Value) -> Value {
    if is_mask(builder, vector) { vector } else { with_bits(builder, Op::SLt, vector, 0) }
}

/// Whether each lane is sure to be all ones or all zeros.
pub(crate) fn is_mask(func: &Function, vector: Value) -> bool {
    is_mask_within(func, vector, MASK_DEPTH)
}

fn is_mask_within(func: &Function, vector: Value, depth: u32) -> bool {
    let lane = func.ty(vector).lane();
    let operands_are_masks = || depth > 0 && func.operands(vector).all(|it| is_mask_within(func, it, depth - 1));
    match func.instruction(vector).written_op() {
        Op::VectorConst => {
            func.as_lanes(vector).is_some_and(|it| it.all().iter().all(|&bits| bits == 0 || bits == lane.mask()))
        }
        // It is the operand that a shuffle does not read.
        Op::Undef => true,
        Op::SExt if func.ty(func.operand(vector, 0)) == Type::I1 => true,
        Op::And | Op::Or | Op::Xor | Op::SExt | Op::Trunc | Op::Splat | Op::Shuffle => operands_are_masks(),
        Op::AShr => func.as_splat_bits(func.operand(vector, 1)) == Some(u128::from(lane.bits() - 1)),
        op => op.is_test(),
    }
}
