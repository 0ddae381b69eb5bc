//! Does without a slot that is copied whole, by using the other end of the copy in its place.
//!
//! Three shapes are left by structures that are passed and returned by value, and too large to take apart:
//! a copy that is only read, while the original stays as it is; a slot that is filled and then copied out;
//! and a slot that every return copies to a `restrict` parameter. The slot's address must go nowhere.
//!
//! Cost: a few rounds of one walk each, and bounded searches that share one budget.

use crate::changed::Changed;
use crate::context::Context;
use crate::memory::{Aliases, End, Object};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;
use weft_ir::{Access, Builder, Dominators, Function, FunctionFlags, Op, Slot, Value};

/// Each round shortens a chain of copies by at least one link.
const ROUNDS: usize = 4;
const STEPS_PER_VALUE: usize = 16;
const LONGEST_SEARCH: usize = 1024;

#[derive(Clone, Default)]
struct Usage {
    /// Instructions that read it and write it, through its address or a sum with that.
    reads: Vec<Value>,
    writes: Vec<Value>,
    /// Instructions that have its address itself as an operand.
    namers: Vec<Value>,
    has_sums: bool,
    /// Its address is used in some other way.
    is_lost: bool,
}

/// The slot that the instruction copies to (0) or from (1) in its entirety.
fn whole_slot(func: &Function, copy: Value, end: usize) -> Option<Slot> {
    let is_copy = func.op(copy) == Op::MemCopy && !func.access(copy).volatile;
    let (slot, 0) = func.as_slot_address(is_copy.then(|| func.operand(copy, end))?)? else { return None };
    (func.as_bits(func.operand(copy, 2)) == Some(func.slots[slot].size.into())).then_some(slot)
}

pub fn elide_copies(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let (mut changed, mut steps) = (false, STEPS_PER_VALUE * func.value_count());
    for _ in 0..ROUNDS {
        let is_whole = |&copy: &Value| (0..2).any(|end| whole_slot(func, copy, end).is_some());
        let copies: Vec<Value> =
            func.all_instructions().take_while(|_| !func.slots.is_empty()).filter(is_whole).collect();
        if copies.is_empty() || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
            break;
        }
        let dominators = cx.analyses.dominators(func);
        let Some(usages) = survey(func, cx, &dominators, &copies) else { break };
        let mut search =
            Search { func, aliases: cx.analyses.aliases(func), dominators: &dominators, usages: &usages, steps };
        let mut plan = search.plan(&copies, 0, Search::is_only_read);
        if plan.is_empty() {
            plan = search.plan(&copies, 1, Search::is_filled_then_copied);
        }
        if plan.is_empty() {
            plan.extend(search.returned_slot(&copies));
        }
        steps = search.steps;
        plan.retain(|_| cx.spend("elided copies"));
        plan.iter().for_each(|&(slot, other)| substitute(func, slot, &usages[slot], other));
        changed |= !plan.is_empty();
        if plan.is_empty() {
            break;
        }
    }
    Changed::Instructions.only_if(changed)
}

/// How the slots of these copies are used. None if none of them can go.
fn survey(
    func: &Function,
    cx: &Context<'_>,
    dominators: &Dominators,
    copies: &[Value],
) -> Option<SecondaryMap<Slot, Usage>> {
    let mut usages = SecondaryMap::with_default(Usage { is_lost: true, ..Usage::default() });
    let slots = || copies.iter().flat_map(|&copy| [0, 1].map(|end| whole_slot(func, copy, end))).flatten();
    slots().for_each(|slot| usages[slot].is_lost = false);
    let mut sums: Vec<Option<Slot>> = vec![None; func.value_count()];
    for &block in dominators.order() {
        for value in func.instructions(block) {
            let op = func.op(value);
            if cx.symbols.returns_twice(func, value) {
                return None;
            }
            let arguments = if op.is_terminator() { func.outgoing(block) } else { &[] };
            let arguments = arguments.iter().flat_map(|&edge| func.arguments(edge));
            for (index, operand) in func.operands(value).chain(arguments).enumerate() {
                let named = func.as_slot_address(operand).map(|(slot, _)| slot);
                let Some(slot) = named.or(sums[operand.index()]).filter(|&slot| !usages[slot].is_lost) else {
                    continue;
                };
                let usage = &mut usages[slot];
                usage.namers.extend(named.map(|_| value));
                let is_copied =
                    || func.call_signature(value).by_value.iter().any(|it| it.argument as usize + 1 == index);
                match (op, index) {
                    (Op::EndLifetime, _) => {}
                    (Op::PtrAdd, 0) => (sums[value.index()], usage.has_sums) = (Some(slot), true),
                    (Op::Call, _) if is_copied() => usage.reads.push(value),
                    (Op::Load, 0) | (Op::MemCopy | Op::MemMove, 1) if !func.access(value).volatile => {
                        usage.reads.push(value)
                    }
                    (Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet, 0) if !func.access(value).volatile => {
                        usage.writes.push(value)
                    }
                    _ => usage.is_lost = true,
                }
            }
        }
    }
    slots().any(|slot| !usages[slot].is_lost).then_some(usages)
}

