//! Memory from `malloc` or `alloca` that is read before anything can have written it.

use weft_ir::{Op, Value};

use crate::objects::{Sum, split};
use crate::source::base_of;
use crate::study::Study;

/// The allocation, if one straight way leads from it to a read at this probe, and leaves the bytes of the read alone.
pub fn unwritten_allocation(study: &Study<'_>, probe: Value, pointer: Value, offset: i32, bytes: u32) -> Option<Value> {
    let func = study.func;
    let read = split(func, pointer)?;
    let allocation = read.base;
    if func.op(allocation) != Op::Alloca && study.library_callee(allocation) != Some("malloc") {
        return None;
    }

    let start = read.offset + i128::from(offset);
    let is_beside = |store: Value| {
        let Some(Sum { offset, index: None, .. }) = split(func, func.operand(store, 0)) else { return false };
        let stored_start = offset + i128::from(func.offset(store));
        let stored_end = stored_start + i128::from(func.ty(func.operand(store, 1)).bytes());
        read.index.is_none() && (stored_end <= start || start + i128::from(bytes) <= stored_start)
    };
    let is_inside = |operand: Value| base_of(func, operand) == allocation;
    let leaves_it_alone = |value: Value| match func.op(value) {
        Op::Project | Op::Load | Op::Eq | Op::Ne => true,
        Op::PtrAdd => is_inside(value) || !func.operands(value).any(is_inside),
        Op::Store if is_inside(func.operand(value, 0)) => is_beside(value) && !is_inside(func.operand(value, 1)),
        _ => !func.operands(value).any(is_inside),
    };

    let between = study.straight_way_back(probe, allocation)?;
    if between.into_iter().all(leaves_it_alone) { Some(allocation) } else { None }
}
