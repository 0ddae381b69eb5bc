//! Why a loop is not vectorized, in the words of `-fopt-info-missed`.

use crate::vector_code::Unsupported;
use std::fmt;
use weft_ir::{Op, Type};

#[derive(Clone, Copy)]
pub enum Refusal {
    FavoursSize,
    FaultsAreObserved,
    /// It has several back edges, or a cycle that does not pass its header.
    Tangled,
    TooLarge,
    /// It has an instruction that is neither arithmetic nor a load or a store.
    Instruction(Op),
    Volatile,
    UnknownTripCount,
    Stride,
    IndexedOverlap,
    StoreToOnePlace,
    FarOffset,
    NothingToDo,
    /// A parameter is no counter, reduction or selection, and depends on itself.
    CarriedValue,
    Dependence,
    StoreForwarding,
    TooManyChecks,
    ConditionalStride,
    ConditionalLoad,
    ReadsPastExit,
    RaisesPastExit,
    NoLaneFor(Type),
    MixedWidths,
    QuietComparison,
    Operation(Unsupported),
    TooFewIterations,
    ShortSearch,
    ShortCopy,
    FloatOrder,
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
            Refusal::Tangled => "it repeats in several ways",
            Refusal::TooLarge => "its body is too large",
            Refusal::Volatile => "it has a volatile access",
            Refusal::UnknownTripCount => "its trip count is not known on entry",
            Refusal::Stride => "an address does not step by a constant",
            Refusal::IndexedOverlap => "a load by a computed index may read what the loop stores",
            Refusal::StoreToOnePlace => "its iterations store to one place",
            Refusal::FarOffset => "an access is too far from its base",
            Refusal::NothingToDo => "it only counts",
            Refusal::CarriedValue => "an iteration needs a value from the one before",
            Refusal::Dependence => "an iteration touches memory that one just before it does",
            Refusal::StoreForwarding => "a load would wait for two recent stores",
            Refusal::TooManyChecks => "too many arrays may overlap",
            Refusal::ConditionalStride => "a conditional access does not step by its own size",
            Refusal::ConditionalLoad => "a conditional load of one place may fault",
            Refusal::ReadsPastExit => "a load beyond an early exit may fault",
            Refusal::RaisesPastExit => "arithmetic beyond an early exit may raise a floating-point exception",
            Refusal::MixedWidths => "the widths of its values differ too much",
            Refusal::QuietComparison => "an ordering of floats must not signal on a NaN",
            Refusal::TooFewIterations => "it has too few iterations",
            Refusal::ShortSearch => "the search is likely to end soon",
            Refusal::ShortCopy => "a copy that is unrolled by hand or goes by words is likely to be short",
            Refusal::FloatOrder => "floats must be combined in their order, which takes most of the time",
            Refusal::Unprofitable => "it would not pay",
            Refusal::AllowanceSpent => "the function has used up its allowance",
        };
        out.write_str(text)
    }
}
