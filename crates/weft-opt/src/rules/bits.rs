//! Constants as the rules compute with them: typed, wrapping, and ordered as unsigned numbers.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};
use weft_ir::{Instruction, Op, Promises, Type, evaluate, float_from_f64, float_to_f64, is_nan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub struct Bits {
    bits: u128,
    pub ty: Type,
}

impl Bits {
    #[inline]
    pub fn new(ty: Type, bits: u128) -> Bits {
        Bits { bits: bits & ty.mask(), ty }
    }

    #[inline]
    pub fn int(ty: Type, number: i128) -> Bits {
        Bits::new(ty, number as u128)
    }

    pub fn float(ty: Type, number: f64) -> Bits {
        Bits::new(ty, float_from_f64(ty, number))
    }

    /// Another number of the same type.
    #[inline]
    pub fn like(self, number: impl Into<i128>) -> Bits {
        Bits::int(self.ty, number.into())
    }

    #[inline]
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    #[inline]
    pub fn signed(self) -> i128 {
        self.ty.signed(self.bits)
    }

    #[inline]
    pub fn is(self, number: i128) -> bool {
        self == self.like(number)
    }

    /// The most negative number.
    #[inline]
    pub fn is_min(self) -> bool {
        self.bits == self.ty.sign_bit()
    }

    pub fn is_max(self) -> bool {
        (!self).is_min()
    }

    pub fn is_power_of_two(self) -> bool {
        self.bits.is_power_of_two()
    }

    pub fn log2(self) -> Bits {
        self.like(self.bits.trailing_zeros())
    }

    /// Whether it is a shift count that needs no reducing.
    pub fn is_count(self) -> bool {
        self.is_below(self.ty.bits())
    }

    pub fn is_below(self, bound: u32) -> bool {
        self.bits < bound.into()
    }

    /// Whether it is the mask that shifts of its type apply to their counts anyway.
    pub fn is_count_mask(self) -> bool {
        self.ty.bits().is_power_of_two() && self.bits == u128::from(self.ty.bits() - 1)
    }

    /// Zero-extended or truncated.
    pub fn to(self, ty: Type) -> Bits {
        Bits::new(ty, self.bits)
    }

    pub fn sign_extended(self, ty: Type) -> Bits {
        Bits::int(ty, self.signed())
    }

    /// Whether it is the zero extension of a number of the narrower type.
    pub fn fits(self, ty: Type) -> bool {
        self.bits <= ty.mask()
    }

    pub fn fits_signed(self, ty: Type) -> bool {
        ty.signed(self.bits) == self.signed()
    }

    /// The operation's result, unless it is undefined under these promises.
    pub fn checked(self, op: Op, promises: Promises, other: Bits) -> Option<Bits> {
        let ty = if op.is_test() { Type::I1 } else { self.ty };
        let outcome = evaluate(Instruction::new(op, ty).with_promises(promises), self.ty, &[self.bits, other.bits]);
        outcome.value().map(|bits| Bits::new(ty, bits))
    }

    /// For operations that are defined on these operands.
    pub fn apply(self, op: Op, other: Bits) -> Bits {
        self.checked(op, Promises::empty(), other).expect("a rule computes only what is defined")
    }

    /// Whether the operation has no signed overflow.
    pub fn is_safe(self, op: Op, other: Bits) -> bool {
        self.checked(op, Promises::NSW, other).is_some()
    }

    pub fn is_nan(self) -> bool {
        is_nan(self.ty, self.bits)
    }

    /// Whether a float is neither zero, subnormal, infinite nor a NaN, in its own type and as a `double`.
    pub fn is_normal(self) -> bool {
        let number = float_to_f64(self.ty, self.bits);
        if self.ty == Type::F32 { (number as f32).is_normal() } else { number.is_normal() }
    }

    /// Whether an operation on two normal floats neither overflows nor underflows. A sum may cancel to zero.
    pub fn combines_safely(self, op: Op, other: Bits) -> bool {
        let cancels = |result: Bits| matches!(op, Op::FAdd | Op::FSub) && result.bits == 0;
        let is_safe = |result: Bits| result.is_normal() || cancels(result);
        self.is_normal() && other.is_normal() && self.checked(op, Promises::empty(), other).is_some_and(is_safe)
    }

    pub fn negated_float(self) -> Bits {
        Bits::float(self.ty, -0.0).apply(Op::FSub, self)
    }

    pub fn converted(self, ty: Type) -> Bits {
        Bits::new(ty, evaluate(Instruction::new(Op::FConvert, ty), self.ty, &[self.bits]).value().unwrap_or(0))
    }

    /// Whether a float is exactly a number of the narrower type.
    pub fn fits_float(self, ty: Type) -> bool {
        ty.bits() < self.ty.bits() && !self.is_nan() && self.converted(ty).converted(self.ty) == self
    }

    /// Whether a float is a power of two whose reciprocal is exact too.
    pub fn has_exact_reciprocal(self) -> bool {
        let number = float_to_f64(self.ty, self.bits);
        number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs()) && Bits::float(self.ty, number) == self
    }
}

impl From<bool> for Bits {
    fn from(truth: bool) -> Bits {
        Bits::new(Type::I1, truth.into())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $compute:expr;)*) => {$(
        impl $trait for Bits {
            type Output = Bits;

            #[inline]
            fn $method(self, other: Bits) -> Bits {
                Bits::new(self.ty, $compute(self.bits, other.bits))
            }
        }
    )*};
}

operators! {
    Add add u128::wrapping_add;
    Sub sub u128::wrapping_sub;
    Mul mul u128::wrapping_mul;
    BitAnd bitand u128::bitand;
    BitOr bitor u128::bitor;
    BitXor bitxor u128::bitxor;
    Shl shl |bits: u128, count: u128| bits.unbounded_shl(count.min(128) as u32);
    Shr shr |bits: u128, count: u128| bits.unbounded_shr(count.min(128) as u32);
}

impl Not for Bits {
    type Output = Bits;

    fn not(self) -> Bits {
        Bits::new(self.ty, !self.bits)
    }
}

impl Neg for Bits {
    type Output = Bits;

    fn neg(self) -> Bits {
        Bits::new(self.ty, self.bits.wrapping_neg())
    }
}
