//! Chooses the vector loops for a candidate: the widest that is right and pays, perhaps doubled, and a narrow one for
//! what that leaves.
//!
//! Time is counted in instructions. A loop takes the longer of what its instructions do and what its ordered sums wait.

use super::candidate::{Candidate, Room};
use super::overlap::{Dependences, OverlapCheck};
use super::refusal::Refusal;
use super::stage::Stage;
use super::translate::{RangeAt, Reliances, Width};
use crate::context::Context;
use crate::cost;
use crate::limits::vectorize::{
    ALIGNMENT_SIZE, ARRAY_TRIP_COUNT_FACTOR, FLOAT_REDUCTION_DOUBLINGS, INSTRUCTIONS_PER_CYCLE,
    INTERLEAVED_ITERATION_TIME, INTERLEAVED_ITERATION_TIME_AT_O2, INTERLEAVED_ITERATIONS, INTERLEAVED_ITERATIONS_AT_O2,
    MISPREDICTION_TIME, OVERLAP_CHECK_SIZE, OVERLAP_CHECKS, OVERLAP_CHECKS_AT_O3, SEARCHED_VECTORS,
    SLOW_INSTRUCTION_TIME, STREAM_SETUP_SIZE, SWITCH_TIME, VECTOR_TIME_SHARE, VECTOR_TIME_SHARE_AT_O2,
};
use crate::options::Level;
use weft_ir::{Block, Features, Function, Op, Value};
use weft_target::costs::Operation;

pub struct LoopPlan {
    /// From the widest down.
    pub stages: Vec<Stage>,
    pub checks: Vec<OverlapCheck>,
    pub most_iterations: Option<u64>,
    pub measured_trip_count: Option<f32>,
}

impl LoopPlan {
    /// Those of all the stages.
    pub fn reliances(&self) -> Reliances {
        let mut all = Reliances::default();
        for stage in &self.stages {
            all.reads_ahead |= stage.reliances.reads_ahead;
            all.bounded_accesses.extend(&stage.reliances.bounded_accesses);
        }
        all.bounded_accesses.sort_unstable();
        all.bounded_accesses.dedup();
        all
    }

    /// The size of the vector loops and of all that comes with them.
    pub fn growth(&self, candidate: &Candidate) -> u32 {
        let stages: u32 = self.stages.iter().map(Stage::size).sum();
        let alignment = if candidate.is_aligned_search { ALIGNMENT_SIZE } else { 0 };
        stages
            + alignment
            + STREAM_SETUP_SIZE * (candidate.accesses.streams.len() + candidate.uniforms.len()) as u32
            + OVERLAP_CHECK_SIZE * (self.checks.len() + candidate.accesses.wrapping_indices.len()) as u32
    }
}

pub struct Planner<'a> {
    func: &'a Function,
    cx: &'a Context<'a>,
    candidate: &'a Candidate,
    dependences: Dependences<'a>,
    most_iterations: Option<u64>,
    range_at: RangeAt<'a>,
}

impl<'a> Planner<'a> {
    pub fn new(
        func: &'a Function,
        cx: &'a Context<'a>,
        candidate: &'a Candidate,
        most_iterations: Option<u64>,
        range_at: RangeAt<'a>,
    ) -> Self {
        let dependences = Dependences::new(func, &cx.analyses.aliases(func), candidate, most_iterations);
        Planner { func, cx, candidate, dependences, most_iterations, range_at }
    }

    fn is_thorough(&self) -> bool {
        self.cx.options.level == Level::O3 && !self.cx.is_lukewarm(self.func, self.candidate.body.header())
    }

    /// Narrower vectors suit a loop with few iterations, with a dependence over a short distance, or with wide values.
    pub fn plan(&mut self) -> Result<LoopPlan, Refusal> {
        let vectors = &self.func.target.vectors;
        let register_bytes =
            self.func.code_options.preferred_vector_bytes(vectors.arithmetic_bytes(self.func.features));
        let lane_bytes = self.candidate.narrowest_lane.bytes();
        let least_factor = vectors.arithmetic_bytes(Features::BASELINE) / lane_bytes;

        let mut width = Width { factor: register_bytes / lane_bytes, register_bytes };
        loop {
            match self.plan_at(width) {
                Ok(plan) => return Ok(self.with_more_stages(plan, width, least_factor)),
                Err(Refusal::MixedWidths) if width.factor > 2 && !self.candidate.is_aligned_search => {}
                Err(_) if width.factor > least_factor => {}
                Err(refusal) => return Err(refusal),
            }
            width.factor /= 2;
        }
    }

