//! Writes a whole module for the GNU assembler: the directives around each printed function, and all data.

use std::io::{self, Write};

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use weft_ir::{Attributes, Data, Definition, Linkage, Module, Symbol, SymbolData, Symbols, Visibility};

use super::call_sites::print_table;
use super::debug::{DebugSection, Files, Functions, Hole, LINE_SECTION, Target, debug_sections};
use super::marks::{Marks, label};
use super::names::Text;
use super::parts::{Machine, ObjectOptions, Printed, Syntax};
use super::plan::{FLAG_LETTERS, Item, KIND_NAMES, Plan, SectionId, cold_part_name, items, original};
use super::unwind::{INDIRECT, NEARBY};
use crate::mir::{Constant, PatchStart};

/// Text is passed on once there is this much.
const FLUSH_BYTES: usize = 1 << 16;
/// Names the word that holds the address of the personality routine.
const PERSONALITY: &str = ".Lpersonality";
const BYTES_PER_LINE: usize = 256;
/// The directives for numbers of 1, 2, 4 and 8 bytes.
const NUMBERS: [&str; 4] = ["\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"];

/// Writes the text that assembles to what [`write_object`](super::write_object) gives, with any `asm` added.
pub fn write_assembly(
    module: &Module,
    functions: &[Printed],
    machine: &Machine,
    options: &ObjectOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let symbols = &module.symbols;
    let mut plan = Plan::new(symbols, options);
    // A section's flags must be whole when it is first named, so everything is placed before anything is printed.
    let items = items(module, functions.iter().map(|function| function.symbol));
    let place = |item: &Item<'_>| match *item {
        Item::Assembly(_) => None,
        Item::Function(position) => Some(plan.for_function(functions[position].symbol)),
        Item::Variable(_, variable, data) => plan.for_variable(variable, data),
    };
    let sections: Vec<Option<SectionId>> = items.iter().map(place).collect();
    let defined = EntitySet::new();
    let referenced = EntitySet::new();
    let syntax = options.syntax;
    let mut listing = Listing { symbols, plan, syntax, text: Text::default(), out, current: None, defined, referenced };

    if !options.source_name.is_empty() {
        listing.text.put("\t.file\t").string(options.source_name.as_bytes()).put("\n");
    }
    listing.text.put("\t.text\n.Ltext:\n");
    listing.define_stand_ins(functions);
    let mut files = Files::new(options.debug.as_ref().map_or(&[], |debug| &debug.files));
    let describe = |debug| debug_sections(module, Functions::Printed(functions), machine, debug, &mut files);
    let debug = options.debug.as_ref().map(describe).unwrap_or_default();
    for (number, name) in (1..).zip(&files.names) {
        listing.text.put("\t.file\t").number(number).put(" ").string(name).put("\n");
    }
    if options.describes_frames() && !options.unwind_tables {
        listing.text.put("\t.cfi_sections\t.debug_frame\n");
    }
    let mut marks = Marks::new(&debug, files);
    // The section that GCC would be in: it makes static variables of zeros without leaving the one before.
    let mut outer = Plan::TEXT;
    for (item, section) in items.into_iter().zip(sections) {
        match item {
            Item::Assembly(text) => listing.file_scope_assembly(text, outer),
            Item::Function(position) => {
                outer = section.expect("a function has a section");
                marks.seek(position);
                listing.function(&functions[position], outer, machine, options, &mut marks)?;
            }
            Item::Variable(symbol, variable, data) => {
                outer = section
                    .filter(|&it| !variable.is_local() || listing.plan.sections[it].name != ".bss")
                    .unwrap_or(outer);
                listing.variable(symbol, variable, data, section)?;
            }
        }
    }
    if options.unwind_tables {
        listing.call_sites(functions)?;
    }
    let mut constants = FxHashSet::default();
    for function in functions {
        for &it in function.constants.values().filter(|&&it| constants.insert(it)) {
            listing.constant(it);
        }
        listing.jump_tables(function)?;
    }
    for (section, function) in listing.plan.initializers(module) {
        listing.enter(section, 8);
        listing.referenced.insert(function);
        listing.text.put(NUMBERS[3]).symbol(symbols, function).put("\n");
    }
    for (symbol, data) in symbols.iter() {
        listing.define_by_another(symbol, data);
    }
    for (symbol, data) in symbols.iter() {
        listing.declare_if_undefined(symbol, data);
    }
    debug.iter().try_for_each(|section| listing.debug_section(section))?;
    for (section, bytes, align) in listing.plan.notes(machine, &module.comments) {
        // The assembler warns if this section is named with the flags that it gives it itself.
        if listing.plan.sections[section].name == ".comment" {
            for comment in &module.comments {
                listing.text.put("\t.ident\t").string(comment).put("\n");
            }
            listing.text.put("\t.ident\t\"").put(&options.producer).put("\"\n");
            continue;
        }
        listing.enter(section, align);
        listing.bytes(&bytes)?;
    }
    listing.out.write_all(&listing.text.0)?;
    listing.out.flush()
}

