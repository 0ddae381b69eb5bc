//! Integers whose bits are affine functions over GF(2): each is the exclusive or of some unknown bits, and perhaps of 1.

use smallvec::SmallVec;
use weft_ir::{Instruction, Op, Type, evaluate};

/// The set of terms whose exclusive or is a bit. Unknown `n` is `1 << n`, and the highest stands for the constant.
pub type Bit = u128;

pub const ONE: Bit = !(Bit::MAX >> 1);

/// How many unknown bits there can be.
pub const UNKNOWNS: u32 = ONE.trailing_zeros();

#[derive(Clone)]
pub struct Word {
    pub ty: Type,
    /// The lowest first.
    pub bits: Vec<Bit>,
}

/// None if the product is not affine.
fn and(one: Bit, other: Bit) -> Option<Bit> {
    match (one, other) {
        (0, _) | (_, 0) => Some(0),
        (ONE, bit) | (bit, ONE) => Some(bit),
        _ if one == other => Some(one),
        _ if one == other ^ ONE => Some(0),
        _ => None,
    }
}

impl Word {
    fn from_fn(ty: Type, bit_at: impl Fn(usize) -> Bit) -> Word {
        Word { ty, bits: (0..ty.bits() as usize).map(bit_at).collect() }
    }

    pub fn constant(ty: Type, number: u128) -> Word {
        Word::from_fn(ty, |index| (number >> index & 1) * ONE)
    }

    /// A word of the unknowns from `first` on.
    pub fn unknown(ty: Type, first: u32) -> Word {
        Word::from_fn(ty, |index| 1 << first << index)
    }

    /// The number whose bits are set where the word has any of these terms.
    pub fn places_of(&self, terms: Bit) -> u128 {
        self.bits.iter().rev().fold(0, |number, &bit| number << 1 | u128::from(bit & terms != 0))
    }

    pub fn as_constant(&self) -> Option<u128> {
        if self.places_of(!ONE) == 0 { Some(self.places_of(ONE)) } else { None }
    }

    /// Zero beyond the word.
    fn bit(&self, index: usize) -> Bit {
        self.bits.get(index).copied().unwrap_or(0)
    }

    fn sign(&self) -> Bit {
        self.bit(self.bits.len() - 1)
    }

    fn combine(&self, other: &Word, each: impl Fn(Bit, Bit) -> Option<Bit>) -> Option<Word> {
        let bits = self.bits.iter().zip(&other.bits).map(|(&own, &other)| each(own, other));
        Some(Word { ty: self.ty, bits: bits.collect::<Option<_>>()? })
    }

    pub fn select(condition: Bit, if_true: &Word, if_false: &Word) -> Option<Word> {
        if_true.combine(if_false, |one, other| Some(other ^ and(condition, one ^ other)?))
    }

    fn shifted_left(&self, count: usize) -> Word {
        Word::from_fn(self.ty, |index| index.checked_sub(count).map_or(0, |from| self.bit(from)))
    }

    /// The bits from `count` on as a `ty`, with `fill` above them.
    fn shifted_right(&self, ty: Type, count: usize, fill: Bit) -> Word {
        Word::from_fn(ty, |index| self.bits.get(index + count).copied().unwrap_or(fill))
    }

    /// The result of an arithmetic instruction. None if that is not affine, or may be undefined.
    pub fn apply(instruction: Instruction, operands: &[Word]) -> Option<Word> {
        Word::apply_by_cases(instruction, operands).or_else(|| Word::apply_to_bits(instruction, operands))
    }

    /// Any function of a single unknown quantity is affine, and the evaluator gives its two values.
    fn apply_by_cases(instruction: Instruction, operands: &[Word]) -> Option<Word> {
        let mut varying = operands.iter().flat_map(|word| &word.bits).map(|bit| bit & !ONE).filter(|&bit| bit != 0);
        let deciding = varying.next().unwrap_or(0);
        if varying.any(|other| other != deciding) {
            return None;
        }

        let result_with = |set: Bit| {
            let numbers: SmallVec<[u128; 3]> =
                operands.iter().map(|it| it.places_of(ONE) ^ it.places_of(set)).collect();
            let number = evaluate(instruction, operands.first()?.ty, &numbers).value()?;
            Some(Word::constant(instruction.ty, number))
        };
        Word::select(deciding, &result_with(deciding)?, &result_with(0)?)
    }

    fn apply_to_bits(instruction: Instruction, operands: &[Word]) -> Option<Word> {
        let ty = instruction.ty;
        let left = operands.first()?;
        let constant = operands.get(1).and_then(Word::as_constant);
        let count = constant.filter(|&count| count < left.ty.bits().into()).map(|count| count as usize);

        match instruction.op {
            Op::Xor => left.combine(&operands[1], |one, other| Some(one ^ other)),
            Op::And => left.combine(&operands[1], and),
            Op::Or => left.combine(&operands[1], |one, other| Some(one ^ other ^ and(one, other)?)),
            Op::Shl => Some(left.shifted_left(count?)),
            Op::Mul if constant?.is_power_of_two() => Some(left.shifted_left(constant?.ilog2() as usize)),
            Op::LShr => Some(left.shifted_right(ty, count?, 0)),
            Op::AShr => Some(left.shifted_right(ty, count?, left.sign())),
            Op::ZExt | Op::Trunc => Some(left.shifted_right(ty, 0, 0)),
            Op::SExt => Some(left.shifted_right(ty, 0, left.sign())),
            Op::Select => Word::select(left.bit(0), &operands[1], &operands[2]),
            Op::Eq | Op::Ne => {
                let difference = left.combine(&operands[1], |one, other| Some(one ^ other))?;
                Word::apply_by_cases(instruction, &[difference, Word::constant(left.ty, 0)])
            }
            Op::SLt if constant == Some(0) => Some(Word { ty, bits: vec![left.sign()] }),
            Op::SLt if left.as_constant() == Some(left.ty.mask()) => {
                Some(Word { ty, bits: vec![operands[1].sign() ^ ONE] })
            }
            _ => None,
        }
    }
}
