//! Leaving the scopes of variables with cleanups, and of variable-length arrays.
//!
//! A jump that passes a few guards runs its own copy of each. One that passes many would make the code jumps times
//! guards in size, so it notes where it is going and enters a *ladder*, which has one rung for each guard. A rung runs
//! its guard, sends off the jumps that have now passed their last, and leads the rest to the rung of the guard around it.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{self as ir, Access, Block, Op, Value};

use super::context::{Destination, Lowerer, Stretch};
use crate::tree::{GuardAction, GuardId};

/// The most guards that a jump has copies of.
const MOST_COPIED: usize = 16;

impl Lowerer<'_> {
    /// Before the function's first statement.
    pub(super) fn find_guarded_labels(&mut self) {
        let states = &mut self.flow.guards.states;
        for label in self.body.labels.values() {
            if let Some(guard) = label.guard {
                states[guard].holds_computed_target |= label.address_taken;
            }
        }
        for (guard, data) in self.body.guards.iter().rev() {
            if let Some(parent) = data.parent {
                states[parent].holds_computed_target |= states[guard].holds_computed_target;
            }
        }
    }

    pub(super) fn begin_guard(&mut self, guard: GuardId) {
        self.flow.guards.open.push(guard);
        self.begin_stretch(Some(guard));
        if matches!(self.body[guard].action, GuardAction::RestoreStack) {
            let slot = self.code.slot(8, 8);
            let saved = self.code.emit(ir::Instruction::new(Op::StackSave, ir::Type::PTR), &[]);
            self.code.store(slot, 0, saved, Access::PLAIN);
            self.flow.guards.states[guard].saved_stack = slot.into();
            self.flow.guards.savers.push(guard);
        }
    }

    fn begin_stretch(&mut self, innermost: Option<GuardId>) {
        self.flow.guards.stretches.push(Stretch { first_value: self.code.value_count(), innermost });
    }

    /// The innermost guard in force.
    pub(super) fn guard(&self) -> Option<GuardId> {
        self.flow.guards.open.last().copied()
    }

    /// What `alloca` gives must outlive the variable-length arrays around the call.
    pub(super) fn keep_stack(&mut self) {
        let guards = &mut self.flow.guards;
        guards.savers.drain(..).for_each(|guard| guards.states[guard].saved_stack = None.into());
    }

    fn run_guard(&mut self, guard: GuardId) {
        match (self.body[guard].action, self.flow.guards.states[guard].saved_stack.expand()) {
            _ if !self.code.is_reachable() => {}
            (GuardAction::Cleanup(call), _) => {
                self.begin_stretch(self.body[guard].parent);
                self.effects(call);
                self.begin_stretch(self.guard());
            }
            (GuardAction::RestoreStack, Some(slot)) => {
                let saved = self.code.load(ir::Type::PTR, slot, 0, Access::PLAIN);
                self.code.statement(Op::StackRestore, &[saved]);
            }
            (GuardAction::RestoreStack, None) => {}
        }
    }

    /// Runs and ends all but the outermost `kept` guards.
    pub(super) fn end_guards(&mut self, kept: usize) {
        while let Some(guard) = self.guard().filter(|_| self.flow.guards.open.len() > kept) {
            self.run_guard(guard);
            self.flow.guards.open.pop();
            self.begin_stretch(self.guard());
            self.build_rung(guard);
        }
    }

    /// How many of the guards in force here are also in force where `inner` is the innermost.
    fn guards_shared_with(&mut self, inner: Option<GuardId>) -> usize {
        let (guards, Some(inner)) = (&mut self.flow.guards, inner) else { return 0 };
        if guards.last_inside.is_empty() {
            guards.last_inside.extend(self.body.guards.keys());
            for (guard, data) in self.body.guards.iter().rev() {
                if let Some(parent) = data.parent {
                    let last =
                        guards.last_inside[guard.index()].index().max(guards.last_inside[parent.index()].index());
                    guards.last_inside[parent.index()] = GuardId::new(last);
                }
            }
        }
        guards
            .open
            .partition_point(|open| (open.index()..=guards.last_inside[open.index()].index()).contains(&inner.index()))
    }

    pub(super) fn go_to(&mut self, destination: Destination) {
        let passed = self.guards_shared_with(destination.guard)..self.flow.guards.open.len();
        if passed.len() > MOST_COPIED {
            return self.enter_ladder(self.flow.guards.open[passed.start], destination.block);
        }
        passed.rev().for_each(|depth| self.run_guard(self.flow.guards.open[depth]));
        self.code.jump(destination.block, &[]);
    }

    /// A computed goto runs no cleanups, but it frees the arrays whose scopes it is sure to leave.
    pub(super) fn restore_stack_for_computed_goto(&mut self) {
        let guards = &self.flow.guards;
        let kept = guards.open.partition_point(|&guard| guards.states[guard].holds_computed_target);
        if let Some(&outermost) = guards.open[kept..].iter().find(|&&guard| guards.states[guard].saved_stack.is_some())
        {
            self.run_guard(outermost);
        }
    }

    pub(super) fn return_past_guards(&mut self, results: &[Value]) {
        let (location, depth) = (self.code.location, self.flow.guards.open.len());
        if depth > MOST_COPIED {
            let code = &mut self.code;
            let (block, slots) = self.flow.guards.shared_return.get_or_insert_with(|| {
                let slots = results.iter().map(|&result| {
                    let ty = code.ty(result);
                    (code.slot(ty.bytes().next_power_of_two().into(), ty.bytes().next_power_of_two()), ty)
                });
                let slots = slots.collect();
                (code.add_block(), slots)
            });
            slots.iter().zip(results).for_each(|(&(slot, _), &result)| _ = code.store(slot, 0, result, Access::PLAIN));
            let block = *block;
            return self.go_to(Destination { block, guard: None });
        }
        for depth in (0..depth).rev() {
            // A return restores the stack by itself.
            let guard = self.flow.guards.open[depth];
            if let GuardAction::Cleanup(_) = self.body[guard].action {
                self.run_guard(guard);
            }
        }
        self.code.location = location;
        self.code.end_with(Op::Return, results);
    }

    /// After the function's last statement.
    pub(super) fn finish_guards(&mut self) {
        self.end_guards(0);
        if let Some((block, slots)) = self.flow.guards.shared_return.take() {
            self.code.enter(block);
            let results: SmallVec<[Value; 2]> =
                slots.iter().map(|&(slot, ty)| self.code.load(ty, slot, 0, Access::PLAIN)).collect();
            self.code.end_with(Op::Return, &results);
        }
    }

    /// Goes to `target` by way of the rungs from the innermost guard's to that of `last`.
    fn enter_ladder(&mut self, last: GuardId, target: Block) {
        if !self.code.is_reachable() {
            return;
        }
        self.flow.guards.states[last].targets.push(target);
        let (goal, number) = (self.goal(), self.code.int(ir::Type::I64, goal_number(last, target) as i64));
        self.code.store(goal, 0, number, Access::PLAIN);
        let rung = self.rung(self.guard().expect("the jump passes guards"));
        self.code.jump(rung, &[]);
    }

    fn goal(&mut self) -> Value {
        *self.flow.guards.goal.get_or_insert_with(|| self.code.slot(8, 8))
    }

    fn rung(&mut self, guard: GuardId) -> Block {
        *self.flow.guards.states[guard].rung.get_or_insert_with(|| self.code.add_block())
    }

    /// Once the guard has ended, when no more jumps can come.
    fn build_rung(&mut self, guard: GuardId) {
        let mut targets = std::mem::take(&mut self.flow.guards.states[guard].targets);
        let Some(rung) = self.flow.guards.states[guard].rung.take() else { return };
        let resumed = self.code.position;
        self.code.leave();
        self.code.open(rung);
        self.run_guard(guard);
        targets.sort_unstable();
        targets.dedup();
        let onward = self.guard().map(|outer| self.rung(outer));
        let default = onward.or_else(|| targets.pop());
        if let Some(default) = default.filter(|_| !targets.is_empty() && self.code.is_reachable()) {
            let case = |(&target, successor)| {
                let number = goal_number(guard, target);
                ir::Case { low: number, high: number, successor }
            };
            let (cases, goal): (Vec<_>, _) = (targets.iter().zip(1..).map(case).collect(), self.goal());
            let number = self.code.load(ir::Type::I64, goal, 0, Access::PLAIN);
            targets.insert(0, default);
            self.code.switch(number, cases, &targets);
            self.code.leave();
        }
        default.into_iter().for_each(|default| self.code.jump(default, &[]));
        self.code.end_with(Op::Unreachable, &[]);
        self.code.position = resumed;
    }
}

/// Two jumps to one label can differ in their last guard, when the label is in a scope that only one of them is in.
fn goal_number(last: GuardId, target: Block) -> u64 {
    (last.index() as u64) << 32 | target.index() as u64
}
