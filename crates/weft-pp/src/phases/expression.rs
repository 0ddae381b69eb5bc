//! The expressions of `#if`, evaluated as they are read, in 64 bits.

use weft_base::{Loc, limits};

use crate::escapes::{code_units, split_literal};
use crate::options::Standard;
use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind};
use crate::warnings::Warning;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn signed(value: i64) -> Value {
        Value { bits: value as u64, unsigned: false }
    }

    fn truth(holds: bool) -> Value {
        Value::signed(holds.into())
    }

    fn is_negative(self) -> bool {
        !self.unsigned && (self.bits as i64) < 0
    }
}

impl Preprocessor {
    /// Whether the rest of the line is true. An invalid expression is reported, and false.
    pub(crate) fn condition(&mut self, directive: &str, loc: Loc) -> bool {
        let token = self.next_expanded();
        if token.is_end() {
            self.diagnostics.error(loc, format!("#{directive} with no expression"));
            return false;
        }
        Evaluator { preprocessor: self, token, depth: 0 }.whole().is_some_and(|value| value.bits != 0)
    }

    /// The value of these tokens, if they are a valid expression that is not negative.
    pub(crate) fn evaluate_list(&mut self, tokens: &[Token], loc: Loc) -> Option<u64> {
        self.pending.push(Token { loc, ..Token::END });
        self.pending.extend(tokens.iter().rev());
        let token = self.next_expanded();
        let mut evaluator = Evaluator { preprocessor: self, token, depth: 0 };
        let value = evaluator.whole();
        while !evaluator.token.is_end() {
            evaluator.advance();
        }
        value.filter(|value| !value.is_negative()).map(|value| value.bits)
    }
}

/// Its methods give `None` after reporting an error. `live` is false in an operand that `&&`, `||` or `?:` passes over.
struct Evaluator<'a> {
    preprocessor: &'a mut Preprocessor,
    token: Token,
    depth: usize,
}

fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => 1,
        Question => 2,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqEq | Ne => 8,
        Lt | Gt | Le | Ge => 9,
        Shl | Shr => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

impl Evaluator<'_> {
    fn advance(&mut self) -> Token {
        let next = if self.token.is_end() { self.token } else { self.preprocessor.next_expanded() };
        std::mem::replace(&mut self.token, next)
    }

    fn fail<T>(&mut self, at: Token, message: impl FnOnce(String) -> String) -> Option<T> {
        self.preprocessor.diagnostics.error(at.loc, message(self.preprocessor.show(at)));
        None
    }

    fn expect(&mut self, kind: TokenKind, message: &str) -> Option<()> {
        match self.token.kind {
            found if found == kind => Some(_ = self.advance()),
            TokenKind::End | TokenKind::Eof => self.fail(self.token, |_| message.into()),
            _ => self.fail(self.token, |token| format!("missing binary operator before token \"{token}\"")),
        }
    }

    fn whole(&mut self) -> Option<Value> {
        let value = self.binary(1, true)?;
        self.expect(TokenKind::End, "unterminated expression")?;
        Some(value)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        if self.depth == limits::nesting() {
            return self
                .fail(self.token, |_| format!("expression is nested too deeply (the limit is {})", limits::nesting()));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn binary(&mut self, weakest: u8, live: bool) -> Option<Value> {
        let mut left = self.unary(live)?;
        while precedence(self.token.kind) >= weakest {
            let operator = self.advance();
            let own = precedence(operator.kind);
            let holds = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => {
                    let if_true = self.nested(|this| this.binary(1, live && holds))?;
                    self.expect(TokenKind::Colon, "'?' without following ':'")?;
                    let if_false = self.nested(|this| this.binary(own, live && !holds))?;
                    Value { unsigned: if_true.unsigned || if_false.unsigned, ..if holds { if_true } else { if_false } }
                }
                TokenKind::AmpAmp => Value::truth(self.binary(own + 1, live && holds)?.bits != 0 && holds),
                TokenKind::PipePipe => Value::truth(self.binary(own + 1, live && !holds)?.bits != 0 || holds),
                kind => match arithmetic(kind, left, self.binary(own + 1, live)?) {
                    Ok(value) => value,
                    Err(_) if live => return self.fail(operator, |_| "division by zero in #if".into()),
                    Err(value) => value,
                },
            };
        }
        Some(left)
    }

    fn unary(&mut self, live: bool) -> Option<Value> {
        if self.token.ident() == Some(self.preprocessor.known.defined) {
            return self.defined();
        }
        let token = self.advance();
        let mut operand = || self.nested(|this| this.unary(live));
        match token.kind {
            TokenKind::Plus => operand(),
            TokenKind::Minus => operand().map(|value| Value { bits: value.bits.wrapping_neg(), ..value }),
            TokenKind::Tilde => operand().map(|value| Value { bits: !value.bits, ..value }),
            TokenKind::Bang => operand().map(|value| Value::truth(value.bits == 0)),
            TokenKind::LParen => {
                let value = self.nested(|this| this.binary(1, live))?;
                self.expect(TokenKind::RParen, "missing ')' in expression")?;
                Some(value)
            }
            TokenKind::Number => match integer(self.preprocessor.spelling(token)) {
                Some(value) => Some(value),
                None => self.fail(token, |token| format!("\"{token}\" is not a valid integer constant in #if")),
            },
            TokenKind::Char => self.character(token),
            TokenKind::Ident => Some(self.identifier(token, live)),
            TokenKind::End | TokenKind::Eof => self.fail(token, |_| "expected a value before end of line".into()),
            _ => self.fail(token, |token| format!("token \"{token}\" is not valid here in a preprocessor expression")),
        }
    }

    fn identifier(&mut self, token: Token, live: bool) -> Value {
        let preprocessor = &mut *self.preprocessor;
        let name = preprocessor.names.get(token.name());
        if preprocessor.dialect.standard >= Standard::C23 && matches!(name, "true" | "false") {
            return Value::truth(name == "true");
        }
        if live && preprocessor.diagnostics.enabled(Warning::Undef) {
            preprocessor.diagnostics.warn(
                Warning::Undef,
                token.loc,
                format!("\"{name}\" is not defined, evaluates to 0"),
            );
        }
        Value::signed(0)
    }

    fn defined(&mut self) -> Option<Value> {
        if self.preprocessor.sources.is_from_macro(self.token.loc) {
            let loc = self.preprocessor.sources.root(self.token.loc);
            let message = "this use of \"defined\" may not be portable";
            self.preprocessor.diagnostics.warn(Warning::ExpansionToDefined, loc, message);
        }
        self.token = self.preprocessor.next_unexpanded();
        let parenthesized = self.token.kind == TokenKind::LParen;
        if parenthesized {
            self.token = self.preprocessor.next_unexpanded();
        }
        let Some(name) = self.token.ident() else {
            return self.fail(self.token, |_| "operator \"defined\" requires an identifier".into());
        };
        self.advance();
        if parenthesized && self.advance().kind != TokenKind::RParen {
            return self.fail(self.token, |_| "missing ')' after \"defined\"".into());
        }
        Some(Value::truth(self.preprocessor.macros.test(name)))
    }

    fn character(&mut self, token: Token) -> Option<Value> {
        let preprocessor = &*self.preprocessor;
        let (prefix, text) = split_literal(preprocessor.spelling(token));
        let char_is_unsigned = preprocessor.options.flag_macros.iter().any(|(name, _)| *name == "__CHAR_UNSIGNED__");
        Some(match (prefix, &code_units(text, matches!(prefix, b"L" | b"u" | b"U"))[..]) {
            (_, []) => return self.fail(token, |_| "empty character constant".into()),
            (b"", &[unit]) if !char_is_unsigned => Value::signed((unit as i8).into()),
            (b"", units) => Value::signed(units.iter().fold(0, |all, &unit| all << 8 | i32::from(unit as u8)).into()),
            (b"L", &[.., unit]) => Value::signed((unit as i32).into()),
            (_, &[.., unit]) => Value { bits: unit.into(), unsigned: true },
        })
    }
}

