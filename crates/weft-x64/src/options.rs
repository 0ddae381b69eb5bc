//! What the user may choose about the emitted code, and how the back end refuses a function.

use weft_base::Loc;
use weft_ir::Level;
use weft_mach::Goal;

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
    pub fp_moves: FpMoves,
    pub check_allocation: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { goal: Goal::Speed, fp_moves: FpMoves::Auto, check_allocation: false }
    }
}

/// What the back end aims for at a level of optimization.
pub fn goal_at(level: Level) -> Goal {
    match level {
        Level::O0 => Goal::CompileTime,
        Level::Og => Goal::Debugging,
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
