//! Whether an instruction may be moved to a point where it would not otherwise have run.

use crate::domain::Range;
use crate::engine::Point;
use crate::ranges::Ranges;
use weft_ir::{Class, Op, Type, Value};

impl Ranges<'_> {
    /// Whether the instruction might fault or raise a floating-point exception if it ran at `point`, without its
    /// promises, instead of where it is.
    ///
    /// Nothing that is known only at its present place is used. A pointer that is not null need not be readable, so
    /// the only loads that cannot fault are those that stay inside a known object.
    pub fn may_trap(&mut self, instruction: Value, point: Point) -> bool {
        let func = self.engine.func;
        match func.op(instruction) {
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem => self.division_may_trap(instruction, point),
            Op::Load => func.access(instruction).volatile || !self.stays_inside_object(instruction, point),
            Op::SIntToFloat | Op::UIntToFloat if func.may_raise(instruction) => self.may_round(instruction, point),
            op => matches!(op.class(), Class::Effect | Class::Division) || func.may_raise(instruction),
        }
    }

    /// The divisor may be zero, or the least number may be divided by -1.
    fn division_may_trap(&mut self, division: Value, point: Point) -> bool {
        let func = self.engine.func;
        let ty = func.ty(division);
        let (dividend, divisor) = func.operand_pair(division);
        let divisors = self.range_if_moved(divisor, point);
        if divisors.contains(0) {
            return true;
        }
        matches!(func.op(division), Op::SDiv | Op::SRem)
            && divisors.contains(ty.mask())
            && self.range_if_moved(dividend, point).contains(ty.sign_bit())
    }

    /// Whether the integer may have more digits than the float that it becomes.
    fn may_round(&mut self, conversion: Value, point: Point) -> bool {
        let func = self.engine.func;
        let number = self.range_if_moved(func.operand(conversion, 0), point);
        let magnitude = if func.op(conversion) == Op::SIntToFloat {
            number.signed_bounds().map(|(low, high)| low.unsigned_abs().max(high.unsigned_abs()))
        } else {
            number.unsigned_bounds().map(|(_, high)| high)
        };
        magnitude.is_none_or(|magnitude| u128::from(magnitude) > 1 << func.ty(conversion).precision())
    }

    fn stays_inside_object(&mut self, load: Value, point: Point) -> bool {
        let func = self.engine.func;
        let mut base = func.operand(load, 0);
        let mut index = Range::constant(Type::I64, 0);
        if func.op(base) == Op::PtrAdd {
            index = self.range_if_moved(func.operand(base, 1), point);
            base = func.operand(base, 0);
        }

        let (size, offset) = if let Some((slot, offset)) = func.as_slot_address(base) {
            (func.slots[slot].size, offset)
        } else if let Some((symbol, offset)) = func.as_address(base)
            && let Some(data) = self.engine.transfers.symbols.constant_data(symbol)
        {
            (data.size, offset)
        } else {
            return false;
        };
        let Some((low, high)) = index.signed_bounds() else { return false };

        let start = i128::from(offset) + i128::from(func.offset(load));
        let first_byte = start + i128::from(low);
        let end = start + i128::from(high) + i128::from(func.ty(load).bytes());
        first_byte >= 0 && end <= size.into()
    }

    /// The range of an operand at the point. One that is itself yet to be moved there may be anything: its own range
    /// rests on its promises and on the conditions around it.
    fn range_if_moved(&mut self, operand: Value, point: Point) -> Range {
        let range = self.at(operand, point);
        if self.is_defined_at(operand, point) && !range.is_empty() {
            range
        } else {
            Range::full(self.engine.func.ty(operand))
        }
    }

    fn is_defined_at(&self, value: Value, point: Point) -> bool {
        let func = self.engine.func;
        let block = match point {
            Point::Start(block) | Point::End(block) => Some(block),
            Point::Before(neighbour) | Point::After(neighbour) => func.block_of(neighbour),
            Point::Edge(edge) => Some(func.source(edge)),
        };
        let defined = self.engine.index.position(value);
        let position = self.position(point);
        let is_earlier = defined < position || (defined == position && func.op(value) == Op::Param);
        is_earlier && block.is_some_and(|block| self.engine.is_visible(value, block))
    }
}
