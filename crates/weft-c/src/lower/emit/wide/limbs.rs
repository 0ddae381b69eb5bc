//! Numbers as arrays of limbs: loops over them, changes of width, shifts, and searches for bits.

use weft_ir::{Access, Op, Type, Value};

use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::value::{Place, Rvalue};
use crate::types::{self, Integer};

pub const LIMB: Type = Type::I64;
pub const LIMB_BITS: u32 = 64;
pub const LIMB_BYTES: u32 = 8;

pub fn limb_count(range: Integer) -> u32 {
    u32::from(range.bits).div_ceil(LIMB_BITS)
}

/// Writes a loop whose body sees the indices from zero up to `trips`, and hands its state from each to the next.
/// Gives the state after the last.
pub fn repeat<'a, const N: usize>(
    code: &mut Code<'a>,
    trips: Value,
    initial: [Value; N],
    body: impl FnOnce(&mut Code<'a>, Value, [Value; N]) -> [Value; N],
) -> [Value; N] {
    if !code.is_reachable() {
        return initial;
    }
    let header = code.add_block();
    let done = code.add_block();
    let index = code.add_parameter(header, LIMB);
    let state = initial.map(|value| {
        let ty = code.ty(value);
        code.add_parameter(header, ty)
    });
    let zero = code.int(LIMB, 0);
    code.jump(header, &[&[zero], &initial[..]].concat());

    code.open(header);
    let is_done = code.binary(Op::Eq, index, trips);
    code.exit_if(is_done, done.into(), None);
    let next_state = body(code, index, state);
    let next_index = code.with_immediate(Op::Add, index, 1);
    let latch = code.block();
    code.jump(header, &[&[next_index], &next_state[..]].concat());
    let jump = code.end_of(latch);
    code.inner_latches.push(jump);

    code.enter(done);
    state
}

/// An integer in two's complement that fills its limbs. Only the code that makes one writes to it.
#[derive(Clone, Copy)]
pub struct Number {
    pub address: Value,
    pub count: u32,
    pub signed: bool,
}

impl Number {
    /// With no value yet.
    pub fn new(emit: &mut Emitter<'_>, count: u32, signed: bool) -> Number {
        let address = emit.code.scratch_slot((count * LIMB_BYTES).into());
        Number { address, count, signed }
    }

    pub fn zero(emit: &mut Emitter<'_>, count: u32, signed: bool) -> Number {
        let number = Number::new(emit, count, signed);
        let zero = emit.code.int(LIMB, 0);
        number.fill_from(&mut emit.code, 0, zero);
        number
    }

    pub fn from_scalar(emit: &mut Emitter<'_>, value: Value, signed: bool) -> Number {
        let number = Number::new(emit, emit.code.ty(value).bits().div_ceil(LIMB_BITS), signed);
        for index in 0..number.count {
            let lowered = emit.code.shifted(Op::LShr, value, index * LIMB_BITS);
            let limb = emit.code.resize(lowered, LIMB, signed);
            number.set_fixed_limb(&mut emit.code, index, limb);
        }
        number
    }

    /// A value of any integer type.
    pub fn of(emit: &mut Emitter<'_>, value: Rvalue, ty: types::Type) -> Number {
        let range = emit.types.integer(ty).expect("the type is an integer");
        match value {
            Rvalue::Memory(place) => {
                Number { address: emit.address(place), count: limb_count(range), signed: range.signed }
            }
            _ => Number::from_scalar(emit, value.scalar(), range.signed),
        }
    }

    /// Reduced to any integer type but `_Bool`.
    pub fn into_type(self, emit: &mut Emitter<'_>, ty: types::Type) -> Rvalue {
        if let Some(range) = emit.types.wide_integer(ty) {
            return self.converted(emit, range).into();
        }
        let low = self.low_128_bits(&mut emit.code);
        let scalar = emit.code.resize(low, emit.source.scalar_type(ty), false);
        emit.fit(scalar, ty).into()
    }

    pub fn trips(self, code: &mut Code<'_>) -> Value {
        code.int(LIMB, self.count.into())
    }

    fn address_of_limb(self, code: &mut Code<'_>, index: Value) -> Value {
        let offset = code.with_immediate(Op::Mul, index, LIMB_BYTES.into());
        code.binary(Op::PtrAdd, self.address, offset)
    }

