//! For debuggers: what has become of each value that a variable holds, and of each slot that is a variable.

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::source::{Binding, Held, Origins};
use weft_ir::{Slot, Type, Value};
use weft_mach::{Anchor, FrameAddress, Goal, Mem, Reg, Source, Trace};

use super::context::Selector;
use crate::abi::{Arguments, Place};

/// What is known only once all code has been selected.
struct Homes {
    arguments: FxHashMap<Value, Place>,
    /// By the register that points into the room of a slot that is more aligned than the stack.
    rooms: FxHashMap<Reg, (Mem, u32)>,
}

impl Selector<'_> {
    pub(super) fn trace(&self, origins: &Origins) -> Trace {
        let (func, mut arguments) = (self.func, Arguments::new(&self.func.signature));
        let homes = Homes {
            arguments: func.parameters(func.entry()).iter().map(|&it| (it, arguments.place(func.ty(it)))).collect(),
            rooms: self.realigned.iter().map(|&(pointer, room, align)| (pointer, (room, align))).collect(),
        };
        let residents =
            func.slots.iter().filter_map(|(slot, data)| Some((data.local.expand()?, self.home(slot, &homes)?)));
        let sources = origins.bindings.iter().map(|binding| self.source(binding, &homes)).collect();
        let closing = if self.options.goal == Goal::CompileTime { origins.end } else { Loc::NONE };
        Trace::new(sources, residents.collect(), closing)
    }

    fn home(&self, slot: Slot, homes: &Homes) -> Option<FrameAddress> {
        let place = self.slots[slot.as_u32() as usize]?;
        let (room, displacement, align) = match homes.rooms.get(&place.base) {
            Some(&(room, align)) => (room, (align - self.frame_align()) as i32, align),
            None => (place, place.displacement, 1),
        };
        let Anchor::Slot(slot) = room.anchor else { return None };
        Some(FrameAddress { slot: Some(slot), displacement, align })
    }

    fn source(&self, binding: &Binding, homes: &Homes) -> Option<Source> {
        let func = self.func;
        let incoming = |displacement| FrameAddress { slot: None, displacement, align: 1 };
        Some(match func.salvaged(func.settled(binding.held)?, |value| self.facts[value].reg.is_none()) {
            Held::Value(value, _) if func.ty(value).bytes() < binding.bytes.into() => return None,
            Held::Value(value, plus) => match (homes.arguments.get(&value), self.facts[value].reg) {
                (Some(&Place::Stack(offset)), _) => Source::Contents(incoming(offset), plus),
                (Some(&Place::Copy { offset, .. }), _) => Source::FrameAddress(incoming(offset), plus),
                (Some(&Place::Register(reg)), Reg::NONE) => Source::Argument(reg, plus),
                (_, reg) if reg.is_virtual() && func.ty(value) != Type::F80 => Source::Virtual(reg, plus),
                _ => return None,
            },
            Held::Bits(bits) => Source::Bits(bits),
            Held::Address(symbol, plus) => Source::Address(symbol, plus),
            Held::SlotAddress(slot, plus) => Source::FrameAddress(self.home(slot, homes)?, plus),
        })
    }
}
