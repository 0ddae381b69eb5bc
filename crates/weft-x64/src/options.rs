//! What the user may choose about the emitted code, and how the back end refuses a function.

use weft_base::Loc;
use weft_ir::{FunctionFlags, Level};
use weft_mach::Goal;

bitflags::bitflags! {
    /// Instructions beyond the x86-64 baseline that selection may use.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        const POPCNT = 1;
        const LZCNT = 1 << 1;
        const BMI = 1 << 2;
        const BMI2 = 1 << 3;
    }
}

impl Features {
    const BY_FLAG: [(FunctionFlags, Features); 4] = [
        (FunctionFlags::HAS_POPCNT, Features::POPCNT),
        (FunctionFlags::HAS_LZCNT, Features::LZCNT),
        (FunctionFlags::HAS_BMI, Features::BMI),
        (FunctionFlags::HAS_BMI2, Features::BMI2),
    ];

    /// The flags that give one function these features.
    pub fn as_flags(self) -> FunctionFlags {
        Self::BY_FLAG.into_iter().filter(|row| self.contains(row.1)).map(|row| row.0).collect()
    }

    /// The features of a function with these flags, in a module that has `self`.
    pub(crate) fn within(self, flags: FunctionFlags) -> Features {
        let own: Features = Self::BY_FLAG.into_iter().filter(|row| flags.contains(row.0)).map(|row| row.1).collect();
        if flags.contains(FunctionFlags::OWN_INSTRUCTIONS_ONLY) { own } else { own | self }
    }
}

/// How floats that are only moved get from place to place: `--param fp-moves`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FpMoves {
    /// Decided for each move.
    #[default]
    Auto,
    /// From 0 to 5. Odd: stores that do not pop. From 2: integer registers. From 4: pieces in any order.
    Fixed(u8),
}

impl FpMoves {
    pub(crate) fn stores_without_popping(self) -> bool {
        !matches!(self, FpMoves::Fixed(0 | 2 | 4))
    }

    pub(crate) fn assumes_no_overlap(self) -> bool {
        matches!(self, FpMoves::Fixed(4..))
    }

    pub(crate) fn allows_integer_moves(self) -> bool {
        !matches!(self, FpMoves::Fixed(0 | 1))
    }
}

/// What holds for a whole unit. Each function has its own [`weft_ir::CodeOptions`] besides.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub goal: Goal,
    pub features: Features,
    pub fp_moves: FpMoves,
    pub check_allocation: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { goal: Goal::Speed, features: Features::empty(), fp_moves: FpMoves::Auto, check_allocation: false }
    }
}

/// What the back end aims for at a level of optimization.
pub fn goal_at(level: Level) -> Goal {
    match level {
        Level::O0 => Goal::CompileTime,
        Level::Os => Goal::Size,
        Level::O1 | Level::O2 | Level::O3 => Goal::Speed,
    }
}

/// Why a function cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    pub message: String,
    pub location: Loc,
}

impl Unsupported {
    pub(crate) fn new(message: impl Into<String>, location: Loc) -> Unsupported {
        Unsupported { message: message.into(), location }
    }
}
