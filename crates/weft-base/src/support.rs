//! The three things that may become of a flag, an attribute or a pragma. `docs/inventory.md` lists every name.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    Implemented,
    /// Accepted without effect, because no program can tell.
    Inert,
    Refused,
}
