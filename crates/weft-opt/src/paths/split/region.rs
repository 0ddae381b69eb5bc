//! The code that a split copies: all the ways from a join to a block that it dominates.

use crate::limits::paths::{PATH_SIZE, SPLIT_REGION_BLOCKS, UNCOPYABLE};
use crate::paths::survey::Survey;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Op};

/// Only the join has edges from outside, so what holds on the way into the join holds throughout.
#[derive(Clone)]
pub struct Region {
    /// In reverse postorder. The join is the first, and the block with the use is the last.
    blocks: SmallVec<[Block; SPLIT_REGION_BLOCKS]>,
}

/// Why the way to a use is not copied.
#[derive(Clone, Copy)]
pub enum Refusal {
    TooLarge,
    HasLoop,
    Uncopyable,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Refusal::TooLarge => "too much code lies between the join and the use",
            Refusal::HasLoop => "a loop lies between the join and the use",
            Refusal::Uncopyable => "the code after the join may not be copied",
        }
    }
}

impl Region {
    pub fn between(survey: &Survey<'_>, join: Block, last: Block) -> Result<Region, Refusal> {
        let func = survey.func;
        if survey.size(last) >= UNCOPYABLE {
            return Err(Refusal::Uncopyable);
        }

        // The join dominates the last block, so every way back from there ends at the join.
        let mut blocks: SmallVec<[Block; SPLIT_REGION_BLOCKS]> = smallvec![last];
        let mut size = 0;
        let mut visited = 0;
        while let Some(&block) = blocks.get(visited) {
            visited += 1;
            if block == join {
                continue;
            }
            if survey.loops().is_header(block) {
                return Err(Refusal::HasLoop);
            }

            for &edge in func.incoming(block) {
                let source = func.source(edge);
                if blocks.contains(&source) || !survey.dominators.is_reachable(source) {
                    continue;
                }
                let ends_plainly = matches!(func.op(func.end_of(source)), Op::Jump | Op::Branch | Op::Switch);
                if !ends_plainly || survey.size(source) >= UNCOPYABLE {
                    return Err(Refusal::Uncopyable);
                }
                size += survey.size(source);
                if size > PATH_SIZE || blocks.len() == SPLIT_REGION_BLOCKS {
                    return Err(Refusal::TooLarge);
                }
                blocks.push(source);
            }
        }

        // Only an irreducible cycle, which has no header, can put another block last.
        blocks.sort_unstable_by_key(|&block| survey.dominators.order_index(block));
        if blocks.last() == Some(&last) { Ok(Region { blocks }) } else { Err(Refusal::HasLoop) }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn join(&self) -> Block {
        self.blocks[0]
    }

    pub fn last_block(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }
}
