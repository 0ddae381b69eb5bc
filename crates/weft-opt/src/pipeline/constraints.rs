//! Why the passes stand where they do. Each constraint has its reason, and a test holds the stages to it.

use super::bodies::{Body, body};
use super::stages::{
    AFTER_INLINING, EARLY, LATE, ModuleStep, ON_ENTRY, ON_EXIT, Step, UNOPTIMIZED_MODULE, WHOLE_MODULE,
};
use crate::pass::Pass::{self, *};

#[derive(Clone, Copy, Debug)]
enum Order {
    /// The first pass has run by the time that the second first does.
    Prepares(Pass, Pass),
    /// The first pass never runs once the second has.
    EndsBefore(Pass, Pass),
    /// The first pass runs again after the last run of the second.
    CleansUpAfter(Pass, Pass),
}

use Order::{CleansUpAfter, EndsBefore, Prepares};

/// An order, and the reason for it.
type Constraint = (Order, &'static str);

/// Over the stages on the module, with `EARLY` and `AFTER_INLINING` where they run.
const OF_MODULE: &[Constraint] = &[
    (Prepares(ReturnsTwice, Scalars), "a variable that lives across `setjmp` must stay in memory"),
    (Prepares(PinStatics, Inline), "at -O0 a static function is emitted even if every call of it is inlined"),
    (EndsBefore(Unreferenced, UnpinStatics), "only the pin keeps an unused static at -O0"),
    (Prepares(Simplify, Inline), "the inliner must see the size that a callee will really have"),
    (Prepares(Predict, Inline), "the inliner weighs a call by how often it runs"),
    (Prepares(Compact, Inline), "the inliner copies bodies in the order of their numbers"),
    (Prepares(Simplify, SwitchTables), "the cases' constants must have become arguments of one join"),
    (EndsBefore(SwitchTables, Inline), "new symbols reset the summaries, and one table should serve every copy"),
    (EndsBefore(CrcTables, Inline), "new symbols reset the summaries, and a look-up is small enough to inline"),
    (Prepares(Predict, Specialize), "a constant is weighed by how often its uses run"),
    (EndsBefore(Specialize, Inline), "a callback that has become a direct call should be inlined into the copy"),
    (EndsBefore(OutsideCalls, Specialize), "a function's count is explained by the calls that training saw"),
    (EndsBefore(Unreferenced, ScaleCounts), "the calls in a body that is never emitted must not count"),
    (EndsBefore(Evident, Unreferenced), "a call in dead code must not keep its callee, which may not link"),
    (EndsBefore(Inline, InlineOnly), "such bodies exist only to be inlined"),
    (Prepares(InlineOnly, Unreferenced), "a body that is never emitted must keep nothing alive"),
    (EndsBefore(Unreferenced, DeclareSincos), "nothing refers to the new declaration yet"),
    (EndsBefore(Unreferenced, CallRanges), "the arguments of a dead caller would widen the parameters' ranges"),
];

const OF_EARLY: &[Constraint] = &[
    (Prepares(Evident, Scalars), "what is dead at -O0 must be dead at every level, so it is judged on the same IR"),
    (Prepares(Scalars, Simplify), "rules and value numbering see through values, not through slots"),
    (Prepares(DeadCode, LibraryCalls), "a dead use of a call's result would keep the function that returns it"),
    (EndsBefore(Scalars, LinearRecursion), "a call's result must be seen to reach the return"),
    (EndsBefore(LinearRecursion, Predict), "the new loop's exit is guessed like any other's"),
    (CleansUpAfter(Relax, Scalars), "a promise must be relaxed once its operand's sources can be seen"),
    (EndsBefore(Relax, ThreadEarly), "the ranges would draw conclusions from a promise that programs break"),
    (Prepares(Predict, ThreadEarly), "a copy is weighed by how often its path runs"),
];

const OF_AFTER_INLINING: &[Constraint] = &[
    (Prepares(KnownSizes, Scalars), "a check that proves needless must not keep its object in memory"),
    (Prepares(DeadCode, Elide), "a dead use of a temporary would count as a second reader"),
    (CleansUpAfter(Scalars, Elide), "a slot that is no longer copied whole may come apart"),
    (CleansUpAfter(Relax, Scalars), "inlining brings new sources of a promise's operand into view"),
];

const OF_LATE: &[Constraint] = &[
    (EndsBefore(LateChecks, Ranges), "the test of an object's size should become a condition that ranges can decide"),
    (EndsBefore(Sink, LastChecks), "an access vouches for its pointer only if it is sure to be made where it stands"),
    (EndsBefore(ObjectSizes, Hints), "`__builtin_constant_p` is often asked about what follows from a size"),
    (EndsBefore(ObjectSizes, LibraryCalls), "a fortified call loses its check only if the room is known"),
    (EndsBefore(Hints, Ranges), "the answer to a hint decides branches, and must not depend on copied code"),
    (EndsBefore(ShareRecursion, TailRecursion), "a call that has become a jump can no longer be shared"),
    (EndsBefore(TailRecursion, InlineRecursion), "each copy then has a call less, so more levels fit"),
    (EndsBefore(InlineRecursion, Ranges), "a copy's tests may follow from those of the level above"),
    (Prepares(Hoist, Reciprocals), "a divisor that is loaded must have left its loop"),
    (Prepares(Hoist, Recurrences), "a sum in memory must have become a value that the loop carries"),
    (
        Prepares(Hoist, Sincos),
        "a sine that sets no `errno` can leave a loop, and a call that writes its results cannot",
    ),
    (Prepares(Ranges, Thread), "a branch that always goes one way needs no copy"),
    (Prepares(Predict, Thread), "a copy is weighed by how often its path runs"),
    (EndsBefore(Thread, Rotate), "the first threading keeps off headers, so that loops rotate as they were written"),
    (Prepares(Rotate, Hoist), "only the body of a rotated loop is sure to run, so that a load may leave it"),
    (Prepares(Rotate, Idioms), "an idiom is a loop of one block, tested at its end"),
    (Prepares(Rotate, Vectorize), "a vector loop can do the last iteration only of a loop that is tested at its end"),
    (CleansUpAfter(Simplify, Unroll), "each copy of the body has a constant counter to fold"),
    (Prepares(Unroll, UnrollArrays), "the outer loop of a nest is innermost once the inner one is unrolled"),
    (CleansUpAfter(Simplify, UnrollArrays), "each copy of the body has a constant counter to fold"),
    (Prepares(Rotate, Peel), "the test that a peeled iteration ends in must be the one that leaves the loop"),
    (EndsBefore(Peel, Hoist), "what is hoisted should land behind the peeled iteration, where it seldom runs"),
    (Prepares(Unroll, Widen), "a counter that unrolling removes need not be widened"),
    (Prepares(Widen, Reduce), "an address is linear in a counter only once the extension between them is gone"),
    (Prepares(Hoist, Idioms), "the bounds and the pointers must be invariant"),
    (EndsBefore(Idioms, Vectorize), "the library fills and copies faster than a vector loop"),
    (Prepares(Hoist, EmptyLoops), "a loop may be empty only once its stores have been promoted"),
    (Prepares(Hoist, Jam), "a sum that is kept in memory must have become a parameter of the inner loop"),
    (EndsBefore(Jam, Reduce), "the copies of an access should share one stepped pointer"),
    (EndsBefore(Jam, Slp), "the copies are the lanes of the vectors"),
    (EndsBefore(Reduce, ThreadLoops), "threading round a back edge may leave a cycle that is no natural loop"),
    (EndsBefore(Ranges, Unreachable), "the ranges learn from a branch to `unreachable`"),
    (EndsBefore(ThreadLoops, IfConvert), "a selection hides the paths that threading follows"),
    (Prepares(IfConvert, Split), "a join that becomes a selection needs no copy"),
    (Prepares(IfConvert, Vectorize), "a select, or the minimum that `simplify` makes of it, needs no mask"),
    (EndsBefore(IfConvert, ThreadRegions), "a region is copied only for a branch that has not become a selection"),
    (EndsBefore(Vectorize, ThreadRegions), "the copies of a loop's ways are of no shape that the loop passes know"),
    (Prepares(ThreadRegions, LastRanges), "the ranges learn from the outcome that a copy remembers"),
    (EndsBefore(LastRanges, Divide), "the ranges know a division, but little of the product that replaces it"),
    (EndsBefore(Unpack, Hoist), "the loop passes must see each float's own loads and stores"),
    (Prepares(Hoist, Unswitch), "a condition is invariant only once its operands have left the loop"),
    (EndsBefore(Unswitch, IfConvert), "an invariant branch would become a select, which every iteration runs"),
    (EndsBefore(Vectorize, LastUnroll), "a loop that can be vectorized should be, and the vector loop may be short"),
    (EndsBefore(Vectorize, Carry), "a carried value would tie each iteration to the one before"),
    (EndsBefore(SelectBounds, Rotate), "rotation needs the loop's test in its header"),
    (EndsBefore(Carry, PartialUnroll), "in the copies, a carried value needs no move"),
    (EndsBefore(Vectorize, Merge), "merged accesses no longer show the stride of an element"),
    (EndsBefore(Vectorize, Slp), "a loop whose body holds vectors is not vectorized"),
    (EndsBefore(Merge, Slp), "the bytes of one number are better stored as that number than as a vector"),
    (CleansUpAfter(Sink, Slp), "a lane that is needed only after a loop is extracted within it"),
    (CleansUpAfter(Simplify, Divide), "a quotient and a remainder share their product"),
    (EndsBefore(Simplify, Countdown), "the rules would move the test back before the step"),
    (CleansUpAfter(DeadCode, Simplify), "`simplify` leaves what it has made unused"),
    (EndsBefore(Hoist, Sink), "each would undo the other, and the back end wants short live ranges"),
    (EndsBefore(Hoist, CheckAccesses), "a load that has left its loop needs no check there"),
    (EndsBefore(CheckAccesses, Merge), "a report gives the size and the line of one access of the source"),
    (EndsBefore(ReportAccesses, Merge), "a report gives the size and the line of one access of the source"),
    (EndsBefore(CheckAccesses, Sink), "a bad load is reported even where its value is not used"),
    (EndsBefore(CheckAccesses, GuardFrame), "a variable needs redzones only if some check may concern it"),
    (EndsBefore(Simplify, GuardFrame), "alias analysis cannot tell the variables of one frame apart"),
    (CleansUpAfter(Compact, Sink), "the back end takes a compact function"),
];

fn passes_of(stage: &[Step]) -> Vec<Pass> {
    let mut passes = Vec::new();
    for &step in stage {
        match step {
            Step::Run(pass) | Step::Tidy(pass) | Step::Then(pass) => passes.push(pass),
            Step::Repeat(pass, after_change) => {
                passes.push(pass);
                passes.extend(passes_of(after_change));
            }
        }
    }
    passes
}

fn passes_on_module(stages: &[&[ModuleStep]]) -> Vec<Pass> {
    let mut passes = Vec::new();
    for &step in stages.iter().copied().flatten() {
        match step {
            ModuleStep::Whole(Inline) => {
                passes.push(Inline);
                passes.extend(passes_of(AFTER_INLINING));
                passes.extend([Summaries, Speculate]);
            }
            ModuleStep::Whole(pass) => passes.push(pass),
            ModuleStep::Each(_, stage) => passes.extend(passes_of(stage)),
            ModuleStep::Measure(_) => {}
        }
    }
    passes
}

/// False also if one of the two passes never runs.
fn holds(order: Order, passes: &[Pass]) -> bool {
    let first_run = |pass| passes.iter().position(|&other| other == pass);
    let last_run = |pass| passes.iter().rposition(|&other| other == pass);
    let (earlier, later) = match order {
        Prepares(one, other) => (first_run(one), first_run(other)),
        EndsBefore(one, other) => (last_run(one), first_run(other)),
        CleansUpAfter(one, other) => (last_run(other), last_run(one)),
    };
    earlier.is_some() && earlier < later
}

#[test]
fn the_stages_keep_to_every_constraint() {
    let stages = [
        (passes_on_module(&[ON_ENTRY, WHOLE_MODULE, ON_EXIT]), OF_MODULE),
        (passes_of(EARLY), OF_EARLY),
        (passes_of(AFTER_INLINING), OF_AFTER_INLINING),
        (passes_of(LATE), OF_LATE),
    ];
    for (passes, constraints) in stages {
        for &(order, reason) in constraints {
            assert!(holds(order, &passes), "{order:?} is broken: {reason}");
        }
    }
}

#[test]
fn a_broken_order_is_noticed() {
    let passes = [Scalars, Simplify, Scalars];
    assert!(holds(Prepares(Scalars, Simplify), &passes));
    assert!(!holds(EndsBefore(Scalars, Simplify), &passes));
    assert!(!holds(CleansUpAfter(Simplify, Scalars), &passes));
    assert!(!holds(Prepares(Inline, Simplify), &passes));
}

#[test]
fn every_pass_is_in_some_stage() {
    let mut scheduled = passes_on_module(&[ON_ENTRY, WHOLE_MODULE, UNOPTIMIZED_MODULE, ON_EXIT]);
    scheduled.extend(passes_of(LATE));
    // It is the last step of `ApplyProfile`.
    scheduled.push(PromoteValues);
    for pass in Pass::ALL {
        assert!(scheduled.contains(pass), "{} never runs", pass.name());
    }
}

#[test]
fn a_stage_on_one_function_holds_no_pass_over_the_module() {
    for pass in [EARLY, AFTER_INLINING, LATE].into_iter().flat_map(passes_of) {
        assert!(matches!(body(pass), Body::OnFunction(_)), "{} works on a module", pass.name());
    }
}
