//! Makes the jammed copy of a nest, and the block that chooses between it and the original.
//!
//! ```text
//! dispatch -> checks -> the jammed body, for several iterations -> dispatch, or the exit
//!     \----------\----> the original body, for one iteration    -> dispatch, or the exit
//! ```
//!
//! The dispatch has the outer counters, and the number of iterations that are left.

use super::address::NestedAccess;
use super::checks::{NextLanes, emit_check};
use super::independence::Independence;
use super::invariants::Invariants;
use super::shape::Shape;
use crate::limits::jam::JAMMED_BODY_RUNS;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Builder, Edge, Function, Op, Position, Promises, Terminator, Type, Value};

pub struct JamPlan {
    pub invariants: Invariants,
    pub shape: Shape,
    pub accesses: Vec<NestedAccess>,
    pub independence: Independence,
    pub lanes: u32,
}

impl JamPlan {
    /// Whether the jammed body is sure to do all the iterations.
    pub fn leaves_nothing(&self, func: &Function) -> bool {
        let is_multiple = |count: u128| count.is_multiple_of(self.lanes.into());
        self.independence.checks.is_empty() && self.shape.iterations.constant(func).is_some_and(is_multiple)
    }
}

struct Dispatch {
    block: Block,
    counters: Vec<Value>,
    left: Value,
}

pub fn emit_jammed_nest(func: &mut Function, plan: &JamPlan) {
    let shape = &plan.shape;
    let before_nest = Position::Before(func.end_of(func.source(shape.entry)));
    for &invariant in &plan.invariants.certain {
        func.displace(invariant, before_nest);
    }

    let leaves_nothing = plan.leaves_nothing(func);
    let location = func.location(func.end_of(func.source(shape.back_edge)));
    let block = func.add_block();
    let counters = shape.counters.iter().map(|counter| func.add_parameter(block, func.ty(counter.start))).collect();
    let dispatch = Dispatch { block, counters, left: func.add_parameter(block, Type::I64) };

    let all = shape.iterations.emit(&mut Builder::before(func, func.end_of(func.source(shape.entry))));
    lead_to_dispatch(func, shape.entry, &dispatch, all);
    let mut latch = Builder::before(func, func.end_of(func.source(shape.back_edge)));
    let one_fewer = latch.with_immediate(Op::Add, dispatch.left, -1);
    lead_to_dispatch(func, shape.back_edge, &dispatch, one_fewer);

    let mut builder = Builder::at_end(func, dispatch.block, location);
    if !leaves_nothing {
        emit_guards(&mut builder, plan, &dispatch, all);
    }
    let mut copier = LaneCopier { builder, plan, blocks: FxHashMap::default(), values: FxHashMap::default() };
    copier.copy_nest(&dispatch);
}

fn lead_to_dispatch(func: &mut Function, edge: Edge, dispatch: &Dispatch, left: Value) {
    let arguments: Vec<Value> = func.arguments(edge).chain([left]).collect();
    func.redirect(edge, dispatch.block, &arguments);
}

fn emit_guards(builder: &mut Builder<'_>, plan: &JamPlan, dispatch: &Dispatch, all: Value) {
    let guard = |builder: &mut Builder<'_>, condition: Value| {
        let next = builder.add_block();
        let [passed, failed] = builder.branch(condition, next, plan.shape.blocks[0]);
        builder.redirect(failed, plan.shape.blocks[0], &dispatch.counters);
        builder.set_probability(passed, Some(JAMMED_BODY_RUNS));
        builder.set_probability(failed, Some(1.0 - JAMMED_BODY_RUNS));
        builder.position = Position::End(next);
    };

    let too_few = builder.int(Type::I64, i64::from(plan.lanes) - 1);
    let are_enough = builder.binary(Op::ULt, too_few, dispatch.left);
    guard(builder, are_enough);

    if plan.independence.checks.is_empty() {
        return;
    }

    if let Some(edge) = plan.invariants.guard
        && let Terminator::Branch { condition, if_true, .. } = builder.terminator(builder.source(edge))
    {
        let enters_inner_loop = if edge == if_true { condition } else { builder.not(condition) };
        guard(builder, enters_inner_loop);
    }
    let all_pass = emit_checks(builder, plan, dispatch, all);
    guard(builder, all_pass);
}

