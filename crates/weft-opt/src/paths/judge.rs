//! Answers for a path by the cheapest means, and rations the questions that the solver cannot answer.

use super::shortcut::Shortcut;
use super::survey::{Step, Survey};
use crate::context::Context;
use crate::memory::Aliases;
use std::cell::OnceCell;
use weft_ir::{Edge, Function, Value};
use weft_range::PathSolver;

pub enum Verdict {
    Impossible,
    Takes(Edge),
    Unknown,
}

/// The alias analysis behind the solver's questions about loads, made when the solver is.
#[derive(Default)]
pub struct Memory<'a>(OnceCell<Aliases<'a>>);

impl Memory<'_> {
    pub fn may_change(&self, func: &Function, writer: Value, load: Value) -> bool {
        self.0.get().expect("made with the solver").may_change_on_path(func, writer, load)
    }
}

pub struct Judge<'a, 'c> {
    survey: &'a Survey<'a>,
    shortcut: Shortcut<'a>,
    memory: &'a Memory<'c>,
    may_change: &'a dyn Fn(Value, Value) -> bool,
    solver: Option<PathSolver<'a>>,
    /// How many more of the solver's answers may be "unknown". Each better answer earns one.
    pub patience: usize,
    pub solver_questions: u64,
    pub solver_answers: u64,
    pub questions: u64,
}

impl<'a, 'c: 'a> Judge<'a, 'c> {
    pub fn new(
        survey: &'a Survey<'a>,
        memory: &'a Memory<'c>,
        may_change: &'a dyn Fn(Value, Value) -> bool,
        patience: usize,
    ) -> Self {
        let shortcut = Shortcut::new(survey);
        Judge {
            survey,
            shortcut,
            memory,
            may_change,
            solver: None,
            patience,
            solver_questions: 0,
            solver_answers: 0,
            questions: 0,
        }
    }

    pub fn solver(&mut self, cx: &Context<'c>) -> &mut PathSolver<'a> {
        self.solver.get_or_insert_with(|| {
            self.memory.0.get_or_init(|| Aliases::new(self.survey.func, cx));
            PathSolver::new(cx.ranges(self.survey.func, self.survey.dominators), self.may_change)
        })
    }

    /// Whether making the last path longer could not tell more about its test.
    pub fn is_final(&self) -> bool {
        self.shortcut.tests_fresh_result()
    }

    /// For the path that begins with `entry`, given the steps after that from the last to the first. Unless the
    /// branch `may_fold`, an undecided path is not worth proving impossible.
    pub fn judge(&mut self, cx: &Context<'c>, entry: Edge, steps_backward: &[Step], may_fold: bool) -> Verdict {
        self.questions += 1;
        self.shortcut.follow(entry, steps_backward.iter().rev().copied());
        let taken = self.shortcut.taken_edge();
        if (may_fold || taken.is_some()) && self.shortcut.is_impossible() {
            return Verdict::Impossible;
        } else if let Some(taken) = taken {
            return Verdict::Takes(taken);
        } else if self.patience == 0 || self.shortcut.is_opaque() {
            return Verdict::Unknown;
        }
        let first = self.survey.func.source(entry);
        let solver = self.solver(cx);
        solver.begin(first);
        let is_possible = solver.extend(entry)
            && steps_backward.iter().rev().all(|&step| match step {
                Step::Along(edge) | Step::Decided(edge) => solver.extend(edge),
                Step::Leap { to, .. } => solver.leap(to),
            });
        let verdict = if is_possible {
            solver.taken_edge().map_or(Verdict::Unknown, Verdict::Takes)
        } else {
            Verdict::Impossible
        };
        self.solver_questions += 1;
        if matches!(verdict, Verdict::Unknown) {
            self.patience -= 1;
        } else {
            self.patience += usize::from(is_possible);
            self.solver_answers += 1;
        }
        verdict
    }
}
