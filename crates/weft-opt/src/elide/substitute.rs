//! Putting other memory in a slot's place.

use super::usage::Usage;
use crate::limits::memory::ELISION_SEARCH_STEPS;
use rustc_hash::FxHashSet;
use weft_ir::{Access, Builder, Function, Op, Slot, Value};

/// Makes every use of the slot one of the memory at `stand_in`.
pub fn substitute(func: &mut Function, slot: Slot, usage: &Usage, stand_in: Value) {
    func.disown_slots(|other| other == slot);
    if let &[copy] = usage.reads.as_slice()
        && func.is_for_debugger()
    {
        tell_of_early_writes(func, copy, &usage.writes, stand_in);
    }

    // The copy may have changed the type of the bytes.
    for &access in usage.reads.iter().chain(&usage.writes) {
        if !matches!(func.op(access), Op::Call | Op::Forward) {
            let operands: Vec<Value> = func.operands(access).collect();
            func.rewrite(access, func.instruction(access).with_access(Access::PLAIN), &operands);
        }
    }

    for &user in &usage.namers {
        match func.op(user) {
            // An earlier elision has removed it.
            Op::Forward => {}
            Op::EndLifetime => func.remove(user),
            op => {
                replace_addresses(func, user, slot, stand_in);
                if op == Op::MemCopy && func.operand(user, 0) == func.operand(user, 1) {
                    func.remove(user);
                }
            }
        }
    }
}

fn replace_addresses(func: &mut Function, user: Value, slot: Slot, stand_in: Value) {
    let count = func.operands(user).len();
    for index in 0..count {
        let Some((named, offset)) = func.as_slot_address(func.operand(user, index)) else { continue };
        if named != slot {
            continue;
        }
        let pointer = match func.as_slot_address(stand_in) {
            _ if offset == 0 => stand_in,
            Some((other, start)) => func.slot_address(other, start.wrapping_add(offset)),
            None => Builder::before(func, user).with_immediate(Op::PtrAdd, stand_in, offset),
        };
        func.set_operand(user, index, pointer);
    }
}

/// For debuggers: the destination of `copy` is about to be written by `writes`, which come before it.
fn tell_of_early_writes(func: &mut Function, copy: Value, writes: &[Value], destination: Value) {
    if func.op(copy) != Op::MemCopy || func.operand(copy, 0) != destination {
        return;
    }
    let symbol = func.as_address(destination).map(|(symbol, _)| symbol);
    let mut unseen: FxHashSet<Value> = writes.iter().copied().collect();

    let mut value = copy;
    for _ in 0..ELISION_SEARCH_STEPS {
        let Some(earlier) = func.previous(value) else { break };
        value = earlier;
        if unseen.remove(&value) && unseen.is_empty() {
            break;
        }
        func.let_memory_lag(value, symbol);
    }
}
