//! Finds the branches that one join decides, by going forward from each of its edges.
//!
//! The solver follows along, so each further block costs one step, and one path may decide several branches. Nothing
//! from before the edge is tried, and no loop header is crossed. Every question may use ranges.

use super::plan::{Decision, Plan};
use super::step::Step;
use super::tree::Tree;
use crate::limits::paths::{FORWARD_FORKS, FORWARD_PATH_STEPS, FORWARD_SEQUEL_SIZE, PATH_SIZE};
use crate::paths::survey::{Survey, condition_of};
use weft_ir::{Block, Edge, Op};
use weft_range::{Effort, PathSolver};

struct Search<'s, 'a> {
    survey: &'s Survey<'a>,
    solver: &'s mut PathSolver<'a>,
    plan: &'s Plan,
    /// The path in hand, from the join onward.
    steps: Vec<Step>,
}

/// Adds to the tree at most one path for each edge into the join.
pub fn search<'a>(survey: &Survey<'a>, solver: &mut PathSolver<'a>, plan: &Plan, tree: &mut Tree, join: Block) {
    let func = survey.func;
    let mut search = Search { survey, solver, plan, steps: Vec::new() };
    for &edge in func.incoming(join) {
        if !search.is_open(edge) || !survey.dominators.is_reachable(func.source(edge)) {
            continue;
        }

        search.steps.clear();
        search.solver.begin(func.source(edge));
        if search.extend(edge) && search.find_decided_branch(join, 0, FORWARD_FORKS) {
            tree.add(edge, search.steps.iter().rev().copied());
        }
    }
}

impl Search<'_, '_> {
    fn is_open(&self, edge: Edge) -> bool {
        self.plan.decision(edge) == Decision::Open
    }

    fn may_enter(&self, block: Block) -> bool {
        !self.survey.loops().is_header(block)
            && self.steps.len() < FORWARD_PATH_STEPS
            && self.steps.iter().all(|step| step.source(self.survey.func) != block)
    }

    /// Moves the solver along the edge. False if no execution can follow it.
    fn extend(&mut self, edge: Edge) -> bool {
        self.solver.extend(edge);
        self.solver.is_feasible(Effort::Full)
    }

    /// The edge that the block, where the solver stands, must take, if it has a choice.
    fn decided_edge(&mut self, block: Block) -> Option<Edge> {
        condition_of(self.survey.func, block)?;
        self.solver.taken_edge()
    }

    /// The solver stands at the end of `block`, and `size` is that of the blocks before it. On success the steps hold
    /// the whole path.
    fn find_decided_branch(&mut self, block: Block, size: u32, forks_left: u32) -> bool {
        let func = self.survey.func;
        if !self.may_enter(block) || size > PATH_SIZE {
            return false;
        }
        if let Some(taken) = self.decided_edge(block) {
            self.steps.push(Step::Decided(taken));
            self.add_sequel(taken);
            return true;
        }

        let forks_left = match func.op(func.end_of(block)) {
            Op::Jump => forks_left,
            Op::Branch if forks_left > 0 => forks_left - 1,
            _ => return false,
        };
        let size = size + self.survey.size(block);
        for &edge in func.outgoing(block) {
            if !self.is_open(edge) {
                continue;
            }
            self.steps.push(Step::Along(edge));
            if self.extend(edge) && self.find_decided_branch(func.target(edge), size, forks_left) {
                return true;
            }
            self.solver.retreat();
            self.steps.pop();
        }
        false
    }

    /// Goes on from a decided edge for as long as the next branch is decided too, and costs next to nothing to copy.
    fn add_sequel(&mut self, mut edge: Edge) {
        let func = self.survey.func;
        while self.is_open(edge) && self.may_enter(func.target(edge)) && self.extend(edge) {
            let Some(taken) = self.decided_edge(func.target(edge)) else { return };
            if Step::Decided(taken).copy_size(self.survey) > FORWARD_SEQUEL_SIZE {
                return;
            }
            self.steps.push(Step::Decided(taken));
            edge = taken;
        }
    }
}
