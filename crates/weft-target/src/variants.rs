//! The *vector function ABI*: the variants that a function with `declare simd` has, which each do several calls at once.

pub struct VariantAbi {
    /// What the name of each variant begins with.
    pub prefix: &'static str,
    /// A function has variants for each. The one with the narrowest registers comes first.
    pub instruction_sets: &'static [InstructionSet],
    /// How many of those narrowest registers the lanes of a function's characteristic type may fill.
    pub most_registers: u64,
}

pub struct InstructionSet {
    /// What stands for it in a name.
    pub letter: char,
    /// As a `target` attribute would spell it.
    pub feature: &'static str,
    /// The size of a register that holds integers or pointers.
    pub integer_bytes: u64,
    pub float_bytes: u64,
    pub mask: MaskForm,
}

/// How a variant is told which lanes are active.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaskForm {
    /// By vectors of the characteristic type, in which an active lane has some bit set.
    Lanes,
    /// By an integer for each such vector, with a bit for each of its lanes.
    Bits,
}
