//! Where each byte of an integer comes from, through shifts, masks and `or`s of whole bytes.

use crate::limits::memory::BYTE_TRACE_STEPS;
use weft_ir::{Function, Op, Value};

/// One byte of a value, counted from the least significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteOf {
    pub value: Value,
    pub index: u8,
}

/// Least significant first. None stands for a zero, as do all beyond the value's width.
pub type Bytes = [Option<ByteOf>; 8];

pub fn is_word(func: &Function, value: Value) -> bool {
    func.ty(value).is_int() && matches!(func.ty(value).bits(), 8 | 16 | 32 | 64)
}

/// The value must be a word.
pub fn trace(func: &Function, value: Value) -> Bytes {
    Tracer { func, steps_left: BYTE_TRACE_STEPS }.trace(value)
}

struct Tracer<'a> {
    func: &'a Function,
    steps_left: u32,
}

impl Tracer<'_> {
    fn trace(&mut self, value: Value) -> Bytes {
        let mut traced = None;
        if self.steps_left > 0 {
            self.steps_left -= 1;
            traced = self.through_operation(value);
        }
        let mut bytes = traced.unwrap_or_else(|| std::array::from_fn(|index| own_byte(value, index)));
        bytes[self.size(value)..].fill(None);
        bytes
    }

    fn size(&self, value: Value) -> usize {
        self.func.ty(value).bytes() as usize
    }

    fn operand(&mut self, value: Value, index: usize) -> Option<Bytes> {
        let operand = self.func.operand(value, index);
        if is_word(self.func, operand) { Some(self.trace(operand)) } else { None }
    }

    /// None if the operation does more than move or clear whole bytes.
    fn through_operation(&mut self, value: Value) -> Option<Bytes> {
        match self.func.op(value) {
            Op::ZExt | Op::Trunc => self.operand(value, 0),
            Op::ByteSwap => {
                let mut bytes = self.operand(value, 0)?;
                bytes[..self.size(value)].reverse();
                Some(bytes)
            }
            Op::Shl | Op::LShr | Op::AShr | Op::RotL => self.through_shift(value),
            Op::And => self.through_mask(value),
            Op::Or | Op::Add | Op::Xor => self.through_union(value),
            _ => None,
        }
    }

    fn through_shift(&mut self, shift: Value) -> Option<Bytes> {
        let size = self.size(shift);
        let bits = self.func.as_bits(self.func.operand(shift, 1))?;
        if bits % 8 != 0 || bits / 8 >= size as u128 {
            return None;
        }
        let count = bits as usize / 8;

        let from = self.operand(shift, 0)?;
        Some(std::array::from_fn(|index| match self.func.op(shift) {
            Op::Shl => from[index.checked_sub(count)?],
            Op::RotL => from[(index + size - count) % size],
            // Copies of the sign come from no byte of the operand.
            Op::AShr if index + count >= size => own_byte(shift, index),
            _ => *from.get(index + count)?,
        }))
    }

    fn through_mask(&mut self, and: Value) -> Option<Bytes> {
        let mask = (self.func.as_bits(self.func.operand(and, 1))? as u64).to_le_bytes();
        if !mask.iter().all(|&byte| byte == 0 || byte == u8::MAX) {
            return None;
        }
        let from = self.operand(and, 0)?;
        Some(std::array::from_fn(|index| if mask[index] == 0 { None } else { from[index] }))
    }

    /// Where each byte is zero in one operand, `or`, `add` and `xor` are the same.
    fn through_union(&mut self, union: Value) -> Option<Bytes> {
        let mut bytes = self.operand(union, 0)?;
        if !bytes[..self.size(union)].contains(&None) {
            return None;
        }
        for (byte, other) in bytes.iter_mut().zip(self.operand(union, 1)?) {
            if byte.is_some() && other.is_some() {
                return None;
            }
            *byte = byte.or(other);
        }
        Some(bytes)
    }
}

fn own_byte(value: Value, index: usize) -> Option<ByteOf> {
    Some(ByteOf { value, index: index as u8 })
}

/// Consecutive places.
pub struct Run {
    pub lowest: i64,
    /// They fall, and do not rise.
    pub is_swapped: bool,
}

pub fn as_run(places: &[i64]) -> Option<Run> {
    let steps_by = |step: i64| places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    if steps_by(1) {
        Some(Run { lowest: *places.first()?, is_swapped: false })
    } else if steps_by(-1) {
        Some(Run { lowest: *places.last()?, is_swapped: true })
    } else {
        None
    }
}
