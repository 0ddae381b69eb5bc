//! From a [`Loc`] to a file, a line and a column.
//!
//! All text lies in one vector. A *segment* is a stretch of it that was read without a break; each `#include`, each
//! return from one and each `#line` starts another. Locations count bytes through the segments, so they rise in the
//! order of translation. Each macro call takes a range of higher numbers, one for each byte of the definition.
//!
//! Cost: sixteen bytes per macro call. Lines are counted only in files that somebody asks about.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use weft_base::{Loc, limits};

const FIRST_MACRO_LOC: u32 = limits::SOURCE_BYTES as u32;

/// Later macro calls go unrecorded: their tokens take the place of the call.
const RECORDED_EXPANSIONS: usize = 1 << 21;

/// A file's name as diagnostics and debuggers show it. Numbered densely from zero, which is the main file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A place as people name it. Lines and columns count from one, and `#line` has had its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    /// In bytes.
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BufferId(u32);

/// The cleaned text of one file.
struct Buffer {
    range: Range<usize>,
    splices: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
}

/// Why a segment starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Enter,
    Return,
    Rename,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub start: Loc,
    /// Where `start` is in the text.
    pub offset: u32,
    pub buffer: BufferId,
    pub file: FileId,
    /// What `#line` adds to the true line number; `None` for text that no file holds, whose line is zero.
    pub line_shift: Option<u32>,
    pub included_from: Loc,
    pub system: bool,
    pub reason: Reason,
}

/// One macro call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    /// The location that stands for `definition`.
    start: u32,
    /// The macro's name in its `#define`.
    pub definition: Loc,
    /// The macro's name where it was called.
    pub call: Loc,
    /// The place in a file that the chain of calls leads back to.
    root: Loc,
}

/// All the text that was read, and the meaning of every location.
#[derive(Default)]
pub struct SourceMap {
    /// Each `#define` and `#undef` in order, spelled as `-dD` does, if they were asked for.
    pub definitions: Vec<(Loc, Vec<u8>)>,
    pub(crate) text: Vec<u8>,
    pub(crate) segments: Vec<Segment>,
    buffers: Vec<Buffer>,
    names: Vec<Box<[u8]>>,
    ids: FxHashMap<Box<[u8]>, FileId>,
    expansions: Vec<Expansion>,
    macro_locs_used: u32,
    /// The outermost calls of function-like macros, from name to closing parenthesis, in order.
    calls: Vec<Range<Loc>>,
    pub(crate) has_line_directives: bool,
    /// Where in the text trigraphs have been replaced, in order.
    pub(crate) trigraphs: Vec<u32>,
}

impl SourceMap {
    /// Where this is; inside a macro's body, where the outermost macro was called.
    pub fn position(&self, loc: Loc) -> Option<Position> {
        let loc = self.root(loc);
        let (segment, offset) = self.locate(loc)?;
        let (index, line) = self.line_at(segment.buffer, offset);
        let number = segment.line_shift.map_or(0, |shift| (index + 1).wrapping_add(shift));
        Some(Position { file: segment.file, line: number, column: (offset - line.start) as u32 + 1 })
    }

    /// The whole line that [`Self::position`] names, or nothing.
    pub fn line_text(&self, loc: Loc) -> &[u8] {
        self.line_around(self.root(loc)).map_or(&[], |line| line.1)
    }

    /// The line that holds a place in a file, with its newline, and the location of its start.
    pub fn line_around(&self, loc: Loc) -> Option<(Loc, &[u8])> {
        let (segment, offset) = self.locate(loc)?;
        let line = self.line_at(segment.buffer, offset).1;
        Some((Loc(loc.0.saturating_sub((offset - line.start) as u32)), &self.text[line]))
    }

    /// The `#include` that brought in this place in a file.
    pub fn included_from(&self, loc: Loc) -> Option<Loc> {
        Some(self.locate(loc)?.0.included_from).filter(|&directive| directive != Loc::NONE)
    }

    pub fn file_name(&self, file: FileId) -> &[u8] {
        &self.names[file.0 as usize]
    }

