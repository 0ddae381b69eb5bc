//! The instructions of filters and detours.
//!
//! A detour that comes back has changed only the flags and the group's scratch register. It borrows a second register
//! through the word below the stack pointer, so a function with detours keeps nothing else in the red zone.

use cranelift_entity::EntityRef;
use weft_ir::shadow::GRANULE;
use weft_mach::{Anchor, Block, Code, Mem, Opcode, Operand, PReg, Unwind};

use super::filter::{Filter, ShadowBytes};
use super::group::{Group, Member};
use super::unwind_state::UnwindState;
use crate::abi::STACK_ALIGN;
use crate::table::Width::{W8, W32};
use crate::table::registers::{R8, RAX, RCX, RDI, RDX, RSI, RSP};
use crate::table::{Cc, Op, Width};

/// No redzone of the heap is shorter, so a look at every sixteenth byte finds any that an access spans.
const PROBE_STRIDE: usize = 16;
/// A displacement below this can move from an address to that of its shadow, which must still fit 32 bits.
const MOVABLE_DISPLACEMENT: i32 = 1 << 16;

pub struct Writer<'a> {
    pub code: &'a mut Code,
    pub block_count: &'a mut usize,
    pub shadow_offset: i32,
}

/// A detour that is still to be written.
pub struct Detour {
    group: Group,
    start: Block,
    back: Block,
    /// The shadow of the filter's origin, as the scratch register leads to it on arrival.
    shadow: Mem,
}

fn displaced(place: Mem, bytes: i32) -> Operand {
    Mem { displacement: place.displacement + bytes, ..place }.into()
}

fn parking_place() -> Operand {
    Mem::based(RSP.into(), -8).into()
}

/// Whether an access is right only if its shadow is zero.
fn fills_granules(member: &Member) -> bool {
    member.check.is_aligned && u64::from(member.check.size) >= GRANULE
}

