//! The machine integers that ranges compute with.
//!
//! Code that is generic over [`Word`] serves the common widths with 64-bit arithmetic and `i128` with
//! 128-bit arithmetic. Code that is generic over [`Number`] serves the signed and the unsigned reading.

use std::fmt::{Debug, Display, LowerHex};
use std::hash::Hash;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Rem, Shl, Shr, Sub};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// Zero too, for an integer.
    Positive,
    Negative,
}

impl Sign {
    pub const BOTH: [Sign; 2] = [Sign::Positive, Sign::Negative];

    #[inline]
    pub fn of_bit(is_set: bool) -> Sign {
        if is_set { Sign::Negative } else { Sign::Positive }
    }

    /// That of a product or a quotient.
    #[inline]
    pub fn times(self, other: Sign) -> Sign {
        Sign::of_bit(self != other)
    }
}

/// One way to read a bit pattern as a number.
pub trait Number:
    Copy
    + Ord
    + Hash
    + Debug
    + Display
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Shr<u32, Output = Self>
{
    type Word: Word;
    const SIGNED: bool;
    const ZERO: Self;
    const ONE: Self;
    const BITS: u32;

    /// Reads the low `width` bits.
    fn read(bits: Self::Word, width: u32) -> Self;
    /// The two's-complement bits, in the whole word.
    fn bits(self) -> Self::Word;
    fn least(width: u32) -> Self;
    fn greatest(width: u32) -> Self;
    fn checked_add(self, other: Self) -> Option<Self>;
    fn checked_sub(self, other: Self) -> Option<Self>;
    fn checked_mul(self, other: Self) -> Option<Self>;
    fn saturating_add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    fn saturating_mul(self, other: Self) -> Self;
    fn to_f64(self) -> f64;
    fn to_f32(self) -> f32;
    /// Rounds toward zero, and saturates.
    fn from_f64(number: f64) -> Self;
}

/// A bit pattern, which is also its own unsigned reading.
pub trait Word:
    Number<Word = Self>
    + LowerHex
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
{
    type Signed: Number<Word = Self>;
    /// Room for the sub-ranges of one set. Every word's room takes about the same number of bytes.
    type Pieces: Copy + Default + AsRef<[(Self, Self)]> + AsMut<[(Self, Self)]>;

    /// Keeps the low bits.
    fn narrow(bits: u128) -> Self;
    fn widen(self) -> u128;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn leading_zeros(self) -> u32;
    fn trailing_zeros(self) -> u32;
    fn count_ones(self) -> u32;
    fn swap_bytes(self) -> Self;

    /// The low `count` bits set; `count` may be anything from none to all.
    #[inline]
    fn mask(count: u32) -> Self {
        if count == 0 { Self::ZERO } else { !Self::ZERO >> (Self::BITS - count) }
    }

    #[inline]
    fn bit(index: u32) -> Self {
        Self::ONE << index
    }

    /// How many bits it takes to write.
    #[inline]
    fn length(self) -> u32 {
        Self::BITS - self.leading_zeros()
    }

    /// Sets every bit below the highest one.
    #[inline]
    fn smear(self) -> Self {
        Self::mask(self.length())
    }

    #[inline]
    fn of(number: u32) -> Self {
        Self::narrow(number.into())
    }
}

macro_rules! number {
    ($type:ident, $word:ident) => {
        impl Number for $type {
            type Word = $word;
            const SIGNED: bool = $type::MIN != 0;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const BITS: u32 = $type::BITS;

            #[inline]
            fn read(bits: $word, width: u32) -> Self {
                ((bits << ($type::BITS - width)) as $type) >> ($type::BITS - width)
            }

            #[inline]
            fn bits(self) -> $word {
                self as $word
            }

            #[inline]
            fn least(width: u32) -> Self {
                $type::MIN >> ($type::BITS - width)
            }

            #[inline]
            fn greatest(width: u32) -> Self {
                $type::MAX >> ($type::BITS - width)
            }

            forward! { $type:
                checked_add(other) -> Option<Self>; checked_sub(other) -> Option<Self>;
                checked_mul(other) -> Option<Self>; saturating_add(other) -> Self;
                saturating_sub(other) -> Self; saturating_mul(other) -> Self;
            }

            fn to_f64(self) -> f64 {
                self as f64
            }

            fn to_f32(self) -> f32 {
                self as f32
            }

            fn from_f64(number: f64) -> Self {
                number as $type
            }
        }
    };
}

macro_rules! forward {
    ($type:ident: $($method:ident($($other:ident)?) -> $result:ty;)*) => {$(
        #[inline]
        fn $method(self $(, $other: Self)?) -> $result {
            $type::$method(self $(, $other)?)
        }
    )*};
}

macro_rules! word {
    ($word:ident, $signed:ident, $pieces:literal) => {
        number!($word, $word);
        number!($signed, $word);

        impl Word for $word {
            type Signed = $signed;
            type Pieces = [($word, $word); $pieces];

            #[inline]
            fn narrow(bits: u128) -> Self {
                bits as $word
            }

            #[inline]
            fn widen(self) -> u128 {
                self.into()
            }

            forward! { $word:
                wrapping_add(other) -> Self; wrapping_sub(other) -> Self; wrapping_mul(other) -> Self;
                leading_zeros() -> u32; trailing_zeros() -> u32; count_ones() -> u32; swap_bytes() -> Self;
            }
        }
    };
}

word!(u64, i64, 6);
word!(u128, i128, 2);
