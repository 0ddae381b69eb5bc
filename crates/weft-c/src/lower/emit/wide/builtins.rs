//! The builtins that take wide integers: those that count bits or test for overflow, and the arithmetic of atomics.

use weft_ir::{self as ir, Op, Sanitizers, Value};

use super::arithmetic;
use super::limbs::{LIMB, LIMB_BITS, Number, repeat};
use crate::builtin::{AtomicOp, Builtin, Checked};
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::Rvalue;
use crate::types::{Integer, Type};

/// Gives an `i32`.
pub fn count_bits(emit: &mut Emitter<'_>, builtin: Builtin, value: Rvalue, ty: Type) -> Value {
    let range = emit.types.wide_integer(ty).expect("the type is a wide integer");
    let number = Number::of(emit, value, ty);
    if emit.sanitizes(Sanitizers::BUILTIN) {
        let is_non_zero = number.is_non_zero(&mut emit.code);
        let stand_in = emit.truth_as(is_non_zero, Type::INT);
        emit.check_bit_scan(builtin, stand_in);
    }

    let code = &mut emit.code;
    let count = match builtin {
        Builtin::Clz | Builtin::Clrsb => {
            let length = number.bit_length(code);
            let value_bits = code.int(LIMB, i64::from(range.bits) - i64::from(range.signed));
            code.binary(Op::Sub, value_bits, length)
        }
        Builtin::Ctz => number.trailing_zeros(code),
        Builtin::Ffs => {
            let zeros = number.trailing_zeros(code);
            let has_bits = code.with_immediate(Op::Ne, zeros, (number.count * LIMB_BITS).into());
            let position = code.with_immediate(Op::Add, zeros, 1);
            let none = code.int(LIMB, 0);
            code.select(has_bits, position, none)
        }
        Builtin::Popcount => count_ones(code, number),
        Builtin::Parity => {
            let ones = count_ones(code, number);
            code.with_immediate(Op::And, ones, 1)
        }
        _ => unreachable!("{builtin:?} counts no bits"),
    };
    code.resize(count, ir::Type::I32, false)
}

/// Of an unsigned number, whose padding is zero.
fn count_ones(code: &mut Code<'_>, number: Number) -> Value {
    let zero = code.int(LIMB, 0);
    let trips = number.trips(code);
    let [total] = repeat(code, trips, [zero], |code, index, [total]| {
        let limb = number.limb(code, index);
        let ones = code.unary(Op::Popcount, limb);
        [code.binary(Op::Add, total, ones)]
    });
    total
}

/// For integers of any widths. Gives the result as a `ty`, and whether the exact one lies outside `range`.
pub fn with_overflow(
    emit: &mut Emitter<'_>,
    op: Checked,
    operands: [(Rvalue, Type); 2],
    range: Integer,
    ty: Type,
) -> (Rvalue, Value) {
    let [left, right] = operands.map(|(value, ty)| Number::of(emit, value, ty));
    let exact = arithmetic::exact(emit, op, left, right);
    (exact.into_type(emit, ty), exact.exceeds(&mut emit.code, range))
}

/// What an atomic builtin stores. Its arithmetic wraps.
pub fn atomic_result(emit: &mut Emitter<'_>, op: AtomicOp, ty: Type, old: Rvalue, operand: Rvalue) -> Rvalue {
    let old = Number::of(emit, old, ty);
    let operand = Number::of(emit, operand, ty);
    let result = match op {
        AtomicOp::Add => arithmetic::wrapping(emit, Checked::Add, old, operand),
        AtomicOp::Sub => arithmetic::wrapping(emit, Checked::Sub, old, operand),
        AtomicOp::And => arithmetic::bitwise(emit, Op::And, old, operand),
        AtomicOp::Or => arithmetic::bitwise(emit, Op::Or, old, operand),
        AtomicOp::Xor => arithmetic::bitwise(emit, Op::Xor, old, operand),
        AtomicOp::Nand => {
            let both = arithmetic::bitwise(emit, Op::And, old, operand);
            arithmetic::complement(emit, both)
        }
    };
    result.into_type(emit, ty)
}
