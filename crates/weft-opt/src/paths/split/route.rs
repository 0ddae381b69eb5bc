//! The stretches of code after a join that a split may copy.

use weft_ir::{Block, Edge, Function, Op};

/// A join, and perhaps one successor that nothing else leads to.
#[derive(Clone, Copy)]
pub struct Route {
    pub join: Block,
    /// The edge to that successor.
    pub onward: Option<Edge>,
}

impl Route {
    pub fn all_from(func: &Function, join: Block) -> impl Iterator<Item = Route> + '_ {
        let edges = if func.op(func.end_of(join)) == Op::Branch { func.outgoing(join) } else { &[] };
        let sole_edges = edges.iter().copied().filter(|&edge| func.incoming(func.target(edge)).len() == 1);
        [None].into_iter().chain(sole_edges.map(Some)).map(move |onward| Route { join, onward })
    }

    pub fn last_block(self, func: &Function) -> Block {
        self.onward.map_or(self.join, |edge| func.target(edge))
    }
}
