//! Turning the pieces of slots into SSA values.

use super::bindings::{Reinterpretation, bind_reinterpretations, bind_variables};
use super::copies::cut_block_operations;
use super::pieces::Pieces;
use super::questions::forward_to_questions;
use super::survey::{SlotAccess, Survey};
use super::widen::{WholeAccess, widen};
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::scalar::{PIECES_ENDED_WITH_LIFETIME, SSA_STEPS_PER_FUNCTION, SSA_STEPS_PER_VALUE};
use crate::memory::accessed_value;
use crate::memory::marked_slot;
use crate::ssa::{Placement, Variable, Variables};
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Dominators, Function, Level, Op, Type, Value};

pub fn replace_scalars(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.slots.is_empty() {
        if let Some(origins) = &mut func.origins {
            origins.is_bound = true;
        }
        return Changed::Nothing;
    }
    let start = func.revision();
    let dominators = cx.analyses.dominators(func);
    if func.remaining_block_count() != dominators.order().len() {
        func.keep_only_reached(|block| dominators.is_reachable(block));
    }

    // The body of an `always_inline` function may count on its arguments being folded into it.
    if cx.options.level == Level::Og && !cx.symbols[func.symbol].has(Attributes::ALWAYS_INLINE) {
        forward_to_questions(func, &dominators, ssa_budget(func));
    } else {
        promote_slots(func, cx, &dominators);
    }
    Changed::between(start, func.revision())
}

fn promote_slots(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators) {
    let mut survey = Survey::new(func, dominators);
    if cut_block_operations(func, cx, &mut survey) {
        survey = Survey { pinned: survey.pinned, ..Survey::new(func, dominators) };
    }
    survey.forget_pinned();
    let has_work = !survey.accesses.is_empty() || !survey.beginnings.is_empty();
    if !has_work && !func.is_for_debugger() {
        return;
    }

    let pieces = Pieces::new(func.slots.len(), survey.accesses.iter().map(|access| access.field));
    bind_variables(func, dominators, &survey.accesses, &pieces);
    if has_work {
        let is_promoted = promote(func, cx, dominators, &survey, &pieces);
        retire_slots(func, &survey, &pieces, &is_promoted);
    }
}

/// Returns, by piece, which were promoted.
fn promote(
    func: &mut Function,
    cx: &mut Context<'_>,
    dominators: &Dominators,
    survey: &Survey,
    pieces: &Pieces,
) -> Vec<bool> {
    let mut promotion = Promotion::new(cx, pieces);
    for &access in &survey.accesses {
        promotion.list(func, access);
    }
    bind_reinterpretations(func, &promotion.reinterpretations);
    promotion.apply(func, dominators)
}

/// Drops what is left of the slots that hold nothing any more. `is_promoted` is by piece.
fn retire_slots(func: &mut Function, survey: &Survey, pieces: &Pieces, is_promoted: &[bool]) {
    let is_gone: Vec<bool> = func.slots.keys().map(|slot| pieces.of(slot).all(|piece| is_promoted[piece])).collect();
    for access in &survey.accesses {
        if access.field.ty == Type::VOID && is_gone[access.field.slot.index()] {
            func.remove(access.instruction);
        }
    }
    for &beginning in &survey.beginnings {
        if marked_slot(func, beginning).is_some_and(|slot| is_gone[slot.index()] && !survey.is_pinned(slot)) {
            func.remove(beginning);
        }
    }
    func.disown_slots(|slot| pieces.of(slot).any(|piece| is_promoted[piece]));

    // With no slots, later passes need not look for escaping addresses.
    if !is_gone.contains(&false) && !survey.pinned.contains(&true) {
        func.disown_slots(|_| true);
        func.slots.clear();
    }
}

/// A store that goes if its piece is promoted.
struct PieceStore {
    store: Value,
    piece: usize,
}

struct Promotion<'a> {
    pieces: &'a Pieces,
    /// By piece.
    chosen: Vec<Option<Variable>>,
    variables: Variables<Value>,
    stores: Vec<PieceStore>,
    /// Noted only for a debugger.
    reinterpretations: Vec<Reinterpretation>,
}

impl<'a> Promotion<'a> {
    fn new(cx: &mut Context<'_>, pieces: &'a Pieces) -> Self {
        let mut variables = Variables::default();
        let mut chosen = Vec::with_capacity(pieces.all.len());
        for piece in &pieces.all {
            chosen.push(match piece.ty {
                Some(ty) if cx.spend("promoted variables") => Some(variables.add(ty)),
                _ => None,
            });
        }
        Promotion { pieces, chosen, variables, stores: Vec::new(), reinterpretations: Vec::new() }
    }

    /// Makes the access one of its whole piece, and tells SSA construction of it.
    #[inline]
    fn list(&mut self, func: &mut Function, SlotAccess { instruction, field }: SlotAccess) {
        let block = func.block_of(instruction).expect("a surveyed instruction");
        if field.ty == Type::VOID {
            for number in self.pieces.of(field.slot).take(PIECES_ENDED_WITH_LIFETIME) {
                if let (Some(variable), Some(ty)) = (self.chosen[number], self.pieces.all[number].ty) {
                    self.variables.write(variable, block, func.undef(ty));
                }
            }
            return;
        }

        let number = self.pieces.after(field.slot, field.offset).start;
        let piece = self.pieces.all[number];
        let Some(variable) = self.chosen[number] else { return };
        let Some(ty) = piece.ty else { return };
        let whole = if ty != field.ty {
            let stored = accessed_value(func, instruction);
            let whole = widen(func, instruction, field, piece, ty);
            if let WholeAccess { load: None, store: Some(store) } = whole
                && func.is_for_debugger()
            {
                self.reinterpretations.push(Reinterpretation {
                    slot: field.slot,
                    stored,
                    kept: func.operand(store, 1),
                });
            }
            whole
        } else if func.op(instruction) == Op::Load {
            WholeAccess { load: Some(instruction), store: None }
        } else {
            WholeAccess { load: None, store: Some(instruction) }
        };

        if let Some(load) = whole.load {
            self.variables.read(variable, block, load);
        }
        if let Some(store) = whole.store {
            self.variables.write(variable, block, func.operand(store, 1));
            self.stores.push(PieceStore { store, piece: number });
        }
    }

    /// Builds SSA for the variables that it can afford. Returns, by piece, which those are.
    fn apply(self, func: &mut Function, dominators: &Dominators) -> Vec<bool> {
        let placement = Placement::new(func, dominators, self.variables, ssa_budget(func));
        let is_placed = |chosen: &Option<Variable>| chosen.is_some_and(|variable| !placement.is_refused(variable));
        let is_promoted: Vec<bool> = self.chosen.iter().map(is_placed).collect();

        placement.apply(func, |func, load, value| func.replace(load, value));
        for PieceStore { store, piece } in self.stores {
            if is_promoted[piece] {
                func.remove(store);
            }
        }
        is_promoted
    }
}

/// Arguments from earlier runs count against it, or each run would add as many again.
fn ssa_budget(func: &Function) -> usize {
    let arguments: usize = func.blocks().map(|block| func.parameters(block).len() * func.incoming(block).len()).sum();
    (SSA_STEPS_PER_VALUE * func.value_count() + SSA_STEPS_PER_FUNCTION).saturating_sub(arguments)
}
