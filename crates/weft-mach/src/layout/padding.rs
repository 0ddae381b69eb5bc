//! Padding that fits hot code to the lines in which a processor fetches it.
//!
//! A line is fetched at a time, so a short loop that lies across two takes an extra cycle in each iteration, and a jump
//! to the last bytes of a line fetches next to nothing.
//!
//! | Before | Padding |
//! |---|---|
//! | A loop that fits a line | To the next line, if the loop would lie across two |
//! | Any other hot loop | A little, to a small boundary |
//! | A block that is only jumped to | To the next line, if that is near. It never runs. |
//!
//! Padding to a line needs the function itself to start at one. That is not worth it for the jumps of a short function.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::flow;
use crate::mir::{Block, Code, Exit, Function, InstFlags, Opcode, Operand, Target};

const LINE_LOG2: i64 = 6;
const LINE_BYTES: u32 = 1 << LINE_LOG2;

/// A loop is hot if it repeats this often for each call, and this often for each time that control falls into it.
const HOT_LOOP_FREQUENCY: f32 = 3.0;
const HOT_LOOP_REPEATS: f32 = 3.0;
const HOT_LOOP_PADDING: Padding = Padding { boundary_log2: 4, most_bytes: 10 };

/// The same for a loop that fits a line, where more is at stake.
const SHORT_LOOP_FREQUENCY: f32 = 1.0;
const SHORT_LOOP_REPEATS: f32 = 2.5;

/// How often, for each call, a block must be jumped to.
const JUMP_TARGET_FREQUENCY: f32 = 0.1;
const JUMP_TARGET_PADDING: Padding = Padding { boundary_log2: LINE_LOG2, most_bytes: 15 };

/// From this many instructions on, a function starts at a line for the sake of its jumps.
const LONG_FUNCTION: usize = 150;

#[derive(Clone, Copy)]
struct Padding {
    boundary_log2: i64,
    most_bytes: u32,
}

/// How often control comes to a block in each way.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// None if the block before it does not lead here.
    falling: Option<f32>,
    /// From itself and from the blocks after it.
    looping: f32,
    /// The most frequent of those.
    latch: Option<Latch>,
}

#[derive(Clone, Copy)]
struct Latch {
    position: usize,
    frequency: f32,
}

impl Arrivals {
    fn is_loop_top(self, least_frequency: f32, least_repeats: f32) -> bool {
        self.looping >= least_frequency && self.looping >= self.falling.unwrap_or(0.0) * least_repeats
    }
}

/// Inserts `ALIGN` into the code, which begins with the blocks of `order`.
pub fn pad(code: &mut Code, func: &Function, order: &[Block], target: &dyn Target) {
    let labels = code.insts.iter().enumerate().filter(|(_, inst)| inst.opcode == Opcode::LABEL);
    let starts: Vec<usize> = labels.map(|(index, _)| index).chain([code.insts.len()]).collect();
    let paddings = choose(code, func, order, &starts, target);
    if paddings.is_empty() {
        return;
    }

    let mut padded = Vec::with_capacity(code.insts.len() + paddings.len());
    let mut copied = 0;
    for (position, Padding { boundary_log2, most_bytes }) in paddings {
        padded.extend_from_slice(&code.insts[copied..starts[position]]);
        copied = starts[position];
        code.loc = code.insts[copied - 1].loc;
        padded.push(code.make(Opcode::ALIGN, &[Operand::Imm(boundary_log2), Operand::Imm(most_bytes.into())]));
    }
    padded.extend_from_slice(&code.insts[copied..]);
    code.insts = padded;
}

/// The positions of the blocks that get padding, in order. `starts` says where in the code each block begins.
fn choose(
    code: &Code,
    func: &Function,
    order: &[Block],
    starts: &[usize],
    target: &dyn Target,
) -> Vec<(usize, Padding)> {
    // A measured count says what is hot better than any guess.
    let least = |guess: f32| match func.profile {
        Some(profile) => profile.hot_count / profile.calls,
        None => guess * func.blocks[flow::entry()].frequency,
    };
    let is_long = starts[order.len()] >= LONG_FUNCTION;
    let arrivals = count_arrivals(func, order);

    let mut paddings = Vec::new();
    // Nothing is put into a short loop, which would then no longer fit.
    let mut first_free = 1;
    for (position, &block) in order.iter().enumerate() {
        if position < first_free {
            continue;
        }

        let arriving = arrivals[position];
        let is_jump_target = arriving.falling.is_none() && func.blocks[block].frequency >= least(JUMP_TARGET_FREQUENCY);
        if arriving.is_loop_top(least(SHORT_LOOP_FREQUENCY), SHORT_LOOP_REPEATS)
            && let Some(latch) = arriving.latch
            && let Some(bytes) = size_within_line(code, starts[position]..starts[latch.position + 1], target)
        {
            paddings.push((position, Padding { boundary_log2: LINE_LOG2, most_bytes: bytes.saturating_sub(1) }));
            first_free = latch.position + 1;
        } else if arriving.is_loop_top(least(HOT_LOOP_FREQUENCY), HOT_LOOP_REPEATS) {
            paddings.push((position, HOT_LOOP_PADDING));
        } else if is_long && is_jump_target {
            paddings.push((position, JUMP_TARGET_PADDING));
        }
    }
    paddings
}

/// By position.
fn count_arrivals(func: &Function, order: &[Block]) -> Vec<Arrivals> {
    let mut positions = vec![None; func.blocks.len()];
    for (position, block) in order.iter().enumerate() {
        positions[block.index()] = Some(position);
    }

    let mut arrivals = vec![Arrivals::default(); order.len()];
    for (position, &block) in order.iter().enumerate() {
        let data = &func.blocks[block];
        if !matches!(data.exit, Exit::Jump | Exit::Branch(_) | Exit::Unwind(_)) {
            continue;
        }
        for edge in &data.edges {
            let frequency = data.frequency * edge.probability;
            let Some(to) = positions[edge.to.index()] else { continue };
            let arriving = &mut arrivals[to];
            if to == position + 1 {
                *arriving.falling.get_or_insert(0.0) += frequency;
            } else if to <= position {
                arriving.looping += frequency;
                if arriving.latch.is_none_or(|latch| frequency > latch.frequency) {
                    arriving.latch = Some(Latch { position, frequency });
                }
            }
        }
    }
    arrivals
}

/// The size of these instructions, if they fit a line and stay in it by calling nothing.
fn size_within_line(code: &Code, range: Range<usize>, target: &dyn Target) -> Option<u32> {
    let mut bytes = 0;
    for &inst in code.insts[range].iter().filter(|inst| !inst.opcode.is_pseudo()) {
        bytes += target.likely_size(inst.opcode, code.operands(inst))?;
        if bytes > LINE_BYTES || target.flags(inst.opcode).contains(InstFlags::CALL) {
            return None;
        }
    }
    Some(bytes)
}
