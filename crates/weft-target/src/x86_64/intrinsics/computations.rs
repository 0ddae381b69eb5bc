//! What the integer instructions without a neutral meaning compute, for folding and for the interpreter.
//!
//! Each takes the type of the lanes that the table names, and the bits of the operands. The caller cuts the result to
//! its type.

use weft_ops::Type;

fn lane_count(lane: Type) -> u32 {
    128 / lane.bits()
}

fn unsigned(vector: u128, lane: Type, index: u32) -> i128 {
    ((vector >> (index * lane.bits())) & lane.mask()) as i128
}

fn signed(vector: u128, lane: Type, index: u32) -> i128 {
    lane.signed(unsigned(vector, lane, index) as u128)
}

/// The vector whose lanes hold the low bits of what `each` gives for their index.
fn vector_of(lane: Type, each: impl Fn(u32) -> i128) -> u128 {
    (0..lane_count(lane)).map(|index| (each(index) as u128 & lane.mask()) << (index * lane.bits())).sum()
}

/// A signed lane of the first two operands laid end to end.
fn lane_of_both(operands: &[u128], lane: Type, index: u32) -> i128 {
    let count = lane_count(lane);
    signed(operands[(index / count) as usize], lane, index % count)
}

fn saturated(number: i128, lane: Type) -> i128 {
    let bound = lane.sign_bit() as i128;
    number.clamp(-bound, bound - 1)
}

pub fn sign_bits(lane: Type, operands: &[u128]) -> u128 {
    (0..lane_count(lane)).map(|index| u128::from(signed(operands[0], lane, index) < 0) << index).sum()
}

pub fn unsigned_wide_products(_: Type, operands: &[u128]) -> u128 {
    let factor = |operand: usize, index: u32| unsigned(operands[operand], Type::I32, 2 * index);
    vector_of(Type::I64, |index| factor(0, index) * factor(1, index))
}

pub fn signed_wide_products(_: Type, operands: &[u128]) -> u128 {
    let factor = |operand: usize, index: u32| signed(operands[operand], Type::I32, 2 * index);
    vector_of(Type::I64, |index| factor(0, index) * factor(1, index))
}

pub fn rounded_products(_: Type, operands: &[u128]) -> u128 {
    let factor = |operand: usize, index: u32| signed(operands[operand], Type::I16, index);
    vector_of(Type::I16, |index| (factor(0, index) * factor(1, index) + (1 << 14)) >> 15)
}

pub fn saturated_sums_of_products(_: Type, operands: &[u128]) -> u128 {
    let product = |index| unsigned(operands[0], Type::I8, index) * signed(operands[1], Type::I8, index);
    vector_of(Type::I16, |index| saturated(product(2 * index) + product(2 * index + 1), Type::I16))
}

pub fn pack_signed(lane: Type, operands: &[u128]) -> u128 {
    let half = Type::int(lane.bits() / 2);
    vector_of(half, |index| saturated(lane_of_both(operands, lane, index), half))
}

pub fn pack_unsigned(lane: Type, operands: &[u128]) -> u128 {
    let half = Type::int(lane.bits() / 2);
    vector_of(half, |index| lane_of_both(operands, lane, index).clamp(0, half.mask() as i128))
}

/// The low 64 bits of the second operand. Any count above the width does what the width does.
fn shift_count(lane: Type, operands: &[u128]) -> u32 {
    (operands[1] as u64).min(lane.bits().into()) as u32
}

pub fn shift_left(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| unsigned(operands[0], lane, index) << shift_count(lane, operands))
}

pub fn shift_right(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| unsigned(operands[0], lane, index) >> shift_count(lane, operands))
}

pub fn shift_right_signed(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| signed(operands[0], lane, index) >> shift_count(lane, operands))
}

/// The lane of the second operand. Any count above the width does what the width does.
fn own_shift_count(lane: Type, operands: &[u128], index: u32) -> u32 {
    unsigned(operands[1], lane, index).min(lane.bits().into()) as u32
}

pub fn shift_each_left(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| unsigned(operands[0], lane, index) << own_shift_count(lane, operands, index))
}

pub fn shift_each_right(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| unsigned(operands[0], lane, index) >> own_shift_count(lane, operands, index))
}

pub fn shift_each_right_signed(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| signed(operands[0], lane, index) >> own_shift_count(lane, operands, index))
}

/// Each bit is the one of the immediate that the three operands number, the first as 4 and the last as 1.
pub fn truth_table(_: Type, operands: &[u128]) -> u128 {
    let mut result = 0;
    for row in set_bits(operands[3] & 0xff) {
        let agreeing =
            |operand: usize, weight: u32| if row & weight == 0 { !operands[operand] } else { operands[operand] };
        result |= agreeing(0, 4) & agreeing(1, 2) & agreeing(2, 1);
    }
    result
}

/// Combines each two neighbouring lanes of the first operand, and then of the second.
fn by_pairs(lane: Type, operands: &[u128], combine: impl Fn(i128, i128) -> i128) -> u128 {
    let at = |index| lane_of_both(operands, lane, index);
    vector_of(lane, |index| combine(at(2 * index), at(2 * index + 1)))
}

