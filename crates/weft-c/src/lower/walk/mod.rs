//! The walk over a function's tree.
//!
//! [`lowerer::Lowerer`] recurses through statements and expressions, and hands what it has evaluated to the emitter.
//! What it must remember on the way is kept by parts that know nothing of it: [`guards`], [`ladder`], [`labels`],
//! [`landmarks`], [`lifetimes`], [`results`] and [`outline`].

mod asm;
mod asm_goto;
mod builtins;
mod call;
mod call_demands;
mod checked_places;
mod condition;
mod expression;
mod frames;
mod function;
mod guards;
mod jumps;
mod labels;
mod ladder;
mod landmarks;
mod lifetimes;
mod lowerer;
mod nested;
mod object_size;
mod outline;
mod place;
mod printed_pieces;
mod references;
mod regrouping;
mod results;
mod scope_marks;
mod spelling;
mod statement;
mod switch;
mod unevaluated;
mod unwinding;
mod variables;
mod varying_records;
mod vector;

pub use function::lower;
