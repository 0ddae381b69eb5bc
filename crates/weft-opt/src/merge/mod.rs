//! Several narrow accesses as one wide one, and hand-written byte swaps as the operation.
//!
//! Both halves ask where each byte of a value comes from.

mod bytes;
mod loads;
mod stores;

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::Function;

pub fn merge_accesses(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    Changed::Instructions.only_if(loads::merge_loads(func, cx) | stores::merge_stores(func, cx))
}