    /// One vector loop that pays.
    fn plan_at(&mut self, width: Width) -> Result<LoopPlan, Refusal> {
        let checks = self.dependences.checks(width)?;
        if checks.len() > if self.is_thorough() { OVERLAP_CHECKS_AT_O3 } else { OVERLAP_CHECKS } {
            return Err(Refusal::TooManyChecks);
        }

        let stage = Stage::new(self.func, self.candidate, width, self.range_at)?;
        let measured_trip_count = self.cx.measured_trip_count(self.func, self.candidate.body.entry);
        let plan = LoopPlan { stages: vec![stage], checks, most_iterations: self.most_iterations, measured_trip_count };
        self.check_length(&plan)?;
        self.check_profit(&plan)?;
        Ok(plan)
    }

    /// The most iterations that the vector loops can be given.
    fn available_iterations(&self, plan: &LoopPlan) -> u64 {
        let reliances = plan.reliances();
        let keeps_last = reliances.reads_ahead || !self.candidate.may_skip_scalar_loop(self.func);
        let mut available = self.most_iterations.map_or(u64::MAX, |most| most - u64::from(keeps_last));
        for access in reliances.bounded_accesses {
            if let Some(Room::Iterations(room)) = self.candidate.rooms[access] {
                available = available.min(room);
            }
        }
        available
    }

    /// The same, or as many as training found on average if the trip count varies.
    fn expected_iterations(&self, plan: &LoopPlan) -> u64 {
        let available = self.available_iterations(plan);
        match plan.measured_trip_count {
            Some(count) if self.candidate.constant_iterations(self.func).is_none() => {
                available.min(count.ceil() as u64)
            }
            _ => available,
        }
    }

    fn check_length(&self, plan: &LoopPlan) -> Result<(), Refusal> {
        let vectors = self.expected_iterations(plan) / u64::from(plan.stages[0].factor);
        if vectors == 0 {
            return Err(Refusal::TooFewIterations);
        }
        if vectors < SEARCHED_VECTORS && !self.candidate.early_exits.is_empty() {
            return Err(Refusal::ShortSearch);
        }
        Ok(())
    }

    fn check_profit(&self, plan: &LoopPlan) -> Result<(), Refusal> {
        let stage = &plan.stages[0];
        let waiting = self.waiting_time();
        let scalar_time = self.scalar_time();
        let vector_time = (stage.time() / stage.factor as f32).max(waiting);
        let share = if self.is_thorough() { VECTOR_TIME_SHARE } else { VECTOR_TIME_SHARE_AT_O2 };
        if vector_time > share * scalar_time {
            return Err(if vector_time > waiting { Refusal::Unprofitable } else { Refusal::FloatOrder });
        }

        let frequency = self.cx.analyses.frequencies(self.func).of(self.candidate.body.header());
        let worth = self.cx.rate(self.func).worth(ARRAY_TRIP_COUNT_FACTOR * (scalar_time - vector_time), frequency);
        let is_worth_size = plan.growth(self.candidate) as f32 <= worth || self.is_thorough() && worth > 0.0;
        if is_worth_size { Ok(()) } else { Err(Refusal::Unprofitable) }
    }

    /// How long each iteration waits for its longest ordered reduction.
    fn waiting_time(&self) -> f32 {
        let func = self.func;
        let mut longest = 0;
        for reduction in self.candidate.reductions.iter().filter(|reduction| reduction.is_ordered) {
            let operation = Operation { op: reduction.op, ty: func.ty(reduction.parameter), by_constant: false };
            longest = longest.max((func.target.costs.latency)(func.features, operation) * reduction.terms.len() as u32);
        }
        INSTRUCTIONS_PER_CYCLE * longest as f32
    }

    /// Of an average iteration.
    fn scalar_time(&self) -> f32 {
        let func = self.func;
        let body = &self.candidate.body;
        let frequencies = self.cx.analyses.frequencies(func);
        let share = |block| (frequencies.of(block) / frequencies.of(body.header())).min(1.0);

        let mut time = 0.0;
        for &value in &body.values {
            time += func.block_of(value).map_or(0.0, share) * self.time_of(value);
        }
        for &block in &body.blocks {
            if func.op(func.end_of(block)) == Op::Switch {
                time += share(block) * self.switch_time(block);
                continue;
            }
            let &[one, other] = func.outgoing(block) else { continue };
            time += share(block);
            if !body.exits.contains(&one) && !body.exits.contains(&other) {
                let rarer = func.probability(one).min(func.probability(other));
                time += share(block) * MISPREDICTION_TIME * 2.0 * rarer;
            }
        }
        time
    }

