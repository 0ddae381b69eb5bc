//! Whether jamming a nest pays, and how many lanes it should have.

use super::address::NestedAccess;
use super::refusal::Refusal;
use super::shape::{InnerLoop, Shape};
use crate::context::Context;
use crate::cost;
use crate::limits::jam::{
    FEWEST_INNER_ITERATIONS, ITERATIONS_PER_LEFTOVER, JAMMED_REGISTERS, LATENCY_BOUND_SIZE, MOST_JAMMED_ITERATIONS,
    SCALAR_JAM_FACTOR,
};
use crate::pass::Pass;
use crate::vector_code::price;
use weft_ir::{Function, Op, Type, Value};

#[derive(Clone, Copy)]
pub struct Factor {
    pub lanes: u32,
    /// How many lanes one instruction is expected to serve.
    pub lanes_per_instruction: u32,
}

impl Factor {
    const SCALAR: Factor = Factor { lanes: SCALAR_JAM_FACTOR, lanes_per_instruction: 1 };

    /// Each inner loop must gain, and the one that wants the fewest lanes decides.
    pub fn choose(
        func: &Function,
        cx: &Context<'_>,
        shape: &Shape,
        accesses: &[NestedAccess],
    ) -> Result<Factor, Refusal> {
        let mut wanted = Vec::new();
        for inner in &shape.inner_loops {
            wanted.push(Factor::for_loop(func, cx, shape, inner, accesses)?);
        }
        let factor = wanted.into_iter().min_by_key(|factor| factor.lanes).ok_or(Refusal::NoGain)?;
        factor.fitted_to(shape.iterations.constant(func))
    }

    fn for_loop(
        func: &Function,
        cx: &Context<'_>,
        shape: &Shape,
        inner: &InnerLoop,
        accesses: &[NestedAccess],
    ) -> Result<Factor, Refusal> {
        let inner_count = inner.iterations.and_then(|iterations| iterations.constant(func));
        if inner_count.is_some_and(|count| count < FEWEST_INNER_ITERATIONS.into()) {
            return Err(Refusal::TooFewIterations);
        }

        let is_varying =
            |access: &&NestedAccess| access.inner_loop == Some(inner.of) && shape.varying.contains(&access.instruction);
        let varying: Vec<&NestedAccess> = accesses.iter().filter(is_varying).collect();
        let are_adjacent = varying.iter().all(|access| access.lane_distance() == Some(access.size));
        let walks_column =
            varying.iter().any(|access| access.inner_stride().is_none_or(|it| it.unsigned_abs() > access.size as u64));

        // The inner loop by itself can use vectors only for sums that may be reordered.
        let data = varying_data(func, shape, inner);
        let accumulators: Vec<Value> = data.iter().copied().filter(|&value| func.op(value) == Op::Param).collect();
        let floats = accumulators.iter().filter(|&&it| func.ty(it).is_float()).count() as u32;
        let has_ordered_sum = floats > 0 && !func.may_reassociate_floats();

        if are_adjacent && !varying.is_empty() && (walks_column || has_ordered_sum) {
            Ok(for_vectors(func, cx, &data, accumulators.len() as u32))
        } else if has_ordered_sum && floats == 1 && cost::block_size(func, inner.body.block) <= LATENCY_BOUND_SIZE {
            Ok(Factor::SCALAR)
        } else {
            Err(Refusal::NoGain)
        }
    }

    /// With fewer lanes, if a known number of iterations would leave many over.
    fn fitted_to(mut self, iterations: Option<u128>) -> Result<Factor, Refusal> {
        let Some(count) = iterations.and_then(|count| u32::try_from(count).ok()) else { return Ok(self) };
        while self.lanes > SCALAR_JAM_FACTOR && count % self.lanes > count / ITERATIONS_PER_LEFTOVER {
            self.lanes /= 2;
        }
        if count < self.lanes { Err(Refusal::TooFewIterations) } else { Ok(self) }
    }
}

/// Enough lanes to fill several vectors, if `slp` will be able to make them. So many scalars would not fit in registers.
fn for_vectors(func: &Function, cx: &Context<'_>, data: &[Value], accumulators: u32) -> Factor {
    let vectors = &func.target.vectors;
    let bytes = func.code_options.preferred_vector_bytes(vectors.arithmetic_bytes(func.features));
    let widest = data.iter().map(|&value| func.ty(value).bytes()).max().unwrap_or(bytes);
    let lanes_per_instruction = (bytes / widest).max(1);

    let has_vector_form = |&value: &Value| {
        let vector_of = |value: Value| Type::try_vector(func.ty(value), lanes_per_instruction);
        match func.op(value) {
            Op::Param | Op::Load => vector_of(value).is_some(),
            op if op.works_lanewise() => vector_of(func.operand(value, 0))
                .zip(vector_of(value))
                .is_some_and(|(operand, result)| price(func, op, operand, result).is_ok()),
            _ => false,
        }
    };
    let is_worth_packing = lanes_per_instruction >= 4 || data.iter().any(|&value| func.ty(value).is_float());
    let may_pack = cx.options.enables(Pass::Slp) && !func.code_options.avoids_vectors();
    if !may_pack || !is_worth_packing || !data.iter().all(has_vector_form) {
        return Factor::SCALAR;
    }

    let registers = (JAMMED_REGISTERS / accumulators.max(1).next_power_of_two()).max(1);
    let lanes = (lanes_per_instruction * registers).clamp(SCALAR_JAM_FACTOR, MOST_JAMMED_ITERATIONS);
    Factor { lanes, lanes_per_instruction }
}

/// The varying values of the inner loop that come from its loads and accumulators, as opposed to its addresses.
fn varying_data(func: &Function, shape: &Shape, inner: &InnerLoop) -> Vec<Value> {
    let mut data = Vec::new();
    for value in inner.body.values(func).filter(|value| shape.varying.contains(value)) {
        let is_data = match func.op(value) {
            Op::Load => true,
            Op::Param => func.ty(value) != Type::PTR,
            Op::Store | Op::PtrAdd => false,
            _ => func.operands(value).any(|operand| data.contains(&operand)),
        };
        if is_data {
            data.push(value);
        }
    }
    data
}
