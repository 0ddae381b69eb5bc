//! Hands the arguments of a call to the directives of its format, in order or by number, and compares their types.

use std::ops::ControlFlow;

use weft_base::Loc;
use weft_pp::Warning;

use super::directives::Takes;
use super::literal::Literal;
use crate::check::warnings::lint::Lint;
use crate::format::directive::{Amount, Directive};
use crate::format::rules::Parameter;
use crate::format::style::{Format, FormatStyle};
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::{Class, IntKind, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Undecided,
    Sequential,
    Numbered,
}

/// The arguments that no directive takes.
pub enum Leftover {
    AtEnd,
    /// `scanf` can pass over pointers on its way to a numbered one.
    Skipped,
}

/// A directive, or one of its stars.
#[derive(Clone, Copy)]
struct Taker {
    role: Role,
    start: usize,
    /// Of the letter or the star.
    offset: usize,
    number: Option<u64>,
}

#[derive(Clone, Copy)]
enum Role {
    Width,
    Precision,
    Conversion,
}

pub struct Arguments<'c> {
    literal: &'c Literal,
    format: Format,
    /// None for a function that takes a `va_list`.
    given: Option<&'c [ExprId]>,
    call: Loc,
    order: Order,
    next: usize,
    /// The indices that numbers have chosen.
    chosen: Vec<bool>,
}

impl<'c> Arguments<'c> {
    pub fn new(literal: &'c Literal, format: Format, all: &'c [ExprId], call: Loc) -> Self {
        let given = usize::from(format.first_checked).checked_sub(1).and_then(|first| all.get(first..));
        Arguments { literal, format, given, call, order: Order::Undecided, next: 0, chosen: Vec::new() }
    }

    /// Breaks if it can no longer be told which argument belongs to which directive.
    pub fn take_for(&mut self, lint: &mut Lint<'_>, directive: &Directive<'_>, takes: Takes) -> ControlFlow<()> {
        let start = directive.start;
        for (role, amount) in [(Role::Width, directive.width), (Role::Precision, directive.precision)] {
            if let Amount::Argument { offset, number } = amount {
                self.take(lint, Taker { role, start, offset, number }, Some(Parameter::INT))?;
            }
        }

        let taker = Taker { role: Role::Conversion, start, offset: directive.letter, number: directive.number };
        match takes {
            Takes::Nothing => ControlFlow::Continue(()),
            Takes::Anything => self.take(lint, taker, None),
            Takes::Argument(parameter) => self.take(lint, taker, Some(parameter)),
        }
    }

    fn complain(&self, lint: &mut Lint<'_>, taker: Taker, message: impl Into<String>) {
        let loc = lint.place_in(self.literal, taker.start, taker.offset);
        lint.warn(Warning::Format, loc, message);
    }

    fn take(&mut self, lint: &mut Lint<'_>, taker: Taker, parameter: Option<Parameter>) -> ControlFlow<()> {
        let index = match self.choose(taker.number) {
            Ok(index) => index,
            Err(message) => {
                self.complain(lint, taker, message);
                return ControlFlow::Break(());
            }
        };
        if let Some(given) = self.given
            && let Some(parameter) = parameter
        {
            self.compare(lint, taker, parameter, index, given.get(index).copied());
        }
        ControlFlow::Continue(())
    }

    /// The index of the next argument, or of the numbered one.
    fn choose(&mut self, number: Option<u64>) -> Result<usize, String> {
        let order = if number.is_some() { Order::Numbered } else { Order::Sequential };
        match (std::mem::replace(&mut self.order, order), order) {
            (Order::Numbered, Order::Sequential) => return Err("missing $ operand number in format".into()),
            (Order::Sequential, Order::Numbered) => {
                return Err("$ operand number used after format without operand number".into());
            }
            _ => {}
        }
        let Some(number) = number else {
            self.next += 1;
            return Ok(self.next - 1);
        };

        let count = self.given.map_or(u16::MAX.into(), <[_]>::len);
        if number == 0 || number > count as u64 {
            return Err("operand number out of range in format".into());
        }
        let index = number as usize - 1;
        self.chosen.resize(self.chosen.len().max(index + 1), false);
        if std::mem::replace(&mut self.chosen[index], true) && self.format.style == FormatStyle::Scanf {
            return Err(format!("format argument {number} used more than once in scanf format"));
        }
        Ok(index)
    }

