//! What a loop does to memory, and how many registers it keeps busy: read once, asked many times.

use super::nest::Nest;
use crate::memory::{Aliases, Place};
use cranelift_entity::EntityRef;
use weft_ir::{Class, Frequencies, Function, Loop, Op, Type, Value};

/// Registers that may hold values throughout a loop, after some are set aside for temporaries: without
/// calls and with them, for integers and for floats.
const FREE_REGISTERS: [[i32; 2]; 2] = [[12, 12], [6, 0]];
/// A block that runs in a smaller share of the rounds has no claim on registers.
pub const RARE: f32 = 0.1;

pub struct Body {
    /// The loads and the effects, in the order of the blocks.
    pub accesses: Vec<Value>,
    pub writers: Vec<Value>,
    /// For integers and for floats; negative when some values are spilled already.
    free_registers: [i32; 2],
    /// By value: the last loop that counted it as live throughout.
    counted: Vec<Option<Loop>>,
    /// By value: the last loop in which every round runs it before it can stop or leave.
    certain: Vec<u32>,
    stamp: u32,
    /// The alias questions left for the whole function.
    questions_left: usize,
}

fn bank(ty: Type) -> usize {
    usize::from(!ty.is_int_or_ptr())
}

impl Body {
    pub fn new(func: &Function) -> Body {
        Body {
            accesses: Vec::new(),
            writers: Vec::new(),
            free_registers: [0; 2],
            counted: Vec::new(),
            certain: Vec::new(),
            stamp: 0,
            questions_left: 10_000 + 16 * func.value_count(),
        }
    }

    /// Reads the loop's accesses, and which instructions are certain to run.
    pub fn read(&mut self, func: &Function, nest: &Nest, aliases: &Aliases<'_>, of: Loop) {
        self.stamp += 1;
        self.accesses.clear();
        self.writers.clear();
        self.certain.resize(func.value_count(), 0);
        let (header, last_certain) = (nest.loops.header(of), nest.last_certain_block(func, of));
        let mut may_have_stopped = false;
        for &block in nest.loops.blocks(of) {
            // An inner cycle may never end.
            may_have_stopped |= nest.loops.of(block) != Some(of) || block != header && nest.loops.is_irreducible();
            let is_passed = nest.dominators.dominates(block, last_certain);
            for value in func.instructions(block) {
                if is_passed && !may_have_stopped {
                    self.certain[value.index()] = self.stamp;
                }
                let class = func.op(value).class();
                if matches!(class, Class::Read | Class::Effect | Class::Division) {
                    may_have_stopped |= aliases.may_not_return(func, value);
                    self.accesses.extend((class != Class::Division).then_some(value));
                    self.writers.extend((class == Class::Effect).then_some(value));
                }
            }
        }
    }

    /// Estimates the registers that are busy throughout: the loop's parameters, and what it uses from outside.
    pub fn count_registers(&mut self, func: &Function, nest: &Nest, frequencies: &Frequencies, of: Loop) {
        self.counted.resize(func.value_count(), None);
        let (header, mut busy, mut calls) = (nest.loops.header(of), [0; 2], false);
        func.parameters(header).iter().for_each(|&parameter| busy[bank(func.ty(parameter))] += 1);
        let common = nest.loops.blocks(of).iter().filter(|&&it| frequencies.of(it) >= RARE * frequencies.of(header));
        for value in common.flat_map(|&block| func.instructions(block)) {
            calls |= func.op(value) == Op::Call;
            for operand in func.operands(value).filter(|&it| !func.is_constant(it)) {
                let is_new = self.counted[operand.index()].replace(of) != Some(of);
                busy[bank(func.ty(operand))] += i32::from(is_new && nest.is_outside(func, of, operand));
            }
        }
        self.free_registers = [0, 1].map(|bank| FREE_REGISTERS[usize::from(calls)][bank] - busy[bank]);
    }

    /// Whether the instruction runs whenever the loop is entered.
    pub fn is_certain(&self, value: Value) -> bool {
        self.certain.get(value.index()) == Some(&self.stamp)
    }

    /// Claims a register for the whole loop, if one is free.
    pub fn take_register(&mut self, ty: Type) -> bool {
        let free = &mut self.free_registers[bank(ty)];
        let had_one = *free > 0 && ty != Type::F80;
        *free -= i32::from(had_one);
        had_one
    }

    /// Pays for questions about aliases; false once the function has asked too many.
    pub fn afford(&mut self, questions: usize) -> bool {
        self.questions_left = self.questions_left.saturating_sub(questions);
        self.questions_left > 0
    }

    /// For a place whose address does not change in the loop.
    pub fn may_write(&mut self, func: &Function, aliases: &Aliases<'_>, place: &Place) -> bool {
        if !self.afford(1) {
            return true;
        }
        let culprit = self.writers.iter().position(|&writer| aliases.may_write(func, writer, place));
        self.afford(culprit.unwrap_or(self.writers.len()));
        // What writes one place usually writes the next too.
        culprit.inspect(|&index| self.writers.swap(0, index)).is_some()
    }
}
