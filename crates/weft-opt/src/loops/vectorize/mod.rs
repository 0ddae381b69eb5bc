//! Puts a loop that does 16 bytes at a time before a loop of one block that goes through arrays.
//!
//! The old loop stays. It does the last few rounds, and all of them if they are few or the arrays overlap. The new loop
//! is built unattached, and is dropped again if it cannot be finished or does not pay. Cost: bounded for each loop.

mod bounds;
mod candidate;
mod frame;
mod reductions;
mod translate;
mod vectors;

use super::linear::Linear;
use super::nest::{Nest, loops_on_itself};
use crate::changed::Changed;
use crate::context::Context;
use crate::cost;
use candidate::Candidate;
use frame::Frame;
use weft_ir::{Block, Function, FunctionFlags};

/// A vector round may cost this share of the rounds that it replaces.
const LARGEST_SHARE: f32 = 0.75;
/// A loop over an array tends to run longer than the guesses for its branch say.
const TRIP_BONUS: f32 = 3.0;

pub fn vectorize_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_plain = |block| loops_on_itself(func, block) && candidate::has_plain_body(func, block);
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) || cx.favours_size(func) || !func.blocks().any(is_plain)
    {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let (mut analyses, mut changed) = (None, false);
    for of in nest.inner_first().filter(|&of| nest.loops.blocks(of).len() == 1) {
        let Some(mut candidate) = Candidate::of(&Linear { func, nest: &nest, of }) else { continue };
        let (aliases, uses, frequencies) = analyses.get_or_insert_with(|| {
            (cx.analyses.aliases(func), cx.analyses.use_counts(func), cx.analyses.frequencies(func))
        });
        candidate.find_later_uses(func, uses);
        let (location, frequency) = (func.location(func.end_of(candidate.block)), frequencies.of(candidate.block));
        match candidate.find_hazards(func, aliases).and_then(|()| attempt(func, cx, &candidate, frequency)) {
            Ok(()) => {
                changed = true;
                cx.remark(location, || format!("vectorized {} rounds at a time", candidate.factor));
            }
            Err(reason) => cx.remark_missed(location, || format!("not vectorized: {reason}")),
        }
    }
    cx.disregard_edits(func);
    Changed::Graph.only_if(changed)
}

fn attempt(
    func: &mut Function,
    cx: &mut Context<'_>,
    candidate: &Candidate,
    frequency: f32,
) -> Result<(), &'static str> {
    let first_new = func.block_count() as u32;
    let outcome = Frame::build(func, candidate).ok_or("an operation has no vector form").and_then(|frame| {
        let (old, new) =
            (cost::block_size(func, candidate.block) as f32, frame.round_cost as f32 / candidate.factor as f32);
        let growth = frame.growth(func);
        let worth = cx.rate(func).worth(TRIP_BONUS * (old - new), frequency);
        (new <= LARGEST_SHARE * old && growth as f32 <= worth).then_some(()).ok_or("it would not pay")?;
        (cx.allowance.take(func, growth) && cx.spend("loops vectorized"))
            .then_some(frame)
            .ok_or("the function has used up its allowance")
    });
    if outcome.is_err() {
        (first_new..func.block_count() as u32).for_each(|block| func.remove_block(Block::from_u32(block)));
    }
    outcome.map(|frame| frame.attach(func, candidate))
}
