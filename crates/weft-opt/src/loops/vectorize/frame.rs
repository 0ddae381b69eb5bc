//! The blocks of a vector loop and around it.
//!
//! ```text
//! guards -> setup -> body (loops) -> finish -> the old loop's exit, if no round is left
//!    \-> the old loop, from its start    \-> the old loop, for the rest
//! ```

use super::candidate::{Access, Candidate, VECTOR_BYTES};
use super::translate::{Carried, Translator};
use super::vectors::{Emitter, Row, vector_of};
use crate::cost;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Edge, Function, Op, Position, Type, Value};

const GUARD_PASSES: f32 = 0.9;
const VECTOR_LOOP_REPEATS: f32 = 0.85;
/// The old loop is left with a few rounds.
const OLD_LOOP_REPEATS: f32 = 0.7;
/// The step, the test and the branch.
const LOOP_OVERHEAD: u32 = 3;

/// Built, but not yet led to.
pub struct Frame {
    /// Each guard and the condition on which the vector loop may run, as far as that guard can tell.
    guards: SmallVec<[(Block, Value); 2]>,
    setup: Block,
    body: Block,
    finish: Block,
    /// What the old loop's parameters are after the vector rounds.
    resumed: Vec<Value>,
    is_done: Value,
    pub round_cost: u32,
}

fn branch(builder: &mut Builder<'_>, condition: Value, chance: f32, ways: [(Block, &[Value]); 2]) -> [Edge; 2] {
    let edges = builder.branch(condition, ways[0].0, ways[1].0);
    for ((edge, (_, arguments)), chance) in edges.into_iter().zip(ways).zip([chance, 1.0 - chance]) {
        arguments.iter().for_each(|&argument| builder.push_argument(edge, argument));
        builder.set_probability(edge, Some(chance));
    }
    edges
}

/// Whether the two accesses are far enough apart for `rounds` rounds to be done as vectors.
fn emit_check(builder: &mut Builder<'_>, candidate: &Candidate, accesses: [&Access; 2], rounds: Value) -> Value {
    let [earlier, later] = accesses.map(|access| {
        let start = access.stream.emit_start(builder);
        builder.convert(Op::PtrToInt, Type::I64, start)
    });
    if accesses[0].stream.stride == accesses[1].stream.stride {
        let lead = if candidate.descends {
            builder.binary(Op::Sub, earlier, later)
        } else {
            builder.binary(Op::Sub, later, earlier)
        };
        let least = builder.int(Type::I64, i64::from(candidate.factor * accesses[0].size) - 1);
        let lead = builder.with_immediate(Op::Add, lead, -1);
        return builder.binary(Op::ULe, least, lead);
    }
    let [one, other] = [(accesses[0], earlier), (accesses[1], later)].map(|(access, start)| {
        let (size, stride) = (i64::from(access.size), access.stream.stride);
        let way = builder.with_immediate(Op::Mul, rounds, stride);
        let past = builder.binary(Op::Add, start, way);
        let (low, high) = if stride < 0 { (builder.with_immediate(Op::Add, past, size), start) } else { (start, past) };
        (low, builder.with_immediate(Op::Add, high, if stride > 0 { 0 } else { size }))
    });
    let (is_below, is_above) = (builder.binary(Op::ULe, one.1, other.0), builder.binary(Op::ULe, other.1, one.0));
    builder.binary(Op::Or, is_below, is_above)
}

