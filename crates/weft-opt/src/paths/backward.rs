//! Finds the paths that decide one branch, by going back from it.
//!
//! The search climbs the dominator tree. It leaps over joins that cannot matter, tries each edge into
//! those that can, and asks the judge about the path from there. An undecided path is made longer.
//! Cost per branch: a bounded walk, and a bounded number of queries beyond one for each edge of a join.

use super::interest::{Concern, Interest, condition_of};
use super::judge::{Judge, is_small};
use super::plan::{Fate, Plan};
use super::prospect::Prospect;
use super::shortcut::Verdict;
use super::survey::{LARGEST_COPY, Step, Survey, UNCOPYABLE};
use super::tree::Tree;
use crate::context::Context;
use weft_ir::{Block, Edge, Op, Value};

const LONGEST_PATH: usize = 16;
const QUERIES_PER_BRANCH: usize = 14;
/// After the loop passes, little is new behind the first joins.
const LATE_QUERIES_PER_BRANCH: usize = 6;
/// No branch is worth copying more than this for, in instructions; a switch may be.
const LARGEST_FOR_BRANCH: u32 = 36;
/// A state variable takes a constant within this many parameters of a back edge.
const STATE_DEPTH: u32 = 3;

/// What all the paths so far have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consensus {
    NoPathYet,
    Always(Edge),
    None,
}

#[derive(Clone, Copy)]
pub struct Findings {
    pub consensus: Consensus,
    pub impossible_paths: u32,
    /// Why a path that decides the branch was not offered for copying.
    pub refusal: Option<&'static str>,
}

/// What the path in hand would take to copy.
#[derive(Clone, Copy)]
struct Burden {
    size: u32,
    obstacle: Option<&'static str>,
    crosses_header: bool,
}

pub struct Search<'a, 's, 'c> {
    pub survey: &'a Survey<'a>,
    pub cx: &'a Context<'c>,
    pub judge: &'a mut Judge<'s>,
    pub interest: &'a mut Interest,
    pub plan: &'a Plan,
    pub tree: &'a mut Tree,
    pub through_headers: bool,
}

struct Walk<'w, 'a, 's, 'c> {
    search: &'w mut Search<'a, 's, 'c>,
    branch: Block,
    /// From the branch backward.
    steps: Vec<Step>,
    queries_left: usize,
    has_expanded: bool,
    largest: u32,
    findings: Findings,
}

/// Whether a branch is worth a search. Leaves the interest as it was.
pub fn is_promising(survey: &Survey<'_>, interest: &mut Interest, branch: Block, through_headers: bool) -> bool {
    let Some(condition) = condition_of(survey.func, branch) else { return false };
    interest.add(survey.func, condition, Concern::Subject);
    let header = survey.loops.of(branch).map(|home| survey.loops.header(home)).filter(|_| through_headers);
    let promising = interest.next_informing_join(survey, branch).is_some()
        || header.is_some_and(|header| carries_state(survey, interest, header));
    interest.forget_since(0);
    promising
}

/// Whether the condition depends on a parameter that some round of the loop sets to a constant.
fn carries_state(survey: &Survey<'_>, interest: &Interest, header: Block) -> bool {
    fn may_be_constant(survey: &Survey<'_>, parameter: Value, depth: u32) -> bool {
        let func = survey.func;
        let Some(block) = func.block_of(parameter) else { return false };
        let inward = |&&edge: &&Edge| !survey.loops.is_header(block) || survey.is_back_edge(edge);
        let mut arguments = func.incoming(block).iter().filter(inward).map(|&edge| func.argument_for(edge, parameter));
        let nested = |it: Value| func.op(it) == Op::Param && it != parameter && may_be_constant(survey, it, depth - 1);
        arguments.by_ref().take(8).any(|it| func.op(it) == Op::Const || depth > 1 && nested(it))
    }
    interest.parameters(survey.func, header, Concern::Subject).any(|it| may_be_constant(survey, it, STATE_DEPTH))
}

