//! Blocks, their parameters, and the edges between them.
//!
//! A parameter is a column over the block's incoming edges. Two edges may join the same two blocks.

use super::body::{BlockData, Case, EdgeData, Function, Position};
use super::instruction::{Instruction, ValueData};
use crate::entities::{Block, Edge, Value};
use crate::graph::{Graph, reverse_postorder};
use crate::pool;
use crate::profile::Profile;
use cranelift_entity::EntityRef;
use weft_ops::Op;
use weft_ops::Type;

/// A longer list of incoming edges is not searched, but indexed.
const LONGEST_SEARCHED: usize = 32;

/// How a block ends, in a form to match on.
#[derive(Clone, Copy, Debug)]
pub enum Terminator<'a> {
    Jump(Edge),
    Branch {
        condition: Value,
        if_true: Edge,
        if_false: Edge,
    },
    /// `edges[0]` is the default.
    Switch {
        value: Value,
        cases: &'a [Case],
        edges: &'a [Edge],
    },
    IndirectJump {
        address: Value,
        edges: &'a [Edge],
    },
    EndTry {
        returning: Edge,
        unwinding: Edge,
    },
    /// The results are the instruction's operands.
    Return(Value),
    Resume,
    Unreachable,
    Trap,
}

impl Function {
    /// The instruction that ends a finished block.
    #[inline]
    pub fn end_of(&self, block: Block) -> Value {
        self.last(block).expect("a finished block")
    }

    pub fn is_terminated(&self, block: Block) -> bool {
        self.last(block).is_some_and(|last| self.op(last).is_terminator())
    }

