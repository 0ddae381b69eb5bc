//! The taste of one program: which types and statements it has, and how many.

use fastrand::Rng;
use weft_ir::{Type, float_from_f64};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Statement {
    Assign,
    /// Gives a variable a small constant, as code does to a flag or a state.
    SetFlag,
    Store,
    BlockOperation,
    Atomic,
    Note,
    Call,
    /// Calls a function with a mode and a callback, which are mostly constants.
    Fold,
    Idiom,
    If,
    GuardedIndex,
    GuardedPointer,
    Escape,
    Switch,
    Loop,
    Sweep,
    Tangle,
    Scope,
    Vectors,
    ArrayLoop,
    ReuseCell,
    WriteBeforeEnd,
    Unwind,
    /// A check of undefined behaviour that passes.
    Check,
}

impl Statement {
    pub fn writes_memory(self) -> bool {
        use Statement::*;
        matches!(self, Store | BlockOperation | Atomic | Note | Sweep | Scope | ArrayLoop | ReuseCell | WriteBeforeEnd)
            || matches!(self, Unwind | Fold)
    }
}

/// Each with its usual weight.
const STATEMENTS: [(Statement, usize); 24] = [
    (Statement::Assign, 8),
    (Statement::SetFlag, 4),
    (Statement::Store, 6),
    (Statement::BlockOperation, 1),
    (Statement::Atomic, 1),
    (Statement::Note, 2),
    (Statement::Call, 3),
    (Statement::Fold, 2),
    (Statement::Idiom, 3),
    (Statement::If, 9),
    (Statement::GuardedIndex, 1),
    (Statement::GuardedPointer, 1),
    (Statement::Escape, 2),
    (Statement::Switch, 2),
    (Statement::Loop, 4),
    (Statement::Sweep, 1),
    (Statement::Tangle, 1),
    (Statement::Scope, 1),
    (Statement::Vectors, 1),
    (Statement::ArrayLoop, 1),
    (Statement::ReuseCell, 3),
    (Statement::WriteBeforeEnd, 1),
    (Statement::Unwind, 1),
    (Statement::Check, 1),
];

pub(super) struct Style {
    /// The types of variables, with repeats for weight. The first is an ordinary integer.
    pub types: Vec<Type>,
    /// With repeats for weight.
    pub statements: Vec<Statement>,
    pub variables: usize,
    pub statement_count: u32,
    pub expression_depth: u32,
    /// The percentage of constants that are tiny.
    pub tiny_constants: u32,
    /// The percentage of conditions that resemble an earlier one.
    pub repeated_conditions: u32,
    /// The percentage of the possible promises that are made.
    pub promises: u32,
}

pub(super) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub(super) fn chance(random: &mut Rng, percent: u32) -> bool {
    random.u32(..100) < percent
}

impl Style {
    pub fn new(random: &mut Rng) -> Style {
        let mut types = vec![pick(random, &[Type::I32, Type::I32, Type::I64, Type::I8]); 3];
        let integers = [(Type::I32, 60), (Type::I64, 60), (Type::I8, 40), (Type::I16, 30), (Type::I1, 30)];
        let rare = [(Type::I128, 12), (Type::F32, 15), (Type::F64, 20), (Type::F80, 7), (Type::F128, 3)];
        for (ty, percent) in integers.into_iter().chain(rare).chain([(Type::PTR, 50)]) {
            let weight = if chance(random, percent) { pick(random, &[1, 1, 2, 6]) } else { 0 };
            types.extend(std::iter::repeat_n(ty, weight));
        }
        let mut statements = vec![Statement::Assign];
        for (statement, weight) in STATEMENTS {
            statements.extend(std::iter::repeat_n(statement, weight * pick(random, &[0, 0, 1, 1, 1, 3])));
        }
        Style {
            types,
            statements,
            variables: pick(random, &[2, 3, 3, 4, 4, 6, 8, 14, 30]),
            statement_count: pick(random, &[4, 8, 8, 12, 16, 24, 40]),
            expression_depth: pick(random, &[1, 1, 2, 2, 3]),
            tiny_constants: pick(random, &[30, 70, 95]),
            repeated_conditions: pick(random, &[10, 50, 80]),
            promises: pick(random, &[0, 50, 100, 100]),
        }
    }

    /// The bits of a number of this type, likely to lie at some edge.
    pub fn number(&self, random: &mut Rng, ty: Type) -> u128 {
        if ty.is_float() {
            let edges = [-0.0, 0.5, 0.1, 1e10, -3e38, 1e300, 5e-324, 2f64.powi(63), f64::INFINITY, f64::NAN];
            let is_tiny = chance(random, self.tiny_constants);
            return float_from_f64(ty, if is_tiny { random.i32(-2..5).into() } else { pick(random, &edges) });
        }
        if chance(random, self.tiny_constants) {
            return pick(random, &[0, 0, 1, 1, 2, 3, 4, 5, 7, 8, ty.mask()]) & ty.mask();
        }
        let power = 1u128 << random.u32(..ty.bits());
        let edge = match random.u8(..7) {
            0 | 1 => power,
            2 => power.wrapping_neg(),
            3 => ty.sign_bit(),
            4 => 1 << pick(random, &[7, 8, 15, 16, 31, 32, 63, 64]),
            5 => random.u128(..200),
            _ => random.u128(..),
        };
        edge.wrapping_add_signed(pick(random, &[0, 0, 0, -1, -1, 1, -2])) & ty.mask()
    }
}
