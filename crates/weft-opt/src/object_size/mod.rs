//! How many bytes lie between a pointer and the end of its object: the answers to `__builtin_object_size`.

mod bounds;
mod dynamic;

use crate::changed::Changed;
use crate::context::Context;
use bounds::Question;
use weft_ir::{Definition, Function, Op, Symbols, Type, Value};

/// Answers what can be answered already, so that the checks that prove needless do not keep objects in memory.
pub fn settle_known_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx, false)
}

/// Goes before the other hints, since `__builtin_constant_p` is often asked about what follows from a size.
pub fn settle_object_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx, true)
}

fn settle(func: &mut Function, cx: &Context<'_>, is_final: bool) -> Changed {
    let symbols = cx.symbols;
    let is_hint = |&value: &Value| matches!(func.op(value), Op::ObjectSize | Op::Subobject);
    let (questions, bounds): (Vec<Value>, Vec<Value>) =
        func.all_instructions().filter(is_hint).partition(|&hint| func.op(hint) == Op::ObjectSize);
    let mut changed = !bounds.is_empty();
    for value in questions {
        let question = Question::of(func, value, cx.options.level, is_final);
        let unknown = if question.wants_least { 0 } else { u64::MAX };
        let exact = question.is_dynamic.then(|| dynamic::compute(func, symbols, value, question)).flatten();
        let answer = exact.or_else(|| {
            let bound = question.answer(func, symbols, func.operand(value, 0)).or(is_final.then_some(unknown))?;
            Some(func.constant(Type::I64, bound.into()))
        });
        if let Some(answer) = answer {
            func.replace(value, answer);
            changed = true;
        }
    }
    if is_final {
        bounds.into_iter().for_each(|bound| func.replace(bound, func.operand(bound, 0)));
    } else if !bounds.is_empty() {
        bypass_bounds(func, symbols);
    }
    Changed::Instructions.only_if(changed)
}

/// Leaves a member's bounds only on the ways that may lead to a question, once more has been inlined.
fn bypass_bounds(func: &mut Function, symbols: &Symbols) {
    for user in func.all_instructions().collect::<Vec<_>>() {
        let may_lead_to_question = match func.op(user) {
            Op::Call => func.callee(user).is_some_and(|callee| symbols[callee].definition == Definition::Function),
            op => matches!(op, Op::ObjectSize | Op::PtrAdd | Op::Select | Op::Return),
        };
        if may_lead_to_question {
            continue;
        }
        let count = func.operands(user).len();
        for index in 0..count {
            while func.op(func.operand(user, index)) == Op::Subobject {
                func.set_operand(user, index, func.operand(func.operand(user, index), 0));
            }
        }
    }
}
