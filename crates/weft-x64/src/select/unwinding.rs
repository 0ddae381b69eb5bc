//! `end_try` and `resume`. [`weft_mach::Exit::Unwind`] says what becomes of the edge.

use weft_ir::{Edge, Type, Value};
use weft_mach::{Cause, Exit, Mem, Operand, Role};

use super::context::Selector;
use super::x87::Step;
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::RDI;

impl Selector<'_> {
    pub(super) fn select_end_try(&mut self, returning: Edge, unwinding: Edge) -> Exit {
        self.exception_place();
        for edge in [returning, unwinding] {
            self.add_edge(self.block, edge, self.func.probability(edge));
        }
        Exit::Unwind(if self.func.faults_unwind() { Cause::Fault } else { Cause::Call })
    }

    /// The last operand for a call, if it is the one that its block's second edge belongs to.
    #[inline]
    pub(super) fn unwinding_mark(&self, call: Value) -> Option<Operand> {
        let func = self.func;
        if !func.ends_in_try(self.block) || func.faults_unwind() {
            return None;
        }
        if func.enclosed(self.block).find(|&value| self.symbols.may_unwind(func, value)) != Some(call) {
            return None;
        }
        let on_x87_stack = func.call_signature(call).results.iter().filter(|&&ty| ty == Type::F80);
        Some(Operand::Unwinds { hidden_results: on_x87_stack.count() as u8 })
    }

    pub(super) fn select_resume(&mut self) -> Exit {
        let place = self.exception_place();
        let exception = self.compute(X::Mov, W64, &[place.into()]);
        let unwinder = self.direct_callee(self.runtime.get("_Unwind_Resume"));
        self.x87_step(Step::Empty);
        self.emit(X::Call, &[unwinder, Operand::Extra(exception, Role::UseIn(RDI))]);
        Exit::Unreachable
    }

    fn exception_place(&mut self) -> Mem {
        let slot = self.out.exception.unwrap_or_else(|| self.out.new_slot(8, 8));
        self.out.exception = Some(slot);
        Mem::slot(slot)
    }
}
