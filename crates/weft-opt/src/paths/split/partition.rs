//! Groups the edges into a join by what they know of the values that matter after it.

use super::uses::{Question, Use};
use crate::paths::survey::{Survey, is_parameter_of};
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Edge, Function, Op, Value};
use weft_range::{Effort, PathSolver};

/// What an edge knows of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Bits(u128),
    /// It is this address of a symbol.
    Address(Value),
    /// It is a signed division that gives the same as an unsigned one.
    Unsigned,
    /// It equals its operand of this number.
    Operand(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fact {
    pub question: Question,
    pub known: Known,
}

impl Fact {
    pub fn value(self) -> Value {
        match self.question {
            Question::Constant(value) | Question::Outcome(value) | Question::Operands(value) => value,
        }
    }
}

type Facts = SmallVec<[Fact; 4]>;

/// What one edge into a join knows.
pub struct Knowledge {
    edge: Edge,
    facts: Facts,
}

/// The edges that know the same.
pub struct Group {
    pub facts: Facts,
    pub edges: SmallVec<[Edge; 2]>,
    /// How often they are taken in one call.
    pub flow: f32,
}

/// Puts the questions of a join's uses to each of its edges.
pub fn ask_edges(survey: &Survey<'_>, solver: &mut PathSolver<'_>, join: Block, uses: &[Use]) -> Vec<Knowledge> {
    let func = survey.func;
    let is_worth_ranges = survey.is_small() || solver.has_index() || survey.is_in_loop(join);
    let effort = if is_worth_ranges { Effort::Full } else { Effort::Direct };

    let mut questions: SmallVec<[Question; 8]> = uses.iter().map(|it| it.question).collect();
    questions.sort_unstable();
    questions.dedup();

    let mut edges = Vec::new();
    for &edge in func.incoming(join) {
        if !survey.dominators.is_reachable(func.source(edge)) {
            continue;
        }
        solver.enter(edge);
        let mut facts = Facts::new();
        for &question in &questions {
            if let Some(known) = answer(func, solver, join, question, effort) {
                facts.push(Fact { question, known });
            }
        }
        edges.push(Knowledge { edge, facts });
    }
    edges
}

/// Groups the edges by the answers that the uses need. An edge that has none is in no group.
pub fn partition(survey: &Survey<'_>, edges: &[Knowledge], uses: &[Use]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for Knowledge { edge, facts } in edges {
        let is_needed = |fact: &Fact| uses.iter().any(|it| it.question == fact.question);
        let facts: Facts = facts.iter().copied().filter(is_needed).collect();
        if facts.is_empty() {
            continue;
        }

        let flow = survey.flow(*edge);
        if let Some(group) = groups.iter_mut().find(|group| group.facts == facts) {
            group.edges.push(*edge);
            group.flow += flow;
        } else {
            groups.push(Group { facts, edges: smallvec![*edge], flow });
        }
    }
    groups
}

/// The solver stands at the top of the join.
fn answer(
    func: &Function,
    solver: &mut PathSolver<'_>,
    join: Block,
    question: Question,
    effort: Effort,
) -> Option<Known> {
    match question {
        Question::Constant(value) if is_parameter_of(func, value, join) => {
            let argument = solver.same_as(value);
            match func.op(argument) {
                Op::Address => Some(Known::Address(argument)),
                _ => solver.constant(value, Effort::Direct).map(Known::Bits),
            }
        }
        Question::Constant(value) => solver.constant(value, effort).map(Known::Bits),
        Question::Outcome(comparison) => {
            let (left, right) = func.operand_pair(comparison);
            let bits = if effort != Effort::Direct {
                solver.compare(func.op(comparison), left, right).map(u128::from)
            } else if func.block_of(comparison) == Some(join) {
                solver.constant(comparison, effort)
            } else {
                None
            };
            bits.map(Known::Bits)
        }
        Question::Operands(_) if effort == Effort::Direct => None,
        Question::Operands(instruction) => match func.op(instruction) {
            Op::Abs if solver.range(func.operand(instruction, 0)).is_non_negative() => Some(Known::Operand(0)),
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => decided_extreme(func, solver, instruction),
            Op::SDiv | Op::SRem | Op::URem => cheaper_division(func, solver, instruction),
            _ => None,
        },
    }
}

fn decided_extreme(func: &Function, solver: &mut PathSolver<'_>, extreme: Value) -> Option<Known> {
    let op = func.op(extreme);
    let at_most = if matches!(op, Op::SMin | Op::SMax) { Op::SLe } else { Op::ULe };
    for (lesser, greater) in [(0, 1), (1, 0)] {
        if solver.compare(at_most, func.operand(extreme, lesser), func.operand(extreme, greater)) == Some(true) {
            return Some(Known::Operand(if matches!(op, Op::SMin | Op::UMin) { lesser } else { greater }));
        }
    }
    None
}

fn cheaper_division(func: &Function, solver: &mut PathSolver<'_>, division: Value) -> Option<Known> {
    let op = func.op(division);
    let is_signed = op != Op::URem;
    if is_signed && !func.operands(division).all(|operand| solver.range(operand).is_non_negative()) {
        return None;
    }

    let (dividend, divisor) = func.operand_pair(division);
    let below = if is_signed { Op::SLt } else { Op::ULt };
    let is_zero = !func.has_effect(division) && solver.constant(dividend, Effort::Direct) == Some(0);
    if is_zero || (op != Op::SDiv && solver.compare(below, dividend, divisor) == Some(true)) {
        Some(Known::Operand(0))
    } else if is_signed {
        Some(Known::Unsigned)
    } else {
        None
    }
}
