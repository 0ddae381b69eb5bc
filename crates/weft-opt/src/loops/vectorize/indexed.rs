//! Loads whose index is computed, as in `table[keys[i]]`. A vector of them is a *gather*.
//!
//! ```text
//! %key = load.i32 %keys[4 * %i]          %x0 = load.f32 %table[4 * keys[%i]]
//! %x = load.f32 %table[4 * %key]    =>   %x1 = load.f32 %table[4 * keys[%i + 1]]
//!                                        %xs = <%x0, %x1>
//! ```
//!
//! Each lane is loaded by itself, since the instructions for gathers are slower than that on many processors. No check
//! can tell what such a load touches, so the alias analysis must keep it apart from every store of the loop.

use super::body::{Body, lane_for};
use crate::loops::evolution::Evolution;
use crate::memory::split_address;
use crate::vector_code::{Indexing, Site};
use weft_ir::{Function, Op, Value};

/// A load that every iteration makes, from an invariant base plus a multiple of an index.
#[derive(Clone, Copy)]
pub struct IndexedLoad {
    pub site: Site,
    pub base: Value,
    pub index: Value,
    pub indexing: Indexing,
}

impl IndexedLoad {
    pub fn of(evolution: &Evolution<'_>, body: &Body, load: Value) -> Option<IndexedLoad> {
        let func = evolution.func;
        if func.op(load) != Op::Load || !body.is_unconditional(func.block_of(load)?) {
            return None;
        }
        let (pointer, constant) = split_address(func, func.operand(load, 0));
        if func.op(pointer) != Op::PtrAdd || !evolution.is_invariant(func.operand(pointer, 0)) {
            return None;
        }

        let (base, bytes) = func.operand_pair(pointer);
        let (wide, scale) = as_scaled(func, bytes);
        let (index, extension) = match func.op(wide) {
            op @ (Op::SExt | Op::ZExt) => (func.operand(wide, 0), op),
            _ => (wide, Op::SExt),
        };
        lane_for(func.ty(index)).ok()?;

        let offset = i32::try_from(constant.checked_add(func.offset(load).into())?).ok()?;
        let site = Site { scalar: load, offset, access: func.access(load) };
        Some(IndexedLoad { site, base, index, indexing: Indexing { extension, scale } })
    }
}

/// The value as another one times a constant.
fn as_scaled(func: &Function, value: Value) -> (Value, i64) {
    if !matches!(func.op(value), Op::Shl | Op::Mul) {
        return (value, 1);
    }
    let (left, right) = func.operand_pair(value);
    match (func.op(value), func.as_i64(right)) {
        (Op::Shl, Some(count @ 0..32)) => (left, 1 << count),
        (Op::Mul, Some(factor)) => (left, factor),
        _ => (value, 1),
    }
}
