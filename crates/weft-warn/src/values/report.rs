//! The limits that go with each question, and the words for breaking them.

use weft_ir::outline::Transfer;
use weft_ir::{Loc, Op, Type, Value};
use weft_pp::Warning;
use weft_range::Point;

use super::objects::{Located, Size, introduce, locate};
use super::questions::{Ask, Question};
use super::verdict::{Allowed, Verdict, verdict};
use crate::draft::Draft;
use crate::finding::Finding;
use crate::reasons::{Reason, reasons};
use crate::source::{base_of, unwidened};
use crate::spelling::describe;
use crate::study::Study;

/// A question whose values have probes in the copy.
pub struct Asked {
    question: Question,
    probe: Value,
    /// Of a transfer's length, or of a limit on the stack.
    second: Option<Value>,
}

fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Asked {
    pub fn new(question: Question, draft: &mut Draft) -> Asked {
        let second = match question.ask {
            Ask::Transfer(transfer) => Some(transfer.count.unwrap_or_else(|| draft.constant(transfer.unit))),
            Ask::Stack { limit, .. } => Some(draft.constant(limit)),
            _ => None,
        };
        let second = second.map(|value| draft.probe(question.before, value));
        Asked { question, probe: draft.probe(question.before, question.value), second }
    }

    pub fn answer(&self, study: &mut Study<'_>) -> Option<Finding> {
        study.block_of(self.probe)?;
        let value = study.func.operand(self.probe, 0);
        let second = self.second.map_or(value, |probe| study.func.operand(probe, 0));
        let mut answer = Answer { study, question: self.question, probe: self.probe, value, notes: Vec::new() };
        let (warning, message) = match self.question.ask {
            Ask::Subscript { array, declared, length, is_accessed } => {
                let array = answer.study.source.outline.spelled(array);
                (Warning::ArrayBounds, answer.subscript(array, declared, length, is_accessed)?)
            }
            Ask::Access { offset, bytes, writes } => (Warning::ArrayBounds, answer.access(offset, bytes, writes)?),
            Ask::Transfer(transfer) => {
                let warning = if transfer.writes { Warning::StringopOverflow } else { Warning::StringopOverread };
                (warning, answer.transfer(&transfer, second)?)
            }
            Ask::Dereference => {
                (Warning::NullDereference, format!("{} where it is dereferenced", answer.zero("pointer")?))
            }
            Ask::NonNull { function, has_length } => (Warning::NonNull, answer.argument(function, has_length)?),
            Ask::Divisor => (Warning::DivByZero, format!("division by zero: {}", answer.zero("divisor")?)),
            Ask::ShiftCount { bits } => answer.shift(bits)?,
            Ask::Stack { is_array, limit } => answer.stack(is_array, limit, second)?,
        };
        Some(Finding { warning, location: self.question.location, message, notes: answer.notes })
    }
}

struct Answer<'s, 'a> {
    study: &'s mut Study<'a>,
    question: Question,
    probe: Value,
    /// The question's value in the copy.
    value: Value,
    notes: Vec<(Loc, String)>,
}

impl Answer<'_, '_> {
    fn add_reasons(&mut self, original: Value) {
        let found = reasons(self.study, original, Point::Before(self.probe));
        self.notes.extend(found.into_iter().map(Reason::into_note));
    }

    /// The range of a value in the copy, read as the source reads the original where that can be told.
    fn range_of(&mut self, original: Value, value: Value, signed: bool) -> String {
        let source = self.study.source;
        let narrow = unwidened(source.func, original);
        let (value, signed) = match self.study.counterpart(narrow) {
            Some(narrow_value) if narrow != original => (narrow_value, source.func.op(original) == Op::SExt),
            _ => (value, source.outline.mention_of(original).map_or(signed, |mention| mention.signed)),
        };
        describe(&self.study.range(value, Point::Before(self.probe)), self.study.func.ty(value), signed)
    }