struct Listing<'a> {
    symbols: &'a Symbols,
    plan: Plan<'a>,
    syntax: Option<&'static Syntax>,
    text: Text,
    out: &'a mut dyn Write,
    current: Option<SectionId>,
    defined: EntitySet<Symbol>,
    referenced: EntitySet<Symbol>,
}

impl Listing<'_> {
    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.text.0.len() >= FLUSH_BYTES {
            self.out.write_all(&self.text.0)?;
            self.text.0.clear();
        }
        Ok(())
    }

    fn in_chosen_syntax(&mut self, put_instructions: impl FnOnce(&mut Text)) {
        self.text.put(self.syntax.map_or("", |syntax| syntax.enter));
        put_instructions(&mut self.text);
        self.text.put(self.syntax.map_or("", |syntax| syntax.leave));
    }

    /// With `.eqv`, unlike `.set`, a relocation names the symbol itself.
    fn define_stand_ins(&mut self, functions: &[Printed]) {
        let Some(syntax) = self.syntax else { return };
        let mut seen = EntitySet::new();
        for &symbol in functions.iter().flat_map(|function| &function.references) {
            if seen.insert(symbol) && (syntax.is_reserved)(&self.symbols[symbol].name) {
                self.text.put("\t.eqv\t").stand_in(symbol).put(", ").symbol(self.symbols, symbol).put("\n");
            }
        }
    }

    /// It may change the section, also for the next of its kind.
    fn file_scope_assembly(&mut self, text: &[u8], section: SectionId) {
        if self.current.is_some() {
            self.enter(section, 1);
        }
        self.in_chosen_syntax(|out| _ = out.put(text).put("\n"));
        self.current = None;
    }

    fn enter(&mut self, id: SectionId, align: u32) {
        if self.current.replace(id) != Some(id) {
            let section = &self.plan.sections[id];
            self.text.put("\t.section\t").name(&section.name).put(",\"");
            for (_, letter) in FLAG_LETTERS.iter().filter(|(flag, _)| section.flags & flag != 0) {
                self.text.put(letter);
            }
            let (_, kind) = KIND_NAMES.iter().find(|it| it.0 == section.kind).expect("a type that the plan gives");
            self.text.put("\",@").put(kind);
            if section.entry_size != 0 {
                self.text.put(",").number(section.entry_size);
            }
            self.text.put("\n");
        }
        if align > 1 {
            self.text.put("\t.p2align\t").number(align.ilog2()).put("\n");
        }
    }

    fn directive(&mut self, name: &str, symbol: Symbol) -> &mut Text {
        self.text.put("\t").put(name).put("\t").symbol(self.symbols, symbol)
    }

    fn visibility(&mut self, symbol: Symbol) {
        match self.symbols[symbol].visibility {
            Visibility::Default => return,
            Visibility::Protected => self.directive(".protected", symbol),
            Visibility::Hidden => self.directive(".hidden", symbol),
        }
        .put("\n");
    }

    /// States the binding, the visibility and the type of a symbol that is defined here.
    fn declare(&mut self, symbol: Symbol) {
        let data = &self.symbols[symbol];
        self.defined.insert(symbol);
        if !data.is_local() {
            self.directive(if data.linkage == Linkage::Weak { ".weak" } else { ".globl" }, symbol).put("\n");
            self.visibility(symbol);
        }
        let kind = match self.symbols[original(self.symbols, symbol)].definition {
            _ if data.linkage == Linkage::Private => return,
            Definition::Indirect(_) => "gnu_indirect_function",
            _ if data.has(Attributes::FUNCTION) => "function",
            _ if data.thread_local.is_some() => "tls_object",
            _ => "object",
        };
        self.directive(".type", symbol).put(", @").put(kind).put("\n");
    }

    fn function(
        &mut self,
        function: &Printed,
        section: SectionId,
        machine: &Machine,
        options: &ObjectOptions,
        marks: &mut Marks<'_>,
    ) -> io::Result<()> {
        let symbol = function.symbol;
        let symbols = self.symbols;
        self.enter(section, 1);
        let align = self.plan.function_align(symbol, function.align);
        self.text.put("\t.p2align\t").number(align.ilog2()).put(", ").number(machine.trap_byte).put("\n");
        if let Some(start) = function.patch_start {
            self.patch_area(symbol, start, machine.idle_byte);
        }
        self.declare(symbol);
        let (start, end) =
            if options.describes_frames() { ("\t.cfi_startproc\n", "\t.cfi_endproc\n") } else { ("", "") };
        self.text.symbol(symbols, symbol).put(":\n").put(start);
        if options.unwind_tables && function.personality.is_some() {
            self.text.local("F", symbol).put(":\n");
            self.text.put("\t.cfi_personality ").number(INDIRECT.0).put(", ").put(PERSONALITY).put("\n");
            self.text.put("\t.cfi_lsda ").number(NEARBY.0).put(", ").local("E", symbol).put("\n");
        }
        self.in_chosen_syntax(|text| marks.put_hot_part(function, text));
        self.text.put(end);
        self.directive(".size", symbol).put(", .-").symbol(symbols, symbol).put("\n");
        if let Some(part) = function.cold_part {
            let name = cold_part_name(&symbols[symbol]);
            let section = self.plan.for_cold_part(symbol);
            self.enter(section, 1);
            self.text.put("\t.type\t").name(&name).put(", @function\n").name(&name).put(":\n").put(start);
            self.in_chosen_syntax(|text| marks.put_cold_part(function, part, text));
            self.text.put(end).put("\t.size\t").name(&name).put(", .-").name(&name).put("\n");
        }
        self.referenced.extend(function.references.iter().copied());
        self.defined.extend(function.labels.iter().copied());
        self.flush_if_full()
    }

    /// Right before a function. Its entry in the list is linked to it, so that the linker drops both or neither.
    fn patch_area(&mut self, function: Symbol, start: PatchStart, idle_byte: u8) {
        let (before, after) = match start {
            PatchStart::Before(bytes) => (bytes, 0),
            PatchStart::After(bytes) => (0, bytes),
        };
        let text = &mut self.text;
        text.local("PFE", function).put(":\n\t.fill\t").number(before).put(", 1, ").number(idle_byte).put("\n");
        text.put("\t.pushsection\t__patchable_function_entries,\"awo\",@progbits,").local("PFE", function).put("\n");
        text.put("\t.p2align\t3\n").put(NUMBERS[3]).local("PFE", function).addend(after.into());
        text.put("\n\t.popsection\n");
    }

    /// In LEB128 of a fixed size, which `.uleb128` would not keep.
    fn padded_number(&mut self, expression: &[u8], size: u8) {
        for position in 0..size {
            let continues = if position + 1 < size { 0x80 } else { 0 };
            self.text.put("\t.byte\t(((").put(expression).put(")>>").number(7 * position).put(")&127)|");
            self.text.number(continues).put("\n");
        }
    }

    fn debug_section(&mut self, section: &DebugSection) -> io::Result<()> {
        let id = self.plan.section(section.name, section.flags(), 0);
        self.enter(id, 1);
        self.text.put(".L").put(section.name).put(":\n");
        if section.name == LINE_SECTION {
            return Ok(());
        }
        let mut done = 0;
        for &Hole { offset, size, target, addend } in &section.holes {
            self.bytes(&section.bytes[done..offset])?;
            done = offset + usize::from(size);
            if let Target::Length { function, from, to } = target {
                let mut length = Text::default();
                label(label(&mut length, function, to).put("-"), function, from).addend(addend);
                self.padded_number(&length.0, size);
                continue;
            }
            let text = self.text.put(NUMBERS[size.ilog2() as usize]);
            match target {
                Target::Code(function, instruction) => label(text, function, instruction).addend(addend),
                Target::Symbol(symbol) => text.symbol(self.symbols, symbol).addend(addend),
                Target::ThreadOffset(symbol) => text.symbol(self.symbols, symbol).put("@dtpoff"),
                Target::Length { .. } => unreachable!("it is put above"),
                // The assembler makes one table for all units.
                Target::Section(LINE_SECTION) => text.put(".L").put(LINE_SECTION),
                Target::Section(name) => text.put(".L").put(name).addend(addend),
            }
            .put("\n");
        }
        self.bytes(&section.bytes[done..])
    }

    /// The tables of the functions that have landing pads, and the word that leads to their personality routine.
    fn call_sites(&mut self, functions: &[Printed]) -> io::Result<()> {
        let Some(routine) = functions.iter().find_map(|function| function.personality) else { return Ok(()) };
        let section = self.plan.for_personality();
        self.enter(section, 8);
        self.referenced.insert(routine);
        self.text.put(PERSONALITY).put(":\n").put(NUMBERS[3]).symbol(self.symbols, routine).put("\n");

        for function in functions.iter().filter(|function| function.personality.is_some()) {
            let section = self.plan.for_call_sites(function.symbol);
            self.enter(section, 1);
            print_table(&mut self.text, function.symbol, &function.pads);
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn jump_tables(&mut self, function: &Printed) -> io::Result<()> {
        let symbol = function.symbol;
        for (table, blocks) in &function.tables {
            let section = self.plan.for_jump_tables(symbol);
            self.enter(section, 4);
            self.text.table(symbol, table).put(":\n");
            for &block in blocks {
                self.text.put(NUMBERS[2]).block(symbol, block).put("-").table(symbol, table).put("\n");
            }
        }
        self.flush_if_full()
    }

    fn constant(&mut self, constant: Constant) {
        let section = self.plan.for_constant(constant.size());
        self.enter(section, constant.size().into());
        self.text.constant(constant).put(":\n");
        for &word in constant.bytes().as_chunks().0 {
            self.text.put(NUMBERS[2]).number(u32::from_le_bytes(word)).put("\n");
        }
    }

    fn variable(
        &mut self,
        symbol: Symbol,
        variable: &SymbolData,
        data: &Data,
        at: Option<SectionId>,
    ) -> io::Result<()> {
        let Some(section) = at else {
            self.defined.insert(symbol);
            self.visibility(symbol);
            self.directive(".comm", symbol).put(",").number(data.size).put(",").number(variable.align).put("\n");
            return Ok(());
        };
        self.enter(section, variable.align);
        self.declare(symbol);
        if variable.linkage != Linkage::Private {
            self.directive(".size", symbol).put(", ").number(data.size).put("\n");
        }
        self.text.symbol(self.symbols, symbol).put(":\n");
        let mut done = 0;
        for relocation in &data.relocations {
            self.stretch(data, done, relocation.offset)?;
            self.referenced.insert(relocation.target);
            self.text.put(NUMBERS[relocation.size.ilog2() as usize]).symbol(self.symbols, relocation.target);
            if let Some(minus) = relocation.minus {
                self.referenced.insert(minus);
                self.text.put("-").symbol(self.symbols, minus);
            }
            self.text.addend(relocation.addend).put("\n");
            done = relocation.offset + u64::from(relocation.size);
        }
        self.stretch(data, done, data.size + variable.padding_after(data.size))
    }

    /// The part of a variable between two offsets, where there is no relocation.
    fn stretch(&mut self, data: &Data, mut done: u64, end: u64) -> io::Result<()> {
        let first = data.runs.partition_point(|run| run.offset + run.bytes.len() as u64 <= done);
        for run in data.runs[first..].iter().take_while(|run| run.offset < end) {
            let from = run.offset.max(done);
            let to = end.min(run.offset + run.bytes.len() as u64);
            self.zeros(from - done);
            self.bytes(&run.bytes[(from - run.offset) as usize..(to - run.offset) as usize])?;
            done = to;
        }
        self.zeros(end - done);
        self.flush_if_full()
    }

    fn zeros(&mut self, count: u64) {
        if count > 0 {
            self.text.put("\t.zero\t").number(count).put("\n");
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        for line in bytes.chunks(BYTES_PER_LINE) {
            let is_text = |text: &[u8]| text.iter().all(|byte| matches!(byte, b'\t' | b'\n' | b' '..=b'~'));
            match line {
                _ if line.iter().all(|&byte| byte == 0) => self.zeros(line.len() as u64),
                [text @ .., 0] if is_text(text) => _ = self.text.put("\t.string\t").string(text).put("\n"),
                _ if is_text(line) || !line.len().is_power_of_two() || line.len() > 8 => {
                    self.text.put("\t.ascii\t").string(line).put("\n");
                }
                _ => {
                    let number = line.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
                    self.text.put(NUMBERS[line.len().ilog2() as usize]).number(number).put("\n");
                }
            }
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn define_by_another(&mut self, symbol: Symbol, data: &SymbolData) {
        let (Definition::Alias(target) | Definition::Indirect(target)) = data.definition else { return };
        let mut root = original(self.symbols, target);
        if let Definition::Indirect(resolver) = self.symbols[root].definition {
            root = original(self.symbols, resolver);
        }
        if self.defined.contains(root) {
            self.declare(symbol);
        } else if self.referenced.contains(symbol) {
            self.defined.insert(symbol);
            self.referenced.insert(root);
        } else {
            return;
        }
        let symbols = self.symbols;
        self.directive(".set", symbol).put(", ").symbol(symbols, root).put("\n");
    }

    fn declare_if_undefined(&mut self, symbol: Symbol, data: &SymbolData) {
        if self.defined.contains(symbol) || !self.referenced.contains(symbol) {
            return;
        }
        if data.definition == Definition::Label {
            self.directive(".set", symbol).put(", .Ltext\n");
        } else if data.linkage == Linkage::Weak {
            self.directive(".weak", symbol).put("\n");
        }
        self.visibility(symbol);
    }
}
