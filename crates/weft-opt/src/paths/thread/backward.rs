//! Finds the paths that decide one branch, by going back from it.
//!
//! ```text
//!     a   b             The path starts as the branch alone, and grows at its front. It climbs the dominator
//!      \ /              tree to the nearest join that may matter, j2, and the solver is asked about each edge
//!      j1    c          into that. Say the way from c decides the branch: that is a thread. The way from j1
//!        \  /           does not, so the path climbs on, and the ways from a and from b are tried.
//!         j2
//!         |             A join that cannot matter is leapt over: the path goes from its immediate dominator
//!       branch          to it "by any way".
//! ```
//!
//! If every path gives the same answer, the branch can be folded without a copy. So the search goes on along paths
//! that are too costly to copy, for as long as all answers agree.
//!
//! Cost per branch: a bounded walk, and a bounded number of questions beyond one for each edge of a join.

use super::interest::{Interest, Role};
use super::phase::Phase;
use super::plan::{Decision, Plan};
use super::queries::Queries;
use super::step::Step;
use super::tree::Tree;
use crate::cost;
use crate::limits::paths::{
    BACKWARD_PATH_STEPS, BRANCH_PATH_SIZE, LATE_PATHS_BEHIND_JOIN, PATH_SIZE, PATHS_BEHIND_JOIN, UNCOPYABLE,
};
use crate::paths::survey::Survey;
use smallvec::SmallVec;
use std::fmt;
use weft_ir::{Block, Edge, Loop, Op};
use weft_range::Outcome;

/// What all the possible paths so far have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    NoPathYet,
    AllTake(Edge),
    /// Two paths differ, or one is undecided.
    None,
}

/// Why a path that decides the branch cannot be copied.
#[derive(Clone, Copy)]
pub enum Refusal {
    EntersLoop,
    SharesEdge,
    Uncopyable,
    TooLong,
    MakesIrreducible,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Refusal::EntersLoop => "the path enters a loop",
            Refusal::SharesEdge => "another thread takes part of the path",
            Refusal::Uncopyable => "the path holds code that cannot be copied",
            Refusal::TooLong => "the path is too long to copy",
            Refusal::MakesIrreducible => "the loop would become irreducible",
        })
    }
}

/// What a search finds, besides the threads that it adds to the tree.
#[derive(Clone, Copy)]
pub struct Findings {
    pub agreement: Agreement,
    pub impossible_paths: u32,
    pub last_refusal: Option<Refusal>,
}

/// What it would take to copy the path in hand.
#[derive(Clone, Copy)]
struct CopyCost {
    size: u32,
    refusal: Option<Refusal>,
    crosses_header: bool,
}

impl CopyCost {
    fn refuse(&mut self, reason: Refusal) {
        self.size = UNCOPYABLE;
        self.refusal = Some(reason);
    }
}

struct Search<'s, 'a> {
    survey: &'a Survey<'a>,
    queries: &'s mut Queries<'a>,
    interest: &'s mut Interest<'a>,
    plan: &'s Plan,
    tree: &'s mut Tree,

    branch: Block,
    /// The loop around the branch, if paths may go through its header.
    crossable_loop: Option<Loop>,
    size_limit: u32,

    /// The path in hand, from the branch backward.
    steps: SmallVec<[Step; BACKWARD_PATH_STEPS]>,
    questions_left: usize,
    is_behind_join: bool,
    findings: Findings,
}

fn crossable_loop(survey: &Survey<'_>, phase: Phase, branch: Block) -> Option<Loop> {
    if phase == Phase::AfterLoops { survey.loops().of(branch) } else { None }
}

/// Whether the branch, on which the interest is focused, is chosen by the state of a loop that paths may go round.
pub fn tests_loop_state(survey: &Survey<'_>, interest: &Interest<'_>, phase: Phase, branch: Block) -> bool {
    crossable_loop(survey, phase, branch).is_some_and(|home| interest.carries_state(survey.loops().header(home)))
}

