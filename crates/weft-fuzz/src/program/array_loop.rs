//! A loop over arrays of bytes to quadwords, which lie in one buffer and now and then overlap. It may have strides,
//! conditional stores, an early exit, and values from the iteration before.

use weft_ir::{Access, Op, SlotData, Type, Value};

use super::body::Body;

const LANES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const MOST_ROUNDS: i64 = 40;
/// Room for one array, with a margin on either side.
const STRETCH: i64 = 8 * MOST_ROUNDS + 64;
const BUFFER: i64 = 2 * STRETCH;
const ARITHMETIC: [Op; 11] =
    [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax, Op::Add];

/// What the expressions of one loop are made of.
struct Ingredients {
    lanes: [Type; 2],
    /// Loaded values, the counter, and values from before the loop.
    leaves: Vec<Value>,
}

impl Body<'_> {
    pub fn array_loop(&mut self) {
        let slot = self.func.slots.push(SlotData::new(BUFFER as u64, 8));
        let buffer = self.func.slot_address(slot, 0);
        let seed = self.value(Type::I64);
        // Some buffers have few bits set, so that comparisons of small numbers go both ways.
        let mask = self.pick(&[-1, -1, 0x0303_0303_0303_0303, 0x0001_0080_0000_80ff]);
        self.for_each_word(buffer, seed, |body, place, state| {
            let word = body.at().with_immediate(Op::And, state, mask);
            body.at().store(place, 0, word, Access::PLAIN);
            body.at().with_immediate(Op::Add, state, 0x9e37_79b9)
        });
        let results = self.work_on(buffer);
        let digest = self.for_each_word(buffer, seed, |body, place, state| {
            let word = body.at().load(Type::I64, place, 0, Access::PLAIN);
            body.at().binary(Op::Xor, state, word)
        });
        results.into_iter().chain([digest]).for_each(|result| self.note(result));
    }

    /// Carries a state through the buffer, and stirs it after each word.
    fn for_each_word(&mut self, buffer: Value, seed: Value, step: impl Fn(&mut Self, Value, Value) -> Value) -> Value {
        let [header, after] = [(); 2].map(|()| self.func.add_block());
        let [offset, state] = [(); 2].map(|()| self.func.add_parameter(header, Type::I64));
        let zero = self.func.int(Type::I64, 0);
        self.at().jump(header, &[zero, seed]);
        self.block = header;
        let place = self.at().binary(Op::PtrAdd, buffer, offset);
        let state = step(self, place, state);
        let state = self.at().with_immediate(Op::Mul, state, 0x2545_f491_4f6c_dd1d);
        let next = self.at().with_immediate(Op::Add, offset, 8);
        let goes_on = self.at().with_immediate(Op::ULt, next, BUFFER);
        let [again, _] = self.at().branch(goes_on, header, after);
        for argument in [next, state] {
            self.func.push_argument(again, argument);
        }
        self.block = after;
        state
    }

    /// Returns values that the loop leaves behind.
    fn work_on(&mut self, buffer: Value) -> Vec<Value> {
        let narrowest = self.random.usize(..4);
        let descends = self.chance(25);
        let lanes = [LANES[narrowest], LANES[(narrowest + self.random.usize(..3)).min(3)]];
        let fixed = self.pick(&[15, 31, 39]);
        let more = if self.chance(25) { self.func.int(Type::I64, fixed) } else { self.below(Type::I64, 32) };
        let arrays: Vec<(Value, Type)> =
            (0..self.random.usize(1..4)).map(|_| (self.array_in(buffer), self.pick(&lanes))).collect();
        let stride = self.pick(&[1, 1, 1, 1, 2, 3, 4]).min(8 / i64::from(lanes[1].bytes()));
        let outside = self.pick(&lanes);
        let mut parts = Ingredients { lanes, leaves: vec![self.value(outside)] };
        let [header, after] = [(); 2].map(|()| self.func.add_block());
        let total_type = self.pick(&LANES[narrowest..]);
        let [index, total, earlier] = [Type::I64, total_type, outside].map(|ty| self.func.add_parameter(header, ty));
        let zero = self.func.int(Type::I64, 0);
        let first_total = self.value(total_type);
        let (first, last, step) = if descends { (more, zero, -1) } else { (zero, more, 1) };
        let end = self.at().with_immediate(Op::Add, last, step);
        self.at().jump(header, &[first, first_total, parts.leaves[0]]);
        self.block = header;
        parts.leaves.extend(self.chance(20).then_some(index));
        let position = self.at().with_immediate(Op::Mul, index, stride);
        let results = [total_type, Type::I64].map(|ty| self.func.add_parameter(after, ty));
        let mut next_earlier = parts.leaves[0];
        for turn in 0..self.random.usize(1..5) {
            let (array, lane) = self.pick(&arrays);
            let shift = self.pick(&[0, 0, 0, 0, 1, -1, 2]);
            let is_load = turn == 0 || self.random.bool();
            let offset = shift * lane.bytes() as i32;
            let place = if is_load && self.chance(10) { array } else { self.element_at(array, lane, position) };
            if is_load {
                parts.leaves.push(self.at().load(lane, place, offset, Access::PLAIN));
            } else {
                self.store_element(&parts, lane, place, offset);
            }

            if turn == 0 && self.chance(25) {
                next_earlier = self.lane_expression(&parts, outside, 1);
                parts.leaves.push(earlier);
            }
            if turn == 0 && self.chance(15) {
                let rest = self.func.add_block();
                let leaves = self.lane_condition(&parts, Op::Eq);
                let [exit, _] = self.at().branch(leaves, after, rest);
                self.func.push_argument(exit, total);
                self.func.push_argument(exit, index);
                self.block = rest;
            }
        }
        let op = self.pick(&ARITHMETIC);
        let term = self.lane_expression(&parts, total_type, 2);
        let mut next_total = if self.chance(70) { self.at().binary(op, total, term) } else { term };
        if self.chance(30) {
            let counts = self.lane_condition(&parts, Op::SLt);
            next_total = self.at().select(counts, next_total, total);
        }
        let next = self.at().with_immediate(Op::Add, index, step);
        let goes_on = self.at().binary(Op::Ne, next, end);
        let left_behind = self.pick(&[next, next, next, index, parts.leaves[parts.leaves.len() - 1]]);
        let left_behind = self.at().resize(Op::ZExt, Type::I64, left_behind);
        let [again, exit] = self.at().branch(goes_on, header, after);
        for argument in [next, next_total, next_earlier] {
            self.func.push_argument(again, argument);
        }
        for argument in [next_total, left_behind] {
            self.func.push_argument(exit, argument);
        }
        self.block = after;
        results.to_vec()
    }

    fn store_element(&mut self, parts: &Ingredients, lane: Type, place: Value, offset: i32) {
        let [then, join] = [(); 2].map(|()| self.func.add_block());
        if self.chance(30) {
            let is_wanted = self.lane_condition(parts, Op::ULt);
            self.at().branch(is_wanted, then, join);
        } else {
            self.at().jump(then, &[]);
        }

        self.block = then;
        let stored = self.lane_expression(parts, lane, 3);
        self.at().store(place, offset, stored, Access::PLAIN);
        self.at().jump(join, &[]);
        self.block = join;
    }

    fn lane_condition(&mut self, parts: &Ingredients, op: Op) -> Value {
        let ty = self.pick(&parts.lanes);
        let [left, right] = [1, 0].map(|depth| self.lane_expression(parts, ty, depth));
        self.at().binary(op, left, right)
    }

    fn array_in(&mut self, buffer: Value) -> Value {
        let stretch = self.pick(&[0, STRETCH]);
        let skew = self.pick(&[0, 0, 1, 4, 16]);
        let start = self.at().with_immediate(Op::PtrAdd, buffer, stretch + 8 + skew);
        let more = if self.random.bool() { self.below(Type::I64, 32) } else { self.func.int(Type::I64, 0) };
        self.at().binary(Op::PtrAdd, start, more)
    }

    fn lane_expression(&mut self, parts: &Ingredients, ty: Type, depth: u32) -> Value {
        let working = if self.random.bool() { ty } else { self.pick(&[parts.lanes[0], parts.lanes[1], Type::I32]) };
        let operand = |body: &mut Self| body.lane_expression(parts, working, depth - 1);
        let value = match if depth == 0 { 0 } else { self.random.u8(..12) } {
            0..=2 if self.chance(20) => self.constant(ty),
            0..=2 => self.pick(&parts.leaves),
            3..=6 => {
                let op = self.pick(&ARITHMETIC);
                let left = operand(self);
                let right = operand(self);
                self.at().binary(op, left, right)
            }
            7 => {
                let op = self.pick(&[Op::Shl, Op::LShr, Op::AShr, Op::RotL, Op::RotR]);
                let count = self.random.i64(..64);
                let shifted = operand(self);
                let mask = self.pick(&[3, 63]);
                self.at().with_immediate(op, shifted, count & mask)
            }
            8 => {
                let left = operand(self);
                let right = operand(self);
                let difference = self.at().binary(Op::Sub, left, right);
                self.at().unary(Op::Abs, difference)
            }
            9 => self.through_floats(parts),
            _ => {
                let op = self.pick(&[Op::Eq, Op::Ne, Op::SLt, Op::SLe, Op::ULt, Op::ULe]);
                let left = operand(self);
                let right = operand(self);
                let holds = self.at().binary(op, left, right);
                let if_true = operand(self);
                let if_false = operand(self);
                if self.random.bool() { holds } else { self.at().select(holds, if_true, if_false) }
            }
        };
        let extension = self.pick(&[Op::ZExt, Op::SExt]);
        self.at().resize(extension, ty, value)
    }

    /// The operands are small, so that the result fits.
    fn through_floats(&mut self, parts: &Ingredients) -> Value {
        let [left, right] = [(); 2].map(|()| {
            let number = self.lane_expression(parts, Type::I32, 0);
            let small = self.at().with_immediate(Op::AShr, number, 17);
            self.at().convert(Op::SIntToFloat, Type::F32, small)
        });
        let op = self.pick(&[Op::FAdd, Op::FSub, Op::FMul]);
        let sign = self.pick(&[Op::FNeg, Op::FAbs]);
        let result = self.at().binary(op, left, right);
        let result = self.at().unary(sign, result);
        self.at().convert(Op::FloatToSInt, Type::I32, result)
    }
}
