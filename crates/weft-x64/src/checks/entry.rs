//! The code between the stubs and a handler. It keeps every register, whatever the handler does.
//!
//! Saving the vector registers takes long. So the entry remembers the sites for which the handler has said that it has
//! no more to report, and a fault in a hot loop slows the program only a little.

use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Data, Definition, Function, Linkage, Module, SymbolData, Symbols};
use weft_mach::{Anchor, Block, Code, Finished, Mem, Opcode, Operand, PReg, Relocation, Symbol, Unwind};
use weft_target::x86_64::features::AVX;

use super::ticket;
use crate::table::Width::{W32, W64};
use crate::table::registers::{R12, R13, R14, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};
use crate::table::{Cc, Op, Width};

/// The frame, upward from `rbp`: the sixteen general registers, the ticket's two words, and the return address.
const REGISTER_BYTES: i32 = 16 * 8;
const FRAME_BYTES: i32 = REGISTER_BYTES - ticket::SECOND_WORD;

/// Each muted site is kept, plus one, in the word that its low byte chooses.
const MUTED_BYTES: u64 = 256 * 4;

/// The parts of the state that `xsave` is to save: those of x87, SSE, AVX and AVX-512.
const COMPONENTS: i64 = 0xe7;
/// Room for them, or for what `fxsave` saves.
const STATE_BYTES: i64 = 2688;
const STATE_ALIGN: i64 = 64;
/// The part of that room that `xrstor` requires to have been cleared.
const STATE_HEADER: std::ops::Range<i32> = 512..576;

/// Which vector registers a function may have values in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Vectors {
    Sse,
    Wide,
}

impl Vectors {
    fn of(func: &Function) -> Vectors {
        if func.features.contains(AVX) { Vectors::Wide } else { Vectors::Sse }
    }
}

struct Entry {
    symbol: Symbol,
    handler: Symbol,
    vectors: Vectors,
    muted: Symbol,
}

/// Those of one module.
#[derive(Default)]
pub struct Entries {
    /// Sorted by handler.
    list: Vec<Entry>,
}

impl Entries {
    pub fn declare(module: &mut Module) -> Entries {
        let symbols = &mut module.symbols;
        let is_handler = |func: &&Function| symbols[func.symbol].has(Attributes::HANDLES_CHECKS);
        let mut handlers: Vec<Symbol> = module.functions.iter().filter(is_handler).map(|func| func.symbol).collect();
        if handlers.is_empty() {
            return Entries::default();
        }
        handlers.sort_unstable();

        let mut kinds = vec![Vectors::Sse, Vectors::Wide];
        kinds.retain(|&kind| module.functions.iter().any(|func| Vectors::of(func) == kind));
        let mut list = Vec::new();
        for handler in handlers {
            let zeros = Definition::Data(Box::new(Data { size: MUTED_BYTES, ..Data::default() }));
            let muted = declare_beside(symbols, handler, "muted", Attributes::empty(), zeros);
            symbols[muted].align = 4;
            for &vectors in &kinds {
                let suffix = if vectors == Vectors::Wide { "wide_entry" } else { "entry" };
                let attributes = Attributes::FUNCTION | Attributes::COLD;
                let symbol = declare_beside(symbols, handler, suffix, attributes, Definition::Function);
                list.push(Entry { symbol, handler, vectors, muted });
            }
        }
        Entries { list }
    }

    /// What the stubs of `func` call to reach the handler.
    pub fn find(&self, handler: Symbol, func: &Function) -> Symbol {
        let first = self.list.partition_point(|entry| entry.handler < handler);
        let entry = self.list[first..].iter().find(|entry| entry.vectors == Vectors::of(func));
        entry.filter(|entry| entry.handler == handler).expect("each handler has its entries").symbol
    }

    pub fn code(&self) -> impl Iterator<Item = (Symbol, Finished)> + '_ {
        self.list.iter().map(|entry| (entry.symbol, Writer::default().write(entry)))
    }
}

fn declare_beside(
    symbols: &mut Symbols,
    handler: Symbol,
    suffix: &str,
    attributes: Attributes,
    definition: Definition,
) -> Symbol {
    let name = format!("{}.{suffix}", symbols[handler].name);
    symbols.add(SymbolData { linkage: Linkage::Internal, definition, ..SymbolData::new(name, attributes) })
}

fn at(base: PReg, displacement: i32) -> Operand {
    Mem::based(base.into(), displacement).into()
}

fn element(base: PReg, index: PReg, scale: u8) -> Operand {
    Mem { index: index.into(), scale, ..Mem::based(base.into(), 0) }.into()
}

#[derive(Default)]
struct Writer {
    code: Code,
    block_count: usize,
}

impl Writer {
    fn write(mut self, entry: &Entry) -> Finished {
        let start = self.new_block();
        let done = self.new_block();
        self.label(start);
        self.save_general_registers();
        self.read_ticket();
        self.leave_if_muted(entry.muted, done);
        self.fetch_values();

        self.save_vectors(entry.vectors);
        self.set(Op::Mov, W64, RDX, R14.into());
        self.code.push(Op::Call.into(), &[Operand::Symbol(entry.handler, Relocation::Relative)]);
        self.mute_if_asked();
        self.transfer_state(entry.vectors, Op::Fxrstor, Op::Xrstor);
        self.set(Op::Mov, W64, RSP, RBP.into());

        self.label(done);
        self.restore_general_registers();
        Finished { code: self.code, block_count: self.block_count, ..Finished::default() }
    }

    fn new_block(&mut self) -> Block {
        self.block_count += 1;
        Block::new(self.block_count - 1)
    }

    fn label(&mut self, block: Block) {
        self.code.push(Opcode::LABEL, &[Operand::Block(block)]);
    }

