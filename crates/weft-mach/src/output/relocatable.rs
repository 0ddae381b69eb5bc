//! Builds a relocatable object: gives everything a place, then turns references into relocations.
//!
//! A distance within one section is settled here. Other references to local things go by their section, unless the
//! linker needs the symbol itself: to merge its contents, to give it a table entry, or to call its resolver.
//! An undefined symbol is listed only if something refers to it.

use std::borrow::Cow;
use std::io::{self, Write};

use cranelift_entity::EntityRef;
use object::elf;
use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Data, Definition, Linkage, Module, Symbol, SymbolData, Symbols, Visibility};

use super::call_sites::encode_table;
use super::debug::{DebugSection, Files, Functions, Hole, Target, debug_sections};
use super::elf::File;
use super::image::{Contents, Entry, Home, Relocation};
use super::parts::{DebugOptions, Encoded, Machine, ObjectOptions, Referent};
use super::plan::{Item, Plan, SectionId, cold_part_name, items, original, variables};
use super::unwind::{Pointee, unwind_table};
use crate::mir::Constant;

/// Linkers drop symbols with this prefix from merged sections.
const PRIVATE_NAME: &[u8] = b".LC";
const TABLE_ENTRY_BYTES: u64 = 4;

/// Writes the object that holds these functions, in this order, and the module's data.
pub fn write_object(
    module: &Module,
    functions: Vec<Encoded>,
    machine: &Machine,
    options: &ObjectOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let symbols = &module.symbols;
    let split = functions.iter().filter(|function| function.cold_part.is_some());
    let cold_names: Vec<(Symbol, String)> = split.map(|it| (it.symbol, cold_part_name(&symbols[it.symbol]))).collect();
    let mut object = Object {
        symbols,
        machine,
        plan: Plan::new(symbols, options),
        contents: Vec::new(),
        places: vec![None; symbols.count()],
        cold_places: FxHashMap::default(),
        entries: Vec::new(),
        symbol_entries: vec![None; symbols.count()],
        section_entries: FxHashMap::default(),
        constant_entries: FxHashMap::default(),
    };
    if !options.source_name.is_empty() {
        object.entries.push(Entry::local(options.source_name.as_bytes(), elf::STT_FILE, Home::Absolute, 0));
    }
    for item in items(module, functions.iter().map(|function| function.symbol)) {
        match item {
            Item::Assembly(_) => {}
            Item::Function(position) => object.place_function(&functions[position]),
            Item::Variable(symbol, variable, data) => object.place_variable(symbol, variable, data),
        }
    }
    for (function, name) in &cold_names {
        let Place { home, offset, size } = object.cold_places[function];
        object.add_entry(Entry { size, ..Entry::local(name.as_bytes(), elf::STT_FUNC, home, offset) });
    }
    for (symbol, data) in symbols.iter() {
        if data.linkage != Linkage::Private && object.place_of(symbol).is_some() {
            object.entry_for(symbol);
        }
    }
    for (symbol, _, data) in variables(symbols) {
        object.fill_variable(symbol, data);
    }
    if options.unwind_tables && !functions.is_empty() {
        object.add_unwind_table(&functions);
    }
    if let Some(debug) = &options.debug {
        object.add_debug_sections(module, debug, &functions, options.unwind_tables);
    }
    for function in functions {
        object.fill_function(function);
    }
    for (section, function) in object.plan.initializers(module) {
        let offset = object.contents(section).reserve(8, 8);
        object.relocate(Place::at(section, offset), machine.absolute[3], function, 0);
    }
    for (section, bytes, align) in object.plan.notes(machine, &module.comments) {
        object.contents(section).append(bytes.into(), align);
    }
    object.contents.resize_with(object.plan.sections.len(), Contents::default);
    // Variables and functions can share a section that the source names.
    for contents in object.contents.iter_mut() {
        contents.pieces.sort_by_key(|piece| piece.0);
    }
    File { machine, sections: &object.plan.sections, contents: &object.contents, entries: &object.entries }.write(out)
}

#[derive(Clone, Copy)]
struct Place {
    home: Home,
    /// For a common symbol, its alignment.
    offset: u64,
    size: u64,
}

impl Place {
    fn at(section: SectionId, offset: u64) -> Place {
        Place { home: Home::Section(section), offset, size: 0 }
    }

    fn plus(self, distance: u64) -> Place {
        Place { offset: self.offset + distance, size: 0, ..self }
    }

    fn section(self) -> SectionId {
        let Home::Section(section) = self.home else { unreachable!("a common symbol has no contents") };
        section
    }
}

