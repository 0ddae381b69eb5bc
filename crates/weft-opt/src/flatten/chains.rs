//! Turns a chain of tests of one value into a switch, where a bit test or a table would then do for all. GCC calls
//! this if-to-switch conversion.
//!
//! ```text
//!     br (eq %c, 32), space, next1
//! next1:
//!     br (eq %c, 9), space, next2        =>      switch %c, other, 9: space, 13: space, 32: space
//! next2:
//!     br (eq %c, 13), space, other
//! ```

use super::bounds::BoundsTest;
use super::speculate::speculate;
use crate::context::Context;
use crate::limits::flatten::{CHAIN_BLOCK_INSTRUCTIONS, CHAIN_TESTS};
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Builder, Case, Edge, Function, Op, Terminator, Value};
use weft_target::costs::SwitchCosts;

/// One test of the chain: whether the subject lies from `low` to `high`.
#[derive(Clone, Copy)]
struct Link {
    subject: Value,
    low: u64,
    high: u64,
    hit: Edge,
    /// Leads to the next link.
    miss: Edge,
    /// The first link whose hit leads to the same place.
    leader: usize,
}

type Chain = SmallVec<[Link; 8]>;

/// An edge of the switch.
struct Successor {
    target: Block,
    arguments: Vec<Value>,
    probability: f32,
}

/// Returns whether the block's branch became a switch.
pub fn make_switch(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some(chain) = read_chain(func, block) else { return false };
    let costs = &func.target.costs.switch;
    let mut lengths = costs.fewest_tests_for_bits[0]..=chain.len();
    let Some(length) = lengths.rfind(|&length| pays(costs, &chain[..length])) else { return false };
    if !cx.spend("chains made switches") {
        return false;
    }
    replace_with_switch(func, block, &chain[..length]);
    true
}

/// The block's test, taking the smaller side as the hit.
fn read_link(func: &Function, block: Block) -> Option<Link> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return None };
    let BoundsTest { subject, interval: when_true } = BoundsTest::of(func, condition, true)?;
    let (interval, hit, miss) = match when_true.complement() {
        Some(when_false) if when_false.span() < when_true.span() => (when_false, if_false, if_true),
        _ => (when_true, if_true, if_false),
    };

    let low = interval.low();
    let high = interval.high();
    if low <= high { Some(Link { subject, low, high, hit, miss, leader: 0 }) } else { None }
}

/// Whether the block does nothing but test. What it computes moves up to the switch, since later blocks may use it.
fn only_tests(func: &Function, block: Block) -> bool {
    let may_move = |value| {
        let op = func.op(value);
        (matches!(op, Op::Add | Op::Branch) || op.is_test()) && !func.may_raise(value)
    };
    func.incoming(block).len() == 1
        && func.parameters(block).is_empty()
        && func.instructions(block).nth(CHAIN_BLOCK_INSTRUCTIONS).is_none()
        && func.instructions(block).all(may_move)
}

fn read_chain(func: &Function, first: Block) -> Option<Chain> {
    let mut last = read_link(func, first)?;
    let mut chain: Chain = smallvec![last];
    while chain.len() < CHAIN_TESTS && only_tests(func, func.target(last.miss)) {
        let Some(link) = read_link(func, func.target(last.miss)) else { break };
        let overlaps = chain.iter().any(|earlier| earlier.low <= link.high && link.low <= earlier.high);
        if link.subject != last.subject || overlaps {
            break;
        }

        let goes_alike = |earlier: &Link| {
            func.target(earlier.hit) == func.target(link.hit)
                && func.arguments(earlier.hit).eq(func.arguments(link.hit))
        };
        last = Link { leader: chain.iter().position(goes_alike).unwrap_or(chain.len()), ..link };
        chain.push(last);
    }
    Some(chain)
}

fn pays(costs: &SwitchCosts, chain: &[Link]) -> bool {
    let low = chain.iter().map(|link| link.low).min().expect("a link");
    let high = chain.iter().map(|link| link.high).max().expect("a link");
    let targets = chain.iter().enumerate().filter(|&(index, link)| link.leader == index).count();

    let suits_bit_tests = high - low < costs.bit_test_width
        && costs.fewest_tests_for_bits.get(targets - 1).is_some_and(|&fewest| chain.len() >= fewest);
    let suits_table =
        chain.len() >= costs.fewest_tests_for_table && high - low < costs.table_entries_per_test * chain.len() as u64;
    suits_bit_tests || suits_table
}

/// The cases in order, and the successors with the default first.
fn describe_switch(func: &Function, chain: &[Link]) -> (Vec<Case>, Vec<Successor>) {
    let successor_of =
        |edge| Successor { target: func.target(edge), arguments: func.arguments(edge).collect(), probability: 0.0 };
    let mut successors = vec![successor_of(chain[chain.len() - 1].miss)];
    let mut cases: Vec<Case> = Vec::new();

    // The chance that all tests so far have missed.
    let mut reaching = 1.0;
    for (index, link) in chain.iter().enumerate() {
        let successor = if link.leader == index {
            successors.push(successor_of(link.hit));
            successors.len() as u32 - 1
        } else {
            cases[link.leader].successor
        };
        cases.push(Case { low: link.low, high: link.high, successor });
        successors[successor as usize].probability += reaching * func.probability(link.hit);
        reaching *= func.probability(link.miss);
    }
    successors[0].probability = reaching;
    cases.sort_unstable_by_key(|case| case.low);
    (cases, successors)
}

fn replace_with_switch(func: &mut Function, block: Block, chain: &[Link]) {
    let (cases, successors) = describe_switch(func, chain);
    let branch = func.end_of(block);
    let location = func.location(branch);

    let absorbed: Vec<Block> = chain[1..].iter().map(|link| func.source(link.hit)).collect();
    for &later in &absorbed {
        speculate(func, later, branch);
    }
    func.remove_terminator(block);
    for later in absorbed {
        func.remove_block(later);
    }

    Builder::at_end(func, block, location).switch(chain[0].subject, cases, &[]);
    for successor in successors {
        let edge = func.add_edge(block, successor.target, &successor.arguments);
        func.set_probability(edge, Some(successor.probability));
    }
}