/// Adds to the tree the paths that decide the branch and can be copied. The interest must be focused on the branch.
pub fn search<'a>(
    queries: &mut Queries<'a>,
    interest: &mut Interest<'a>,
    plan: &Plan,
    tree: &mut Tree,
    phase: Phase,
    branch: Block,
) -> Findings {
    let survey = queries.survey;
    let end = survey.func.end_of(branch);
    let is_switch = survey.func.op(end) == Op::Switch;
    let expects_little = phase == Phase::AfterLoops && !tests_loop_state(survey, interest, phase, branch);

    let mut search = Search {
        survey,
        queries,
        interest,
        plan,
        tree,
        branch,
        crossable_loop: crossable_loop(survey, phase, branch),
        size_limit: if is_switch { PATH_SIZE } else { BRANCH_PATH_SIZE },
        steps: SmallVec::new(),
        questions_left: if expects_little { LATE_PATHS_BEHIND_JOIN } else { PATHS_BEHIND_JOIN },
        is_behind_join: false,
        findings: Findings { agreement: Agreement::NoPathYet, impossible_paths: 0, last_refusal: None },
    };

    // A decided switch is not copied, however wide it is.
    let switch_size = if is_switch { cost::size(survey.func, end) } else { 0 };
    let size = survey.size(branch).saturating_sub(switch_size);
    search.lengthen(branch, CopyCost { size, refusal: None, crosses_header: false });
    search.findings
}

impl Search<'_, '_> {
    fn may_fold(&self) -> bool {
        self.findings.agreement != Agreement::None
    }

    /// Some path is left undecided.
    fn give_up_folding(&mut self) {
        self.findings.agreement = Agreement::None;
    }

    /// Searches the longer paths that end with the undecided one in hand, which starts at `head`.
    fn lengthen(&mut self, head: Block, mut cost: CopyCost) {
        let length = self.steps.len();
        let checkpoint = self.interest.checkpoint();

        match self.climb_to_join(head, &mut cost) {
            Some(join) => self.try_each_edge(join, cost),
            None => self.give_up_folding(),
        }

        self.steps.truncate(length);
        self.interest.roll_back(checkpoint);
    }

    /// Grows the path up the dominator tree until it starts at a join that is worth trying.
    fn climb_to_join(&mut self, mut head: Block, cost: &mut CopyCost) -> Option<Block> {
        let survey = self.survey;
        let goal = self.next_goal(head, *cost)?;
        loop {
            // What is too large to copy is searched only for a fold, which seldom lies behind a second join.
            let hopes_to_fold = self.may_fold() && (!self.is_behind_join || survey.is_small());
            if (cost.size > self.size_limit && !hopes_to_fold) || self.steps.len() >= BACKWARD_PATH_STEPS {
                return None;
            }
            if head == goal || self.may_rule_paths_out(head) {
                return Some(head);
            }

            let from = survey.dominators.parent(head).expect("the goal lies above");
            if let &[edge] = survey.func.incoming(head) {
                self.prepend(edge, cost);
            } else {
                self.steps.push(Step::Leap { from, to: head });
                cost.size += survey.size(from);
                if survey.loops().is_header(head) {
                    cost.refuse(Refusal::EntersLoop);
                }
            }
            head = from;
        }
    }

    /// The nearest block at or above `head` whose ways in may tell something about the condition.
    fn next_goal(&mut self, head: Block, cost: CopyCost) -> Option<Block> {
        let join = self.interest.next_join(head);
        let header = if cost.crosses_header { None } else { self.state_header(head) };
        join.into_iter().chain(header).max_by_key(|&goal| self.survey.dominators.depth(goal))
    }

    /// The header of the branch's loop, if the path may and should go back through it.
    fn state_header(&self, head: Block) -> Option<Block> {
        let loops = self.survey.loops();
        let home = self.crossable_loop?;
        let header = loops.header(home);
        if loops.contains(home, head) && self.interest.carries_state(header) { Some(header) } else { None }
    }

    /// Whether the block is a join that feeds a condition on the path. Finding a path impossible helps a fold.
    fn may_rule_paths_out(&self, block: Block) -> bool {
        self.may_fold()
            && self.survey.func.incoming(block).len() > 1
            && !self.survey.loops().is_header(block)
            && self.interest.has_parameter(block, Role::Guard)
    }

    /// Makes the path start one edge earlier, so that the edge's source is copied as well.
    fn prepend(&mut self, edge: Edge, cost: &mut CopyCost) {
        self.interest.cross(edge);
        self.steps.push(Step::Along(edge));
        cost.size += self.survey.size(self.survey.func.source(edge));
        if self.plan.decision(edge) != Decision::Open {
            cost.refuse(Refusal::SharesEdge);
        }
    }

