//! Turns operations on vectors of any width into those that the processor has, on one register each.
//!
//! [`expand`] first rewrites each operation that is lacking in terms of others, at its own width. [`split`] then cuts
//! each value that is wider than a register into parts, and each operation that is wider than its instruction into
//! pieces. A narrower vector is widened by living in the low bytes of a register, whose other bytes may hold anything.
//! Both walks are linear.

mod compare;
mod convert;
mod emit;
mod expand;
mod fill;
mod idioms;
mod integer;
mod lanes;
mod permute;
mod shift;
mod split;

use weft_ir::Function;

use crate::options::Unsupported;

pub(crate) use emit::{XMM_BYTES, is_mask, is_native, repertoire};
pub(crate) use integer::has_narrow_factors;

pub(super) fn legalize(func: &mut Function) -> Result<(), Unsupported> {
    func.remove_unreachable_blocks();
    expand::expand(func);
    split::split(func)
}
