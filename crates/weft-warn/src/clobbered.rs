//! Variables whose values are indeterminate after a `longjmp`.
//!
//! C says so of an automatic variable that is not `volatile` and has changed since the `setjmp`. It takes three things:
//! an assignment that only the first return leads to, a call after it that may jump, and a read after the second return.
//!
//! ```text
//! int step = 0;
//! if (setjmp(escape)) return step;    // read
//! step = 1;                           // assignment
//! work();                             // call
//! ```
//!
//! This works on the original, in which every variable is still in memory. Cost: a few walks for each `setjmp` and each
//! variable that is assigned after it, from an allowance.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use weft_ir::outline::Role;
use weft_ir::{Attributes, Block, Function, Op, Slot, Value};
use weft_pp::Warning;

use crate::finding::Finding;
use crate::limits;
use crate::source::{Source, base_of};

/// Where control goes when a `setjmp` returns.
struct Returns {
    call: Value,
    first: Block,
    again: Vec<Block>,
}

/// What a walk does at an instruction.
enum Step {
    Continue,
    /// It goes no further on this way.
    Stop,
    Found,
}

struct Search<'a> {
    source: Source<'a>,
    steps_left: usize,
}

pub fn find_clobbered(source: Source<'_>) -> Vec<Finding> {
    let func = source.func;
    let mut search = Search { source, steps_left: limits::BASE_STEPS + limits::STEPS_PER_MENTION * func.value_count() };
    let in_memory = slots_with_addresses_in_use(func);
    let mut findings: FxHashMap<Slot, Finding> = FxHashMap::default();

    let calls = func.all_instructions().filter(|&value| source.symbols.returns_twice(func, value));
    for returns in calls.filter_map(|call| returns_of(func, call)) {
        // Each call costs a walk over the whole function.
        let Some(steps_left) = search.steps_left.checked_sub(func.value_count()) else { break };
        search.steps_left = steps_left;
        for (slot, assignment) in search.assignments(&returns) {
            if !in_memory.contains(slot) && !findings.contains_key(&slot) {
                findings.extend(search.judge(&returns, slot, assignment).map(|finding| (slot, finding)));
            }
        }
    }
    let mut findings: Vec<Finding> = findings.into_values().collect();
    findings.sort_by_key(|finding| finding.location);
    findings
}

/// No compiler keeps these in registers across a call.
fn slots_with_addresses_in_use(func: &Function) -> EntitySet<Slot> {
    let mut slots = EntitySet::new();
    for value in func.all_instructions() {
        let is_access = matches!(func.op(value), Op::Load | Op::Store) && !func.access(value).volatile;
        for (slot, _) in func.operands(value).skip(is_access.into()).filter_map(|it| func.as_slot_address(it)) {
            slots.insert(slot);
        }
    }
    slots
}

fn accessed_slot(func: &Function, access: Value, op: Op) -> Option<Slot> {
    if func.op(access) == op { func.as_slot_address(func.operand(access, 0)).map(|(slot, _)| slot) } else { None }
}

/// None unless the call's block ends by testing its result for zero.
fn returns_of(func: &Function, call: Value) -> Option<Returns> {
    let block = func.block_of(call)?;
    let kept_in = func.next(call).and_then(|next| accessed_slot(func, next, Op::Store));
    let is_result = |value| value == call || kept_in.is_some() && accessed_slot(func, value, Op::Load) == kept_in;

    let end = func.end_of(block);
    let subject = func.operands(end).next()?;
    let on_zero = match (func.op(end), func.op(subject)) {
        (Op::Switch, _) if is_result(subject) => func.switch_edge(block, 0),
        (Op::Branch, test @ (Op::Eq | Op::Ne)) => {
            let (tested, constant) = func.operand_pair(subject);
            if !is_result(tested) || func.as_bits(constant) != Some(0) {
                return None;
            }
            func.outgoing(block)[if test == Op::Eq { 0 } else { 1 }]
        }
        _ => return None,
    };
    let others = func.outgoing(block).iter().filter(|&&edge| edge != on_zero);
    Some(Returns { call, first: func.target(on_zero), again: others.map(|&edge| func.target(edge)).collect() })
}

