//! The plan for one loop: the operations of a vector iteration, and the vectors that it passes to the next.

use super::candidate::{Candidate, lane_for};
use super::reductions::Reduction;
use super::refusal::Refusal;
use super::translate::{CounterVector, RangeOf, Translator};
use crate::limits::vectorize::{
    ACCESS_SETUP_SIZE, OVERLAP_CHECK_SIZE, REDUCTION_EPILOGUE_SIZE, VECTOR_FRAME_SIZE, VECTOR_LOOP_OVERHEAD,
};
use crate::vector_code::{Node, Plan};
use weft_ir::{Function, Op, Type, Value};

/// A parameter of the vector loop.
pub struct Carried {
    pub role: Role,
    /// An input of the plan.
    pub current: Node,
    pub next: Node,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// Each lane counts from what the scalar counter is in that lane's first iteration.
    Counter { start: Value, step: u128 },
    /// Each lane starts at `identity`, and gathers a part of what the scalar parameter would.
    Reduction { parameter: Value, op: Op, identity: u128 },
}

pub struct LoopPlan {
    pub candidate: Candidate,
    pub code: Plan,
    pub carried: Vec<Carried>,
    /// For each access, the constant in the address of its lowest lane.
    pub offsets: Vec<i32>,
}

impl LoopPlan {
    pub fn new(func: &Function, candidate: Candidate, range_of: RangeOf<'_>) -> Result<LoopPlan, Refusal> {
        let offsets = candidate.accesses.iter().map(|access| candidate.offset_of(access)).collect::<Result<_, _>>()?;

        let mut translator = Translator::new(func, &candidate, range_of);
        for access in candidate.accesses.iter().filter(|access| access.stride != 0) {
            if access.is_store {
                let vector = translator.bits(func.operand(access.instruction, 1), lane_for(access.ty)?)?;
                translator.plan.store(func, access.instruction, vector);
            } else {
                translator.load(access.instruction)?;
            }
        }

        let mut carried = Vec::new();
        for reduction in &candidate.reductions {
            carried.push(plan_reduction(func, &candidate, &mut translator, reduction)?);
        }

        // A counter that steps after its last use needs no second register.
        let Translator { plan: mut code, counters, .. } = translator;
        for CounterVector { counter, step, current } in counters {
            let next = code.with_constant(func, Op::Add, current, step * u128::from(candidate.factor))?;
            carried.push(Carried { role: Role::Counter { start: counter.start, step }, current, next });
        }
        Ok(LoopPlan { candidate, code, carried, offsets })
    }

    /// The machine instructions of one vector iteration.
    pub fn iteration_cost(&self) -> u32 {
        self.code.cost() + VECTOR_LOOP_OVERHEAD
    }

    /// The size of the vector loop and of all that comes with it.
    pub fn growth(&self) -> u32 {
        let Candidate { accesses, checks, reductions, .. } = &self.candidate;
        self.iteration_cost()
            + self.code.splat_cost()
            + VECTOR_FRAME_SIZE
            + ACCESS_SETUP_SIZE * accesses.len() as u32
            + OVERLAP_CHECK_SIZE * checks.len() as u32
            + REDUCTION_EPILOGUE_SIZE * reductions.len() as u32
    }
}

/// However wide its terms are, a reduction gathers them in one register.
fn plan_reduction(
    func: &Function,
    candidate: &Candidate,
    translator: &mut Translator<'_>,
    reduction: &Reduction,
) -> Result<Carried, Refusal> {
    let Reduction { parameter, op, .. } = *reduction;
    let ty = func.ty(parameter);
    let current = translator.plan.input(Type::vector(ty, candidate.register_bytes() / ty.bytes()));

    let mut next = current;
    for term in &reduction.terms {
        let shortcut = if op == Op::Add { WideningSum::of(func, candidate, translator, term.value) } else { None };
        let vector = match shortcut {
            Some(sum) => sum.plan(func, translator, ty)?,
            None => translator.vector(term.value, ty)?,
        };
        let part = translator.plan.fold_to_size(func, op, vector, candidate.register_bytes())?;
        next = translator.plan.binary(func, term.op, next, part)?;
    }
    Ok(Carried { role: Role::Reduction { parameter, op, identity: reduction.identity(ty) }, current, next })
}

/// A term of a sum that is made of narrow numbers, which one operation both widens and adds to their neighbours.
enum WideningSum {
    /// `abs(left - right)` of unsigned bytes; without `right`, the bytes themselves.
    Distances { left: Value, right: Option<Value> },
    /// `left * right` of signed shorts; without `right`, the shorts themselves.
    Products { left: Value, right: Option<Value> },
}

impl WideningSum {
    fn of(func: &Function, candidate: &Candidate, translator: &mut Translator<'_>, term: Value) -> Option<Self> {
        let operands_of = |value: Value, op: Op| {
            let is_match = func.op(value) == op && func.block_of(value) == Some(candidate.body.block);
            if is_match { Some(func.operand_pair(value)) } else { None }
        };
        let may_be_bytes = candidate.narrowest_lane == Type::I8 && func.ty(term) != Type::I8;
        let may_be_shorts = candidate.narrowest_lane.bits() <= 16 && func.ty(term) == Type::I32;
        let mut are_bytes = |values: &[Value]| values.iter().all(|&value| translator.fits(value, Op::ZExt, Type::I8));

        if may_be_bytes
            && func.op(term) == Op::Abs
            && let Some((left, right)) = operands_of(func.operand(term, 0), Op::Sub)
            && are_bytes(&[left, right])
        {
            return Some(WideningSum::Distances { left, right: Some(right) });
        }
        let is_byte = may_be_bytes && are_bytes(&[term]);

        let mut are_shorts = |values: &[Value]| values.iter().all(|&value| translator.fits(value, Op::SExt, Type::I16));
        if may_be_shorts
            && let Some((left, right)) = operands_of(term, Op::Mul)
            && are_shorts(&[left, right])
        {
            Some(WideningSum::Products { left, right: Some(right) })
        } else if is_byte {
            Some(WideningSum::Distances { left: term, right: None })
        } else if may_be_shorts && are_shorts(&[term]) {
            Some(WideningSum::Products { left: term, right: None })
        } else {
            None
        }
    }

    /// A vector whose lanes, of type `sum`, add up to what the term's would.
    fn plan(self, func: &Function, translator: &mut Translator<'_>, sum: Type) -> Result<Node, Refusal> {
        let (op, lane, left, right, neutral) = match self {
            WideningSum::Distances { left, right } => (Op::SumDistances, Type::I8, left, right, 0),
            WideningSum::Products { left, right } => (Op::SumProducts, Type::I16, left, right, 1),
        };
        let left = translator.vector(left, lane)?;
        let right = match right {
            Some(right) => translator.vector(right, lane)?,
            None => translator.plan.constant(translator.plan.ty(left), neutral),
        };
        let sums = translator.plan.binary(func, op, left, right)?;

        // A sum of eight bytes fits 16 bits, so narrower lanes see it and zeros.
        Ok(translator.plan.reinterpret(sums, sum))
    }
}
