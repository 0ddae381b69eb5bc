//! Lets large slots that are never in use at once share their room, so that deep recursion needs less stack.
//!
//! A slot is in use from any mention of its address until `end_lifetime`. If the address is kept anywhere but in a
//! sum, a later lifetime might reach it without a mention, so it then stays in use to the function's end.
//!
//! Cost: one walk, and a few rounds over the blocks with one word of bits for the largest slots.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Block, Definition, Op, Slot, Type, Value};
use weft_mach::Mem;

use super::context::Selector;
use crate::abi::STACK_ALIGN;

const SMALLEST_SHARED: u64 = 32;
/// Flow that takes more rounds than this to settle shares nothing.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
struct Event {
    /// The slot's place among the candidates.
    number: u8,
    is_end: bool,
}

/// What each block does to the candidates, and which of them `end_lifetime` frees.
struct Events {
    by_block: Vec<Vec<Event>>,
    can_end: u64,
}

impl Selector<'_> {
    pub(super) fn share_slots(&mut self, order: &[Block]) {
        let slots = &self.func.slots;
        let is_fit = |&slot: &Slot| slots[slot].size >= SMALLEST_SHARED && slots[slot].align <= self.frame_align();
        let mut candidates: Vec<Slot> = slots.keys().filter(is_fit).collect();
        // After a call that returns twice, flow takes ways that are no edges.
        if candidates.len() < 2 || self.out.returns_twice {
            return;
        }
        candidates.sort_by_key(|&slot| Reverse(slots[slot].size));
        candidates.truncate(u64::BITS as usize);
        let Some(conflicts) = self.conflicts(order, &self.events(order, &candidates)) else {
            return;
        };

        // Each room with its tenants and all that they conflict with. The first tenant is the largest.
        let mut rooms: Vec<(Mem, u64, u64)> = Vec::new();
        for (number, &slot) in candidates.iter().enumerate() {
            // Under a canary, what a slot holds decides where it lies.
            let is_alike = |tenants: u64| slots[candidates[tenants.trailing_zeros() as usize]].kind == slots[slot].kind;
            let is_free = |&(_, tenants, barred): &(Mem, u64, u64)| {
                tenants & conflicts[number] == 0 && barred >> number & 1 == 0 && is_alike(tenants)
            };
            let index = rooms.iter().position(is_free).unwrap_or_else(|| {
                rooms.push((Mem::slot(self.out.new_slot(slots[slot].size, STACK_ALIGN)), 0, 0));
                rooms.len() - 1
            });
            let (place, tenants, barred) = &mut rooms[index];
            (*tenants, *barred) = (*tenants | 1 << number, *barred | conflicts[number]);
            self.slots[slot.index()] = Some(*place);
        }
    }

    fn events(&self, order: &[Block], candidates: &[Slot]) -> Events {
        let func = self.func;
        let mut numbers = vec![None; func.slots.len()];
        candidates.iter().zip(0..).for_each(|(slot, number)| numbers[slot.index()] = Some(number));
        let mut sums: Vec<Option<u8>> = vec![None; func.value_count()];
        let mut events = Events { by_block: vec![Vec::new(); func.block_count()], can_end: u64::MAX };
        for &block in order {
            for value in func.instructions(block) {
                let op = func.op(value);
                let edges = if op.is_terminator() { func.outgoing(block) } else { &[] };
                let arguments = edges.iter().flat_map(|&edge| func.arguments(edge));
                for (index, operand) in func.operands(value).chain(arguments).enumerate() {
                    let named = func.as_slot_address(operand).and_then(|(slot, _)| numbers[slot.index()]);
                    let Some(number) = named.or(sums[operand.index()]) else { continue };
                    events.by_block[block.index()].push(Event { number, is_end: op == Op::EndLifetime });
                    match (op, index) {
                        (Op::PtrAdd, _) => sums[value.index()] = Some(number),
                        (Op::Store, 0) | (Op::Load | Op::MemCopy | Op::MemMove | Op::MemSet | Op::EndLifetime, _) => {}
                        (Op::Call, _) if !self.may_be_reused(value) => {}
                        _ => events.can_end &= !(1 << number),
                    }
                }
            }
        }
        events
    }

    /// Whether the call's result may be an address that the optimizer has used again in a later lifetime, in place
    /// of a second call. It does so for functions without effects, and may have found any body to be one.
    fn may_be_reused(&self, call: Value) -> bool {
        let result = self.func.ty(call);
        let may_lack_effects = |callee| {
            let data = &self.symbols[callee];
            data.has(Attributes::CONST | Attributes::PURE) || data.definition != Definition::Elsewhere
        };
        result.is_first_class()
            && result.bits() >= Type::PTR.bits()
            && self.func.callee(call).is_some_and(may_lack_effects)
    }

    /// For each candidate, those that may be in use where it is mentioned.
    fn conflicts(&self, order: &[Block], events: &Events) -> Option<[u64; 64]> {
        let (func, mut conflicts) = (self.func, [0; 64]);
        let mut at_end = vec![0u64; func.block_count()];
        for _ in 0..MOST_ROUNDS {
            let mut is_settled = true;
            for &block in order {
                let mut in_use =
                    func.incoming(block).iter().fold(0, |all, &edge| all | at_end[func.source(edge).index()]);
                for &Event { number, is_end } in &events.by_block[block.index()] {
                    if is_end {
                        in_use &= !(1 << number & events.can_end);
                    } else {
                        conflicts[usize::from(number)] |= in_use;
                        in_use |= 1 << number;
                    }
                }
                is_settled &= std::mem::replace(&mut at_end[block.index()], in_use) == in_use;
            }
            if is_settled {
                return Some(conflicts);
            }
        }
        None
    }
}
