//! The meaning of C: everything that the parser does with a construct once it has recognised it.
//!
//! The [`Checker`] never sees the token stream. Each method checks one construct, reports what is wrong with it, and
//! builds its typed node. A faulty expression gets the error type, which satisfies every later check in silence.
//!
//! What the checker remembers is in its [`parts`]. Constants are worked out in [`crate::constant`], nodes are built by
//! [`crate::tree::Body`], and the [`warnings`] only read. A method of the checker is a rule of C that joins these.

mod asm;
mod assignment;
mod atomics;
pub mod builtin_names;
mod builtins;
mod call;
mod casts;
mod conditional;
mod constants;
mod convert;
mod copy;
mod declare;
mod derive;
mod enums;
mod float_builtins;
mod flow;
mod function;
mod initializer;
mod integer_builtins;
mod intrinsics;
mod linkage;
mod measure;
mod names;
mod operators;
pub mod parts;
mod places;
mod report;
mod state;
mod suggest;
pub mod syntax;
mod tags;
mod type_attributes;
mod undeclared_functions;
mod unit_end;
mod variadic;
mod warnings;

pub use declare::Declared;
pub use derive::{Declares, Derivation};
pub use function::Prototype;
pub use initializer::Initialization;
pub use parts::options::Request;
pub use parts::reach::BodySink;
pub use parts::scopes::{Entity, Space};
pub use state::{Checker, Checkpoint, Context};
pub use tags::{TagKind, TagUse};
