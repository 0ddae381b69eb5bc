//! `__builtin_setjmp` and `__builtin_longjmp`, and what any call that returns twice asks of lowering.
//!
//! The buffer is GCC's: the frame pointer, the address at which to go on, the shadow stack pointer under
//! `-fcf-protection`, and the stack pointer. A jump restores these and no other register, and passes no value. To the
//! IR both builtins are calls, of two routines that the unit gets as assembly.
//!
//! The saving routine has to give 1 the second time. So the buffer leads to a stub, and its first word to two words
//! in the caller's frame, which hold the true frame pointer and return address.

use weft_ir::{self as ir, Access, Attributes, CodeFlags, Op, Position, Signature, Value};

use super::context::Lowerer;
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprKind};
use crate::unit::GlobalFlags;

/// Runs with the buffer in `rdi`, and the two words in `rsi`.
const SAVE: &str = "\
movq (%rsp), %rax
movq %rax, (%rsi)
movq %rbp, 8(%rsi)
movq %rsi, (%rdi)
leaq 1f(%rip), %rax
movq %rax, 8(%rdi)
leaq 8(%rsp), %rax
movq %rax, STACK(%rdi)
xorl %eax, %eax
ret
1: .cfi_undefined rip
endbr64
movq (%rbp), %rcx
movq 8(%rbp), %rbp
movl $1, %eax
jmp *%rcx";

/// Saves the pointer as it will be after the return. Without a shadow stack, `rdsspq` leaves the zero.
const SAVE_SHADOW: &str = "\
xorl %eax, %eax
rdsspq %rax
testq %rax, %rax
jz 1f
addq $8, %rax
1: movq %rax, 16(%rdi)";

const JUMP: &str = "\
movq 8(%rdi), %rax
movq (%rdi), %rbp
movq STACK(%rdi), %rsp
.cfi_undefined rip
jmp *%rax";

/// Pops the shadow stack up to the saved pointer. One `incsspq` takes at most 255 entries.
const POP_SHADOW: &str = "\
xorl %ecx, %ecx
rdsspq %rcx
movq 16(%rdi), %rax
subq %rcx, %rax
jz 2f
shrq $3, %rax
1: movl $255, %ecx
cmpq %rcx, %rax
cmovbq %rax, %rcx
incsspq %rcx
subq %rcx, %rax
jnz 1b
2:";

/// A local function, which is defined once even if a link-time build joins several units that have it.
fn routine(name: &str, body: &str) -> String {
    format!(
        ".ifndef {name}\n.pushsection .text\n.type {name}, @function\n{name}:\n.cfi_startproc\nendbr64\n{body}\n\
         .cfi_endproc\n.size {name}, . - {name}\n.popsection\n.endif"
    )
}

impl Lowerer<'_> {
    pub(super) fn builtin_setjmp(&mut self, buffer: Value) -> Value {
        self.flow.has_builtin_setjmp = true;
        let callee = self.jump_routine("__weft_setjmp", SAVE_SHADOW, SAVE, Attributes::RETURNS_TWICE);
        let words = self.code.slot(16, 8);
        self.code.call(&Signature::returning(ir::Type::I32), callee, &[buffer, words])
    }

    pub(super) fn builtin_longjmp(&mut self, buffer: Value) {
        let callee = self.jump_routine("__weft_longjmp", POP_SHADOW, JUMP, Attributes::NO_RETURN);
        self.code.call(&Signature::default(), callee, &[buffer]);
        self.code.end_with(Op::Unreachable, &[]);
    }

    fn jump_routine(&mut self, name: &str, shadow_part: &str, main_part: &str, attributes: Attributes) -> Value {
        let (name, body) = if self.options.code_options.has(CodeFlags::CF_PROTECTION) {
            (format!("{name}_shadow"), format!("{shadow_part}\n{}", main_part.replace("STACK", "24")))
        } else {
            (name.to_owned(), main_part.replace("STACK", "16"))
        };
        self.module.add_routine(routine(&name, &body));
        self.helper_address(&name, attributes)
    }

    /// Unlike `setjmp`, the builtin promises that all variables keep their latest values. They do so in memory, where
    /// they stay once their addresses have escaped.
    pub(super) fn keep_variables_in_memory(&mut self) {
        let first = self.code.first(self.code.entry()).expect("the entry has a terminator");
        self.code.position = Position::Before(first);
        self.code.location = self.code.func.location(first);
        let sink = self.code.slot(8, 8);
        for address in self.locals.values().filter_map(|address| address.expand()) {
            self.code.store(sink, 0, address, Access { volatile: true, ..Access::PLAIN });
        }
    }

    /// Whether any part of the function calls `setjmp` or its kin.
    pub(super) fn calls_returns_twice(&mut self) -> bool {
        *self.flow.calls_returns_twice.get_or_insert_with(|| {
            let returns_twice = |&id| self.unit.globals[id].flags.contains(GlobalFlags::RETURNS_TWICE);
            let is_builtin = |expr: &Expr| matches!(expr.kind, ExprKind::Builtin { builtin: Builtin::Setjmp, .. });
            self.body.references.iter().any(returns_twice) || self.body.exprs.iter().any(is_builtin)
        })
    }
}
