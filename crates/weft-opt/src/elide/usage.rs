//! How the slots that are copied whole are used.

use crate::memory::End;
use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{Dominators, Function, Op, Slot, Symbols, Value};

#[derive(Clone, Default)]
pub struct Usage {
    /// Instructions that read it, through its address or a sum with that.
    pub reads: Vec<Value>,
    /// Likewise, those that write it.
    pub writes: Vec<Value>,
    /// Instructions that have its address itself as an operand.
    pub namers: Vec<Value>,
    pub has_sums: bool,
    /// Its address is used in some other way, or it is not copied whole.
    pub is_lost: bool,
}

pub type Usages = SecondaryMap<Slot, Usage>;

/// The slot at one end of a copy, if the copy covers all of it.
pub fn whole_slot(func: &Function, copy: Value, end: End) -> Option<Slot> {
    if func.op(copy) != Op::MemCopy || func.access(copy).volatile {
        return None;
    }
    let (slot, offset) = func.as_slot_address(func.operand(copy, end.operand()))?;
    let length = func.as_bits(func.operand(copy, 2))?;
    (offset == 0 && length == func.slots[slot].size.into()).then_some(slot)
}

fn whole_slots(func: &Function, copy: Value) -> impl Iterator<Item = Slot> {
    End::BOTH.into_iter().filter_map(move |end| whole_slot(func, copy, end))
}

pub fn copies_of_whole_slots(func: &Function) -> Vec<Value> {
    func.instructions_with(Op::MemCopy).filter(|&copy| whole_slots(func, copy).next().is_some()).collect()
}

/// How the slots of these copies are used. None if none of them can go.
pub fn survey(func: &Function, symbols: &Symbols, dominators: &Dominators, copies: &[Value]) -> Option<Usages> {
    let slots: Vec<Slot> = copies.iter().flat_map(|&copy| whole_slots(func, copy)).collect();
    let mut usages = Usages::with_default(Usage { is_lost: true, ..Usage::default() });
    for &slot in &slots {
        usages[slot].is_lost = false;
    }

    let mut surveyor = Surveyor { func, usages, sums: vec![None; func.value_count()] };
    for &block in dominators.order() {
        for value in func.instructions(block) {
            if symbols.returns_twice(func, value) {
                return None;
            }
            for (index, operand) in func.operands(value).enumerate() {
                surveyor.note_operand(value, index, operand);
            }
        }
        for argument in func.outgoing(block).iter().flat_map(|&edge| func.arguments(edge)) {
            if let Some(slot) = surveyor.slot_of(argument) {
                surveyor.usages[slot].is_lost = true;
            }
        }
    }

    let usages = surveyor.usages;
    slots.iter().any(|&slot| !usages[slot].is_lost).then_some(usages)
}

struct Surveyor<'a> {
    func: &'a Function,
    usages: Usages,
    /// By value: the slot whose address a `ptr_add` is computed from.
    sums: Vec<Option<Slot>>,
}

impl Surveyor<'_> {
    /// The slot that a pointer points into, if that is still a candidate.
    #[inline]
    fn slot_of(&self, pointer: Value) -> Option<Slot> {
        let slot = match self.func.as_slot_address(pointer) {
            Some((slot, _)) => slot,
            None => self.sums[pointer.index()]?,
        };
        (!self.usages[slot].is_lost).then_some(slot)
    }

    #[inline]
    fn note_operand(&mut self, user: Value, index: usize, operand: Value) {
        let func = self.func;
        let Some(slot) = self.slot_of(operand) else { return };
        let usage = &mut self.usages[slot];
        if func.op(operand) == Op::SlotAddress {
            usage.namers.push(user);
        }

        let is_copied =
            || func.call_signature(user).by_value.iter().any(|copied| copied.argument as usize + 1 == index);
        let is_plain = || !func.access(user).volatile;
        match (func.op(user), index) {
            (Op::EndLifetime, _) => {}
            (Op::PtrAdd, 0) => {
                self.sums[user.index()] = Some(slot);
                usage.has_sums = true;
            }
            (Op::Call, _) if is_copied() => usage.reads.push(user),
            (Op::Load, 0) | (Op::MemCopy | Op::MemMove, 1) if is_plain() => usage.reads.push(user),
            (Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet, 0) if is_plain() => usage.writes.push(user),
            _ => usage.is_lost = true,
        }
    }
}
