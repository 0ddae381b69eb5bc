//! The limits that go with each question, and the words for breaking them.

use weft_ir::demand::{Need, Transfer};
use weft_ir::{Loc, Op, Type, Value};
use weft_pp::Warning;
use weft_range::Point;

use super::fresh::unwritten_allocation;
use super::questions::{Ask, Question};
use super::verdict::{Allowed, Verdict, verdict};
use crate::draft::Draft;
use crate::finding::{Finding, plural};
use crate::objects::{Located, Size, introduce, introduce_buffer, locate, room};
use crate::reasons::{Reason, reasons};
use crate::source::{base_of, unwidened};
use crate::spelling::describe;
use crate::study::Study;

/// A question whose values have probes in the copy.
pub struct Asked {
    question: Question,
    probe: Value,
    /// Of a transfer's length, a limit on the stack, or the second factor of a size.
    second: Option<Value>,
}

impl Asked {
    pub fn new(question: Question, draft: &mut Draft) -> Asked {
        let second = match question.ask {
            Ask::Allocation { second, .. } => second,
            Ask::Transfer { transfer, .. } => Some(transfer.count.unwrap_or_else(|| draft.constant(transfer.unit))),
            Ask::Stack { limit, .. } => Some(draft.constant(limit)),
            _ => None,
        };
        let second = second.map(|value| draft.probe(question.before, value));
        Asked { question, probe: draft.probe(question.before, question.value), second }
    }

    pub fn answer(&self, study: &mut Study<'_>, findings: &mut Vec<Finding>) {
        if study.block_of(self.probe).is_none() {
            return;
        }
        let value = study.func.operand(self.probe, 0);
        let second = self.second.map(|probe| study.func.operand(probe, 0));
        let mut answer =
            Answer { study, question: self.question, probe: self.probe, value, notes: Vec::new(), is_counted: false };
        let Some((warning, message)) = answer.complaint(second) else { return };

        let location = self.question.location;
        if answer.is_counted && matches!(self.question.ask, Ask::Subscript { is_accessed: true, .. }) {
            let message = "an iteration of this loop invokes undefined behavior, so the loop may not end".into();
            findings.push(Finding {
                warning: Warning::AggressiveLoopOptimizations,
                location,
                message,
                notes: Vec::new(),
            });
        }
        findings.push(Finding { warning, location, message, notes: answer.notes });
    }
}

/// The work on one question. A method that returns words returns none if the limits are kept.
struct Answer<'s, 'a> {
    study: &'s mut Study<'a>,
    question: Question,
    probe: Value,
    /// The question's value in the copy.
    value: Value,
    notes: Vec<(Loc, String)>,
    /// A loop surely runs to the faulty value.
    is_counted: bool,
}

impl Answer<'_, '_> {
    /// `second` is the copy's value of the question's second probe.
    fn complaint(&mut self, second: Option<Value>) -> Option<(Warning, String)> {
        let outline = self.study.source.outline;
        Some(match self.question.ask {
            Ask::Subscript { array, declared, length, is_accessed } => {
                let warning = if length == 0 { Warning::ZeroLengthBounds } else { Warning::ArrayBounds };
                (warning, self.subscript(outline.spelled(array), declared, length, is_accessed)?)
            }
            Ask::Access { offset, bytes, writes } => match self.access(offset, bytes, writes) {
                Some(message) => (Warning::ArrayBounds, message),
                None if writes => return None,
                None => (Warning::Uninitialized, self.unwritten(offset, bytes)?),
            },
            Ask::Transfer { function, transfer } => self.transfer(outline.spelled(function), &transfer, second?)?,
            Ask::Dereference => {
                (Warning::NullDereference, format!("{} where it is dereferenced", self.zero("pointer")?))
            }
            Ask::NonNull { function, need } => {
                let warning = if need == Need::Printed { Warning::FormatOverflow } else { Warning::NonNull };
                (warning, self.argument(outline.spelled(function), need)?)
            }
            Ask::Divisor => (Warning::DivByZero, format!("division by zero: {}", self.zero("divisor")?)),
            Ask::Factor { factor } => (Warning::AggressiveLoopOptimizations, self.factor(factor)?),
            Ask::Allocation { call, limit, .. } => {
                (Warning::AllocSizeLargerThan, self.allocation(call, second, limit)?)
            }
            Ask::ShiftCount { bits } => self.shift(bits)?,
            Ask::Stack { is_array, limit } => self.stack(is_array, limit, second?)?,
        })
    }

    /// Where the question is asked, in the copy.
    fn point(&self) -> Point {
        Point::Before(self.probe)
    }

    fn may_run(&mut self) -> bool {
        self.study.block_of(self.probe).is_some_and(|block| self.study.may_run(block))
    }

    fn add_reasons(&mut self, original: Value) {
        let point = self.point();
        let found = reasons(self.study, original, point);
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
        let range = self.study.range(value, self.point());
        describe(&range, self.study.func.ty(value), signed)
    }

