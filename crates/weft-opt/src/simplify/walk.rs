//! The walk itself.

use super::blocks::{drop_needless_parameters, tidy_blocks};
use super::state::Simplifier;
use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Dominators, Function, Op, Test, Value};

pub fn simplify(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let start = func.revision();
    let mut dominators = cx.analyses.dominators(func);
    if func.remaining_block_count() != dominators.order().len() {
        func.keep_only_reached(|block| dominators.is_reachable(block));
    }

    let before_walk = func.revision();
    walk(func, cx, &dominators);

    let walked = Changed::between(before_walk, func.revision());
    if walked == Changed::Graph {
        func.remove_unreachable_blocks();
        if is_irreducible(func, &dominators) {
            dominators = cx.analyses.dominators(func);
        }
    }
    // The walk has examined every parameter, so only its own edits can have made one needless.
    if walked.is_something() {
        drop_needless_parameters(func, cx, &dominators);
    }
    tidy_blocks(func, cx, &dominators);
    func.note_all_blocks_reachable();
    Changed::between(start, func.revision())
}

fn walk(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators) {
    let mut simplifier = Simplifier::new(func, cx, dominators);
    for &block in dominators.preorder() {
        if simplifier.func.is_removed(block) {
            continue;
        }
        if is_cut_off(simplifier.func, dominators, block) {
            // Deleting its edges now lets the joins below see fewer arguments.
            for &below in dominators.subtree(block) {
                simplifier.func.remove_block(below);
            }
        } else {
            simplifier.visit_block(block);
        }
    }

    let steps = simplifier.versions.steps;
    cx.count("steps over memory versions", steps);
}

/// Whether only edges from within the block's own subtree still lead to it.
#[inline]
fn is_cut_off(func: &Function, dominators: &Dominators, block: Block) -> bool {
    for &edge in func.incoming(block) {
        if !dominators.dominates(block, func.source(edge)) {
            return false;
        }
    }
    block != func.entry()
}

/// Only then can deleting edges make a block the header of a loop that the old order does not show.
fn is_irreducible(func: &Function, dominators: &Dominators) -> bool {
    for block in func.blocks() {
        for &edge in func.outgoing(block) {
            let target = func.target(edge);
            let retreats = dominators.order_index(target) <= dominators.order_index(block);
            if retreats && !dominators.dominates(target, block) {
                return true;
            }
        }
    }
    false
}

impl Simplifier<'_, '_> {
    #[inline]
    fn visit_block(&mut self, block: Block) {
        self.block = block;
        if block != self.func.entry() && !self.func.parameters(block).is_empty() {
            self.parameters();
        }
        self.learn_from_entry();

        let mut next = self.func.first(block);
        while let Some(value) = next {
            self.current = value;
            next = self.func.next(value);
            match self.func.op(value) {
                Op::Load => self.load(value),
                Op::Store => self.store(value),
                Op::MemCopy | Op::MemMove | Op::MemSet => self.block_operation(value),
                Op::Call => {
                    self.call(value);
                    // What follows a call that never returns is gone.
                    next = next.filter(|&next| self.func.block_of(next).is_some());
                }
                Op::IsConstant | Op::Expect => self.hint(value),
                Op::Check => self.check(value),
                Op::Branch => self.branch(value),
                Op::Switch => self.switch(value),
                Op::EndTry => self.end_try(),
                op if op.is_arithmetic() => self.computation(value),
                _ => {}
            }
        }
    }

    fn check(&mut self, check: Value) {
        let subject = self.func.operand(check, 1);
        let never_fails = self.truth(subject) == Some(false) || self.func.op(subject) == Op::Undef;
        if never_fails && self.func.check(check).test == Test::Condition && self.cx.spend("checks proved needless") {
            self.cx.remark(self.func.location(check), || "a check cannot fail".into());
            self.remove(check);
        }
    }

    /// A hint about a constant has its answer already.
    fn hint(&mut self, hint: Value) {
        let subject = self.func.operand(hint, 0);
        if self.func.op(subject).is_literal() && self.cx.spend("hints on constants") {
            let answer = if self.func.op(hint) == Op::IsConstant { self.func.bool(true) } else { subject };
            self.replace(hint, answer);
        }
    }
}
