//! The nests whose outer iterations all take one path, and so can run in lockstep.

use super::refusal::Refusal;
use crate::cost;
use crate::limits::jam::JAMMED_NEST_SIZE;
use crate::loops::evolution::{Counter, Evolution, Iterations};
use crate::loops::nest::{Nest, SingleBlockLoop};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use weft_ir::{Block, Class, Edge, Function, Loop, Op, Value};

pub struct Shape {
    /// Those of the outer loop, each after those that dominate it. The first is the header.
    pub blocks: Vec<Block>,
    pub entry: Edge,
    pub back_edge: Edge,
    /// It leaves the block of the back edge.
    pub exit: Edge,
    pub inner: SingleBlockLoop,
    /// One for each parameter of the header, each with a constant step.
    pub counters: Vec<Counter>,
    pub iterations: Iterations,
    /// The same in each outer iteration, and computable before the first. None if they cannot be counted so.
    pub inner_iterations: Option<Iterations>,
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

/// The outer loop must be small and plain, and hold no other loop.
pub fn check_body(func: &Function, nest: &Nest, outer: Loop, inner: Loop) -> Result<(), Refusal> {
    let blocks = nest.loops.blocks(outer);
    let size: u32 = blocks.iter().map(|&block| cost::block_size(func, block)).sum();
    let is_in_other_loop = |&block: &Block| nest.loops.of(block).is_some_and(|of| of != outer && of != inner);
    if size > JAMMED_NEST_SIZE || blocks.iter().any(is_in_other_loop) {
        return Err(Refusal::Shape);
    }
    if blocks.iter().all(|&block| is_plain(func, block)) { Ok(()) } else { Err(Refusal::Effect) }
}

impl Shape {
    /// For a nest that has passed [`check_body`].
    pub fn of(outer: &Evolution<'_>, inner: &Evolution<'_>, use_counts: &[u32]) -> Result<Shape, Refusal> {
        let Evolution { func, nest, of } = *outer;
        let blocks = nest.loops.blocks(of).to_vec();
        let body = SingleBlockLoop::of(func, nest.loops.header(inner.of)).ok_or(Refusal::Shape)?;
        let back_edge = nest.only_back_edge(func, of).ok_or(Refusal::Shape)?;
        let exits: Vec<Edge> = nest.exits(func, of).collect();
        let &[exit] = &exits[..] else { return Err(Refusal::Shape) };

        if func.source(exit) != func.source(back_edge) {
            return Err(Refusal::Shape);
        }

        let counter_of = |&parameter| outer.counter(parameter).filter(|it| func.as_i64(it.variable.step).is_some());
        let counters: Option<Vec<Counter>> = func.parameters(blocks[0]).iter().map(counter_of).collect();
        let mut shape = Shape {
            counters: counters.ok_or(Refusal::CarriedValue)?,
            iterations: outer.iterations().ok_or(Refusal::UnknownTripCount)?,
            inner_iterations: None,
            varying: find_varying(func, &blocks),
            entry: nest.entry(of),
            back_edge,
            exit,
            inner: body,
            blocks,
        };
        shape.check_branches(func)?;
        if !shape.is_closed(outer, use_counts) {
            return Err(Refusal::ResultUsedLater);
        }
        shape.inner_iterations = inner.iterations().filter(|it| it.inputs().iter().all(|&it| outer.is_invariant(it)));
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

    /// The inner loop's parameters and instructions that differ from lane to lane.
    pub fn varying_in_inner<'a>(&'a self, func: &'a Function) -> impl Iterator<Item = Value> + 'a {
        self.inner.values(func).filter(|value| self.varying.contains(value))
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
