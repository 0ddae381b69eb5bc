//! Adds tables of integers to a module, for the passes that replace code by a look-up.

use rustc_hash::FxHashSet;
use weft_ir::{
    Access, Attributes, Builder, Data, Definition, Linkage, Op, Run, Symbol, SymbolData, Symbols, Type, Value,
};

/// Names each table by a prefix and a number.
pub struct TableMaker {
    prefix: &'static str,
    /// IR that was optimized before may have tables already.
    names_in_use: FxHashSet<Box<str>>,
}

impl TableMaker {
    pub fn new(symbols: &Symbols, prefix: &'static str) -> TableMaker {
        let names = symbols.iter().map(|(_, data)| &data.name);
        TableMaker { prefix, names_in_use: names.filter(|name| name.starts_with(prefix)).cloned().collect() }
    }

    /// The session's summaries must be made again before anything asks about the new symbol.
    pub fn add(&mut self, symbols: &mut Symbols, entry_type: Type, entries: &[i64]) -> Symbol {
        let entry_size = entry_type.bytes();
        let mut bytes = Vec::new();
        for entry in entries {
            bytes.extend_from_slice(&entry.to_le_bytes()[..entry_size as usize]);
        }
        let data = Data { size: bytes.len() as u64, runs: vec![Run { offset: 0, bytes }], relocations: Vec::new() };

        let mut candidates = (symbols.count()..).map(|number| format!("{}{number}", self.prefix).into_boxed_str());
        let name = candidates.find(|name| !self.names_in_use.contains(name)).expect("names never run out");
        self.names_in_use.insert(name.clone());

        let declared = SymbolData::new(name, Attributes::READ_ONLY);
        let definition = Definition::Data(data.into());
        symbols.add(SymbolData { definition, linkage: Linkage::Private, align: entry_size, ..declared })
    }
}

/// `index` is an `i64`.
pub fn load_table_entry(builder: &mut Builder<'_>, table: Symbol, entry_type: Type, index: Value) -> Value {
    let start = builder.address(table, 0);
    let offset = builder.with_immediate(Op::Mul, index, entry_type.bytes().into());
    let pointer = builder.binary(Op::PtrAdd, start, offset);
    builder.load(entry_type, pointer, 0, Access::PLAIN)
}
