//! One compilation unit while it is being built, and the attributes that all kinds of entry share.

use std::ops::Range;

use gimli::write::{Address, AttributeValue, FileId, LineString, LineStringTable, StringTable, Unit, UnitEntryId};
use gimli::{DwAt, DwTag};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use weft_ir::source::{Declarations, Routine, Type, Variable};
use weft_ir::{Symbol, Symbols};

use super::sections::{Files, Target, Targets};
use crate::groups::Groups;
use crate::mir::{Description, Line, Point};
use crate::output::parts::{DebugOptions, Machine};

pub type Entry = UnitEntryId;
pub type Pieces = SmallVec<[Range<Point>; 2]>;

/// A function that was compiled with `-g`.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    /// In the list of all functions.
    pub position: u32,
    pub description: &'a Description,
    /// Of each instruction and of the end, unless the assembler will decide them.
    pub offsets: Option<&'a [u32]>,
}

/// The bytes from the start of a part of a function to the ends of a range.
pub struct Distances {
    pub base: Point,
    pub begin: u64,
    pub end: u64,
}

impl Described<'_> {
    /// From the start of the function's code, as if it were all in one section.
    pub fn offset(&self, point: Point) -> Option<u64> {
        Some((self.offsets?[point.div_ceil(2) as usize] - point % 2).into())
    }

    /// For a range that lies in one part. None if the assembler will decide them.
    pub fn distances(&self, piece: &Range<Point>) -> Option<Distances> {
        let base = match self.description.cold_part {
            Some(border) if piece.start > border => border + 2,
            _ => 0,
        };
        let origin = self.offset(base)?;
        Some(Distances { base, begin: self.offset(piece.start)? - origin, end: self.offset(piece.end)? - origin })
    }

    /// All of its code: one range for each section.
    pub fn parts(&self) -> Pieces {
        self.pieces(self.description.scopes[0].ranges[0].clone())
    }

    /// What the range has of the hot part and of the cold part, if that is anything.
    pub fn pieces(&self, range: Range<Point>) -> Pieces {
        let Some(border) = self.description.cold_part else { return smallvec![range] };
        let hot = range.start..range.end.min(border);
        let cold = range.start.max(border + 2)..range.end;
        [hot, cold].into_iter().filter(|piece| !piece.is_empty()).collect()
    }
}

/// What all the units of an object share.
pub struct Shared<'a> {
    pub options: &'a DebugOptions,
    pub machine: &'a Machine,
    pub symbols: &'a Symbols,
    pub declarations: &'a Declarations,
    /// By scope.
    pub variables: Groups<Variable>,
    pub statics: FxHashMap<Symbol, Variable>,
    pub is_text: bool,
}

impl Shared<'_> {
    /// A path for the line table. In DWARF 5, tools that rewrite paths need it to be in a table of strings.
    pub fn line_path(&self, path: &[u8], table: &mut LineStringTable) -> LineString {
        // The assembler makes the real line table, and its strings too.
        if self.options.version >= 5 && !self.is_text {
            LineString::LineStringRef(table.add(path))
        } else {
            LineString::String(path.to_vec())
        }
    }
}

pub struct UnitWriter<'a, 'b> {
    pub shared: &'a Shared<'a>,
    pub files: &'a mut Files<'b>,
    pub targets: &'a mut Targets,
    pub strings: &'a mut StringTable,
    pub line_strings: &'a mut LineStringTable,
    pub unit: Unit,
    pub file_ids: FxHashMap<u32, FileId>,
    /// A type of varying size has an entry for each frame that uses it.
    pub types: FxHashMap<(Type, Option<Entry>), Entry>,
    pub unwritten_types: Vec<(Type, Entry)>,
    /// The entries that the inlined copies of each function refer to: its own, then its parameters'.
    pub abstracts: FxHashMap<Routine, Vec<Entry>>,
}

impl UnitWriter<'_, '_> {
    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.unit.add(parent, tag)
    }

    #[inline]
    pub fn set(&mut self, entry: Entry, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(name, value);
    }

    pub fn set_number(&mut self, entry: Entry, name: DwAt, number: impl Into<u64>) {
        self.set(entry, name, AttributeValue::Udata(number.into()));
    }

    pub fn set_flag(&mut self, entry: Entry, name: DwAt, holds: bool) {
        if holds {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    pub fn set_name(&mut self, entry: Entry, name: &str) {
        if !name.is_empty() {
            self.set(entry, gimli::DW_AT_name, AttributeValue::String(name.into()));
        }
    }

    pub fn file_id(&mut self, line: Line) -> FileId {
        let number = self.files.number(line);
        let program = &mut self.unit.line_program;
        *self.file_ids.entry(number).or_insert_with(|| {
            let path = self.files.names[number as usize - 1];
            let mut string = |text: &[u8]| self.shared.line_path(text, self.line_strings);
            match path.iter().rposition(|&byte| byte == b'/').filter(|&slash| slash > 0 && slash + 1 < path.len()) {
                Some(slash) => {
                    let folder = program.add_directory(string(&path[..slash]));
                    program.add_file(string(&path[slash + 1..]), folder, None)
                }
                None => program.add_file(string(path), program.default_directory(), None),
            }
        })
    }

    pub fn set_line(&mut self, entry: Entry, [file, number]: [DwAt; 2], line: Option<Line>) {
        let Some(line) = line else { return };
        let value = match self.shared.is_text {
            true => AttributeValue::Udata(self.files.number(line).into()),
            false => AttributeValue::FileIndex(Some(self.file_id(line))),
        };
        self.set(entry, file, value);
        self.set_number(entry, number, line.number);
    }

    pub fn set_declared(&mut self, entry: Entry, name: &str, line: Option<Line>) {
        self.set_name(entry, name);
        self.set_line(entry, [gimli::DW_AT_decl_file, gimli::DW_AT_decl_line], line);
    }

    pub fn code_address(&mut self, function: &Described<'_>, point: Point) -> Address {
        self.targets.address(Target::Code(function.position, point.div_ceil(2)), -i64::from(point % 2))
    }
}
