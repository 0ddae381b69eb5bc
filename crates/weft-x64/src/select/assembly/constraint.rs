//! The text of constraints and clobbers.

use smallvec::SmallVec;
use weft_mach::{PReg, RegSet};
use weft_target::Features;
use weft_target::x86_64::features::AVX512F;

use crate::abi::SYSTEM_V;
use crate::table::Cc;
use crate::table::registers::{self, *};

/// The general registers that an operand may be given.
pub(super) const OPERAND_REGISTERS: RegSet = GENERAL.without(RSP);
/// Likewise the masks.
pub(super) const MASK_OPERANDS: RegSet = MASK.without(k(0));
/// `Q`: those with a second byte.
const WITH_HIGH_BYTE: RegSet = RegSet::of(&[RAX, RBX, RCX, RDX]);
/// `R`: those that need no REX prefix.
const LEGACY: RegSet = RegSet::of(&[RAX, RBX, RCX, RDX, RSI, RDI, RBP]);

/// The allocator knows nothing of the registers of MMX. Here they have the numbers that it leaves.
pub(super) const MMX: RegSet = RegSet(u64::MAX << FIRST_MMX);
const FIRST_MMX: u8 = 56;

pub(super) fn mmx_number(reg: PReg) -> Option<u8> {
    reg.0.checked_sub(FIRST_MMX)
}

/// The registers that a function with these features has.
pub(super) fn existing_registers(features: Features) -> RegSet {
    if features.contains(AVX512F) { RegSet::ALL } else { GENERAL | LOW_VECTOR | MMX }
}

/// What `?` and `!` add to the cost of an alternative.
const DISPARAGED: u32 = 1;
const SEVERELY_DISPARAGED: u32 = 100;

/// Where on the x87 stack an operand may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StackPlace {
    Depth(usize),
    Anywhere,
}

/// What one alternative of a constraint allows.
#[derive(Clone, Default)]
pub(super) struct Alternative {
    pub registers: RegSet,
    pub stack: Option<StackPlace>,
    pub memory: bool,
    pub flag: Option<Cc>,
    /// The output whose place the operand shares.
    pub matches: Option<usize>,
    pub is_early: bool,
    pub cost: u32,
    /// The letters that stand for constants.
    constants: SmallVec<[u8; 8]>,
}

impl Alternative {
    pub fn parse(text: &str) -> Result<Alternative, String> {
        let mut alternative = Alternative::default();
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            let mut after = &rest[letter.len_utf8()..];
            match letter {
                '#' => break,
                '@' => {
                    let flag = after.strip_prefix("cc").and_then(flag_named);
                    alternative.flag = Some(flag.ok_or_else(|| format!("unknown 'asm' flag output '{rest}'"))?);
                    break;
                }
                '{' => {
                    let (name, tail) = after.split_once('}').unwrap_or((after, ""));
                    alternative.name_register(name)?;
                    after = tail;
                }
                '0'..='9' => {
                    after = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
                    alternative.matches = rest[..rest.len() - after.len()].parse().ok();
                }
                // These begin names of two letters, most of which are for GCC's own use.
                'Y' | 'B' | 'W' | 'T' => {
                    match rest.get(..2) {
                        Some("Yz") => alternative.registers.insert(xmm(0)),
                        Some("Yk") => alternative.allow('k'),
                        Some("Yv" | "Yw") => alternative.allow('x'),
                        _ => {}
                    }
                    after = after.get(1..).unwrap_or("");
                }
                _ => alternative.allow(letter),
            }
            rest = after;
        }
        Ok(alternative)
    }

    fn name_register(&mut self, name: &str) -> Result<(), String> {
        let name = name.trim_start_matches(['%', '#']);
        if let Some(depth) = stack_depth(name) {
            self.stack = Some(StackPlace::Depth(depth));
        } else if let Some(reg) = register_named(name) {
            self.registers.insert(reg);
        } else {
            return Err(format!("invalid register name '{name}'"));
        }
        Ok(())
    }

    fn allow(&mut self, letter: char) {
        self.registers |= match letter {
            'r' | 'q' | 'l' | 'g' | 'p' => OPERAND_REGISTERS,
            'X' => OPERAND_REGISTERS | LOW_VECTOR,
            'x' => LOW_VECTOR,
            'v' => VECTOR,
            'k' => MASK_OPERANDS,
            'y' => MMX,
            'R' => LEGACY,
            'Q' => WITH_HIGH_BYTE,
            'U' => SYSTEM_V.caller_saved() & GENERAL,
            'A' => RegSet::of(&[RAX, RDX]),
            'a' => RegSet::of(&[RAX]),
            'b' => RegSet::of(&[RBX]),
            'c' => RegSet::of(&[RCX]),
            'd' => RegSet::of(&[RDX]),
            'S' => RegSet::of(&[RSI]),
            'D' => RegSet::of(&[RDI]),
            _ => RegSet::EMPTY,
        };
        match letter {
            'm' | 'o' | 'V' | 'g' | 'X' => self.memory = true,
            't' => self.stack = Some(StackPlace::Depth(0)),
            'u' => self.stack = self.stack.or(Some(StackPlace::Depth(1))),
            'f' => self.stack = self.stack.or(Some(StackPlace::Anywhere)),
            '&' => self.is_early = true,
            '?' => self.cost += DISPARAGED,
            '!' => self.cost += SEVERELY_DISPARAGED,
            _ => {}
        }
        if "inseZIJKLMNOEFGCgXp".contains(letter) {
            self.constants.push(letter as u8);
        }
    }

    /// Leaves, of the general registers, only those with a second byte, if there are any.
    pub fn prefer_high_byte(&mut self) {
        if !(self.registers & WITH_HIGH_BYTE).is_empty() {
            self.registers -= GENERAL - WITH_HIGH_BYTE;
        }
    }

    fn has_any(&self, letters: &[u8]) -> bool {
        self.constants.iter().any(|letter| letters.contains(letter))
    }

    pub fn accepts_integer(&self, number: i64) -> bool {
        self.constants.iter().any(|letter| match letter {
            b'i' | b'n' | b'X' => true,
            b'g' | b'e' | b'p' => i32::try_from(number).is_ok(),
            b'Z' => u32::try_from(number).is_ok(),
            b'I' => (0..32).contains(&number),
            b'J' => (0..64).contains(&number),
            b'K' => i8::try_from(number).is_ok(),
            b'L' => matches!(number, 0xff | 0xffff | 0xffff_ffff),
            b'M' => (0..4).contains(&number),
            b'N' => (0..256).contains(&number),
            b'O' => (0..128).contains(&number),
            b'C' => number == 0,
            _ => false,
        })
    }

    /// For a float or a vector.
    pub fn accepts_other_constant(&self, is_zero: bool, is_one: bool) -> bool {
        self.has_any(b"iEF") || is_zero && self.has_any(b"GC") || is_one && self.has_any(b"G")
    }

    /// Whether a symbol's address is given as a constant. In position-independent code few instructions can take
    /// that, so a register is better if there is the choice.
    pub fn prefers_symbol(&self, is_within_reach: bool) -> bool {
        self.has_any(b"X")
            || is_within_reach && self.has_any(b"p")
            || self.registers.is_empty() && self.has_any(b"iseZ")
    }
}

