//! Counting a function's edits, so that whoever keeps a fact about it can tell whether the fact is still current.

/// How often each part of a function has been edited. Only equality means anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// Grows whenever a block or an edge comes, goes, moves or is renumbered.
    pub graph: u32,
    /// Grows whenever an instruction, a parameter or an argument comes, goes, moves or is altered.
    pub instructions: u32,
    /// Grows whenever an edge is given a probability.
    pub probabilities: u32,
}
