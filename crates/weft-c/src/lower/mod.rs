//! From the typed tree to IR.
//!
//! One walk over each body, as soon as the parser hands it over. Every variable is a slot, left for the optimizer to
//! promote; conditions go straight to branches; what cannot be reached leaves no code. Aggregates have no IR type, so
//! they are taken apart here, as the calling convention says.
//!
//! The layers, of which each uses only those after it:
//!
//! - [`walk`] recurses through statements and expressions, and knows about scopes and jumps.
//! - [`emit`] does C's operations on values that have been evaluated.
//! - [`scalar`] and [`code`] write instructions, and need nothing but the function that is being built.
//!
//! [`linking`], [`alias`], [`reports`] and [`describe`] keep what all functions of the unit share.
//!
//! Cost: linear in the tree. Recursion is as deep as the source nests, and chains are walked in loops.

mod alias;
mod code;
mod describe;
mod emit;
mod forced_inlining;
mod function_hooks;
mod fuzzing_hooks;
mod guarded;
mod known_functions;
mod large_data;
mod linking;
mod members;
mod passing;
mod protector;
mod reports;
mod scalar;
mod shared_names;
mod simpler_functions;
mod source;
mod value;
mod versions;
mod walk;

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
        walk::lower(unit, body, options, pp, &mut module, &mut tags);
    });
    if pp.diagnostics.error_count() > 0 {
        return Module::new(options.target, output);
    }

    module.define_check_handlers(&unit.types, options, pp);

    // What is said of a library function holds for all its callers, so one that relies on `errno` decides.
    let mut own_options = unit.globals.values().filter_map(|global| global.details.as_ref()?.options.as_deref());
    if options.no_math_errno && own_options.any(|own| !own.no_math_errno) {
        return module.finish(&unit, &Options { no_math_errno: false, ..options.clone() }, pp);
    }
    module.finish(&unit, options, pp)
}
