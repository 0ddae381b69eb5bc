//! Which accesses get a check, and where.
//!
//! Checks through one pointer move up to the first of them, as far as nothing with an effect but a store lies between.
//! The back end then tests their shadow together. Each keeps its own place in the source, so a report names the access
//! that is at fault.

use super::bounds::Bounds;
use super::known::{Epochs, Extent, Known};
use super::unintercepted::UninterceptedCall;
use crate::context::Context;
use crate::instrument::accesses::{Direction, MemoryAccess, MemoryAccesses, is_in_segment, plain_accesses};
use crate::limits::sanitizers::{CHECKS_PER_GROUP, OPEN_CHECK_GROUPS};
use crate::memory::{Base, Ended, Lifetimes, split_address};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{AccessCheck, Block, Class, Function, Op, Symbols, Type, Value};

/// Checks that go before the instruction of the first.
pub type Group = SmallVec<[Check; 2]>;

pub struct Check {
    pub instruction: Value,
    pub direction: Direction,
    pub extent: Extent,
    pub phase: Option<u8>,
}

#[derive(Default)]
pub struct Plan {
    pub groups: Vec<Group>,
    /// Block operations that must become calls, for the C library's interceptors to check.
    pub library_calls: Vec<Value>,
    pub unintercepted_calls: Vec<UninterceptedCall>,
    pub masked_accesses: Vec<Value>,
}

struct Planner<'a> {
    func: &'a Function,
    lifetimes: &'a Lifetimes,
    epochs: Epochs,
    bounds: Bounds<'a>,
    known: Known<'a>,
    /// The groups that a check may still join, by position.
    open: Vec<usize>,
    plan: Plan,
}

pub fn plan_checks(func: &Function, cx: &mut Context<'_>) -> Plan {
    let dominators = cx.analyses.dominators(func);
    let uses = cx.analyses.use_counts(func);
    let lifetimes = Lifetimes::new(func);
    let mut planner = Planner {
        func,
        lifetimes: &lifetimes,
        epochs: Epochs::new(func, cx, &dominators, &lifetimes),
        bounds: Bounds::new(func, &dominators, &lifetimes),
        known: Known::new(&dominators),
        open: Vec::new(),
        plan: Plan::default(),
    };

    for &block in dominators.preorder() {
        let mut ended = planner.lifetimes.at_entry(block);
        for value in func.instructions(block) {
            // No code is made for a load whose value is not used.
            let is_idle = func.op(value) == Op::Load && uses[value.index()] == 0 && !func.has_effect(value);
            if !is_idle {
                planner.visit(cx, block, value, ended);
            }
            if closes_groups(func, value) {
                planner.open.clear();
            }
            planner.lifetimes.step(func, value, &mut ended);
        }
    }
    planner.plan
}

/// Whether a later check must not run before the instruction.
fn closes_groups(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Store | Op::Prefetch => false,
        Op::MemCopy | Op::MemMove | Op::MemSet => func.instruction(value).is_bytewise(),
        Op::Alloca | Op::Try => true,
        op => matches!(op.class(), Class::Effect | Class::Terminator | Class::Division),
    }
}

fn accesses_of(func: &Function, symbols: &Symbols, value: Value) -> MemoryAccesses {
    let atomic = |operand, ty, direction| {
        MemoryAccesses::from_slice(&[MemoryAccess::scalar(func.operand(value, operand), ty, direction)])
    };
    match func.op(value) {
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange if is_in_segment(func, value) => {
            MemoryAccesses::new()
        }
        Op::AtomicLoad => atomic(0, func.ty(value), Direction::Read),
        Op::AtomicStore => atomic(0, func.ty(func.operand(value, 1)), Direction::Write),
        Op::AtomicUpdate | Op::CompareExchange => atomic(0, func.ty(value), Direction::Write),
        Op::Call if let Some(direction) = wide_atomic_call(func, symbols, value) => atomic(1, Type::I128, direction),
        _ => plain_accesses(func, value),
    }
}

