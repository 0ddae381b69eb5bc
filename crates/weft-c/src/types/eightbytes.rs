//! What the calling convention makes of the two halves of a small object.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Padding,
    Pointer,
    Integer,
    Sse,
    SseUpper,
    X87,
    X87Upper,
    Memory,
}

impl Class {
    pub fn merge(self, other: Class) -> Class {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Padding, class) | (class, Padding) => class,
            (Memory, _) | (_, Memory) => Memory,
            (Pointer | Integer, _) | (_, Pointer | Integer) => Integer,
            (X87 | X87Upper, _) | (_, X87 | X87Upper) => Memory,
            _ => Sse,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Eightbytes {
    pub classes: [Class; 2],
    /// How far into each the scalars reach.
    pub used: [u64; 2],
}
