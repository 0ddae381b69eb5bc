//! A function's loops, each with a preheader: the one block outside that leads in, by a jump.

use crate::context::Context;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Block, Builder, Dominators, Edge, Function, Loop, Loops, Op, Value};

/// Loops with more levels inside are left alone, so that a walk of each loop costs a few of the function.
const TALLEST: u32 = 6;

pub struct Nest {
    pub dominators: Rc<Dominators>,
    pub loops: Rc<Loops>,
    entries: Vec<Edge>,
}

/// Every cycle has an edge that does not go to a higher number.
pub fn may_have_loop(func: &Function) -> bool {
    func.blocks().any(|block| func.outgoing(block).iter().any(|&edge| func.target(edge) <= block))
}

impl Nest {
    /// Adds the preheaders that are missing. None if the function has no loop.
    pub fn prepare(func: &mut Function, cx: &Context<'_>) -> Option<Nest> {
        if !may_have_loop(func) {
            return None;
        }
        func.remove_unreachable_blocks();
        let nest = Nest::analyse(func, cx);
        let blocks = func.block_count();
        for each in nest.loops.inner_first() {
            let entries: SmallVec<[Edge; 4]> = entries(func, &nest.loops, each).collect();
            if entries.len() > 1 || func.op(func.end_of(func.source(entries[0]))) != Op::Jump {
                gather(func, &entries);
            }
        }
        cx.disregard_edits(func);
        (nest.loops.count() > 0).then(|| if blocks == func.block_count() { nest } else { Nest::analyse(func, cx) })
    }

    fn analyse(func: &Function, cx: &Context<'_>) -> Nest {
        let (dominators, loops) = (cx.analyses.dominators(func), cx.analyses.loops(func));
        let entries = loops.inner_first().filter_map(|each| entries(func, &loops, each).next()).collect();
        Nest { dominators, loops, entries }
    }

    /// The loops worth a look, each before the loop around it.
    pub fn inner_first(&self) -> impl Iterator<Item = Loop> + '_ {
        self.loops.inner_first().filter(|&each| self.loops.height(each) <= TALLEST)
    }

    /// The jump from the preheader.
    pub fn entry(&self, of: Loop) -> Edge {
        self.entries[of.as_u32() as usize]
    }

    pub fn back_edges<'a>(&'a self, func: &'a Function, of: Loop) -> impl Iterator<Item = Edge> + 'a {
        func.incoming(self.loops.header(of)).iter().copied().filter(move |&edge| edge != self.entry(of))
    }

    pub fn exits<'a>(&'a self, func: &'a Function, of: Loop) -> impl Iterator<Item = Edge> + 'a {
        let edges = self.loops.blocks(of).iter().flat_map(|&block| func.outgoing(block));
        edges.copied().filter(move |&edge| !self.loops.contains(of, func.target(edge)))
    }

    /// Whether the value is defined outside the loop.
    pub fn is_outside(&self, func: &Function, of: Loop, value: Value) -> bool {
        !func.block_of(value).is_some_and(|block| self.loops.contains(of, block))
    }

    /// The last block that every round passes before it can leave or go round again.
    pub fn last_certain_block(&self, func: &Function, of: Loop) -> Block {
        let ends = self.exits(func, of).chain(self.back_edges(func, of)).map(|edge| func.source(edge));
        ends.reduce(|one, other| self.dominators.common(one, other)).expect("a loop has a back edge")
    }
}

fn entries<'a>(func: &'a Function, loops: &'a Loops, of: Loop) -> impl Iterator<Item = Edge> + 'a {
    func.incoming(loops.header(of)).iter().copied().filter(move |&edge| !loops.contains(of, func.source(edge)))
}

/// Leads edges that share a target through one new block, and returns its jump.
pub fn gather(func: &mut Function, edges: &[Edge]) -> Edge {
    if let &[edge] = edges {
        let middle = func.split_edge(edge);
        return func.outgoing(middle)[0];
    }
    let (target, middle) = (func.target(edges[0]), func.add_block());
    let mut onward = Vec::new();
    let mut differing = Vec::new();
    for (index, first) in func.arguments(edges[0]).enumerate().collect::<Vec<_>>() {
        if edges.iter().all(|&edge| func.argument(edge, index) == first) {
            onward.push(first);
        } else {
            onward.push(func.add_parameter(middle, func.ty(first)));
            differing.push(index);
        }
    }
    for &edge in edges {
        let arguments: SmallVec<[Value; 8]> = differing.iter().map(|&index| func.argument(edge, index)).collect();
        func.redirect(edge, middle, &arguments);
    }
    let location = func.location(func.end_of(target));
    Builder::at_end(func, middle, location).jump(target, &onward)
}

/// Whether the block is a whole loop, with one way out.
pub fn loops_on_itself(func: &Function, block: Block) -> bool {
    matches!(*func.outgoing(block), [one, other] if (func.target(one) == block) != (func.target(other) == block))
}

/// Whether nothing after a loop of one block uses what it computes.
pub fn is_closed(func: &Function, uses: &[u32], exit: Edge) -> bool {
    let block = func.source(exit);
    let values = func.parameters(block).iter().copied().chain(func.instructions(block));
    let passed_back = func.outgoing(block).iter().filter(|&&edge| edge != exit).flat_map(|&edge| func.arguments(edge));
    let used_inside = func.instructions(block).flat_map(|value| func.operands(value)).chain(passed_back);
    let inner_uses = used_inside.filter(|&value| func.block_of(value) == Some(block)).count();
    values.map(|value| uses[value.as_u32() as usize] as usize).sum::<usize>() == inner_uses
}

/// Leads the way into a loop that [`is_closed`] to where its exit leads.
pub fn skip(func: &mut Function, entry: Edge, exit: Edge) {
    let arguments: Vec<Value> = func.arguments(exit).collect();
    func.redirect(entry, func.target(exit), &arguments);
}
