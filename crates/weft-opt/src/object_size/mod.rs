//! How many bytes lie between a pointer and the end of its object: the answers to `__builtin_object_size`.
//!
//! ```text
//! slot $buffer size 64
//! %p = ptr_add $buffer, 16
//! %room = object_size %p            =>    (uses of %room read 48)
//! ```

mod bounds;
mod dynamic;

use crate::changed::Changed;
use crate::context::Context;
use bounds::{Inlining, Question};
use weft_ir::{Definition, Function, Op, Symbols, Type, Value};

/// Answers what can be answered already, so that the checks that prove needless do not keep objects in memory.
pub fn settle_known_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx, Inlining::MayGoOn)
}

/// Answers every question, if need be with "unknown", and drops the bounds of members.
pub fn settle_object_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx, Inlining::Over)
}

/// An upper bound on the bytes from a pointer to the end of its object, if that can be told by now.
pub fn most_bytes_after(func: &Function, symbols: &Symbols, pointer: Value) -> Option<u64> {
    Question::MOST_IN_OBJECT.answer(func, symbols, pointer)
}

fn settle(func: &mut Function, cx: &Context<'_>, inlining: Inlining) -> Changed {
    let mut questions = Vec::new();
    let mut bounds = Vec::new();
    for value in func.instructions_where(|op| matches!(op, Op::ObjectSize | Op::Subobject)) {
        if func.op(value) == Op::ObjectSize {
            questions.push(value);
        } else {
            bounds.push(value);
        }
    }

    let mut changed = Changed::Instructions.only_if(!bounds.is_empty());
    for value in questions {
        let question = Question::of(func, value, cx.options.level, inlining);
        if let Some(answer) = answer(func, cx.symbols, value, question) {
            func.replace(value, answer);
            changed = Changed::Instructions;
        }
    }

    if inlining == Inlining::Over {
        for bound in bounds {
            func.replace(bound, func.operand(bound, 0));
        }
    } else if !bounds.is_empty() {
        bypass_bounds(func, cx.symbols);
    }
    changed
}

/// None if more inlining may yet tell.
fn answer(func: &mut Function, symbols: &Symbols, value: Value, question: Question) -> Option<Value> {
    if question.is_dynamic
        && let Some(exact) = dynamic::compute(func, symbols, value, question)
    {
        return Some(exact);
    }
    let bound = match question.answer(func, symbols, func.operand(value, 0)) {
        Some(bound) => bound,
        None if question.inlining == Inlining::MayGoOn => return None,
        None if question.wants_least => 0,
        None => u64::MAX,
    };
    Some(func.constant(Type::I64, bound.into()))
}

/// Leaves a member's bounds only on the ways that may lead to a question, once more has been inlined.
fn bypass_bounds(func: &mut Function, symbols: &Symbols) {
    let users: Vec<Value> = func.all_instructions().collect();
    for user in users {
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
