//! Why a loop is not vectorized, in the words of `-fopt-info-missed`.

use crate::vector_code::Unsupported;
use std::fmt;
use weft_ir::{Op, Type};

#[derive(Clone, Copy)]
pub enum Refusal {
    FavoursSize,
    FaultsAreObserved,
    SeveralBlocks,
    TooLarge,
    /// It has an instruction that is neither arithmetic nor a load or a store.
    Instruction(Op),
    Volatile,
    UnknownTripCount,
    Stride,
    MixedDirections,
    NoArray,
    FarOffset,
    /// A parameter is neither a counter nor a reduction.
    CarriedValue,
    FloatReduction,
    VariableStep,
    Dependence,
    StoreForwarding,
    TooManyChecks,
    NoLaneFor(Type),
    MixedWidths,
    VariableShift,
    QuietComparison,
    Operation(Unsupported),
    TooFewIterations,
    Unprofitable,
    AllowanceSpent,
}

impl From<Unsupported> for Refusal {
    fn from(unsupported: Unsupported) -> Refusal {
        Refusal::Operation(unsupported)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Refusal::Instruction(op) => return write!(out, "it contains `{}`", op.name()),
            Refusal::NoLaneFor(ty) => return write!(out, "no vector has lanes of {ty}"),
            Refusal::Operation(unsupported) => return unsupported.fmt(out),
            Refusal::FavoursSize => "the function is optimized for size",
            Refusal::FaultsAreObserved => "a fault must happen in its own iteration",
            Refusal::SeveralBlocks => "its body branches",
            Refusal::TooLarge => "its body is too large",
            Refusal::Volatile => "it has a volatile access",
            Refusal::UnknownTripCount => "its trip count is not known on entry",
            Refusal::Stride => "an access does not step by its own size",
            Refusal::MixedDirections => "some accesses step up and some down",
            Refusal::NoArray => "it goes through no array",
            Refusal::FarOffset => "an access is too far from its base",
            Refusal::CarriedValue => "an iteration needs a value from the one before",
            Refusal::FloatReduction => "floats would be combined in another order",
            Refusal::VariableStep => "it computes with a counter whose step is no constant",
            Refusal::Dependence => "an iteration touches memory that one just before it does",
            Refusal::StoreForwarding => "a load would wait for two recent stores",
            Refusal::TooManyChecks => "too many arrays may overlap",
            Refusal::MixedWidths => "the widths of its values differ too much",
            Refusal::VariableShift => "a shift's count is no constant",
            Refusal::QuietComparison => "an ordering of floats must not signal on a NaN",
            Refusal::TooFewIterations => "it has too few iterations",
            Refusal::Unprofitable => "it would not pay",
            Refusal::AllowanceSpent => "the function has used up its allowance",
        };
        out.write_str(text)
    }
}
