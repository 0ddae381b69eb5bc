//! Tests for the values that training has met most: indirect call promotion, and its like for a switch.
//!
//! ```text
//! call %method(%object)            =>      %is_get = eq %method, @get
//!                                          br %is_get, direct ~0.9, indirect ~0.1
//!
//! switch %c, other, [9, 32] space  =>      %is_blank = eq %c, 32
//!                                          br %is_blank, space ~0.9, rest ~0.1
//! ```
//!
//! The inliner then judges the direct call like any other. A value that has an edge to itself needs nothing here, since
//! selection orders a switch's tests by its edges.

use crate::context::Session;
use crate::inline::{agrees, test_for_target};
use crate::limits::inline::LIKELY_TARGETS;
use crate::limits::profile::{PROMOTED_TARGET_SHARE, PROMOTED_TARGET_VALUES, PROMOTED_VALUE_SHARE, UNTAKEN_COUNT};
use crate::pass::Pass;
use rustc_hash::FxHashMap;
use weft_gcov::{Frequent, Histogram};
use weft_ir::{Attributes, Block, Builder, Edge, Function, Module, Op, Symbol, Symbols, Type, Value};

/// The functions that a call may be led to, by their recorded numbers: each one's place in the module.
pub struct Targets(FxHashMap<u64, usize>);

impl Targets {
    pub fn new(module: &Module, symbols: &FxHashMap<u64, Symbol>) -> Targets {
        let mut places = FxHashMap::default();
        for (index, func) in module.functions.iter().enumerate() {
            if may_be_inlined(module, func) {
                places.insert(func.symbol, index);
            }
        }
        Targets(symbols.iter().filter_map(|(&id, symbol)| Some((id, *places.get(symbol)?))).collect())
    }
}

/// A direct call gains little unless it is inlined. Nor may it mean more than the indirect one did.
fn may_be_inlined(module: &Module, func: &Function) -> bool {
    let barred = Attributes::NO_INLINE | Attributes::OPAQUE | Attributes::ALWAYS_INLINE | Attributes::RETURNS_TWICE;
    module.symbols.definition_is_final(func.symbol)
        && !module.symbols[func.symbol].has(barred)
        && module.complaints.binary_search_by_key(&func.symbol, |complaint| complaint.function).is_err()
        && func.value_count() <= PROMOTED_TARGET_VALUES
}

fn is_hot(func: &Function, count: u64) -> bool {
    func.profile().is_some_and(|profile| count as f32 >= profile.hot_count)
}

/// The chance of `count` among `total`. The rest is never quite impossible.
fn chance(count: u64, total: u64) -> f32 {
    (count as f32 / (total as f32 + UNTAKEN_COUNT)).min(1.0 - f32::EPSILON)
}

pub fn promote_targets(session: &Session, module: &mut Module, caller: usize, calls: &[Histogram], targets: &Targets) {
    // Splitting a block costs what follows the call.
    for histogram in calls.iter().rev() {
        let mut call = histogram.site;
        let mut left = histogram.total;
        for &Frequent { value, count } in histogram.values.iter().take(LIKELY_TARGETS) {
            let func = &module.functions[caller];
            let Some(target) = targets.0.get(&value).map(|&index| &module.functions[index]) else { break };
            let probability = chance(count, left);
            if !is_hot(func, count) || probability < PROMOTED_TARGET_SHARE || !may_lead(func, call, target) {
                break;
            }

            let target = target.symbol;
            let rest = session.with_context(&mut module.functions[caller], &module.symbols, |func, cx| {
                cx.pass = Pass::PromoteValues.name();
                if cx.favours_size(func) || !cx.spend("measured targets") {
                    return None;
                }
                let name = &cx.symbols[target].name;
                cx.remark(func.location(call), || format!("promoted the indirect call to {name}"));
                Some(test_for_target(func, call, target, probability).indirect)
            });
            let Some(rest) = rest else { break };
            call = rest;
            left -= count;
        }
    }
}

fn may_lead(func: &Function, call: Value, target: &Function) -> bool {
    func.block_of(call).is_some()
        && !func.is_enclosed(call)
        && func.ty(call) != Type::TUPLE
        && agrees(func, call, target)
        && func.features.contains(target.features)
}

pub fn promote_switch_value(session: &Session, symbols: &Symbols, func: &mut Function, histogram: &Histogram) {
    let Some(&Frequent { value, count }) = histogram.values.first() else { return };
    let Some(block) = func.block_of(histogram.site) else { return };
    let probability = chance(count, histogram.total);
    if !is_hot(func, count) || probability < PROMOTED_VALUE_SHARE || !shares_its_edge(func, block, value) {
        return;
    }

    session.with_context(func, symbols, |func, cx| {
        cx.pass = Pass::PromoteValues.name();
        if !cx.favours_size(func) && cx.spend("measured cases") {
            cx.remark(func.location(histogram.site), || format!("tested for {value} ahead of the switch"));
            test_for_value(func, block, value, probability);
        }
    });
}

/// Whether the block's switch has other cases that go the way of this one.
fn shares_its_edge(func: &Function, block: Block, value: u64) -> bool {
    let edge = func.switch_edge(block, value);
    let cases = func.cases(func.end_of(block));
    cases.iter().filter(|case| func.outgoing(block)[case.successor as usize] == edge).count() > 1
}

fn test_for_value(func: &mut Function, head: Block, value: u64, probability: f32) {
    let switch = func.end_of(head);
    let location = func.location(switch);
    let subject = func.operand(switch, 0);
    let shared = func.switch_edge(head, value);
    let target = func.target(shared);
    let arguments: Vec<Value> = func.arguments(shared).collect();
    let constant = func.constant(func.ty(subject), value.into());

    let rest = func.split_block(switch);
    let mut builder = Builder::at_end(func, head, location);
    let is_value = builder.binary(Op::Eq, subject, constant);
    let [hit, miss] = builder.branch(is_value, target, rest);
    func.redirect(hit, target, &arguments);
    func.set_probability(hit, Some(probability));
    func.set_probability(miss, Some(1.0 - probability));
    take_share(func, shared, probability);
}

/// Takes a share of a block's runs off one of its edges.
fn take_share(func: &mut Function, from: Edge, share: f32) {
    let edges = func.outgoing(func.source(from)).to_vec();
    let mut weights = Vec::new();
    for &edge in &edges {
        let taken = if edge == from { share } else { 0.0 };
        weights.push((func.probability(edge) - taken).max(f32::MIN_POSITIVE));
    }

    let total: f32 = weights.iter().sum();
    for (edge, weight) in edges.into_iter().zip(weights) {
        func.set_probability(edge, Some(weight / total));
    }
}
