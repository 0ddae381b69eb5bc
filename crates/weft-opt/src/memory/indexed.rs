//! How far a store with a variable index can reach, where the form of the index bounds it.
//!
//! ```text
//!     %slot = and %i, 3
//!     %bytes = shl (zext.i64 %slot), 2        at most 12
//!     store (ptr_add %s, %bytes)[24], %v      so only bytes 24 to 39 of %s may change
//! ```
//!
//! The type rules cannot separate such a store from a neighbouring `char` or bit-field. No promise and no condition is
//! used, so the bound holds wherever the store is moved.

use crate::limits::memory::INDEX_DEPTH;
use weft_ir::{Function, Op, Value};

/// An address that is `start` plus a number from 0 to `reach`.
pub struct Indexed {
    pub start: Value,
    pub reach: u32,
}

impl Indexed {
    #[inline]
    pub fn of(func: &Function, pointer: Value) -> Option<Indexed> {
        if func.op(pointer) != Op::PtrAdd {
            return None;
        }
        let (start, index) = func.operand_pair(pointer);
        Some(Indexed { start, reach: upper_bound(func, index, INDEX_DEPTH)? })
    }
}

/// A number that the value, read without sign, never exceeds. Wrapping around only makes a product smaller.
fn upper_bound(func: &Function, value: Value, depth: u32) -> Option<u32> {
    let depth = depth.checked_sub(1)?;
    let first = || func.operand(value, 0);
    let constant = || u32::try_from(func.as_bits(func.operand(value, 1))?).ok();

    match func.op(value) {
        Op::And => constant(),
        Op::URem => constant()?.checked_sub(1),
        Op::Mul => upper_bound(func, first(), depth)?.checked_mul(constant()?),
        Op::Shl => {
            let count = constant().filter(|&count| count < func.ty(value).bits())?;
            upper_bound(func, first(), depth)?.checked_mul(1_u32.checked_shl(count)?)
        }
        Op::ZExt => {
            upper_bound(func, first(), depth).or_else(|| u16::try_from(func.ty(first()).mask()).ok().map(u32::from))
        }
        Op::SExt => upper_bound(func, first(), depth).filter(|&bound| u128::from(bound) < func.ty(first()).sign_bit()),
        _ => None,
    }
}
