//! Comparisons, and what chooses by them. SSE2 has only `eq` and `slt`, and on lanes of at most 32 bits.
//!
//! ```text
//!                         %x = xor %a, <0x80000000>
//! %m = ult %a, %b    =>   %y = xor %b, <0x80000000>
//!                         %m = slt %x, %y
//! ```

use weft_ir::{Builder, Op, Promises, Type, Value};
use weft_target::x86_64::features::AVX;

use super::emit::{as_integers, binary, cast, is_mask, is_native, negate, not, repertoire, shuffle, signs, with_bits};

pub(super) fn integers(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let (left, right) = builder.operand_pair(value);
    let ty = builder.ty(left);
    let minimum = if op == Op::SLe { Op::SMin } else { Op::UMin };
    match op {
        // SSE would have to copy the operand that is used twice.
        Op::SLe | Op::ULe if builder.features.contains(AVX) && is_native(builder, minimum, ty) => {
            let least = binary(builder, minimum, left, right);
            binary(builder, Op::Eq, least, left)
        }
        Op::Eq => equal_by_halves(builder, left, right),
        Op::SLt => less_by_subtracting(builder, left, right),
        Op::ULt => {
            let left = with_bits(builder, Op::Xor, left, ty.lane().sign_bit());
            let right = with_bits(builder, Op::Xor, right, ty.lane().sign_bit());
            binary(builder, Op::SLt, left, right)
        }
        Op::ULe if is_native(builder, Op::USubSat, ty) => {
            let excess = binary(builder, Op::USubSat, left, right);
            with_bits(builder, Op::Eq, excess, 0)
        }
        _ => {
            let opposite = op.negated_and_swapped().expect("a comparison of integers");
            let fails = binary(builder, opposite, right, left);
            not(builder, fails)
        }
    }
}

/// Lanes of 64 bits are equal where both their halves are.
fn equal_by_halves(builder: &mut Builder, left: Value, right: Value) -> Value {
    let left = cast(builder, Type::I32, left);
    let right = cast(builder, Type::I32, right);
    let halves = binary(builder, Op::Eq, left, right);
    let count = builder.ty(halves).lane_count();
    let others = shuffle(builder, [halves; 2], count, |lane| lane ^ 1);
    let both = binary(builder, Op::And, halves, others);
    cast(builder, Type::I64, both)
}

/// For lanes of 64 bits: the sign of the difference, turned round where the subtraction overflows.
fn less_by_subtracting(builder: &mut Builder, left: Value, right: Value) -> Value {
    let mut is_less = left;
    if builder.as_splat_bits(right) != Some(0) {
        let difference = binary(builder, Op::Sub, left, right);
        let signs_differ = binary(builder, Op::Xor, left, right);
        let sign_changed = binary(builder, Op::Xor, difference, left);
        let overflows = binary(builder, Op::And, signs_differ, sign_changed);
        is_less = binary(builder, Op::Xor, difference, overflows);
    }

    let halves = cast(builder, Type::I32, is_less);
    let count = builder.ty(halves).lane_count();
    let upper_halves = shuffle(builder, [halves; 2], count, |lane| lane | 1);
    let mask = with_bits(builder, Op::AShr, upper_halves, 31);
    cast(builder, Type::I64, mask)
}

/// The orderings of SSE signal for any NaN, so a quiet one gives them zeros in its place.
pub(super) fn order_quietly(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let (left, right) = builder.operand_pair(value);
    let lane = builder.ty(left).lane();
    let is_unordered = builder.binary(Op::FUnordered, left, right);
    let is_ordered = not(builder, is_unordered);

    let numbers = [left, right].map(|operand| {
        let bits = as_integers(builder, operand);
        let kept = binary(builder, Op::And, bits, is_ordered);
        cast(builder, lane, kept)
    });
    let holds = builder.arithmetic(op, Promises::SIGNALS, &numbers);
    binary(builder, Op::And, holds, is_ordered)
}

/// A minimum, a maximum or an absolute value.
pub(super) fn extreme(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    if op == Op::Abs {
        let operand = builder.operand(value, 0);
        return absolute(builder, operand);
    }

    let (left, right) = builder.operand_pair(value);
    if matches!(op, Op::UMin | Op::UMax) && is_native(builder, Op::USubSat, ty) {
        let excess = binary(builder, Op::USubSat, left, right);
        return match op {
            Op::UMin => binary(builder, Op::Sub, left, excess),
            _ => binary(builder, Op::Add, excess, right),
        };
    }

    let ordering = if matches!(op, Op::SMin | Op::SMax) { Op::SLt } else { Op::ULt };
    let is_less = binary(builder, ordering, left, right);
    match op {
        Op::SMin | Op::UMin => builder.blend(is_less, left, right),
        _ => builder.blend(is_less, right, left),
    }
}

fn absolute(builder: &mut Builder, vector: Value) -> Value {
    let ty = builder.ty(vector);
    if let Some(chooser) = [Op::SMax, Op::UMin].into_iter().find(|&op| is_native(builder, op, ty)) {
        let negated = negate(builder, vector);
        return binary(builder, chooser, negated, vector);
    }

    let is_negative = signs(builder, vector);
    let flipped = binary(builder, Op::Xor, vector, is_negative);
    binary(builder, Op::Sub, flipped, is_negative)
}

pub(super) fn blend(builder: &mut Builder, value: Value) -> Option<Value> {
    let [mask, if_set, if_clear] = [0, 1, 2].map(|index| builder.operand(value, index));
    let lane = builder.ty(value).lane();
    let clears = builder.as_splat_bits(if_clear) == Some(0);
    let mask_type = builder.ty(mask);
    // A comparison of 64 bytes is no vector until one more instruction makes it so.
    let is_and = clears && is_mask(builder, mask) && repertoire(builder, Op::Blend, mask_type).bytes < 64;
    if is_native(builder, Op::Blend, mask_type) && !is_and {
        return None;
    }

    let mask = signs(builder, mask);
    let if_set = as_integers(builder, if_set);
    let if_clear = as_integers(builder, if_clear);
    let chosen = if clears {
        binary(builder, Op::And, if_set, mask)
    } else if builder.features.contains(AVX) {
        let [mask, if_set, if_clear] = [mask, if_set, if_clear].map(|words| cast(builder, Type::I8, words));
        builder.blend(mask, if_set, if_clear)
    } else {
        let difference = binary(builder, Op::Xor, if_set, if_clear);
        let change = binary(builder, Op::And, difference, mask);
        binary(builder, Op::Xor, change, if_clear)
    };
    Some(cast(builder, lane, chosen))
}