    /// Inlined, a caller that matches on one form pays for no other.
    #[inline(always)]
    pub fn terminator(&self, block: Block) -> Terminator<'_> {
        let end = self.end_of(block);
        let edges = self.outgoing(block);
        match self.op(end) {
            Op::Jump => Terminator::Jump(edges[0]),
            Op::Branch => Terminator::Branch { condition: self.operand(end, 0), if_true: edges[0], if_false: edges[1] },
            Op::Switch => Terminator::Switch { value: self.operand(end, 0), cases: self.cases(end), edges },
            Op::IndirectJump => Terminator::IndirectJump { address: self.operand(end, 0), edges },
            Op::EndTry => Terminator::EndTry { returning: edges[0], unwinding: edges[1] },
            Op::Return => Terminator::Return(end),
            Op::Resume => Terminator::Resume,
            Op::Unreachable => Terminator::Unreachable,
            Op::Trap => Terminator::Trap,
            op => panic!("{block} ends in {}", op.name()),
        }
    }

    /// The edge that a block's switch takes for these bits.
    pub fn switch_edge(&self, block: Block, bits: u64) -> Edge {
        let cases = self.cases(self.end_of(block));
        let case = cases.get(cases.partition_point(|case| case.high < bits)).filter(|case| case.low <= bits);
        self.outgoing(block)[case.map_or(0, |case| case.successor as usize)]
    }

    /// In the terminator's order.
    #[inline]
    pub fn outgoing(&self, block: Block) -> &[Edge] {
        self.edge_lists.get(&self.blocks[block].outgoing)
    }

    /// In no lasting order: removing one moves another.
    #[inline]
    pub fn incoming(&self, block: Block) -> &[Edge] {
        self.edge_lists.get(&self.blocks[block].incoming)
    }

    #[inline]
    pub fn source(&self, edge: Edge) -> Block {
        self.edges[edge].source
    }

    #[inline]
    pub fn target(&self, edge: Edge) -> Block {
        self.edges[edge].target
    }

    #[inline]
    pub fn arguments(&self, edge: Edge) -> impl ExactSizeIterator<Item = Value> + Clone + '_ {
        self.value_lists.get(&self.edges[edge].arguments).iter().map(|&argument| self.resolve(argument))
    }

    /// Tells of what all the edges pass, in the order in which that is stored.
    #[inline(always)]
    pub(crate) fn for_each_argument(&self, mut visit: impl FnMut(Value)) {
        for edge in self.edges.values() {
            for &argument in self.value_lists.get(&edge.arguments) {
                visit(self.resolve(argument));
            }
        }
    }

    #[inline(always)]
    pub fn argument(&self, edge: Edge, index: usize) -> Value {
        self.resolve(self.value_lists.get(&self.edges[edge].arguments)[index])
    }

    /// What `parameter`, of the edge's target, becomes along the edge.
    #[inline]
    pub fn argument_for(&self, edge: Edge, parameter: Value) -> Value {
        self.argument(edge, self.aux(parameter) as usize)
    }

    /// The chance that its source leaves by this edge: an even share, until one is set.
    #[inline]
    pub fn probability(&self, edge: Edge) -> f32 {
        self.known_probability(edge).unwrap_or_else(|| 1.0 / self.outgoing(self.source(edge)).len() as f32)
    }

    #[inline]
    pub fn known_probability(&self, edge: Edge) -> Option<f32> {
        Some(self.edges[edge].probability).filter(|probability| !probability.is_nan())
    }

    /// Set all of a block's edges or none, so that they add up to one.
    #[inline]
    pub fn set_probability(&mut self, edge: Edge, probability: Option<f32>) {
        self.revision.probabilities += 1;
        self.edges[edge].probability = probability.unwrap_or(f32::NAN);
    }

    #[inline]
    pub fn profile(&self) -> Option<Profile> {
        self.profile
    }

    pub fn set_profile(&mut self, profile: Profile) {
        self.revision.probabilities += 1;
        self.profile = Some(profile);
    }

    /// See [`crate::Label`].
    #[inline]
    pub fn is_landing(&self, block: Block) -> bool {
        !self.labels.is_empty()
            && matches!(self.incoming(block), &[edge] if self.op(self.end_of(self.source(edge))) == Op::IndirectJump)
    }

    pub fn add_block(&mut self) -> Block {
        self.revision.graph += 1;
        self.blocks.push(BlockData::default())
    }

    /// Adds a last parameter. Each incoming edge then needs a [`Self::push_argument`].
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        self.revision.instructions += 1;
        let value = self.new_parameter(block, ty, self.parameters(block).len() as u32);
        self.value_lists.push(&mut self.blocks[block].parameters, value);
        value
    }

    pub(super) fn new_parameter(&mut self, block: Block, ty: Type, index: u32) -> Value {
        self.values.push(ValueData { block: block.into(), ..ValueData::detached(Op::Param, ty, [0, 0, index]) })
    }

    /// Drops the parameters that were replaced or that `keep` refuses, with their arguments.
    pub fn retain_parameters(&mut self, block: Block, mut keep: impl FnMut(Value) -> bool) {
        let count = self.parameters(block).len();
        let mut kept = 0;
        for index in 0..count {
            let parameter = self.parameters(block)[index];
            if self.op(parameter) != Op::Param {
                continue;
            } else if !keep(parameter) {
                self.retire(parameter, parameter);
                continue;
            }
            if kept != index {
                self.values[parameter].words[2] = Value::from_bits(kept as u32);
                self.value_lists.get_mut(&mut self.blocks[block].parameters)[kept] = parameter;
                for &edge in self.edge_lists.get(&self.blocks[block].incoming) {
                    self.value_lists.get_mut(&mut self.edges[edge].arguments).swap(kept, index);
                }
            }
            kept += 1;
        }
        if kept != count {
            self.revision.instructions += 1;
            self.value_lists.truncate(&mut self.blocks[block].parameters, kept);
            for &edge in self.edge_lists.get(&self.blocks[block].incoming) {
                self.value_lists.truncate(&mut self.edges[edge].arguments, kept);
            }
        }
    }

    /// Gives the source's terminator its next successor.
    pub fn add_edge(&mut self, source: Block, target: Block, arguments: &[Value]) -> Edge {
        let arguments = self.value_lists.list_of(arguments);
        let edge = self.edges.push(EdgeData { source, target, arguments, probability: f32::NAN });
        self.edge_lists.push(&mut self.blocks[source].outgoing, edge);
        self.attach(edge);
        edge
    }

    fn attach(&mut self, edge: Edge) {
        self.revision.graph += 1;
        let incoming = &mut self.blocks[self.edges[edge].target].incoming;
        if let Some(places) = self.scaffolding.as_mut().map(|it| &mut it.incoming_places).filter(|it| !it.is_empty()) {
            places.resize(self.edges.len(), 0);
            places[edge.index()] = self.edge_lists.get(incoming).len() as u32;
        }
        self.edge_lists.push(incoming, edge);
    }

    fn detach(&mut self, edge: Edge) {
        self.revision.graph += 1;
        let place = self.incoming_place(edge);
        let incoming = &mut self.blocks[self.edges[edge].target].incoming;
        let edges = self.edge_lists.get_mut(incoming);
        let length = edges.len() - 1;
        let last = edges[edges.len() - 1];
        edges[place] = last;
        if let Some(known) = self.scaffolding.as_mut().and_then(|it| it.incoming_places.get_mut(last.index())) {
            *known = place as u32;
        }
        self.edge_lists.truncate(incoming, length);
        self.value_lists.truncate(&mut self.edges[edge].arguments, 0);
    }

    fn incoming_place(&mut self, edge: Edge) -> usize {
        let siblings = self.incoming(self.target(edge));
        if siblings.len() <= LONGEST_SEARCHED {
            return siblings.iter().position(|&other| other == edge).expect("an edge that leads to its target");
        }
        let places = &mut self.scaffolding.get_or_insert_default().incoming_places;
        if places.is_empty() {
            places.resize(self.edges.len(), 0);
            for block in self.blocks.values() {
                for (edge, at) in self.edge_lists.get(&block.incoming).iter().zip(0..) {
                    places[edge.index()] = at;
                }
            }
        }
        places[edge.index()] as usize
    }

    /// Leads an edge somewhere else. It keeps its place in its terminator, and its probability.
    pub fn redirect(&mut self, edge: Edge, target: Block, arguments: &[Value]) {
        self.detach(edge);
        self.edges[edge].target = target;
        self.edges[edge].arguments = self.value_lists.list_of(arguments);
        self.attach(edge);
    }

    #[inline]
    pub fn set_argument(&mut self, edge: Edge, index: usize, argument: Value) {
        self.revision.instructions += 1;
        self.value_lists.get_mut(&mut self.edges[edge].arguments)[index] = argument;
    }

    #[inline]
    pub fn push_argument(&mut self, edge: Edge, argument: Value) {
        self.revision.instructions += 1;
        self.value_lists.push(&mut self.edges[edge].arguments, argument);
    }

    /// Drops the outgoing edges that `keep` refuses. The terminator must then be made to agree.
    pub fn retain_outgoing(&mut self, block: Block, mut keep: impl FnMut(Edge) -> bool) {
        let mut kept = 0;
        for index in 0..self.outgoing(block).len() {
            let edge = self.outgoing(block)[index];
            if keep(edge) {
                self.edge_lists.get_mut(&mut self.blocks[block].outgoing)[kept] = edge;
                kept += 1;
            } else {
                self.detach(edge);
            }
        }
        self.edge_lists.truncate(&mut self.blocks[block].outgoing, kept);
    }

    /// Makes the edge's source jump along it, and drops the source's other edges.
    pub fn replace_branch_with_jump(&mut self, edge: Edge) {
        let block = self.source(edge);
        self.retain_outgoing(block, |other| other == edge);
        self.rewrite(self.end_of(block), Instruction::new(Op::Jump, Type::VOID), &[]);
        self.set_probability(edge, None);
    }

    /// The copies of its body that the loop should get which the block's branch leaves. It changes only the speed.
    pub fn requested_unrolling(&self, block: Block) -> Option<u32> {
        let end = self.end_of(block);
        if self.op(end) == Op::Branch && self.aux(end) != 0 { Some(self.aux(end)) } else { None }
    }

    /// Exchanges the two successors of a branch, for when its condition is negated.
    pub fn swap_branch_edges(&mut self, block: Block) {
        self.revision.graph += 1;
        self.edge_lists.get_mut(&mut self.blocks[block].outgoing).swap(0, 1);
    }

    /// Deletes a block's terminator and its edges, which leaves the block open for another.
    pub fn remove_terminator(&mut self, block: Block) {
        self.retain_outgoing(block, |_| false);
        let end = self.end_of(block);
        self.retire(end, end);
    }

    /// Deletes `first` and all after it in its block, and ends the block with `Unreachable` or `Trap`.
    /// What used the deleted values must have become unreachable by this; it reads `undef` meanwhile.
    pub fn cut_off(&mut self, first: Value, ending: Op) {
        let block = self.block_of(first).expect("a place in a block");
        let location = self.location(first);
        self.retain_outgoing(block, |_| false);
        let mut next = Some(first);
        while let Some(value) = next {
            next = self.next(value);
            self.abandon(value);
        }
        self.insert(Position::End(block), Instruction::new(ending, Type::VOID), &[], location);
    }

    fn abandon(&mut self, value: Value) {
        let successor = if self.ty(value).is_first_class() { self.undef(self.ty(value)) } else { value };
        self.retire(value, successor);
    }

    /// Puts a new block, which holds only a jump, in the middle of an edge. The edge leads to it.
    pub fn split_edge(&mut self, edge: Edge) -> Block {
        let middle = self.add_block();
        let location = self.location(self.end_of(self.source(edge)));
        self.insert(Position::End(middle), Instruction::new(Op::Jump, Type::VOID), &[], location);
        let onward = self.add_edge(middle, self.target(edge), &[]);
        self.edges[onward].arguments = pool::take(&mut self.edges[edge].arguments);
        self.redirect(edge, middle, &[]);
        middle
    }

    /// Moves `first`, all after it, and the outgoing edges to a new block. The old block is left open.
    /// Costs the size of what moves, so split a block from its end backward.
    pub fn split_block(&mut self, first: Value) -> Block {
        let block = self.block_of(first).expect("a place in a block");
        let tail = self.add_block();
        self.move_tail(first, block, tail);
        tail
    }

    fn move_tail(&mut self, first: Value, from: Block, to: Block) {
        self.revision.graph += 1;
        let mut next = Some(first);
        while let Some(value) = next {
            next = self.next(value);
            self.move_to(value, Position::End(to));
        }
        self.blocks[to].outgoing = pool::take(&mut self.blocks[from].outgoing);
        for &edge in self.edge_lists.get(&self.blocks[to].outgoing) {
            self.edges[edge].source = to;
        }
    }

    /// Joins the two ends of a jump that is its target's only way in. Costs the size of the target.
    pub fn merge_along(&mut self, edge: Edge) {
        let block = self.source(edge);
        let next = self.target(edge);
        debug_assert!(block != next && self.incoming(next).len() == 1 && self.outgoing(block).len() == 1);
        for index in 0..self.parameters(next).len() {
            let parameter = self.parameters(next)[index];
            if self.op(parameter) == Op::Param {
                self.replace(parameter, self.argument(edge, index));
            }
        }
        self.remove_terminator(block);
        self.move_tail(self.first(next).expect("a finished block"), next, block);
        self.remove_block(next);
    }

    /// Deletes a block, its values and its outgoing edges. Whatever leads to it must be removed too.
    pub fn remove_block(&mut self, block: Block) {
        self.revision.graph += 1;
        self.retain_outgoing(block, |_| false);
        while let Some(value) = self.first(block) {
            self.retire(value, value);
        }
        for index in 0..self.parameters(block).len() {
            let parameter = self.parameters(block)[index];
            if self.op(parameter) == Op::Param {
                self.retire(parameter, parameter);
            }
        }
        self.value_lists.truncate(&mut self.blocks[block].parameters, 0);
        let removed = &mut self.scaffolding.get_or_insert_default().removed;
        removed.resize(self.blocks.len(), false);
        removed[block.index()] = true;
    }

    /// For a pass that knows every block to be reachable. It spares [`Self::remove_unreachable_blocks`] its search.
    pub fn note_all_blocks_reachable(&mut self) {
        debug_assert_eq!(reverse_postorder(self).len(), self.remaining_block_count(), "a block is unreachable");
        // That search also finds the labels whose blocks have gone.
        if self.labels.is_empty() {
            self.pruned_graph = self.revision.graph;
        }
    }

    /// Returns whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        if self.pruned_graph == self.revision.graph {
            return false;
        }
        let mut reached = vec![false; self.block_count()];
        let mut pending = Vec::with_capacity(self.block_count());
        pending.push(self.entry());
        reached[0] = true;
        while let Some(block) = pending.pop() {
            for &edge in self.outgoing(block) {
                let target = self.target(edge);
                if !std::mem::replace(&mut reached[target.as_u32() as usize], true) {
                    pending.push(target);
                }
            }
        }
        self.keep_only_reached(|block| reached[block.index()])
    }

    /// The same, for one who has searched the graph already.
    pub fn keep_only_reached(&mut self, is_reached: impl Fn(Block) -> bool) -> bool {
        let unreached: Vec<Block> = self.blocks().filter(|&block| !is_reached(block)).collect();
        for &block in &unreached {
            self.remove_block(block);
        }
        for label in &mut self.labels {
            label.block = label.block.filter(|&block| is_reached(block));
        }
        self.pruned_graph = self.revision.graph;
        !unreached.is_empty()
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        Function::block_count(self)
    }

    #[inline]
    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.outgoing(block).iter().map(|&edge| self.target(edge))
    }

    #[inline]
    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.incoming(block).iter().map(|&edge| self.source(edge))
    }

    #[inline]
    fn probabilities(&self, block: Block) -> impl Iterator<Item = f32> {
        let edges = self.outgoing(block);
        let even_share = 1.0 / edges.len() as f32;
        edges.iter().map(move |&edge| self.known_probability(edge).unwrap_or(even_share))
    }

    #[inline]
    fn greatest_frequency(&self) -> Option<f32> {
        let profile = self.profile.filter(|profile| profile.has_run())?;
        Some(profile.greatest_count / profile.calls)
    }
}