    fn branch(&mut self, cc: Cc, to: Block) {
        self.code.push(Op::Jcc.into(), &[Operand::Block(to), cc.into()]);
    }

    fn set(&mut self, op: Op, width: Width, to: PReg, source: Operand) {
        self.code.push(op.of(width), &[to.into(), source]);
    }

    fn update(&mut self, op: Op, width: Width, reg: PReg, number: i64) {
        self.code.push(op.of(width), &[reg.into(), reg.into(), Operand::Imm(number)]);
    }

    /// As an array, in the order of their numbers.
    fn save_general_registers(&mut self) {
        let mut depth = -ticket::SECOND_WORD;
        self.set(Op::Lea, W64, RSP, at(RSP, 8 - depth));
        self.code.push_unwind(Unwind::Cfa(RSP, depth));
        for reg in (0..16).rev().map(PReg) {
            depth += 8;
            self.code.push(Op::Push.into(), &[reg.into()]);
            self.code.push_unwind(Unwind::Cfa(RSP, depth));
            if reg != RSP {
                self.code.push_unwind(Unwind::Saved(reg, -depth));
            }
        }
        self.set(Op::Mov, W64, RBP, RSP.into());
        self.code.push_unwind(Unwind::Cfa(RBP, depth));
    }

    fn restore_general_registers(&mut self) {
        let mut depth = FRAME_BYTES;
        self.code.push_unwind(Unwind::Cfa(RSP, depth));
        for reg in (0..16).map(PReg) {
            depth -= 8;
            // The next register will overwrite what was in the stack pointer's place.
            let destination = if reg == RSP { RBP } else { reg };
            self.code.push(Op::Pop.into(), &[destination.into()]);
            self.code.push_unwind(Unwind::Cfa(RSP, depth));
        }
        self.set(Op::Lea, W64, RSP, at(RSP, depth - 8));
        self.code.push_unwind(Unwind::Cfa(RSP, 8));
        self.code.push(Op::Ret.into(), &[]);
    }

    /// Puts the ticket in `ebx` and the site in `edi`.
    fn read_ticket(&mut self) {
        self.set(Op::Mov, W64, RAX, at(RBP, FRAME_BYTES - 8));
        self.set(Op::Mov, W32, RBX, at(RAX, ticket::OFFSET));
        self.set(Op::Mov, W32, RDI, RBX.into());
        self.update(Op::Shr, W32, RDI, ticket::SITE_SHIFT);
    }

    /// Points `r12` at the site's word among the muted, and puts in `r13d` what would stand there.
    fn leave_if_muted(&mut self, muted: Symbol, done: Block) {
        self.set(Op::Lea, W64, R12, Mem::at(Anchor::Symbol(muted, Relocation::Relative), 0).into());
        self.set(Op::Movzx8, W32, RAX, RDI.into());
        self.set(Op::Lea, W64, R12, element(R12, RAX, 4));
        self.set(Op::Lea, W32, R13, at(RDI, 1));
        self.set(Op::Cmp, W32, R13, at(R12, 0));
        self.branch(Cc::E, done);
    }

    /// Puts the first in `rsi` and the second in `r14`.
    fn fetch_values(&mut self) {
        self.set(Op::Mov, W64, RAX, at(RBP, FRAME_BYTES + ticket::FIRST_WORD));
        self.code.push(Op::Store.of(W64), &[at(RBP, 8 * i32::from(ticket::IN_FIRST_WORD)), RAX.into()]);
        self.set(Op::Mov, W32, RAX, RBX.into());
        self.update(Op::Shr, W32, RAX, ticket::FIRST_SHIFT);
        self.update(Op::And, W32, RAX, ticket::FIRST_MASK);
        self.set(Op::Mov, W64, RSI, element(RBP, RAX, 8));

        let fetched = self.new_block();
        self.set(Op::Movzx8, W32, RCX, RBX.into());
        self.set(Op::Lea, W64, R14, at(RCX, -ticket::CONSTANT_BIAS as i32));
        self.set(Op::Cmp, W32, RCX, Operand::Imm(ticket::LEAST_CONSTANT.into()));
        self.branch(Cc::Ae, fetched);
        self.set(Op::Mov, W64, R14, element(RBP, RCX, 8));
        self.label(fetched);
    }

    fn save_vectors(&mut self, vectors: Vectors) {
        self.update(Op::Sub, W64, RSP, STATE_BYTES);
        self.update(Op::And, W64, RSP, -STATE_ALIGN);
        if vectors == Vectors::Wide {
            for offset in STATE_HEADER.step_by(8) {
                self.code.push(Op::Store.of(W64), &[at(RSP, offset), Operand::Imm(0)]);
            }
        }
        self.transfer_state(vectors, Op::Fxsave, Op::Xsave);
        // The handler expects the x87 stack to be empty.
        self.code.push(Op::Emms.into(), &[]);
    }

    fn transfer_state(&mut self, vectors: Vectors, for_sse: Op, for_wide: Op) {
        if vectors == Vectors::Sse {
            return self.code.push(for_sse.of(W64), &[at(RSP, 0)]);
        }
        self.set(Op::Mov, W32, RAX, Operand::Imm(COMPONENTS));
        self.set(Op::Mov, W32, RDX, Operand::Imm(0));
        self.code.push(for_wide.of(W64), &[at(RSP, 0), RAX.into(), RDX.into()]);
    }

    fn mute_if_asked(&mut self) {
        let onward = self.new_block();
        self.set(Op::Test, W32, RAX, RAX.into());
        self.branch(Cc::E, onward);
        self.code.push(Op::Store.of(W32), &[at(R12, 0), R13.into()]);
        self.label(onward);
    }
}
