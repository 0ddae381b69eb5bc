//! Loads whose value is at hand on the ways into a join, though no one access dominates them.
//!
//! Such a load becomes a parameter of the join. If one unlikely way lacks the value, the load moves there.
//! At a loop's header this keeps in a register what one round stores and the next would load.

use crate::changed::Changed;
use crate::context::Context;
use crate::memory::{Aliases, Place, Version, Versions};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Edge, Frequencies, Function, Op, Position, Type, Value};

/// No walk over memory versions is long enough to link accesses that are further apart.
const ACCESSES_AT_ONCE: usize = 1 << 13;
const MOST_EDGES: usize = 8;
/// How far a load looks up for a join, in blocks, and along its own block for what may not return.
const BLOCKS_CLIMBED: usize = 4;
const INSTRUCTIONS_CROSSED: usize = 48;
/// How many accesses to the address are tried on each edge.
const CANDIDATES: usize = 6;
/// The largest share of a join's runs on which the load may remain.
const MISSING_SHARE: f32 = 0.65;

struct Plan {
    load: Value,
    join: Block,
    /// For each edge: the value, or else the pointer to load through.
    arriving: SmallVec<[(Edge, Result<Value, Value>); 2]>,
}

struct Planner<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    frequencies: Rc<Frequencies>,
    aliases: Aliases<'a>,
    versions: Versions,
    /// By pointer, offset and type; in preorder of the dominator tree.
    accesses: FxHashMap<(Value, i32, Type), SmallVec<[Value; 2]>>,
}

fn accessed_value(func: &Function, access: Value) -> Value {
    if func.op(access) == Op::Load { access } else { func.operand(access, 1) }
}

pub fn forward_loads_at_joins(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(2).is_none() {
        return Changed::Nothing;
    }
    let dominators = cx.analyses.dominators(func);
    let frequencies = cx.analyses.frequencies(func);
    let (aliases, versions) = (cx.analyses.aliases(func), cx.analyses.versions(func));
    let accesses = FxHashMap::default();
    let mut planner = Planner { func, dominators: &dominators, frequencies, aliases, versions, accesses };
    let is_access = |&it: &Value| matches!(func.op(it), Op::Load | Op::Store) && !func.access(it).volatile;
    let all: Vec<Value> =
        dominators.preorder().iter().flat_map(|&it| func.instructions(it)).filter(is_access).collect();
    let mut plans = Vec::new();
    for stretch in all.chunks(ACCESSES_AT_ONCE) {
        planner.index(stretch);
        let loads = stretch.iter().filter(|&&access| func.op(access) == Op::Load && func.ty(access) != Type::F80);
        plans.extend(loads.filter_map(|&load| planner.plan(load)).filter(|_| cx.spend("loads at joins")));
    }
    drop(planner);
    let parameters: Vec<Value> = plans.iter().map(|plan| add_parameter(func, plan)).collect();
    for (plan, parameter) in plans.iter().zip(parameters) {
        func.replace(plan.load, parameter);
    }
    Changed::Graph.only_if(!plans.is_empty())
}

fn add_parameter(func: &mut Function, plan: &Plan) -> Value {
    for &(mut edge, arriving) in &plan.arriving {
        // An earlier plan may have split the edge.
        if func.target(edge) != plan.join {
            edge = func.outgoing(func.target(edge))[0];
        }
        let value = arriving.unwrap_or_else(|pointer| {
            if func.outgoing(func.source(edge)).len() > 1 {
                let middle = func.split_edge(edge);
                edge = func.outgoing(middle)[0];
            }
            let position = Position::Before(func.end_of(func.source(edge)));
            let copy = func.insert(position, func.instruction(plan.load), &[pointer], func.location(plan.load));
            func.drop_promises(copy);
            copy
        });
        func.push_argument(edge, value);
    }
    func.add_parameter(plan.join, func.ty(plan.load))
}

impl Planner<'_> {
    fn index(&mut self, accesses: &[Value]) {
        let func = self.func;
        self.accesses.clear();
        for &access in accesses {
            let key = (func.operand(access, 0), func.offset(access), func.ty(accessed_value(func, access)));
            self.accesses.entry(key).or_default().push(access);
        }
    }

    fn plan(&mut self, load: Value) -> Option<Plan> {
        let func = self.func;
        let (block, pointer) = (func.block_of(load)?, func.operand(load, 0));
        let mut above = std::iter::successors(Some(block), |&block| self.dominators.parent(block)).take(BLOCKS_CLIMBED);
        let join =
            above.find(|&block| func.incoming(block).len() > 1).filter(|&it| func.incoming(it).len() <= MOST_EDGES)?;
        let is_translated = func.op(pointer) == Op::Param && func.block_of(pointer) == Some(join);
        let key = |pointer| (pointer, func.offset(load), func.ty(load));
        let is_known_above = func.block_of(pointer).is_none_or(|home| !self.dominators.dominates(join, home));
        if !(is_translated || is_known_above && self.accesses[&key(pointer)].len() > 1) {
            return None;
        }
        let (mut arriving, mut missing) = (SmallVec::new(), None);
        for &edge in func.incoming(join) {
            let pointer = if is_translated { func.argument_for(edge, pointer) } else { pointer };
            let value = self.at_hand(load, key(pointer), func.source(edge));
            if value.is_none() && missing.replace(edge).is_some() {
                return None;
            }
            arriving.push((edge, value.ok_or(pointer)));
        }
        let is_unlikely = |edge| {
            self.frequencies.of(func.source(edge)) * func.probability(edge)
                <= MISSING_SHARE * self.frequencies.of(block)
        };
        if missing.is_some_and(|edge| !is_unlikely(edge) || !self.can_load_at(join, load)) {
            return None;
        }
        let top = self.versions.before(func.first(join)?);
        self.is_unchanged(&self.aliases.place(func, load), top, self.versions.after(load)).then_some(Plan {
            load,
            join,
            arriving,
        })
    }

    fn is_unchanged(&mut self, place: &Place, earlier: Version, later: Version) -> bool {
        self.versions.is_unchanged(self.func, &self.aliases, place, earlier, later)
    }

    /// What the load would give at the end of `block`, if a dominating access tells.
    fn at_hand(&mut self, load: Value, key: (Value, i32, Type), block: Block) -> Option<Value> {
        let (func, dominators) = (self.func, self.dominators);
        let home = |access: Value| func.block_of(access).expect("a listed access");
        let accesses = self.accesses.get(&key)?;
        let earlier = &accesses
            [..accesses.partition_point(|&it| dominators.preorder_index(home(it)) <= dominators.preorder_index(block))];
        let tag = func.access(load).tag;
        // A load that was moved out from behind a guard may break its tag, and then tells nothing to a load with another.
        let tells = |access| func.op(access) == Op::Store || func.access(access).tag.includes(tag);
        let mut candidates = earlier.iter().copied().rev().take(CANDIDATES);
        let access = candidates.find(|&access| dominators.dominates(home(access), block) && tells(access))?;
        let place = Place { tag, ..self.aliases.place(func, access) };
        self.is_unchanged(&place, self.versions.after(access), self.versions.at_end(block)?)
            .then(|| accessed_value(func, access))
    }

    /// Whether the load may run at the top of the join: it cannot fault, or it is sure to run from there.
    fn can_load_at(&self, join: Block, load: Value) -> bool {
        let func = self.func;
        let mut before = func.instructions(join).take(INSTRUCTIONS_CROSSED);
        self.aliases.can_load(func, load)
            || !func.has_effect(load)
                && before.find(|&value| value == load || self.aliases.may_not_return(func, value)) == Some(load)
    }
}
