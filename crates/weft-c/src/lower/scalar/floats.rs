//! The builtins that classify and compare floats without raising an exception for a quiet NaN.

use weft_ir::{FunctionFlags, Op, Type, Value};

use crate::builtin::Builtin;
use crate::lower::code::Code;

/// The bits of two numbers of a format.
struct Limits {
    infinity: u128,
    least_normal: u128,
}

impl Limits {
    fn of(ty: Type) -> Limits {
        match ty {
            // A `_Float16` is tested as a `float`.
            Type::I16 => Limits { infinity: 0xff << 23, least_normal: (127 - 14) << 23 },
            Type::F32 => Limits { infinity: 0xff << 23, least_normal: 1 << 23 },
            Type::F64 => Limits { infinity: 0x7ff << 52, least_normal: 1 << 52 },
            Type::F80 => Limits { infinity: 0xffff << 63, least_normal: 0b11 << 63 },
            _ => Limits { infinity: 0x7fff << 112, least_normal: 1 << 112 },
        }
    }
}

/// Gives an `i1` or an `i32`. `format` is the one that the number has in the source.
pub fn test(code: &mut Code<'_>, builtin: Builtin, format: Type, arguments: &[Value]) -> Value {
    let first = arguments[0];
    let last = arguments[arguments.len() - 1];
    // Comparisons with an infinity that the program spells out are left to work, as they do with GCC.
    let is_finite = code.flags.contains(FunctionFlags::FINITE_MATH_ONLY);
    match builtin {
        Builtin::IsNan | Builtin::IsUnordered | Builtin::IsInf if is_finite => code.bool(false),
        Builtin::IsInfSign if is_finite => code.int(Type::I32, 0),
        Builtin::IsFinite if is_finite => code.bool(true),
        Builtin::IsNan | Builtin::IsUnordered => code.binary(Op::FUnordered, first, last),
        Builtin::SignBit => code.unary(Op::FSignBit, first),
        Builtin::IsLess => code.binary(Op::FLt, first, last),
        Builtin::IsLessEqual => code.binary(Op::FLe, first, last),
        Builtin::IsGreater => code.binary(Op::FLt, last, first),
        Builtin::IsGreaterEqual => code.binary(Op::FLe, last, first),
        Builtin::IsLessGreater => {
            let less = code.binary(Op::FLt, first, last);
            let greater = code.binary(Op::FLt, last, first);
            code.binary(Op::Or, less, greater)
        }
        _ => classify(code, builtin, Limits::of(format), last, &arguments[..arguments.len() - 1]),
    }
}

/// The tests that go by the number's magnitude. Only `fpclassify` has `answers`, one for each class.
fn classify(code: &mut Code<'_>, builtin: Builtin, limits: Limits, number: Value, answers: &[Value]) -> Value {
    let ty = code.ty(number);
    let infinity = code.constant(ty, limits.infinity);
    let least_normal = code.constant(ty, limits.least_normal);
    let zero = code.constant(ty, 0);
    let magnitude = code.unary(Op::FAbs, number);

    match (builtin, answers) {
        (Builtin::IsInf, _) => code.binary(Op::FEq, magnitude, infinity),
        (Builtin::IsFinite, _) => code.binary(Op::FLt, magnitude, infinity),
        (Builtin::IsNormal, _) => {
            let is_finite = code.binary(Op::FLt, magnitude, infinity);
            let is_large_enough = code.binary(Op::FLe, least_normal, magnitude);
            code.binary(Op::And, is_finite, is_large_enough)
        }
        (Builtin::IsInfSign, _) => {
            let is_infinite = code.binary(Op::FEq, magnitude, infinity);
            let is_negative = code.unary(Op::FSignBit, number);
            let [below, neither, above] = [-1, 0, 1].map(|answer| code.int(Type::I32, answer));
            let sign = code.select(is_negative, below, above);
            code.select(is_infinite, sign, neither)
        }
        (_, &[if_nan, if_infinite, if_normal, if_subnormal, if_zero]) => {
            // Each test overrules those before it.
            let tests = [
                (Op::FEq, zero, if_zero),
                (Op::FLe, least_normal, if_normal),
                (Op::FEq, infinity, if_infinite),
                (Op::FUnordered, magnitude, if_nan),
            ];
            let mut class = if_subnormal;
            for (op, bound, answer) in tests {
                let holds = code.binary(op, bound, magnitude);
                class = code.select(holds, answer, class);
            }
            class
        }
        _ => unreachable!("{builtin:?} classifies no float"),
    }
}
