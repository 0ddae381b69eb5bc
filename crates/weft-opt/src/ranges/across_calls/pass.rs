//! The order of the work: sweeps, then the recursive cycles, then sweeps that carry on what those have found.

use super::cycles::solve_cycles;
use super::sweeps::Propagation;
use super::wanted::{DirectCall, find_wanted};
use crate::call_graph::{CallGraph, direct_calls};
use crate::context::Session;
use crate::pass::Pass;
use crate::workers::Workers;
use weft_ir::{Function, Module};

/// Records the ranges in the summaries. The bodies must be compact.
pub fn find_call_ranges(session: &mut Session, module: &mut Module, workers: &dyn Workers) {
    if !session.options.enables(Pass::CallRanges) {
        return;
    }

    let calls: Vec<Vec<DirectCall>> = module.functions.iter().map(list_calls).collect();
    let wanted = find_wanted(module, &calls);
    let graph = CallGraph::with_callees(module, |index| calls[index].iter().map(|call| call.callee));

    let mut propagation = Propagation::new(session, module, &graph, &calls, &wanted);
    propagation.sweep(workers);
    solve_cycles(&mut propagation, &graph.cycles);
    propagation.sweep(workers);
}

fn list_calls(func: &Function) -> Vec<DirectCall> {
    direct_calls(func).map(|(call, callee)| DirectCall { call, callee }).collect()
}
