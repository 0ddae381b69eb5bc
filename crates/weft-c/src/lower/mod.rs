//! From the typed tree to IR.
//!
//! One walk over each body, as soon as the parser hands it over. Every variable is a slot, left for the optimizer to
//! promote; conditions go straight to branches; what cannot be reached leaves no code. Aggregates have no IR type, so
//! they are taken apart here, as the calling convention says.
//!
//! Cost: linear in the tree. Recursion is as deep as the source nests, and chains are walked in loops.

mod alias;
mod arithmetic;
mod asm;
mod atomic;
mod bit_field;
mod builtins;
mod call;
mod code;
mod complex;
mod condition;
mod context;
mod describe;
mod expression;
mod function;
mod guards;
mod intrinsics;
mod known_functions;
mod library;
mod linking;
mod object_size;
mod outline;
mod overflow;
mod parameters;
mod passing;
mod pieces;
mod place;
mod printing;
mod processor;
mod protector;
mod setjmp;
mod shared_names;
mod statement;
mod switch;
mod unevaluated;
mod unwinding;
mod value;
mod variadic;
mod vector;

use weft_ir::{Module, Output};
use weft_pp::Preprocessor;

use crate::options::Options;
use alias::AliasTags;
use describe::Describer;
use linking::ModuleBuilder;

/// Parses, checks and lowers one translation unit. The result means nothing if `pp.diagnostics` then holds an error.
pub fn compile(pp: &mut Preprocessor, options: &Options, output: Output) -> Module {
    let mut module = ModuleBuilder::new(options.target, output, Describer::new(options.describe));
    let mut tags = AliasTags::default();
    let unit = crate::parser::parse(pp, options, &mut |unit, body, pp| {
        function::lower(unit, body, options, pp, &mut module, &mut tags);
    });
    if pp.diagnostics.error_count() > 0 {
        return Module::new(options.target, output);
    }
    // What is said of a library function holds for all its callers, so one that relies on `errno` decides.
    let mut own_options = unit.globals.values().filter_map(|global| global.details.as_ref()?.options.as_deref());
    if options.no_math_errno && own_options.any(|own| !own.no_math_errno) {
        return module.finish(&unit, &Options { no_math_errno: false, ..options.clone() }, pp);
    }
    module.finish(&unit, options, pp)
}
