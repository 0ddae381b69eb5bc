//! One translation unit.

use crate::entities::Symbol;
use crate::function::Function;
use crate::symbols::{Output, Symbols};

#[derive(Clone)]
pub struct Module {
    pub symbols: Symbols,
    /// In the order that they are emitted.
    pub functions: Vec<Function>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    /// The text of each `asm` at file scope.
    pub assembly: Vec<Vec<u8>>,
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initializer {
    pub function: Symbol,
    pub priority: Option<u16>,
}

impl Module {
    pub fn new(output: Output) -> Module {
        Module {
            symbols: Symbols::new(output),
            functions: Vec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            assembly: Vec::new(),
        }
    }
}
