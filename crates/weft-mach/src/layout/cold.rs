//! Hot and cold partitioning: the blocks that training never reached leave the function's section, so that the code
//! which runs takes fewer pages and lines of the cache.
//!
//! Some blocks stay however cold they are:
//!
//! | Block | Why |
//! |---|---|
//! | With a call that may unwind to a cleanup, or a landing pad | Its table counts from the function's start |
//! | With a label whose address is taken | Programs subtract such addresses |
//! | With assembly text, or following one that has some | The text may name its section, or jump only a short way |

use cranelift_entity::EntityRef;

use crate::mir::{Block, Exit, Function, Operand};

/// Fewer instructions are not worth longer branches and a second unwind entry.
const FEWEST_MOVED: usize = 3;

/// The blocks in order.
pub struct Parts {
    pub hot: Vec<Block>,
    pub cold: Vec<Block>,
}

pub fn partition(func: &Function, order: Vec<Block>) -> Parts {
    let Some(profile) = func.profile.filter(|_| func.may_have_cold_part) else {
        return Parts { hot: order, cold: Vec::new() };
    };

    let must_stay = blocks_that_must_stay(func);
    let moves = |block: &Block| !must_stay[block.index()] && !profile.reaches(func.blocks[*block].frequency);
    let moved: usize = order.iter().copied().filter(moves).map(|block| func.insts(block).len()).sum();
    if moved < FEWEST_MOVED {
        return Parts { hot: order, cold: Vec::new() };
    }

    let (cold, hot) = order.into_iter().partition(moves);
    Parts { hot, cold }
}

fn blocks_that_must_stay(func: &Function) -> Vec<bool> {
    let mut must_stay = vec![false; func.blocks.len()];
    must_stay[0] = true;
    for &(_, block) in &func.labels {
        must_stay[block.index()] = true;
    }

    for (block, data) in &func.blocks {
        if let Exit::Unwind(_) = data.exit {
            must_stay[block.index()] = true;
            must_stay[data.edges[1].to.index()] = true;
        }
        if has_assembly(func, block) {
            must_stay[block.index()] = true;
            for edge in &data.edges {
                must_stay[edge.to.index()] = true;
            }
        }
    }
    must_stay
}

fn has_assembly(func: &Function, block: Block) -> bool {
    let mut first_operands = func.insts(block).iter().map(|&inst| func.code.operands(inst).first());
    !func.templates.is_empty() && first_operands.any(|operand| matches!(operand, Some(Operand::Template(_))))
}
