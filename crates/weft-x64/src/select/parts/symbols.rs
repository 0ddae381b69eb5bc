//! How code reaches a symbol, which depends on what it may be linked into.

use std::ops::Range;

use weft_ir::{Attributes, CodeFlags, Definition, Function, Output, Symbol, Symbols, TlsModel};
use weft_mach::{Anchor, Mem, Operand, Reg, Relocation};

use super::emitter::Emitter;
use crate::table::Op as X;
use crate::table::Width::W64;

/// Offsets that keep a symbol within reach of 32 bits, wherever the linker puts it.
pub const SYMBOL_OFFSETS: Range<i64> = -(1 << 21)..1 << 24;

/// Whether code may name the symbol's address, rather than load it from the global offset table.
pub fn is_within_reach(symbols: &Symbols, symbol: Symbol) -> bool {
    let data = &symbols[symbol];
    match symbols.output {
        _ if matches!(data.definition, Definition::Indirect(_)) || data.has(Attributes::LARGE) => false,
        Output::Executable => true,
        _ if symbols.binds_locally(symbol) => true,
        // The linker copies a library's data into the executable.
        Output::PositionIndependentExecutable => !data.has(Attributes::FUNCTION) && !data.may_be_null(),
        Output::SharedLibrary => false,
    }
}

/// A register with the symbol's address. Only one that is within reach can have an offset.
pub fn address_register(symbols: &Symbols, code: &mut Emitter, symbol: Symbol, offset: i32) -> Reg {
    if symbols[symbol].has(Attributes::LARGE) {
        return large_address(code, symbol);
    }

    let (op, relocation) = match symbols.output {
        _ if !is_within_reach(symbols, symbol) => (X::Mov, Relocation::Got),
        Output::Executable if offset >= 0 => (X::MovAddress, Relocation::Absolute),
        _ => (X::Lea, Relocation::Relative),
    };
    code.floating(op.into(), Mem::at(Anchor::Symbol(symbol, relocation), offset).into())
}

/// Takes two steps, since gold, lld and mold turn a direct load of the table's entry into an address of 32 bits, however
/// far away the variable is.
fn large_address(code: &mut Emitter, symbol: Symbol) -> Reg {
    let entry = code.floating(X::Lea.into(), Mem::at(Anchor::Symbol(symbol, Relocation::Got), 0).into());
    code.compute(X::Mov, W64, &[Mem::based(entry, 0).into()])
}

/// The operand of a call that `caller` makes to the symbol.
pub fn callee(symbols: &Symbols, caller: &Function, symbol: Symbol) -> Operand {
    let data = &symbols[symbol];
    if symbols.binds_locally(symbol) && !matches!(data.definition, Definition::Indirect(_)) {
        Operand::Symbol(symbol, Relocation::Relative)
    } else if !caller.code_options.has(CodeFlags::NO_PLT) && !data.has(Attributes::NO_PLT) {
        Operand::Symbol(symbol, Relocation::Plt)
    } else {
        Mem::at(Anchor::Symbol(symbol, Relocation::Got), 0).into()
    }
}

/// The cheapest model that is right for a thread-local variable.
pub fn tls_model(symbols: &Symbols, symbol: Symbol) -> TlsModel {
    let declared = symbols[symbol].thread_local.unwrap_or(TlsModel::GlobalDynamic);
    match symbols.output {
        Output::SharedLibrary => declared,
        _ if declared == TlsModel::LocalExec || symbols.binds_locally(symbol) => TlsModel::LocalExec,
        _ => TlsModel::InitialExec,
    }
}
