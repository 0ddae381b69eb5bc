//! Registers, physical and virtual, and sets of physical ones.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// A bank of interchangeable registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    General,
    Vector,
    /// One bit for each lane of a vector.
    Mask,
}

impl Class {
    pub const COUNT: usize = 3;
    pub const ALL: [Class; Class::COUNT] = [Class::General, Class::Vector, Class::Mask];
}

/// A physical register, numbered by the target from 0 to 63.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PReg(pub u8);

impl PReg {
    /// How many physical registers a target may have.
    pub const LIMIT: usize = 64;

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A physical register, a virtual one, or [`Reg::NONE`].
///
/// Before allocation the only physical registers that an operand may name are the stack and frame pointers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);

impl Reg {
    /// The absent base or index of an address.
    pub const NONE: Reg = Reg(PReg::LIMIT as u32);
    const FIRST_VIRTUAL: u32 = Reg::NONE.0 + 1;

    pub const fn physical(reg: PReg) -> Reg {
        Reg(reg.0 as u32)
    }

    pub(crate) const fn from_index(index: usize) -> Reg {
        Reg(index as u32 + Reg::FIRST_VIRTUAL)
    }

    pub const fn as_physical(self) -> Option<PReg> {
        if self.0 < Reg::NONE.0 { Some(PReg(self.0 as u8)) } else { None }
    }

    pub const fn is_virtual(self) -> bool {
        self.0 >= Reg::FIRST_VIRTUAL
    }

    pub const fn is_none(self) -> bool {
        self.0 == Reg::NONE.0
    }

    /// The number of a virtual register, counted from 0.
    pub const fn index(self) -> usize {
        (self.0 - Reg::FIRST_VIRTUAL) as usize
    }
}

/// Tables keyed by register hold the virtual ones.
impl cranelift_entity::EntityRef for Reg {
    fn new(index: usize) -> Reg {
        Reg::from_index(index)
    }

    fn index(self) -> usize {
        Reg::index(self)
    }
}

impl From<PReg> for Reg {
    fn from(reg: PReg) -> Reg {
        Reg::physical(reg)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_physical() {
            Some(reg) => write!(f, "r{}", reg.0),
            None if self.is_none() => f.write_str("_"),
            None => write!(f, "v{}", self.index()),
        }
    }
}

/// A set of physical registers: bit `n` stands for `PReg(n)`. Iterates in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(regs: &[PReg]) -> RegSet {
        let mut set = RegSet::EMPTY;
        let mut next = 0;
        while next < regs.len() {
            set = set.with(regs[next]);
            next += 1;
        }
        set
    }

    pub const fn with(self, reg: PReg) -> RegSet {
        RegSet(self.0 | 1 << reg.0)
    }

    pub const fn without(self, reg: PReg) -> RegSet {
        RegSet(self.0 & !(1 << reg.0))
    }

    pub const fn contains(self, reg: PReg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn insert(&mut self, reg: PReg) {
        *self = self.with(reg);
    }

    pub fn remove(&mut self, reg: PReg) {
        *self = self.without(reg);
    }

    pub fn first(self) -> Option<PReg> {
        (!self.is_empty()).then(|| PReg(self.0.trailing_zeros() as u8))
    }

    pub fn iter(mut self) -> impl Iterator<Item = PReg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;
    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: RegSet) {
        *self = *self | other;
    }
}

impl BitAndAssign for RegSet {
    fn bitand_assign(&mut self, other: RegSet) {
        *self = *self & other;
    }
}

impl SubAssign for RegSet {
    fn sub_assign(&mut self, other: RegSet) {
        *self = *self - other;
    }
}