    pub fn file_count(&self) -> usize {
        self.names.len()
    }

    /// Whether this was written in a system header, or in a macro that one defines.
    pub fn is_system(&self, loc: Loc) -> bool {
        self.locate(self.written_at(loc)).is_some_and(|(segment, _)| segment.system)
    }

    /// The place itself or, if a macro of a system header gave it, the call of that macro in the user's code.
    pub fn outside_system_macros(&self, mut loc: Loc) -> Loc {
        while let Some(expansion) = self.expansion(loc).filter(|_| self.is_system(loc)) {
            loc = expansion.call;
        }
        loc
    }

    /// The text from one token up to a later one, comments and all, if it is one stretch of a file.
    pub fn text_between(&self, from: Loc, to: Loc) -> Option<&[u8]> {
        let (first, start) = self.locate(self.root(from))?;
        let (second, end) = self.locate(to)?;
        self.text.get(start..end).filter(|_| first.start == second.start)
    }

    /// For a token from a macro's body: the call, and the text of the definition before the token. That text starts at
    /// `previous` if this is an earlier token of the same call.
    pub fn text_in_definition(&self, previous: Loc, loc: Loc) -> Option<(Loc, &[u8])> {
        let expansion = self.expansion(loc)?;
        let from =
            if self.are_from_same_call(previous, loc) { self.written_at(previous) } else { expansion.definition };
        Some((expansion.call, self.text_between(from, self.written_at(loc)).unwrap_or_default()))
    }

    /// Whether this comes from a macro's body.
    #[inline]
    pub fn is_from_macro(&self, loc: Loc) -> bool {
        (FIRST_MACRO_LOC..Loc::SOURCE_END).contains(&loc.0)
    }

    /// Whether this place in a file lies among the arguments of a macro.
    pub fn is_in_arguments(&self, loc: Loc) -> bool {
        self.call_around(loc).is_some()
    }

    /// As [`Self::root`], but a macro's arguments too lead back to its name.
    pub fn expansion_point(&self, loc: Loc) -> Loc {
        let root = self.root(loc);
        self.call_around(root).map_or(root, |call| call.start)
    }

    fn call_around(&self, loc: Loc) -> Option<&Range<Loc>> {
        self.calls[..self.calls.partition_point(|call| call.start < loc)].last().filter(|call| loc < call.end)
    }

    /// Whether two tokens come from the body of one macro, in one call of it.
    pub fn are_from_same_call(&self, a: Loc, b: Loc) -> bool {
        self.expansion(a).zip(self.expansion(b)).is_some_and(|(a, b)| a.start == b.start)
    }

    /// Whether a `#line` has been seen, as in generated code.
    pub fn has_line_directives(&self) -> bool {
        self.has_line_directives
    }

    /// Records the extent of a call, unless it lies in another.
    #[inline]
    pub(crate) fn record_arguments(&mut self, name: Loc, closer: Loc) {
        if !self.is_from_macro(closer) && self.calls.last().is_none_or(|call| call.end < closer) {
            self.calls.push(self.root(name)..closer);
        }
    }

    /// The place in a file that this leads back to. Such places compare in the order of translation.
    #[inline]
    pub fn root(&self, loc: Loc) -> Loc {
        self.expansion(loc).map_or(loc, |expansion| expansion.root)
    }

    /// Where the token itself is written: for one from a macro's body, inside the `#define`.
    pub(crate) fn written_at(&self, loc: Loc) -> Loc {
        self.expansion(loc).map_or(loc, |expansion| Loc(expansion.definition.0 + (loc.0 - expansion.start)))
    }

