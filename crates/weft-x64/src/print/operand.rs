//! Registers, addresses and symbols as text.

use weft_ir::Symbols;
use weft_mach::{Anchor, Block, Finished, Mem, Reg, Relocation, Symbol, Text};

use super::intel::INTEL_SYNTAX;
use crate::table::registers;

pub(super) struct Printer<'a> {
    pub text: Text,
    pub references: Vec<Symbol>,
    pub symbol: Symbol,
    pub function: &'a Finished,
    pub symbols: &'a Symbols,
    pub is_intel: bool,
}

pub(super) fn register_name(reg: Reg, bytes: u8) -> &'static str {
    registers::name(reg.as_physical().expect("registers are physical when they are printed"), bytes)
}

impl Printer<'_> {
    /// Puts what marks the next word in AT&T's syntax, such as the `%` of a register.
    pub fn sigil(&mut self, sigil: &str) -> &mut Text {
        self.text.put(if self.is_intel { "" } else { sigil })
    }

    pub fn register(&mut self, reg: Reg, bytes: u8) {
        self.sigil("%").put(register_name(reg, bytes));
    }

    /// An address as an immediate.
    pub fn address_constant(&mut self, mem: Mem) {
        self.text.put(if self.is_intel { "OFFSET FLAT:" } else { "$" });
        self.displacement(mem);
    }

    pub fn block(&mut self, block: Block) {
        self.text.block(self.symbol, block);
    }

    pub fn name(&mut self, symbol: Symbol) -> &mut Text {
        self.references.push(symbol);
        if self.is_intel && (INTEL_SYNTAX.is_reserved)(&self.symbols[symbol].name) {
            self.text.stand_in(symbol)
        } else {
            self.text.symbol(self.symbols, symbol)
        }
    }

    /// The target of a call or a jump.
    pub fn callee(&mut self, symbol: Symbol, relocation: Relocation) {
        match relocation {
            Relocation::Got if self.is_intel => {
                self.text.put("QWORD PTR ");
                self.name(symbol).put("@GOTPCREL[rip]")
            }
            Relocation::Got => {
                self.text.put("*");
                self.name(symbol).put("@GOTPCREL(%rip)")
            }
            Relocation::Plt => self.name(symbol).put("@PLT"),
            _ => self.name(symbol),
        };
    }

    /// The part of an address before its registers. Says whether it is relative to the program counter.
    pub fn displacement(&mut self, mem: Mem) -> bool {
        let has_registers = !mem.base.is_none() || !mem.index.is_none();
        let is_relative = match mem.anchor {
            Anchor::None | Anchor::Thread | Anchor::Segment => {
                if mem.displacement != 0 || mem.base.is_none() {
                    self.text.number(mem.displacement);
                }
                return false;
            }
            Anchor::Constant(constant) => {
                self.text.constant(self.function.constants[constant]);
                !has_registers
            }
            Anchor::Table(table) => {
                self.text.table(self.symbol, table);
                !has_registers
            }
            Anchor::ThreadSymbol(symbol) => {
                self.name(symbol).put("@tpoff");
                false
            }
            Anchor::Symbol(symbol, relocation) => {
                self.name(symbol).put(match relocation {
                    Relocation::Relative | Relocation::Absolute => "",
                    Relocation::Got => "@GOTPCREL",
                    Relocation::Plt => "@PLT",
                    Relocation::TlsLocalExec => "@tpoff",
                    Relocation::TlsInitialExec => "@gottpoff",
                    Relocation::TlsGeneralDynamic => "@tlsgd",
                    Relocation::TlsDescriptor => "@tlsdesc",
                });
                !matches!(relocation, Relocation::Absolute | Relocation::TlsLocalExec)
            }
            Anchor::Slot(_) | Anchor::Incoming | Anchor::AboveOutgoing => panic!("{mem:?} was never laid out"),
        };
        self.text.addend(mem.displacement.into());
        is_relative
    }

    pub fn tls_descriptor_call(&mut self, variable: Mem) {
        let Anchor::Symbol(symbol, _) = variable.anchor else { panic!("{variable:?} is not a symbol") };
        self.text.put(if self.is_intel { "\tlea\trax, " } else { "\tleaq\t" });
        self.address(variable);
        self.text.put(if self.is_intel { "\n\tcall\t[QWORD PTR [rax+" } else { ", %rax\n\tcall\t*" });
        let ending = if self.is_intel { "@tlscall]]\n" } else { "@tlscall(%rax)\n" };
        self.name(symbol).put(ending);
    }

    pub fn address(&mut self, mem: Mem) {
        self.indexed_address(mem, 8);
    }

    /// The same, where the index is a register of this size.
    pub fn indexed_address(&mut self, mem: Mem, index_bytes: u8) {
        if self.is_intel {
            return self.intel_address(mem, index_bytes);
        }
        match mem.anchor {
            Anchor::Thread | Anchor::ThreadSymbol(_) => _ = self.text.put("%fs:"),
            Anchor::Segment => _ = self.text.put("%gs:"),
            _ => {}
        }
        if self.displacement(mem) {
            self.text.put("(%rip)");
        } else if !mem.base.is_none() || !mem.index.is_none() {
            self.text.put("(");
            if !mem.base.is_none() {
                self.register(mem.base, 8);
            }
            if !mem.index.is_none() {
                self.text.put(",");
                self.register(mem.index, index_bytes);
                if mem.scale != 1 {
                    self.text.put(",").number(mem.scale);
                }
            }
            self.text.put(")");
        }
    }

    fn intel_address(&mut self, mem: Mem, index_bytes: u8) {
        let has_registers = !mem.base.is_none() || !mem.index.is_none();
        match mem.anchor {
            Anchor::Thread | Anchor::ThreadSymbol(_) => _ = self.text.put("fs:"),
            Anchor::Segment => _ = self.text.put("gs:"),
            // A bare number would be an immediate.
            Anchor::None if !has_registers => {
                self.text.put("[").number(mem.displacement).put("]");
                return;
            }
            _ => {}
        }

        if self.displacement(mem) {
            self.text.put("[rip]");
        } else if has_registers {
            self.text.put("[");
            if !mem.base.is_none() {
                self.register(mem.base, 8);
            }
            if !mem.index.is_none() {
                self.text.put(if mem.base.is_none() { "" } else { "+" });
                self.register(mem.index, index_bytes);
                if mem.scale != 1 || mem.base.is_none() {
                    self.text.put("*").number(mem.scale);
                }
            }
            self.text.put("]");
        }
    }
}
