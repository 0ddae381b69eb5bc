//! A `printf` format as the pieces of its output, so that the warnings can add up their lengths.

use weft_ir::demand::{Buffer, Content, Length, Notation, Piece};
use weft_ir::outline::Outline;
use weft_ir::{self as ir, Value};

use super::spelling::spell;
use crate::format::directive::{Amount, Directive, Directives};
use crate::format::rules::{self, Operand};
use crate::format::style::FormatStyle;
use crate::lower::emit::emitter::Emitter;
use crate::lower::source::Source;
use crate::tree::{ExprId, ExprKind};

/// The arguments after the format, each as whichever it is.
pub struct Operands {
    pub strings: Vec<Option<Buffer>>,
    pub numbers: Vec<Option<Value>>,
}

/// A directive, and where its arguments are among those after the format.
struct Bound<'t> {
    directive: Directive<'t>,
    /// None for `%%`.
    operand: Option<Operand>,
    /// The indices of the arguments for stars.
    width: usize,
    precision: usize,
    argument: usize,
}

/// None if the format is faulty, or numbers its arguments.
fn bind(text: &[u8]) -> Option<Vec<Bound<'_>>> {
    let mut all = Vec::new();
    let mut next = 0;
    for directive in Directives::new(text, FormatStyle::Printf) {
        let operand = match directive.conversion.filter(|_| directive.number.is_none())? {
            b'%' => None,
            conversion => Some(rules::find(FormatStyle::Printf, conversion)?.operand),
        };
        let width = next;
        let precision = width + usize::from(matches!(directive.width, Amount::Argument { .. }));
        let argument = precision + usize::from(matches!(directive.precision, Amount::Argument { .. }));
        next = argument + usize::from(operand.is_some_and(|operand| operand != Operand::None));
        all.push(Bound { directive, operand, width, precision, argument });
    }
    Some(all)
}

/// The indices of the arguments that a `%s` without a precision prints.
pub fn whole_strings<'a>(source: &Source<'a>, format: ExprId) -> impl Iterator<Item = usize> + use<'a> {
    let all = source.body.literal_text(format, source.unit).and_then(bind).unwrap_or_default();
    let is_whole = |bound: &Bound<'_>| {
        let Directive { precision, length, .. } = bound.directive;
        bound.operand == Some(Operand::String) && precision == Amount::Absent && length.is_empty()
    };
    all.into_iter().filter(is_whole).map(|bound| bound.argument)
}

pub fn pieces(emit: &Emitter<'_>, outline: &mut Outline, format: ExprId, operands: &Operands) -> Option<Vec<Piece>> {
    let source = &emit.source;
    let text = source.body.literal_text(format, source.unit)?;
    let mut string = format;
    while let ExprKind::Convert(inner) | ExprKind::AddressOf(inner) = source.body[string].kind {
        string = inner;
    }

    let mut pieces = Vec::new();
    let mut add = |part: std::ops::Range<usize>, caret: usize, width: u64, content: Content| {
        let token = source.body.string_token(string, part.start);
        let is_split = source.body.string_token(string, caret).loc != token.loc;
        let offset = (if is_split { part.start } else { caret }) as u32 - token.offset;
        let text = spell(source, outline, |speller| speller.text.push_str(&text[part].escape_ascii().to_string()));
        pieces.push(Piece { text, token: token.loc, offset, width, content });
    };
    let plain = |bytes: usize| Content::Measured(Length::exactly(bytes as u64));

    let mut done = 0;
    for bound in bind(text)? {
        let Directive { start, letter, end, .. } = bound.directive;
        if done < start {
            add(done..start, done, 0, plain(start - done));
        }
        let reading = Reading { emit, operands, bound: &bound };
        add(start..end, letter, reading.width(), reading.content()?);
        done = end;
    }
    if done < text.len() {
        add(done..text.len(), done, 0, plain(text.len() - done));
    }
    Some(pieces)
}

struct Reading<'r, 'a> {
    emit: &'r Emitter<'a>,
    operands: &'r Operands,
    bound: &'r Bound<'r>,
}

#[derive(Clone, Copy)]
enum Precision {
    Default,
    Fixed(u64),
    Varying,
}

impl Reading<'_, '_> {
    fn number(&self, index: usize) -> Option<Value> {
        *self.operands.numbers.get(index)?
    }

