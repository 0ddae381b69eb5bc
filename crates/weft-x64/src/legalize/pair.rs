//! Arithmetic on an `i128` held as two `i64` values, without branches.

use weft_ir::{Builder, Op, Type, Value};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub low: Value,
    pub high: Value,
}

/// A binary operation, less what a zero half makes needless: most wide values were just extended.
fn binary(builder: &mut Builder, op: Op, left: Value, right: Value) -> Value {
    let is_zero = |value| builder.as_bits(value) == Some(0);
    match op {
        Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr if is_zero(right) => left,
        Op::Add | Op::Or | Op::Xor if is_zero(left) => right,
        Op::Mul | Op::And if is_zero(right) => right,
        Op::Mul | Op::And | Op::Shl | Op::LShr if is_zero(left) => left,
        _ => builder.binary(op, left, right),
    }
}

fn shift_by(builder: &mut Builder, op: Op, value: Value, count: u32) -> Value {
    let count = builder.int(Type::I64, count.into());
    binary(builder, op, value, count)
}

impl Pair {
    pub fn constant(builder: &mut Builder, bits: u128) -> Pair {
        Pair { low: builder.constant(Type::I64, bits), high: builder.constant(Type::I64, bits >> 64) }
    }

    pub fn extend(builder: &mut Builder, extension: Op, value: Value) -> Pair {
        let low = builder.resize(extension, Type::I64, value);
        let high = if extension == Op::SExt { shift_by(builder, Op::AShr, low, 63) } else { builder.int(Type::I64, 0) };
        Pair { low, high }
    }

    pub fn bitwise(self, builder: &mut Builder, op: Op, other: Pair) -> Pair {
        Pair { low: binary(builder, op, self.low, other.low), high: binary(builder, op, self.high, other.high) }
    }

    pub fn select(builder: &mut Builder, condition: Value, if_true: Pair, if_false: Pair) -> Pair {
        let low = builder.select(condition, if_true.low, if_false.low);
        Pair { low, high: builder.select(condition, if_true.high, if_false.high) }
    }

    /// In the shape that selection turns into `add` and `adc`, or `sub` and `sbb`.
    pub fn add_or_subtract(self, builder: &mut Builder, op: Op, other: Pair) -> Pair {
        let low = builder.binary(op, self.low, other.low);
        let test = if op == Op::Add { Op::UAddOverflow } else { Op::USubOverflow };
        let carry = builder.binary(test, self.low, other.low);
        let carry = builder.convert(Op::ZExt, Type::I64, carry);
        let high = binary(builder, op, self.high, other.high);
        Pair { low, high: builder.binary(op, high, carry) }
    }

    /// The whole product of two halves; `high` says whether they are signed.
    fn product(builder: &mut Builder, high: Op, left: Value, right: Value) -> Pair {
        Pair { low: builder.binary(Op::Mul, left, right), high: builder.binary(high, left, right) }
    }

    fn is_sign_extended(self, builder: &Builder) -> bool {
        if let (Some(low), Some(high)) = (builder.as_i64(self.low), builder.as_i64(self.high)) {
            return high == low >> 63;
        }
        builder.op(self.high) == Op::AShr
            && builder.operand(self.high, 0) == self.low
            && builder.as_i64(builder.operand(self.high, 1)) == Some(63)
    }

    pub fn multiply(self, builder: &mut Builder, other: Pair) -> Pair {
        if self.is_sign_extended(builder) && other.is_sign_extended(builder) {
            return Pair::product(builder, Op::SMulHigh, self.low, other.low);
        }
        let Pair { low, mut high } = Pair::product(builder, Op::UMulHigh, self.low, other.low);
        for (left, right) in [(self.low, other.high), (self.high, other.low)] {
            let cross = binary(builder, Op::Mul, left, right);
            high = binary(builder, Op::Add, high, cross);
        }
        Pair { low, high }
    }

    /// The upper 128 bits of the product; `op` is `SMulHigh` or `UMulHigh`.
    pub fn multiply_high(self, builder: &mut Builder, op: Op, other: Pair) -> Pair {
        let accumulate = |builder: &mut Builder, sum: Pair, half: Value| {
            let half = Pair::extend(builder, Op::ZExt, half);
            sum.add_or_subtract(builder, Op::Add, half)
        };
        let lowest = builder.binary(Op::UMulHigh, self.low, other.low);

        let first = Pair::product(builder, Op::UMulHigh, self.high, other.low);
        let first = accumulate(builder, first, lowest);
        let second = Pair::product(builder, Op::UMulHigh, self.low, other.high);
        let second = accumulate(builder, second, first.low);
        let top = Pair::product(builder, Op::UMulHigh, self.high, other.high);
        let top = accumulate(builder, top, first.high);
        let mut top = accumulate(builder, top, second.high);

        // Read as unsigned, a negative factor is too large by 2^128, so the other is in the result once too often.
        if op == Op::SMulHigh {
            for (signed, factor) in [(self, other), (other, self)] {
                let excess = signed.sign(builder).bitwise(builder, Op::And, factor);
                top = top.add_or_subtract(builder, Op::Sub, excess);
            }
        }
        top
    }

