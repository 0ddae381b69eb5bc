//! Arithmetic on numbers that have the same count of limbs. A result has that count too, and wraps.

use weft_ir::{Op, Type, Value};

use super::limbs::{LIMB, LIMB_BITS, Number, join, repeat};
use crate::builtin::Checked;
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;

/// The two limbs of a sum.
struct Sum {
    low: Value,
    carry: Value,
}

/// Of limbs and at most one `i128`. It must fit two limbs.
fn sum_of<const N: usize>(code: &mut Code<'_>, terms: [Value; N]) -> Sum {
    let mut total = code.resize(terms[0], Type::I128, false);
    for &term in &terms[1..] {
        let term = code.resize(term, Type::I128, false);
        total = code.binary(Op::Add, total, term);
    }
    let high = code.shifted(Op::LShr, total, LIMB_BITS);
    Sum { low: code.resize(total, LIMB, false), carry: code.resize(high, LIMB, false) }
}

/// Of two limbs, as an `i128`.
fn full_product(code: &mut Code<'_>, left: Value, right: Value) -> Value {
    let left = code.resize(left, Type::I128, false);
    let right = code.resize(right, Type::I128, false);
    code.binary(Op::Mul, left, right)
}

/// `And`, `Or` or `Xor`.
pub fn bitwise(emit: &mut Emitter<'_>, op: Op, left: Number, right: Number) -> Number {
    let result = Number::new(emit, left.count, left.signed);
    let trips = result.trips(&mut emit.code);
    repeat(&mut emit.code, trips, [], |code, index, []| {
        let a = left.limb(code, index);
        let b = right.limb(code, index);
        let limb = code.binary(op, a, b);
        result.set_limb(code, index, limb);
        []
    });
    result
}

pub fn complement(emit: &mut Emitter<'_>, operand: Number) -> Number {
    let result = Number::new(emit, operand.count, operand.signed);
    let trips = result.trips(&mut emit.code);
    repeat(&mut emit.code, trips, [], |code, index, []| {
        let limb = operand.limb(code, index);
        let flipped = code.not(limb);
        result.set_limb(code, index, flipped);
        []
    });
    result
}

/// The negative of the number if `sign` is -1, and the number itself if it is 0.
pub fn times_sign(emit: &mut Emitter<'_>, operand: Number, sign: Value) -> Number {
    let result = Number::new(emit, operand.count, operand.signed);
    let trips = result.trips(&mut emit.code);
    let first_carry = emit.code.negated(sign);
    repeat(&mut emit.code, trips, [first_carry], |code, index, [carry]| {
        let limb = operand.limb(code, index);
        let flipped = code.binary(Op::Xor, limb, sign);
        let sum = sum_of(code, [flipped, carry]);
        result.set_limb(code, index, sum.low);
        [sum.carry]
    });
    result
}

pub fn wrapping(emit: &mut Emitter<'_>, op: Checked, left: Number, right: Number) -> Number {
    match op {
        Checked::Add | Checked::Sub => add_or_subtract(emit, op, left, right),
        Checked::Mul => multiply(emit, left, right),
    }
}

/// The result in as many limbs as it may need. The operands may differ in width and in signedness.
pub fn exact(emit: &mut Emitter<'_>, op: Checked, left: Number, right: Number) -> Number {
    let magnitude_limbs = if op == Checked::Mul { left.count + right.count } else { left.count.max(right.count) };
    let left = left.resized(emit, magnitude_limbs + 1);
    let right = right.resized(emit, magnitude_limbs + 1);
    Number { signed: true, ..wrapping(emit, op, left, right) }
}

/// `a - b` is `a + ~b + 1`.
fn add_or_subtract(emit: &mut Emitter<'_>, op: Checked, left: Number, right: Number) -> Number {
    let result = Number::new(emit, left.count, left.signed);
    let trips = result.trips(&mut emit.code);
    let first_carry = emit.code.int(LIMB, (op == Checked::Sub).into());
    repeat(&mut emit.code, trips, [first_carry], |code, index, [carry]| {
        let a = left.limb(code, index);
        let b = right.limb(code, index);
        let b = if op == Checked::Sub { code.not(b) } else { b };
        let sum = sum_of(code, [a, b, carry]);
        result.set_limb(code, index, sum.low);
        [sum.carry]
    });
    result
}

