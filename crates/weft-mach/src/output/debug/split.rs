//! `-gsplit-dwarf`: a unit whose entries go to a file that the linker never reads, and the *skeleton* that leads there.
//!
//! Nothing in that file can be relocated, so each address becomes an index into `.debug_addr`, which stays in the
//! object. `gimli` has no such forms. They are patched into what it has written, with each index padded to the size of
//! the address that it replaces, so that no offset changes.

use std::hash::BuildHasher;

use gimli::write::{AttributeValue, Dwarf, FrameTable, LineProgram, Unit};
use gimli::{DebugMacinfoOffset, DebugMacroOffset};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sections::{DebugSection, Hole, Target, Targets};
use super::unit::Described;

const INFO: &str = ".debug_info";
const ABBREVIATIONS: &str = ".debug_abbrev";
const ADDRESSES: &str = ".debug_addr";
/// Before DWARF 5. The lists of both units stay in the object.
const OLD_RANGES: &str = ".debug_ranges";

/// In DWARF 5: room for the length, the version, and the size of an address.
const ADDRESS_HEADER: [u8; 8] = [0, 0, 0, 0, 5, 0, 8, 0];
const ADDRESS_BYTES: usize = 8;

/// A list entry of DWARF 4's extension: two indices.
const DW_LLE_GNU_START_END_ENTRY: u8 = 2;

/// Gives the root the attribute for the number that pairs the two units. It must be the first.
pub fn reserve_id(unit: &mut Unit) {
    unit.get_mut(unit.root()).set(gimli::DW_AT_GNU_dwo_id, AttributeValue::Data8(0));
}

/// Takes over the unit's line table.
pub fn skeleton_of(unit: &mut Unit, file: &[u8]) -> Unit {
    let mut skeleton = Unit::new(unit.encoding(), std::mem::replace(&mut unit.line_program, LineProgram::none()));
    reserve_id(&mut skeleton);
    let is_standard = skeleton.version() >= 5;
    let root = skeleton.get_mut(skeleton.root());

    // Offsets into the two sections for macros stand in for those that `gimli` cannot express.
    let name = AttributeValue::String(file.to_vec());
    let addresses = |offset| AttributeValue::DebugMacinfoRef(DebugMacinfoOffset(offset));
    if is_standard {
        root.set(gimli::DW_AT_dwo_name, name);
        root.set(gimli::DW_AT_addr_base, addresses(ADDRESS_HEADER.len()));
    } else {
        root.set(gimli::DW_AT_GNU_dwo_name, name);
        root.set(gimli::DW_AT_GNU_addr_base, addresses(0));
        root.set(gimli::DW_AT_GNU_ranges_base, AttributeValue::DebugMacroRef(DebugMacroOffset(0)));
    }
    skeleton
}

/// The sections for the object, and those for the other file, whose names end in `.dwo`.
pub fn write(
    targets: &Targets,
    skeleton: Dwarf,
    frames: Option<FrameTable>,
    unit: Unit,
    macros: Option<DebugSection>,
    functions: &[Described<'_>],
) -> Vec<DebugSection> {
    let is_standard = unit.version() >= 5;
    let mut whole = Dwarf::new();
    whole.units.add(unit);
    let mut split = targets.write(whole, None);
    split.extend(macros);
    let mut kept = targets.write(skeleton, frames);

    if !is_standard {
        let ranges = split.extract_if(.., |section| section.name == OLD_RANGES).next();
        prepend_ranges(&mut kept, ranges);
    }
    for hole in &mut section(&mut kept, INFO).holes {
        match hole.target {
            Target::Section(".debug_macinfo") => hole.target = Target::Section(ADDRESSES),
            Target::Section(".debug_macro") => hole.target = Target::Section(OLD_RANGES),
            _ => {}
        }
    }

    let mut addresses = Addresses::new(is_standard);
    for section in &mut split {
        if section.name == ".debug_loclists" {
            turn_ends_into_lengths(section, functions);
        }
        addresses.fill_holes(section);
    }
    let id = FxBuildHasher.hash_one((&section(&mut split, INFO).bytes, &section(&mut kept, INFO).bytes));
    finish_unit(&mut kept, gimli::DW_UT_skeleton, id, is_standard);
    finish_unit(&mut split, gimli::DW_UT_split_compile, id, is_standard);

    kept.push(addresses.finish());
    kept.extend(split.into_iter().map(|section| DebugSection { name: split_name(section.name), ..section }));
    kept
}

fn section<'a>(sections: &'a mut [DebugSection], name: &str) -> &'a mut DebugSection {
    sections.iter_mut().find(|section| section.name == name).expect("the unit has this section")
}

