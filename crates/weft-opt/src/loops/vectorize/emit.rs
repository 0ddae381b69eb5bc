//! Makes the blocks of the vector loops and those around them.
//!
//! ```text
//! uniforms -> guards -> wide loop -> narrow loop -> the scalar loop's exit, if no iteration is left
//!                \-> the scalar loop, from its start   \-> the scalar loop, for the rest
//! ```
//!
//! The vector loops are another version of the scalar one, so the copier repairs the uses of their results.

use super::candidate::Candidate;
use super::guards::{Preparation, Way, branch, emit_guards, go_on_if};
use super::plan::LoopPlan;
use super::results::{Progress, emit_counter, emit_first, emit_outcome};
use super::stage::Stage;
use super::transfers::StoreRun;
use crate::copier::Copier;
use crate::limits::vectorize::{
    ALL_LANES_STORE, GUARD_PASSES, NO_LANE_LEAVES, NO_REMAINDER, REMAINDER_LOOP_REPEATS, SOME_LANE_STORES,
    VECTOR_LOOP_REPEATS,
};
use crate::vector_code::{Bindings, Emitter, Node};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Loc, Op, Position, Type, Value};

pub fn emit_vector_loops(copier: &mut Copier<'_>, candidate: &Candidate, plan: &LoopPlan) {
    let body = &candidate.body;
    let location = copier.func().location(copier.func().end_of(body.latch()));
    let first_new_block = copier.func().block_count();
    let first_block = emit_uniforms(copier, candidate, location);
    let second_block = emit_first_indices(copier, candidate, location);

    let mut builder = copier.new_block(location);
    let first_guard = builder.block();
    Builder::at_end(builder.func, first_block, location).jump(second_block, &[]);
    Builder::at_end(builder.func, second_block, location).jump(first_guard, &[]);
    let preparation = emit_guards(&mut builder, candidate, plan);

    let mut progress = Progress { done: builder.zero(Type::I64), scalars: builder.arguments(body.entry).collect() };
    for (index, stage) in plan.stages.iter().enumerate() {
        let repeats = index == 0 || plan.stages[index - 1].factor > 2 * stage.factor;
        let repeat_chance = match plan.measured_trip_count {
            Some(count) if index == 0 => 1.0 - (stage.factor as f32 / count).clamp(f32::EPSILON, 0.5),
            _ => VECTOR_LOOP_REPEATS,
        };
        let emitter = LoopEmitter { candidate, stage, preparation: &preparation, repeats, repeat_chance };
        progress = match plan.stages.len() {
            1 => emitter.emit(&mut builder, progress),
            _ => emitter.emit_or_skip(&mut builder, progress, if index == 0 { GUARD_PASSES } else { NO_REMAINDER }),
        };
    }
    for &counter in &candidate.counters {
        let value = emit_counter(&mut builder, counter, progress.done);
        progress.set_scalar(&builder, counter.variable.parameter, value);
    }
    builder.redirect(body.entry, first_block, &[]);

    let resume = Way { target: body.header(), arguments: &progress.scalars };
    if let Some(all) = preparation.all {
        let finish = builder.block();
        let is_done = builder.binary(Op::Eq, progress.done, all);
        go_on_if(&mut builder, is_done, NO_REMAINDER, resume);
        builder.statement(Op::Jump, &[]);
        let last_block = builder.block();
        stand_in_for_results(copier, candidate, finish, &progress.scalars);
        let edge = copier.copy_edge(body.exits[0], last_block);
        copier.set_probability(edge, 1.0);
    } else {
        builder.jump(resume.target, resume.arguments);
    }

    if let (&[exit], true) = (&body.exits[..], candidate.finishes_every_iteration(copier.func())) {
        copier.set_probability(body.back_edge, REMAINDER_LOOP_REPEATS);
        copier.set_probability(exit, 1.0 - REMAINDER_LOOP_REPEATS);
    }
    copier.hide_from_debugger(first_new_block);
}