    /// If a value breaks its limits: a clause such as `is [8, 15]`. Adds the notes on why.
    fn clause(&mut self, original: Value, value: Value, allowed: Allowed) -> Option<String> {
        let is_pointer = self.study.func.ty(value) == Type::PTR;
        match verdict(self.study, value, self.probe, allowed)? {
            Verdict::Always => {
                self.add_reasons(original);
                Some(format!("is {}", self.range_of(original, value, allowed.signed)))
            }
            Verdict::Reaches(worst) => {
                self.add_reasons(original);
                Some(format!("is {} and reaches {worst}", self.range_of(original, value, allowed.signed)))
            }
            Verdict::OnPath(number, witness) => {
                self.add_reasons(original);
                self.notes.extend(witness.notes(self.study));
                Some(if is_pointer { "can be null".into() } else { format!("can be {number}") })
            }
        }
    }

    /// The question's value, with its name if it has one, and its clause.
    fn statement(&mut self, noun: &str, allowed: Allowed) -> Option<String> {
        let clause = self.clause(self.question.value, self.value, allowed)?;
        Some(format!("{noun}{} {clause}", self.study.source.quoted(self.question.value)))
    }

    fn zero(&mut self, noun: &str) -> Option<String> {
        self.statement(noun, Allowed::NON_ZERO)
    }

    fn argument(&mut self, function: &str, has_length: bool) -> Option<String> {
        let base = base_of(self.study.func, self.value);
        let point = Point::Before(self.probe);
        if base != self.value && self.study.range(base, point).as_constant() == Some(0) {
            self.study.may_run(self.study.block_of(self.probe)?).then_some(())?;
            self.add_reasons(self.question.value);
            let name = self.study.source.quoted(self.question.value);
            return Some(format!("pointer{name} is an offset from null where it is passed to '{function}'"));
        } else if has_length && self.study.range(self.value, point).as_constant() != Some(0) {
            // A path that brings null mostly brings a length of zero with it.
            return None;
        }
        Some(format!("{} where it is passed to '{function}'", self.zero("pointer")?))
    }

    fn subscript(&mut self, array: &str, declared: Loc, length: u64, is_accessed: bool) -> Option<String> {
        let allowed = Allowed { low: 0, high: i128::from(length) - i128::from(is_accessed), signed: true };
        let statement = self.statement("array subscript", allowed)?;
        self.notes.extend((declared != Loc::NONE).then(|| (declared, format!("'{array}' is declared here"))));
        Some(format!("{statement}, but '{array}' has {}", plural(length, "element")))
    }

    fn shift(&mut self, bits: u32) -> Option<(Warning, String)> {
        let signed = self.study.source.is_signed(self.question.value);
        let statement = self.statement("shift count", Allowed { low: 0, high: i128::from(bits) - 1, signed })?;
        Some(match self.is_never_too_large(bits, signed) {
            true => (Warning::ShiftCountNegative, statement),
            false => (Warning::ShiftCountOverflow, format!("{statement}, but the type has {bits} bits")),
        })
    }

    fn is_never_too_large(&mut self, bits: u32, signed: bool) -> bool {
        let spans = self.study.range(self.value, Point::Before(self.probe)).spans(signed).unwrap_or_default();
        spans.iter().all(|span| span.1 < bits.into())
    }

    fn introduce(&mut self, base: Value) -> String {
        let (object, note) = introduce(self.study.source, self.study.func, base);
        self.notes.extend(note);
        object
    }

