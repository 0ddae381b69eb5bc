//! Which section each thing belongs in, by the names and flags that linkers expect of GCC's objects.

use object::elf::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS,
    SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
};
use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Data, Definition, Linkage, Module, Output, Symbol, SymbolData, Symbols};

use super::parts::{Machine, ObjectOptions};

const CODE: u32 = SHF_ALLOC | SHF_EXECINSTR;
const WRITABLE: u32 = SHF_ALLOC | SHF_WRITE;

/// A position in [`Plan::sections`].
pub(super) type SectionId = usize;

#[derive(Debug)]
pub(super) struct Section {
    pub name: String,
    pub kind: u32,
    pub flags: u32,
    /// The unit in which the linker merges it, or 0.
    pub entry_size: u8,
}

pub(super) struct Plan<'a> {
    symbols: &'a Symbols,
    options: &'a ObjectOptions,
    pub sections: Vec<Section>,
    by_name: FxHashMap<String, SectionId>,
}

impl<'a> Plan<'a> {
    /// The first section, which every object has.
    pub const TEXT: SectionId = 0;

    pub fn new(symbols: &'a Symbols, options: &'a ObjectOptions) -> Plan<'a> {
        let mut plan = Plan { symbols, options, sections: Vec::new(), by_name: FxHashMap::default() };
        plan.section(".text", CODE, 0);
        plan
    }

    /// Finds or adds a section. One that holds things of several kinds gets the permissions of all.
    pub fn section(&mut self, name: &str, flags: u32, entry_size: u8) -> SectionId {
        if let Some(&known) = self.by_name.get(name) {
            self.sections[known].flags |= flags;
            return known;
        }
        let (kind, implied_flags) = implied_by_name(name);
        self.sections.push(Section { name: name.to_owned(), kind, flags: flags | implied_flags, entry_size });
        self.by_name.insert(name.to_owned(), self.sections.len() - 1);
        self.sections.len() - 1
    }

    /// The common section of this name, or one for the symbol alone.
    fn shared_or_own(&mut self, name: &str, flags: u32, own: Option<&SymbolData>) -> SectionId {
        match own {
            Some(owner) => self.section(&format!("{name}.{}", owner.name), flags, 0),
            None => self.section(name, flags, 0),
        }
    }

    pub fn for_function(&mut self, function: Symbol) -> SectionId {
        let function = &self.symbols[function];
        let name = match &function.section {
            Some(name) => return self.section(name, CODE, 0),
            None if !self.options.groups_by_heat => ".text",
            None if function.has(Attributes::COLD) => ".text.unlikely",
            None if function.has(Attributes::HOT) => ".text.hot",
            None => ".text",
        };
        self.shared_or_own(name, CODE, self.options.function_sections.then_some(function))
    }

    /// `inner` is the alignment that the function's own padding relies on.
    pub fn function_align(&self, function: Symbol, inner: u32) -> u32 {
        let function = &self.symbols[function];
        let usual = if function.has(Attributes::COLD) { 1 } else { self.options.function_align };
        usual.max(function.align).max(inner)
    }

    /// A table in a shared section would keep its function from being collected.
    pub fn for_jump_tables(&mut self, function: Symbol) -> SectionId {
        self.shared_or_own(".rodata", SHF_ALLOC, self.options.function_sections.then_some(&self.symbols[function]))
    }

    pub fn for_constant(&mut self, bytes: u8) -> SectionId {
        let name = match bytes {
            4 => ".rodata.cst4",
            8 => ".rodata.cst8",
            16 => ".rodata.cst16",
            _ => unreachable!("a pooled constant has 4, 8 or 16 bytes"),
        };
        self.section(name, SHF_ALLOC | SHF_MERGE, bytes)
    }

    /// None for a common symbol, which the linker places.
    pub fn for_variable(&mut self, variable: &SymbolData, data: &Data) -> Option<SectionId> {
        let is_moved_on_loading =
            self.symbols.output != Output::Executable && data.relocations.iter().any(|it| it.minus.is_none());
        let takes_no_room = is_zero(data) && !variable.has(Attributes::NO_BSS);
        let (name, flags) = match (variable.thread_local.is_some(), variable.has(Attributes::READ_ONLY)) {
            (true, _) if takes_no_room => (".tbss", WRITABLE | SHF_TLS),
            (true, _) => (".tdata", WRITABLE | SHF_TLS),
            _ if variable.linkage == Linkage::Common && variable.section.is_none() => return None,
            (_, true) if is_moved_on_loading => (".data.rel.ro", WRITABLE),
            (_, true) => (".rodata", SHF_ALLOC),
            _ if takes_no_room => (".bss", WRITABLE),
            _ => (".data", WRITABLE),
        };
        if let Some(name) = &variable.section {
            let section = self.section(name, flags, 0);
            if !is_zero(data) && self.sections[section].kind == SHT_NOBITS {
                self.sections[section].kind = SHT_PROGBITS;
            }
            return Some(section);
        }
        if flags == SHF_ALLOC && variable.has(Attributes::MERGEABLE) && variable.is_local() {
            if variable.align == 1 && is_one_string(data) {
                return Some(self.section(".rodata.str1.1", SHF_ALLOC | SHF_MERGE | SHF_STRINGS, 1));
            }
            if matches!(data.size, 4 | 8 | 16) && u64::from(variable.align) == data.size && data.relocations.is_empty()
            {
                return Some(self.for_constant(data.size as u8));
            }
        }
        Some(self.shared_or_own(name, flags, self.options.data_sections.then_some(variable)))
    }

    /// The constructors and the destructors, each with the section of the array that lists it.
    pub fn initializers(&mut self, module: &Module) -> Vec<(SectionId, Symbol)> {
        let mut entries = Vec::new();
        for (array, list) in [(".init_array", &module.constructors), (".fini_array", &module.destructors)] {
            for initializer in list {
                let name = initializer.priority.map_or(array.to_owned(), |priority| format!("{array}.{priority:05}"));
                entries.push((self.section(&name, WRITABLE, 0), initializer.function));
            }
        }
        entries
    }

    /// The sections that describe the object itself, with their contents and alignments.
    pub fn notes(&mut self, machine: &Machine) -> Vec<(SectionId, Vec<u8>, u32)> {
        // Its presence, without the permission to execute, spares the program an executable stack.
        let mut notes = vec![(self.section(".note.GNU-stack", 0, 0), Vec::new(), 1)];
        if !self.options.producer.is_empty() {
            let text = [b"\0", self.options.producer.as_bytes(), b"\0"].concat();
            notes.push((self.section(".comment", SHF_MERGE | SHF_STRINGS, 1), text, 1));
        }
        if let Some(line) = &self.options.command_line {
            let text = [line.as_bytes(), b"\0"].concat();
            notes.push((self.section(".GCC.command.line", SHF_MERGE | SHF_STRINGS, 1), text, 1));
        }
        for (name, bytes) in &self.options.attachments {
            notes.push((self.section(name, object::elf::SHF_EXCLUDE, 0), bytes.clone(), 1));
        }
        if self.options.cf_protection != 0 {
            let (property, kinds) = machine.cf_protection_property;
            let value = kinds & self.options.cf_protection;
            let owner = u32::from_le_bytes(*b"GNU\0");
            let words = [4, 16, object::elf::NT_GNU_PROPERTY_TYPE_0, owner, property, 4, value, 0];
            notes.push((self.section(".note.gnu.property", SHF_ALLOC, 0), words.map(u32::to_le_bytes).concat(), 8));
        }
        notes
    }
}

