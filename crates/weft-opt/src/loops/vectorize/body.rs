//! The shape of a loop: its blocks, which of them run together, and the values that matter.

use super::refusal::Refusal;
use crate::limits::vectorize::{
    VECTORIZED_BLOCKS, VECTORIZED_BODY_INSTRUCTIONS, VECTORIZED_CASES, VECTORIZED_PARAMETERS,
};
use crate::loops::nest::Nest;
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Block, Builder, Class, Edge, Function, Loop, Loops, Op, Promises, Type, Value};

/// Some blocks of a body, with one bit for each.
pub type BlockSet = u32;

/// An innermost loop with one back edge. Without that edge its blocks form no cycle.
pub struct Body {
    /// Each after all that lead to it. The header is first, and the latch last.
    pub blocks: Vec<Block>,
    pub entry: Edge,
    pub back_edge: Edge,
    /// In the order of their blocks.
    pub exits: Vec<Edge>,
    /// The instructions and the parameters of joins that are not dead, in order. No terminator is among them.
    pub values: Vec<Value>,
    /// What code after the loop uses.
    pub used_later: Vec<Value>,
    /// By block: those that it leads to within an iteration.
    successors: Vec<BlockSet>,
    /// By block: see [`Self::governor`].
    governors: Vec<Block>,
}

/// The integer lane that holds all of a scalar of this type.
pub fn lane_for(ty: Type) -> Result<Type, Refusal> {
    let lane = Type::try_int(ty.bits()).filter(|lane| lane.is_lane() && !ty.is_vector());
    lane.ok_or(Refusal::NoLaneFor(ty))
}

/// The loop must be small, and have nothing but arithmetic, branches and ordinary loads and stores.
pub fn check_instructions(func: &Function, loops: &Loops, of: Loop) -> Result<(), Refusal> {
    let blocks = loops.blocks(of);
    if blocks.len() > VECTORIZED_BLOCKS || func.parameters(loops.header(of)).len() > VECTORIZED_PARAMETERS {
        return Err(Refusal::TooLarge);
    }
    for (index, value) in blocks.iter().flat_map(|&block| func.instructions(block)).enumerate() {
        match func.op(value) {
            _ if index > VECTORIZED_BODY_INSTRUCTIONS => return Err(Refusal::TooLarge),
            Op::Load | Op::Store if func.access(value).volatile => return Err(Refusal::Volatile),
            Op::Load | Op::Store | Op::Branch | Op::Jump => {}
            Op::Switch if is_small_inner_switch(func, loops, of, value) => {}
            op if op.class() == Class::Pure => {}
            op if op.class() == Class::Division && func.is_constant(func.operand(value, 1)) => {}
            op => return Err(Refusal::Instruction(op)),
        }
    }
    Ok(())
}

/// Whether the switch has few cases, none of which ends the iteration.
fn is_small_inner_switch(func: &Function, loops: &Loops, of: Loop, switch: Value) -> bool {
    let block = func.block_of(switch).expect("an instruction of the loop");
    let goes_on = |&edge: &Edge| loops.contains(of, func.target(edge)) && func.target(edge) != loops.header(of);
    func.cases(switch).len() <= VECTORIZED_CASES && func.outgoing(block).iter().all(goes_on)
}

impl Body {
    /// For a loop that has passed [`check_instructions`].
    pub fn of(func: &Function, nest: &Nest, of: Loop, use_counts: &[u32]) -> Result<Body, Refusal> {
        let mut blocks = nest.loops.blocks(of).to_vec();
        blocks.sort_unstable_by_key(|&block| nest.dominators.order_index(block));
        let mut body = Body {
            blocks,
            entry: nest.entry(of),
            back_edge: nest.only_back_edge(func, of).ok_or(Refusal::Tangled)?,
            exits: Vec::new(),
            values: Vec::new(),
            used_later: Vec::new(),
            successors: Vec::new(),
            governors: Vec::new(),
        };
        body.follow_edges(func)?;

        for &block in &body.blocks {
            let governs = |&other: &Block| {
                nest.dominators.dominates(other, block) && body.always_reaches(other, body.set_of(block))
            };
            let governor = body.blocks.iter().copied().find(governs).unwrap_or(block);
            body.governors.push(governor);
        }
        body.find_live_values(func, use_counts);
        Ok(body)
    }

    fn follow_edges(&mut self, func: &Function) -> Result<(), Refusal> {
        for (index, &block) in self.blocks.iter().enumerate() {
            let mut successors = 0;
            for &edge in func.outgoing(block).iter().filter(|&&edge| edge != self.back_edge) {
                match self.position(func.target(edge)) {
                    None => self.exits.push(edge),
                    Some(target) if target > index => successors |= 1 << target,
                    Some(_) => return Err(Refusal::Tangled),
                }
            }
            self.successors.push(successors);
        }
        Ok(())
    }

