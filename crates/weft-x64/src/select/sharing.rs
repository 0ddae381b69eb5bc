//! Stack slot coloring: large slots that are never in use at once share their room, so that deep recursion needs less
//! stack.
//!
//! A slot is in use from any mention of its address until `end_lifetime`. If the address is kept anywhere but in a
//! sum, a later lifetime might reach it without a mention, so it then stays in use to the function's end.
//!
//! Cost: one walk, and a few passes over the blocks with one word of bits for the largest slots.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Block, Definition, Function, Op, Slot, SlotKind, Symbols, Type, Value};

use super::parts::context::Context;
use crate::abi::STACK_ALIGN;

const SMALLEST_SHARED: u64 = 32;
/// Flow that takes more passes than this to settle shares nothing.
const MOST_PASSES: usize = 8;
const MOST_CANDIDATES: usize = u64::BITS as usize;

/// One bit for each candidate.
type Candidates = u64;

struct Room {
    slot: weft_mach::Slot,
    /// Under a canary, what a slot holds decides where it lies.
    kind: SlotKind,
    tenants: Candidates,
    /// All that may be in use where a tenant is mentioned.
    barred: Candidates,
}

pub fn share_slots(cx: &mut Context<'_>, order: &[Block]) {
    let slots = &cx.func.slots;
    let is_fit = |&slot: &Slot| slots[slot].size >= SMALLEST_SHARED && slots[slot].align <= cx.frame.align();
    let mut candidates: Vec<Slot> = slots.keys().filter(is_fit).collect();
    // After a call that returns twice, flow takes ways that are no edges.
    if candidates.len() < 2 || cx.matcher.uses().calls_returns_twice() {
        return;
    }
    candidates.sort_by_key(|&slot| Reverse(slots[slot].size));
    candidates.truncate(MOST_CANDIDATES);
    let Some(conflicts) = Events::new(cx.func, cx.symbols, order, &candidates).conflicts(cx.func, order) else {
        return;
    };

    // The first tenant of each room is the largest.
    let mut rooms: Vec<Room> = Vec::new();
    for (number, &slot) in candidates.iter().enumerate() {
        let data = slots[slot];
        let is_free = |room: &Room| {
            room.tenants & conflicts[number] == 0 && room.barred >> number & 1 == 0 && room.kind == data.kind
        };
        let index = rooms.iter().position(is_free).unwrap_or_else(|| {
            rooms.push(Room { slot: cx.code.new_slot(data.size, STACK_ALIGN), kind: data.kind, tenants: 0, barred: 0 });
            rooms.len() - 1
        });

        let room = &mut rooms[index];
        room.tenants |= 1 << number;
        room.barred |= conflicts[number];
        cx.frame.share(slot, room.slot);
    }
}

/// Each with the slot's place among the candidates.
#[derive(Clone, Copy)]
enum Event {
    Mention(u8),
    End(u8),
}

/// What each block does to the candidates.
struct Events {
    list: Vec<Event>,
    /// Each block's part of the list.
    by_block: Vec<Range<usize>>,
    /// Those that `end_lifetime` frees.
    can_end: Candidates,
}

impl Events {
    fn new(func: &Function, symbols: &Symbols, order: &[Block], candidates: &[Slot]) -> Events {
        let mut numbers = vec![None; func.slots.len()];
        for (slot, number) in candidates.iter().zip(0..) {
            numbers[slot.index()] = Some(number);
        }
        // The candidate that each address, or each sum that is made from one, points into.
        let mut targets: Vec<Option<u8>> = (0..func.value_count())
            .map(|index| func.as_slot_address(Value::new(index)).and_then(|(slot, _)| numbers[slot.index()]))
            .collect();

        let mut events = Events { list: Vec::new(), by_block: vec![0..0; func.block_count()], can_end: u64::MAX };
        for &block in order {
            let start = events.list.len();
            for user in func.instructions(block) {
                for (index, operand) in func.operands(user).enumerate() {
                    let Some(number) = targets[operand.index()] else { continue };
                    match func.op(user) {
                        Op::EndLifetime => events.list.push(Event::End(number)),
                        Op::PtrAdd => {
                            targets[user.index()] = Some(number);
                            events.list.push(Event::Mention(number));
                        }
                        _ if may_keep(func, symbols, user, index) => events.note_kept(number),
                        _ => events.list.push(Event::Mention(number)),
                    }
                }
            }
            for argument in func.outgoing(block).iter().flat_map(|&edge| func.arguments(edge)) {
                if let Some(number) = targets[argument.index()] {
                    events.note_kept(number);
                }
            }
            events.by_block[block.index()] = start..events.list.len();
        }
        events
    }

    fn note_kept(&mut self, number: u8) {
        self.list.push(Event::Mention(number));
        self.can_end &= !(1 << number);
    }

    /// For each candidate, those that may be in use where it is mentioned.
    fn conflicts(&self, func: &Function, order: &[Block]) -> Option<[Candidates; MOST_CANDIDATES]> {
        let mut conflicts = [0; MOST_CANDIDATES];
        let mut at_end: Vec<Candidates> = vec![0; func.block_count()];
        for _ in 0..MOST_PASSES {
            let mut is_settled = true;
            for &block in order {
                let mut in_use = 0;
                for &edge in func.incoming(block) {
                    in_use |= at_end[func.source(edge).index()];
                }
                for &event in &self.list[self.by_block[block.index()].clone()] {
                    match event {
                        Event::End(number) => in_use &= !(1 << number & self.can_end),
                        Event::Mention(number) => {
                            conflicts[usize::from(number)] |= in_use;
                            in_use |= 1 << number;
                        }
                    }
                }
                is_settled &= at_end[block.index()] == in_use;
                at_end[block.index()] = in_use;
            }
            if is_settled {
                return Some(conflicts);
            }
        }
        None
    }
}

/// Whether the address that is the operand at `index` may outlive the instruction.
fn may_keep(func: &Function, symbols: &Symbols, user: Value, index: usize) -> bool {
    match func.op(user) {
        Op::Load | Op::MemCopy | Op::MemMove | Op::MemSet => false,
        Op::Store => index != 0,
        Op::Call => may_be_reused(func, symbols, user),
        _ => true,
    }
}

/// Whether the call's result may be an address that the optimizer has used again in a later lifetime, in place of a
/// second call. It does so for functions without effects, and may have found any body to be one.
fn may_be_reused(func: &Function, symbols: &Symbols, call: Value) -> bool {
    let result = func.ty(call);
    let may_lack_effects = |callee| {
        let data = &symbols[callee];
        data.has(Attributes::CONST | Attributes::PURE) || data.definition != Definition::Elsewhere
    };
    result.is_first_class() && result.bits() >= Type::PTR.bits() && func.callee(call).is_some_and(may_lack_effects)
}
