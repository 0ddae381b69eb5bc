//! Rewriting floats as the integers that hold their bits.
//!
//! ```text
//! %x = load.f80 %from          %low = load.i64 %from
//! store %to, %x          =>    %high = load.i16 %from[8]
//!                              store %to, %low
//!                              store %to[8], %high
//! ```

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use weft_ir::{Access, AliasTag, Block, Builder, Function, Op, Type, Value};

use super::webs::{Webs, is_movable, is_plain};
use crate::legalize::helpers::{scratch, spill};
use crate::options::FpMoves;

/// Where the upper piece of an `f80` lies in it.
const HIGH_OFFSET: i32 = 8;

#[derive(Clone, Copy)]
struct Pieces {
    /// The only piece, or the lower.
    low: Value,
    /// Only for an `f80`.
    high: Option<Value>,
}

impl Pieces {
    /// Asks `make` for each piece of a float, with its type and its offset.
    fn new(ty: Type, mut make: impl FnMut(Type, i32) -> Value) -> Pieces {
        let low = make(Type::int(ty.bits().min(64)), 0);
        let high = if ty == Type::F80 { Some(make(Type::I16, HIGH_OFFSET)) } else { None };
        Pieces { low, high }
    }

    fn with_offsets(self) -> impl Iterator<Item = (Value, i32)> {
        [self.low].into_iter().chain(self.high).zip([0, HIGH_OFFSET])
    }
}

struct Rewriter<'a> {
    func: &'a mut Function,
    webs: &'a Webs,
    moves: FpMoves,
    pieces: SecondaryMap<Value, Option<Pieces>>,
    /// Where arguments wait for their call; all calls share them.
    argument_places: Vec<Value>,
}

pub(super) fn rewrite(func: &mut Function, webs: &Webs, moves: FpMoves) {
    let blocks: Vec<Block> = func.blocks().collect();
    let mut rewriter = Rewriter { func, webs, moves, pieces: SecondaryMap::new(), argument_places: Vec::new() };
    let joins = rewriter.split_parameters(&blocks[1..]);
    for block in blocks {
        rewriter.visit(block);
    }
    for block in joins {
        func.retain_parameters(block, |parameter| !webs.is_in_integers(parameter));
    }
}

