//! Register allocation.
//!
//! | Stage | Its question |
//! |---|---|
//! | [`liveness`] | Where is each value needed? |
//! | [`webs`] | Which values should share a register? |
//! | [`confinement`] | Which may have only the registers that every instruction can name? |
//! | [`plan`] | Which register should each have, and where should it give it up? |
//! | [`assign`] | Which does each instruction really get? |
//! | [`edges`], [`stores`] | What must move between blocks, and when is a spilled value stored? |
//! | [`cells`] | Which stack slot does it go to? |
//! | [`snapshots`] | Which slots must be put back when `setjmp` returns again? |
//!
//! Every stage is linear in the function, apart from sorting.

mod action;
mod aliases;
mod assign;
mod cells;
mod checker;
mod confinement;
mod contents;
mod edges;
mod limits;
mod liveness;
mod parallel;
mod plan;
mod prefix;
mod program;
mod rewrite;
mod schedule;
mod snapshots;
mod stores;
mod webs;

use self::cells::Cells;
use self::checker::Checker;
use self::contents::{Allocation, follow_contents};
use self::liveness::Liveness;
use self::prefix::Prefix;
use self::program::Program;
use self::snapshots::Snapshots;
use self::webs::Webs;
use crate::mir::{Function, Target};

/// The allocation of a larger function is never checked.
const MOST_CHECKED_STEPS: u32 = 3000;

/// Returns the function over physical registers and slots, and a count of the work that grows with liveness.
pub(crate) fn allocate(func: Function, target: &dyn Target, optimize: bool) -> (Function, usize) {
    let mut program = Program::new(func, target, optimize);
    let liveness = Liveness::new(&program, optimize);
    let webs = Webs::new(&program, &liveness);
    confinement::spread(&mut program, &webs);
    let plan = plan::plan(&program, &liveness, &webs);
    let cells = Cells::new(&program, &liveness, &webs);
    let prefix = if optimize { Prefix::new(&program, &liveness) } else { Prefix::none() };
    let record = assign::assign(&mut program, &liveness, &cells, &plan, &prefix);
    let schedule = schedule::schedule(&program, &liveness, &cells, &prefix, &record);
    let work = liveness.work + plan.work + schedule.actions.len();
    drop((webs, plan));
    let mut trace = program.func.trace.take();
    let kept = trace.is_some().then_some((liveness, record));
    let mut slots = std::mem::take(&mut program.func.slots);
    let packing = cells.pack(&program, rewrite::used_cells(&program, &cells, &schedule), &mut slots);
    let snapshots = Snapshots::new(&program, &cells, &packing, &mut slots);
    program.func.slots = slots;
    if (cfg!(debug_assertions) || program.func.is_checked) && program.step_count() <= MOST_CHECKED_STEPS {
        Checker { program: &program, cells: &cells, packing: &packing, schedule: &schedule }.check();
    }
    if let (Some(trace), Some((liveness, record))) = (&mut trace, &kept) {
        let program = &program;
        let cells = &cells;
        let packing = &packing;
        let schedule = &schedule;
        follow_contents(&Allocation { program, liveness, record, cells, packing, schedule }, trace);
    }
    let moments = trace.as_mut().map_or(&mut [][..], |trace| &mut trace.moments);
    let func = rewrite::rewrite(program, &cells, &packing, &snapshots, &schedule, moments);
    (Function { trace, ..func }, work)
}
