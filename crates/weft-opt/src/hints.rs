//! Settles the questions that the program asks of the optimizer, once inlining can add no more to the answers.

use crate::context::{Changed, Context};
use crate::memory::split_address;
use weft_ir::{Definition, Function, Op, Type, Value};

/// How many pointers are followed to find the objects that one may point into.
const POINTERS_FOLLOWED: u32 = 32;

/// Goes first, since `__builtin_constant_p` is often asked about what follows from a size.
pub fn settle_object_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let questions: Vec<Value> = func.all_instructions().filter(|&value| func.op(value) == Op::ObjectSize).collect();
    for &question in &questions {
        let wants_least = func.aux(question) & 2 != 0;
        let size = bytes_left(func, cx, func.operand(question, 0), wants_least, &mut POINTERS_FOLLOWED.clone());
        let answer = func.constant(Type::I64, size.unwrap_or(if wants_least { 0 } else { u64::MAX }).into());
        func.replace(question, answer);
    }
    Changed::from(!questions.is_empty())
}

pub fn settle_hints(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let sized = settle_object_sizes(func, cx) == Changed::Yes;
    let is_hint = |&value: &Value| matches!(func.op(value), Op::Expect | Op::IsConstant | Op::PackLength);
    let hints: Vec<Value> = func.all_instructions().filter(is_hint).collect();
    for &hint in &hints {
        let answer = match func.op(hint) {
            Op::Expect => func.operand(hint, 0),
            Op::IsConstant => func.bool(func.op(func.operand(hint, 0)) == Op::Const),
            _ => func.int(Type::I32, 0),
        };
        func.replace(hint, answer);
    }
    Changed::from(sized || !hints.is_empty())
}

/// The most, or the least, bytes between the pointer and the end of its object.
fn bytes_left(func: &Function, cx: &Context<'_>, pointer: Value, wants_least: bool, budget: &mut u32) -> Option<u64> {
    *budget = budget.checked_sub(1)?;
    let (base, offset) = split_address(func, pointer);
    let constant = |index: usize| func.as_bits(func.operands(base).nth(index)?).map(|bits| bits as u64);
    let mut either = |choices: &mut dyn Iterator<Item = Value>| {
        let sizes: Option<Vec<u64>> = choices.map(|choice| bytes_left(func, cx, choice, wants_least, budget)).collect();
        if wants_least { sizes?.into_iter().min() } else { sizes?.into_iter().max() }.filter(|_| offset >= 0)
    };
    let size = match func.op(base) {
        Op::SlotAddress => func.slots[func.as_slot_address(base)?.0].size,
        Op::Address => {
            let symbol = func.as_address(base)?.0;
            let Definition::Data(data) = &cx.symbols[symbol].definition else { return None };
            data.size
        }
        Op::Alloca => constant(0)?,
        Op::Call => {
            let callee = &cx.symbols[func.callee(base)?];
            match &*callee.name {
                _ if !callee.has(weft_ir::Attributes::LIBRARY) => return None,
                "malloc" => constant(1)?,
                "calloc" => constant(1)?.checked_mul(constant(2)?)?,
                "realloc" | "aligned_alloc" => constant(2)?,
                _ => return None,
            }
        }
        Op::Select => either(&mut func.operands(base).skip(1))?,
        Op::Param => {
            either(&mut func.incoming(func.block_of(base)?).iter().map(|&edge| func.argument_for(edge, base)))?
        }
        _ => return None,
    };
    Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
}
