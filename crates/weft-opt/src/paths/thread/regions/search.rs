//! Finds the region of a branch, by going back from it breadth first.
//!
//! The search stops at an edge that answers the branch's question. It also stops at a block that computes a subject of the
//! question, is rare, or belongs to another loop.
//!
//! Cost for each branch: at most [`REGION_BLOCKS`] blocks and [`REGION_EDGES`] edges.

use super::question::Question;
use super::region::{BRANCH, Inflow, Knowledge, Members, Region};
use crate::cost::tapered;
use crate::limits::paths::{
    BASE_REGION_RANGE_MISSES, FULL_RATE_VALUES, HOT_REGION_FLOW, RARE_IN_REGION, RARE_REGION_FLOW, REGION_BLOCKS,
    REGION_EDGES, VALUES_PER_REGION_RANGE_MISS,
};
use crate::paths::survey::Survey;
use weft_ir::{Block, Edge};
use weft_range::{Effort, PathSolver};

const _: () = assert!(REGION_BLOCKS <= Members::CAPACITY);

/// One search serves all the branches of a function.
pub struct Search<'a> {
    survey: &'a Survey<'a>,
    solver: PathSolver<'a>,
    /// How often ranges may be asked in vain. Each answer that they give earns one more try.
    range_misses: u64,

    region: Region,
    /// By member: the question as it reads at the top of the block.
    questions: Vec<Question>,
    edges_left: usize,
}

impl<'a> Search<'a> {
    pub fn new(survey: &'a Survey<'a>, solver: PathSolver<'a>) -> Self {
        let earned = tapered(survey.func.value_count() as u64, FULL_RATE_VALUES) / VALUES_PER_REGION_RANGE_MISS;
        let range_misses = BASE_REGION_RANGE_MISSES + earned;
        Search { survey, solver, range_misses, region: Region::default(), questions: Vec::new(), edges_left: 0 }
    }

    /// None if no edge answers the question, which must pass through the branch's block.
    pub fn region_of(&mut self, branch: Block, question: Question) -> Option<&Region> {
        let func = self.survey.func;
        self.region.blocks.clear();
        self.region.inflows.clear();
        self.questions.clear();
        self.edges_left = REGION_EDGES;
        self.add_member(branch, question)?;

        let mut to = BRANCH;
        while let Some(&block) = self.region.blocks.get(to) {
            for &edge in func.incoming(block) {
                let brings = self.cross(edge, self.questions[to]);
                self.region.inflows.push(Inflow { edge, to, brings });
            }
            to += 1;
        }
        if !self.region.inflows.iter().any(|inflow| matches!(inflow.brings, Knowledge::Outcome(_))) {
            return None;
        }

        let mut inflows = std::mem::take(&mut self.region.inflows);
        inflows.sort_by_key(|inflow| self.position(func.target(inflow.edge)));
        self.region.inflows = inflows;
        self.region.settle_uniform_members();
        Some(&self.region)
    }

    /// Orders blocks as a run meets them from the branch round to the branch: those after it, then those up to it.
    fn position(&self, block: Block) -> u32 {
        let dominators = self.survey.dominators;
        dominators.order_index(block).wrapping_sub(dominators.order_index(self.region.blocks[BRANCH]) + 1)
    }

    /// What the edge tells of the question, which is asked at the top of its target.
    fn cross(&mut self, edge: Edge, question: Question) -> Knowledge {
        let func = self.survey.func;
        let source = func.source(edge);
        let earlier = question.before(func, edge);
        let is_translated = earlier != question;

        if (is_translated || earlier.is_touched_by(func, source) || Question::of(func, source) == Some(earlier))
            && let Some(outcome) = question.answer(&mut self.solver, edge, Effort::Direct)
        {
            return Knowledge::Outcome(outcome);
        }

        let is_computed_there = !earlier.passes_through(func, source);
        if !is_computed_there && let Some(member) = self.member_for(edge, earlier) {
            return Knowledge::From(member);
        }

        // What holds on the only way into a block is for the range pass to find.
        if func.incoming(func.target(edge)).len() == 1 || !self.may_ask_ranges(edge, earlier) {
            return Knowledge::Nothing;
        }
        let is_hot = self.survey.flow(edge) >= HOT_REGION_FLOW;
        let effort = if is_translated && is_computed_there && is_hot { Effort::Full } else { Effort::Related };
        question.answer(&mut self.solver, edge, effort).map_or(Knowledge::Nothing, Knowledge::Outcome)
    }

    fn may_ask_ranges(&self, edge: Edge, question: Question) -> bool {
        let tally = self.solver.tally();
        tally.missed_by_ranges < self.range_misses + tally.decided_by_ranges
            && question.suits_ranges(self.survey.func)
            && self.survey.flow(edge) >= RARE_REGION_FLOW
    }

    /// The member that is the edge's source, if that is or can become one with this question.
    fn member_for(&mut self, edge: Edge, question: Question) -> Option<usize> {
        let survey = self.survey;
        let block = survey.func.source(edge);
        let branch = self.region.blocks[BRANCH];
        if !self.is_in_own_loop(block) {
            return None;
        }
        if self.position(block) >= self.position(survey.func.target(edge)) {
            return None;
        }

        match self.region.blocks.iter().position(|&member| member == block) {
            Some(member) if self.questions[member] == question => Some(member),
            Some(_) => None,
            None if survey.frequency(block) < RARE_IN_REGION * survey.frequency(branch) => None,
            None => self.add_member(block, question),
        }
    }

    /// Whether the block's innermost loop is that of the branch.
    fn is_in_own_loop(&self, block: Block) -> bool {
        let loops = self.survey.loops();
        loops.of(block) == loops.of(self.region.blocks[BRANCH])
    }

    /// None if the region is full.
    fn add_member(&mut self, block: Block, question: Question) -> Option<usize> {
        if self.questions.len() == REGION_BLOCKS {
            return None;
        }
        self.edges_left = self.edges_left.checked_sub(self.survey.func.incoming(block).len())?;
        self.region.blocks.push(block);
        self.questions.push(question);
        Some(self.questions.len() - 1)
    }
}
