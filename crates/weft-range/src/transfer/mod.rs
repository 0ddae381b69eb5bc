//! What each operation does to ranges, in both directions.
//!
//! [`forward`] gives the result's range from the operands'. [`backward`] narrows one operand, given
//! the result and the other operands. Both describe only the executions that are defined: a broken
//! promise or a zero divisor contributes nothing. Each costs a constant.
//!
//! The other files have the work, by kind of operation. A forward function is named for its result, as `quotient`, and
//! its backward twin for what it finds, as `quotient_operand`. That takes the `result`, the `other` operand, and
//! perhaps the operand's `own` range.

mod arithmetic;
mod backward;
mod bitwise;
mod convert;
mod divide;
mod float;
mod forward;
mod operation;
mod order;
mod shift;
#[cfg(test)]
mod tests;

pub(crate) use backward::backward;
pub(crate) use forward::forward;
pub use forward::without_promises;
pub(crate) use operation::Operation;
pub use order::Orders;
