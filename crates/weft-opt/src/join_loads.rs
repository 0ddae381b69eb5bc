//! Partial redundancy elimination for loads: those whose value is at hand on the ways into a join, though no one
//! access dominates them.
//!
//! ```text
//! b1: store %p, %x                  b1: store %p, %x
//!     jump b3                           jump b3(%x)
//! b2: call @f()               =>    b2: call @f()
//!     jump b3                           %y = load.i32 %p
//! b3: %v = load.i32 %p                  jump b3(%y)
//!                                   b3(%v):
//! ```
//!
//! Such a load becomes a parameter of the join. If one unlikely way lacks the value, the load moves there.
//! The join is the nearest one, or else the one where the last store to the address meets the other ways.
//! At a loop's header this keeps in a register what one iteration stores and the next would load.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::memory::{
    JOIN_LOAD_ACCESSES_AT_ONCE, JOIN_LOAD_BLOCKS_CLIMBED, JOIN_LOAD_BLOCKS_TO_STORE, JOIN_LOAD_CANDIDATES,
    JOIN_LOAD_EDGES, JOIN_LOAD_INSTRUCTIONS_CROSSED, JOIN_LOAD_MISSING_SHARE,
};
use crate::memory::{Aliases, Place, Version, Versions, accessed_value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::iter::successors;
use weft_ir::{Block, Dominators, Edge, Frequencies, Function, Op, Position, Type, Value};

/// What an edge brings to the join.
#[derive(Clone, Copy)]
enum Arrival {
    Known(Value),
    /// The load has to be made on the edge, through this pointer.
    LoadThrough(Value),
}

struct Plan {
    load: Value,
    join: Block,
    arrivals: SmallVec<[(Edge, Arrival); 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address {
    pointer: Value,
    offset: i32,
    ty: Type,
}

impl Address {
    #[inline]
    fn of(func: &Function, access: Value) -> Address {
        let ty = func.ty(accessed_value(func, access));
        Address { pointer: func.operand(access, 0), offset: func.offset(access), ty }
    }
}

pub fn forward_loads_at_joins(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(2).is_none() {
        return Changed::Nothing;
    }
    let plans = plan_all(func, cx);

    // One plan's value may be another's load, so no load is replaced until all have been read.
    let parameters: Vec<Value> = plans.iter().map(|plan| add_parameter(func, plan)).collect();
    for (plan, parameter) in plans.iter().zip(parameters) {
        func.replace(plan.load, parameter);
    }
    Changed::Graph.only_if(!plans.is_empty())
}

fn plan_all(func: &Function, cx: &mut Context<'_>) -> Vec<Plan> {
    let dominators = cx.analyses.dominators(func);
    let mut accesses = Vec::with_capacity(func.value_count() / 4);
    for &block in dominators.preorder() {
        for value in func.instructions(block) {
            if matches!(func.op(value), Op::Load | Op::Store) && !func.access(value).volatile {
                accesses.push(value);
            }
        }
    }

    let mut planner = Planner {
        func,
        dominators: &dominators,
        frequencies: &cx.analyses.frequencies(func),
        aliases: cx.analyses.aliases(func),
        versions: cx.analyses.versions(func),
        accesses: FxHashMap::default(),
    };
    let mut plans = Vec::new();
    for batch in accesses.chunks(JOIN_LOAD_ACCESSES_AT_ONCE) {
        planner.index(batch);
        for &access in batch {
            // An 80-bit float would go through memory at the join anyway.
            if func.op(access) == Op::Load
                && func.ty(access) != Type::F80
                && let Some(plan) = planner.plan(access)
                && cx.spend("loads at joins")
            {
                plans.push(plan);
            }
        }
    }
    plans
}

fn add_parameter(func: &mut Function, plan: &Plan) -> Value {
    for &(mut edge, arrival) in &plan.arrivals {
        // An earlier plan may have split the edge.
        if func.target(edge) != plan.join {
            edge = func.outgoing(func.target(edge))[0];
        }
        let value = match arrival {
            Arrival::Known(value) => value,
            Arrival::LoadThrough(pointer) => {
                if func.outgoing(func.source(edge)).len() > 1 {
                    let middle = func.split_edge(edge);
                    edge = func.outgoing(middle)[0];
                }
                let position = Position::Before(func.end_of(func.source(edge)));
                let copy = func.insert(position, func.instruction(plan.load), &[pointer], func.location(plan.load));
                func.drop_promises(copy);
                copy
            }
        };
        func.push_argument(edge, value);
    }
    func.add_parameter(plan.join, func.ty(plan.load))
}

struct Planner<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    frequencies: &'a Frequencies,
    aliases: Aliases<'a>,
    versions: Versions,
    /// Each list is in preorder of the dominator tree.
    accesses: FxHashMap<Address, SmallVec<[Value; 2]>>,
}

impl Planner<'_> {
    fn index(&mut self, accesses: &[Value]) {
        self.accesses.clear();
        self.accesses.reserve(accesses.len());
        for &access in accesses {
            self.accesses.entry(Address::of(self.func, access)).or_default().push(access);
        }
    }

    /// The nearest join at or a little above the block, unless it has too many edges.
    fn nearest_join(&self, block: Block) -> Option<Block> {
        let mut above = successors(Some(block), |&block| self.dominators.parent(block)).take(JOIN_LOAD_BLOCKS_CLIMBED);
        let join = above.find(|&block| self.func.incoming(block).len() > 1)?;
        (self.func.incoming(join).len() <= JOIN_LOAD_EDGES).then_some(join)
    }

    /// The join above the load that the previous access to its address leads into, if that access is a store.
    fn join_after_store(&self, load: Value) -> Option<Block> {
        let func = self.func;
        let dominators = self.dominators;
        let block = func.block_of(load)?;
        let accesses = self.accesses.get(&Address::of(func, load))?;
        let is_earlier = |&access: &Value| {
            func.block_of(access).is_some_and(|home| dominators.preorder_index(home) < dominators.preorder_index(block))
        };
        let previous = *accesses[..accesses.partition_point(is_earlier)].last()?;
        if func.op(previous) != Op::Store {
            return None;
        }

        let home = func.block_of(previous)?;
        let is_below_fork = |&above: &Block| !dominators.dominates(above, home);
        let above = successors(Some(block), |&block| dominators.parent(block)).take(JOIN_LOAD_BLOCKS_TO_STORE);
        let join = above.take_while(is_below_fork).last()?;
        if (2..=JOIN_LOAD_EDGES).contains(&func.incoming(join).len()) { Some(join) } else { None }
    }

    fn plan(&mut self, load: Value) -> Option<Plan> {
        let nearest = self.nearest_join(self.func.block_of(load)?)?;
        if let Some(plan) = self.plan_at(load, nearest) {
            return Some(plan);
        }

        // A load that is moved this far up could run where it was not going to.
        let farther = self.join_after_store(load).filter(|&join| join != nearest)?;
        let plan = self.plan_at(load, farther)?;
        let is_at_hand = plan.arrivals.iter().all(|(_, arrival)| matches!(arrival, Arrival::Known(_)));
        if is_at_hand { Some(plan) } else { None }
    }

    fn plan_at(&mut self, load: Value, join: Block) -> Option<Plan> {
        let func = self.func;
        let address = Address::of(func, load);

        // A parameter of the join is another pointer on each edge. Any other must exist before the join.
        let home = func.block_of(address.pointer);
        let is_parameter = func.op(address.pointer) == Op::Param && home == Some(join);
        let is_known_above = home.is_none_or(|home| !self.dominators.dominates(join, home));
        if !(is_parameter || is_known_above && self.accesses[&address].len() > 1) {
            return None;
        }

        let mut arrivals = SmallVec::new();
        let mut missing = None;
        for &edge in func.incoming(join) {
            let pointer = if is_parameter { func.argument_for(edge, address.pointer) } else { address.pointer };
            match self.at_hand(load, Address { pointer, ..address }, func.source(edge)) {
                Some(value) => arrivals.push((edge, Arrival::Known(value))),
                None if missing.is_some() => return None,
                None => {
                    missing = Some(edge);
                    arrivals.push((edge, Arrival::LoadThrough(pointer)));
                }
            }
        }
        if missing.is_some_and(|edge| !self.is_unlikely(edge, load) || !self.can_load_at(join, load)) {
            return None;
        }

        let at_join = self.versions.before(func.first(join)?);
        if !self.is_unchanged(&self.aliases.place(func, load), at_join, self.versions.after(load)) {
            return None;
        }
        Some(Plan { load, join, arrivals })
    }

    /// Whether the load would run much less often on this edge than it does.
    fn is_unlikely(&self, edge: Edge, load: Value) -> bool {
        let on_edge = self.frequencies.of(self.func.source(edge)) * self.func.probability(edge);
        let home = self.func.block_of(load).expect("a listed access");
        on_edge <= JOIN_LOAD_MISSING_SHARE * self.frequencies.of(home)
    }

    fn is_unchanged(&mut self, place: &Place, earlier: Version, later: Version) -> bool {
        self.versions.is_unchanged(self.func, &self.aliases, place, earlier, later)
    }

    /// What the load would give at the end of `block`, if a dominating access tells.
    fn at_hand(&mut self, load: Value, address: Address, block: Block) -> Option<Value> {
        let func = self.func;
        let dominators = self.dominators;
        let home = |access: Value| func.block_of(access).expect("a listed access");
        let accesses = self.accesses.get(&address)?;
        let is_earlier = |&access: &Value| dominators.preorder_index(home(access)) <= dominators.preorder_index(block);
        let earlier = &accesses[..accesses.partition_point(is_earlier)];

        // A load that was moved out from behind a guard may break its tag, and then tells nothing to a load with another.
        let tag = func.access(load).tag;
        let tells = |access| func.op(access) == Op::Store || func.access(access).tag.includes(tag);
        let mut candidates = earlier.iter().copied().rev().take(JOIN_LOAD_CANDIDATES);
        let access = candidates.find(|&access| dominators.dominates(home(access), block) && tells(access))?;

        let place = Place { tag, ..self.aliases.place(func, access) };
        if !self.is_unchanged(&place, self.versions.after(access), self.versions.at_end(block)?) {
            return None;
        }
        Some(accessed_value(func, access))
    }

    /// Whether the load may run at the top of the join: it cannot fault, or it is sure to run from there.
    fn can_load_at(&self, join: Block, load: Value) -> bool {
        let func = self.func;
        if self.aliases.can_load(func, load) {
            return true;
        }
        let mut from_top = func.instructions(join).take(JOIN_LOAD_INSTRUCTIONS_CROSSED);
        let first_stop = from_top.find(|&value| value == load || self.aliases.may_not_return(func, value));
        !func.has_effect(load) && first_stop == Some(load)
    }
}
