//! Turns a chain of tests of one value into a switch, where a bit test or a table would then do for all.

use super::speculate::speculate;
use crate::context::Context;
use crate::interval::as_test;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Case, Edge, Function, Op, Terminator, Value};
use weft_target::costs::SwitchCosts;

const LONGEST_CHAIN: usize = 24;

#[derive(Clone, Copy)]
struct Link {
    low: u64,
    high: u64,
    hit: Edge,
    miss: Edge,
    /// The first link that leads to the same place.
    leader: usize,
}

type Chain = SmallVec<[Link; 8]>;

/// The block's test, taking the smaller side as the hit.
fn read_link(func: &Function, block: Block) -> Option<(Value, Link)> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return None };
    let sides = [(true, if_true, if_false), (false, if_false, if_true)].into_iter();
    let tests = sides.filter_map(|(truth, hit, miss)| Some((as_test(func, condition, truth)?, hit, miss)));
    let (test, hit, miss) = tests.min_by_key(|side| side.0.holds_in.span)?;
    func.ty(test.subject).is_int().then_some(())?;
    let high = Some(test.holds_in.low + test.holds_in.span).filter(|&high| high <= func.ty(test.subject).mask())?;
    Some((test.subject, Link { low: test.holds_in.low as u64, high: high as u64, hit, miss, leader: 0 }))
}

fn read_chain(func: &Function, first: Block) -> Option<(Value, Chain)> {
    let (subject, link) = read_link(func, first)?;
    let mut chain = Chain::from_slice(&[link]);
    while chain.len() < LONGEST_CHAIN {
        let block = func.target(chain[chain.len() - 1].miss);
        // Whatever the block computes moves up to the switch, since later blocks may use it.
        let is_bare = func.incoming(block).len() == 1
            && func.parameters(block).is_empty()
            && func.instructions(block).nth(3).is_none()
            && func.instructions(block).all(|it| matches!(func.op(it), Op::Add | Op::Branch) || func.op(it).is_test())
            && !func.instructions(block).any(|it| func.may_raise(it));
        let Some((_, link)) = is_bare.then(|| read_link(func, block)).flatten().filter(|it| it.0 == subject) else {
            break;
        };
        if chain.iter().any(|earlier| earlier.low <= link.high && link.low <= earlier.high) {
            break;
        }
        let goes_alike = |earlier: &Link| {
            func.target(earlier.hit) == func.target(link.hit)
                && func.arguments(earlier.hit).eq(func.arguments(link.hit))
        };
        chain.push(Link { leader: chain.iter().position(goes_alike).unwrap_or(chain.len()), ..link });
    }
    Some((subject, chain))
}

fn pays(costs: &SwitchCosts, chain: &[Link]) -> bool {
    let (low, high) = chain.iter().fold((u64::MAX, 0), |(low, high), link| (low.min(link.low), high.max(link.high)));
    let targets = chain.iter().enumerate().filter(|(index, link)| link.leader == *index).count();
    high - low < costs.bit_test_width
        && costs.fewest_tests_for_bits.get(targets - 1).is_some_and(|&fewest| chain.len() >= fewest)
        || chain.len() >= costs.fewest_tests_for_table && high - low < costs.table_entries_per_test * chain.len() as u64
}

/// Returns whether the block now ends in a switch.
pub fn make_switch(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some((subject, mut chain)) = read_chain(func, block) else { return false };
    let costs = &func.target.costs.switch;
    let Some(length) = (costs.fewest_tests_for_bits[0]..=chain.len()).rfind(|&length| pays(costs, &chain[..length]))
    else {
        return false;
    };
    if !cx.spend("chains made switches") {
        return false;
    }
    chain.truncate(length);
    let describe = |edge: Edge| (func.target(edge), func.arguments(edge).collect::<Vec<Value>>(), 0.0);
    let mut successors = vec![describe(chain[length - 1].miss)];
    let (mut cases, mut reaching): (Vec<Case>, f32) = (Vec::new(), 1.0);
    for link in &chain {
        let successor = cases.get(link.leader).map_or(successors.len() as u32, |case| case.successor);
        if successor as usize == successors.len() {
            successors.push(describe(link.hit));
        }
        successors[successor as usize].2 += reaching * func.probability(link.hit);
        reaching *= func.probability(link.miss);
        cases.push(Case { low: link.low, high: link.high, successor });
    }
    successors[0].2 = reaching;
    cases.sort_unstable_by_key(|case| case.low);

    let (end, rest): (_, Vec<Block>) =
        (func.end_of(block), chain[1..].iter().map(|link| func.source(link.hit)).collect());
    rest.iter().for_each(|&absorbed| speculate(func, absorbed, end));
    let location = func.location(end);
    func.remove_terminator(block);
    rest.into_iter().for_each(|absorbed| func.remove_block(absorbed));
    Builder::at_end(func, block, location).switch(subject, cases, &[]);
    for (target, arguments, probability) in successors {
        let edge = func.add_edge(block, target, &arguments);
        func.set_probability(edge, Some(probability));
    }
    true
}
