//! Random functions in the shapes that selection looks for, each of which checks itself.
//!
//! Every value is evaluated as it is made, and the code traps unless the machine agrees.

use fastrand::Rng;
use weft_ir::{
    Access, Builder, Case, Function, Instruction, Loc, Op, Outcome, Position, Signature, SlotData, Symbol, Type, Value,
    evaluate, float_from_f64, is_nan,
};

const INTEGERS: [Type; 9] =
    [Type::I1, Type::I8, Type::I16, Type::I32, Type::I32, Type::I32, Type::I64, Type::I64, Type::I128];
const FLOATS: [Type; 3] = [Type::F32, Type::F64, Type::F80];
const MEMORY_BYTES: usize = 128;

/// A value of the IR, and the bits that it will have.
#[derive(Clone, Copy)]
struct Known {
    value: Value,
    bits: u128,
}

struct Generator<'a> {
    builder: Builder<'a>,
    rng: &'a mut Rng,
    /// Values that dominate the current place.
    available: Vec<Known>,
    memory: [u8; MEMORY_BYTES],
    /// The memory's address as a constant, and as a pointer in a register.
    bases: [Value; 2],
    identity: Symbol,
}

/// `identity` must return its one `i64` argument.
pub fn function(symbol: Symbol, identity: Symbol, rng: &mut Rng) -> Function {
    let mut func = Function::new(Default::default(), symbol, Signature::default());
    let slot = func.slots.push(SlotData::new(MEMORY_BYTES as u64, 16 << rng.u32(0..2)));
    let entry = func.entry();
    let bases = [func.slot_address(slot, 0); 2];
    let builder = Builder::at_end(&mut func, entry, Loc::NONE);
    let mut generator = Generator { builder, rng, available: Vec::new(), memory: [0; MEMORY_BYTES], bases, identity };
    let address = generator.builder.reinterpret(Type::I64, bases[0]);
    let address = generator.through_call(Known { value: address, bits: 0 }).value;
    generator.bases[1] = generator.builder.reinterpret(Type::PTR, address);
    for offset in (0..MEMORY_BYTES).step_by(8) {
        let word = generator.constant(Type::I64);
        generator.store(bases[0], 0, offset, word);
    }
    (0..12).for_each(|_| generator.statement());
    generator.builder.statement(Op::Return, &[]);
    func
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn any_type(&mut self) -> Type {
        if self.rng.u8(..4) == 0 { self.pick(&FLOATS) } else { self.pick(&INTEGERS) }
    }

    fn exactly(&mut self, ty: Type, bits: u128) -> Known {
        Known { value: self.builder.constant(ty, bits), bits: bits & ty.mask() }
    }

    fn constant(&mut self, ty: Type) -> Known {
        let power = 1u128 << self.rng.u32(..ty.bits());
        let bits = match self.rng.u8(..8) {
            _ if ty.is_float() => float_from_f64(ty, self.pick(&[0.0, -0.0, 1.0, -2.5, 0.1, 7.0, 1e10, 1.5e19])),
            0 | 1 => self.rng.i128(-1..4) as u128,
            2 => self.rng.u128(..80),
            3 => self.pick(&[power, !power]),
            4 => self.pick(&[power - 1, 0xff, 0xffff, 0xffff_ffff]),
            _ => self.rng.u128(..),
        };
        self.exactly(ty, bits)
    }

    /// None where the operation is undefined, or its bits are not promised.
    fn apply(&mut self, op: Op, ty: Type, operands: &[Known]) -> Option<Known> {
        let instruction = Instruction::new(op, ty);
        let bits = operands.iter().map(|known| known.bits);
        let Outcome::Value(bits) = evaluate(instruction, self.builder.ty(operands[0].value), &Vec::from_iter(bits))
        else {
            return None;
        };
        let values: Vec<Value> = operands.iter().map(|known| known.value).collect();
        (!ty.is_float() || !is_nan(ty, bits)).then(|| Known { value: self.builder.emit(instruction, &values), bits })
    }

    fn through_call(&mut self, argument: Known) -> Known {
        let callee = self.builder.address(self.identity, 0);
        Known { value: self.builder.call(&Signature::returning(Type::I64), callee, &[argument.value]), ..argument }
    }

    /// A pointer into the memory, and how far in it points.
    fn pointer(&mut self, depth: u32) -> (Value, usize) {
        let base = self.pick(&self.bases.clone());
        let index = self.expression(Type::I64, depth.saturating_sub(1));
        let mut index = Some(index);
        let steps =
            [(Op::And, 3), (Op::Add, self.rng.u128(..2)), (Op::Mul, self.pick(&[1, 2, 4, 8, 12])), (Op::Add, 5)];
        for (op, number) in steps {
            let number = self.exactly(Type::I64, number);
            index = index.and_then(|index| self.apply(op, Type::I64, &[index, number]));
        }
        match index.filter(|_| self.rng.bool()) {
            Some(index) => (self.builder.binary(Op::PtrAdd, base, index.value), index.bits as usize),
            None => (self.builder.with_immediate(Op::PtrAdd, base, 16), 16),
        }
    }

    fn load(&mut self, ty: Type, pointer: Value, at: usize, offset: usize) -> Known {
        let mut bytes = [0; 16];
        bytes[..ty.bytes() as usize].copy_from_slice(&self.memory[at + offset..][..ty.bytes() as usize]);
        Known { value: self.builder.load(ty, pointer, offset as i32, Access::PLAIN), bits: u128::from_le_bytes(bytes) }
    }

    fn store(&mut self, pointer: Value, at: usize, offset: usize, stored: Known) {
        let size = self.builder.ty(stored.value).bytes() as usize;
        self.memory[at + offset..][..size].copy_from_slice(&stored.bits.to_le_bytes()[..size]);
        self.builder.store(pointer, offset as i32, stored.value, Access::PLAIN);
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Known {
        loop {
            let made =
                if depth == 0 || self.rng.u8(..6) == 0 { self.leaf(ty, depth) } else { self.operation(ty, depth - 1) };
            if let Some(made) = made {
                if self.rng.u8(..4) == 0 {
                    self.available.push(made);
                }
                return made;
            }
        }
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> Option<Known> {
        match self.rng.u8(..6) {
            0 => Some(self.constant(ty)),
            1..4 => {
                let fitting: Vec<Known> =
                    self.available.iter().copied().filter(|known| self.builder.ty(known.value) == ty).collect();
                (!fitting.is_empty()).then(|| self.pick(&fitting))
            }
            _ if ty == Type::I1 => None,
            _ => {
                let (pointer, at) = if depth == 0 { (self.bases[1], 0) } else { self.pointer(depth) };
                let offset = self.rng.usize(..48);
                if ty.is_float() {
                    let stored = self.constant(ty);
                    self.store(pointer, at, offset, stored);
                }
                Some(self.load(ty, pointer, at, offset))
            }
        }
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Option<Known> {
        use Op::*;
        let other = self.any_type();
        // Wide division and conversion are libgcc's, which these programs are not linked with.
        let (op, from) = match self.rng.u8(..10) {
            0 => {
                let operands = [Type::I1, ty, ty].map(|ty| self.expression(ty, depth));
                return self.apply(Select, ty, &operands);
            }
            1..4 if ty == Type::I128 && other.is_float() || other == Type::I128 && ty.is_float() || ty == other => {
                return None;
            }
            1..4 if ty.bits() == other.bits() => (Bitcast, other),
            1..4 if ty.is_float() => {
                (if other.is_float() { FConvert } else { self.pick(&[SIntToFloat, UIntToFloat]) }, other)
            }
            1..4 if other.is_float() => (self.pick(&[FloatToSInt, FloatToUInt]), other),
            1..4 => (if ty.bits() < other.bits() { Trunc } else { self.pick(&[ZExt, SExt]) }, other),
            _ if ty.is_float() => (self.pick(&[FAdd, FSub, FMul, FDiv, FNeg, FAbs, FCopySign]), ty),
            4..9 if ty == Type::I1 && other.is_float() => {
                (self.pick(&[FEq, FNe, FLt, FLe, FUnordered, FSignBit]), other)
            }
            4..8 if ty == Type::I1 => (self.pick(&[Eq, Ne, SLt, SLe, ULt, ULe]), other),
            8 if ty == Type::I1 => (
                self.pick(&[SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow]),
                other,
            ),
            4 => (self.pick(&[SMulHigh, UMulHigh, RotL, RotR, SMin, SMax, UMin, UMax, Abs, Clz, Ctz, Popcount]), ty),
            5 if ty != Type::I128 => (self.pick(&[SDiv, UDiv, SRem, URem]), ty),
            5 => (ByteSwap, ty),
            _ => (self.pick(&[Add, Add, Add, Sub, Mul, And, And, Or, Xor, Shl, Shl, LShr, AShr]), ty),
        };
        let mut operands: Vec<Known> = (0..op.arity()?).map(|_| self.expression(from, depth)).collect();
        match self.rng.u8(..8) {
            0..3 if operands.len() == 2 => operands[1] = self.constant(from),
            3 if op == Shl => operands[0] = self.exactly(from, 1),
            4 if let Some(twin) =
                [(SDiv, SRem), (URem, UDiv), (Mul, UMulHigh), (SMulHigh, Mul)].iter().find(|pair| pair.0 == op) =>
            {
                let twin = self.apply(twin.1, ty, &operands)?;
                self.available.push(twin);
            }
            _ => {}
        }
        self.apply(op, ty, &operands)
    }

    /// Goes on if the condition is as expected, and traps otherwise.
    fn expect(&mut self, condition: Known) {
        let good = self.builder.add_block();
        let bad = self.builder.add_block();
        let [if_true, if_false] = if condition.bits == 1 { [good, bad] } else { [bad, good] };
        self.builder.branch(condition.value, if_true, if_false);
        self.builder.position = Position::End(bad);
        self.builder.statement(Op::Trap, &[]);
        self.builder.position = Position::End(good);
    }

    fn check(&mut self, known: Known) {
        let ty = self.builder.ty(known.value);
        let expected = self.builder.constant(ty, known.bits);
        let value = self.builder.binary(if ty.is_float() { Op::FEq } else { Op::Eq }, known.value, expected);
        self.expect(Known { value, bits: 1 });
    }

    fn statement(&mut self) {
        let ty = self.any_type();
        match self.rng.u8(..10) {
            6 if ty.is_int() => self.related_tests(ty),
            0 => {
                let condition = self.expression(Type::I1, 3);
                self.expect(condition);
            }
            1 if ty != Type::I1 => self.update(ty),
            2 => self.join(),
            3 if ty.is_int() && ty != Type::I128 => self.switch(ty),
            4 => {
                let argument = self.expression(Type::I64, 2);
                let result = self.through_call(argument);
                self.available.push(result);
            }
            5 => self.block_operation(),
            _ => {
                let result = self.expression(ty, 4);
                self.check(result);
            }
        }
    }

    /// Choices and branches on the same two operands, which may share their flags.
    fn related_tests(&mut self, ty: Type) {
        let pair = [(); 2].map(|()| self.expression(ty, 1));
        let Some(mut chosen) = self.apply(Op::Sub, ty, &pair) else { return };
        let zero = self.exactly(ty, 0);
        for _ in 0..4 {
            let op = self.pick(&[Op::Eq, Op::Ne, Op::SLt, Op::SLe, Op::ULt, Op::ULe]);
            let operands = self.pick(&[pair, pair, [pair[1], pair[0]], [chosen, zero]]);
            let Some(test) = self.apply(op, Type::I1, &operands) else { continue };
            if self.rng.bool() {
                self.expect(test);
            } else {
                chosen = self.apply(Op::Select, ty, &[test, pair[0], chosen]).unwrap_or(chosen);
            }
        }
        self.check(chosen);
    }

    fn update(&mut self, ty: Type) {
        let (pointer, at) = self.pointer(2);
        let other = self.expression(ty, 2);
        let mut stored = other;
        if ty.is_int() {
            let op = self.pick(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr, Op::AShr, Op::RotL]);
            let old = self.load(ty, pointer, at, 8);
            let operands = self.pick(&[[old, other], [other, old]]);
            stored = self.apply(op, ty, &operands).unwrap_or(other);
        }
        self.store(pointer, at, 8, stored);
        let again = self.load(ty, pointer, at, 8);
        self.check(again);
    }

    fn block_operation(&mut self) {
        let to = self.rng.usize(..32);
        let from = self.rng.usize(..32);
        let length = self.rng.usize(..=64);
        let (op, source) = if self.rng.bool() {
            let byte = self.expression(Type::I8, 1);
            self.memory[to..][..length].fill(byte.bits as u8);
            (Op::MemSet, byte.value)
        } else {
            self.memory.copy_within(from..from + length, to);
            let op = if from.abs_diff(to) >= length { Op::MemCopy } else { Op::MemMove };
            (op, self.builder.with_immediate(Op::PtrAdd, self.bases[0], from as i64))
        };
        let to = self.builder.with_immediate(Op::PtrAdd, self.bases[1], to as i64);
        let length = self.builder.int(Type::I64, length as i64);
        self.builder.block_operation(op, to, source, length, Access::PLAIN);
    }

    /// Two edges that pass different values to one block.
    fn join(&mut self) {
        let types: Vec<Type> =
            (0..self.rng.usize(1..9)).map(|_| if self.rng.bool() { Type::F80 } else { self.any_type() }).collect();
        let sides = [(); 2].map(|()| types.iter().map(|&ty| self.expression(ty, 1)).collect::<Vec<_>>());
        let condition = self.expression(Type::I1, 2);
        let join = self.builder.add_block();
        for (edge, side) in self.builder.branch(condition.value, join, join).into_iter().zip(&sides) {
            side.iter().for_each(|known| self.builder.push_argument(edge, known.value));
        }
        for (&ty, known) in types.iter().zip(&sides[1 - condition.bits as usize]) {
            self.available.push(Known { value: self.builder.add_parameter(join, ty), bits: known.bits });
        }
        self.builder.position = Position::End(join);
    }

    /// Every successor passes its number to one block, which checks it.
    fn switch(&mut self, ty: Type) {
        let key = self.expression(ty, 2);
        let join = self.builder.add_block();
        let successors = self.rng.u32(2..8);
        let reach = self.pick(&[4, 30, 200, 1 << 40]);
        let near = |rng: &mut Rng| (key.bits.wrapping_add(rng.i128(-reach..reach) as u128) & ty.mask()) as u64;
        let mut lows: Vec<u64> = (0..self.rng.usize(..40)).map(|_| near(self.rng)).collect();
        lows.sort_unstable();
        lows.dedup();
        let mut cases = Vec::new();
        for (index, &low) in lows.iter().enumerate() {
            let high = lows.get(index + 1).filter(|_| self.rng.u8(..4) == 0).map_or(low, |next| next - 1);
            cases.push(Case { low, high, successor: self.rng.u32(..successors) });
        }
        let taken = cases
            .iter()
            .find(|case| (case.low..=case.high).contains(&(key.bits as u64)))
            .map_or(0, |case| case.successor);
        let block = self.builder.block();
        self.builder.switch(key.value, cases, &vec![join; successors as usize]);
        for (number, edge) in (0..).zip(self.builder.outgoing(block).to_vec()) {
            let number = self.builder.int(Type::I32, number);
            self.builder.push_argument(edge, number);
        }
        self.builder.position = Position::End(join);
        let value = self.builder.add_parameter(join, Type::I32);
        self.check(Known { value, bits: taken.into() });
    }
}
