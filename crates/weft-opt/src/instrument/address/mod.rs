//! AddressSanitizer: redzones around objects, and a check of the [shadow](weft_ir::shadow) before each access.
//!
//! | Pass | Files | Does |
//! |---|---|---|
//! | `redzones`, on the module | [`prepare`], [`globals`], [`layout`] | Pads and registers the globals, and lays out each frame |
//! | `check-accesses` | [`checks`], [`plan`], [`bounds`], [`known`], [`unintercepted`] | Checks each access that is neither proved nor checked already |
//! | `guard-frame` | [`frame`], [`variables`], [`allocas`], [`poison`] | Poisons the stack, and clears it on the way out |
//!
//! The checks come late, so that most passes never see one. In return the earlier passes must neither add an access
//! nor remove a bad one: they ask `Function::watches_accesses` or `Function::checks_addresses`.

mod allocas;
mod bounds;
mod checks;
mod frame;
mod globals;
mod known;
mod layout;
mod plan;
mod poison;
mod prepare;
mod unintercepted;
mod variables;

pub use checks::check_accesses;
pub use frame::guard_frame;
pub use prepare::prepare_redzones;
