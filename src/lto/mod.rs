//! `-flto`: objects that carry their IR beside their code, and the link that compiles it all again as one module.
//!
//! Symbol resolution is left to the linker. It first links the machine code as it is; its trace tells which files
//! and archive members take part, and its output which symbols are exported. What neither a foreign object nor the
//! dynamic linker can see becomes local. A second link then has one object in place of all that carried IR.

mod inputs;
mod rehearsal;
mod relink;
mod requests;
mod substitution;

pub use relink::link;