struct Search<'a> {
    func: &'a Function,
    aliases: Aliases<'a>,
    dominators: &'a Dominators,
    usages: &'a SecondaryMap<Slot, Usage>,
    steps: usize,
}

impl Search<'_> {
    /// Slots at this end of their copies that pass the test, each with the other end. No slot is on both sides.
    fn plan(&mut self, copies: &[Value], end: usize, test: fn(&mut Self, Value, Slot) -> bool) -> Vec<(Slot, Value)> {
        let (mut plan, mut gone, mut kept) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for &copy in copies {
            let Some(slot) = whole_slot(self.func, copy, end).filter(|&slot| !self.usages[slot].is_lost) else {
                continue;
            };
            let other = self.func.operand(copy, 1 - end);
            let (own, object) = (Object::Slot(slot), self.aliases.object(self.func, other));
            let is_apart =
                object != own && object != Object::Untraced && !gone.contains(&object) && !kept.contains(&own);
            if is_apart && test(self, copy, slot) {
                gone.insert(own);
                kept.insert(object);
                plan.push((slot, other));
            }
        }
        plan
    }

    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    /// Whether the copy alone writes the slot, comes before all its readers, and the source lasts until they have read.
    fn is_only_read(&mut self, copy: Value, slot: Slot) -> bool {
        let (func, usage) = (self.func, &self.usages[slot]);
        let home = func.block_of(copy).expect("a copy in a block");
        let is_below =
            |&value: &Value| func.block_of(value).is_some_and(|block| self.dominators.dominates(home, block));
        if usage.writes != [copy] || !usage.namers.iter().filter(|&&it| func.op(it) != Op::EndLifetime).all(is_below) {
            return false;
        }
        let (source, reads) =
            (self.aliases.block_place(func, copy, End::Source).untyped(), FxHashSet::from_iter(&usage.reads));
        let mut unseen: FxHashSet<_> =
            usage.namers.iter().filter(|&&it| it != copy && func.op(it) != Op::EndLifetime).collect();
        let (mut pending, mut entered) = (vec![(func.next(copy), false)], FxHashSet::default());
        let last_step = self.steps.saturating_sub(LONGEST_SEARCH);
        while let Some((next, is_stale)) = pending.pop() {
            let Some(value) = next.filter(|&value| value != copy) else { continue };
            let op = func.op(value);
            let writes = !op.is_arithmetic() && self.aliases.may_write(func, value, &source);
            // A call has copied its arguments before it writes anything.
            let reads_stale = reads.contains(&value) && (is_stale || writes && op != Op::Call);
            if !self.step() || self.steps < last_step || reads_stale {
                return false;
            } else if op.is_terminator() {
                // To come round to the copy's own block is to make a new copy, since no reader comes before it there.
                let targets = func
                    .outgoing(func.block_of(value).expect("a terminator in a block"))
                    .iter()
                    .map(|&edge| func.target(edge));
                let targets = targets
                    .filter(|&to| to != home && self.dominators.dominates(home, to) && entered.insert((to, is_stale)));
                pending.extend(targets.map(|to| (func.first(to), is_stale)));
            } else if op != Op::EndLifetime || self.aliases.object(func, func.operand(value, 0)) != Object::Slot(slot) {
                unseen.remove(&value);
                pending.push((func.next(value), is_stale || writes));
            }
        }
        unseen.is_empty()
    }

    /// Whether the slot is only written shortly before the copy, while nothing looks at the destination.
    fn is_filled_then_copied(&mut self, copy: Value, slot: Slot) -> bool {
        let (func, usage) = (self.func, &self.usages[slot]);
        // After a write whose length varies, the rest of the slot holds what an earlier round of a loop left.
        let is_sized = |&write: &Value| self.aliases.place(func, write).size.is_some();
        if usage.reads != [copy] || usage.has_sums || !usage.writes.iter().all(is_sized) {
            return false;
        }
        let (pointer, destination) =
            (func.operand(copy, 0), self.aliases.block_place(func, copy, End::Destination).untyped());
        let (mut unseen, mut cursor) = (FxHashSet::from_iter(&usage.writes), func.previous(copy));
        for _ in 0..LONGEST_SEARCH {
            let Some(value) = cursor.filter(|&value| !unseen.is_empty() && value != pointer && self.step()) else {
                break;
            };
            let is_seen =
                self.aliases.may_read(func, value, &destination) || self.aliases.may_write(func, value, &destination);
            if is_seen || self.aliases.may_not_return(func, value) {
                return false;
            }
            unseen.remove(&value);
            cursor = func.previous(value);
        }
        unseen.is_empty() && !usage.writes.is_empty()
    }

    /// The slot that each return copies to a `restrict` first parameter, if that has no other use and nothing can
    /// leave the function before the copy.
    fn returned_slot(&self, copies: &[Value]) -> Option<(Slot, Value)> {
        let func = self.func;
        let result = *func.parameters(func.entry()).first().filter(|_| func.restrict_parameters & 1 != 0)?;
        let slot = whole_slot(func, *copies.iter().find(|&&copy| func.operand(copy, 0) == result)?, 1)?;
        let is_copy = |value| whole_slot(func, value, 1) == Some(slot) && func.operand(value, 0) == result;
        let is_work = |value: &Value| func.op(*value) != Op::EndLifetime;
        let is_harmless = |value: Value| match func.op(value) {
            Op::Return => {
                std::iter::successors(func.previous(value), |&it| func.previous(it)).find(is_work).is_some_and(is_copy)
            }
            _ if is_copy(value) => true,
            Op::Trap => false,
            _ => !self.aliases.may_not_return(func, value) && func.operands(value).all(|operand| operand != result),
        };
        let is_passed_on = |block| func.outgoing(block).iter().any(|&edge| func.arguments(edge).any(|it| it == result));
        (!self.usages[slot].is_lost && func.all_instructions().all(is_harmless) && !func.blocks().any(is_passed_on))
            .then_some((slot, result))
    }
}

