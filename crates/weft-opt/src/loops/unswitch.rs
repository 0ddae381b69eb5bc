//! Loop unswitching: a branch whose condition does not change in a loop moves in front of it, and each outcome gets a
//! copy of the loop.
//!
//! ```text
//!     jump head                          br %scaled, head, copy
//! head:                              head:
//!     br %scaled, scale, rest            ...scale, rest...
//! scale: ...                   =>        br %more, head, done
//! rest:  ...                         copy:
//!     br %more, head, done               ...rest...
//!                                        br %more, copy, done
//! ```
//!
//! The branch itself is well predicted. The larger gain is that the copies are straight, so that more can be hoisted
//! from them and they can be vectorized. One run takes one condition out of each innermost loop.

use super::nest::{Nest, fork_jump, may_have_loop};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::limits::copying::NEGLIGIBLE_FREQUENCY;
use crate::limits::loops::{RARE_BLOCK_SHARE, UNSWITCHED_BLOCKS, UNSWITCHED_SIZE};
use crate::limits::profile::UNSWITCHED_TRIP_COUNT;
use weft_ir::{Block, Edge, Function, Loop, Loops, Op, Position, Value};

struct Candidate {
    /// The header first.
    blocks: Vec<Block>,
    entry: Edge,
    /// The block of the invariant branch.
    fork: Block,
}

pub fn unswitch_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) || cx.favours_size(func) {
        return Changed::Nothing;
    }
    let loops = cx.analyses.loops(func);
    if loops.inner_first().all(|of| invariant_forks(func, &loops, of).next().is_none()) {
        return Changed::Nothing;
    }

    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let chosen: Vec<Candidate> = nest.innermost().filter_map(|of| choose(func, cx, &nest, of)).collect();
    if chosen.is_empty() {
        return Changed::Nothing;
    }

    let guards: Vec<Edge> = chosen.iter().map(|candidate| candidate.add_guard(func)).collect();
    let mut copier = Copier::new(func);
    for (candidate, if_false) in chosen.iter().zip(guards) {
        candidate.unswitch(&mut copier, if_false);
    }
    copier.finish(cx);
    Changed::Graph
}

/// The blocks of a small innermost loop whose branch goes the same way in every iteration.
fn invariant_forks<'a>(func: &'a Function, loops: &'a Loops, of: Loop) -> impl Iterator<Item = Block> + 'a {
    let is_small = loops.height(of) == 0 && loops.blocks(of).len() <= UNSWITCHED_BLOCKS;
    let blocks = if is_small { loops.blocks(of) } else { &[] };
    let is_outside = move |value: Value| !func.block_of(value).is_some_and(|block| loops.contains(of, block));

    blocks.iter().copied().filter(move |&block| {
        let end = func.end_of(block);
        if func.op(end) != Op::Branch || func.is_constant(func.operand(end, 0)) {
            return false;
        }
        // Hoisting leaves a test beside its branch.
        let condition = func.operand(end, 0);
        is_outside(condition)
            || func.op(condition).is_test() && func.operands(condition).all(is_outside) && !func.may_raise(condition)
    })
}

/// The invariant branch that runs most often, if that pays for a copy of the loop.
fn choose(func: &Function, cx: &mut Context<'_>, nest: &Nest, of: Loop) -> Option<Candidate> {
    let frequency = |block: &Block| cx.analyses.frequencies(func).of(*block);
    let forks = invariant_forks(func, &nest.loops, of);
    let fork = forks.reduce(|best, other| if frequency(&other) > frequency(&best) { other } else { best })?;
    let candidate = Candidate { blocks: nest.loops.blocks(of).to_vec(), entry: nest.entry(of), fork };

    let location = func.location(func.end_of(fork));
    if let Err(reason) = candidate.judge(func, cx) {
        cx.remark_missed(location, || format!("not unswitched: {reason}"));
        return None;
    }
    if !cx.spend("loops unswitched") {
        return None;
    }
    cx.remark(location, || "unswitched the loop on this condition".into());
    Some(candidate)
}

impl Candidate {
    /// Takes the growth from the allowance, or gives the reason against it.
    fn judge(&self, func: &Function, cx: &mut Context<'_>) -> Result<(), &'static str> {
        let size: u32 = self.blocks.iter().map(|&block| cost::block_size(func, block)).sum();
        if size > UNSWITCHED_SIZE {
            return Err("the loop is too large");
        }
        if !self.blocks.iter().all(|&block| may_copy_block(func, cx.symbols, block)) {
            return Err("the loop must not be copied");
        }

        let frequencies = cx.analyses.frequencies(func);
        let frequency = frequencies.of(self.fork);
        if frequency < NEGLIGIBLE_FREQUENCY.max(RARE_BLOCK_SHARE * frequencies.of(self.blocks[0])) {
            return Err("the branch seldom runs");
        }
        if cx.is_lukewarm(func, self.fork) {
            return Err("the loop is not hot");
        }
        if cx.measured_trip_count(func, self.entry).is_some_and(|count| count < UNSWITCHED_TRIP_COUNT) {
            return Err("the loop has few iterations");
        }
        if !cx.allowance.take(func, size) {
            return Err("the function has used up its allowance");
        }
        Ok(())
    }

    fn condition(&self, func: &Function) -> Value {
        func.operand(func.end_of(self.fork), 0)
    }

    /// Ends the preheader with the branch, both ways to the header. Returns the way for a false condition.
    fn add_guard(&self, func: &mut Function) -> Edge {
        let preheader = func.source(self.entry);
        let condition = self.condition(func);
        if func.block_of(condition).is_some_and(|home| self.blocks.contains(&home)) {
            func.displace(condition, Position::Before(func.end_of(preheader)));
        }

        let chance = func.known_probability(func.outgoing(self.fork)[0]);
        let [_, if_false] = fork_jump(func, preheader, condition, chance);
        if_false
    }

    /// The loop stays for a true condition, and a copy is made for a false one.
    fn unswitch(&self, copier: &mut Copier<'_>, if_false: Edge) {
        let copies = copier.copy_whole_loop(&self.blocks, if_false);
        let condition = self.condition(copier.func());
        for (&block, &copy) in self.blocks.iter().zip(&copies) {
            let func = copier.func();
            let end = func.end_of(block);
            if func.op(end) == Op::Branch && func.operand(end, 0) == condition {
                let if_true = func.outgoing(block)[0];
                let if_false = func.outgoing(copy)[1];
                copier.decide(if_true);
                copier.decide(if_false);
            }
        }
    }
}
