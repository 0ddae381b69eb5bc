//! Turning the pieces of slots into SSA values.

use super::bindings::bind_variables;
use super::copies::cut_block_operations;
use super::pieces::{Piece, Pieces};
use super::survey::{Field, Survey};
use crate::changed::Changed;
use crate::context::Context;
use crate::ssa::{Placement, Variable, Variables};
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
    let (is_load, is_part) = (func.op(access) == Op::Load, field.ty.bits() != ty.bits());
    let (narrow, shift) = (Type::int(field.ty.bits()), (field.offset - piece.offset) as i64 * 8);
    let mut builder = Builder::before(func, access);
    let address = builder.slot_address(piece.slot, piece.offset as i64);
    let old = (is_load || is_part).then(|| builder.load(ty, address, 0, Access::PLAIN));
    if let Some(mut value) = old.filter(|_| is_load) {
        if is_part {
            let shifted = builder.with_immediate(Op::LShr, value, shift);
            value = builder.convert(Op::Trunc, narrow, shifted);
        }
        let value = builder.reinterpret(field.ty, value);
        func.replace(access, value);
        return (old, None);
    }
    let stored = builder.operand(access, 1);
    let mut value = builder.reinterpret(if is_part { narrow } else { ty }, stored);
    if let Some(old) = old {
        let others = builder.constant(ty, !(narrow.mask() << shift));
        let (kept, extended) = (builder.binary(Op::And, old, others), builder.convert(Op::ZExt, ty, value));
        let shifted = builder.with_immediate(Op::Shl, extended, shift);
        value = builder.binary(Op::Or, kept, shifted);
    }
    let store = builder.store(address, 0, value, Access::PLAIN);
    func.remove(access);
    (old, Some(store))
}
