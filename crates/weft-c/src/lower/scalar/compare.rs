//! Comparisons and truth values. Each gives an `i1`, or for vectors a mask.

use weft_ir::{Op, Promises, Value};

use crate::lower::code::Code;
use crate::lower::value::Rvalue;
use crate::tree::CompareOp;

pub fn is_true(code: &mut Code<'_>, value: Rvalue) -> Value {
    let (real, imaginary) = value.parts();
    let real_holds = code.is_non_zero(real);
    let Some(imaginary) = imaginary else { return real_holds };

    let imaginary_holds = code.is_non_zero(imaginary);
    code.binary(Op::Or, real_holds, imaginary_holds)
}

/// For real or complex numbers, and for pointers.
pub fn values(code: &mut Code<'_>, op: CompareOp, signed: bool, left: Rvalue, right: Rvalue) -> Value {
    let (Rvalue::Complex(a, b), Rvalue::Complex(c, d)) = (left, right) else {
        return scalars(code, op, signed, left.scalar(), right.scalar());
    };
    let real = scalars(code, op, false, a, c);
    let imaginary = scalars(code, op, false, b, d);
    code.binary(if op == CompareOp::Eq { Op::And } else { Op::Or }, real, imaginary)
}

pub fn scalars(code: &mut Code<'_>, op: CompareOp, signed: bool, left: Value, right: Value) -> Value {
    let is_float = code.ty(left).lane().is_float();
    let [equal, unequal, less, at_most] = if is_float {
        [Op::FEq, Op::FNe, Op::FLt, Op::FLe]
    } else if signed {
        [Op::Eq, Op::Ne, Op::SLt, Op::SLe]
    } else {
        [Op::Eq, Op::Ne, Op::ULt, Op::ULe]
    };

    let promises = if is_float { Promises::SIGNALS } else { Promises::empty() };
    match op {
        CompareOp::Eq => code.binary(equal, left, right),
        CompareOp::Ne => code.binary(unequal, left, right),
        CompareOp::Lt => code.arithmetic(less, promises, &[left, right]),
        CompareOp::Le => code.arithmetic(at_most, promises, &[left, right]),
        CompareOp::Gt => code.arithmetic(less, promises, &[right, left]),
        CompareOp::Ge => code.arithmetic(at_most, promises, &[right, left]),
    }
}

/// Whether a value is the most negative number of so many bits.
pub fn is_least(code: &mut Code<'_>, value: Value, bits: u32) -> Value {
    let ty = code.ty(value);
    let least = code.constant(ty, u128::MAX << (bits - 1) & ty.mask());
    code.binary(Op::Eq, value, least)
}
