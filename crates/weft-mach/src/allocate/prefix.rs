//! The blocks that run before any call on the way to an early return.
//!
//! If they keep off callee-saved registers and the stack, shrink-wrapping can leave them without a frame. Assignment
//! therefore lets values stay where they arrived until these blocks are left.

use cranelift_entity::EntityRef;

use super::liveness::Liveness;
use super::program::Program;
use crate::flow;
use crate::mir::{Block, Class, Exit, InstFlags};

/// A longer prefix is likely to need the callee-saved registers itself.
const MOST_STEPS: u32 = 96;
/// How many steps a shared return block may have and still be copied for the early path.
const MOST_RETURN_STEPS: u32 = 5;
const LEAST_EARLY_SHARE: f32 = 0.04;
/// Registers left for the short-lived values of a block.
const WORKING_REGISTERS: u32 = 2;

pub struct Prefix(Vec<bool>);

impl Prefix {
    pub fn none() -> Prefix {
        Prefix(Vec::new())
    }

    pub fn new(program: &Program<'_>, liveness: &Liveness) -> Prefix {
        let func = &program.func;
        let framed = framed_blocks(program, liveness);
        if func.frame_pointer || framed[0] || !framed.contains(&true) {
            return Prefix::none();
        }
        let steps = |block| program.exit_step(block) - program.first_step(block);
        let is_short_return = |block| {
            func.blocks[block].exit == Exit::Return && steps(block) <= MOST_RETURN_STEPS && !calls(program, block)
        };
        let mut early = 0.0;
        let mut pending = Vec::new();
        for (block, data) in func.blocks.iter().filter(|(block, _)| !framed[block.index()]) {
            let leaving = data.edges.iter().filter(|edge| framed[edge.to.index()] && is_short_return(edge.to));
            let share = if data.exit == Exit::Return { 1.0 } else { leaving.map(|edge| edge.probability).sum() };
            if share > 0.0 {
                early += share * data.frequency;
                pending.push(block);
            }
        }
        let mut members = vec![false; framed.len()];
        let mut size = 0;
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut members[block.index()], true) {
                size += steps(block);
                pending.extend(program.arrivals.at(block).iter().map(|arrival| arrival.from));
            }
        }
        let pays = size <= MOST_STEPS && early >= LEAST_EARLY_SHARE * program.frequency(flow::entry());
        if pays { Prefix(members) } else { Prefix::none() }
    }

    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.0.get(block.index()).is_some_and(|&member| member)
    }
}

fn calls(program: &Program<'_>, block: Block) -> bool {
    let steps = &program.steps[program.first_step(block) as usize..program.exit_step(block) as usize];
    steps.iter().any(|step| step.flags.contains(InstFlags::CALL))
}

/// The blocks that call or are crowded, and all that follow them.
fn framed_blocks(program: &Program<'_>, liveness: &Liveness) -> Vec<bool> {
    let volatile = (program.registers.all(Class::General) - program.registers.callee_saved).len();
    let crowded = |block| {
        let general = liveness.live_out(block).iter().filter(|&&value| program.values[value].class == Class::General);
        general.count() as u32 + WORKING_REGISTERS > volatile
    };
    let mut framed = vec![false; program.func.blocks.len()];
    let mut pending: Vec<Block> =
        program.func.blocks.keys().filter(|&block| calls(program, block) || crowded(block)).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut framed[block.index()], true) {
            pending.extend(program.func.blocks[block].edges.iter().map(|edge| edge.to));
        }
    }
    framed
}
