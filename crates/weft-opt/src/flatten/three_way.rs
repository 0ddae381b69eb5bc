//! Lets a three-way comparison ask for equality first, so that the choice between less and greater can be a select.
//!
//! ```text
//!     %less = slt %key, %x                     %equal = eq %key, %x
//!     br %less, left, second                   br %equal, found, second
//! second:                              =>  second:
//!     %greater = slt %x, %key                  br %less, left, right
//!     br %greater, right, found
//! ```
//!
//! This is the step of a search, in a tree or in a sorted array: equality is rare, and the rest cannot be predicted.

use super::select::would_convert;
use crate::context::Context;
use crate::limits::flatten::THREE_WAY_EQUAL_CHANCE;
use weft_ir::{Block, Builder, Edge, Function, Op, Position, Terminator, Value};

/// Returns whether the tests were reordered.
pub fn test_equality_first(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return false };
    // The first test sends one strict order its own way, and leaves two outcomes to the second.
    let (unequal, undecided) = match func.op(condition) {
        Op::SLt | Op::ULt => (if_true, if_false),
        Op::SLe | Op::ULe => (if_false, if_true),
        _ => return false,
    };
    let second = func.target(undecided);
    let Some(SecondTest { test, equal, opposite }) = SecondTest::of(func, second, condition) else { return false };

    // What a function for comparing gives comes late, and behind a branch the next step starts without it.
    if !func.operands(condition).any(|operand| is_loaded(func, operand)) {
        return false;
    }

    let equal_chance = func.probability(undecided) * func.probability(equal);
    if equal_chance > THREE_WAY_EQUAL_CHANCE {
        return false;
    }
    let ways = if unequal == if_true { [unequal, opposite] } else { [opposite, unequal] };
    let chance = func.probability(unequal) / (1.0 - equal_chance);
    let chance = if unequal == if_true { chance } else { 1.0 - chance };
    if !would_convert(func, cx, condition, ways, chance) || !cx.spend("three-way tests reordered") {
        return false;
    }

    let end = func.end_of(block);
    func.displace(test, Position::Before(end));
    let (left, right) = func.operand_pair(condition);
    let is_equal = Builder::before(func, end).binary(Op::Eq, left, right);

    let first_ways = [Way::along(func, equal), Way::along(func, undecided)];
    let second_ways = ways.map(|edge| Way::along(func, edge));
    set_branch(func, block, is_equal, first_ways, equal_chance);
    set_branch(func, second, condition, second_ways, chance);
    true
}

fn is_loaded(func: &Function, value: Value) -> bool {
    let is_extended = matches!(func.op(value), Op::ZExt | Op::SExt);
    func.op(if is_extended { func.operand(value, 0) } else { value }) == Op::Load
}

/// A block that only tells equality from the order that the first test has left.
struct SecondTest {
    test: Value,
    equal: Edge,
    opposite: Edge,
}

impl SecondTest {
    fn of(func: &Function, block: Block, first: Value) -> Option<SecondTest> {
        let Terminator::Branch { condition: test, if_true, if_false } = func.terminator(block) else { return None };
        let is_bare = func.first(block) == Some(test) && func.next(test) == Some(func.end_of(block));
        if !is_bare || func.incoming(block).len() != 1 || !func.parameters(block).is_empty() {
            return None;
        }

        let op = func.op(test);
        let is_signed = |op| matches!(op, Op::SLt | Op::SLe);
        let is_strict = |op| matches!(op, Op::SLt | Op::ULt);
        if !matches!(op, Op::Eq | Op::Ne | Op::SLt | Op::SLe | Op::ULt | Op::ULe) {
            return None;
        }

        // What is left is `low <= high`.
        let (left, right) = func.operand_pair(first);
        let (low, high) = if is_strict(func.op(first)) { (right, left) } else { (left, right) };
        let is_in_order = func.operand_pair(test) == (low, high);
        let is_reversed = func.operand_pair(test) == (high, low);
        let holds_if_equal = match op {
            Op::Eq | Op::Ne if is_in_order || is_reversed => op == Op::Eq,
            _ if is_signed(op) != is_signed(func.op(first)) => return None,
            Op::SLt | Op::ULt if is_in_order => false,
            Op::SLe | Op::ULe if is_reversed => true,
            _ => return None,
        };
        let (equal, opposite) = if holds_if_equal { (if_true, if_false) } else { (if_false, if_true) };
        Some(SecondTest { test, equal, opposite })
    }
}

/// Where an edge leads.
struct Way {
    target: Block,
    arguments: Vec<Value>,
}

impl Way {
    fn along(func: &Function, edge: Edge) -> Way {
        Way { target: func.target(edge), arguments: func.arguments(edge).collect() }
    }
}

/// `chance` is that of the first way, which is for a true condition.
fn set_branch(func: &mut Function, block: Block, condition: Value, ways: [Way; 2], chance: f32) {
    func.set_operand(func.end_of(block), 0, condition);
    for (index, (way, chance)) in ways.iter().zip([chance, 1.0 - chance]).enumerate() {
        let edge = func.outgoing(block)[index];
        func.redirect(edge, way.target, &way.arguments);
        func.set_probability(edge, Some(chance.clamp(0.0, 1.0)));
    }
}
