//! Partial unrolling, where a flag, a pragma or a measured trip count asks for it: several iterations share one test.
//!
//! ```text
//!     jump head(0)                   %enough = ult 2, %n
//! head(%i):                          br %enough, fast(0, %n), head(0)
//!     ...body for %i...       => fast(%i, %left):
//!     br %more, head(%next), done    ...body for %i, and for %i + 1...
//!                                    %again = ult 2, %left - 2
//!                                    br %again, fast(%i + 2, %left - 2), head(%i + 2)
//!                                head(%i):  ...as before...
//! ```
//!
//! The original loop runs the last iterations, at least one. If the trip count is unknown on entry, each copy keeps its
//! test. A sum that goes through all the copies is regrouped, so that the next iteration waits for one addition only.

use super::evolution::{Evolution, Iterations};
use super::nest::{Nest, SingleBlockLoop, fork_jump, may_have_loop};
use super::unroll::requested_unrolling;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::limits::loops::{PARTLY_UNROLLED_BLOCKS, PARTLY_UNROLLED_SIZE, REQUESTED_UNROLLING_SIZE, UNROLLING_FACTOR};
use crate::limits::profile::{TRIPS_PER_UNROLLED_COPY, UNROLLED_HEAT};
use crate::options::Level;
use crate::pass::Pass;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Builder, Edge, Function, Loop, Op, Type, Value};

struct Candidate {
    /// The header first.
    blocks: Vec<Block>,
    entry: Edge,
    back_edge: Edge,
    /// At least so many run. None if that is not known when the loop is entered.
    iterations: Option<Iterations>,
    /// The copies of the body in the unrolled loop.
    factor: u32,
}

/// The branches that ask whether more than `factor` iterations are left. The true edge comes first.
struct Guards {
    on_entry: [Edge; 2],
    /// A block on the back edge.
    after_iteration: Block,
}

