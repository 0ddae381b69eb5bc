//! `check_access`. Neighbouring checks through one pointer form a group, which costs the allocator one instruction and
//! one scratch register. [`crate::access_checks`] writes its code after layout.

use weft_ir::{Op, Value};
use weft_mach::{Operand, Role};

use super::parts::address_mode::Sum;
use super::parts::context::Context;
use crate::table::Op as X;
use crate::table::Width::W64;

/// The checks of a group lie in one aligned stretch of so many bytes from their pointer.
const GROUP_SPAN: i32 = 1 << 14;

pub fn check_access(cx: &mut Context<'_>, check: Value) {
    let func = cx.func;
    let (pointer, reporter) = func.operand_pair(check);
    let (reporter, _) = func.as_address(reporter).expect("a function reports the fault");
    let offset = func.offset(check);
    let description = [
        Operand::Imm(offset.into()),
        Operand::Imm(func.instruction(check).access_check().pack().into()),
        cx.callee(reporter),
    ];

    let is_of_same_group = |other: Value| {
        func.op(other) == Op::CheckAccess
            && func.operand(other, 0) == pointer
            && group_window(func.offset(other)) == group_window(offset)
    };
    if func.previous(check).is_some_and(is_of_same_group) {
        return cx.code.emit(X::CheckAlso, &description);
    }

    // Not `cx.address`, which may name a segment that `lea` would ignore.
    let sum = Sum { base: pointer, index: None, displacement: offset.into() }.absorb_base(&cx.matcher);
    let place = cx.address_of_sum(sum);
    let scratch = Operand::Extra(cx.code.general(W64), Role::EarlyDef);
    cx.code.emit(X::CheckAccess, &[&[scratch, place.into()], &description[..]].concat());
    cx.code.note_detour();
}

/// Small offsets on both sides of the pointer share a window.
fn group_window(offset: i32) -> i32 {
    offset.wrapping_add(GROUP_SPAN / 2).div_euclid(GROUP_SPAN)
}