/// On division by zero the error holds a value of the right type.
fn arithmetic(operator: TokenKind, left: Value, right: Value) -> Result<Value, Value> {
    use TokenKind::*;
    let unsigned = left.unsigned || right.unsigned;
    let widen = |bits: u64| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let a = widen(left.bits);
    let b = widen(right.bits);
    let result = match operator {
        Comma => return Ok(right),
        Shl | Shr => return Ok(shift(left, right, operator == Shl)),
        EqEq => return Ok(Value::truth(a == b)),
        Ne => return Ok(Value::truth(a != b)),
        Lt => return Ok(Value::truth(a < b)),
        Gt => return Ok(Value::truth(a > b)),
        Le => return Ok(Value::truth(a <= b)),
        Ge => return Ok(Value::truth(a >= b)),
        Slash | Percent if b == 0 => return Err(Value { bits: 0, unsigned }),
        Slash => a / b,
        Percent => a % b,
        Star => a.wrapping_mul(b),
        Plus => a + b,
        Minus => a - b,
        Amp => a & b,
        Caret => a ^ b,
        Pipe => a | b,
        _ => unreachable!("{operator:?} is not a binary operator"),
    };
    Ok(Value { bits: result as u64, unsigned })
}

/// A negative count shifts the other way.
fn shift(value: Value, count: Value, leftwards: bool) -> Value {
    let distance = if count.is_negative() { count.bits.wrapping_neg() } else { count.bits }.min(64) as u32;
    let bits = if leftwards != count.is_negative() {
        value.bits.unbounded_shl(distance)
    } else if value.unsigned {
        value.bits.unbounded_shr(distance)
    } else {
        (value.bits as i64).unbounded_shr(distance) as u64
    };
    Value { bits, ..value }
}

fn integer(spelling: &[u8]) -> Option<Value> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', first, ..] if first.is_ascii_hexdigit() => (16, &spelling[2..]),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let digit = |byte: u8| char::from(byte).to_digit(radix);
    let (digits, suffix) =
        rest.split_at(rest.iter().take_while(|&&byte| byte == b'\'' || digit(byte).is_some()).count());
    let (length, unsigned) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (length, true),
        _ => (suffix, false),
    };
    let digits = digits.iter().filter_map(|&byte| digit(byte));
    let bits = digits.fold(0_u64, |bits, digit| bits.wrapping_mul(radix.into()).wrapping_add(digit.into()));
    matches!(length, b"" | b"l" | b"L" | b"ll" | b"LL" | b"wb" | b"WB")
        .then_some(Value { bits, unsigned: unsigned || bits > i64::MAX as u64 })
}
