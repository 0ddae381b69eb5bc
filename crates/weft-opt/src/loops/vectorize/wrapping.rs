//! Addresses whose index is narrow and may wrap round, as an `unsigned` may, or an `int` under `-fwrapv`.
//!
//! ```text
//! %cell = add %row, %x                 in 32 bits, with no promise
//! %p = ptr_add %base, (shl (zext.i64 %cell), 2)
//! ```
//!
//! Such an address steps steadily until the index wraps. The guards compute the index's first value, and keep the vector
//! loop from going beyond that point.

use crate::limits::loops::ADDRESS_DEPTH;
use crate::limits::vectorize::LARGEST_STRIDE;
use crate::loops::evolution::{Evolution, Motion, Recurrence};
use crate::loops::sum::{Extension, Factor, Sum};
use crate::memory::split_address;
use weft_ir::{Function, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WrappingIndex {
    /// Before the vector loop, its value stands for the first iteration's.
    pub index: Factor,
    pub step: i64,
}

pub struct WrappingAddress {
    /// That of the first iteration.
    pub start: Recurrence,
    pub stride: i64,
    pub index: WrappingIndex,
}

impl WrappingAddress {
    pub fn of(evolution: &Evolution<'_>, access: Value) -> Option<WrappingAddress> {
        let func = evolution.func;
        let (pointer, constant) = split_address(func, func.operand(access, 0));
        if func.op(pointer) != Op::PtrAdd || !evolution.is_invariant(func.operand(pointer, 0)) {
            return None;
        }

        let (base, bytes) = func.operand_pair(pointer);
        let (extended, scale) = as_product(func, bytes).unwrap_or((bytes, 1));
        let extension = match func.op(extended) {
            Op::ZExt => Extension::Zero,
            Op::SExt => Extension::Sign,
            _ => return None,
        };
        let narrow = func.operand(extended, 0);
        let step =
            step_of(evolution, narrow, ADDRESS_DEPTH).filter(|&step| step != 0 && func.ty(narrow) == Type::I32)?;

        let value = evolution.counter(narrow).map_or(narrow, |counter| counter.start);
        let index = Factor { value, extension };
        let mut offset = Sum::of_factor(index).times(scale);
        offset.constant = constant.wrapping_add(func.offset(access).into());
        let start = Recurrence { base, offset, motion: Motion::Still, cycles: 0 };
        Some(WrappingAddress { start, stride: step * scale, index: WrappingIndex { index, step } })
    }
}

/// A value and the small constant by which it is multiplied.
fn as_product(func: &Function, value: Value) -> Option<(Value, i64)> {
    let factor = match func.op(value) {
        Op::Mul => func.as_i64(func.operand(value, 1))?,
        Op::Shl => 1 << func.as_i64(func.operand(value, 1)).filter(|count| (0..16).contains(count))?,
        _ => return None,
    };
    if is_small(factor) { Some((func.operand(value, 0), factor)) } else { None }
}

fn is_small(number: i64) -> bool {
    (-LARGEST_STRIDE..=LARGEST_STRIDE).contains(&number)
}

/// What each iteration adds to an integer, modulo its type's size.
fn step_of(evolution: &Evolution<'_>, value: Value, depth: u32) -> Option<i64> {
    let func = evolution.func;
    if evolution.is_invariant(value) {
        return Some(0);
    }

    let operand_step = |index| step_of(evolution, func.operand(value, index), depth.checked_sub(1)?);
    let step = match func.op(value) {
        Op::Param => func.as_i64(evolution.counter(value)?.variable.step)?,
        Op::Trunc => operand_step(0)?,
        Op::Add => operand_step(0)? + operand_step(1)?,
        Op::Sub => operand_step(0)? - operand_step(1)?,
        _ => as_product(func, value)?.1 * operand_step(0)?,
    };
    if is_small(step) { Some(step) } else { None }
}
