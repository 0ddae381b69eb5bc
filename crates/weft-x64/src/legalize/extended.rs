//! Keeps plain copies of `f80` values off the x87 stack, and parameters that would not fit on it in memory.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{Access, Block, Builder, Function, Op, Type, Value};

use super::helpers::scratch;
use crate::options::FpMoves;

/// A block with more `f80` parameters than this receives them in memory.
const MOST_PARAMETERS: usize = 6;

pub(super) fn legalize(func: &mut Function, moves: FpMoves) {
    for block in func.blocks().skip(1).collect::<Vec<_>>() {
        if func.parameters(block).iter().filter(|&&parameter| func.ty(parameter) == Type::F80).count() > MOST_PARAMETERS
        {
            pass_through_memory(func, block);
        }
    }
    if moves.allows_integer_moves() {
        copy_in_pieces(func);
    }
}

fn pass_through_memory(func: &mut Function, block: Block) {
    for edge in func.incoming(block).to_vec() {
        if func.outgoing(func.source(edge)).len() > 1 {
            func.split_edge(edge);
        }
    }
    let first = func.first(block).expect("a finished block");
    for parameter in func.parameters(block).to_vec() {
        if func.ty(parameter) != Type::F80 {
            continue;
        }
        let mut builder = Builder::before(func, first);
        let place = scratch(&mut builder);
        let loaded = builder.load(Type::F80, place, 0, Access::PLAIN);
        for edge in func.incoming(block).to_vec() {
            let (argument, end) = (func.argument_for(edge, parameter), func.end_of(func.source(edge)));
            Builder::before(func, end).store(place, 0, argument, Access::PLAIN);
        }
        func.replace(parameter, loaded);
    }
    func.retain_parameters(block, |_| true);
}

/// Stores a loaded or constant value as eight bytes and two. Both are read before either is written.
fn copy_in_pieces(func: &mut Function) {
    let mut pieces: FxHashMap<Value, [Value; 2]> = FxHashMap::default();
    let is_plain = |func: &Function, access| !func.access(access).volatile && func.offset(access) < i32::MAX - 8;
    for store in (0..func.value_count()).map(Value::new) {
        if func.op(store) != Op::Store || !is_plain(func, store) {
            continue;
        }
        let (pointer, stored) = func.operand_pair(store);
        if func.ty(stored) != Type::F80 {
            continue;
        }
        let [low, high] = if let Some(bits) = func.as_bits(stored) {
            [func.constant(Type::I64, bits), func.constant(Type::I16, bits >> 64)]
        } else if func.op(stored) == Op::Load && is_plain(func, stored) {
            *pieces.entry(stored).or_insert_with(|| {
                let (source, offset) = (func.operand(stored, 0), func.offset(stored));
                let mut builder = Builder::before(func, stored);
                [(Type::I64, 0), (Type::I16, 8)].map(|(ty, at)| builder.load(ty, source, offset + at, Access::PLAIN))
            })
        } else {
            continue;
        };
        let offset = func.offset(store);
        let mut builder = Builder::before(func, store);
        builder.store(pointer, offset, low, Access::PLAIN);
        builder.store(pointer, offset + 8, high, Access::PLAIN);
        func.remove(store);
    }
}
