//! Branches whose way is known: from a constant, or from a dominating branch on the same condition.
//!
//! ```text
//! b0: br %c, b1, b3                b0: br %c, b1, b3
//! b1: br %c, b2, b3          =>    b1: jump b2
//! ```

use super::state::Simplifier;
use weft_ir::{Edge, Function, Instruction, Level, Op, Value};

#[inline]
pub fn leads_the_same_way(func: &Function, one: Edge, other: Edge) -> bool {
    func.target(one) == func.target(other) && func.arguments(one).eq(func.arguments(other))
}

/// The `%c` of `xor %c, true`.
#[inline]
fn negated_operand(func: &Function, condition: Value) -> Option<Value> {
    if func.op(condition) != Op::Xor {
        return None;
    }
    let (opposite, mask) = func.operand_pair(condition);
    (func.as_bits(mask) == Some(1)).then_some(opposite)
}

impl Simplifier<'_, '_> {
    /// Remembers the way that the branch into this block went.
    #[inline]
    pub fn learn_from_entry(&mut self) {
        let &[edge] = self.func.incoming(self.block) else { return };
        let source = self.func.source(edge);
        let end = self.func.end_of(source);
        if self.func.op(end) == Op::Branch {
            self.assume(self.func.operand(end, 0), edge == self.func.outgoing(source)[0]);
        }
    }

    /// Makes the block's terminator a jump along this edge.
    pub fn take(&mut self, edge: Edge) {
        if !self.cx.spend("decided branches") {
            return;
        }
        self.func.replace_branch_with_jump(edge);
        if self.cx.options.level == Level::Og {
            // A debugger still stops at the test's line.
            let jump = self.func.end_of(self.block);
            self.func.rewrite(jump, self.func.instruction(jump).with_aux(Instruction::STOP), &[]);
        }
    }

    #[inline]
    pub fn branch(&mut self, end: Value) {
        let &[if_true, if_false] = self.func.outgoing(self.block) else { unreachable!("a branch has two edges") };
        let condition = self.func.operand(end, 0);

        if let Some(truth) = self.truth(condition) {
            self.take(if truth { if_true } else { if_false });
        } else if self.func.op(condition) == Op::Undef || leads_the_same_way(self.func, if_true, if_false) {
            self.take(if_false);
        } else if let Some(opposite) = negated_operand(self.func, condition)
            && self.cx.spend("negated branches")
        {
            self.rewrite(end, self.func.instruction(end), &[opposite]);
            self.func.swap_branch_edges(self.block);
        }
    }
}
