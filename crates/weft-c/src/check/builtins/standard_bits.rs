//! The `__builtin_stdc_` functions behind C23's `<stdbit.h>`. Each is written out as an expression that counts bits.

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::builtin::Builtin;
use crate::check::builtin_names::{Digit, StandardBits};
use crate::tree::{BinaryOp, CompareOp, ExprId, UnaryOp};
use crate::types::{LocalId, Type};

/// A value that may be read any number of times.
#[derive(Clone, Copy)]
enum Operand {
    Constant(u128),
    Stored(LocalId),
}

struct Expansion<'e, 'c, 'a> {
    builtins: &'e mut Builtins<'c, 'a>,
    call: Call<'e>,
    operand: Operand,
    ty: Type,
    width: u16,
}

impl Builtins<'_, '_> {
    pub(super) fn standard_bit_builtin(&mut self, call: Call, function: StandardBits) -> Outcome {
        let [argument] = self.exactly(call)?;
        let range = self.counted_type(call, false)?;
        let ty = self.core.body.type_of(argument);
        let (assignment, operand) = self.evaluate_once(argument);

        let result = Expansion { builtins: self, call, operand, ty, width: range.bits }.expand(function)?;
        Some(assignment.map_or(result, |assignment| self.core.body.sequence(assignment, result)))
    }

    /// Gives the assignment that must come before the operand is read, unless it is a constant.
    fn evaluate_once(&mut self, value: ExprId) -> (Option<ExprId>, Operand) {
        if let Some(bits) = self.core.body.bits_of(value) {
            return (None, Operand::Constant(bits));
        }
        let (assignment, local) = self.core.body.stash(value);
        (Some(assignment), Operand::Stored(local))
    }
}

impl Expansion<'_, '_, '_> {
    fn expand(&mut self, function: StandardBits) -> Outcome {
        let count = match function {
            StandardBits::Run { scan, digit } => {
                let ends = self.with_ones_for(digit.other());
                self.zeros(scan, ends, self.width.into())?
            }
            StandardBits::First { scan, digit } => {
                let ones = self.with_ones_for(digit);
                let skipped = self.zeros(scan, ones, -1)?;
                self.with_number(BinaryOp::Add, skipped, 1)
            }
            StandardBits::Count(digit) => self.count(digit)?,
            StandardBits::Width => {
                let value = self.value();
                self.bit_width(value)?
            }
            StandardBits::HasSingleBit => {
                let ones = self.count(Digit::One)?;
                return Some(self.test(CompareOp::Eq, ones, 1, Type::BOOL));
            }
            StandardBits::Floor => return self.floor(),
            StandardBits::Ceiling => return self.ceiling(),
        };
        Some(self.builtins.expressions().convert(count, Type::UINT))
    }

    /// `(x != 0) << (bit_width (x | 1) - 1)`
    fn floor(&mut self) -> Outcome {
        let value = self.value();
        let odd = self.with_number(BinaryOp::Or, value, 1);
        let width = self.bit_width(odd)?;
        let exponent = self.with_number(BinaryOp::Sub, width, 1);
        let one = self.is_non_zero();
        Some(self.binary(BinaryOp::Shl, one, exponent))
    }

    /// `1 << bit_width (x - (x != 0))`, or as in GCC zero if the type cannot hold that.
    fn ceiling(&mut self) -> Outcome {
        let value = self.value();
        let step = self.is_non_zero();
        let below = self.binary(BinaryOp::Sub, value, step);
        let exponent = self.bit_width(below)?;
        let (assignment, operand) = self.builtins.evaluate_once(exponent);

        let exponent = self.read(operand, Type::INT);
        let fits = self.test(CompareOp::Lt, exponent, self.width.into(), self.ty);
        let exponent = self.read(operand, Type::INT);
        let count = self.with_number(BinaryOp::Rem, exponent, self.width.into());
        let result = self.binary(BinaryOp::Shl, fits, count);
        Some(assignment.map_or(result, |assignment| self.builtins.core.body.sequence(assignment, result)))
    }

    fn read(&mut self, operand: Operand, ty: Type) -> ExprId {
        let body = &mut self.builtins.core.body;
        match operand {
            Operand::Constant(bits) => body.constant(bits, ty, self.call.loc),
            Operand::Stored(local) => body.local_value(local, self.call.loc),
        }
    }

    fn value(&mut self) -> ExprId {
        self.read(self.operand, self.ty)
    }

    fn number(&mut self, number: i128, ty: Type) -> ExprId {
        self.read(Operand::Constant(number as u128), ty)
    }

    /// A value that has ones where the argument has this digit.
    fn with_ones_for(&mut self, digit: Digit) -> ExprId {
        let value = self.value();
        if digit == Digit::One {
            return value;
        }
        let flipped = self.builtins.expressions().unary(Some(UnaryOp::Complement), value, self.call.loc);
        self.builtins.expressions().convert(flipped, self.ty)
    }

    fn count(&mut self, digit: Digit) -> Outcome {
        let ones = self.with_ones_for(digit);
        self.builtins.count_bits(Builtin::Popcount, ones, self.call)
    }

    fn zeros(&mut self, scan: Builtin, value: ExprId, for_zero: i128) -> Outcome {
        let for_zero = self.number(for_zero, Type::INT);
        self.builtins.count_zeros_or_else(scan, value, for_zero, self.call)
    }

    fn bit_width(&mut self, value: ExprId) -> Outcome {
        let width = self.number(self.width.into(), Type::INT);
        let zeros = self.zeros(Builtin::Clz, value, self.width.into())?;
        Some(self.binary(BinaryOp::Sub, width, zeros))
    }

    /// As a number of the argument's type.
    fn is_non_zero(&mut self) -> ExprId {
        let value = self.value();
        self.test(CompareOp::Ne, value, 0, self.ty)
    }

    fn test(&mut self, op: CompareOp, left: ExprId, right: i128, result: Type) -> ExprId {
        let right = self.number(right, self.builtins.core.body.type_of(left));
        let holds = self.builtins.expressions().compare(op, left, right, self.call.loc);
        self.builtins.expressions().convert(holds, result)
    }

    /// The result has the type of `left`, without promotion.
    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.builtins.core.body.type_of(left);
        let result = self.builtins.expressions().binary(op, left, right, self.call.loc);
        self.builtins.expressions().convert(result, ty)
    }

    fn with_number(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let right = self.number(right, self.builtins.core.body.type_of(left));
        self.binary(op, left, right)
    }
}
