//! Fills in the template of an extended `asm`, with GCC's operand modifiers.

use weft_ir::Type;
use weft_mach::{Mem, Operand};

use super::intel::size_words;
use super::operand::{Printer, register_name};
use crate::table::registers::{HIGH_BYTE_NAMES, VECTOR};

/// What the template needs to know of an operand beside its place. In the instruction it is a number before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Of so many bytes; also a vector.
    Integer(u8),
    Float(u8),
    /// Memory that holds an array or a structure.
    Unsized,
    /// The operand is an address as a constant, not the memory there.
    ConstantAddress,
    /// The immediate is a depth in the x87 stack.
    StackPosition,
    /// The immediate is the number of a register of MMX.
    MmxRegister,
    /// The template cannot name it.
    Nothing,
}

impl Spelling {
    /// Added to the size of a float.
    const FLOAT: i64 = 128;

    pub fn of(ty: Type) -> Spelling {
        if ty == Type::VOID {
            return Spelling::Unsized;
        }
        let bytes = ty.bytes().max(1) as u8;
        if ty.is_float() { Spelling::Float(bytes) } else { Spelling::Integer(bytes) }
    }

    fn from_number(number: i64) -> Spelling {
        match number {
            0 => Spelling::ConstantAddress,
            -1 => Spelling::StackPosition,
            -2 => Spelling::Nothing,
            -3 => Spelling::MmxRegister,
            -4 => Spelling::Unsized,
            Self::FLOAT.. => Spelling::Float((number - Self::FLOAT) as u8),
            _ => Spelling::Integer(number as u8),
        }
    }

    fn bytes(self) -> u8 {
        if let Spelling::Integer(bytes) | Spelling::Float(bytes) = self { bytes } else { 8 }
    }

    /// How many bytes Intel's syntax states for an address under this modifier; 0 for none.
    fn stated_bytes(self, modifier: Option<u8>) -> u8 {
        match (modifier, self) {
            (Some(b'b'), _) => 1,
            (Some(b'w'), _) => 2,
            (Some(b'k'), _) => 4,
            (Some(b'q'), _) => 8,
            (Some(b'x'), _) => 16,
            (Some(b'X'), _) | (_, Spelling::Unsized) => 0,
            _ if self == Spelling::of(Type::F80) => 10,
            _ => self.bytes(),
        }
    }

    /// For `%z`.
    fn suffix(self, operand: Operand) -> Option<&'static str> {
        match self {
            Spelling::Integer(1) => Some("b"),
            Spelling::Integer(2) => Some("w"),
            Spelling::Integer(4) => Some("l"),
            Spelling::Integer(8) => Some("q"),
            _ => self.x87_suffix(operand),
        }
    }

    /// For `%Z`.
    fn x87_suffix(self, operand: Operand) -> Option<&'static str> {
        match (self, operand) {
            (Spelling::StackPosition, _) => Some(""),
            (Spelling::Integer(2) | Spelling::Float(4), Operand::Mem(_)) => Some("s"),
            (Spelling::Integer(4) | Spelling::Float(8), Operand::Mem(_)) => Some("l"),
            (Spelling::Integer(8), Operand::Mem(_)) => Some("q"),
            (Spelling::Float(_), Operand::Mem(_)) => Some("t"),
            _ => None,
        }
    }
}

impl From<Spelling> for Operand {
    fn from(spelling: Spelling) -> Operand {
        Operand::Imm(match spelling {
            Spelling::Integer(bytes) => bytes.into(),
            Spelling::Float(bytes) => Spelling::FLOAT + i64::from(bytes),
            Spelling::ConstantAddress => 0,
            Spelling::StackPosition => -1,
            Spelling::Nothing => -2,
            Spelling::MmxRegister => -3,
            Spelling::Unsized => -4,
        })
    }
}