    /// If a value breaks its limits: a clause such as `is [8, 15]`. Adds the notes on why.
    fn clause(&mut self, original: Value, value: Value, allowed: Allowed) -> Option<String> {
        let is_pointer = self.study.func.ty(value) == Type::PTR;
        let verdict = verdict(self.study, value, self.probe, allowed)?;
        self.add_reasons(original);
        self.is_counted = matches!(verdict, Verdict::Counted(_));

        Some(match verdict {
            Verdict::Always => format!("is {}", self.range_of(original, value, allowed.signed)),
            Verdict::Reaches(worst) | Verdict::Counted(worst) => {
                format!("is {} and reaches {worst}", self.range_of(original, value, allowed.signed))
            }
            Verdict::OnPath(number, witness) => {
                self.notes.extend(witness.notes(self.study));
                if is_pointer { "can be null".into() } else { format!("can be {number}") }
            }
        })
    }

    /// The question's value, with its name if it has one, and its clause.
    fn statement(&mut self, noun: &str, allowed: Allowed) -> Option<String> {
        let clause = self.clause(self.question.value, self.value, allowed)?;
        Some(format!("{noun}{} {clause}", self.study.source.quoted(self.question.value)))
    }

    fn zero(&mut self, noun: &str) -> Option<String> {
        self.statement(noun, Allowed::NON_ZERO)
    }

    fn argument(&mut self, function: &str, need: Need) -> Option<String> {
        let base = base_of(self.study.func, self.value);
        let point = self.point();
        if base != self.value && self.study.range(base, point).as_constant() == Some(0) {
            if !self.may_run() {
                return None;
            }
            self.add_reasons(self.question.value);
            let name = self.study.source.quoted(self.question.value);
            return Some(format!("pointer{name} is an offset from null where it is passed to '{function}'"));
        }

        if need != Need::Followed && self.study.range(self.value, point).as_constant() != Some(0) {
            // A path that brings null mostly brings a length of zero with it, and `printf` prints "(null)".
            return None;
        }
        Some(format!("{} where it is passed to '{function}'", self.zero("pointer")?))
    }

    fn subscript(&mut self, array: &str, declared: Loc, length: u64, is_accessed: bool) -> Option<String> {
        // An address may be one past the end.
        let allowed = Allowed { low: 0, high: i128::from(length) - i128::from(is_accessed), signed: true };
        let statement = self.statement("array subscript", allowed)?;
        if declared != Loc::NONE {
            self.notes.push((declared, format!("'{array}' is declared here")));
        }
        Some(format!("{statement}, but '{array}' has {}", plural(length, "element")))
    }

    fn shift(&mut self, bits: u32) -> Option<(Warning, String)> {
        let signed = self.study.source.is_signed(self.question.value);
        let statement = self.statement("shift count", Allowed { low: 0, high: i128::from(bits) - 1, signed })?;
        if self.is_never_too_large(bits, signed) {
            Some((Warning::ShiftCountNegative, statement))
        } else {
            Some((Warning::ShiftCountOverflow, format!("{statement}, but the type has {bits} bits")))
        }
    }

    fn is_never_too_large(&mut self, bits: u32, signed: bool) -> bool {
        let spans = self.study.range(self.value, self.point()).spans(signed).unwrap_or_default();
        spans.iter().all(|&(_, high)| high < bits.into())
    }

    /// The words for an object. Adds the note on where it comes from.
    fn introduce(&mut self, base: Value) -> String {
        let (object, note) = introduce(self.study.source, self.study.func, base);
        self.notes.extend(note);
        object
    }

    fn access(&mut self, own_offset: i32, bytes: u32, writes: bool) -> Option<String> {
        let Located { base, size, offset, index } = locate(self.study.func, self.study.source.symbols, self.value)?;
        let offset = offset + i128::from(own_offset);
        let verb = if writes { "write" } else { "read" };
        let access = format!("{verb} of {}", plural(bytes.into(), "byte"));

        match size {
            Size::Fixed(size) => {
                let last_offset = i128::from(size) - i128::from(bytes);
                let clause = match index {
                    Some(index) => self.varying_offset(offset, index, last_offset)?,
                    None => self.fixed_offset(offset, last_offset)?,
                };
                let object = self.introduce(base);
                Some(format!("offset of a {access} {clause}, but {object} has {}", plural(size, "byte")))
            }
            Size::Varying(size) => {
                if offset != 0 || !self.is_at_least(index?, size) || !self.may_run() {
                    return None;
                }
                Some(format!("{access} is past the end of {}", self.introduce(base)))
            }
        }
    }

    /// A read of allocated memory that nothing has written.
    fn unwritten(&mut self, offset: i32, bytes: u32) -> Option<String> {
        let name = self.study.source.name_of(self.question.before)?;
        let allocation =
            unwritten_allocation(self.study, self.probe, self.value, offset, bytes).filter(|_| self.may_run())?;
        self.introduce(allocation);
        Some(format!("'{name}' is used uninitialized"))
    }

    /// The clause for an offset that is negative or beyond `last_offset`.
    fn fixed_offset(&mut self, offset: i128, last_offset: i128) -> Option<String> {
        if (0..=last_offset).contains(&offset) || !self.may_run() {
            return None;
        }
        self.add_reasons(self.question.value);
        Some(format!("is {offset}"))
    }

