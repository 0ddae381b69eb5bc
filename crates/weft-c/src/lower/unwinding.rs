//! Running `cleanup` functions when an exception or a thread's cancellation passes through, under `-fexceptions`.
//!
//! The IR has no edges for exceptions, and needs none here, since a cleanup is only a function and an address. Each
//! gets a *record* of those in the frame, which leads to the record of the one around it. Before each call a slot is
//! pointed at the innermost. One `asm` at the entry holds the function's only landing pad, which runs down that list,
//! and the table by which libgcc's personality routine finds it.
//!
//! Cost: three stores for each cleanup, one for each call and label, and a frame pointer. The function is not inlined.

use smallvec::SmallVec;
use weft_ir::{self as ir, Access, InlineAsm, Instruction, Op, Value};
use weft_target::Passing;

use super::context::Lowerer;
use super::passing::{Classifier, Naming};
use crate::tree::{ExprId, ExprKind, GuardAction, GuardId};

/// The fields of a record.
const OUTER: i32 = 0;
const FUNCTION: i32 = 8;
/// One or two words: the address of a result in memory comes before the argument.
const ARGUMENTS: [i32; 2] = [16, 24];
const RECORD_BYTES: u64 = 32;

/// `%0` is the slot with the innermost record, and `%1` the function. The table's two rows cover all of the function
/// but the pad, so that unwinding goes on from there.
///
/// The call suits any cleanup function. The arguments are in the registers of both conventions, four words are spare
/// for `ms_abi`, `al` tells a variadic one of no vectors, and `emms` drops a result on the x87 stack.
const LANDING_PAD: &str = "\
jmp .Lpast%=
.Lpad%=:
endbr64
movq %%rax, %%r12
movq %0, %%rbx
subq $32, %%rsp
jmp .Ltest%=
.Lrun%=:
movq 16(%%rbx), %%rdi
movq 24(%%rbx), %%rsi
movq %%rdi, %%rcx
movq %%rsi, %%rdx
xorl %%eax, %%eax
call *8(%%rbx)
emms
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
            operands: vec![input("m", true), input("X", false), input("r", false)],
            clobbers: ["rbx", "r12", "memory"].map(String::from).into(),
            ..InlineAsm::default()
        };
        let function = self.code.address(symbol, 0);
        // Asking for this gives the function a frame pointer, and so an aligned stack that the pad may move.
        let frame = self.code.emit(Instruction::new(Op::FrameAddress, ir::Type::PTR), &[]);
        self.emit_asm(asm, &[slot, function, frame]);
        // A jump may enter these scopes without passing their guards.
        for guard in self.body.guards.keys() {
            if self.flow.guards.states[guard].holds_label {
                self.fill_record(guard);
            }
        }
    }

    /// Where a guard begins.
    pub(super) fn record_guard(&mut self, guard: GuardId) {
        if self.flow.guards.innermost_record.is_some() {
            self.fill_record(guard);
            self.note_innermost(Some(guard));
        }
    }

    fn fill_record(&mut self, guard: GuardId) {
        let outer = self.record_of(self.body[guard].parent);
        let GuardAction::Cleanup(call) = self.body[guard].action else {
            self.flow.guards.states[guard].record = outer.into();
            return;
        };
        let record = self.flow.guards.states[guard].record.expand().unwrap_or_else(|| self.code.slot(RECORD_BYTES, 8));
        self.flow.guards.states[guard].record = record.into();
        self.code.store(record, OUTER, outer, Access::PLAIN);
        let Some((function, arguments)) = self.cleanup_parts(call) else {
            self.code.location = self.body[call].loc;
            return self.error("a builtin as a cleanup function under '-fexceptions' is not supported");
        };
        self.code.store(record, FUNCTION, function, Access::PLAIN);
        for (offset, argument) in ARGUMENTS.into_iter().zip(arguments) {
            self.code.store(record, offset, argument, Access::PLAIN);
        }
    }

    /// Before each call and at each label, since jumps and `longjmp` enter and leave scopes unseen.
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

    /// The function and the words that it is passed, unless the call has become something else.
    fn cleanup_parts(&mut self, call: ExprId) -> Option<(Value, SmallVec<[Value; 2]>)> {
        let expr = self.body[call];
        let ExprKind::Call { callee, arguments } = expr.kind else { return None };
        let function = self.named_callee(callee)?;
        let declared = self.types.signature(self.unit.globals[function].ty)?;
        let mut classifier = Classifier::new(self.types, declared.convention, 0);
        let mut words = SmallVec::new();
        if classifier.result(expr.ty) == Passing::ByReference {
            words.push(self.temporary(expr.ty).base);
        }
        for &argument in &self.body[arguments] {
            let ty = self.body[argument].ty;
            let value = self.value(argument);
            match classifier.argument(ty, Naming::Named) {
                Passing::Word(passed) => words.push(self.widen_to_word(value.scalar(), ty, passed)),
                Passing::Pieces(pieces) => words.extend(self.split_into_pieces(value, ty, &pieces)),
                Passing::OnStack | Passing::ByReference => return None,
            }
        }
        let symbol = self.module.callee(self.unit, self.names, function);
        Some((self.code.address(symbol, 0), words))
    }
}
