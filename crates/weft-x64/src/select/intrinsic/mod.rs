//! Intrinsics. The target's table names a row of the instruction table, and that row's fields say where each input goes.
//!
//! ```text
//! %word = load.i32 %p
//! %sum = intrinsic _mm_crc32_u32(%seed, %word)        crc32l (%p), %sum
//! ```
//!
//! [`operands`] does that for most. [`gathers`] and [`special`] have those that need more.

mod check;
mod gathers;
mod operands;
mod special;
#[cfg(test)]
mod tests;

use weft_ir::{Op, Value};

use super::fused::MultiplyAdd;
use super::parts::context::Context;
use super::parts::intrinsic_use::IntrinsicUse;
use crate::options::Unsupported;
use crate::table::Cc;

pub fn select(cx: &mut Context<'_>, value: Value) -> Result<(), Unsupported> {
    let used = IntrinsicUse::new(cx.func, value);
    check::check(cx, used).map_err(|message| Unsupported::new(message, cx.func.location(value)))?;

    if gathers::has_vector_index(used.form) {
        gathers::select(cx, used);
    } else if let Some(operation) = MultiplyAdd::of_intrinsic(cx.func, used) {
        operation.define(cx, value);
    } else if !special::try_select(cx, used) {
        operands::select(cx, used);
    }
    Ok(())
}

/// If the value is an intrinsic that only tells of a flag, and this is its one use: sets the flags, and gives the
/// condition under which it is 1.
pub fn absorb_flag(cx: &mut Context<'_>, value: Value) -> Option<Cc> {
    // One that may raise an exception must not move past an effect.
    let is_here = cx.matcher.is_fresh(value) && cx.matcher.uses().count(value) == 1;
    if cx.func.op(value) != Op::Intrinsic || !is_here {
        return None;
    }
    let used = IntrinsicUse::new(cx.func, value);
    let condition = operands::condition_of(used)?;
    check::check(cx, used).ok()?;

    operands::emit(cx, used);
    Some(condition)
}
