//! The address of a local variable that outlives it: returned, left in memory, or used after the variable's block.
//!
//! Lowering numbers instructions in the order of the source. So whatever has a higher number than the end of a block
//! is outside that block, by whichever way control gets there.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;
use weft_ir::{Block, Definition, Function, Loc, Op, Slot, Type, Value};
use weft_pp::Warning;

use super::origins::{Origin, find_origin, root_of};
use super::uses::{Use, UseKind, find_uses};
use crate::draft::Draft;
use crate::finding::{Finding, Wanted};
use crate::limits;
use crate::objects::introduce;
use crate::source::{Source, base_of};
use crate::study::Study;
use crate::witness::Rigour;

/// The level of `-Wdangling-pointer=` from which a use on some paths only is reported.
const CONDITIONAL_USES: u8 = 2;

/// Where the original lets the address of a local variable go, in ways that are worth a copy.
#[derive(Default)]
pub struct Exposures {
    may_return_one: bool,
    /// The stores of one to memory that is not the function's own.
    stores: Vec<Value>,
    /// The variables of inner blocks whose addresses go to pointers that are read after those blocks.
    outlived: Vec<Outlived>,
}

#[derive(Clone, Copy)]
struct Outlived {
    store: Value,
    address: Value,
    slot: Slot,
    end: u32,
}

/// The same, with probes that keep those variables in memory in the copy.
pub struct MarkedExposures(Exposures);

fn is_on_stack(func: &Function, root: Value) -> bool {
    matches!(func.op(root), Op::SlotAddress | Op::Alloca)
}

/// The address on the stack that a value of the original visibly is, or that one arm of a `?:` is.
fn stack_address(func: &Function, value: Value) -> Option<Value> {
    let base = base_of(func, value);
    let on_stack = |value| Some(base_of(func, value)).filter(|&base| is_on_stack(func, base));
    match func.op(base) {
        Op::Param => func.incoming(func.block_of(base)?).iter().find_map(|&it| on_stack(func.argument_for(it, base))),
        Op::Select => func.operands(base).find_map(on_stack),
        // Such as `strcpy`, which returns its first argument.
        Op::Call => func.operands(base).nth(1).and_then(on_stack),
        _ => on_stack(base),
    }
}

impl Exposures {
    /// Cost: one walk.
    pub fn find(source: Source<'_>, wanted: &Wanted<'_>) -> Exposures {
        let func = source.func;
        let mut exposures = Exposures::default();
        let mut kept = Vec::new();
        // By slot: the number of the last instruction that reads a pointer from it.
        let mut last_reads = vec![0; func.slots.len()];
        let mut returns_variable = false;

        for value in func.all_instructions() {
            match func.op(value) {
                Op::Load if func.ty(value) == Type::PTR => {
                    if let Some((slot, _)) = func.as_slot_address(func.operand(value, 0)) {
                        last_reads[slot.index()] = last_reads[slot.index()].max(value.as_u32());
                    }
                }
                Op::Store if func.ty(func.operand(value, 1)) == Type::PTR => {
                    let Some(address) = stack_address(func, func.operand(value, 1)) else { continue };
                    match func.as_slot_address(base_of(func, func.operand(value, 0))) {
                        Some((pointer, _)) => kept.push((value, address, pointer)),
                        None => exposures.stores.push(value),
                    }
                }
                Op::Return => {
                    for result in func.operands(value).filter(|&it| func.ty(it) == Type::PTR) {
                        exposures.may_return_one |= stack_address(func, result).is_some() || is_label(source, result);
                        returns_variable |= !func.is_constant(result);
                    }
                }
                _ => {}
            }
        }

        exposures.may_return_one |= returns_variable && !kept.is_empty();
        exposures.may_return_one &= wanted.has(Warning::ReturnLocalAddr);
        if !wanted.has(Warning::DanglingPointer) {
            return Exposures { may_return_one: exposures.may_return_one, ..Exposures::default() };
        }

        exposures.stores.retain(|&store| stays_until_return(func, store));
        if !kept.is_empty() {
            let ends: FxHashMap<Slot, u32> =
                source.outline.variables.iter().filter_map(|it| Some((it.slot, it.scope_end?))).collect();
            for (store, address, pointer) in kept {
                if let Some((slot, _)) = func.as_slot_address(address)
                    && let Some(&end) = ends.get(&slot).filter(|&&end| last_reads[pointer.index()] >= end)
                {
                    exposures.outlived.push(Outlived { store, address, slot, end });
                }
            }
        }
        exposures
    }

    pub fn is_empty(&self) -> bool {
        !self.may_return_one && self.stores.is_empty() && self.outlived.is_empty()
    }

    pub fn mark(self, draft: &mut Draft) -> MarkedExposures {
        for outlived in &self.outlived {
            draft.probe(outlived.store, outlived.address);
        }
        MarkedExposures(self)
    }
}

fn is_label(source: Source<'_>, value: Value) -> bool {
    source.func.as_address(value).is_some_and(|(symbol, _)| source.symbols[symbol].definition == Definition::Label)
}

