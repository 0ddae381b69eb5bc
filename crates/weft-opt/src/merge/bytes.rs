//! Where each byte of an integer comes from, through shifts, masks and `or`s of whole bytes.

use weft_ir::{Function, Op, Value};

/// How many operations one value is traced through.
const MOST_STEPS: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Byte {
    Zero,
    /// Counted from the least significant.
    Of(Value, u8),
}

/// Least significant first. Those beyond the value's width are zero.
pub type Bytes = [Byte; 8];

pub fn is_word(func: &Function, value: Value) -> bool {
    func.ty(value).is_int() && matches!(func.ty(value).bits(), 8 | 16 | 32 | 64)
}

/// The value must be a word.
pub fn trace(func: &Function, value: Value) -> Bytes {
    trace_within(func, value, &mut MOST_STEPS.clone())
}

fn trace_within(func: &Function, value: Value, budget: &mut u32) -> Bytes {
    let size = func.ty(value).bytes() as usize;
    let traced = budget.checked_sub(1).and_then(|left| {
        *budget = left;
        through_operation(func, value, size, budget)
    });
    std::array::from_fn(|index| {
        if index < size { traced.map_or(Byte::Of(value, index as u8), |it| it[index]) } else { Byte::Zero }
    })
}

fn through_operation(func: &Function, value: Value, size: usize, budget: &mut u32) -> Option<Bytes> {
    let op = func.op(value);
    let mut operand = |index| {
        Some(func.operand(value, index)).filter(|&it| is_word(func, it)).map(|it| trace_within(func, it, budget))
    };
    let constant = || func.as_bits(func.operand(value, 1)).map(|bits| bits as u64);
    match op {
        Op::ZExt | Op::Trunc => operand(0),
        Op::ByteSwap => operand(0).map(|from| std::array::from_fn(|index| from[(size * 8 - 1 - index) % size])),
        Op::Shl | Op::LShr | Op::AShr | Op::RotL => {
            let count = constant().filter(|count| count % 8 == 0 && *count < size as u64 * 8)? as usize / 8;
            let from = operand(0)?;
            Some(std::array::from_fn(|index| match op {
                Op::Shl => index.checked_sub(count).map_or(Byte::Zero, |source| from[source]),
                Op::RotL => from[(index + size - count) % size],
                Op::AShr if index + count >= size => Byte::Of(value, index as u8),
                _ => from.get(index + count).copied().unwrap_or(Byte::Zero),
            }))
        }
        Op::And => {
            let mask =
                constant().map(u64::to_le_bytes).filter(|mask| mask.iter().all(|byte| matches!(byte, 0 | 255)))?;
            operand(0).map(|from| std::array::from_fn(|index| if mask[index] == 0 { Byte::Zero } else { from[index] }))
        }
        Op::Or | Op::Add | Op::Xor => {
            let (mut left, right) = (operand(0).filter(|left| left[..size].contains(&Byte::Zero))?, operand(1)?);
            for (byte, other) in left.iter_mut().zip(right) {
                *byte = if *byte == Byte::Zero { other } else { (other == Byte::Zero).then_some(*byte)? };
            }
            Some(left)
        }
        _ => None,
    }
}

/// If the places are consecutive, rising or falling: the lowest, and whether they fall.
pub fn as_run(places: &[i64]) -> Option<(i64, bool)> {
    let steps_by = |step: i64| places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    let lowest = *places.iter().min()?;
    (steps_by(1) || steps_by(-1)).then(|| (lowest, !steps_by(1)))
}
