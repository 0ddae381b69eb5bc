//! Random functions on vectors of every shape, each of which checks itself.
//!
//! Operands come from memory, constants, scalars and earlier results. Each result is stored, and the code traps unless
//! its bytes are the evaluator's.

use std::collections::HashMap;

use fastrand::Rng;
use weft_ir::{
    Access, Builder, Function, Lanes, Loc, Op, Position, Promises, Signature, SlotData, Symbol, Type, Value,
    evaluate_lanes, float_from_f64, is_nan, types_fit,
};

const SIZES: [u32; 16] = [1, 2, 4, 8, 8, 16, 16, 16, 32, 32, 32, 64, 64, 64, 128, 256];
const FLOATS: [f64; 10] = [0.0, -0.0, 1.0, -2.5, 0.1, 7.0, 100.5, 3e9, 1e30, f64::NAN];
const CHECKS_PER_FUNCTION: usize = 8;

struct Generator<'a> {
    builder: Builder<'a>,
    rng: &'a mut Rng,
    known: HashMap<Value, Lanes>,
    /// The results so far, all of which dominate the current place.
    results: Vec<Value>,
}

pub fn function(symbol: Symbol, rng: &mut Rng) -> Function {
    let mut func = Function::new(Default::default(), symbol, Signature::default());
    let entry = func.entry();
    let builder = Builder::at_end(&mut func, entry, Loc::NONE);
    let mut generator = Generator { builder, rng, known: HashMap::new(), results: Vec::new() };

    let mut ty = generator.any_type();
    while generator.results.len() < CHECKS_PER_FUNCTION {
        if generator.rng.bool() {
            ty = generator.any_type();
        }
        if let Some(result) = generator.operation(ty).filter(|&result| generator.learn(result)) {
            generator.check(result);
            generator.results.push(result);
        }
    }
    generator.builder.statement(Op::Return, &[]);
    func
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn any_type(&mut self) -> Type {
        let lane = self.pick(&Type::LANES);
        self.vector_type(lane)
    }

    fn vector_type(&mut self, lane: Type) -> Type {
        Type::vector(lane, (self.pick(&SIZES) / lane.bytes()).max(1))
    }

    fn lanes_of(&self, value: Value) -> Lanes {
        let ty = self.builder.ty(value);
        let known = self.known.get(&value).cloned().or_else(|| self.builder.as_lanes(value));
        known.unwrap_or_else(|| Lanes::from_fn(ty, |_| 0))
    }

    /// Evaluates a new instruction. One that is undefined, or whose bits are not promised, is deleted again.
    fn learn(&mut self, value: Value) -> bool {
        if self.builder.is_constant(value) || self.known.contains_key(&value) {
            return true;
        }
        let instruction = self.builder.instruction(value);
        let operands: Vec<Lanes> = self.builder.operands(value).map(|operand| self.lanes_of(operand)).collect();
        let lane = instruction.ty.lane();
        let makes_nan = |result: &Lanes| instruction.rounds() && result.all().iter().any(|&bits| is_nan(lane, bits));
        match evaluate_lanes(&self.builder, instruction, &operands) {
            Ok(result) if !makes_nan(&result) => {
                self.known.insert(value, result);
                true
            }
            _ => {
                self.builder.remove(value);
                false
            }
        }
    }

    fn random_lanes(&mut self, ty: Type) -> Lanes {
        let lane = ty.lane();
        // A long vector would almost always have some lane for which an operation is undefined.
        let is_tame = self.rng.bool();
        Lanes::from_fn(ty, |_| match self.rng.u8(..5) {
            _ if lane.is_float() => float_from_f64(lane, self.pick(if is_tame { &FLOATS[4..7] } else { &FLOATS })),
            0 if !is_tame => self.rng.i128(-1..2) as u128,
            1 => lane.sign_bit() - self.rng.u128(..2),
            2 => self.rng.u128(1..8),
            _ => self.rng.u128(..) | u128::from(is_tame),
        })
    }

    /// Room for a vector, which is aligned or not.
    fn room(&mut self, ty: Type) -> Value {
        let slot = self.builder.slots.push(SlotData::new(u64::from(ty.bytes()) + 16, 16));
        let offset = self.pick(&[0, 0, 4, 16]);
        self.builder.slot_address(slot, offset)
    }

    fn in_memory(&mut self, lanes: &Lanes) -> Value {
        let address = self.room(lanes.ty());
        let constant = self.builder.constant_of(lanes);
        self.builder.store(address, 0, constant, Access::PLAIN);
        address
    }

    /// A scalar or a vector.
    fn operand(&mut self, ty: Type) -> Value {
        let earlier: Vec<Value> = self.results.iter().copied().filter(|&it| self.builder.ty(it) == ty).collect();
        let lanes = self.random_lanes(ty);
        let value = match self.rng.u8(..10) {
            0..3 if !earlier.is_empty() => self.pick(&earlier),
            3 => self.builder.constant_of(&lanes),
            4 => self.builder.splat_constant(ty, lanes.lane(0)),
            5 if ty.is_vector() => {
                let scalar = self.operand(ty.lane());
                self.builder.splat(ty, scalar)
            }
            _ => {
                let address = self.in_memory(&lanes);
                let load = self.builder.load(ty, address, 0, Access::PLAIN);
                self.known.insert(load, lanes);
                load
            }
        };
        self.learn(value);
        value
    }

    /// None if what was drawn does not exist for this type.
    fn operation(&mut self, ty: Type) -> Option<Value> {
        let mask_type = ty.with_integer_lanes();
        let first = self.operand(ty);
        let second = self.operand(ty);
        Some(match self.rng.u8(..29) {
            0..10 => return self.lanewise(first, second),
            10..16 => self.shuffle(first, second),
            16 | 17 => self.insertions(first),
            18 => {
                let lane = self.rng.u32(..ty.lane_count());
                self.builder.extract(first, lane)
            }
            19 => {
                let indices = self.operand(mask_type);
                let second = self.pick(&[first, second]);
                self.builder.permute(first, second, indices)
            }
            20 => match ty.lane() {
                Type::I8 if ty.bytes() >= 8 && self.rng.bool() => self.builder.sum_distances(first, second),
                Type::I16 if ty.bytes() >= 4 && self.rng.bool() => self.builder.sum_products(first, second),
                lane => {
                    let op =
                        self.pick(if lane.is_int() { &[Op::Add, Op::Mul, Op::UMax] } else { &[Op::FAdd, Op::FMul] });
                    self.builder.reduce(op, first)
                }
            },
            21 => {
                let lane = self.pick(&Type::LANES);
                let others = [Type::try_vector(lane, ty.bits() / lane.bits()), Type::try_int(ty.bits())];
                let other = self.pick(&others)?;
                self.builder.reinterpret(other, first)
            }
            22 => self.masked_access(first),
            23 | 24 => {
                let mask = self.mask(mask_type, 2);
                self.builder.blend(mask, first, second)
            }
            25 => self.mask(mask_type, 2),
            26 | 27 => self.logic(mask_type, 4),
            _ => self.choice(first, second),
        })
    }

    fn lanewise(&mut self, first: Value, second: Value) -> Option<Value> {
        let ty = self.builder.ty(first);
        let to = self.pick(&Type::LANES);
        let exists = |&op: &Op| {
            let result = match op {
                _ if op.is_conversion() => to,
                _ if op.is_test() => Type::I1,
                _ => ty.lane(),
            };
            let operands = vec![ty.lane(); op.arity().unwrap_or(0)];
            op.works_lanewise() && (types_fit(op, result, &operands) || op.is_only_lanewise() && result.is_int())
        };
        let ops: Vec<Op> = Op::ALL.iter().copied().filter(exists).collect();
        let op = self.pick(&ops);
        if op.is_conversion() {
            return Some(self.builder.convert(op, Type::try_vector(to, ty.lane_count())?, first));
        }

        let promises = match op {
            Op::FLt | Op::FLe if self.rng.bool() => Promises::SIGNALS,
            _ => Promises::empty(),
        };
        Some(self.builder.arithmetic(op, promises, &[first, second][..op.arity()?]))
    }

    fn learned(&mut self, value: Value) -> Value {
        assert!(self.learn(value), "the operation is defined for all operands");
        value
    }

    /// Mostly comparisons, perhaps of lanes of another width, and logic on them.
    fn mask(&mut self, ty: Type, depth: u32) -> Value {
        let mask = match self.rng.u8(..8) {
            0 | 1 => return self.operand(ty),
            2 | 3 if depth > 0 => {
                let left = self.mask(ty, depth - 1);
                let right =
                    if self.rng.bool() { self.mask(ty, depth - 1) } else { self.builder.splat_constant(ty, u128::MAX) };
                let op = self.pick(&[Op::And, Op::Or, Op::Xor]);
                self.builder.binary(op, left, right)
            }
            4 if depth > 0 => {
                let lane = self.pick(&Type::LANES[..4]);
                let other = self.mask(Type::try_vector(lane, ty.lane_count()).unwrap_or(ty), depth - 1);
                self.builder.resize(Op::SExt, ty, other)
            }
            _ => self.comparison(ty),
        };
        self.learned(mask)
    }

    fn comparison(&mut self, ty: Type) -> Value {
        let (op, lane) = match ty.lane() {
            Type::I32 if self.rng.bool() => (self.pick(&[Op::FEq, Op::FLt, Op::FUnordered]), Type::F32),
            Type::I64 if self.rng.bool() => (self.pick(&[Op::FEq, Op::FLe, Op::FUnordered]), Type::F64),
            lane => (self.pick(&[Op::Eq, Op::Ne, Op::SLt, Op::SLe, Op::ULt, Op::ULe]), lane),
        };
        let left = self.operand(ty.with_lane(lane));
        let right = self.operand(ty.with_lane(lane));
        self.builder.binary(op, left, right)
    }

    /// A tree of `and`, `or` and `xor`, some of whose leaves are the same.
    fn logic(&mut self, ty: Type, most_operations: u32) -> Value {
        let ones = self.builder.splat_constant(ty, u128::MAX);
        let mut nodes = vec![ones, self.operand(ty), self.operand(ty), self.operand(ty)];
        let mut last = self.operand(ty);
        for _ in 0..self.rng.u32(1..=most_operations) {
            let mut operands = [last, self.pick(&nodes)];
            self.rng.shuffle(&mut operands);
            let op = self.pick(&[Op::And, Op::Or, Op::Xor]);
            let next = self.builder.binary(op, operands[0], operands[1]);
            nodes.push(last);
            last = self.learned(next);
        }
        last
    }

    /// Mostly regular patterns, in groups of lanes, since those have instructions of their own.
    fn shuffle(&mut self, first: Value, second: Value) -> Value {
        let ty = self.builder.ty(first);
        let zero = self.builder.zero(ty);
        let sources = self.pick(&[[first, second], [first, second], [first, first], [first, zero], [zero, first]]);
        let result = if self.rng.bool() { ty } else { self.vector_type(ty.lane()) };
        let group = self
            .pick(&[1, 1, 1, 1, 2, 4, 8 / ty.lane().bytes(), 16 / ty.lane().bytes()])
            .min(ty.lane_count())
            .min(result.lane_count());

        // Many instructions do the same in each 16 bytes.
        let whole = ty.lane_count() / group;
        let count = if self.rng.u8(..3) == 0 { (16 / ty.lane().bytes() / group).clamp(1, whole) } else { whole };
        let kind = self.rng.u8(..10);
        let number = self.rng.u32(..2 * count);
        let mut indices = Vec::new();
        for place in 0..result.lane_count() / group {
            let start = place / count * count % whole;
            let place = if count < whole { place % count } else { place };
            let index = match kind {
                0 => place + number,
                1 => place ^ number,
                2 => place / 2 + place % 2 * count + number % 2 * count / 2,
                3 => 2 * place + number % 2,
                4 => number,
                5 => place + self.rng.u32(..2) * count,
                6 => place ^ self.rng.u32(..4),
                7 => place % (1 << (number % 5)),
                _ => self.rng.u32(..2 * count),
            };
            let index = index / count % 2 * whole + start + index % count;
            indices.extend((0..group).map(|lane| (index * group + lane) as u16));
        }
        self.builder.shuffle(sources[0], sources[1], &indices)
    }

    fn insertions(&mut self, mut vector: Value) -> Value {
        let ty = self.builder.ty(vector);
        if self.rng.bool() {
            vector = self.builder.zero(ty);
        }
        let first = self.rng.u32(..ty.lane_count());
        for lane in first..first + self.pick(&[1, 2, 3, ty.lane_count().min(16)]) {
            let scalar = self.operand(ty.lane());
            vector = self.builder.insert_lane(vector, scalar, lane % ty.lane_count());
            self.learn(vector);
        }
        vector
    }

    /// A masked store, and a load with another mask.
    fn masked_access(&mut self, stored: Value) -> Value {
        let ty = self.builder.ty(stored);
        let [store_mask, load_mask] = [(); 2].map(|()| self.mask(ty.with_integer_lanes(), 1));
        let old = self.random_lanes(ty);
        let address = self.in_memory(&old);
        self.builder.masked_store(address, stored, store_mask, Access::PLAIN);
        let load = self.builder.masked_load(ty, address, load_mask, Access::PLAIN);

        let [new, store_mask, load_mask] = [stored, store_mask, load_mask].map(|value| self.lanes_of(value));
        let is_on = |mask: &Lanes, lane| mask.lane(lane) & ty.lane().sign_bit() != 0;
        let expected = Lanes::from_fn(ty, |lane| match (is_on(&load_mask, lane), is_on(&store_mask, lane)) {
            (false, _) => 0,
            (true, false) => old.lane(lane),
            (true, true) => new.lane(lane),
        });
        self.known.insert(load, expected);
        load
    }

    /// A `select`, or a block's parameter.
    fn choice(&mut self, if_true: Value, if_false: Value) -> Value {
        let number = self.operand(Type::I32);
        let condition = self.builder.with_immediate(Op::SLt, number, 0);
        let holds = self.lanes_of(number).lane(0) & Type::I32.sign_bit() != 0;

        let chosen = if self.rng.bool() {
            self.builder.select(condition, if_true, if_false)
        } else {
            let join = self.builder.add_block();
            let edges = self.builder.branch(condition, join, join);
            self.builder.push_argument(edges[0], if_true);
            self.builder.push_argument(edges[1], if_false);
            self.builder.position = Position::End(join);
            let ty = self.builder.ty(if_true);
            self.builder.add_parameter(join, ty)
        };
        self.known.insert(chosen, self.lanes_of(if holds { if_true } else { if_false }));
        chosen
    }

    fn check(&mut self, value: Value) {
        let ty = self.builder.ty(value);
        let address = self.room(ty);
        self.builder.store(address, 0, value, Access::PLAIN);

        let word = Type::int(ty.bits().min(64));
        let mut differences = self.builder.zero(word);
        for (index, bytes) in (0..).zip(self.lanes_of(value).to_bytes().chunks(8)) {
            let expected = self.builder.constant_from_bytes(word, bytes);
            let found = self.builder.load(word, address, 8 * index, Access::PLAIN);
            let difference = self.builder.binary(Op::Xor, found, expected);
            differences = self.builder.binary(Op::Or, differences, difference);
        }

        let agrees = self.builder.with_immediate(Op::Eq, differences, 0);
        let [good, bad] = [(); 2].map(|()| self.builder.add_block());
        self.builder.branch(agrees, good, bad);
        self.builder.position = Position::End(bad);
        self.builder.statement(Op::Trap, &[]);
        self.builder.position = Position::End(good);
    }
}
