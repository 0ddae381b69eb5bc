//! What the front end, the optimizer and the back end know of a processor and its conventions.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod assembly;
pub mod c_type;
mod convention;
pub mod costs;
mod feature_choice;
mod features;
pub mod intrinsics;
mod layout;
mod platform;
mod target;
mod va_list;
mod variants;
mod vectors;
mod versions;
pub mod x86_64;

pub use assembly::{Allowed, Assembly, PairConstraints, Register, RegisterRead, Registers, Reservable};
pub use convention::{
    ArgumentPlaces, Bank, Convention, ConventionId, Passing, Piece, Pieces, Place, ResultPointer, Situation,
};
pub use feature_choice::{AttributeFault, FeatureChoice, FeatureSwitch, Tuning, VectorPreference};
pub use features::{Architecture, Feature, Features, HalfConversions, Processors};
pub use layout::Layout;
pub use platform::{CpuCondition, CpuQueries, CpuTest, Platform, TargetAttribute, Trampoline};
pub use target::Target;
pub use va_list::{SavedBank, VaList, VaRecord};
pub use variants::{InstructionSet, MaskForm, VariantAbi};
pub use vectors::{VectorSupport, VectorUnit};
pub use versions::{Version, VersionFault};

/// The target of a compilation that names none.
pub static DEFAULT: &Target = &x86_64::LINUX;

impl Default for &'static Target {
    fn default() -> Self {
        DEFAULT
    }
}

/// The target that a module's text calls `name`.
pub fn named(name: &str) -> Option<&'static Target> {
    [&x86_64::LINUX].into_iter().find(|target| target.name == name)
}
