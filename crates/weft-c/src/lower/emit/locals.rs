//! Where the function's variables are. Each gets a slot when it is first used, for the optimizer to promote.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use weft_ir::source::Local;
use weft_ir::{Access, Position, SlotData, Value};

use crate::lower::code::Code;
use crate::lower::protector::slot_kind;
use crate::lower::source::Source;
use crate::tree::{Body, LocalFlags, RoutineMap};
use crate::types::{LocalId, Type};

pub struct Locals {
    /// For a variable-length array, the address of the slot that holds its address.
    addresses: RoutineMap<LocalId, PackedOption<Value>>,
    /// The variables that stand for an object elsewhere. Their slots too hold an address.
    elsewhere: RoutineMap<LocalId, bool>,
}

impl Locals {
    pub fn new(source: &Source<'_>) -> Locals {
        let first = source.routine.keys_at_start.local;
        let addresses = RoutineMap::between(first, source.routine.keys_at_end.local);
        Locals { addresses, elsewhere: RoutineMap::starting_at(first) }
    }

    /// The variable's slot; for a variable-length array, the slot that holds its address.
    #[inline]
    pub fn slot(&mut self, source: &Source<'_>, code: &mut Code<'_>, local: LocalId) -> Value {
        if let Some(address) = self.addresses[local].expand() {
            return address;
        }
        let address = new_slot(source, code, local, source.has_varying_size(source.body[local].ty));
        self.addresses[local] = address.into();
        address
    }

    /// The slot for the address of the object that a variable stands for.
    pub fn slot_for_address(&mut self, source: &Source<'_>, code: &mut Code<'_>, local: LocalId) -> Value {
        self.elsewhere[local] = true;
        let address = new_slot(source, code, local, true);
        self.addresses[local] = address.into();
        address
    }

    #[inline]
    pub fn is_elsewhere(&self, local: LocalId) -> bool {
        self.elsewhere[local]
    }

    /// None for a variable that has not been used.
    pub fn address_if_used(&self, local: LocalId) -> Option<Value> {
        self.addresses[local].expand()
    }

    /// Lets a parameter stay where the caller has put it.
    pub fn leave_at(&mut self, parameter: LocalId, address: Value) {
        self.addresses[parameter] = address.into();
    }

    /// In a finished function: keeps the variables that have these flags in memory, by letting their addresses escape.
    ///
    /// That is for control that comes back into the function and must find their latest values: the second return of
    /// `__builtin_setjmp`, and unwinding from a fault.
    pub fn keep_in_memory(&self, body: &Body, code: &mut Code<'_>, flags: LocalFlags) {
        let first = code.first(code.entry()).expect("the entry has a terminator");
        code.position = Position::Before(first);
        code.location = code.func.location(first);

        let sink = code.slot(8, 8);
        for local in self.addresses.keys() {
            if let Some(address) = self.addresses[local].expand()
                && body[local].flags.contains(flags)
            {
                code.store(sink, 0, address, Access { volatile: true, ..Access::PLAIN });
            }
        }
    }
}

fn new_slot(source: &Source<'_>, code: &mut Code<'_>, local: LocalId, holds_address: bool) -> Value {
    let ty = source.body[local].ty;
    let mut data = if holds_address {
        SlotData { kind: slot_kind(source, code, Type::VOID), ..SlotData::new(8, 8) }
    } else {
        SlotData { kind: slot_kind(source, code, ty), ..SlotData::new(source.size(ty), source.local_align(local)) }
    };
    if code.origins.is_some() {
        data.local = Local::new(local.index()).into();
    }

    let slot = code.slots.push(data);
    code.slot_address(slot, 0)
}
