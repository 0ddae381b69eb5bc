//! Where the slots of the IR, and the other objects in the function's frame, are.
//!
//! An object that is more aligned than the stack has the prologue realign the frame. That takes a stack pointer that
//! stays put; where it may not, the object is reached through a pointer into a larger slot.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{CodeFlags, Function, Op, Slot, Value};
use weft_mach::{FrameAddress, Mem, Operand, Reg};
use weft_target::x86_64::features::AVX;

use super::emitter::Emitter;
use super::opcodes::offset_by;
use crate::abi::STACK_ALIGN;
use crate::reserved;
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::RBP;

/// The most that a frame is realigned to. More would waste the stack of every call, and could step over its guard.
const MOST_FRAME_ALIGN: u32 = 64;

/// Memory in the frame.
#[derive(Clone, Copy)]
struct Room {
    slot: weft_mach::Slot,
    /// None if the slot itself is aligned enough.
    pointer: Option<Reg>,
    align: u32,
}

impl Room {
    fn address(self) -> Mem {
        self.pointer.map_or(Mem::slot(self.slot), |pointer| Mem::based(pointer, 0))
    }
}

pub struct Frame<'a> {
    func: &'a Function,
    /// For each slot of the IR that is used.
    rooms: Vec<Option<Room>>,
    /// All that have a pointer, which the entry must set.
    realigned: Vec<Room>,
    /// The parameters that point to a copy among the stack arguments, with its offset.
    incoming_copies: FxHashMap<Value, i32>,
    transfer: Option<weft_mach::Slot>,
    /// Found when it is first asked.
    is_surely_realignable: OnceCell<bool>,
    /// Something relies on the frame's being realigned.
    is_overaligned: bool,
    /// Some code so far moves the stack pointer, or needs `rbp` for itself.
    is_disturbed: bool,
    outgoing_align: u32,
}

