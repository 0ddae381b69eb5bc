//! Which section each thing belongs in, by the names and flags that linkers expect of GCC's objects.

use object::elf::{
    SHF_ALLOC, SHF_EXCLUDE, SHF_EXECINSTR, SHF_GNU_RETAIN, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE, SHT_FINI_ARRAY,
    SHT_INIT_ARRAY, SHT_NOBITS, SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
};
use rustc_hash::FxHashMap;
use weft_ir::{
    Attributes, Data, Definition, Linkage, Module, Output, SectionText, Symbol, SymbolData, Symbols, Toplevel,
};

use super::parts::{Machine, ObjectOptions};

const CODE: u32 = SHF_ALLOC | SHF_EXECINSTR;
const WRITABLE: u32 = SHF_ALLOC | SHF_WRITE;

/// How the assembler spells the flags and the types of sections.
pub(super) const FLAG_LETTERS: [(u32, &str); 8] = [
    (SHF_ALLOC, "a"),
    (SHF_WRITE, "w"),
    (SHF_EXECINSTR, "x"),
    (SHF_MERGE, "M"),
    (SHF_STRINGS, "S"),
    (SHF_TLS, "T"),
    (SHF_GNU_RETAIN, "R"),
    (SHF_EXCLUDE, "e"),
];
pub(super) const KIND_NAMES: [(u32, &str); 6] = [
    (SHT_PROGBITS, "progbits"),
    (SHT_NOBITS, "nobits"),
    (SHT_NOTE, "note"),
    (SHT_INIT_ARRAY, "init_array"),
    (SHT_FINI_ARRAY, "fini_array"),
    (SHT_PREINIT_ARRAY, "preinit_array"),
];

/// A position in [`Plan::sections`].
pub(super) type SectionId = usize;

#[derive(Debug)]
pub(super) struct Section {
    pub name: String,
    pub kind: u32,
    pub flags: u32,
    /// The unit in which the linker merges it, or 0.
    pub entry_size: u8,
    /// The source has put something other than zeros in it.
    has_bytes: bool,
}

pub(super) struct Plan<'a> {
    symbols: &'a Symbols,
    options: &'a ObjectOptions,
    pub sections: Vec<Section>,
    /// The sections that the linker may drop, and those that it must keep, which may have the same names.
    by_name: [FxHashMap<String, SectionId>; 2],
}

impl<'a> Plan<'a> {
    /// The first section, which every object has.
    pub const TEXT: SectionId = 0;

