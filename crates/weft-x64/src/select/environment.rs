//! The operations that save and restore the processor's state: `set_jump` and its kin, and the float environment.
//!
//! The buffer of a jump is GCC's: the frame pointer, the address at which to go on, the shadow stack pointer under
//! `-fcf-protection`, and the stack pointer. A jump restores these and no other register.

use weft_ir::{CodeFlags, Value};
use weft_mach::{Mem, Operand};

use super::context::Selector;
use super::x87::Step;
use crate::abi::{ALLOCATABLE, SYSTEM_V};
use crate::table::Op as X;
use crate::table::Width::{W32, W64};
use crate::table::registers::{RBP, RSP};

const SAVED_FRAME: i32 = 0;
/// [`X::SetJump`] writes this one.
const SAVED_TARGET: i32 = 8;
const SAVED_SHADOW_STACK: i32 = 16;

/// The places in a held float environment: SSE's control word, the same with every trap masked, and the x87's state.
const SSE_CONTROL: i32 = 0;
const MASKED_SSE_CONTROL: i32 = 4;
const X87_ENVIRONMENT: i32 = 8;
const SSE_TRAP_MASKS: i64 = 0x1f80;

impl Selector<'_> {
    fn has_shadow_stack(&self) -> bool {
        self.func.code_options.has(CodeFlags::CF_PROTECTION)
    }

    fn saved_stack_offset(&self) -> i32 {
        if self.has_shadow_stack() { SAVED_SHADOW_STACK + 8 } else { SAVED_SHADOW_STACK }
    }

    pub(super) fn select_set_jump(&mut self, value: Value) {
        let buffer = self.reg(self.func.operand(value, 0));
        let word = |offset| Operand::Mem(Mem::based(buffer, offset));
        self.out.frame_pointer = true;
        self.emit(X::Store, &[word(SAVED_FRAME), RBP.into()]);
        self.emit(X::Store, &[word(self.saved_stack_offset()), RSP.into()]);
        if self.has_shadow_stack() {
            let shadow_stack = self.compute(X::ReadShadowStack, W64, &[]);
            self.emit(X::Store, &[word(SAVED_SHADOW_STACK), shadow_stack.into()]);
        }

        self.x87_step(Step::Empty);
        self.define(value, X::SetJump, &[buffer.into(), Operand::Clobbers(ALLOCATABLE)]);
    }

    pub(super) fn select_long_jump(&mut self, value: Value) {
        let buffer = self.reg(self.func.operand(value, 0));
        let word = |offset| Operand::Mem(Mem::based(buffer, offset));
        self.x87_step(Step::Empty);
        if self.has_shadow_stack() {
            let shadow_stack = self.compute(X::Mov, W64, &[word(SAVED_SHADOW_STACK)]);
            self.emit(X::PopShadowStack, &[shadow_stack.into()]);
        }

        let offsets = [SAVED_TARGET, SAVED_FRAME, self.saved_stack_offset()];
        let saved = offsets.map(|offset| self.compute(X::Mov, W64, &[word(offset)]).into());
        self.emit(X::LongJump, &saved);
    }

    /// The prologue saves whatever an instruction destroys.
    pub(super) fn select_save_registers(&mut self) {
        self.emit(X::Clobber, &[Operand::Clobbers(SYSTEM_V.callee_saved)]);
    }

    pub(super) fn select_hold_float_exceptions(&mut self, value: Value) {
        let pointer = self.reg(self.func.operand(value, 0));
        let place = |offset| Operand::Mem(Mem::based(pointer, offset));
        self.emit(X::Stmxcsr, &[place(SSE_CONTROL)]);
        self.emit(X::Stmxcsr, &[place(MASKED_SSE_CONTROL)]);
        self.emit(X::Or.in_memory(W32), &[place(MASKED_SSE_CONTROL), Operand::Imm(SSE_TRAP_MASKS)]);
        self.emit(X::Ldmxcsr, &[place(MASKED_SSE_CONTROL)]);
        // Storing it also masks every trap.
        self.move_x87_environment(value, X::X87StoreEnvironment, place(X87_ENVIRONMENT));
    }

    pub(super) fn select_restore_float_environment(&mut self, value: Value) {
        let pointer = self.reg(self.func.operand(value, 0));
        let place = |offset| Operand::Mem(Mem::based(pointer, offset));
        self.emit(X::Ldmxcsr, &[place(SSE_CONTROL)]);
        self.move_x87_environment(value, X::X87LoadEnvironment, place(X87_ENVIRONMENT));
    }

    /// Only floats wider than 64 bits involve the x87: libgcc raises some exceptions of `f128` there too.
    fn move_x87_environment(&mut self, value: Value, op: X, place: Operand) {
        if self.func.aux(value) > 64 {
            // The environment says which of its registers are in use, so none may be.
            self.x87_step(Step::Empty);
            self.emit(op, &[place]);
        }
    }
}
