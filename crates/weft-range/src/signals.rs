//! Orderings of floats that need not run, because an earlier one has raised their exception.
//!
//! ```c
//! if (x > 3) return;     // raises the invalid exception if x is a NaN
//! if (x + 1 > 4) ...     // false for every x that gets here, and has nothing new to raise
//! ```
//!
//! An ordering that may meet a NaN is otherwise left undecided, so that it runs. But the exception's flag is sticky, and
//! a second ordering of the same NaN only repeats the first. A call between the two is taken to leave the flag set, as
//! C's conventions ask, unless the function shows that it manages the flags.

use crate::domain::{Nans, Range};
use crate::engine::{Cause, Point};
use crate::limits;
use crate::ranges::Ranges;
use crate::transfer::without_promises;
use smallvec::SmallVec;
use weft_ir::{Function, FunctionFlags, Op, Symbols, Value};

/// The functions of `<fenv.h>` that can clear a flag, or make the next exception trap.
const RESETTING_FUNCTIONS: [&str; 7] =
    ["feclearexcept", "fesetexceptflag", "feholdexcept", "fesetenv", "feupdateenv", "fesetmode", "feenableexcept"];

impl Ranges<'_> {
    /// The answer of an ordering at a point, if its operands decide it and it could only raise the exception again.
    pub(crate) fn repeated_ordering(&mut self, ordering: Value, point: Point) -> Option<bool> {
        let func = self.engine.func;
        let (left, right) = func.operand_pair(ordering);
        let answer = self.compare(func.op(ordering), left, right, point)?;

        let is_repeated = [left, right].iter().all(|&it| self.has_signalled(it, point, limits::SIGNAL_DEPTH));
        if !is_repeated {
            return None;
        }
        let symbols = self.engine.transfers.symbols;
        if *self.manages_exceptions.get_or_init(|| manages_exceptions(func, symbols)) { None } else { Some(answer) }
    }

    /// Whether the exception has been raised by the point, whenever the value is a NaN.
    fn has_signalled(&mut self, value: Value, point: Point, depth: u32) -> bool {
        if !self.at(value, point).floats().may_be_nan() || self.is_ordered_by_guard(value, point) {
            return true;
        }
        if depth == 0 {
            return false;
        }

        let func = self.engine.func;
        if func.op(value) == Op::Select {
            let condition = func.operand(value, 0);
            let mut arms = func.operands(value).skip(1);
            return arms.all(|arm| signals_for(func, condition, arm) || self.has_signalled(arm, point, depth - 1));
        }
        passes_nans_on(func.op(value))
            && !self.may_make_nan(value, point)
            && func.operands(value).all(|operand| self.has_signalled(operand, point, depth - 1))
    }

    /// Whether a branch on the way to the point has ordered the value.
    fn is_ordered_by_guard(&self, value: Value, point: Point) -> bool {
        let func = self.engine.func;
        self.narrowing_sites(value, point).take(limits::RELATIONS_PER_VALUE).any(|cause| match cause {
            Cause::Edge(edge) => signals_for(func, func.operand(func.end_of(func.source(edge)), 0), value),
            _ => false,
        })
    }

    /// Whether the operation can give a NaN although no operand is one, as `0 / 0` does.
    fn may_make_nan(&mut self, value: Value, point: Point) -> bool {
        let func = self.engine.func;
        let mut numbers: SmallVec<[Range; 2]> = SmallVec::new();
        for operand in func.operands(value) {
            numbers.push(self.at(operand, point).floats().with_nans(Nans::empty()).into());
        }
        without_promises(func, value, &numbers, false).floats().may_be_nan()
    }
}

/// Whether the result is a NaN if any operand is.
fn passes_nans_on(op: Op) -> bool {
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNeg | Op::FAbs | Op::FSqrt | Op::FConvert)
}

/// Whether the condition is an ordering that raises the exception if the value is a NaN.
fn signals_for(func: &Function, condition: Value, value: Value) -> bool {
    matches!(func.op(condition), Op::FLt | Op::FLe)
        && func.must_signal(func.instruction(condition))
        && func.operands(condition).any(|compared| is_nan_with(func, compared, value, limits::SIGNAL_DEPTH))
}

/// Whether `result` is a NaN whenever `source` is.
fn is_nan_with(func: &Function, result: Value, source: Value, depth: u32) -> bool {
    if result == source {
        return func.op(source) != Op::Undef;
    }
    depth > 0
        && passes_nans_on(func.op(result))
        && func.operands(result).any(|operand| is_nan_with(func, operand, source, depth - 1))
}

/// Whether the function declares that it uses the floating-point environment, or is seen to change it.
pub fn manages_exceptions(func: &Function, symbols: &Symbols) -> bool {
    let resets = |value: Value| match func.op(value) {
        Op::Call => func.callee(value).is_some_and(|callee| RESETTING_FUNCTIONS.contains(&&*symbols[callee].name)),
        _ => func.may_touch_float_environment(value),
    };
    func.flags.contains(FunctionFlags::ROUNDING_MATH) || func.all_instructions().any(resets)
}
