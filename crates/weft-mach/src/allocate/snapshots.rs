//! Keeps spilled values as they were at a call that returns twice.
//!
//! Such a call clobbers all registers, so what lives across it is in a slot of its own. But in a loop a value is
//! defined again, and its slot no longer holds what the second return expects:
//!
//! ```text
//! loop:  token = next()
//!        if first { if setjmp() { return token } }
//! ```
//!
//! So each slot that the loop may write is copied just before the call, and copied back just after it.
//!
//! Cost: a binary search for each value, and the copies.

use cranelift_entity::PrimaryMap;

use super::cells::{Cells, Cycles, Packing};
use super::program::{Program, clobber_point};
use crate::mir::{Block, Class, Code, InstFlags, Mem, Slot, SlotData};

struct Snapshot {
    step: u32,
    original: Slot,
    copy: Slot,
}

/// Ordered by step.
#[derive(Default)]
pub struct Snapshots(Vec<Snapshot>);

impl Snapshots {
    pub fn new(
        program: &Program<'_>,
        cells: &Cells,
        packing: &Packing,
        slots: &mut PrimaryMap<Slot, SlotData>,
    ) -> Snapshots {
        if !program.func.returns_twice {
            return Snapshots::default();
        }
        let calls = calls_in_cycles(program);
        let mut snapshots = Vec::new();
        let mut add = |step: u32, original: Slot| {
            let copy = slots.push(slots[original]);
            snapshots.push(Snapshot { step, original, copy });
        };
        for (value, data) in &program.values {
            let cell = cells.of(value);
            let Some(slot) = packing.get(cell) else { continue };
            let live = cells.points(cell);
            let first = calls.partition_point(|&(step, _)| clobber_point(step) < live.start);
            let repeats_value = |&&(step, top): &&(u32, Block)| clobber_point(step) < live.end && top <= data.block;
            for &(step, _) in calls[first..].iter().take_while(repeats_value) {
                add(step, slot);
            }
        }
        for &(step, _) in &calls {
            for &slot in program.func.value_slots.iter() {
                add(step, slot);
            }
        }
        snapshots.sort_by_key(|snapshot| snapshot.step);
        Snapshots(snapshots)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Just before the step.
    pub fn save(&self, program: &Program<'_>, step: u32, code: &mut Code) {
        for it in self.at(step) {
            copy_slot(program, step, it.copy, it.original, code);
        }
    }

    /// Just after the step.
    pub fn restore(&self, program: &Program<'_>, step: u32, code: &mut Code) {
        for it in self.at(step) {
            copy_slot(program, step, it.original, it.copy, code);
        }
    }

    fn at(&self, step: u32) -> impl Iterator<Item = &Snapshot> {
        let first = self.0.partition_point(|snapshot| snapshot.step < step);
        self.0[first..].iter().take_while(move |snapshot| snapshot.step == step)
    }
}

/// The steps that return twice within a cycle, each with the first block of the outermost cycle around it.
fn calls_in_cycles(program: &Program<'_>) -> Vec<(u32, Block)> {
    let cycles = Cycles::new(program);
    let mut calls = Vec::new();
    for (step, data) in (0..).zip(&program.steps) {
        let clobbers_all = (program.registers.callee_saved - data.clobbers).is_empty();
        if data.flags.contains(InstFlags::CALL) && clobbers_all {
            calls.extend(cycles.outermost_start(data.block).map(|top| (step, top)));
        }
    }
    calls
}

/// Goes through a register that the call clobbers, and that holds none of its arguments or results.
fn copy_slot(program: &Program<'_>, call: u32, to: Slot, from: Slot, code: &mut Code) {
    let is_free = |&reg: &_| program.mentions_at(call).iter().all(|mention| mention.place != Some(reg));
    let usable = program.registers.all(Class::General);
    let mut order = program.registers.order[Class::General as usize].iter().copied();
    let scratch = order.find(|reg| usable.contains(*reg) && is_free(reg)).expect("a call leaves some register free");
    let size = program.func.slots[from].bytes;
    let piece = size.min(program.target.conventions().word_bytes.into()) as u8;
    for offset in (0..size).step_by(piece.into()) {
        let within = |slot| Mem { displacement: offset as i32, ..Mem::slot(slot) };
        program.target.load(code, scratch, within(from), piece);
        program.target.store(code, within(to), scratch, piece);
    }
}
