//! Proves by cases that a comparison of numbers always gives one answer. Nothing is copied.
//!
//! ```text
//!     br (slt %a, %b), join(%a), join(%b)       On the first edge %least is %a, so %a exceeds 9.
//! join(%least):                                 On the second, %a is at least %b, which exceeds 9.
//!     br (slt 9, %least), large, out
//! large:
//!     br (slt %a, 5), never, always       =>    jump always
//! ```
//!
//! A range at a join forgets which values arrived together, and under which conditions. So the paths to the branch are
//! split at each join that chooses something which the comparison, or a condition on the way, depends on. A case is
//! closed when it is impossible, or gives the answer that the others give. Otherwise it is split at the next join.
//!
//! `backward` looks for paths to copy, and goes on after a failure. This search ends as soon as a case stays open or
//! two differ. For most branches that is after two questions, so it can afford to go farther and to ask the ranges more.

use super::interest::{Interest, Role};
use super::plan::{Decision, Plan};
use super::queries::Queries;
use super::step::Step;
use crate::limits::paths::{CASE_JOIN_DISTANCE, CASE_PATH_STEPS, CASES_PER_BRANCH};
use crate::paths::survey::Survey;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Op, Value};
use weft_range::Outcome;

/// Why the proof fails.
enum Failure {
    /// A case is undecided, and no join is left to split it at.
    OpenCase,
    AnswersDiffer,
    OutOfBudget,
}

struct Proof<'s, 'a> {
    survey: &'a Survey<'a>,
    queries: &'s mut Queries<'a>,
    interest: &'s mut Interest<'a>,
    plan: &'s Plan,
    /// The path in hand, from the branch backward.
    steps: SmallVec<[Step; CASE_PATH_STEPS]>,
    /// The edge that the possible cases so far take.
    taken: Option<Edge>,
    cases_left: usize,
}

/// Whether the condition orders two integers, or tests a computed one. For flags and pointers `backward` is enough.
fn compares_numbers(func: &Function, condition: Value) -> bool {
    match func.op(condition) {
        Op::SLt | Op::SLe | Op::ULt | Op::ULe => func.ty(func.operand(condition, 0)).is_int(),
        Op::Eq | Op::Ne => matches!(func.op(func.operand(condition, 0)), Op::Add | Op::Sub | Op::Mul | Op::Or),
        _ => false,
    }
}

/// The only edge that the branch on this condition can take.
pub fn prove<'a>(
    queries: &mut Queries<'a>,
    interest: &mut Interest<'a>,
    plan: &Plan,
    branch: Block,
    condition: Value,
) -> Option<Edge> {
    let survey = queries.survey;
    let func = survey.func;
    if func.op(func.end_of(branch)) != Op::Branch || !compares_numbers(func, condition) {
        return None;
    }

    // The range pass has tried a relation between two variables on each edge of their joins.
    interest.focus(condition, CASE_JOIN_DISTANCE);
    let both_vary = func.operands(condition).all(|side| !func.is_constant(side));
    if both_vary && interest.has_joined_subject() {
        return None;
    }

    let mut proof =
        Proof { survey, queries, interest, plan, steps: SmallVec::new(), taken: None, cases_left: CASES_PER_BRANCH };
    proof.split(branch, None).ok()?;
    proof.taken
}

impl Proof<'_, '_> {
    /// Closes the case in hand, whose path starts at `head` and may be known to give an answer.
    fn split(&mut self, head: Block, answer: Option<Edge>) -> Result<(), Failure> {
        let Some(join) = self.climb_to_join(head) else {
            return self.accept(answer.ok_or(Failure::OpenCase)?);
        };

        let survey = self.survey;
        for &edge in survey.func.incoming(join) {
            if self.plan.decision(edge) != Decision::Removed && survey.dominators.is_reachable(survey.func.source(edge))
            {
                self.close(edge, answer)?;
            }
        }
        Ok(())
    }

    fn accept(&mut self, answer: Edge) -> Result<(), Failure> {
        if *self.taken.get_or_insert(answer) == answer { Ok(()) } else { Err(Failure::AnswersDiffer) }
    }

    /// For the path in hand when it is entered by this edge.
    fn close(&mut self, entry: Edge, inherited: Option<Edge>) -> Result<(), Failure> {
        self.cases_left = self.cases_left.checked_sub(1).ok_or(Failure::OutOfBudget)?;
        let answer = match self.queries.outcome_of_case(entry, &self.steps, self.taken) {
            Outcome::Impossible => return Ok(()),
            Outcome::Takes(taken) => Some(taken),
            Outcome::Unknown | Outcome::Unknowable => inherited,
        };
        if answer.is_some() && answer == self.taken {
            return Ok(());
        }

        // Even a case with an answer is split, since earlier joins may show that it never arises.
        let length = self.steps.len();
        let checkpoint = self.interest.checkpoint();
        self.prepend(entry);
        self.split(self.survey.func.source(entry), answer)?;
        self.steps.truncate(length);
        self.interest.roll_back(checkpoint);
        Ok(())
    }

    fn prepend(&mut self, edge: Edge) {
        self.interest.cross(edge);
        self.steps.push(Step::Along(edge));
    }

    /// Grows the path up the dominator tree until it starts at a join that is worth splitting at.
    fn climb_to_join(&mut self, mut head: Block) -> Option<Block> {
        let survey = self.survey;
        let mut goal = self.interest.next_join(head)?;
        while self.steps.len() < CASE_PATH_STEPS {
            let edges = survey.func.incoming(head);
            if edges.len() > 1 && !survey.loops().is_header(head) && self.interest.is_chosen_at(head, Role::Guard) {
                return Some(head);
            }

            let from = survey.dominators.parent(head)?;
            match *edges {
                [edge] => self.prepend(edge),
                _ => self.steps.push(Step::Leap { from, to: head }),
            }
            // Above the last join that bears on the comparison, only the conditions on the way could still be decided.
            if head == goal {
                goal = self.interest.next_join(from)?;
            }
            head = from;
        }
        None
    }
}
