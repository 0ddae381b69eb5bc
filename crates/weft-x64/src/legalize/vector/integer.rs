//! Products, saturating sums, averages and byte swaps on the lanes for which the processor has no instruction.
//!
//! SSE2 multiplies lanes of 16 bits, and lanes of 64 bits whose factors fit 32. Bytes and lanes of 32 bits are
//! multiplied in those: first the even lanes, then the odd ones.

use weft_ir::{Builder, Function, Op, Type, Value};

use super::emit::{binary, cast, not, shuffle, signs, with_bits};

const LOW_32: u128 = u32::MAX as u128;

/// What replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value) -> Option<Value> {
    let op = builder.instruction(value).written_op();
    let lane = builder.ty(value).lane();
    if op == Op::ByteSwap {
        let operand = builder.operand(value, 0);
        let bytes = cast(builder, Type::I8, operand);
        let count = builder.ty(bytes).lane_count();
        let swapped = shuffle(builder, [bytes; 2], count, |byte| byte ^ (lane.bytes() - 1));
        return Some(cast(builder, lane, swapped));
    }

    let (left, right) = builder.operand_pair(value);
    Some(match op {
        Op::Mul if lane == Type::I8 => multiply_bytes(builder, left, right),
        Op::Mul if lane == Type::I32 => halves_of_products(builder, left, right, Half::Lower),
        Op::Mul if has_narrow_factors(builder, value) => return None,
        Op::Mul => multiply_by_halves(builder, left, right),
        Op::UMulHigh if lane == Type::I32 => halves_of_products(builder, left, right, Half::Upper),
        Op::UMulHigh => high_product_of_bytes(builder, left, right),
        Op::SMulHigh => signed_high_product(builder, left, right),
        Op::UAverage => {
            let either = binary(builder, Op::Or, left, right);
            let difference = binary(builder, Op::Xor, left, right);
            let half = with_bits(builder, Op::LShr, difference, 1);
            binary(builder, Op::Sub, either, half)
        }
        Op::UAddSat => {
            let room = not(builder, left);
            let added = binary(builder, Op::UMin, right, room);
            binary(builder, Op::Add, left, added)
        }
        Op::USubSat => {
            let larger = binary(builder, Op::UMax, left, right);
            binary(builder, Op::Sub, larger, right)
        }
        Op::SAddSat | Op::SSubSat => saturate_signed(builder, op, left, right),
        _ => panic!("{} has no expansion on lanes of {lane}", op.name()),
    })
}

/// Whether both factors of a product of 64-bit lanes plainly fit 32 bits, so that one instruction multiplies them.
pub(crate) fn has_narrow_factors(func: &Function, product: Value) -> bool {
    func.operands(product).all(|factor| fits_32_bits(func, factor))
}

fn fits_32_bits(func: &Function, vector: Value) -> bool {
    let is_small = |constant| func.as_lanes(constant).is_some_and(|it| it.all().iter().all(|&bits| bits <= LOW_32));
    match func.lane_op(vector) {
        Some(Op::And) => is_small(func.operand(vector, 1)),
        Some(Op::LShr) => func.as_splat_bits(func.operand(vector, 1)).is_some_and(|count| (32..64).contains(&count)),
        _ => is_small(vector),
    }
}

/// The whole products of the lower halves of 64-bit lanes.
fn product_of_lower_halves(builder: &mut Builder, left: Value, right: Value) -> Value {
    let [left, right] = [left, right].map(|factor| {
        let factor = cast(builder, Type::I64, factor);
        with_bits(builder, Op::And, factor, LOW_32)
    });
    builder.binary(Op::Mul, left, right)
}