impl<'a> Frame<'a> {
    pub fn new(func: &'a Function) -> Frame<'a> {
        Frame {
            func,
            rooms: vec![None; func.slots.len()],
            realigned: Vec::new(),
            incoming_copies: FxHashMap::default(),
            transfer: None,
            is_surely_realignable: OnceCell::new(),
            is_overaligned: false,
            is_disturbed: reserved::of(func).contains(RBP),
            outgoing_align: 0,
        }
    }

    /// What the slots and the incoming arguments can count on.
    pub fn align(&self) -> u32 {
        if self.func.code_options.has(CodeFlags::REALIGN_STACK) { 8 } else { STACK_ALIGN }
    }

    /// Has the frame aligned for a call's arguments on the stack, and says whether that can be done.
    pub fn align_outgoing(&mut self, align: u32) -> bool {
        let is_possible = self.realign_to(align);
        if is_possible {
            self.outgoing_align = self.outgoing_align.max(align);
        }
        is_possible
    }

    /// Notes code that moves the stack pointer, or needs `rbp` for itself.
    pub fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    /// Lets the frame be realigned, if an object needs that or a spilled vector would gain by it.
    pub fn settle_alignment(&self, out: &mut weft_mach::Function) {
        assert!(!(self.is_overaligned && self.is_disturbed), "a realigned frame has a stack pointer that moves");
        let has_wide_values = self.func.features.contains(AVX) && u32::from(out.widest_value()) > STACK_ALIGN;
        out.may_realign = self.is_overaligned || has_wide_values && !self.is_disturbed && self.align() == STACK_ALIGN;
        out.outgoing_align = self.outgoing_align;
    }

    fn realign_to(&mut self, align: u32) -> bool {
        let is_possible = align <= MOST_FRAME_ALIGN
            && self.align() == STACK_ALIGN
            && !self.is_disturbed
            && *self.is_surely_realignable.get_or_init(|| !may_be_disturbed(self.func));
        self.is_overaligned |= is_possible;
        is_possible
    }

    #[inline]
    pub fn slot_address(&mut self, code: &mut Emitter, slot: Slot) -> Mem {
        self.room_of(code, slot).address()
    }

    /// The slot of the machine function in which one of the IR lies.
    pub fn machine_slot(&mut self, code: &mut Emitter, slot: Slot) -> weft_mach::Slot {
        self.room_of(code, slot).slot
    }

    /// Puts a slot of the IR where others may be too.
    pub fn share(&mut self, slot: Slot, shared: weft_mach::Slot) {
        self.rooms[slot.index()] = Some(Room { slot: shared, pointer: None, align: STACK_ALIGN });
    }

    /// Memory for something that has no slot in the IR.
    pub fn allocate(&mut self, code: &mut Emitter, size: u64, align: u32) -> Mem {
        self.new_room(code, size, align).address()
    }

    /// Sixteen bytes for values on their way between register banks.
    pub fn transfer_place(&mut self, code: &mut Emitter) -> Mem {
        Mem::slot(*self.transfer.get_or_insert_with(|| code.new_slot(16, 16)))
    }

    pub fn note_incoming_copy(&mut self, parameter: Value, offset: i32) {
        self.incoming_copies.insert(parameter, offset);
    }

    /// If the value points to a copy among the stack arguments, its offset.
    #[inline]
    pub fn incoming_copy(&self, value: Value) -> Option<i32> {
        if self.incoming_copies.is_empty() { None } else { self.incoming_copies.get(&value).copied() }
    }

    /// Emits the code that sets the pointers into rooms, once all of them are known.
    pub fn set_pointers(&self, code: &mut Emitter) {
        for room in &self.realigned {
            let pointer = room.pointer.expect("a realigned room has a pointer");
            self.round_up(code, pointer, Mem::slot(room.slot), room.align);
        }
    }

    /// From an address that has the frame's alignment.
    pub fn round_up(&self, code: &mut Emitter, result: Reg, address: Mem, align: u32) {
        let above = code.compute(X::Lea, W64, &[offset_by(address, align - self.align()).into()]);
        code.emit_to(X::And, result, &[above.into(), Operand::Imm(-i64::from(align))]);
    }

    /// For a debugger: where a slot is, if the code uses it.
    pub fn describe(&self, slot: Slot) -> Option<FrameAddress> {
        let room = self.rooms[slot.index()]?;
        Some(match room.pointer {
            Some(_) => {
                let displacement = (room.align - self.align()) as i32;
                FrameAddress { slot: Some(room.slot), displacement, align: room.align }
            }
            None => FrameAddress { slot: Some(room.slot), displacement: 0, align: 1 },
        })
    }

    #[inline]
    fn room_of(&mut self, code: &mut Emitter, slot: Slot) -> Room {
        if let Some(room) = self.rooms[slot.index()] {
            return room;
        }
        let data = self.func.slots[slot];
        let room = self.new_room(code, data.size, data.align);
        self.rooms[slot.index()] = Some(room);
        room
    }

    fn new_room(&mut self, code: &mut Emitter, size: u64, align: u32) -> Room {
        if align <= self.align() || self.realign_to(align) {
            return Room { slot: code.new_slot(size, align), pointer: None, align };
        }

        let pointer = code.general(W64);
        let slack = align - self.align();
        let slot = code.new_slot(size.saturating_add(slack.into()), STACK_ALIGN);
        let room = Room { slot, pointer: Some(pointer), align };
        self.realigned.push(room);
        room
    }
}

/// Whether selecting the function might come to [`Frame::disturb`].
fn may_be_disturbed(func: &Function) -> bool {
    func.blocks().flat_map(|block| func.instructions(block)).any(|value| match func.op(value) {
        Op::Alloca | Op::StackRestore | Op::Asm => true,
        Op::Call => func.call_signature(value).by_value.iter().any(|copy| copy.align > MOST_FRAME_ALIGN),
        _ => false,
    })
}
