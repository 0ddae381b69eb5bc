//! `strcpy`, `strcat`, `strncpy` and `strncat`. That the bound of `strncpy` fits is a question about values.

use weft_ir::demand::{Length, StringCopy};
use weft_ir::{Loc, Op, Value};
use weft_pp::Warning;

use super::lengths::{Lengths, known_length};
use super::plain::distance;
use crate::affine::Affine;
use crate::finding::{Finding, plural};
use crate::objects::{Located, Size, introduce, introduce_buffer, locate, room};
use crate::site::Site;
use crate::study::Study;

/// In terms of the copy.
struct Call<'c, 'a> {
    study: &'c mut Study<'a>,
    lengths: &'c mut Lengths,
    site: &'c Site<'c>,
    copy: &'c StringCopy,
    destination: Value,
    source: Value,
    room: Option<u64>,
    /// Of the source, if it is a constant or has just been written.
    length: Option<Length>,
}

pub fn judge(study: &mut Study<'_>, lengths: &mut Lengths, site: &Site<'_>, copy: &StringCopy) -> Option<Finding> {
    let destination = site.value(study, copy.destination.pointer);
    let source = site.value(study, copy.source.pointer);
    let bound = copy.bound.map(|bound| site.value(study, bound));
    let room = room(study, copy.destination, destination, site.point());
    let length = known_length(study, source, site.mark);
    if let Some(room) = room {
        let written = lengths.of(study, site, copy.source);
        lengths.note_written(study, destination, written, room);
    }

    let mut call = Call { study, lengths, site, copy, destination, source, room, length };
    match bound {
        None => call.overflow(u64::MAX).or_else(|| call.no_room_for_terminator()).or_else(|| call.overlap()),
        Some(bound) if copy.appends => call.bounded_append(bound),
        Some(bound) => call.bounded_copy(bound),
    }
}

impl Call<'_, '_> {
    fn finding(&self, warning: Warning, text: String, note: Option<(Loc, String)>) -> Option<Finding> {
        Some(self.site.finding(warning, format!("'{}' {text}", self.site.function), note.into_iter().collect()))
    }

    fn introduce_destination(&self) -> (String, Option<(Loc, String)>) {
        introduce_buffer(self.study, self.copy.destination, self.destination)
    }

    fn constant(&mut self, bound: Value) -> Option<u64> {
        self.study.range(bound, self.site.point()).as_constant().map(|bits| bits as u64)
    }

    /// The source is surely too long, even if no more than `bound` of it is taken.
    fn overflow(&mut self, bound: u64) -> Option<Finding> {
        let room = self.room?;
        let before = if self.copy.appends { known_length(self.study, self.destination, self.site.mark) } else { None };
        let bytes = before.map_or(0, |it| it.least) + self.length?.least.min(bound) + 1;
        if bytes <= room {
            return None;
        }
        let (object, note) = self.introduce_destination();
        let text = format!(
            "writes past the end of {object}: the string takes {}, with room for {}",
            plural(bytes, "byte"),
            plural(room, "byte")
        );
        self.finding(Warning::StringopOverflow, text, note)
    }

    /// `strcpy(s + 1, s)`, where the string is known to be longer than the gap.
    fn overlap(&self) -> Option<Finding> {
        let gap = distance(self.study.source, self.copy.destination.pointer, self.copy.source.pointer)?;
        let bytes = self.length?.least + 1;
        if self.copy.appends || gap == 0 || bytes <= gap {
            return None;
        }
        let text = format!("copies {bytes} bytes between places that are {gap} apart; use 'memmove'");
        self.finding(Warning::Restrict, text, None)
    }

    /// If a value is the length of the source plus a constant, that constant.
    fn beyond_length(&self, value: Value) -> Option<i128> {
        let Affine { root, scale, offset } = Affine::of(self.study.func, value);
        let is_length =
            self.study.library_callee(root) == Some("strlen") && self.study.func.operand(root, 1) == self.source;
        if is_length && scale == 1 { Some(offset) } else { None }
    }