impl Writer<'_> {
    pub fn filter(&mut self, group: Group) -> Detour {
        let filter = Filter::of(&group);
        let start = self.new_block();
        let back = self.new_block();
        self.code.loc = group.members[0].location;

        let shadow = self.shadow_of(group.address(filter.origin), group.scratch);
        for test in filter.tests {
            let bytes = displaced(shadow, test.first_granule);
            match test.bytes {
                ShadowBytes::Run(length) => self.compare_with_zero(bytes, length),
                ShadowBytes::Masked(mask) => {
                    self.code.push(Op::Test.of(W32), &[bytes, Operand::Imm((mask as i32).into())]);
                }
            }
            self.branch(Cc::Ne, start);
        }
        if !group.lone_aligned_access().is_some_and(|member| fills_granules(&member)) {
            self.label(back);
        }
        Detour { group, start, back, shadow }
    }

    /// `state` is what the unwinder believes, here as at the filter.
    pub fn detour(&mut self, detour: &Detour, state: &UnwindState) {
        let group = &detour.group;
        self.code.loc = group.members[0].location;
        self.label(detour.start);

        // No convention has the callee save these, so the unwinder need not be told.
        let borrowed = [RAX, RCX, RDX, R8].into_iter().find(|&it| !group.uses(it)).expect("a group uses three");
        match group.lone_aligned_access() {
            Some(member) if fills_granules(&member) => self.report(group, &member, state),
            Some(member) => {
                self.code.push(Op::Store.into(), &[parking_place(), borrowed.into()]);
                self.last_byte_in_granule(borrowed, group.address(0), member.check.size);
                self.code.push(Op::Cmp.of(W8), &[borrowed.into(), detour.shadow.into()]);
                self.code.push(Op::Mov.into(), &[borrowed.into(), parking_place()]);
                self.branch(Cc::L, detour.back);
                self.report(group, &member, state);
            }
            None => self.check_each(detour, borrowed, state),
        }
    }

    fn check_each(&mut self, detour: &Detour, borrowed: PReg, state: &UnwindState) {
        let group = &detour.group;
        let mut failures = Vec::new();

        self.code.push(Op::Store.into(), &[parking_place(), borrowed.into()]);
        for member in &group.members {
            let failure = self.new_block();
            self.check_exactly(group, member, borrowed, failure);
            failures.push(failure);
        }
        self.code.push(Op::Mov.into(), &[borrowed.into(), parking_place()]);
        self.code.push(Op::Jmp.into(), &[Operand::Block(detour.back)]);

        for (member, failure) in group.members.iter().zip(failures) {
            self.code.loc = member.location;
            self.label(failure);
            self.report(group, member, state);
        }
    }

    fn check_exactly(&mut self, group: &Group, member: &Member, borrowed: PReg, failure: Block) {
        let size = member.check.size;
        if fills_granules(member) {
            let shadow = self.shadow_of(group.address(member.distance), group.scratch);
            self.compare_with_zero(shadow.into(), (u64::from(size) / GRANULE) as u32);
            self.branch(Cc::Ne, failure);
        } else if member.check.is_aligned {
            self.probe(group, member.distance, size, borrowed, failure);
        } else {
            let last_byte = i32::from(size) - 1;
            for byte in (0..last_byte).step_by(PROBE_STRIDE).chain([last_byte]) {
                self.probe(group, member.distance + byte, 1, borrowed, failure);
            }
        }
    }

    /// Checks some bytes within one granule.
    fn probe(&mut self, group: &Group, distance: i32, size: u8, borrowed: PReg, failure: Block) {
        let address = group.address(distance);
        let valid_bytes = Operand::from(group.scratch);
        let passed = self.new_block();

        let shadow = self.shadow_of(address, group.scratch);
        self.code.push(Op::Movsx8.of(W32), &[valid_bytes, shadow.into()]);
        self.code.push(Op::Test.of(W32), &[valid_bytes, valid_bytes]);
        self.branch(Cc::E, passed);

        self.last_byte_in_granule(borrowed, address, size);
        self.code.push(Op::Cmp.of(W32), &[borrowed.into(), valid_bytes]);
        self.branch(Cc::Ge, failure);
        self.label(passed);
    }

    /// Computes how far into its granule an access ends.
    fn last_byte_in_granule(&mut self, result: PReg, address: Mem, size: u8) {
        let result = Operand::from(result);
        self.code.push(Op::Lea.into(), &[result, address.into()]);
        self.code.push(Op::And.of(W32), &[result, result, Operand::Imm(GRANULE as i64 - 1)]);
        if size > 1 {
            self.code.push(Op::Add.of(W32), &[result, result, Operand::Imm(i64::from(size) - 1)]);
        }
    }

    /// The call does not return. The function may have no frame here, or one that was not meant for calls.
    fn report(&mut self, group: &Group, member: &Member, state: &UnwindState) {
        self.code.push(Op::Lea.into(), &[RDI.into(), group.address(member.distance).into()]);
        if !member.check.is_aligned {
            self.code.push(Op::Mov.of(W32), &[RSI.into(), Operand::Imm(member.check.size.into())]);
        }

        if state.register != RSP {
            self.code.push(Op::And.into(), &[RSP.into(), RSP.into(), Operand::Imm(-i64::from(STACK_ALIGN))]);
            self.code.push(Op::Call.into(), &[member.reporter]);
        } else if state.offset % STACK_ALIGN as i32 != 0 {
            self.code.push(Op::Push.into(), &[RAX.into()]);
            self.code.push_unwind(Unwind::Cfa(RSP, state.offset + 8));
            self.code.push(Op::Call.into(), &[member.reporter]);
            self.code.push_unwind(Unwind::Cfa(RSP, state.offset));
        } else {
            self.code.push(Op::Call.into(), &[member.reporter]);
        }
    }

    /// Gives the place of an address's shadow byte, by way of the scratch register.
    fn shadow_of(&mut self, address: Mem, scratch: PReg) -> Mem {
        let granule = GRANULE as i32;
        let is_one_register = address.anchor == Anchor::None && address.index.is_none();
        let is_whole_granules = address.displacement % granule == 0;
        let mut shadow = Mem::based(scratch.into(), self.shadow_offset);

        // Processors copy a register without running an instruction.
        if is_one_register && is_whole_granules && address.displacement < MOVABLE_DISPLACEMENT {
            self.code.push(Op::Mov.into(), &[scratch.into(), address.base.into()]);
            shadow.displacement += address.displacement / granule;
        } else {
            self.code.push(Op::Lea.into(), &[scratch.into(), address.into()]);
        }
        self.code.push(Op::Shr.into(), &[scratch.into(), scratch.into(), Operand::Imm(GRANULE.ilog2().into())]);
        shadow
    }

    fn compare_with_zero(&mut self, place: Operand, bytes: u32) {
        self.code.push(Op::Cmp.of(Width::from_bytes(bytes)), &[place, Operand::Imm(0)]);
    }

    fn branch(&mut self, condition: Cc, to: Block) {
        self.code.push(Op::Jcc.into(), &[Operand::Block(to), condition.into()]);
    }

    fn label(&mut self, block: Block) {
        self.code.push(Opcode::LABEL, &[Operand::Block(block)]);
    }

    fn new_block(&mut self) -> Block {
        *self.block_count += 1;
        Block::new(*self.block_count - 1)
    }
}
