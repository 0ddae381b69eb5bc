//! Shrink-wrapping: which blocks run with the frame, so that early returns need not build it.
//!
//! Once built, the frame stays until a return. So the framed blocks are those that need it, all that follow them,
//! and all that cannot avoid them. A short return block that both kinds of path share is copied.

use cranelift_entity::EntityRef;

use crate::flow::{self, Arrivals, LiveFlags};
use crate::mir::{Block, BlockData, Exit, Frame, Function, InstFlags, Target};

const MOST_COPIED_RETURN: usize = 6;
/// How many instructions all further copies of the prologue may add.
const PROLOGUE_ALLOWANCE: usize = 20;
/// The share of calls that must return early for copies to be worth their size.
const LEAST_EARLY_SHARE: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Outside,
    /// The block begins with the prologue.
    Builds,
    Inside,
}

pub fn whole_function(func: &Function) -> Vec<Framing> {
    func.blocks.keys().map(|block| if block == flow::entry() { Framing::Builds } else { Framing::Inside }).collect()
}

/// `needy` marks the blocks that depend on the frame. Returns the framing of every block, new ones included.
pub fn shrink_wrap(func: &mut Function, target: &dyn Target, needy: &[bool], frame: &Frame) -> Vec<Framing> {
    // The edges of a computed jump cannot be sent anywhere else.
    if needy[flow::entry().index()] || func.frame_pointer || func.returns_twice || !func.labels.is_empty() {
        return whole_function(func);
    }
    let arrivals = Arrivals::new(func);
    let is_copyable = |block: Block| {
        let unique = func.insts(block).iter().any(|inst| target.flags(inst.opcode).contains(InstFlags::UNIQUE));
        func.blocks[block].exit == Exit::Return
            && !needy[block.index()]
            && func.insts(block).len() <= MOST_COPIED_RETURN
            && !unique
    };
    let (outside, early) = frameless_blocks(func, &arrivals, needy, is_copyable);
    let is_outside = |block: Block| outside[block.index()];
    let borders = func
        .blocks
        .keys()
        .filter(|&block| !is_outside(block) && arrivals.at(block).iter().any(|arrival| is_outside(arrival.from)));
    let (returns, doors): (Vec<Block>, Vec<Block>) = borders.partition(|&block| is_copyable(block));
    let flags = LiveFlags::new(func, target);
    let too_many = doors.len().saturating_sub(1) * (frame.save_count() + 1) > PROLOGUE_ALLOWANCE;
    if early < LEAST_EARLY_SHARE * func.blocks[flow::entry()].frequency
        || too_many
        || doors.iter().any(|&door| flags.at_start(door))
    {
        return whole_function(func);
    }

    let mut framing: Vec<Framing> =
        outside.iter().map(|&outside| if outside { Framing::Outside } else { Framing::Inside }).collect();
    let mut from_outside: Vec<Block> = func.blocks.keys().collect();
    for (block, is_door) in
        returns.into_iter().map(|block| (block, false)).chain(doors.into_iter().map(|block| (block, true)))
    {
        let entering = || arrivals.at(block).iter().filter(|arrival| is_outside(arrival.from));
        if entering().count() == arrivals.at(block).len() {
            framing[block.index()] = if is_door { Framing::Builds } else { Framing::Outside };
            continue;
        }
        let frequency = entering().map(|arrival| arrival.frequency).sum();
        from_outside[block.index()] = if is_door {
            flow::new_forwarder(func, block, frequency)
        } else {
            let copy = BlockData { frequency, ..func.blocks[block].clone() };
            func.blocks[block].frequency = (func.blocks[block].frequency - frequency).max(0.0);
            func.blocks.push(copy)
        };
        framing.push(if is_door { Framing::Builds } else { Framing::Outside });
    }
    for block in (0..outside.len()).map(Block::new).filter(|&block| is_outside(block)) {
        flow::retarget(func, block, |_, to| from_outside[to.index()]);
    }
    framing
}

/// The blocks on some path that never needs the frame, and how often such paths return.
fn frameless_blocks(
    func: &Function,
    arrivals: &Arrivals,
    needy: &[bool],
    is_copyable: impl Fn(Block) -> bool,
) -> (Vec<bool>, f32) {
    let mut framed = vec![false; needy.len()];
    let mut pending: Vec<Block> = func.blocks.keys().filter(|block| needy[block.index()]).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut framed[block.index()], true) {
            pending.extend(func.blocks[block].edges.iter().map(|edge| edge.to));
        }
    }
    let mut early = 0.0;
    for (block, data) in func.blocks.iter().filter(|(block, _)| !framed[block.index()]) {
        let leaving = data.edges.iter().filter(|edge| framed[edge.to.index()] && is_copyable(edge.to));
        let share = if data.exit == Exit::Return { 1.0 } else { leaving.map(|edge| edge.probability).sum() };
        if share > 0.0 {
            early += share * data.frequency;
            pending.push(block);
        }
    }
    let mut outside = vec![false; needy.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut outside[block.index()], true) {
            pending.extend(arrivals.at(block).iter().map(|arrival| arrival.from));
        }
    }
    (outside, early)
}