    #[inline]
    pub(crate) fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        if self.is_from_macro(loc) { self.search_expansions(loc) } else { None }
    }

    fn search_expansions(&self, loc: Loc) -> Option<&Expansion> {
        // While macros are being expanded, the call in question is nearly always among the latest.
        let recent = &self.expansions[self.expansions.len().saturating_sub(16)..];
        if recent.first()?.start <= loc.0 {
            return recent.iter().rfind(|expansion| expansion.start <= loc.0);
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= loc.0)].last()
    }

    /// The segment of a place in a file, and its offset in the text.
    pub(crate) fn locate(&self, loc: Loc) -> Option<(&Segment, usize)> {
        if loc.0 >= FIRST_MACRO_LOC {
            return None;
        }
        let segment = self.segments[..self.segments.partition_point(|segment| segment.start <= loc)].last()?;
        let offset = (segment.offset + (loc.0 - segment.start.0)) as usize;
        Some((segment, offset.min(self.range(segment.buffer).end)))
    }

    /// The number from zero, and the extent, of the line as it was saved.
    pub(crate) fn line_at(&self, buffer: BufferId, offset: usize) -> (u32, Range<usize>) {
        let Buffer { range, splices, line_starts } = &self.buffers[buffer.0 as usize];
        let starts = line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', &self.text[range.clone()]).map(|at| range.start + at + 1);
            let mut starts: Vec<u32> = [range.start].into_iter().chain(after_newlines).map(|at| at as u32).collect();
            starts.extend(splices);
            starts.sort();
            starts
        });
        let index = starts.partition_point(|&start| start as usize <= offset) - 1;
        (index as u32, starts[index] as usize..starts.get(index + 1).map_or(range.end, |&next| next as usize))
    }

    /// The buffer's text. A newline and a NUL follow it, so that the lexer's loops need no other end test.
    pub(crate) fn range(&self, buffer: BufferId) -> Range<usize> {
        self.buffers[buffer.0 as usize].range.clone()
    }

    /// Whether a backslash and a newline were taken out just before this offset in the text.
    pub(crate) fn is_spliced(&self, offset: usize) -> bool {
        let buffer = self.buffers[..self.buffers.partition_point(|buffer| buffer.range.start <= offset)].last();
        buffer.is_some_and(|buffer| buffer.splices.binary_search(&(offset as u32)).is_ok())
    }

    /// Whether a line was joined to another after the first byte of this text, or just after its last.
    pub(crate) fn has_splice(&self, range: Range<usize>) -> bool {
        let buffer = self.buffers[..self.buffers.partition_point(|buffer| buffer.range.start <= range.start)].last();
        let splices = buffer.map_or(&[][..], |buffer| &buffer.splices);
        splices
            .get(splices.partition_point(|&at| at as usize <= range.start))
            .is_some_and(|&at| at as usize <= range.end)
    }

    pub(crate) fn trigraphs_in(&self, range: Range<usize>) -> &[u32] {
        let position = |offset: usize| self.trigraphs.partition_point(|&at| (at as usize) < offset);
        &self.trigraphs[position(range.start)..position(range.end)]
    }

    /// Makes a buffer of the text from `start` on.
    pub(crate) fn close_buffer(&mut self, start: usize, splices: Vec<u32>) -> BufferId {
        self.buffers.push(Buffer { range: start..self.text.len(), splices, line_starts: OnceLock::new() });
        self.text.extend_from_slice(b"\n\0");
        BufferId(self.buffers.len() as u32 - 1)
    }

    pub(crate) fn file_id(&mut self, name: &[u8]) -> FileId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let id = FileId(self.names.len() as u32);
        self.names.push(name.into());
        self.ids.insert(name.into(), id);
        id
    }

    /// Preprocessed text names the file that it came from.
    pub(crate) fn rename_main_file(&mut self, name: &[u8]) {
        self.ids.remove(&self.names[0]);
        self.names[0] = name.into();
        self.ids.insert(name.into(), FileId(0));
    }

    /// Records a call of a macro whose definition is `length` bytes long. Gives the location of the first of them.
    #[inline]
    pub(crate) fn record_expansion(&mut self, definition: Loc, length: u32, call: Loc) -> Option<u32> {
        let start = FIRST_MACRO_LOC + self.macro_locs_used;
        if self.expansions.len() == RECORDED_EXPANSIONS || length >= Loc::SOURCE_END - start {
            return None;
        }
        self.macro_locs_used += length;
        self.expansions.push(Expansion { start, definition, call, root: self.root(call) });
        Some(start)
    }
}
