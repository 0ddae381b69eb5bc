//! How libgcov learns of a unit's counters: a table that describes them, and a constructor that hands it over.
//!
//! ```text
//! unit:      version, next, stamp, checksum, file name, a merger for each kind of counter, function count, list
//! list:      a pointer to each function's entry
//! function:  unit, id, two checksums, and for each kind that has a merger: the number of counters and their address
//! ```

use weft_ir::{
    Attributes, Builder, CodeOptions, Data, Definition, Function, Initializer, Linkage, Loc, Module, Op, Relocation,
    Run, Signature, Symbol, SymbolData, Symbols, Type,
};

use crate::format::{COUNTER_BYTES, COUNTERS_PER_CALL, CounterKind, KNOWN_KINDS, VERSION, stamp_for};
use crate::unit::{CountedFunction, CountedUnit};

/// Before every constructor of the program's own, and after every destructor.
const PRIORITY: u16 = 100;
const POINTER_BYTES: u64 = 8;

/// Where the counters of a unit lie in their one array: function after function, and kind after kind.
pub struct Layout {
    pub array: Symbol,
    kinds: &'static [CounterKind],
    /// For each function, the number of its first counter.
    starts: Vec<u64>,
}

fn counter_count(function: &CountedFunction, kind: CounterKind) -> u32 {
    match kind {
        CounterKind::Arcs => function.counted_arcs().count() as u32,
        CounterKind::SwitchValues => function.sites.table_counters(),
        CounterKind::Callees => function.sites.indirect_calls.len() as u32 * COUNTERS_PER_CALL,
    }
}

impl Layout {
    /// Adds the array to the module.
    pub fn new(symbols: &mut Symbols, unit: &CountedUnit, with_values: bool) -> Layout {
        let kinds: &[CounterKind] = if with_values { &CounterKind::ALL } else { &[CounterKind::Arcs] };
        let mut starts = Vec::new();
        let mut total = 0;
        for function in &unit.functions {
            starts.push(total);
            total += kinds.iter().map(|&kind| u64::from(counter_count(function, kind))).sum::<u64>();
        }

        let array = add_local(symbols, "__gcov.counters", Attributes::UNALIASED);
        define(symbols, array, Data { size: total * COUNTER_BYTES, ..Data::default() });
        Layout { array, kinds, starts }
    }

    pub fn has_values(&self) -> bool {
        self.kinds.len() > 1
    }

    /// In bytes, of the first counter of a kind. `number` is the function's place in the unit.
    pub fn offset(&self, unit: &CountedUnit, number: usize, kind: CounterKind) -> u64 {
        let earlier_kinds = self.kinds.iter().take_while(|&&other| other != kind);
        let skipped: u32 = earlier_kinds.map(|&other| counter_count(&unit.functions[number], other)).sum();
        (self.starts[number] + u64::from(skipped)) * COUNTER_BYTES
    }
}

/// Makes the program add its counters to the file at `path` when it ends.
pub fn register(module: &mut Module, unit: &CountedUnit, layout: &Layout, path: &[u8], code_options: CodeOptions) {
    let table = describe(&mut module.symbols, unit, layout, path);
    let constructor = add_caller(module, "__gcov.start", "__gcov_init", Some(table), code_options);
    let destructor = add_caller(module, "__gcov.stop", "__gcov_exit", None, code_options);
    module.constructors.push(Initializer { function: constructor, priority: Some(PRIORITY) });
    module.destructors.push(Initializer { function: destructor, priority: Some(PRIORITY) });
}

