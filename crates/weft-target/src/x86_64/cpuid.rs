//! The words in which `cpuid` reports features.

/// Named for the leaf, and for the register where a leaf has several.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Basic,
    BasicD,
    Leaf7B,
    Leaf7C,
    Leaf7D,
    Leaf7Sub1,
    SavedState,
    Trace,
    KeyLocker,
    ExtendedC,
    ExtendedD,
    Extended8,
}
