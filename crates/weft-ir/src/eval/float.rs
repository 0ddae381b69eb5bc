//! Floating-point operations in software, rounding to nearest, so that the host's arithmetic plays no part.

use super::outcome::Outcome;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};
use weft_ops::Op;
use weft_ops::Type;

/// Runs `$body` with `$format` naming the software float for an IR type.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Type::F32 => {
                type $format = Single;
                $body
            }
            Type::F64 => {
                type $format = Double;
                $body
            }
            Type::F80 => {
                type $format = X87DoubleExtended;
                $body
            }
            Type::F128 => {
                type $format = Quad;
                $body
            }
            other => panic!("{other} is not a float"),
        }
    };
}

fn convert(to: Type, from: Type, bits: u128) -> u128 {
    with_format!(from, Source => with_format!(to, Target => {
        FloatConvert::<Target>::convert(Source::from_bits(bits), &mut false).value.to_bits()
    }))
}

/// The nearest `f64`.
pub fn float_to_f64(ty: Type, bits: u128) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits as u64),
        _ => f64::from_bits(convert(Type::F64, ty, bits) as u64),
    }
}

/// The bits of the nearest float of this type.
pub fn float_from_f64(ty: Type, number: f64) -> u128 {
    convert(ty, Type::F64, number.to_bits().into())
}

pub fn is_nan(ty: Type, bits: u128) -> bool {
    with_format!(ty, Format => Format::from_bits(bits).is_nan())
}

fn arithmetic<F: Float>(op: Op, result: Type, a: u128, b: u128) -> Outcome {
    let x = F::from_bits(a);
    let y = F::from_bits(b);
    let width = result.bits() as usize;
    Outcome::Value(match op {
        Op::FAdd => (x + y).value.to_bits(),
        Op::FSub => (x - y).value.to_bits(),
        Op::FMul => (x * y).value.to_bits(),
        Op::FDiv => (x / y).value.to_bits(),
        Op::FEq => (x == y).into(),
        Op::FNe => (x != y).into(),
        Op::FLt => (x < y).into(),
        Op::FLe => (x <= y).into(),
        Op::FUnordered => (x.is_nan() || y.is_nan()).into(),
        // The library cannot convert to an integer that has only a sign bit.
        Op::FloatToSInt if width == 1 => return Outcome::Unspecified,
        Op::FloatToSInt | Op::FloatToUInt => {
            // The library cannot convert to a single signed bit, so the signed range is checked here.
            let whole = if op == Op::FloatToSInt { x.to_i128(128).map(|it| it as u128) } else { x.to_u128(width) };
            let fits = op == Op::FloatToUInt || result.signed(whole.value) == whole.value as i128;
            if whole.status.contains(Status::INVALID_OP) || !fits {
                return Outcome::Unspecified;
            }
            whole.value & result.mask()
        }
        _ => panic!("{} is not float arithmetic", op.name()),
    })
}

pub(super) fn evaluate(op: Op, result: Type, operand: Type, a: u128, b: u128) -> Outcome {
    let sign = operand.sign_bit();
    Outcome::Value(match op {
        Op::FNeg => a ^ sign,
        Op::FAbs => a & !sign,
        Op::FCopySign => a & !sign | b & sign,
        Op::FSignBit => (a & sign != 0).into(),
        Op::FConvert => convert(result, operand, a),
        Op::SIntToFloat => with_format!(result, Format => Format::from_i128(operand.signed(a)).value.to_bits()),
        Op::UIntToFloat => with_format!(result, Format => Format::from_u128(a).value.to_bits()),
        // IEEE 754 fixes the square root exactly, so any host gives the same; wider ones are left to the machine.
        Op::FSqrt if operand == Type::F32 => f32::from_bits(a as u32).sqrt().to_bits().into(),
        Op::FSqrt if operand == Type::F64 => f64::from_bits(a as u64).sqrt().to_bits().into(),
        Op::FSqrt => return Outcome::Unspecified,
        _ => return with_format!(operand, Format => arithmetic::<Format>(op, result, a, b)),
    })
}
