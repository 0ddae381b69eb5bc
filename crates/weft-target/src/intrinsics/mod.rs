//! The functions that stand for a target's instructions: their names, signatures, effects and meanings.
//!
//! A target writes them as a table of text, which the build script compiles to an [`Intrinsics`]. `build/main.rs`
//! explains the notation.

mod formula;
mod signature;
mod table;

pub use formula::{IntrinsicId, Operation, Pattern, ShuffleLane, Span, Term};
pub use signature::{Element, Indirection, Parameter, ParameterKind, SignatureType};
pub(crate) use table::{Behaviour, Origin, Row, StoredComputation, StoredInstruction, StoredSignature};
pub use table::{
    Effect, FloatUse, Header, Intrinsic, Intrinsics, MachineInstruction, Parts, Unselected, Variant, Visibility,
    WriteMask,
};
