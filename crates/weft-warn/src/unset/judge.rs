//! Whether a suspect is read without a value: always, or on a path that leaves no doubt.

use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::demand::{Demand, DemandKind, Reader};
use weft_ir::{Block, Edge, Op, Slot, Value};
use weft_pp::Warning;

use super::suspects::Suspect;
use crate::draft::Draft;
use crate::finding::{Finding, Wanted};
use crate::limits;
use crate::source::Source;
use crate::study::Study;
use crate::witness::{Goal, Rigour, find_witness};

/// A suspect whose declaration and accesses have marks in the copy.
pub struct Marked {
    slot: Slot,
    is_vague: bool,
    is_shared: bool,
    start: Value,
    accesses: Vec<MarkedAccess>,
}

#[derive(Clone, Copy)]
struct MarkedAccess {
    mark: Value,
    /// The original load, if it is a read.
    read: Option<Value>,
}

/// The first access to the variable in one block of the copy.
#[derive(Clone, Copy)]
struct FirstAccess {
    block: Block,
    /// The place of its mark among all marks.
    position: usize,
    read: Option<Value>,
}

impl Marked {
    pub fn new(suspect: &Suspect, draft: &mut Draft) -> Marked {
        if let Some((offset, ty)) = suspect.part {
            draft.scramble(suspect.start, suspect.slot, offset, ty);
        }
        let start = draft.mark(suspect.start);
        let accesses = suspect.accesses.iter().map(|&(access, reads)| MarkedAccess {
            mark: draft.mark(access),
            read: if reads { Some(access) } else { None },
        });
        Marked {
            slot: suspect.slot,
            is_vague: suspect.is_vague,
            is_shared: suspect.is_shared,
            start,
            accesses: accesses.collect(),
        }
    }
}

/// At most one finding for each variable. The suspects of one variable are neighbours.
pub fn judge(study: &mut Study<'_>, suspects: &[Marked], wanted: &Wanted<'_>) -> Vec<Finding> {
    if suspects.is_empty() {
        return Vec::new();
    }
    let func = study.func;
    let marks = func.blocks().flat_map(|block| func.instructions(block)).filter(|&it| func.op(it) == Op::PackLength);
    let order: FxHashMap<Value, usize> = marks.zip(0..).collect();
    let variables = suspects.chunk_by(|one, other| one.slot == other.slot);
    let findings = variables.filter_map(|parts| parts.iter().find_map(|part| judge_part(study, part, &order, wanted)));
    findings.take(limits::FINDINGS).collect()
}

fn judge_part(
    study: &mut Study<'_>,
    suspect: &Marked,
    order: &FxHashMap<Value, usize>,
    wanted: &Wanted<'_>,
) -> Option<Finding> {
    let func = study.func;
    let dominators = study.dominators;
    let start = study.block_of(suspect.start)?;
    let firsts = first_accesses(study, suspect, order);

    // An assignment mends the fault.
    let menders: Vec<Block> = firsts.iter().filter(|first| first.read.is_none()).map(|first| first.block).collect();
    let is_mender: FxHashSet<Block> = menders.iter().copied().collect();
    if is_mender.contains(&start) {
        return None;
    }
    let mends = |edge: Edge| is_mender.contains(&func.target(edge));
    let unmended = flood(study, vec![start], start, &mends)?;
    let mended = flood(study, menders.clone(), start, &|_| false)?;
    let exposed =
        firsts.iter().filter(|first| unmended.contains(&first.block) && dominators.dominates(start, first.block));
    let reads: Vec<(Block, Value)> = exposed.filter_map(|first| Some((first.block, first.read?))).collect();

    let source = study.source;
    let finding = |warning, read, text: &str, mut notes: Vec<_>| {
        let variable = source.variable_in(suspect.slot)?;
        let whole = source.outline.spelled(variable.name);
        notes.insert(0, (variable.location, format!("'{whole}' is declared here without a value")));
        let Some((demand, reader)) = wholesale_read(source, suspect.slot, read) else {
            let message = format!("'{}' {text}", source.name_of(read).unwrap_or(whole));
            return Some(Finding { warning, location: source.location(read), message, notes });
        };

        let function = source.outline.spelled(demand.function);
        let (warning, message) = match reader {
            Reader::Copy => (warning, format!("'{whole}' {text}")),
            Reader::Bytes | Reader::String => (warning, format!("'{whole}' {text} by '{function}'")),
            Reader::Presumed => (
                Warning::MaybeUninitialized,
                format!("'{whole}' may be used uninitialized by '{function}', which can only read it"),
            ),
        };
        Some(Finding { warning, location: source.func.in_source(demand.location), message, notes })
    };
    let mut certain = reads.iter().filter(|(block, _)| !mended.contains(block)).take(limits::READS);
    if let Some(&(_, read)) = certain.find(|&&(block, _)| study.may_run(block)) {
        return finding(Warning::Uninitialized, read, "is used uninitialized", Vec::new());
    } else if suspect.is_vague || !wanted.has(Warning::MaybeUninitialized) {
        return None;
    }
    let is_harmless = |read| is_only_copied(source, read) || (suspect.is_shared && is_only_passed(source, read));
    let uses = reads.iter().filter(|&&(block, read)| mended.contains(&block) && !is_harmless(read));
    uses.take(limits::READS).find_map(|&(target, read)| {
        let witness =
            find_witness(study, &Goal { start, target, mends: &mends, menders: &menders, rigour: Rigour::Usual })?;
        finding(Warning::MaybeUninitialized, read, "may be used uninitialized", witness.notes(study))
    })
}

