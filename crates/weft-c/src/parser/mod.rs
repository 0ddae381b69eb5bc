//! The grammar of C with the GNU extensions, by recursive descent with one token of look-ahead, or a few for tables
//! and plain parameters.
//!
//! The parser only recognises; it passes each construct to the checker as soon as it has read it. After a syntax error
//! it unwinds to the enclosing statement, member or external declaration and skips to the end of that.
//!
//! Recursion is bounded by `limits::nesting`. What generators repeat without nesting is parsed in loops.

mod asm;
mod attribute_names;
mod attributes;
mod braces;
mod contracts;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod openmp;
mod plain_parameter;
mod pragma;
mod primary;
mod specifiers;
mod state;
mod statement;
mod tags;

use weft_pp::Preprocessor;

pub use attribute_names::{attribute_names, has_attribute};
pub use pragma::pragma_names;

use crate::check::{BodySink, Checker};
use crate::options::Options;
use crate::unit::Unit;

/// Parses and checks a translation unit. `each` gets the body of every function that the object file needs.
pub fn parse<'a>(pp: &'a mut Preprocessor, options: &'a Options, each: BodySink<'a>) -> Unit {
    let mut checker = Checker::new(pp, options, each);
    checker.declare_builtin_types();
    let mut parser = state::Parser::new(checker);
    parser.translation_unit();
    parser.check.apply_weak_pragmas();
    parser.finish_openmp();
    parser.check.finish()
}
