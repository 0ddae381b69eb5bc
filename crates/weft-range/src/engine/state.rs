//! What the engine keeps for one function.

use super::index::Index;
use super::sites;
use crate::domain::{Range, RangeId};
use crate::infer::{Fact, Transfers};
use crate::limits;
use smallvec::SmallVec;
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

/// Something that is computed once. The answer is a range's number, except for a site.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Definition(Value),
    Entry(u32),
    /// The answer is the number of its [`Lesson`].
    Site(u32),
    /// A loop-carried value's range, before the count of trips is taken into account.
    Invariant(Value),
    /// How often a header is reached by a retreating edge after each entry.
    Trips(Block),
}

/// What a site teaches: a stretch of the facts.
#[derive(Clone, Copy)]
pub(super) struct Lesson {
    pub first: u32,
    pub end: u32,
}

impl Lesson {
    /// Has the number of the full range, so that giving up means the same for every task.
    pub const NOTHING: u32 = 0;
    pub const IMPOSSIBLE: u32 = 1;
}

/// The last answer about a value under some site. Site 0 marks an unused record.
#[derive(Clone, Copy)]
pub(super) struct Recent {
    pub site: u32,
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
    pub index: Index,
    pub transfers: Transfers<'a>,
    pub work: Work,
    /// By task: 0, or the answer plus one, and in the top bits the guesses that it depends on.
    pub(super) memo: Vec<u32>,
    /// By value.
    pub(super) recent: Vec<Recent>,
    pub(super) recompute_allowance: u64,
    /// How many more goals may be spent on proofs that fail.
    pub proof_credit: u32,
    pub(super) lessons: Vec<Lesson>,
    pub(super) facts: Vec<Fact>,
    /// The tasks on the call stack.
    pub(super) depth: u32,
    /// A task that must be done first, then those that were abandoned for it, innermost first.
    pub(super) postponed: Vec<Task>,
    pub(super) guesses: SmallVec<[Guess; limits::NESTED_GUESSES]>,
    /// One bit for each guess that the current task has relied on.
    pub(super) reliance: u32,
    /// The count of evaluations at which the outermost guess gives up.
    pub(super) guess_deadline: u64,
    /// How many more evaluations may be spent under guesses.
    pub(super) guess_allowance: u64,
    /// The constants that values under guess were compared with.
    pub(super) thresholds: Vec<Value>,
}

impl<'a> Engine<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        let index = sites::build(func, symbols, dominators);
        let tasks = func.value_count() + index.entries.len() + index.sites.len() + index.cycle_records as usize;
        Engine {
            func,
            dominators,
            calls: None,
            transfers: Transfers::new(func, symbols),
            work: Work { entries: index.entries.len() as u64 - 1, ..Work::default() },
            memo: vec![0; tasks],
            recent: vec![Recent { site: 0, depth: 0, range: RangeId::FULL }; func.value_count()],
            recompute_allowance: limits::BASE_RECOMPUTATIONS
                + index.point_count() as u64 / limits::POINTS_PER_RECOMPUTATION,
            proof_credit: limits::BASE_GOALS + index.point_count() as u32 / limits::POINTS_PER_GOAL,
            lessons: Vec::with_capacity(index.sites.len() / 2),
            facts: Vec::with_capacity(index.entries.len() / 2),
            depth: 0,
            postponed: Vec::new(),
            guesses: SmallVec::new(),
            reliance: 0,
            guess_deadline: 0,
            guess_allowance: limits::BASE_LOOP_STEPS + index.point_count() as u64 / limits::POINTS_PER_LOOP_STEP,
            thresholds: Vec::new(),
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
