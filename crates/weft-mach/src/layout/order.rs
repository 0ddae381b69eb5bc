//! The order of blocks: which edges fall through.
//!
//! Edges are taken by falling frequency, each joining two chains if it leads from the end of one to the start of
//! another. A jump counts double, since falling through removes it altogether; that also turns a loop so that its
//! test comes last. Chains then keep the order of their earliest blocks, with the cold ones at the end. Measured chains are
//! sorted further, into tiers by their counts.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use weft_ir::Profile;

use crate::flow;
use crate::mir::{Block, Exit, Function};

const JUMP_WEIGHT: f32 = 2.0;
/// A chain is cold if it runs this seldom for each call.
const COLD_SHARE: f32 = 0.004;
/// A cold block is not put beside one that runs this many times more often, where it would split hot code.
const MOST_HEAT_RATIO: f32 = 100.0;
/// The counts in one tier are up to this many binary orders of magnitude apart.
const TIER_BITS: u32 = 5;

/// `rank` orders the blocks roughly as control flows.
pub fn order_blocks(func: &Function, rank: impl Fn(Block) -> usize) -> Vec<Block> {
    let cold = COLD_SHARE * func.blocks[flow::entry()].frequency;
    let mut candidates = Vec::with_capacity(func.blocks.len() * 2);
    for (from, data) in &func.blocks {
        let (edges, factor) = match data.exit {
            Exit::Jump | Exit::Unwind(_) => (&data.edges[..1], JUMP_WEIGHT),
            Exit::Branch(_) => (&data.edges[..], 1.0),
            _ => continue,
        };
        for edge in edges {
            let after = func.blocks[edge.to].frequency;
            // A branch that closes a loop is taken anyway, and costs no more for it.
            let closes_loop = matches!(data.exit, Exit::Branch(_))
                && rank(edge.to) <= rank(from)
                && edges.iter().any(|other| rank(other.to) > rank(from));
            let less = data.frequency.min(after);
            let more = data.frequency.max(after);
            let intrudes = match func.profile {
                Some(profile) => mixes_heats(profile, data.frequency, after),
                None => less < cold && more > less * MOST_HEAT_RATIO,
            };
            if !closes_loop && !intrudes {
                let weight = (data.frequency * edge.probability * factor).to_bits();
                candidates.push(((Reverse(weight), rank(edge.to) as u32, Reverse(rank(from) as u32)), from, edge.to));
            }
        }
    }
    candidates.sort_unstable_by_key(|candidate| candidate.0);

    let mut next: Vec<Option<Block>> = vec![None; func.blocks.len()];
    let mut is_head = vec![true; func.blocks.len()];
    // For the first or last block of a chain, the block at its other end.
    let mut other_end: Vec<Block> = func.blocks.keys().collect();
    for (_, from, to) in candidates {
        if next[from.index()].is_none() && is_head[to.index()] && other_end[from.index()] != to {
            let head = other_end[from.index()];
            let tail = other_end[to.index()];
            next[from.index()] = Some(to);
            is_head[to.index()] = false;
            other_end[head.index()] = tail;
            other_end[tail.index()] = head;
        }
    }

    let chain = |head: Block| std::iter::successors(Some(head), |block| next[block.index()]);
    let mut heads: Vec<Block> = func.blocks.keys().filter(|block| is_head[block.index()]).collect();
    match func.profile {
        Some(profile) => {
            let greatest = func.blocks.values().map(|data| data.frequency).fold(0.0, f32::max);
            heads.sort_by_cached_key(|&head| {
                let frequency = chain(head).map(|block| func.blocks[block].frequency).fold(0.0, f32::max);
                let tier = if head == flow::entry() { 0 } else { tier(profile, frequency, greatest) };
                (tier, chain(head).map(&rank).min())
            });
        }
        None => heads.sort_by_cached_key(|&head| {
            (chain(head).all(|block| func.blocks[block].frequency < cold), chain(head).map(&rank).min())
        }),
    }
    heads.into_iter().flat_map(chain).collect()
}

/// The hottest tier is 0, and what training never reached comes last.
fn tier(profile: Profile, frequency: f32, greatest: f32) -> u32 {
    if profile.reaches(frequency) { ((greatest / frequency) as u64).max(1).ilog2() / TIER_BITS } else { u32::MAX }
}

/// Whether falling from a block of one measured frequency into one of another would put cold code among hot.
fn mixes_heats(profile: Profile, before: f32, after: f32) -> bool {
    profile.reaches(before) != profile.reaches(after) || before > after * MOST_HEAT_RATIO
}