    pub fn limb(self, code: &mut Code<'_>, index: Value) -> Value {
        let address = self.address_of_limb(code, index);
        code.load(LIMB, address, 0, Access::PLAIN)
    }

    pub fn set_limb(self, code: &mut Code<'_>, index: Value, limb: Value) {
        let address = self.address_of_limb(code, index);
        code.store(address, 0, limb, Access::PLAIN);
    }

    pub fn fixed_limb(self, code: &mut Code<'_>, index: u32) -> Value {
        code.load(LIMB, self.address, (index * LIMB_BYTES) as i32, Access::PLAIN)
    }

    pub fn set_fixed_limb(self, code: &mut Code<'_>, index: u32, limb: Value) {
        code.store(self.address, (index * LIMB_BYTES) as i32, limb, Access::PLAIN);
    }

    /// Sets the limbs from `first` up to `sign`, which is 0 or -1.
    fn fill_from(self, code: &mut Code<'_>, first: u32, sign: Value) {
        let start = code.displaced(self.address, (first * LIMB_BYTES).into(), weft_ir::Promises::empty());
        let byte = code.resize(sign, Type::I8, false);
        let size = code.int(Type::I64, ((self.count - first) * LIMB_BYTES).into());
        code.block_operation(Op::MemSet, start, byte, size, Access::PLAIN);
    }

    /// A limb of -1 for a negative number, and else of 0.
    pub fn sign(self, code: &mut Code<'_>) -> Value {
        if !self.signed {
            return code.int(LIMB, 0);
        }
        let top = self.fixed_limb(code, self.count - 1);
        code.sign_of(top, true)
    }

    pub fn low_128_bits(self, code: &mut Code<'_>) -> Value {
        let low = self.fixed_limb(code, 0);
        let high = if self.count > 1 { self.fixed_limb(code, 1) } else { self.sign(code) };
        join(code, low, high)
    }

    /// A copy that is cut or extended to so many limbs.
    pub fn resized(self, emit: &mut Emitter<'_>, count: u32) -> Number {
        let copy = Number::new(emit, count, self.signed);
        let code = &mut emit.code;
        let size = code.int(Type::I64, (count.min(self.count) * LIMB_BYTES).into());
        code.block_operation(Op::MemCopy, copy.address, self.address, size, Access::PLAIN);
        if count > self.count {
            let sign = self.sign(code);
            copy.fill_from(code, self.count, sign);
        }
        copy
    }

    /// Reduces a fresh number, which has the limbs of the range, to that range.
    pub fn wrapped(self, code: &mut Code<'_>, range: Integer) -> Number {
        let top_bits = u32::from(range.bits) % LIMB_BITS;
        if top_bits != 0 {
            let top = self.fixed_limb(code, self.count - 1);
            let top = code.wrap(top, top_bits, range.signed);
            self.set_fixed_limb(code, self.count - 1, top);
        }
        Number { signed: range.signed, ..self }
    }

    /// A copy that is reduced to the range.
    pub fn converted(self, emit: &mut Emitter<'_>, range: Integer) -> Number {
        self.resized(emit, limb_count(range)).wrapped(&mut emit.code, range)
    }

    /// So many limbs of the number's bits, from the one numbered `first_bit` up. Zeros lie below the number and copies
    /// of its sign above, so this is a shift to the right, or for a negative `first_bit` to the left.
    pub fn window(self, emit: &mut Emitter<'_>, first_bit: Value, count: u32) -> Number {
        let result = Number::new(emit, count, self.signed);
        let code = &mut emit.code;
        let sign = self.sign(code);
        let first_limb = code.shifted(Op::AShr, first_bit, LIMB_BITS.ilog2());
        let second_limb = code.with_immediate(Op::Add, first_limb, 1);
        let down = code.with_immediate(Op::And, first_bit, (LIMB_BITS - 1).into());
        let up_less_one = code.with_immediate(Op::Xor, down, (LIMB_BITS - 1).into());

        let lowest = self.limb_or_fill(code, first_limb, sign);
        let trips = result.trips(code);
        repeat(code, trips, [lowest], |code, index, [lower]| {
            let position = code.binary(Op::Add, second_limb, index);
            let upper = self.limb_or_fill(code, position, sign);
            let low_part = code.binary(Op::LShr, lower, down);
            // In two steps, because no shift may be by a whole limb.
            let doubled = code.shifted(Op::Shl, upper, 1);
            let high_part = code.binary(Op::Shl, doubled, up_less_one);
            let limb = code.binary(Op::Or, low_part, high_part);
            result.set_limb(code, index, limb);
            [upper]
        });
        result
    }

