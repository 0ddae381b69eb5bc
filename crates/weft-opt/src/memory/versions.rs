//! Memory SSA with one version for all of memory, so that its size does not depend on how many variables there are.
//!
//! ```text
//! b0: store %p, 1         makes version 1
//!     br %c, b1, b2
//! b1: call @f()           makes version 2
//!     jump b2
//! b2:                     version 3 joins 1 and 2
//!     %x = load.i32 %p    sees version 3
//! ```
//!
//! Whether a place is the same in two versions is asked by walking from the later to the earlier. One pass's walks share
//! a budget in proportion to the function; when it is spent they only get shorter.

use super::aliases::{Aliases, writes_as_barrier};
use super::place::Place;
use crate::limits::memory::{
    FAILED_VERSION_STEP_COST, VERSION_STEPS_PER_FUNCTION, VERSION_STEPS_PER_VALUE, VERSION_WALK_STEPS,
    VERSION_WALK_STEPS_WITHOUT_BUDGET,
};
use cranelift_entity::EntityRef;
use std::rc::Rc;
use weft_ir::{Block, Class, Dominators, Function, Op, Value};

/// A state of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(u32);

impl Version {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Write {
        writer: Value,
        before: Version,
    },
    /// The top of a block.
    Join(Block),
}

/// The versions of a function, as the cache keeps them.
#[derive(PartialEq, Eq)]
pub struct MemorySsa {
    /// By version.
    causes: Vec<Cause>,
    /// By value: the version just after the instruction.
    after: Vec<Version>,
    /// By block.
    at_end: Vec<Option<Version>>,
}

#[inline]
fn makes_version(func: &Function, value: Value) -> bool {
    match func.op(value) {
        op if op.class() != Class::Effect => false,
        Op::Store | Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet | Op::BeginLifetime | Op::EndLifetime => true,
        _ => writes_as_barrier(func, value),
    }
}

impl MemorySsa {
    pub fn new(func: &Function, dominators: &Dominators) -> MemorySsa {
        let mut ssa = MemorySsa {
            causes: Vec::with_capacity(func.value_count() / 4),
            after: vec![Version::default(); func.value_count()],
            at_end: vec![None; func.block_count()],
        };
        for &block in dominators.order() {
            let mut current = ssa.agreed_on_entry(func, block).unwrap_or_else(|| ssa.add(Cause::Join(block)));
            for value in func.instructions(block) {
                if makes_version(func, value) {
                    current = ssa.add(Cause::Write { writer: value, before: current });
                }
                ssa.after[value.index()] = current;
            }
            ssa.at_end[block.index()] = Some(current);
        }
        ssa
    }

    #[inline]
    fn add(&mut self, cause: Cause) -> Version {
        self.causes.push(cause);
        Version(self.causes.len() as u32 - 1)
    }

    /// The version that every edge brings, if all come from blocks seen before and bring the same.
    #[inline]
    fn agreed_on_entry(&self, func: &Function, block: Block) -> Option<Version> {
        let (&first, others) = func.incoming(block).split_first()?;
        let version = self.at_end[func.source(first).index()]?;
        for &edge in others {
            if self.at_end[func.source(edge).index()] != Some(version) {
                return None;
            }
        }
        Some(version)
    }
}

/// One pass's view of the versions. Stays valid while instructions and edges are deleted, and loads are added through
/// [`Self::inherit`].
pub struct Versions {
    ssa: Rc<MemorySsa>,
    /// What `ssa.after` would hold for the values made since.
    after_new_values: Vec<Version>,
    /// By version: the number of the last walk that passed.
    visited: Vec<u32>,
    walks: u32,
    budget: usize,
    /// Of all the walks so far.
    pub steps: u64,
    pending: Vec<Version>,
}

impl Versions {
    pub fn new(ssa: Rc<MemorySsa>) -> Versions {
        Versions {
            after_new_values: Vec::new(),
            visited: Vec::new(),
            walks: 0,
            budget: VERSION_STEPS_PER_VALUE * ssa.after.len() + VERSION_STEPS_PER_FUNCTION,
            steps: 0,
            pending: Vec::new(),
            ssa,
        }
    }

    /// What a load sees, or what a write leaves.
    #[inline]
    pub fn after(&self, value: Value) -> Version {
        match self.ssa.after.get(value.index()) {
            Some(&version) => version,
            None => self.after_new_values[value.index() - self.ssa.after.len()],
        }
    }

    /// What an instruction finds.
    #[inline]
    pub fn before(&self, value: Value) -> Version {
        match self.cause(self.after(value)) {
            Cause::Write { writer, before } if writer == value => before,
            _ => self.after(value),
        }
    }

    /// None for an unreachable block.
    pub fn at_end(&self, block: Block) -> Option<Version> {
        self.ssa.at_end.get(block.index()).copied().flatten()
    }

    #[inline]
    pub fn cause(&self, version: Version) -> Cause {
        self.ssa.causes[version.index()]
    }

    /// Records the version that the newest load sees.
    pub fn inherit(&mut self, load: Value, version: Version) {
        self.after_new_values.resize(load.index() - self.ssa.after.len(), Version::default());
        self.after_new_values.push(version);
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
        self.walks += 1;
        self.visited.resize(self.ssa.causes.len(), 0);
        self.visited[earlier.index()] = self.walks;
        self.pending.clear();
        self.pending.push(later);

        let allowed = if self.budget == 0 { VERSION_WALK_STEPS_WITHOUT_BUDGET } else { VERSION_WALK_STEPS };
        let mut steps_left = allowed;
        let is_unchanged = self.walk_back(func, aliases, place, &mut steps_left);

        let steps = allowed - steps_left;
        let step_cost = if is_unchanged { 1 } else { FAILED_VERSION_STEP_COST };
        self.budget = self.budget.saturating_sub(step_cost * steps);
        self.steps += steps as u64;
        is_unchanged
    }

    /// Whether every way back from the pending versions meets a visited one before a write of the place.
    #[inline]
    fn walk_back(&mut self, func: &Function, aliases: &Aliases<'_>, place: &Place, steps_left: &mut usize) -> bool {
        let mut take_steps = |steps: usize| {
            let is_affordable = steps <= *steps_left;
            *steps_left = steps_left.saturating_sub(steps);
            is_affordable
        };

        while let Some(version) = self.pending.pop() {
            if std::mem::replace(&mut self.visited[version.index()], self.walks) == self.walks {
                continue;
            }
            match self.cause(version) {
                Cause::Write { writer, before } => {
                    if !take_steps(1) || aliases.may_write(func, writer, place) {
                        return false;
                    }
                    self.pending.push(before);
                }
                Cause::Join(block) => {
                    if !take_steps(func.incoming(block).len()) || block == func.entry() {
                        return false;
                    }
                    for &edge in func.incoming(block) {
                        if let Some(arriving) = self.at_end(func.source(edge)) {
                            self.pending.push(arriving);
                        }
                    }
                }
            }
        }
        true
    }
}
