//! The types of values. Aggregates live in memory and have none.

use std::fmt;

/// A signless integer of 1 to 64 or 128 bits, a pointer, a float or a 128-bit vector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u8);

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
    /// Sixteen bytes in a vector register. Operations say how they divide it into lanes.
    pub const V128: Type = Type(134);
    /// The several results of a call or an `asm`, which only `project` may use.
    pub const TUPLE: Type = Type(135);

    const NAMED: [(Type, &'static str); 8] = [
        (Type::VOID, "void"),
        (Type::PTR, "ptr"),
        (Type::F32, "f32"),
        (Type::F64, "f64"),
        (Type::F80, "f80"),
        (Type::F128, "f128"),
        (Type::V128, "v128"),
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

    /// The type of an instruction that has these results.
    pub fn of_results(results: &[Type]) -> Type {
        match results {
            [] => Type::VOID,
            [only] => *only,
            _ => Type::TUPLE,
        }
    }

    pub fn from_name(name: &str) -> Option<Type> {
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

    /// Whether memory and block parameters can hold a value of this type.
    #[inline]
    pub const fn is_first_class(self) -> bool {
        matches!(self.0, 1..=134)
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Type::PTR | Type::F64 => 64,
            Type::F32 => 32,
            Type::F80 => 80,
            Type::F128 | Type::V128 => 128,
            Type::TUPLE => 0,
            Type(bits) => bits as u32,
        }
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

    /// All of the type's bits set.
    #[inline]
    pub const fn mask(self) -> u128 {
        match self.bits() {
            0 => 0,
            bits => u128::MAX >> (128 - bits),
        }
    }

    /// The top bit alone, which is also the most negative integer.
    #[inline]
    pub const fn sign_bit(self) -> u128 {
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
            None => write!(out, "i{}", self.0),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
