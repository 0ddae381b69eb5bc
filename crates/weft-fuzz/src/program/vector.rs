//! Random vectors of integers: made from scalars or loaded, worked on, and stored over scalars.

use weft_ir::{Access, Instruction, LaneKind, LaneOperation, Op, SlotData, Type, Value};

use super::body::{Body, SAFE_INDEXES};
use super::memory::STORED;

const BYTES: u32 = 16;
const OPERATIONS: [Op; 15] = {
    use Op::*;
    [Add, Sub, Mul, And, Or, Xor, Eq, SLt, Shl, LShr, AShr, SMin, SMax, UMin, UMax]
};
const REGROUPINGS: [LaneKind; 5] =
    [LaneKind::WeaveLow, LaneKind::WeaveHigh, LaneKind::Narrow, LaneKind::SumProducts, LaneKind::SumDistances];

impl Body<'_> {
    /// The first vector lives across other statements.
    pub fn vectors(&mut self) {
        let first = self.vector(2);
        self.statements();
        let (condition, other) = (self.condition(), self.vector(1));
        let result = if self.chance(25) { self.at().select(condition, first, other) } else { self.lanes(first, other) };
        if let Some((pointer, offset)) = self.vector_place(true) {
            self.at().store(pointer, offset, result, Access::PLAIN);
            return;
        }
        let slot = self.func.slots.push(SlotData::new(BYTES.into(), BYTES));
        let (slot, lane) = (self.func.slot_address(slot, 0), self.pick(&STORED[..4]));
        self.at().store(slot, 0, result, Access::PLAIN);
        let offset = self.random.u32(..BYTES / lane.bytes()) * lane.bytes();
        let value = self.at().load(lane, slot, offset as i32, Access::PLAIN);
        self.keep(value);
    }

    fn vector(&mut self, depth: u32) -> Value {
        if depth > 0 && self.chance(60) {
            let [left, right] = [(); 2].map(|()| self.vector(depth - 1));
            return self.lanes(left, right);
        }
        match self.vector_place(false) {
            Some((pointer, offset)) => self.at().load(Type::V128, pointer, offset, Access::PLAIN),
            None if self.chance(30) => {
                self.func.constant(Type::V128, self.shared.style.number(self.random, Type::I128))
            }
            None => {
                let halves = [(); 2].map(|()| self.value(Type::I64));
                self.at().emit(Instruction::new(Op::Pair, Type::V128), &halves)
            }
        }
    }

    fn lanes(&mut self, left: Value, right: Value) -> Value {
        let kind = if self.chance(20) { self.pick(&REGROUPINGS) } else { self.pick(&OPERATIONS).into() };
        let choices: Vec<_> = STORED.iter().filter_map(|&lane| LaneOperation::new(kind, lane)).collect();
        let operation = self.pick(&choices);
        let right = match kind {
            LaneKind::Each(Op::Shl | Op::LShr | Op::AShr) if self.chance(70) => {
                self.func.constant(Type::V128, self.random.u32(..=operation.lane().bits()).into())
            }
            _ => right,
        };
        self.at().emit(Instruction::lanes(operation), &[left, right])
    }

    /// Sixteen bytes among integers, if the array that is drawn has them.
    fn vector_place(&mut self, for_writing: bool) -> Option<(Value, i32)> {
        let (pointer, element, _) = self.stretch(for_writing);
        let spare = (SAFE_INDEXES * element.bytes()).checked_sub(BYTES)?;
        (element.is_int() && self.chance(70)).then(|| (pointer, self.random.u32(..=spare) as i32))
    }
}
