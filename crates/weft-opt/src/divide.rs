//! Division by a constant as a multiplication, after Granlund and Montgomery.
//!
//! ```text
//!                            %high = umul_high %x, 0xcccccccccccccccd
//! %q = udiv %x, 10     =>    %q = lshr %high, 3
//! ```
//!
//! A vector is divided in the same way if all its lanes have one divisor. It runs late, since the ranges and the rules
//! know more about a quotient than about its expansion.

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Builder, Class, Function, Op, Promises, Type, Value};

pub fn expand_divisions(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_by_constant = |&value: &Value| {
        if func.op(value).class() != Class::Division {
            return false;
        }
        let lane = func.ty(value).lane();
        let divisor = func.as_splat_bits(func.operand(value, 1));
        (2..=64).contains(&lane.bits()) && divisor.is_some_and(|bits| !(-1..=1).contains(&lane.signed(bits)))
    };
    let divisions: Vec<Value> = func.all_instructions().filter(is_by_constant).collect();
    let mut changed = false;
    for division in divisions {
        if !cx.favours_size(func) && cx.spend("divisions by constants") {
            let result = expand(&mut Builder::before(func, division), division);
            func.replace(division, result);
            changed = true;
        }
    }
    Changed::Instructions.only_if(changed)
}

fn expand(builder: &mut Builder<'_>, division: Value) -> Value {
    let op = builder.instruction(division).written_op();
    let ty = builder.ty(division).lane();
    let (dividend, divisor) = builder.operand_pair(division);
    let bits = builder.as_splat_bits(divisor).expect("a constant divisor");
    let is_signed = matches!(op, Op::SDiv | Op::SRem);

    let quotient = if builder.promises(division).contains(Promises::EXACT) {
        let twos = bits.trailing_zeros();
        let odd = if is_signed { (ty.signed(bits) >> twos) as u64 } else { (bits >> twos) as u64 };
        let shifted = builder.with_immediate(if is_signed { Op::AShr } else { Op::LShr }, dividend, twos.into());
        builder.with_immediate(Op::Mul, shifted, inverse(odd) as i64)
    } else if is_signed {
        let quotient = signed_quotient(builder, dividend, ty.signed(bits).unsigned_abs());
        let zero = builder.func.zero(builder.func.ty(division));
        if ty.signed(bits) < 0 { builder.binary(Op::Sub, zero, quotient) } else { quotient }
    } else {
        unsigned_quotient(builder, dividend, bits)
    };
    if matches!(op, Op::SDiv | Op::UDiv) {
        return quotient;
    }
    let product = builder.binary(Op::Mul, quotient, divisor);
    builder.binary(Op::Sub, dividend, product)
}

/// Modulo 2^64, by Newton's iteration, which doubles the correct bits from three.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess))))
}

/// The multiplier `m` and the least shift `s` for which `x * m >> (width + s)` is `x / divisor` for every
/// `x` of `precision` bits. The divisor is below 2^63 and no power of two; `m` may need `width + 1` bits.
fn multiplier(divisor: u128, width: u32, precision: u32) -> (u128, u32) {
    let candidate = |shift: u32| ((1_u128 << (width + shift)).div_ceil(divisor), shift);
    let is_close = |&(multiplier, shift): &(u128, u32)| {
        multiplier * divisor - (1 << (width + shift)) <= 1 << (width + shift - precision)
    };
    (0..).map(candidate).find(is_close).expect("a shift of the divisor's own width always does")
}

/// The upper half of the product, shifted further right. Up to 32 bits, one 64-bit product of scalars gives both.
fn scaled_product(builder: &mut Builder<'_>, is_signed: bool, value: Value, multiplier: u128, shift: u32) -> Value {
    let ty = builder.ty(value);
    let (extend, high, right) =
        if is_signed { (Op::SExt, Op::SMulHigh, Op::AShr) } else { (Op::ZExt, Op::UMulHigh, Op::LShr) };
    if ty.is_int() && ty.bits() <= 32 {
        let wide = builder.convert(extend, Type::I64, value);
        let product = builder.with_immediate(Op::Mul, wide, multiplier as i64);
        let shifted = builder.with_immediate(right, product, (ty.bits() + shift).into());
        return builder.convert(Op::Trunc, ty, shifted);
    }
    let mut product = builder.with_immediate(high, value, multiplier as i64);
    if is_signed && multiplier >= ty.lane().sign_bit() {
        product = builder.binary(Op::Add, product, value);
    }
    builder.with_immediate(right, product, shift.into())
}

fn unsigned_quotient(builder: &mut Builder<'_>, dividend: Value, divisor: u128) -> Value {
    let whole = builder.ty(dividend);
    let ty = whole.lane();
    let width = ty.bits();
    let twos = divisor.trailing_zeros();
    if divisor.is_power_of_two() {
        return builder.with_immediate(Op::LShr, dividend, twos.into());
    } else if divisor > ty.sign_bit() {
        let divisor = builder.splat_constant(whole, divisor);
        let fits = builder.binary(Op::ULe, divisor, dividend);
        return if whole.is_vector() {
            builder.with_immediate(Op::And, fits, 1)
        } else {
            builder.convert(Op::ZExt, ty, fits)
        };
    }
    let precision =
        if builder.op(dividend) == Op::ZExt { builder.ty(builder.operand(dividend, 0)).bits() } else { width };
    let (factor, shift) = multiplier(divisor, width, precision);
    if factor <= ty.mask() {
        scaled_product(builder, false, dividend, factor, shift)
    } else if twos != 0 {
        let (factor, shift) = multiplier(divisor >> twos, width, width - twos);
        let shifted = builder.with_immediate(Op::LShr, dividend, twos.into());
        scaled_product(builder, false, shifted, factor, shift)
    } else {
        // The multiplier's top bit stands for the dividend itself, which is added in halves so as not to wrap.
        let high = scaled_product(builder, false, dividend, factor & ty.mask(), 0);
        let gap = builder.binary(Op::Sub, dividend, high);
        let half = builder.with_immediate(Op::LShr, gap, 1);
        let mean = builder.binary(Op::Add, half, high);
        builder.with_immediate(Op::LShr, mean, (shift - 1).into())
    }
}

fn signed_quotient(builder: &mut Builder<'_>, dividend: Value, magnitude: u128) -> Value {
    let width = builder.ty(dividend).lane().bits();
    let sign = builder.with_immediate(Op::AShr, dividend, (width - 1).into());
    if magnitude.is_power_of_two() {
        let bias = builder.with_immediate(Op::LShr, sign, (width - magnitude.ilog2()).into());
        let biased = builder.binary(Op::Add, dividend, bias);
        return builder.with_immediate(Op::AShr, biased, magnitude.ilog2().into());
    }
    let (factor, shift) = multiplier(magnitude, width, width - 1);
    let floor = scaled_product(builder, true, dividend, factor, shift);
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
        (2..255).for_each(|divisor| check(Type::I8, divisor, &all));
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