struct Object<'a> {
    symbols: &'a Symbols,
    machine: &'a Machine,
    plan: Plan<'a>,
    contents: Vec<Contents<'a>>,
    places: Vec<Option<Place>>,
    /// By function.
    cold_places: FxHashMap<Symbol, Place>,
    entries: Vec<Entry<'a>>,
    symbol_entries: Vec<Option<u32>>,
    section_entries: FxHashMap<SectionId, u32>,
    constant_entries: FxHashMap<Constant, u32>,
}

impl<'a> Object<'a> {
    fn contents(&mut self, section: SectionId) -> &mut Contents<'a> {
        if self.contents.len() <= section {
            self.contents.resize_with(section + 1, Contents::default);
        }
        &mut self.contents[section]
    }

    fn reserve(&mut self, section: SectionId, size: u64, align: u32) -> Place {
        Place { size, ..Place::at(section, self.contents(section).reserve(size, align)) }
    }

    fn place_function(&mut self, function: &Encoded) {
        let section = self.plan.for_function(function.symbol);
        let align = self.plan.function_align(function.symbol, function.align);
        let place = self.reserve(section, function.hot_length().into(), align);
        self.places[function.symbol.index()] = Some(place);
        for &(label, offset) in &function.labels {
            self.places[label.index()] = Some(place.plus(offset.into()));
        }

        if let Some(part) = function.cold_part {
            let section = self.plan.for_cold_part(function.symbol);
            let place = self.reserve(section, function.code.len() as u64 - u64::from(part.offset), 1);
            self.cold_places.insert(function.symbol, place);
        }
    }

    fn start_of(&self, function: &Encoded) -> Place {
        self.places[function.symbol.index()].expect("every function has a place")
    }

    /// Where the byte at this offset of the function's code lies.
    fn place_in(&self, function: &Encoded, offset: u32) -> Place {
        match function.cold_part {
            Some(part) if offset >= part.offset => {
                self.cold_places[&function.symbol].plus((offset - part.offset).into())
            }
            _ => self.start_of(function).plus(offset.into()),
        }
    }

    /// The end of the hot part has the offset at which the cold part starts, so this goes by the instruction's position.
    fn place_of_instruction(&self, function: &Encoded, instruction: u32) -> Place {
        let offset = function.description.as_ref().map(|(_, offsets)| offsets[instruction as usize]);
        match function.cold_part {
            Some(part) if instruction >= part.instruction => self.place_in(function, offset.unwrap_or(part.offset)),
            _ => self.start_of(function).plus(offset.unwrap_or(0).into()),
        }
    }

    fn place_variable(&mut self, symbol: Symbol, variable: &SymbolData, data: &Data) {
        self.places[symbol.index()] = Some(match self.plan.for_variable(variable, data) {
            Some(section) => {
                let room = self.reserve(section, data.size + variable.padding_after(data.size), variable.align);
                Place { size: data.size, ..room }
            }
            None => Place { home: Home::Common, offset: variable.align.into(), size: data.size },
        });
    }

    fn place_of(&self, symbol: Symbol) -> Option<Place> {
        let symbol = original(self.symbols, symbol);
        match self.symbols[symbol].definition {
            Definition::Indirect(resolver) => self.places[original(self.symbols, resolver).index()],
            // A table of labels can outlive their function. Nothing can jump through it then.
            Definition::Label => self.places[symbol.index()].or(Some(Place::at(Plan::TEXT, 0))),
            _ => self.places[symbol.index()],
        }
    }

    fn is_indirect(&self, symbol: Symbol) -> bool {
        matches!(self.symbols[original(self.symbols, symbol)].definition, Definition::Indirect(_))
    }

    fn add_entry(&mut self, entry: Entry<'a>) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    fn entry_for(&mut self, symbol: Symbol) -> u32 {
        if let Some(known) = self.symbol_entries[symbol.index()] {
            return known;
        }
        let data = &self.symbols[symbol];
        let place = self.place_of(symbol);
        if place.is_none() && matches!(data.definition, Definition::Alias(_)) {
            return self.entry_for(original(self.symbols, symbol));
        }
        let name = if data.linkage == Linkage::Private { PRIVATE_NAME } else { data.name.as_bytes() };
        let binding = match data.linkage {
            Linkage::Weak => elf::STB_WEAK,
            _ if data.is_local() && place.is_some() => elf::STB_LOCAL,
            _ => elf::STB_GLOBAL,
        };
        let kind = match data.thread_local {
            Some(_) => elf::STT_TLS,
            None if place.is_none() || data.linkage == Linkage::Private => elf::STT_NOTYPE,
            None if self.is_indirect(symbol) => elf::STT_GNU_IFUNC,
            None if data.has(Attributes::FUNCTION) => elf::STT_FUNC,
            None => elf::STT_OBJECT,
        };
        let visibility = match data.visibility {
            Visibility::Protected if !data.is_local() => elf::STV_PROTECTED,
            Visibility::Hidden if !data.is_local() => elf::STV_HIDDEN,
            _ => elf::STV_DEFAULT,
        };
        let Place { home, offset, size } = place.unwrap_or(Place { home: Home::Undefined, offset: 0, size: 0 });
        let entry = self.add_entry(Entry { name, binding, kind, visibility, home, value: offset, size });
        self.symbol_entries[symbol.index()] = Some(entry);
        entry
    }

    fn entry_for_constant(&mut self, constant: Constant) -> u32 {
        if let Some(&known) = self.constant_entries.get(&constant) {
            return known;
        }
        let section = self.plan.for_constant(constant.size());
        let bytes = constant.bytes().to_vec();
        let offset = self.contents(section).append(bytes.into(), constant.size().into());
        let entry = self.add_entry(Entry::local(PRIVATE_NAME, elf::STT_NOTYPE, Home::Section(section), offset));
        self.constant_entries.insert(constant, entry);
        entry
    }

    /// Where a symbol is, if that is all that a relocation of this kind needs to know of it.
    fn plain_place(&self, symbol: Symbol, kind: u32) -> Option<Place> {
        let Machine { absolute, relative, call, by_address, .. } = self.machine;
        if !self.symbols[symbol].is_local() || self.is_indirect(symbol) {
            return None;
        }
        let is_by_address = kind == *call || [relative, absolute, *by_address].iter().any(|it| it.contains(&kind));
        self.place_of(symbol).filter(|place| is_by_address && self.plan.sections[place.section()].entry_size == 0)
    }

    fn add_relocation(&mut self, at: Place, kind: u32, entry: u32, addend: i64) {
        self.contents(at.section()).relocations.push(Relocation { offset: at.offset, kind, entry, addend });
    }

    fn relocate_to_place(&mut self, at: Place, kind: u32, target: Place, addend: i64) {
        let entry = *self.section_entries.entry(target.section()).or_insert_with(|| {
            self.entries.push(Entry::local(b"", elf::STT_SECTION, target.home, 0));
            self.entries.len() as u32 - 1
        });
        let kind = if kind == self.machine.call { self.machine.relative[2] } else { kind };
        self.add_relocation(at, kind, entry, addend.wrapping_add(target.offset as i64));
    }

    fn relocate(&mut self, at: Place, kind: u32, target: Symbol, addend: i64) {
        match self.plain_place(target, kind) {
            Some(place) => self.relocate_to_place(at, kind, place, addend),
            None => {
                let entry = self.entry_for(target);
                self.add_relocation(at, kind, entry, addend);
            }
        }
    }

    fn fill_function(&mut self, mut function: Encoded) {
        let tables: Vec<Place> = function.tables.iter().map(|table| self.add_jump_table(&function, table)).collect();
        let constants: Vec<u32> = function.constants.values().map(|&it| self.entry_for_constant(it)).collect();
        for fixup in &function.fixups {
            let at = self.place_in(&function, fixup.offset);
            let kind = fixup.kind;
            let addend = fixup.addend;
            let is_relative = kind == self.machine.call || kind == self.machine.relative[2];
            match fixup.target {
                Referent::Symbol(symbol) => match self.plain_place(symbol, kind) {
                    Some(target) if is_relative && target.home == at.home => {
                        let distance = target.offset as i64 + addend - at.offset as i64;
                        function.code[fixup.offset as usize..][..4].copy_from_slice(&(distance as i32).to_le_bytes());
                    }
                    _ => self.relocate(at, kind, symbol, addend),
                },
                Referent::Constant(constant) => self.add_relocation(at, kind, constants[constant.index()], addend),
                Referent::Table(table) => self.relocate_to_place(at, kind, tables[table.index()], addend),
                Referent::Code(offset) => self.relocate_to_place(at, kind, self.place_in(&function, offset), addend),
            }
        }

        if let Some(part) = function.cold_part {
            let start = self.cold_places[&function.symbol];
            let code = function.code.split_off(part.offset as usize);
            self.contents(start.section()).pieces.push((start.offset, code.into()));
        }
        let start = self.start_of(&function);
        self.contents(start.section()).pieces.push((start.offset, function.code.into()));
    }

    /// Each entry is the distance from the table to a block.
    fn add_jump_table(&mut self, function: &Encoded, targets: &[u32]) -> Place {
        let section = self.plan.for_jump_tables(function.symbol);
        let table = self.reserve(section, targets.len() as u64 * TABLE_ENTRY_BYTES, TABLE_ENTRY_BYTES as u32);
        for (position, &target) in (0..).step_by(TABLE_ENTRY_BYTES as usize).zip(targets) {
            let kind = self.machine.relative[2];
            self.relocate_to_place(table.plus(position), kind, self.place_in(function, target), position as i64);
        }
        table
    }

    fn fill_variable(&mut self, symbol: Symbol, data: &'a Data) {
        let start = self.places[symbol.index()].expect("every variable has a place");
        let Home::Section(section) = start.home else { return };
        // Only a variable that holds distances is copied out whole, for them to be written into.
        let mut whole: Option<Vec<u8>> = None;
        for relocation in &data.relocations {
            let at = start.plus(relocation.offset);
            let size = relocation.size.ilog2() as usize;
            let Some(minus) = relocation.minus else {
                self.relocate(at, self.machine.absolute[size], relocation.target, relocation.addend);
                continue;
            };
            let [to, from] = [relocation.target, minus].map(|it| self.place_of(it).expect("a label has a place"));
            let distance = relocation.addend.wrapping_add(to.offset.wrapping_sub(from.offset) as i64).to_le_bytes();
            let bytes = &mut whole.get_or_insert_with(|| flatten(data))[relocation.offset as usize..];
            bytes[..1 << size].copy_from_slice(&distance[..1 << size]);
        }
        let pieces = &mut self.contents(section).pieces;
        match whole {
            Some(bytes) => pieces.push((start.offset, bytes.into())),
            None => pieces.extend(data.runs.iter().map(|run| (start.offset + run.offset, Cow::from(&run.bytes[..])))),
        }
    }

    fn add_debug_sections(
        &mut self,
        module: &Module,
        options: &DebugOptions,
        functions: &[Encoded],
        has_unwind_table: bool,
    ) {
        let code = Functions::Encoded { functions, has_unwind_table };
        let mut files = Files::new(&options.files);
        for section in debug_sections(module, code, self.machine, options, &mut files) {
            let compressed = if options.is_compressed { section.compressed() } else { None };
            let flags = section.flags();
            let DebugSection { name, bytes, holes } = section;
            let (bytes, flags, align) = match compressed {
                Some(compressed) => (compressed, flags | elf::SHF_COMPRESSED, 8),
                None => (bytes, flags, 1),
            };
            let section = self.plan.section(name, flags, 0);
            let start = Place::at(section, self.contents(section).append(bytes.into(), align));
            for Hole { offset, size, target, addend } in holes {
                let at = start.plus(offset as u64);
                let kind = self.machine.absolute[size.ilog2() as usize];
                match target {
                    Target::Code(position, instruction) => {
                        let place = self.place_of_instruction(&functions[position as usize], instruction);
                        self.relocate_to_place(at, kind, place, addend);
                    }
                    Target::Length { .. } => unreachable!("encoded functions have their lengths"),
                    Target::Symbol(symbol) => self.relocate(at, kind, symbol, addend),
                    Target::ThreadOffset(symbol) => self.relocate(at, self.machine.thread_offset, symbol, addend),
                    Target::Section(name) => {
                        let section = self.plan.section(name, 0, 0);
                        self.relocate_to_place(at, kind, Place::at(section, 0), addend);
                    }
                }
            }
        }
    }

    fn add_unwind_table(&mut self, functions: &[Encoded]) {
        let (bytes, pointers) = unwind_table(functions, self.machine);
        let section = self.plan.section(".eh_frame", elf::SHF_ALLOC, 0);
        let start = Place::at(section, self.contents(section).append(bytes.into(), 8));
        for (offset, pointee) in pointers {
            let target = match pointee {
                Pointee::Function(position) => self.start_of(&functions[position as usize]),
                Pointee::ColdPart(position) => self.cold_places[&functions[position as usize].symbol],
                Pointee::CallSites(position) => self.add_call_sites(&functions[position as usize]),
                Pointee::Personality => self.add_personality(functions),
            };
            self.relocate_to_place(start.plus(offset), self.machine.relative[2], target, 0);
        }
    }

    fn add_call_sites(&mut self, function: &Encoded) -> Place {
        let section = self.plan.for_call_sites(function.symbol);
        Place::at(section, self.contents(section).append(encode_table(&function.call_sites).into(), 1))
    }

    /// Gives the place of a word that holds the routine's address.
    fn add_personality(&mut self, functions: &[Encoded]) -> Place {
        let routine = functions.iter().find_map(|function| function.personality).expect("a function has cleanups");
        let section = self.plan.for_personality();
        let word = self.reserve(section, 8, 8);
        self.relocate(word, self.machine.absolute[3], routine, 0);
        word
    }
}

fn flatten(data: &Data) -> Vec<u8> {
    let mut bytes = vec![0; data.size as usize];
    for run in &data.runs {
        bytes[run.offset as usize..][..run.bytes.len()].copy_from_slice(&run.bytes);
    }
    bytes
}