/// Makes every use of the slot one of the memory at `other`.
fn substitute(func: &mut Function, slot: Slot, usage: &Usage, other: Value) {
    func.disown_slots(|it| it == slot);
    if let (&[copy], true) = (&usage.reads[..], func.is_for_debugger()) {
        tell_of_early_writes(func, copy, &usage.writes, other);
    }
    // The copy may have changed the type of the bytes.
    for &access in usage.reads.iter().chain(&usage.writes) {
        if !matches!(func.op(access), Op::Call | Op::Forward) {
            let operands: Vec<Value> = func.operands(access).collect();
            func.rewrite(access, func.instruction(access).with_access(Access::PLAIN), &operands);
        }
    }
    for &user in &usage.namers {
        if func.op(user) == Op::Forward {
            continue;
        }
        let count = func.operands(user).len();
        for index in 0..count {
            let Some((_, offset)) = func.as_slot_address(func.operand(user, index)).filter(|it| it.0 == slot) else {
                continue;
            };
            let pointer = match func.as_slot_address(other) {
                _ if offset == 0 || func.op(user) == Op::EndLifetime => other,
                Some((other, start)) => func.slot_address(other, start.wrapping_add(offset)),
                None => Builder::before(func, user).with_immediate(Op::PtrAdd, other, offset),
            };
            func.set_operand(user, index, pointer);
        }
        if func.op(user) == Op::EndLifetime
            || func.op(user) == Op::MemCopy && func.operand(user, 0) == func.operand(user, 1)
        {
            func.remove(user);
        }
    }
}

/// The destination of `copy` is about to be written by `writes`, which come before it.
fn tell_of_early_writes(func: &mut Function, copy: Value, writes: &[Value], destination: Value) {
    if func.op(copy) != Op::MemCopy || func.operand(copy, 0) != destination {
        return;
    }
    let (symbol, mut unseen) = (func.as_address(destination).map(|it| it.0), FxHashSet::from_iter(writes));
    let earlier = std::iter::successors(func.previous(copy), |&it| func.previous(it)).take(LONGEST_SEARCH);
    for value in earlier.take_while(|value| !(unseen.remove(value) && unseen.is_empty())).collect::<Vec<_>>() {
        func.let_memory_lag(value, symbol);
    }
}
