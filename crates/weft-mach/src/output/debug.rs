//! DWARF 4 for `-g`: the unit, its functions and the line of each instruction. Variables and types are not described.
//!
//! Both writers use the same sections, except that the assembler makes `.debug_line` itself, from `.loc` directives.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range, RangeList, RelocateWriter,
    Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use rustc_hash::FxHashMap;
use weft_ir::{Symbol, Symbols};

use super::parts::{DebugUnit, ObjectOptions};
use crate::mir::Line;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

pub(super) const LINE_SECTION: &str = ".debug_line";

/// What is known of one function.
pub(super) struct Described<'a> {
    pub symbol: Symbol,
    /// The first is the line of the definition.
    pub lines: &'a [(u32, Line)],
    /// In bytes, if the offsets in `lines` are in machine code.
    pub size: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// Of the function at this position in the list.
    Start(usize),
    End(usize),
    Section(&'static str),
}

/// Bytes of a section that the linker fills in.
pub(super) struct Hole {
    pub offset: usize,
    pub size: u8,
    pub target: Target,
    pub addend: i64,
}

pub(super) struct DebugSection {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    /// In order.
    pub holes: Vec<Hole>,
}

/// The files that lines refer to, numbered from one in the order of first use.
pub(super) struct Files<'a> {
    pub names: Vec<&'a [u8]>,
    /// By [`Line::file`].
    numbers: Vec<u32>,
}

impl<'a> Files<'a> {
    pub fn new(unit: &'a DebugUnit, functions: &[Described<'_>]) -> Files<'a> {
        let mut files = Files { names: Vec::new(), numbers: vec![0; unit.files.len()] };
        // A prefix map can give two files one name.
        let mut by_name = FxHashMap::default();
        for &(_, Line { file, .. }) in functions.iter().flat_map(|function| function.lines) {
            if files.numbers[file as usize] == 0 {
                let name = valid_name(&unit.files[file as usize]);
                files.numbers[file as usize] = *by_name.entry(name).or_insert_with(|| {
                    files.names.push(name);
                    files.names.len() as u32
                });
            }
        }
        files
    }

    pub fn number(&self, line: Line) -> u32 {
        self.numbers[line.file as usize]
    }
}

/// DWARF's names end at a zero byte, and an empty one would end its table. `#line` can make both.
fn valid_name(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().filter(|name| !name.is_empty()).unwrap_or(b"<unnamed>")
}

pub(super) fn debug_sections(
    options: &ObjectOptions,
    unit: &DebugUnit,
    files: &Files<'_>,
    functions: &[Described<'_>],
    symbols: &Symbols,
) -> Vec<DebugSection> {
    let (name, folder) = (valid_name(&unit.name), valid_name(&unit.folder));
    let string = |bytes: &[u8]| AttributeValue::String(bytes.to_vec());
    let line_string = |bytes: &[u8]| LineString::String(bytes.to_vec());
    let mut dwarf = DwarfUnit::new(ENCODING);
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), line_string(folder), None, line_string(name), None);
    let ids: Vec<FileId> =
        files.names.iter().map(|name| program.add_file(line_string(name), program.default_directory(), None)).collect();
    let file_of = |line: Line| ids[files.number(line) as usize - 1];

    let root = dwarf.unit.root();
    // Without it a debugger would take every function to return nothing.
    let unknown_type = dwarf.unit.add(root, gimli::DW_TAG_unspecified_type);
    let mut ranges = Vec::with_capacity(functions.len());
    for (position, function) in functions.iter().enumerate() {
        let [begin, end] = [0, 1].map(|is_end| Address::Symbol { symbol: 2 * position + is_end, addend: 0 });
        ranges.push(Range::StartEnd { begin, end });
        let data = &symbols[function.symbol];
        let entry = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, string(valid_name(data.name.as_bytes())));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(!data.is_local()));
        entry.set(gimli::DW_AT_type, AttributeValue::UnitRef(unknown_type));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        entry.set(gimli::DW_AT_high_pc, function.size.map_or(AttributeValue::Address(end), AttributeValue::Udata));
        let Some(&(_, definition)) = function.lines.first() else { continue };
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file_of(definition))));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(definition.number.into()));
        if let Some(size) = function.size {
            program.begin_sequence(Some(begin));
            for &(offset, line) in function.lines.iter().filter(|row| u64::from(row.0) < size) {
                let row = program.row();
                (row.address_offset, row.file, row.line) = (offset.into(), file_of(line), line.number.into());
                program.generate_row();
            }
            program.end_sequence(size);
        }
    }
    dwarf.unit.line_program = program;
    let ranges = (!ranges.is_empty()).then(|| dwarf.unit.ranges.add(RangeList(ranges)));
    let entry = dwarf.unit.get_mut(root);
    entry.set(gimli::DW_AT_producer, string(options.producer.as_bytes()));
    entry.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    entry.set(gimli::DW_AT_name, string(name));
    entry.set(gimli::DW_AT_comp_dir, string(folder));
    if let Some(ranges) = ranges {
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        entry.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    }
    write(dwarf)
}

fn write(mut dwarf: DwarfUnit) -> Vec<DebugSection> {
    let mut sections = Sections::new(Recorder { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).expect("the description is valid DWARF 4");
    let mut written = Vec::new();
    let Ok(()) = sections.for_each_mut(|id, recorder| {
        let mut holes: Vec<Hole> = recorder.relocations.iter().map(hole).collect();
        holes.sort_by_key(|hole| hole.offset);
        written.push(DebugSection { name: id.name(), bytes: recorder.bytes.take(), holes });
        Ok::<(), std::convert::Infallible>(())
    });
    written.retain(|section| !section.bytes.is_empty());
    written
}

fn hole(&Relocation { offset, size, target, addend, .. }: &Relocation) -> Hole {
    let target = match target {
        RelocationTarget::Symbol(number) if number % 2 == 0 => Target::Start(number / 2),
        RelocationTarget::Symbol(number) => Target::End(number / 2),
        RelocationTarget::Section(section) => Target::Section(section.name()),
    };
    Hole { offset, size, target, addend }
}

#[derive(Clone)]
struct Recorder {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Recorder {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