impl Rewriter<'_> {
    /// Gives the blocks that had any to split.
    fn split_parameters(&mut self, blocks: &[Block]) -> Vec<Block> {
        let mut split: Vec<(Block, Value)> = Vec::new();
        for &block in blocks {
            let parameters = self.func.parameters(block).iter();
            split.extend(parameters.filter(|&&it| self.webs.is_in_integers(it)).map(|&parameter| (block, parameter)));
        }

        for &(block, parameter) in &split {
            let ty = self.func.ty(parameter);
            self.pieces[parameter] = Some(Pieces::new(ty, |piece, _| self.func.add_parameter(block, piece)));
        }
        for &(block, parameter) in &split {
            for edge in self.func.incoming(block).to_vec() {
                for (piece, _) in self.pieces_of(self.func.argument_for(edge, parameter)).with_offsets() {
                    self.func.push_argument(edge, piece);
                }
            }
        }

        let mut joins: Vec<Block> = split.into_iter().map(|(block, _)| block).collect();
        joins.dedup();
        joins
    }

    fn visit(&mut self, block: Block) {
        let mut cursor = self.func.first(block);
        while let Some(value) = cursor {
            cursor = self.func.next(value);
            match self.func.op(value) {
                Op::Store if is_plain(self.func, value) && self.is_stored_in_pieces(self.func.operand(value, 1)) => {
                    self.store_in_pieces(value);
                }
                Op::Call => self.pass_in_pieces(value),
                _ => {}
            }
        }
    }

    /// A load that is computed with as well is made twice, once for each bank, if that spares the x87 or is asked for.
    fn is_stored_in_pieces(&self, value: Value) -> bool {
        let func = &*self.func;
        let ty = self.func.ty(value);
        let is_load = is_movable(ty) && func.op(value) == Op::Load && is_plain(func, value);
        self.has_pieces(value) || is_load && (ty == Type::F80 || self.moves != FpMoves::Auto)
    }

    /// Selection copies the function's own arguments straight from where they arrived.
    fn has_pieces(&self, value: Value) -> bool {
        let is_argument = self.func.op(value) == Op::Param && self.func.block_of(value) == Some(self.func.entry());
        self.webs.is_in_integers(value) && !is_argument
    }

    fn store_in_pieces(&mut self, store: Value) {
        let (pointer, stored) = self.func.operand_pair(store);
        let is_adjacent =
            self.func.previous(store) == Some(stored) && self.webs.of(stored).is_some_and(|web| web.uses.len() == 1);
        // Places of one type coincide or are disjoint, unless the program has waived the type rules.
        let is_typed = |access| self.func.access(access).tag != AliasTag::ANY;
        let interleaves = self.moves.assumes_no_overlap() && is_adjacent && is_typed(store) && is_typed(stored);

        let Pieces { low, high } = self.pieces_of(stored);
        let offset = self.func.offset(store);
        let mut builder = Builder::before(self.func, store);
        builder.store(pointer, offset, low, Access::PLAIN);
        if let Some(high) = high {
            if interleaves {
                builder.func.move_to(high, builder.position);
            }
            builder.store(pointer, offset + HIGH_OFFSET, high, Access::PLAIN);
        }
        self.func.remove(store);
    }

    /// Selection copies an `f80` argument without the x87 if nothing has written memory since it was loaded.
    fn pass_in_pieces(&mut self, call: Value) {
        let func = &*self.func;
        let moved: SmallVec<[(usize, Value); 4]> =
            func.operands(call).enumerate().filter(|&(_, operand)| self.has_pieces(operand)).collect();
        let earlier = std::iter::successors(func.previous(call), |&value| func.previous(value));
        let fresh = earlier.take_while(|&value| !func.has_effect(value)).filter(|&value| self.has_pieces(value));
        let is_moved = |&load: &Value| moved.iter().any(|&(_, argument)| argument == load);
        if moved.is_empty() || fresh.filter(is_moved).count() == moved.len() {
            return;
        }

        for (rank, &(_, argument)) in moved.iter().enumerate() {
            let pieces = self.pieces_of(argument);
            let mut builder = Builder::before(self.func, call);
            if rank == self.argument_places.len() {
                self.argument_places.push(scratch(&mut builder));
            }
            for (piece, offset) in pieces.with_offsets() {
                builder.store(self.argument_places[rank], offset, piece, Access::PLAIN);
            }
        }
        for (&(index, _), &place) in moved.iter().zip(&self.argument_places) {
            let loaded = Builder::before(self.func, call).load(Type::F80, place, 0, Access::PLAIN);
            self.func.set_operand(call, index, loaded);
        }
    }

    /// Of a load, a constant or an `f80` argument of the function; other parameters have theirs already.
    fn pieces_of(&mut self, value: Value) -> Pieces {
        if let Some(known) = self.pieces[value] {
            return known;
        }
        let ty = self.func.ty(value);
        let func = &mut *self.func;
        let (mut builder, source, offset) = match func.op(value) {
            Op::Load => {
                let source = func.operand(value, 0);
                let offset = func.offset(value);
                (Builder::before(func, value), source, offset)
            }
            Op::Param => {
                let mut builder = Builder::before(func, func.first(func.entry()).expect("a finished block"));
                let source = spill(&mut builder, value);
                (builder, source, 0)
            }
            _ => {
                let bits = func.as_bits(value).unwrap_or(0);
                return Pieces::new(ty, |piece, offset| func.constant(piece, bits >> (8 * offset)));
            }
        };
        let pieces = Pieces::new(ty, |piece, within| builder.load(piece, source, offset + within, Access::PLAIN));
        self.pieces[value] = Some(pieces);
        pieces
    }
}