/// Computes the uniforms in a block of their own, which is left open. Later blocks may use the originals for them.
fn emit_uniforms(copier: &mut Copier<'_>, candidate: &Candidate, location: Loc) -> Block {
    let mut builder = copier.new_block(location);
    let block = builder.block();
    let mut twins = FxHashMap::default();
    for &uniform in &candidate.uniforms {
        let twin_of = |operand| twins.get(&operand).copied().unwrap_or(operand);
        let operands: SmallVec<[Value; 3]> = builder.operands(uniform).map(twin_of).collect();
        let instruction = builder.instruction(uniform);
        let twin = builder.emit(instruction, &operands);
        builder.drop_promises(twin);
        twins.insert(uniform, twin);
    }

    for uniform in &candidate.uniforms {
        copier.stand_in(*uniform, twins[uniform], block);
    }
    block
}

/// The same for the first value of each index that may wrap.
fn emit_first_indices(copier: &mut Copier<'_>, candidate: &Candidate, location: Loc) -> Block {
    let body = &candidate.body;
    let mut indices: Vec<Value> = candidate.accesses.wrapping_indices.iter().map(|it| it.index.value).collect();
    indices.retain(|&index| body.home(copier.func(), index).is_some());
    indices.sort_unstable();
    indices.dedup();

    let mut builder = copier.new_block(location);
    let block = builder.block();
    let firsts: Vec<Value> =
        indices.iter().map(|&it| body.emit_first_value(&mut builder, it, &candidate.uniforms)).collect();
    for (index, first) in indices.into_iter().zip(firsts) {
        copier.stand_in(index, first, block);
    }
    block
}

/// Code after the block sees `results` as what the last iteration passed on.
fn stand_in_for_results(copier: &mut Copier<'_>, candidate: &Candidate, block: Block, results: &[Value]) {
    let body = &candidate.body;
    for (index, &result) in results.iter().enumerate() {
        let passed_on = copier.func().argument(body.back_edge, index);
        if body.used_later.contains(&passed_on) && !candidate.uniforms.contains(&passed_on) {
            copier.stand_in(passed_on, result, block);
        }
    }
}

/// Makes one vector loop.
struct LoopEmitter<'a> {
    candidate: &'a Candidate,
    stage: &'a Stage,
    preparation: &'a Preparation,
    /// False if the loop before it leaves no more than one vector iteration.
    repeats: bool,
    repeat_chance: f32,
}

/// The parameters of a vector loop, or what an edge passes for them.
#[derive(Clone)]
struct State {
    /// The iterations that are done, times [`LoopEmitter::unit`].
    index: Value,
    /// For the streams that the index cannot be scaled for.
    pointers: Vec<Value>,
    vectors: Vec<Value>,
    /// The ordered reductions.
    scalars: Vec<Value>,
}

impl State {
    fn all(&self) -> Vec<Value> {
        [&[self.index], &self.pointers[..], &self.vectors, &self.scalars].concat()
    }

    /// New parameters of the block, of the same types.
    fn as_parameters(&self, builder: &mut Builder<'_>, block: Block) -> State {
        let mut like = |&value: &Value| {
            let ty = builder.ty(value);
            builder.add_parameter(block, ty)
        };
        State {
            index: like(&self.index),
            pointers: self.pointers.iter().map(&mut like).collect(),
            vectors: self.vectors.iter().map(&mut like).collect(),
            scalars: self.scalars.iter().map(&mut like).collect(),
        }
    }

    /// What the code after the loop needs, with a number of iterations in place of the index.
    fn ending_at(&self, done: Value) -> State {
        State { index: done, pointers: Vec::new(), ..self.clone() }
    }
}

