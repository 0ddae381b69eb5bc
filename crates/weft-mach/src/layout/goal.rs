//! What the back end is asked to favour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    CompileTime,
    /// Registers are allocated with care, but the code keeps the order of the source, and its frames and slots.
    Debugging,
    Speed,
    Size,
}

impl Goal {
    /// Whether a debugger must find every call, statement and variable.
    pub fn keeps_to_source(self) -> bool {
        matches!(self, Goal::CompileTime | Goal::Debugging)
    }
}
