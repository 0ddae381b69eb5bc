//! Delays the addition of a constant until its result is first needed.
//!
//! In `*p++ = x` the old pointer is used after the new one is made. Left so, the two need separate registers, and
//! a loop pays for a copy in each iteration.
//!
//! ```text
//! %next = ptr_add %p, 4            store %p, %x
//! store %p, %x               =>    %next = ptr_add %p, 4
//! jump head(%next)                 jump head(%next)
//! ```

use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Op, Position, Terminator, Value};

/// How many additions may wait at once.
const MOST_WAITING: usize = 6;

/// An addition whose result nothing has used yet.
struct Waiting {
    step: Value,
    operand: Value,
    /// Whether the operand has been used since, so that the delay saves a register.
    gains: bool,
}

pub(super) fn delay(func: &mut Function) {
    for block in (0..func.block_count() as u32).map(Block::from_u32) {
        let mut waiting: SmallVec<[Waiting; MOST_WAITING]> = SmallVec::new();
        let mut has_steps = false;
        let mut cursor = func.first(block);
        while let Some(value) = cursor {
            cursor = func.next(value);
            if !waiting.is_empty() {
                let is_last = cursor.is_none();
                waiting.retain(|entry| keeps_waiting(func, entry, value, is_last));
            }
            if is_step(func, value) {
                has_steps = true;
                if waiting.len() == MOST_WAITING {
                    waiting.remove(0);
                }
                waiting.push(Waiting { step: value, operand: func.operand(value, 0), gains: false });
            }
        }

        if has_steps {
            delay_past_branch(func, block);
        }
    }
}

/// Moves the addition before `instruction` if that needs it and the delay gains anything.
fn keeps_waiting(func: &mut Function, waiting: &mut Waiting, instruction: Value, is_last: bool) -> bool {
    let mut is_due = is_last;
    let mut uses_operand = false;
    for operand in func.operands(instruction) {
        is_due |= operand == waiting.step;
        uses_operand |= operand == waiting.operand;
    }

    if is_due && waiting.gains {
        let next = tested_sum(func, instruction, waiting).unwrap_or(instruction);
        func.displace(waiting.step, Position::Before(next));
    }
    waiting.gains |= uses_operand;
    !is_due
}

/// The sum that a branch compares with a constant, if the two come right before it and the addition can go first. The
/// branch can then use the sum's flags, which an addition in between would overwrite.
fn tested_sum(func: &Function, branch: Value, waiting: &Waiting) -> Option<Value> {
    if func.op(branch) != Op::Branch {
        return None;
    }
    let condition = func.operand(branch, 0);
    if func.previous(branch) != Some(condition) || !func.op(condition).is_int_comparison() {
        return None;
    }

    let sum = func.previous(condition)?;
    let tests_sum = func.operands(condition).all(|operand| operand == sum || func.is_constant(operand));
    let is_unrelated = sum != waiting.step && func.operands(sum).all(|operand| operand != waiting.operand);
    if func.op(sum) == Op::Add && tests_sum && is_unrelated { Some(sum) } else { None }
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
        let parameters = func.parameters(func.target(edge));
        let is_late = |(step, &parameter): (Value, &Value)| {
            is_step(func, step)
                && func.operand(step, 0) == parameter
                && tested.contains(&parameter)
                && !tested.contains(&step)
        };
        let late = func.arguments(edge).zip(parameters).position(is_late);
        if let Some(index) = late {
            repeat_on_edge(func, edge, index);
        }
    }
}

/// Computes the edge's argument at `index` anew, in a block in the middle of the edge.
fn repeat_on_edge(func: &mut Function, edge: Edge, index: usize) {
    let step = func.arguments(edge).nth(index).expect("the argument that was found");
    let (operand, constant) = func.operand_pair(step);
    let middle = func.split_edge(edge);

    let position = Position::Before(func.end_of(middle));
    let copy = func.insert(position, func.instruction(step), &[operand, constant], func.location(step));
    func.mark_displaced(copy);
    func.set_argument(func.outgoing(middle)[0], index, copy);
}
