//! A number put together from adjacent bytes of memory, or from another number's bytes in reverse.

use super::bytes::{Byte, as_run, is_word, trace};
use crate::context::Context;
use smallvec::SmallVec;
use weft_ir::{Access, Builder, Class, Function, Op, Type, Value};

/// How far before the number its loads may stand.
const INSTRUCTIONS_CROSSED: usize = 64;

pub fn merge_loads(func: &mut Function, cx: &mut Context<'_>) -> bool {
    let is_shift = |value| matches!(func.op(value), Op::Shl | Op::LShr | Op::Or);
    let joins_bytes = |&value: &Value| {
        matches!(func.op(value), Op::Or | Op::Add | Op::Xor)
            && is_word(func, value)
            && func.operands(value).any(is_shift)
    };
    let roots: Vec<Value> = func.all_instructions().filter(joins_bytes).collect();
    let mut changed = false;
    // Last first, so that a whole number is seen before its halves, which then fall dead.
    for root in roots.into_iter().rev() {
        changed |= merge(func, cx, root).is_some();
    }
    changed
}

fn merge(func: &mut Function, cx: &mut Context<'_>, root: Value) -> Option<()> {
    let bytes = trace(func, root);
    let size = bytes.iter().rposition(|&byte| byte != Byte::Zero)? + 1;
    let known = |byte: &Byte| if let Byte::Of(value, index) = *byte { Some((value, i64::from(index))) } else { None };
    let sources: SmallVec<[(Value, i64); 8]> = bytes[..size].iter().map(known).collect::<Option<_>>()?;
    let (ty, first) = (Type::int(size as u32 * 8), sources[0].0);
    if !matches!(size, 2 | 4 | 8) || first == root {
        return None;
    }
    let is_one_value = sources.iter().all(|source| source.0 == first);
    let place =
        |&(value, index): &(Value, i64)| if is_one_value { index } else { index + i64::from(func.offset(value)) };
    let (lowest, is_swapped) = as_run(&sources.iter().map(place).collect::<SmallVec<[i64; 8]>>())?;
    let whole = if is_one_value {
        (is_swapped && lowest == 0 && cx.spend("byte swaps"))
            .then(|| Builder::before(func, root).resize(Op::ZExt, ty, first))?
    } else {
        let (last, offset) = (last_of_adjacent_loads(func, root, &sources)?, i32::try_from(lowest).ok()?);
        let pointer = func.operand(last, 0);
        cx.spend("merged loads").then(|| Builder::before(func, last).load(ty, pointer, offset, Access::PLAIN))?
    };
    let mut builder = Builder::before(func, root);
    let (ordered, wanted) = (if is_swapped { builder.unary(Op::ByteSwap, whole) } else { whole }, builder.ty(root));
    let result = builder.resize(Op::ZExt, wanted, ordered);
    func.replace(root, result);
    Some(())
}

/// The last of the sources, if all are loads through one pointer with no effect between them.
fn last_of_adjacent_loads(func: &Function, root: Value, sources: &[(Value, i64)]) -> Option<Value> {
    let is_plain_load = |&(value, _): &(Value, i64)| func.op(value) == Op::Load && !func.has_effect(value);
    if !sources.iter().all(is_plain_load)
        || sources.iter().any(|it| func.operand(it.0, 0) != func.operand(sources[0].0, 0))
    {
        return None;
    }
    let (mut last, mut unseen) = (None, sources.len());
    for value in std::iter::successors(func.previous(root), |&value| func.previous(value)).take(INSTRUCTIONS_CROSSED) {
        let supplied = sources.iter().filter(|source| source.0 == value).count();
        (last, unseen) = (last.or((supplied != 0).then_some(value)), unseen - supplied);
        if unseen == 0 {
            return last;
        } else if last.is_some() && func.op(value).class() == Class::Effect {
            break;
        }
    }
    None
}