    fn constant(&self, index: usize) -> Option<i64> {
        self.emit.code.as_i64(self.number(index)?)
    }

    fn has_flag(&self, flag: u8) -> bool {
        self.bound.directive.flags.contains(&flag)
    }

    fn width(&self) -> u64 {
        match self.bound.directive.width {
            Amount::Absent => 0,
            Amount::Fixed(width) => width,
            Amount::Argument { .. } => self.constant(self.bound.width).map_or(0, i64::unsigned_abs),
        }
    }

    fn precision(&self) -> Precision {
        match self.bound.directive.precision {
            Amount::Absent => Precision::Default,
            Amount::Fixed(precision) => Precision::Fixed(precision),
            Amount::Argument { .. } => match self.constant(self.bound.precision) {
                Some(precision) => u64::try_from(precision).map_or(Precision::Default, Precision::Fixed),
                None => Precision::Varying,
            },
        }
    }

    /// None if the argument is not what the directive takes.
    fn content(&self) -> Option<Content> {
        let is_plain = self.bound.directive.length.is_empty();
        let precision = match self.precision() {
            Precision::Default => None,
            Precision::Fixed(precision) => Some(precision),
            Precision::Varying => return Some(Content::Measured(Length::UNKNOWN)),
        };

        Some(match self.bound.operand {
            None => Content::Measured(Length::exactly(1)),
            Some(Operand::Character) if is_plain => Content::Measured(Length::exactly(1)),
            Some(Operand::Count) => Content::Measured(Length::exactly(0)),
            Some(Operand::String) if is_plain => {
                Content::String { buffer: (*self.operands.strings.get(self.bound.argument)?)?, precision }
            }
            Some(Operand::Signed | Operand::Unsigned) => self.integer(precision)?,
            Some(Operand::Float) => Content::Measured(self.float(precision)),
            Some(_) => Content::Measured(Length::UNKNOWN),
        })
    }

    fn integer(&self, precision: Option<u64>) -> Option<Content> {
        let directive = &self.bound.directive;
        let value = self.number(self.bound.argument).filter(|&value| self.emit.code.ty(value).is_int())?;
        let signed = self.bound.operand == Some(Operand::Signed);
        let notation = Notation {
            bits: rules::integer_kind(directive.length)?.bits(self.emit.types.layout) as u8,
            signed,
            radix: match directive.conversion? {
                b'b' | b'B' => 2,
                b'o' => 8,
                b'x' | b'X' => 16,
                _ => 10,
            },
            least_digits: precision.unwrap_or(1),
            has_plus: signed && (self.has_flag(b'+') || self.has_flag(b' ')),
            has_prefix: self.has_flag(b'#'),
        };
        Some(Content::Integer { value, notation })
    }

    /// A number that is not a constant is taken to be like 1.0, though it may be `inf` or have hundreds of digits.
    fn float(&self, precision: Option<u64>) -> Length {
        let code = &self.emit.code;
        let digits = precision.unwrap_or(6).min(u16::MAX.into());
        let fraction = if digits > 0 { 1 + digits } else { 0 };
        let sign = u64::from(self.has_flag(b'+') || self.has_flag(b' '));
        let double = self.number(self.bound.argument).filter(|&value| code.ty(value) == ir::Type::F64);

        let (likely, longest) = match self.bound.directive.conversion {
            Some(b'f' | b'F') => {
                if let Some(bits) = double.and_then(|value| code.as_bits(value)) {
                    let number = f64::from_bits(bits as u64);
                    let text = format!("{:.*}", digits as usize, number.abs());
                    return Length::exactly(text.len() as u64 + if number.is_sign_negative() { 1 } else { sign });
                }
                (1 + fraction, "-".len() as u64 + 1 + f64::MAX_10_EXP as u64 + fraction)
            }
            Some(b'e' | b'E') => ("1e+00".len() as u64 + fraction, "-1e+308".len() as u64 + fraction),
            Some(b'g' | b'G') => (1, "-e+308".len() as u64 + fraction),
            _ => return Length::UNKNOWN,
        };
        let least = likely.min("inf".len() as u64);
        Length { least: sign + least, likely: sign + likely, most: double.map(|_| longest) }
    }
}
