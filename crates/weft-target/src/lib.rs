//! What the front end, the optimizer and the back end know of a processor and its conventions.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod costs;
mod target;
pub mod x86_64;

pub use target::Target;

/// The target of a compilation that names none.
pub static DEFAULT: &Target = &x86_64::LINUX;

/// The target that a module's text calls `name`.
pub fn named(name: &str) -> Option<&'static Target> {
    [&x86_64::LINUX].into_iter().find(|target| target.name == name)
}
