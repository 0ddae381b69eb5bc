//! Rewrites of arithmetic on vectors: constant folding, and identities that hold in each lane.
//!
//! ```text
//! %a = xor %v, <0>
//! %b = mul %a, <8>    =>    %b = shl %v, <3>
//! ```

use super::lane_moves::bitcast;
use super::rewriter::Rewriter;
use weft_ir::{Function, Instruction, Lanes, Op, Type, Value, evaluate_lanes, float_to_f64};

/// The value of an operation on vectors whose operands are all constants.
///
/// As for scalars, what is undefined is left to happen, and so is what may raise a floating-point exception that
/// programs look for or depends on the rounding mode.
pub(super) fn fold(func: &Function, instruction: Instruction, operands: &[Value]) -> Option<Lanes> {
    let only_moves = matches!(instruction.op, Op::Shuffle | Op::Insert);
    let is_known = |operand: Value| func.op(operand).is_literal() || only_moves && func.op(operand) == Op::Undef;
    if !operands.iter().all(|&operand| is_known(operand)) || func.depends_on_rounding(instruction) {
        return None;
    }

    let lanes_of = |&operand: &Value| func.as_lanes(operand).unwrap_or_else(|| Lanes::from_fn(func.ty(operand), |_| 0));
    let inputs: Vec<Lanes> = operands.iter().map(lanes_of).collect();
    let result = evaluate_lanes(func, instruction, &inputs).ok()?;
    let may_be_noticed = instruction.may_raise() && !inputs.iter().chain([&result]).all(is_finite);
    if may_be_noticed { None } else { Some(result) }
}

fn is_finite(lanes: &Lanes) -> bool {
    let lane = lanes.ty().lane();
    !lane.is_float() || lanes.all().iter().all(|&bits| float_to_f64(lane, bits).is_finite())
}

/// What a rule makes of `op left, right`.
enum Rewrite {
    Left,
    /// The constant with these bits in each lane.
    Splat(u128),
    /// Another operation on the left operand and such a constant.
    Cheaper(Op, u128),
}

/// For a lanewise operation on two operands, of which a constant is the right one if their order is free.
pub(super) fn rewrite_binary(rw: &mut impl Rewriter, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let op = instruction.written_op();
    let ty = instruction.ty;
    let left = operands[0];
    let rewrite = if left == operands[1] {
        with_itself(op)
    } else {
        rw.func().as_splat_bits(operands[1]).and_then(|bits| with_constant(op, bits, ty.lane().mask()))
    };
    let Some(rewrite) = rewrite else {
        return join_constants(rw, instruction, left, operands[1]).or_else(|| join_shifts(rw, op, ty, operands));
    };
    if !rw.permits("vector_identity") {
        return None;
    }

    Some(match rewrite {
        Rewrite::Left => left,
        Rewrite::Splat(bits) => rw.func_mut().splat_constant(ty, bits),
        Rewrite::Cheaper(op, bits) => {
            let right = rw.func_mut().splat_constant(ty, bits);
            rw.make(Instruction::lanewise(op, ty), &[left, right])
        }
    })
}

fn with_itself(op: Op) -> Option<Rewrite> {
    use Op::*;
    match op {
        And | Or | SMin | SMax | UMin | UMax | UAverage => Some(Rewrite::Left),
        Sub | Xor | SSubSat | USubSat | Ne | SLt | ULt => Some(Rewrite::Splat(0)),
        Eq | SLe | ULe => Some(Rewrite::Splat(u128::MAX)),
        _ => None,
    }
}

fn with_constant(op: Op, bits: u128, all_ones: u128) -> Option<Rewrite> {
    use Op::*;
    match (op, bits) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr | RotL | RotR | UMax, 0) => Some(Rewrite::Left),
        (SAddSat | UAddSat | SSubSat | USubSat, 0) | (Mul | SDiv | UDiv, 1) => Some(Rewrite::Left),
        (Mul | And | UMin | ULt, 0) | (SRem | URem, 1) => Some(Rewrite::Splat(0)),
        (And | UMin, _) if bits == all_ones => Some(Rewrite::Left),
        (Or | UMax, _) if bits == all_ones => Some(Rewrite::Splat(all_ones)),
        (Mul, _) if bits.is_power_of_two() => Some(Rewrite::Cheaper(Shl, bits.ilog2().into())),
        (UDiv, _) if bits.is_power_of_two() => Some(Rewrite::Cheaper(LShr, bits.ilog2().into())),
        (URem, _) if bits.is_power_of_two() => Some(Rewrite::Cheaper(And, bits - 1)),
        _ => None,
    }
}

/// `op (op x, a), b` is `op x, (op a, b)` for an associative operation and two constants.
fn join_constants(rw: &mut impl Rewriter, instruction: Instruction, inner: Value, outer: Value) -> Option<Value> {
    let func = rw.func();
    let op = instruction.written_op();
    let is_associative = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor);
    if !is_associative || func.op(outer) != Op::VectorConst || func.lane_op(inner) != Some(op) {
        return None;
    }

    let (variable, constant) = func.operand_pair(inner);
    let joined = fold(func, instruction, &[constant, outer])?;
    if !rw.permits("vector_join_constants") {
        return None;
    }
    let joined = rw.func_mut().constant_of(&joined);
    Some(rw.make(instruction, &[variable, joined]))
}

/// A shift of all lanes by one constant.
struct Shift {
    op: Op,
    vector: Value,
    count: u128,
}

impl Shift {
    /// The shift that gives these bits, as whatever lanes, if nothing else uses it.
    fn of(rw: &impl Rewriter, bits: Value) -> Option<Shift> {
        let func = rw.func();
        let shift = if func.op(bits) == Op::VectorBitcast { func.operand(bits, 0) } else { bits };
        let op = func.lane_op(shift).filter(|op| matches!(op, Op::Shl | Op::LShr))?;
        let (vector, counts) = func.operand_pair(shift);
        let count = func.as_splat_bits(counts).filter(|&count| count < func.ty(shift).lane().bits().into())?;
        if rw.once(bits) && rw.once(shift) { Some(Shift { op, vector, count }) } else { None }
    }
}

/// `or (shl x, <n>), (lshr x, <width - n>)` is `rotl x, <n>`, and so is `xor`.
fn join_shifts(rw: &mut impl Rewriter, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if !matches!(op, Op::Or | Op::Xor) {
        return None;
    }
    let one = Shift::of(rw, operands[0])?;
    let other = Shift::of(rw, operands[1])?;
    let rotated = rw.ty(one.vector);
    let is_rotation = one.vector == other.vector
        && one.op != other.op
        && one.count + other.count == u128::from(rotated.lane().bits());
    if !is_rotation || !rw.permits("vector_rotate") {
        return None;
    }

    let counts = rw.func_mut().splat_constant(rotated, if one.op == Op::Shl { one.count } else { other.count });
    let rotation = rw.make(Instruction::lanewise(Op::RotL, rotated), &[one.vector, counts]);
    Some(bitcast(rw, ty, rotation))
}
