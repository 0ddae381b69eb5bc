//! An object file before it is written: sections as lists of pieces, so that zeros take no memory.

use std::borrow::Cow;

use super::plan::SectionId;

#[derive(Default)]
pub(super) struct Contents<'a> {
    /// By rising offset. The gaps are filled when the file is written.
    pub pieces: Vec<(u64, Cow<'a, [u8]>)>,
    pub size: u64,
    pub align: u32,
    pub relocations: Vec<Relocation>,
}

impl<'a> Contents<'a> {
    /// Makes room at the end, and gives its offset.
    pub fn reserve(&mut self, size: u64, align: u32) -> u64 {
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset + size;
        self.align = self.align.max(align);
        offset
    }

    pub fn append(&mut self, bytes: Cow<'a, [u8]>, align: u32) -> u64 {
        let offset = self.reserve(bytes.len() as u64, align);
        self.pieces.push((offset, bytes));
        offset
    }
}

#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub offset: u64,
    pub kind: u32,
    /// A position in the list of entries.
    pub entry: u32,
    pub addend: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Undefined,
    Absolute,
    Common,
    Section(SectionId),
}

/// A line of the symbol table.
pub(super) struct Entry<'a> {
    pub name: &'a [u8],
    pub binding: u8,
    pub kind: u8,
    pub visibility: u8,
    pub home: Home,
    pub value: u64,
    pub size: u64,
}

impl<'a> Entry<'a> {
    pub fn local(name: &'a [u8], kind: u8, home: Home, value: u64) -> Entry<'a> {
        Entry { name, binding: object::elf::STB_LOCAL, kind, visibility: 0, home, value, size: 0 }
    }
}
