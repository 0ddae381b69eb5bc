//! Every version that the optimizer makes of every function.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use weft_ir::{Function, Module, Symbol, SymbolData, print_function};
use weft_opt::{Optimizer, Options, Serial, Sighting, Watch};

const UNPOISONED: &str = "a panic ends the process";

/// A function as a pass has left it.
pub struct Change {
    pub pass: &'static str,
    pub func: Function,
    /// How many times the function was changed before, in this period.
    pub round: usize,
}

/// A stretch of the pipeline in which no symbol changes.
pub struct Period {
    pub start: Module,
    /// In the order that they were made.
    pub changes: Vec<Change>,
}

struct Recorder {
    /// The latest text of each function, and how often it has changed.
    latest: FxHashMap<Symbol, (String, usize)>,
    period: Period,
}

impl Recorder {
    fn new(module: &Module) -> Recorder {
        let texts = module.functions.iter().map(|func| (func.symbol, (print_function(func, &module.symbols), 0)));
        Recorder { latest: texts.collect(), period: Period { start: module.clone(), changes: Vec::new() } }
    }

    fn see(&mut self, sighting: &Sighting<'_>) {
        // The tables and the functions that passes add do no harm before their time.
        let symbols = &mut self.period.start.symbols;
        let added: Vec<SymbolData> = sighting.symbols.iter().skip(symbols.count()).map(|it| it.1.clone()).collect();
        for data in added {
            symbols.add(data);
        }
        if !self.latest.contains_key(&sighting.func.symbol) {
            self.period.start.functions.push(sighting.func.clone());
        }

        let text = print_function(sighting.func, sighting.symbols);
        let (latest, count) = self.latest.entry(sighting.func.symbol).or_default();
        if *latest != text && !sighting.only_renumbers() {
            self.period.changes.push(Change { pass: sighting.pass, func: sighting.func.clone(), round: *count });
            *count += 1;
        }
        *latest = text;
    }
}

/// The early passes with inlining, and then, once unused definitions are gone, the late passes.
pub fn record(options: &Options, module: &Module) -> [Period; 2] {
    let recorder = Arc::new(Mutex::new(Recorder::new(module)));
    let shared = Arc::clone(&recorder);
    let see = move |sighting: &Sighting<'_>| shared.lock().expect(UNPOISONED).see(sighting);
    let options = Options { watch: Some(Watch { function: None, see: Arc::new(see) }), ..options.clone() };
    let next_period =
        |module: &Module| std::mem::replace(&mut *recorder.lock().expect(UNPOISONED), Recorder::new(module)).period;

    let mut module = module.clone();
    let optimizer = Optimizer::start(options, &mut module, &Serial);
    let early = next_period(&module);
    for func in module.functions.iter_mut() {
        optimizer.finish(func, &module.symbols);
    }
    [early, next_period(&module)]
}
