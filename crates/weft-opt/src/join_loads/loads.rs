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

use super::plan::{Arrival, Joins, Plan};
use crate::context::Context;
use crate::limits::memory::{
    JOIN_LOAD_ACCESSES_AT_ONCE, JOIN_LOAD_BLOCKS_TO_STORE, JOIN_LOAD_CANDIDATES, JOIN_LOAD_EDGES,
};
use crate::memory::{Aliases, Place, Version, Versions, accessed_value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::iter::successors;
use weft_ir::{Block, Function, Op, Type, Value};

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

/// The accesses are in preorder of the dominator tree.
pub fn plan_all(joins: Joins<'_>, cx: &mut Context<'_>, accesses: &[Value]) -> Vec<Plan> {
    let func = joins.func;
    let mut planner = Planner {
        func,
        joins,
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

struct Planner<'a> {
    func: &'a Function,
    joins: Joins<'a>,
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

    /// The join above the load that the previous access to its address leads into, if that access is a store.
    fn join_after_store(&self, load: Value) -> Option<Block> {
        let func = self.func;
        let dominators = self.joins.dominators;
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
        let nearest = self.joins.nearest(self.func.block_of(load)?)?;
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
        let is_known_above = home.is_none_or(|home| !self.joins.dominators.dominates(join, home));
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
                    arrivals.push((edge, Arrival::Computed(smallvec![pointer])));
                }
            }
        }
        if missing.is_some_and(|edge| !self.joins.is_unlikely(edge, load) || !self.can_load_at(join, load)) {
            return None;
        }

        let at_join = self.versions.before(func.first(join)?);
        if !self.is_unchanged(&self.aliases.place(func, load), at_join, self.versions.after(load)) {
            return None;
        }
        Some(Plan { value: load, join, arrivals })
    }

    fn is_unchanged(&mut self, place: &Place, earlier: Version, later: Version) -> bool {
        self.versions.is_unchanged(self.func, &self.aliases, place, earlier, later)
    }

    /// What the load would give at the end of `block`, if a dominating access tells.
    fn at_hand(&mut self, load: Value, address: Address, block: Block) -> Option<Value> {
        let func = self.func;
        let accesses = self.accesses.get(&address)?;

        // A load that was moved out from behind a guard may break its tag, and then tells nothing to a load with another.
        let tag = func.access(load).tag;
        let tells = |access| func.op(access) == Op::Store || func.access(access).tag.includes(tag);
        let access = self.joins.dominating(accesses, block, JOIN_LOAD_CANDIDATES).find(|&access| tells(access))?;

        let place = Place { tag, ..self.aliases.place(func, access) };
        if !self.is_unchanged(&place, self.versions.after(access), self.versions.at_end(block)?) {
            return None;
        }
        Some(accessed_value(func, access))
    }

    /// Whether the load may run at the top of the join: it cannot fault, or it is sure to run from there.
    fn can_load_at(&self, join: Block, load: Value) -> bool {
        self.aliases.can_load(self.func, load) || self.joins.runs_first(&self.aliases, join, load, |_| false)
    }
}
