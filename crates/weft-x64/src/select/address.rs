//! Addresses: how much of a pointer's arithmetic one operand can do, and how symbols are reached.

use weft_ir::{Attributes, Definition, Op, Output, Symbol, TlsModel, Type, Value};
use weft_mach::{Anchor, Mem, Operand, Reg, Relocation};

use super::context::Selector;
use super::facts::Marks;
use super::x87::Step;
use crate::abi::SYSTEM_V;
use crate::table::Op as X;
use crate::table::Width::W64;

/// How many constant additions in a row an address absorbs.
const OFFSETS_ABSORBED: usize = 4;
/// An indexed address is repeated at up to this many uses.
const MOST_INDEXED_USES: u8 = 4;
/// Offsets that keep a symbol within reach of 32 bits, wherever the linker puts it.
const SYMBOL_OFFSETS: std::ops::Range<i64> = -(1 << 21)..1 << 24;
/// Displacements that leave room to add a place in the frame, or the offset of a piece.
const DISPLACEMENTS: std::ops::Range<i64> = -(1 << 29)..1 << 29;

/// A pointer taken apart: `base + index * scale + displacement`.
#[derive(Clone, Copy)]
struct Parts {
    base: Value,
    index: Option<Value>,
    displacement: i64,
}

/// An integer as `value * factor + addend`.
#[derive(Clone, Copy)]
pub(super) struct Scaled {
    pub value: Value,
    pub factor: i64,
    pub addend: i64,
}