    pub fn shifted_left(self, emit: &mut Emitter<'_>, distance: Value, count: u32) -> Number {
        let first_bit = emit.code.negated(distance);
        self.window(emit, first_bit, count)
    }

    /// The limb at any index: zero below the number, and its sign above.
    fn limb_or_fill(self, code: &mut Code<'_>, index: Value, sign: Value) -> Value {
        let zero = code.int(LIMB, 0);
        let is_inside = code.with_immediate(Op::ULt, index, self.count.into());
        let safe_index = code.select(is_inside, index, zero);
        let limb = self.limb(code, safe_index);

        let is_below = code.binary(Op::SLt, index, zero);
        let fill = code.select(is_below, zero, sign);
        code.select(is_inside, limb, fill)
    }

    /// How many bits the value needs, without its sign.
    pub fn bit_length(self, code: &mut Code<'_>) -> Value {
        let sign = self.sign(code);
        let zero = code.int(LIMB, 0);
        let trips = self.trips(code);
        let [top_index, top] = repeat(code, trips, [zero, zero], |code, index, [top_index, top]| {
            let limb = self.limb(code, index);
            let unlike_sign = code.binary(Op::Xor, limb, sign);
            let matters = code.is_non_zero(unlike_sign);
            [code.select(matters, index, top_index), code.select(matters, unlike_sign, top)]
        });

        let bits_below = code.with_immediate(Op::Mul, top_index, LIMB_BITS.into());
        let end = code.with_immediate(Op::Add, bits_below, LIMB_BITS.into());
        let unused = code.unary(Op::Clz, top);
        code.binary(Op::Sub, end, unused)
    }

    /// For zero, the bits of all the limbs.
    pub fn trailing_zeros(self, code: &mut Code<'_>) -> Value {
        let zero = code.int(LIMB, 0);
        let trips = self.trips(code);
        let [total] = repeat(code, trips, [zero], |code, index, [total]| {
            let bits_below = code.with_immediate(Op::Mul, index, LIMB_BITS.into());
            let all_were_zero = code.binary(Op::Eq, total, bits_below);
            let limb = self.limb(code, index);
            let zeros = code.unary(Op::Ctz, limb);
            let longer = code.binary(Op::Add, total, zeros);
            [code.select(all_were_zero, longer, total)]
        });
        total
    }

    pub fn is_non_zero(self, code: &mut Code<'_>) -> Value {
        let zero = code.int(LIMB, 0);
        let trips = self.trips(code);
        let [set_bits] = repeat(code, trips, [zero], |code, index, [set_bits]| {
            let limb = self.limb(code, index);
            [code.binary(Op::Or, set_bits, limb)]
        });
        code.is_non_zero(set_bits)
    }

    /// Whether the value lies outside the range.
    pub fn exceeds(self, code: &mut Code<'_>, range: Integer) -> Value {
        let length = self.bit_length(code);
        let most = code.int(LIMB, i64::from(range.bits) - i64::from(range.signed));
        let is_too_long = code.binary(Op::ULt, most, length);
        if range.signed {
            return is_too_long;
        }
        let sign = self.sign(code);
        let is_negative = code.is_non_zero(sign);
        code.binary(Op::Or, is_too_long, is_negative)
    }

    /// The nearest integer of 128 bits that has the same signedness.
    pub fn saturated(self, code: &mut Code<'_>) -> Value {
        let range = Integer { bits: 128, signed: self.signed };
        let sign = self.sign(code);
        let sign = code.resize(sign, Type::I128, true);
        let greatest = code.constant(Type::I128, range.max());
        let limit = code.binary(Op::Xor, greatest, sign);

        let exceeds = self.exceeds(code, range);
        let low = self.low_128_bits(code);
        code.select(exceeds, limit, low)
    }
}

impl From<Number> for Rvalue {
    fn from(number: Number) -> Rvalue {
        Rvalue::Memory(Place::untyped(number.address))
    }
}

/// Two limbs as an `i128`.
pub fn join(code: &mut Code<'_>, low: Value, high: Value) -> Value {
    let low = code.resize(low, Type::I128, false);
    let high = code.resize(high, Type::I128, false);
    let high = code.shifted(Op::Shl, high, LIMB_BITS);
    code.binary(Op::Or, low, high)
}
