//! The functions of libasan and libtsan, and where a call of one may stand.
//!
//! They are declared for the whole module, since functions are instrumented in parallel and cannot add symbols.

use crate::summary::Summaries;
use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Builder, Function, Op, Position, Signature, Symbol, SymbolData, Symbols, Type, Value};

#[derive(Default)]
pub struct Library {
    by_name: FxHashMap<String, Symbol>,
}

/// Adds a symbol while the optimizer runs.
pub fn add_symbol(symbols: &mut Symbols, summaries: &mut Summaries, data: SymbolData) -> Symbol {
    summaries.declare(&data);
    symbols.add(data)
}

impl Library {
    pub fn declare_function(&mut self, symbols: &mut Symbols, summaries: &mut Summaries, name: &str) {
        self.declare(symbols, summaries, name, Attributes::FUNCTION | Attributes::NO_UNWIND);
    }

    pub fn declare(&mut self, symbols: &mut Symbols, summaries: &mut Summaries, name: &str, attributes: Attributes) {
        let count = symbols.count();
        let symbol = symbols.external(name, attributes);
        if symbols.count() > count {
            summaries.declare(&symbols[symbol]);
        }
        self.by_name.insert(name.to_owned(), symbol);
    }

    pub fn symbol(&self, name: &str) -> Symbol {
        *self.by_name.get(name).unwrap_or_else(|| panic!("{name} has not been declared"))
    }

    pub fn call(&self, builder: &mut Builder<'_>, name: &str, arguments: &[Value]) {
        self.call_for(builder, name, Type::VOID, arguments);
    }

    pub fn call_for(&self, builder: &mut Builder<'_>, name: &str, result: Type, arguments: &[Value]) -> Value {
        let callee = builder.address(self.symbol(name), 0);
        builder.call(&Signature::returning(result), callee, arguments)
    }
}

/// A place for calls that are to run just before an instruction. A `try` has room for only one call, so it is made to
/// begin later. None if the instruction follows something in a `try` that may unwind.
pub fn builder_for_calls(func: &mut Function, next: Value) -> Option<Builder<'_>> {
    if !func.is_enclosed(next) {
        return Some(Builder::before(func, next));
    }

    let mut earlier = std::iter::successors(func.previous(next), |&value| func.previous(value));
    let start = earlier.find(|&value| func.op(value) == Op::Try || func.can_unwind(value))?;
    if func.op(start) != Op::Try {
        return None;
    }
    func.move_to(start, Position::Before(next));
    let location = func.location(next);
    Some(Builder { location, ..Builder::before(func, start) })
}
