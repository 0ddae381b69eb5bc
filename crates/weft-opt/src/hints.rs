//! Settles the questions that the program asks of the optimizer, once inlining can add no more to the answers.

use crate::changed::Changed;
use crate::context::Context;
use crate::object_size::settle_object_sizes;
use weft_ir::{Function, Op, Type, Value};

pub fn settle_hints(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let sized = settle_object_sizes(func, cx);
    let is_hint = |&value: &Value| matches!(func.op(value), Op::Expect | Op::IsConstant | Op::PackLength);
    let hints: Vec<Value> = func.all_instructions().filter(is_hint).collect();
    for &hint in &hints {
        let answer = match func.op(hint) {
            Op::Expect => func.operand(hint, 0),
            Op::IsConstant => func.bool(func.op(func.operand(hint, 0)).is_literal()),
            _ => func.int(Type::I32, 0),
        };
        func.replace(hint, answer);
    }
    sized | Changed::Instructions.only_if(!hints.is_empty())
}
