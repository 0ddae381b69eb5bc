//! Complex arithmetic, on pairs of scalars.
//!
//! As in GCC, a floating product is worked out in line and handed to libgcc only if it comes out as NaN, while a
//! floating quotient always goes there.

use weft_ir::{self as ir, Op, Value};

use super::context::{Lowerer, RARELY};
use super::value::Rvalue;
use crate::tree::{BinaryOp, CompareOp};
use crate::types::Type;

impl Lowerer<'_> {
    /// `(a + bi) op (c + di)`, where one of `b` and `d` may be absent.
    pub(super) fn binary_complex(&mut self, op: BinaryOp, ty: Type, part: Type, left: Rvalue, right: Rvalue) -> Rvalue {
        let ((a, b), (c, d)) = (left.parts(), right.parts());
        let zero = self.code.ty(a);
        let zero = self.code.constant(zero, 0);
        let is_float = self.types.float(part).is_some();
        let [real, imaginary] = match (op, b, d) {
            (BinaryOp::Add | BinaryOp::Sub, ..) => {
                let imaginary = match (b, d) {
                    (Some(b), Some(d)) => self.binary_scalar(op, part, b, d),
                    (None, Some(d)) if op == BinaryOp::Sub => self.negate(part, d),
                    _ => b.or(d).unwrap_or(zero),
                };
                [self.binary_scalar(op, part, a, c), imaginary]
            }
            (_, b, None) => [a, b.unwrap_or(zero)].map(|each| self.binary_scalar(op, part, each, c)),
            (BinaryOp::Mul, None, Some(d)) => [c, d].map(|each| self.binary_scalar(op, part, a, each)),
            (BinaryOp::Mul, Some(b), Some(d)) if is_float => self.multiply_floats(ty, part, [a, b, c, d]),
            (BinaryOp::Mul, Some(b), Some(d)) => self.multiply(part, [a, b, c, d]),
            (_, b, Some(d)) if is_float => self.in_libgcc("div", ty, part, [a, b.unwrap_or(zero), c, d]),
            (_, b, Some(d)) => self.divide_integers(part, [a, b.unwrap_or(zero), c, d]),
        };
        Rvalue::Complex(real, imaginary)
    }

    fn multiply(&mut self, part: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
        let [ac, bd, ad, bc] =
            [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.binary_scalar(BinaryOp::Mul, part, x, y));
        [self.binary_scalar(BinaryOp::Sub, part, ac, bd), self.binary_scalar(BinaryOp::Add, part, ad, bc)]
    }

    fn multiply_floats(&mut self, ty: Type, part: Type, operands: [Value; 4]) -> [Value; 2] {
        let quick = self.multiply(part, operands);
        let is_nan = self.code.binary(Op::FUnordered, quick[0], quick[1]);
        let [careful, plain, join] = [(); 3].map(|()| self.code.add_block());
        self.code.branch(is_nan, careful.into(), plain.into(), RARELY);
        self.code.enter(plain);
        self.code.jump(join, &quick);
        self.code.enter(careful);
        let product = self.in_libgcc("mul", ty, part, operands);
        self.code.jump(join, &product);
        let scalar = self.scalar_type(part);
        self.code.enter_with(join, [scalar; 2])
    }

    fn in_libgcc(&mut self, operation: &str, ty: Type, part: Type, operands: [Value; 4]) -> [Value; 2] {
        let format = match self.scalar_type(part) {
            ir::Type::F32 => 's',
            ir::Type::F64 => 'd',
            ir::Type::F80 => 'x',
            _ => 't',
        };
        let arguments = operands.map(|operand| (operand.into(), part));
        let (real, imaginary) = self.call_named(&format!("__{operation}{format}c3"), ty, &arguments).parts();
        [real, imaginary.expect("a complex result")]
    }

    /// Smith's method, which GCC applies to integers too, so that the results agree where they are inexact.
    fn divide_integers(&mut self, part: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
        let signed = self.is_signed(part);
        let [size_c, size_d] = [c, d].map(|each| if signed { self.code.unary(Op::Abs, each) } else { each });
        let swap = self.compare_scalars(CompareOp::Lt, signed, size_c, size_d);
        let [small, large, x, y] = [(c, d), (d, c), (a, b), (b, a)].map(|(yes, no)| self.code.select(swap, yes, no));
        let ratio = self.binary_scalar(BinaryOp::Div, part, small, large);
        let [small_share, x_share, y_share] = [small, x, y].map(|each| self.code.binary(Op::Mul, each, ratio));
        let (divisor, real) = (self.code.binary(Op::Add, small_share, large), self.code.binary(Op::Add, x_share, y));
        let (swapped, unswapped) = (self.code.binary(Op::Sub, y_share, x), self.code.binary(Op::Sub, x, y_share));
        let imaginary = self.code.select(swap, swapped, unswapped);
        [real, imaginary].map(|each| self.binary_scalar(BinaryOp::Div, part, each, divisor))
    }
}
