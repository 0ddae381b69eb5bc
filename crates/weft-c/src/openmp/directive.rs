//! A directive, while the statement that belongs to it is being read.

use weft_base::Loc;

use super::clauses::{Clauses, Variable};
use super::vocabulary::Construct;
use crate::tree::ExprId;
use crate::types::LocalId;

pub struct Directive {
    /// The outermost first.
    pub constructs: Vec<Construct>,
    pub clauses: Clauses,
    pub loc: Loc,
    /// Known from the first construct on that has a loop.
    pub nest: Option<LoopNest>,
}

impl Directive {
    /// The construct that makes the private copies. Those around it only pass the originals on.
    pub fn owner(&self) -> Construct {
        let makes_copies = |construct: &&Construct| match construct {
            Construct::Master | Construct::Masked => false,
            Construct::Simd => self.constructs.iter().all(|it| matches!(it, Construct::Target | Construct::Simd)),
            _ => true,
        };
        *self.constructs.iter().rfind(makes_copies).unwrap_or(&self.constructs[0])
    }

    /// Whether the threads wait for each other at the end of a construct that shares out work.
    pub fn ends_in_barrier(&self) -> bool {
        !self.clauses.has("nowait") && !self.constructs.contains(&Construct::Parallel)
    }
}

/// The loops of a directive. Their iterations are numbered from zero, in `unsigned long`.
#[derive(Clone)]
pub struct LoopNest {
    /// The outermost first.
    pub loops: Vec<CanonicalLoop>,
    /// How many of them are numbered as one, and shared out. The others are there for `ordered(n)`.
    pub collapsed: usize,
    pub trip_count: ExprId,
    /// The iterations that are left to the constructs further in.
    pub share: Iterations,
    /// How many braces stand between the headers.
    pub open_braces: usize,
}

/// From `first` up to just before `end`.
#[derive(Clone, Copy)]
pub struct Iterations {
    pub first: ExprId,
    pub end: ExprId,
}

/// A loop whose trip count is known before it starts. All the expressions have been evaluated.
#[derive(Clone, Copy)]
pub struct CanonicalLoop {
    pub original: Variable,
    pub is_declared_in_header: bool,
    /// The private copy that counts.
    pub counter: Option<LocalId>,
    pub start: ExprId,
    pub counts_up: bool,
    /// The size of a step, in an unsigned type of at least 64 bits.
    pub stride: ExprId,
    pub trip_count: ExprId,
    pub loc: Loc,
}
