//! A module's way through the pipeline.

use crate::context::Session;
use crate::options::{Level, Options};
use crate::pipeline::{run_chosen_passes, run_module_stage, run_stage, stages};
use crate::report::Report;
use crate::workers::{self, Workers};
use weft_ir::{Attributes, Function, FunctionFlags, Module, Symbols};

/// Optimizes one module: first all of it together, then each function by itself.
pub struct Optimizer {
    session: Session,
}

impl Optimizer {
    /// Does the part that needs every body at once. Only functions that are to be emitted stay in the module.
    pub fn start(options: Options, module: &mut Module, workers: &dyn Workers) -> Optimizer {
        let mut session = Session::new(options, &module.symbols);
        run_module_stage(stages::ON_ENTRY, &mut session, module, workers);

        if let Some(passes) = session.options.only_passes.clone() {
            run_chosen_passes(&passes, &mut session, module, workers);
        } else if session.optimizes_anything(module) || has_forced_inlining(module) {
            run_module_stage(stages::WHOLE_MODULE, &mut session, module, workers);
        } else {
            run_module_stage(stages::UNOPTIMIZED_MODULE, &mut session, module, workers);
        }

        run_module_stage(stages::ON_EXIT, &mut session, module, workers);
        Optimizer { session }
    }

    /// Does the rest for one function, which is then ready for the back end. May run in parallel.
    pub fn finish(&self, func: &mut Function, symbols: &Symbols) {
        // Its features are final, since it is inlined nowhere any more. Ranges are tighter where every product is rounded.
        if !(func.target.processors.fuses_products)(func.features) {
            func.flags -= FunctionFlags::CONTRACT;
        }

        let stage = if self.session.options.only_passes.is_some() {
            stages::REQUIRED
        } else if func.own_level() == Some(Level::O0) {
            stages::UNOPTIMIZED
        } else {
            stages::LATE
        };
        self.session.with_context(func, symbols, |func, cx| run_stage(stage, func, cx));
    }

    /// All three steps on the calling thread, for those who want the IR.
    pub fn run(options: Options, module: &mut Module) -> Report {
        let optimizer = Optimizer::start(options, module, &workers::Serial);
        for func in &mut module.functions {
            optimizer.finish(func, &module.symbols);
        }
        optimizer.into_report()
    }

    /// The remarks are in the order of the source.
    pub fn into_report(self) -> Report {
        let mut report = self.session.into_report();
        report.remarks.sort();
        report
    }
}

fn has_forced_inlining(module: &Module) -> bool {
    module.functions.iter().any(|func| module.symbols[func.symbol].has(Attributes::ALWAYS_INLINE))
}
