//! Replaces a loop that only fills an array, or only copies one to another, by a block operation.

use super::linear::Linear;
use super::nest::{Nest, is_closed, loops_on_itself, skip};
use super::rounds::Rounds;
use super::stream::Stream;
use crate::changed::Changed;
use crate::context::Context;
use crate::memory::Place;
use weft_ir::{Access, Block, Builder, Edge, Function, FunctionFlags, Op, Type, Value};

const LARGEST_BODY: usize = 16;

enum Source {
    Byte(u8),
    /// An `i8` from outside the loop.
    Variable(Value),
    Stream(Value, Stream),
}

struct Idiom {
    entry: Edge,
    exit: Edge,
    store: Value,
    destination: Stream,
    source: Source,
    rounds: Rounds,
}

pub fn replace_idioms(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let forbidden = FunctionFlags::NO_LIBRARY_IDIOMS | FunctionFlags::NON_CALL_EXCEPTIONS;
    let own = &cx.symbols[func.symbol];
    let is_the_library = own.implements_block_operation();
    let has_tight_loop = func.blocks().any(|block| only_store(func, block).is_some());
    if func.flags.intersects(forbidden) || is_the_library || !has_tight_loop {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let mut idioms: Vec<Idiom> =
        nest.inner_first().filter_map(|of| recognise(&Linear { func, nest: &nest, of })).collect();
    if idioms.is_empty() {
        return Changed::Nothing;
    }
    let (aliases, uses) = (cx.analyses.aliases(func), cx.analyses.use_counts(func));
    idioms.retain(|idiom| {
        let anywhere = |access| Place { size: None, ..aliases.place(func, access) };
        let overlaps =
            matches!(idiom.source, Source::Stream(load, _) if aliases.overlap(&anywhere(load), &anywhere(idiom.store)));
        !overlaps && is_closed(func, &uses, idiom.exit) && cx.spend("loops made block operations")
    });
    // Where only their types keep the arrays apart, the stores may reuse the memory that the loads have left behind.
    let may_reuse = |idiom: &Idiom| {
        let bytes = |access| Place { size: None, ..aliases.place(func, access).untyped() };
        matches!(idiom.source, Source::Stream(load, _) if aliases.overlap(&bytes(load), &bytes(idiom.store)))
    };
    let copies: Vec<Op> = idioms.iter().map(|idiom| if may_reuse(idiom) { Op::MemMove } else { Op::MemCopy }).collect();
    idioms.iter().zip(copies).for_each(|(idiom, copy)| replace(func, idiom, copy));
    Changed::Graph.only_if(func.remove_unreachable_blocks())
}

/// The store of a small block that loops on itself and has no other effect.
fn only_store(func: &Function, block: Block) -> Option<Value> {
    loops_on_itself(func, block).then_some(())?;
    let mut effects = func.instructions(block).take(LARGEST_BODY).filter(|&value| func.has_effect(value));
    let store = effects.next().filter(|&first| func.op(first) == Op::Store && !func.access(first).volatile)?;
    (effects.next() == func.last(block)).then_some(store)
}

fn recognise(linear: &Linear<'_>) -> Option<Idiom> {
    let (func, block) = (linear.func, linear.nest.loops.header(linear.of));
    let store = only_store(func, block)?;
    let (stored, exit) = (func.operand(store, 1), linear.nest.exits(func, linear.of).next()?);
    let size = func.ty(stored).bytes();
    (func.ty(stored).bits() == 8 * size && linear.nest.loops.blocks(linear.of).len() == 1).then_some(())?;
    let rising = |access| Stream::of(linear, access).filter(|stream| stream.stride == i64::from(size));
    let source = if let Some(bits) = func.as_bits(stored) {
        let bytes = &bits.to_le_bytes()[..size as usize];
        bytes.iter().all(|&byte| byte == bytes[0]).then_some(Source::Byte(bytes[0]))?
    } else if linear.is_invariant(stored) {
        (func.ty(stored) == Type::I8).then_some(Source::Variable(stored))?
    } else {
        (func.op(stored) == Op::Load).then_some(())?;
        Source::Stream(stored, rising(stored)?)
    };
    let (destination, rounds) = (rising(store)?, Rounds::of(linear)?);
    Some(Idiom { entry: linear.nest.entry(linear.of), exit, store, destination, source, rounds })
}

/// `copy` is the operation for a loop that copies.
fn replace(func: &mut Function, idiom: &Idiom, copy: Op) {
    let (size, location) = (func.ty(func.operand(idiom.store, 1)).bytes(), func.location(idiom.store));
    let mut builder = Builder { location, ..Builder::before(func, func.end_of(func.source(idiom.entry))) };
    let rounds = idiom.rounds.emit(&mut builder);
    let length = builder.with_immediate(Op::Mul, rounds, size.into());
    let destination = idiom.destination.emit_start(&mut builder);
    let (op, source) = match &idiom.source {
        Source::Byte(byte) => (Op::MemSet, builder.constant(Type::I8, (*byte).into())),
        Source::Variable(byte) => (Op::MemSet, *byte),
        Source::Stream(_, stream) => (copy, stream.emit_start(&mut builder)),
    };
    builder.block_operation(op, destination, source, length, Access::PLAIN);
    skip(func, idiom.entry, idiom.exit);
}
