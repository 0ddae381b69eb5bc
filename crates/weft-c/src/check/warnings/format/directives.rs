//! Whether the parts of one directive go together.

use smallvec::SmallVec;
use weft_pp::{Standard, Warning};

use super::literal::Literal;
use crate::check::warnings::lint::Lint;
use crate::format::directive::{Amount, Directive};
use crate::format::rules::{self, Operand, PRECISION, Parameter, Rule, Since, WIDTH};
use crate::format::style::FormatStyle;

/// What a directive takes from the list of arguments, apart from its stars.
#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    /// Its length is wrong, so no type is.
    Anything,
    Argument(Parameter),
}

/// Of each pair, the first has no effect beside the second.
const OVERRULED: [(u8, u8); 2] = [(b' ', b'+'), (b'0', b'-')];

/// The pairs that contradict each other in `strftime`.
const OPPOSED: [(u8, u8); 5] = [(b'E', b'O'), (b'_', b'-'), (b'_', b'0'), (b'-', b'0'), (b'^', b'#')];

struct Check<'c, 'a> {
    lint: &'c mut Lint<'a>,
    literal: &'c Literal,
    style: FormatStyle,
    directive: &'c Directive<'c>,
    /// Its flags and modifiers, and the letters that stand for a width and a precision.
    features: SmallVec<[u8; 8]>,
}

impl Lint<'_> {
    pub(super) fn check_directive(
        &mut self,
        literal: &Literal,
        style: FormatStyle,
        directive: &Directive<'_>,
    ) -> Takes {
        let mut features = SmallVec::from_slice(directive.flags);
        features.extend_from_slice(directive.modifiers);
        if directive.width != Amount::Absent {
            features.push(WIDTH);
        }
        if directive.precision != Amount::Absent {
            features.push(PRECISION);
        }
        Check { lint: self, literal, style, directive, features }.run()
    }
}

fn describe(feature: u8) -> String {
    match feature {
        WIDTH => "field width".into(),
        PRECISION => "precision".into(),
        b'*' => "assignment suppression".into(),
        b'E' | b'O' => format!("'{}' modifier", char::from(feature)),
        _ => format!("'{}' flag", char::from(feature)),
    }
}

impl Check<'_, '_> {
    fn warn(&mut self, warning: Warning, message: String) {
        let Directive { start, letter, conversion, .. } = *self.directive;
        let loc = self.lint.place_in(self.literal, start, if conversion.is_some() { letter } else { letter - 1 });
        self.lint.warn(warning, loc, message);
    }

    fn complain(&mut self, message: impl Into<String>) {
        self.warn(Warning::Format, message.into());
    }

    fn has(&self, feature: u8) -> bool {
        self.features.contains(&feature)
    }

    fn run(&mut self) -> Takes {
        let conversion = match self.directive.conversion {
            Some(b'%') => return Takes::Nothing,
            Some(conversion) => conversion,
            None => {
                let is_bare = self.directive.letter == self.directive.start + 1;
                self.complain(if is_bare {
                    "spurious trailing '%' in format"
                } else {
                    "conversion lacks type at end of format"
                });
                return Takes::Nothing;
            }
        };
        let Some(rule) = rules::find(self.style, conversion) else {
            self.complain(format!("unknown conversion type character '{}' in format", conversion.escape_ascii()));
            return Takes::Nothing;
        };

        let conversion = char::from(conversion);
        self.check_features(rule, conversion);
        match self.style {
            FormatStyle::Printf => self.check_printing(rule, conversion),
            FormatStyle::Scanf => self.check_scanning(),
            FormatStyle::Strftime => self.check_time(conversion),
            FormatStyle::Strfmon => {}
        }
        if self.lint.wants(Warning::Pedantic) {
            self.check_standard(rule, conversion);
        }
        self.argument(rule, conversion)
    }

    /// Leaves only the features that the conversion allows, each once.
    fn check_features(&mut self, rule: &Rule, conversion: char) {
        let style = self.style.name();
        let mut seen = SmallVec::<[u8; 8]>::new();
        for feature in std::mem::take(&mut self.features) {
            if seen.contains(&feature) {
                self.complain(format!("repeated {} in format", describe(feature)));
                continue;
            }
            seen.push(feature);
            if rule.allows.contains(&feature) {
                self.features.push(feature);
            } else {
                self.complain(format!("{} used with '%{conversion}' {style} format", describe(feature)));
            }
        }
    }

