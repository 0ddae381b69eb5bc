//! Load and store merging: several narrow accesses as one wide one, and byte swaps as the operation.
//!
//! ```text
//! %high = load.i8 %p                       %both = load.i16 %p
//! %low = load.i8 %p+1                =>    %swapped = bswap %both
//! %n = (zext %high) << 8 | zext %low       %n = zext %swapped
//!
//! store %p, i8 1                     =>    store %p, i16 513
//! store %p+1, i8 2
//! ```
//!
//! Both halves ask where each byte of a value comes from.

mod bytes;
mod loads;
mod stores;

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::Function;

pub fn merge_accesses(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let start = func.revision();
    loads::merge_loads(func, cx);
    stores::merge_stores(func, cx);
    Changed::between(start, func.revision())
}
