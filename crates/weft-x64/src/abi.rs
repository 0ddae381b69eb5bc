//! The System V calling convention, for scalars and for copies on the stack.

use weft_ir::{ByValue, Signature, Type};
use weft_mach::{PReg, RegSet};

use crate::table::registers::*;

pub(crate) const GENERAL_ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub(crate) const VECTOR_ARGUMENTS: u8 = 8;
pub(crate) const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RBP, R12, R13, R14, R15]);
pub(crate) const ALLOCATABLE: RegSet = RegSet(GENERAL.without(RSP).0 | VECTOR.0);
pub(crate) const CALLER_SAVED: RegSet = RegSet(ALLOCATABLE.0 & !CALLEE_SAVED.0);
/// What Microsoft's convention adds to those that the callee saves.
pub(crate) fn also_preserved() -> impl Iterator<Item = (PReg, Type)> {
    [RDI, RSI].map(|reg| (reg, Type::I64)).into_iter().chain((6..16).map(|number| (xmm(number), Type::V128)))
}

pub(crate) const STACK_ALIGN: u32 = 16;
/// The least size of the gap below a stack.
pub(crate) const PAGE_BYTES: u32 = 4096;

/// Where an argument travels. Offsets count from the stack pointer at the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(PReg),
    Stack(i32),
    /// The argument points to this many bytes, which are copied.
    Copy {
        offset: i32,
        size: u32,
    },
}

/// Hands out the places of one call's arguments, in order.
#[derive(Clone)]
pub(crate) struct Arguments<'a> {
    by_value: &'a [ByValue],
    count: u32,
    pub general: usize,
    pub vector: u8,
    pub stack_bytes: u64,
    pub stack_align: u32,
}

impl<'a> Arguments<'a> {
    pub fn new(signature: &'a Signature) -> Arguments<'a> {
        let by_value = &signature.by_value;
        Arguments { by_value, count: 0, general: 0, vector: 0, stack_bytes: 0, stack_align: STACK_ALIGN }
    }

    pub fn place(&mut self, ty: Type) -> Place {
        self.count += 1;
        if let [copy, rest @ ..] = self.by_value
            && copy.argument == self.count - 1
        {
            self.by_value = rest;
            Place::Copy { offset: self.reserve(copy.size, copy.align), size: copy.size }
        } else if ty.is_int_or_ptr() && self.general < GENERAL_ARGUMENTS.len() {
            self.general += 1;
            Place::Register(GENERAL_ARGUMENTS[self.general - 1])
        } else if !ty.is_int_or_ptr() && ty != Type::F80 && self.vector < VECTOR_ARGUMENTS {
            self.vector += 1;
            Place::Register(xmm(self.vector - 1))
        } else {
            let size = ty.bytes().next_power_of_two();
            Place::Stack(self.reserve(size, size))
        }
    }

    fn reserve(&mut self, size: u32, align: u32) -> i32 {
        let offset = self.stack_bytes.next_multiple_of(align.max(8).into());
        self.stack_bytes = offset + u64::from(size).next_multiple_of(8);
        self.stack_align = self.stack_align.max(align);
        offset as i32
    }
}

/// The register of the result at `index`; none for an `f80`, which is on the x87 stack with the first on top.
pub(crate) fn result_register(results: &[Type], index: usize) -> Option<PReg> {
    let ty = results[index];
    let same_bank = |other: &&Type| **other != Type::F80 && other.is_int_or_ptr() == ty.is_int_or_ptr();
    let earlier = results[..index].iter().filter(same_bank).count();
    (ty != Type::F80).then(|| if ty.is_int_or_ptr() { [RAX, RDX][earlier] } else { xmm(earlier as u8) })
}
