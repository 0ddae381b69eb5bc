//! Operators and conversions, which are folded where their operands are constants.

mod assignment;
mod casts;
mod conditional;
mod constants;
mod convert;
mod embedded;
mod layer;
mod measure;
mod operators;
mod places;

pub use assignment::Purpose;
pub use layer::Expressions;
pub use places::Modification;
