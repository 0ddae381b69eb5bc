//! What a failed check of undefined behaviour tells libubsan.
//!
//! GCC gives each check a writable record with two or three addresses in it, and calls the library from the checked
//! function. Here a check names a *site*: four numbers in a read-only table. What sites have in common is in a
//! *template*. One *handler* for the unit puts a record together from these, and calls the library with it.

mod descriptors;
pub mod fault;
mod handler;
pub mod library;
pub mod sites;
mod templates;
