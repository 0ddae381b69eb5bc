//! The types of values. Aggregates live in memory and have none.

use std::fmt;

/// A signless integer of 1 to 64 or 128 bits, a pointer, a float or a vector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u8);

/// Vectors are numbered from here: by the place of their lane in [`Type::LANES`], and then by the logarithm of their
/// number of lanes.
const FIRST_VECTOR: u8 = 144;
const CODES_PER_LANE: u8 = 16;

/// The width of each type, by its number.
const BITS: [u16; 256] = {
    let mut bits = [0; 256];
    let mut code = 0;
    while code < FIRST_VECTOR + CODES_PER_LANE * Type::LANES.len() as u8 {
        let ty = Type(code);
        bits[code as usize] = match ty {
            Type::PTR | Type::F64 => 64,
            Type::F32 => 32,
            Type::F80 => 80,
            Type::F128 => 128,
            _ if ty.is_vector() => (bits[ty.lane().0 as usize] as u32 * ty.lane_count()) as u16,
            _ => code as u16,
        };
        code += 1;
    }
    bits
};

impl Type {
    /// The type of an instruction that has no result.
    pub const VOID: Type = Type(0);
    pub const I1: Type = Type(1);
    pub const I8: Type = Type(8);
    pub const I16: Type = Type(16);
    pub const I32: Type = Type(32);
    pub const I64: Type = Type(64);
    pub const I128: Type = Type(128);
    pub const PTR: Type = Type(129);
    pub const F32: Type = Type(130);
    pub const F64: Type = Type(131);
    pub const F80: Type = Type(132);
    pub const F128: Type = Type(133);
    /// Sixteen bytes, for what moves them without looking at lanes.
    pub const I64X2: Type = Type::vector(Type::I64, 2);
    /// The several results of a call or an `asm`, which only `project` may use.
    pub const TUPLE: Type = Type(255);

    /// The types that a vector's lanes can have.
    pub const LANES: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];
    pub const MAX_VECTOR_BYTES: u32 = 256;

    const NAMED: [(Type, &'static str); 7] = [
        (Type::VOID, "void"),
        (Type::PTR, "ptr"),
        (Type::F32, "f32"),
        (Type::F64, "f64"),
        (Type::F80, "f80"),
        (Type::F128, "f128"),
        (Type::TUPLE, "tuple"),
    ];

    /// The integer type of this width, if there is one.
    #[inline]
    pub const fn try_int(bits: u32) -> Option<Type> {
        if matches!(bits, 1..=64 | 128) { Some(Type(bits as u8)) } else { None }
    }

    #[inline]
    pub const fn int(bits: u32) -> Type {
        Type::try_int(bits).expect("integers have 1 to 64 or 128 bits")
    }

    /// The vector of `count` lanes, if there is one: the count is a power of two, and the whole is not too large.
    pub const fn try_vector(lane: Type, count: u32) -> Option<Type> {
        let mut place = 0;
        while place < Type::LANES.len() && Type::LANES[place].0 != lane.0 {
            place += 1;
        }
        if place == Type::LANES.len() || !count.is_power_of_two() || count > Type::MAX_VECTOR_BYTES / lane.bytes() {
            return None;
        }
        Some(Type(FIRST_VECTOR + CODES_PER_LANE * place as u8 + count.ilog2() as u8))
    }

    pub const fn vector(lane: Type, count: u32) -> Type {
        Type::try_vector(lane, count).expect("there is no such vector")
    }

    /// The type of an instruction that has these results.
    pub fn of_results(results: &[Type]) -> Type {
        match results {
            [] => Type::VOID,
            [only] => *only,
            _ => Type::TUPLE,
        }
    }

    pub fn from_name(name: &str) -> Option<Type> {
        if let Some((lane, count)) = name.rsplit_once('x') {
            let lane = Type::LANES.into_iter().find(|ty| ty.to_string() == lane)?;
            return Type::try_vector(lane, count.parse().ok()?);
        }
        match Type::NAMED.iter().find(|named| named.1 == name) {
            Some(named) => Some(named.0),
            None => Type::try_int(name.strip_prefix('i')?.parse().ok()?),
        }
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self.0, 1..=128)
    }

    #[inline]
    pub const fn is_int_or_ptr(self) -> bool {
        matches!(self.0, 1..=129)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.0, 130..=133)
    }

    /// A vector is neither an integer nor a float, whatever its lanes are.
    #[inline]
    pub const fn is_vector(self) -> bool {
        matches!(self.0, FIRST_VECTOR..=254)
    }

    /// Whether a vector's lanes can have this type.
    pub const fn is_lane(self) -> bool {
        Type::try_vector(self, 1).is_some()
    }

    /// The type of a vector's lanes. Anything else is its own one lane.
    #[inline]
    pub const fn lane(self) -> Type {
        if self.is_vector() { Type::LANES[((self.0 - FIRST_VECTOR) / CODES_PER_LANE) as usize] } else { self }
    }

    #[inline]
    pub const fn lane_count(self) -> u32 {
        if self.is_vector() { 1 << ((self.0 - FIRST_VECTOR) % CODES_PER_LANE) } else { 1 }
    }

    /// The vector with as many lanes as this one, of another type.
    pub const fn with_lane(self, lane: Type) -> Type {
        Type::vector(lane, self.lane_count())
    }

    /// The vector of integers that has this one's shape. It is the type of a mask for this one.
    pub const fn with_integer_lanes(self) -> Type {
        self.with_lane(Type::int(self.lane().bits()))
    }

    /// The vector of this size with lanes of that type.
    pub const fn divided_into(self, lane: Type) -> Type {
        Type::vector(lane, self.bits() / lane.bits())
    }

    /// Whether memory and block parameters can hold a value of this type.
    #[inline]
    pub const fn is_first_class(self) -> bool {
        matches!(self.0, 1..=254)
    }

    /// For a vector, those of all its lanes.
    #[inline]
    pub const fn bits(self) -> u32 {
        BITS[self.0 as usize] as u32
    }

    /// How many bytes a load or a store touches: 10 for `f80`.
    #[inline]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The bits in a float's significand: every integer of so many bits converts exactly.
    pub fn precision(self) -> u32 {
        match self {
            Type::F32 => 24,
            Type::F64 => 53,
            Type::F80 => 64,
            Type::F128 => 113,
            other => panic!("{other} is not a float"),
        }
    }

    /// All of a scalar's bits set.
    #[inline]
    pub const fn mask(self) -> u128 {
        debug_assert!(!self.is_vector(), "a vector is no number");
        match self.bits() {
            0 => 0,
            bits => u128::MAX >> (128 - bits),
        }
    }

    /// The top bit alone, which is also the most negative integer.
    #[inline]
    pub const fn sign_bit(self) -> u128 {
        debug_assert!(!self.is_vector(), "a vector is no number");
        1 << (self.bits() - 1)
    }

    /// Reads a bit pattern of this type as a two's-complement number.
    #[inline]
    pub const fn signed(self, bits: u128) -> i128 {
        let spare = 128 - self.bits();
        ((bits << spare) as i128) >> spare
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Type::NAMED.iter().find(|named| named.0 == *self) {
            Some(named) => out.write_str(named.1),
            None if self.is_vector() => write!(out, "{}x{}", self.lane(), self.lane_count()),
            None => write!(out, "i{}", self.0),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
