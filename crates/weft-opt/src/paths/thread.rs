//! Jump threading: where the way to a branch decides it, that way gets a copy without the branch.
//!
//! Each round plans on an unchanging function and copies once. A thread often exposes another, so rounds
//! repeat while they find something, a bounded number of times. Where every way gives the same answer,
//! the branch is folded and nothing is copied.

use super::backward::{Consensus, Search, is_promising};
use super::forward;
use super::interest::{Concern, Interest, condition_of};
use super::judge::{Judge, Memory, is_small};
use super::plan::Plan;
use super::survey::Survey;
use super::tree::Tree;
use crate::changed::Changed;
use crate::context::Context;
use crate::cost::tapered;
use crate::loops::may_have_loop;
use crate::options::Discovery;
use weft_ir::{Block, Function};

const MOST_ROUNDS: usize = 4;
/// A round that changes fewer than one block in this many is the last.
const BLOCKS_PER_CHANGE: usize = 8;
/// How many fruitless questions the solver may be asked in one pass: so many, and one for so many values.
const BASE_PATIENCE: usize = 4;
const VALUES_PER_QUESTION: u64 = 400;
/// Up to these sizes, a function earns questions and paths at the full rate.
const FULL_VALUES: u64 = 30_000;
const FULL_BRANCHES: u64 = 2_000;
/// Only functions with at most so many blocks are threaded before inlining.
const EARLY_BLOCKS: usize = 12;
/// The paths judged in one round: so many, more for each branch passed and each success, and at most so many per block.
const BASE_PATHS: u64 = 500;
const PATHS_PER_BRANCH: u64 = 2;
const PATHS_PER_CHANGE: u64 = 24;
const PATHS_PER_BLOCK: u64 = 2;
/// The solver's steps in one round of forward discovery.
const BASE_STEPS: u64 = 200_000;
const STEPS_PER_VALUE: u64 = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    BeforeInlining,
    BeforeLoops,
    AfterLoops,
}

impl Phase {
    /// How many dominators up from a branch a join is looked for.
    fn horizon(self, is_in_loop: bool) -> usize {
        match (self, is_in_loop) {
            (Phase::BeforeInlining, _) => 1,
            (Phase::BeforeLoops, true) => 6,
            (Phase::BeforeLoops, false) | (Phase::AfterLoops, true) => 4,
            (Phase::AfterLoops, false) => 1,
        }
    }
}

/// For small functions: what is threaded once here need not be in every inlined copy.
pub fn thread_jumps_early(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let has_choice = |block| !func.parameters(block).is_empty() && condition_of(func, block).is_some();
    let is_due = func.blocks().nth(EARLY_BLOCKS).is_none() && func.blocks().skip(1).any(has_choice);
    if is_due { thread(func, cx, Phase::BeforeInlining) } else { Changed::Nothing }
}

/// Keeps off loop headers, so that the loop passes find the loops as they were written.
pub fn thread_jumps(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    thread(func, cx, Phase::BeforeLoops)
}

/// Also goes round back edges, which is what state machines need.
pub fn thread_jumps_through_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    thread(func, cx, Phase::AfterLoops)
}

fn thread(func: &mut Function, cx: &mut Context<'_>, phase: Phase) -> Changed {
    let mut changed = Changed::Nothing;
    // After the loop passes, what is new is constants: on back edges, and at the tests that rotation copied.
    let earned = tapered(func.value_count() as u64, FULL_VALUES) / VALUES_PER_QUESTION;
    let mut patience = if phase == Phase::BeforeLoops { BASE_PATIENCE + earned as usize } else { 0 };
    for _ in 0..if phase == Phase::BeforeInlining { 1 } else { MOST_ROUNDS } {
        let Some((plan, changes)) = plan_round(func, cx, phase, &mut patience) else { break };
        let edges = func.edge_count();
        plan.apply(func, cx);
        cx.count("edges made", (func.edge_count() - edges) as u64);
        changed = Changed::Graph;
        // Another round needs another range engine.
        patience = if is_small(func) { patience } else { 0 };
        if changes * BLOCKS_PER_CHANGE < func.blocks().count() || cx.allowance.is_overdrawn() {
            break;
        }
    }
    changed
}