    fn access(&mut self, own_offset: i32, bytes: u32, writes: bool) -> Option<String> {
        let func = self.study.func;
        let source = self.study.source;
        let pointer = self.question.value;
        let Located { base, size, offset, index } = locate(func, source.symbols, self.value)?;
        let offset = offset + i128::from(own_offset);
        let point = Point::Before(self.probe);
        let access = format!("{} of {}", if writes { "write" } else { "read" }, plural(bytes.into(), "byte"));
        let block = self.study.block_of(self.probe)?;
        let (place, size) = match (size, index) {
            (Size::Fixed(size), None) => {
                let is_inside = offset >= 0 && offset + i128::from(bytes) <= size.into();
                (!is_inside && self.study.may_run(block)).then_some(())?;
                self.add_reasons(pointer);
                (format!("is {offset}"), size)
            }
            (Size::Fixed(size), Some(index)) => {
                let allowed =
                    Allowed { low: -offset, high: i128::from(size) - offset - i128::from(bytes), signed: true };
                let verdict = verdict(self.study, index, self.probe, allowed)?;
                self.add_reasons(pointer);
                let place = match verdict {
                    Verdict::Reaches(number) | Verdict::OnPath(number, _) => format!("reaches {}", number + offset),
                    Verdict::Always => {
                        let range = describe(&self.study.range(index, point), func.ty(index), true);
                        if offset == 0 { format!("is {range}") } else { format!("is {offset} plus {range}") }
                    }
                };
                (place, size)
            }
            (Size::Varying(size), Some(index)) if offset == 0 => {
                let is_past = size == index || self.study.ranges().compare(Op::ULe, size, index, point) == Some(true);
                (is_past && self.study.may_run(block)).then_some(())?;
                return Some(format!("{access} is past the end of {}", self.introduce(base)));
            }
            _ => return None,
        };
        Some(format!("offset of a {access} {place}, but {} has {}", self.introduce(base), plural(size, "byte")))
    }

    /// The most bytes that there can be from the pointer to the end of its object.
    fn room(&mut self, located: &Located) -> Option<u64> {
        let Size::Fixed(size) = located.size else { return None };
        let least = match located.index {
            Some(index) => self.study.range(index, Point::Before(self.probe)).signed_bounds()?.0,
            None => 0,
        };
        Some((i128::from(size) - located.offset - i128::from(least)).clamp(0, size.into()) as u64)
    }

    fn transfer(&mut self, transfer: &Transfer, count: Value) -> Option<String> {
        let source = self.study.source;
        let located = locate(self.study.func, source.symbols, self.value);
        let object = located.as_ref().and_then(|located| Some((located.base, self.room(located)?)));
        let room = transfer.member.map(|member| member.1).or(object.map(|object| object.1));
        let unit = if transfer.count.is_some() { transfer.unit } else { 1 };
        let signed = self.study.func.ty(count).bits() < 64;
        let low = if signed { i64::MIN.into() } else { 0 };
        let allowed = Allowed { low, high: (room.unwrap_or(i64::MAX as u64) / unit).into(), signed };
        let length = match transfer.count {
            Some(original) => format!("length{} {}", source.quoted(original), self.clause(original, count, allowed)?),
            None => {
                verdict(self.study, count, self.probe, allowed)?;
                format!("string takes {}", plural(transfer.unit, "byte"))
            }
        };
        let items = if unit == 1 { String::new() } else { format!(" items of {unit} bytes") };
        let object = match (transfer.member, object) {
            (Some((member, _)), _) => format!("'{}'", source.outline.spelled(member)),
            (_, Some((base, _))) => self.introduce(base),
            _ => "any object".into(),
        };
        let verb = if transfer.writes { "writes" } else { "reads" };
        let left = room.map_or(String::new(), |room| format!(", with room for {}", plural(room, "byte")));
        Some(format!("'{}' {verb} past the end of {object}: the {length}{items}{left}", transfer.function))
    }

    /// These flags ask for proof that the limit is kept, so here a range that allows more is enough.
    fn stack(&mut self, is_array: bool, limit: u64, limit_value: Value) -> Option<(Warning, String)> {
        let point = Point::Before(self.probe);
        let block = self.study.block_of(self.probe)?;
        let range = self.study.range(self.value, point);
        let (least, most) = range.unsigned_bounds()?;
        if most <= limit
            || self.study.ranges().compare(Op::ULe, self.value, limit_value, point) == Some(true)
            || !self.study.may_run(block)
        {
            return None;
        }
        self.add_reasons(self.question.value);
        let (warning, subject) = match is_array {
            true => (Warning::VlaLargerThan, "variable-length array"),
            false => (Warning::AllocaLargerThan, "argument to 'alloca'"),
        };
        let verb = if least > limit { "is" } else { "may be" };
        let bytes = describe(&range, Type::I64, false);
        Some((warning, format!("{subject} {verb} too large: it takes {bytes} bytes, and the limit is {limit}")))
    }
}