pub fn unroll_partly(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_hot = func.profile().is_some_and(|profile| profile.is_hot()) && cx.options.level >= Level::O2;
    let is_wanted_everywhere =
        (is_hot || cx.options.switches.on.contains(Pass::PartialUnroll)) && !cx.favours_size(func);
    let has_request = || func.blocks().any(|block| func.requested_unrolling(block).is_some());
    if !may_have_loop(func) || !is_wanted_everywhere && !has_request() {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut chosen = Vec::new();
    for of in nest.innermost().filter(|&of| is_wanted_everywhere || requested_unrolling(func, &nest, of).is_some()) {
        let location = func.location(func.end_of(nest.loops.header(of)));
        match plan(func, cx, &nest, of) {
            Ok(candidate) if cx.spend("loops unrolled partly") => {
                cx.remark(location, || format!("unrolled {} times", candidate.factor));
                chosen.push(candidate);
            }
            Ok(_) => {}
            Err(reason) => cx.remark_missed(location, || format!("not unrolled partly: {reason}")),
        }
    }
    if chosen.is_empty() {
        return Changed::Nothing;
    }

    let guards: Vec<Option<Guards>> = chosen.iter().map(|candidate| candidate.add_guards(func)).collect();
    let mut copier = Copier::new(func);
    let mut unrolled = Vec::new();
    for (candidate, guards) in chosen.iter().zip(guards) {
        match guards {
            Some(guards) => unrolled.push(candidate.unroll_counted(&mut copier, &guards)),
            None => candidate.unroll_with_tests(&mut copier),
        }
    }
    copier.finish(cx);

    let use_counts = cx.analyses.use_counts(func).to_vec();
    for header in unrolled {
        regroup_sums(func, &use_counts, header);
        share_indices(func, header);
    }
    Changed::Graph
}

fn plan(func: &Function, cx: &mut Context<'_>, nest: &Nest, of: Loop) -> Result<Candidate, &'static str> {
    let blocks = nest.loops.blocks(of).to_vec();
    let back_edge = nest.only_back_edge(func, of).ok_or("it has several back edges")?;
    if blocks.len() > PARTLY_UNROLLED_BLOCKS {
        return Err("the body is too large");
    }
    if !blocks.iter().all(|&block| may_copy_block(func, cx.symbols, block)) {
        return Err("the body must not be copied");
    }

    let evolution = Evolution { func, nest, of };
    let iterations = evolution.iterations().or_else(|| evolution.least_iterations(back_edge, |step| func.as_i64(step)));
    let size = blocks.iter().map(|&block| cost::block_size(func, block)).sum::<u32>().max(1);
    let request = requested_unrolling(func, nest, of);
    let factor = match request {
        Some(1) => return Err("a pragma forbids it"),
        Some(count) => count.min(REQUESTED_UNROLLING_SIZE / size),
        None if iterations.is_none() => return Err("the trip count is unknown"),
        None if nest.instructions(func, of).any(|value| func.op(value) == Op::Call) => return Err("it would not pay"),
        None => UNROLLING_FACTOR.min(PARTLY_UNROLLED_SIZE / size),
    };
    if factor < 2 {
        return Err("the body is too large");
    }
    let factor = if request.is_none() { factor_by_counts(func, cx, nest, of, factor)? } else { factor };
    if request.is_none() && !cx.allowance.take(func, factor * size) {
        return Err("the function has used up its allowance");
    }
    Ok(Candidate { blocks, entry: nest.entry(of), back_edge, iterations, factor })
}

/// The most copies, up to `factor`, that a measured loop has the iterations for.
fn factor_by_counts(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    of: Loop,
    factor: u32,
) -> Result<u32, &'static str> {
    let Some(heat) = cx.heat(func, nest.loops.header(of)) else { return Ok(factor) };
    if heat < UNROLLED_HEAT {
        return Err("the loop is not hot enough");
    }
    // The copies of a branch would each have to be learnt by the predictor, which costs more than the test saves.
    let stays = |edge: &&Edge| nest.loops.contains(of, func.target(**edge));
    let forks = |&block: &Block| func.outgoing(block).iter().filter(stays).count() > 1;
    if !cx.options.switches.on.contains(Pass::PartialUnroll) && nest.loops.blocks(of).iter().any(forks) {
        return Err("the body has branches");
    }

    let filled = cx.measured_trip_count(func, nest.entry(of)).unwrap_or(0.0) / TRIPS_PER_UNROLLED_COPY;
    if filled < 2.0 { Err("the loop has few iterations") } else { Ok(factor.min(filled as u32)) }
}

impl Candidate {
    /// Makes a counted loop keep track of the iterations that are left. Each guard leads to the header both ways.
    fn add_guards(&self, func: &mut Function) -> Option<Guards> {
        let preheader = func.source(self.entry);
        let trip_count = self.iterations?.emit(&mut Builder::before(func, func.end_of(preheader)));
        let left = func.add_parameter(self.blocks[0], Type::I64);
        func.push_argument(self.entry, trip_count);

        let after_iteration = func.split_edge(self.back_edge);
        let fewer = Builder::before(func, func.end_of(after_iteration)).with_immediate(Op::Add, left, -1);
        func.push_argument(func.outgoing(after_iteration)[0], fewer);

        self.add_guard(func, after_iteration, fewer);
        Some(Guards { on_entry: self.add_guard(func, preheader, trip_count), after_iteration })
    }

    fn add_guard(&self, func: &mut Function, block: Block, left: Value) -> [Edge; 2] {
        let factor = func.int(Type::I64, self.factor.into());
        let is_enough = Builder::before(func, func.end_of(block)).binary(Op::ULt, factor, left);
        let mut chance = func.known_probability(self.back_edge);
        if func.profile().is_some() {
            // The guard stands for the tests of all the copies.
            chance = chance.map(|chance| (0..self.factor).map(|_| chance).product());
        }
        fork_jump(func, block, is_enough, chance)
    }

    /// The original loop is left with no more iterations than there are copies.
    fn shorten_measured_loop(&self, copier: &mut Copier<'_>) {
        let func = copier.func();
        let &[one, other] = func.outgoing(func.source(self.back_edge)) else { return };
        if func.profile().is_some() {
            let leaves = (1.0 - func.probability(self.back_edge)).max(2.0 / (self.factor + 1) as f32);
            copier.set_probability(self.back_edge, 1.0 - leaves);
            copier.set_probability(if one == self.back_edge { other } else { one }, leaves);
        }
    }

    /// Returns the header of the unrolled loop.
    fn unroll_counted(&self, copier: &mut Copier<'_>, guards: &Guards) -> Block {
        let blocks = [&self.blocks[..], &[guards.after_iteration]].concat();
        let latch = copier.func().source(self.back_edge);
        let latch_index = blocks.iter().position(|&block| block == latch).expect("the latch is in the loop");
        let onward = copier.func().outgoing(latch).iter().position(|&edge| edge == self.back_edge).expect("its edge");

        let mut way_in = guards.on_entry[0];
        let mut header = None;
        for copy in 1..=self.factor {
            let copies = copier.copy_loop_body(&blocks);
            header.get_or_insert(copies[0]);
            copier.lead(way_in, copies[0]);
            copier.decide(copier.func().outgoing(copies[latch_index])[onward]);

            way_in = copier.func().outgoing(copies[self.blocks.len()])[0];
            if copy < self.factor {
                copier.decide(way_in);
            }
        }

        let header = header.expect("a copy");
        copier.lead(way_in, header);
        copier.decide(copier.func().outgoing(guards.after_iteration)[0]);
        self.shorten_measured_loop(copier);
        header
    }

    fn unroll_with_tests(&self, copier: &mut Copier<'_>) {
        let header = self.blocks[0];
        let bodies: Vec<Vec<Block>> = (1..self.factor).map(|_| copier.copy_loop_body(&self.blocks)).collect();

        let mut way_in = self.back_edge;
        for copies in bodies {
            let func = copier.func();
            let mut edges = copies.iter().flat_map(|&copy| func.outgoing(copy)).copied();
            let back_edge = edges.find(|&edge| func.target(edge) == header).expect("a copy of the back edge");
            copier.lead(way_in, copies[0]);
            way_in = back_edge;
        }
    }
}

/// Makes `a[i + 1]` an offset from `a[i]`. The rewrite rules do that only for an index that has one user.
fn share_indices(func: &mut Function, header: Block) {
    let addresses: Vec<Value> = func.instructions(header).filter(|&value| func.op(value) == Op::PtrAdd).collect();
    for address in addresses {
        let (base, bytes) = func.operand_pair(address);
        let shift = if func.op(bytes) == Op::Shl { func.as_i64(func.operand(bytes, 1)) } else { None };
        let mut index = if shift.is_some() { func.operand(bytes, 0) } else { bytes };
        let mut elements = 0_i64;
        while func.op(index) == Op::Add
            && func.block_of(index) == Some(header)
            && let Some(step) = func.as_i64(func.operand(index, 1))
        {
            index = func.operand(index, 0);
            elements = elements.wrapping_add(step);
        }
        if elements == 0 {
            continue;
        }

        let mut builder = Builder::before(func, address);
        let scaled = builder.with_immediate(Op::Shl, index, shift.unwrap_or(0));
        let shared = builder.binary(Op::PtrAdd, base, scaled);
        let own = builder.with_immediate(Op::PtrAdd, shared, elements.wrapping_shl(shift.unwrap_or(0) as u32));
        func.replace(address, own);
    }
}

/// Turns `((sum + a) + b) + c` into `sum + ((a + b) + c)`, and likewise for the other associative operations on
/// integers. That shortens the recurrence as much as several accumulators would, and takes no further register.
fn regroup_sums(func: &mut Function, use_counts: &[u32], header: Block) {
    let Some(body) = SingleBlockLoop::of(func, header) else { return };
    for sum in func.parameters(header).to_vec() {
        let result = func.argument_for(body.back_edge, sum);
        let Some(links) = chain(func, use_counts, body, sum, result) else { continue };
        if links.len() < 2 {
            continue;
        }

        let op = func.op(result);
        let mut gathered = other_operand(func, links[0], sum);
        for pair in links.windows(2) {
            let term = other_operand(func, pair[1], pair[0]);
            gathered = Builder::before(func, pair[1]).binary(op, gathered, term);
        }
        func.drop_promises(result);
        func.set_operand(result, 0, sum);
        func.set_operand(result, 1, gathered);
    }
}

/// The instructions of one associative operation that lead from `sum` to `result`, if nothing else sees what is between.
fn chain(func: &Function, use_counts: &[u32], body: SingleBlockLoop, sum: Value, result: Value) -> Option<Vec<Value>> {
    let op = func.op(result);
    if !matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax) {
        return None;
    }

    let mut links = Vec::new();
    let mut current = sum;
    for value in func.instructions(body.block) {
        if current != result && func.operands(value).any(|operand| operand == current) {
            let is_private = current == sum || use_counts.get(current.index()) == Some(&1);
            if func.op(value) != op || !is_private || func.is_constant(other_operand(func, value, current)) {
                return None;
            }
            links.push(value);
            current = value;
        }
    }
    if current == result { Some(links) } else { None }
}

fn other_operand(func: &Function, value: Value, one: Value) -> Value {
    let (left, right) = func.operand_pair(value);
    if left == one { right } else { left }
}
