//! Running `cleanup` functions when an exception or a thread's cancellation passes through, under `-fexceptions`.
//!
//! The walk over the body only notes which cleanup is the innermost for each stretch of instructions. Afterwards the
//! calls in each stretch get an edge to that cleanup's *handler*, which runs it and goes on to the one around it:
//!
//! ```text
//! CLEANUP(close) int file;          %t = try
//! CLEANUP(unlock) int lock;         call @work()
//! work();                           end_try %t, next, inner
//!                               inner:
//!                                   call @unlock($lock)      ; itself with an edge to `outer`
//!                                   jump outer
//!                               outer:
//!                                   call @close($file)
//!                                   resume
//! ```
//!
//! Cost: one handler for each cleanup that something unwinds to, however many calls do.

use std::ops::Range;

use weft_ir::{self as ir, Block, Handler, MemoryOrder, Op};

use super::lowerer::Lowerer;
use crate::tree::{Body, GuardAction, GuardId, Routine, RoutineMap};

/// The handler of each cleanup that has one so far.
type Handlers = RoutineMap<GuardId, Option<Block>>;

/// By guard: itself if it is a cleanup, or else the innermost cleanup around it.
fn nearest_cleanups(body: &Body, routine: &Routine<'_>) -> RoutineMap<GuardId, Option<GuardId>> {
    let mut nearest = RoutineMap::starting_at(routine.keys_at_start.guard);
    for guard in routine.guards() {
        let data = &body[guard];
        nearest[guard] = match data.action {
            GuardAction::Cleanup(_) => Some(guard),
            GuardAction::RestoreStack => data.parent.and_then(|parent| nearest[parent]),
        };
    }
    nearest
}

impl Lowerer<'_> {
    /// After the function's last statement. Returns whether any handler was needed.
    pub(super) fn add_handlers(&mut self) -> bool {
        if !self.source.options.exceptions || self.body.guards.is_empty() {
            return false;
        }
        let routine = self.source.routine;
        let nearest = nearest_cleanups(self.body, routine);
        let mut handlers = Handlers::starting_at(routine.keys_at_start.guard);

        self.emit.code.discard_unreachable();
        let mut end = self.emit.code.value_count();
        for stretch in self.guards.take_stretches().into_iter().rev() {
            let cleanup = stretch.innermost.and_then(|guard| nearest[guard]);
            self.unwind_to_cleanup(stretch.first_value..end, cleanup, &mut handlers);
            end = stretch.first_value;
        }

        // An inner guard has the higher number, and its handler makes those around it needed.
        for guard in routine.guards().rev() {
            if let Some(block) = handlers[guard] {
                let outer = self.body[guard].parent.and_then(|parent| nearest[parent]);
                self.fill_handler(block, guard, outer, &mut handlers);
            }
        }
        routine.guards().any(|guard| handlers[guard].is_some())
    }

    fn unwind_to_cleanup(&mut self, values: Range<usize>, cleanup: Option<GuardId>, handlers: &mut Handlers) {
        let Some(cleanup) = cleanup else { return };
        let can_unwind = |value| self.emit.code.block_of(value).is_some() && self.emit.code.can_unwind(value);
        if values.clone().any(|number| can_unwind(ir::Value::from_u32(number as u32))) {
            let block = self.handler(cleanup, handlers);
            self.emit.code.unwind_to(values, &Handler { block, arguments: Vec::new() });
        }
    }

    fn handler(&mut self, cleanup: GuardId, handlers: &mut Handlers) -> Block {
        *handlers[cleanup].get_or_insert_with(|| self.emit.code.add_block())
    }

    fn fill_handler(&mut self, block: Block, cleanup: GuardId, outer: Option<GuardId>, handlers: &mut Handlers) {
        let GuardAction::Cleanup(call) = self.body[cleanup].action else {
            unreachable!("only a cleanup has a handler")
        };
        let first_value = self.emit.code.value_count();
        self.emit.code.open(block);
        self.emit.code.location = self.body[call].loc;
        if self.emit.code.faults_unwind() {
            // An access that has faulted has not happened, so nothing may be concluded from it about memory.
            self.emit.code.fence(MemoryOrder::Relaxed);
        }
        self.effects(call);

        if let Some(outer) = outer {
            let next = self.handler(outer, handlers);
            self.emit.code.jump(next, &[]);
        } else {
            self.emit.code.end_with(Op::Resume, &[]);
        }
        self.emit.code.discard_unreachable();
        self.unwind_to_cleanup(first_value..self.emit.code.value_count(), outer, handlers);
    }
}