    fn switch_time(&self, block: Block) -> f32 {
        let func = self.func;
        let value = func.operand(func.end_of(block), 0);
        if self.candidate.body.home(func, value).is_none() {
            return SWITCH_TIME;
        }
        let likeliest = func.outgoing(block).iter().map(|&edge| func.probability(edge)).fold(0.0, f32::max);
        SWITCH_TIME + MISPREDICTION_TIME * 2.0 * (1.0 - likeliest)
    }

    fn time_of(&self, value: Value) -> f32 {
        let func = self.func;
        let is_counter = |operand| self.candidate.counters.iter().any(|counter| counter.variable.parameter == operand);
        match func.op(value) {
            // An address mode does these.
            Op::PtrAdd | Op::Param => 0.0,
            Op::Shl if is_counter(func.operand(value, 0)) => 0.0,
            Op::Shl | Op::SExt | Op::ZExt if self.is_part_of_index(value) => 0.0,
            Op::FDiv | Op::FSqrt => 1.0 + SLOW_INSTRUCTION_TIME,
            _ => cost::size(func, value) as f32,
        }
    }

    /// Whether the value extends or scales the index of an indexed load.
    fn is_part_of_index(&self, value: Value) -> bool {
        let func = self.func;
        let operand = func.operand(value, 0);
        let is_extension = matches!(func.op(operand), Op::SExt | Op::ZExt);
        let index = if is_extension { func.operand(operand, 0) } else { operand };
        self.candidate.accesses.indexed.iter().any(|load| load.index == index)
    }

    /// Doubles a short vector iteration, which is known as *interleaving*, and adds a loop for a long remainder.
    fn with_more_stages(&mut self, mut plan: LoopPlan, mut width: Width, least_factor: u32) -> LoopPlan {
        let remainder = Width { factor: (width.factor / 2).max(least_factor), ..width };
        for _ in 0..if self.waits_for_floats() { FLOAT_REDUCTION_DOUBLINGS } else { 1 } {
            let doubled = Width { factor: 2 * width.factor, ..width };
            if self.should_double(&plan, doubled)
                && let Ok(wider) = self.plan_at(doubled)
            {
                plan = wider;
                width = doubled;
            }
        }

        let available = self.available_iterations(&plan);
        let is_constant = self.candidate.constant_iterations(self.func).is_some();
        let most_left = if is_constant { available % u64::from(width.factor) } else { u64::from(width.factor) - 1 };
        if (self.is_thorough() || self.waits_for_floats())
            && self.candidate.early_exits.is_empty()
            && most_left >= remainder.factor.into()
            && let Ok(narrower) = self.plan_at(remainder)
        {
            plan.stages.extend(narrower.stages);
        }
        plan
    }

    /// Whether it has a reduction of floats that may be reordered, which more accumulators speed up.
    fn waits_for_floats(&self) -> bool {
        let reductions = &self.candidate.reductions;
        reductions.iter().any(|reduction| !reduction.is_ordered && self.func.ty(reduction.parameter).is_float())
    }

    fn should_double(&self, plan: &LoopPlan, doubled: Width) -> bool {
        let stage = &plan.stages[0];
        let available = self.expected_iterations(plan);
        let factor = u64::from(doubled.factor);
        // Twice the lanes are less often all on or all off.
        let tests_masks = stage.stores.iter().any(|run| run.condition.is_some());
        let is_possible = !self.candidate.is_aligned_search && doubled.factor <= u64::BITS;
        if tests_masks || !is_possible || !stage.ordered.is_empty() || available / factor < INTERLEAVED_ITERATIONS {
            return false;
        }
        if self.is_thorough() || self.waits_for_floats() {
            return stage.time() <= INTERLEAVED_ITERATION_TIME;
        }

        let is_constant = self.candidate.constant_iterations(self.func).is_some();
        is_constant
            && available / factor >= INTERLEAVED_ITERATIONS_AT_O2
            && stage.time() <= INTERLEAVED_ITERATION_TIME_AT_O2
    }
}