impl Printer<'_> {
    /// `operands` are those after the template, and `serial` tells this `asm` from the function's others.
    pub fn template(&mut self, template: &[u8], operands: &[Operand], serial: u32) -> Result<(), String> {
        let mut rest = template;
        // `{att|intel}` gives a choice of dialects.
        let dialect = usize::from(self.is_intel);
        let mut alternative = None;
        while let [byte, after @ ..] = rest {
            rest = after;
            let in_choice = alternative.is_some();
            let skipping = alternative.is_some_and(|number| number != dialect);
            match (*byte, after) {
                (b'%', [_, after @ ..]) if skipping => rest = after,
                (b'{', _) if in_choice => return Err("nested assembly dialect alternatives".into()),
                (b'{', _) => alternative = Some(0),
                (b'|', _) if in_choice => alternative = alternative.map(|number| number + 1),
                (b'}', _) if in_choice => alternative = None,
                _ if skipping => {}
                (b'%', _) => rest = self.escape(after, operands, serial)?,
                _ => self.text.0.push(*byte),
            }
        }
        if alternative.is_some() { Err("unterminated assembly dialect alternative".into()) } else { Ok(()) }
    }

    /// Prints what follows a `%`, and gives the rest of the template.
    fn escape<'t>(&mut self, text: &'t [u8], operands: &[Operand], serial: u32) -> Result<&'t [u8], String> {
        let (modifier, text) = match text {
            [b'*', rest @ ..] => {
                self.sigil("*");
                return Ok(rest);
            }
            [byte @ (b'%' | b'{' | b'|' | b'}'), rest @ ..] => {
                self.text.0.push(*byte);
                return Ok(rest);
            }
            [b'=', rest @ ..] => {
                self.text.number(u64::from(self.symbol.as_u32()) << 24 | u64::from(serial));
                return Ok(rest);
            }
            // Prefixes that this target does without.
            [b';' | b'^' | b'!' | b'+', rest @ ..] => return Ok(rest),
            [letter, rest @ ..] if letter.is_ascii_alphabetic() => (Some(*letter), rest),
            [b'0'..=b'9', ..] => (None, text),
            _ => return Err("invalid %-code in 'asm'".into()),
        };
        let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
        if digits.is_empty() {
            return Err("operand number missing after %-letter in 'asm'".into());
        }
        let number =
            digits.iter().fold(0usize, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        let mut numbered = operands.chunks_exact(2).map_while(|pair| match *pair {
            [Operand::Imm(number), operand] => Some((Spelling::from_number(number), operand)),
            _ => None,
        });
        let (spelling, operand) = numbered.nth(number).ok_or("operand number out of range in 'asm'")?;
        match self.modified(modifier, spelling, operand) {
            Some(()) => Ok(rest),
            None => Err(format!("invalid operand for code '{}' in 'asm'", char::from(modifier.unwrap_or(b'%')))),
        }
    }

    /// None if the modifier does not suit the operand.
    fn modified(&mut self, modifier: Option<u8>, spelling: Spelling, operand: Operand) -> Option<()> {
        let is_constant_address = spelling == Spelling::ConstantAddress;
        match (modifier, operand) {
            _ if spelling == Spelling::Nothing => return None,
            (Some(b'z' | b'Z' | b'B' | b'W' | b'L' | b'Q' | b'S' | b'T'), _) if self.is_intel => {}
            (Some(b'z'), _) => _ = self.text.put(spelling.suffix(operand)?),
            (Some(b'Z'), _) => _ = self.text.put(spelling.x87_suffix(operand)?),
            (Some(letter @ (b'B' | b'W' | b'L' | b'Q' | b'S' | b'T')), _) => {
                // `Q` is for a double on the x87.
                self.text.put([if letter == b'Q' { b'l' } else { letter.to_ascii_lowercase() }]);
            }
            (Some(b'A'), _) => {
                self.sigil("*");
                self.modified(None, spelling, operand)?;
            }
            (None | Some(b'l'), Operand::Block(block)) => self.block(block),
            (_, Operand::Imm(position)) if spelling == Spelling::StackPosition => {
                self.sigil("%").put("st(").number(position).put(")");
            }
            (_, Operand::Imm(number)) if spelling == Spelling::MmxRegister => {
                _ = self.sigil("%").put("mm").number(number)
            }
            (Some(b'c' | b'P' | b'p' | b'a' | b'E'), Operand::Imm(value)) => _ = self.text.number(value),
            (Some(b's'), Operand::Imm(value)) => _ = self.sigil("$").number(value).put(", "),
            (Some(b'n'), Operand::Mem(mem)) if is_constant_address => {
                self.text.put("-");
                self.displacement(mem);
            }
            (Some(b'n'), Operand::Imm(value)) => _ = self.text.number(value.wrapping_neg()),
            (Some(b'c' | b'P' | b'p' | b'l'), Operand::Mem(mem)) if is_constant_address => _ = self.displacement(mem),
            (Some(b'P' | b'p'), Operand::Mem(mem)) if mem.base.is_none() && mem.index.is_none() => {
                self.displacement(mem);
            }
            (Some(b'a' | b'E' | b'P' | b'p'), Operand::Mem(mem)) => self.address(mem),
            (Some(b'H'), Operand::Mem(mem)) => {
                self.sized_address(Mem { displacement: mem.displacement.checked_add(8)?, ..mem }, 8);
            }
            (_, Operand::Extra(reg, _) | Operand::Reg(reg)) => {
                self.modified_register(modifier, spelling.bytes(), reg)?
            }
            // Sizes concern registers alone.
            (None | Some(b'b' | b'h' | b'w' | b'k' | b'q' | b'x' | b't' | b'g' | b'X' | b'd' | b'y'), _) => {
                match operand {
                    Operand::Imm(value) => _ = self.sigil("$").number(value),
                    Operand::Mem(mem) if is_constant_address => self.address_constant(mem),
                    Operand::Mem(mem) => self.sized_address(mem, spelling.stated_bytes(modifier)),
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn sized_address(&mut self, mem: Mem, bytes: u8) {
        if self.is_intel {
            self.text.put(size_words(bytes));
        }
        self.address(mem);
    }

    fn modified_register(&mut self, modifier: Option<u8>, bytes: u8, reg: weft_mach::Reg) -> Option<()> {
        let physical = reg.as_physical()?;
        match modifier {
            None | Some(b'X' | b'P' | b'p' | b'd' | b'y') => self.register(reg, bytes),
            Some(b'x') => self.register(reg, if VECTOR.contains(physical) { 16 } else { bytes }),
            Some(b'b') => self.register(reg, 1),
            Some(b'w') => self.register(reg, 2),
            Some(b'k') => self.register(reg, 4),
            Some(b'q') => self.register(reg, 8),
            Some(b'h') => _ = self.sigil("%").put(HIGH_BYTE_NAMES.get(physical.index())?),
            Some(b'V') => _ = self.text.put(register_name(reg, 8)),
            Some(b'a' | b'E') => self.address(Mem::based(reg, 0)),
            Some(b't') if VECTOR.contains(physical) => self.register(reg, 32),
            Some(b'g') if VECTOR.contains(physical) => self.register(reg, 64),
            _ => return None,
        }
        Some(())
    }
}
