//! Why a check has stayed, for `-fopt-info-missed` and `--explain`.

use weft_ir::{Function, Op, PointerTests, Test, Value};
use weft_range::{Point, Ranges};

use crate::context::Context;

pub fn remark_on(checks: &[Value], func: &Function, cx: &mut Context<'_>) {
    if checks.is_empty() {
        return;
    }
    let dominators = cx.analyses.dominators(func);
    let mut ranges = cx.ranges(func, &dominators);
    for &check in checks {
        let reason = match func.check(check).test {
            Test::Condition => of_condition(func, &mut ranges, check),
            Test::Pointer(tests) => of_pointer(tests),
        };
        cx.remark_missed(func.location(check), || format!("a check stays: {reason}"));
    }
}

fn of_pointer(tests: PointerTests) -> String {
    let mut doubts = Vec::new();
    if tests.null {
        doubts.push("be null".to_owned());
    }
    if tests.align > 1 {
        doubts.push(format!("lack its alignment of {}", tests.align));
    }
    if tests.wraps_up {
        doubts.push("wrap past the highest address".to_owned());
    }
    if tests.wraps_down {
        doubts.push("wrap below zero".to_owned());
    }
    format!("the pointer may {}", doubts.join(", or "))
}

fn of_condition(func: &Function, ranges: &mut Ranges<'_>, check: Value) -> String {
    let condition = func.operand(check, 1);
    let (operator, outcome) = match func.op(condition) {
        Op::SAddOverflow => ("+", "overflow"),
        Op::SSubOverflow => ("-", "overflow"),
        Op::SMulOverflow => ("*", "overflow"),
        Op::Eq => ("==", "hold"),
        Op::Ne => ("!=", "hold"),
        Op::SLt => ("<", "hold"),
        Op::SLe => ("<=", "hold"),
        Op::ULt => ("<", "hold without signs"),
        Op::ULe => ("<=", "hold without signs"),
        Op::Const => return "it fails whenever it is reached".to_owned(),
        _ => return "nothing rules out its condition".to_owned(),
    };

    let (left, right) = func.operand_pair(condition);
    let left = bounds(ranges, left, check);
    let right = bounds(ranges, right, check);
    format!("{left} {operator} {right} may {outcome}")
}

fn bounds(ranges: &mut Ranges<'_>, value: Value, check: Value) -> String {
    let range = ranges.at(value, Point::Before(check));
    match range.signed_bounds() {
        Some((low, high)) if low == high => low.to_string(),
        Some((low, high)) if !range.is_full() => format!("[{low}, {high}]"),
        _ => "any value".to_owned(),
    }
}
