//! Division by a constant as a multiplication by its scaled reciprocal, after Granlund and Montgomery.
//!
//! ```text
//! %q = udiv %x, 10          =>      %wide = zext.i64 %x
//!                                   %product = mul %wide, 3435973837     2^35 / 10, rounded up
//!                                   %high = lshr %product, 35
//!                                   %q = trunc.i32 %high
//! ```
//!
//! A vector is divided in the same way if all its lanes have one divisor. It runs late, since the ranges and the rules
//! know more about a quotient than about its expansion.

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Builder, Class, Function, Op, Promises, Type, Value};

pub fn expand_divisions(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if cx.favours_size(func) {
        return Changed::Nothing;
    }
    let all_divisions = func.instructions_where(|op| op.class() == Class::Division);
    let mut divisions: Vec<Value> = all_divisions.filter(|&value| divides_by_constant(func, value)).collect();
    divisions.retain(|_| cx.spend("divisions by constants"));
    for &division in &divisions {
        let result = expand(&mut Builder::before(func, division), division);
        func.replace(division, result);
    }
    Changed::Instructions.only_if(!divisions.is_empty())
}

#[inline]
fn divides_by_constant(func: &Function, value: Value) -> bool {
    let lane = func.ty(value).lane();
    let divisor = func.as_splat_bits(func.operand(value, 1));
    (2..=64).contains(&lane.bits()) && divisor.is_some_and(|bits| !(-1..=1).contains(&lane.signed(bits)))
}

/// The operations that differ between signed and unsigned numbers.
#[derive(Clone, Copy, PartialEq)]
struct Signedness {
    extend: Op,
    multiply_high: Op,
    shift_right: Op,
}

const SIGNED: Signedness = Signedness { extend: Op::SExt, multiply_high: Op::SMulHigh, shift_right: Op::AShr };
const UNSIGNED: Signedness = Signedness { extend: Op::ZExt, multiply_high: Op::UMulHigh, shift_right: Op::LShr };

fn expand(builder: &mut Builder<'_>, division: Value) -> Value {
    let op = builder.instruction(division).written_op();
    let (dividend, divisor) = builder.operand_pair(division);
    let bits = builder.as_splat_bits(divisor).expect("a constant divisor");
    let signedness = if matches!(op, Op::SDiv | Op::SRem) { SIGNED } else { UNSIGNED };

    let quotient = if builder.promises(division).contains(Promises::EXACT) {
        exact_quotient(builder, signedness, dividend, bits)
    } else if signedness == SIGNED {
        signed_quotient(builder, dividend, bits)
    } else {
        unsigned_quotient(builder, dividend, bits)
    };
    if matches!(op, Op::SDiv | Op::UDiv) {
        return quotient;
    }

    let product = builder.binary(Op::Mul, quotient, divisor);
    builder.binary(Op::Sub, dividend, product)
}

/// With no remainder, the twos are shifted out and the odd rest has an inverse.
fn exact_quotient(builder: &mut Builder<'_>, signedness: Signedness, dividend: Value, divisor: u128) -> Value {
    let twos = divisor.trailing_zeros();
    let extended = if signedness == SIGNED { builder.ty(dividend).lane().signed(divisor) } else { divisor as i128 };
    let shifted = builder.with_immediate(signedness.shift_right, dividend, twos.into());
    builder.with_immediate(Op::Mul, shifted, inverse((extended >> twos) as u64) as i64)
}

/// Modulo 2^64, by Newton's iteration. An odd number is its own inverse in three bits, and each step doubles those.
fn inverse(odd: u64) -> u64 {
    let mut guess = odd;
    for _ in 0..5 {
        guess = guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess)));
    }
    guess
}

/// Stands for `multiplier / 2^(width + shift)`.
#[derive(Clone, Copy)]
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The one with the least shift that gives the right quotient for every dividend of `precision` bits. The divisor
    /// is below 2^63 and no power of two; the multiplier may need `width + 1` bits.
    fn of(divisor: u128, width: u32, precision: u32) -> Reciprocal {
        // A shift of the divisor's own width always does.
        let mut shift = 0;
        loop {
            let scale = 1_u128 << (width + shift);
            let multiplier = scale.div_ceil(divisor);
            let error = multiplier * divisor - scale;
            if error <= scale >> precision {
                return Reciprocal { multiplier, shift };
            }
            shift += 1;
        }
    }
}

/// The product, rounded down. Up to 32 bits, one 64-bit multiplication of scalars holds all of it.
fn times(builder: &mut Builder<'_>, signedness: Signedness, value: Value, reciprocal: Reciprocal) -> Value {
    let Reciprocal { multiplier, shift } = reciprocal;
    let ty = builder.ty(value);
    if ty.is_int() && ty.bits() <= 32 {
        let wide = builder.convert(signedness.extend, Type::I64, value);
        let product = builder.with_immediate(Op::Mul, wide, multiplier as i64);
        let shifted = builder.with_immediate(signedness.shift_right, product, (ty.bits() + shift).into());
        return builder.convert(Op::Trunc, ty, shifted);
    }

    let mut high = builder.with_immediate(signedness.multiply_high, value, multiplier as i64);
    // Read as signed, such a multiplier is 2^width too small.
    if signedness == SIGNED && multiplier >= ty.lane().sign_bit() {
        high = builder.binary(Op::Add, high, value);
    }
    builder.with_immediate(signedness.shift_right, high, shift.into())
}

