//! How each slot is used.

use cranelift_entity::EntityRef;
use weft_ir::{Dominators, Function, Op, Slot, Type, Value};

/// The longest copy or fill that is cut into pieces.
const LONGEST_CUT: u64 = 160;

/// A load or a store at a known place.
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

pub struct Survey {
    /// By slot: whether its address is used in some way that is not listed here.
    pub pinned: Vec<bool>,
    /// Loads, stores and ends of lifetimes, dominators first.
    pub accesses: Vec<(Value, Field)>,
    /// Copies and fills of constant length with a slot at one end or both.
    pub block_operations: Vec<Value>,
}

/// The slot and the offset of `size` bytes that lie within one.
pub fn within_slot(func: &Function, pointer: Value, offset: i64, size: u64) -> Option<(Slot, u64)> {
    let (slot, own_offset) = func.as_slot_address(pointer)?;
    let start = u64::try_from(own_offset.checked_add(offset)?).ok()?;
    (start + size <= func.slots[slot].size).then_some((slot, start))
}

impl Survey {
    pub fn new(func: &Function, dominators: &Dominators) -> Survey {
        let accesses = Vec::with_capacity(func.value_count() / 2);
        let mut survey = Survey { pinned: vec![false; func.slots.len()], accesses, block_operations: Vec::new() };
        for &block in dominators.order() {
            for value in func.instructions(block) {
                let understood = survey.understand(func, value);
                let others =
                    func.operands(value).enumerate().filter(|(index, _)| !understood.get(*index).is_some_and(|&it| it));
                others.for_each(|(_, operand)| survey.pin(func, operand));
            }
            func.outgoing(block)
                .iter()
                .flat_map(|&edge| func.arguments(edge))
                .for_each(|argument| survey.pin(func, argument));
        }
        survey
    }

    #[inline]
    fn pin(&mut self, func: &Function, value: Value) {
        if let Some((slot, _)) = func.as_slot_address(value) {
            self.pinned[slot.index()] = true;
        }
    }

    /// Lists the instruction, and tells which of its first two operands that accounts for.
    #[inline]
    fn understand(&mut self, func: &Function, value: Value) -> [bool; 2] {
        let ty = match func.op(value) {
            Op::Load => func.ty(value),
            Op::Store => func.ty(func.operand(value, 1)),
            Op::EndLifetime => Type::VOID,
            Op::MemCopy | Op::MemSet if !func.access(value).volatile => {
                let length = func.as_bits(func.operand(value, 2)).map(|it| it as u64).filter(|&it| it <= LONGEST_CUT);
                let ends = [0, 1]
                    .map(|end| length.is_some_and(|it| within_slot(func, func.operand(value, end), 0, it).is_some()));
                if ends != [false; 2] {
                    self.block_operations.push(value);
                }
                return ends;
            }
            _ => return [false; 2],
        };
        let place = within_slot(func, func.operand(value, 0), func.offset(value).into(), ty.bytes().into());
        let place = place.filter(|_| !func.access(value).volatile);
        self.accesses.extend(place.map(|(slot, offset)| (value, Field { slot, offset, ty })));
        [place.is_some(), false]
    }
}
