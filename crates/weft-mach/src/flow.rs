//! The control-flow graph of a machine function: its order, its predecessors, and where the flags are live.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use weft_ir::Graph;

use crate::groups::Groups;
use crate::mir::{Block, BlockData, Edge, Exit, Function, InstFlags, Target};

/// Estimates are kept above these, so that ratios of them mean something.
const LEAST_FREQUENCY: f32 = 1e-6;
const LEAST_PROBABILITY: f32 = 1e-5;
const GREATEST_FREQUENCY: f32 = 1e15;

pub(crate) fn entry() -> Block {
    Block::new(0)
}

/// An edge, seen from the block it leads to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub from: Block,
    /// Its position among the edges of `from`.
    pub edge: u32,
    pub probability: f32,
    pub frequency: f32,
}

pub(crate) struct Arrivals(Groups<Arrival>);

impl Arrivals {
    pub fn new(func: &Function) -> Arrivals {
        let mut pairs = Vec::with_capacity(func.blocks.len() * 2);
        for (from, data) in &func.blocks {
            for (edge, &Edge { to, probability, .. }) in (0..).zip(&data.edges) {
                pairs.push((to.index(), Arrival { from, edge, probability, frequency: data.frequency * probability }));
            }
        }
        Arrivals(Groups::new(func.blocks.len(), pairs.iter().copied()))
    }

    /// In the order of the blocks they come from.
    #[inline]
    pub fn at(&self, block: Block) -> &[Arrival] {
        &self.0[block.index()]
    }

    /// Whether an edge leads back to the block, given that blocks are numbered by [`renumber`].
    pub fn closes_cycle(&self, block: Block) -> bool {
        self.at(block).last().is_some_and(|arrival| arrival.from >= block)
    }
}

/// A function as the IR's graph analyses want it.
pub(crate) struct FlowGraph<'a>(pub &'a Function, pub &'a Arrivals);

impl Graph for FlowGraph<'_> {
    fn block_count(&self) -> usize {
        self.0.blocks.len()
    }

    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.0.blocks[block].edges.iter().map(|edge| edge.to)
    }

    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.1.at(block).iter().map(|arrival| arrival.from)
    }

    fn probabilities(&self, block: Block) -> impl Iterator<Item = f32> {
        self.0.blocks[block].edges.iter().map(|edge| edge.probability)
    }
}

/// Drops unreachable blocks and numbers the rest in reverse postorder, the likelier side of a branch first.
pub(crate) fn renumber(func: &mut Function) {
    let order = likely_first_order(func);
    // A label that no jump reaches needs some address, and the entry's will do.
    let mut renamed = vec![entry(); func.blocks.len()];
    for (position, block) in order.iter().enumerate() {
        renamed[block.index()] = Block::new(position);
    }
    let mut old = std::mem::replace(&mut func.blocks, PrimaryMap::with_capacity(order.len()));
    for &block in &order {
        let mut data = std::mem::take(&mut old[block]);
        data.frequency = data.frequency.clamp(LEAST_FREQUENCY, GREATEST_FREQUENCY);
        for edge in &mut data.edges {
            edge.to = renamed[edge.to.index()];
            edge.probability = edge.probability.max(LEAST_PROBABILITY);
        }
        func.blocks.push(data);
    }
    let named = func.tables.values_mut().flatten().chain(func.labels.iter_mut().map(|(_, block)| block));
    for block in named {
        *block = renamed[block.index()];
    }
}

fn likely_first_order(func: &Function) -> Vec<Block> {
    let mut seen = vec![false; func.blocks.len()];
    let mut order = Vec::with_capacity(func.blocks.len());
    let mut stack = vec![(entry(), func.blocks[entry()].edges.len())];
    seen[0] = true;
    while let Some((block, left)) = stack.last_mut() {
        if *left == 0 {
            order.push(*block);
            stack.pop();
            continue;
        }
        *left -= 1;
        // What is visited last comes first.
        let next = match &func.blocks[*block].edges[..] {
            [first, second] if second.probability > first.probability => [second.to, first.to][*left],
            edges => edges[*left].to,
        };
        if !std::mem::replace(&mut seen[next.index()], true) {
            stack.push((next, func.blocks[next].edges.len()));
        }
    }
    order.reverse();
    order
}

/// Sends edges of `block` elsewhere, and its table with them. `new_target` gets an edge's position.
pub(crate) fn retarget(func: &mut Function, block: Block, mut new_target: impl FnMut(usize, Block) -> Block) {
    let data = &mut func.blocks[block];
    let mut moved = FxHashMap::default();
    for (position, edge) in data.edges.iter_mut().enumerate() {
        let to = new_target(position, edge.to);
        if to != edge.to && matches!(data.exit, Exit::Table(_)) {
            moved.insert(edge.to, to);
        }
        edge.to = to;
    }
    if let Exit::Table(table) = data.exit
        && !moved.is_empty()
    {
        for target in func.tables[table].iter_mut() {
            *target = *moved.get(target).unwrap_or(target);
        }
    }
}

/// Makes an empty block that jumps to `to`.
pub(crate) fn new_forwarder(func: &mut Function, to: Block, frequency: f32) -> Block {
    let edges = std::iter::once(Edge::new(to, 1.0)).collect();
    func.blocks.push(BlockData { exit: Exit::Jump, edges, frequency, ..BlockData::default() })
}

/// The ends of blocks at which something later relies on the flags.
pub(crate) struct LiveFlags {
    at_start: Vec<bool>,
    at_end: Vec<bool>,
}

impl LiveFlags {
    /// Flags live along only a few edges in a row, so the sweeps are few.
    pub fn new(func: &Function, target: &dyn Target) -> LiveFlags {
        let touch = InstFlags::READS_FLAGS | InstFlags::WRITES_FLAGS;
        let mut at_start = vec![false; func.blocks.len()];
        let leaves_live = |at_start: &[bool], data: &BlockData| {
            matches!(data.exit, Exit::Branch(_)) || data.edges.iter().any(|edge| at_start[edge.to.index()])
        };
        let mut transparent = Vec::new();
        for block in func.blocks.keys().rev() {
            let mut flags = func.insts(block).iter().map(|inst| target.flags(inst.opcode));
            match flags.find(|flags| flags.intersects(touch)) {
                Some(first) => at_start[block.index()] = first.contains(InstFlags::READS_FLAGS),
                None => transparent.push(block),
            }
        }
        loop {
            let before = transparent.len();
            transparent.retain(|&block| {
                at_start[block.index()] = leaves_live(&at_start, &func.blocks[block]);
                !at_start[block.index()]
            });
            if transparent.len() == before {
                let at_end = func.blocks.values().map(|data| leaves_live(&at_start, data)).collect();
                return LiveFlags { at_start, at_end };
            }
        }
    }

    pub fn at_start(&self, block: Block) -> bool {
        self.at_start[block.index()]
    }

    pub fn at_end(&self, block: Block) -> bool {
        self.at_end[block.index()]
    }

    /// Whether they are live before an instruction with these properties.
    pub fn before(inst: InstFlags, live_after: bool) -> bool {
        inst.contains(InstFlags::READS_FLAGS) || live_after && !inst.contains(InstFlags::WRITES_FLAGS)
    }
}
