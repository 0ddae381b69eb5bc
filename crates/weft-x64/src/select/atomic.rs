//! Atomic operations, fences and prefetches. The machine keeps every order but that of a load after a store.

use weft_ir::{AtomicOperation, MemoryOrder, Op, Value};
use weft_mach::Mem;

use super::call::Outcome;
use super::context::{Selector, exact_width, full_width};
use super::memory::loading;
use crate::table::Op as X;
use crate::table::Width::W64;

impl Selector<'_> {
    pub(super) fn select_atomic(&mut self, value: Value) {
        let (func, instruction) = (self.func, self.func.instruction(value));
        if instruction.op == Op::Fence {
            if instruction.order() == MemoryOrder::Sequential {
                self.emit(X::Mfence, &[]);
            }
            return;
        }
        let place = self.address(func.operand(value, 0), 0);
        match instruction.op {
            Op::Prefetch => {
                let by_locality = [X::PrefetchNta, X::PrefetchT2, X::PrefetchT1, X::PrefetchT0];
                self.emit(by_locality[instruction.aux as usize % 4], &[place.into()]);
            }
            Op::AtomicLoad => self.define(value, loading(instruction.ty), &[place.into()]),
            Op::AtomicStore if instruction.order() == MemoryOrder::Sequential => {
                let stored = func.operand(value, 1);
                let reg = self.reg(stored);
                self.compute(X::Xchg, exact_width(func.ty(stored)), &[reg.into(), place.into()]);
            }
            Op::AtomicStore => self.store(place, func.operand(value, 1)),
            Op::AtomicUpdate => self.update_atomically(value, place),
            _ => {
                let [expected, desired] = [1, 2].map(|index| self.reg(func.operand(value, index)).into());
                self.define(value, X::LockCmpxchg.of(exact_width(instruction.ty)), &[expected, place.into(), desired]);
            }
        }
    }

    pub(super) fn select_compare_exchange_pair(&mut self, value: Value) {
        let place = self.address(self.func.operand(value, 0), 0);
        let [expected_low, expected_high, low, high] =
            [1, 2, 3, 4].map(|at| self.reg(self.func.operand(value, at)).into());
        let found = [self.general(W64), self.general(W64)];
        self.emit(
            X::LockCmpxchg16,
            &[found[0].into(), found[1].into(), expected_low, expected_high, place.into(), low, high],
        );
        self.define_projections(value, &found.map(Outcome::Register));
    }

    fn update_atomically(&mut self, value: Value, place: Mem) {
        let (ty, operand) = (self.func.ty(value), self.func.operand(value, 1));
        let (operation, width) = (self.func.instruction(value).atomic_operation(), exact_width(ty));
        let instruction = match operation {
            AtomicOperation::Exchange => X::Xchg,
            AtomicOperation::Add => X::Add,
            AtomicOperation::Sub => X::Sub,
            AtomicOperation::And => X::And,
            AtomicOperation::Or => X::Or,
            AtomicOperation::Xor => X::Xor,
            AtomicOperation::Nand => panic!("an atomic nand is a loop by now"),
        };
        if instruction != X::Xchg && self.facts[value].uses == 0 {
            let source = self.reg_or_immediate(operand);
            return self.emit(instruction.locked(width), &[place.into(), source]);
        }
        let source = match (instruction, self.number(operand)) {
            (X::Sub, Some(number)) => self.integer(number.wrapping_neg()),
            (X::Sub, None) => {
                let reg = self.reg(operand);
                self.compute(X::Neg, full_width(ty), &[reg.into()])
            }
            _ => self.reg(operand),
        };
        let exchange = if instruction == X::Xchg { X::Xchg } else { X::LockXadd };
        self.define(value, exchange.of(width), &[source.into(), place.into()]);
    }
}
