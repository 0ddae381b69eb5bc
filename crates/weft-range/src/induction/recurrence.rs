//! Recognises the parameters of a loop's header that come back as themselves plus something.

use crate::limits;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Edge, Function, Op, Value};

/// An instruction that adds an amount to another value, or subtracts it.
#[derive(Clone, Copy)]
pub struct Increment {
    pub instruction: Value,
    pub amount: Value,
    pub subtracts: bool,
}

/// The increments along one way through an iteration.
pub type Way = SmallVec<[Increment; 2]>;

/// Each reading of an instruction as an increment, with the value that is incremented.
fn readings(func: &Function, instruction: Value) -> impl Iterator<Item = (Value, Increment)> {
    let op = func.op(instruction);
    let bases = match op {
        Op::Add => 0..2,
        Op::Sub | Op::PtrAdd => 0..1,
        _ => 0..0,
    };
    bases.map(move |base| {
        let amount = func.operand(instruction, 1 - base);
        (func.operand(instruction, base), Increment { instruction, amount, subtracts: op == Op::Sub })
    })
}

/// The `step`, if one instruction computes `next` as `current + step`.
pub fn step_between(func: &Function, current: Value, next: Value) -> Option<Value> {
    let (_, increment) = readings(func, next).find(|&(base, increment)| base == current && !increment.subtracts)?;
    Some(increment.amount)
}

/// A basic induction variable: a header's parameter to which every iteration adds the same step.
#[derive(Clone, Copy)]
pub struct InductionVariable {
    pub parameter: Value,
    /// What every back edge passes for the parameter.
    pub next: Value,
    /// Does not change in the loop.
    pub step: Value,
}

impl InductionVariable {
    /// `parameter` belongs to the block that the back edges lead to.
    pub fn of(
        func: &Function,
        parameter: Value,
        back_edges: impl IntoIterator<Item = Edge>,
        is_invariant: impl Fn(Value) -> bool,
    ) -> Option<InductionVariable> {
        let mut arguments = back_edges.into_iter().map(|edge| func.argument_for(edge, parameter));
        let next = arguments.next()?;
        let step = step_between(func, parameter, next)?;
        if !is_invariant(step) || arguments.any(|other| other != next) {
            return None;
        }
        Some(InductionVariable { parameter, next, step })
    }
}

/// The general case, in which the increments may be several, conditional, or of changing amounts: every way in which
/// the parameter comes back. None if on some way it is no sum.
///
/// `is_in_iteration` says whether a value is computed afresh after the header, and is not carried by a cycle itself.
pub fn increments(
    func: &Function,
    parameter: Value,
    back_edges: &[Edge],
    is_in_iteration: impl Fn(Value) -> bool,
) -> Option<SmallVec<[Way; 2]>> {
    let mut search = Search { func, parameter, is_in_iteration, steps_left: limits::STRIDE_STEPS };
    search.ways_to_any(back_edges.iter().map(|&edge| func.argument_for(edge, parameter)))
}

/// Goes back from a value to the parameter.
struct Search<'a, F> {
    func: &'a Function,
    parameter: Value,
    is_in_iteration: F,
    steps_left: u32,
}

impl<F: Fn(Value) -> bool> Search<'_, F> {
    fn ways_to(&mut self, value: Value) -> Option<SmallVec<[Way; 2]>> {
        let func = self.func;
        self.steps_left = self.steps_left.checked_sub(1)?;
        if value == self.parameter {
            return Some(smallvec![Way::new()]);
        }
        if !(self.is_in_iteration)(value) {
            return None;
        }

        match func.op(value) {
            Op::Select => self.ways_to_any(func.operands(value).skip(1)),
            Op::Param => {
                let edges = func.incoming(func.block_of(value)?);
                self.ways_to_any(edges.iter().map(|&edge| func.argument_for(edge, value)))
            }
            _ => readings(func, value).find_map(|(base, increment)| {
                let mut ways = self.ways_to(base)?;
                for way in &mut ways {
                    way.push(increment);
                }
                Some(ways)
            }),
        }
    }

    fn ways_to_any(&mut self, alternatives: impl Iterator<Item = Value>) -> Option<SmallVec<[Way; 2]>> {
        let mut ways = SmallVec::new();
        for value in alternatives {
            ways.extend(self.ways_to(value)?);
        }
        Some(ways)
    }
}
