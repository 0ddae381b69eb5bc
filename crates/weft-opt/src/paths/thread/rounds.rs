//! The three threading passes. Each round plans on an unchanging function, and then copies once.

use super::backward::{self, Agreement};
use super::interest::Interest;
use super::phase::Phase;
use super::plan::Plan;
use super::profit::{Balance, select_paths};
use super::queries::{Queries, RangeBudget};
use super::tree::Tree;
use super::{cases, forward, selects};
use crate::changed::Changed;
use crate::context::Context;
use crate::cost::tapered;
use crate::limits::paths::{
    BASE_FORWARD_STEPS, BASE_PATHS, BLOCKS_PER_CHANGE, EARLY_THREADING_BLOCKS, FORWARD_STEPS_PER_VALUE,
    FULL_RATE_BRANCHES, PATHS_PER_BLOCK, PATHS_PER_BRANCH, PATHS_PER_CHANGE,
};
use crate::loops::may_have_loop;
use crate::options::Discovery;
use crate::paths::survey::{Survey, condition_of};
use rustc_hash::FxHashSet;
use weft_base::Loc;
use weft_ir::{Block, Edge, Function, Value};
use weft_range::PathSolver;

pub fn thread_jumps_early(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_small = func.blocks().nth(EARLY_THREADING_BLOCKS).is_none();
    let is_branching_join = |block| !func.parameters(block).is_empty() && condition_of(func, block).is_some();
    if !is_small || !func.blocks().skip(1).any(is_branching_join) {
        return Changed::Nothing;
    }
    thread(func, cx, Phase::BeforeInlining)
}

pub fn thread_jumps(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    thread(func, cx, Phase::BeforeLoops)
}

pub fn thread_jumps_through_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) {
        return Changed::Nothing;
    }
    thread(func, cx, Phase::AfterLoops)
}

fn thread(func: &mut Function, cx: &mut Context<'_>, phase: Phase) -> Changed {
    let mut budget = RangeBudget::new(func, phase);
    let mut changed = Changed::Nothing;
    for _ in 0..phase.rounds() {
        let Some(plan) = plan_round(func, cx, phase, &mut budget) else { break };
        let changes = plan.changes();
        let edges_before = func.edge_count();
        plan.apply(func, cx);
        cx.count("edges made", (func.edge_count() - edges_before) as u64);
        changed = Changed::Graph;

        if changes * BLOCKS_PER_CHANGE < func.remaining_block_count() || cx.allowance.is_overdrawn() {
            break;
        }
        budget = budget.for_next_round();
    }
    changed
}

/// None if there is nothing to do.
fn plan_round(func: &Function, cx: &mut Context<'_>, phase: Phase, budget: &mut RangeBudget) -> Option<Plan> {
    if !func.blocks().any(|block| func.incoming(block).len() > 1) {
        return None;
    }
    let dominators = cx.analyses.dominators(func);
    let survey = Survey::new(func, cx, &dominators);
    if phase == Phase::AfterLoops && survey.loops().count() == 0 {
        return None;
    }

    let may_write = |writer, load| survey.may_write(writer, load);
    let solver = PathSolver::new(cx.range_inputs(func, &dominators), &may_write);
    let mut round = Round {
        survey: &survey,
        phase,
        queries: Queries { survey: &survey, solver, budget: *budget, cases: 0 },
        interest: Interest::new(&survey),
        tree: Tree::default(),
        plan: Plan::new(func),
        branches_searched: 0,
        joins_searched_forward: FxHashSet::default(),
    };
    for &block in dominators.order() {
        round.visit(cx, block);
    }

    let tally = round.queries.solver.tally();
    *budget = budget.after(tally);
    if round.branches_searched > 0 {
        cx.count("branches searched", round.branches_searched);
        cx.count("paths given to the solver", tally.questions);
        cx.count("paths settled directly", tally.settled_directly);
        cx.count("paths settled by ranges", tally.decided_by_ranges + tally.refuted_by_ranges);
        cx.count("paths that ranges left open", tally.missed_by_ranges);
    }
    if round.queries.cases > 0 {
        cx.count("cases tried", round.queries.cases);
    }
    if round.plan.changes() > 0 { Some(round.plan) } else { None }
}

struct Round<'a> {
    survey: &'a Survey<'a>,
    phase: Phase,
    queries: Queries<'a>,
    interest: Interest<'a>,
    /// The paths found for the branch at hand.
    tree: Tree,
    plan: Plan,
    branches_searched: u64,
    joins_searched_forward: FxHashSet<Block>,
}

