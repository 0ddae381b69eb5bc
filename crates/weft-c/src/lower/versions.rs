//! `target_clones`: a function with a body for each of several processors, which GCC calls function multiversioning.
//!
//! Each version is a local function. The function's own symbol is an indirect function: the loader calls its resolver
//! once, and binds the name to the version that this returns. So a caller need not know of the versions.
//!
//! ```text
//! f = ifunc f.resolver
//! f.resolver:
//!     fill the variables that describe the processor
//!     if it has `best`, return f.best
//!     if it has `good`, return f.good
//!     return f.default
//! ```

use weft_base::Loc;
use weft_ir::{self as ir, Attributes, CodeFlags, Function, Op, Signature, Symbol, SymbolData};
use weft_pp::{Diagnostics, Warning};
use weft_target::{CpuTest, Version};

use super::code::{Code, Exit};
use super::emit::processor::test_processor;
use super::linking::ModuleBuilder;
use crate::options::Options;
use crate::tree::Body;
use crate::unit::{Global, GlobalFlags, GlobalId};

/// A version that the resolver may choose.
pub struct Candidate {
    pub symbol: Symbol,
    pub test: CpuTest,
}

/// The versions to make besides the default. All mean the same, so the default alone is always right.
pub fn wanted<'a>(global: &'a Global, body: &Body, options: &Options, diagnostics: &mut Diagnostics) -> &'a [Version] {
    let Some(details) = global.details.as_ref().filter(|details| !details.versions.is_empty()) else { return &[] };
    let obstacle = if global.flags.contains(GlobalFlags::ALWAYS_INLINE) {
        "it conflicts with 'always_inline'"
    } else if body.labels.values().any(|label| label.address_taken) {
        "a function that takes the address of a label cannot be copied"
    } else if options.lacks_dispatch || global.flags.contains(GlobalFlags::INLINE_ONLY) {
        return &[];
    } else {
        return &details.versions;
    };
    diagnostics.warn(Warning::Attributes, global.loc, format!("'target_clones' attribute ignored: {obstacle}"));
    &[]
}

/// Features decide where wide vectors are passed. A version that expects them elsewhere cannot serve the same callers.
pub fn are_called_alike(version: &Function, default: &Function) -> bool {
    let parameter_types = |func: &Function| -> Vec<ir::Type> {
        func.parameters(func.entry()).iter().map(|&parameter| func.ty(parameter)).collect()
    };
    version.signature == default.signature && parameter_types(version) == parameter_types(default)
}

impl ModuleBuilder {
    /// A symbol for one version of the function, named as GCC would.
    pub fn version_symbol(&mut self, function: GlobalId, target: &str) -> Symbol {
        let symbol = self.suffixed(function, &target.replace(['=', '-', '.'], "_"));
        self.versions.push((function, symbol));
        symbol
    }

    fn suffixed(&mut self, function: GlobalId, suffix: &str) -> Symbol {
        let own = self.globals[function].expect("a function with a body has a symbol");
        let name = format!("{}.{suffix}", self.module.symbols[own].name);
        self.module.symbols.add(SymbolData::new(name, Attributes::FUNCTION))
    }

    /// Makes the function an indirect one, which is the first candidate that the processor can run or else the default.
    pub fn define_resolver(&mut self, function: GlobalId, candidates: &[Candidate], default: &Function, loc: Loc) {
        let target = default.target;
        let resolver = self.suffixed(function, "resolver");
        self.module.symbols[resolver].linkage = ir::Linkage::Internal;
        self.module.symbols[resolver].location = loc;

        // It must run on any processor, and may run before there is a canary.
        let mut func = Function::new(target, resolver, Signature::returning(ir::Type::PTR));
        func.code_options.flags = default.code_options.flags | CodeFlags::EXACT_FEATURES;

        // No constructor has run yet, so nothing has filled the variables.
        let mut code = Code::new(&mut func, loc);
        let initializer = self.named(target.platform.cpu_queries.initializer, Attributes::FUNCTION);
        let initializer = code.address(initializer, 0);
        code.call(&Signature::returning(ir::Type::I32), initializer, &[]);

        let chosen = code.add_block();
        for candidate in candidates {
            let answer = test_processor(&mut code, self, candidate.test);
            let can_run = code.is_non_zero(answer);
            let address = code.address(candidate.symbol, 0);
            code.exit_if(can_run, Exit { block: chosen, argument: Some(address) }, None);
        }
        let address = code.address(default.symbol, 0);
        code.jump(chosen, &[address]);
        let address = code.enter_with_one(chosen, ir::Type::PTR);
        code.end_with(Op::Return, &[address]);
        code.finish();
        self.define(func, None);

        let own = self.globals[function].expect("a function with a body has a symbol");
        self.module.symbols[own].definition = ir::Definition::Indirect(resolver);
    }
}
