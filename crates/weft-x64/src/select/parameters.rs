//! How the function receives its arguments, the variadic ones included.

use smallvec::SmallVec;
use weft_ir::{CodeFlags, Type, Value};
use weft_mach::{Anchor, Mem, Opcode, Operand, PReg, Reg, Role};
use weft_target::{ArgumentPlaces, Bank, VaList};

use super::copy;
use super::parts::context::Context;
use super::parts::opcodes::{class_of, offset_by, storing};
use crate::abi::{Arguments, Place, RegisterRoles, STACK_ALIGN};
use crate::moves::load_opcode;
use crate::table::Width::{W32, W64};
use crate::table::{Length, Op as X};

pub struct Parameters {
    places: SmallVec<[(Value, Place); 8]>,
    /// What the named ones take.
    named: ArgumentPlaces,
    has_vector_registers: bool,
    /// Where a variadic function keeps its argument registers, once a `va_start` has asked.
    save_area: Option<Mem>,
}

/// An argument register that the named parameters leave.
struct Unnamed {
    register: PReg,
    ty: Type,
    /// In the save area.
    offset: u32,
}

/// With a canary, stack arguments are copied below it at the entry. Otherwise an overflow could change them before the
/// canary is checked.
fn is_protected(cx: &Context<'_>) -> bool {
    cx.func.code_options.stack_protector.is_some()
}

fn incoming_load(cx: &Context<'_>, ty: Type) -> Opcode {
    let bytes = ty.bytes().max(4);
    if bytes > cx.frame.align() {
        X::LoadUnaligned.at(W64, Length::for_bytes(bytes)).into()
    } else {
        load_opcode(class_of(ty), bytes as u8)
    }
}

impl Parameters {
    /// Runs first. Arguments on the stack stay there until they are wanted.
    pub fn place(cx: &mut Context<'_>) -> Parameters {
        let func = cx.func;
        let mut arguments = Arguments::new(&func.signature);
        let mut places = SmallVec::new();
        for &parameter in func.parameters(func.entry()) {
            let place = arguments.place(func.ty(parameter));
            match place {
                Place::Register(_) => {}
                Place::Stack(offset) => leave_on_stack(cx, parameter, Mem::at(Anchor::Incoming, offset)),
                Place::Copy { offset, .. } => {
                    let address = cx.code.floating(X::Lea.into(), Mem::at(Anchor::Incoming, offset).into());
                    cx.assign(parameter, address);
                    cx.frame.note_incoming_copy(parameter, offset);
                }
            }
            places.push((parameter, place));
        }
        let has_vector_registers = !func.code_options.has(CodeFlags::NO_VECTOR_REGISTERS);
        Parameters { places, named: arguments.taken, has_vector_registers, save_area: None }
    }

    pub fn place_of(&self, value: Value, cx: &Context<'_>) -> Option<Place> {
        let func = cx.func;
        if func.op(value) != weft_ir::Op::Param || func.block_of(value) != Some(func.entry()) {
            return None;
        }
        let (_, place) = self.places[func.aux(value) as usize];
        Some(place)
    }

    /// Runs last, when it is known which arguments and slots the body wants.
    pub fn receive(&self, cx: &mut Context<'_>) {
        let mut received: SmallVec<[Operand; 14]> = SmallVec::new();
        for &(parameter, place) in &self.places {
            if let Place::Register(register) = place
                && let Some(reg) = cx.assigned(parameter)
            {
                received.push(Operand::Extra(reg, Role::DefIn(register)));
            }
        }
        let mut saves: Vec<(Mem, Type, Reg)> = Vec::new();
        if let Some(area) = self.save_area {
            for Unnamed { register, ty, offset } in self.unnamed(RegisterRoles::of(cx.func.signature.convention)) {
                let reg = cx.code.temporary(ty);
                received.push(Operand::Extra(reg, Role::DefIn(register)));
                saves.push((offset_by(area, offset), ty, reg));
            }
        }
        cx.code.set_location(cx.symbols[cx.func.symbol].location);
        cx.code.emit(Opcode::BIND, &received);

        if is_protected(cx) {
            self.take_from_above_canary(cx);
        }
        cx.frame.set_pointers(&mut cx.code);
        for (place, ty, reg) in saves {
            cx.code.emit(storing(ty), &[place.into(), reg.into()]);
        }
    }

