//! The slots whose lifetimes end with the open scopes, so that others may then have their room.

use weft_ir::{CodeFlags, Op, Value};

use crate::lower::code::Code;

#[derive(Default)]
pub struct Lifetimes {
    /// Those of the innermost scope last.
    slots: Vec<Value>,
}

impl Lifetimes {
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn begin(&mut self, slot: Value) {
        self.slots.push(slot);
    }

    /// Ends all but the first `kept`.
    pub fn end(&mut self, code: &mut Code<'_>, kept: usize) {
        for slot in self.slots.drain(kept..) {
            if code.is_reachable() && !code.code_options.has(CodeFlags::NO_SLOT_REUSE) {
                code.statement(Op::EndLifetime, &[slot]);
            }
        }
    }
}
