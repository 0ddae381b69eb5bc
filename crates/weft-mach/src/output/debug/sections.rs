//! Debugging sections as bytes with holes, and the table of files.

use gimli::LittleEndian;
use gimli::write::{Address, Dwarf, EndianVec, FrameTable, RelocateWriter, Relocation, RelocationTarget, Sections};
use object::elf;
use rustc_hash::FxHashMap;
use weft_ir::Symbol;

use crate::mir::Line;

pub const LINE_SECTION: &str = ".debug_line";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// The instruction at this position, or the end, of the function at this position in the list.
    Code(u32, u32),
    /// The distance between two instructions of one function, in padded LEB128. Only a listing has such holes.
    Length {
        function: u32,
        from: u32,
        to: u32,
    },
    Symbol(Symbol),
    /// The offset of a thread-local variable within its module's block.
    ThreadOffset(Symbol),
    Section(&'static str),
}

/// Bytes of a section that the linker fills in.
pub struct Hole {
    pub offset: usize,
    pub size: u8,
    pub target: Target,
    pub addend: i64,
}

pub struct DebugSection {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    /// In order.
    pub holes: Vec<Hole>,
}

impl DebugSection {
    /// What is to be split off must not reach a program even if it is left in the object.
    pub fn flags(&self) -> u32 {
        if self.name.ends_with(".dwo") { elf::SHF_EXCLUDE } else { 0 }
    }

    /// Its contents under `SHF_COMPRESSED`, if those are shorter. Holes keep their offsets in the plain bytes.
    pub fn compressed(&self) -> Option<Vec<u8>> {
        const LEVEL: u8 = 3;
        let alignment = 1;
        let header = [elf::ELFCOMPRESS_ZLIB.into(), self.bytes.len() as u64, alignment];
        let mut bytes = header.map(u64::to_le_bytes).concat();
        bytes.extend(miniz_oxide::deflate::compress_to_vec_zlib(&self.bytes, LEVEL));
        Some(bytes).filter(|bytes| bytes.len() < self.bytes.len())
    }
}

/// The files that are referred to, numbered from one in the order of first use.
pub struct Files<'a> {
    all: &'a [Vec<u8>],
    pub names: Vec<&'a [u8]>,
    /// By [`Line::file`].
    numbers: Vec<u32>,
    /// A prefix map can give two files one name.
    by_name: FxHashMap<&'a [u8], u32>,
}

impl<'a> Files<'a> {
    pub fn new(all: &'a [Vec<u8>]) -> Files<'a> {
        Files { all, names: Vec::new(), numbers: vec![0; all.len()], by_name: FxHashMap::default() }
    }

    pub fn number(&mut self, Line { file, .. }: Line) -> u32 {
        if self.numbers[file as usize] == 0 {
            let name = valid_name(&self.all[file as usize]);
            self.numbers[file as usize] = *self.by_name.entry(name).or_insert_with(|| {
                self.names.push(name);
                self.names.len() as u32
            });
        }
        self.numbers[file as usize]
    }
}

/// DWARF's names end at a zero byte, and an empty one would end its table. `#line` can make both.
pub fn valid_name(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().filter(|name| !name.is_empty()).unwrap_or(b"<unnamed>")
}

/// What the numbers in `gimli`'s addresses stand for.
#[derive(Default)]
pub struct Targets(Vec<Target>);

impl Targets {
    pub fn address(&mut self, target: Target, addend: i64) -> Address {
        self.0.push(target);
        Address::Symbol { symbol: self.0.len() - 1, addend }
    }

    pub fn write(&self, mut dwarf: Dwarf, frames: Option<FrameTable>) -> Vec<DebugSection> {
        let mut sections = Sections::new(Recorder { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
        dwarf.write(&mut sections).expect("the description is valid DWARF");
        for it in frames.iter() {
            it.write_debug_frame(&mut sections.debug_frame).expect("the frames are valid DWARF");
        }
        let mut written = Vec::new();
        let Ok(()) = sections.for_each_mut(|id, recorder| {
            let mut bytes = recorder.bytes.take();
            let mut holes: Vec<Hole> = recorder.relocations.iter().map(|it| self.hole(it)).collect();
            holes.sort_by_key(|hole| hole.offset);
            // The only operation that `gimli` relocates is the one for an address.
            for hole in holes.iter().filter(|hole| matches!(hole.target, Target::ThreadOffset(_))) {
                bytes[hole.offset - 1] = gimli::DW_OP_const8u.0;
            }
            written.push(DebugSection { name: id.name(), bytes, holes });
            Ok::<(), std::convert::Infallible>(())
        });
        written.retain(|section| !section.bytes.is_empty());
        written
    }

    fn hole(&self, &Relocation { offset, size, target, addend, .. }: &Relocation) -> Hole {
        let target = match target {
            RelocationTarget::Symbol(number) => self.0[number],
            RelocationTarget::Section(section) => Target::Section(section.name()),
        };
        Hole { offset, size, target, addend }
    }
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
