//! What the back end is asked to favour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    CompileTime,
    Speed,
    Size,
}
