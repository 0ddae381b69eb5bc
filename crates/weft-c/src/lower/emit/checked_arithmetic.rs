//! The checks of arithmetic on numbers. The operation itself makes no promise, and gives what the machine gives.

use smallvec::SmallVec;
use weft_ir::{self as ir, Op, Sanitizers, Value, float_from_f64};

use super::arithmetic::operation;
use super::emitter::Emitter;
use crate::builtin::Builtin;
use crate::lower::reports::fault::Fault;
use crate::lower::scalar::compare::is_least;
use crate::tree::BinaryOp;
use crate::types::{Integer, Type};

impl Emitter<'_> {
    /// Whether overflow in this type is checked. As in GCC, it is not in the width of a bit-field.
    pub fn checks_overflow_of(&self, ty: Type) -> bool {
        self.sanitizes(Sanitizers::SIGNED_INTEGER_OVERFLOW)
            && !self.source.options.wrapv
            && self.types.integer(ty).is_some_and(|integer| integer.signed)
            && !self.types.variant(ty).is_of_bit_field
    }

    /// The bits of an integer type without its padding.
    fn width_of(&self, ty: Type) -> u32 {
        self.types.integer(ty).expect("only integers overflow").bits.into()
    }

    /// The checks that must come before a division or a shift.
    pub fn check_operands(&mut self, op: BinaryOp, ty: Type, [left, right]: [Value; 2], right_type: Type) {
        match (op, self.types.integer(ty)) {
            (BinaryOp::Div | BinaryOp::Rem, Some(_)) => self.check_division(ty, left, right),
            (BinaryOp::Shl | BinaryOp::Shr, Some(integer)) => {
                let mut reasons: SmallVec<[(Sanitizers, Value); 2]> = SmallVec::new();
                if self.sanitizes(Sanitizers::SHIFT_EXPONENT) {
                    reasons.push((Sanitizers::SHIFT_EXPONENT, self.is_too_far(right, integer)));
                }
                if op == BinaryOp::Shl && self.checks_shifted_value(integer) {
                    reasons.push((Sanitizers::SHIFT_BASE, self.loses_bits(left, right, integer)));
                }
                self.check_each(&reasons, Fault::Shift { left: ty, count: right_type }, &[left, right]);
            }
            (BinaryOp::Div, None) if self.sanitizes(Sanitizers::FLOAT_DIVIDE_BY_ZERO) => {
                let divisor = self.comparable(right.into(), ty).scalar();
                let is_zero = self.code.with_immediate(Op::FEq, divisor, 0);
                self.check(Sanitizers::FLOAT_DIVIDE_BY_ZERO, is_zero, Fault::Quotient(ty), &[left, right]);
            }
            _ => {}
        }
    }

    fn check_division(&mut self, ty: Type, dividend: Value, divisor: Value) {
        let mut reasons: SmallVec<[(Sanitizers, Value); 2]> = SmallVec::new();
        if self.sanitizes(Sanitizers::INTEGER_DIVIDE_BY_ZERO) {
            reasons.push((Sanitizers::INTEGER_DIVIDE_BY_ZERO, self.code.with_immediate(Op::Eq, divisor, 0)));
        }

        let bits = self.width_of(ty);
        let negates = || self.code.as_i64(divisor).is_none_or(|divisor| divisor == -1);
        if self.checks_overflow_of(ty) && negates() && self.signed_bits(dividend) >= bits {
            let negates = self.code.with_immediate(Op::Eq, divisor, -1);
            let is_least = is_least(&mut self.code, dividend, bits);
            reasons.push((Sanitizers::SIGNED_INTEGER_OVERFLOW, self.code.binary(Op::And, is_least, negates)));
        }
        self.check_each(&reasons, Fault::Quotient(ty), &[dividend, divisor]);
    }

    /// The result of a division that GCC does not make at any level, so that its program goes on after a report.
    pub fn without_dividing(&mut self, op: BinaryOp, ty: Type, [dividend, divisor]: [Value; 2]) -> Option<Value> {
        let is_division = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let integer = self.types.integer(ty).filter(|_| is_division)?;
        let scalar = self.code.ty(dividend);
        if u32::from(integer.bits) != scalar.bits() || self.code.as_bits(divisor) == Some(0) {
            return None;
        }

        let zero = self.code.int(scalar, 0);
        if integer.signed && self.code.as_bits(divisor) == Some(scalar.mask()) {
            return Some(if op == BinaryOp::Div { self.code.binary(Op::Sub, zero, dividend) } else { zero });
        }
        match self.code.as_bits(dividend)? {
            0 => Some(zero),
            // `1 / x` is `x` from -1 to 1, and zero elsewhere.
            1 if op == BinaryOp::Div => {
                let below_zero = i64::from(integer.signed);
                let distance = self.code.with_immediate(Op::Add, divisor, below_zero);
                let is_unit = self.code.with_immediate(Op::ULe, distance, below_zero + 1);
                Some(self.code.select(is_unit, divisor, zero))
            }
            _ => None,
        }
    }

    fn checks_shifted_value(&self, integer: Integer) -> bool {
        integer.signed && self.sanitizes(Sanitizers::SHIFT_BASE) && !self.source.options.wrapv
    }

    /// Whether a count is negative, or not below the width.
    fn is_too_far(&mut self, count: Value, integer: Integer) -> Value {
        let count_type = self.code.ty(count);
        let most = self.code.int(count_type, i64::from(integer.bits) - 1);
        self.code.binary(Op::ULt, most, count)
    }

    /// Whether the value is negative, or a shift to the left takes a set bit into its sign or beyond.
    fn loses_bits(&mut self, value: Value, count: Value, integer: Integer) -> Value {
        let ty = self.code.ty(value);
        let greatest = u128::MAX >> (129 - u32::from(integer.bits).max(2));
        let loses = match self.code.as_bits(value) {
            Some(bits) if (1..=greatest).contains(&bits) => {
                let count_type = self.code.ty(count);
                let most = self.code.int(count_type, (bits.leading_zeros() - greatest.leading_zeros()).into());
                self.code.binary(Op::ULt, most, count)
            }
            _ => {
                let count = self.code.resize(count, ty, false);
                let greatest = self.code.constant(ty, greatest);
                let most = self.code.binary(Op::LShr, greatest, count);
                self.code.binary(Op::ULt, most, value)
            }
        };
        if self.sanitizes(Sanitizers::SHIFT_EXPONENT) {
            return loses;
        }

        // A count that is out of range is another check's business.
        let is_too_far = self.is_too_far(count, integer);
        let is_in_range = self.code.with_immediate(Op::Xor, is_too_far, -1);
        self.code.binary(Op::And, loses, is_in_range)
    }

    /// How many bits the value plainly needs as a signed number.
    fn signed_bits(&self, value: Value) -> u32 {
        let operand_bits = || self.code.ty(self.code.operand(value, 0)).bits();
        match self.code.op(value) {
            Op::SExt => operand_bits(),
            Op::ZExt => operand_bits() + 1,
            _ if let Some(number) = self.code.as_i64(value) => 65 - (number ^ (number >> 63)).leading_zeros(),
            _ => self.code.ty(value).bits(),
        }
    }

    /// The check that follows a sum, a difference or a product.
    pub fn check_overflow(&mut self, op: BinaryOp, ty: Type, [left, right]: [Value; 2], mut result: Value) {
        if !self.checks_overflow_of(ty) {
            return;
        }
        let needed_bits = match op {
            BinaryOp::Add | BinaryOp::Sub => self.signed_bits(left).max(self.signed_bits(right)) + 1,
            BinaryOp::Mul => self.signed_bits(left) + self.signed_bits(right),
            _ => return,
        };
        if needed_bits <= self.width_of(ty) {
            return;
        }

        let scalar = self.code.ty(left);
        let bits = scalar.bits();
        let has_padding = self.width_of(ty) < bits;
        if has_padding {
            // The report finds the left operand from a result that has wrapped only in its storage.
            result = self.code.binary(operation(op, scalar, true), left, right);
        }

        let (fault, values) = match op {
            BinaryOp::Mul => (Fault::Product(ty), [left, right]),
            BinaryOp::Add if bits > 64 => (Fault::WideSum(ty), [left, right]),
            BinaryOp::Add => (Fault::Sum(ty), [result, right]),
            _ if bits > 64 => (Fault::WideDifference(ty), [left, right]),
            _ => (Fault::Difference(ty), [result, right]),
        };
        let mut overflows = match (op, self.code.as_i64(right)) {
            (BinaryOp::Mul, _) => self.code.binary(Op::SMulOverflow, left, right),
            (BinaryOp::Add, _) => self.code.binary(Op::SAddOverflow, left, right),
            // The optimizer makes a sum of the difference, and the test should share its instruction.
            (_, Some(number @ 1..)) => self.code.with_immediate(Op::SAddOverflow, left, -number),
            _ => self.code.binary(Op::SSubOverflow, left, right),
        };
        if has_padding {
            overflows = self.or_spills_into_padding(overflows, result, ty);
        }
        self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, overflows, fault, &values);
    }

    /// Before `-value` or `abs (value)`.
    pub fn check_negation(&mut self, ty: Type, value: Value) {
        if self.checks_overflow_of(ty) && self.signed_bits(value) >= self.width_of(ty) {
            let bits = self.width_of(ty);
            let is_least = is_least(&mut self.code, value, bits);
            self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, is_least, Fault::Negation(ty), &[value]);
        }
    }

    /// Before a float becomes an integer. A NaN fails both of the comparisons, which are quiet.
    pub fn check_float_cast(&mut self, value: Value, from: Type, to: Type) {
        let (Some(format), Some(integer)) = (self.types.float_format(from), self.types.integer(to)) else { return };
        let bit_field = self.receiving_field.and_then(|field| self.types.fields[field].bits);
        let width = bit_field.map_or(integer.bits, |bits| bits.width);
        let magnitude_bits = u32::from(width) - u32::from(integer.signed);
        let limit = 2_f64.powi(magnitude_bits as i32);
        let mut number = |number: f64| self.code.constant(format, float_from_f64(format, number));
        let above = number(limit);
        let least = number(if integer.signed { -limit } else { 0.0 });
        let one = number(1.0);

        let is_below_top = self.code.binary(Op::FLt, value, above);
        // A fraction below the least number is cut off, if the format has such fractions.
        let is_above_bottom = if !integer.signed || format.precision() > magnitude_bits {
            let below = self.code.binary(Op::FSub, least, one);
            self.code.binary(Op::FLt, below, value)
        } else {
            self.code.binary(Op::FLe, least, value)
        };
        let fits = self.code.binary(Op::And, is_below_top, is_above_bottom);
        let fails = self.code.with_immediate(Op::Xor, fits, -1);
        let fault = Fault::FloatCast { from, to, is_narrowed: width < integer.bits };
        self.check(Sanitizers::FLOAT_CAST_OVERFLOW, fails, fault, &[value]);
    }

    /// After a `_Bool` has been read from memory. Gives the value to go on with.
    pub fn check_truth(&mut self, ty: Type, value: Value) -> Value {
        let one = self.code.int(ir::Type::I8, 1);
        let is_invalid = self.code.binary(Op::ULt, one, value);
        self.check(Sanitizers::BOOL, is_invalid, Fault::Truth(ty), &[value]);
        self.code.binary(Op::And, value, one)
    }

    /// Before a builtin that counts bits.
    pub fn check_bit_scan(&mut self, builtin: Builtin, value: Value) {
        let fault = match builtin {
            _ if !self.sanitizes(Sanitizers::BUILTIN) => return,
            Builtin::Clz => Fault::LeadingZeros,
            Builtin::Ctz => Fault::TrailingZeros,
            _ => return,
        };
        let is_zero = self.code.with_immediate(Op::Eq, value, 0);
        self.check(Sanitizers::BUILTIN, is_zero, fault, &[]);
    }

    pub fn check_array_length(&mut self, ty: Type, length: Value) {
        if !self.sanitizes(Sanitizers::VLA_BOUND) {
            return;
        }
        let op = if self.source.is_signed(ty) { Op::SLe } else { Op::Eq };
        let is_not_positive = self.code.with_immediate(op, length, 0);
        self.check(Sanitizers::VLA_BOUND, is_not_positive, Fault::ArrayLength(ty), &[length]);
    }
}
