//! A module's IR with the tables that the handles read.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use weft_ir::{Dominators, Function, Module, Symbol, SymbolData};
use weft_pp::SourceMap;

pub(super) struct Unit {
    ir: Module,
    pub sources: SourceMap,
    names: FxHashMap<Box<str>, Symbol>,
    /// The position of each function's body.
    bodies: FxHashMap<Symbol, usize>,
    /// By body, made when first needed.
    dominators: Vec<OnceLock<Dominators>>,
}

impl Unit {
    pub fn new(ir: Module, sources: SourceMap) -> Unit {
        let names = ir.symbols.iter().map(|(symbol, data)| (data.name.clone(), symbol)).collect();
        let bodies = ir.functions.iter().enumerate().map(|(index, func)| (func.symbol, index)).collect();
        let dominators = ir.functions.iter().map(|_| OnceLock::new()).collect();
        Unit { ir, sources, names, bodies, dominators }
    }

    pub fn ir(&self) -> &Module {
        &self.ir
    }

    pub fn replace(&mut self, ir: Module) {
        *self = Unit::new(ir, std::mem::take(&mut self.sources));
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.names.get(name).copied()
    }

    pub fn body_named(&self, name: &str) -> Option<usize> {
        self.bodies.get(&self.symbol(name)?).copied()
    }

    pub fn dominators(&self, body: usize) -> &Dominators {
        self.dominators[body].get_or_init(|| Dominators::new(&self.ir.functions[body]))
    }

    /// Adds a symbol, or replaces the one of that name.
    pub fn set_symbol(&mut self, data: SymbolData) -> Symbol {
        if let Some(symbol) = self.symbol(&data.name) {
            self.ir.symbols[symbol] = data;
            return symbol;
        }
        let name = data.name.clone();
        let symbol = self.ir.symbols.add(data);
        self.names.insert(name, symbol);
        symbol
    }

    pub fn add_body(&mut self, func: Function) {
        self.ir.symbols[func.symbol].definition = weft_ir::Definition::Function;
        self.bodies.insert(func.symbol, self.ir.functions.len());
        self.ir.functions.push(func);
        self.dominators.push(OnceLock::new());
    }
}
