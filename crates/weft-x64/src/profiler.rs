//! `-pg`: the call with which a function tells the profiler who has called it.
//!
//! The profiler keeps the registers that hold arguments, so its call can come before all else. `mcount` finds the caller
//! by the frame pointer. It gets a frame of its own for that, which leaves the function's code as it is:
//!
//! ```text
//! push rbp
//! mov  rbp, rsp
//! call mcount
//! pop  rbp
//! ```
//!
//! `__fentry__`, which `-mfentry` chooses, needs only the call.

use weft_ir::{Attributes, CodeFlags, Function, Symbol, Symbols};
use weft_mach::{Anchor, Code, Mem, Operand, Relocation, Unwind};

use crate::table::Op;
use crate::table::Width::W64;
use crate::table::registers::{RBP, RSP};

/// The code of `-pg` refers to this name, though no IR does.
pub const PROFILER_NAME: &str = "mcount";

/// The two entries of the profiler, each declared only if some function calls it.
#[derive(Default)]
pub(crate) struct Profiler {
    with_frame: Option<Symbol>,
    without_frame: Option<Symbol>,
}

impl Profiler {
    pub fn declare(symbols: &mut Symbols, functions: &[Function]) -> Profiler {
        let mut profiler = Profiler::default();
        for func in functions.iter().filter(|func| func.code_options.has(CodeFlags::CALLS_PROFILER)) {
            let (entry, name) = if func.code_options.has(CodeFlags::FRAMELESS_PROFILER) {
                (&mut profiler.without_frame, "__fentry__")
            } else {
                (&mut profiler.with_frame, PROFILER_NAME)
            };
            entry.get_or_insert_with(|| symbols.external(name, Attributes::FUNCTION));
        }
        profiler
    }

    /// For the finished code of a function with [`CodeFlags::CALLS_PROFILER`].
    pub fn call_on_entry(&self, code: &mut Code, flags: CodeFlags) {
        let body = std::mem::take(&mut code.insts);
        code.loc = body.first().map_or(code.loc, |first| first.loc);

        if flags.contains(CodeFlags::FRAMELESS_PROFILER) {
            call(code, self.without_frame);
        } else {
            code.push(Op::Push.into(), &[RBP.into()]);
            code.push_unwind(Unwind::Cfa(RSP, 16));
            code.push_unwind(Unwind::Saved(RBP, -16));
            code.push(Op::Mov.of(W64), &[RBP.into(), RSP.into()]);
            call(code, self.with_frame);
            code.push(Op::Pop.into(), &[RBP.into()]);
            code.push_unwind(Unwind::Cfa(RSP, 8));
            code.push_unwind(Unwind::Restored(RBP));
        }
        code.insts.extend(body);
    }
}

/// Through the global offset table, so that no lazy binding comes between.
fn call(code: &mut Code, profiler: Option<Symbol>) {
    let profiler = profiler.expect("the profiler has been declared");
    let callee: Operand = Mem::at(Anchor::Symbol(profiler, Relocation::Got), 0).into();
    code.push(Op::Call.into(), &[callee]);
}
