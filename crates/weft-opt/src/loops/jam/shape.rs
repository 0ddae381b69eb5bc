//! The nests whose outer iterations all take one path, and so can run in lockstep.

use super::refusal::Refusal;
use crate::cost;
use crate::limits::jam::JAMMED_NEST_SIZE;
use crate::loops::evolution::{Counter, Evolution, Iterations};
use crate::loops::nest::SingleBlockLoop;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use weft_ir::{Block, Class, Edge, Function, Loop, Op, Value};

#[derive(Clone, Copy)]
pub struct InnerLoop {
    pub of: Loop,
    pub body: SingleBlockLoop,
    /// None if they cannot be counted, so that it may never end.
    pub iterations: Option<Iterations>,
}

pub struct Shape {
    /// Those of the outer loop, each after those that dominate it. The first is the header.
    pub blocks: Vec<Block>,
    pub entry: Edge,
    pub back_edge: Edge,
    /// It leaves the block of the back edge.
    pub exit: Edge,
    pub inner_loops: Vec<InnerLoop>,
    /// One for each parameter of the header, each with a constant step.
    pub counters: Vec<Counter>,
    pub iterations: Iterations,
    /// The stores, and the values that may differ from lane to lane.
    pub varying: FxHashSet<Value>,
}

/// Whether a block only computes, loads and stores.
pub fn is_plain(func: &Function, block: Block) -> bool {
    func.instructions(block).all(|value| match func.op(value) {
        Op::Load | Op::Store => !func.access(value).volatile,
        Op::Jump | Op::Branch => true,
        Op::Intrinsic => false,
        op => matches!(op.class(), Class::Pure | Class::Division),
    })
}

/// The loops within a small and plain one, each of which must be one block.
pub fn find_inner_loops(outer: &Evolution<'_>) -> Result<Vec<InnerLoop>, Refusal> {
    let Evolution { func, nest, .. } = *outer;
    let blocks = nest.loops.blocks(outer.of);
    if blocks.iter().map(|&block| cost::block_size(func, block)).sum::<u32>() > JAMMED_NEST_SIZE {
        return Err(Refusal::Shape);
    }

    let mut inner_loops = Vec::new();
    for &block in blocks {
        if !is_plain(func, block) {
            return Err(Refusal::Effect);
        }
        if let Some(of) = nest.loops.of(block).filter(|&of| of != outer.of) {
            let body = SingleBlockLoop::of(func, block).ok_or(Refusal::Shape)?;
            inner_loops.push(InnerLoop { of, body, iterations: Evolution { of, ..*outer }.iterations() });
        }
    }
    Ok(inner_loops)
}

impl Shape {
    pub fn of(outer: &Evolution<'_>, inner_loops: Vec<InnerLoop>, use_counts: &[u32]) -> Result<Shape, Refusal> {
        let Evolution { func, nest, of } = *outer;
        let blocks = nest.loops.blocks(of).to_vec();
        let back_edge = nest.only_back_edge(func, of).ok_or(Refusal::Shape)?;
        let exits: Vec<Edge> = nest.exits(func, of).collect();
        let &[exit] = &exits[..] else { return Err(Refusal::Shape) };
        if func.source(exit) != func.source(back_edge) {
            return Err(Refusal::Shape);
        }

        let counter_of = |&parameter| outer.counter(parameter).filter(|it| func.as_i64(it.variable.step).is_some());
        let counters: Option<Vec<Counter>> = func.parameters(blocks[0]).iter().map(counter_of).collect();
        let shape = Shape {
            counters: counters.ok_or(Refusal::CarriedValue)?,
            iterations: outer.iterations().ok_or(Refusal::UnknownTripCount)?,
            varying: find_varying(func, &blocks),
            entry: nest.entry(of),
            back_edge,
            exit,
            inner_loops,
            blocks,
        };
        shape.check_branches(func)?;
        if !shape.is_closed(outer, use_counts) {
            return Err(Refusal::ResultUsedLater);
        }
        Ok(shape)
    }

    fn check_branches(&self, func: &Function) -> Result<(), Refusal> {
        let latch = func.source(self.back_edge);
        let varies = |&block: &Block| block != latch && self.varying.contains(&func.end_of(block));
        if self.blocks.iter().any(varies) { Err(Refusal::VaryingBranch) } else { Ok(()) }
    }

    /// Whether nothing after the nest uses what it computes.
    fn is_closed(&self, outer: &Evolution<'_>, use_counts: &[u32]) -> bool {
        let func = outer.func;
        let mut all_uses = 0;
        let mut inner_uses = 0;
        for &block in &self.blocks {
            let values = func.parameters(block).iter().copied().chain(func.instructions(block));
            let own_values = values.filter(|&value| !outer.is_invariant(value));
            all_uses += own_values.map(|value| use_counts[value.index()] as usize).sum::<usize>();

            let operands = func.instructions(block).flat_map(|user| func.operands(user));
            let staying = func.outgoing(block).iter().filter(|&&edge| edge != self.exit);
            let arguments = staying.flat_map(|&edge| func.arguments(edge));
            inner_uses += operands.chain(arguments).filter(|&used| !outer.is_invariant(used)).count();
        }
        all_uses == inner_uses
    }
}

/// What depends on the outer counters. Loads need no more thought: no lane will read what another writes, so all lanes
/// find the same at one address.
fn find_varying(func: &Function, blocks: &[Block]) -> FxHashSet<Value> {
    let mut varying: FxHashSet<Value> = func.parameters(blocks[0]).iter().copied().collect();
    loop {
        let known = varying.len();
        for &block in blocks {
            for &parameter in func.parameters(block) {
                if func.incoming(block).iter().any(|&edge| varying.contains(&func.argument_for(edge, parameter))) {
                    varying.insert(parameter);
                }
            }
            for value in func.instructions(block) {
                if func.op(value) == Op::Store || func.operands(value).any(|operand| varying.contains(&operand)) {
                    varying.insert(value);
                }
            }
        }
        if varying.len() == known {
            return varying;
        }
    }
}
