//! Complex arithmetic, on pairs of scalars. Throughout, the operands are `a + bi` and `c + di`.
//!
//! As in GCC, a floating product is worked out in line and handed to libgcc only if it comes out as NaN, while a
//! floating quotient always goes there. [`ComplexRules`] can waive both.

use weft_ir::{self as ir, Op, Value};

use super::call::call_named;
use super::emitter::Emitter;
use crate::lower::code::RARELY;
use crate::lower::scalar::compare;
use crate::lower::value::Rvalue;
use crate::options::ComplexRules;
use crate::tree::{BinaryOp, CompareOp};
use crate::types::Type;

/// One operand may be real, and then has no `b` or no `d`.
pub fn binary(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, part: Type, left: Rvalue, right: Rvalue) -> Rvalue {
    let (a, b) = left.parts();
    let (c, d) = right.parts();
    let scalar = emit.code.ty(a);
    let zero = emit.code.constant(scalar, 0);
    let rules = emit.source.options.complex_rules;
    let is_float = emit.types.float(part).is_some();
    let recovers_infinities = is_float && rules == ComplexRules::AnnexG;

    let [real, imaginary] = match (op, b, d) {
        (BinaryOp::Add | BinaryOp::Sub, ..) => {
            let imaginary = match (b, d) {
                (Some(b), Some(d)) => emit.binary_scalar(op, part, b, d),
                (None, Some(d)) if op == BinaryOp::Sub => emit.negate(part, d),
                _ => b.or(d).unwrap_or(zero),
            };
            [emit.binary_scalar(op, part, a, c), imaginary]
        }
        (_, b, None) => [a, b.unwrap_or(zero)].map(|each| emit.binary_scalar(op, part, each, c)),
        (BinaryOp::Mul, None, Some(d)) => [c, d].map(|each| emit.binary_scalar(op, part, a, each)),
        (BinaryOp::Mul, Some(b), Some(d)) if recovers_infinities => multiply_floats(emit, ty, part, [a, b, c, d]),
        (BinaryOp::Mul, Some(b), Some(d)) => multiply(emit, part, [a, b, c, d]),
        (_, b, Some(d)) if is_float && rules == ComplexRules::LimitedRange => {
            divide_unscaled(emit, part, [a, b.unwrap_or(zero), c, d])
        }
        (_, b, Some(d)) if is_float => in_libgcc(emit, "div", ty, part, [a, b.unwrap_or(zero), c, d]),
        (_, b, Some(d)) => divide_integers(emit, part, [a, b.unwrap_or(zero), c, d]),
    };
    Rvalue::Complex(real, imaginary)
}

fn multiply(emit: &mut Emitter<'_>, part: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
    let ac = emit.binary_scalar(BinaryOp::Mul, part, a, c);
    let bd = emit.binary_scalar(BinaryOp::Mul, part, b, d);
    let ad = emit.binary_scalar(BinaryOp::Mul, part, a, d);
    let bc = emit.binary_scalar(BinaryOp::Mul, part, b, c);

    let real = emit.binary_scalar(BinaryOp::Sub, part, ac, bd);
    let imaginary = emit.binary_scalar(BinaryOp::Add, part, ad, bc);
    [real, imaginary]
}

fn multiply_floats(emit: &mut Emitter<'_>, ty: Type, part: Type, operands: [Value; 4]) -> [Value; 2] {
    let [real, imaginary] = multiply(emit, part, operands);
    let [first, second] = [real, imaginary].map(|each| emit.comparable(each.into(), part).scalar());
    let is_nan = emit.code.binary(Op::FUnordered, first, second);
    let careful = emit.code.add_block();
    let plain = emit.code.add_block();
    let join = emit.code.add_block();
    emit.code.branch(is_nan, careful.into(), plain.into(), RARELY);

    emit.code.enter(plain);
    emit.code.jump(join, &[real, imaginary]);

    emit.code.enter(careful);
    let product = in_libgcc(emit, "mul", ty, part, operands);
    emit.code.jump(join, &product);

    emit.code.enter_with(join, [emit.source.scalar_type(part); 2])
}

/// Multiplies both numbers by the divisor's conjugate, which makes the divisor real.
fn divide_unscaled(emit: &mut Emitter<'_>, part: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
    let minus_d = emit.negate(part, d);
    let dividend = multiply(emit, part, [a, b, c, minus_d]);

    let cc = emit.binary_scalar(BinaryOp::Mul, part, c, c);
    let dd = emit.binary_scalar(BinaryOp::Mul, part, d, d);
    let divisor = emit.binary_scalar(BinaryOp::Add, part, cc, dd);
    dividend.map(|each| emit.binary_scalar(BinaryOp::Div, part, each, divisor))
}

fn in_libgcc(emit: &mut Emitter<'_>, operation: &str, ty: Type, part: Type, operands: [Value; 4]) -> [Value; 2] {
    let format = match emit.source.scalar_type(part) {
        ir::Type::I16 => 'h',
        ir::Type::F32 => 's',
        ir::Type::F64 => 'd',
        ir::Type::F80 => 'x',
        _ => 't',
    };
    let arguments = operands.map(|operand| (operand.into(), part));
    let (real, imaginary) = call_named(emit, &format!("__{operation}{format}c3"), ty, &arguments).parts();
    [real, imaginary.expect("a complex result")]
}

/// Smith's method, which GCC applies to integers too, so that the results agree where they are inexact.
fn divide_integers(emit: &mut Emitter<'_>, part: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
    let signed = emit.source.is_signed(part);
    let [size_c, size_d] = [c, d].map(|each| if signed { emit.code.unary(Op::Abs, each) } else { each });

    // The divisor's smaller part is divided by its larger.
    let c_is_smaller = compare::scalars(&mut emit.code, CompareOp::Lt, signed, size_c, size_d);
    let small = emit.code.select(c_is_smaller, c, d);
    let large = emit.code.select(c_is_smaller, d, c);
    let x = emit.code.select(c_is_smaller, a, b);
    let y = emit.code.select(c_is_smaller, b, a);
    let ratio = emit.binary_scalar(BinaryOp::Div, part, small, large);

    let [small_share, x_share, y_share] = [small, x, y].map(|each| emit.code.binary(Op::Mul, each, ratio));
    let divisor = emit.code.binary(Op::Add, small_share, large);
    let real = emit.code.binary(Op::Add, x_share, y);
    let if_c_is_smaller = emit.code.binary(Op::Sub, y_share, x);
    let otherwise = emit.code.binary(Op::Sub, x, y_share);
    let imaginary = emit.code.select(c_is_smaller, if_c_is_smaller, otherwise);

    [real, imaginary].map(|each| emit.binary_scalar(BinaryOp::Div, part, each, divisor))
}
