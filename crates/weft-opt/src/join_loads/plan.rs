//! How a value becomes a parameter of a join, and where that is possible and pays.

use crate::limits::memory::{
    JOIN_LOAD_BLOCKS_CLIMBED, JOIN_LOAD_EDGES, JOIN_LOAD_INSTRUCTIONS_CROSSED, JOIN_LOAD_MISSING_SHARE,
};
use crate::memory::Aliases;
use smallvec::SmallVec;
use std::iter::successors;
use weft_ir::{Block, Dominators, Edge, Frequencies, Function, Op, Position, Value};

pub type Operands = SmallVec<[Value; 2]>;

/// What an edge brings to the join.
pub enum Arrival {
    Known(Value),
    /// The instruction has to run on the edge, with these operands.
    Computed(Operands),
}

pub struct Plan {
    pub value: Value,
    pub join: Block,
    pub arrivals: SmallVec<[(Edge, Arrival); 2]>,
}

impl Plan {
    pub fn add_parameter(&self, func: &mut Function) -> Value {
        for &(mut edge, ref arrival) in &self.arrivals {
            // An earlier plan may have split the edge.
            if func.target(edge) != self.join {
                edge = func.outgoing(func.target(edge))[0];
            }
            let value = match arrival {
                Arrival::Known(value) => *value,
                Arrival::Computed(operands) => {
                    if func.outgoing(func.source(edge)).len() > 1 {
                        let middle = func.split_edge(edge);
                        edge = func.outgoing(middle)[0];
                    }
                    let position = Position::Before(func.end_of(func.source(edge)));
                    let copy = func.insert(position, func.instruction(self.value), operands, func.location(self.value));
                    func.drop_promises(copy);
                    copy
                }
            };
            func.push_argument(edge, value);
        }
        func.add_parameter(self.join, func.ty(self.value))
    }
}

#[derive(Clone, Copy)]
pub struct Joins<'a> {
    pub func: &'a Function,
    pub dominators: &'a Dominators,
    pub frequencies: &'a Frequencies,
}

impl Joins<'_> {
    /// The nearest join at or a little above the block, unless it has too many edges.
    pub fn nearest(&self, block: Block) -> Option<Block> {
        let mut above = successors(Some(block), |&block| self.dominators.parent(block)).take(JOIN_LOAD_BLOCKS_CLIMBED);
        let join = above.find(|&block| self.func.incoming(block).len() > 1)?;
        if self.func.incoming(join).len() <= JOIN_LOAD_EDGES { Some(join) } else { None }
    }

    /// What an operand is on an edge into its user's join: a parameter's argument, or a value that exists before.
    pub fn on_edge(&self, operand: Value, edge: Edge) -> Option<Value> {
        let join = self.func.target(edge);
        match self.func.block_of(operand) {
            Some(home) if home == join && self.func.op(operand) == Op::Param => {
                Some(self.func.argument_for(edge, operand))
            }
            Some(home) if self.dominators.dominates(join, home) => None,
            _ => Some(operand),
        }
    }

    /// The last few of these instructions, which are in preorder, that come before the end of the block and dominate it.
    pub fn dominating(&self, instructions: &[Value], block: Block, tried: usize) -> impl Iterator<Item = Value> {
        let Joins { func, dominators, .. } = *self;
        let home = move |value: Value| func.block_of(value).expect("a listed instruction");
        let is_earlier = |&value: &Value| dominators.preorder_index(home(value)) <= dominators.preorder_index(block);
        let earlier = &instructions[..instructions.partition_point(is_earlier)];
        earlier.iter().copied().rev().take(tried).filter(move |&value| dominators.dominates(home(value), block))
    }

    /// Whether the instruction would run much less often on this edge than it does.
    pub fn is_unlikely(&self, edge: Edge, value: Value) -> bool {
        let on_edge = self.frequencies.of(self.func.source(edge)) * self.func.probability(edge);
        let home = self.func.block_of(value).expect("a listed instruction");
        on_edge <= JOIN_LOAD_MISSING_SHARE * self.frequencies.of(home)
    }

    /// Whether the instruction is sure to run once the join is reached, with nothing before it that `stops`.
    pub fn runs_first(&self, aliases: &Aliases<'_>, join: Block, value: Value, stops: impl Fn(Value) -> bool) -> bool {
        let func = self.func;
        let mut from_top = func.instructions(join).take(JOIN_LOAD_INSTRUCTIONS_CROSSED);
        let first_stop = from_top.find(|&other| other == value || aliases.may_not_return(func, other) || stops(other));
        !func.has_effect(value) && first_stop == Some(value)
    }
}
