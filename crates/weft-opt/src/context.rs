//! What a pass is given besides the function, and how it accounts for what it does.

use crate::analyses::Analyses;
use crate::copier::growth::{Allowance, Rate};
use crate::instrument::prepared::Prepared;
use crate::library_calls::LibraryFunctions;
use crate::options::{Level, Options};
use crate::report::{MemoryReport, Remark, Report};
use crate::settled::Settled;
use crate::summary::Summaries;
use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use weft_base::{Loc, activity};
use weft_ir::{Attributes, Block, Dominators, Edge, Function, Module, Op, Revision, Symbol, Symbols, Type};
use weft_range::{Inputs, Ranges};

const UNPOISONED: &str = "nothing panics while holding the report";

/// The C library's functions for angles of one type.
#[derive(Clone, Copy)]
pub struct Trigonometry {
    pub ty: Type,
    pub sine: Symbol,
    pub cosine: Symbol,
    pub both: Symbol,
}

/// What all the functions of a module share while they are optimized.
pub struct Session {
    pub options: Options,
    pub summaries: Summaries,
    /// The static definitions that are marked as used only until the unused ones have gone.
    pub pinned: Vec<Symbol>,
    /// For each type whose sine and cosine the module both uses.
    pub trigonometry: Vec<Trigonometry>,
    pub library: LibraryFunctions,
    pub sanitizers: Prepared,
    /// By symbol, in a measured module: the entries to a function that no direct call explains.
    pub outside_calls: Vec<f32>,
    fuel: AtomicU64,
    report: Mutex<Report>,
}

impl Session {
    pub fn new(options: Options, symbols: &Symbols) -> Session {
        let fuel = AtomicU64::new(options.fuel.unwrap_or(0));
        Session {
            options,
            summaries: Summaries::declared(symbols),
            pinned: Vec::new(),
            trigonometry: Vec::new(),
            library: LibraryFunctions::of(symbols),
            sanitizers: Prepared::default(),
            outside_calls: Vec::new(),
            fuel,
            report: Mutex::default(),
        }
    }

    /// What is reported to it is lost; see [`Self::with_context`].
    pub fn context<'a>(&'a self, symbols: &'a Symbols) -> Context<'a> {
        let Session { options, summaries, fuel, .. } = self;
        Context {
            symbols,
            summaries,
            trigonometry: &self.trigonometry,
            library: &self.library,
            sanitizers: &self.sanitizers,
            options,
            module_level: options.level,
            pass: "",
            report: Report::default(),
            allowance: Allowance::default(),
            analyses: Analyses::new(symbols, summaries),
            baseline: Cell::default(),
            settled: Settled::default(),
            fuel,
        }
    }

    pub fn with_context<T>(
        &self,
        func: &mut Function,
        symbols: &Symbols,
        work: impl FnOnce(&mut Function, &mut Context<'_>) -> T,
    ) -> T {
        let options = self.options.for_function(func);
        self.with_options(func.symbol, &options, symbols, |cx| work(func, cx))
    }

    /// The same for work that only reads the function.
    pub fn examine<T>(&self, func: &Function, symbols: &Symbols, work: impl FnOnce(&mut Context<'_>) -> T) -> T {
        self.with_options(func.symbol, &self.options.for_function(func), symbols, work)
    }

    fn with_options<T>(
        &self,
        function: Symbol,
        options: &Options,
        symbols: &Symbols,
        work: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        activity::enter_function(&symbols[function].name);
        let mut cx = self.context(symbols);
        cx.options = options;
        let result = work(&mut cx);
        self.report.lock().expect(UNPOISONED).absorb(cx.report);
        result
    }

    /// Whether any function of the module is above `-O0`.
    pub fn optimizes_anything(&self, module: &Module) -> bool {
        self.options.level > Level::O0 || module.functions.iter().any(|func| func.own_level() > Some(Level::O0))
    }

    pub fn report_memory(&self, memory: MemoryReport) {
        self.report.lock().expect(UNPOISONED).memory.push(memory);
    }

    pub fn into_report(self) -> Report {
        self.report.into_inner().expect(UNPOISONED)
    }
}

/// Lasts for one function's way through one stage of the pipeline.
pub struct Context<'a> {
    pub symbols: &'a Symbols,
    pub summaries: &'a Summaries,
    pub trigonometry: &'a [Trigonometry],
    pub library: &'a LibraryFunctions,
    pub sanitizers: &'a Prepared,
    /// Those of the function at hand.
    pub options: &'a Options,
    /// The level of the functions that ask for none.
    pub module_level: Level,
    /// The name of the pass that is running.
    pub pass: &'static str,
    pub report: Report,
    pub allowance: Allowance,
    pub analyses: Analyses<'a>,
    /// The revision from which on the running pass answers for the function's edits.
    pub baseline: Cell<Revision>,
    pub settled: Settled,
    fuel: &'a AtomicU64,
}

impl<'a> Context<'a> {
    /// Asks leave for one transformation, and counts it under `kind`. False once `--fuel` has run out.
    #[inline]
    #[must_use]
    pub fn spend(&mut self, kind: &'static str) -> bool {
        let take_one = |left: u64| left.checked_sub(1);
        if self.options.fuel.is_some()
            && self.fuel.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_one).is_err()
        {
            return false;
        }
        self.count(kind, 1);
        true
    }

