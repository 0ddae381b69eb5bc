//! A function's loops, each with a preheader: the one block outside that leads in, by a jump.

use crate::context::Context;
use crate::limits::loops::NEST_HEIGHT;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Block, Builder, Dominators, Edge, Function, Loop, Loops, Op, Terminator, Value};

pub struct Nest {
    pub dominators: Rc<Dominators>,
    pub loops: Rc<Loops>,
    /// By loop: the jump from its preheader.
    entries: Vec<Edge>,
    /// See [`Self::suppose_invariant`].
    supposed: Vec<(Loop, Value)>,
}

/// Every cycle has an edge that does not go to a higher number.
pub fn may_have_loop(func: &Function) -> bool {
    func.blocks().any(|block| func.outgoing(block).iter().any(|&edge| func.target(edge) <= block))
}

impl Nest {
    /// Removes unreachable blocks, and adds the preheaders that are missing. None if the function has no loop.
    pub fn prepare(func: &mut Function, cx: &Context<'_>) -> Option<Nest> {
        if !may_have_loop(func) {
            return None;
        }
        // The dominators are usually at hand, and save a search of the graph.
        if cx.analyses.dominators(func).order().len() < func.remaining_block_count() {
            func.remove_unreachable_blocks();
        }

        let loops = cx.analyses.loops(func);
        for each in loops.inner_first() {
            let entries: SmallVec<[Edge; 4]> = ways_in(func, &loops, each).collect();
            if entries.len() > 1 || func.op(func.end_of(func.source(entries[0]))) != Op::Jump {
                add_preheader(func, &entries);
            }
        }
        cx.disregard_edits(func);
        if loops.count() == 0 {
            return None;
        }

        let loops = cx.analyses.loops(func);
        let entries = loops.inner_first().filter_map(|each| ways_in(func, &loops, each).next()).collect();
        Some(Nest { dominators: cx.analyses.dominators(func), loops, entries, supposed: Vec::new() })
    }

    /// The loops worth a look, each before the loop around it.
    pub fn inner_first(&self) -> impl Iterator<Item = Loop> + '_ {
        self.loops.inner_first().filter(|&each| self.loops.height(each) <= NEST_HEIGHT)
    }

    /// The loops that have no loop inside.
    pub fn innermost(&self) -> impl Iterator<Item = Loop> + '_ {
        self.loops.inner_first().filter(|&each| self.loops.height(each) == 0)
    }

    /// The jump from the preheader.
    pub fn entry(&self, of: Loop) -> Edge {
        self.entries[of.index()]
    }

    pub fn preheader(&self, func: &Function, of: Loop) -> Block {
        func.source(self.entry(of))
    }

    pub fn back_edges<'a>(&'a self, func: &'a Function, of: Loop) -> impl Iterator<Item = Edge> + 'a {
        func.incoming(self.loops.header(of)).iter().copied().filter(move |&edge| edge != self.entry(of))
    }

    /// The back edge of a loop that has just one.
    pub fn only_back_edge(&self, func: &Function, of: Loop) -> Option<Edge> {
        if func.incoming(self.loops.header(of)).len() == 2 { self.back_edges(func, of).next() } else { None }
    }

    pub fn exits<'a>(&'a self, func: &'a Function, of: Loop) -> impl Iterator<Item = Edge> + 'a {
        let edges = self.loops.blocks(of).iter().flat_map(|&block| func.outgoing(block));
        edges.copied().filter(move |&edge| !self.loops.contains(of, func.target(edge)))
    }

    /// Each after those that dominate it.
    pub fn instructions<'a>(&'a self, func: &'a Function, of: Loop) -> impl Iterator<Item = Value> + 'a {
        self.loops.blocks(of).iter().flat_map(|&block| func.instructions(block))
    }

    /// Whether the value is defined outside the loop, or is supposed to be.
    pub fn is_outside(&self, func: &Function, of: Loop, value: Value) -> bool {
        !func.block_of(value).is_some_and(|block| self.loops.contains(of, block))
            || self.supposed.contains(&(of, value))
    }

    /// For a pass that will make a version of the loop with these values hoisted. It forgets what was supposed before.
    pub fn suppose_invariant(&mut self, of: Loop, values: &[Value]) {
        self.supposed = values.iter().map(|&value| (of, value)).collect();
    }

    /// The last block that every way to one of these edges passes. There must be an edge.
    pub fn last_block_before(&self, func: &Function, edges: impl Iterator<Item = Edge>) -> Block {
        let sources = edges.map(|edge| func.source(edge));
        sources.reduce(|one, other| self.dominators.common(one, other)).expect("an edge")
    }
}