impl Round<'_> {
    /// Searches for the paths that decide the block's branch, if it has one and there may be any.
    fn visit(&mut self, cx: &mut Context<'_>, branch: Block) {
        let survey = self.survey;
        let Some(condition) = condition_of(survey.func, branch) else { return };
        if !self.phase.searches(survey, branch) {
            return;
        }

        if let Some(taken) = self.prove_by_cases(branch, condition) {
            cx.count("proofs by cases", 1);
            return self.fold(cx, taken);
        }

        self.interest.focus(condition, self.phase.join_distance(survey, branch));
        let join = self.interest.next_join(branch);
        if join.is_none() && !backward::tests_loop_state(survey, &self.interest, self.phase, branch) {
            return;
        }

        let location = survey.func.location(survey.func.end_of(branch));
        let is_affordable = self.queries.solver.tally().questions <= self.questions_allowed();
        self.branches_searched += 1;
        if !is_affordable {
            return cx.remark_missed(location, || "not threaded: out of search steps".to_owned());
        }

        let discovery = cx.options.thread_discovery;
        if discovery != Discovery::Forward {
            self.search_backward(cx, branch, location);
        }
        if discovery != Discovery::Backward
            && let Some(join) = join
        {
            self.search_forward(cx, join, location);
        }
    }

    fn prove_by_cases(&mut self, branch: Block, condition: Value) -> Option<Edge> {
        if !self.queries.budget.allows_cases || !self.survey.is_small() {
            return None;
        }
        cases::prove(&mut self.queries, &mut self.interest, &self.plan, branch, condition)
    }

    fn fold(&mut self, cx: &mut Context<'_>, taken: Edge) {
        let func = self.survey.func;
        if cx.spend("folded without copying") {
            let location = func.location(func.end_of(func.source(taken)));
            cx.remark(location, || "folded a branch that every path decides alike: cost 0".to_owned());
            self.plan.fold(func, taken);
        }
    }

    fn questions_allowed(&self) -> u64 {
        let for_branches = PATHS_PER_BRANCH * tapered(self.branches_searched, FULL_RATE_BRANCHES);
        let for_successes = PATHS_PER_CHANGE * self.plan.changes() as u64;
        BASE_PATHS + (for_branches + for_successes).min(PATHS_PER_BLOCK * self.survey.func.block_count() as u64)
    }

    fn search_backward(&mut self, cx: &mut Context<'_>, branch: Block, location: Loc) {
        self.tree.clear();
        let Round { queries, interest, plan, tree, phase, .. } = self;
        let findings = backward::search(queries, interest, plan, tree, *phase, branch);

        if let Agreement::AllTake(taken) = findings.agreement {
            return self.fold(cx, taken);
        }
        if findings.impossible_paths > 0 {
            cx.count("impossible paths", findings.impossible_paths.into());
            cx.remark_missed(location, || "not threaded: the path is impossible".to_owned());
        }
        if let Some(refusal) = findings.last_refusal {
            cx.remark_missed(location, || format!("not threaded: {refusal}"));
        }
        self.adopt_paying_paths(cx, location);
    }

    fn search_forward(&mut self, cx: &mut Context<'_>, join: Block, location: Loc) {
        let steps_allowed = BASE_FORWARD_STEPS + FORWARD_STEPS_PER_VALUE * self.survey.func.value_count() as u64;
        if self.queries.solver.range_steps() > steps_allowed || !self.joins_searched_forward.insert(join) {
            return;
        }

        self.tree.clear();
        forward::search(self.survey, &mut self.queries.solver, &self.plan, &mut self.tree, join);
        self.adopt_paying_paths(cx, location);
    }

    /// Moves what pays from the tree to the plan.
    fn adopt_paying_paths(&mut self, cx: &mut Context<'_>, location: Loc) {
        let func = self.survey.func;
        if !self.tree.entries.is_empty() && selects::drop_spoiling_paths(self.survey, &mut self.tree) {
            cx.remark_missed(location, || "not threaded: a conditional move is better".to_owned());
        }
        if self.tree.entries.is_empty() {
            return;
        }

        let selection = select_paths(self.survey, &self.tree, cx.rate(func));
        if self.tree.entries.iter().any(|entry| !selection.is_kept[entry.node]) {
            let Balance { gain, cost } = selection.refused;
            cx.remark_missed(location, || format!("not threaded: gain {gain:.1} does not pay for cost {cost:.0}"));
        }
        if !selection.is_kept.contains(&true) {
            return;
        }

        let Balance { gain, cost } = selection.kept;
        if !cx.allowance.take(func, cost.ceil() as u32) {
            cx.remark_missed(location, || "not threaded: the function has used up its allowance".to_owned());
        } else if cx.spend("branches threaded") {
            let paths = self.plan.adopt(self.survey, &self.tree, &selection.is_kept);
            let plural = if paths == 1 { "" } else { "s" };
            cx.count("paths threaded", paths as u64);
            cx.count("instructions copied", cost as u64);
            cx.remark(location, || format!("threaded {paths} path{plural}: gain {gain:.1}, cost {cost:.0}"));
        }
    }
}
