//! The meaning of C: everything that the parser does with a construct once it has recognised it.
//!
//! The [`Checker`] never sees the token stream. Each method checks one construct, reports what is wrong with it, and
//! builds its typed node. A faulty expression gets the error type, which satisfies every later check in silence.

mod asm;
mod atomics;
pub mod builtin_names;
mod builtins;
mod call;
mod convert;
mod copy;
mod cursor;
mod data;
mod declare;
mod derive;
mod evaluate;
mod flow;
mod fold;
mod fold_math;
mod function;
mod function_options;
mod identities;
mod initializer;
mod linkage;
mod member_tables;
mod members;
mod names;
mod operators;
mod optimize;
mod overriding;
mod places;
mod reach;
mod scope;
mod state;
mod suggest;
pub mod syntax;
mod tags;
mod text_functions;
mod type_attributes;
mod variadic;
mod warnings;

pub use cursor::Initialization;
pub use declare::Declared;
pub use derive::{Declares, Derivation};
pub use function::Prototype;
pub use function_options::FunctionOptions;
pub use optimize::Request;
pub use scope::{Entity, Space};
pub use state::{BodySink, Checker, Context};
pub use tags::{TagKind, TagUse};
