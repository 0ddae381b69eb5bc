//! What the walk carries from one instruction to the next, and the edits that keep it up to date.

use super::numbering::{Accesses, Numbering};
use super::uses::Uses;
use crate::context::Context;
use crate::limits::scalar::REWRITES_PER_INSTRUCTION;
use crate::memory::{Aliases, Versions};
use cranelift_entity::EntityRef;
use std::cell::Cell;
use weft_ir::{Block, Dominators, Function, Instruction, Position, Value};

/// A block that only one side of a branch leads to.
#[derive(Clone, Copy)]
pub struct Guarded {
    pub block: Block,
    /// What the branch's condition is there.
    pub truth: bool,
}

pub struct Simplifier<'a, 'cx> {
    pub func: &'a mut Function,
    pub cx: &'a mut Context<'cx>,
    pub dominators: &'a Dominators,
    pub aliases: Aliases<'cx>,
    pub versions: Versions,
    pub numbering: Numbering,
    pub accesses: Accesses,
    pub uses: Uses,
    /// By condition: the last block that was entered by a branch on it.
    guards: Vec<Option<Guarded>>,
    /// The pointer through which the last fill has written.
    pub last_filled: Option<Value>,
    pub block: Block,
    /// The instruction at hand; new ones go before it.
    pub current: Value,
    /// How many more rules may fire for it.
    pub rewrites_left: u32,
    /// Whether a rule has asked about more than its expression, such as a count of uses. No fingerprint covers that.
    pub has_looked_around: Cell<bool>,
}

impl<'a, 'cx> Simplifier<'a, 'cx> {
    pub fn new(func: &'a mut Function, cx: &'a mut Context<'cx>, dominators: &'a Dominators) -> Self {
        cx.settled.cover(func.value_count());
        Simplifier {
            aliases: cx.analyses.aliases(func),
            versions: cx.analyses.versions(func),
            numbering: Numbering::new(func),
            accesses: Accesses::new(func),
            uses: Uses::new(cx.analyses.use_counts(func).to_vec()),
            guards: vec![None; func.value_count()],
            last_filled: None,
            block: func.entry(),
            current: func.end_of(func.entry()),
            rewrites_left: 0,
            has_looked_around: Cell::new(false),
            func,
            cx,
            dominators,
        }
    }

    pub fn allow_rewrites(&mut self) {
        self.rewrites_left = REWRITES_PER_INSTRUCTION;
    }

    pub fn replace(&mut self, value: Value, with: Value) {
        self.uses.add(with, self.uses.of(value));
        self.uses.release_operands(self.func, value);
        self.func.replace(value, with);
    }

    pub fn remove(&mut self, value: Value) {
        self.uses.release_operands(self.func, value);
        self.func.remove(value);
    }

    pub fn rewrite(&mut self, value: Value, instruction: Instruction, operands: &[Value]) {
        self.uses.add_operands(operands);
        self.uses.release_operands(self.func, value);
        self.func.rewrite(value, instruction, operands);
    }

    /// Adds an instruction, as it is, before the one at hand.
    pub fn insert(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        self.uses.add_operands(operands);
        let location = self.func.location(self.current);
        self.func.insert(Position::Before(self.current), instruction, operands, location)
    }

    /// Notes what an `i1` is in the block at hand and in those that it dominates.
    #[inline]
    pub fn assume(&mut self, condition: Value, truth: bool) {
        if condition.index() >= self.guards.len() {
            self.guards.resize(condition.index() + 1, None);
        }
        self.guards[condition.index()] = Some(Guarded { block: self.block, truth });
    }

    /// What a constant, or a dominating branch, says of an `i1`.
    #[inline]
    pub fn truth(&self, condition: Value) -> Option<bool> {
        match self.guards.get(condition.index()) {
            Some(Some(guarded)) if self.dominators.dominates(guarded.block, self.block) => Some(guarded.truth),
            _ => self.func.as_bits(condition).map(|bits| bits != 0),
        }
    }
}
