//! The addresses of thread-local variables.

use weft_ir::{CodeFlags, Symbol, TlsModel, Value};
use weft_mach::{Anchor, Mem, Operand, Relocation};

use super::parts::context::Context;
use super::parts::symbols::tls_model;
use super::x87::program::Step;
use crate::abi::SYSTEM_V;
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::GENERAL;

pub fn address(cx: &mut Context<'_>, value: Value) {
    let symbol = Symbol::from_u32(cx.func.aux(value));
    let at = |relocation| Mem::at(Anchor::Symbol(symbol, relocation), 0);
    let model = tls_model(cx.symbols, symbol);
    let is_dynamic = matches!(model, TlsModel::GlobalDynamic | TlsModel::LocalDynamic);
    if is_dynamic && cx.func.code_options.has(CodeFlags::TLS_DESCRIPTORS) {
        return through_descriptor(cx, value, at(Relocation::TlsDescriptor));
    }
    if is_dynamic {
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

/// The descriptor's function is meant to keep every register. Before version 2.40, glibc's keeps only the general ones
/// when it has to allocate the variable.
fn through_descriptor(cx: &mut Context<'_>, value: Value, descriptor: Mem) {
    let clobbers = Operand::Clobbers(SYSTEM_V.caller_saved() - GENERAL);
    cx.x87_step(Step::Empty);
    let offset = cx.code.compute(X::TlsDescriptorCall, W64, &[descriptor.into(), clobbers]);
    cx.define(value, X::Add, &[offset.into(), Mem::at(Anchor::Thread, 0).into()]);
}
