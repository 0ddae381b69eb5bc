//! The SSA intermediate representation. `docs/ir.md` gives its semantics.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod archive;
mod asm;
mod builder;
mod check;
mod code_options;
pub mod demand;
mod entities;
mod eval;
mod flags;
mod function;
mod graph;
mod interner;
mod intrinsics;
mod landmarks;
mod lane_values;
mod merge;
mod module;
mod optimization;
pub mod outline;
mod pool;
mod profile;
mod sanitizers;
mod section;
pub mod shadow;
mod signature;
pub mod source;
mod symbols;
mod text;
mod usage;
mod users;
mod vector_builder;
mod verify;
mod verify_vectors;

pub use archive::{ARCHIVE_VERSION, read_archive, write_archive};
pub use asm::{AsmOperand, InlineAsm};
pub use builder::Builder;
pub use check::{Check, PointerOperands, PointerTests, Step, Test};
pub use code_options::{CodeFlags, CodeOptions, PatchArea, SlotKind, StackProtector};
pub use entities::{Block, Edge, Loop, Slot, Symbol, Value};
pub use eval::{Outcome, Scalar, evaluate, evaluate_lanes, float_from_f64, float_to_f64, is_nan};
pub use flags::{Access, AliasTag, AtomicOperation, FunctionFlags, MemoryOrder, Promises};
pub use function::{
    Case, Footprint, Function, Handler, Instruction, Label, Position, Revision, SlotData, SlotRole, Terminator,
    Transplant,
};
pub use graph::{Dominators, Frequencies, Graph, Loops, reverse_postorder};
pub use landmarks::{Landmark, LandmarkKind, Landmarks};
pub use lane_values::Lanes;
pub use merge::{OtherTarget, merge_modules};
pub use module::{Complaint, Initializer, Module, Toplevel};
pub use optimization::{Level, Optimization, PassSwitch};
pub use profile::Profile;
pub use sanitizers::{Reaction, Sanitization, Sanitizers};
pub use section::SectionText;
pub use shadow::AccessCheck;
pub use signature::{ByValue, Signature};
pub use symbols::{
    Attributes, Computation, Data, Definition, Linkage, Output, Relocation, Run, SymbolData, Symbols, TlsModel,
    Touches, Visibility,
};
pub use text::{FORMAT_VERSION, ReadError, print_function, print_module, read_module};
pub use usage::Usage;
pub use users::{User, Users};
pub use verify::{VerifyError, allowed_promises, types_fit, verify};
pub use weft_base::Loc;
pub use weft_ops::{Class, Op, Type, vector_operations};
pub use weft_target::{ConventionId, Features, Target};