/// Long multiplication in digits of 32 bits.
fn multiply_by_halves(builder: &mut Builder, left: Value, right: Value) -> Value {
    let mut product = product_of_lower_halves(builder, left, right);
    let mut crossed = None;
    for (one, other) in [(left, right), (right, left)] {
        if !fits_32_bits(builder, one) {
            let upper = with_bits(builder, Op::LShr, one, 32);
            let term = product_of_lower_halves(builder, upper, other);
            crossed = Some(crossed.map_or(term, |sum| binary(builder, Op::Add, sum, term)));
        }
    }

    if let Some(crossed) = crossed {
        let raised = with_bits(builder, Op::Shl, crossed, 32);
        product = binary(builder, Op::Add, product, raised);
    }
    product
}

#[derive(Clone, Copy)]
enum Half {
    Lower = 0,
    Upper = 1,
}

/// One half of each unsigned product of 32-bit lanes.
fn halves_of_products(builder: &mut Builder, left: Value, right: Value, half: Half) -> Value {
    let count = builder.ty(left).lane_count();
    let [odd_left, odd_right] = [left, right].map(|factor| shuffle(builder, [factor; 2], count, |lane| lane | 1));
    let even = product_of_lower_halves(builder, left, right);
    let odd = product_of_lower_halves(builder, odd_left, odd_right);

    let products = [even, odd].map(|product| cast(builder, Type::I32, product));
    shuffle(builder, products, count, |lane| lane % 2 * count + (lane & !1) + half as u32)
}

fn multiply_bytes(builder: &mut Builder, left: Value, right: Value) -> Value {
    let left = cast(builder, Type::I16, left);
    let right = cast(builder, Type::I16, right);
    let even = binary(builder, Op::Mul, left, right);
    let even = with_bits(builder, Op::And, even, 0x00ff);

    let odd_left = with_bits(builder, Op::LShr, left, 8);
    let odd_right = with_bits(builder, Op::And, right, 0xff00);
    let odd = binary(builder, Op::Mul, odd_left, odd_right);

    let both = binary(builder, Op::Or, even, odd);
    cast(builder, Type::I8, both)
}

fn high_product_of_bytes(builder: &mut Builder, left: Value, right: Value) -> Value {
    let words = [left, right].map(|factor| cast(builder, Type::I16, factor));
    let [even_left, even_right] = words.map(|word| with_bits(builder, Op::And, word, 0x00ff));
    let even = binary(builder, Op::Mul, even_left, even_right);
    let even = with_bits(builder, Op::LShr, even, 8);

    let [odd_left, odd_right] = words.map(|word| with_bits(builder, Op::LShr, word, 8));
    let odd = binary(builder, Op::Mul, odd_left, odd_right);
    let odd = with_bits(builder, Op::And, odd, 0xff00);

    let both = binary(builder, Op::Or, even, odd);
    cast(builder, Type::I8, both)
}

/// Read as unsigned, a negative factor is too large by 2^width, which adds the other factor to the upper half.
fn signed_high_product(builder: &mut Builder, left: Value, right: Value) -> Value {
    let mut product = binary(builder, Op::UMulHigh, left, right);
    for (one, other) in [(left, right), (right, left)] {
        let is_negative = signs(builder, one);
        if builder.as_splat_bits(is_negative) != Some(0) {
            let excess = binary(builder, Op::And, is_negative, other);
            product = binary(builder, Op::Sub, product, excess);
        }
    }
    product
}

/// Where the result overflows, it is the limit on the left operand's side of zero.
fn saturate_signed(builder: &mut Builder, op: Op, left: Value, right: Value) -> Value {
    let wrapped = binary(builder, if op == Op::SAddSat { Op::Add } else { Op::Sub }, left, right);
    let sign_changed = binary(builder, Op::Xor, wrapped, left);
    let could_overflow = binary(builder, Op::Xor, if op == Op::SAddSat { wrapped } else { left }, right);
    let overflows = binary(builder, Op::And, sign_changed, could_overflow);

    let greatest = builder.ty(left).lane().sign_bit() - 1;
    let is_negative = signs(builder, left);
    let limit = with_bits(builder, Op::Xor, is_negative, greatest);
    builder.blend(overflows, limit, wrapped)
}
