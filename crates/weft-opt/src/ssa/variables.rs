//! The reads and writes that are to become SSA values.

use cranelift_entity::{PrimaryMap, entity_impl};
use weft_ir::{Block, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable(u32);
entity_impl!(Variable, "variable");

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub variable: Variable,
    pub block: Block,
    /// None for a read.
    pub written: Option<Value>,
}

/// Within a block, a variable's accesses are listed in the order in which they run. `R` is whatever
/// the caller needs to find a read again.
pub struct Variables<R> {
    pub(super) types: PrimaryMap<Variable, Type>,
    pub(super) accesses: Vec<Access>,
    pub(super) readers: Vec<R>,
}

impl<R> Default for Variables<R> {
    fn default() -> Self {
        Variables { types: PrimaryMap::new(), accesses: Vec::new(), readers: Vec::new() }
    }
}

impl<R> Variables<R> {
    /// A variable that is undefined until it is written.
    pub fn add(&mut self, ty: Type) -> Variable {
        self.types.push(ty)
    }

    pub fn read(&mut self, variable: Variable, block: Block, reader: R) {
        self.accesses.push(Access { variable, block, written: None });
        self.readers.push(reader);
    }

    /// The value may be one that is replaced later, such as the load behind another read.
    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        self.accesses.push(Access { variable, block, written: Some(value) });
    }
}
