//! The blocks between the two ends of a path, and where each can lead.

use rustc_hash::FxHashMap;
use weft_ir::{Block, Edge, Loop};

use crate::study::Study;

pub struct Goal<'g> {
    /// It dominates the target.
    pub start: Block,
    pub target: Block,
    /// Whether taking an edge mends the fault.
    pub mends: &'g dyn Fn(Edge) -> bool,
    /// The blocks that hold what mends it.
    pub menders: &'g [Block],
    pub rigour: Rigour,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigour {
    Usual,
    /// Allows only one fork, and no guard that is merely unrelated to it.
    Strict,
}

impl Goal<'_> {
    pub fn is_strict(&self) -> bool {
        self.rigour == Rigour::Strict
    }
}

/// Where all the ways from a block to the target meet again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    At(Block),
    /// Some way misses the target.
    Never,
    /// It leads only back to the head of a loop that the path passes by.
    GoesRound,
}

#[derive(Clone, Copy)]
struct Node {
    /// The target can be reached from it with the fault unmended.
    is_open: bool,
    meeting: Meeting,
    visits: u8,
}

pub struct Region {
    nodes: FxHashMap<Block, Node>,
    /// The preorder numbers of the menders in the region, ascending.
    menders: Vec<u32>,
}

impl Region {
    pub fn new(study: &mut Study<'_>, goal: &Goal<'_>) -> Option<Region> {
        let func = study.func;
        let dominators = study.dominators;
        let fresh = Node { is_open: true, meeting: Meeting::Never, visits: 0 };
        let mut region = Region { nodes: [(goal.target, fresh)].into_iter().collect(), menders: Vec::new() };
        let mut blocks = vec![goal.target];
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            next += 1;
            study.spend(func.incoming(block).len())?;
            for &edge in func.incoming(block).iter().filter(|_| block != goal.start) {
                let source = func.source(edge);
                if dominators.dominates(goal.start, source)
                    && !begins_next_trip(study, goal, edge)
                    && region.nodes.insert(source, fresh).is_none()
                {
                    blocks.push(source);
                }
            }
        }
        blocks[1..].sort_unstable_by_key(|&block| std::cmp::Reverse(dominators.order_index(block)));
        for &block in &blocks[1..] {
            let is_open = func.outgoing(block).iter().any(|&edge| region.is_open(study, goal, edge));
            let meeting = region.meeting_after(study, goal, block)?;
            region.nodes.insert(block, Node { is_open, meeting, visits: 0 });
        }
        let inside = goal.menders.iter().filter(|block| region.nodes.contains_key(block));
        region.menders = inside.map(|&block| dominators.preorder_index(block)).collect();
        region.menders.sort_unstable();
        Some(region)
    }

    fn meeting_after(&self, study: &mut Study<'_>, goal: &Goal<'_>, block: Block) -> Option<Meeting> {
        let func = study.func;
        let dominators = study.dominators;
        let mut meeting = Meeting::GoesRound;
        for &edge in func.outgoing(block) {
            let mut other = match self.nodes.get(&func.target(edge)) {
                _ if begins_next_trip(study, goal, edge) => return Some(Meeting::Never),
                None => return Some(Meeting::Never),
                Some(node) if study.retreats(edge) || node.meeting == Meeting::GoesRound => continue,
                Some(_) => Meeting::At(func.target(edge)),
            };
            while let (Meeting::At(one), Meeting::At(two)) = (meeting, other)
                && one != two
            {
                study.spend(1)?;
                if dominators.order_index(one) < dominators.order_index(two) {
                    meeting = self.nodes[&one].meeting;
                } else {
                    other = self.nodes[&two].meeting;
                }
            }
            if meeting == Meeting::Never || other == Meeting::Never {
                return Some(Meeting::Never);
            }
            meeting = other;
        }
        Some(meeting)
    }

    /// Whether a faulty path can go on along an edge.
    pub fn is_open(&self, study: &Study<'_>, goal: &Goal<'_>, edge: Edge) -> bool {
        !study.retreats(edge)
            && !(goal.mends)(edge)
            && self.nodes.get(&study.func.target(edge)).is_some_and(|node| node.is_open)
    }

    /// Whether the way that a block's branch goes may decide if the target is reached.
    pub fn is_guard(&self, block: Block) -> bool {
        self.nodes[&block].meeting == Meeting::Never
    }

    /// Whether an edge leads toward the target, and surely or possibly mends the fault on the way.
    pub fn leads_to_mender(&self, study: &Study<'_>, goal: &Goal<'_>, edge: Edge) -> bool {
        let dominators = study.dominators;
        let block = study.func.target(edge);
        let Some(node) = self.nodes.get(&block).filter(|_| !study.retreats(edge)) else { return false };
        let first = dominators.preorder_index(block);
        let below = self.menders[self.menders.partition_point(|&mender| mender < first)..].first();
        let dominates_mender = below.is_some_and(|&mender| mender < first + dominators.subtree(block).len() as u32);
        (goal.mends)(edge)
            || (!node.is_open && node.meeting != Meeting::GoesRound)
            || (dominates_mender && study.only_entrance(block).is_some())
    }

    /// Counts a visit, and gives how many there have been.
    pub fn visit(&mut self, block: Block) -> u8 {
        let node = self.nodes.get_mut(&block).expect("a path stays in its region");
        node.visits = node.visits.saturating_add(1);
        node.visits
    }
}

/// Whether an edge goes back to the head of a loop around the target, or into a cycle that is no loop.
fn begins_next_trip(study: &Study<'_>, goal: &Goal<'_>, edge: Edge) -> bool {
    study.retreats(edge)
        && loop_headed_by(study, study.func.target(edge)).is_none_or(|it| study.loops.contains(it, goal.target))
}

pub fn loop_headed_by(study: &Study<'_>, block: Block) -> Option<Loop> {
    study.loops.of(block).filter(|_| study.loops.is_header(block))
}
