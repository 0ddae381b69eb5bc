//! The blocks before a branch through which its outcome may be known, and what each edge into them brings.
//!
//! A region lies within one iteration of the branch's loop, counted from the branch round to the branch. So it has no
//! cycle, and one pass over its edges in order carries any fact through it.

use weft_ir::{Block, Edge, Function};

/// Some members of a region, by their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Members {
    bits: u64,
}

impl Members {
    pub const CAPACITY: usize = u64::BITS as usize;
    pub const ALL: Members = Members { bits: u64::MAX };

    pub fn contains(self, member: usize) -> bool {
        (self.bits >> member) & 1 != 0
    }

    pub fn insert(&mut self, member: usize) {
        self.bits |= 1 << member;
    }

    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        let end = (u64::BITS - self.bits.leading_zeros()) as usize;
        (0..end).filter(move |&member| self.contains(member))
    }
}

/// What an edge tells of the branch's outcome.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    Outcome(bool),
    /// Whatever is known in this member, its source.
    From(usize),
    Nothing,
}

/// An edge into a member.
#[derive(Clone, Copy)]
pub struct Inflow {
    pub edge: Edge,
    pub to: usize,
    pub brings: Knowledge,
}

/// The number of the member that ends in the branch. The search begins there, so it is the lowest.
pub const BRANCH: usize = usize::MIN;

#[derive(Default)]
pub struct Region {
    /// By member.
    pub blocks: Vec<Block>,
    /// Those into a member come before those from it.
    pub inflows: Vec<Inflow>,
}

impl Region {
    /// The edge that the branch takes for an outcome.
    pub fn edge_for(&self, func: &Function, outcome: bool) -> Edge {
        func.outgoing(self.blocks[BRANCH])[if outcome { 0 } else { 1 }]
    }

    /// A member that is always reached with the same knowledge needs no copy, so its edges bring that themselves.
    pub fn settle_uniform_members(&mut self) {
        let with_true = self.reached_with(Knowledge::Outcome(true), Members::ALL);
        let with_false = self.reached_with(Knowledge::Outcome(false), Members::ALL);
        let with_nothing = self.reached_with(Knowledge::Nothing, Members::ALL);

        for inflow in &mut self.inflows {
            let Knowledge::From(from) = inflow.brings else { continue };
            inflow.brings = match (with_true.contains(from), with_false.contains(from), with_nothing.contains(from)) {
                (true, false, false) => Knowledge::Outcome(true),
                (false, true, false) => Knowledge::Outcome(false),
                (false, false, _) => Knowledge::Nothing,
                _ => continue,
            };
        }
    }

    /// Those of the allowed members that lie on a way from an edge with this outcome to the branch.
    pub fn carrying(&self, outcome: bool, allowed: Members) -> Members {
        let reached = self.reached_with(Knowledge::Outcome(outcome), allowed);
        let mut carrying = Members::default();
        if !reached.contains(BRANCH) {
            return carrying;
        }

        carrying.insert(BRANCH);
        for inflow in self.inflows.iter().rev() {
            if let Knowledge::From(from) = inflow.brings
                && carrying.contains(inflow.to)
                && reached.contains(from)
            {
                carrying.insert(from);
            }
        }
        carrying
    }

    /// The members that a run may reach with this knowledge, if it passes only the allowed ones.
    fn reached_with(&self, knowledge: Knowledge, allowed: Members) -> Members {
        let mut reached = Members::default();
        for inflow in &self.inflows {
            let arrives = match inflow.brings {
                Knowledge::From(from) => reached.contains(from),
                brought => brought == knowledge,
            };
            if arrives && allowed.contains(inflow.to) {
                reached.insert(inflow.to);
            }
        }
        reached
    }
}
