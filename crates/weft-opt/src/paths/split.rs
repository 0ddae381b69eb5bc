//! Path splitting: a join is copied for each group of its edges whose known values simplify what follows.
//!
//! The edges are partitioned by the constants that they pass or that their conditions imply. Each group is
//! simulated along the join, and along each successor that only the join leads to. The code is copied only
//! as far as the last instruction that gains; the groups that do not pay stay together in the original.
//!
//! Cost: a bounded look at each join; ranges are asked only where that look finds something to gain.

use super::interest::condition_of;
use super::judge::is_small;
use super::simulate::{Known, Simulation};
use super::survey::{LARGEST_COPY, Survey, UNCOPYABLE};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::growth::Rate;
use crate::copier::{Copier, cut_after};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::OnceCell;
use weft_ir::{Block, Class, Edge, Function, Op, Value};
use weft_range::{Point, Ranges};

/// How many instructions of each block are simulated.
const WINDOW: usize = 24;
/// How far up from an edge its conditions are read, in blocks.
const ARM_LENGTH: usize = 3;
const MOST_EDGES: usize = 32;
/// A rest of the block that is no larger is copied too, since it often simplifies as well.
const SMALL_REST: u32 = 3;
/// The copy's jump back to the shared code, and the moves before it.
const OVERHEAD: f32 = 1.0;

type Facts = SmallVec<[(Value, Known); 4]>;

/// A join, and perhaps one successor.
type Route = SmallVec<[Block; 2]>;

struct Group {
    facts: Facts,
    edges: SmallVec<[Edge; 2]>,
    flow: f32,
}

struct Split {
    route: Route,
    /// The last instruction that is copied, unless all are.
    last: Option<Value>,
    groups: Vec<Group>,
}

pub fn split_paths(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let splits = plan(func, cx);
    if splits.is_empty() {
        return Changed::Nothing;
    }
    splits.iter().filter_map(|split| split.last).for_each(|last| cut_after(func, last));
    let mut copier = Copier::new(func);
    for (split, group) in splits.iter().flat_map(|split| split.groups.iter().map(move |group| (split, group))) {
        let mut ways_in = group.edges.clone();
        for (index, &block) in split.route.iter().enumerate() {
            let copy = copier.copy(block);
            ways_in.drain(..).for_each(|edge| copier.lead(edge, copy));
            for &(value, known) in &group.facts {
                if let Known::Bits(bits) = known {
                    copier.assume(block, copy, value, bits);
                }
            }
            let (func, next) = (copier.func(), split.route.get(index + 1).copied());
            ways_in.extend(func.outgoing(copy).iter().copied().filter(|&edge| Some(func.target(edge)) == next));
        }
    }
    copier.finish(cx);
    Changed::Graph
}

fn plan(func: &Function, cx: &mut Context<'_>) -> Vec<Split> {
    let candidates: Vec<(Block, SmallVec<[Value; 4]>)> =
        func.blocks().map(|join| (join, keys(func, join))).filter(|candidate| !candidate.1.is_empty()).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let dominators = cx.analyses.dominators(func);
    let survey = Survey::new(func, cx, &dominators);
    let (mut ranges, mut splits) = (None, Vec::new());
    let mut taken = vec![false; func.block_count()];
    for (join, keys) in candidates {
        if !dominators.is_reachable(join) || survey.loops.is_header(join) {
            continue;
        }
        // Moving an edge out of a block that is itself copied would miss the copy's.
        if func.incoming(join).iter().any(|&edge| taken[func.source(edge).index()]) {
            continue;
        }
        let groups = partition(&survey, cx, &mut ranges, join, &keys);
        if let Some(split) = judge(&survey, cx, join, groups) {
            split.route.iter().filter(|_| split.last.is_none()).for_each(|block| taken[block.index()] = true);
            splits.push(split);
        }
    }
    splits
}

fn routes(func: &Function, join: Block) -> impl Iterator<Item = Route> + '_ {
    let edges = if func.op(func.end_of(join)) == Op::Branch { func.outgoing(join) } else { &[] };
    let own = edges.iter().map(|&edge| func.target(edge)).filter(|&next| func.incoming(next).len() == 1);
    [Route::from_slice(&[join])].into_iter().chain(own.map(move |next| Route::from_slice(&[join, next])))
}

