//! What the checks that dominate a point have shown.
//!
//! A check holds until memory may next be poisoned, as by `free`. The stretch between two such events is an *epoch*.
//! Epochs are numbered like the versions of a variable in SSA form: a join of several begins a new one, and so does a
//! loop with such an event in it. So a dominating check in the same epoch holds on every way from there.

use crate::context::Context;
use crate::memory::{Base, Lifetimes, marked_slot};
use crate::summary::Regions;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::shadow::GRANULE;
use weft_ir::{Block, Dominators, Function, Op, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Epoch(u32);

pub struct Epochs {
    /// By instruction: the epoch in which it begins.
    before: Vec<Epoch>,
}

fn may_poison(func: &Function, cx: &Context<'_>, lifetimes: &Lifetimes, value: Value) -> bool {
    match func.op(value) {
        Op::Call => cx.summaries.of_callee(func, value).is_none_or(|callee| callee.writes == Regions::Anything),
        Op::EndLifetime => marked_slot(func, value).is_some_and(|slot| lifetimes.can_end(slot)),
        Op::Asm => !func.is_pure_asm(value),
        Op::Alloca | Op::StackRestore | Op::SetJump => true,
        // Another thread may have been let in.
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange | Op::Fence => true,
        _ => false,
    }
}

impl Epochs {
    pub fn new(func: &Function, cx: &Context<'_>, dominators: &Dominators, lifetimes: &Lifetimes) -> Epochs {
        let poisons = |value| may_poison(func, cx, lifetimes, value);
        let loops = cx.analyses.loops(func);
        let mut is_loop_disturbed = vec![false; loops.count()];
        for &block in dominators.order() {
            if let Some(of) = loops.of(block) {
                is_loop_disturbed[of.index()] |= func.instructions(block).any(poisons);
            }
        }
        for of in loops.inner_first() {
            if let Some(parent) = loops.parent(of) {
                is_loop_disturbed[parent.index()] |= is_loop_disturbed[of.index()];
            }
        }

        let mut before = vec![Epoch::default(); func.value_count()];
        let mut at_exit: Vec<Option<Epoch>> = vec![None; func.block_count()];
        let mut count = 0;
        for &block in dominators.order() {
            let is_quiet_header =
                loops.is_header(block) && loops.of(block).is_some_and(|of| !is_loop_disturbed[of.index()]);
            let sources = func.incoming(block).iter().map(|&edge| func.source(edge));
            let sources = sources.filter(|&source| !(is_quiet_header && dominators.dominates(block, source)));

            let mut epoch = common_epoch(sources, &at_exit).unwrap_or_else(|| next_epoch(&mut count));
            for value in func.instructions(block) {
                before[value.index()] = epoch;
                if poisons(value) {
                    epoch = next_epoch(&mut count);
                }
            }
            at_exit[block.index()] = Some(epoch);
        }
        Epochs { before }
    }

    pub fn before(&self, instruction: Value) -> Epoch {
        self.before[instruction.index()]
    }
}

fn next_epoch(count: &mut u32) -> Epoch {
    *count += 1;
    Epoch(*count)
}

/// The epoch in which all these blocks end. One that has not been reached yet has none.
fn common_epoch(mut blocks: impl Iterator<Item = Block>, at_exit: &[Option<Epoch>]) -> Option<Epoch> {
    let first = at_exit[blocks.next()?.index()];
    if blocks.all(|block| at_exit[block.index()] == first) { first } else { None }
}

/// Some bytes that are to be checked.
#[derive(Clone, Copy)]
pub struct Extent {
    pub base: Base,
    pub offset: i32,
    pub size: u64,
    pub is_aligned: bool,
}

struct Checked {
    block: Block,
    epoch: Epoch,
    extent: Extent,
}

/// How far into its granule a base points.
struct Phase {
    block: Block,
    bytes: i32,
}

/// For a walk in preorder of the dominator tree. What does not dominate one block then dominates no later one.
pub struct Known<'a> {
    dominators: &'a Dominators,
    /// For each address, the checks that began there, the latest last.
    checks: FxHashMap<(Base, i32), SmallVec<[Checked; 1]>>,
    phases: FxHashMap<Base, Phase>,
}

impl<'a> Known<'a> {
    pub fn new(dominators: &'a Dominators) -> Known<'a> {
        Known { dominators, checks: FxHashMap::default(), phases: FxHashMap::default() }
    }

    /// Whether an earlier check covers the bytes. If not, they count as checked from here on.
    pub fn cover(&mut self, extent: Extent, block: Block, epoch: Epoch) -> bool {
        let earlier = self.checks.entry((extent.base, extent.offset)).or_default();
        while earlier.last().is_some_and(|check| !self.dominators.dominates(check.block, block)) {
            earlier.pop();
        }

        // A check that relies on alignment does not vouch for an access that may straddle two granules.
        let is_covered = earlier.last().is_some_and(|check| {
            check.epoch == epoch && check.extent.size >= extent.size && (extent.is_aligned || !check.extent.is_aligned)
        });
        if !is_covered {
            earlier.push(Checked { block, epoch, extent });
        }
        is_covered
    }

    /// The address modulo the granule, if this access or a dominating one off the same base is aligned to a granule.
    pub fn phase(&mut self, extent: Extent, block: Block) -> Option<u8> {
        let granule = GRANULE as i32;
        let known = self.phases.get(&extent.base).filter(|phase| self.dominators.dominates(phase.block, block));
        let known = known.map(|phase| phase.bytes);

        if extent.is_aligned && extent.size >= GRANULE {
            if known.is_none() {
                self.phases
                    .insert(extent.base, Phase { block, bytes: extent.offset.wrapping_neg().rem_euclid(granule) });
            }
            return Some(0);
        }
        Some(known?.wrapping_add(extent.offset).rem_euclid(granule) as u8)
    }
}
