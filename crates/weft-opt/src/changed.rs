//! What a pass says that it has done to a function.

use std::ops::{BitOr, BitOrAssign};
use weft_ir::Revision;

/// The most that may have changed. A pass may say more than it did, and `--verify-each` catches one that says less.
///
/// Probabilities and debugging information do not count: no clean-up depends on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    Nothing,
    /// Instructions, parameters or arguments, while every block and edge stayed.
    Instructions,
    /// Blocks or edges, and perhaps instructions too.
    Graph,
}

impl Changed {
    /// This much if the pass `did_something`, and otherwise nothing.
    pub fn only_if(self, did_something: bool) -> Changed {
        if did_something { self } else { Changed::Nothing }
    }

    pub fn is_something(self) -> bool {
        self != Changed::Nothing
    }

    /// What the function's own count of its edits says.
    pub fn between(earlier: Revision, later: Revision) -> Changed {
        if earlier.graph != later.graph {
            Changed::Graph
        } else {
            Changed::Instructions.only_if(earlier.instructions != later.instructions)
        }
    }
}

/// What two steps have changed together.
impl BitOr for Changed {
    type Output = Changed;

    fn bitor(self, other: Changed) -> Changed {
        self.max(other)
    }
}

impl BitOrAssign for Changed {
    fn bitor_assign(&mut self, other: Changed) {
        *self = *self | other;
    }
}