impl LoopEmitter<'_> {
    /// What each scalar iteration adds to the index: the stride of the narrowest access.
    fn unit(&self) -> i64 {
        let bytes = i64::from(self.candidate.narrowest_lane.bytes());
        if self.candidate.steps_up() { bytes } else { -bytes }
    }

    /// What an address mode must multiply the index by for this stride, if it can.
    fn scale_for(&self, builder: &Builder<'_>, stride: i64) -> Option<i64> {
        builder.target.costs.index_scales.iter().copied().find(|scale| scale * self.unit() == stride)
    }

    /// The streams that need a pointer of their own, with their strides.
    fn stepped_streams(&self, builder: &Builder<'_>) -> Vec<(usize, i64)> {
        let strides = self.candidate.accesses.streams.iter().map(|stream| stream.stride).enumerate();
        strides.filter(|&(_, stride)| stride != 0 && self.scale_for(builder, stride).is_none()).collect()
    }

    /// For a loop that there may be no iterations for.
    fn emit_or_skip(&self, builder: &mut Builder<'_>, from: Progress, probability: f32) -> Progress {
        let passed = |progress: &Progress| [&[progress.done], &progress.scalars[..]].concat();
        let join = builder.add_block();
        let mut joined = Vec::new();
        for value in passed(&from) {
            let ty = builder.ty(value);
            joined.push(builder.add_parameter(join, ty));
        }

        let end = builder.with_immediate(Op::And, self.preparation.available, -i64::from(self.stage.factor));
        let has_work = builder.binary(Op::Ne, end, from.done);
        go_on_if(builder, has_work, probability, Way { target: join, arguments: &passed(&from) });
        let to = self.emit(builder, from);
        builder.jump(join, &passed(&to));

        builder.position = Position::End(join);
        Progress { done: joined[0], scalars: joined[1..].to_vec() }
    }

    /// Leaves the builder after the loop.
    fn emit(&self, builder: &mut Builder<'_>, mut from: Progress) -> Progress {
        let setup = builder.block();
        let head = builder.add_block();
        let finish = builder.add_block();
        let end = self.emit_bounds(builder, &mut from);
        let end_index = builder.with_immediate(Op::Mul, end, self.unit());
        let first = self.emit_first_state(builder, &from);
        let current = first.as_parameters(builder, head);
        let last = first.ending_at(end).as_parameters(builder, finish);

        builder.position = Position::End(head);
        let next = self.emit_iteration(builder, &current, setup, finish);
        let leaving = next.ending_at(end).all();
        if self.repeats {
            let has_more = builder.binary(Op::Ne, next.index, end_index);
            let again = Way { target: head, arguments: &next.all() };
            branch(builder, has_more, self.repeat_chance, again, Way { target: finish, arguments: &leaving });
        } else {
            builder.jump(finish, &leaving);
        }
        Builder::at_end(builder.func, setup, builder.location).jump(head, &first.all());

        builder.position = Position::End(finish);
        self.emit_results(builder, &last, from)
    }

    /// Returns the number of iterations that are done when the loop ends. An aligned search starts before the first.
    fn emit_bounds(&self, builder: &mut Builder<'_>, from: &mut Progress) -> Value {
        let available = self.preparation.available;
        let whole_vectors = -i64::from(self.stage.factor);
        let Some(early_lanes) = self.preparation.early_lanes else {
            return builder.with_immediate(Op::And, available, whole_vectors);
        };

        from.done = builder.binary(Op::Sub, from.done, early_lanes);
        let lanes = builder.binary(Op::Add, available, early_lanes);
        let lanes = builder.with_immediate(Op::And, lanes, whole_vectors);
        builder.binary(Op::Sub, lanes, early_lanes)
    }

    fn emit_first_state(&self, builder: &mut Builder<'_>, from: &Progress) -> State {
        let index = builder.with_immediate(Op::Mul, from.done, self.unit());
        let mut state = State { index, pointers: Vec::new(), vectors: Vec::new(), scalars: Vec::new() };
        for (stream, stride) in self.stepped_streams(builder) {
            let travel = builder.with_immediate(Op::Mul, from.done, stride);
            state.pointers.push(builder.binary(Op::PtrAdd, self.preparation.starts[stream], travel));
        }
        for carried in &self.stage.carried {
            let ty = self.stage.code.ty(carried.current);
            state.vectors.push(emit_first(builder, self.candidate, &self.preparation.starts, carried.first, ty, from));
        }
        for reduction in &self.stage.ordered {
            state.scalars.push(from.scalar(builder, reduction.parameter));
        }
        state
    }

    /// The carried vectors of a state, by their inputs.
    fn vectors_of(&self, state: &State) -> FxHashMap<Node, Value> {
        self.stage.carried.iter().map(|carried| carried.current).zip(state.vectors.iter().copied()).collect()
    }

    fn bind(&self, builder: &mut Builder<'_>, current: &State, setup: Block) -> Bindings {
        let accesses = &self.candidate.accesses;
        let mut stepped = current.pointers.iter().copied();
        let mut stream_pointers = Vec::new();
        for (stream, &start) in accesses.streams.iter().zip(&self.preparation.starts) {
            stream_pointers.push(match self.scale_for(builder, stream.stride) {
                _ if stream.stride == 0 => start,
                Some(scale) => {
                    let travel = builder.with_immediate(Op::Mul, current.index, scale);
                    builder.binary(Op::PtrAdd, start, travel)
                }
                None => stepped.next().expect("each other stream has a pointer"),
            });
        }

        let strided = accesses.all.iter().map(|it| (it.strided.instruction, stream_pointers[it.stream]));
        let pointers = strided.chain(accesses.indexed.iter().map(|load| (load.site.scalar, load.base))).collect();
        Bindings { uniform_position: Position::End(setup), inputs: self.vectors_of(current), pointers }
    }

    /// Returns what the next vector iteration gets.
    fn emit_iteration(&self, builder: &mut Builder<'_>, current: &State, setup: Block, finish: Block) -> State {
        let stage = self.stage;
        let mut emitter = Emitter::new(&stage.code, self.bind(builder, current, setup));
        if let Some(mask) = stage.exit_mask {
            let mask = emitter.emit(builder, mask);
            self.emit_exit_test(builder, mask, current, finish);
        }

        // Every load is among what the stores and the carried values need, and comes before the first store.
        for run in &stage.stores {
            for &store in run.whole.iter().chain(run.condition.iter().flat_map(|condition| &condition.masked)) {
                emitter.emit_operands(builder, store);
            }
        }
        let scalars = self.emit_ordered_reductions(builder, &mut emitter, &current.scalars);
        let vectors = stage.carried.iter().map(|carried| emitter.emit(builder, carried.next)).collect();
        for run in &stage.stores {
            emit_stores(builder, &mut emitter, run);
        }

        let factor = i64::from(stage.factor);
        let mut pointers = Vec::new();
        for (&pointer, (_, stride)) in current.pointers.iter().zip(self.stepped_streams(builder)) {
            pointers.push(builder.with_immediate(Op::PtrAdd, pointer, factor * stride));
        }
        let index = builder.with_immediate(Op::Add, current.index, factor * self.unit());
        State { index, pointers, vectors, scalars }
    }

    /// If a lane leaves, the scalar loop takes over: at that lane in a pure search, and else at the first.
    fn emit_exit_test(&self, builder: &mut Builder<'_>, mask: Value, current: &State, finish: Block) {
        let leaving = builder.add_block();
        let any = LaneBits::folded(builder, Op::Or, mask);
        let all_stay = builder.with_immediate(Op::Eq, any.bits, 0);
        go_on_if(builder, all_stay, NO_LANE_LEAVES, Way::to(leaving));

        let builder = &mut Builder::at_end(builder.func, leaving, builder.location);
        let forward = builder.with_immediate(Op::Mul, current.index, self.unit().signum());
        let mut done = builder.with_immediate(Op::AShr, forward, self.unit().abs().ilog2().into());
        if self.candidate.is_pure_search() {
            let each = LaneBits::of(builder, mask);
            let first_bit = builder.unary(Op::Ctz, each.bits);
            let lane = builder.with_immediate(Op::LShr, first_bit, (each.count / self.stage.factor).ilog2().into());
            done = builder.binary(Op::Add, done, lane);
        }
        builder.jump(finish, &current.ending_at(done).all());
    }

    fn emit_ordered_reductions(
        &self,
        builder: &mut Builder<'_>,
        emitter: &mut Emitter<'_>,
        from: &[Value],
    ) -> Vec<Value> {
        let factor = self.stage.factor;
        let mut totals = from.to_vec();
        for (total, reduction) in totals.iter_mut().zip(&self.stage.ordered) {
            for iteration in 0..factor {
                for &(op, vector) in &reduction.terms {
                    let vector = emitter.emit(builder, vector);
                    let term = builder.extract(vector, self.candidate.iteration_of(iteration, factor));
                    *total = builder.binary(op, *total, term);
                }
            }
        }
        totals
    }

    fn emit_results(&self, builder: &mut Builder<'_>, last: &State, mut progress: Progress) -> Progress {
        progress.done = last.index;
        let vectors = self.vectors_of(last);
        for outcome in &self.stage.outcomes {
            emit_outcome(builder, outcome, &vectors, &mut progress);
        }
        for (reduction, &total) in self.stage.ordered.iter().zip(&last.scalars) {
            progress.set_scalar(builder, reduction.parameter, total);
        }
        progress
    }
}