pub fn pair_sums(lane: Type, operands: &[u128]) -> u128 {
    by_pairs(lane, operands, |even, odd| even + odd)
}

pub fn pair_differences(lane: Type, operands: &[u128]) -> u128 {
    by_pairs(lane, operands, |even, odd| even - odd)
}

pub fn saturated_pair_sums(_: Type, operands: &[u128]) -> u128 {
    by_pairs(Type::I16, operands, |even, odd| saturated(even + odd, Type::I16))
}

pub fn saturated_pair_differences(_: Type, operands: &[u128]) -> u128 {
    by_pairs(Type::I16, operands, |even, odd| saturated(even - odd, Type::I16))
}

pub fn times_sign(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| signed(operands[0], lane, index) * signed(operands[1], lane, index).signum())
}

/// A negative index gives zero.
pub fn look_up_bytes(_: Type, operands: &[u128]) -> u128 {
    vector_of(Type::I8, |index| {
        let wanted = signed(operands[1], Type::I8, index);
        if wanted < 0 { 0 } else { unsigned(operands[0], Type::I8, wanted as u32 % 16) }
    })
}

/// Sixteen bytes, from an offset into the second operand followed by the first and by zeros.
pub fn bytes_of_both(_: Type, operands: &[u128]) -> u128 {
    vector_of(Type::I8, |index| match u128::from(index) + operands[2] {
        wanted @ 0..32 => lane_of_both(&[operands[1], operands[0]], Type::I8, wanted as u32),
        _ => 0,
    })
}

pub fn blend(lane: Type, operands: &[u128]) -> u128 {
    vector_of(lane, |index| {
        let source = (operands[2] >> index) % 2;
        unsigned(operands[source as usize], lane, index)
    })
}

/// From the top, the immediate has two bits for the source's lane, two for the result's, and four for lanes to clear.
pub fn insert_and_clear(_: Type, operands: &[u128]) -> u128 {
    let control = operands[2] as u32;
    vector_of(Type::I32, |index| {
        if control & (1 << index) != 0 {
            0
        } else if index == (control >> 4) % 4 {
            unsigned(operands[1], Type::I32, (control >> 6) % 4)
        } else {
            unsigned(operands[0], Type::I32, index)
        }
    })
}

/// Of those that the second operand has; as in the next two.
pub fn has_no_bit(_: Type, operands: &[u128]) -> u128 {
    u128::from(operands[0] & operands[1] == 0)
}

pub fn has_every_bit(_: Type, operands: &[u128]) -> u128 {
    u128::from(!operands[0] & operands[1] == 0)
}

pub fn has_some_bits(lane: Type, operands: &[u128]) -> u128 {
    u128::from(has_no_bit(lane, operands) == 0 && has_every_bit(lane, operands) == 0)
}

/// Bits 0 and 4 of the immediate pick a half of each operand.
pub fn carryless_product(_: Type, operands: &[u128]) -> u128 {
    let control = operands[2] as u32;
    let left = unsigned(operands[0], Type::I64, control % 2) as u128;
    let right = unsigned(operands[1], Type::I64, (control >> 4) % 2) as u128;

    let mut product = 0;
    for bit in set_bits(right) {
        product ^= left << bit;
    }
    product
}

/// Castagnoli's polynomial, with its bits reflected.
const CRC32_POLYNOMIAL: u32 = 0x82f6_3b78;

pub fn crc32(data: Type, operands: &[u128]) -> u128 {
    let mut remainder = operands[0] as u32;
    for bit in 0..data.bits() {
        let overflows = (remainder ^ (operands[1] >> bit) as u32) % 2 == 1;
        remainder >>= 1;
        if overflows {
            remainder ^= CRC32_POLYNOMIAL;
        }
    }
    remainder.into()
}

fn set_bits(number: u128) -> impl Iterator<Item = u32> {
    (0..u64::BITS).filter(move |bit| (number >> bit) % 2 == 1)
}

fn keep_low(number: u128, count: u8) -> u128 {
    number & !u128::MAX.unbounded_shl(count.into())
}

pub fn low_bits(_: Type, operands: &[u128]) -> u128 {
    keep_low(operands[0], operands[1] as u8)
}

pub fn bit_field(_: Type, operands: &[u128]) -> u128 {
    let [start, length, ..] = operands[1].to_le_bytes();
    keep_low(operands[0].unbounded_shr(start.into()), length)
}

pub fn deposit_bits(_: Type, operands: &[u128]) -> u128 {
    set_bits(operands[1]).enumerate().map(|(from, to)| ((operands[0] >> from) % 2) << to).sum()
}

pub fn gather_bits(_: Type, operands: &[u128]) -> u128 {
    set_bits(operands[1]).enumerate().map(|(to, from)| ((operands[0] >> from) % 2) << to).sum()
}

/// For zero the result may be anything, as in the next.
pub fn lowest_bit(_: Type, operands: &[u128]) -> u128 {
    set_bits(operands[0]).next().unwrap_or(0).into()
}

pub fn highest_bit(_: Type, operands: &[u128]) -> u128 {
    set_bits(operands[0]).last().unwrap_or(0).into()
}
