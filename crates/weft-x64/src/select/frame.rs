//! The function's own frame: its arguments, its slots, dynamic allocation and `va_start`.

use smallvec::SmallVec;
use weft_ir::{CodeFlags, Op, Slot, Type, Value};
use weft_mach::{Anchor, Class, Mem, Opcode, Operand, PReg, Reg, Role};
use weft_target::{Bank, VaList};

use super::context::Selector;
use super::facts::Marks;
use super::memory::{offset_by, storing};
use crate::abi::{Arguments, PAGE_BYTES, Place, STACK_ALIGN};
use crate::table::Op as X;
use crate::table::Width::{W32, W64};
use crate::table::registers::{RBP, RSP};
use crate::target::load_opcode;

/// The argument registers that the named parameters leave, each with its type and its offset in the save area.
fn unnamed_registers(named: &Arguments<'_>) -> Vec<(PReg, Type, u32)> {
    let convention = named.taken.convention;
    let left = |bank| named.taken.taken(bank)..convention.registers(bank);
    let mut registers = Vec::new();
    for number in left(Bank::General) {
        let offset = match convention.va_list {
            VaList::Pointer => u32::from(number) * convention.word_bytes,
            VaList::Record(record) => record.general.offset_of(number),
        };
        registers.push((named.roles.argument(Bank::General, number), Type::I64, offset));
    }
    if let VaList::Record(record) = convention.va_list {
        for number in left(Bank::Vector) {
            registers.push((named.roles.argument(Bank::Vector, number), Type::I64X2, record.vector.offset_of(number)));
        }
    }
    registers
}