    /// All ones if it is negative, else zero.
    fn sign(self, builder: &mut Builder) -> Pair {
        let sign = shift_by(builder, Op::AShr, self.high, 63);
        Pair { low: sign, high: sign }
    }

    pub fn abs(self, builder: &mut Builder) -> Pair {
        let sign = self.sign(builder);
        self.bitwise(builder, Op::Xor, sign).add_or_subtract(builder, Op::Sub, sign)
    }

    pub fn compare(self, builder: &mut Builder, op: Op, other: Pair) -> Value {
        if matches!(op, Op::Eq | Op::Ne) {
            let difference = self.bitwise(builder, Op::Xor, other);
            let any = binary(builder, Op::Or, difference.low, difference.high);
            return builder.with_immediate(op, any, 0);
        }
        let on_high = builder.binary(op, self.high, other.high);
        let low_op = if matches!(op, Op::SLt | Op::ULt) { Op::ULt } else { Op::ULe };
        let on_low = builder.binary(low_op, self.low, other.low);
        let is_tied = builder.binary(Op::Eq, self.high, other.high);
        builder.select(is_tied, on_low, on_high)
    }

    pub fn overflows(self, builder: &mut Builder, op: Op, other: Pair) -> Value {
        match op {
            Op::UAddOverflow => self.add_or_subtract(builder, Op::Add, other).compare(builder, Op::ULt, self),
            Op::USubOverflow => self.compare(builder, Op::ULt, other),
            Op::SAddOverflow | Op::SSubOverflow => {
                let is_add = op == Op::SAddOverflow;
                let result = self.add_or_subtract(builder, if is_add { Op::Add } else { Op::Sub }, other);
                let changed = builder.binary(Op::Xor, self.high, result.high);
                let opposed = builder.binary(Op::Xor, other.high, if is_add { result.high } else { self.high });
                let both = builder.binary(Op::And, changed, opposed);
                builder.with_immediate(Op::SLt, both, 0)
            }
            Op::UMulOverflow => {
                let zero = Pair::constant(builder, 0);
                self.multiply_high(builder, Op::UMulHigh, other).compare(builder, Op::Ne, zero)
            }
            _ => {
                let sign = self.multiply(builder, other).sign(builder);
                self.multiply_high(builder, Op::SMulHigh, other).compare(builder, Op::Ne, sign)
            }
        }
    }

    /// The count is an `i64`, taken modulo 128.
    pub fn shift(self, builder: &mut Builder, op: Op, count: Value) -> Pair {
        // Bits move from `source` into `receiver`.
        let (source, receiver) = if op == Op::Shl { (self.low, self.high) } else { (self.high, self.low) };
        let (along, against) = if op == Op::Shl { (Op::Shl, Op::LShr) } else { (Op::LShr, Op::Shl) };
        let fill = if op == Op::AShr { shift_by(builder, op, source, 63) } else { builder.int(Type::I64, 0) };

        let (source, receiver) = match builder.as_i64(count).map(|count| count as u32 % 128) {
            Some(0) => (source, receiver),
            Some(count @ 64..) => (fill, shift_by(builder, op, source, count - 64)),
            Some(count) => {
                let kept = shift_by(builder, along, receiver, count);
                let carried = shift_by(builder, against, source, 64 - count);
                (shift_by(builder, op, source, count), binary(builder, Op::Or, kept, carried))
            }
            None => {
                let kept = binary(builder, along, receiver, count);
                // In two steps, so that a count of zero carries nothing.
                let carried = shift_by(builder, against, source, 1);
                let rest = builder.not(count);
                let carried = binary(builder, against, carried, rest);
                let near = binary(builder, Op::Or, kept, carried);
                let shifted = binary(builder, op, source, count);
                let whole_half = builder.with_immediate(Op::And, count, 64);
                let is_far = builder.with_immediate(Op::Ne, whole_half, 0);
                (builder.select(is_far, fill, shifted), builder.select(is_far, shifted, near))
            }
        };

        if op == Op::Shl { Pair { low: source, high: receiver } } else { Pair { low: receiver, high: source } }
    }

    pub fn rotate(self, builder: &mut Builder, op: Op, count: Value) -> Pair {
        let zero = builder.int(Type::I64, 0);
        let opposite = builder.binary(Op::Sub, zero, count);
        let (left, right) = if op == Op::RotL { (count, opposite) } else { (opposite, count) };
        let up = self.shift(builder, Op::Shl, left);
        let down = self.shift(builder, Op::LShr, right);
        up.bitwise(builder, Op::Or, down)
    }

    /// `Clz`, `Ctz` or `Popcount`.
    pub fn count(self, builder: &mut Builder, op: Op) -> Pair {
        let (first, second) = if op == Op::Clz { (self.high, self.low) } else { (self.low, self.high) };
        let in_first = builder.unary(op, first);
        let in_second = builder.unary(op, second);
        let count = if op == Op::Popcount {
            builder.binary(Op::Add, in_first, in_second)
        } else {
            let beyond = builder.with_immediate(Op::Add, in_second, 64);
            let is_empty = builder.with_immediate(Op::Eq, first, 0);
            builder.select(is_empty, beyond, in_first)
        };
        Pair::extend(builder, Op::ZExt, count)
    }
}