    fn compare(&self, lint: &mut Lint<'_>, taker: Taker, parameter: Parameter, index: usize, argument: Option<ExprId>) {
        let position = usize::from(self.format.first_checked) + index;
        if let Some(argument) = argument {
            if parameter.is_written {
                lint.check_written_argument(argument, position, self.call);
            }
            if lint.suits_format(argument, parameter) {
                return;
            }
        }

        let subject = match taker.role {
            Role::Width => "field width specifier '*'".into(),
            Role::Precision => "field precision specifier '.*'".into(),
            Role::Conversion => {
                format!("format '{}'", String::from_utf8_lossy(&self.literal.bytes[taker.start..=taker.offset]))
            }
        };
        let mut expected = if parameter.pointers == 0 { lint.unit.types.promoted(parameter.ty) } else { parameter.ty };
        for _ in 0..parameter.pointers {
            expected = lint.unit.types.pointer(expected);
        }
        let expected = lint.show(expected);

        let message = match argument {
            Some(argument) => {
                let given = lint.show(lint.body.type_of(argument));
                format!("{subject} expects argument of type {expected}, but argument {position} has type {given}")
            }
            None => format!("{subject} expects a matching {expected} argument"),
        };
        self.complain(lint, taker, message);
    }

    pub fn finish(self, lint: &mut Lint<'_>) -> Option<Leftover> {
        let is_pointer = |index: usize| {
            self.given.is_none_or(|given| lint.unit.types.class(lint.body.type_of(given[index])) == Class::Pointer)
        };
        let mut skipped = (0..self.chosen.len()).filter(|&index| !self.chosen[index]);
        let has_gap = skipped.clone().next().is_some();

        if let Some(index) = skipped.find(|&index| self.format.style != FormatStyle::Scanf || !is_pointer(index)) {
            let last = self.chosen.len();
            let message =
                format!("format argument {} unused before used argument {last} in '$'-style format", index + 1);
            lint.warn(Warning::Format, lint.start_of(self.literal), message);
            None
        } else if self.given?.len() > self.next.max(self.chosen.len()) {
            Some(Leftover::AtEnd)
        } else if has_gap {
            Some(Leftover::Skipped)
        } else {
            None
        }
    }
}

impl Lint<'_> {
    fn check_written_argument(&mut self, argument: ExprId, position: usize, call: Loc) {
        let Some(pointee) = self.unit.types.pointee(self.body.type_of(argument)) else { return };
        let is_literal = self.body.literal_text(argument, self.unit).is_some();
        if self.body.bits_of(argument) == Some(0) {
            self.warn(Warning::Format, call, format!("writing through null pointer (argument {position})"));
        } else if pointee.is_const() || is_literal {
            self.warn(Warning::Format, call, format!("writing into constant object (argument {position})"));
        }
    }

    /// Whether an argument has the wanted type, but for qualifiers and, unless they are asked about, signs.
    fn suits_format(&self, argument: ExprId, wanted: Parameter) -> bool {
        let types = &self.unit.types;
        let ty = self.body.type_of(argument);
        let Some(given) = (0..wanted.pointers).try_fold(ty, |ty, _| types.pointee(ty)) else {
            return types.class(ty) == Class::NullPointer;
        };

        let is_value = wanted.pointers == 0;
        let expected = if is_value { types.promoted(wanted.ty) } else { wanted.ty };
        match (types.kind(types.underlying(given)), types.kind(expected)) {
            (_, TypeKind::Void) | (TypeKind::BitInt(_), TypeKind::Int(_)) => true,
            (TypeKind::Int(given), TypeKind::Int(IntKind::Char)) => given.unsigned() == IntKind::UChar,
            (TypeKind::Int(given), TypeKind::Int(expected)) if given != expected => {
                let minds_sign = self.wants(Warning::FormatSignedness) && !(is_value && self.is_promoted(argument));
                given.unsigned() == expected.unsigned() && !minds_sign
            }
            (given, expected) => given == expected,
        }
    }

    /// Whether a value is an `int` only because its own unsigned type is narrower.
    fn is_promoted(&self, argument: ExprId) -> bool {
        let ExprKind::Convert(inner) = self.body[argument].kind else { return false };
        let is_unsigned = self.unit.types.integer(self.body.type_of(inner)).is_some_and(|integer| !integer.signed);
        is_unsigned && self.body.type_of(argument) == Type::INT && !self.body.flagged(argument, ExprFlags::CAST)
    }
}
