//! Floats that are only loaded, passed along and stored: which of them move through integer registers.
//!
//! An `f80` does whenever it may, as eight bytes and two: the x87's own loads and stores are several times slower.
//! For an `f32` or an `f64` both banks cost the same, so the choice is by what else the move would disturb.

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{Access, AliasTag, Block, Builder, Function, Op, Type, User, Users, Value};
use weft_mach::Goal;

use super::helpers::scratch;
use crate::options::{FpMoves, Options};

/// A block with more `f80` parameters than the x87 stack can spare receives them in memory.
const MOST_X87_PARAMETERS: usize = 6;
/// With this many floats waiting to be stored, the vector registers count as full.
const CROWDED: u32 = 12;

/// The same bits as integers: the only or the lower piece, and for an `f80` the upper.
type Pieces = (Value, Option<Value>);

#[derive(Clone, Copy, Default)]
struct Usage {
    stores: u32,
    /// Something other than a store or a block parameter takes it.
    is_computed_with: bool,
    /// For a load, how many calls there were in its block before it.
    calls_before: u32,
}

struct Mover<'a> {
    func: &'a mut Function,
    moves: FpMoves,
    usage: SecondaryMap<Value, Usage>,
    pieces: SecondaryMap<Value, Option<Pieces>>,
}

pub(super) fn legalize(func: &mut Function, options: &Options, has_extended: bool) {
    let blocks: Vec<Block> = func.blocks().collect();
    for &block in if has_extended { &blocks[1..] } else { &[] } {
        let extended = func.parameters(block).iter().filter(|&&parameter| func.ty(parameter) == Type::F80);
        if extended.count() > MOST_X87_PARAMETERS {
            pass_through_memory(func, block);
        }
    }
    let is_moved = |store| func.op(store) == Op::Store && is_candidate(func, func.operand(store, 1));
    if !options.fp_moves.allows_integer_moves() || !(0..func.value_count()).map(Value::new).any(is_moved) {
        return;
    }
    let mut usage: SecondaryMap<Value, Usage> = SecondaryMap::new();
    Users::for_each(func, |value, user| match user {
        _ if !func.ty(value).is_float() => {}
        User::Instruction(user) if func.op(user) == Op::Store => usage[value].stores += 1,
        _ => usage[value].is_computed_with = true,
    });
    let mut mover = Mover { func, moves: options.fp_moves, usage, pieces: SecondaryMap::new() };
    blocks.into_iter().for_each(|block| mover.visit(block, options.goal));
}

fn is_plain(func: &Function, access: Value) -> bool {
    !func.access(access).volatile && func.offset(access) < i32::MAX - 8
}

fn is_candidate(func: &Function, value: Value) -> bool {
    match func.ty(value) {
        Type::F32 | Type::F64 => func.op(value) == Op::Load && is_plain(func, value),
        Type::F80 => {
            matches!(func.op(value), Op::Const | Op::Param) || func.op(value) == Op::Load && is_plain(func, value)
        }
        _ => false,
    }
}

impl Mover<'_> {
    fn visit(&mut self, block: Block, goal: Goal) {
        let (mut calls, mut waiting, mut cursor) = (0, 0u32, self.func.first(block));
        while let Some(value) = cursor {
            cursor = self.func.next(value);
            match self.func.op(value) {
                Op::Call => calls += 1,
                Op::Load if self.func.ty(value).is_float() => {
                    self.usage[value].calls_before = calls;
                    waiting += u32::from(!self.usage[value].is_computed_with);
                }
                Op::Store if is_plain(self.func, value) && is_candidate(self.func, self.func.operand(value, 1)) => {
                    let stored = self.func.operand(value, 1);
                    let usage = self.usage[stored];
                    // No vector register survives a call, and integer moves are the shorter ones.
                    let crosses_call = self.func.block_of(stored) == Some(block) && usage.calls_before < calls;
                    let pays = !usage.is_computed_with && (crosses_call || waiting > CROWDED || goal == Goal::Size);
                    if self.func.ty(stored) == Type::F80 || self.moves != FpMoves::Auto || pays {
                        self.store_in_pieces(value, stored);
                    }
                    waiting = waiting.saturating_sub(1);
                }
                _ => {}
            }
        }
    }

    fn store_in_pieces(&mut self, store: Value, stored: Value) {
        let is_adjacent = self.func.previous(store) == Some(stored) && self.usage[stored].stores == 1;
        let Some((low, high)) = self.pieces_of(stored) else { return };
        // Places of one type coincide or are disjoint, unless the program has waived the type rules.
        let is_typed = |access| self.func.access(access).tag != AliasTag::ANY;
        let interleaves = self.moves.assumes_no_overlap() && is_adjacent && is_typed(store) && is_typed(stored);
        let (pointer, offset) = (self.func.operand(store, 0), self.func.offset(store));
        let mut builder = Builder::before(self.func, store);
        builder.store(pointer, offset, low, Access::PLAIN);
        if let Some(high) = high {
            if interleaves {
                builder.func.move_to(high, builder.position);
            }
            builder.store(pointer, offset + 8, high, Access::PLAIN);
        }
        self.func.remove(store);
    }

    fn pieces_of(&mut self, value: Value) -> Option<Pieces> {
        if let Some(known) = self.pieces[value] {
            return Some(known);
        }
        let func = &mut *self.func;
        let pieces = match func.op(value) {
            Op::Param => self.split_parameter(value)?,
            Op::Load => {
                let (ty, source, offset) = (func.ty(value), func.operand(value, 0), func.offset(value));
                let mut builder = Builder::before(func, value);
                let low = builder.load(Type::int(ty.bits().min(64)), source, offset, Access::PLAIN);
                (low, (ty == Type::F80).then(|| builder.load(Type::I16, source, offset + 8, Access::PLAIN)))
            }
            _ => {
                let bits = func.as_bits(value)?;
                (func.constant(Type::I64, bits), Some(func.constant(Type::I16, bits >> 64)))
            }
        };
        Some(*self.pieces[value].insert(pieces))
    }

    /// For an `f80` parameter that is only stored, and whose arguments all come from memory or are constants.
    fn split_parameter(&mut self, parameter: Value) -> Option<Pieces> {
        let (func, block) = (&*self.func, self.func.block_of(parameter)?);
        let edges = func.incoming(block).to_vec();
        let is_source = |value| func.op(value) != Op::Param && is_candidate(func, value);
        // Marked either way, so that a refusal is found once.
        let is_refused = std::mem::replace(&mut self.usage[parameter].is_computed_with, true);
        if is_refused || edges.is_empty() || !edges.iter().all(|&edge| is_source(func.argument_for(edge, parameter))) {
            return None;
        }
        for edge in edges {
            let (low, high) = self.pieces_of(self.func.argument_for(edge, parameter)).expect("a load or a constant");
            [Some(low), high].into_iter().flatten().for_each(|piece| self.func.push_argument(edge, piece));
        }
        Some((self.func.add_parameter(block, Type::I64), Some(self.func.add_parameter(block, Type::I16))))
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
