//! Which *guards* are in force: the things to be done on leaving a scope, by whatever way.
//!
//! A guard either calls a variable's `cleanup` function, or gives back the stack of variable-length arrays. Guards nest,
//! and are numbered in the order of the source.

use cranelift_entity::packed_option::PackedOption;
use weft_ir::{self as ir, Access, Instruction, Op, Value};

use crate::lower::code::Code;
use crate::tree::{Body, GuardAction, GuardId, Routine, RoutineMap};

#[derive(Clone, Copy, Default)]
struct State {
    /// The slot with the stack pointer that it puts back; none once `alloca` has been called in its scope.
    saved_stack: PackedOption<Value>,
    /// How many guards lie in its scope. They are the next ones by number.
    inner_count: u32,
    /// A label whose address is taken lies in its scope.
    holds_computed_target: bool,
}

/// The instructions from one value on, up to the next stretch, in which one guard is the innermost.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub first_value: usize,
    pub innermost: Option<GuardId>,
}

pub struct Guards {
    /// Those in force, the innermost last.
    open: Vec<GuardId>,
    states: RoutineMap<GuardId, State>,
    /// Those that have saved the stack pointer since the last `alloca`.
    savers: Vec<GuardId>,
    alloca_count: u32,
    stretches: Vec<Stretch>,
}

impl Guards {
    pub fn new(body: &Body, routine: &Routine<'_>) -> Guards {
        let mut states: RoutineMap<GuardId, State> = RoutineMap::starting_at(routine.keys_at_start.guard);
        for label in routine.labels().map(|label| &body[label]) {
            if let Some(guard) = label.guard {
                states[guard].holds_computed_target |= label.address_taken;
            }
        }
        for guard in routine.guards().rev() {
            if let Some(parent) = body[guard].parent {
                let inner = states[guard];
                let outer = &mut states[parent];
                outer.holds_computed_target |= inner.holds_computed_target;
                outer.inner_count = outer.inner_count.max(guard.as_u32() + inner.inner_count - parent.as_u32());
            }
        }
        Guards { open: Vec::new(), states, savers: Vec::new(), alloca_count: 0, stretches: Vec::new() }
    }

    /// How many are in force.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Counted from the outermost.
    pub fn at_depth(&self, depth: usize) -> GuardId {
        self.open[depth]
    }

    pub fn innermost(&self) -> Option<GuardId> {
        self.open.last().copied()
    }

    /// How many of those in force here are also in force where `other` is the innermost.
    pub fn depth_shared_with(&self, other: Option<GuardId>) -> usize {
        let Some(other) = other else { return 0 };
        let encloses_other = |&guard: &GuardId| {
            let last_inside = guard.as_u32() + self.states[guard].inner_count;
            (guard.as_u32()..=last_inside).contains(&other.as_u32())
        };
        self.open.partition_point(encloses_other)
    }

    pub fn begin(&mut self, code: &mut Code<'_>, guard: GuardId, action: GuardAction) {
        self.open.push(guard);
        self.begin_stretch(code, Some(guard));
        if let GuardAction::RestoreStack = action {
            let slot = code.slot(8, 8);
            let saved = code.emit(Instruction::new(Op::StackSave, ir::Type::PTR), &[]);
            code.store(slot, 0, saved, Access::PLAIN);
            self.states[guard].saved_stack = slot.into();
            self.savers.push(guard);
        }
    }

    pub fn end_innermost(&mut self, code: &Code<'_>) {
        self.open.pop();
        self.begin_stretch(code, self.innermost());
    }

    /// What `alloca` gives must outlive the variable-length arrays around the call.
    pub fn keep_stack(&mut self) {
        self.alloca_count += 1;
        for guard in self.savers.drain(..) {
            self.states[guard].saved_stack = None.into();
        }
    }

    pub fn alloca_count(&self) -> u32 {
        self.alloca_count
    }

    /// A temporary must outlive the arrays of all guards but the outermost `depth`.
    pub fn keep_stack_inside(&mut self, depth: usize) {
        for &guard in &self.open[depth..] {
            self.states[guard].saved_stack = None.into();
        }
    }

    pub fn restore_stack(&self, code: &mut Code<'_>, guard: GuardId) {
        if let Some(slot) = self.states[guard].saved_stack.expand()
            && code.is_reachable()
        {
            let saved = code.load(ir::Type::PTR, slot, 0, Access::PLAIN);
            code.statement(Op::StackRestore, &[saved]);
        }
    }

    /// A computed goto runs no cleanups, but it frees the arrays whose scopes it is sure to leave.
    pub fn restore_stack_for_computed_goto(&self, code: &mut Code<'_>) {
        let kept = self.open.partition_point(|&guard| self.states[guard].holds_computed_target);
        let outermost = self.open[kept..].iter().find(|&&guard| self.states[guard].saved_stack.is_some());
        if let Some(&guard) = outermost {
            self.restore_stack(code, guard);
        }
    }

    /// Says which guard unwinding is to begin with, from the next instruction on.
    pub fn begin_stretch(&mut self, code: &Code<'_>, innermost: Option<GuardId>) {
        self.stretches.push(Stretch { first_value: code.value_count(), innermost });
    }

    /// In order.
    pub fn take_stretches(&mut self) -> Vec<Stretch> {
        std::mem::take(&mut self.stretches)
    }
}
