//! Function specialization, also called procedure cloning: a copy of a function for constant arguments.
//!
//! ```text
//! func @sort(%items, %less):                   func @sort.constprop.0(%items, %less):
//!     ... call %less(%a, %b) ...                   ... call @by_age(%a, %b) ...
//!     call @sort(%rest, %less)          =>         call @sort.constprop.0(%rest, undef)
//!
//! call @sort(%people, @by_age)                 call @sort.constprop.0(%people, undef)
//! ```
//!
//! It runs before the inliner, which can then take a callback into the copy. A copy has the parameters of its original,
//! so that every other argument stays in its place. The constants are not passed.
//!
//! | File | Job |
//! |---|---|
//! | `benefit` | Estimates the time that a constant saves, for each parameter of a function |
//! | `policy` | Says which functions may be copied, and for which constants |
//! | `pass` | Weighs each call, and makes the copies |

mod benefit;
mod pass;
mod policy;

pub use pass::specialize_functions;
