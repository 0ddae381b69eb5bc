//! What `-ffast-math` permits across several instructions. Its local rewrites are in `rules/arithmetic.rules`.

mod reciprocals;
mod recurrences;

pub use reciprocals::share_reciprocals;
pub use recurrences::shorten_recurrences;
