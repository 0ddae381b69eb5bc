//! Leaving scopes, by a jump, a return or their end, and running the guards on the way.

use weft_ir::{Op, Sanitizers, Value};

use super::lowerer::{Destination, Lowerer};
use crate::lower::emit::pieces::PieceValues;
use crate::lower::reports::fault::Fault;
use crate::lower::value::Rvalue;
use crate::tree::{ExprId, GuardAction, GuardId};
use crate::unit::GlobalFlags;
use crate::unit::LabelId;

/// The most guards that a jump has copies of. One that passes more takes the ladder.
const MOST_COPIED: usize = 16;

impl Lowerer<'_> {
    pub(super) fn label_destination(&mut self, label: LabelId) -> Destination {
        Destination { block: self.labels.block(&mut self.emit.code, label), guard: self.body[label].guard }
    }

    pub(super) fn go_to(&mut self, destination: Destination) {
        let passed = self.guards.depth_shared_with(destination.guard)..self.guards.depth();
        if passed.len() > MOST_COPIED {
            let first = self.guards.at_depth(passed.end - 1);
            let last = self.guards.at_depth(passed.start);
            return self.ladder.enter(&mut self.emit.code, first, last, destination.block);
        }

        for depth in passed.rev() {
            self.run_guard(self.guards.at_depth(depth));
        }
        self.emit.code.jump(destination.block, &[]);
    }

    pub(super) fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        self.guards.restore_stack_for_computed_goto(&mut self.emit.code);
        self.labels.computed_goto(&mut self.emit.code, address);
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        if !self.emit.code.is_reachable() {
            return;
        }
        let location = self.emit.code.location;
        let results = self.evaluate_result(value);
        self.emit.code.location = location;
        self.return_past_guards(&results);
    }

    fn evaluate_result(&mut self, value: Option<ExprId>) -> PieceValues {
        if let Some(place) = self.results.place() {
            if let Some(value) = value {
                self.evaluate_into(value, place);
            }
            return PieceValues::new();
        }
        let Some(id) = value else { return self.results.operands(&mut self.emit, Rvalue::Void) };
        let value = self.value(id);
        if self.emit.sanitizes(Sanitizers::RETURNS_NONNULL_ATTRIBUTE)
            && self.is_declared(GlobalFlags::RETURNS_NONNULL)
            && let Rvalue::Scalar(pointer) = value
        {
            self.emit.code.location = self.body[id].loc;
            self.emit.check_non_null(Sanitizers::RETURNS_NONNULL_ATTRIBUTE, pointer, Fault::NullResult);
        }
        self.results.operands(&mut self.emit, value)
    }

    /// Whether the function at hand has this attribute.
    fn is_declared(&self, attribute: GlobalFlags) -> bool {
        self.source.unit.globals[self.source.routine.function].flags.contains(attribute)
    }

    fn return_past_guards(&mut self, results: &[Value]) {
        if self.guards.depth() > MOST_COPIED {
            let block = self.ladder.defer_return(&mut self.emit.code, results);
            return self.go_to(Destination { block, guard: None });
        }

        let location = self.emit.code.location;
        for depth in (0..self.guards.depth()).rev() {
            // A return restores the stack by itself.
            let guard = self.guards.at_depth(depth);
            if let GuardAction::Cleanup(_) = self.body[guard].action {
                self.run_guard(guard);
            }
        }
        self.emit.code.location = location;
        if self.emit.sanitizes(Sanitizers::UNREACHABLE) && self.is_declared(GlobalFlags::NORETURN) {
            return self.emit.reach_unreachable();
        }
        self.emit.code.end_with(Op::Return, results);
    }

    /// Runs and ends all but the outermost `kept` guards.
    pub(super) fn end_guards(&mut self, kept: usize) {
        for depth in (kept..self.guards.depth()).rev() {
            let guard = self.guards.at_depth(depth);
            self.run_guard(guard);
            self.guards.end_innermost(&self.emit.code);
            self.build_rung(guard);
        }
    }

    fn run_guard(&mut self, guard: GuardId) {
        match self.body[guard].action {
            GuardAction::Cleanup(call) => {
                // If the cleanup itself unwinds, only those around it are left to run.
                self.guards.begin_stretch(&self.emit.code, self.body[guard].parent);
                self.effects(call);
                self.guards.begin_stretch(&self.emit.code, self.guards.innermost());
            }
            GuardAction::RestoreStack => self.guards.restore_stack(&mut self.emit.code, guard),
        }
    }

    /// Once the guard has ended, when no more jumps can come.
    fn build_rung(&mut self, guard: GuardId) {
        let Some(rung) = self.ladder.rung_if_used(guard) else { return };
        let interrupted = self.emit.code.position;
        self.emit.code.leave();

        self.emit.code.open(rung);
        self.run_guard(guard);
        self.ladder.leave_rung(&mut self.emit.code, guard, self.guards.innermost());

        self.emit.code.position = interrupted;
    }
}
