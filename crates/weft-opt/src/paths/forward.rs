//! Finds the branches that one join decides, by going forward from each of its edges.
//!
//! The solver follows along, so each further block costs one step, and one path may decide several
//! branches. Nothing from before the edge is tried, and no loop header is crossed.

use super::interest::condition_of;
use super::plan::{Fate, Plan};
use super::survey::{LARGEST_COPY, Step, Survey};
use super::tree::{Tree, copy_size};
use weft_ir::{Block, Edge, Op};
use weft_range::PathSolver;

const LONGEST_PATH: usize = 10;
/// How many undecided branches a path may pass on its way to one that it decides.
const MOST_FORKS: u32 = 2;
/// After its first decided branch, a path goes on only through blocks that are at most this large.
const LARGEST_SEQUEL: u32 = 2;

struct Walk<'a, 's> {
    survey: &'a Survey<'a>,
    solver: &'a mut PathSolver<'s>,
    plan: &'a Plan,
    steps: Vec<Step>,
}

/// Adds to the tree at most one path for each edge into the join.
pub fn search(survey: &Survey<'_>, solver: &mut PathSolver<'_>, plan: &Plan, join: Block, tree: &mut Tree) {
    let func = survey.func;
    let mut walk = Walk { survey, solver, plan, steps: Vec::new() };
    for &edge in func.incoming(join) {
        if plan.fate(edge) == Fate::Open && survey.dominators.is_reachable(func.source(edge)) {
            walk.steps.clear();
            walk.solver.begin(func.source(edge));
            if walk.solver.extend(edge) && walk.find_decision(join, 0, MOST_FORKS) {
                tree.add(edge, walk.steps.iter().rev().copied());
            }
        }
    }
}

impl Walk<'_, '_> {
    fn may_enter(&self, block: Block) -> bool {
        !self.survey.loops.is_header(block)
            && self.steps.len() < LONGEST_PATH
            && self.steps.iter().all(|step| step.source(self.survey.func) != block)
    }

    fn decision(&mut self, block: Block) -> Option<Edge> {
        condition_of(self.survey.func, block).and_then(|_| self.solver.taken_edge())
    }

    /// The solver stands at the end of `block`. On success the steps hold the path.
    fn find_decision(&mut self, block: Block, size: u32, forks_left: u32) -> bool {
        let func = self.survey.func;
        if !self.may_enter(block) || size > LARGEST_COPY {
            return false;
        }
        if let Some(taken) = self.decision(block) {
            self.steps.push(Step::Decided(taken));
            self.add_sequel(taken);
            return true;
        }
        let forks_left = match func.op(func.end_of(block)) {
            Op::Jump => forks_left,
            Op::Branch if forks_left > 0 => forks_left - 1,
            _ => return false,
        };
        for &edge in func.outgoing(block).iter().filter(|&&edge| self.plan.fate(edge) == Fate::Open) {
            self.steps.push(Step::Along(edge));
            let size = size + self.survey.size(block);
            if self.solver.extend(edge) && self.find_decision(func.target(edge), size, forks_left) {
                return true;
            }
            self.solver.retreat();
            self.steps.pop();
        }
        false
    }

    fn add_sequel(&mut self, mut edge: Edge) {
        let func = self.survey.func;
        while self.plan.fate(edge) == Fate::Open && self.may_enter(func.target(edge)) && self.solver.extend(edge) {
            let Some(taken) = self.decision(func.target(edge)) else { return };
            if copy_size(self.survey, Step::Decided(taken)) > LARGEST_SEQUEL {
                return;
            }
            self.steps.push(Step::Decided(taken));
            edge = taken;
        }
    }
}
