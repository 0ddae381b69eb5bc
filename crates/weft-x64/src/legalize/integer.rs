//! Integer operations that the machine lacks at some width, or lacks altogether.
//!
//! ```text
//! %q = udiv %a, %b   (i8)     =>     %wide_a = zext.i32 %a
//!                                    %wide_b = zext.i32 %b
//!                                    %wide_q = udiv %wide_a, %wide_b
//!                                    %q = trunc.i8 %wide_q
//! ```

use weft_ir::{Builder, Op, Promises, Type, Value};
use weft_mach::Goal;
use weft_target::x86_64::features::{BMI, LZCNT, POPCNT};

use crate::options::Options;

/// Gives what replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value, options: &Options) -> Option<Value> {
    let features = builder.features;
    let op = builder.op(value);
    let first = builder.operand(value, 0);
    let ty = builder.ty(first);
    if ty.bits() < 32 {
        return expand_narrow(builder, value, ty);
    }

    let has_zero_case = match op {
        Op::Popcount if !features.contains(POPCNT) => return Some(popcount(builder, first)),
        Op::Mul if options.goal == Goal::Speed => return expose_scale(builder, value),
        Op::Clz => features.contains(LZCNT),
        Op::Ctz => features.contains(BMI),
        _ => return None,
    };
    if has_zero_case || builder.promises(value).contains(Promises::IN_RANGE) {
        return None;
    }

    let count = builder.arithmetic(op, Promises::IN_RANGE, &[first]);
    let is_zero = builder.with_immediate(Op::Eq, first, 0);
    let width = builder.int(ty, ty.bits().into());
    Some(builder.select(is_zero, width, count))
}

/// Splits a factor such as 24 into one that `lea` multiplies by, and one that an address can scale by.
/// A negative power of two becomes a shift and a negation, which a sum can absorb.
fn expose_scale(builder: &mut Builder, product: Value) -> Option<Value> {
    let (operand, factor) = builder.operand_pair(product);
    let factor = builder.as_i64(factor)?;
    if factor < -1 && factor.unsigned_abs().is_power_of_two() {
        let shifted = builder.with_immediate(Op::Shl, operand, factor.trailing_zeros().into());
        let ty = builder.ty(product);
        let zero = builder.int(ty, 0);
        return Some(builder.binary(Op::Sub, zero, shifted));
    }

    let shift = i64::from(factor.trailing_zeros());
    if !matches!(shift, 1..=3) || !matches!(factor >> shift, 3 | 5 | 9) {
        return None;
    }
    let odd_multiple = builder.with_immediate(Op::Mul, operand, factor >> shift);
    Some(builder.with_immediate(Op::Shl, odd_multiple, shift))
}

fn expand_narrow(builder: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    use Op::*;
    let op = builder.op(value);
    let first = builder.operand(value, 0);
    let second = builder.operands(value).next_back()?;
    let bits = i64::from(ty.bits());
    let widened = |builder: &mut Builder, op: Op, extension: Op| {
        let [first, second] = [first, second].map(|operand| extend(builder, extension, operand));
        if op.arity() == Some(1) { builder.unary(op, first) } else { builder.binary(op, first, second) }
    };

    let wide = match op {
        Add | Sub if ty == Type::I1 => return Some(builder.binary(Xor, first, second)),
        Mul if ty == Type::I1 => return Some(builder.binary(And, first, second)),
        Shl | LShr | AShr | RotL | RotR if ty == Type::I1 => return Some(first),
        SLt | SLe if ty == Type::I1 => return Some(widened(builder, op, SExt)),
        Shl | LShr | AShr if !builder.is_constant(second) && !builder.promises(value).contains(Promises::IN_RANGE) => {
            let count = builder.with_immediate(And, second, bits - 1);
            return Some(builder.arithmetic(op, Promises::IN_RANGE, &[first, count]));
        }
        SDiv | SRem | SMin | SMax | Abs => widened(builder, op, SExt),
        UDiv | URem | UMin | UMax | Popcount => widened(builder, op, ZExt),
        SMulHigh | UMulHigh => {
            let product = widened(builder, Mul, if op == SMulHigh { SExt } else { ZExt });
            builder.with_immediate(LShr, product, bits)
        }
        Clz => {
            let count = widened(builder, Clz, ZExt);
            builder.with_immediate(Add, count, bits - 32)
        }
        Ctz => {
            let wide = extend(builder, ZExt, first);
            let stopped = builder.with_immediate(Or, wide, 1 << bits);
            builder.arithmetic(Ctz, Promises::IN_RANGE, &[stopped])
        }
        _ if op.is_overflow_test() => {
            let (plain, extension) = match op {
                SAddOverflow => (Add, SExt),
                UAddOverflow => (Add, ZExt),
                SSubOverflow => (Sub, SExt),
                USubOverflow => (Sub, ZExt),
                SMulOverflow => (Mul, SExt),
                _ => (Mul, ZExt),
            };
            let exact = widened(builder, plain, extension);
            let wrapped = builder.convert(Trunc, ty, exact);
            let wrapped = extend(builder, extension, wrapped);
            return Some(builder.binary(Ne, exact, wrapped));
        }
        _ => return None,
    };
    Some(builder.convert(Trunc, ty, wide))
}

fn extend(builder: &mut Builder, extension: Op, value: Value) -> Value {
    match builder.as_bits(value) {
        Some(bits) if extension == Op::ZExt => builder.constant(Type::I32, bits),
        Some(bits) => {
            let number = builder.ty(value).signed(bits);
            builder.constant(Type::I32, number as u128)
        }
        None => builder.convert(extension, Type::I32, value),
    }
}

/// Sideways addition: sums bits in fields of two, four and eight, and then all the bytes with one multiplication.
fn popcount(builder: &mut Builder, value: Value) -> Value {
    let field = |builder: &mut Builder, value, shift, mask| {
        let shifted = builder.with_immediate(Op::LShr, value, shift);
        builder.with_immediate(Op::And, shifted, mask)
    };

    let odd_bits = field(builder, value, 1, 0x5555_5555_5555_5555);
    let pairs = builder.binary(Op::Sub, value, odd_bits);

    let odd_pairs = field(builder, pairs, 2, 0x3333_3333_3333_3333);
    let even_pairs = builder.with_immediate(Op::And, pairs, 0x3333_3333_3333_3333);
    let nibbles = builder.binary(Op::Add, even_pairs, odd_pairs);

    let odd_nibbles = builder.with_immediate(Op::LShr, nibbles, 4);
    let sums = builder.binary(Op::Add, nibbles, odd_nibbles);
    let bytes = builder.with_immediate(Op::And, sums, 0x0f0f_0f0f_0f0f_0f0f);

    let total = builder.with_immediate(Op::Mul, bytes, 0x0101_0101_0101_0101);
    let top_byte = builder.ty(value).bits() - 8;
    builder.with_immediate(Op::LShr, total, top_byte.into())
}
