//! Naked functions, whose own assembly does the work of a prologue and an epilogue.
//!
//! Such a function is compiled like any other, under conventions that ask nothing of it: no register is saved, and the
//! stack needs no alignment. Its frame then comes out empty, unless its C code needs memory.

use weft_ir::{CodeFlags, Function};
use weft_mach::{Conventions, Finished, RegSet};

const RETURN_ADDRESS_BYTES: u32 = 8;

/// Before selection: drops the options that would give the function a frame, or a way to return.
pub(crate) fn settle(func: &mut Function) {
    let options = &mut func.code_options;
    options.flags -= CodeFlags::FRAME_POINTER | CodeFlags::REALIGN_STACK;
    options.flags |= CodeFlags::NO_FRAME_POINTER | CodeFlags::NO_TAIL_CALLS;
    options.stack_protector = None;
}

pub(crate) fn conventions(usual: Conventions, selected: &weft_mach::Function) -> Conventions {
    // With slots there is a frame in any case, and they may need the alignment.
    let stack_align = if selected.slots.is_empty() { RETURN_ADDRESS_BYTES } else { usual.stack_align };
    Conventions { callee_saved: RegSet::EMPTY, stack_align, ..usual }
}

pub(crate) fn has_frame(finished: &Finished) -> bool {
    finished.frame_bytes > RETURN_ADDRESS_BYTES || finished.slot_bytes > 0
}
