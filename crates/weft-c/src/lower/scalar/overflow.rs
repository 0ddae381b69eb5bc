//! The arithmetic of the builtins that check for overflow.
//!
//! When both operands fit the result's type, one IR test answers. Otherwise the exact result is worked out as a word
//! and a small signed number above it, and then tested against the type.

use weft_ir::{Op, Type, Value};

use crate::builtin::Checked;
use crate::lower::code::Code;
use crate::types::Integer;

#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    /// The values that its type has.
    pub range: Integer,
}

pub struct CheckedResult {
    pub wrapped: Value,
    /// Whether that differs from the exact result.
    pub overflows: Value,
}

struct Operations {
    plain: Op,
    signed_test: Op,
    unsigned_test: Op,
}

impl Operations {
    fn of(checked: Checked) -> Operations {
        match checked {
            Checked::Add => {
                Operations { plain: Op::Add, signed_test: Op::SAddOverflow, unsigned_test: Op::UAddOverflow }
            }
            Checked::Sub => {
                Operations { plain: Op::Sub, signed_test: Op::SSubOverflow, unsigned_test: Op::USubOverflow }
            }
            Checked::Mul => {
                Operations { plain: Op::Mul, signed_test: Op::SMulOverflow, unsigned_test: Op::UMulOverflow }
            }
        }
    }
}

/// The result has the values of `range`, and is held in a `ty`.
pub fn compute(
    code: &mut Code<'_>,
    checked: Checked,
    operands: [Operand; 2],
    range: Integer,
    ty: Type,
) -> CheckedResult {
    let fills_its_type = u32::from(range.bits) == ty.bits() && range.bits >= 32;
    if !fills_its_type || !operands.iter().all(|&operand| always_fits(code, operand, range)) {
        return compute_exactly(code, checked, operands, range, ty);
    }

    let [left, right] = operands.map(|operand| code.resize(operand.value, ty, operand.range.signed));
    let operations = Operations::of(checked);
    let test = if range.signed { operations.signed_test } else { operations.unsigned_test };
    let wrapped = code.binary(operations.plain, left, right);
    let overflows = code.binary(test, left, right);
    CheckedResult { wrapped, overflows }
}

fn always_fits(code: &Code<'_>, operand: Operand, range: Integer) -> bool {
    match code.as_bits(operand.value).map(|bits| operand.range.wrap(bits)) {
        Some(bits) if operand.range.signed && (bits as i128) < 0 => bits as i128 >= range.min(),
        Some(bits) => bits <= range.max(),
        None => operand.range.min() >= range.min() && operand.range.max() <= range.max(),
    }
}

/// A number of two words. The upper word of an operand is only its sign, 0 or -1.
#[derive(Clone, Copy)]
struct Extended {
    low: Value,
    high: Value,
}

fn compute_exactly(
    code: &mut Code<'_>,
    checked: Checked,
    operands: [Operand; 2],
    range: Integer,
    ty: Type,
) -> CheckedResult {
    let word = operands.iter().map(|operand| code.ty(operand.value)).fold(ty.max(Type::I32), Type::max);
    let [left, right] = operands.map(|operand| {
        let low = code.resize(operand.value, word, operand.range.signed);
        Extended { low, high: code.sign_of(low, operand.range.signed) }
    });
    let (exact, is_too_long) = match checked {
        Checked::Mul => multiply(code, left, right),
        Checked::Add | Checked::Sub => (add_or_subtract(code, checked, left, right), code.bool(false)),
    };

    let wrapped = code.wrap(exact.low, range.bits.into(), range.signed);
    let sign = code.sign_of(wrapped, range.signed);
    let low_differs = code.binary(Op::Ne, exact.low, wrapped);
    let high_differs = code.binary(Op::Ne, exact.high, sign);
    let differs = code.binary(Op::Or, low_differs, high_differs);
    CheckedResult { wrapped: code.resize(wrapped, ty, false), overflows: code.binary(Op::Or, differs, is_too_long) }
}

fn add_or_subtract(code: &mut Code<'_>, checked: Checked, left: Extended, right: Extended) -> Extended {
    let operations = Operations::of(checked);
    let low = code.binary(operations.plain, left.low, right.low);
    let signs = code.binary(operations.plain, left.high, right.high);
    let carries = code.binary(operations.unsigned_test, left.low, right.low);

    let word = code.ty(low);
    let carry = code.convert(Op::ZExt, word, carries);
    Extended { low, high: code.binary(operations.plain, signs, carry) }
}

/// Gives the product, and whether its magnitude takes more than a word. The product means nothing then.
fn multiply(code: &mut Code<'_>, left: Extended, right: Extended) -> (Extended, Value) {
    let low = code.binary(Op::Mul, left.low, right.low);
    let [left_magnitude, right_magnitude] = [left, right].map(|factor| {
        let flipped = code.binary(Op::Xor, factor.low, factor.high);
        code.binary(Op::Sub, flipped, factor.high)
    });

    // The product is negative if the signs differ and it is not zero.
    let word = code.ty(low);
    let signs_differ = code.binary(Op::Xor, left.high, right.high);
    let is_non_zero = code.is_non_zero(low);
    let non_zero_mask = code.convert(Op::SExt, word, is_non_zero);
    let high = code.binary(Op::And, signs_differ, non_zero_mask);

    (Extended { low, high }, code.binary(Op::UMulOverflow, left_magnitude, right_magnitude))
}
