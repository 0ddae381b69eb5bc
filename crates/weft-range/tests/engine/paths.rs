//! The path solver's answers, and which of them need a range engine.

use crate::questions::{block_with, first, read};
use weft_ir::{Dominators, Edge, Function, Module, Op};
use weft_range::{Effort, Inputs, Outcome, PathSolver, Ranges};

/// Every instruction with an effect counts as writing all memory.
fn solve(module: &Module, questions: impl FnOnce(&Function, &mut PathSolver<'_>)) {
    let func = &module.functions[0];
    let dominators = Dominators::new(func);
    questions(func, &mut PathSolver::new(Inputs::new(func, &module.symbols, &dominators), &|_, _| true));
}

/// The edges of the block that holds the first such operation.
fn edges_after(func: &Function, op: Op) -> &[Edge] {
    func.outgoing(block_with(func, op))
}

const JOIN: &str = "%small = slt %x, 4; br %small, join(1), join(%x); join(%y: i32):";

#[test]
fn constants_and_repeated_tests_need_no_engine() {
    let body = format!("{JOIN}; %positive = sle 1, %y; br %positive, out, out; out:; ret %y");
    solve(&read("(%x: i32) -> i32", &body), |func, solver| {
        for &edge in func.outgoing(func.entry()) {
            solver.follow(&[edge]);
            assert_eq!(solver.outcome(Effort::Full), Outcome::Takes(edges_after(func, Op::SLe)[0]));
        }
        assert!(!solver.has_index());
    });
}

#[test]
fn what_needs_ranges_gets_them_only_with_effort() {
    let body = format!("{JOIN}; %half = ashr %y, 1; %big = sle 2, %half; br %big, out, out; out:; ret %y");
    solve(&read("(%x: i32) -> i32", &body), |func, solver| {
        solver.follow(&[func.outgoing(func.entry())[1]]);
        assert_eq!(solver.outcome(Effort::Direct), Outcome::Unknown);
        assert!(!solver.has_index());
        assert_eq!(solver.outcome(Effort::Screened), Outcome::Takes(edges_after(func, Op::SLe)[0]));
        assert!(solver.has_index());
    });
}

#[test]
fn a_solver_uses_the_index_that_another_engine_built() {
    let module = read("(%x: i32) -> i32", "ret %x");
    let dominators = Dominators::new(&module.functions[0]);
    let inputs = Inputs::new(&module.functions[0], &module.symbols, &dominators);
    Ranges::with(&inputs);
    assert!(PathSolver::new(inputs, &|_, _| true).has_index());
}

#[test]
fn a_flag_that_is_loaded_again_is_known_unless_memory_may_have_changed() {
    let body = |between: &str| {
        let first_test = "%a = load.i32 %p; %a4 = and %a, 4; %set = ne %a4, 0; br %set, join, join";
        format!(
            "{first_test}; join:; {between}; %b = load.i32 %p; %b4 = and %b, 4; %clear = eq %b4, 0; br %clear, out, out; out:; ret %b"
        )
    };
    for (between, is_known) in [("store %p[4], i32 0", true), ("store %q, i32 0", false)] {
        solve(&read("(%p: ptr, %q: ptr) -> i32", &body(between)), |func, solver| {
            solver.follow(&[func.outgoing(func.entry())[0]]);
            let expected = if is_known { Outcome::Takes(edges_after(func, Op::Eq)[1]) } else { Outcome::Unknown };
            assert_eq!(solver.outcome(Effort::Direct), expected);
        });
    }
}

#[test]
fn a_path_reports_contradictions_and_forgets_them_on_retreat() {
    let body = "%low = slt %a, %b; br %low, mid, mid; mid:; %high = sle %b, %a; br %high, out, out; out:; ret %a";
    solve(&read("(%a: i32, %b: i32) -> i32", body), |func, solver| {
        let early = func.outgoing(func.entry());
        let late = edges_after(func, Op::SLe);
        solver.follow(&[early[0], late[0]]);
        assert!(!solver.is_feasible(Effort::Direct));

        solver.retreat();
        assert_eq!(solver.taken_edge(), Some(late[1]));

        solver.retreat();
        solver.extend(early[1]);
        solver.extend(late[0]);
        assert!(solver.is_feasible(Effort::Full));
    });
}

#[test]
fn a_path_around_a_loop_binds_parameters_in_parallel() {
    let body =
        "jump head(1, 2); head(%a: i32, %b: i32):; %again = load.i1 %p; br %again, head(%b, %a), out; out:; ret %a";
    solve(&read("(%p: ptr) -> i32", body), |func, solver| {
        let header = block_with(func, Op::Load);
        solver.follow(&[func.outgoing(func.entry())[0], func.outgoing(header)[0]]);
        assert_eq!(solver.constant(func.parameters(header)[0], Effort::Direct), Some(2));
        assert_eq!(solver.constant(func.parameters(header)[1], Effort::Direct), Some(1));
    });
}

#[test]
fn what_a_block_implies_by_running_does_not_hold_at_its_top() {
    let body = "%bit = and %x, 1; %odd = slt %y, 0; br %odd, join, join; join:; %q = udiv %y, %bit; ret %q";
    solve(&read("(%x: i32, %y: i32) -> i32", body), |func, solver| {
        let edge = func.outgoing(func.entry())[0];
        solver.follow(&[edge]);
        assert_eq!(solver.constant(first(func, Op::And), Effort::Full), Some(1));
        solver.enter(edge);
        assert_eq!(solver.constant(first(func, Op::And), Effort::Full), None);
    });
}

#[test]
fn a_supposed_value_is_folded_until_its_step_is_undone() {
    let body = "jump next; next:; %triple = mul %x, 3; ret %triple";
    solve(&read("(%x: i32) -> i32", body), |func, solver| {
        let edge = func.outgoing(func.entry())[0];
        solver.follow(&[edge]);
        solver.suppose(func.parameters(func.entry())[0], 5);
        assert_eq!(solver.constant(first(func, Op::Mul), Effort::Direct), Some(15));

        solver.retreat();
        solver.extend(edge);
        assert_eq!(solver.constant(first(func, Op::Mul), Effort::Direct), None);
    });
}
