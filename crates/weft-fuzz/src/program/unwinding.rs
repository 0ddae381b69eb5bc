//! Calls that unwind, and their handlers.
//!
//! Unwinding begins in `pthread_exit`. A helper's handlers resume it. Those of the entry function go on to its end
//! instead, which abandons the unwinding as `longjmp` would, so that the thread lives on for the next run.

use weft_ir::{Handler, Instruction, Op, Signature, Type, Value};

use super::body::{Body, Join};
use super::style::Statement;

impl Body<'_> {
    /// Begins to unwind, if some condition holds.
    pub fn unwind(&mut self) {
        let mut onward = self.new_join();
        for _ in 0..self.pick(&[1, 2]) {
            let condition = self.condition();
            self.jump_if(condition, &mut onward);
        }

        let exit = self.func.address(self.shared.thread_exit, 0);
        let null = self.func.int(Type::PTR, 0);
        self.call_that_may_unwind(&Signature::default(), exit, &[null]);
        self.at().statement(Op::Unreachable, &[]);
        self.resume_at(onward);
    }

    /// Gives the call's results.
    pub fn call_that_may_unwind(&mut self, signature: &Signature, callee: Value, arguments: &[Value]) -> Vec<Value> {
        let has_handler =
            self.shared.style.statements.contains(&Statement::Unwind) && (self.is_entry || self.chance(60));
        if !has_handler {
            let call = self.at().call(signature, callee, arguments);
            return self.results_of(call, signature);
        }

        let start = self.at().emit(Instruction::new(Op::Try, Type::I1), &[]);
        let call = self.at().call(signature, callee, arguments);
        let results = self.results_of(call, signature);

        // Several calls share a handler, whose parameters are then the variables that differ between them.
        let mut handler = self.open_handler.take().unwrap_or_else(|| self.new_join());
        let next = self.func.add_block();
        self.func.end_try(self.block, start, next, &Handler { block: handler.block, arguments: Vec::new() });
        self.arrive(&mut handler, self.func.outgoing(self.block)[1]);
        self.block = next;
        if self.chance(50) {
            self.open_handler = Some(handler);
        } else {
            self.fill_handler(handler);
        }
        results
    }

    /// Before the function's end is generated.
    pub fn close_handler(&mut self) {
        if let Some(handler) = self.open_handler.take() {
            self.fill_handler(handler);
        }
    }

    /// It uses only variables, since other values need not dominate all the calls that lead to it.
    fn fill_handler(&mut self, handler: Join) {
        let interrupted = self.block;
        let values = self.values.clone();
        self.resume_at(handler);
        for value in self.values.clone() {
            if !self.is_quiet && self.chance(60) {
                self.note(value);
            }
        }

        if self.is_entry {
            let mut end = self.escapes.remove(0);
            self.jump_to(&mut end);
            self.escapes.insert(0, end);
        } else {
            self.at().statement(Op::Resume, &[]);
        }
        self.block = interrupted;
        self.values = values;
    }
}