fn ways_in<'a>(func: &'a Function, loops: &'a Loops, of: Loop) -> impl Iterator<Item = Edge> + 'a {
    func.incoming(loops.header(of)).iter().copied().filter(move |&edge| !loops.contains(of, func.source(edge)))
}

/// Leads the edges into a loop through one new block.
fn add_preheader(func: &mut Function, entries: &[Edge]) {
    if let &[entry] = entries {
        func.split_edge(entry);
        return;
    }

    // The preheader needs a parameter only for an argument on which the edges differ.
    let header = func.target(entries[0]);
    let preheader = func.add_block();
    let mut onward: Vec<Value> = func.arguments(entries[0]).collect();
    let mut differing = Vec::new();
    for (index, argument) in onward.iter_mut().enumerate() {
        if entries.iter().any(|&edge| func.argument(edge, index) != *argument) {
            *argument = func.add_parameter(preheader, func.ty(*argument));
            differing.push(index);
        }
    }

    for &edge in entries {
        let arguments: SmallVec<[Value; 8]> = differing.iter().map(|&index| func.argument(edge, index)).collect();
        func.redirect(edge, preheader, &arguments);
    }
    let location = func.location(func.end_of(header));
    Builder::at_end(func, preheader, location).jump(header, &onward);
}

/// Replaces a block's jump by a branch whose two edges both do as the jump did, so that one can be led to a copy.
/// Returns the true edge, which has this chance, and the false one.
pub fn fork_jump(func: &mut Function, block: Block, condition: Value, chance: Option<f32>) -> [Edge; 2] {
    let jump = func.outgoing(block)[0];
    let target = func.target(jump);
    let arguments: Vec<Value> = func.arguments(jump).collect();
    let location = func.location(func.end_of(block));
    func.remove_terminator(block);

    let [if_true, if_false] = Builder::at_end(func, block, location).branch(condition, target, target);
    func.redirect(if_true, target, &arguments);
    func.redirect(if_false, target, &arguments);
    func.set_probability(if_true, chance);
    func.set_probability(if_false, chance.map(|chance| 1.0 - chance));
    [if_true, if_false]
}

/// A block that is a whole loop: its branch either repeats it or leaves.
#[derive(Clone, Copy)]
pub struct SingleBlockLoop {
    pub block: Block,
    pub back_edge: Edge,
    pub exit: Edge,
}

impl SingleBlockLoop {
    #[inline]
    pub fn of(func: &Function, block: Block) -> Option<SingleBlockLoop> {
        let &[first, second] = func.outgoing(block) else { return None };
        let found = match (func.target(first) == block, func.target(second) == block) {
            (true, false) => SingleBlockLoop { block, back_edge: first, exit: second },
            (false, true) => SingleBlockLoop { block, back_edge: second, exit: first },
            _ => return None,
        };
        if matches!(func.terminator(block), Terminator::Branch { .. }) { Some(found) } else { None }
    }

    /// Every such loop, found without any analysis of the graph.
    pub fn all(func: &Function) -> impl Iterator<Item = SingleBlockLoop> + '_ {
        func.blocks().filter_map(|block| SingleBlockLoop::of(func, block))
    }

    /// The parameters and the instructions.
    pub fn values(self, func: &Function) -> impl Iterator<Item = Value> + '_ {
        func.parameters(self.block).iter().copied().chain(func.instructions(self.block))
    }

    /// What the loop itself uses, once for each use.
    fn uses(self, func: &Function) -> impl Iterator<Item = Value> + '_ {
        let operands = func.instructions(self.block).flat_map(|user| func.operands(user));
        operands.chain(func.arguments(self.back_edge))
    }

    /// Whether nothing after the loop uses what it computes.
    pub fn is_closed(self, func: &Function, use_counts: &[u32]) -> bool {
        let all_uses: usize = self.values(func).map(|value| use_counts[value.index()] as usize).sum();
        let inner_uses = self.uses(func).filter(|&value| func.block_of(value) == Some(self.block)).count();
        all_uses == inner_uses
    }

    /// Leads the way into a loop that [is closed](Self::is_closed) to where its exit leads.
    pub fn skip(self, func: &mut Function, entry: Edge) {
        let arguments: Vec<Value> = func.arguments(self.exit).collect();
        func.redirect(entry, func.target(self.exit), &arguments);
    }
}