/// Whether the function returns after a store, and does nothing before that could use the pointer or replace it.
fn stays_until_return(func: &Function, store: Value) -> bool {
    let mut returns = false;
    let mut seen: EntitySet<Block> = EntitySet::new();
    let mut pending = Vec::from_iter(func.next(store));
    for _ in 0..limits::MENDER_INSTRUCTIONS {
        let Some(value) = pending.pop() else { return returns };
        let is_own = |pointer| func.op(base_of(func, pointer)) == Op::SlotAddress;
        match func.op(value) {
            Op::Call | Op::Asm | Op::MemCopy | Op::MemMove | Op::MemSet => return false,
            Op::Store if func.ty(func.operand(value, 1)) == Type::PTR && !is_own(func.operand(value, 0)) => {
                let is_beside = func.offset(value) != func.offset(store);
                if !is_beside {
                    return false;
                }
            }
            Op::Return => returns = true,
            _ => {}
        }

        pending.extend(func.next(value));
        if let Some(block) = func.block_of(value).filter(|_| func.next(value).is_none()) {
            let targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
            pending.extend(targets.filter(|&it| seen.insert(it)).filter_map(|it| func.first(it)));
        }
    }
    false
}

impl MarkedExposures {
    pub fn judge(&self, study: &mut Study<'_>, wanted: &Wanted<'_>) -> Vec<Finding> {
        let MarkedExposures(exposures) = self;
        let mut findings = Vec::new();
        if exposures.may_return_one {
            let func = study.func;
            let ends = study.dominators.order().iter().map(|&block| func.end_of(block));
            findings.extend(ends.filter(|&end| func.op(end) == Op::Return).filter_map(|end| returned(study, end)));
        }
        findings.extend(exposures.stores.iter().filter_map(|&store| stored(study, store)));
        if !exposures.outlived.is_empty() {
            findings.extend(dangling(study, &exposures.outlived, wanted.level(Warning::DanglingPointer)));
        }
        findings
    }
}

/// The words for the object, and the notes on it and on the way there.
fn describe(study: &Study<'_>, origin: Origin) -> (String, Vec<(Loc, String)>) {
    let (object, declaration) = introduce(study.source, study.func, origin.object);
    let object = match study.func.op(origin.object) {
        Op::SlotAddress if declaration.is_some() => format!("local variable {object}"),
        Op::SlotAddress => "an unnamed local object".into(),
        Op::Alloca => "memory on its stack".into(),
        _ => return ("a label".into(), Vec::new()),
    };
    (object, declaration.into_iter().chain(origin.conditions.into_iter().flatten()).collect())
}

fn returned(study: &mut Study<'_>, end: Value) -> Option<Finding> {
    let func = study.func;
    let block = study.block_of(end)?;
    let source = Source { func, ..study.source };
    let is_local = |root| is_on_stack(func, root) || is_label(source, root);
    let mut results = func.operands(end).filter(|&result| func.ty(result) == Type::PTR);
    let origin = results.find_map(|result| find_origin(study, result, block, Rigour::Usual, &is_local))?;

    let verb = if origin.conditions.is_some() { "may return" } else { "returns" };
    let (object, notes) = describe(study, origin);
    let message = format!("function {verb} address of {object}");
    Some(Finding { warning: Warning::ReturnLocalAddr, location: study.location(end), message, notes })
}

fn stored(study: &mut Study<'_>, store: Value) -> Option<Finding> {
    let func = study.func;
    let block = study.block_of(store)?;
    let (target, value) = func.operand_pair(store);
    let target = base_of(func, target);
    let is_parameter = func.op(target) == Op::Param && func.block_of(target) == Some(func.entry());
    if func.op(target) != Op::Address && !is_parameter || func.access(store).volatile {
        return None;
    }

    let origin = find_origin(study, value, block, Rigour::Strict, &|root| func.op(root) == Op::SlotAddress)?;
    let (object, notes) = describe(study, origin);
    let place = study.source.name_of(store).map_or("memory".into(), |name| format!("'{name}'"));
    let message = format!("storing the address of {object} in {place}, which outlives it");
    Some(Finding { warning: Warning::DanglingPointer, location: study.location(store), message, notes })
}

fn dangling(study: &mut Study<'_>, outlived: &[Outlived], level: u8) -> Vec<Finding> {
    let func = study.func;
    let source = study.source;
    let ends: FxHashMap<Slot, u32> = outlived.iter().map(|it| (it.slot, it.end)).collect();
    let slot_of = |root| func.as_slot_address(root).map(|(slot, _)| slot);
    let is_outlived = |pointer| slot_of(root_of(study, pointer)).is_some_and(|slot| ends.contains_key(&slot));
    let uses = find_uses(study, |base| is_outlived(base) || study.alternatives(base).into_iter().any(is_outlived));

    let mut findings = Vec::new();
    for Use { instruction, block, pointer, original, kind } in uses {
        // A cleanup is given the variable's own address, wherever its call is lowered.
        let read = base_of(source.func, original);
        if kind != UseKind::Access || source.func.is_constant(read) || study.spend(limits::SOLVER_STEP).is_none() {
            continue;
        }
        let has_ended =
            |root| slot_of(root).and_then(|it| ends.get(&it)).is_some_and(|&end| instruction.as_u32() >= end);
        let Some(origin) = find_origin(study, pointer, block, Rigour::Usual, &has_ended) else { continue };
        if origin.conditions.is_some() && level < CONDITIONAL_USES {
            continue;
        }

        let verb = if origin.conditions.is_some() { "may be" } else { "is" };
        let (object, notes) = describe(study, origin);
        let message =
            format!("dangling pointer{} to {object} {verb} used after its block has ended", source.quoted(read));
        findings.push(Finding {
            warning: Warning::DanglingPointer,
            location: source.location(instruction),
            message,
            notes,
        });
    }
    findings.truncate(limits::FINDINGS);
    findings
}
