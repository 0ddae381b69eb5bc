//! What allocation decides, before it is turned into instructions.

use std::ops::Range;

use crate::mir::{Block, PReg, Reg};

/// A stack slot's worth of memory, shared by values that are never live at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Reg(PReg),
    Cell(Cell),
    /// Only a source: the definition of this floating value.
    Floating(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub to: Place,
    pub from: Place,
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// An instruction of the program, with the registers that its mentions now name.
    Step(u32),
    /// One instruction: never from one cell to another.
    Move(Move),
    /// With the bytes that must change places.
    Swap(PReg, PReg, u8),
    /// A store of a value that is leaving its register. It is dropped if the value is stored when defined.
    Spill(Reg, PReg),
}

/// The actions of one edge.
#[derive(Clone, Debug)]
pub struct EdgeActions {
    pub from: Block,
    pub edge: u32,
    pub actions: Range<usize>,
}

/// A function's actions in their final order, with no `Spill` left.
pub struct Schedule {
    pub actions: Vec<Action>,
    pub blocks: Vec<Range<usize>>,
    /// Only those that have any, ordered by block and edge.
    pub edges: Vec<EdgeActions>,
}

impl Schedule {
    pub fn edges_from(&self, block: Block) -> &[EdgeActions] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.from < block)..];
        &rest[..rest.partition_point(|edge| edge.from == block)]
    }
}