fn split_name(name: &str) -> &'static str {
    #[rustfmt::skip]
    const NAMES: [&str; 7] = [
        ".debug_info.dwo", ".debug_abbrev.dwo", ".debug_loc.dwo", ".debug_loclists.dwo", ".debug_rnglists.dwo",
        ".debug_macro.dwo", ".debug_macinfo.dwo",
    ];
    NAMES.into_iter().find(|it| it.strip_suffix(".dwo") == Some(name)).expect("the section may be split off")
}

/// Puts the split unit's lists of ranges before the skeleton's.
fn prepend_ranges(kept: &mut Vec<DebugSection>, ranges: Option<DebugSection>) {
    let mut ranges = ranges.unwrap_or(DebugSection { name: OLD_RANGES, bytes: Vec::new(), holes: Vec::new() });
    let shift = ranges.bytes.len();
    for hole in section(kept, INFO).holes.iter_mut().filter(|hole| hole.target == Target::Section(OLD_RANGES)) {
        hole.addend += shift as i64;
    }
    for own in kept.extract_if(.., |section| section.name == OLD_RANGES) {
        ranges.bytes.extend(own.bytes);
        ranges.holes.extend(own.holes.into_iter().map(|hole| Hole { offset: hole.offset + shift, ..hole }));
    }
    kept.push(ranges);
}

/// A start and a length is the one form of entry that gdb 13 reads here. `functions` are in the order of their positions.
fn turn_ends_into_lengths(section: &mut DebugSection, functions: &[Described<'_>]) {
    let mut previous: Option<(u32, i64)> = None;
    section.holes.retain_mut(|hole| {
        let Target::Code(function, to) = hole.target else { return true };
        let Some((from, start_addend)) = previous.take() else {
            previous = Some((to, hole.addend));
            return true;
        };
        hole.target = Target::Length { function, from, to };
        hole.addend -= start_addend;

        let described = &functions[functions.partition_point(|it| it.position < function)];
        let Some(offsets) = described.offsets else { return true };
        let length = i64::from(offsets[to as usize]) - i64::from(offsets[from as usize]) + hole.addend;
        write_padded(&mut section.bytes[hole.offset..][..ADDRESS_BYTES], length.max(0) as usize);
        false
    });
}

/// Fills in the number that pairs the units, and rewrites the abbreviations.
fn finish_unit(sections: &mut [DebugSection], kind: gimli::DwUt, id: u64, is_standard: bool) {
    // The header takes 11 bytes, or 12 with the unit's kind. The root's abbreviation follows, and then the number. In
    // DWARF 5 the number ends the header instead, so those two change places.
    let info = &mut section(sections, INFO).bytes;
    if is_standard {
        info[6] = kind.0;
        info[20] = info[12];
    }
    info[12..20].copy_from_slice(&id.to_le_bytes());

    let abbreviations = &mut section(sections, ABBREVIATIONS).bytes;
    *abbreviations = rewritten_abbreviations(abbreviations, kind, is_standard);
}

/// Each is a code, a tag and whether it has children, and then pairs of an attribute and a form up to two zeros.
fn rewritten_abbreviations(table: &[u8], kind: gimli::DwUt, is_standard: bool) -> Vec<u8> {
    let is_skeleton = kind == gimli::DW_UT_skeleton;
    let index_form = if is_standard { gimli::DW_FORM_addrx } else { gimli::DW_FORM_GNU_addr_index };
    let decode = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f));
    let mut numbers = table.split_inclusive(|&byte| byte < 0x80).map(decode);

    let mut rewritten = Vec::new();
    while let (Some(code), Some(tag), Some(has_children)) = (numbers.next(), numbers.next(), numbers.next()) {
        let tag = if is_skeleton && is_standard { gimli::DW_TAG_skeleton_unit.0.into() } else { tag };
        rewritten.extend([code, tag, has_children]);
        while let (Some(attribute @ 1..), Some(form)) = (numbers.next(), numbers.next()) {
            if form == gimli::DW_FORM_addr.0.into() && !is_skeleton {
                rewritten.extend([attribute, index_form.0.into()]);
            } else if attribute != gimli::DW_AT_GNU_dwo_id.0.into() || !is_standard {
                rewritten.extend([attribute, form]);
            }
        }
        rewritten.extend([0, 0]);
    }
    rewritten.push(0);

    let mut bytes = Vec::new();
    for number in rewritten {
        gimli::leb128::write::unsigned(&mut bytes, number).expect("writing to memory cannot fail");
    }
    bytes
}

