//! Does the job of a string or output function in a simpler way, where enough is known of its arguments.
//!
//! ```text
//! %end = call @stpcpy(%to, @"abc")             mem_copy %to, @"abc", 4
//! %at = call @strstr(%text, @"x")       =>     %end = ptr_add %to, 3
//! call @__strcpy_chk(%p, %end, -1)             %at = call @strchr(%text, 120)
//!                                              call @strcpy(%p, %end)
//! ```
//!
//! A symbol says which job it does by [`weft_ir::Computation`]. The pass calls only functions that the module declares
//! so and does not define. Whoever makes the module thus decides which calls may appear, and the definition of
//! `strchr` never becomes a call of itself.
//!
//! [`examining`], [`copying`], [`printing`] and [`checked`] each decide on a [`rewrite::Rewrite`] for a family of
//! functions, and [`emit`] carries it out. Where every argument is constant, `simplify` has already replaced a length
//! or an order.
//!
//! Cost: one walk, in a module that names such a function.

mod checked;
mod copying;
mod emit;
mod examining;
mod functions;
mod pass;
mod planner;
mod printing;
mod rewrite;

pub use functions::LibraryFunctions;
pub use pass::simplify_library_calls;
