//! The trip count of a short loop that has no closed form, as with `mask >>= 1`, by running its test in the evaluator.
//!
//! Cost: at most `limits::SIMULATED_INSTRUCTIONS` for each iteration.

use crate::limits;
use smallvec::SmallVec;
use weft_ir::{Edge, Function, Op, Terminator, Value, evaluate};

/// The iterations after which the back edge's branch first leaves, if there are at most `most`.
///
/// The header has only these two ways in.
pub fn simulate_trip_count(func: &Function, entry: Edge, back_edge: Edge, most: u32) -> Option<u32> {
    let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(back_edge)) else { return None };
    let parameters = func.parameters(func.target(entry));

    let mut iteration = Iteration::new(func);
    for (&parameter, start) in parameters.iter().zip(func.arguments(entry)) {
        iteration.know(parameter, func.as_bits(start));
    }

    for trip_count in 1..=most {
        let holds = iteration.bits_of(condition)? != 0;
        if holds != (if_true == back_edge) {
            return Some(trip_count);
        }

        let mut next = Iteration::new(func);
        for (&parameter, argument) in parameters.iter().zip(func.arguments(back_edge)) {
            next.know(parameter, iteration.bits_of(argument));
        }
        iteration = next;
    }
    None
}

struct Known {
    value: Value,
    bits: u128,
}

/// The values that are constant in one iteration.
struct Iteration<'a> {
    func: &'a Function,
    known: SmallVec<[Known; 8]>,
    steps_left: u32,
}

impl<'a> Iteration<'a> {
    fn new(func: &'a Function) -> Self {
        Iteration { func, known: SmallVec::new(), steps_left: limits::SIMULATED_INSTRUCTIONS }
    }

    fn know(&mut self, value: Value, bits: Option<u128>) {
        if let Some(bits) = bits {
            self.known.push(Known { value, bits });
        }
    }

    fn bits_of(&mut self, value: Value) -> Option<u128> {
        let func = self.func;
        if func.is_constant(value) {
            return func.as_bits(value);
        }
        if let Some(known) = self.known.iter().find(|known| known.value == value) {
            return Some(known.bits);
        }

        // The rounding mode may not be the evaluator's, so nothing that gives a float is run.
        let op = func.op(value);
        if !op.is_arithmetic() || op == Op::ThreadAddress || !func.ty(value).is_int_or_ptr() {
            return None;
        }
        self.steps_left = self.steps_left.checked_sub(1)?;

        let operands: SmallVec<[u128; 3]> = func.operands(value).map(|it| self.bits_of(it)).collect::<Option<_>>()?;
        let bits = evaluate(func.instruction(value), func.ty(func.operands(value).next()?), &operands).value();
        self.know(value, bits);
        bits
    }
}