fn unsigned_quotient(builder: &mut Builder<'_>, dividend: Value, divisor: u128) -> Value {
    let whole = builder.ty(dividend);
    let ty = whole.lane();
    let width = ty.bits();
    let twos = divisor.trailing_zeros();
    if divisor.is_power_of_two() {
        return builder.with_immediate(Op::LShr, dividend, twos.into());
    }
    if divisor > ty.sign_bit() {
        let divisor = builder.splat_constant(whole, divisor);
        let fits = builder.binary(Op::ULe, divisor, dividend);
        return if whole.is_vector() {
            builder.with_immediate(Op::And, fits, 1)
        } else {
            builder.convert(Op::ZExt, ty, fits)
        };
    }

    let is_extended = builder.op(dividend) == Op::ZExt;
    let precision = if is_extended { builder.ty(builder.operand(dividend, 0)).bits() } else { width };
    let reciprocal = Reciprocal::of(divisor, width, precision);
    if reciprocal.multiplier <= ty.mask() {
        return times(builder, UNSIGNED, dividend, reciprocal);
    }

    // Without its twos the dividend has fewer bits, and then the multiplier fits.
    if twos != 0 {
        let shifted = builder.with_immediate(Op::LShr, dividend, twos.into());
        return times(builder, UNSIGNED, shifted, Reciprocal::of(divisor >> twos, width, width - twos));
    }

    // The multiplier's top bit stands for the dividend itself, which is added in halves so as not to wrap.
    let high =
        times(builder, UNSIGNED, dividend, Reciprocal { multiplier: reciprocal.multiplier & ty.mask(), shift: 0 });
    let gap = builder.binary(Op::Sub, dividend, high);
    let half = builder.with_immediate(Op::LShr, gap, 1);
    let mean = builder.binary(Op::Add, half, high);
    builder.with_immediate(Op::LShr, mean, (reciprocal.shift - 1).into())
}

fn signed_quotient(builder: &mut Builder<'_>, dividend: Value, divisor: u128) -> Value {
    let ty = builder.ty(dividend);
    let divisor = ty.lane().signed(divisor);
    let quotient = quotient_by_magnitude(builder, dividend, divisor.unsigned_abs());
    if divisor > 0 {
        return quotient;
    }
    let zero = builder.zero(ty);
    builder.binary(Op::Sub, zero, quotient)
}

/// Shifts and products round down, so a negative dividend is corrected to round toward zero.
fn quotient_by_magnitude(builder: &mut Builder<'_>, dividend: Value, magnitude: u128) -> Value {
    let width = builder.ty(dividend).lane().bits();
    let sign = builder.with_immediate(Op::AShr, dividend, (width - 1).into());
    if magnitude.is_power_of_two() {
        let bias = builder.with_immediate(Op::LShr, sign, (width - magnitude.ilog2()).into());
        let biased = builder.binary(Op::Add, dividend, bias);
        return builder.with_immediate(Op::AShr, biased, magnitude.ilog2().into());
    }

    let floor = times(builder, SIGNED, dividend, Reciprocal::of(magnitude, width, width - 1));
    builder.binary(Op::Sub, floor, sign)
}

#[cfg(test)]
mod tests {
    use super::*;
    use weft_ir::{Loc, Signature, Symbol, evaluate};

    fn run(func: &Function, input: u128, value: Value) -> Option<u128> {
        if func.op(value) == Op::Param || func.is_constant(value) {
            return func.as_bits(value).or(Some(input));
        }
        let operands: Option<Vec<u128>> = func.operands(value).map(|operand| run(func, input, operand)).collect();
        evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands?).value()
    }

    fn check(ty: Type, divisor: u128, dividends: &[u128]) {
        let forms = [Op::SDiv, Op::UDiv, Op::SRem, Op::URem].map(|op| (op, Promises::empty()));
        for (op, promises) in forms.into_iter().chain([(Op::SDiv, Promises::EXACT), (Op::UDiv, Promises::EXACT)]) {
            let mut func = Function::new(Default::default(), Symbol::from_u32(0), Signature::default());
            let operands = [func.add_parameter(func.entry(), ty), func.constant(ty, divisor)];
            let entry = func.entry();
            let division = Builder::at_end(&mut func, entry, Loc::NONE).arithmetic(op, promises, &operands);
            let expansion = expand(&mut Builder::before(&mut func, division), division);
            for dividend in dividends.iter().map(|dividend| dividend & ty.mask()) {
                let expected = run(&func, dividend, division);
                assert!(
                    expected.is_none() || run(&func, dividend, expansion) == expected,
                    "{op:?}.{ty} {dividend} by {divisor}"
                );
            }
        }
    }

    #[test]
    fn every_byte_divides_right() {
        let all: Vec<u128> = (0..256).collect();
        for divisor in 2..255 {
            check(Type::I8, divisor, &all);
        }
    }

    #[test]
    fn wide_numbers_divide_right_around_each_multiple() {
        let mut random = fastrand::Rng::with_seed(3);
        for ty in [Type::I16, Type::I32, Type::I64].repeat(400) {
            let magnitude = (random.u128(..) & ty.mask() >> random.u32(..ty.bits())).clamp(2, ty.mask() - 1);
            let divisor = if random.bool() { magnitude } else { magnitude.wrapping_neg() & ty.mask() };
            let tops = [0, ty.sign_bit(), ty.mask(), random.u128(..) & ty.mask()];
            let edges =
                tops.iter().flat_map(|&top| [top, top - top % magnitude, (top - top % magnitude).wrapping_neg()]);
            check(
                ty,
                divisor,
                &edges.flat_map(|edge| [edge.wrapping_sub(1), edge, edge.wrapping_add(1)]).collect::<Vec<_>>(),
            );
        }
    }
}
