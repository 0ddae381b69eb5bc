//! Settles the questions that the program asks of the optimizer, once inlining can add no more to the answers.
//!
//! ```text
//! %a = expect %x, 1
//! %b = is_constant %x         =>    ret %x, false
//! ret %a, %b
//! ```

use crate::changed::Changed;
use crate::context::Context;
use crate::object_size::settle_object_sizes;
use weft_ir::{Function, Op, Type, Value};

pub fn settle_hints(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_hint = |op| matches!(op, Op::Expect | Op::IsConstant | Op::PackLength | Op::ObjectSize | Op::Subobject);
    let hints: Vec<Value> = func.instructions_where(is_hint).collect();
    if hints.is_empty() {
        return Changed::Nothing;
    }

    settle_object_sizes(func, cx);
    for hint in hints {
        let answer = match func.op(hint) {
            Op::Expect => func.operand(hint, 0),
            Op::IsConstant => func.bool(func.op(func.operand(hint, 0)).is_literal()),
            Op::PackLength => func.int(Type::I32, 0),
            // It was about a size.
            _ => continue,
        };
        func.replace(hint, answer);
    }
    Changed::Instructions
}
