//! Answers for a path by the cheapest means, and rations the questions that the solver cannot answer.

use super::prospect::Prospect;
use super::shortcut::{Shortcut, Verdict};
use super::survey::{Step, Survey};
use crate::analyses::Analyses;
use crate::context::Context;
use crate::memory::Aliases;
use std::cell::OnceCell;
use weft_ir::{Edge, Function, Value};
use weft_range::PathSolver;

/// A path in a loop is hot if it is expected to be entered so many times in each call.
const HOT_FLOW: f32 = 1.0;

/// A range engine costs a walk of the function. In one that is not small, only a hot path is worth one.
pub fn is_small(func: &Function) -> bool {
    func.value_count() <= 400
}

/// The alias analysis behind the solver's questions about loads, made for the first of them.
pub struct Memory<'a> {
    analyses: Analyses<'a>,
    aliases: OnceCell<Aliases<'a>>,
}

impl<'a> Memory<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        Memory { analyses: cx.analyses.clone(), aliases: OnceCell::new() }
    }

    pub fn may_change(&self, func: &Function, writer: Value, load: Value) -> bool {
        let aliases = self.aliases.get_or_init(|| self.analyses.aliases(func));
        aliases.may_change_on_path(func, writer, load)
    }
}

pub struct Judge<'a> {
    survey: &'a Survey<'a>,
    shortcut: Shortcut<'a>,
    may_change: &'a dyn Fn(Value, Value) -> bool,
    solver: Option<PathSolver<'a>>,
    /// How many more of the solver's answers may be "unknown". Each better answer earns one.
    pub patience: usize,
    pub solver_questions: u64,
    pub solver_answers: u64,
    pub questions: u64,
}

impl<'a> Judge<'a> {
    pub fn new(survey: &'a Survey<'a>, may_change: &'a dyn Fn(Value, Value) -> bool, patience: usize) -> Self {
        let shortcut = Shortcut::new(survey);
        Judge {
            survey,
            shortcut,
            may_change,
            solver: None,
            patience,
            solver_questions: 0,
            solver_answers: 0,
            questions: 0,
        }
    }

    pub fn solver(&mut self, cx: &Context<'a>) -> &mut PathSolver<'a> {
        self.solver.get_or_insert_with(|| {
            PathSolver::new(cx.ranges(self.survey.func, self.survey.dominators), self.may_change)
        })
    }

    /// For the path that begins with `entry`, given the steps after that from the last to the first. Unless the
    /// branch `may_fold`, an undecided path is not worth proving impossible.
    pub fn judge(&mut self, cx: &Context<'a>, entry: Edge, steps_backward: &[Step], may_fold: bool) -> Verdict {
        self.questions += 1;
        let quick = self.shortcut.judge(entry, steps_backward.iter().rev().copied(), may_fold);
        let first = self.survey.func.source(entry);
        let is_hot = || self.survey.loops.depth(first) > 0 && self.survey.flow(entry) >= HOT_FLOW;
        let is_worth_a_solver = || self.solver.is_some() || is_small(self.survey.func) || is_hot();
        if self.patience == 0 || !matches!(quick, Verdict::Unknown(Prospect::Solver)) || !is_worth_a_solver() {
            return quick;
        }
        let solver = self.solver(cx);
        solver.begin(first);
        let is_possible = solver.extend(entry)
            && steps_backward.iter().rev().all(|&step| match step {
                Step::Along(edge) | Step::Decided(edge) => solver.extend(edge),
                Step::Leap { to, .. } => solver.leap(to),
            });
        let verdict = if is_possible { solver.taken_edge().map_or(quick, Verdict::Takes) } else { Verdict::Impossible };
        self.solver_questions += 1;
        if matches!(verdict, Verdict::Unknown(_)) {
            self.patience -= 1;
        } else {
            self.patience += usize::from(is_possible);
            self.solver_answers += 1;
        }
        verdict
    }
}
