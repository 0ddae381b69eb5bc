//! What is known about each function without looking at its body.

use weft_ir::{Attributes, Function, Symbol, Symbols, Value};

/// The default knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Those that were declared, and those inferred from a body that cannot be replaced.
    pub attributes: Attributes,
}

pub struct Summaries(Vec<Summary>);

impl Summaries {
    pub fn declared(symbols: &Symbols) -> Summaries {
        Summaries(symbols.iter().map(|(_, data)| Summary { attributes: data.attributes }).collect())
    }

    pub fn of(&self, symbol: Symbol) -> &Summary {
        &self.0[symbol.as_u32() as usize]
    }

    /// Whether the call is direct, and its callee has one of these attributes.
    pub fn call_has(&self, func: &Function, call: Value, attributes: Attributes) -> bool {
        func.callee(call).is_some_and(|callee| self.of(callee).attributes.intersects(attributes))
    }
}