/// `.debug_addr`, as it grows.
struct Addresses {
    is_standard: bool,
    section: DebugSection,
    indices: FxHashMap<(Target, i64), usize>,
}

impl Addresses {
    fn new(is_standard: bool) -> Addresses {
        let bytes = if is_standard { ADDRESS_HEADER.to_vec() } else { Vec::new() };
        let section = DebugSection { name: ADDRESSES, bytes, holes: Vec::new() };
        Addresses { is_standard, section, indices: FxHashMap::default() }
    }

    fn index(&mut self, hole: &Hole) -> usize {
        let DebugSection { bytes, holes, .. } = &mut self.section;
        *self.indices.entry((hole.target, hole.addend)).or_insert_with(|| {
            holes.push(Hole { offset: bytes.len(), ..*hole });
            bytes.extend([0; ADDRESS_BYTES]);
            holes.len() - 1
        })
    }

    /// Leaves only the holes that need no relocation.
    fn fill_holes(&mut self, section: &mut DebugSection) {
        let bytes = &mut section.bytes;
        let mut second_of_pair = None;
        for hole in std::mem::take(&mut section.holes) {
            let mut room = hole.offset..hole.offset + usize::from(hole.size);
            match hole.target {
                Target::Length { .. } => {
                    section.holes.push(hole);
                    continue;
                }
                Target::Section(_) => {
                    bytes[room].copy_from_slice(&hole.addend.to_le_bytes()[..hole.size.into()]);
                    continue;
                }
                Target::Symbol(_) | Target::ThreadOffset(_) => bytes[room.start - 1] = self.operation(hole.target).0,
                // An attribute has its form in the abbreviation.
                Target::Code(..) if section.name == INFO || second_of_pair == Some(room.start) => {}
                Target::Code(..) if self.is_standard => {
                    second_of_pair = Some(room.end);
                    bytes[room.start - 1] = indexed_entry(section.name, bytes[room.start - 1]);
                }
                Target::Code(..) => {
                    second_of_pair = Some(room.end);
                    bytes[room.start] = DW_LLE_GNU_START_END_ENTRY;
                    room.start += 1;
                }
            }
            write_padded(&mut bytes[room], self.index(&hole));
        }
    }

    fn operation(&self, target: Target) -> gimli::DwOp {
        match (target, self.is_standard) {
            // gdb 13 does not know the standard's `DW_OP_constx`.
            (Target::ThreadOffset(_), _) => gimli::DW_OP_GNU_const_index,
            (_, true) => gimli::DW_OP_addrx,
            (_, false) => gimli::DW_OP_GNU_addr_index,
        }
    }

    fn finish(mut self) -> DebugSection {
        if self.is_standard {
            let length = self.section.bytes.len() as u32 - 4;
            self.section.bytes[..4].copy_from_slice(&length.to_le_bytes());
        }
        self.section
    }
}

/// The kind of list entry that has indices where this kind has addresses.
fn indexed_entry(section: &str, kind: u8) -> u8 {
    match section {
        ".debug_loclists" => gimli::DW_LLE_startx_length.0,
        _ if kind == gimli::DW_RLE_base_address.0 => gimli::DW_RLE_base_addressx.0,
        _ => gimli::DW_RLE_startx_endx.0,
    }
}

/// In LEB128, using all the room.
fn write_padded(room: &mut [u8], mut number: usize) {
    for byte in room.iter_mut() {
        *byte = number as u8 | 0x80;
        number >>= 7;
    }
    room[room.len() - 1] &= 0x7f;
}
