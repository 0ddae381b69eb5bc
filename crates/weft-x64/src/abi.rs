//! The registers of the calling conventions. [`weft_target`] numbers the places of arguments, and this names them.

use weft_ir::{ByValue, Signature, Type};
use weft_mach::{PReg, RegSet};
use weft_target::x86_64::{LINUX, MICROSOFT_ABI};
use weft_target::{ArgumentPlaces, Bank, ConventionId};

use crate::table::registers::*;

pub(crate) const ALLOCATABLE: RegSet = RegSet(GENERAL.without(RSP).0 | VECTOR.0 | MASK.0);
pub(crate) const STACK_ALIGN: u32 = 16;
/// The least size of the gap below a stack.
pub(crate) const PAGE_BYTES: u32 = 4096;

/// What one calling convention does with the registers.
pub(crate) struct RegisterRoles {
    /// The vector arguments are in `xmm0` and up.
    pub general_arguments: &'static [PReg],
    pub callee_saved: RegSet,
    /// The order in which the allocator hands out general registers: first those that need no saving.
    pub general_order: &'static [PReg],
    pub variadic_duty: VariadicDuty,
}

/// What a call must do for a callee that may be variadic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariadicDuty {
    /// Say in `al` how many vector registers hold arguments.
    CountVectors,
    /// Pass each float in the general register of its position too, since the callee saves only those.
    RepeatFloats,
}

/// The convention of the C library, and of all that the back end calls of its own accord.
pub(crate) const SYSTEM_V: RegisterRoles = RegisterRoles {
    general_arguments: &[RDI, RSI, RDX, RCX, R8, R9],
    callee_saved: RegSet::of(&[RBX, RBP, R12, R13, R14, R15]),
    general_order: &[RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R12, R13, R14, R15],
    variadic_duty: VariadicDuty::CountVectors,
};

const XMM6_TO_XMM15: RegSet = RegSet(LOW_VECTOR.0 & u64::MAX << xmm(6).0);

const MICROSOFT: RegisterRoles = RegisterRoles {
    general_arguments: &[RCX, RDX, R8, R9],
    callee_saved: RegSet(SYSTEM_V.callee_saved.with(RSI).with(RDI).0 | XMM6_TO_XMM15.0),
    general_order: &[RAX, RDX, RCX, R8, R9, R10, R11, RBX, RSI, RDI, RBP, R12, R13, R14, R15],
    variadic_duty: VariadicDuty::RepeatFloats,
};

impl RegisterRoles {
    #[inline]
    pub fn of(convention: ConventionId) -> &'static RegisterRoles {
        if convention == MICROSOFT_ABI { &MICROSOFT } else { &SYSTEM_V }
    }

    /// What a call destroys.
    pub const fn caller_saved(&self) -> RegSet {
        RegSet(ALLOCATABLE.0 & !self.callee_saved.0)
    }

    #[inline]
    pub fn argument(&self, bank: Bank, number: u8) -> PReg {
        match bank {
            Bank::General => self.general_arguments[usize::from(number)],
            Bank::Vector => xmm(number),
        }
    }
}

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

/// Hands out the places of the arguments of one signature, in order.
#[derive(Clone)]
pub(crate) struct Arguments<'a> {
    pub roles: &'static RegisterRoles,
    /// What the arguments so far have taken.
    pub taken: ArgumentPlaces,
    has_result_pointer: bool,
    static_chain: Option<u32>,
    /// Those that are yet to come.
    by_value: &'a [ByValue],
    count: u32,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub fn new(signature: &'a Signature) -> Arguments<'a> {
        Arguments {
            roles: RegisterRoles::of(signature.convention),
            taken: ArgumentPlaces::new(LINUX.convention(signature.convention)),
            has_result_pointer: signature.has_result_pointer,
            static_chain: signature.static_chain(),
            by_value: &signature.by_value,
            count: 0,
        }
    }

    #[inline]
    pub fn place(&mut self, ty: Type) -> Place {
        let index = self.count;
        self.count += 1;
        if let [copy, rest @ ..] = self.by_value
            && copy.argument == index
        {
            self.by_value = rest;
            return Place::Copy { offset: self.taken.reserve(copy.size, copy.align) as i32, size: copy.size };
        }

        if self.static_chain == Some(index) {
            return Place::Register(R10);
        }

        let is_result_pointer = index == 0 && self.has_result_pointer;
        let place = if is_result_pointer { self.taken.result_pointer() } else { self.taken.scalar(ty) };
        match place {
            weft_target::Place::Register(bank, number) => Place::Register(self.roles.argument(bank, number)),
            weft_target::Place::Stack(offset) => Place::Stack(offset as i32),
        }
    }
}

/// The register of the result at `index`; none for an `f80`, which is on the x87 stack with the first on top.
pub(crate) fn result_register(results: &[Type], index: usize) -> Option<PReg> {
    let ty = results[index];
    if ty == Type::F80 {
        return None;
    }
    let is_same_bank = |other: &&Type| **other != Type::F80 && other.is_int_or_ptr() == ty.is_int_or_ptr();
    let earlier = results[..index].iter().filter(is_same_bank).count();
    Some(if ty.is_int_or_ptr() { [RAX, RDX][earlier] } else { xmm(earlier as u8) })
}
