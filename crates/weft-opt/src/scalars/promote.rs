//! Turning the pieces of slots into SSA values.

use super::bindings::bind_variables;
use super::copies::cut_block_operations;
use super::pieces::{Piece, Pieces};
use super::survey::{Field, Survey};
use crate::changed::Changed;
use crate::context::Context;
use crate::ssa::{Placement, Variable, Variables};
use crate::vector_parts::{read_part, write_part};
use cranelift_entity::EntityRef;
use weft_ir::{Access, Builder, Function, Op, Type, Value};

/// What SSA construction may spend, in steps and new arguments, for each value of the function.
const STEPS_PER_VALUE: usize = 1;
const STEPS_PER_FUNCTION: usize = 1 << 15;
/// A slot of more pieces keeps its values past the end of its lifetime, which is merely less exact.
const MOST_PIECES_ENDED: usize = 32;

pub fn replace_scalars(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    bind_variables(func, cx);
    if func.slots.is_empty() {
        return Changed::Nothing;
    }
    let start = func.revision();
    let dominators = cx.analyses.dominators(func);
    if func.blocks().count() != dominators.order().len() {
        func.remove_unreachable_blocks();
    }
    let mut survey = Survey::new(func, &dominators);
    let cut = cut_block_operations(func, cx, &mut survey);
    if cut {
        survey = Survey { pinned: survey.pinned, ..Survey::new(func, &dominators) };
    }
    survey.accesses.retain(|(_, field)| !survey.pinned[field.slot.index()]);
    if survey.accesses.is_empty() {
        return Changed::between(start, func.revision());
    }
    let pieces = Pieces::new(func.slots.len(), survey.accesses.iter().map(|access| access.1));
    let mut promotion =
        Promotion { pieces: &pieces, chosen: Vec::new(), variables: Variables::default(), stores: Vec::new() };
    for piece in &pieces.all {
        promotion
            .chosen
            .push(piece.ty.filter(|_| cx.spend("promoted variables")).map(|ty| promotion.variables.add(ty)));
    }
    survey.accesses.iter().for_each(|&(access, field)| promotion.list(func, access, field));

    let Promotion { chosen, variables, stores, .. } = promotion;
    // Arguments from earlier runs count, or each run would add as many again.
    let arguments: usize = func.blocks().map(|block| func.parameters(block).len() * func.incoming(block).len()).sum();
    let budget = (STEPS_PER_VALUE * func.value_count() + STEPS_PER_FUNCTION).saturating_sub(arguments);
    let placement = Placement::new(func, &dominators, variables, budget);
    let is_promoted: Vec<bool> =
        chosen.iter().map(|variable| variable.is_some_and(|it| !placement.is_refused(it))).collect();
    placement.apply(func, |func, load, value| func.replace(load, value));
    stores.into_iter().filter(|&(_, piece)| is_promoted[piece]).for_each(|(store, _)| func.remove(store));
    let is_gone: Vec<bool> = func.slots.keys().map(|slot| pieces.of(slot).all(|piece| is_promoted[piece])).collect();
    let ends = survey.accesses.iter().filter(|(_, field)| field.ty == Type::VOID && is_gone[field.slot.index()]);
    ends.for_each(|&(end, _)| func.remove(end));
    func.disown_slots(|slot| pieces.of(slot).any(|piece| is_promoted[piece]));
    // With no slots, later passes need not look for escaping addresses.
    if !is_gone.contains(&false) && !survey.pinned.contains(&true) {
        func.slots.clear();
    }
    Changed::between(start, func.revision())
}

struct Promotion<'a> {
    pieces: &'a Pieces,
    /// By piece.
    chosen: Vec<Option<Variable>>,
    variables: Variables<Value>,
    /// With the number of the piece that each writes.
    stores: Vec<(Value, usize)>,
}

impl Promotion<'_> {
    /// Makes the access one of its whole piece, and tells SSA construction of it.
    #[inline]
    fn list(&mut self, func: &mut Function, access: Value, field: Field) {
        let block = func.block_of(access).expect("a surveyed instruction");
        if field.ty == Type::VOID {
            for number in self.pieces.of(field.slot).take(MOST_PIECES_ENDED) {
                if let (Some(variable), Some(ty)) = (self.chosen[number], self.pieces.all[number].ty) {
                    self.variables.write(variable, block, func.undef(ty));
                }
            }
            return;
        }
        let number = self.pieces.from(field.slot, field.offset).start;
        let piece = self.pieces.all[number];
        let (Some(variable), Some(ty)) = (self.chosen[number], piece.ty) else { return };
        let (load, store) = match (ty == field.ty, func.op(access) == Op::Load) {
            (true, true) => (Some(access), None),
            (true, false) => (None, Some(access)),
            (false, _) => widen(func, access, field, piece, ty),
        };
        if let Some(load) = load {
            self.variables.read(variable, block, load);
        }
        if let Some(store) = store {
            self.variables.write(variable, block, func.operand(store, 1));
            self.stores.push((store, number));
        }
    }
}

/// Replaces an access with a load of the whole piece, a store of it, or both.
fn widen(func: &mut Function, access: Value, field: Field, piece: Piece, ty: Type) -> (Option<Value>, Option<Value>) {
    let offset = field.offset - piece.offset;
    let builder = &mut Builder::before(func, access);
    let address = builder.slot_address(piece.slot, piece.offset as i64);
    if builder.op(access) == Op::Load {
        let whole = builder.load(ty, address, 0, Access::PLAIN);
        let read = if ty.is_vector() { read_part } else { read_bits };
        let part = read(builder, whole, offset, field.ty);
        func.replace(access, part);
        return (Some(whole), None);
    }

    let stored = builder.operand(access, 1);
    let old = (field.ty.bits() != ty.bits()).then(|| builder.load(ty, address, 0, Access::PLAIN));
    let new = match old {
        None => builder.reinterpret(ty, stored),
        Some(old) if ty.is_vector() => write_part(builder, old, offset, stored),
        Some(old) => write_bits(builder, old, offset, stored),
    };
    let store = builder.store(address, 0, new, Access::PLAIN);
    func.remove(access);
    (old, Some(store))
}

/// What a load of `part` would read at this offset in a scalar.
fn read_bits(builder: &mut Builder<'_>, mut whole: Value, offset: u64, part: Type) -> Value {
    if part.bits() != builder.ty(whole).bits() {
        let shifted = builder.with_immediate(Op::LShr, whole, offset as i64 * 8);
        whole = builder.convert(Op::Trunc, Type::int(part.bits()), shifted);
    }
    builder.reinterpret(part, whole)
}

/// What an integer would be after a store of the smaller `value` at this offset.
fn write_bits(builder: &mut Builder<'_>, whole: Value, offset: u64, value: Value) -> Value {
    let ty = builder.ty(whole);
    let narrow = Type::int(builder.ty(value).bits());
    let shift = offset as i64 * 8;
    let number = builder.reinterpret(narrow, value);

    let others = builder.constant(ty, !(narrow.mask() << shift));
    let kept = builder.binary(Op::And, whole, others);
    let extended = builder.convert(Op::ZExt, ty, number);
    let shifted = builder.with_immediate(Op::Shl, extended, shift);
    builder.binary(Op::Or, kept, shifted)
}
