//! Running `cleanup` functions when an exception or a thread's cancellation passes through, under `-fexceptions`.
//!
//! The IR has no edges for exceptions, and needs none here, since a cleanup is only a function and an address. Each
//! gets a *record* of those in the frame, which leads to the record of the one around it. Before each call a slot is
//! pointed at the innermost. One `asm` at the entry holds the function's only landing pad, which runs down that list,
//! and the table by which libgcc's personality routine finds it.
//!
//! Cost: three stores for each cleanup, one for each call, and the function is not inlined.

use weft_ir::{self as ir, Access, InlineAsm, Value};

use super::abi::Passing;
use super::context::Lowerer;
use super::value::Shape;
use crate::tree::{ExprId, ExprKind, GuardAction, GuardId};

/// The fields of a record.
const OUTER: i32 = 0;
const FUNCTION: i32 = 8;
const ARGUMENT: i32 = 16;
const RECORD_BYTES: u64 = 24;

/// `%0` is the slot with the innermost record, and `%1` the function. The table's two rows cover all of the function
/// but the pad, so that unwinding goes on from there.
const LANDING_PAD: &str = "\
jmp .Lpast%=
.Lpad%=:
endbr64
movq %%rax, %%r12
movq %0, %%rbx
jmp .Ltest%=
.Lrun%=:
movq 16(%%rbx), %%rdi
call *8(%%rbx)
movq (%%rbx), %%rbx
.Ltest%=:
testq %%rbx, %%rbx
jne .Lrun%=
movq %%r12, %%rdi
call _Unwind_Resume@PLT
.Lpast%=:
.cfi_personality 0x9b, .Lpersonality%=
.cfi_lsda 0x1b, .Ltable%=
.pushsection .data.rel.ro, \"aw\"
.balign 8
.Lpersonality%=: .quad __gcc_personality_v0
.popsection
.pushsection .gcc_except_table, \"a\"
.Ltable%=: .byte 0xff, 0xff, 0x01
.uleb128 .Lend%= - .Lrows%=
.Lrows%=: .uleb128 0, .Lpad%= - %p1, .Lpad%= - %p1, 0
.uleb128 .Lpast%= - %p1, 0x7fffffff, .Lpad%= - %p1, 0
.Lend%=:
.popsection";

impl Lowerer<'_> {
    /// Before the function's first statement.
    pub(super) fn prepare_for_unwinding(&mut self) {
        let has_cleanup = || self.body.guards.values().any(|guard| matches!(guard.action, GuardAction::Cleanup(_)));
        if !self.options.exceptions || !has_cleanup() {
            return;
        }
        let (slot, symbol) = (self.code.slot(8, 8), self.code.symbol);
        self.flow.guards.innermost_record = Some(slot);
        self.note_innermost(None);
        self.module.keep_own_frame(symbol);
        let input = |constraint: &str, in_memory| ir::AsmOperand {
            constraint: constraint.into(),
            ty: ir::Type::PTR,
            is_output: false,
            in_memory,
        };
        let asm = InlineAsm {
            template: LANDING_PAD.into(),
            operands: vec![input("m", true), input("X", false)],
            clobbers: ["rbx", "r12", "memory"].map(String::from).into(),
            ..InlineAsm::default()
        };
        let function = self.code.address(symbol, 0);
        self.emit_asm(asm, &[slot, function]);
    }

    /// Where a guard begins. No jump enters its scope, so its record is filled before any use.
    pub(super) fn record_guard(&mut self, guard: GuardId) {
        if self.flow.guards.innermost_record.is_none() {
            return;
        }
        let mut record = self.record_of(self.body[guard].parent);
        if let GuardAction::Cleanup(call) = self.body[guard].action
            && let Some((function, argument)) = self.cleanup_parts(call)
        {
            let outer = std::mem::replace(&mut record, self.code.slot(RECORD_BYTES, 8));
            for (offset, value) in [(OUTER, outer), (FUNCTION, function), (ARGUMENT, argument)] {
                self.code.store(record, offset, value, Access::PLAIN);
            }
        }
        self.flow.guards.states[guard].record = record.into();
        self.note_innermost(Some(guard));
    }

    /// Before each call, since a computed goto or `longjmp` leaves scopes unseen.
    pub(super) fn note_guards_in_force(&mut self) {
        let running = self.flow.guards.running;
        self.note_innermost(running.map_or(self.guard(), |guard| self.body[guard].parent));
    }

    fn note_innermost(&mut self, guard: Option<GuardId>) {
        if let Some(slot) = self.flow.guards.innermost_record {
            let record = self.record_of(guard);
            self.code.store(slot, 0, record, Access::PLAIN);
        }
    }

    fn record_of(&mut self, guard: Option<GuardId>) -> Value {
        let record = guard.and_then(|guard| self.flow.guards.states[guard].record.expand());
        record.unwrap_or_else(|| self.code.constant(ir::Type::PTR, 0))
    }

    /// The function and its argument, if the landing pad can make the call.
    fn cleanup_parts(&mut self, call: ExprId) -> Option<(Value, Value)> {
        let expr = self.body[call];
        if let ExprKind::Call { callee, arguments } = expr.kind
            && let (Some(function), &[argument]) = (self.named_callee(callee), &self.body[arguments])
            && self.types.signature(self.unit.globals[function].ty).is_some_and(|declared| !declared.microsoft)
            && self.shape(self.body[argument].ty) == Shape::Scalar(ir::Type::PTR)
            && let result = Passing::of_result(self.types, expr.ty)
            && !matches!(result, Passing::Memory)
            && !result.result_types().contains(&ir::Type::F80)
        {
            let symbol = self.module.callee(self.unit, self.names, function);
            return Some((self.code.address(symbol, 0), self.scalar(argument)));
        }
        self.code.location = expr.loc;
        self.error("a cleanup function of this type under '-fexceptions' is not supported");
        None
    }
}