/// The operands whose second byte the template names, with `%h`.
pub(super) fn high_byte_operands(template: &[u8]) -> impl Iterator<Item = usize> {
    template.split(|&byte| byte == b'%').skip(1).filter_map(|escape| {
        let digits = escape.strip_prefix(b"h")?.split(|byte| !byte.is_ascii_digit()).next()?;
        str::from_utf8(digits).ok()?.parse().ok()
    })
}

fn flag_named(name: &str) -> Option<Cc> {
    let plain = |name| match name {
        "c" => Some(Cc::B),
        "z" => Some(Cc::E),
        _ => Cc::ALL.into_iter().find(|cc| cc.name() == name),
    };
    plain(name).or_else(|| Some(plain(name.strip_prefix('n')?)?.inverted()))
}

fn register_named(name: &str) -> Option<PReg> {
    match name.as_bytes() {
        &[b'm', b'm', digit @ b'0'..=b'7'] => Some(PReg(FIRST_MMX + (digit - b'0'))),
        _ => registers::from_name(name),
    }
}

fn stack_depth(name: &str) -> Option<usize> {
    match name.as_bytes() {
        b"st" => Some(0),
        &[b's', b't', b'(', digit @ b'0'..=b'7', b')'] => Some((digit - b'0').into()),
        _ => None,
    }
}

/// What a statement destroys.
#[derive(Clone, Copy, Default)]
pub(super) struct Clobbers {
    pub registers: RegSet,
    /// A bit for each depth of the x87 stack. An input there is popped.
    pub stack: u8,
    /// It writes below the stack pointer.
    pub red_zone: bool,
}

impl Clobbers {
    pub fn parse(names: &[String]) -> Result<Clobbers, String> {
        let mut clobbers = Clobbers::default();
        for name in names.iter().map(|name| name.trim_start_matches(['%', '#'])) {
            match register_named(name) {
                Some(RSP) => clobbers.red_zone = true,
                Some(reg) => clobbers.registers.insert(reg),
                None if name == "redzone" => clobbers.red_zone = true,
                None if let Some(depth) = stack_depth(name) => clobbers.stack |= 1 << depth,
                None if matches!(name, "" | "memory" | "cc" | "flags" | "fpsr" | "dirflag" | "frame" | "argp") => {}
                None => return Err(format!("unknown register name '{name}' in 'asm'")),
            }
        }
        Ok(clobbers)
    }
}
