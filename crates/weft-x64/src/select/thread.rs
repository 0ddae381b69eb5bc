//! The addresses of thread-local variables.

use weft_ir::{Symbol, TlsModel, Value};
use weft_mach::{Anchor, Mem, Operand, Relocation};

use super::parts::context::Context;
use super::parts::symbols::tls_model;
use super::x87::program::Step;
use crate::abi::SYSTEM_V;
use crate::table::Op as X;
use crate::table::Width::W64;

pub fn address(cx: &mut Context<'_>, value: Value) {
    let symbol = Symbol::from_u32(cx.func.aux(value));
    let at = |relocation| Mem::at(Anchor::Symbol(symbol, relocation), 0);
    let model = tls_model(cx.symbols, symbol);
    if matches!(model, TlsModel::GlobalDynamic | TlsModel::LocalDynamic) {
        let finder = Operand::Symbol(cx.runtime.get("__tls_get_addr"), Relocation::Plt);
        let operands = [at(Relocation::TlsGeneralDynamic).into(), finder, Operand::Clobbers(SYSTEM_V.caller_saved())];
        cx.x87_step(Step::Empty);
        return cx.define(value, X::TlsCall, &operands);
    }

    let thread = cx.code.compute(X::Mov, W64, &[Mem::at(Anchor::Thread, 0).into()]);
    if model == TlsModel::LocalExec {
        cx.define(value, X::Lea, &[Mem { base: thread, ..at(Relocation::TlsLocalExec) }.into()]);
    } else {
        cx.define(value, X::Add, &[thread.into(), at(Relocation::TlsInitialExec).into()]);
    }
}