/// Fills a new block with the checks, and gives whether they all pass.
fn emit_checks(builder: &mut Builder<'_>, plan: &JamPlan, dispatch: &Dispatch, all: Value) -> Value {
    let mut copies = FxHashMap::default();
    for &invariant in &plan.invariants.guarded {
        let operands: Vec<Value> = builder.operands(invariant).collect();
        copies.insert(invariant, builder.emit(builder.instruction(invariant), &operands));
    }

    let lanes = NextLanes { done: builder.binary(Op::Sub, all, dispatch.left), count: plan.lanes };
    let mut all_pass = builder.bool(true);
    for check in &plan.independence.checks {
        let passes = emit_check(builder, &lanes, check);
        all_pass = builder.binary(Op::And, all_pass, passes);
    }

    // The guarded invariants themselves come later, so what was just emitted must read their copies.
    for user in builder.instructions(builder.block()).collect::<Vec<Value>>() {
        let count = builder.operands(user).len();
        for index in 0..count {
            if let Some(&copy) = copies.get(&builder.operand(user, index)) {
                builder.set_operand(user, index, copy);
            }
        }
    }
    all_pass
}

/// Copies each block once, and each varying value once for each lane.
struct LaneCopier<'a> {
    builder: Builder<'a>,
    plan: &'a JamPlan,
    blocks: FxHashMap<Block, Block>,
    /// By original value and lane. A uniform value has only lane 0.
    values: FxHashMap<(Value, u32), Value>,
}