/// The type, and the flags, that assemblers give a section because of its name.
fn implied_by_name(name: &str) -> (u32, u32) {
    const FAMILIES: [(&str, u32, u32); 9] = [
        (".text", SHT_PROGBITS, CODE),
        (".data", SHT_PROGBITS, WRITABLE),
        (".bss", SHT_NOBITS, WRITABLE),
        (".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS),
        (".tbss", SHT_NOBITS, WRITABLE | SHF_TLS),
        (".init_array", SHT_INIT_ARRAY, WRITABLE),
        (".fini_array", SHT_FINI_ARRAY, WRITABLE),
        (".preinit_array", SHT_PREINIT_ARRAY, WRITABLE),
        (".note", SHT_NOTE, 0),
    ];
    let is_member = |family| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let family = FAMILIES.into_iter().find(|family| is_member(family.0) && name != ".note.GNU-stack");
    family.map_or((SHT_PROGBITS, 0), |(_, kind, flags)| (kind, flags))
}

fn is_zero(data: &Data) -> bool {
    data.relocations.is_empty() && data.runs.iter().all(|run| run.bytes.iter().all(|&byte| byte == 0))
}

/// Whether the last byte, and no other, is zero.
fn is_one_string(data: &Data) -> bool {
    let non_zero: usize = data.runs.iter().map(|run| run.bytes.iter().filter(|&&byte| byte != 0).count()).sum();
    data.relocations.is_empty() && non_zero as u64 + 1 == data.size && data.read(data.size - 1, 1) == Some(0)
}

/// The variables that the module defines, in order.
pub(super) fn variables(symbols: &Symbols) -> impl Iterator<Item = (Symbol, &SymbolData, &Data)> {
    symbols.iter().filter_map(|(symbol, variable)| match &variable.definition {
        Definition::Data(data) if variable.is_emitted() => Some((symbol, variable, &**data)),
        _ => None,
    })
}

/// The symbol that is reached by following aliases.
pub(super) fn original(symbols: &Symbols, mut symbol: Symbol) -> Symbol {
    for _ in 0..=symbols.count() {
        match symbols[symbol].definition {
            Definition::Alias(target) => symbol = target,
            _ => return symbol,
        }
    }
    panic!("the alias {} leads back to itself", symbols[symbol].name)
}
