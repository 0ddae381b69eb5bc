//! What a loop does to memory, and which of its instructions are sure to run: read once, asked many times.

use super::nest::Nest;
use crate::limits::loops::{ALIAS_QUESTIONS_BASE, ALIAS_QUESTIONS_PER_VALUE};
use crate::memory::{Aliases, Place};
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use weft_ir::{Class, Function, Loop, Value};

/// Serves all the loops of a function, one after another.
pub struct Effects {
    /// The loop that was read last.
    current: Option<Loop>,
    /// The loads and the effects, in the order of the blocks.
    pub accesses: Vec<Value>,
    /// The effects alone, in any order.
    pub writers: Vec<Value>,
    /// By value: the last loop in which it runs before the first iteration can stop or leave.
    certain_in: Vec<PackedOption<Loop>>,
    /// The alias questions left for the whole function.
    questions_left: usize,
}

impl Effects {
    pub fn new(func: &Function) -> Effects {
        Effects {
            current: None,
            accesses: Vec::new(),
            writers: Vec::new(),
            certain_in: Vec::new(),
            questions_left: ALIAS_QUESTIONS_BASE + ALIAS_QUESTIONS_PER_VALUE * func.value_count(),
        }
    }

    /// Turns to another loop. Each is read at most once.
    pub fn read(&mut self, func: &Function, nest: &Nest, aliases: &Aliases<'_>, of: Loop) {
        self.current = Some(of);
        self.accesses.clear();
        self.writers.clear();
        self.certain_in.resize(func.value_count(), None.into());

        let header = nest.loops.header(of);
        let last_certain = nest.last_block_before(func, nest.exits(func, of).chain(nest.back_edges(func, of)));
        let mut may_have_stopped = false;
        for &block in nest.loops.blocks(of) {
            // An inner cycle may never end.
            may_have_stopped |= nest.loops.of(block) != Some(of) || block != header && nest.loops.is_irreducible();
            let is_passed = nest.dominators.dominates(block, last_certain);

            for value in func.instructions(block) {
                if is_passed && !may_have_stopped {
                    self.certain_in[value.index()] = of.into();
                }
                match func.op(value).class() {
                    Class::Read => self.accesses.push(value),
                    Class::Effect => {
                        self.accesses.push(value);
                        self.writers.push(value);
                    }
                    Class::Division => {}
                    _ => continue,
                }
                may_have_stopped |= aliases.may_not_return(func, value);
            }
        }
    }

    /// Whether the instruction runs whenever the loop is entered.
    pub fn is_certain(&self, value: Value) -> bool {
        self.certain_in.get(value.index()).is_some_and(|certain_in| certain_in.expand() == self.current)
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

        // What writes one place usually writes the next too, so it is asked first from here on.
        if let Some(index) = culprit {
            self.writers.swap(0, index);
        }
        culprit.is_some()
    }
}
