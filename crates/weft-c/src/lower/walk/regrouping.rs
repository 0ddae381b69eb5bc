//! The promises of a `simd` loop. They go on the steps of the variables that have [`LocalFlags::REGROUPED`]: the floats
//! of its reductions, and the one integer that counts its iterations.
//!
//! ```text
//! k = k + 1;                 %next = add independent %k, 1
//! sum = sum + a * b;         %product = fmul %a, %b
//!                            %new = fadd regroup %sum, %product
//! ```

use weft_ir::{Op, Promises, Value};

use super::lowerer::Lowerer;
use crate::lower::code::Code;
use crate::lower::value::{Place, Rvalue};
use crate::tree::{ExprId, ExprKind, LocalFlags};

/// How many operations may lie between a variable's old value and its new one.
const MOST_STEPS: u32 = 8;

impl Lowerer<'_> {
    /// For a value that is about to be stored in `target`.
    #[inline]
    pub(super) fn allow_regrouping(&mut self, target: ExprId, place: Place, value: Rvalue) {
        let ExprKind::Local(local) = self.body[target].kind else { return };
        let Rvalue::Scalar(value) = value else { return };
        if !self.body[local].flags.contains(LocalFlags::REGROUPED) {
            return;
        }

        let code = &mut self.emit.code;
        if code.ty(value).is_float() {
            mark_steps(code, value, place.base, MOST_STEPS);
        } else if code.op(value) == Op::Add {
            code.set_promises(value, Promises::INDEPENDENT);
        }
    }
}

/// Whether the value is computed from what was at `address`.
fn mark_steps(code: &mut Code<'_>, value: Value, address: Value, steps: u32) -> bool {
    match code.op(value) {
        Op::Load => code.operand(value, 0) == address,
        Op::FAdd | Op::FSub | Op::FMul if steps > 0 => {
            let (left, right) = code.operand_pair(value);
            let is_step = mark_steps(code, left, address, steps - 1) || mark_steps(code, right, address, steps - 1);
            if is_step {
                code.set_promises(value, Promises::REGROUP);
            }
            is_step
        }
        _ => false,
    }
}