/// Emits one load or store for a whole vector round. `progress` counts the bytes of the narrowest stream.
fn emit_access(translator: &mut Translator<'_>, access: &Access, progress: Value) -> Option<()> {
    let (Access { value, stream, size }, factor) = (access, translator.candidate.factor);
    let (lane, kind) = (Type::int(8 * size), translator.emitter.builder.access(*value));
    let mut setup = translator.in_setup();
    let (start, constant) = stream.emit_parts(&mut setup);
    let lowest = constant.wrapping_add(i64::from(factor - 1) * stream.stride.min(0));
    let offsets = (0..factor * size)
        .step_by(VECTOR_BYTES as usize)
        .map(|more| i32::try_from(lowest.checked_add(more.into())?).ok());
    let offsets: SmallVec<[i32; 4]> = offsets.collect::<Option<_>>()?;
    if stream.stride == 0 {
        let ty = setup.ty(*value);
        let scalar = setup.load(ty, start, offsets[0], kind);
        translator.steady.insert(*value, scalar);
        return Some(());
    }
    let builder = &mut translator.emitter.builder;
    let way = builder.with_immediate(Op::Shl, progress, offsets.len().ilog2().into());
    let pointer = builder.binary(Op::PtrAdd, start, way);
    translator.emitter.cost += offsets.len() as u32;
    if builder.op(*value) == Op::Load {
        let row: Row = offsets.iter().map(|&offset| builder.load(vector_of(lane), pointer, offset, kind)).collect();
        translator.rows.insert((*value, lane), row);
    } else {
        let stored = builder.operand(*value, 1);
        for (vector, offset) in translator.row(stored, lane)?.into_iter().zip(offsets) {
            translator.emitter.builder.store(pointer, offset, vector, kind);
        }
    }
    Some(())
}

/// Fills the setup and the body for so many rounds. Returns each reduction's vector, and the cost of one vector round.
fn emit_loop(
    builder: Builder<'_>,
    candidate: &Candidate,
    [setup, finish]: [Block; 2],
    rounds: Value,
) -> Option<(Row, u32)> {
    let (body, mut emitter) = (builder.block(), Emitter { builder, cost: LOOP_OVERHEAD });
    let (progress, zero) = (emitter.builder.add_parameter(body, Type::I64), emitter.builder.int(Type::I64, 0));
    let (carried, rows, steady) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let mut translator = Translator { emitter, candidate, setup, carried, rows, steady };
    candidate.accesses.iter().try_for_each(|access| emit_access(&mut translator, access, progress))?;
    let gathered = candidate.reductions.iter().map(|reduction| translator.reduce(reduction)).collect::<Option<_>>()?;
    // A counter that steps after its last use needs no second register.
    let func = &mut *translator.emitter.builder.func;
    for &Carried { next, .. } in &translator.carried {
        if func.op(next) == Op::Lanewise {
            func.move_to(next, Position::End(body));
        }
    }
    let step = if candidate.descends { -i64::from(VECTOR_BYTES) } else { VECTOR_BYTES.into() };
    let next = translator.emitter.builder.with_immediate(Op::Add, progress, step);
    translator.carried.insert(0, Carried { start: zero, next });
    let (starts, nexts): (Vec<Value>, Vec<Value>) = translator.carried.iter().map(|it| (it.start, it.next)).unzip();
    let mut setup = translator.in_setup();
    let end = setup.with_immediate(Op::Mul, rounds, step / i64::from(candidate.factor));
    setup.jump(body, &starts);
    let Emitter { mut builder, cost } = translator.emitter;
    let goes_on = builder.binary(Op::Ne, next, end);
    branch(&mut builder, goes_on, VECTOR_LOOP_REPEATS, [(body, &nexts), (finish, &[])]);
    Some((gathered, cost))
}

/// The old loop's parameters after so many rounds.
fn emit_resumption(
    emitter: &mut Emitter<'_>,
    candidate: &Candidate,
    gathered: &[Value],
    rounds: Value,
) -> Option<Vec<Value>> {
    let mut resumed: Vec<Value> = emitter.builder.arguments(candidate.entry).collect();
    for &(parameter, counter) in &candidate.counters {
        let builder = &mut emitter.builder;
        let times = builder.resize(Op::ZExt, builder.ty(counter.step), rounds);
        let way = builder.binary(Op::Mul, times, counter.step);
        resumed[builder.aux(parameter) as usize] = builder.binary(builder.op(counter.next), counter.start, way);
    }
    for (reduction, &vector) in candidate.reductions.iter().zip(gathered) {
        let index = emitter.builder.aux(reduction.parameter) as usize;
        let all_lanes = emitter.builder.reduce(reduction.op, vector);
        resumed[index] = emitter.builder.binary(reduction.op, resumed[index], all_lanes);
    }
    Some(resumed)
}

