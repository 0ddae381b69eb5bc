//! Typed 32-bit indices into the IR's tables.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An instruction and its result, a block parameter, or a constant.
    Value "%";
    /// A basic block.
    Block "b";
    /// One way from a terminator to a block, with the arguments passed along it.
    Edge "edge";
    /// A fixed-size object in the function's frame.
    Slot "$";
    /// A function, a variable or a code label of the module.
    Symbol "@";
    /// A natural loop.
    Loop "loop";
}