/// The call or the copy of a structure that reads a variable from this instruction on.
fn wholesale_read<'a>(source: Source<'a>, slot: Slot, instruction: Value) -> Option<(&'a Demand, Reader)> {
    source.outline.demands.iter().find_map(|demand| {
        let DemandKind::Read { pointer, reader } = demand.kind else { return None };
        let is_its = source.func.as_slot_address(pointer).is_some_and(|(read, _)| read == slot);
        if is_its && source.instruction_at(demand.spot) == Some(instruction) { Some((demand, reader)) } else { None }
    })
}

/// In reverse postorder.
fn first_accesses(study: &Study<'_>, suspect: &Marked, order: &FxHashMap<Value, usize>) -> Vec<FirstAccess> {
    let mut firsts = Vec::new();
    for &MarkedAccess { mark, read } in &suspect.accesses {
        if let Some(block) = study.block_of(mark) {
            firsts.push(FirstAccess { block, position: order[&mark], read });
        }
    }
    firsts.sort_unstable_by_key(|first| (study.dominators.order_index(first.block), first.position));
    firsts.dedup_by_key(|first| first.block);
    firsts
}

/// The blocks that can be reached from some, while the variable lives on from `start`, without taking a closed edge.
fn flood(
    study: &mut Study<'_>,
    mut pending: Vec<Block>,
    start: Block,
    is_closed: &dyn Fn(Edge) -> bool,
) -> Option<FxHashSet<Block>> {
    let func = study.func;
    let mut reached = pending.iter().copied().collect::<FxHashSet<Block>>();
    while let Some(block) = pending.pop() {
        study.spend(func.outgoing(block).len())?;
        let next = func.outgoing(block).iter().filter(|&&edge| !is_closed(edge)).map(|&edge| func.target(edge));
        pending.extend(next.filter(|&it| it != start && study.dominators.dominates(start, it) && reached.insert(it)));
    }
    Some(reached)
}

/// A value that only moves to another variable does no harm yet.
fn is_only_copied(source: Source<'_>, read: Value) -> bool {
    let func = source.func;
    func.next(read).is_some_and(|next| {
        func.op(next) == Op::Store && func.operand(next, 1) == read && func.op(func.operand(next, 0)) == Op::SlotAddress
    })
}

/// What one call may have filled in is often handed to another whole, with a part that says if the rest is valid.
fn is_only_passed(source: Source<'_>, read: Value) -> bool {
    let func = source.func;
    let mut following = std::iter::successors(func.next(read), |&value| func.next(value)).take(limits::SLICE as usize);
    following.find(|&user| func.operands(user).any(|it| it == read)).is_none_or(|user| func.op(user) == Op::Call)
}