impl LaneCopier<'_> {
    fn lanes_of(&self, value: Value) -> u32 {
        if self.plan.shape.varying.contains(&value) { self.plan.lanes } else { 1 }
    }

    fn in_lane(&self, value: Value, lane: u32) -> Value {
        let lane = lane.min(self.lanes_of(value) - 1);
        self.values.get(&(value, lane)).copied().unwrap_or(value)
    }

    /// The builder is at the end of the guards, where the header's copy goes.
    fn copy_nest(&mut self, dispatch: &Dispatch) {
        let shape = &self.plan.shape;
        self.blocks.insert(shape.blocks[0], self.builder.block());
        for lane in 0..self.plan.lanes {
            let advanced = self.advance_counters(dispatch, lane);
            for (counter, value) in shape.counters.iter().zip(advanced) {
                self.values.insert((counter.variable.parameter, lane), value);
            }
        }
        for &block in &shape.blocks[1..] {
            self.add_block_for(block);
        }

        for &block in &shape.blocks {
            self.builder.position = Position::End(self.blocks[&block]);
            let instructions: Vec<Value> = self.builder.instructions(block).collect();
            for &value in &instructions[..instructions.len() - 1] {
                if !self.plan.independence.sunk_stores.contains(&value) {
                    self.copy_instruction(value);
                }
            }
            self.builder.location = self.builder.func.location(self.builder.end_of(block));
            if block == self.builder.source(shape.back_edge) {
                self.emit_latch(dispatch);
            } else {
                self.copy_terminator(block);
            }
        }
    }

    /// The outer counters, so many iterations after the dispatch.
    fn advance_counters(&mut self, dispatch: &Dispatch, iterations: u32) -> Vec<Value> {
        let mut advanced = Vec::new();
        for (counter, &current) in self.plan.shape.counters.iter().zip(&dispatch.counters) {
            let travel = self.builder.with_immediate(Op::Mul, counter.variable.step, iterations.into());
            let op = self.builder.op(counter.variable.next);
            advanced.push(self.builder.binary(op, current, travel));
        }
        advanced
    }

    fn add_block_for(&mut self, block: Block) {
        let copy = self.builder.add_block();
        self.blocks.insert(block, copy);
        for parameter in self.builder.parameters(block).to_vec() {
            let ty = self.builder.ty(parameter);
            for lane in 0..self.lanes_of(parameter) {
                self.values.insert((parameter, lane), self.builder.add_parameter(copy, ty));
            }
        }
    }

    fn copy_instruction(&mut self, value: Value) {
        let access = self.plan.accesses.iter().find(|access| access.instruction == value);
        let lane_distance = access.and_then(NestedAccess::lane_distance);
        self.builder.location = self.builder.func.location(value);
        for lane in 0..self.lanes_of(value) {
            let mut operands: Vec<Value> = self.builder.operands(value).map(|it| self.in_lane(it, lane)).collect();
            // One pointer serves all lanes, which saves registers and shows `slp` that the accesses are adjacent.
            if let Some(distance) = lane_distance.filter(|_| lane > 0) {
                let first = self.in_lane(self.builder.operand(value, 0), 0);
                operands[0] = self.builder.with_immediate(Op::PtrAdd, first, distance.wrapping_mul(lane.into()));
            }
            let instruction = self.builder.instruction(value);
            let copy = self.builder.emit(instruction, &operands);
            if instruction.promises().contains(Promises::INDEPENDENT) {
                // It held for the inner loop of each lane, and says nothing of two lanes.
                self.builder.set_promises(copy, instruction.promises() - Promises::INDEPENDENT);
            }
            self.builder.mark_displaced(copy);
            self.values.insert((value, lane), copy);
        }
    }

    fn copy_terminator(&mut self, block: Block) {
        let source = self.builder.block();
        self.copy_instruction(self.builder.end_of(block));
        for edge in self.builder.outgoing(block).to_vec() {
            let target = self.builder.target(edge);
            let mut arguments = Vec::new();
            for (&parameter, argument) in self.builder.parameters(target).iter().zip(self.builder.arguments(edge)) {
                arguments.extend((0..self.lanes_of(parameter)).map(|lane| self.in_lane(argument, lane)));
            }

            let copy = self.builder.add_edge(source, self.blocks[&target], &arguments);
            let probability = self.builder.known_probability(edge);
            self.builder.set_probability(copy, probability);
            if self.plan.shape.inner_loops.iter().any(|inner| inner.body.exit == edge) {
                self.emit_sunk_stores(block, copy);
            }
        }
    }

    fn emit_sunk_stores(&mut self, inner: Block, exit: Edge) {
        let way_out = self.builder.split_edge(exit);
        let resume_at = self.builder.position;
        self.builder.position = Position::Before(self.builder.end_of(way_out));
        for &store in &self.plan.independence.sunk_stores {
            if self.builder.block_of(store) == Some(inner) {
                self.copy_instruction(store);
            }
        }
        self.builder.position = resume_at;
    }

    fn emit_latch(&mut self, dispatch: &Dispatch) {
        let shape = &self.plan.shape;
        let mut arguments = self.advance_counters(dispatch, self.plan.lanes);
        let builder = &mut self.builder;
        let left = builder.with_immediate(Op::Add, dispatch.left, -i64::from(self.plan.lanes));
        arguments.push(left);
        let repeats = builder.with_immediate(Op::Ne, left, 0);

        let latch = builder.block();
        let results: Vec<Value> = builder.arguments(shape.exit).collect();
        builder.statement(Op::Branch, &[repeats]);
        for (original, arguments) in [(shape.back_edge, arguments), (shape.exit, results)] {
            let target = builder.target(original);
            let probability = builder.known_probability(original);
            let edge = builder.add_edge(latch, target, &arguments);
            builder.set_probability(edge, probability);
        }
    }
}