    fn check_printing(&mut self, rule: &Rule, conversion: char) {
        for (weaker, stronger) in OVERRULED {
            if self.has(weaker) && self.has(stronger) {
                self.complain(format!("{} ignored with {} in printf format", describe(weaker), describe(stronger)));
            }
        }
        if self.has(b'0') && self.has(PRECISION) && matches!(rule.operand, Operand::Signed | Operand::Unsigned) {
            self.complain(format!("'0' flag ignored with precision and '%{conversion}' printf format"));
        }
    }

    fn check_scanning(&mut self) {
        if self.directive.width == Amount::Fixed(0) {
            self.complain("zero width in scanf format");
        }
        if self.has(b'*') && !self.directive.length.is_empty() {
            self.complain("use of assignment suppression and length modifier together in scanf format");
        }
        if self.has(b'*') && self.directive.number.is_some() {
            self.complain("operand number specified with suppressed assignment");
        }
        if self.directive.is_unclosed {
            self.complain("no closing ']' for '%[' format");
        }
    }

    fn check_time(&mut self, conversion: char) {
        for (one, other) in OPPOSED {
            if self.has(one) && self.has(other) {
                self.complain(format!("use of {} and {} together in strftime format", describe(one), describe(other)));
            }
        }

        let when = match conversion {
            'c' | 'x' => " in some locales",
            'y' if self.has(b'E') => " in some locales",
            'y' | 'D' | 'g' => "",
            _ => return,
        };
        self.warn(Warning::FormatY2k, format!("'%{conversion}' yields only last 2 digits of year{when}"));
    }

    fn check_standard(&mut self, rule: &Rule, conversion: char) {
        let style = self.style.name();
        let length = self.directive.length;
        self.require(rule.since, format!("the '%{conversion}' {style} format"));
        if length != "ll" || self.lint.wants(Warning::LongLong) {
            self.require(
                rules::length_since(length, rule.operand),
                format!("the '%{length}{conversion}' {style} format"),
            );
        }
        if self.directive.number.is_some() {
            self.require(Since::Extension, "%n$ operand number formats".into());
        }

        for feature in self.features.clone() {
            let since = match (self.style, feature) {
                (FormatStyle::Strftime, b'E' | b'O') => Since::C99,
                (FormatStyle::Strftime, _) | (_, b'\'' | b'I' | b'm') => Since::Extension,
                _ => Since::C89,
            };
            self.require(since, format!("the {} in {style} formats", describe(feature)));
        }
    }

    fn require(&mut self, since: Since, subject: String) {
        let standard = self.lint.pp.dialect.standard;
        let lacking = match since {
            Since::C99 if standard < Standard::C99 => "ISO C90",
            Since::C23 if standard < Standard::C23 => "ISO C17",
            Since::Extension => "ISO C",
            _ => return,
        };
        self.complain(format!("{lacking} does not support {subject}"));
    }

    fn argument(&mut self, rule: &Rule, conversion: char) -> Takes {
        let length = self.directive.length;
        let is_suppressed = self.has(b'*');
        if rule.operand == Operand::None && length.is_empty() {
            return Takes::Nothing;
        }

        // Before C99, `%as` asks `scanf` to allocate the string.
        let is_allocating = self.style == FormatStyle::Scanf
            && conversion == 'a'
            && self.lint.pp.dialect.standard < Standard::C99
            && matches!(self.literal.bytes.get(self.directive.end), Some(b's' | b'S' | b'['));
        let is_decimal = rule.operand == Operand::Float && matches!(length, "H" | "D" | "DD");
        let parameter = Parameter::of(self.style, rule.operand, length);
        if parameter.is_none() && !is_decimal {
            self.complain(format!(
                "use of '{length}' length modifier with '{conversion}' type character has either no effect or undefined behavior"
            ));
        }

        match parameter {
            _ if is_suppressed || rule.operand == Operand::None => Takes::Nothing,
            Some(parameter) if self.has(b'm') => Takes::Argument(Parameter { pointers: 2, ..parameter }),
            Some(parameter) if !is_allocating => Takes::Argument(parameter),
            _ => Takes::Anything,
        }
    }
}
