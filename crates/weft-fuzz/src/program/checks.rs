//! Checks of undefined behaviour. They all pass, so one that a pass moves out from under its guard traps.

use weft_ir::{Check, Op, PointerTests, Reaction, Sanitizers, Test, Type, Value};

use super::body::{Body, SAFE_INDEXES};

impl Body<'_> {
    pub fn check(&mut self) {
        self.func.sanitization.enabled |= Sanitizers::UNDEFINED;
        self.func.sanitization.trapping |= Sanitizers::UNDEFINED;
        match self.random.u8(..3) {
            0 => self.check_guarded_condition(),
            1 => self.check_guarded_pointer(),
            _ => self.check_step(),
        }
    }

    fn check_guarded_condition(&mut self) {
        let value = self.value(self.shared.style.types[0]);
        let limit = self.random.i64(1..8);
        let is_small = self.at().with_immediate(Op::ULt, value, limit);
        self.only_if(is_small, |body| {
            // The guard rules this out, but ranges must work to see it.
            let square = body.at().binary(Op::Mul, value, value);
            let fails = body.at().with_immediate(Op::Eq, square, limit * limit);
            body.emit_check(Test::Condition, &[fails]);
            body.statements();
        });
    }

    fn check_guarded_pointer(&mut self) {
        let condition = self.condition();
        let real = self.value(Type::PTR);
        let null = self.func.int(Type::PTR, 0);
        let pointer = self.at().select(condition, real, null);
        self.only_if(condition, |body| {
            let align = body.pick(&[1, body.shared.pointee.bytes()]);
            let tests = PointerTests { null: true, align, wraps_up: body.random.bool(), ..PointerTests::NONE };
            let offset = body.func.int(Type::I64, body.random.i64(0..16));
            body.emit_check(Test::Pointer(tests), &[pointer, offset]);
            body.statements();
        });
    }

    fn check_step(&mut self) {
        let pointer = self.value(Type::PTR);
        let index = self.below(self.shared.style.types[0], SAFE_INDEXES);
        let index = self.convert(index, Type::I64);
        let offset = self.func.int(Type::I64, 0);
        let scale = self.func.int(Type::I64, 1 << self.random.u8(..4));

        let tests = PointerTests { wraps_up: true, wraps_down: self.random.bool(), ..PointerTests::NONE };
        self.emit_check(Test::Pointer(tests), &[pointer, offset, index, scale]);
    }

    fn emit_check(&mut self, test: Test, operands: &[Value]) {
        let no_handler = self.func.int(Type::PTR, 0);
        let check = Check { test, reaction: Reaction::Trap, site: 0, line: 0 };
        self.at().emit(check.instruction(), &[&[no_handler], operands].concat());
    }
}