    fn try_each_edge(&mut self, join: Block, mut cost: CopyCost) {
        let survey = self.survey;
        let edges = survey.func.incoming(join);
        let is_header = survey.loops().is_header(join);
        cost.crosses_header |= is_header;

        // The edges of one wide join are the input's own size; only what lies behind them is rationed.
        if !self.is_behind_join || cost.crosses_header {
            self.questions_left += edges.len();
        }
        self.is_behind_join = true;

        for &edge in edges {
            let decision = self.plan.decision(edge);
            if decision == Decision::Removed || !survey.dominators.is_reachable(survey.func.source(edge)) {
                continue;
            }
            if self.questions_left == 0 {
                return self.give_up_folding();
            }

            let mut cost = cost;
            if is_header && !survey.is_back_edge(edge) {
                cost.refuse(Refusal::EntersLoop);
            }
            let may_thread = cost.size <= self.size_limit && decision == Decision::Open;
            if may_thread || self.may_fold() {
                self.try_edge(edge, cost);
            }
        }
    }

    /// Asks about the path in hand when it is entered by this edge.
    fn try_edge(&mut self, entry: Edge, cost: CopyCost) {
        self.questions_left -= 1;
        match self.queries.outcome(entry, &self.steps) {
            Outcome::Takes(taken) => self.record(entry, taken, cost),
            Outcome::Impossible => self.findings.impossible_paths += 1,
            // An undecided path stands in the way of a fold, unless nothing takes it.
            _ if self.may_fold() && self.queries.is_impossible() => self.findings.impossible_paths += 1,
            Outcome::Unknowable => self.give_up_folding(),
            Outcome::Unknown => self.search_behind(entry, cost),
        }
    }

    fn search_behind(&mut self, edge: Edge, mut cost: CopyCost) {
        let func = self.survey.func;
        let source = func.source(edge);
        let closes_cycle = source == self.branch || self.steps.iter().any(|step| step.source(func) == source);
        if closes_cycle {
            return self.give_up_folding();
        }

        let checkpoint = self.interest.checkpoint();
        self.prepend(edge, &mut cost);
        self.lengthen(source, cost);
        self.steps.pop();
        self.interest.roll_back(checkpoint);
    }

    /// Notes that the path in hand, entered by `entry`, leaves the branch by `taken`.
    fn record(&mut self, entry: Edge, taken: Edge, cost: CopyCost) {
        self.findings.agreement = match self.findings.agreement {
            Agreement::NoPathYet => Agreement::AllTake(taken),
            Agreement::AllTake(before) if before == taken => Agreement::AllTake(taken),
            _ => Agreement::None,
        };

        match self.check_copy(entry, taken, cost) {
            Ok(()) => self.tree.add(entry, [Step::Decided(taken)].iter().chain(&self.steps).copied()),
            Err(refusal) => self.findings.last_refusal = Some(refusal),
        }
    }

    fn check_copy(&self, entry: Edge, taken: Edge, cost: CopyCost) -> Result<(), Refusal> {
        if self.plan.decision(entry) != Decision::Open {
            Err(Refusal::SharesEdge)
        } else if let Some(refusal) = cost.refusal {
            Err(refusal)
        } else if cost.size >= UNCOPYABLE / 2 {
            Err(Refusal::Uncopyable)
        } else if cost.size > self.size_limit {
            Err(Refusal::TooLong)
        } else if cost.crosses_header && self.makes_irreducible(taken) {
            Err(Refusal::MakesIrreducible)
        } else {
            Ok(())
        }
    }

    /// Whether a path through the header would give the loop's body a second way in that does harm. For a
    /// switch that is the purpose: each state then jumps to the next.
    fn makes_irreducible(&self, taken: Edge) -> bool {
        let func = self.survey.func;
        let loops = self.survey.loops();
        let Some(home) = self.crossable_loop else { return false };
        if func.op(func.end_of(self.branch)) == Op::Switch || self.survey.may_become_irreducible(home) {
            return false;
        }

        // Every edge from the copies of the header and of what follows it must leave the loop, or stay on the path.
        let stays_in_loop = |edge: Edge| loops.contains(home, func.target(edge));
        if stays_in_loop(taken) {
            return true;
        }
        for &step in &self.steps {
            let Step::Along(edge) = step else { return true };
            if func.target(edge) == loops.header(home) {
                break;
            }
            if func.outgoing(func.source(edge)).iter().any(|&other| other != edge && stays_in_loop(other)) {
                return true;
            }
        }
        false
    }
}
