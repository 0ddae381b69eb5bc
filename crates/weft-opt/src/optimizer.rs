//! A module's way through the pipeline.

use crate::context::{Context, Session};
use crate::inline::inline_module;
use crate::options::{Level, Options};
use crate::pipeline::{self, run_stage};
use crate::ranges::across_calls::find_call_ranges;
use crate::references::{
    keep_statics, note_pointers_that_return_twice, remove_inline_only, remove_unreferenced,
    remove_unreferenced_on_demand,
};
use crate::report::{MemoryReport, Report};
use crate::summary::Summaries;
use crate::supervise::compact;
use crate::switch_tables;
use crate::workers::{self, Workers};
use weft_ir::{Attributes, Footprint, Function, Module, Symbols};

/// Optimizes one module: first all of it together, then each function by itself.
pub struct Optimizer {
    session: Session,
    memory: Vec<MemoryReport>,
}

impl Optimizer {
    /// Does the part that needs every body at once. Only functions that are to be emitted stay in the module.
    ///
    /// The names in `options.only_passes` must be among [`crate::pass_names`].
    pub fn start(options: Options, module: &mut Module, workers: &dyn Workers) -> Optimizer {
        // Unoptimized code keeps its variables in memory and its frame in place anyway.
        if options.level != Level::O0 || module.functions.iter().any(|func| func.own_level() > Some(Level::O0)) {
            note_pointers_that_return_twice(module);
        }
        let mut optimizer = Optimizer { session: Session::new(options, &module.symbols), memory: Vec::new() };
        match optimizer.session.options.only_passes.clone() {
            Some(names) => names.iter().for_each(|name| optimizer.run_named(name, module, workers)),
            None => optimizer.run_early(module, workers),
        }
        remove_inline_only(module);
        module.functions.shrink_to_fit();
        optimizer.measure(1, "after inlining", module);
        optimizer
    }

    fn measure(&mut self, moment: usize, name: &'static str, module: &Module) {
        if self.session.options.footprints[moment] {
            let ((symbols, data), (summaries, sets, global_sets)) =
                (module.symbols.footprint(), self.session.summaries.footprint());
            let beside =
                [("symbols", symbols), ("initial data", data), ("summaries", summaries), ("sets of globals", sets)];
            self.memory.push(MemoryReport {
                moment: name,
                bodies: Footprint::of(&module.functions),
                beside,
                global_sets,
            });
        }
    }

    fn run_named(&mut self, name: &str, module: &mut Module, workers: &dyn Workers) {
        match pipeline::find(name) {
            Some(pass) => self.on_each(module, workers, |func, cx| _ = pass.apply(func, cx)),
            None if name == switch_tables::NAME => self.make_switch_tables(module),
            None => {
                self.on_each(module, workers, compact);
                inline_module(&mut self.session, module, workers, &|_, _| {});
                remove_unreferenced(module);
            }
        }
    }

    /// Must come before anything is learned for the summaries, which start afresh to cover the new symbols.
    fn make_switch_tables(&mut self, module: &mut Module) {
        if switch_tables::make_switch_tables(&self.session, module).is_something() {
            self.session.summaries = Summaries::declared(&module.symbols);
        }
    }

    fn run_early(&mut self, module: &mut Module, workers: &dyn Workers) {
        let mut kept = Vec::new();
        let has_work = |func: &Function| {
            module.symbols[func.symbol].has(Attributes::ALWAYS_INLINE) || func.own_level() > Some(Level::O0)
        };
        if self.session.options.level == Level::O0 {
            if !module.functions.iter().any(has_work) {
                self.drop_evidently_dead_code(module);
                return remove_unreferenced_on_demand(module);
            }
            kept = keep_statics(module);
        }
        self.on_each(module, workers, |func, cx| {
            if !cx.options.is_linked {
                run_stage(pipeline::EARLY, func, cx);
            }
            compact(func, cx);
        });
        self.make_switch_tables(module);
        self.measure(0, "before inlining", module);
        inline_module(&mut self.session, module, workers, &|func, cx| run_stage(pipeline::AFTER_INLINING, func, cx));
        self.drop_evidently_dead_code(module);
        remove_inline_only(module);
        remove_unreferenced(module);
        kept.into_iter().for_each(|symbol| module.symbols[symbol].attributes -= Attributes::USED);
        if self.session.options.enables(pipeline::RANGES.name, Level::Os) {
            find_call_ranges(&mut self.session, module, workers);
        }
    }

    /// In the functions that are not optimized, and before it is settled what the module refers to.
    fn drop_evidently_dead_code(&self, module: &mut Module) {
        let is_unoptimized = |func: &&mut Function| func.own_level().unwrap_or(self.session.options.level) == Level::O0;
        for func in module.functions.iter_mut().filter(is_unoptimized) {
            self.session.with_context(func, &module.symbols, |func, cx| {
                if pipeline::EVIDENT.apply(func, cx).is_something() {
                    compact(func, cx);
                }
            });
        }
    }

    /// Does the rest for one function, which is then ready for the back end. May run in parallel.
    pub fn finish(&self, func: &mut Function, symbols: &Symbols) {
        let stage = match func.own_level() {
            _ if self.session.options.only_passes.is_some() => pipeline::REQUIRED,
            Some(Level::O0) => pipeline::UNOPTIMIZED,
            _ => pipeline::LATE,
        };
        self.session.with_context(func, symbols, |func, cx| {
            run_stage(stage, func, cx);
            compact(func, cx);
        });
    }

    /// All three steps on the calling thread, for those who want the IR.
    pub fn run(options: Options, module: &mut Module) -> Report {
        let optimizer = Optimizer::start(options, module, &workers::Serial);
        module.functions.iter_mut().for_each(|func| optimizer.finish(func, &module.symbols));
        optimizer.into_report()
    }

    /// The remarks are in the order of the source.
    pub fn into_report(self) -> Report {
        let mut report = Report { memory: self.memory, ..self.session.into_report() };
        report.remarks.sort();
        report
    }

    fn on_each(
        &self,
        module: &mut Module,
        workers: &dyn Workers,
        work: impl Fn(&mut Function, &mut Context<'_>) + Sync,
    ) {
        let Module { functions, symbols, .. } = module;
        workers::map(workers, functions.iter_mut().collect(), |func| self.session.with_context(func, symbols, &work));
    }
}