impl Selector<'_> {
    /// Where a load reads or a store writes.
    #[inline]
    pub(super) fn place_of(&mut self, access: Value) -> Mem {
        self.address(self.func.operand(access, 0), self.func.offset(access).into())
    }

    /// An operand for the memory at `pointer + offset`.
    pub(super) fn address(&mut self, pointer: Value, offset: i64) -> Mem {
        let parts = self.take_apart(Parts { base: pointer, index: None, displacement: offset });
        if self.func.op(parts.base) == Op::ThreadAddress
            && let symbol = Symbol::from_u32(self.func.aux(parts.base))
            && self.tls_model(symbol) == TlsModel::LocalExec
            && parts.index.is_none()
            && SYMBOL_OFFSETS.contains(&parts.displacement)
        {
            return Mem::at(Anchor::ThreadSymbol(symbol), parts.displacement as i32);
        }
        self.assemble(parts)
    }

    /// Absorbs the additions that make up the base, as far as they then need not be done at all.
    #[inline]
    fn take_apart(&self, mut parts: Parts) -> Parts {
        for _ in 0..=OFFSETS_ABSORBED {
            let fact = self.facts[parts.base];
            if self.func.op(parts.base) != Op::PtrAdd || fact.marks.contains(Marks::USED_AS_DATA) {
                break;
            }
            let (base, offset) = self.func.operand_pair(parts.base);
            if let Some(offset) = self.immediate(offset) {
                if !DISPLACEMENTS.contains(&(parts.displacement + offset)) {
                    break;
                }
                parts.displacement += offset;
            } else {
                // Two registers stay occupied where one could do, unless the base has one anyway.
                let is_near = !fact.marks.contains(Marks::USED_IN_OTHER_BLOCK)
                    || self.facts[base].uses > 1 && self.is_cheap_here(parts.base);
                let is_near = is_near && fact.uses <= MOST_INDEXED_USES;
                let has_free_base = self.func.op(base) == Op::SlotAddress;
                if parts.index.is_some() || !(is_near || has_free_base || self.is_absorbable(parts.base)) {
                    break;
                }
                parts.index = Some(offset);
            }
            parts.base = base;
        }
        parts
    }

    fn assemble(&mut self, parts: Parts) -> Mem {
        let Parts { base, index, mut displacement } = parts;
        let mut scaled_index = (Reg::NONE, 1);
        if let Some(index) = index {
            let scaled = self.scaled(index, true);
            scaled_index = self.index_register(scaled);
            displacement += scaled.addend;
        }
        let mem = self.base_address(base, displacement, index.is_some());
        if index.is_none() {
            return mem;
        }
        let mem = if mem.index.is_none() { mem } else { Mem::based(self.compute(X::Lea, W64, &[mem.into()]), 0) };
        Mem { index: scaled_index.0, scale: scaled_index.1, ..mem }
    }

    /// Finds a multiplication that an address can do, and constants around it. One that has other uses counts if
    /// `is_shared` allows it.
    pub(super) fn scaled(&self, index: Value, is_shared: bool) -> Scaled {
        let without_addend = |value: Value| {
            let (sum, addend) = self.absorb(value, Op::Add)?;
            Some((sum, self.immediate(addend).filter(|addend| addend.abs() < 1 << 20)?))
        };
        let (product, outer) = without_addend(index).unwrap_or((index, 0));
        let factor = match self.func.op(product) {
            Op::Shl => self
                .number(self.func.operand(product, 1))
                .filter(|count| (1..=3).contains(count))
                .map(|count| 1 << count),
            Op::Mul => self.number(self.func.operand(product, 1)),
            _ => None,
        };
        let is_single = self.is_absorbable(product);
        let fits = |factor: &i64| matches!(factor, 2 | 4 | 8) && (is_single || is_shared);
        let Some(factor) = factor.filter(fits) else { return Scaled { value: product, factor: 1, addend: outer } };
        let value = self.func.operand(product, 0);
        let (value, inner) = without_addend(value).filter(|_| is_single).unwrap_or((value, 0));
        Scaled { value, factor, addend: outer + inner * factor }
    }

    /// The register and the scale, without the addend.
    pub(super) fn index_register(&mut self, scaled: Scaled) -> (Reg, u8) {
        (self.reg(scaled.value), scaled.factor as u8)
    }

    fn base_address(&mut self, base: Value, displacement: i64, needs_index: bool) -> Mem {
        let func = self.func;
        match func.op(base) {
            Op::SlotAddress if let Some((slot, offset)) = func.as_slot_address(base) => {
                let place = self.slot_address(slot);
                self.displaced(place, offset.wrapping_add(displacement))
            }
            Op::Address if let Some((symbol, offset)) = func.as_address(base) => {
                self.symbol_address(symbol, offset.wrapping_add(displacement), needs_index)
            }
            _ if self.facts[base].marks.contains(Marks::INCOMING_COPY) => {
                self.displaced(Mem::at(Anchor::Incoming, self.incoming_copies[&base]), displacement)
            }
            _ => {
                let base = self.reg(base);
                self.displaced(Mem::based(base, 0), displacement)
            }
        }
    }

    /// Adds to an address that has no index. A displacement that is too large becomes one.
    #[inline]
    fn displaced(&mut self, mem: Mem, displacement: i64) -> Mem {
        if DISPLACEMENTS.contains(&displacement) {
            Mem { displacement: mem.displacement + displacement as i32, ..mem }
        } else {
            Mem { index: self.integer(displacement), ..mem }
        }
    }

    /// Whether code may name the symbol's address, rather than load it from the global offset table.
    pub(super) fn is_within_reach(&self, symbol: Symbol) -> bool {
        let data = &self.symbols[symbol];
        match self.symbols.output {
            _ if matches!(data.definition, Definition::Indirect(_)) => false,
            Output::Executable => true,
            _ if self.symbols.binds_locally(symbol) => true,
            // The linker copies a library's data into the executable.
            Output::PositionIndependentExecutable => !data.has(Attributes::FUNCTION) && !data.may_be_null(),
            Output::SharedLibrary => false,
        }
    }

    fn symbol_address(&mut self, symbol: Symbol, offset: i64, needs_index: bool) -> Mem {
        let is_absolute = self.symbols.output == Output::Executable;
        if self.is_within_reach(symbol) && SYMBOL_OFFSETS.contains(&offset) && (is_absolute || !needs_index) {
            let relocation = if needs_index { Relocation::Absolute } else { Relocation::Relative };
            return Mem::at(Anchor::Symbol(symbol, relocation), offset as i32);
        }
        let base = self.symbol_register(symbol, 0);
        self.displaced(Mem::based(base, 0), offset)
    }

    fn symbol_register(&mut self, symbol: Symbol, offset: i32) -> Reg {
        let (op, relocation) = match self.symbols.output {
            _ if !self.is_within_reach(symbol) => (X::Mov, Relocation::Got),
            Output::Executable if offset >= 0 => (X::MovAddress, Relocation::Absolute),
            _ => (X::Lea, Relocation::Relative),
        };
        self.floating(op.into(), Mem::at(Anchor::Symbol(symbol, relocation), offset).into())
    }

    /// The address of a symbol or a slot in a register.
    pub(super) fn constant_address(&mut self, value: Value) -> Reg {
        let mem = self.base_address(value, 0, false);
        let reg = match mem.anchor {
            Anchor::Symbol(symbol, _) => self.symbol_register(symbol, mem.displacement),
            Anchor::Slot(_) if mem.index.is_none() => self.floating(X::Lea.into(), mem.into()),
            _ => return self.address_register(mem),
        };
        self.facts[value].reg = reg;
        reg
    }

    /// The address itself in a register.
    pub(super) fn address_register(&mut self, mem: Mem) -> Reg {
        if mem == Mem::based(mem.base, 0) && mem.base.is_virtual() {
            mem.base
        } else {
            self.compute(X::Lea, W64, &[mem.into()])
        }
    }

    pub(super) fn select_pointer_sum(&mut self, value: Value) {
        let (base, offset) = self.func.operand_pair(value);
        let parts = self.take_apart(match self.immediate(offset) {
            Some(displacement) => Parts { base, index: None, displacement },
            None => Parts { base, index: Some(offset), displacement: 0 },
        });
        if parts.base == base && parts.index.is_some() && self.func.op(base) != Op::SlotAddress {
            if let Some((zero, subtrahend)) = self.absorb(offset, Op::Sub)
                && self.number(zero) == Some(0)
            {
                let operands = [self.reg(base).into(), self.any_operand(subtrahend, W64)];
                return self.define(value, X::Sub.of(W64), &operands);
            }
            let scaled = self.scaled(offset, false);
            if scaled.value == offset && self.scaled(offset, true).value == offset {
                let base_is_last = self.absorbable_load(base, W64).is_some();
                let (left, right) = if base_is_last { (offset, base) } else { (base, offset) };
                let operands = [self.reg(left).into(), self.reg_or_memory(right, W64)];
                return self.define(value, X::Add.of(W64), &operands);
            } else if scaled.factor > 1 && !self.func.is_constant(base) {
                return self.define_sum(value, base, scaled);
            }
        }
        match self.assemble(parts) {
            mem if mem.anchor == Anchor::None && mem.index.is_none() => {
                self.define(value, X::Add.of(W64), &[mem.base.into(), Operand::Imm(mem.displacement.into())]);
            }
            mem => self.define(value, X::Lea, &[mem.into()]),
        }
    }

    fn tls_model(&self, symbol: Symbol) -> TlsModel {
        let declared = self.symbols[symbol].thread_local.unwrap_or(TlsModel::GlobalDynamic);
        match self.symbols.output {
            Output::SharedLibrary => declared,
            _ if declared == TlsModel::LocalExec || self.symbols.binds_locally(symbol) => TlsModel::LocalExec,
            _ => TlsModel::InitialExec,
        }
    }

    pub(super) fn select_thread_address(&mut self, value: Value) {
        let symbol = Symbol::from_u32(self.func.aux(value));
        let at = |relocation| Mem::at(Anchor::Symbol(symbol, relocation), 0);
        let model = self.tls_model(symbol);
        if matches!(model, TlsModel::GlobalDynamic | TlsModel::LocalDynamic) {
            let finder = Operand::Symbol(self.runtime.get("__tls_get_addr"), Relocation::Plt);
            let operands =
                [at(Relocation::TlsGeneralDynamic).into(), finder, Operand::Clobbers(SYSTEM_V.caller_saved())];
            self.x87_step(Step::Empty);
            return self.define(value, X::TlsCall, &operands);
        }
        let thread = self.temporary(Type::PTR);
        self.emit_to(X::Mov, thread, &[Mem::at(Anchor::Thread, 0).into()]);
        if model == TlsModel::LocalExec {
            self.define(value, X::Lea, &[Mem { base: thread, ..at(Relocation::TlsLocalExec) }.into()]);
        } else {
            self.define(value, X::Add, &[thread.into(), at(Relocation::TlsInitialExec).into()]);
        }
    }
}
