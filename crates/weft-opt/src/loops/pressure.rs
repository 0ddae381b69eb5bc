//! Register pressure: an estimate of the registers that a loop leaves free for values that would live throughout it.

use super::nest::Nest;
use crate::limits::loops::RARE_BLOCK_SHARE;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use weft_ir::{Frequencies, Function, Loop, Op, Type};
use weft_target::costs::RegisterCounts;

/// Serves all the loops of a function, one after another.
pub struct Pressure<'a> {
    nest: &'a Nest,
    frequencies: &'a Frequencies,
    /// The loop that `free` is for.
    current: Option<Loop>,
    /// Negative when some values are spilled already.
    free: RegisterCounts,
    /// By value: the last loop that has counted it.
    counted_in: Vec<PackedOption<Loop>>,
}

impl<'a> Pressure<'a> {
    pub fn new(nest: &'a Nest, frequencies: &'a Frequencies) -> Self {
        Pressure { nest, frequencies, current: None, free: RegisterCounts::default(), counted_in: Vec::new() }
    }

    /// Turns to a loop, unless it is the current one. Busy throughout are its parameters, and what it uses from outside.
    pub fn measure(&mut self, func: &Function, of: Loop) {
        if self.current.replace(of) == Some(of) {
            return;
        }
        self.counted_in.resize(func.value_count(), None.into());

        let costs = &func.target.costs;
        let mut busy = RegisterCounts::default();
        let mut count = |value| {
            if let Some(class) = (costs.register_class)(func.ty(value)) {
                *busy.of(class) += 1;
            }
        };

        let header = self.nest.loops.header(of);
        for &parameter in func.parameters(header) {
            count(parameter);
        }

        let least_frequency = RARE_BLOCK_SHARE * self.frequencies.of(header);
        let common = self.nest.loops.blocks(of).iter().filter(|&&block| self.frequencies.of(block) >= least_frequency);
        let mut has_calls = false;
        for value in common.flat_map(|&block| func.instructions(block)) {
            has_calls |= func.op(value) == Op::Call;
            for operand in func.operands(value) {
                let counted_in = std::mem::replace(&mut self.counted_in[operand.index()], of.into());
                if counted_in != of.into() && !func.is_constant(operand) && self.nest.is_outside(func, of, operand) {
                    count(operand);
                }
            }
        }

        let usable = if has_calls { costs.loop_registers_across_calls } else { (costs.loop_registers)(func.features) };
        self.free = RegisterCounts { general: usable.general - busy.general, vector: usable.vector - busy.vector };
    }

    /// Claims a register for the whole of the current loop, if one is free.
    pub fn take_register(&mut self, func: &Function, ty: Type) -> bool {
        let Some(class) = (func.target.costs.register_class)(ty) else { return false };
        let free = self.free.of(class);
        if *free <= 0 {
            return false;
        }
        *free -= 1;
        true
    }
}
