//! The tests before the vector loops, which is known as *loop versioning*. Each leaves all the work to the scalar loop
//! if it fails.

use super::accesses::Access;
use super::candidate::{Candidate, Room};
use super::overlap::{OverlapCheck, OverlapTest, Span};
use super::plan::LoopPlan;
use super::wrapping::WrappingIndex;
use crate::limits::vectorize::{GUARD_PASSES, NUMBERED_ITERATIONS, SEARCHED_VECTORS};
use crate::loops::sum::Extension;
use weft_ir::{Block, Builder, Op, Position, Type, Value};

/// A branch's edge to a block, with its arguments.
pub struct Way<'a> {
    pub target: Block,
    pub arguments: &'a [Value],
}

impl Way<'_> {
    pub fn to(target: Block) -> Self {
        Way { target, arguments: &[] }
    }
}

pub fn branch(builder: &mut Builder<'_>, condition: Value, probability: f32, if_true: Way<'_>, if_false: Way<'_>) {
    let block = builder.block();
    builder.statement(Op::Branch, &[condition]);
    for (way, probability) in [(if_true, probability), (if_false, 1.0 - probability)] {
        let edge = builder.add_edge(block, way.target, way.arguments);
        builder.set_probability(edge, Some(probability));
    }
}

/// Goes on in a new block if the condition holds.
pub fn go_on_if(builder: &mut Builder<'_>, condition: Value, probability: f32, otherwise: Way<'_>) {
    let next = builder.add_block();
    branch(builder, condition, probability, Way::to(next), otherwise);
    builder.position = Position::End(next);
}

/// What the guards have computed. Numbers of iterations are `i64`.
pub struct Preparation {
    /// The iterations of the whole loop, if the vector loops may do them all.
    pub all: Option<Value>,
    /// Those that the vector loops may do. There are enough for the narrowest.
    pub available: Value,
    /// By stream: where it starts.
    pub starts: Vec<Value>,
    /// For an aligned search, the lanes of the first vector that lie before the first iteration.
    pub early_lanes: Option<Value>,
}

struct Guards<'a, 'f> {
    builder: &'a mut Builder<'f>,
    candidate: &'a Candidate,
    starts: Vec<Value>,
}

/// Leaves the builder in the block that is reached if all tests pass.
pub fn emit_guards(builder: &mut Builder<'_>, candidate: &Candidate, plan: &LoopPlan) -> Preparation {
    let mut guards = Guards { builder, candidate, starts: Vec::new() };
    for &value in &candidate.accesses.supposed_ones {
        let is_one = guards.builder.with_immediate(Op::Eq, value, 1);
        guards.require(is_one);
    }
    for stream in &candidate.accesses.streams {
        let start = stream.address.emit_shared_start(guards.builder);
        guards.starts.push(start);
    }

    let (all, available) = guards.count_iterations(plan);
    let least_factor = plan.stages[plan.stages.len() - 1].factor;
    let least_vectors = if candidate.early_exits.is_empty() { 1 } else { SEARCHED_VECTORS };
    let too_few = guards.builder.int(Type::I64, (least_vectors * u64::from(least_factor) - 1) as i64);
    let are_enough = guards.builder.binary(Op::ULt, too_few, available);
    guards.require(are_enough);

    // Until the scalar loop has made up for a store that was left out, it must not touch that place either.
    let omits_stores = candidate.accesses.fixed_stores().next().is_some();
    let checked_iterations = guards.builder.with_immediate(Op::Add, available, omits_stores.into());
    for check in &plan.checks {
        let are_apart = guards.test_overlap(check, checked_iterations);
        guards.require(are_apart);
    }
    let early_lanes = if candidate.is_aligned_search { Some(guards.count_early_lanes(least_factor)) } else { None };
    Preparation { all, available, starts: guards.starts, early_lanes }
}

impl Guards<'_, '_> {
    fn require(&mut self, condition: Value) {
        let body = &self.candidate.body;
        let arguments: Vec<Value> = self.builder.arguments(body.entry).collect();
        go_on_if(self.builder, condition, GUARD_PASSES, Way { target: body.header(), arguments: &arguments });
    }

    /// See [`Preparation`].
    fn count_iterations(&mut self, plan: &LoopPlan) -> (Option<Value>, Value) {
        let candidate = self.candidate;
        let reliances = plan.reliances();
        let may_do_all = candidate.may_skip_scalar_loop(self.builder) && !reliances.reads_ahead;
        let all = candidate.counted_exit.map(|exit| exit.iterations.emit(self.builder));
        let mut available = match all {
            Some(all) if may_do_all => all,
            Some(all) => self.builder.with_immediate(Op::Add, all, -1),
            None => self.builder.int(Type::I64, NUMBERED_ITERATIONS),
        };

        // A search may have a bound that it never gets near, and a bound in memory may be overwritten.
        let may_be_absurd = !candidate.early_exits.is_empty() || !candidate.uniforms.is_empty();
        let has_extents = plan.checks.iter().any(|check| matches!(check.test, OverlapTest::Extents(_)));
        let is_computed_with = has_extents || candidate.is_aligned_search;
        let mut limit = u64::MAX;
        if is_computed_with && may_be_absurd || !candidate.selections.is_empty() {
            limit = NUMBERED_ITERATIONS as u64;
        }

        for &index in &candidate.accesses.wrapping_indices {
            let room = self.iterations_before_wrap(index);
            available = self.builder.binary(Op::UMin, available, room);
        }
        for index in reliances.bounded_accesses {
            match candidate.rooms[index].expect("a bounded access has room") {
                Room::Iterations(room) => limit = limit.min(room),
                Room::Within { bytes } => {
                    let room = self.measure_room(&candidate.accesses.all[index], bytes);
                    available = self.builder.binary(Op::UMin, available, room);
                }
            }
        }

        // The scalar loop may be known to end sooner by an early exit, which does not hold a load back.
        let counted = if candidate.early_exits.is_empty() { plan.most_iterations } else { None };
        if counted.unwrap_or(u64::MAX) > limit {
            available = self.builder.with_immediate(Op::UMin, available, limit as i64);
        }
        (all.filter(|_| may_do_all), available)
    }

