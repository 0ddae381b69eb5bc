//! What the walk carries from one instruction to the next.

use super::numbering::{Accesses, Numbering};
use crate::context::Context;
use crate::memory::{Aliases, Versions};
use cranelift_entity::EntityRef;
use weft_ir::{Block, Dominators, Function, Instruction, Position, Value};

/// Bounds the rewriting of one instruction, should the rules ever go round in a circle.
const MOST_REWRITES: u32 = 24;

pub struct Simplifier<'a, 'cx> {
    pub func: &'a mut Function,
    pub cx: &'a mut Context<'cx>,
    pub dominators: &'a Dominators,
    pub aliases: Aliases<'cx>,
    pub versions: Versions,
    pub numbering: Numbering,
    pub accesses: Accesses,
    /// By condition: the last block that was entered by a branch on it, and which way that went.
    pub conditions: Vec<Option<(Block, bool)>>,
    /// Kept roughly right, for judging what pays.
    uses: Vec<u32>,
    pub block: Block,
    /// The instruction at hand; new ones go before it.
    pub current: Value,
    /// How many more rules may fire for it.
    pub rewrites_left: u32,
    pub changed: bool,
}

impl<'a, 'cx> Simplifier<'a, 'cx> {
    pub fn new(func: &'a mut Function, cx: &'a mut Context<'cx>, dominators: &'a Dominators) -> Self {
        let uses = cx.analyses.use_counts(func).to_vec();
        Simplifier {
            aliases: cx.analyses.aliases(func),
            versions: Versions::new(func, dominators),
            numbering: Numbering::new(func),
            accesses: Accesses::new(func),
            conditions: vec![None; func.value_count()],
            uses,
            block: func.entry(),
            current: func.end_of(func.entry()),
            rewrites_left: 0,
            changed: false,
            func,
            cx,
            dominators,
        }
    }

    #[inline]
    pub fn spend(&mut self, kind: &'static str) -> bool {
        let granted = self.cx.spend(kind);
        self.changed |= granted;
        granted
    }

    pub fn allow_rewrites(&mut self) {
        self.rewrites_left = MOST_REWRITES;
    }

    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses.get(value.index()).copied().unwrap_or(0)
    }

    fn add_uses(&mut self, value: Value, count: u32) {
        if value.index() >= self.uses.len() {
            self.uses.resize(self.func.value_count() + 16, 0);
        }
        self.uses[value.index()] = self.uses[value.index()].saturating_add(count);
    }

    /// Takes back the uses that a vanishing instruction made, and those of arithmetic that it alone used.
    fn release_operands(&mut self, value: Value, depth: u32) {
        let count = self.func.operands(value).len();
        for index in 0..count {
            let operand = self.func.operand(value, index);
            if let Some(count @ 1..) = self.uses.get_mut(operand.index()) {
                *count -= 1;
                if *count == 0 && depth > 0 && self.func.op(operand).is_arithmetic() {
                    self.release_operands(operand, depth - 1);
                }
            }
        }
    }

    pub fn replace(&mut self, value: Value, with: Value) {
        self.add_uses(with, self.uses(value));
        self.release_operands(value, 2);
        self.func.replace(value, with);
    }

    pub fn remove(&mut self, value: Value) {
        self.release_operands(value, 2);
        self.func.remove(value);
    }

    pub fn rewrite(&mut self, value: Value, instruction: Instruction, operands: &[Value]) {
        operands.iter().for_each(|&operand| self.add_uses(operand, 1));
        self.release_operands(value, 2);
        self.func.rewrite(value, instruction, operands);
    }

    /// Adds an instruction, as it is, before the one at hand.
    pub fn insert(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        operands.iter().for_each(|&operand| self.add_uses(operand, 1));
        self.func.insert(Position::Before(self.current), instruction, operands, self.func.location(self.current))
    }

    /// What a constant, or a dominating branch, says of an `i1`.
    #[inline]
    pub fn truth(&self, condition: Value) -> Option<bool> {
        match self.conditions.get(condition.index()) {
            Some(&Some((block, truth))) if self.dominators.dominates(block, self.block) => Some(truth),
            _ => self.func.as_bits(condition).map(|bits| bits != 0),
        }
    }
}