    /// Adds to a figure of `--stats` without using fuel.
    #[inline]
    pub fn count(&mut self, kind: &'static str, amount: u64) {
        if self.options.measure {
            *self.report.counts.entry((self.pass, kind)).or_default() += amount;
        }
    }

    /// For `-fopt-info`.
    pub fn remark(&mut self, location: Loc, text: impl FnOnce() -> String) {
        if self.options.remarks {
            self.report.remarks.push(Remark { location, pass: self.pass, missed: false, text: text() });
        }
    }

    /// For `-fopt-info-missed`.
    pub fn remark_missed(&mut self, location: Loc, text: impl FnOnce() -> String) {
        if self.options.missed_remarks {
            self.report.remarks.push(Remark { location, pass: self.pass, missed: true, text: text() });
        }
    }

    /// Says that the pass's edits so far left nothing to clean up, and so are no part of its answer: it has only put the
    /// function into the form that it needs, as by adding preheaders, or has taken an attempt back.
    pub fn disregard_edits(&self, func: &Function) {
        self.baseline.set(func.revision());
    }

    /// A range engine that also knows what was found across calls.
    pub fn ranges<'f>(&self, func: &'f Function, dominators: &'f Dominators) -> Ranges<'f>
    where
        'a: 'f,
    {
        Ranges::with(&self.range_inputs(func, dominators))
    }

    /// For a path solver, which builds an engine only if it needs one.
    pub fn range_inputs<'f>(&self, func: &'f Function, dominators: &'f Dominators) -> Inputs<'f>
    where
        'a: 'f,
    {
        let index = self.analyses.range_index(func);
        Inputs { func, symbols: self.symbols, dominators, calls: Some(self.summaries), index }
    }

    /// Whether this function should be small rather than fast.
    pub fn favours_size(&self, func: &Function) -> bool {
        self.options.level == Level::Os || self.is_cold(func)
    }

    fn is_cold(&self, func: &Function) -> bool {
        match func.profile() {
            Some(profile) => !profile.has_run(),
            None => self.symbols[func.symbol].has(Attributes::COLD),
        }
    }

    /// The block's count in multiples of the hot count. None unless the function was measured.
    pub fn heat(&self, func: &Function, block: Block) -> Option<f32> {
        Some(func.profile()?.heat(self.analyses.frequencies(func).of(block)))
    }

    /// Whether the function was measured, and the block was found not to be hot.
    pub fn is_lukewarm(&self, func: &Function, block: Block) -> bool {
        self.heat(func, block).is_some_and(|heat| heat < 1.0)
    }

    /// How often the header of a loop ran in training, on average, each time that this edge entered the loop.
    pub fn measured_trip_count(&self, func: &Function, entry: Edge) -> Option<f32> {
        let profile = func.profile()?;
        let frequencies = self.analyses.frequencies(func);
        let iterations = frequencies.of(func.target(entry));
        let entries = frequencies.of(func.source(entry)) * func.probability(entry);
        if profile.reaches(iterations) && entries > 0.0 { Some(iterations / entries) } else { None }
    }

    /// What time saved in this function is worth in space.
    pub fn rate(&self, func: &Function) -> Rate {
        if self.favours_size(func) { Rate::ForSize } else { Rate::for_speed(func.profile()) }
    }

    /// Whether the function calls `setjmp` or its kin, so that control may arrive by no edge. Costs one walk.
    pub fn calls_returns_twice(&self, func: &Function) -> bool {
        let mut calls = func.instructions_where(|op| matches!(op, Op::Call | Op::SetJump));
        calls.any(|call| self.symbols.returns_twice(func, call))
    }
}
