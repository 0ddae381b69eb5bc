//! Positions in the source, as the stages after the preprocessor see them.

/// A place in the source. Only the source map that made it can turn it into a file and a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

impl Loc {
    /// For what no source line accounts for.
    pub const NONE: Loc = Loc(0);

    /// Source maps hand out numbers below this one; with `-g`, the rest name places within one function.
    pub const SOURCE_END: u32 = 1 << 31;
}