/// The stores after which no jump can come back to a call. Programs publish the address of the buffer in some place,
/// and put the earlier one back there when they are done.
fn withdrawals(source: Source<'_>, call: Value) -> Vec<Value> {
    let func = source.func;
    let slot_at = |pointer| func.as_slot_address(base_of(func, pointer)).map(|(slot, _)| slot);
    let Some(buffer) = func.operands(call).nth(1).and_then(slot_at) else { return Vec::new() };

    let stores = func.all_instructions().filter(|&value| func.op(value) == Op::Store);
    let (publications, mut others): (Vec<Value>, Vec<Value>) =
        stores.partition(|&store| slot_at(func.operand(store, 1)) == Some(buffer));
    let places: Vec<&str> = publications.iter().filter_map(|&store| source.name_of(store)).collect();
    others.retain(|&store| source.name_of(store).is_some_and(|name| places.contains(&name)));
    others
}

impl Search<'_> {
    /// Follows control from some instructions, and gives the one that `look` finds.
    fn walk(&mut self, mut pending: Vec<Value>, mut look: impl FnMut(Value) -> Step) -> Option<Value> {
        let func = self.source.func;
        let mut seen = EntitySet::new();
        while let Some(value) = pending.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            match (look(value), func.next(value)) {
                (Step::Found, _) => return Some(value),
                (Step::Stop, _) => {}
                (Step::Continue, Some(next)) => pending.push(next),
                (Step::Continue, None) => {
                    let targets = func.outgoing(func.block_of(value)?).iter().map(|&edge| func.target(edge));
                    pending.extend(targets.filter(|&it| seen.insert(it)).filter_map(|it| func.first(it)));
                }
            }
        }
        None
    }

    fn starts_of(&self, blocks: &[Block]) -> Vec<Value> {
        blocks.iter().filter_map(|&block| self.source.func.first(block)).collect()
    }

    /// The instructions that only the first return leads to, while a jump can come back.
    fn guarded(&mut self, returns: &Returns) -> EntitySet<Value> {
        let mut shared = EntitySet::new();
        self.walk(self.starts_of(&returns.again), |value| {
            if value != returns.call && shared.insert(value) { Step::Continue } else { Step::Stop }
        });

        let withdrawals = withdrawals(self.source, returns.call);
        let disarms = |value| value == returns.call || withdrawals.contains(&value);
        let mut guarded = EntitySet::new();
        self.walk(self.starts_of(&[returns.first]), |value| {
            if !shared.contains(value) && !disarms(value) && guarded.insert(value) {
                Step::Continue
            } else {
                Step::Stop
            }
        });
        guarded
    }

    /// The assignments among those instructions after which one of them may jump.
    fn assignments(&mut self, returns: &Returns) -> Vec<(Slot, Value)> {
        let source = self.source;
        let func = source.func;
        let guarded = self.guarded(returns);
        let is_library = |call| func.callee(call).is_some_and(|callee| source.symbols[callee].has(Attributes::LIBRARY));
        let look_for_jump = |value| match func.op(value) {
            _ if !guarded.contains(value) => Step::Stop,
            Op::Call if !is_library(value) => Step::Found,
            _ => Step::Continue,
        };

        let mut assignments = Vec::new();
        for store in guarded.iter() {
            if let Some(slot) = accessed_slot(func, store, Op::Store)
                && self.walk(vec![store], look_for_jump).is_some()
            {
                assignments.push((slot, store));
            }
        }
        assignments
    }

    fn judge(&mut self, returns: &Returns, slot: Slot, assignment: Value) -> Option<Finding> {
        let source = self.source;
        let func = source.func;
        let name = source.name_of(assignment)?;
        let read = self.walk(self.starts_of(&returns.again), |value| {
            if accessed_slot(func, value, Op::Store) == Some(slot) {
                Step::Stop
            } else if accessed_slot(func, value, Op::Load) == Some(slot) && source.name_of(value) == Some(name) {
                Step::Found
            } else {
                Step::Continue
            }
        })?;

        let variable = source.variable_in(slot)?;
        let noun = if variable.role == Role::Local { "variable" } else { "argument" };
        Some(Finding {
            warning: Warning::Clobbered,
            location: variable.location,
            message: format!("{noun} '{name}' might be clobbered by 'longjmp' or 'vfork'; declare it 'volatile'"),
            notes: vec![
                (source.location(returns.call), "control can come back here".into()),
                (source.location(assignment), format!("after '{name}' has been assigned here")),
                (source.location(read), "and then reads it here".into()),
            ],
        })
    }
}
