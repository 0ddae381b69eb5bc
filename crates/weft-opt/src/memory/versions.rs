//! Memory SSA with one version for all of memory, so that its size does not depend on how many variables there are.
//!
//! Each instruction that may write makes a version, and so does each join of different ones. Whether a
//! place is the same in two versions is asked by walking from the later to the earlier. The walks share
//! a budget in proportion to the function; when it is spent they only get shorter.

use super::aliases::{Aliases, Place, writes_as_barrier};
use cranelift_entity::EntityRef;
use weft_ir::{Block, Dominators, Function, Op, Value};

const LONGEST_WALK: u32 = 1024;
const WALK_WITHOUT_BUDGET: u32 = 8;
const STEPS_PER_VALUE: usize = 4;
const STEPS_PER_FUNCTION: usize = 1 << 19;
/// A walk that fails is likely to fail again in the next pass, so each of its steps counts as this many.
const PRICE_OF_FAILURE: usize = 16;

/// A state of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(u32);

#[derive(Clone, Copy)]
pub enum Cause {
    /// An instruction, and the version before it.
    Write(Value, Version),
    /// The top of a block.
    Join(Block),
}

pub struct Versions {
    causes: Vec<Cause>,
    /// By value: the version just after the instruction.
    after: Vec<Version>,
    at_end: Vec<Option<Version>>,
    /// By version: the number of the last walk that passed.
    visited: Vec<u32>,
    walks: u32,
    budget: usize,
    /// Of all the walks so far.
    pub steps: u64,
    pending: Vec<Version>,
}

impl Versions {
    /// Stays valid while instructions and edges are deleted, and loads are added through [`Self::inherit`].
    pub fn new(func: &Function, dominators: &Dominators) -> Versions {
        let mut causes = Vec::new();
        let (mut after, mut at_end) = (vec![Version(0); func.value_count()], vec![None; func.block_count()]);
        for &block in dominators.order() {
            let mut add = |cause| {
                causes.push(cause);
                Version(causes.len() as u32 - 1)
            };
            let mut arriving = func.incoming(block).iter().map(|&edge| at_end[func.source(edge).index()]);
            let agreed = arriving.next().flatten().filter(|&first| arriving.all(|other| other == Some(first)));
            let mut current = agreed.unwrap_or_else(|| add(Cause::Join(block)));
            for value in func.instructions(block) {
                let op = func.op(value);
                if matches!(op, Op::Store | Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet | Op::EndLifetime)
                    || writes_as_barrier(func, value)
                {
                    current = add(Cause::Write(value, current));
                }
                after[value.index()] = current;
            }
            at_end[block.index()] = Some(current);
        }
        let budget = STEPS_PER_VALUE * func.value_count() + STEPS_PER_FUNCTION;
        Versions {
            visited: vec![0; causes.len()],
            causes,
            after,
            at_end,
            walks: 0,
            budget,
            steps: 0,
            pending: Vec::new(),
        }
    }

    /// What a load sees, or what a write leaves.
    #[inline]
    pub fn after(&self, value: Value) -> Version {
        self.after[value.index()]
    }

    /// What an instruction finds.
    #[inline]
    pub fn before(&self, value: Value) -> Version {
        match self.cause(self.after(value)) {
            Cause::Write(writer, before) if writer == value => before,
            _ => self.after(value),
        }
    }

    /// None for an unreachable block.
    pub fn at_end(&self, block: Block) -> Option<Version> {
        self.at_end.get(block.index()).copied().flatten()
    }

    #[inline]
    pub fn cause(&self, version: Version) -> Cause {
        self.causes[version.0 as usize]
    }

    /// Records the version that a new load sees.
    pub fn inherit(&mut self, load: Value, version: Version) {
        self.after.resize(self.after.len().max(load.index() + 1), Version(0));
        self.after[load.index()] = version;
    }

    /// Whether the place is surely the same in `later` as in `earlier`, which dominates it.
    pub fn is_unchanged(
        &mut self,
        func: &Function,
        aliases: &Aliases<'_>,
        place: &Place,
        earlier: Version,
        later: Version,
    ) -> bool {
        if earlier == later {
            return true;
        }
        let allowed = if self.budget == 0 { WALK_WITHOUT_BUDGET } else { LONGEST_WALK };
        let mut steps = 0;
        self.walks += 1;
        self.visited[earlier.0 as usize] = self.walks;
        self.pending.clear();
        self.pending.push(later);
        let unchanged = loop {
            let Some(version) = self.pending.pop() else { break true };
            if std::mem::replace(&mut self.visited[version.0 as usize], self.walks) == self.walks {
                continue;
            }
            match self.cause(version) {
                Cause::Write(writer, before) => {
                    steps += 1;
                    if steps > allowed || aliases.may_write(func, writer, place) {
                        break false;
                    }
                    self.pending.push(before);
                }
                Cause::Join(block) => {
                    steps += func.incoming(block).len() as u32;
                    if steps > allowed || block == func.entry() {
                        break false;
                    }
                    let sources = func.incoming(block).iter().map(|&edge| func.source(edge));
                    self.pending
                        .extend(sources.filter_map(|source| self.at_end.get(source.index()).copied().flatten()));
                }
            }
        };
        self.steps += u64::from(steps.min(allowed));
        let price = if unchanged { 1 } else { PRICE_OF_FAILURE };
        self.budget = self.budget.saturating_sub(price * steps.min(allowed) as usize);
        unchanged
    }
}
