//! The walk itself.

use super::blocks::tidy_blocks;
use super::state::Simplifier;
use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Dominators, Function, Op};

pub fn simplify(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let start = func.revision();
    let dominators = cx.analyses.dominators(func);
    if func.blocks().count() != dominators.order().len() {
        func.remove_unreachable_blocks();
    }
    let mut simplifier = Simplifier::new(func, cx, &dominators);
    for &block in dominators.preorder() {
        if !simplifier.func.is_removed(block) {
            simplifier.visit(block);
        }
    }
    let (changed, steps) = (simplifier.changed, simplifier.versions.steps);
    cx.count("steps over memory versions", steps);
    if changed {
        func.remove_unreachable_blocks();
    }
    let dominators =
        if changed && is_irreducible(func, &dominators) { cx.analyses.dominators(func) } else { dominators };
    tidy_blocks(func, cx, &dominators);
    Changed::between(start, func.revision())
}

/// Only then can deleting edges make a block the header of a loop that the old order does not show.
fn is_irreducible(func: &Function, dominators: &Dominators) -> bool {
    func.blocks().any(|block| {
        let mut targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
        targets
            .any(|to| dominators.order_index(to) <= dominators.order_index(block) && !dominators.dominates(to, block))
    })
}

impl Simplifier<'_, '_> {
    fn visit(&mut self, block: Block) {
        let (func, dominators) = (&mut *self.func, self.dominators);
        if block != func.entry()
            && func.incoming(block).iter().all(|&edge| dominators.dominates(block, func.source(edge)))
        {
            // Deleting its edges now lets the joins below see fewer arguments.
            dominators.subtree(block).iter().for_each(|&below| func.remove_block(below));
            return;
        }
        self.block = block;
        if block != self.func.entry() {
            self.parameters();
            self.learn_from_entry();
        }
        let mut next = self.func.first(block);
        while let Some(value) = next {
            (self.current, next) = (value, self.func.next(value));
            match self.func.op(value) {
                op if op.is_arithmetic() => self.arithmetic(value),
                Op::Load => self.load(value),
                Op::Store => self.store(value),
                Op::MemCopy | Op::MemMove | Op::MemSet => self.block_operation(value),
                Op::Call => {
                    self.call(value);
                    next = next.filter(|&next| self.func.block_of(next).is_some());
                }
                Op::IsConstant | Op::Expect if self.func.op(self.func.operand(value, 0)).is_literal() => {
                    let is_test = self.func.op(value) == Op::IsConstant;
                    let known = if is_test { self.func.bool(true) } else { self.func.operand(value, 0) };
                    if self.spend("hints on constants") {
                        self.replace(value, known);
                    }
                }
                op if op.is_terminator() => self.terminator(value),
                _ => {}
            }
        }
    }
}