impl Frame {
    /// Whether or not it succeeds, it only adds blocks that nothing leads to.
    pub fn build(func: &mut Function, candidate: &Candidate) -> Option<Frame> {
        let (location, first) = (func.location(func.end_of(candidate.block)), func.add_block());
        let mut builder = Builder::at_end(func, first, location);
        let all_rounds = candidate.rounds.emit(&mut builder);
        let free_rounds = builder.with_immediate(Op::Add, all_rounds, -i64::from(candidate.must_run_last_round));
        let too_few = builder.int(Type::I64, i64::from(candidate.factor) - 1);
        let mut guards = SmallVec::from_slice(&[(first, builder.binary(Op::ULt, too_few, free_rounds))]);
        for &(earlier, later) in &candidate.hazards {
            let guard = builder.add_block();
            builder.position = Position::End(guard);
            let accesses = [earlier, later].map(|index| &candidate.accesses[index]);
            guards.push((guard, emit_check(&mut builder, candidate, accesses, free_rounds)));
        }
        let [setup, body, finish] = [(); 3].map(|()| func.add_block());
        let rounds =
            Builder::at_end(func, setup, location).with_immediate(Op::And, free_rounds, -i64::from(candidate.factor));
        let (gathered, round_cost) =
            emit_loop(Builder::at_end(func, body, location), candidate, [setup, finish], rounds)?;
        let mut emitter = Emitter { builder: Builder::at_end(func, finish, location), cost: 0 };
        let resumed = emit_resumption(&mut emitter, candidate, &gathered, rounds)?;
        let is_done = emitter.builder.binary(Op::Eq, rounds, all_rounds);
        Some(Frame { guards, setup, body, finish, resumed, is_done, round_cost })
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.guards.iter().map(|guard| guard.0).chain([self.setup, self.body, self.finish])
    }

    /// About half of what lies outside the body will be simplified away.
    pub fn growth(&self, func: &Function) -> u32 {
        let around = self.blocks().filter(|&block| block != self.body).map(|block| cost::block_size(func, block));
        self.round_cost + around.sum::<u32>() / 2
    }

    pub fn attach(self, func: &mut Function, candidate: &Candidate) {
        let (old, location) = (candidate.block, func.location(func.end_of(candidate.block)));
        let starts: Vec<Value> = func.arguments(candidate.entry).collect();
        for (&(guard, passes), next) in self.guards.iter().zip(self.blocks().skip(1)) {
            branch(&mut Builder::at_end(func, guard, location), passes, GUARD_PASSES, [(next, &[]), (old, &starts)]);
        }
        func.redirect(candidate.entry, self.guards[0].0, &[]);
        if candidate.must_run_last_round {
            Builder::at_end(func, self.finish, location).jump(old, &self.resumed);
        } else {
            let after = open_exit(func, candidate);
            let ways = [(after, &self.resumed[..]), (old, &self.resumed[..])];
            branch(&mut Builder::at_end(func, self.finish, location), self.is_done, 0.5, ways);
        }
        func.set_probability(candidate.back_edge, Some(OLD_LOOP_REPEATS));
        func.set_probability(candidate.exit, Some(1.0 - OLD_LOOP_REPEATS));
        let added: Vec<Value> = self.blocks().flat_map(|block| func.instructions(block)).collect();
        added.into_iter().for_each(|value| func.mark_displaced(value));
    }
}

/// Puts a block on the old loop's exit, whose parameters later code uses in place of what a round passes to the next.
fn open_exit(func: &mut Function, candidate: &Candidate) -> Block {
    let after = func.split_edge(candidate.exit);
    for index in 0..func.parameters(candidate.block).len() {
        // There are no use lists, so the loop goes over to a twin, and every other use follows the replacement.
        let passed = func.argument(candidate.back_edge, index);
        let (instruction, (left, right)) = (func.instruction(passed), func.operand_pair(passed));
        let twin = func.insert(Position::Before(passed), instruction, &[left, right], func.location(passed));
        for user in func.instructions(candidate.block).collect::<Vec<_>>() {
            let places: SmallVec<[usize; 3]> =
                (0..).zip(func.operands(user)).filter(|it| it.1 == passed).map(|it| it.0).collect();
            places.into_iter().for_each(|place| func.set_operand(user, place, twin));
        }
        func.set_argument(candidate.back_edge, index, twin);
        func.push_argument(candidate.exit, twin);
        let parameter = func.add_parameter(after, instruction.ty);
        func.replace(passed, parameter);
    }
    after
}
