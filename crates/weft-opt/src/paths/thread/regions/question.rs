//! The condition of a branch, as it reads in some block before the branch.

use crate::paths::survey::{condition_of, is_parameter_of};
use weft_ir::{Block, Edge, Function, Op, Value};
use weft_range::{Effort, PathSolver};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Comparison {
        op: Op,
        left: Value,
        right: Value,
    },
    /// Any other truth value.
    Truth(Value),
}

impl Question {
    /// What the block's branch asks. None if it ends in anything else.
    #[inline]
    pub fn of(func: &Function, block: Block) -> Option<Question> {
        let end = func.end_of(block);
        if func.op(end) != Op::Branch {
            return None;
        }

        let condition = func.operand(end, 0);
        let op = func.op(condition);
        if op.is_int_comparison() || op.is_float_comparison() {
            let (left, right) = func.operand_pair(condition);
            Some(Question::Comparison { op, left, right })
        } else {
            Some(Question::Truth(condition))
        }
    }

    /// The values that it is about. A truth value is named twice.
    #[inline]
    pub fn subjects(self) -> [Value; 2] {
        match self {
            Question::Comparison { left, right, .. } => [left, right],
            Question::Truth(value) => [value, value],
        }
    }

    /// Whether the question, which is asked at the end of the block, can be asked at its top too.
    #[inline]
    pub fn passes_through(self, func: &Function, block: Block) -> bool {
        self.subjects().into_iter().all(|subject| match func.op(subject) {
            Op::Param => true,
            // `undef` is another number at each use.
            Op::Undef => false,
            _ => func.block_of(subject) != Some(block),
        })
    }

    /// The same question at the end of the edge's source: each parameter of the target becomes its argument.
    pub fn before(self, func: &Function, edge: Edge) -> Question {
        let target = func.target(edge);
        let translate =
            |value| if is_parameter_of(func, value, target) { func.argument_for(edge, value) } else { value };
        match self {
            Question::Comparison { op, left, right } => {
                Question::Comparison { op, left: translate(left), right: translate(right) }
            }
            Question::Truth(value) => Question::Truth(translate(value)),
        }
    }

    /// Whether the block's branch or switch tests one of the subjects.
    pub fn is_touched_by(self, func: &Function, block: Block) -> bool {
        let Some(condition) = condition_of(func, block) else { return false };
        let is_subject = |value| self.subjects().contains(&value) && !func.is_constant(value);
        is_subject(condition) || func.op(condition).is_int_comparison() && func.operands(condition).any(is_subject)
    }

    /// Whether ranges might answer: it compares integers or pointers, and not one fresh from memory or from a call with
    /// a constant.
    pub fn suits_ranges(self, func: &Function) -> bool {
        let Question::Comparison { op, left, right } = self else { return false };
        let is_opaque = |value| func.is_constant(value) || matches!(func.op(value), Op::Load | Op::Call);
        op.is_int_comparison() && !(is_opaque(left) && is_opaque(right))
    }

    /// The answer at the top of the edge's target, for a run that comes along the edge.
    pub fn answer(self, solver: &mut PathSolver<'_>, edge: Edge, effort: Effort) -> Option<bool> {
        solver.enter(edge);
        match self {
            Question::Comparison { op, left, right } => solver.compare_with(effort, op, left, right),
            Question::Truth(value) => solver.constant(value, effort).map(|bits| bits != 0),
        }
    }
}
