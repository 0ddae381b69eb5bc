//! The three places in the pipeline at which jumps are threaded, and how they differ.

use crate::limits::paths::{
    JOIN_DISTANCE, JOIN_DISTANCE_IN_LOOP, LATE_JOIN_DISTANCE, LATE_JOIN_DISTANCE_IN_LOOP, LATE_THREADING_ROUNDS,
    THREADING_ROUNDS,
};
use crate::paths::survey::Survey;
use weft_ir::{Block, Edge};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// In small functions: what is threaded once here need not be in every inlined copy.
    BeforeInlining,
    /// Keeps off loop headers, so that the loop passes find the loops as they were written.
    BeforeLoops,
    /// Also goes round back edges, which is what state machines need.
    AfterLoops,
}

impl Phase {
    pub fn rounds(self) -> usize {
        match self {
            Phase::BeforeInlining => 1,
            Phase::BeforeLoops => THREADING_ROUNDS,
            Phase::AfterLoops => LATE_THREADING_ROUNDS,
        }
    }

    /// How many dominators up from a branch a join is looked for.
    #[inline]
    pub fn join_distance(self, survey: &Survey<'_>, branch: Block) -> usize {
        match self {
            Phase::BeforeInlining => 1,
            Phase::BeforeLoops if survey.is_in_loop(branch) => JOIN_DISTANCE_IN_LOOP,
            Phase::BeforeLoops => JOIN_DISTANCE,
            Phase::AfterLoops if survey.is_in_loop(branch) => LATE_JOIN_DISTANCE_IN_LOOP,
            Phase::AfterLoops => LATE_JOIN_DISTANCE,
        }
    }

    /// After the loop passes, only what they may have changed is searched again.
    #[inline]
    pub fn searches(self, survey: &Survey<'_>, branch: Block) -> bool {
        self != Phase::AfterLoops || is_at_loop(survey, branch)
    }
}

/// Whether the block is in a loop, just after one, or at most two edges before one.
fn is_at_loop(survey: &Survey<'_>, block: Block) -> bool {
    let func = survey.func;
    let enters_loop = |&edge: &Edge| survey.is_in_loop(func.target(edge));
    let nears_loop = |edge: &Edge| enters_loop(edge) || func.outgoing(func.target(*edge)).iter().any(enters_loop);

    survey.is_in_loop(block)
        || func.outgoing(block).iter().any(nears_loop)
        || func.incoming(block).iter().any(|&edge| survey.is_in_loop(func.source(edge)))
}
