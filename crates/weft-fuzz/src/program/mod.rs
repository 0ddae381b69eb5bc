//! Random IR whose result is defined, written to invite every pass and to strain the allocator.
//!
//! A body is generated like structured source over a set of variables, straight into SSA form. Each program draws its
//! own [`style`], since a feature shows its faults best when it is sometimes everywhere and sometimes absent. Programs
//! are then run, and given every sort of promise that those runs kept.

mod aliasing;
mod array_loop;
mod bans;
mod body;
mod checks;
mod condition;
mod counts;
mod expression;
mod flow;
mod folds;
mod idiom;
mod memory;
mod promises;
mod statement;
mod style;
mod unit;
mod unwinding;
mod vector;
mod whole;

pub use whole::Program;
