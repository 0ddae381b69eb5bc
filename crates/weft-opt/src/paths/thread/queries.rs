//! Puts a backward search's paths to the path solver, and decides how much effort each is worth.
//!
//! Every path gets the solver's first stage. Its second stage costs a range engine, so that is allowed where the
//! engine is cheap or the path is hot, and only until it has failed too often.

use super::phase::Phase;
use super::step::Step;
use crate::cost::tapered;
use crate::limits::paths::{
    BASE_RANGE_MISSES, FULL_RATE_VALUES, HOT_PATH_FLOW, LATE_RANGE_MISSES, RELATED_RANGE_MISSES, VALUES_PER_RANGE_MISS,
};
use crate::paths::survey::Survey;
use weft_ir::{Edge, Function};
use weft_range::{Effort, Outcome, PathSolver, Tally};

/// How often the solver may still turn to ranges in vain. Each path that they decide earns one more try.
#[derive(Clone, Copy)]
pub struct RangeBudget {
    misses: u64,
    /// Whether a hot path may have an engine built for a large function.
    builds_large_engines: bool,
    /// Whether proofs by cases are tried in a small function.
    pub allows_cases: bool,
}

impl RangeBudget {
    pub fn new(func: &Function, phase: Phase) -> RangeBudget {
        match phase {
            // Until the range pass has made operations cheaper, it is not known which branches could be selects. A
            // thread through arithmetic would often spoil one.
            Phase::BeforeInlining => RangeBudget { misses: 0, builds_large_engines: false, allows_cases: false },
            Phase::BeforeLoops => {
                let earned = tapered(func.value_count() as u64, FULL_RATE_VALUES) / VALUES_PER_RANGE_MISS;
                RangeBudget { misses: BASE_RANGE_MISSES + earned, builds_large_engines: true, allows_cases: true }
            }
            // What is new is mostly constants: on back edges, and at the tests that rotation copied.
            Phase::AfterLoops => {
                RangeBudget { misses: LATE_RANGE_MISSES, builds_large_engines: false, allows_cases: false }
            }
        }
    }

    /// A later round has less to find.
    pub fn for_next_round(self) -> RangeBudget {
        RangeBudget { builds_large_engines: false, allows_cases: false, ..self }
    }

    pub fn after(self, tally: Tally) -> RangeBudget {
        RangeBudget { misses: (self.misses + tally.decided_by_ranges).saturating_sub(tally.missed_by_ranges), ..self }
    }
}

pub struct Queries<'a> {
    pub survey: &'a Survey<'a>,
    pub solver: PathSolver<'a>,
    /// As it was when the solver was made.
    pub budget: RangeBudget,
    /// How many paths the proofs by cases have asked about.
    pub cases: u64,
}

impl Queries<'_> {
    /// For the path that begins with `entry`, given the steps after that from the last to the first.
    pub fn outcome(&mut self, entry: Edge, steps_backward: &[Step]) -> Outcome {
        self.follow(entry, steps_backward);
        let effort = self.effort(entry);
        self.solver.outcome(effort)
    }

    /// The same for a proof by cases, which has a budget of its own. A path that takes another edge than the expected
    /// one is checked by all means for being possible.
    pub fn outcome_of_case(&mut self, entry: Edge, steps_backward: &[Step], expected: Option<Edge>) -> Outcome {
        self.cases += 1;
        self.follow(entry, steps_backward);
        match self.solver.uncounted_outcome(Effort::Screened) {
            Outcome::Takes(taken) if Some(taken) != expected && !self.solver.is_feasible(Effort::Full) => {
                Outcome::Impossible
            }
            outcome => outcome,
        }
    }

    #[inline]
    fn follow(&mut self, entry: Edge, steps_backward: &[Step]) {
        self.solver.follow(&[entry]);
        for &step in steps_backward.iter().rev() {
            match step {
                Step::Along(edge) | Step::Decided(edge) => self.solver.extend(edge),
                Step::Leap { to, .. } => self.solver.leap(to),
            }
        }
    }

    /// Whether the path that was last asked about is plainly impossible.
    pub fn is_impossible(&mut self) -> bool {
        !self.solver.is_feasible(Effort::Direct)
    }

    fn effort(&self, entry: Edge) -> Effort {
        let survey = self.survey;
        if self.budget.after(self.solver.tally()).misses == 0 {
            return if self.may_overdraw(entry) { Effort::Related } else { Effort::Direct };
        }

        let is_cheap = survey.is_small() || self.solver.has_index();
        let is_hot = || survey.is_in_loop(survey.func.source(entry)) && survey.flow(entry) >= HOT_PATH_FLOW;
        if is_cheap || self.budget.builds_large_engines && is_hot() { Effort::Screened } else { Effort::Direct }
    }

    /// Once the budget is spent, a path in a loop may still have ranges for the likeliest kind of question.
    fn may_overdraw(&self, entry: Edge) -> bool {
        let tally = self.solver.tally();
        let limit = self.budget.misses + tally.decided_by_ranges + RELATED_RANGE_MISSES;
        self.budget.builds_large_engines
            && tally.missed_by_ranges < limit
            && self.solver.has_index()
            && self.survey.is_in_loop(self.survey.func.source(entry))
    }
}
