//! The three things that an operation can come to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// For a NaN made by arithmetic, one of those that a machine may give.
    Value(u128),
    /// Some value of the type; which one is the machine's business.
    Unspecified,
    /// Undefined behaviour, and why.
    Undefined(&'static str),
}

impl Outcome {
    #[inline]
    pub fn value(self) -> Option<u128> {
        match self {
            Outcome::Value(bits) => Some(bits),
            _ => None,
        }
    }
}