    fn take_from_above_canary(&self, cx: &mut Context<'_>) {
        for &(parameter, place) in &self.places {
            let Place::Stack(offset) = place else { continue };
            let incoming = Mem::at(Anchor::Incoming, offset);
            if let Some(home) = cx.x87.home(parameter) {
                copy::parameter(cx, home, incoming, 16);
            } else if let Some(reg) = cx.assigned(parameter) {
                let load = incoming_load(cx, cx.func.ty(parameter));
                cx.code.emit(load, &[reg.into(), incoming.into()]);
            }
        }
    }

    /// Without vector registers, `va_arg` finds them all used up, and looks on the stack as GCC's does.
    fn first_unnamed(&self, bank: Bank) -> u8 {
        if bank == Bank::Vector && !self.has_vector_registers {
            self.named.convention.registers(bank)
        } else {
            self.named.taken(bank)
        }
    }

    fn unnamed(&self, roles: &RegisterRoles) -> Vec<Unnamed> {
        let convention = self.named.convention;
        let mut unnamed = Vec::new();
        for (bank, ty) in [(Bank::General, Type::I64), (Bank::Vector, Type::I64X2)] {
            for number in self.first_unnamed(bank)..convention.registers(bank) {
                if let Some(offset) = convention.saved_offset(bank, number) {
                    unnamed.push(Unnamed { register: roles.argument(bank, number), ty, offset });
                }
            }
        }
        unnamed
    }

    pub fn va_start(&mut self, cx: &mut Context<'_>, value: Value) {
        let va_list = self.named.convention.va_list;
        let area = *self.save_area.get_or_insert_with(|| match va_list {
            VaList::Pointer => Mem::at(Anchor::Incoming, 0),
            VaList::Record(record) => cx.frame.allocate(&mut cx.code, record.save_area_bytes().into(), STACK_ALIGN),
        });

        let list = cx.address(cx.func.operand(value, 0), 0);
        let member = |offset: u64| offset_by(list, offset as u32);
        let first_on_stack = Mem::at(Anchor::Incoming, self.named.first_unnamed_offset() as i32);
        let VaList::Record(record) = va_list else { return store_frame_address(cx, list, first_on_stack) };

        for (bank, saved) in [(Bank::General, record.general), (Bank::Vector, record.vector)] {
            let offset = saved.offset_of(self.first_unnamed(bank));
            cx.code.emit(X::Store.of(W32), &[member(saved.cursor).into(), Operand::Imm(offset.into())]);
        }
        store_frame_address(cx, member(record.stack_cursor), first_on_stack);
        store_frame_address(cx, member(record.save_area), area);
    }
}

fn leave_on_stack(cx: &mut Context<'_>, parameter: Value, incoming: Mem) {
    let ty = cx.func.ty(parameter);
    if ty == Type::F80 {
        let home = if is_protected(cx) { Mem::slot(cx.code.new_slot(16, 8)) } else { incoming };
        cx.x87.set_home(parameter, home);
    } else if !is_protected(cx) {
        let load = incoming_load(cx, ty);
        let reg = cx.code.floating_load(ty, load, incoming);
        cx.assign(parameter, reg);
    }
}

fn store_frame_address(cx: &mut Context<'_>, to: Mem, address: Mem) {
    let pointer = if address.base.is_none() { cx.code.floating(X::Lea.into(), address.into()) } else { address.base };
    cx.code.emit(X::Store, &[to.into(), pointer.into()]);
}
