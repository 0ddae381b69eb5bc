//! Shapes that passes look for and that chance would seldom make, each now and then a little wrong.

use weft_ir::{Access, Op, Type, Value};

use super::body::{Body, SAFE_INDEXES};
use super::expression::is_ordinary;

impl Body<'_> {
    pub fn idiom(&mut self) {
        match self.random.u8(..6) {
            0 => self.gather_bytes(),
            1 => self.scatter_bytes(),
            2 | 3 => self.equality_chain(),
            4 => self.twin_stores(),
            _ => self.erroneous_path(),
        }
    }

    /// The positions of 2, 4 or 8 bytes, in either order.
    fn byte_order(&mut self) -> Vec<i32> {
        let mut order: Vec<i32> = (0..self.pick(&[2, 4, 8])).collect();
        if self.random.bool() {
            order.reverse();
        }
        if self.chance(25) {
            let [one, other] = [(); 2].map(|()| self.random.usize(..order.len()));
            order[one] = other as i32;
        }
        order
    }

    /// A number put together from the bytes of memory, or of another.
    fn gather_bytes(&mut self) {
        let order = self.byte_order();
        let (base, ..) = self.stretch(false);
        let ty = if order.len() == 8 { Type::I64 } else { Type::I32 };
        let source = self.chance(30).then(|| self.value(ty));
        let mut number = self.func.int(ty, 0);
        for (place, position) in (0..).zip(order) {
            let byte = match source {
                Some(source) => self.byte_of(source, position),
                None => self.at().load(Type::I8, base, position, Access::PLAIN),
            };
            let extension = if self.chance(4) { Op::SExt } else { Op::ZExt };
            let wide = self.at().convert(extension, ty, byte);
            let shifted = self.at().with_immediate(Op::Shl, wide, place * 8);
            let op = self.pick(&[Op::Or, Op::Or, Op::Add]);
            number = self.at().binary(op, number, shifted);
            if self.chance(4) {
                self.store();
            }
        }
        self.keep(number);
    }

    fn byte_of(&mut self, number: Value, position: i32) -> Value {
        let op = self.pick(&[Op::LShr, Op::AShr]);
        let shifted = self.at().with_immediate(op, number, i64::from(position) * 8);
        self.at().convert(Op::Trunc, Type::I8, shifted)
    }

    fn scatter_bytes(&mut self) {
        let order = self.byte_order();
        let (base, ..) = self.stretch(true);
        let number = self.stored_value(Type::I64);
        let mut places = (0..).zip(order).collect::<Vec<_>>();
        self.random.shuffle(&mut places);
        for (place, position) in places {
            let byte = self.byte_of(number, position);
            self.at().store(base, place, byte, Access::PLAIN);
        }
    }

    /// Tests of one value against several constants, of which some share what follows.
    fn equality_chain(&mut self) {
        let ty = self.ordinary_type();
        let value = self.value(ty);
        let mut after = self.new_join();
        for _ in 0..self.random.usize(1..5) {
            let mut matched = self.new_join();
            for _ in 0..self.pick(&[1, 1, 2, 4]) {
                let number =
                    if self.chance(70) { self.func.int(ty, self.random.i64(-2..12)) } else { self.constant(ty) };
                let test = if self.chance(90) { Op::Eq } else { self.pick(&[Op::ULt, Op::SLt]) };
                let matches = self.at().binary(test, value, number);
                self.jump_if(matches, &mut matched);
            }
            let otherwise = self.block;
            let values = self.values.clone();
            self.resume_at(matched);
            self.statement();
            self.jump_to(&mut after);
            self.block = otherwise;
            self.values = values;
        }
        self.jump_to(&mut after);
        self.resume_at(after);
    }

    /// Both arms of a branch end by storing to the same place.
    fn twin_stores(&mut self) {
        let (base, element, _) = self.stretch(true);
        let condition = self.condition();
        let access = self.access(element, None);
        let mut after = self.new_join();
        let arms = [(); 2].map(|()| self.func.add_block());
        self.at().branch(condition, arms[0], arms[1]);
        for arm in arms {
            self.block = arm;
            let value = self.stored_value(element);
            self.at().store(base, 0, value, access);
            self.jump_to(&mut after);
        }
        self.resume_at(after);
    }

    /// An access whose pointer is null on a path that is all but never taken.
    fn erroneous_path(&mut self) {
        let value = self.value(Type::I32);
        let pointer = self.value(Type::PTR);
        let rare = self.random.i32(..);
        let null = self.func.int(Type::PTR, 0);
        let goes_wrong = self.at().with_immediate(Op::Eq, value, rare.into());
        let [wrong, join] = [(); 2].map(|()| self.func.add_block());
        let [_, right] = self.at().branch(goes_wrong, wrong, join);
        self.func.push_argument(right, pointer);
        self.block = wrong;
        self.note(value);
        self.at().jump(join, &[null]);
        self.block = join;
        let pointer = self.func.add_parameter(join, Type::PTR);
        let digest = self.digest(pointer);
        self.keep(digest);
    }

    /// Reads and writes the grid at a sum of multiples of a loop's counter and of what the loop leaves alone.
    pub fn strided_access(&mut self, counter: Value) {
        let ty = self.func.ty(counter);
        let fixed = |body: &mut Self| {
            let steady = (0..body.values.len()).filter(|it| !body.writable.contains(it) && body.values[*it] != counter);
            let steady: Vec<usize> = steady.filter(|&variable| is_ordinary(body.type_of(variable))).collect();
            let value = match body.random.choice(steady) {
                Some(variable) if body.random.bool() => body.convert(body.values[variable], ty),
                _ => body.constant(ty),
            };
            body.at().with_immediate(Op::And, value, i64::from(SAFE_INDEXES) - 1)
        };
        let stride = fixed(self);
        let row = fixed(self);
        let step = self.at().binary(Op::Mul, counter, stride);
        let start = self.at().with_immediate(Op::Mul, row, 5);
        // The step is at most 49, so the index is from 0 to 84, which even an `i8` holds.
        let (direction, margin) = self.pick(&[(Op::Add, 0), (Op::Add, 0), (Op::Sub, 49)]);
        let start = self.at().with_immediate(Op::Add, start, margin);
        let index = self.at().binary(direction, start, step);
        let element = self.shared.pointee;
        let grid = self.func.address(self.shared.grid, 0);
        let access = self.access(element, None);
        let pointer = self.element_at(grid, element, index);
        let [from, to] = [(); 2].map(|()| self.random.i32(0..3) * element.bytes() as i32);
        let old = self.at().load(element, pointer, from, access);
        let new = self.stored_value(element);
        self.at().store(pointer, to, new, access);
        let digest = self.digest(old);
        let sum = self.func.address(self.shared.sum, 0);
        let plain = Access::PLAIN;
        let total = self.at().load(Type::I64, sum, 0, plain);
        let total = self.at().binary(Op::Add, total, digest);
        self.at().store(sum, 0, total, plain);
    }
}
