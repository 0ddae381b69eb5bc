//! Whether a region's copies would give a cycle a second way in.
//!
//! Such a cycle is no natural loop, so its blocks would not count as hot when registers are assigned. The test draws the
//! graph that the copies would make of their loop. Cost: the size of that loop.

use super::profit::Version;
use super::region::{BRANCH, Knowledge, Region};
use crate::paths::survey::Survey;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Dominators, Edge, Function, Graph, Loop, Loops};

pub fn makes_irreducible(survey: &Survey<'_>, home: Loop, region: &Region, versions: [Version; 2]) -> bool {
    let func = survey.func;
    let loops = survey.loops();
    let mut drawing = Drawing { func, region, numbers: FxHashMap::default(), sketch: Sketch::default() };

    let outside = drawing.sketch.add_node();
    for &block in loops.blocks(home) {
        drawing.add(Node { block, remembers: None });
    }
    for Version { outcome, members, .. } in versions {
        for member in members.iter() {
            drawing.add(Node { block: region.blocks[member], remembers: Some(outcome) });
        }
    }

    for &edge in func.incoming(loops.header(home)).iter().filter(|&&edge| !survey.is_back_edge(edge)) {
        drawing.draw(outside, edge, None);
    }
    for &block in loops.blocks(home) {
        drawing.draw_edges(Node { block, remembers: None });
    }
    for Version { outcome, members, .. } in versions {
        for member in members.iter() {
            drawing.draw_edges(Node { block: region.blocks[member], remembers: Some(outcome) });
        }
    }

    let sketch = drawing.sketch;
    Loops::new(&sketch, &Dominators::new(&sketch)).is_irreducible()
}

/// A block of the loop, or its copy for an outcome.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    block: Block,
    remembers: Option<bool>,
}

struct Drawing<'a> {
    func: &'a Function,
    region: &'a Region,
    numbers: FxHashMap<Node, Block>,
    sketch: Sketch,
}

impl Drawing<'_> {
    fn add(&mut self, node: Node) {
        self.numbers.insert(node, self.sketch.add_node());
    }

    fn draw_edges(&mut self, node: Node) {
        let from = self.numbers[&node];
        match node.remembers {
            Some(outcome) if node.block == self.region.blocks[BRANCH] => {
                self.draw(from, self.region.edge_for(self.func, outcome), node.remembers);
            }
            _ => {
                for &edge in self.func.outgoing(node.block) {
                    self.draw(from, edge, node.remembers);
                }
            }
        }
    }

    /// Draws an edge from a version of its source, unless it leaves the loop.
    fn draw(&mut self, from: Block, edge: Edge, remembered: Option<bool>) {
        let inflow = self.region.inflows.iter().find(|inflow| inflow.edge == edge);
        let known = match inflow.map(|inflow| inflow.brings) {
            Some(Knowledge::Outcome(outcome)) => Some(outcome),
            Some(Knowledge::From(_)) => remembered,
            Some(Knowledge::Nothing) | None => None,
        };

        let block = self.func.target(edge);
        let copy = self.numbers.get(&Node { block, remembers: known });
        if let Some(&to) = copy.or(self.numbers.get(&Node { block, remembers: None })) {
            self.sketch.successors[from.index()].push(to);
            self.sketch.predecessors[to.index()].push(from);
        }
    }
}

#[derive(Default)]
struct Sketch {
    successors: Vec<SmallVec<[Block; 2]>>,
    predecessors: Vec<SmallVec<[Block; 2]>>,
}

impl Sketch {
    fn add_node(&mut self) -> Block {
        self.successors.push(SmallVec::new());
        self.predecessors.push(SmallVec::new());
        Block::new(self.successors.len() - 1)
    }
}

impl Graph for Sketch {
    fn block_count(&self) -> usize {
        self.successors.len()
    }

    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.successors[block.index()].iter().copied()
    }

    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.predecessors[block.index()].iter().copied()
    }

    fn probabilities(&self, block: Block) -> impl Iterator<Item = f32> {
        let count = self.successors[block.index()].len();
        std::iter::repeat_n(1.0 / count as f32, count)
    }
}
