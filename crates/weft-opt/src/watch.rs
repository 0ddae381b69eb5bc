//! Letting an onlooker see functions after each pass.

use crate::pass::Pass;
use crate::report::Remark;
use std::fmt;
use std::sync::Arc;
use weft_ir::{Function, Symbol, Symbols};
use weft_range::CallRanges;

#[derive(Clone)]
pub struct Watch {
    /// None for every function.
    pub function: Option<Symbol>,
    pub see: Arc<dyn Fn(&Sighting<'_>) + Send + Sync>,
}

impl fmt::Debug for Watch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Watch").field(&self.function).finish()
    }
}

/// The function as a pass has left it, changed or not.
pub struct Sighting<'a> {
    pub pass: &'static str,
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub calls: Option<&'a dyn CallRanges>,
    /// Those that this pass made.
    pub remarks: &'a [Remark],
}

impl Sighting<'_> {
    /// Whether everything has a new number, but is in the same order. Other passes keep the numbers.
    pub fn only_renumbers(&self) -> bool {
        self.pass == Pass::Compact.name()
    }
}
