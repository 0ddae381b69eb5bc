//! Adjacent stores of constants, or of the bytes of one number.
//!
//! A group is a row of stores through one pointer with no other use of memory between them. The merged
//! store stands where the group's last one stood.

use super::bytes::{Run, as_run, is_word, trace};
use crate::context::Context;
use crate::limits::memory::{MERGED_STORE_GROUP, MERGED_STORE_SIZES};
use crate::memory::{Base, Based};
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, Class, Function, FunctionFlags, Op, Type, Value};

#[derive(Clone, Copy)]
struct Member {
    store: Value,
    base: Base,
    offset: i64,
    size: i64,
}

/// What one wide store writes.
enum Merged {
    Constant(u128),
    /// A run of this number's bytes.
    Bytes(Value, Run),
}

pub fn merge_stores(func: &mut Function, cx: &mut Context<'_>) {
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return;
    }
    let blocks: Vec<Block> = func.blocks().collect();
    let mut group: Vec<Member> = Vec::new();
    for block in blocks {
        let mut next = func.first(block);
        while let Some(value) = next {
            next = func.next(value);
            if !matches!(func.op(value).class(), Class::Read | Class::Effect | Class::Terminator) {
                continue;
            }

            // A terminator is no member, so each block ends its last group.
            let member = as_member(func, value);
            let continues_group = member.zip(group.first()).is_some_and(|(member, first)| member.base == first.base);
            if !continues_group || group.len() == MERGED_STORE_GROUP {
                if group.len() > 1 {
                    merge_and_tell(func, cx, &mut group, value);
                }
                group.clear();
            }
            group.extend(member);
        }
    }
}

#[inline]
fn as_member(func: &Function, store: Value) -> Option<Member> {
    if func.op(store) != Op::Store {
        return None;
    }
    let Based { base, offset } = Based::of(func, store)?;
    Some(Member { store, base, offset, size: func.ty(func.operand(store, 1)).bytes().into() })
}

/// Merges, and tells debuggers that the group's stores are not all made until `next` runs.
fn merge_and_tell(func: &mut Function, cx: &mut Context<'_>, group: &mut [Member], next: Value) {
    let before_group = func.previous(group[0].store);
    let symbol = if let Base::Symbol(symbol) = group[0].base { Some(symbol) } else { None };
    if !merge_group(func, cx, group) || !func.is_for_debugger() {
        return;
    }

    let mut cursor = func.previous(next);
    while cursor != before_group
        && let Some(value) = cursor
    {
        func.let_memory_lag(value, symbol);
        cursor = func.previous(value);
    }
}

/// Returns whether any were merged.
fn merge_group(func: &mut Function, cx: &mut Context<'_>, group: &mut [Member]) -> bool {
    // The wide stores go after the last member, and use its pointer.
    let last = group[group.len() - 1];
    let pointer = func.operand(last.store, 0);
    let pointer_offset = last.offset - i64::from(func.offset(last.store));
    let after = func.next(last.store).expect("a terminator follows");

    group.sort_by_key(|member| member.offset);
    if group.windows(2).any(|pair| pair[0].offset + pair[0].size > pair[1].offset) {
        return false;
    }

    let mut rest = &group[..];
    let mut has_merged = false;
    while let [first, ..] = rest {
        let Ok(offset) = i32::try_from(first.offset - pointer_offset) else { break };
        let Some((run, merged)) = widest_run(func, rest).filter(|_| cx.spend("merged stores")) else {
            rest = &rest[1..];
            continue;
        };

        let mut builder = Builder { location: func.location(first.store), ..Builder::before(func, after) };
        let value = build(&mut builder, merged, run.iter().map(|member| member.size).sum());
        builder.store(pointer, offset, value, Access::PLAIN);
        for member in run {
            func.remove(member.store);
        }
        rest = &rest[run.len()..];
        has_merged = true;
    }
    has_merged
}

/// The most of the first members that one store can stand for.
fn widest_run<'a>(func: &Function, members: &'a [Member]) -> Option<(&'a [Member], Merged)> {
    MERGED_STORE_SIZES.into_iter().find_map(|size| {
        let run = exact_run(members, size)?;
        let merged = as_constant(func, run, size).or_else(|| as_bytes_of_number(func, run))?;
        Some((run, merged))
    })
}

/// The first members, if two or more of them fill exactly `size` bytes.
fn exact_run(members: &[Member], size: i64) -> Option<&[Member]> {
    let end = members[0].offset + size;
    let count = members.iter().take_while(|member| member.offset < end).count();
    let run = &members[..count];

    let last = run[count - 1];
    let covered: i64 = run.iter().map(|member| member.size).sum();
    (count > 1 && covered == size && last.offset + last.size == end).then_some(run)
}

fn as_constant(func: &Function, run: &[Member], size: i64) -> Option<Merged> {
    let mut bits = 0;
    for member in run {
        bits |= func.as_bits(func.operand(member.store, 1))? << ((member.offset - run[0].offset) * 8);
    }
    // Sixteen bytes are a vector, and any but zero would have to be loaded from memory.
    let is_cheap = size < 16 || bits == 0 && !func.code_options.avoids_vectors();
    if is_cheap { Some(Merged::Constant(bits)) } else { None }
}

fn as_bytes_of_number(func: &Function, run: &[Member]) -> Option<Merged> {
    let mut number = None;
    let mut places: SmallVec<[i64; 8]> = SmallVec::new();
    for member in run {
        let stored = func.operand(member.store, 1);
        if func.op(stored) != Op::Trunc || !is_word(func, stored) {
            return None;
        }
        for &byte in &trace(func, stored)[..member.size as usize] {
            let byte = byte?;
            if *number.get_or_insert(byte.value) != byte.value {
                return None;
            }
            places.push(byte.index.into());
        }
    }
    Some(Merged::Bytes(number?, as_run(&places)?))
}

fn build(builder: &mut Builder<'_>, merged: Merged, size: i64) -> Value {
    match merged {
        Merged::Constant(_) if size == 16 => builder.zero(Type::I64X2),
        Merged::Constant(bits) => builder.constant(Type::int(size as u32 * 8), bits),
        Merged::Bytes(number, run) => {
            let shifted = builder.with_immediate(Op::LShr, number, run.lowest * 8);
            let part = builder.resize(Op::ZExt, Type::int(size as u32 * 8), shifted);
            if run.is_swapped { builder.unary(Op::ByteSwap, part) } else { part }
        }
    }
}