impl<'s, 'c: 's> Search<'_, 's, 'c> {
    /// Adds the paths that could be copied to the tree.
    pub fn run(&mut self, branch: Block) -> Findings {
        let survey = self.survey;
        let condition = condition_of(survey.func, branch).expect("a promising branch");
        self.interest.add(survey.func, condition, Concern::Subject);
        let findings = Findings { consensus: Consensus::NoPathYet, impossible_paths: 0, refusal: None };
        let is_switch = survey.func.op(survey.func.end_of(branch)) == Op::Switch;
        let largest = if is_switch { LARGEST_COPY } else { LARGEST_FOR_BRANCH };
        let header = survey.loops.of(branch).map(|home| survey.loops.header(home));
        let is_late = self.through_headers && !header.is_some_and(|it| carries_state(survey, self.interest, it));
        let queries_left = if is_late { LATE_QUERIES_PER_BRANCH } else { QUERIES_PER_BRANCH };
        let steps = Vec::new();
        let mut walk = Walk { search: self, branch, steps, queries_left, has_expanded: false, largest, findings };
        let table = if is_switch { crate::cost::size(survey.func, survey.func.end_of(branch)) } else { 0 };
        let size = survey.size(branch).saturating_sub(table);
        walk.climb(branch, Burden { size, obstacle: None, crosses_header: false });
        let findings = walk.findings;
        self.interest.forget_since(0);
        findings
    }
}

