//! Loop idiom recognition: replaces a loop that only fills an array, or only copies one to another, by a block
//! operation.
//!
//! ```text
//!     jump head(0)
//! head(%i):                                    %count = umax %n, 1
//!     %place = ptr_add %p, %i        =>        mem_set %p, 0, %count
//!     store %place, i8 0                       jump done
//!     %next = add %i, 1
//!     %more = ult %next, %n
//!     br %more, head(%next), done
//! ```

use super::dependence::{Dependence, StridedAccess};
use super::evolution::{Evolution, Iterations};
use super::nest::{Nest, SingleBlockLoop};
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::IDIOM_BODY_INSTRUCTIONS;
use weft_ir::{Access, Builder, Edge, Function, FunctionFlags, Op, Type, Value};

/// What is stored.
enum Source {
    /// A constant whose bytes are all this one.
    Byte(u8),
    /// An `i8` from outside the loop.
    Variable(Value),
    /// What the same iteration loads, with the operation that copies it rightly.
    Array { load: StridedAccess, copy: Op },
}

struct Idiom {
    entry: Edge,
    body: SingleBlockLoop,
    store: StridedAccess,
    source: Source,
    iterations: Iterations,
}

pub fn replace_idioms(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.flags.intersects(FunctionFlags::NO_LIBRARY_IDIOMS | FunctionFlags::NON_CALL_EXCEPTIONS)
        // The library's functions use vector registers.
        || func.code_options.avoids_vectors()
        || !SingleBlockLoop::all(func).any(|body| only_store(func, body).is_some())
        || cx.symbols[func.symbol].implements_block_operation()
    {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut idioms = Vec::new();
    for of in nest.innermost() {
        if let Some(idiom) = recognise(&Evolution { func, nest: &nest, of }, cx)
            && cx.spend("loops made block operations")
        {
            idioms.push(idiom);
        }
    }
    if idioms.is_empty() {
        return Changed::Nothing;
    }

    for idiom in &idioms {
        replace(func, idiom);
    }
    func.remove_unreachable_blocks();
    Changed::Graph
}

/// The store of a small loop that has no other effect.
fn only_store(func: &Function, body: SingleBlockLoop) -> Option<Value> {
    let mut effects = func.instructions(body.block).take(IDIOM_BODY_INSTRUCTIONS).filter(|&it| func.has_effect(it));
    let store = effects.next().filter(|&first| func.op(first) == Op::Store && !func.access(first).volatile)?;
    if effects.next() == func.last(body.block) { Some(store) } else { None }
}

/// An access that goes upward through an array, and leaves no bit out.
fn rising(evolution: &Evolution<'_>, instruction: Value) -> Option<StridedAccess> {
    let access = StridedAccess::of(evolution, instruction)?;
    let fills_its_bytes = access.ty.bits() == 8 * access.ty.bytes();
    if fills_its_bytes && access.stride == access.size() { Some(access) } else { None }
}

fn recognise(evolution: &Evolution<'_>, cx: &Context<'_>) -> Option<Idiom> {
    let Evolution { func, nest, of } = *evolution;
    let body = SingleBlockLoop::of(func, nest.loops.header(of)).filter(|_| nest.loops.blocks(of).len() == 1)?;
    let store = rising(evolution, only_store(func, body)?)?;
    let iterations = evolution.iterations()?;
    let source = source_of(evolution, cx, &store)?;
    if !body.is_closed(func, &cx.analyses.use_counts(func)) {
        return None;
    }
    Some(Idiom { entry: nest.entry(of), body, store, source, iterations })
}

fn source_of(evolution: &Evolution<'_>, cx: &Context<'_>, store: &StridedAccess) -> Option<Source> {
    let func = evolution.func;
    let stored = func.operand(store.instruction, 1);
    if let Some(bits) = func.as_splat_bits(stored) {
        let bytes = &bits.to_le_bytes()[..store.ty.lane().bytes() as usize];
        return if bytes.iter().all(|&byte| byte == bytes[0]) { Some(Source::Byte(bytes[0])) } else { None };
    }
    if evolution.is_invariant(stored) {
        return if store.ty == Type::I8 { Some(Source::Variable(stored)) } else { None };
    }
    if func.op(stored) != Op::Load {
        return None;
    }

    let load = rising(evolution, stored)?;
    match load.dependence(store, func, &cx.analyses.aliases(func)) {
        Dependence::None => Some(Source::Array { load, copy: Op::MemCopy }),
        Dependence::ReuseOnly => Some(Source::Array { load, copy: Op::MemMove }),
        Dependence::Distance(_) | Dependence::Unknown => None,
    }
}

fn replace(func: &mut Function, idiom: &Idiom) {
    let location = func.location(idiom.store.instruction);
    let preheader_end = func.end_of(func.source(idiom.entry));
    let mut builder = Builder { location, ..Builder::before(func, preheader_end) };

    let count = idiom.iterations.emit(&mut builder);
    let length = builder.with_immediate(Op::Mul, count, idiom.store.size());
    let destination = idiom.store.address.emit_start(&mut builder);
    let (op, source) = match &idiom.source {
        Source::Byte(byte) => (Op::MemSet, builder.constant(Type::I8, (*byte).into())),
        Source::Variable(byte) => (Op::MemSet, *byte),
        Source::Array { load, copy } => (*copy, load.address.emit_start(&mut builder)),
    };
    builder.block_operation(op, destination, source, length, Access::PLAIN);
    idiom.body.skip(func, idiom.entry);
}