/// Long multiplication, without the partial products that lie above the result.
fn multiply(emit: &mut Emitter<'_>, left: Number, right: Number) -> Number {
    let result = Number::zero(emit, left.count, left.signed);
    let rows = result.trips(&mut emit.code);
    let zero = emit.code.int(LIMB, 0);
    repeat(&mut emit.code, rows, [], |code, row, []| {
        let factor = right.limb(code, row);
        let columns = code.binary(Op::Sub, rows, row);
        repeat(code, columns, [zero], |code, column, [carry]| {
            let position = code.binary(Op::Add, row, column);
            let limb = left.limb(code, column);
            let product = full_product(code, limb, factor);
            let so_far = result.limb(code, position);
            let sum = sum_of(code, [product, so_far, carry]);
            result.set_limb(code, position, sum.low);
            [sum.carry]
        });
        []
    });
    result
}

pub fn differ(code: &mut Code<'_>, left: Number, right: Number) -> Value {
    let zero = code.int(LIMB, 0);
    let trips = left.trips(code);
    let [unlike] = repeat(code, trips, [zero], |code, index, [unlike]| {
        let a = left.limb(code, index);
        let b = right.limb(code, index);
        let here = code.binary(Op::Xor, a, b);
        [code.binary(Op::Or, unlike, here)]
    });
    code.is_non_zero(unlike)
}

/// The highest limb that differs decides. Only the top one has a sign.
pub fn is_less(code: &mut Code<'_>, left: Number, right: Number) -> Value {
    let decide = |code: &mut Code<'_>, less: Op, index: Value, by_lower_limbs: Value| {
        let a = left.limb(code, index);
        let b = right.limb(code, index);
        let are_equal = code.binary(Op::Eq, a, b);
        let by_this_limb = code.binary(less, a, b);
        code.select(are_equal, by_lower_limbs, by_this_limb)
    };

    let top = code.int(LIMB, (left.count - 1).into());
    let no = code.bool(false);
    let [below_top] = repeat(code, top, [no], |code, index, [so_far]| [decide(code, Op::ULt, index, so_far)]);
    decide(code, if left.signed { Op::SLt } else { Op::ULt }, top, below_top)
}

pub struct Division {
    pub quotient: Number,
    pub remainder: Number,
}

/// Truncates toward zero.
pub fn divide(emit: &mut Emitter<'_>, dividend: Number, divisor: Number) -> Division {
    if !dividend.signed {
        return divide_unsigned(emit, dividend, divisor);
    }

    let dividend_sign = dividend.sign(&mut emit.code);
    let divisor_sign = divisor.sign(&mut emit.code);
    let quotient_sign = emit.code.binary(Op::Xor, dividend_sign, divisor_sign);
    let dividend = Number { signed: false, ..times_sign(emit, dividend, dividend_sign) };
    let divisor = Number { signed: false, ..times_sign(emit, divisor, divisor_sign) };

    let Division { quotient, remainder } = divide_unsigned(emit, dividend, divisor);
    Division {
        quotient: Number { signed: true, ..times_sign(emit, quotient, quotient_sign) },
        remainder: Number { signed: true, ..times_sign(emit, remainder, dividend_sign) },
    }
}

/// Long division, after Knuth's Algorithm D. Each step finds one limb of the quotient, from the highest down.
fn divide_unsigned(emit: &mut Emitter<'_>, dividend: Number, divisor: Number) -> Division {
    let count = dividend.count;
    let code = &mut emit.code;

    // Both are shifted until the divisor's highest set bit is the top of a limb.
    let bit_length = divisor.bit_length(code);
    let negated_length = code.negated(bit_length);
    let shift = code.with_immediate(Op::And, negated_length, (LIMB_BITS - 1).into());
    let shifted_length = code.binary(Op::Add, bit_length, shift);
    let length = code.shifted(Op::LShr, shifted_length, LIMB_BITS.ilog2());
    // A divisor of zero counts as one limb, so that it comes to the processor's division.
    let one = code.int(LIMB, 1);
    let has_bits = code.is_non_zero(length);
    let length = code.select(has_bits, length, one);

    let rest = dividend.shifted_left(emit, shift, count + 1);
    let divisor = divisor.shifted_left(emit, shift, count);
    let quotient = Number::zero(emit, count, false);

    let code = &mut emit.code;
    let limbs = dividend.trips(code);
    let highest = code.binary(Op::Sub, limbs, length);
    let steps = code.with_immediate(Op::Add, highest, 1);
    repeat(code, steps, [], |code, index, []| {
        let position = code.binary(Op::Sub, highest, index);
        let limb = DivisionStep { rest, divisor, length, position }.take(code);
        quotient.set_limb(code, position, limb);
        []
    });
    Division { quotient, remainder: rest.window(emit, shift, count) }
}

