//! `_Atomic` objects and the atomic builtins.
//!
//! An object of 1, 2, 4 or 8 bytes is handled as an integer of that size. Any other goes to libatomic, as with GCC,
//! unless it has 16 bytes and the processor can compare and exchange so many. That always writes, so not for a load.

mod exceptions;

use weft_ir::{self as ir, AtomicOperation, Instruction, MemoryOrder, Op, Value};

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape, Update, integer_of_size};
use crate::builtin::{AtomicOp, Builtin};
use crate::tree::BinaryOp;
use crate::types::{IntKind, Type, TypeKind};

/// C's number for the strongest order, which serves for any other.
const SEQUENTIAL: i64 = 5;

const WIDE: Type = Type::int(IntKind::UInt128);

/// The IR's operation, the plain one that repeats it, and its name in libatomic.
fn operations(op: AtomicOp) -> (AtomicOperation, Op, &'static str) {
    match op {
        AtomicOp::Add => (AtomicOperation::Add, Op::Add, "fetch_add"),
        AtomicOp::Sub => (AtomicOperation::Sub, Op::Sub, "fetch_sub"),
        AtomicOp::And => (AtomicOperation::And, Op::And, "fetch_and"),
        AtomicOp::Or => (AtomicOperation::Or, Op::Or, "fetch_or"),
        AtomicOp::Xor => (AtomicOperation::Xor, Op::Xor, "fetch_xor"),
        AtomicOp::Nand => (AtomicOperation::Nand, Op::And, "fetch_nand"),
    }
}

