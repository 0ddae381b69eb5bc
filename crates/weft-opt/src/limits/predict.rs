//! The probabilities that branch prediction assumes.
//!
//! Each is the chance that a branch goes the way that its name describes.

/// The way that `__builtin_expect` names.
pub const EXPECTED: f32 = 0.9;
/// A way on which every path meets a call that is cold or never returns.
pub const DOOMED: f32 = 0.0004;
/// Out of a loop. It is shared among all of the loop's exits.
pub const LOOP_EXIT: f32 = 0.11;
/// The least share of that which one exit gets.
pub const LEAST_LOOP_EXIT: f32 = 0.03;
/// The weight of a switch's edge out of a loop, where an ordinary edge has 1.
pub const SWITCH_LOOP_EXIT: f32 = 2.0 * LOOP_EXIT;

/// A test whose rarer outcome is less likely than this decides alone, like a hint.
pub const DECISIVE_TEST: f32 = 0.01;
/// A checked operation overflows.
pub const OVERFLOW: f32 = 0.001;
/// An allocator returns null.
pub const ALLOCATION_FAILS: f32 = 0.002;
/// Two pointers are equal.
pub const POINTERS_EQUAL: f32 = 0.3;
/// An integer equals another, which is not the constant zero.
pub const INTEGERS_EQUAL: f32 = 0.34;
/// Two floats are equal.
pub const FLOATS_EQUAL: f32 = 0.1;
/// One of two floats is a NaN.
pub const UNORDERED: f32 = 0.01;
/// An integer is below about zero.
pub const NEGATIVE: f32 = 0.36;

/// Into a loop, and not past it.
pub const ENTERS_LOOP: f32 = 0.7;
/// To an arm that makes a call with effects.
pub const CALLS: f32 = 0.33;
/// Straight to a return.
pub const RETURNS_EARLY: f32 = 0.36;
/// Straight to a return of a null pointer.
pub const RETURNS_NULL: f32 = 0.29;
/// Straight to a return of a negative constant, which is mostly an error code.
pub const RETURNS_NEGATIVE: f32 = 0.05;

/// How many branches may lead to a block that is still taken for the arm of one condition.
pub const SHARED_ARM_EDGES: usize = 4;

/// How many operations may lie between a hint and its branch.
pub const HINT_DEPTH: u32 = 4;
