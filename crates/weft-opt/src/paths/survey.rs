//! The analyses that every planner reads, and the steps that a path is made of.

use crate::analyses::{Analyses, UseCounts};
use crate::context::Context;
use crate::copier::may_copy_block;
use crate::summary::Summaries;
use crate::{cost, flatten};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Edge, Frequencies, Function, Loops, Symbols, Value};

/// Nothing larger is copied along one path, in instructions.
pub const LARGEST_COPY: u32 = 60;
/// The size of what may not be copied at all.
pub const UNCOPYABLE: u32 = 1 << 20;
const LARGEST_REGION: usize = 8;

/// How a path goes on from one block to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Along an edge; the source might have gone another way.
    Along(Edge),
    /// Along the one edge that the path so far allows.
    Decided(Edge),
    /// By any way from a join's immediate dominator to the join.
    Leap { from: Block, to: Block },
}

impl Step {
    pub fn source(self, func: &Function) -> Block {
        match self {
            Step::Along(edge) | Step::Decided(edge) => func.source(edge),
            Step::Leap { from, .. } => from,
        }
    }
}

pub struct Survey<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub summaries: &'a Summaries,
    pub dominators: &'a Dominators,
    pub loops: Rc<Loops>,
    frequencies: OnceCell<Rc<Frequencies>>,
    use_counts: OnceCell<Rc<UseCounts>>,
    analyses: Analyses<'a>,
    notes: Vec<Notes>,
}

/// What has been found out about one block.
#[derive(Clone, Default)]
struct Notes {
    size: OnceCell<u32>,
    test_cost: OnceCell<(u32, u32)>,
    selectable_edges: OnceCell<Option<[Edge; 2]>>,
}

impl<'a> Survey<'a> {
    pub fn new(func: &'a Function, cx: &Context<'a>, dominators: &'a Dominators) -> Self {
        let (symbols, loops, notes) = (cx.symbols, cx.analyses.loops(func), vec![Notes::default(); func.block_count()]);
        Survey {
            func,
            symbols,
            summaries: cx.summaries,
            dominators,
            loops,
            frequencies: OnceCell::new(),
            use_counts: OnceCell::new(),
            analyses: cx.analyses.clone(),
            notes,
        }
    }

    pub fn frequency(&self, block: Block) -> f32 {
        self.frequencies.get_or_init(|| self.analyses.frequencies(self.func)).of(block)
    }

    pub fn flow(&self, edge: Edge) -> f32 {
        self.frequency(self.func.source(edge)) * self.func.probability(edge)
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.use_counts.get_or_init(|| self.analyses.use_counts(self.func))[value.index()]
    }

    /// What a copy of the block takes.
    pub fn size(&self, block: Block) -> u32 {
        let (func, known) = (self.func, &self.notes[block.index()].size);
        *known.get_or_init(|| {
            let copyable = may_copy_block(func, self.symbols, block);
            if copyable { cost::block_size(func, block).min(UNCOPYABLE) } else { UNCOPYABLE }
        })
    }

    /// The size and the cycles of a block's branch and of what in the block serves only that.
    pub fn test_cost(&self, block: Block) -> (u32, u32) {
        *self.notes[block.index()].test_cost.get_or_init(|| self.weigh_test(block))
    }

    fn weigh_test(&self, block: Block) -> (u32, u32) {
        let func = self.func;
        let (mut size, mut cycles) = (0, 0);
        let mut dying: SmallVec<[Value; 8]> = SmallVec::from_slice(&[func.end_of(block)]);
        while let Some(value) = dying.pop().filter(|_| size < LARGEST_COPY || size == 0) {
            size += cost::size(func, value);
            cycles += cost::cycles(func, value);
            dying.extend(func.operands(value).filter(|&operand| {
                func.block_of(operand) == Some(block)
                    && (func.op(operand).is_arithmetic() || func.op(operand) == weft_ir::Op::Load)
                    && !func.has_effect(operand)
                    && self.use_count(operand) == 1
            }));
        }
        (size, cycles)
    }

    /// The two edges into a join, if the block's branch is better made a selection.
    pub fn selectable_edges(&self, block: Block) -> Option<[Edge; 2]> {
        *self.notes[block.index()].selectable_edges.get_or_init(|| flatten::selectable_edges(self.func, block))
    }

    /// The blocks strictly between the ends of a leap, if they are few and hold no loop.
    pub fn region(&self, from: Block, to: Block) -> Option<SmallVec<[Block; LARGEST_REGION]>> {
        let mut blocks: SmallVec<[Block; LARGEST_REGION]> = SmallVec::new();
        let (mut current, mut next) = (Some(to), 0);
        while let Some(block) = current {
            if self.loops.is_header(block) || self.func.incoming(block).len() > 2 * LARGEST_REGION {
                return None;
            }
            for source in self.func.incoming(block).iter().map(|&edge| self.func.source(edge)) {
                if source != from && !blocks.contains(&source) {
                    (source != to && blocks.len() < LARGEST_REGION).then(|| blocks.push(source))?;
                }
            }
            current = blocks.get(next).copied();
            next += 1;
        }
        Some(blocks)
    }

    /// Whether the edge closes a natural loop.
    pub fn is_back_edge(&self, edge: Edge) -> bool {
        self.dominators.dominates(self.func.target(edge), self.func.source(edge))
    }
}
