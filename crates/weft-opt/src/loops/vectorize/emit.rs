//! Makes the blocks of a vector loop and those around it, which is known as loop versioning.
//!
//! ```text
//! guards -> setup -> body (repeats) -> finish -> the scalar loop's exit, if no iteration is left
//!    \-> the scalar loop, from its start    \-> the scalar loop, for the remainder
//! ```
//!
//! The vector loop is another version of the scalar one, so the copier repairs the uses of its results.

use super::candidate::{Candidate, Direction};
use super::overlap::emit_check;
use super::plan::{LoopPlan, Role};
use crate::copier::Copier;
use crate::limits::vectorize::{GUARD_PASSES, NO_REMAINDER, REMAINDER_LOOP_REPEATS, VECTOR_LOOP_REPEATS};
use crate::loops::evolution::Counter;
use crate::vector_code::{self, Address, Bindings};
use rustc_hash::FxHashMap;
use weft_ir::{Block, Builder, Edge, Lanes, Op, Position, Type, Value};

/// The numbers of iterations, as `i64`.
#[derive(Clone, Copy)]
struct Counts {
    all: Value,
    /// Those that the vector loop does: a multiple of the factor, and not zero.
    vectorized: Value,
}

pub fn emit_vector_loop(copier: &mut Copier<'_>, plan: &LoopPlan) {
    let candidate = &plan.candidate;
    let scalar = candidate.body;
    let location = copier.func().location(copier.func().end_of(scalar.block));
    let first_new_block = copier.func().block_count();

    let mut builder = copier.new_block(location);
    let first_guard = builder.block();
    let counts = emit_guards(&mut builder, candidate);
    let final_vectors = emit_loop(&mut builder, plan, counts);
    let resumed = emit_resumption(&mut builder, plan, counts, &final_vectors);
    let finish = builder.block();
    builder.redirect(candidate.entry, first_guard, &[]);

    if candidate.must_run_last_iteration {
        builder.jump(scalar.block, &resumed);
    } else {
        let is_done = builder.binary(Op::Eq, counts.vectorized, counts.all);
        builder.statement(Op::Branch, &[is_done]);
        leave_or_resume(copier, candidate, finish, &resumed);
    }

    copier.set_probability(scalar.back_edge, REMAINDER_LOOP_REPEATS);
    copier.set_probability(scalar.exit, 1.0 - REMAINDER_LOOP_REPEATS);
    copier.hide_from_debugger(first_new_block);
}

/// A branch's edge to a block, with its arguments.
struct Way<'a> {
    target: Block,
    arguments: &'a [Value],
}

fn branch(builder: &mut Builder<'_>, condition: Value, probability: f32, if_true: Way<'_>, if_false: Way<'_>) {
    let block = builder.block();
    builder.statement(Op::Branch, &[condition]);
    for (way, probability) in [(if_true, probability), (if_false, 1.0 - probability)] {
        let edge = builder.add_edge(block, way.target, way.arguments);
        builder.set_probability(edge, Some(probability));
    }
}

/// Goes on in a new block if the condition holds, and otherwise leaves all the work to the scalar loop.
fn guard(builder: &mut Builder<'_>, entry: Edge, condition: Value) {
    let starts: Vec<Value> = builder.arguments(entry).collect();
    let scalar_loop = Way { target: builder.target(entry), arguments: &starts };
    let next = builder.add_block();
    branch(builder, condition, GUARD_PASSES, Way { target: next, arguments: &[] }, scalar_loop);
    builder.position = Position::End(next);
}

/// Leaves the builder in the setup.
fn emit_guards(builder: &mut Builder<'_>, candidate: &Candidate) -> Counts {
    let factor = i64::from(candidate.factor);
    let all = candidate.iterations.emit(builder);
    let available = if candidate.must_run_last_iteration { builder.with_immediate(Op::Add, all, -1) } else { all };
    let too_few = builder.int(Type::I64, factor - 1);
    let are_enough = builder.binary(Op::ULt, too_few, available);
    guard(builder, candidate.entry, are_enough);

    for &check in &candidate.checks {
        let are_apart = emit_check(builder, candidate, check, available);
        guard(builder, candidate.entry, are_apart);
    }
    Counts { all, vectorized: builder.with_immediate(Op::And, available, -factor) }
}

