//! The variables, and members of them, that the control flow alone does not show to be assigned before each read.
//!
//! Cost: one walk over the function, then for each variable the blocks in which it is live, from an allowance.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::demand::DemandKind;
use weft_ir::outline::Variable;
use weft_ir::{Block, Function, Op, Slot, Type, Value};

use crate::limits;
use crate::source::{Source, base_of};

/// Some bytes of a variable, by their offset and type; None for an element that is chosen at run time.
pub type Part = Option<(i64, Type)>;

pub struct Suspect {
    pub slot: Slot,
    pub part: Part,
    /// Its address is taken, or it is written at a place that is chosen at run time.
    pub is_shared: bool,
    /// It is not known which of the variable's bytes each access touches, so a path proves nothing.
    pub is_vague: bool,
    /// The instruction after the declaration.
    pub start: Value,
    /// Each with whether it reads. Of those in one block, only the first matters.
    pub accesses: Vec<(Value, bool)>,
}

#[derive(Clone, Copy)]
struct Event {
    slot: Slot,
    block: Block,
    instruction: Value,
    reads: bool,
    part: Part,
}

impl Event {
    fn bears_on(&self, part: Part) -> bool {
        match (self.part, part) {
            _ if self.reads => self.part == part,
            (Some((start, ty)), Some((other, other_ty))) => {
                start < other.saturating_add(other_ty.bytes().into()) && other < start.saturating_add(ty.bytes().into())
            }
            _ => true,
        }
    }
}

pub fn find_suspects(source: Source<'_>) -> Vec<Suspect> {
    let func = source.func;
    let mut starts: Vec<Option<Value>> = vec![None; func.slots.len()];
    for &Variable { slot, unset_from, .. } in &source.outline.variables {
        starts[slot.index()] = unset_from.and_then(|spot| source.instruction_at(spot));
    }
    if starts.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut events = list_events(source, &starts);
    events.sort_by_key(|event| event.slot);
    let steps_left = limits::BASE_STEPS + limits::SCREENING_STEPS_PER_MENTION * source.outline.mentions.len();
    let mut flood = Flood { func, marks: vec![0; func.block_count()], serial: 0, pending: Vec::new(), steps_left };
    let mut suspects = Vec::new();
    let mut parts = Vec::new();
    let mut firsts = Vec::new();
    for events in events.chunk_by(|one, other| one.slot == other.slot) {
        let slot = events[0].slot;
        let start = starts[slot.index()].expect("only these have events");
        parts.clear();
        for read in events.iter().filter(|event| event.reads) {
            if parts.len() < limits::PARTS && !parts.contains(&read.part) {
                parts.push(read.part);
            }
        }
        for &part in &parts {
            firsts.clear();
            firsts.extend(events.iter().filter(|event| event.bears_on(part)));
            firsts.dedup_by_key(|event: &mut Event| event.block);
            if flood.reaches(func.block_of(start).expect("a spot is in a block"), &firsts) {
                let accesses = firsts.iter().map(|event| (event.instruction, event.reads)).collect();
                let is_shared = firsts.iter().any(|event| !event.reads && event.part.is_none());
                let is_vague = part.is_none_or(|(_, ty)| is_shared && u64::from(ty.bytes()) < func.slots[slot].size);
                suspects.push(Suspect { slot, part, is_shared, is_vague, start, accesses });
            }
        }
    }
    suspects
}

/// The accesses to the variables that have a start, block by block and in order within each.
fn list_events(source: Source<'_>, starts: &[Option<Value>]) -> Vec<Event> {
    let func = source.func;
    let mut events = Vec::new();
    let variable_at =
        |pointer| func.as_slot_address(base_of(func, pointer)).filter(|(slot, _)| starts[slot.index()].is_some());

    // What a call or a copy of a structure reads, by the instruction that it begins at.
    let mut wholesale_reads: FxHashMap<Value, Vec<Slot>> = FxHashMap::default();
    for demand in &source.outline.demands {
        if let DemandKind::Read { pointer, .. } = demand.kind
            && let Some((slot, _)) = variable_at(pointer)
            && let Some(instruction) = source.instruction_at(demand.spot)
        {
            wholesale_reads.entry(instruction).or_default().push(slot);
        }
    }

    for block in func.blocks() {
        for instruction in func.instructions(block) {
            let mut add = |slot, reads, part| events.push(Event { slot, block, instruction, reads, part });
            for &slot in wholesale_reads.get(&instruction).into_iter().flatten() {
                add(slot, true, None);
            }

            let op = func.op(instruction);
            if matches!(op, Op::Load | Op::Store)
                && let Some((slot, offset)) = variable_at(func.operand(instruction, 0))
            {
                let ty = func.ty(if op == Op::Load { instruction } else { func.operand(instruction, 1) });
                let offset = offset.wrapping_add(func.offset(instruction).into());
                let part = if func.is_constant(func.operand(instruction, 0)) { Some((offset, ty)) } else { None };
                // Copies of structures and updates of bit-fields load what the source does not read.
                if op == Op::Store || (source.name_of(instruction).is_some() && !func.access(instruction).volatile) {
                    add(slot, op == Op::Load, part);
                }
            }
            let is_escape = |&(index, operand): &(usize, Value)| match op {
                Op::Load | Op::BeginLifetime | Op::EndLifetime => false,
                Op::Store => index == 1,
                Op::MemCopy | Op::MemMove => index == 0,
                // A longer chain would hide the variable from whatever uses the sum.
                Op::PtrAdd | Op::Subobject => func.as_slot_address(base_of(func, instruction)).is_none() && index == 0,
                _ => func.ty(operand) == Type::PTR,
            };
            let escapes = func.operands(instruction).enumerate().filter(is_escape);
            for (slot, _) in escapes.filter_map(|(_, operand)| variable_at(operand)) {
                add(slot, false, None);
            }
        }
        let passed = func.outgoing(block).iter().flat_map(|&edge| func.arguments(edge)).filter_map(variable_at);
        let instruction = func.end_of(block);
        events.extend(passed.map(|(slot, _)| Event { slot, block, instruction, reads: false, part: None }));
    }
    events
}

struct Flood<'a> {
    func: &'a Function,
    /// By block: the last search that has dealt with it.
    marks: Vec<u32>,
    serial: u32,
    pending: Vec<Block>,
    steps_left: usize,
}

impl Flood<'_> {
    /// Whether going back from the reads, and through no write, gets to the start.
    fn reaches(&mut self, start: Block, firsts: &[Event]) -> bool {
        if let Some(first) = firsts.iter().find(|event| event.block == start) {
            return first.reads;
        }
        self.serial += 1;
        for event in firsts {
            self.marks[event.block.index()] = self.serial;
        }
        self.pending.clear();
        self.pending.extend(firsts.iter().filter(|event| event.reads).map(|event| event.block));
        while let Some(block) = self.pending.pop() {
            let edges = self.func.incoming(block);
            self.steps_left = self.steps_left.saturating_sub(edges.len());
            if block == start || self.steps_left == 0 {
                return block == start;
            }
            for &edge in edges {
                let source = self.func.source(edge);
                if self.marks[source.index()] != self.serial {
                    self.marks[source.index()] = self.serial;
                    self.pending.push(source);
                }
            }
        }
        false
    }
}
