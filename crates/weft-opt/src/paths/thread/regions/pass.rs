//! The pass `thread-regions`. It plans on an unchanging function, hottest branch first, and then copies once.

use super::super::plan::{Link, Plan, PlannedCopy};
use super::super::profit::Balance;
use super::profit::{Choice, Version, rank_choices};
use super::question::Question;
use super::region::{BRANCH, Knowledge, Region};
use super::search::Search;
use super::shape::makes_irreducible;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::paths::{LEAST_REGION_PROFIT, REGION_CHOICES};
use crate::loops::may_have_loop;
use crate::paths::survey::Survey;
use cranelift_entity::EntityRef;
use std::fmt;
use weft_ir::{Block, Function, Op};
use weft_range::{PathSolver, manages_exceptions};

pub fn thread_regions(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) {
        return Changed::Nothing;
    }

    let Some(plan) = plan_threads(func, cx) else { return Changed::Nothing };
    plan.apply(func, cx);
    Changed::Graph
}

/// None if there is nothing to do.
fn plan_threads(func: &Function, cx: &mut Context<'_>) -> Option<Plan> {
    let dominators = cx.analyses.dominators(func);
    let survey = Survey::new(func, cx, &dominators);
    let candidates = candidates(&survey);
    if candidates.is_empty() {
        return None;
    }
    cx.count("branches searched", candidates.len() as u64);

    let may_write = |writer, load| survey.may_write(writer, load);
    let mut search = Search::new(&survey, PathSolver::new(cx.range_inputs(func, &dominators), &may_write));
    let mut planner = Planner { survey: &survey, plan: Plan::new(func), is_copied: vec![false; func.block_count()] };
    for Candidate { branch, question, .. } in candidates {
        if !planner.is_copied[branch.index()]
            && let Some(region) = search.region_of(branch, question)
        {
            planner.consider(cx, region);
        }
    }
    if planner.plan.changes() > 0 { Some(planner.plan) } else { None }
}

struct Candidate {
    branch: Block,
    question: Question,
    frequency: f32,
}

/// The branches in loops whose outcome might be known before their block, hottest first.
fn candidates(survey: &Survey<'_>) -> Vec<Candidate> {
    let func = survey.func;
    let mut candidates = Vec::new();
    for &branch in survey.dominators.order() {
        if survey.is_in_loop(branch)
            && let Some(question) = Question::of(func, branch)
            && question.passes_through(func, branch)
        {
            candidates.push(Candidate { branch, question, frequency: survey.frequency(branch) });
        }
    }

    // An ordering that is asked again raises its exception again, which shows if the flag is cleared in between.
    let signals = |candidate: &Candidate| is_signalling_ordering(func, candidate.branch);
    if candidates.iter().any(signals) && manages_exceptions(func, survey.symbols) {
        candidates.retain(|candidate| !signals(candidate));
    }

    candidates.sort_by(|one, other| other.frequency.total_cmp(&one.frequency));
    candidates
}

/// Whether the block branches on an ordering of floats that must raise the invalid exception for a NaN.
fn is_signalling_ordering(func: &Function, branch: Block) -> bool {
    let condition = func.operand(func.end_of(branch), 0);
    matches!(func.op(condition), Op::FLt | Op::FLe) && func.must_signal(func.instruction(condition))
}

/// Why a choice of copies is not made.
enum Refusal {
    DoesNotPay(Balance),
    /// A run is in the copies of one region at a time, so a second copy of a block would gain little.
    SharesBlock,
    MakesIrreducible,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::DoesNotPay(Balance { gain, cost }) => {
                write!(out, "gain {gain:.1} does not pay for cost {cost:.0}")
            }
            Refusal::SharesBlock => out.write_str("another thread takes part of the region"),
            Refusal::MakesIrreducible => out.write_str("the loop would become irreducible"),
        }
    }
}

struct Planner<'a> {
    survey: &'a Survey<'a>,
    plan: Plan,
    /// By block.
    is_copied: Vec<bool>,
}

impl Planner<'_> {
    /// Adds to the plan the region's best copies that can be made, if any pay.
    fn consider(&mut self, cx: &mut Context<'_>, region: &Region) {
        let func = self.survey.func;
        let location = func.location(func.end_of(region.blocks[BRANCH]));

        let mut first_refusal = None;
        for choice in rank_choices(self.survey, region, cx.rate(func)).into_iter().take(REGION_CHOICES) {
            match self.check(region, choice) {
                Ok(()) => return self.accept(cx, region, choice),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        if let Some(refusal) = first_refusal {
            cx.remark_missed(location, || format!("not threaded: {refusal}"));
        }
    }

    fn check(&self, region: &Region, choice: Choice) -> Result<(), Refusal> {
        if choice.balance.profit() < LEAST_REGION_PROFIT {
            Err(Refusal::DoesNotPay(choice.balance))
        } else if choice.copies().any(|member| self.is_copied[region.blocks[member].index()]) {
            Err(Refusal::SharesBlock)
        } else if self.spoils_loop(region, choice) {
            Err(Refusal::MakesIrreducible)
        } else {
            Ok(())
        }
    }

    /// Only a copy of the header can give the loop a second way in.
    fn spoils_loop(&self, region: &Region, choice: Choice) -> bool {
        let survey = self.survey;
        let home = survey.loops().of(region.blocks[BRANCH]).expect("a candidate is in a loop");
        let copies_header = choice.copies().any(|member| region.blocks[member] == survey.loops().header(home));
        copies_header
            && !survey.may_become_irreducible(home)
            && makes_irreducible(survey, home, region, choice.versions)
    }

    fn accept(&mut self, cx: &mut Context<'_>, region: &Region, choice: Choice) {
        let func = self.survey.func;
        let location = func.location(func.end_of(region.blocks[BRANCH]));
        let Balance { gain, cost } = choice.balance;

        if !cx.allowance.take(func, cost as u32) {
            cx.remark_missed(location, || "not threaded: the function has used up its allowance".to_owned());
        } else if cx.spend("branches threaded") {
            for version in choice.versions {
                self.adopt(region, version);
            }
            cx.count("instructions copied", cost as u64);
            cx.remark(location, || format!("threaded a region: gain {gain:.1}, cost {cost:.0}"));
        }
    }

    fn adopt(&mut self, region: &Region, version: Version) {
        if version.members.is_empty() {
            return;
        }
        let taken = region.edge_for(self.survey.func, version.outcome);

        // By member: the number of its copy.
        let mut copies = vec![0; region.blocks.len()];
        for member in version.members.iter() {
            let block = region.blocks[member];
            let decided = if member == BRANCH { Some(taken) } else { None };
            copies[member] = self.plan.add_copy(PlannedCopy::new(block, decided));
            self.is_copied[block.index()] = true;
        }

        for inflow in region.inflows.iter().filter(|inflow| version.members.contains(inflow.to)) {
            let link = Link { edge: inflow.edge, to: copies[inflow.to] };
            match inflow.brings {
                Knowledge::Outcome(outcome) if outcome == version.outcome => self.plan.thread(link),
                Knowledge::From(from) if version.members.contains(from) => self.plan.link(copies[from], link),
                _ => {}
            }
        }
        self.plan.divert(taken, version.share);
    }
}
