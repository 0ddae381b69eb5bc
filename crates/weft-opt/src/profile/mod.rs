//! The passes that put measured counts into a module, and keep them true across calls. `docs/profiles.md` lists the
//! passes that follow them.

mod apply;
mod calls;
mod values;

pub use apply::apply_feedback;
pub use calls::{note_outside_calls, scale_counts};
