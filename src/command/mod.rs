//! From GCC's command line to [`Settings`].
//!
//! A flag is implemented, or known to change nothing that a program can observe, or refused. `docs/inventory.md` says
//! which.

mod apply;
mod arguments;
mod coverage;
mod flags;
mod inventory;
mod long;
mod machine;
mod math;
mod optimize;
mod page;
mod sanitize;
mod settings;
mod specs;
mod spelling;
mod switches;
mod values;
mod warnings;

pub use arguments::parse;
pub use flags::help;
pub use settings::{
    Argument, AuxiliaryFolder, Coverage, DependencyRule, DiagnosticsFormat, Language, Linking, Page, Product, Query,
    Settings, SourceLine, Stage, Target,
};
pub use specs::SpecWord;
pub use spelling::suggestion;
pub use values::parse_passes;
