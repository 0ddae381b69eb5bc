//! The builtins that count bits.

use weft_ir::{Op, Promises, Type, Value};

use crate::builtin::Builtin;
use crate::lower::code::Code;

/// `value` is an integer of so many `bits`, which may be fewer than its storage has. Gives an `i32`.
///
/// `of_scan` are the promises of a count of leading or trailing zeros.
pub fn count(code: &mut Code<'_>, builtin: Builtin, value: Value, bits: u32, of_scan: Promises) -> Value {
    let ty = code.ty(value).max(Type::I32);
    let wide = code.resize(value, ty, false);
    let wide = code.wrap(wide, bits, builtin == Builtin::Clrsb);

    let count = match builtin {
        Builtin::Clz => code.arithmetic(Op::Clz, of_scan, &[wide]),
        Builtin::Ctz => code.arithmetic(Op::Ctz, of_scan, &[wide]),
        Builtin::Ffs => code.unary(Op::Ctz, wide),
        Builtin::Clrsb => {
            let sign = code.sign_of(wide, true);
            let unlike_sign = code.binary(Op::Xor, wide, sign);
            code.unary(Op::Clz, unlike_sign)
        }
        _ => code.unary(Op::Popcount, wide),
    };
    let count = code.resize(count, Type::I32, false);

    let spare_bits = i64::from(ty.bits() - bits);
    match builtin {
        Builtin::Clz if spare_bits > 0 => code.with_immediate(Op::Add, count, -spare_bits),
        Builtin::Clrsb => code.with_immediate(Op::Add, count, -spare_bits - 1),
        Builtin::Parity => code.with_immediate(Op::And, count, 1),
        Builtin::Ffs => {
            let position = code.with_immediate(Op::Add, count, 1);
            let zero = code.int(Type::I32, 0);
            let has_bits = code.is_non_zero(wide);
            code.select(has_bits, position, zero)
        }
        _ => count,
    }
}
