//! The table of macros for `-g3`, which `gimli` cannot write. Its entries are the same in all versions of DWARF.

use gimli::write::{AttributeValue, EndianVec, FileId, Writer};
use gimli::{DebugMacinfoOffset, DebugMacroOffset, LittleEndian};
use rustc_hash::FxHashMap;

use super::sections::{DebugSection, Hole, LINE_SECTION, Target, valid_name};
use super::unit::UnitWriter;
use crate::mir::Line;
use crate::output::parts::MacroEvent;

/// In DWARF 5: the version, a flag that says that the offset of the line table follows, and room for that.
const HEADER: [u8; 7] = [5, 0, 2, 0, 0, 0, 0];

impl UnitWriter<'_, '_> {
    pub fn macro_section(&mut self, events: &[MacroEvent]) -> gimli::write::Result<DebugSection> {
        let root = self.unit.root();
        let is_new = self.unit.version() >= 5;
        let mut out = EndianVec::new(LittleEndian);
        let mut holes = Vec::new();
        if is_new {
            out.write(&HEADER)?;
            holes.push(Hole { offset: 3, size: 4, target: Target::Section(LINE_SECTION), addend: 0 });
            self.set(root, gimli::DW_AT_macros, AttributeValue::DebugMacroRef(DebugMacroOffset(0)));
        } else {
            self.set(root, gimli::DW_AT_macro_info, AttributeValue::DebugMacinfoRef(DebugMacinfoOffset(0)));
        }
        let entered = events.iter().filter_map(|it| if let MacroEvent::Enter(line) = it { Some(*line) } else { None });
        let mut numbers = self.file_numbers(entered.collect()).into_iter();
        for event in events {
            match event {
                MacroEvent::Enter(line) => {
                    out.write_u8(gimli::DW_MACRO_start_file.0)?;
                    out.write_uleb128(line.number.into())?;
                    out.write_uleb128(numbers.next().expect("each file has a number"))?;
                }
                MacroEvent::Leave => out.write_u8(gimli::DW_MACRO_end_file.0)?,
                MacroEvent::Directive { line, defines, text } => {
                    out.write_u8(if *defines { gimli::DW_MACRO_define } else { gimli::DW_MACRO_undef }.0)?;
                    out.write_uleb128((*line).into())?;
                    out.write(valid_name(text))?;
                    out.write_u8(0)?;
                }
            }
        }
        out.write_u8(0)?;
        Ok(DebugSection { name: if is_new { ".debug_macro" } else { ".debug_macinfo" }, bytes: out.into_vec(), holes })
    }

    /// As the line table has them.
    fn file_numbers(&mut self, lines: Vec<Line>) -> Vec<u64> {
        if self.shared.is_text {
            return lines.into_iter().map(|line| self.files.number(line).into()).collect();
        }
        let ids: Vec<FileId> = lines.into_iter().map(|line| self.file_id(line)).collect();
        let listed = self.unit.line_program.files().map(|(id, ..)| id);
        let numbers: FxHashMap<FileId, u64> = listed.zip(u64::from(self.unit.version() < 5)..).collect();
        ids.iter().map(|id| numbers[id]).collect()
    }
}
