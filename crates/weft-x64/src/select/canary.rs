//! The stack protector: a copy of the thread's canary above the function's objects, checked before each return.

use std::cmp::Reverse;

use weft_ir::{Block, Slot, SlotKind, Value};
use weft_mach::{Anchor, Edge, Exit, Mem, Operand};

use super::call;
use super::parts::context::Context;
use super::parts::emitter::Emitter;
use crate::abi::SYSTEM_V;
use crate::table::Width::W64;
use crate::table::{Cc, Op as X};

/// Where the C library keeps the canary.
const ORIGINAL: Mem = Mem::at(Anchor::Thread, 0x28);

pub struct Canary {
    copy: Mem,
    /// The block that reports damage, which all returns share.
    failure: Option<Block>,
}

/// Where the check before a return leads.
pub struct CheckedReturn {
    intact: Block,
    damaged: Block,
}

impl Canary {
    /// Gives a protected function its canary. What may overflow lies right under it, so that no overflow reaches a
    /// variable or a spill of this frame.
    pub fn place(cx: &mut Context<'_>) -> Option<Canary> {
        let slots = &cx.func.slots;
        cx.func.code_options.stack_protector?;
        let copy = cx.code.new_slot(8, 8);
        cx.code.place_high(copy);

        let (plain, mut exposed): (Vec<Slot>, Vec<Slot>) =
            slots.keys().partition(|&slot| slots[slot].kind == SlotKind::Plain);
        // Of two slots that nothing is known of, the larger is the likelier to be a buffer.
        exposed.sort_by_key(|&slot| (slots[slot].kind as u8, Reverse(slots[slot].size)));
        for slot in exposed.into_iter().chain(plain) {
            let room = cx.frame.machine_slot(&mut cx.code, slot);
            cx.code.place_high(room);
        }
        Some(Canary { copy: Mem::slot(copy), failure: None })
    }

    pub fn set(&self, code: &mut Emitter) {
        let canary = code.compute(X::Mov, W64, &[ORIGINAL.into()]);
        code.emit(X::Store, &[self.copy.into(), canary.into()]);
        // No copy may stay in a register, from where it could leak.
        code.compute(X::Xor, W64, &[canary.into(), canary.into()]);
    }

    /// Puts the return, and the report of damage, in blocks of their own.
    pub fn prepare_return(&mut self, cx: &mut Context<'_>, end: Value) -> CheckedReturn {
        let open = cx.code.open_block(cx.matcher.frequency());
        call::ret(cx, end);
        let intact = cx.code.close_block(open, Exit::Return);

        let damaged = *self.failure.get_or_insert_with(|| {
            let callee = cx.callee(cx.runtime.get("__stack_chk_fail"));
            let open = cx.code.open_block(0.0);
            cx.code.emit(X::Call, &[callee, Operand::Clobbers(SYSTEM_V.caller_saved())]);
            cx.code.close_block(open, Exit::Unreachable)
        });
        CheckedReturn { intact, damaged }
    }

    pub fn check(&self, cx: &mut Context<'_>, to: CheckedReturn) -> Exit {
        let found = cx.code.compute(X::Mov, W64, &[self.copy.into()]);
        cx.code.compute(X::Sub, W64, &[found.into(), ORIGINAL.into()]);
        cx.code.block_mut(cx.matcher.block()).edges.extend([Edge::new(to.intact, 1.0), Edge::new(to.damaged, 0.0)]);
        Exit::Branch(Cc::E.into())
    }
}