/// What a call of libatomic does to the 16 bytes at its first argument.
fn wide_atomic_call(func: &Function, symbols: &Symbols, call: Value) -> Option<Direction> {
    let operation = symbols[func.callee(call)?].name.strip_prefix("__atomic_")?.strip_suffix("_16")?;
    if func.ty(func.operands(call).nth(1)?) != Type::PTR {
        return None;
    }
    Some(if operation == "load" { Direction::Read } else { Direction::Write })
}

/// A call of `memcpy` or its kin that GCC would leave to the library. Only that finds the first bad byte, and overlap.
fn is_for_interceptor(func: &Function, value: Value, size: u64) -> bool {
    match func.op(value) {
        Op::MemSet => func.instruction(value).is_bytewise(),
        Op::MemCopy | Op::MemMove => func.instruction(value).is_bytewise() && !AccessCheck::is_scalar_size(size),
        _ => false,
    }
}

/// Whether a copy is within one object, as far as constants tell.
fn may_copy_onto_itself(func: &Function, value: Value, accesses: &[MemoryAccess]) -> bool {
    func.op(value) == Op::MemCopy && extent_of(func, &accesses[0]).base == extent_of(func, &accesses[1]).base
}

fn extent_of(func: &Function, access: &MemoryAccess) -> Extent {
    let MemoryAccess { pointer, size, is_aligned, .. } = *access;
    let (root, added) = split_address(func, pointer);
    let Some(offset) = i32::try_from(added).ok().and_then(|added| added.checked_add(access.offset)) else {
        return Extent { base: Base::Pointer(pointer), offset: access.offset, size, is_aligned };
    };
    Extent { base: Base::of(func, root), offset, size, is_aligned }
}

impl<'a> Planner<'a> {
    fn visit<'cx: 'a>(&mut self, cx: &mut Context<'cx>, block: Block, instruction: Value, ended: Ended) {
        let func = self.func;
        if matches!(func.op(instruction), Op::MaskedLoad | Op::MaskedStore) {
            return self.plan.masked_accesses.push(instruction);
        }
        if let Some(call) = UninterceptedCall::of(func, cx.symbols, instruction)
            && cx.options.sanitizers.checks_library_calls
        {
            return self.plan.unintercepted_calls.push(call);
        }
        let accesses = accesses_of(func, cx.symbols, instruction);
        let Some(first) = accesses.first() else { return };

        let mut doubtful = MemoryAccesses::new();
        for access in &accesses {
            if !(self.bounds.is_safe(cx, instruction, access, ended) && cx.spend("accesses proved safe")) {
                doubtful.push(*access);
            }
        }

        if is_for_interceptor(func, instruction, first.size) {
            let may_be_wrong = !doubtful.is_empty() || may_copy_onto_itself(func, instruction, &accesses);
            if may_be_wrong && cx.options.sanitizers.checks_library_calls {
                self.plan.library_calls.push(instruction);
            }
            return;
        }
        for access in &doubtful {
            self.require(cx, block, instruction, access);
        }
    }

    fn require(&mut self, cx: &mut Context<'_>, block: Block, instruction: Value, access: &MemoryAccess) {
        let is_wanted = match access.direction {
            Direction::Read => cx.options.sanitizers.checks_reads,
            Direction::Write => cx.options.sanitizers.checks_writes,
        };
        if !is_wanted {
            return;
        }

        let extent = extent_of(self.func, access);
        let phase = self.known.phase(extent, block);
        if self.known.cover(extent, block, self.epochs.before(instruction)) && cx.spend("accesses already checked") {
            return;
        }
        cx.count("checks", 1);

        let check = Check { instruction, direction: access.direction, extent, phase };
        let groups = &mut self.plan.groups;
        let is_joinable = |group: &Group| group[0].extent.base == extent.base && group.len() < CHECKS_PER_GROUP;
        match self.open.iter().find(|&&position| is_joinable(&groups[position])) {
            Some(&position) if cx.spend("checks joined to another") => groups[position].push(check),
            _ => self.open_group(check),
        }
    }

    fn open_group(&mut self, check: Check) {
        if self.open.len() == OPEN_CHECK_GROUPS {
            self.open.remove(0);
        }
        self.open.push(self.plan.groups.len());
        self.plan.groups.push(Group::from_iter([check]));
    }
}