    /// An earlier pass may have left instructions that nothing uses.
    fn find_live_values(&mut self, func: &Function, use_counts: &[u32]) {
        let mut all = Vec::new();
        let mut inner_uses: FxHashMap<Value, u32> = FxHashMap::default();
        let mut live = FxHashSet::default();
        for &block in &self.blocks {
            all.extend(func.parameters(block).iter().copied().chain(func.instructions(block)));
            let inner_edges = func.outgoing(block).iter().filter(|edge| !self.exits.contains(edge));
            let arguments: Vec<Value> = inner_edges.flat_map(|&edge| func.arguments(edge)).collect();
            let operands = func.instructions(block).flat_map(|user| func.operands(user));
            for used in operands.chain(arguments.iter().copied()) {
                *inner_uses.entry(used).or_default() += 1;
            }
            live.extend(arguments);
        }

        for &value in all.iter().rev() {
            let op = func.op(value);
            if use_counts[value.index()] > inner_uses.get(&value).copied().unwrap_or(0) {
                self.used_later.push(value);
            } else if op != Op::Store && !op.is_terminator() && !live.contains(&value) {
                continue;
            }

            live.extend(func.operands(value));
            if !op.is_terminator() && !self.is_carried(func, value) {
                self.values.push(value);
            }
        }
        self.values.reverse();
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn latch(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn position(&self, block: Block) -> Option<usize> {
        self.blocks.iter().position(|&other| other == block)
    }

    pub fn set_of(&self, block: Block) -> BlockSet {
        self.position(block).map_or(0, |position| 1 << position)
    }

    /// The block of the loop that defines the value, if one does.
    pub fn home(&self, func: &Function, value: Value) -> Option<Block> {
        func.block_of(value).filter(|block| self.blocks.contains(block))
    }

    /// Whether it is a parameter of the header.
    pub fn is_carried(&self, func: &Function, value: Value) -> bool {
        func.op(value) == Op::Param && func.block_of(value) == Some(self.header())
    }

    /// What the next iteration gets for a parameter of the header.
    pub fn next(&self, func: &Function, parameter: Value) -> Value {
        func.argument_for(self.back_edge, parameter)
    }

    /// Whether the program promises that an access never depends on a later one in the body of an earlier iteration.
    pub fn is_promised_independent(&self, func: &Function) -> bool {
        func.parameters(self.header()).iter().any(|&parameter| {
            let next = self.next(func, parameter);
            func.op(next) == Op::Add
                && func.promises(next).contains(Promises::INDEPENDENT)
                && func.operand(next, 0) == parameter
        })
    }

    /// Whether an iteration that comes to `from` and is finished passes one of these blocks on its way.
    pub fn always_reaches(&self, from: Block, blocks: BlockSet) -> bool {
        let latch = self.blocks.len() - 1;
        let mut avoiding: BlockSet = 0;
        for (index, &successors) in self.successors.iter().enumerate().rev() {
            if blocks >> index & 1 == 0 && (index == latch || successors & avoiding != 0) {
                avoiding |= 1 << index;
            }
        }
        avoiding & self.set_of(from) == 0
    }

    /// The first block that runs in just the same finished iterations as this one: it is *control equivalent*.
    pub fn governor(&self, block: Block) -> Block {
        self.position(block).map_or(block, |position| self.governors[position])
    }

    /// Whether some iteration surely runs both blocks, if it runs the rarer. Only then is their order in the body that
    /// of the source: the arms of a branch are listed in any order.
    pub fn are_in_sequence(&self, one: Block, other: Block) -> bool {
        self.is_unconditional(one) || self.is_unconditional(other) || self.governor(one) == self.governor(other)
    }

    /// Whether every finished iteration runs the block.
    pub fn is_unconditional(&self, block: Block) -> bool {
        self.governor(block) == self.header()
    }

    /// Whether an iteration runs the block before it can take any of these exits.
    pub fn is_certain(&self, func: &Function, block: Block, exits: &[Edge]) -> bool {
        let comes_later = |&exit: &Edge| self.position(func.source(exit)) >= self.position(block);
        self.is_unconditional(block) && exits.iter().all(comes_later)
    }

    /// Computes before the loop what a value is in the first iteration. Those `at_hand` need no computing.
    pub fn emit_first_value(&self, builder: &mut Builder<'_>, value: Value, at_hand: &[Value]) -> Value {
        if self.home(builder, value).is_none() || at_hand.contains(&value) {
            return value;
        }
        if self.is_carried(builder, value) {
            return builder.argument_for(self.entry, value);
        }

        let mut operands: Vec<Value> = builder.operands(value).collect();
        for operand in &mut operands {
            *operand = self.emit_first_value(builder, *operand, at_hand);
        }
        let instruction = builder.instruction(value);
        let first = builder.emit(instruction, &operands);
        builder.drop_promises(first);
        first
    }

    /// The parameter and all that an iteration computes from it.
    pub fn dependents(&self, func: &Function, parameter: Value) -> FxHashSet<Value> {
        let mut dependents = FxHashSet::from_iter([parameter]);
        for &value in &self.values {
            let mut inputs = func.operands(value).chain(joined_values(func, value));
            if inputs.any(|input| dependents.contains(&input)) {
                dependents.insert(value);
            }
        }
        dependents
    }
}

/// For a parameter, what each edge into its block passes for it.
fn joined_values(func: &Function, value: Value) -> impl Iterator<Item = Value> + '_ {
    let join = func.block_of(value).filter(|_| func.op(value) == Op::Param);
    join.into_iter().flat_map(|block| func.incoming(block)).map(move |&edge| func.argument_for(edge, value))
}
