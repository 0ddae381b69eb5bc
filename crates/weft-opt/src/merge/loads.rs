//! A number put together from adjacent bytes of memory, or from another number's bytes in reverse.

use super::bytes::{ByteOf, as_run, is_word, trace};
use crate::context::Context;
use crate::limits::memory::MERGED_LOAD_DISTANCE;
use smallvec::SmallVec;
use std::iter::successors;
use weft_ir::{Access, Builder, Class, Function, Op, Type, Value};

/// Where all the bytes can be had at once.
enum Whole {
    /// The low bytes of this number.
    Number(Value),
    /// Memory at this offset from the pointer of the last of the narrow loads.
    Memory { last_load: Value, offset: i32 },
}

struct Merger {
    whole: Whole,
    ty: Type,
    is_swapped: bool,
}

pub fn merge_loads(func: &mut Function, cx: &mut Context<'_>) {
    let unions = func.instructions_where(|op| matches!(op, Op::Or | Op::Add | Op::Xor));
    let roots: Vec<Value> = unions.filter(|&value| may_join_bytes(func, value)).collect();
    // Last first, so that a whole number is seen before its halves, which then fall dead.
    for &root in roots.iter().rev() {
        let Some(merger) = plan(func, root) else { continue };
        let kind = if matches!(merger.whole, Whole::Number(_)) { "byte swaps" } else { "merged loads" };
        if cx.spend(kind) {
            apply(func, root, merger);
        }
    }
}

#[inline]
fn may_join_bytes(func: &Function, value: Value) -> bool {
    is_word(func, value) && func.operands(value).any(|operand| matches!(func.op(operand), Op::Shl | Op::LShr | Op::Or))
}

fn plan(func: &Function, root: Value) -> Option<Merger> {
    let bytes = trace(func, root);
    let size = bytes.iter().rposition(Option::is_some)? + 1;
    let sources: SmallVec<[ByteOf; 8]> = bytes[..size].iter().copied().collect::<Option<_>>()?;
    let first = sources[0].value;
    if !matches!(size, 2 | 4 | 8) || first == root {
        return None;
    }
    let ty = Type::int(size as u32 * 8);

    if sources.iter().all(|source| source.value == first) {
        let places: SmallVec<[i64; 8]> = sources.iter().map(|source| source.index.into()).collect();
        let run = as_run(&places)?;
        if !run.is_swapped || run.lowest != 0 {
            return None;
        }
        return Some(Merger { whole: Whole::Number(first), ty, is_swapped: true });
    }

    let place = |source: &ByteOf| i64::from(func.offset(source.value)) + i64::from(source.index);
    let places: SmallVec<[i64; 8]> = sources.iter().map(place).collect();
    let run = as_run(&places)?;
    let last_load = last_of_adjacent_loads(func, root, &sources)?;
    let whole = Whole::Memory { last_load, offset: i32::try_from(run.lowest).ok()? };
    Some(Merger { whole, ty, is_swapped: run.is_swapped })
}

fn apply(func: &mut Function, root: Value, merger: Merger) {
    let mut number = match merger.whole {
        Whole::Number(number) => Builder::before(func, root).resize(Op::ZExt, merger.ty, number),
        Whole::Memory { last_load, offset } => {
            let pointer = func.operand(last_load, 0);
            Builder::before(func, last_load).load(merger.ty, pointer, offset, Access::PLAIN)
        }
    };

    let wanted = func.ty(root);
    let mut builder = Builder::before(func, root);
    if merger.is_swapped {
        number = builder.unary(Op::ByteSwap, number);
    }
    let result = builder.resize(Op::ZExt, wanted, number);
    func.replace(root, result);
}

/// The last of the sources, if all are loads through one pointer with no effect between them.
fn last_of_adjacent_loads(func: &Function, root: Value, sources: &[ByteOf]) -> Option<Value> {
    let pointer_of = |source: &ByteOf| {
        let is_plain_load = func.op(source.value) == Op::Load && !func.has_effect(source.value);
        if is_plain_load { Some(func.operand(source.value, 0)) } else { None }
    };
    let pointer = pointer_of(&sources[0])?;
    if sources.iter().any(|source| pointer_of(source) != Some(pointer)) {
        return None;
    }

    let mut last = None;
    let mut unseen = sources.len();
    for value in successors(func.previous(root), |&value| func.previous(value)).take(MERGED_LOAD_DISTANCE) {
        let supplied = sources.iter().filter(|source| source.value == value).count();
        if supplied > 0 && last.is_none() {
            last = Some(value);
        }
        unseen -= supplied;
        if unseen == 0 {
            return last;
        }
        if last.is_some() && func.op(value).class() == Class::Effect {
            break;
        }
    }
    None
}
