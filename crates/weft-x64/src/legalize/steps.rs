//! Delays the addition of a constant until its result is first needed.
//!
//! In `*p++ = x` the old pointer is used after the new one is made. Left so, the two need separate registers, and
//! a loop pays for a copy on each round.

use smallvec::SmallVec;
use weft_ir::{Block, Function, Op, Position, Value};

/// How many additions may wait at once.
const MOST_WAITING: usize = 6;

pub(super) fn delay(func: &mut Function) {
    for block in (0..func.block_count() as u32).map(Block::from_u32) {
        // Each addition, with whether its operand has been used since.
        let mut waiting: SmallVec<[(Value, bool); MOST_WAITING]> = SmallVec::new();
        let mut cursor = func.first(block);
        while let Some(value) = cursor {
            cursor = func.next(value);
            waiting.retain(|(step, gains)| {
                let is_due = cursor.is_none() || func.operands(value).any(|operand| operand == *step);
                if is_due && *gains {
                    func.move_to(*step, Position::Before(value));
                }
                *gains = *gains || func.operands(value).any(|operand| operand == func.operand(*step, 0));
                !is_due
            });
            if matches!(func.op(value), Op::Add | Op::PtrAdd) && func.is_constant(func.operand(value, 1)) {
                if waiting.len() == MOST_WAITING {
                    waiting.remove(0);
                }
                waiting.push((value, false));
            }
        }
    }
}