impl Lowerer<'_> {
    fn order(&self, order: Value) -> MemoryOrder {
        match self.code.as_i64(order) {
            Some(0) => MemoryOrder::Relaxed,
            Some(1 | 2) => MemoryOrder::Acquire,
            Some(3) => MemoryOrder::Release,
            Some(4) => MemoryOrder::AcquireRelease,
            _ => MemoryOrder::Sequential,
        }
    }

    fn sequential(&mut self) -> Value {
        self.code.int(ir::Type::I32, SEQUENTIAL)
    }

    /// One atomic instruction; or, on 16 bytes, the function of libatomic with this name.
    fn atomic(&mut self, instruction: Instruction, name: &str, operands: &[Value], order: Value) -> Value {
        let is_wide = |ty| ty == ir::Type::I128;
        if !is_wide(instruction.ty) && !operands.iter().any(|&operand| is_wide(self.code.ty(operand))) {
            let instruction = instruction.with_order(self.order(order));
            return self.code.emit(instruction, operands);
        }
        if self.options.has_wide_atomics() && instruction.op != Op::AtomicLoad {
            let is_store = instruction.op == Op::AtomicStore;
            let operation = if is_store { AtomicOperation::Exchange } else { instruction.atomic_operation() };
            return self.update_wide(operation, operands[0], operands[1]);
        }
        let typed = operands.iter().zip([Type::VOID_POINTER, WIDE]).chain([(&order, Type::INT)]);
        let arguments: Vec<_> = typed.map(|(&operand, ty)| (operand.into(), ty)).collect();
        self.call_named(&format!("__atomic_{name}_16"), WIDE, &arguments).scalar()
    }

    /// Gives the old contents. The first guess at them may be torn, which only costs a round.
    fn update_wide(&mut self, operation: AtomicOperation, pointer: Value, operand: Value) -> Value {
        let guess = self.load_bytes(Place::untyped(pointer), ir::Type::I128);
        let (expected, retry, end) = (self.temporary(WIDE), self.code.add_block(), self.code.add_block());
        self.store_bytes(expected, guess);
        self.code.open(retry);
        let old = self.load_bytes(expected, ir::Type::I128);
        let new = match operation {
            AtomicOperation::Exchange => operand,
            AtomicOperation::Add => self.code.binary(Op::Add, old, operand),
            AtomicOperation::Sub => self.code.binary(Op::Sub, old, operand),
            AtomicOperation::And | AtomicOperation::Nand => self.code.binary(Op::And, old, operand),
            AtomicOperation::Or => self.code.binary(Op::Or, old, operand),
            AtomicOperation::Xor => self.code.binary(Op::Xor, old, operand),
        };
        let new = if operation == AtomicOperation::Nand { self.code.not(new) } else { new };
        let order = self.sequential();
        let stored = self.compare_exchange(pointer, expected, new, [order; 2]);
        self.code.branch(stored, end.into(), retry.into(), None);
        self.code.enter(end);
        old
    }

    fn atomic_load(&mut self, ty: ir::Type, pointer: Value, order: Value) -> Value {
        self.atomic(Instruction::new(Op::AtomicLoad, ty), "load", &[pointer], order)
    }

    fn atomic_store(&mut self, pointer: Value, value: Value, order: Value) {
        self.atomic(Instruction::new(Op::AtomicStore, ir::Type::VOID), "store", &[pointer, value], order);
    }

    fn atomic_update(
        &mut self,
        operation: AtomicOperation,
        name: &str,
        pointer: Value,
        operand: Value,
        order: Value,
    ) -> Value {
        let instruction = Instruction::new(Op::AtomicUpdate, self.code.ty(operand)).with_atomic_operation(operation);
        self.atomic(instruction, name, &[pointer, operand], order)
    }

    /// Gives whether it stored `desired`; if not, `expected` receives what was found.
    fn compare_exchange(&mut self, pointer: Value, expected: Place, desired: Value, orders: [Value; 2]) -> Value {
        let ty = self.code.ty(desired);
        if ty == ir::Type::I128 && !self.options.has_wide_atomics() {
            let values = [pointer, self.address(expected), desired, orders[0], orders[1]].map(Rvalue::Scalar);
            let types = [Type::VOID_POINTER, Type::VOID_POINTER, WIDE, Type::INT, Type::INT];
            let arguments: Vec<_> = values.into_iter().zip(types).collect();
            let stored = self.call_named("__atomic_compare_exchange_16", Type::BOOL, &arguments);
            return self.is_true(stored);
        }
        let order = match orders.map(|order| self.order(order)) {
            [success, MemoryOrder::Relaxed] => success,
            [success, failure] if success == failure => success,
            _ => MemoryOrder::Sequential,
        };
        let wanted = self.load_bytes(expected, ty);
        let exchange = Instruction::new(Op::CompareExchange, ty).with_order(order);
        let found = self.code.emit(exchange, &[pointer, wanted, desired]);
        let stored = self.code.binary(Op::Eq, found, wanted);
        // After a success another thread may already own `expected`, so it is written only on failure.
        let end = self.code.add_block();
        self.code.exit_if(stored, end.into(), None);
        self.store_bytes(expected, found);
        self.code.enter(end);
        stored
    }

    pub(super) fn atomic_builtin(&mut self, builtin: Builtin, ty: Type, values: &[Value]) -> Rvalue {
        let order = values[values.len() - 1];
        match builtin {
            Builtin::AtomicLoad => {
                let value = self.atomic_load(self.scalar_type(ty), values[0], order);
                self.fit(value, ty).into()
            }
            Builtin::AtomicStore => {
                self.atomic_store(values[0], values[1], order);
                Rvalue::Void
            }
            Builtin::AtomicExchange => {
                let old = self.atomic_update(AtomicOperation::Exchange, "exchange", values[0], values[1], order);
                self.fit(old, ty).into()
            }
            Builtin::AtomicCompareExchange => {
                let stored = self.compare_exchange(values[0], Place::untyped(values[1]), values[2], [values[4], order]);
                self.truth_as(stored, ty).into()
            }
            Builtin::AtomicFetchOp(op) | Builtin::AtomicOpFetch(op)
                if let TypeKind::BitInt(_) = self.types.kind(ty) =>
            {
                let [old, new] = self.update_bit_precise(op, values[0], values[1], ty);
                if builtin == Builtin::AtomicFetchOp(op) { old } else { new }.into()
            }
            Builtin::AtomicFetchOp(op) | Builtin::AtomicOpFetch(op) => {
                let ((operation, plain, name), scalar) = (operations(op), self.scalar_type(ty));
                let operand = self.code.reinterpret(ir::Type::int(scalar.bits()), values[1]);
                let mut result = self.atomic_update(operation, name, values[0], operand, order);
                if builtin == Builtin::AtomicOpFetch(op) {
                    result = self.code.binary(plain, result, operand);
                    result = if op == AtomicOp::Nand { self.code.not(result) } else { result };
                }
                self.code.reinterpret(scalar, result).into()
            }
            _ => {
                let order =
                    if builtin == Builtin::AtomicSignalFence { MemoryOrder::Relaxed } else { self.order(order) };
                self.code.emit(Instruction::new(Op::Fence, ir::Type::VOID).with_order(order), &[]);
                Rvalue::Void
            }
        }
    }

    /// Gives the old value and the new. One instruction would carry into the padding, and a later exchange that
    /// expects the right value would fail.
    fn update_bit_precise(&mut self, op: AtomicOp, pointer: Value, operand: Value, ty: Type) -> [Value; 2] {
        let expected = self.copy_atomically(Place::untyped(pointer), ty);
        let retry = self.code.add_block();
        let end = self.code.add_block();
        self.code.open(retry);
        let old = self.load_scalar(expected, ty);
        let mut new = self.code.binary(operations(op).1, old, operand);
        if op == AtomicOp::Nand {
            new = self.code.not(new);
        }
        new = self.fit(new, ty);
        let order = self.sequential();
        let stored = self.compare_exchange(pointer, expected, new, [order; 2]);
        self.code.branch(stored, end.into(), retry.into(), None);
        self.code.enter(end);
        [old, new]
    }

    /// The integer or pointer as which an atomic object is accessed, if there is one of its size.
    fn atomic_type(&self, ty: Type) -> Option<ir::Type> {
        match (self.shape(ty), self.size(ty)) {
            (Shape::Scalar(ir::Type::PTR), _) => Some(ir::Type::PTR),
            (_, size @ (1 | 2 | 4 | 8 | 16)) => Some(integer_of_size(size)),
            _ => None,
        }
    }

    fn atomic_bits(&mut self, value: Rvalue, ty: Type, bits: ir::Type) -> Value {
        match value {
            Rvalue::Scalar(scalar) if self.code.ty(scalar).bits() == bits.bits() => self.code.reinterpret(bits, scalar),
            _ => {
                let place = self.in_memory(value, ty);
                self.load_bytes(place, bits)
            }
        }
    }

    /// Calls one of libatomic's functions for any size, which take the size, addresses and orders.
    fn any_size(&mut self, name: &str, ty: Type, places: &[Place], orders: usize) -> Value {
        let mut arguments = vec![self.size_value(ty)];
        arguments.extend(places.iter().map(|&place| self.address(place)));
        arguments.extend(std::iter::repeat_n(self.sequential(), orders));
        self.call_helper(name, ir::Type::I32, &arguments)
    }

    fn copy_atomically(&mut self, place: Place, ty: Type) -> Place {
        let copy = self.temporary(ty);
        if let Some(bits) = self.atomic_type(ty) {
            let (pointer, order) = (self.address(place), self.sequential());
            let value = self.atomic_load(bits, pointer, order);
            self.store_bytes(copy, value);
        } else {
            self.any_size("__atomic_load", ty, &[place, copy], 1);
        }
        copy
    }

    pub(super) fn load_atomically(&mut self, place: Place, ty: Type) -> Rvalue {
        let copy = self.copy_atomically(place, ty);
        self.load(copy, ty)
    }

    pub(super) fn store_atomically(&mut self, place: Place, ty: Type, value: Rvalue) {
        if let Some(bits) = self.atomic_type(ty) {
            let (pointer, value, order) = (self.address(place), self.atomic_bits(value, ty, bits), self.sequential());
            self.atomic_store(pointer, value, order);
        } else {
            let source = self.in_memory(value, ty);
            self.any_size("__atomic_store", ty, &[place, source], 1);
        }
    }

    pub(super) fn update_atomically(&mut self, place: Place, update: Update, yields_old: bool) -> Rvalue {
        let (ty, pointer, order) = (update.ty, self.address(place), self.sequential());
        if let Some(op) = self.single_instruction(update) {
            let (operation, plain, name) = operations(op);
            let operand = self.convert_scalar(update.operand.scalar(), update.operand_type, ty);
            let old = self.atomic_update(operation, name, pointer, operand, order);
            return if yields_old { old } else { self.code.binary(plain, old, operand) }.into();
        }
        let environment = self.hold_float_exceptions(update);
        let (expected, retry, end) = (self.copy_atomically(place, ty), self.code.add_block(), self.code.add_block());
        self.code.open(retry);
        let old = self.load(expected, ty);
        let new = self.apply(update, old);
        let stored = if let Some(bits) = self.atomic_type(ty) {
            let desired = self.atomic_bits(new, ty, bits);
            self.compare_exchange(pointer, expected, desired, [order; 2])
        } else {
            let desired = self.in_memory(new, ty);
            let stored = self.any_size("__atomic_compare_exchange", ty, &[place, expected, desired], 2);
            let stored = self.narrow_from_word(stored, Type::BOOL);
            self.code.is_non_zero(stored)
        };
        self.code.branch(stored, end.into(), retry.into(), None);
        self.code.enter(end);
        if let Some(environment) = environment {
            self.raise_float_exceptions(environment, update, expected);
        }
        if yields_old { old } else { new }
    }

    /// The operation that does a compound assignment in one step, if there is one.
    fn single_instruction(&self, update: Update) -> Option<AtomicOp> {
        let is_plain = matches!(self.types.kind(update.ty), TypeKind::Int(_) | TypeKind::Enum(_))
            && !self.types.is_bool(update.ty);
        match update.op {
            _ if !is_plain || self.types.integer(update.computation).is_none() => None,
            BinaryOp::Add => Some(AtomicOp::Add),
            BinaryOp::Sub => Some(AtomicOp::Sub),
            BinaryOp::And => Some(AtomicOp::And),
            BinaryOp::Or => Some(AtomicOp::Or),
            BinaryOp::Xor => Some(AtomicOp::Xor),
            _ => None,
        }
    }
}