    /// `strcpy(malloc(strlen(s)), s)`
    fn no_room_for_terminator(&mut self) -> Option<Finding> {
        let Located { base, size: Size::Varying(size), offset: 0, index: None } =
            locate(self.study.func, self.study.source.symbols, self.destination)?
        else {
            return None;
        };
        if self.beyond_length(size)? != 0 || self.may_have_changed(Affine::of(self.study.func, size).root, base) {
            return None;
        }
        let (object, note) = introduce(self.study.source, self.study.func, base);
        let text =
            format!("writes past the end of {object}: the size from 'strlen' leaves no room for the terminating null");
        self.finding(Warning::StringopOverflow, text, note)
    }

    /// Whether the source may have been written since it was measured, by anything but the allocation.
    fn may_have_changed(&self, measurement: Value, allocation: Value) -> bool {
        let func = self.study.func;
        let Some(earlier) = self.study.straight_way_back(self.site.mark, measurement) else { return true };
        earlier.into_iter().any(|value| match func.op(value) {
            Op::Store => func.ty(func.operand(value, 1)).bytes() == 1,
            Op::Call => value != allocation && self.study.library_callee(value) != Some("strlen"),
            op => matches!(op, Op::MemCopy | Op::MemMove | Op::MemSet),
        })
    }

    fn bounded_append(&mut self, bound: Value) -> Option<Finding> {
        if self.room.is_some() && self.beyond_length(bound).is_some() {
            let text = "has a bound that depends on the length of the source, and not on the room that is left";
            return self.finding(Warning::StringopOverflow, text.into(), None);
        }

        let bound = self.constant(bound)?;
        if let Some(length) = self.length {
            let text =
                format!("output truncated copying {} from a string of length {}", plural(bound, "byte"), length.least);
            let is_cut = bound < length.least;
            return self
                .overflow(bound)
                .or_else(|| self.finding(Warning::StringopTruncation, text, None).filter(|_| is_cut));
        }

        let room = self.room.filter(|&room| bound >= room && bound <= i64::MAX as u64)?;
        let (object, note) = self.introduce_destination();
        let text =
            format!("has the bound {bound}, but {object} has {}, with the terminating null", plural(room, "byte"));
        self.finding(Warning::StringopOverflow, text, note)
    }

    fn bounded_copy(&mut self, bound: Value) -> Option<Finding> {
        if !self.copy.needs_terminator || self.lengths.may_terminate(self.study, self.destination) {
            return None;
        }

        let text = match self.beyond_length(bound) {
            Some(0) => "output truncated before terminating null: the bound is the length of the source".into(),
            Some(1) if self.room.is_some() && self.is_unguarded(bound) => {
                "has a bound that depends on the length of the source, and not on the size of the destination".into()
            }
            Some(_) => return None,
            None => self.unterminated_copy(bound)?,
        };
        self.finding(Warning::StringopTruncation, text, None)
    }

    /// Whether no test has a say in a bound.
    fn is_unguarded(&mut self, bound: Value) -> bool {
        let root = Affine::of(self.study.func, bound).root;
        self.study.func.block_of(root) == self.study.func.block_of(self.site.mark)
    }

    fn unterminated_copy(&mut self, bound: Value) -> Option<String> {
        let bound = self.constant(bound).filter(|&bound| bound > 0)?;
        if let Some(Length { least, .. }) = self.length {
            let copied = plural(bound, "byte");
            let text =
                format!("output truncated before terminating null, copying {copied} from a string of length {least}");
            return if bound <= least { Some(text) } else { None };
        }

        let may_fill = self.copy.source.array_bytes.is_none_or(|bytes| bytes > bound);
        if self.room != Some(bound) || !may_fill || self.lengths.is_familiar(self.study, self.source) {
            return None;
        }
        let (object, _) = self.introduce_destination();
        Some(format!("bound {bound} equals the size of {object}, so the copy may have no terminating null"))
    }
}
