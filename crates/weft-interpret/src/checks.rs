//! The `check` instruction. The model has no libubsan, so a check that fails ends the run.

use weft_ir::{PointerTests, Reaction, Test};

use crate::bits::Bits;
use crate::frame::Frame;
use crate::stop::Reason;

pub(crate) fn execute(frame: &Frame<'_>) -> Result<Bits, Reason> {
    let check = frame.func.check(frame.at);
    let fails = match check.test {
        Test::Condition => frame.operand(1).number()? != 0,
        Test::Pointer(tests) => pointer_fails(frame, tests)?,
    };
    match check.reaction {
        _ if !fails => Ok(Bits::default()),
        Reaction::Trap => Err(Reason::Trap),
        Reaction::Recover | Reaction::Abort => Err("a check has failed".into()),
    }
}

/// The size of the object is the optimizer's to find, and it may always fail to.
fn pointer_fails(frame: &Frame<'_>, tests: PointerTests) -> Result<bool, Reason> {
    let operands = frame.func.pointer_operands(frame.at);
    let pointer = frame.operand(1).number()?;
    let step = match operands.step {
        Some(step) => (frame.operand(3).number()? as i64).wrapping_mul(step.scale),
        None => 0,
    };

    let (element, step_wraps) = pointer.overflowing_add_signed(step);
    let wraps_up = step_wraps && step > 0 || element.checked_add_signed(operands.offset).is_none();
    Ok(tests.null && element == 0
        || !element.is_multiple_of(tests.align.into())
        || tests.wraps_up && wraps_up
        || tests.wraps_down && step_wraps && step < 0)
}
