//! What an engine is built from.

use crate::engine::{CallRanges, IndexCache};
use std::rc::Rc;
use weft_ir::{Dominators, Function, Symbols};

/// A function, and what else is known about it. Gathering these costs nothing, so a client that may never need an
/// engine can hold them instead.
#[derive(Clone)]
pub struct Inputs<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub dominators: &'a Dominators,
    /// The ranges of the function's arguments and of its callees' results.
    pub calls: Option<&'a dyn CallRanges>,
    /// Engines that share this build one index among them. It must be replaced when the function is edited.
    pub index: Rc<IndexCache>,
}

impl<'a> Inputs<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        Inputs { func, symbols, dominators, calls: None, index: Rc::default() }
    }
}
