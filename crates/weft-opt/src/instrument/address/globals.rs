//! Redzones after global variables and string literals, and the constructor that tells the library of them.
//!
//! ```text
//!                                    data @table align 32 redzone = size 40
//! data @table = size 40       =>     data @descriptors = @table, 40, 96, "table", "unit.c", ...
//!                                    constructor: call @__asan_register_globals(@descriptors, 1)
//! ```

use crate::context::Session;
use crate::instrument::library::add_symbol;
use crate::instrument::startup::{add_initializer, add_private, add_string};
use crate::limits::sanitizers::REDZONE_ALIGNMENT;
use rustc_hash::FxHashMap;
use weft_ir::shadow::{GuardedGlobal, GuardedGlobals, REDZONE, SourcePosition, size_with_redzone};
use weft_ir::{Attributes, Data, Definition, Linkage, Module, Relocation, Run, Symbol, SymbolData, Type};

/// Data that is written one word after another.
#[derive(Default)]
struct Words {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Words {
    fn number(&mut self, number: u64) {
        self.bytes.extend(number.to_le_bytes());
    }

    fn address(&mut self, target: Option<Symbol>) {
        if let Some(target) = target {
            let offset = self.bytes.len() as u64;
            self.relocations.push(Relocation { offset, size: 8, target, addend: 0, minus: None });
        }
        self.number(0);
    }

    fn finish(self, session: &mut Session, module: &mut Module, stem: &str) -> Symbol {
        let Words { bytes, relocations } = self;
        let contents = Data { size: bytes.len() as u64, runs: vec![Run { offset: 0, bytes }], relocations };
        let symbol = add_private(session, module, stem, Definition::Data(Box::new(contents)));
        module.symbols[symbol].align = 8;
        symbol
    }
}

struct Registry<'a> {
    session: &'a mut Session,
    module: &'a mut Module,
    strings: FxHashMap<Vec<u8>, Symbol>,
    descriptors: Words,
    count: i64,
}

pub fn register_globals(session: &mut Session, module: &mut Module, guarded: GuardedGlobals) {
    let mut registry =
        Registry { session, module, strings: FxHashMap::default(), descriptors: Words::default(), count: 0 };
    for global in &guarded.globals {
        if let Some(size) = size_if_paddable(&registry.module.symbols[global.symbol])
            && registry.session.options.sanitizers.guards_globals
        {
            registry.add(global, size, &guarded.unit_name);
        }
    }

    let Registry { descriptors, count, .. } = registry;
    let table = if count > 0 { Some(descriptors.finish(session, module, "globals")) } else { None };
    let start = add_initializer(session, module, "asan.start", |builder, library| {
        library.call(builder, "__asan_init", &[]);
        library.call(builder, "__asan_version_mismatch_check_v8", &[]);
        if let Some(table) = table {
            let arguments = [builder.address(table, 0), builder.int(Type::I64, count)];
            library.call(builder, "__asan_register_globals", &arguments);
        }
    });
    module.constructors.push(start);

    if let Some(table) = table {
        let stop = add_initializer(session, module, "asan.stop", |builder, library| {
            let arguments = [builder.address(table, 0), builder.int(Type::I64, count)];
            library.call(builder, "__asan_unregister_globals", &arguments);
        });
        module.destructors.push(stop);
    }
}

/// The linker places a common variable, each thread has its own copy of a thread-local one, and programs read the
/// variables of a named section as one array.
fn size_if_paddable(data: &SymbolData) -> Option<u64> {
    let Definition::Data(contents) = &data.definition else { return None };
    let is_paddable = data.linkage != Linkage::Common
        && data.thread_local.is_none()
        && data.section.is_none()
        && data.align <= REDZONE_ALIGNMENT
        && !data.has(Attributes::REDZONE);
    if is_paddable { Some(contents.size) } else { None }
}

impl Registry<'_> {
    /// The fields are those of the library's `__asan_global`.
    fn add(&mut self, global: &GuardedGlobal, size: u64, unit_name: &[u8]) {
        let data = &mut self.module.symbols[global.symbol];
        data.align = data.align.max(REDZONE as u32);
        data.attributes = (data.attributes - Attributes::MERGEABLE) | Attributes::REDZONE;

        let start = self.own_definition(global.symbol);
        let name = self.string(global.name.as_bytes());
        let unit_name = self.string(unit_name);
        let position = global.definition.as_ref().map(|position| self.position(position));
        let indicator = self.odr_indicator(global.symbol);
        let has_dynamic_initializer = 0;

        let words = &mut self.descriptors;
        words.address(Some(start));
        words.number(size);
        words.number(size_with_redzone(size));
        words.address(Some(name));
        words.address(Some(unit_name));
        words.number(has_dynamic_initializer);
        words.address(position);
        words.address(indicator);
        self.count += 1;
    }

    /// A name for the bytes in this object. Another definition that takes the place of these may have no redzone.
    fn own_definition(&mut self, symbol: Symbol) -> Symbol {
        if self.module.symbols.definition_is_final(symbol) {
            return symbol;
        }
        add_private(self.session, self.module, "own", Definition::Alias(symbol))
    }

    /// A byte that all definitions of one name share, by which the library finds that there are two.
    fn odr_indicator(&mut self, symbol: Symbol) -> Option<Symbol> {
        let variable = &self.module.symbols[symbol];
        if variable.linkage != Linkage::External {
            return None;
        }
        let indicator = SymbolData {
            visibility: variable.visibility,
            definition: Definition::Data(Box::new(Data { size: 1, ..Data::default() })),
            ..SymbolData::new(format!("__odr_asan.{}", variable.name), Attributes::empty())
        };
        Some(add_symbol(&mut self.module.symbols, &mut self.session.summaries, indicator))
    }

    fn position(&mut self, position: &SourcePosition) -> Symbol {
        let mut words = Words::default();
        words.address(Some(self.string(&position.file)));
        words.bytes.extend(position.line.to_le_bytes());
        words.bytes.extend(position.column.to_le_bytes());
        words.finish(self.session, self.module, "position")
    }

    fn string(&mut self, text: &[u8]) -> Symbol {
        *self.strings.entry(text.to_vec()).or_insert_with(|| add_string(self.session, self.module, text))
    }
}
