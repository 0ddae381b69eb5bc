//! Why a nest is left as it is.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Refusal {
    Shape,
    Effect,
    UnknownTripCount,
    CarriedValue,
    VaryingBranch,
    ResultUsedLater,
    UnknownAddress,
    Dependence,
    TooManyChecks,
    TooFewIterations,
    NoGain,
    AllowanceSpent,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Refusal::Shape => "the outer loop is not a small body round loops of one block, with one way out",
            Refusal::Effect => "it has an effect other than a plain store",
            Refusal::UnknownTripCount => "the number of iterations is not known when the nest starts",
            Refusal::CarriedValue => "an outer iteration takes a value from the one before",
            Refusal::VaryingBranch => "the outer iterations may take different paths",
            Refusal::ResultUsedLater => "a value of the last iteration is used after the nest",
            Refusal::UnknownAddress => "an address is not linear in the counters",
            Refusal::Dependence => "an outer iteration may touch what another writes",
            Refusal::TooManyChecks => "it would need too many checks for overlap",
            Refusal::TooFewIterations => "it has too few iterations",
            Refusal::NoGain => "the inner loop neither walks down a column nor waits for a sum of floats",
            Refusal::AllowanceSpent => "the function has grown enough",
        })
    }
}
