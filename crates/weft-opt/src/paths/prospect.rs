//! Whether the solver might decide a path that constants and repeated tests do not.
//!
//! A wrong guess here costs a thread or some time, never correctness. Cost: a bounded look at the path.

use super::interest::{condition_of, for_each_in_slice};
use super::survey::Survey;
use super::trail::{Term, Trail};
use crate::summary::Regions;
use weft_ir::{Function, Op, Value};

const DEEPEST_LOAD: u32 = 3;
/// In instructions.
const LONGEST_LOOK_BACK: usize = 64;

/// The hope that is left for a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prospect {
    /// The test is of what a call on the path returned, so a longer path would tell no more.
    None,
    /// Only conditions say anything about the subject, and those have been read.
    LongerPath,
    Solver,
}

pub fn prospect(survey: &Survey<'_>, trail: &Trail<'_>, subject @ (value, place): Term) -> Prospect {
    let func = trail.func;
    match func.op(value) {
        Op::Call if func.block_of(value) == Some(trail.blocks[place].0) => Prospect::None,
        Op::Call | Op::Project | Op::Undef => Prospect::LongerPath,
        Op::Param if func.block_of(value) != Some(func.entry()) => Prospect::LongerPath,
        Op::Load if place == 0 => Prospect::LongerPath,
        // Tests of different flags in one word say nothing of each other.
        Op::And if is_flag_of_earlier_load(trail, subject) => Prospect::LongerPath,
        _ if hangs_on_new_load(survey, trail, subject, DEEPEST_LOAD) => Prospect::LongerPath,
        _ => Prospect::Solver,
    }
}

fn is_flag_of_earlier_load(trail: &Trail<'_>, (masked, place): Term) -> bool {
    let (func, (word, mask)) = (trail.func, trail.func.operand_pair(masked));
    let (word, place) = trail.resolve(word, place);
    place == 0 && func.op(word) == Op::Load && func.as_bits(mask).is_some_and(u128::is_power_of_two)
}

/// Whether the term is as unknown as a load in the last block of which the path tells nothing.
fn hangs_on_new_load(survey: &Survey<'_>, trail: &Trail<'_>, (value, place): Term, depth: u32) -> bool {
    let (func, op) = (trail.func, trail.func.op(value));
    let operands = || func.operands(value).map(|operand| trail.resolve(operand, place));
    let any_hangs = || operands().any(|operand| hangs_on_new_load(survey, trail, operand, depth - 1));
    match op {
        _ if place + 1 != trail.blocks.len() || depth == 0 => false,
        Op::Load => !may_be_told(survey, trail, value),
        Op::ZExt | Op::SExt | Op::Add | Op::Sub => any_hangs(),
        Op::And => func.is_constant(func.operand(value, 1)) && any_hangs(),
        _ => op.is_int_comparison() && !operands().any(|operand| func.is_constant(operand.0)) && any_hangs(),
    }
}

/// Whether the path seems to store to the load's place, or to test what is there, with no write in between. A load
/// through a pointer that the path chooses or computes always counts.
fn may_be_told(survey: &Survey<'_>, trail: &Trail<'_>, load: Value) -> bool {
    let (func, last) = (trail.func, trail.blocks.len() - 1);
    let pointer = func.operand(load, 0);
    if trail.resolve(pointer, last).0 != pointer || func.op(pointer) == Op::PtrAdd {
        return true;
    }
    let since = trail.blocks.iter().rposition(|it| it.1.is_none()).expect("no edge leads to the first block");
    let blocks = trail.blocks[since..last].iter().rev().map(|it| it.0);
    let is_tested = |twin: Value| {
        let mut found = false;
        let conditions = blocks.clone().filter_map(|block| condition_of(func, block));
        conditions.for_each(|condition| for_each_in_slice(func, condition, |value| found |= value == twin));
        found
    };
    let own = std::iter::successors(func.previous(load), |&value| func.previous(value));
    for earlier in own.chain(blocks.clone().flat_map(|block| func.instructions_backward(block))).take(LONGEST_LOOK_BACK)
    {
        match func.op(earlier) {
            Op::Load if look_alike(func, earlier, earlier, load) && is_tested(earlier) => return true,
            Op::Store if look_alike(func, earlier, func.operand(earlier, 1), load) => return true,
            Op::Call if func.op(pointer) != Op::SlotAddress && !writes_little(survey, earlier) => return false,
            _ => {}
        }
    }
    false
}

fn look_alike(func: &Function, access: Value, moved: Value, load: Value) -> bool {
    let are_named = || [access, load].iter().all(|&it| func.is_constant(func.operand(it, 0)));
    func.ty(moved) == func.ty(load) && (func.offset(access) == func.offset(load) || are_named())
}

fn writes_little(survey: &Survey<'_>, call: Value) -> bool {
    survey.summaries.of_callee(survey.func, call).is_some_and(|summary| matches!(summary.writes, Regions::Only(_)))
}
