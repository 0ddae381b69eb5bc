//! Moves a computation or a load down to where it is needed, if that runs less often.
//!
//! One walk from the last instruction to the first keeps, for each value, the nearest block that dominates
//! its uses so far; so a whole expression follows its root.

use crate::changed::Changed;
use crate::context::Context;
use cranelift_entity::EntityRef;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Frequencies, Function, Loops, Op, Position, Value};

/// How many dominators of the uses are considered.
const BLOCKS_CLIMBED: usize = 12;
/// A move must save at least this share of the runs.
const LEAST_SAVING: f32 = 0.2;

struct Sinker<'a> {
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: Rc<Frequencies>,
    needed_in: Vec<Option<Block>>,
}

pub fn sink(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(1).is_none() {
        return Changed::Nothing;
    }
    let dominators = cx.analyses.dominators(func);
    let loops = cx.analyses.loops(func);
    let frequencies = cx.analyses.frequencies(func);
    let mut sinker =
        Sinker { dominators: &dominators, loops: &loops, frequencies, needed_in: vec![None; func.value_count()] };
    let (aliases, mut versions) = (cx.analyses.aliases(func), cx.analyses.versions(func));
    // Taken now, since what sinks into a block would hide its top.
    let mut tops = vec![None; func.block_count()];
    dominators
        .order()
        .iter()
        .for_each(|&block| tops[block.index()] = func.first(block).map(|first| versions.before(first)));
    let mut changed = false;
    for &block in dominators.order().iter().rev() {
        func.outgoing(block)
            .iter()
            .flat_map(|&edge| func.arguments(edge))
            .for_each(|argument| sinker.need(func, argument, block));
        let mut previous = func.last(block);
        while let Some(value) = previous {
            previous = func.previous(value);
            let mut still_reads_the_same = |target: &Block| {
                let is_unchanged = |top| {
                    let place = aliases.place(func, value).untyped();
                    versions.is_unchanged(func, &aliases, &place, versions.after(value), top)
                };
                if func.op(value) == Op::Load {
                    return tops[target.index()].is_some_and(is_unchanged);
                }
                // A call may test or change the floating-point environment, and every call makes a version.
                let meets_environment = func.may_raise(value) || func.depends_on_rounding(func.instruction(value));
                !meets_environment || tops[target.index()] == Some(versions.after(value))
            };
            let target =
                sinker.better_home(func, value, block).filter(&mut still_reads_the_same).filter(|_| cx.spend("sunk"));
            if let Some(first) = target.and_then(|target| func.first(target)) {
                func.displace(value, Position::Before(first));
                changed = true;
            }
            func.operands(value).for_each(|operand| sinker.need(func, operand, target.unwrap_or(block)));
        }
    }
    Changed::Instructions.only_if(changed)
}

impl Sinker<'_> {
    #[inline]
    fn need(&mut self, func: &Function, value: Value, block: Block) {
        if !func.is_constant(value) {
            let known = &mut self.needed_in[value.index()];
            *known = Some(known.map_or(block, |known| self.dominators.common(block, known)));
        }
    }

    #[inline]
    fn better_home(&self, func: &Function, value: Value, home: Block) -> Option<Block> {
        let lowest = self.needed_in[value.index()].filter(|&lowest| lowest != home)?;
        if !(func.op(value).is_arithmetic() || func.op(value) == Op::Load) || func.has_effect(value) {
            return None;
        }
        let above = std::iter::successors(Some(lowest), |&block| self.dominators.parent(block)).take(BLOCKS_CLIMBED);
        // An estimate can make a loop seem cold; nothing sinks into one. Of equals, the highest frees the operands soonest.
        let enters_no_loop = |&block: &Block| self.loops.of(block).is_none_or(|inner| self.loops.contains(inner, home));
        let candidates = above.take_while(|&block| block != home).filter(enters_no_loop);
        let best = candidates.reduce(|best, block| {
            if self.frequencies.of(block) <= self.frequencies.of(best) * 1.01 { block } else { best }
        })?;
        (self.frequencies.of(best) <= self.frequencies.of(home) * (1.0 - LEAST_SAVING) && !func.is_landing(best))
            .then_some(best)
    }
}