impl<'a> Selector<'a> {
    /// Visits the function's parameters with their places, and tells what they take up.
    fn for_each_parameter(&mut self, mut visit: impl FnMut(&mut Self, Value, Place)) -> Arguments<'a> {
        let func = self.func;
        let mut arguments = Arguments::new(&func.signature);
        for &parameter in func.parameters(func.entry()) {
            visit(self, parameter, arguments.place(func.ty(parameter)));
        }
        arguments
    }

    /// Arguments on the stack stay there until they are wanted.
    pub(super) fn place_parameters(&mut self) {
        self.for_each_parameter(|this, parameter, place| match (place, this.func.ty(parameter)) {
            (Place::Register(_), _) => {}
            (Place::Stack(offset), Type::F80) => {
                let is_protected = this.func.code_options.stack_protector.is_some();
                let home =
                    if is_protected { Mem::slot(this.out.new_slot(16, 8)) } else { Mem::at(Anchor::Incoming, offset) };
                this.x87.homes.insert(parameter, home);
            }
            // An overflow could change it there before the canary is checked.
            (Place::Stack(_), _) if this.func.code_options.stack_protector.is_some() => {}
            (Place::Stack(offset), ty) => {
                let class = if ty.is_int_or_ptr() { Class::General } else { Class::Vector };
                let (bytes, place) = (ty.bytes().max(4) as u8, Mem::at(Anchor::Incoming, offset));
                let load = this.incoming_load(class == Class::Vector, bytes);
                this.facts[parameter].reg = this.out.new_floating(class, bytes, load, &[place.into()]);
            }
            (Place::Copy { offset, .. }, _) => {
                this.facts[parameter].reg = this.floating(X::Lea.into(), Mem::at(Anchor::Incoming, offset).into());
                this.facts[parameter].marks |= Marks::INCOMING_COPY;
                this.incoming_copies.insert(parameter, offset);
            }
        });
    }

    /// Runs last, when it is known which arguments and slots the body wants.
    pub(super) fn receive_arguments(&mut self) {
        let mut received: SmallVec<[Operand; 14]> = SmallVec::new();
        let named = self.for_each_parameter(|this, parameter, place| {
            if let (Place::Register(at), reg) = (place, this.facts[parameter].reg)
                && !reg.is_none()
            {
                received.push(Operand::Extra(reg, Role::DefIn(at)));
            }
        });
        let mut unnamed: SmallVec<[(Mem, Type, Reg); 14]> = SmallVec::new();
        if let Some(area) = self.saved_arguments {
            for (at, ty, offset) in unnamed_registers(&named) {
                let reg = self.temporary(ty);
                received.push(Operand::Extra(reg, Role::DefIn(at)));
                unnamed.push((offset_by(area, offset), ty, reg));
            }
        }
        self.out.code.loc = self.symbols[self.func.symbol].location;
        self.emit(Opcode::BIND, &received);
        if self.guard().is_some() {
            self.load_stack_arguments();
        }
        for (pointer, room, align) in self.realigned.clone() {
            self.round_up(pointer, room, align);
        }
        for (place, ty, reg) in unnamed {
            self.emit(storing(ty), &[place.into(), reg.into()]);
        }
        self.set_guard();
    }

    /// Takes them from above the canary.
    fn load_stack_arguments(&mut self) {
        self.for_each_parameter(|this, parameter, place| {
            let ty = this.func.ty(parameter);
            let reg = this.facts[parameter].reg;
            let Place::Stack(offset) = place else { return };
            let incoming = Mem::at(Anchor::Incoming, offset);
            if ty == Type::F80 {
                this.copy_bytes(this.x87.homes[&parameter], incoming, 16, false);
            } else if !reg.is_none() {
                let load = this.incoming_load(!ty.is_int_or_ptr(), ty.bytes().max(4) as u8);
                this.emit(load, &[reg.into(), incoming.into()]);
            }
        });
    }

    fn incoming_load(&self, is_vector: bool, bytes: u8) -> Opcode {
        if u32::from(bytes) > self.frame_align() { X::LoadUnaligned.into() } else { load_opcode(is_vector, bytes) }
    }

    /// What the slots and the incoming arguments can count on.
    pub(super) fn frame_align(&self) -> u32 {
        if self.func.code_options.has(CodeFlags::REALIGN_STACK) { 8 } else { STACK_ALIGN }
    }

    /// From an address that has the frame's alignment.
    fn round_up(&mut self, result: Reg, address: Mem, align: u32) {
        let above = self.compute(X::Lea, W64, &[offset_by(address, align - self.frame_align()).into()]);
        self.emit_to(X::And, result, &[above.into(), Operand::Imm(-i64::from(align))]);
    }

    #[inline]
    pub(super) fn slot_address(&mut self, slot: Slot) -> Mem {
        let (index, data) = (slot.as_u32() as usize, self.func.slots[slot]);
        self.slots[index].unwrap_or_else(|| {
            let place = self.new_room(data.size, data.align);
            *self.slots[index].insert(place)
        })
    }

    /// Memory in the frame. What is more aligned than the frame is reached through a pointer into a larger slot.
    pub(super) fn new_room(&mut self, size: u64, align: u32) -> Mem {
        if align <= self.frame_align() {
            return Mem::slot(self.out.new_slot(size, align));
        }
        let pointer = self.general(W64);
        let slack = align - self.frame_align();
        let room = self.out.new_slot(size.saturating_add(slack.into()), STACK_ALIGN);
        self.realigned.push((pointer, Mem::slot(room), align));
        Mem::based(pointer, 0)
    }

    pub(super) fn select_stack_operation(&mut self, value: Value) {
        let op = self.func.op(value);
        self.out.frame_pointer |= op != Op::ReturnAddress;
        match op {
            Op::ReturnAddress => self.define(value, X::Mov, &[Mem::at(Anchor::Incoming, -8).into()]),
            Op::FrameAddress => self.define(value, X::Lea, &[Mem::based(RBP.into(), 0).into()]),
            Op::StackSave => self.define(value, X::Mov, &[RSP.into()]),
            Op::StackRestore => {
                let saved = self.reg(self.func.operand(value, 0));
                self.emit(X::Mov, &[RSP.into(), saved.into()]);
            }
            _ => self.allocate(value),
        }
    }

    fn allocate(&mut self, alloca: Value) {
        let (size, align) = (self.reg(self.func.operand(alloca, 0)), self.func.aux(alloca).max(STACK_ALIGN));
        let padded = self.compute(X::Add, W64, &[size.into(), Operand::Imm((align - 1).into())]);
        let rounded = self.compute(X::And, W64, &[padded.into(), Operand::Imm(-i64::from(STACK_ALIGN))]);
        if self.func.code_options.has(CodeFlags::STACK_CLASH_PROTECTION) {
            self.lower_stack_by_pages(rounded);
        } else {
            self.emit(X::Sub, &[RSP.into(), RSP.into(), rounded.into()]);
        }
        let (bottom, result) = (Mem::at(Anchor::AboveOutgoing, 0), self.result(alloca));
        if align == STACK_ALIGN {
            self.emit_to(X::Lea, result, &[bottom.into()]);
        } else {
            self.round_up(result, bottom, align);
        }
    }

    /// Touches each page on the way, and up to one more.
    fn lower_stack_by_pages(&mut self, bytes: Reg) {
        let top = self.compute(X::Mov, W64, &[RSP.into()]);
        let almost = self.compute(X::Or, W64, &[bytes.into(), Operand::Imm((PAGE_BYTES - 1).into())]);
        let negated_pages = self.compute(X::Not, W64, &[almost.into()]);
        let lowest = self.compute(X::Add, W64, &[negated_pages.into(), top.into()]);
        self.emit(X::ProbeLoop, &[lowest.into()]);
        let bottom = self.compute(X::Sub, W64, &[top.into(), bytes.into()]);
        self.emit(X::Mov, &[RSP.into(), bottom.into()]);
    }

    pub(super) fn select_va_start(&mut self, value: Value) {
        let named = self.for_each_parameter(|_, _, _| {}).taken;
        let va_list = named.convention.va_list;
        let area = match (self.saved_arguments, va_list) {
            (Some(area), _) => area,
            (None, VaList::Pointer) => Mem::at(Anchor::Incoming, 0),
            (None, VaList::Record(record)) => self.new_room(record.save_area_bytes().into(), STACK_ALIGN),
        };
        self.saved_arguments = Some(area);

        let list = self.address(self.func.operand(value, 0), 0);
        let member = |offset: u64| offset_by(list, offset as u32);
        if let VaList::Record(record) = va_list {
            for (bank, saved) in [(Bank::General, record.general), (Bank::Vector, record.vector)] {
                let offset = saved.offset_of(named.taken(bank));
                self.emit(X::Store.of(W32), &[member(saved.cursor).into(), Operand::Imm(offset.into())]);
            }
        }
        let first_unnamed = Mem::at(Anchor::Incoming, named.first_unnamed_offset() as i32);
        self.store_frame_address(member(va_list.stack_cursor()), first_unnamed);
        if let VaList::Record(record) = va_list {
            self.store_frame_address(member(record.save_area), area);
        }
    }

    fn store_frame_address(&mut self, to: Mem, address: Mem) {
        let pointer = if address.base.is_none() { self.floating(X::Lea.into(), address.into()) } else { address.base };
        self.emit(X::Store, &[to.into(), pointer.into()]);
    }
}