fn describe(symbols: &mut Symbols, unit: &CountedUnit, layout: &Layout, path: &[u8]) -> Symbol {
    let table = add_local(symbols, "__gcov.unit", Attributes::empty());
    let functions = describe_functions(symbols, unit, layout, table);
    let name = add_local(symbols, "__gcov.path", Attributes::READ_ONLY);
    define(symbols, name, Fields { bytes: [path, b"\0"].concat(), relocations: Vec::new() }.finish());

    let checksum = unit.checksum(layout.has_values());
    let mut fields = Fields::default();
    fields.word(VERSION);
    fields.null();
    fields.word(stamp_for(checksum));
    fields.word(checksum);
    fields.pointer(name, 0);
    for number in 0..KNOWN_KINDS {
        match layout.kinds.iter().find(|&&kind| kind as u64 == number) {
            Some(kind) => fields.pointer(symbols.external(kind.merger(), Attributes::FUNCTION), 0),
            None => fields.null(),
        }
    }
    fields.word(unit.functions.len() as u32);
    fields.pointer(functions, 0);
    define(symbols, table, fields.finish());
    table
}

/// Gives the list.
fn describe_functions(symbols: &mut Symbols, unit: &CountedUnit, layout: &Layout, table: Symbol) -> Symbol {
    let list = add_local(symbols, "__gcov.list", Attributes::empty());
    let entries = add_local(symbols, "__gcov.functions", Attributes::empty());
    let mut pointers = Fields::default();
    let mut fields = Fields::default();
    for (number, function) in unit.functions.iter().enumerate() {
        pointers.pointer(entries, fields.bytes.len() as u64);
        fields.pointer(table, 0);
        fields.word(function.id);
        // GCC has a checksum of the function's line here.
        fields.word(0);
        fields.word(function.checksum);
        for &kind in layout.kinds {
            fields.align();
            fields.word(counter_count(function, kind));
            fields.pointer(layout.array, layout.offset(unit, number, kind));
        }
    }
    define(symbols, list, pointers.finish());
    define(symbols, entries, fields.finish());
    list
}

/// A function that only calls one of the library.
fn add_caller(module: &mut Module, name: &str, callee: &str, argument: Option<Symbol>, options: CodeOptions) -> Symbol {
    let callee = module.symbols.external(callee, Attributes::FUNCTION);
    let symbol = add_local(&mut module.symbols, name, Attributes::FUNCTION);
    module.symbols[symbol].definition = Definition::Function;

    let mut func = Function::new(module.symbols.target, symbol, Signature::default());
    func.code_options = CodeOptions { stack_protector: None, ..options };
    let entry = func.entry();
    let mut code = Builder::at_end(&mut func, entry, Loc::NONE);
    let callee = code.address(callee, 0);
    let argument = argument.map(|argument| code.address(argument, 0));
    code.call(&Signature::returning(Type::VOID), callee, argument.as_slice());
    code.statement(Op::Return, &[]);

    module.functions.push(func);
    symbol
}

/// No name of C has a dot, but a module that was read as IR may have been given counters before.
fn add_local(symbols: &mut Symbols, stem: &str, attributes: Attributes) -> Symbol {
    let name = format!("{stem}.{}", symbols.count());
    symbols.add(SymbolData { linkage: Linkage::Internal, ..SymbolData::new(name, attributes) })
}

fn define(symbols: &mut Symbols, symbol: Symbol, contents: Data) {
    symbols[symbol].align = POINTER_BYTES as u32;
    symbols[symbol].definition = Definition::Data(Box::new(contents));
}

/// A C structure that is being filled in.
#[derive(Default)]
struct Fields {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Fields {
    fn align(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(POINTER_BYTES as usize), 0);
    }

    fn word(&mut self, value: u32) {
        self.bytes.extend(value.to_le_bytes());
    }

    fn null(&mut self) {
        self.align();
        self.bytes.extend([0; POINTER_BYTES as usize]);
    }

    fn pointer(&mut self, target: Symbol, addend: u64) {
        self.null();
        let offset = self.bytes.len() as u64 - POINTER_BYTES;
        let size = POINTER_BYTES as u8;
        self.relocations.push(Relocation { offset, size, target, addend: addend as i64, minus: None });
    }

    fn finish(self) -> Data {
        let size = self.bytes.len() as u64;
        Data { size, runs: vec![Run { offset: 0, bytes: self.bytes }], relocations: self.relocations }
    }
}
