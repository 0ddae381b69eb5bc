//! Keeps threading away from branches that if-conversion would remove altogether.
//!
//! ```c
//! if (x < 0) x = 0;
//! if (x > 255) x = 255;
//! ```
//!
//! The way through `x = 0` decides the second test. But threading it leaves two unpredictable branches, where
//! if-conversion would have left two selects and no branch.

use super::step::Step;
use super::tree::{Entry, Tree};
use crate::flatten::encloses_select;
use crate::limits::paths::WHOLLY_THREADED_EDGES;
use crate::paths::survey::Survey;
use weft_ir::{Block, Edge, Op};

/// Drops the paths that would keep a branch from becoming a select, and returns whether there were any.
pub fn drop_spoiling_paths(survey: &Survey<'_>, tree: &mut Tree) -> bool {
    let mut threaded: Vec<Edge> = tree.entries.iter().map(|entry| entry.edge).collect();
    threaded.sort_unstable();

    let mut entries = std::mem::take(&mut tree.entries);
    entries.retain(|&entry| !spoils_select(survey, tree, entry, &threaded));
    tree.entries = entries;
    tree.entries.len() < threaded.len()
}

/// `threaded` has the first edges of all paths, in order.
fn spoils_select(survey: &Survey<'_>, tree: &Tree, entry: Entry, threaded: &[Edge]) -> bool {
    let func = survey.func;

    // A switch costs more than any select saves.
    let is_switch = |edge| func.op(func.end_of(func.source(edge))) == Op::Switch;
    if tree.steps(entry).any(|step| matches!(step, Step::Decided(edge) if is_switch(edge))) {
        return false;
    }

    let starts_in_select = leaves_select(survey, entry.edge);
    let select_on_path = tree.steps(entry).find(|step| match *step {
        Step::Along(edge) | Step::Decided(edge) => survey.selectable_edges(func.source(edge)).is_some(),
        Step::Leap { .. } => false,
    });
    match (starts_in_select, select_on_path) {
        (false, None) => false,
        (_, Some(Step::Along(_))) | (true, Some(_)) => true,
        // Just one select is lost. That is made up for if the test after the join vanishes on every way.
        (true, None) | (false, Some(_)) => {
            let ways_in = func.incoming(func.target(entry.edge));
            let are_all_threaded =
                ways_in.iter().take(WHOLLY_THREADED_EDGES).all(|edge| threaded.binary_search(edge).is_ok());
            let may_turn_off = |step| matches!(step, Step::Along(edge) if func.outgoing(func.source(edge)).len() > 1);
            !are_all_threaded || tree.steps(entry).any(may_turn_off)
        }
    }
}

/// Whether the edge ends one arm of a branch that would become a select worth having.
fn leaves_select(survey: &Survey<'_>, edge: Edge) -> bool {
    let func = survey.func;
    let source = func.source(edge);
    let fork = match (func.incoming(source), func.outgoing(source)) {
        (&[before], [_]) => func.source(before),
        _ => source,
    };

    let is_arm = survey.selectable_edges(fork).is_some_and(|edges| edges.contains(&edge));
    (is_arm || encloses_select(func, fork, edge)) && !only_tests(survey, func.target(edge))
}

/// Whether the join does nothing with what it is given but branch on it, so that a select would save no branch.
fn only_tests(survey: &Survey<'_>, join: Block) -> bool {
    matches!(*survey.func.parameters(join), [parameter] if survey.use_count(parameter) == 1)
        && survey.size(join) <= survey.test_cost(join).size
}
