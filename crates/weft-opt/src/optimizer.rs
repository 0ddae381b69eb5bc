//! A module's way through the pipeline.

use crate::context::Context;
use crate::options::Options;
use crate::pipeline;
use crate::report::Report;
use crate::summary::Summaries;
use crate::workers::{self, Workers};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use weft_base::activity;
use weft_ir::{Function, Module, Symbols};

const UNPOISONED: &str = "nothing panics while holding the report";

/// Optimizes one module: first all of it together, then each function by itself.
pub struct Optimizer {
    options: Options,
    summaries: Summaries,
    fuel: AtomicU64,
    report: Mutex<Report>,
}

impl Optimizer {
    /// Does the part that needs every body at once. Only functions that are to be emitted stay in the module.
    ///
    /// The names in `options.only_passes` must be among [`crate::pass_names`].
    pub fn start(options: Options, module: &mut Module, workers: &dyn Workers) -> Optimizer {
        let fuel = AtomicU64::new(options.fuel.unwrap_or(0));
        let optimizer =
            Optimizer { options, summaries: Summaries::declared(&module.symbols), fuel, report: Mutex::default() };
        match optimizer.options.only_passes.clone() {
            Some(names) => {
                for pass in names.iter().filter_map(|name| pipeline::find(name)) {
                    optimizer.on_each(module, workers, |func, cx| _ = pass.apply(func, cx));
                }
            }
            None => optimizer.on_each(module, workers, |func, cx| {
                pipeline::run_stage(pipeline::EARLY, func, cx);
                pipeline::run_stage(pipeline::AFTER_INLINING, func, cx);
            }),
        }
        optimizer
    }

    /// Does the rest for one function, which is then ready for the back end. May run in parallel.
    pub fn finish(&self, func: &mut Function, symbols: &Symbols) {
        self.with_context(func, symbols, |func, cx| {
            if self.options.only_passes.is_none() {
                pipeline::run_stage(pipeline::LATE, func, cx);
            }
        });
        func.compact();
    }

    /// All three steps on the calling thread, for those who want the IR.
    pub fn run(options: Options, module: &mut Module) -> Report {
        let optimizer = Optimizer::start(options, module, &workers::Serial);
        module.functions.iter_mut().for_each(|func| optimizer.finish(func, &module.symbols));
        optimizer.into_report()
    }

    /// The remarks are in the order of the source.
    pub fn into_report(self) -> Report {
        let mut report = self.report.into_inner().expect(UNPOISONED);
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
        workers::map(workers, functions.iter_mut().collect(), |func| self.with_context(func, symbols, &work));
    }

    fn with_context<T>(
        &self,
        func: &mut Function,
        symbols: &Symbols,
        work: impl FnOnce(&mut Function, &mut Context<'_>) -> T,
    ) -> T {
        activity::enter_function(&symbols[func.symbol].name);
        let mut cx = Context::new(symbols, &self.summaries, &self.options, &self.fuel);
        let result = work(func, &mut cx);
        self.report.lock().expect(UNPOISONED).absorb(cx.report);
        result
    }
}