/// Whether knowing this operand could make the instruction cheaper.
fn would_help(func: &Function, user: Value, operand: Value) -> bool {
    match func.op(user) {
        Op::Call | Op::Select => func.operand(user, 0) == operand,
        Op::Mul => true,
        op if op.class() == Class::Division => func.operand(user, 1) == operand,
        op => op.is_arithmetic() && func.operands(user).all(|other| other == operand || func.is_constant(other)),
    }
}

/// The values that the branches just before the edges decide.
fn tested_before(func: &Function, edges: &[Edge]) -> SmallVec<[Value; 16]> {
    let mut tested = SmallVec::new();
    for &edge in edges {
        let way = std::iter::successors(Some(edge), |&edge| match func.incoming(func.source(edge)) {
            &[before] => Some(before),
            _ => None,
        });
        for condition in way.take(ARM_LENGTH).filter_map(|edge| condition_of(func, func.source(edge))) {
            tested.push(condition);
            if matches!(func.op(condition), Op::Eq | Op::Ne) && func.is_constant(func.operand(condition, 1)) {
                tested.push(func.operand(condition, 0));
            }
        }
    }
    tested
}

/// The values that some edge may know and that an instruction could use.
fn keys(func: &Function, join: Block) -> SmallVec<[Value; 4]> {
    let (edges, mut keys) = (func.incoming(join), SmallVec::new());
    if !(2..=MOST_EDGES).contains(&edges.len()) {
        return keys;
    }
    let tested = OnceCell::new();
    let may_be_known = |value: Value| match func.block_of(value) {
        Some(block) if block == join && func.op(value) == Op::Param => edges.iter().any(|&edge| {
            let argument = func.argument_for(edge, value);
            matches!(func.op(argument), Op::Const | Op::Address)
        }),
        block => {
            block.is_some_and(|it| it != join) && tested.get_or_init(|| tested_before(func, edges)).contains(&value)
        }
    };
    for route in routes(func, join) {
        for user in func.instructions(route[route.len() - 1]).take(WINDOW) {
            // What only decides the branch is the threader's business, and a successor is worth it only for much.
            let op = func.op(user);
            let is_cheap = op != Op::Call && op.class() != Class::Division;
            if is_cheap && (!op.is_arithmetic() || route.len() > 1 || condition_of(func, join) == Some(user)) {
                continue;
            }
            for operand in func.operands(user).take(2) {
                if would_help(func, user, operand) && may_be_known(operand) {
                    keys.extend([operand].into_iter().chain(func.op(user).is_int_comparison().then_some(user)));
                }
            }
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Groups the edges by what they know of the keys. An edge that knows nothing is in no group.
fn partition<'a>(
    survey: &Survey<'a>,
    cx: &Context<'a>,
    ranges: &mut Option<Ranges<'a>>,
    join: Block,
    keys: &[Value],
) -> Vec<Group> {
    let func = survey.func;
    let (mut groups, mut numbers) = (Vec::new(), FxHashMap::default());
    for &edge in func.incoming(join).iter().filter(|&&edge| survey.dominators.is_reachable(func.source(edge))) {
        let mut learn = |key: Value| {
            let is_parameter = func.op(key) == Op::Param && func.block_of(key) == Some(join);
            let value = if is_parameter { func.argument_for(edge, key) } else { key };
            match func.op(value) {
                Op::Address => return Some(Known::Address(value)),
                Op::Const => return func.as_bits(value).map(Known::Bits),
                _ if is_parameter || !func.ty(key).is_int() => return None,
                _ => {}
            }
            let test = (func.block_of(key) == Some(join)).then(|| func.operand_pair(key));
            if test.is_some_and(|(left, right)| [left, right].iter().any(|&it| func.block_of(it) == Some(join))) {
                return None;
            }
            if ranges.is_none() && !is_small(func) && survey.loops.depth(join) == 0 {
                return None;
            }
            let ranges = ranges.get_or_insert_with(|| cx.ranges(func, survey.dominators));
            let bits = match test {
                Some((left, right)) => ranges.compare(func.op(key), left, right, Point::Edge(edge)).map(u128::from),
                None => ranges.at(key, Point::Edge(edge)).as_constant(),
            };
            bits.map(Known::Bits)
        };
        let facts: Facts = keys.iter().filter_map(|&key| Some((key, learn(key)?))).collect();
        if !facts.is_empty() {
            let number = *numbers.entry(facts.clone()).or_insert(groups.len());
            if number == groups.len() {
                groups.push(Group { facts, edges: SmallVec::new(), flow: 0.0 });
            }
            groups[number].edges.push(edge);
            groups[number].flow += survey.flow(edge);
        }
    }
    groups
}

/// What one group gains and costs, in instructions of growth.
#[derive(Clone, Copy, Default)]
struct Balance {
    gain: f32,
    cost: f32,
}

/// For each instruction along the route, each group's balance if the copy ended there.
fn balances(survey: &Survey<'_>, rate: Rate, route: &Route, groups: &[Group]) -> Vec<(Value, Vec<Balance>)> {
    let func = survey.func;
    let mut simulations: Vec<Simulation<'_>> = groups.iter().map(|it| Simulation::new(func, &it.facts)).collect();
    let mut running = vec![Balance { gain: 0.0, cost: OVERHEAD }; groups.len()];
    let (mut table, mut holds_test) = (Vec::new(), false);
    for &block in route {
        if survey.size(block) >= UNCOPYABLE || block != route[0] && survey.size(route[0]) > LARGEST_COPY {
            break;
        }
        let share = if block == route[0] { 1.0 } else { func.probability(func.incoming(block)[0]) };
        let is_last = Some(&block) == route.last();
        for value in func.instructions(block).take(if is_last { WINDOW } else { usize::MAX }) {
            for ((simulation, group), balance) in simulations.iter_mut().zip(groups).zip(&mut running) {
                let effect = simulation.run(value);
                balance.gain += rate.worth(effect.cycles_saved as f32, group.flow * share);
                balance.cost += effect.size as f32;
                holds_test |= is_last && func.op(value).is_test() && effect.size > 0;
            }
            // A truth value is not worth carrying across a join, and a tuple cannot be.
            if is_last && func.next(value).is_none_or(|next| !holds_test && func.op(next) != Op::Project) {
                table.push((value, running.clone()));
            }
        }
    }
    table
}

/// Picks the route and the place to stop that leave the paying groups the most.
fn judge(survey: &Survey<'_>, cx: &mut Context<'_>, join: Block, groups: Vec<Group>) -> Option<Split> {
    let (func, rate) = (survey.func, cx.rate(survey.func));
    let profit = |balances: &[Balance]| balances.iter().map(|it| (it.gain - it.cost).max(0.0)).sum::<f32>();
    let options = routes(func, join).flat_map(|route| {
        balances(survey, rate, &route, &groups).into_iter().map(move |(last, balances)| (route.clone(), last, balances))
    });
    let best = options.reduce(|best, other| if profit(&other.2) > profit(&best.2) { other } else { best });
    let (route, last, balances) = best.filter(|_| !groups.is_empty())?;
    let location = func.location(last);
    if profit(&balances) <= 0.0 {
        cx.remark_missed(location, || "not split: no group of edges gains what its copy would cost".to_owned());
        return None;
    }
    let paying = groups.into_iter().zip(balances).filter(|(_, balance)| balance.gain > balance.cost);
    let (groups, balances): (Vec<Group>, Vec<Balance>) = paying.unzip();
    let rest = std::iter::successors(func.next(last), |&value| func.next(value)).take(WINDOW);
    let rest: u32 = rest.map(|value| crate::cost::size(func, value)).sum();
    let (last, rest) = if rest <= SMALL_REST { (None, rest) } else { (Some(last), 0) };
    let gain: f32 = balances.iter().map(|balance| balance.gain).sum();
    let cost: f32 = balances.iter().map(|balance| balance.cost + rest as f32).sum();
    if !cx.allowance.take(func, cost as u32) {
        cx.remark_missed(location, || "not split: the function has used up its allowance".to_owned());
        return None;
    }
    cx.spend("joins split").then(|| {
        cx.count("copies", groups.len() as u64);
        let plural = if groups.len() == 1 { "" } else { "s" };
        cx.remark(location, || {
            format!("split off {} group{plural} of edges: gain {gain:.1}, cost {cost:.0}", groups.len())
        });
        Split { route, last, groups }
    })
}