impl<'s, 'c: 's> Walk<'_, '_, 's, 'c> {
    /// Lengthens an undecided path, which starts at `head`, up to the next join that matters.
    fn climb(&mut self, mut head: Block, mut burden: Burden) {
        let (survey, func) = (self.search.survey, self.search.survey.func);
        let (length, mark) = (self.steps.len(), self.search.interest.mark());
        let goals = [self.search.interest.next_informing_join(survey, head), self.state_header(head, burden)];
        let goal = goals.into_iter().flatten().max_by_key(|&goal| survey.dominators.depth(goal));
        loop {
            // What is too large to copy is searched only for a fold, which seldom lies behind a second join.
            let may_fold = self.findings.consensus != Consensus::None && (!self.has_expanded || is_small(func));
            let is_hopeless = burden.size > self.largest && !may_fold;
            if goal.is_none() || is_hopeless || self.steps.len() >= LONGEST_PATH {
                self.findings.consensus = Consensus::None;
                break;
            }
            let is_header = survey.loops.is_header(head);
            let guards = || self.search.interest.parameters(func, head, Concern::Guard).next().is_some();
            if Some(head) == goal
                || func.incoming(head).len() > 1 && !is_header && self.findings.consensus != Consensus::None && guards()
            {
                self.expand(head, burden);
                break;
            }
            let from = survey.dominators.parent(head).expect("the goal lies above");
            if let &[edge] = func.incoming(head) {
                self.search.interest.cross(func, edge);
                self.steps.push(Step::Along(edge));
                self.weigh(&mut burden, edge);
            } else {
                self.steps.push(Step::Leap { from, to: head });
                burden.size += survey.size(from);
                if is_header {
                    (burden.size, burden.obstacle) = (UNCOPYABLE, Some("the path enters a loop"));
                }
            }
            head = from;
        }
        self.steps.truncate(length);
        self.search.interest.forget_since(mark);
    }

    /// The header of the branch's loop, if the path may and should go back through it.
    fn state_header(&self, head: Block, burden: Burden) -> Option<Block> {
        let survey = self.search.survey;
        let home = survey.loops.of(self.branch).filter(|_| self.search.through_headers && !burden.crosses_header)?;
        let header = survey.loops.header(home);
        (survey.loops.contains(home, head) && carries_state(survey, self.search.interest, header)).then_some(header)
    }

    /// Accounts for copying the edge's source as well.
    fn weigh(&self, burden: &mut Burden, edge: Edge) {
        let survey = self.search.survey;
        burden.size += survey.size(survey.func.source(edge));
        if self.search.plan.fate(edge) != Fate::Open {
            (burden.size, burden.obstacle) = (UNCOPYABLE, Some("another thread takes part of the path"));
        }
    }

    fn expand(&mut self, join: Block, mut burden: Burden) {
        let (survey, func) = (self.search.survey, self.search.survey.func);
        let is_header = survey.loops.is_header(join);
        burden.crosses_header |= is_header;
        let is_too_large = burden.size > self.largest;
        // The edges of one wide join are the input's own size; only what lies behind them is rationed.
        if !std::mem::replace(&mut self.has_expanded, true) || burden.crosses_header {
            self.queries_left += func.incoming(join).len();
        }
        for &edge in func.incoming(join) {
            let (source, fate) = (func.source(edge), self.search.plan.fate(edge));
            if fate == Fate::Dead || !survey.dominators.is_reachable(source) {
                continue;
            }
            let mut burden = burden;
            if is_header && !survey.is_back_edge(edge) {
                (burden.size, burden.obstacle) = (UNCOPYABLE, Some("the path enters a loop"));
            }
            let is_useless = burden.size > self.largest || fate != Fate::Open;
            if self.queries_left == 0 || is_too_large && self.findings.consensus == Consensus::None {
                self.findings.consensus = Consensus::None;
                break;
            } else if is_useless && self.findings.consensus == Consensus::None {
                continue;
            }
            self.queries_left -= 1;
            let verdict =
                self.search.judge.judge(self.search.cx, edge, &self.steps, self.findings.consensus != Consensus::None);
            if let Verdict::Impossible = verdict {
                self.findings.impossible_paths += 1;
            } else if let Verdict::Takes(taken) = verdict {
                self.record(edge, taken, burden);
            } else if matches!(verdict, Verdict::Unknown(Prospect::None))
                || source == self.branch
                || self.steps.iter().any(|step| step.source(func) == source)
            {
                self.findings.consensus = Consensus::None;
            } else {
                let mark = self.search.interest.mark();
                self.search.interest.cross(func, edge);
                self.steps.push(Step::Along(edge));
                self.weigh(&mut burden, edge);
                self.climb(source, burden);
                self.steps.pop();
                self.search.interest.forget_since(mark);
            }
        }
    }

    fn record(&mut self, entry: Edge, taken: Edge, burden: Burden) {
        self.findings.consensus = match self.findings.consensus {
            Consensus::NoPathYet => Consensus::Always(taken),
            Consensus::Always(before) if before == taken => Consensus::Always(taken),
            _ => Consensus::None,
        };
        let refusal = match burden.obstacle {
            _ if self.search.plan.fate(entry) != Fate::Open => Some("another thread takes part of the path"),
            None if burden.size >= UNCOPYABLE / 2 => Some("the path holds code that cannot be copied"),
            None if burden.size > self.largest => Some("the path is too long to copy"),
            None if burden.crosses_header && self.tangles_loop(taken) => Some("the loop would become irreducible"),
            obstacle => obstacle,
        };
        match refusal {
            Some(_) => self.findings.refusal = refusal,
            None => self.search.tree.add(entry, [Step::Decided(taken)].into_iter().chain(self.steps.iter().copied())),
        }
    }

    /// Whether a path through the header would give the loop's body a second way in. For a switch that
    /// is the purpose: each state then jumps to the next.
    fn tangles_loop(&self, taken: Edge) -> bool {
        let (survey, func) = (self.search.survey, self.search.survey.func);
        let Some(home) = survey.loops.of(self.branch) else { return false };
        let stays = |edge: Edge| survey.loops.contains(home, func.target(edge));
        let mut past_header = self.steps.iter().take_while(|&&step| match step {
            Step::Along(edge) => func.target(edge) != survey.loops.header(home),
            _ => true,
        });
        func.op(func.end_of(self.branch)) != Op::Switch
            && (stays(taken)
                || past_header.any(|&step| match step {
                    Step::Along(edge) => func.outgoing(func.source(edge)).iter().any(|&it| it != edge && stays(it)),
                    _ => true,
                }))
    }
}
