//! How often each value is used, kept roughly right during the walk. It decides what pays, never what is right.

use crate::analyses::UseCounts;
use crate::limits::scalar::RELEASED_OPERAND_DEPTH;
use cranelift_entity::EntityRef;
use weft_ir::{Function, Value};

pub struct Uses {
    counts: UseCounts,
}

impl Uses {
    pub fn new(counts: UseCounts) -> Uses {
        Uses { counts }
    }

    #[inline]
    pub fn of(&self, value: Value) -> u32 {
        self.counts.get(value.index()).copied().unwrap_or(0)
    }

    pub fn add(&mut self, value: Value, count: u32) {
        if value.index() >= self.counts.len() {
            self.counts.resize(value.index() + 1, 0);
        }
        self.counts[value.index()] = self.counts[value.index()].saturating_add(count);
    }

    pub fn add_operands(&mut self, operands: &[Value]) {
        for &operand in operands {
            self.add(operand, 1);
        }
    }

    /// Takes back the uses that a vanishing instruction made, and those of arithmetic that it alone used.
    pub fn release_operands(&mut self, func: &Function, value: Value) {
        self.release_within(func, value, RELEASED_OPERAND_DEPTH);
    }

    fn release_within(&mut self, func: &Function, value: Value, depth: u32) {
        for operand in func.operands(value) {
            let Some(count @ 1..) = self.counts.get_mut(operand.index()) else { continue };
            *count -= 1;
            if *count == 0 && depth > 0 && func.op(operand).is_arithmetic() {
                self.release_within(func, operand, depth - 1);
            }
        }
    }
}