    /// The iterations that leave one more before the index wraps. A load that reads ahead counts on that one.
    fn iterations_before_wrap(&mut self, wrapping: WrappingIndex) -> Value {
        let WrappingIndex { index, step } = wrapping;
        let ty = self.builder.ty(index.value);
        let least = if index.extension == Extension::Sign { ty.sign_bit() } else { 0 };
        // Flipping all the bits of the distance from the least value gives that from the greatest.
        let flipped = if step > 0 { !least } else { least };
        let distance = self.builder.with_immediate(Op::Xor, index.value, flipped as i64);
        let distance = self.builder.convert(Op::ZExt, Type::I64, distance);
        self.builder.with_immediate(Op::UDiv, distance, step.abs())
    }

    /// An address in the first iteration, as a number.
    fn address(&mut self, stream: usize, offset: i64) -> Value {
        let start = self.builder.convert(Op::PtrToInt, Type::I64, self.starts[stream]);
        self.builder.with_immediate(Op::Add, start, offset)
    }

    /// The iterations for which an access stays inside its variable of so many bytes. It must start there.
    fn measure_room(&mut self, access: &Access, bytes: u64) -> Value {
        let origin = &self.candidate.accesses.streams[access.stream].origin;
        let address = self.address(access.stream, access.offset.wrapping_add(origin.place.offset));
        let root = self.builder.convert(Op::PtrToInt, Type::I64, origin.root);
        let start = self.builder.binary(Op::Sub, address, root);
        let last_start = self.builder.int(Type::I64, bytes as i64 - access.size());
        let is_inside = self.builder.binary(Op::ULe, start, last_start);
        self.require(is_inside);

        let distance = if access.stride() > 0 { self.builder.binary(Op::Sub, last_start, start) } else { start };
        let steps = self.builder.with_immediate(Op::UDiv, distance, access.stride().abs());
        self.builder.with_immediate(Op::Add, steps, 1)
    }

    fn test_overlap(&mut self, check: &OverlapCheck, iterations: Value) -> Value {
        let [first, second] = check.streams;
        match check.test {
            OverlapTest::Distance(Span { low, high }) => {
                // One unsigned comparison tests both ends.
                let from = self.address(first, 0);
                let to = self.address(second, 0);
                let distance = self.builder.binary(Op::Sub, to, from);
                let shifted = self.builder.with_immediate(Op::Add, distance, -low);
                let length = self.builder.int(Type::I64, high - low);
                self.builder.binary(Op::ULe, length, shifted)
            }
            OverlapTest::Extents([first_span, second_span]) => {
                let (first_low, first_high) = self.extent(first, first_span, iterations);
                let (second_low, second_high) = self.extent(second, second_span, iterations);
                // The ends are compared by their difference, since a conditional access may start anywhere.
                let is_below = self.is_not_above(first_high, second_low);
                let is_above = self.is_not_above(second_high, first_low);
                self.builder.binary(Op::Or, is_below, is_above)
            }
        }
    }

    fn is_not_above(&mut self, one: Value, other: Value) -> Value {
        let difference = self.builder.binary(Op::Sub, one, other);
        self.builder.with_immediate(Op::SLe, difference, 0)
    }

    /// The lowest address that a stream touches in so many iterations, and the one after the highest.
    fn extent(&mut self, stream: usize, span: Span, iterations: Value) -> (Value, Value) {
        let stride = self.candidate.accesses.streams[stream].stride;
        let low = self.address(stream, span.low);
        let high = self.address(stream, span.high);
        let steps = self.builder.with_immediate(Op::Add, iterations, -1);
        let travel = self.builder.with_immediate(Op::Mul, steps, stride);
        if stride > 0 {
            (low, self.builder.binary(Op::Add, high, travel))
        } else {
            (self.builder.binary(Op::Add, low, travel), high)
        }
    }

    /// All the arrays of the search must have whole elements, at the same places in aligned vectors.
    fn count_early_lanes(&mut self, factor: u32) -> Value {
        let accesses = &self.candidate.accesses;
        let first = accesses.moving().next().expect("a search goes through an array");
        let vector_bytes = i64::from(factor) * first.size();
        let address = self.address(first.stream, first.offset);

        let mut stray_bits = self.builder.with_immediate(Op::And, address, first.size() - 1);
        for access in accesses.moving().filter(|access| access.stream != first.stream) {
            let other = self.address(access.stream, access.offset);
            let difference = self.builder.binary(Op::Xor, address, other);
            let misalignment = self.builder.with_immediate(Op::And, difference, vector_bytes - 1);
            stray_bits = self.builder.binary(Op::Or, stray_bits, misalignment);
        }
        let are_aligned = self.builder.with_immediate(Op::Eq, stray_bits, 0);
        self.require(are_aligned);

        let bytes_below = self.builder.with_immediate(Op::And, address, vector_bytes - 1);
        let lanes_below = self.builder.with_immediate(Op::LShr, bytes_below, first.size().ilog2().into());
        if first.stride() > 0 {
            lanes_below
        } else {
            self.builder.with_immediate(Op::Xor, lanes_below, (factor - 1).into())
        }
    }
}
