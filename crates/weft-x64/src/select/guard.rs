//! The stack protector: a copy of the thread's canary above the function's objects, checked before each return.

use weft_ir::{Block, Op, Value};
use weft_mach::{Anchor, Edge, Exit, Mem, Operand};

use super::context::Selector;
use crate::abi::CALLER_SAVED;
use crate::options::StackProtector;
use crate::table::Width::W64;
use crate::table::{Cc, Op as X};

/// Where the C library keeps the canary.
const CANARY: Mem = Mem::at(Anchor::Thread, 0x28);
/// A smaller object is not taken for a buffer.
const SMALLEST_BUFFER: u64 = 8;

impl Selector<'_> {
    /// Gives the function a guard, after all its other slots, if it needs one.
    pub(super) fn place_guard(&mut self) {
        let func = self.func;
        let has_buffer = || {
            func.slots.values().any(|slot| slot.size >= SMALLEST_BUFFER)
                || func.all_instructions().any(|value| func.op(value) == Op::Alloca)
        };
        let is_protected = match self.options.stack_protector {
            StackProtector::None => false,
            StackProtector::Buffers => self.facts.frame_escapes && has_buffer(),
            StackProtector::Strong => self.facts.frame_escapes,
            StackProtector::All => true,
        };
        if is_protected {
            func.slots.keys().for_each(|slot| _ = self.slot_address(slot));
            self.out.guard = Some(self.out.new_slot(8, 8));
        }
    }

    pub(super) fn set_guard(&mut self) {
        if let Some(guard) = self.out.guard {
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
                this.emit(X::Call, &[callee, Operand::Clobbers(CALLER_SAVED)]);
            })
        });
        self.guard_failure = Some(damaged);
        [intact, damaged]
    }

    pub(super) fn check_guard(&mut self, [intact, damaged]: [Block; 2]) -> Exit {
        let guard = Mem::slot(self.out.guard.expect("a protected function"));
        let found = self.compute(X::Mov, W64, &[guard.into()]);
        self.compute(X::Sub, W64, &[found.into(), CANARY.into()]);
        self.out.blocks[self.block].edges.extend([Edge::new(intact, 1.0), Edge::new(damaged, 0.0)]);
        Exit::Branch(Cc::E.into())
    }
}