/// A masked store is slow on most processors, so the cases in which no lane is on and in which all are go round it.
fn emit_stores(builder: &mut Builder<'_>, emitter: &mut Emitter<'_>, run: &StoreRun) {
    let mut emit_all = |builder: &mut Builder<'_>, nodes: &[Node]| -> Vec<Value> {
        nodes.iter().map(|&node| emitter.emit(builder, node)).collect()
    };
    let Some(condition) = &run.condition else {
        emit_all(builder, &run.whole);
        return;
    };

    let [whole, masked, join] = [(); 3].map(|()| builder.add_block());
    let mask = emit_all(builder, &[condition.mask])[0];
    let lanes = LaneBits::of(builder, mask);
    let is_any_on = builder.with_immediate(Op::Ne, lanes.bits, 0);
    go_on_if(builder, is_any_on, SOME_LANE_STORES, Way::to(join));
    let are_all_on = builder.with_immediate(Op::Eq, lanes.bits, (u64::MAX >> (u64::BITS - lanes.count)) as i64);
    branch(builder, are_all_on, ALL_LANES_STORE, Way::to(whole), Way::to(masked));

    for (block, stores) in [(whole, &run.whole), (masked, &condition.masked)] {
        builder.position = Position::End(block);
        emit_all(builder, stores);
        builder.jump(join, &[]);
    }
    builder.position = Position::End(join);
}

/// A mask as an `i64`, with the same number of bits for each lane.
struct LaneBits {
    bits: Value,
    count: u32,
}

impl LaneBits {
    fn of(builder: &mut Builder<'_>, mut mask: Value) -> LaneBits {
        // The bytes of short lanes are tested more quickly than the lanes themselves.
        if builder.ty(mask).lane() == Type::I16 && builder.ty(mask).bytes() <= u64::BITS {
            mask = builder.divide_into(Type::I8, mask);
        }
        LaneBits { bits: builder.sign_bits(mask), count: builder.ty(mask).lane_count() }
    }

    /// Of the mask's registers, combined into one.
    fn folded(builder: &mut Builder<'_>, op: Op, mut mask: Value) -> LaneBits {
        while builder.ty(mask).bytes() > builder.target.vectors.arithmetic_bytes(builder.features) {
            let half = builder.ty(mask).lane_count() / 2;
            let low = builder.subvector(mask, 0, half);
            let high = builder.subvector(mask, half, half);
            mask = builder.binary(op, low, high);
        }
        LaneBits::of(builder, mask)
    }
}
