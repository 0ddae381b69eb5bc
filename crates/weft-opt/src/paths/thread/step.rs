//! The steps that a thread is made of, and the code that each one copies.

use crate::limits::paths::{LEAP_BLOCKS, UNCOPYABLE};
use crate::paths::survey::Survey;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function};

/// How a path leaves one block for the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Along an edge; the source might have gone another way, so its copy keeps the branch.
    Along(Edge),
    /// Along the one edge that the path so far allows. The source's copy loses its branch.
    Decided(Edge),
    /// By any way from a join's immediate dominator to the join. All blocks in between are copied.
    Leap { from: Block, to: Block },
}

pub type Region = SmallVec<[Block; LEAP_BLOCKS]>;

impl Step {
    pub fn source(self, func: &Function) -> Block {
        match self {
            Step::Along(edge) | Step::Decided(edge) => func.source(edge),
            Step::Leap { from, .. } => from,
        }
    }

    pub fn copy_size(self, survey: &Survey<'_>) -> u32 {
        let block = self.source(survey.func);
        match self {
            Step::Along(_) => survey.size(block),
            Step::Decided(_) => survey.size(block).saturating_sub(survey.test_cost(block).size),
            Step::Leap { from, to } => match region(survey, from, to) {
                Some(region) => survey.size(block) + region.iter().map(|&inner| survey.size(inner)).sum::<u32>(),
                None => UNCOPYABLE,
            },
        }
    }
}

/// The blocks strictly between the ends of a leap, if they are few and hold no loop.
pub fn region(survey: &Survey<'_>, from: Block, to: Block) -> Option<Region> {
    let func = survey.func;
    let mut region = Region::new();
    let mut block = to;
    for searched in 0.. {
        if survey.loops().is_header(block) || func.incoming(block).len() > 2 * LEAP_BLOCKS {
            return None;
        }
        for &edge in func.incoming(block) {
            let source = func.source(edge);
            if source == from || region.contains(&source) {
                continue;
            }
            if source == to || region.len() == LEAP_BLOCKS {
                return None;
            }
            region.push(source);
        }

        let Some(&next) = region.get(searched) else { break };
        block = next;
    }
    Some(region)
}
