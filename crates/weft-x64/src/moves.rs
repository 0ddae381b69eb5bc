//! The instructions that copy, exchange, spill and reload a register of each class and size.

use weft_ir::{CodeFlags, CodeOptions};
use weft_mach::{Class, Code, Mem, Opcode, PReg};
use weft_target::Features;
use weft_target::x86_64::features::{AVX512BW, AVX512VL};

use crate::abi::STACK_ALIGN;
use crate::table::Width::{W16, W64};
use crate::table::registers::{LOW_VECTOR, class_of};
use crate::table::{Length, Op, Width};

pub(crate) struct Moves {
    features: Features,
    /// What a slot can count on. One for a wider vector is aligned only if the frame can be realigned.
    slot_align: u32,
}

impl Moves {
    pub fn new(features: Features, options: CodeOptions) -> Moves {
        let slot_align = if options.has(CodeFlags::REALIGN_STACK) { 8 } else { STACK_ALIGN };
        Moves { features, slot_align }
    }

    /// The least that an instruction can move from the upper sixteen vector registers.
    pub fn least_unconfined_bytes(&self) -> u8 {
        if self.features.contains(AVX512VL) { 0 } else { 64 }
    }

    pub fn copy(&self, code: &mut Code, to: PReg, from: PReg, bytes: u8) {
        let opcode = match class_of(to) {
            Class::General => load_opcode(Class::General, bytes),
            Class::Vector => self.on_vectors(Op::Movaps, W64, self.reaching(to, from, bytes)),
            Class::Mask => Op::Kmov.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    pub fn swap(&self, code: &mut Code, first: PReg, second: PReg, bytes: u8) {
        let exclusive_or = match class_of(first) {
            Class::General => return code.push(Op::Swap.into(), &[first.into(), second.into()]),
            Class::Vector if bytes < 64 && are_low(first, second) => self.on_vectors(Op::Xorps, W64, bytes),
            Class::Vector => self.on_vectors(Op::Pxor, W64, self.reaching(first, second, bytes)),
            Class::Mask => Op::Kxor.of(mask_width(self.features, bytes)),
        };
        for (to, from) in [(first, second), (second, first), (first, second)] {
            code.push(exclusive_or, &[to.into(), to.into(), from.into()]);
        }
    }

    /// Clears the whole register, and may change the flags.
    pub fn zero(&self, code: &mut Code, reg: PReg) {
        match class_of(reg) {
            Class::General => code.push(Op::Zero.into(), &[reg.into()]),
            Class::Vector if LOW_VECTOR.contains(reg) => {
                code.push(self.on_vectors(Op::XmmZero, W64, 16), &[reg.into()])
            }
            Class::Vector => code.push(self.on_vectors(Op::Pxor, W64, self.reaching(reg, reg, 16)), &[reg.into(); 3]),
            Class::Mask => code.push(Op::KZero.of(W16), &[reg.into()]),
        }
    }

    pub fn load(&self, code: &mut Code, to: PReg, from: Mem, bytes: u8) {
        let opcode = match class_of(to) {
            Class::General => load_opcode(Class::General, bytes),
            Class::Vector if bytes < 16 => self.on_vectors(Op::FLoad, Width::from_bytes(bytes.into()), bytes),
            Class::Vector if self.is_aligned(bytes) => self.on_vectors(Op::Movaps, W64, bytes),
            Class::Vector => self.on_vectors(Op::LoadUnaligned, W64, bytes),
            Class::Mask => Op::Kmov.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    pub fn store(&self, code: &mut Code, to: Mem, from: PReg, bytes: u8) {
        let opcode = match class_of(from) {
            Class::General => Op::Store.of(Width::from_bytes(bytes.into())),
            Class::Vector if bytes < 16 => self.on_vectors(Op::FStore, Width::from_bytes(bytes.into()), bytes),
            Class::Vector if self.is_aligned(bytes) => self.on_vectors(Op::StoreAligned, W64, bytes),
            Class::Vector => self.on_vectors(Op::StoreUnaligned, W64, bytes),
            Class::Mask => Op::KmovStore.of(mask_width(self.features, bytes)),
        };
        code.push(opcode, &[to.into(), from.into()]);
    }

    /// A row's form for so many bytes of a vector register.
    fn on_vectors(&self, op: Op, width: Width, bytes: u8) -> Opcode {
        op.at(width, Length::for_bytes(bytes.into())).under(self.features).opcode()
    }

    /// How many bytes an instruction on these two vector registers must take, to cover `bytes` and name them both.
    fn reaching(&self, one: PReg, other: PReg, bytes: u8) -> u8 {
        if are_low(one, other) { bytes } else { bytes.max(self.least_unconfined_bytes()) }
    }

    /// Whether the frame surely aligns a spilled vector to its size.
    pub fn is_aligned(&self, bytes: u8) -> bool {
        u32::from(bytes) <= self.slot_align
    }
}

fn are_low(one: PReg, other: PReg) -> bool {
    LOW_VECTOR.contains(one) && LOW_VECTOR.contains(other)
}

/// The width that moves all that a mask of so many bytes can hold.
pub(crate) fn mask_width(features: Features, bytes: u8) -> Width {
    if features.contains(AVX512BW) { Width::from_bytes(bytes.max(4).into()) } else { W16 }
}

/// The instruction that loads a whole register's worth of `bytes`, aligned to their size.
pub(crate) fn load_opcode(class: Class, bytes: u8) -> Opcode {
    match (class, bytes) {
        (Class::General, _) => Op::Mov.of(Width::from_bytes(bytes.max(4).into())),
        (Class::Vector, 16..) => Op::Movaps.at(W64, Length::for_bytes(bytes.into())).opcode(),
        (Class::Vector, _) => Op::FLoad.of(Width::from_bytes(bytes.into())),
        (Class::Mask, _) => Op::Kmov.of(Width::from_bytes(bytes.into())),
    }
}
