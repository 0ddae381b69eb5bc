//! The invariants that are still in an outer loop: for want of registers, or because they follow the inner loop, or
//! run only if that does.
//!
//! A nest is planned as if they were hoisted, since its checks must be made of what is known before it runs.

use super::shape::InnerLoop;
use crate::loops::evolution::Evolution;
use crate::memory::Aliases;
use weft_ir::{Block, Class, Edge, Function, Op, Terminator, Value};

/// In each list, a value comes after its operands.
#[derive(Default)]
pub struct Invariants {
    /// Those that every iteration runs. They can be hoisted.
    pub certain: Vec<Value>,
    /// The edge to the first inner loop's preheader, if its branch has an invariant condition.
    pub guard: Option<Edge>,
    /// Those of that preheader. They can be computed early once the guard has passed.
    pub guarded: Vec<Value>,
}

impl Invariants {
    /// For a loop that only computes, loads and stores.
    pub fn find(outer: &Evolution<'_>, inner_loops: &[InnerLoop], aliases: &Aliases<'_>) -> Invariants {
        let Evolution { func, nest, of } = *outer;
        // What follows a loop that may never end is not sure to run.
        if inner_loops.iter().any(|inner| inner.iterations.is_none()) {
            return Invariants::default();
        }

        let last_certain = nest.last_block_before(func, nest.exits(func, of).chain(nest.back_edges(func, of)));
        let is_certain = |block| nest.loops.of(block) == Some(of) && nest.dominators.dominates(block, last_certain);
        let mut found = Vec::new();
        for &block in nest.loops.blocks(of).iter().filter(|&&block| is_certain(block)) {
            add_invariants(outer, aliases, block, &mut found);
        }

        let certain = found.clone();
        let preheader = nest.preheader(func, inner_loops[0].of);
        let is_invariant = |condition| outer.is_invariant(condition) || certain.contains(&condition);
        if let &[edge] = func.incoming(preheader)
            && !is_certain(preheader)
            && is_certain(func.source(edge))
            && condition_of(func, edge).is_some_and(is_invariant)
        {
            add_invariants(outer, aliases, preheader, &mut found);
            return Invariants { guarded: found.split_off(certain.len()), certain, guard: Some(edge) };
        }
        Invariants { certain, ..Invariants::default() }
    }

    pub fn all(&self) -> Vec<Value> {
        [&self.certain[..], &self.guarded].concat()
    }
}

fn condition_of(func: &Function, edge: Edge) -> Option<Value> {
    match func.terminator(func.source(edge)) {
        Terminator::Branch { condition, .. } => Some(condition),
        _ => None,
    }
}

fn add_invariants(outer: &Evolution<'_>, aliases: &Aliases<'_>, block: Block, found: &mut Vec<Value>) {
    let Evolution { func, nest, of } = *outer;
    let is_written = |load| {
        let place = aliases.place(func, load);
        nest.instructions(func, of).any(|value| aliases.may_write(func, value, &place))
    };
    for value in func.instructions(block) {
        let is_ready = func.operands(value).all(|operand| outer.is_invariant(operand) || found.contains(&operand));
        if is_ready && (func.op(value).class() == Class::Pure || func.op(value) == Op::Load && !is_written(value)) {
            found.push(value);
        }
    }
}
