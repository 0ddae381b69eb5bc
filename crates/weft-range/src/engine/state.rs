//! What the engine keeps for one function.

use super::index::Index;
use crate::domain::{Range, RangeId};
use crate::infer::{Fact, Transfers};
use crate::limits;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Function, Symbol, Symbols, Value};

/// What is known across calls. A range of the wrong type is ignored.
pub trait CallRanges {
    fn result(&self, function: Symbol) -> Option<&Range>;
    fn parameter(&self, function: Symbol, index: usize) -> Option<&Range>;
}

/// How much the engine has done, in counts that do not depend on the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// The size of the index: one for each value of each site.
    pub entries: u64,
    /// Definitions, sites and entries evaluated, those under a guess about a loop included.
    pub evaluations: u64,
    /// Values computed afresh at a point, because an operand had been narrowed.
    pub recomputations: u64,
    /// Goals that proofs of relations went through.
    pub goals: u64,
}

impl Work {
    /// All that questions have cost, for a client's budget.
    pub fn steps(self) -> u64 {
        self.evaluations + self.recomputations + self.goals
    }
}

/// Something that is computed once. The answer is a range's number, except for a site.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Definition(Value),
    Entry(u32),
    /// The answer is a [`FactsId`].
    Site(u32),
    /// A loop-carried value's range, before the trip count is taken into account.
    Invariant(Value),
    /// How often a header is reached by a retreating edge after each entry.
    Trips(Block),
}

/// Names the facts that follow from a site's condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FactsId(pub u32);

impl FactsId {
    /// Has the number of the full range, so that giving up means the same for every task.
    pub const NONE: FactsId = FactsId(0);
    /// The condition cannot hold.
    pub const IMPOSSIBLE: FactsId = FactsId(1);
    const RESERVED: u32 = 2;
}

/// The facts of all sites, one list after another.
pub(super) struct FactLists {
    facts: Vec<Fact>,
    lists: Vec<std::ops::Range<u32>>,
}

impl FactLists {
    pub fn add(&mut self, facts: &[Fact]) -> FactsId {
        let id = FactsId(FactsId::RESERVED + self.lists.len() as u32);
        let start = self.facts.len() as u32;
        self.facts.extend_from_slice(facts);
        self.lists.push(start..self.facts.len() as u32);
        id
    }

    pub fn get(&self, id: FactsId) -> &[Fact] {
        let Some(number) = id.0.checked_sub(FactsId::RESERVED) else { return &[] };
        let list = &self.lists[number as usize];
        &self.facts[list.start as usize..list.end as usize]
    }
}

/// The last answer about a value under some site. Site 0 marks an unused record.
#[derive(Clone, Copy)]
pub(super) struct Recent {
    pub site: u32,
    /// How many operations deep the value was recomputed.
    pub depth: u32,
    pub range: RangeId,
}

/// A loop header whose parameters stand for guesses for the time being.
pub(super) struct Guess {
    pub header: Block,
    /// The places in the memo that depend on it, and on no later guess.
    pub dependents: Vec<u32>,
}

pub struct Engine<'a> {
    pub func: &'a Function,
    pub dominators: &'a Dominators,
    pub calls: Option<&'a dyn CallRanges>,
    pub index: Rc<Index>,
    pub transfers: Transfers<'a>,
    pub work: Work,

    // The answers so far.
    /// By task: 0, or the answer plus one, and in the top bits the guesses that it depends on.
    pub(super) memo: Vec<u32>,
    /// By value.
    pub(super) recent: Vec<Recent>,
    pub(super) site_facts: FactLists,

    // The tasks in progress.
    /// How many are on the call stack.
    pub(super) depth: u32,
    /// A task that must be done first, then those that were abandoned for it, innermost first.
    pub(super) postponed: Vec<Task>,

    // The loops that are being solved.
    pub(super) guesses: SmallVec<[Guess; limits::NESTED_GUESSES]>,
    /// One bit for each guess that the current task has relied on.
    pub(super) reliance: u32,
    /// The constants that values under guess were compared with.
    pub(super) thresholds: Vec<Value>,

    // The budgets.
    /// The count of recomputations after which they go only one operation deep.
    pub(super) recompute_allowance: u64,
    /// How many more goals may be spent on proofs that fail.
    pub proof_credit: u32,
    /// The count of evaluations at which the outermost guess gives up.
    pub(super) guess_deadline: u64,
    /// How many more evaluations may be spent under guesses.
    pub(super) guess_allowance: u64,
}

impl<'a> Engine<'a> {
    pub fn new(
        func: &'a Function,
        symbols: &'a Symbols,
        dominators: &'a Dominators,
        calls: Option<&'a dyn CallRanges>,
        index: Rc<Index>,
    ) -> Self {
        let tasks = func.value_count() + index.entries.len() + index.sites.len() + index.cycle_records as usize;
        let points = index.point_count() as u64;
        Engine {
            func,
            dominators,
            calls,
            transfers: Transfers::new(func, symbols),
            work: Work { entries: index.entries.len() as u64 - 1, ..Work::default() },
            memo: vec![0; tasks],
            recent: vec![Recent { site: 0, depth: 0, range: RangeId::FULL }; func.value_count()],
            site_facts: FactLists {
                facts: Vec::with_capacity(index.entries.len() / 2),
                lists: Vec::with_capacity(index.sites.len() / 2),
            },
            depth: 0,
            postponed: Vec::new(),
            guesses: SmallVec::new(),
            reliance: 0,
            thresholds: Vec::new(),
            recompute_allowance: limits::BASE_RECOMPUTATIONS + points / limits::POINTS_PER_RECOMPUTATION,
            proof_credit: limits::BASE_GOALS + points as u32 / limits::POINTS_PER_GOAL,
            guess_deadline: 0,
            guess_allowance: limits::BASE_LOOP_STEPS + points / limits::POINTS_PER_LOOP_STEP,
            index,
        }
    }

    /// The block of a parameter or an instruction.
    #[inline]
    pub fn home(&self, value: Value) -> Block {
        self.func.block_of(value).expect("a value in a block")
    }

    /// The point just before a block's terminator.
    #[inline]
    pub fn end(&self, block: Block) -> u32 {
        self.index.position(self.func.end_of(block))
    }

    /// Whether the value has been defined whenever the end of the block is reached.
    #[inline]
    pub fn is_visible(&self, value: Value, block: Block) -> bool {
        self.func.block_of(value).is_none_or(|home| self.dominators.dominates(home, block))
    }
}
