//! What assignment leaves behind: each block's actions, and the registers at its two ends.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::allocate::action::Action;
use crate::mir::{Block, PReg, Reg, RegSet};

/// A value in a register. A live value that is in none is in its cell.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub value: Reg,
    pub reg: PReg,
    /// Its cell holds it too, or it is floating.
    pub clean: bool,
}

#[derive(Clone, Debug)]
pub struct BlockRecord {
    pub actions: Range<usize>,
    /// Empty unless several edges lead to the block.
    pub entry: Range<usize>,
    pub exit: Range<usize>,
}

#[derive(Default)]
pub struct Record {
    pub actions: Vec<Action>,
    pub held: Vec<Held>,
    pub blocks: Vec<BlockRecord>,
    /// Callee-saved registers that no value was given.
    pub unsaved: RegSet,
}

impl Record {
    pub fn actions(&self, block: Block) -> &[Action] {
        &self.actions[self.blocks[block.index()].actions.clone()]
    }

    pub fn entry(&self, block: Block) -> &[Held] {
        &self.held[self.blocks[block.index()].entry.clone()]
    }

    pub fn exit(&self, block: Block) -> &[Held] {
        &self.held[self.blocks[block.index()].exit.clone()]
    }
}
