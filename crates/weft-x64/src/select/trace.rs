//! For debuggers: what has become of each value that a variable holds, and of each slot that is a variable.

use weft_base::Loc;
use weft_ir::source::{Binding, Held, Local, Origins};
use weft_ir::{SlotRole, Type, Value};
use weft_mach::{FrameAddress, Reg, Source, Trace};

use super::parameters::Parameters;
use super::parts::context::Context;
use super::parts::mask_homes::MaskHome;
use crate::abi::Place;

/// Runs once all code has been selected.
pub fn trace(cx: &Context<'_>, parameters: &Parameters, origins: &Origins) -> Trace {
    let mut residents = Vec::new();
    for (slot, data) in &cx.func.slots {
        if let Some(local) = data.local.expand()
            && data.role == SlotRole::Ordinary
            && let Some(address) = cx.frame.describe(slot)
        {
            residents.push((local, address));
        }
    }

    let sources = origins.bindings.iter().map(|binding| source(cx, parameters, binding)).collect();
    let closing = if cx.options.goal.keeps_to_source() { origins.end } else { Loc::NONE };
    let mut trace = Trace::new(sources, residents, closing);
    trace.moved = moved_variables(cx);
    trace
}

/// Those in a frame with redzones.
fn moved_variables(cx: &Context<'_>) -> Vec<(Local, FrameAddress, i32)> {
    let slots = &cx.func.slots;
    let holder = slots.keys().find(|&slot| slots[slot].role == SlotRole::FrameAddress);
    let Some(holder) = holder.and_then(|slot| cx.frame.describe(slot)) else { return Vec::new() };

    let mut moved = Vec::new();
    for data in slots.values() {
        if let (Some(local), SlotRole::Moved(offset)) = (data.local.expand(), data.role) {
            moved.push((local, holder, offset));
        }
    }
    moved
}

/// A value that only masks use may have no general register.
fn register_of(cx: &Context<'_>, value: Value) -> Option<Reg> {
    match (cx.assigned(value), cx.masks.get(&value)) {
        (None, Some(&(MaskHome::Computed(mask) | MaskHome::Moved(mask)))) => Some(mask),
        (assigned, _) => assigned,
    }
}

fn source(cx: &Context<'_>, parameters: &Parameters, binding: &Binding) -> Option<Source> {
    let func = cx.func;
    let incoming = |displacement| FrameAddress { slot: None, displacement, align: 1 };
    Some(match func.salvaged(func.settled(binding.held)?, |value| register_of(cx, value).is_none()) {
        Held::Value(value, _) if func.ty(value).bytes() < binding.part.value_bytes() => return None,
        Held::Value(value, plus) => match (parameters.place_of(value, cx), register_of(cx, value)) {
            (Some(Place::Stack(offset)), _) => Source::Contents(incoming(offset), plus),
            (Some(Place::Copy { offset, .. }), _) => Source::FrameAddress(incoming(offset), plus),
            (Some(Place::Register(register)), None) => Source::Argument(register, plus),
            (_, Some(reg)) if reg.is_virtual() && func.ty(value) != Type::F80 => Source::Virtual(reg, plus),
            _ => return None,
        },
        Held::Bits(bits) => Source::Bits(bits),
        Held::Address(symbol, plus) => Source::Address(symbol, plus),
        Held::SlotAddress(slot, _) if func.slots[slot].role != SlotRole::Ordinary => return None,
        Held::SlotAddress(slot, plus) => Source::FrameAddress(cx.frame.describe(slot)?, plus),
    })
}
