//! Complex arithmetic and calls of mathematical functions, on constants.
//!
//! Code and static initializers get the same, correctly rounded results. As in [`super::fold`], only a forced fold
//! goes on where the run time would raise an exception or heed the rounding mode.

use weft_math::{Answer, Format, Number};

use super::fold::{Deferred, Folder};
use super::integer;
use super::value::Value;
use crate::tree::{BinaryOp, Body, ExprId, ExprKind, UnaryOp};
use crate::types::{Class, Integer, Type};

/// How many conversions and negations may wrap a complex constant that is still seen to be one.
const DEEPEST_WRAPPING: u32 = 4;
const LONG: Integer = Integer { bits: 64, signed: true };

impl Folder<'_> {
    pub fn call(self, name: &str, arguments: &[(Value, Type)], result: Type) -> Option<Value> {
        let number = |&(value, ty): &(Value, Type)| match (value, self.format_of(ty)) {
            (Value::Bits(bits), Some(format)) => Some(Number::Real(format, bits)),
            (Value::Bits(bits), None) => Some(Number::Integer(bits as i64)),
            (Value::Complex(real, imaginary), Some(format)) => Some(Number::Complex(format, [real, imaginary])),
            _ => None,
        };
        let arguments: Vec<Number> = arguments.iter().map(number).collect::<Option<_>>()?;
        self.accept_answer(weft_math::call(name, &arguments)?, result)
    }

    /// At least one operand is complex. A real one has no imaginary zero, which would change signs and infinities.
    pub fn complex(self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let part = self.types.real_part(ty);
        let apply = |op, a, b| Some(self.binary(op, a, b, part)?.bits);
        let (real, imaginary) = match (op, left, right) {
            (Mul | Div, Value::Complex(a, b), Value::Bits(c)) | (Mul, Value::Bits(c), Value::Complex(a, b)) => {
                (apply(op, a, c)?, apply(op, b, c)?)
            }
            (Add | Sub, Value::Complex(a, b), Value::Bits(c)) => (apply(op, a, c)?, b),
            (Add, Value::Bits(a), Value::Complex(c, d)) => (apply(op, a, c)?, d),
            (Sub, Value::Bits(a), Value::Complex(c, d)) => {
                (apply(op, a, c)?, self.unary(UnaryOp::Negate, d, part)?.bits)
            }
            (Add | Sub, Value::Complex(a, b), Value::Complex(c, d)) => (apply(op, a, c)?, apply(op, b, d)?),
            (_, Value::Complex(a, b), Value::Complex(c, d)) => match (op, self.format_of(ty)) {
                (Mul, Some(format)) => {
                    return self.accept_answer(weft_math::complex_product(format, [a, b], [c, d]), ty);
                }
                (Div, Some(format)) => {
                    return self.accept_answer(weft_math::complex_quotient(format, [a, b], [c, d]), ty);
                }
                (Mul, None) => {
                    let real = apply(Sub, apply(Mul, a, c)?, apply(Mul, b, d)?)?;
                    (real, apply(Add, apply(Mul, a, d)?, apply(Mul, b, c)?)?)
                }
                (Div, None) => divide_integers(self.types.integer(part)?, [a, b, c, d])?,
                _ => return None,
            },
            _ => return None,
        };
        Some(Value::Complex(real, imaginary))
    }

    /// Of a real or complex floating type.
    fn format_of(self, ty: Type) -> Option<Format> {
        let types = self.types;
        types.float_format(types.real_part(ty)).map(|format| Format::of_width(format.bits()))
    }

    /// None also if the type is not the answer's, since a program may declare a function wrongly.
    fn accept_answer(self, answer: Answer, ty: Type) -> Option<Value> {
        let heeds_rounding = self.deferred == Deferred::ExceptionalOrInexact;
        if self.deferred != Deferred::Nothing && !answer.may_replace_code(heeds_rounding) {
            return None;
        }
        match (answer.number, self.types.class(ty)) {
            (Number::Real(format, bits), Class::Float) if self.format_of(ty) == Some(format) => Some(Value::Bits(bits)),
            (Number::Complex(format, [real, imaginary]), Class::Complex) if self.format_of(ty) == Some(format) => {
                Some(Value::Complex(real, imaginary))
            }
            (Number::Integer(number), Class::Integer) => {
                let bits = number as u128;
                if integer::fits(bits, LONG, self.types.integer(ty)?) { Some(Value::Bits(bits)) } else { None }
            }
            _ => None,
        }
    }

    /// The value of an expression that is folded already, but for what the checker leaves around complex constants.
    pub fn number(self, body: &Body, id: ExprId) -> Option<Value> {
        self.plain_constant(body, id, DEEPEST_WRAPPING)
    }

    fn plain_constant(self, body: &Body, id: ExprId, depth: u32) -> Option<Value> {
        let types = self.types;
        let ty = body.type_of(id);
        match body[id].kind {
            ExprKind::Constant(bits) if types.class(ty).is_real() => Some(Value::Bits(bits.get())),
            ExprKind::Complex { real, imaginary } => {
                Some(Value::Complex(body.bits_of(real)?, body.bits_of(imaginary)?))
            }
            _ if depth == 0 || types.class(ty) != Class::Complex => None,
            ExprKind::Convert(operand) => {
                let from = types.real_part(body.type_of(operand));
                let convert = |bits| Some(self.conversion(bits, from, types.real_part(ty))?.bits);
                let (real, imaginary) = self.plain_constant(body, operand, depth - 1)?.parts()?;
                Some(Value::Complex(convert(real)?, convert(imaginary)?))
            }
            ExprKind::Unary { op, operand } => {
                let negate = |bits| Some(self.unary(UnaryOp::Negate, bits, types.real_part(ty))?.bits);
                let (real, imaginary) = self.plain_constant(body, operand, depth - 1)?.parts()?;
                Some(Value::Complex(if op == UnaryOp::Negate { negate(real)? } else { real }, negate(imaginary)?))
            }
            _ => None,
        }
    }
}

/// `(a + bi) / (c + di)` by Smith's method, as at run time.
fn divide_integers(ty: Integer, [a, b, c, d]: [u128; 4]) -> Option<(u128, u128)> {
    use BinaryOp::{Add, Div, Mul, Sub};
    let apply = |op, x, y| integer::binary(op, ty, x, y).map(|(wrapped, _)| wrapped);
    let size = |part: u128| if ty.signed { (part as i128).unsigned_abs() } else { part };
    let is_swapped = size(c) < size(d);
    let [small, large, x, y] = if is_swapped { [c, d, a, b] } else { [d, c, b, a] };
    let ratio = apply(Div, small, large)?;
    let divisor = apply(Add, apply(Mul, small, ratio)?, large)?;
    let real = apply(Add, apply(Mul, x, ratio)?, y)?;
    let y_share = apply(Mul, y, ratio)?;
    let imaginary = if is_swapped { apply(Sub, y_share, x)? } else { apply(Sub, x, y_share)? };
    Some((apply(Div, real, divisor)?, apply(Div, imaginary, divisor)?))
}
