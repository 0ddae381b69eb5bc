//! What a branch tests, and what is known once one of its edges has been taken.

use crate::domain::Interval;
use crate::infer::{Comparison, Term};
use weft_ir::Edge;

/// A condition, in a form that can be set against another.
#[derive(Clone, Copy)]
pub enum Test {
    Always(bool),
    /// A comparison with a constant. A truth value that is no comparison lies in the interval from 1 to 1.
    Within {
        subject: Term,
        interval: Interval,
    },
    /// Any other comparison of integers or pointers.
    Relation(Comparison),
}

impl Test {
    #[inline]
    pub fn negated(self) -> Test {
        match self {
            Test::Always(truth) => Test::Always(!truth),
            Test::Within { subject, interval } => match interval.complement() {
                Some(interval) => Test::Within { subject, interval },
                None => Test::Always(false),
            },
            Test::Relation(comparison) => Test::Relation(Comparison { truth: !comparison.truth, ..comparison }),
        }
    }
}

/// An edge of a branch or a switch that was taken, on the path or on every way to it.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub edge: Edge,
    /// The step that the edge leads to, or 0 if it lies above the path.
    pub step: u32,
    /// The operand of the branch or the switch.
    pub operand: Term,
    /// The value of a branch's operand. None for a switch.
    pub truth: Option<bool>,
    /// What holds on the edge.
    pub test: Test,
}
