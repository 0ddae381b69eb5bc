//! Assignment: one forward walk that gives every mention a register, following the plan where it can.
//!
//! It alone answers for the instructions' constraints. Where the plan is silent or cannot be kept, it takes a
//! register that will be left alone, or evicts the value whose next use is farthest. What it leaves unmatched
//! between the end of a block and the start of a join is mended on the edge.

mod block;
mod fixed;
mod record;
mod state;
mod step;

use cranelift_entity::EntityRef;
pub use record::{Held, Record};

use self::state::{Assigner, DEAD, ValueState};
use super::cells::Cells;
use super::liveness::Liveness;
use super::parallel::ParallelMoves;
use super::plan::Plan;
use super::prefix::Prefix;
use super::program::Program;
use crate::flow;
use crate::groups::Groups;
use crate::mir::{Code, PReg, Reg, RegSet};

/// Sets the `place` of every mention, and the opcode of each step that it commutes or folds a reload into.
pub fn assign(program: &mut Program<'_>, liveness: &Liveness, cells: &Cells, plan: &Plan, prefix: &Prefix) -> Record {
    let entries = plan.entries.iter().map(|&(block, value, reg)| (block.index(), (value, reg)));
    let entries = Groups::new(program.func.blocks.len(), entries);
    let mut dirty = vec![None; program.values.len()];
    let blocks = program.func.blocks.keys();
    let callee_saved = program.registers.callee_saved;
    let mut assigner = Assigner {
        liveness,
        cells,
        plan,
        record: Record {
            actions: Vec::with_capacity(program.steps.len() * 5 / 4),
            unsaved: plan.unsaved,
            ..Record::default()
        },
        values: program.values.keys().map(|_| ValueState { reg: None, home: None, next: DEAD, epoch: None }).collect(),
        next_uses: vec![DEAD; program.mentions.len()],
        holders: [Reg::NONE; PReg::LIMIT],
        held: RegSet::EMPTY,
        clean: RegSet::EMPTY,
        leftovers: RegSet::EMPTY,
        block: flow::entry(),
        deferred: RegSet::EMPTY,
        step: 0,
        locked: RegSet::EMPTY,
        killed: RegSet::EMPTY,
        moves: ParallelMoves::new(),
        probe: Code::default(),
        program,
    };
    for block in blocks {
        assigner.deferred = if prefix.contains(block) { callee_saved } else { RegSet::EMPTY };
        assigner.assign_block(block, &entries[block.index()], &mut dirty);
    }
    assigner.record
}
