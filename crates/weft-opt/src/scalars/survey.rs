//! How each slot is used.

use crate::limits::scalar::CUT_COPY_BYTES;
use crate::memory::{End, Lifetimes, accessed_value};
use cranelift_entity::EntityRef;
use weft_ir::{AccessCheck, Dominators, Function, Op, Slot, Type, Value};

/// The bytes of a slot that a load or a store touches. The end of a lifetime has the type `void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub slot: Slot,
    pub offset: u64,
    pub ty: Type,
}

impl Field {
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.ty.bytes())
    }
}

#[derive(Clone, Copy)]
pub struct SlotAccess {
    pub instruction: Value,
    pub field: Field,
}

pub struct Survey {
    /// By slot: whether its address is used in some way that is not listed here.
    pub pinned: Vec<bool>,
    /// Loads, stores and ends of lifetimes, dominators first.
    pub accesses: Vec<SlotAccess>,
    /// Copies and fills of constant length with a slot at one end or both.
    pub block_operations: Vec<Value>,
    /// The `begin_lifetime` instructions.
    pub beginnings: Vec<Value>,
}

/// The slot and the offset of `size` bytes that lie within one.
#[inline]
pub fn within_slot(func: &Function, pointer: Value, offset: i64, size: u64) -> Option<(Slot, u64)> {
    let (slot, own_offset) = func.as_slot_address(pointer)?;
    let start = u64::try_from(own_offset.checked_add(offset)?).ok()?;
    (start + size <= func.slots[slot].size).then_some((slot, start))
}

/// Whether a `memcpy` of constant length may be at fault in a way that its pieces would not show: they have no overlap,
/// and those that nothing reads are dropped.
fn is_doubtful_copy(func: &Function, operation: Value) -> bool {
    if func.op(operation) != Op::MemCopy || !func.instruction(operation).is_bytewise() {
        return false;
    }
    let length = func.as_bits(func.operand(operation, 2)).expect("a constant length") as u64;
    match End::BOTH.map(|end| within_slot(func, func.operand(operation, end.operand()), 0, length)) {
        [Some((destination, _)), Some((source, _))] => destination == source,
        _ => !AccessCheck::is_scalar_size(length),
    }
}

impl Survey {
    pub fn new(func: &Function, dominators: &Dominators) -> Survey {
        let accesses = Vec::with_capacity(func.value_count() / 2);
        let mut survey = Survey {
            pinned: vec![false; func.slots.len()],
            accesses,
            block_operations: Vec::new(),
            beginnings: Vec::new(),
        };
        for &block in dominators.order() {
            for value in func.instructions(block) {
                survey.visit(func, value);
            }
            for &edge in func.outgoing(block) {
                for argument in func.arguments(edge) {
                    survey.pin_address(func, argument);
                }
            }
        }
        if !survey.beginnings.is_empty() {
            survey.pin_misused_variables(func);
        }
        survey
    }

    /// Keeps in memory what AddressSanitizer may have to report: a use out of scope, and a doubtful `memcpy`.
    fn pin_misused_variables(&mut self, func: &Function) {
        for operation in self.block_operations.clone() {
            if is_doubtful_copy(func, operation) {
                for end in End::BOTH {
                    self.pin_address(func, func.operand(operation, end.operand()));
                }
            }
        }

        let lifetimes = Lifetimes::new(func);
        for block in func.blocks().filter(|_| lifetimes.has_ends()) {
            let mut ended = lifetimes.at_entry(block);
            for value in func.instructions(block) {
                lifetimes.step(func, value, &mut ended);
                if matches!(func.op(value), Op::BeginLifetime | Op::EndLifetime) {
                    continue;
                }
                for (slot, _) in func.operands(value).filter_map(|operand| func.as_slot_address(operand)) {
                    self.pinned[slot.index()] |= lifetimes.may_have_ended(slot, ended);
                }
            }
        }
    }

    #[inline]
    pub fn is_pinned(&self, slot: Slot) -> bool {
        self.pinned[slot.index()]
    }

    #[inline]
    pub fn pin(&mut self, slot: Slot) {
        self.pinned[slot.index()] = true;
    }

    pub fn forget_pinned(&mut self) {
        self.accesses.retain(|access| !self.pinned[access.field.slot.index()]);
    }

    #[inline]
    fn pin_address(&mut self, func: &Function, value: Value) {
        if let Some((slot, _)) = func.as_slot_address(value) {
            self.pin(slot);
        }
    }

    #[inline]
    fn visit(&mut self, func: &Function, value: Value) {
        match func.op(value) {
            Op::Load | Op::EndLifetime => self.visit_access(func, value, func.operand(value, 0), func.ty(value)),
            Op::Store => {
                let stored = accessed_value(func, value);
                self.visit_access(func, value, func.operand(value, 0), func.ty(stored));
                self.pin_address(func, stored);
            }
            Op::BeginLifetime => self.beginnings.push(value),
            Op::MemCopy | Op::MemSet if !func.access(value).volatile => self.visit_block_operation(func, value),
            _ => {
                for operand in func.operands(value) {
                    self.pin_address(func, operand);
                }
            }
        }
    }

    #[inline(always)]
    fn visit_access(&mut self, func: &Function, instruction: Value, pointer: Value, ty: Type) {
        if func.op(pointer) != Op::SlotAddress {
            return;
        }
        match within_slot(func, pointer, func.offset(instruction).into(), ty.bytes().into()) {
            Some((slot, offset)) if !func.access(instruction).volatile => {
                self.accesses.push(SlotAccess { instruction, field: Field { slot, offset, ty } });
            }
            _ => self.pin_address(func, pointer),
        }
    }

    fn visit_block_operation(&mut self, func: &Function, operation: Value) {
        let length = func.as_bits(func.operand(operation, 2)).map(|length| length as u64);
        let mut touches_slot = false;
        for end in End::BOTH {
            let pointer = func.operand(operation, end.operand());
            match length {
                Some(length @ ..=CUT_COPY_BYTES) if within_slot(func, pointer, 0, length).is_some() => {
                    touches_slot = true
                }
                _ => self.pin_address(func, pointer),
            }
        }
        if touches_slot {
            self.block_operations.push(operation);
        }
    }
}
