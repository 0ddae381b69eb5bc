//! The plan as it is being drawn up, and as assignment reads it.

use super::occupancy::Occupancy;
use crate::mir::{Block, PReg, Reg, RegSet};

pub struct Plan {
    pub occupancy: Occupancy,
    /// The register of each value from each of its mentions to the next.
    pub homes: Vec<Option<PReg>>,
    /// The registers that live values and parameters have when a block is entered.
    pub entries: Vec<(Block, Reg, PReg)>,
    /// Callee-saved registers that nothing has claimed, and that would cost a save.
    pub unsaved: RegSet,
    /// Gaps examined.
    pub work: usize,
}