    /// The same for the sum of `offset` and `index`.
    fn varying_offset(&mut self, offset: i128, index: Value, last_offset: i128) -> Option<String> {
        let allowed = Allowed { low: -offset, high: last_offset - offset, signed: true };
        let verdict = verdict(self.study, index, self.probe, allowed)?;
        self.add_reasons(self.question.value);

        Some(match verdict {
            Verdict::Reaches(number) | Verdict::Counted(number) | Verdict::OnPath(number, _) => {
                format!("reaches {}", number + offset)
            }
            Verdict::Always => {
                let range = self.study.range(index, self.point());
                let range = describe(&range, self.study.func.ty(index), true);
                if offset == 0 { format!("is {range}") } else { format!("is {offset} plus {range}") }
            }
        })
    }

    fn is_at_least(&mut self, value: Value, bound: Value) -> bool {
        let point = self.point();
        value == bound || self.study.ranges().compare(Op::ULe, bound, value, point) == Some(true)
    }

    /// A call such as `memcpy`, whose length must fit the member or else the object that the pointer is in.
    fn transfer(&mut self, function: &str, transfer: &Transfer, count: Value) -> Option<(Warning, String)> {
        let point = self.point();
        let room = room(self.study, transfer.buffer, self.value, point);
        let length = self.excessive_length(transfer, count, room)?;

        let (object, note) = introduce_buffer(self.study, transfer.buffer, self.value);
        self.notes.extend(note);
        let warning = if transfer.writes { Warning::StringopOverflow } else { Warning::StringopOverread };
        let verb = if transfer.writes { "writes" } else { "reads" };
        let left = room.map_or(String::new(), |room| format!(", with room for {}", plural(room, "byte")));
        Some((warning, format!("'{function}' {verb} past the end of {object}: the {length}{left}")))
    }

    /// The words for a length that does not fit in `room` bytes, or in any object if the room is not known.
    fn excessive_length(&mut self, transfer: &Transfer, count: Value, room: Option<u64>) -> Option<String> {
        let room = room.unwrap_or(i64::MAX as u64);
        let signed = self.study.func.ty(count).bits() < 64;
        // A variable may stand for "no length" on a path that never gets here. A negative constant is a mistake.
        let may_be_negative = signed && !(self.study.func.is_constant(count) && room <= i32::MAX as u64);
        let low = if may_be_negative { i64::MIN.into() } else { 0 };

        let Some(original) = transfer.count else {
            verdict(self.study, count, self.probe, Allowed { low, high: room.into(), signed })?;
            return Some(format!("parameter is declared to have {}", plural(transfer.unit, "byte")));
        };

        let unit = transfer.unit;
        let clause = self.clause(original, count, Allowed { low, high: (room / unit).into(), signed })?;
        let items = if unit == 1 { String::new() } else { format!(" items of {unit} bytes") };
        Some(format!("length{} {clause}{items}", self.study.source.quoted(original)))
    }

    /// A signed product that overflows in some iteration of a loop.
    fn factor(&mut self, factor: i64) -> Option<String> {
        let allowed = Allowed {
            low: (i64::from(i32::MIN) / factor).into(),
            high: (i64::from(i32::MAX) / factor).into(),
            signed: true,
        };
        let statement = self.statement("factor", allowed).filter(|_| self.is_counted)?;
        Some(format!(
            "an iteration of this loop invokes undefined behavior: {statement}, and times {factor} it overflows"
        ))
    }

    fn allocation(&mut self, call: Value, second: Option<Value>, limit: u64) -> Option<String> {
        let point = self.point();
        let mut least: u128 = 1;
        for factor in [self.value].into_iter().chain(second) {
            let (low, _) = self.study.range(factor, point).unsigned_bounds()?;
            least *= u128::from(low);
        }
        if least <= limit.into() || !self.may_run() {
            return None;
        }
        self.add_reasons(self.question.value);

        let call = self.study.source.expression(call);
        Some(format!("{call} asks for at least {least} bytes, which exceeds the maximum object size {limit}"))
    }

    /// These flags ask for proof that the limit is kept, so here a range that allows more is enough.
    fn stack(&mut self, is_array: bool, limit: u64, limit_value: Value) -> Option<(Warning, String)> {
        let point = self.point();
        let range = self.study.range(self.value, point);
        let (least, most) = range.unsigned_bounds()?;
        if most <= limit
            || self.study.ranges().compare(Op::ULe, self.value, limit_value, point) == Some(true)
            || !self.may_run()
        {
            return None;
        }
        self.add_reasons(self.question.value);

        let warning = if is_array { Warning::VlaLargerThan } else { Warning::AllocaLargerThan };
        let subject = if is_array { "variable-length array" } else { "argument to 'alloca'" };
        let verb = if least > limit { "is" } else { "may be" };
        let bytes = describe(&range, Type::I64, false);
        Some((warning, format!("{subject} {verb} too large: it takes {bytes} bytes, and the limit is {limit}")))
    }
}
