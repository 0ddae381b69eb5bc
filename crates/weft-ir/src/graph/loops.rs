//! The forest of natural loops.
//!
//! A loop is a header and the blocks that reach one of its back edges without passing it. A cycle with
//! several entries is no loop here; [`Loops::is_irreducible`] tells that there is one. Inner loops are
//! found first and then skipped whole, so the cost is nearly linear however deeply they nest.

use super::dominators::Dominators;
use super::order::Graph;
use crate::entities::{Block, Loop};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    height: u32,
    /// Its blocks are `members[start..][..size]`, those of inner loops included.
    start: u32,
    size: u32,
}

pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: Vec<PackedOption<Loop>>,
    members: Vec<Block>,
    irreducible: bool,
}

impl Loops {
    pub fn new(graph: &impl Graph, dominators: &Dominators) -> Loops {
        let innermost = vec![None.into(); graph.block_count()];
        let mut forest = Loops { loops: PrimaryMap::new(), innermost, members: Vec::new(), irreducible: false };
        let mut pending = Vec::new();
        let mut outermost = Vec::new();
        for &header in dominators.order().iter().rev() {
            let position = dominators.order_index(header);
            for source in graph.predecessors(header) {
                if dominators.order_index(source) < position {
                    continue;
                }
                if dominators.dominates(header, source) {
                    pending.push(source);
                } else if dominators.is_reachable(source) {
                    forest.irreducible = true;
                }
            }
            if !pending.is_empty() {
                forest.discover(graph, dominators, header, &mut pending, &mut outermost);
            }
        }
        if !forest.loops.is_empty() {
            forest.lay_out(dominators);
        }
        forest
    }

    /// Walks back from the latches in `pending`. `outermost` is a union-find over the loops so far.
    fn discover(
        &mut self,
        graph: &impl Graph,
        dominators: &Dominators,
        header: Block,
        pending: &mut Vec<Block>,
        outermost: &mut Vec<Loop>,
    ) {
        let new = self.loops.push(LoopData { header, parent: None, depth: 1, height: 0, start: 0, size: 1 });
        outermost.push(new);
        self.innermost[header.index()] = new.into();
        while let Some(mut block) = pending.pop() {
            if let Some(mut inner) = self.of(block) {
                while outermost[inner.index()] != inner {
                    outermost[inner.index()] = outermost[outermost[inner.index()].index()];
                    inner = outermost[inner.index()];
                }
                if inner == new {
                    continue;
                }
                outermost[inner.index()] = new;
                self.loops[inner].parent = Some(new);
                self.loops[new].size += self.loops[inner].size;
                self.loops[new].height = self.loops[new].height.max(self.loops[inner].height + 1);
                block = self.header(inner);
            } else {
                self.innermost[block.index()] = new.into();
                self.loops[new].size += 1;
            }
            pending.extend(graph.predecessors(block).filter(|&source| dominators.is_reachable(source)));
        }
    }

    /// Gives each loop one stretch of `members`, with an inner loop's stretch where its header falls.
    fn lay_out(&mut self, dominators: &Dominators) {
        let mut next_free = vec![0; self.loops.len()];
        for &block in dominators.order() {
            let Some(home) = self.of(block) else { continue };
            if self.header(home) == block {
                let size = self.loops[home].size;
                if let Some(parent) = self.parent(home) {
                    self.loops[home].depth = self.loops[parent].depth + 1;
                    self.loops[home].start = next_free[parent.index()];
                    next_free[parent.index()] += size;
                } else {
                    self.loops[home].start = self.members.len() as u32;
                    self.members.resize(self.members.len() + size as usize, block);
                }
                next_free[home.index()] = self.loops[home].start;
            }
            self.members[next_free[home.index()] as usize] = block;
            next_free[home.index()] += 1;
        }
    }

    pub fn count(&self) -> usize {
        self.loops.len()
    }

    /// Every loop, each before the loop around it.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    pub fn is_irreducible(&self) -> bool {
        self.irreducible
    }

    /// The innermost loop around a block; none for a block made after the analysis.
    #[inline]
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block.index())?.expand()
    }

    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        self.loops[of].header
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.of(block).is_some_and(|home| self.header(home) == block)
    }

    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// How many loops are around the block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |home| self.loops[home].depth)
    }

    /// How deeply loops nest inside this one: 0 for an innermost loop.
    #[inline]
    pub fn height(&self, of: Loop) -> u32 {
        self.loops[of].height
    }

    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let outer = &self.loops[outer];
        self.of(block).is_some_and(|home| self.loops[home].start.wrapping_sub(outer.start) < outer.size)
    }

    /// The header first, and each block after its dominators; those of inner loops are included.
    #[inline]
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.members[self.loops[of].start as usize..][..self.loops[of].size as usize]
    }
}
