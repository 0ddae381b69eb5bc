//! Adjacent stores of constants, or of the bytes of one number.
//!
//! A group is a row of stores through one pointer with no other use of memory between them. The merged
//! store stands where the group's last one stood.

use super::bytes::{Byte, as_run, is_word, trace};
use crate::context::Context;
use crate::memory::split_address;
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, Class, Function, FunctionFlags, Op, Type, Value};

const LARGEST_GROUP: usize = 64;

#[derive(Clone, Copy)]
struct Member {
    store: Value,
    /// From the group's pointer.
    offset: i64,
    size: i64,
}

pub fn merge_stores(func: &mut Function, cx: &mut Context<'_>) -> bool {
    let (mut group, mut changed) = (Vec::new(), false);
    let blocks: Vec<Block> =
        func.blocks().filter(|_| !func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS)).collect();
    for block in blocks {
        let (mut next, mut base) = (func.first(block), None);
        while let Some(value) = next {
            next = func.next(value);
            if !matches!(func.op(value).class(), Class::Read | Class::Effect | Class::Terminator) {
                continue;
            }
            let member = as_member(func, value);
            if member.map(|it| it.0) != base || group.len() == LARGEST_GROUP {
                changed |= group.len() > 1 && merge_and_tell(func, cx, &mut group, value);
                group.clear();
            }
            base = member.map(|it| it.0);
            group.extend(member.map(|it| it.1));
        }
    }
    changed
}

/// With what names the pointer: the addresses within one slot or symbol are different constants.
fn as_member(func: &Function, store: Value) -> Option<((Op, u32), Member)> {
    if func.op(store) != Op::Store || func.access(store).volatile {
        return None;
    }
    let (base, offset) = split_address(func, func.operand(store, 0));
    let name = if matches!(func.op(base), Op::Address | Op::SlotAddress) { func.aux(base) } else { base.as_u32() };
    let (offset, size) =
        (i32::try_from(offset).ok()?.checked_add(func.offset(store))?, func.ty(func.operand(store, 1)).bytes());
    Some(((func.op(base), name), Member { store, offset: offset.into(), size: size.into() }))
}

/// Merges, and tells debuggers that the group's stores are not all made until `next` runs.
fn merge_and_tell(func: &mut Function, cx: &mut Context<'_>, group: &mut [Member], next: Value) -> bool {
    let (first, pointer) = (group[0].store, split_address(func, func.operand(group[0].store, 0)).0);
    let (before, symbol) = (func.previous(first), func.as_address(pointer).map(|it| it.0));
    let merged = merge_group(func, cx, group);
    let mut cursor = func.previous(next).filter(|_| merged && func.is_for_debugger());
    while let Some(value) = cursor.filter(|_| cursor != before) {
        func.let_memory_lag(value, symbol);
        cursor = func.previous(value);
    }
    merged
}

fn merge_group(func: &mut Function, cx: &mut Context<'_>, group: &mut [Member]) -> bool {
    let last = group[group.len() - 1];
    let (pointer, origin) = (func.operand(last.store, 0), last.offset - i64::from(func.offset(last.store)));
    let after = func.next(last.store).expect("a terminator follows");
    group.sort_by_key(|member| member.offset);
    if group.windows(2).any(|pair| pair[0].offset + pair[0].size > pair[1].offset) {
        return false;
    }
    let (mut rest, mut changed) = (&group[..], false);
    while let [first, ..] = rest {
        let Ok(offset) = i32::try_from(first.offset - origin) else { break };
        let mut builder = Builder { location: func.location(first.store), ..Builder::before(func, after) };
        let widest = [16, 8, 4, 2].into_iter().find_map(|size| {
            let run = exact_run(rest, size)?;
            Some((run, constant_of(&mut builder, run, size).or_else(|| number_of(&mut builder, run, size))?))
        });
        let Some((run, value)) = widest.filter(|_| cx.spend("merged stores")) else {
            rest = &rest[1..];
            continue;
        };
        builder.store(pointer, offset, value, Access::PLAIN);
        run.iter().for_each(|member| func.remove(member.store));
        (rest, changed) = (&rest[run.len()..], true);
    }
    changed
}

/// The first members, if two or more of them fill exactly `size` bytes.
fn exact_run(members: &[Member], size: i64) -> Option<&[Member]> {
    let run = &members[..members.iter().take_while(|member| member.offset < members[0].offset + size).count()];
    let last = run[run.len() - 1];
    let is_exact =
        run.iter().map(|member| member.size).sum::<i64>() == size && last.offset + last.size == run[0].offset + size;
    (run.len() > 1 && is_exact).then_some(run)
}

fn constant_of(func: &mut Function, run: &[Member], size: i64) -> Option<Value> {
    let shifted =
        |member: &Member| Some(func.as_bits(func.operand(member.store, 1))? << ((member.offset - run[0].offset) * 8));
    let bits = run.iter().map(shifted).sum::<Option<u128>>()?;
    // Any other vector would have to be loaded from memory.
    match size {
        16 if bits == 0 => Some(func.zero(Type::I64X2)),
        16 => None,
        _ => Some(func.constant(Type::int(size as u32 * 8), bits)),
    }
}

fn number_of(builder: &mut Builder<'_>, run: &[Member], size: i64) -> Option<Value> {
    let (mut source, mut places) = (None, SmallVec::<[i64; 8]>::new());
    for member in run {
        let stored =
            Some(builder.operand(member.store, 1)).filter(|&it| builder.op(it) == Op::Trunc && is_word(builder, it))?;
        for &byte in &trace(builder, stored)[..member.size as usize] {
            let Byte::Of(value, index) = byte else { return None };
            places.push((*source.get_or_insert(value) == value).then_some(index.into())?);
        }
    }
    let (lowest, is_swapped) = as_run(&places)?;
    let shifted = builder.with_immediate(Op::LShr, source?, lowest * 8);
    let number = builder.resize(Op::ZExt, Type::int(size as u32 * 8), shifted);
    Some(if is_swapped { builder.unary(Op::ByteSwap, number) } else { number })
}
