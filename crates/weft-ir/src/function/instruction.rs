//! One record for every kind of value, and the operand-free description that builds one.

use crate::entities::{Block, Value};
use crate::flags::{Access, AtomicOperation, MemoryOrder, Promises};
use crate::pool::List;
use crate::shadow::AccessCheck;
use cranelift_entity::packed_option::PackedOption;
use weft_base::Loc;
use weft_ops::{Class, Op, Type};

/// All that an instruction is, apart from its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    /// The promises, the access or the memory order, as `op` requires.
    pub(crate) bits: u16,
    /// A number whose meaning `op` gives. Operations with three operands have none.
    pub aux: u32,
}

impl Instruction {
    /// Of a `ReadRegister` or a `WriteRegister`.
    pub fn register(self) -> weft_target::Register {
        weft_target::Register(self.aux as u8)
    }

    /// As the `aux` of a jump or a return: it is a statement of its own, and must leave some code.
    pub const STOP: u32 = 1;

    #[inline]
    pub fn new(op: Op, ty: Type) -> Instruction {
        Instruction { op, ty, bits: 0, aux: 0 }
    }

    #[inline]
    pub fn with_aux(self, aux: u32) -> Instruction {
        Instruction { aux, ..self }
    }

    #[inline]
    pub fn with_promises(self, promises: Promises) -> Instruction {
        Instruction { bits: promises.bits(), ..self }
    }

    #[inline]
    pub fn with_access(self, access: Access) -> Instruction {
        Instruction { bits: access.pack(), ..self }
    }

    #[inline]
    pub fn with_offset(self, offset: i32) -> Instruction {
        self.with_aux(offset as u32)
    }

    pub fn with_order(self, order: MemoryOrder) -> Instruction {
        Instruction { bits: order as u16, ..self }
    }

    pub fn with_atomic_operation(self, operation: AtomicOperation) -> Instruction {
        self.with_aux(operation as u32)
    }

    /// The scalar operation `op` on each lane, with a result of type `ty`.
    pub fn lanewise(op: Op, ty: Type) -> Instruction {
        let carrier = match op.arity() {
            _ if op.class() == Class::Division => Op::LanewiseDivision,
            Some(1) => Op::LanewiseUnary,
            _ => Op::Lanewise,
        };
        Instruction::new(carrier, ty).with_aux(op as u32)
    }

    /// Combines a vector's lanes, of type `ty`, with the scalar operation `op`.
    pub fn reduction(op: Op, ty: Type) -> Instruction {
        Instruction::new(Op::Reduce, ty).with_aux(op as u32)
    }

    /// The scalar operation `op` in the form that it has for these types of its result and its first operand.
    #[inline]
    pub fn for_types(op: Op, ty: Type, operand: Type) -> Instruction {
        match op {
            _ if !ty.is_vector() && !operand.is_vector() => Instruction::new(op, ty),
            Op::Bitcast => Instruction::new(Op::VectorBitcast, ty),
            _ if op.works_lanewise() => Instruction::lanewise(op, ty),
            _ => Instruction::new(op, ty),
        }
    }

    /// The operation that a lanewise instruction applies to each lane; none for any other instruction.
    #[inline]
    pub fn lane_op(self) -> Option<Op> {
        match self.op {
            Op::Lanewise | Op::LanewiseUnary | Op::LanewiseDivision => Some(Op::ALL[self.aux as usize]),
            _ => None,
        }
    }

    /// The operation as the text spells it, which undoes [`Self::for_types`].
    #[inline]
    pub fn written_op(self) -> Op {
        if self.op == Op::VectorBitcast { Op::Bitcast } else { self.lane_op().unwrap_or(self.op) }
    }

    /// Of a `Reduce`.
    pub fn reduced_op(self) -> Op {
        Op::ALL[self.aux as usize]
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        self.written_op().is_commutative()
    }

    /// Empty for anything but arithmetic.
    #[inline]
    pub fn promises(self) -> Promises {
        if self.op.is_arithmetic() { Promises::from_bits_retain(self.bits) } else { Promises::empty() }
    }

    /// Of a load, a store or a block operation.
    #[inline]
    pub fn access(self) -> Access {
        Access::unpack(self.bits)
    }

    /// A load without a tag, which promises that its address is a multiple of its size.
    pub fn aligned_load(ty: Type) -> Instruction {
        Instruction { bits: Access::ALIGNED_BITS, ..Instruction::new(Op::Load, ty) }
    }

    pub fn is_aligned_load(self) -> bool {
        self.op == Op::Load && self.bits == Access::ALIGNED_BITS
    }

    /// Drops the tag of a load, a store or a block operation, and tells the sanitizers that the source sees only bytes
    /// here: a load or a store may be misaligned, and a block operation is a call of the library.
    pub fn bytewise(self) -> Instruction {
        Instruction { bits: Access::BYTEWISE_BITS | u16::from(self.access().volatile), ..self }
    }

    /// Of a load, a store or a block operation.
    pub fn is_bytewise(self) -> bool {
        self.bits & !1 == Access::BYTEWISE_BITS
    }

    pub fn check_access(check: AccessCheck) -> Instruction {
        Instruction { bits: check.pack(), ..Instruction::new(Op::CheckAccess, Type::VOID) }
    }

    /// Of a `CheckAccess`.
    pub fn access_check(self) -> AccessCheck {
        AccessCheck::unpack(self.bits)
    }

    /// Of a load or a store.
    #[inline]
    pub fn offset(self) -> i32 {
        self.aux as i32
    }

    /// Of an atomic operation or a fence.
    pub fn order(self) -> MemoryOrder {
        MemoryOrder::ALL[usize::from(self.bits)]
    }

    /// Of an `AtomicUpdate`.
    pub fn atomic_operation(self) -> AtomicOperation {
        AtomicOperation::ALL[self.aux as usize]
    }
}

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    pub op: Op,
    pub ty: Type,
    pub bits: u16,
    /// Three operands; or up to two and `aux`; or a list and `aux`; or a constant's payload.
    pub words: [Value; 3],
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Value>,
    pub next: PackedOption<Value>,
    pub location: Loc,
}

impl ValueData {
    #[inline]
    pub fn detached(op: Op, ty: Type, words: [u32; 3]) -> ValueData {
        ValueData {
            op,
            ty,
            bits: 0,
            words: words.map(Value::from_bits),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            location: Loc::NONE,
        }
    }

    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.words[index].as_bits()
    }

    /// The first two words as one number.
    #[inline]
    pub fn payload(&self) -> u64 {
        u64::from(self.word(0)) | u64::from(self.word(1)) << 32
    }

    #[inline]
    pub fn list(&self) -> &List<Value, 2> {
        let [list @ .., _] = &self.words;
        list
    }

    #[inline]
    pub fn list_mut(&mut self) -> &mut List<Value, 2> {
        let [list @ .., _] = &mut self.words;
        list
    }
}
