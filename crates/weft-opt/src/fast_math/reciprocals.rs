//! Divides once by a float that several divisions share, or that a loop does not change, and then multiplies.
//!
//! ```text
//! %a = fdiv %x, %length               %inverse = fdiv 1.0, %length
//! %b = fdiv %y, %length       =>      %a = fmul %x, %inverse
//!                                     %b = fmul %y, %inverse
//! ```

use crate::changed::Changed;
use crate::context::Context;
use rustc_hash::FxHashMap;
use weft_ir::{Builder, Dominators, Function, FunctionFlags, Instruction, Loops, Op, Value, float_from_f64};

/// Divisions by one divisor, of which the first dominates the others.
struct Group {
    divisor: Value,
    divisions: Vec<Value>,
    /// The instruction that the reciprocal would stand before.
    place: Value,
}

pub fn share_reciprocals(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    // The reciprocal may run where no division does, and far from a change of the rounding mode.
    let is_permitted = func.flags.contains(FunctionFlags::RECIPROCAL_MATH | FunctionFlags::NO_TRAPPING_MATH)
        && !func.flags.contains(FunctionFlags::ROUNDING_MATH);
    if !is_permitted || cx.favours_size(func) || !func.all_instructions().any(|value| is_division(func, value)) {
        return Changed::Nothing;
    }

    let mut changed = Changed::Nothing;
    for group in find_groups(func, &cx.analyses.dominators(func), &cx.analyses.loops(func)) {
        let leaves_loop = group.place != group.divisions[0];
        if (leaves_loop || group.divisions.len() > 1) && cx.spend("reciprocals") {
            cx.remark(func.location(group.divisions[0]), || {
                "division replaced by a product with the reciprocal".to_owned()
            });
            multiply_by_reciprocal(func, &group);
            changed = Changed::Instructions;
        }
    }
    changed
}

fn is_division(func: &Function, value: Value) -> bool {
    func.op(value) == Op::FDiv && !func.is_constant(func.operand(value, 1))
}

fn find_groups(func: &Function, dominators: &Dominators, loops: &Loops) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    // By divisor. In preorder, a group that does not dominate one block dominates no later one.
    let mut latest: FxHashMap<Value, usize> = FxHashMap::default();
    for &block in dominators.preorder() {
        for division in func.instructions(block).filter(|&value| is_division(func, value)) {
            let divisor = func.operand(division, 1);
            let reaches =
                |group: &Group| func.block_of(group.place).is_some_and(|home| dominators.dominates(home, block));
            match latest.get(&divisor) {
                Some(&index) if reaches(&groups[index]) => groups[index].divisions.push(division),
                _ => {
                    let place = place_before_loop(func, dominators, loops, division).unwrap_or(division);
                    latest.insert(divisor, groups.len());
                    groups.push(Group { divisor, divisions: vec![division], place });
                }
            }
        }
    }
    groups
}

/// The end of the block before the division's innermost loop, if the divisor is known there.
fn place_before_loop(func: &Function, dominators: &Dominators, loops: &Loops, division: Value) -> Option<Value> {
    let around = loops.of(func.block_of(division)?)?;
    let before = dominators.parent(loops.header(around))?;
    let is_invariant = !loops.contains(around, func.block_of(func.operand(division, 1))?);
    // The result of an enclosed call is not known until after its block.
    if is_invariant && !func.ends_in_try(before) { Some(func.end_of(before)) } else { None }
}

fn multiply_by_reciprocal(func: &mut Function, group: &Group) {
    let ty = func.ty(group.divisor);
    let one = func.constant(ty, float_from_f64(ty, 1.0));
    let reciprocal = Builder::before(func, group.place).binary(Op::FDiv, one, group.divisor);
    for &division in &group.divisions {
        let dividend = func.operand(division, 0);
        func.rewrite(division, Instruction::new(Op::FMul, ty), &[dividend, reciprocal]);
    }
}
