//! The stack protector: a copy of the thread's canary above the function's objects, checked before each return.

use weft_ir::{Block, Slot, SlotKind, Value};
use weft_mach::{Anchor, Edge, Exit, Mem, Operand};

use super::context::Selector;
use crate::abi::SYSTEM_V;
use crate::table::Width::W64;
use crate::table::{Cc, Op as X};

/// Where the C library keeps the canary.
const CANARY: Mem = Mem::at(Anchor::Thread, 0x28);

impl Selector<'_> {
    /// Gives a protected function its guard. What may overflow lies right under it, so that no overflow reaches a
    /// variable or a spill of this frame.
    pub(super) fn place_guard(&mut self) {
        let func = self.func;
        if func.code_options.stack_protector.is_none() {
            return;
        }
        let guard = self.out.new_slot(8, 8);
        self.out.highest_slots.push(guard);
        let mut slots: Vec<Slot> = func.slots.keys().filter(|&slot| func.slots[slot].kind != SlotKind::Plain).collect();
        // Of two slots that nothing is known of, the larger is the likelier to be a buffer.
        slots.sort_by_key(|&slot| (func.slots[slot].kind as u8, std::cmp::Reverse(func.slots[slot].size)));
        slots.extend(func.slots.keys().filter(|&slot| func.slots[slot].kind == SlotKind::Plain));
        for slot in slots {
            let address = self.slot_address(slot);
            // An over-aligned slot is reached through a pointer into its room.
            let room = if address.base.is_none() { address } else { self.realigned.last().expect("a room").1 };
            if let Anchor::Slot(room) = room.anchor {
                self.out.highest_slots.push(room);
            }
        }
    }

    pub(super) fn guard(&self) -> Option<weft_mach::Slot> {
        self.out.highest_slots.first().copied()
    }

    pub(super) fn set_guard(&mut self) {
        if let Some(guard) = self.guard() {
            let canary = self.compute(X::Mov, W64, &[CANARY.into()]);
            self.emit(X::Store, &[Mem::slot(guard).into(), canary.into()]);
            // No copy may stay in a register, from where it could leak.
            self.compute(X::Xor, W64, &[canary.into(), canary.into()]);
        }
    }

    /// Puts the return, and the report of a damaged guard, in blocks of their own, and gives both.
    pub(super) fn guarded_return(&mut self, end: Value) -> [Block; 2] {
        let frequency = self.out.blocks[self.block].frequency;
        let intact = self.separate_block(frequency, Exit::Return, |this, _| this.select_return(end));
        let damaged = self.guard_failure.unwrap_or_else(|| {
            self.separate_block(0.0, Exit::Unreachable, |this, _| {
                let callee = this.direct_callee(this.runtime.get("__stack_chk_fail"));
                this.emit(X::Call, &[callee, Operand::Clobbers(SYSTEM_V.caller_saved())]);
            })
        });
        self.guard_failure = Some(damaged);
        [intact, damaged]
    }

    pub(super) fn check_guard(&mut self, [intact, damaged]: [Block; 2]) -> Exit {
        let guard = Mem::slot(self.guard().expect("a protected function"));
        let found = self.compute(X::Mov, W64, &[guard.into()]);
        self.compute(X::Sub, W64, &[found.into(), CANARY.into()]);
        self.out.blocks[self.block].edges.extend([Edge::new(intact, 1.0), Edge::new(damaged, 0.0)]);
        Exit::Branch(Cc::E.into())
    }
}