    pub fn new(symbols: &'a Symbols, options: &'a ObjectOptions) -> Plan<'a> {
        let mut plan = Plan { symbols, options, sections: Vec::new(), by_name: Default::default() };
        plan.section(".text", CODE, 0);
        plan
    }

    /// Finds or adds a section. One that holds things of several kinds gets the permissions of all.
    pub fn section(&mut self, name: &str, flags: u32, entry_size: u8) -> SectionId {
        let by_name = &mut self.by_name[usize::from(flags & SHF_GNU_RETAIN != 0)];
        if let Some(&known) = by_name.get(name) {
            self.sections[known].flags |= flags;
            return known;
        }
        let (kind, implied_flags) = implied_by_name(name);
        self.sections.push(Section {
            name: name.to_owned(),
            kind,
            flags: flags | implied_flags,
            entry_size,
            has_bytes: false,
        });
        by_name.insert(name.to_owned(), self.sections.len() - 1);
        self.sections.len() - 1
    }

    /// The common section of this name, or one for the symbol alone.
    fn shared_or_own(&mut self, name: &str, flags: u32, owner: &SymbolData, wants_own: bool) -> SectionId {
        if wants_own || owner.has(Attributes::RETAIN) {
            self.section(&format!("{name}.{}", owner.name), flags | retention(owner), 0)
        } else {
            self.section(name, flags, 0)
        }
    }

    /// The section of an attribute with this text, for contents that call for `flags`.
    fn named_by_source(&mut self, text: &str, flags: u32, owner: &SymbolData, has_bytes: bool) -> SectionId {
        let text = SectionText::of(text);
        let stated = |letters: &str| FLAG_LETTERS.iter().filter(|it| letters.contains(it.1)).map(|it| it.0).sum();
        let id = self.section(text.name, text.flags.map_or(flags, stated) | retention(owner), text.entry_size);
        let section = &mut self.sections[id];
        if let Some(&(kind, _)) = KIND_NAMES.iter().find(|it| Some(it.1) == text.kind).filter(|_| !section.has_bytes) {
            section.kind = kind;
        }
        section.has_bytes |= has_bytes;
        if has_bytes && section.kind == SHT_NOBITS {
            section.kind = SHT_PROGBITS;
        }
        id
    }

    pub fn for_function(&mut self, function: Symbol) -> SectionId {
        let function = &self.symbols[function];
        let name = match &function.section {
            Some(text) => return self.named_by_source(text, CODE, function, true),
            None if !self.options.groups_by_heat => ".text",
            None if function.has(Attributes::COLD) => ".text.unlikely",
            None if function.has(Attributes::HOT) => ".text.hot",
            None => ".text",
        };
        self.shared_or_own(name, CODE, function, self.options.function_sections)
    }

    pub fn for_cold_part(&mut self, function: Symbol) -> SectionId {
        self.shared_or_own(".text.unlikely", CODE, &self.symbols[function], self.options.function_sections)
    }

    /// `inner` is the alignment that the function's own padding relies on.
    pub fn function_align(&self, function: Symbol, inner: u32) -> u32 {
        let function = &self.symbols[function];
        let usual = if function.has(Attributes::COLD) { 1 } else { self.options.function_align };
        usual.max(function.align).max(inner)
    }

    /// A table in a shared section would keep its function from being collected.
    pub fn for_jump_tables(&mut self, function: Symbol) -> SectionId {
        self.shared_or_own(".rodata", SHF_ALLOC, &self.symbols[function], self.options.function_sections)
    }

    pub fn for_call_sites(&mut self, function: Symbol) -> SectionId {
        self.shared_or_own(".gcc_except_table", SHF_ALLOC, &self.symbols[function], self.options.function_sections)
    }

    /// For the word that holds the personality routine's address. `.eh_frame` cannot, since it is never relocated.
    ///
    /// gold's `--gc-sections` ignores references from `.eh_frame`, but keeps data with "personality" in its name.
    pub fn for_personality(&mut self) -> SectionId {
        self.section(".data.rel.ro.personality", WRITABLE, 0)
    }

    pub fn for_constant(&mut self, bytes: u8) -> SectionId {
        let name = match bytes {
            4 => ".rodata.cst4",
            8 => ".rodata.cst8",
            16 => ".rodata.cst16",
            32 => ".rodata.cst32",
            64 => ".rodata.cst64",
            _ => unreachable!("the size of a pooled constant is a power of two from 4 to 64"),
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
            _ if variable.linkage == Linkage::Common
                && variable.section.is_none()
                && !variable.has(Attributes::RETAIN) =>
            {
                return None;
            }
            (_, true) if is_moved_on_loading => (".data.rel.ro", WRITABLE),
            (_, true) => (".rodata", SHF_ALLOC),
            _ if takes_no_room => (".bss", WRITABLE),
            _ => (".data", WRITABLE),
        };
        if variable.has(Attributes::LARGE) {
            return Some(self.for_large_variable(variable, name, flags, data));
        }
        if let Some(text) = &variable.section {
            return Some(self.named_by_source(text, flags, variable, !is_zero(data)));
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
        Some(self.shared_or_own(name, flags, variable, self.options.data_sections))
    }

    /// `.data` becomes `.ldata`, and so on. The assembler tells the flag from such a name.
    fn for_large_variable(&mut self, variable: &SymbolData, usual_name: &str, flags: u32, data: &Data) -> SectionId {
        let flags = flags | self.symbols.target.platform.large_section_flag;
        match &variable.section {
            Some(text) => self.named_by_source(text, flags, variable, !is_zero(data)),
            None => self.shared_or_own(&usual_name.replacen('.', ".l", 1), flags, variable, self.options.data_sections),
        }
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
    pub fn notes(&mut self, machine: &Machine, comments: &[Vec<u8>]) -> Vec<(SectionId, Vec<u8>, u32)> {
        // Its presence, without the permission to execute, spares the program an executable stack.
        let has_trampolines =
            self.symbols.iter().any(|(_, data)| data.has(Attributes::TRAMPOLINE) && data.is_emitted());
        let stack_flags = if has_trampolines { SHF_EXECINSTR } else { 0 };
        let mut notes = vec![(self.section(".note.GNU-stack", stack_flags, 0), Vec::new(), 1)];
        if !self.options.producer.is_empty() {
            let mut text = vec![0];
            for string in comments.iter().map(Vec::as_slice).chain([self.options.producer.as_bytes()]) {
                text.extend_from_slice(string);
                text.push(0);
            }
            notes.push((self.section(".comment", SHF_MERGE | SHF_STRINGS, 1), text, 1));
        }
        if let Some(line) = &self.options.command_line {
            let text = [line.as_bytes(), b"\0"].concat();
            notes.push((self.section(".GCC.command.line", SHF_MERGE | SHF_STRINGS, 1), text, 1));
        }
        for (name, bytes) in &self.options.attachments {
            notes.push((self.section(name, SHF_EXCLUDE, 0), bytes.clone(), 1));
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

/// The local symbol by which debuggers and profilers know a function's cold part.
pub(super) fn cold_part_name(function: &SymbolData) -> String {
    format!("{}.cold", function.name)
}

fn retention(owner: &SymbolData) -> u32 {
    if owner.has(Attributes::RETAIN) { SHF_GNU_RETAIN } else { 0 }
}

/// The type, and the flags, that assemblers give a section because of its name.
fn implied_by_name(name: &str) -> (u32, u32) {
    const FAMILIES: [(&str, u32, u32); 17] = [
        (".text", SHT_PROGBITS, CODE),
        (".data", SHT_PROGBITS, WRITABLE),
        (".bss", SHT_NOBITS, WRITABLE),
        (".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS),
        (".tbss", SHT_NOBITS, WRITABLE | SHF_TLS),
        (".init_array", SHT_INIT_ARRAY, WRITABLE),
        (".fini_array", SHT_FINI_ARRAY, WRITABLE),
        (".preinit_array", SHT_PREINIT_ARRAY, WRITABLE),
        (".noinit", SHT_NOBITS, WRITABLE),
        (".persistent.bss", SHT_NOBITS, WRITABLE),
        (".persistent", SHT_PROGBITS, WRITABLE),
        (".sbss", SHT_NOBITS, WRITABLE),
        (".lbss", SHT_NOBITS, WRITABLE),
        (".gnu.linkonce.b", SHT_NOBITS, WRITABLE),
        (".gnu.linkonce.sb", SHT_NOBITS, WRITABLE),
        (".gnu.linkonce.td", SHT_PROGBITS, WRITABLE | SHF_TLS),
        (".gnu.linkonce.tb", SHT_NOBITS, WRITABLE | SHF_TLS),
    ];
    let is_member = |family| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    match FAMILIES.into_iter().find(|family| is_member(family.0)) {
        Some((_, kind, flags)) => (kind, flags),
        None if matches!(name, ".init" | ".fini") => (SHT_PROGBITS, CODE),
        None if name.starts_with(".note") && name != ".note.GNU-stack" => (SHT_NOTE, 0),
        None => (SHT_PROGBITS, 0),
    }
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

/// Something that takes room in the object.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Assembly(&'a [u8]),
    /// A position in the list of functions.
    Function(usize),
    Variable(Symbol, &'a SymbolData, &'a Data),
}

/// Everything, in the order that it is emitted. `functions` names the compiled functions.
pub(super) fn items(module: &Module, functions: impl Iterator<Item = Symbol>) -> Vec<Item<'_>> {
    let assembly =
        module.assembly.iter().enumerate().map(|(index, text)| (Toplevel::Assembly(index), Item::Assembly(text)));
    let functions =
        functions.enumerate().map(|(position, symbol)| (Toplevel::Symbol(symbol), Item::Function(position)));
    let variables = variables(&module.symbols).map(|it| (Toplevel::Symbol(it.0), Item::Variable(it.0, it.1, it.2)));
    let mut items: Vec<(Toplevel, Item<'_>)> = assembly.chain(functions).chain(variables).collect();
    if !module.order.is_empty() {
        // Of two equal keys the later stays, so this keeps each one's first place.
        let ranks: FxHashMap<Toplevel, usize> =
            module.order.iter().enumerate().rev().map(|(rank, &item)| (item, rank + 1)).collect();
        let unlisted = |item| if matches!(item, Toplevel::Assembly(_)) { 0 } else { usize::MAX };
        items.sort_by_cached_key(|&(item, _)| ranks.get(&item).copied().unwrap_or(unlisted(item)));
    }
    items.into_iter().map(|it| it.1).collect()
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
