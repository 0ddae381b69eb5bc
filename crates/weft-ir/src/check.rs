//! The `check` instruction: a rarely taken branch to a handler, kept in one instruction so that it splits no block.
//!
//! Its first operand is the handler, or null if the check traps. The others depend on the [`Test`].

use weft_ops::{Op, Type};

use crate::entities::Value;
use crate::flags::FunctionFlags;
use crate::function::{Function, Instruction};
use crate::sanitizers::{Reaction, Sanitizers};

/// What is asked of a pointer. With `element = pointer + index * scale`, the access is at `element + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerTests {
    /// `element` is not null.
    pub null: bool,
    /// `element` is a multiple of this power of two. So must `index * scale` be.
    pub align: u32,
    /// Neither addition wraps past the highest address.
    pub wraps_up: bool,
    /// The first does not wrap below zero. Without this test, an index that is no constant must step forward, and by
    /// less than [`PointerTests::LONGEST_STEP`].
    pub wraps_down: bool,
    /// If not zero: so many bytes of the access lie before the end of the object, should the optimizer find which that
    /// is. It then adds a check of a condition, for the site before this one.
    pub size: u8,
}

impl PointerTests {
    pub const NONE: PointerTests = PointerTests { null: false, align: 1, wraps_up: false, wraps_down: false, size: 0 };
    pub const LARGEST_SIZE: u8 = 31;
    pub const LONGEST_STEP: i64 = 1 << 62;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// The operands are an `i1` that is true on failure, and up to two values for the handler.
    Condition,
    /// The operands are those of [`PointerOperands`]. The handler gets the pointer and the index.
    Pointer(PointerTests),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    pub test: Test,
    pub reaction: Reaction,
    /// The number by which the handler knows the check.
    pub site: u32,
    /// The first site on the same line of the source. One report of a fault is enough for a line.
    pub line: u32,
}

/// The operands of a check of a pointer, after the handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerOperands {
    pub pointer: Value,
    pub offset: i64,
    pub step: Option<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// An `i64`.
    pub index: Value,
    /// 1, 2, 4 or 8.
    pub scale: i64,
}

// Where each part lies in the instruction's spare bits. The reaction has the lowest two.
const IS_POINTER: u16 = 1 << 2;
const NULL: u16 = 1 << 3;
const WRAPS_UP: u16 = 1 << 4;
const WRAPS_DOWN: u16 = 1 << 5;
const ALIGN_SHIFT: u16 = 6;
const SIZE_SHIFT: u16 = 11;

impl Check {
    pub const SITE_BITS: u32 = 20;
    /// Sites are numbered below this.
    pub const SITES: u32 = 1 << Self::SITE_BITS;
    /// A site is less than this beyond the first of its line.
    pub const SITES_ON_LINE: u32 = 1 << (32 - Self::SITE_BITS);

    pub fn instruction(self) -> Instruction {
        let mut bits = self.reaction as u16;
        if let Test::Pointer(tests) = self.test {
            bits |= IS_POINTER | (tests.align.ilog2() as u16) << ALIGN_SHIFT | u16::from(tests.size) << SIZE_SHIFT;
            for (is_tested, bit) in [(tests.null, NULL), (tests.wraps_up, WRAPS_UP), (tests.wraps_down, WRAPS_DOWN)] {
                if is_tested {
                    bits |= bit;
                }
            }
        }
        let aux = self.site | (self.site - self.line) << Self::SITE_BITS;
        Instruction { bits, ..Instruction::new(Op::Check, Type::VOID).with_aux(aux) }
    }

    #[inline]
    fn of(instruction: Instruction) -> Check {
        let Instruction { bits, aux, .. } = instruction;
        let tests = PointerTests {
            null: bits & NULL != 0,
            align: 1 << (bits >> ALIGN_SHIFT & 31),
            wraps_up: bits & WRAPS_UP != 0,
            wraps_down: bits & WRAPS_DOWN != 0,
            size: (bits >> SIZE_SHIFT) as u8,
        };
        let site = aux % Self::SITES;
        Check {
            test: if bits & IS_POINTER != 0 { Test::Pointer(tests) } else { Test::Condition },
            reaction: Reaction::ALL[usize::from(bits & 3)],
            site,
            line: site - (aux >> Self::SITE_BITS),
        }
    }

    /// Whether the program goes no further if the check fails, so that what follows may rely on it.
    pub fn is_fatal(self) -> bool {
        self.reaction != Reaction::Recover
    }
}

impl Function {
    /// Whether the function may have checks. Nothing that could be checked is then taken for granted.
    #[inline]
    pub fn checks_undefined_behaviour(&self) -> bool {
        self.sanitization.has(Sanitizers::ANY_UNDEFINED)
    }

    /// Whether a pointer is known not to be null once it has been dereferenced, or has been declared so.
    #[inline]
    pub fn rules_out_null(&self) -> bool {
        !self.flags.contains(FunctionFlags::NULL_IS_VALID) && !self.checks_undefined_behaviour()
    }

    #[inline]
    pub fn check(&self, check: Value) -> Check {
        Check::of(self.instruction(check))
    }

    pub fn pointer_operands(&self, check: Value) -> PointerOperands {
        let number = |position| self.as_i64(self.operand(check, position)).expect("a constant operand of a check");
        let has_step = self.operands(check).len() > 3;
        PointerOperands {
            pointer: self.operand(check, 1),
            offset: number(2),
            step: if has_step { Some(Step { index: self.operand(check, 3), scale: number(4) }) } else { None },
        }
    }

    /// Changes what a check asks of its pointer.
    pub fn set_pointer_tests(&mut self, check: Value, tests: PointerTests) {
        let instruction = Check { test: Test::Pointer(tests), ..self.check(check) }.instruction();
        let operands: smallvec::SmallVec<[Value; 5]> = self.operands(check).collect();
        self.rewrite(check, instruction, &operands);
    }

    /// Whether the operands after the handler are what the check's test takes.
    pub(crate) fn check_operands_fit(&self, value: Value) -> bool {
        let check = self.check(value);
        let operands: Vec<Value> = self.operands(value).skip(1).collect();
        let types: Vec<Type> = operands.iter().map(|&operand| self.ty(operand)).collect();
        let is_word = |ty: &Type| ty.is_int_or_ptr() && ty.bits() <= 64;
        let is_offset = || self.as_i64(operands[1]).is_some_and(|offset| (0..=i32::MAX.into()).contains(&offset));

        match (check.test, &types[..]) {
            (Test::Condition, [Type::I1, values @ ..]) => values.len() <= 2 && values.iter().all(is_word),
            (Test::Pointer(tests), [Type::PTR, Type::I64]) => is_offset() && !tests.wraps_down,
            (Test::Pointer(tests), [Type::PTR, Type::I64, Type::I64, Type::I64]) => {
                let is_only_a_step = !tests.null && tests.align == 1 && self.as_i64(operands[1]) == Some(0);
                let is_scale = matches!(self.as_i64(operands[3]), Some(1 | 2 | 4 | 8));
                is_offset() && is_scale && (check.reaction != Reaction::Trap || is_only_a_step)
            }
            _ => false,
        }
    }
}
