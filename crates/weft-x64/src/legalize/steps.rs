//! Delays the addition of a constant until its result is first needed.
//!
//! In `*p++ = x` the old pointer is used after the new one is made. Left so, the two need separate registers, and
//! a loop pays for a copy on each round.

use smallvec::SmallVec;
use weft_ir::{Block, Function, Op, Position, Terminator, Value};

/// How many additions may wait at once.
const MOST_WAITING: usize = 6;

pub(super) fn delay(func: &mut Function) {
    for block in (0..func.block_count() as u32).map(Block::from_u32) {
        // Each addition, with whether its operand has been used since.
        let mut waiting: SmallVec<[(Value, bool); MOST_WAITING]> = SmallVec::new();
        let (mut cursor, mut has_steps) = (func.first(block), false);
        while let Some(value) = cursor {
            cursor = func.next(value);
            waiting.retain(|(step, gains)| {
                let is_due = cursor.is_none() || func.operands(value).any(|operand| operand == *step);
                if is_due && *gains {
                    func.displace(*step, Position::Before(value));
                }
                *gains = *gains || func.operands(value).any(|operand| operand == func.operand(*step, 0));
                !is_due
            });
            if is_step(func, value) {
                has_steps = true;
                if waiting.len() == MOST_WAITING {
                    waiting.remove(0);
                }
                waiting.push((value, false));
            }
        }
        if has_steps {
            delay_past_branch(func, block);
        }
    }
}

fn is_step(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Add | Op::PtrAdd) && func.is_constant(func.operand(value, 1))
}

/// When a branch tests the old value and passes on the new, as `while (n--)` does, the addition is done on the edge.
/// The original is left to its other users, if it has any.
fn delay_past_branch(func: &mut Function, block: Block) {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return };
    if !func.op(condition).is_int_comparison() {
        return;
    }
    let whole = |value| if func.op(value) == Op::Trunc { func.operand(value, 0) } else { value };
    let tested = [0, 1].map(|index| whole(func.operand(condition, index)));
    for edge in [if_true, if_false] {
        let is_late = |(index, step): &(usize, Value)| {
            is_step(func, *step)
                && tested.contains(&func.operand(*step, 0))
                && !tested.contains(step)
                && func.operand(*step, 0) == func.parameters(func.target(edge))[*index]
        };
        let late = func.arguments(edge).enumerate().find(is_late);
        if let Some((index, step)) = late {
            let (middle, (operand, constant)) = (func.split_edge(edge), func.operand_pair(step));
            let position = Position::Before(func.end_of(middle));
            let copy = func.insert(position, func.instruction(step), &[operand, constant], func.location(step));
            func.mark_displaced(copy);
            func.set_argument(func.outgoing(middle)[0], index, copy);
        }
    }
}
