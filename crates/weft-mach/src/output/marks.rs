//! The `.loc` directives and the labels that `-g` adds to printed code.

use std::ops::Range;

use super::debug::{DebugSection, Files, Target};
use super::names::Text;
use super::parts::{ColdPart, Printed};

/// Names an instruction of the function at this position.
pub(super) fn label(text: &mut Text, function: u32, instruction: u32) -> &mut Text {
    text.put(".LD").number(function).put("_").number(instruction)
}

pub(super) struct Marks<'a> {
    files: Files<'a>,
    /// The instructions that debugging sections refer to, in order, each after its function's position.
    wanted: Vec<(u32, u32)>,
    position: u32,
    /// The assembler keeps this from one directive to the next.
    is_statement: bool,
}

impl<'a> Marks<'a> {
    pub fn new(sections: &[DebugSection], files: Files<'a>) -> Marks<'a> {
        let mut wanted = Vec::new();
        for hole in sections.iter().flat_map(|section| &section.holes) {
            match hole.target {
                Target::Code(function, instruction) => wanted.push((function, instruction)),
                Target::Length { function, from, to } => wanted.extend([(function, from), (function, to)]),
                _ => {}
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        Marks { files, wanted, position: 0, is_statement: true }
    }

    /// Says which function of the list comes next.
    pub fn seek(&mut self, position: usize) {
        self.position = position as u32;
    }

    /// Appends the code of the next function, as far as any cold part.
    pub fn put_hot_part(&mut self, function: &Printed, text: &mut Text) {
        let end = function.cold_part.map_or(function.text.len(), |part| part.offset as usize);
        self.put(function, 0..end, 0..function.cold_part.map_or(u32::MAX, |part| part.instruction), text);
    }

    pub fn put_cold_part(&mut self, function: &Printed, part: ColdPart, text: &mut Text) {
        self.put(function, part.offset as usize..function.text.len(), part.instruction..u32::MAX, text);
    }

    /// `bytes` is the text of the instructions.
    fn put(&mut self, function: &Printed, bytes: Range<usize>, instructions: Range<u32>, text: &mut Text) {
        let position = self.position;
        let first_wanted = self.wanted.partition_point(|&it| it < (position, instructions.start));
        let mut wanted = self.wanted[first_wanted..].iter().copied().peekable();
        let Some((description, starts)) = &function.description else {
            text.put(&function.text[bytes]);
            return;
        };
        let mut rows = description.rows.iter().skip_while(|row| row.point < 2 * instructions.start).peekable();
        let mut done = bytes.start;
        for (instruction, &start) in instructions.clone().zip(&starts[instructions.start as usize..]) {
            text.put(&function.text[std::mem::replace(&mut done, start as usize)..start as usize]);
            if wanted.next_if_eq(&(position, instruction)).is_some() {
                label(text, position, instruction).put(":\n");
            }
            while let Some(row) = rows.next_if(|row| row.point == 2 * instruction) {
                text.put("\t.loc\t").number(self.files.number(row.line)).put(" ").number(row.line.number);
                if std::mem::replace(&mut self.is_statement, row.is_statement) != row.is_statement {
                    text.put(" is_stmt ").number(u8::from(row.is_statement));
                }
                text.put(if row.ends_prologue { " prologue_end\n" } else { "\n" });
            }
        }
    }
}
