//! The meaning of C: everything that the parser does with a construct once it has recognised it.
//!
//! The checker never sees the token stream. Each method checks one construct, reports what is wrong with it, and
//! builds its typed node. A faulty expression gets the error type, which satisfies every later check in silence.
//!
//! [`Checker`] only owns the state: the [`core`](self::core), which is the tree and the messages, and the other
//! [`parts`]. The rules of C are in layers. Each is a type that borrows the core and the parts named here, and can
//! touch nothing else. A layer uses only those after it:
//!
//! | Layer | Checks | Borrows |
//! |---|---|---|
//! | [`declarations`] | Declarations, function definitions | All that `statements` and `linkage` borrow |
//! | [`statements`] | Blocks, jumps, `switch`, `asm` | Scopes, control flow, usage |
//! | [`linkage`] | Redeclarations of globals | Scopes, aliases, pragmas, `va_list` types |
//! | [`tagged`] | Structures, unions, enumerations | Scopes, tags |
//! | [`initializers`] | Braces, designators, elements | |
//! | [`builtins`] | Built-in functions, atomics | Scopes, strings, pragmas, `va_list` types |
//! | [`names`] | Identifiers | Scopes, usage, pragmas, `va_list` types |
//! | [`calls`] | Calls, intrinsics | Pragmas |
//! | [`library`] | Functions without a declaration | Scopes, `va_list` types |
//! | [`literals`] | Constants, strings | Strings |
//! | [`declarators`] | Derived types and their attributes | |
//! | [`expressions`] | Operators, conversions | |
//! | [`objects`] | What initializers store | |
//!
//! Constants are worked out in [`crate::constant`], nodes are built by [`crate::tree::Body`], and the [`warnings`] only
//! read.

pub mod builtin_names;
mod builtins;
mod calls;
mod checker;
mod core;
mod declarations;
mod declarators;
mod expressions;
mod initializers;
mod library;
mod linkage;
mod literals;
mod names;
mod nested;
mod objects;
mod outlining;
pub mod parts;
mod predefined;
mod report;
mod standard_names;
mod statements;
mod suggest;
pub mod syntax;
mod tagged;
mod unit_end;
mod warnings;

pub use self::core::Context;
pub use checker::{Checker, Checkpoint};
pub use declarations::{Declared, Prototype};
pub use declarators::{Declares, Derivation};
pub use initializers::{Encoding, LoneNumber};
pub use objects::Initialization;
pub use outlining::OpenOutlined;
pub use parts::options::Request;
pub use parts::reach::BodySink;
pub use parts::scopes::{Entity, Space};
pub use standard_names::note_header;
pub use suggest::suggest_name;
pub use tagged::{TagKind, TagUse};
pub use warnings::guards::Guarded;
