//! Where a function's variables lie between their redzones, and the string that tells the library.
//!
//! ```text
//! | redzone | char b[3] | redzone | int a[10] | redzone |          "2 32 3 3 b:7 48 40 3 a:6"
//! 0         32                    48                    128
//! ```
//!
//! The string is a symbol, so this is settled before the late passes. A variable that they take out of memory, or that
//! proves safe, leaves its room empty.

use crate::context::Session;
use crate::instrument::prepared::{FrameLayout, Room};
use crate::instrument::startup::add_string;
use crate::limits::sanitizers::{GUARDED_ALIGNMENT, GUARDED_FRAME_BYTES, STACK_REDZONE_UNIT, STACK_REDZONES};
use crate::memory::slot_names;
use weft_ir::shadow::REDZONE;
use weft_ir::{Module, SlotData, Symbol, Symbols};

/// For the function with this position in the module.
pub fn lay_out_frame(session: &mut Session, module: &mut Module, index: usize) {
    let func = &module.functions[index];
    let function = func.symbol;
    let mut variables: Vec<(Symbol, SlotData)> = Vec::new();
    for (name, &slot) in slot_names(func).into_iter().zip(func.slots.values()) {
        if let Some(name) = name
            && slot.size > 0
            && slot.align <= GUARDED_ALIGNMENT
        {
            variables.push((name, slot));
        }
    }
    // Names are numbered in the order of the source.
    variables.sort_by_key(|&(name, slot)| (slot.size, name));

    let mut rooms = Vec::new();
    let mut end = REDZONE;
    let mut align = STACK_REDZONE_UNIT as u32;
    for (name, slot) in variables {
        let offset = end.next_multiple_of(STACK_REDZONE_UNIT.max(slot.align.into()));
        if offset.saturating_add(slot.size) > GUARDED_FRAME_BYTES {
            break;
        }
        rooms.push(Room { name, offset, size: slot.size });
        end = offset + slot.size + redzone_after(slot.size);
        align = align.max(slot.align);
    }
    if rooms.is_empty() {
        return;
    }

    let text = describe(&module.symbols, &rooms);
    let description = add_string(session, module, &text);
    let layout = FrameLayout { description, size: end.next_multiple_of(REDZONE), align, rooms };
    session.sanitizers.frames.insert(function, layout);
}

fn redzone_after(size: u64) -> u64 {
    let (_, redzone) = STACK_REDZONES.into_iter().find(|&(most, _)| size <= most).expect("the last row takes any size");
    redzone
}

/// The number of variables; then for each its offset, its size, the length of its name, and the name.
fn describe(symbols: &Symbols, rooms: &[Room]) -> Vec<u8> {
    let mut text = rooms.len().to_string().into_bytes();
    for room in rooms {
        let bytes = symbols.constant_data(room.name).and_then(|data| data.runs.first()).map(|run| &run.bytes[..]);
        let name = bytes.and_then(|bytes| bytes.split(|&byte| byte == 0).next()).filter(|name| !name.is_empty());
        let name = name.unwrap_or(b"<unknown>");
        text.extend(format!(" {} {} {} ", room.offset, room.size, name.len()).bytes());
        text.extend(name);
    }
    text
}