/// The plan, unless it is empty, and how many paths and folds it has.
fn plan_round(func: &Function, cx: &mut Context<'_>, phase: Phase, patience: &mut usize) -> Option<(Plan, usize)> {
    let through_headers = phase == Phase::AfterLoops;
    func.blocks().find(|&block| func.incoming(block).len() > 1)?;
    (!through_headers || may_have_loop(func)).then_some(())?;
    let dominators = cx.analyses.dominators(func);
    let survey = Survey::new(func, cx, &dominators);
    (!through_headers || survey.loops.count() > 0).then_some(())?;
    let horizon = |branch| phase.horizon(survey.loops.depth(branch) > 0);
    let is_due = |branch| !through_headers || is_at_loop(&survey, branch);
    let mut interest = Interest::new(func);
    let mut branches = dominators.order().to_vec();
    branches.retain(|&block| {
        interest.horizon = horizon(block);
        is_due(block) && is_promising(&survey, &mut interest, block, through_headers)
    });
    branches.first()?;

    let memory = Memory::new(cx);
    let may_change = |writer, load| memory.may_change(func, writer, load);
    let judge = Judge::new(&survey, &may_change, *patience);
    let mut round =
        Round { survey: &survey, judge, interest, plan: Plan::new(func), tree: Tree::default(), changes: 0 };
    let discovery = cx.options.thread_discovery;
    let most_steps = BASE_STEPS + STEPS_PER_VALUE * func.value_count() as u64;
    let mut tried = vec![false; func.block_count()];
    for (&branch, passed) in branches.iter().zip(0..) {
        let earned = PATHS_PER_BRANCH * tapered(passed, FULL_BRANCHES) + PATHS_PER_CHANGE * round.changes as u64;
        if round.judge.questions > BASE_PATHS + earned.min(PATHS_PER_BLOCK * func.block_count() as u64) {
            cx.remark_missed(func.location(func.end_of(branch)), || "not threaded: out of search steps".to_owned());
            continue;
        }
        round.interest.horizon = horizon(branch);
        if discovery != Discovery::Forward {
            round.search_backward(cx, branch, through_headers);
        }
        if discovery != Discovery::Backward && round.judge.solver(cx).steps() <= most_steps {
            round.search_forward(cx, branch, &mut tried);
        }
    }
    *patience = round.judge.patience;
    cx.count("paths judged", round.judge.questions);
    cx.count("paths given to the solver", round.judge.solver_questions);
    cx.count("paths that the solver decided", round.judge.solver_answers);
    cx.count("branches searched", branches.len() as u64);
    (!round.plan.is_empty()).then_some((round.plan, round.changes))
}

/// Whether the loop passes may have changed the block or the ways into it.
fn is_at_loop(survey: &Survey<'_>, block: Block) -> bool {
    let func = survey.func;
    let is_inside = |block| survey.loops.depth(block) > 0;
    let leads_in = |block| func.outgoing(block).iter().any(|&edge| is_inside(func.target(edge)));
    is_inside(block)
        || func.outgoing(block).iter().any(|&edge| is_inside(func.target(edge)) || leads_in(func.target(edge)))
        || func.incoming(block).iter().any(|&edge| is_inside(func.source(edge)))
}

struct Round<'a> {
    survey: &'a Survey<'a>,
    judge: Judge<'a>,
    interest: Interest,
    plan: Plan,
    tree: Tree,
    changes: usize,
}

impl<'a> Round<'a> {
    fn search_backward<'c: 'a>(&mut self, cx: &mut Context<'c>, branch: Block, through_headers: bool) {
        let Round { survey, judge, interest, plan, tree, .. } = self;
        let (func, survey) = (survey.func, *survey);
        tree.clear();
        let findings = Search { survey, cx, judge, interest, plan, tree, through_headers }.run(branch);
        let location = func.location(func.end_of(branch));
        if let Consensus::Always(taken) = findings.consensus {
            if cx.spend("folded without copying") {
                cx.remark(location, || "folded a branch that every path decides alike: cost 0".to_owned());
                self.plan.fold(func, taken);
                self.changes += 1;
            }
            return;
        }
        if findings.impossible_paths > 0 {
            cx.count("impossible paths", findings.impossible_paths.into());
            cx.remark_missed(location, || "not threaded: the path is impossible".to_owned());
        }
        if let Some(reason) = findings.refusal {
            cx.remark_missed(location, || format!("not threaded: {reason}"));
        }
        self.settle(cx, branch);
    }

    /// Searches from the join that made the branch promising, unless that was `tried` for another.
    fn search_forward<'c: 'a>(&mut self, cx: &mut Context<'c>, branch: Block, tried: &mut [bool]) {
        let func = self.survey.func;
        self.interest.add(func, condition_of(func, branch).expect("a promising branch"), Concern::Subject);
        let join = self.interest.next_informing_join(self.survey, branch);
        self.interest.forget_since(0);
        if let Some(join) = join.filter(|join| !std::mem::replace(&mut tried[join.as_u32() as usize], true)) {
            self.tree.clear();
            forward::search(self.survey, self.judge.solver(cx), &self.plan, join, &mut self.tree);
            self.settle(cx, branch);
        }
    }

    /// Moves what pays from the tree to the plan.
    fn settle(&mut self, cx: &mut Context<'_>, branch: Block) {
        let func = self.survey.func;
        let location = func.location(func.end_of(branch));
        if self.tree.spare_selections(self.survey) {
            cx.remark_missed(location, || "not threaded: a conditional move is better".to_owned());
        }
        if self.tree.entries.is_empty() {
            return;
        }
        let choice = self.tree.choose(self.survey, cx.rate(func));
        if self.tree.entries.iter().any(|entry| !choice.kept[entry.node as usize]) {
            let (gain, cost) = (choice.refused_gain, choice.refused_cost);
            cx.remark_missed(location, || format!("not threaded: gain {gain:.1} does not pay for cost {cost:.0}"));
        }
        if !choice.kept.contains(&true) {
            return;
        }
        if !cx.allowance.take(func, choice.cost.ceil() as u32) {
            cx.remark_missed(location, || "not threaded: the function has used up its allowance".to_owned());
        } else if cx.spend("branches threaded") {
            let paths = self.plan.adopt(self.survey, &self.tree, &choice.kept);
            self.changes += paths;
            cx.count("paths threaded", paths as u64);
            cx.count("instructions copied", choice.cost as u64);
            let (gain, cost, plural) = (choice.gain, choice.cost, if paths == 1 { "" } else { "s" });
            cx.remark(location, || format!("threaded {paths} path{plural}: gain {gain:.1}, cost {cost:.0}"));
        }
    }
}