/// Takes the greatest possible multiple of the divisor from the limbs of `rest` at `position`.
#[derive(Clone, Copy)]
struct DivisionStep {
    rest: Number,
    /// The top bit of its highest limb is set.
    divisor: Number,
    /// Of the divisor, in limbs.
    length: Value,
    position: Value,
}

impl DivisionStep {
    /// Gives the multiple.
    fn take(self, code: &mut Code<'_>) -> Value {
        let top_index = code.binary(Op::Add, self.position, self.length);
        let top = self.rest.limb(code, top_index);
        let estimate = self.estimate(code, top_index, top);
        let borrow = self.subtract_multiple(code, estimate);
        let top = code.binary(Op::Sub, top, borrow);

        // The estimate is at most two too large. While it is, the rest is negative, and its top limb is not zero.
        let zero = code.int(LIMB, 0);
        let two = code.int(LIMB, 2);
        let [multiple, _] = repeat(code, two, [estimate, top], |code, _, [multiple, top]| {
            let is_negative = code.is_non_zero(top);
            let limbs = code.select(is_negative, self.length, zero);
            let carry = self.add_back(code, limbs);
            let excess = code.convert(Op::ZExt, LIMB, is_negative);
            [code.binary(Op::Sub, multiple, excess), code.binary(Op::Add, top, carry)]
        });
        self.rest.set_limb(code, top_index, zero);
        multiple
    }

    /// From the top two limbs of the rest, and the top one of the divisor.
    fn estimate(self, code: &mut Code<'_>, top_index: Value, top: Value) -> Value {
        let next_index = code.with_immediate(Op::Add, top_index, -1);
        let next = self.rest.limb(code, next_index);
        let numerator = join(code, next, top);
        let last_index = code.with_immediate(Op::Add, self.length, -1);
        let leading = self.divisor.limb(code, last_index);
        let denominator = code.resize(leading, Type::I128, false);
        let quotient = code.binary(Op::UDiv, numerator, denominator);

        let fits_limb = code.binary(Op::ULt, top, leading);
        let quotient = code.resize(quotient, LIMB, false);
        let greatest = code.int(LIMB, -1);
        code.select(fits_limb, quotient, greatest)
    }

    /// Gives what is still to be taken from the top limb.
    fn subtract_multiple(self, code: &mut Code<'_>, multiple: Value) -> Value {
        let zero = code.int(LIMB, 0);
        let [borrow] = repeat(code, self.length, [zero], |code, index, [borrow]| {
            let limb = self.divisor.limb(code, index);
            let product = full_product(code, limb, multiple);
            let taken = sum_of(code, [product, borrow]);

            let position = code.binary(Op::Add, self.position, index);
            let old = self.rest.limb(code, position);
            let new = code.binary(Op::Sub, old, taken.low);
            self.rest.set_limb(code, position, new);

            let wraps = code.binary(Op::ULt, old, taken.low);
            let wraps = code.convert(Op::ZExt, LIMB, wraps);
            [code.binary(Op::Add, taken.carry, wraps)]
        });
        borrow
    }

    /// Adds so many limbs of the divisor, and gives the carry.
    fn add_back(self, code: &mut Code<'_>, limbs: Value) -> Value {
        let zero = code.int(LIMB, 0);
        let [carry] = repeat(code, limbs, [zero], |code, index, [carry]| {
            let position = code.binary(Op::Add, self.position, index);
            let old = self.rest.limb(code, position);
            let limb = self.divisor.limb(code, index);
            let sum = sum_of(code, [old, limb, carry]);
            self.rest.set_limb(code, position, sum.low);
            [sum.carry]
        });
        carry
    }
}
