//! Random programs, and the searches for wrong code that run them. `docs/testing.md` describes their use.

mod c;
mod dice;
mod loops;
mod overruns;
mod program;
mod search;
mod signature;
mod undefined;

pub use program::Program;
pub use search::{Finding, Search, Source, Tally};