/// Fills the setup and the body, and leaves the builder in the finish. Returns the last value of each carried vector.
fn emit_loop(builder: &mut Builder<'_>, plan: &LoopPlan, counts: Counts) -> Vec<Value> {
    let candidate = &plan.candidate;
    let setup = builder.block();
    let body = builder.add_block();
    let finish = builder.add_block();

    // The loop's one scalar counter is how far the narrowest access has come, in bytes.
    let progress = builder.add_parameter(body, Type::I64);
    let mut starts = vec![builder.int(Type::I64, 0)];
    let mut bindings = bind_accesses(builder, plan, body, progress);
    for carried in &plan.carried {
        let ty = plan.code.ty(carried.current);
        starts.push(emit_first_vector(builder, candidate, carried.role, ty));
        bindings.inputs.insert(carried.current, builder.add_parameter(body, ty));
    }

    builder.position = Position::End(body);
    let values = vector_code::emit(builder, &plan.code, &bindings);
    let final_vectors: Vec<Value> = plan.carried.iter().map(|carried| values[carried.next]).collect();

    builder.position = Position::End(setup);
    let stride = candidate.direction.along(candidate.narrowest_lane.bytes().into());
    let end = builder.with_immediate(Op::Mul, counts.vectorized, stride);
    builder.jump(body, &starts);

    builder.position = Position::End(body);
    let next_progress = builder.with_immediate(Op::Add, progress, stride * i64::from(candidate.factor));
    let repeats = builder.binary(Op::Ne, next_progress, end);
    let nexts = [&[next_progress], &final_vectors[..]].concat();
    let again = Way { target: body, arguments: &nexts };
    branch(builder, repeats, VECTOR_LOOP_REPEATS, again, Way { target: finish, arguments: &[] });

    builder.position = Position::End(finish);
    final_vectors
}

/// Computes where each access starts in the setup, which the builder is in, and its current address in the body.
fn bind_accesses(setup: &mut Builder<'_>, plan: &LoopPlan, body: Block, progress: Value) -> Bindings {
    let mut addresses = FxHashMap::default();
    let mut stand_ins = FxHashMap::default();
    for (access, &offset) in plan.candidate.accesses.iter().zip(&plan.offsets) {
        let start = access.address.emit_shared_start(setup);
        if access.stride == 0 {
            let kind = setup.access(access.instruction);
            stand_ins.insert(access.instruction, setup.load(access.ty, start, offset, kind));
            continue;
        }

        let mut builder = Builder::at_end(setup.func, body, setup.location);
        let registers = access.ty.bytes() / plan.candidate.narrowest_lane.bytes();
        let travel = builder.with_immediate(Op::Shl, progress, registers.ilog2().into());
        let pointer = builder.binary(Op::PtrAdd, start, travel);
        addresses.insert(access.instruction, Address { pointer, offset });
    }
    Bindings { splat_position: setup.position, inputs: FxHashMap::default(), addresses, stand_ins }
}

/// What a carried vector is in the first vector iteration.
fn emit_first_vector(builder: &mut Builder<'_>, candidate: &Candidate, role: Role, ty: Type) -> Value {
    match role {
        Role::Reduction { identity, .. } => builder.splat_constant(ty, identity),
        Role::Counter { start, step } => {
            // Lanes are in the order of addresses.
            let iteration_of = |lane: u32| match candidate.direction {
                Direction::Up => lane,
                Direction::Down => candidate.factor - 1 - lane,
            };
            let steps = builder.constant_of(&Lanes::from_fn(ty, |lane| step * u128::from(iteration_of(lane))));
            let starts = vector_code::emit_splat(builder, ty, start);
            builder.binary(Op::Add, starts, steps)
        }
    }
}

/// The scalar loop's parameters after the vector iterations.
fn emit_resumption(builder: &mut Builder<'_>, plan: &LoopPlan, counts: Counts, final_vectors: &[Value]) -> Vec<Value> {
    let mut resumed: Vec<Value> = builder.arguments(plan.candidate.entry).collect();
    for &Counter { variable, start } in &plan.candidate.counters {
        let times = builder.resize(Op::ZExt, builder.ty(variable.step), counts.vectorized);
        let travel = builder.binary(Op::Mul, times, variable.step);
        resumed[builder.aux(variable.parameter) as usize] = builder.binary(builder.op(variable.next), start, travel);
    }

    for (carried, &vector) in plan.carried.iter().zip(final_vectors) {
        if let Role::Reduction { parameter, op, .. } = carried.role {
            let index = builder.aux(parameter) as usize;
            let all_lanes = builder.reduce(op, vector);
            resumed[index] = builder.binary(op, resumed[index], all_lanes);
        }
    }
    resumed
}

/// Gives the finish's branch its edges. Code after the loop sees `resumed` as what the last iteration passed on.
fn leave_or_resume(copier: &mut Copier<'_>, candidate: &Candidate, finish: Block, resumed: &[Value]) {
    let scalar = candidate.body;
    for (index, &value) in resumed.iter().enumerate() {
        copier.stand_in(copier.func().argument(scalar.back_edge, index), value, finish);
    }

    let leave = copier.copy_edge(scalar.exit, finish);
    let resume = copier.copy_edge(scalar.back_edge, finish);
    copier.set_probability(leave, NO_REMAINDER);
    copier.set_probability(resume, 1.0 - NO_REMAINDER);
}
