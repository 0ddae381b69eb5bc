//! From a module to IR text, assembly or an object.
//!
//! After the part of the optimizer that needs every body, each function goes by itself through the remaining passes
//! and the back end, and its IR is freed. The largest go first, so that no thread is left alone with one at the end.
//! The results are put back in the order of the source.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Mutex;

use weft_base::{Loc, activity};
use weft_ir::{CodeFlags, Complaint, Function, Module, Op, Symbol, Symbols};
use weft_mach::{Finished, ObjectOptions, write_assembly, write_object};
use weft_opt::{Level, Optimizer, Workers};
use weft_pp::{Diagnostics, SourceMap, Warning};
use weft_x64::{Backend, MACHINE};

use crate::auxiliary;
use crate::command::{Settings, Stage};
use crate::debugging::{self, Lines, PRODUCER, debug_options};
use crate::failure::{Failure, Outcome};
use crate::reports::{self, Stopwatch};
use crate::stack_usage::StackUsage;
use crate::stored;
use crate::system::files::Contents;
use crate::system::malloc;
use crate::system::toolchain::{self, Assembly};
use crate::system::workers::Threads;

/// What the front end made of one source.
pub struct Unit<'a> {
    pub module: Module,
    /// As the command line has it.
    pub source: &'a Path,
    /// As the output is to state it.
    pub name: &'a [u8],
    pub sources: &'a SourceMap,
    pub diagnostics: &'a mut Diagnostics,
    pub stopwatch: Stopwatch,
}

const UNPOISONED: &str = "a panic ends the process";

/// Why a function was refused.
type Refusal = (Loc, String);

pub fn generate(settings: &Settings, unit: Unit<'_>, stage: Stage, threads: &Threads) -> Outcome<Contents> {
    let Unit { mut module, source, name, sources, diagnostics, mut stopwatch } = unit;
    let team = threads.team(work_to_share(settings, &module));
    prepare_heap(&module);
    let statics = if settings.lto { stored::statics(&module) } else { Vec::new() };
    let optimizer = Optimizer::start(settings.optimizer.clone(), &mut module, &team);
    stored::rename_removed(&mut module, &statics);
    prepare_heap(&module);
    stopwatch.lap("early passes and inlining");
    // Inlining can make much work of a small unit.
    let team = threads.team(work_to_share(settings, &module));

    let lines = Lines { sources, declarations: &module.declarations };
    let mut options =
        ObjectOptions { debug: debug_options(settings, source, name, lines), ..object_options(settings, name) };
    options.unwind_tables = module.functions.iter().any(|it| !it.code_options.has(CodeFlags::NO_UNWIND_TABLES));
    if let Some(ir) = (settings.lto && stage > Stage::Ir).then(|| stored::store(settings, &module)).flatten() {
        options.attachments.push((stored::SECTION, ir));
        options
            .attachments
            .extend(options.debug.iter().map(|debug| (debugging::SECTION, debugging::store(&module, debug, lines))));
    }
    let with_variables = options.debug.as_ref().is_some_and(|debug| debug.with_variables);
    let as_text = stage == Stage::Assembly || wants_assembler(settings) || weft_x64::needs_assembler(&module);
    let stages = Stages {
        settings,
        source,
        sources,
        with_variables,
        optimizer: &optimizer,
        workers: &team,
        stopwatch: &stopwatch,
    };
    let contents = if stage == Stage::Ir {
        let functions = std::mem::take(&mut module.functions);
        // The text cannot hold a complaint, so it is made now. An optimizer that is cut short leaves dead calls behind.
        let is_cut_short = settings.optimizer.only_passes.is_some() || settings.optimizer.fuel.is_some();
        let noted = Mutex::new(Vec::new());
        module.functions = in_parallel(&team, functions, |mut function| {
            optimizer.finish(&mut function, &module.symbols);
            if !is_cut_short {
                complain(&function, &module.symbols, sources, &module.complaints, &noted);
            }
            function
        });
        report_complaints(noted, &module.complaints, diagnostics);
        Ok(weft_ir::print_module(&module).into_bytes().into())
    } else if as_text {
        let print = |symbol, code: &Finished, symbols: &Symbols| {
            weft_x64::print(symbol, code, symbols, &options).map_err(|error| (error.location, error.message))
        };
        let printed = stages.compile(&mut module, diagnostics, print);
        printed.map(|printed| Contents::new(move |out| write_assembly(&module, &printed, &MACHINE, &options, out)))
    } else {
        let encoded = stages.compile(&mut module, diagnostics, |symbol, code, _| Ok(weft_x64::encode(symbol, code)));
        encoded.map(|encoded| Contents::new(move |out| write_object(&module, encoded, &MACHINE, &options, out)))
    };
    activity::enter_function("");
    activity::enter_pass("output");
    stopwatch.lap("late passes and back end");
    reports::show(settings, &optimizer.into_report(), &stopwatch, sources);
    if as_text && stage >= Stage::Object {
        let text = contents?.into_bytes()?;
        if settings.saves_temporaries {
            auxiliary::write(settings, source, "s", text.clone())?;
        }
        return toolchain::assemble(settings, Assembly::Generated(&text)).map(Into::into);
    }
    contents
}

/// Whether a flag asks for something that only a listing, or `as`, can give.
fn wants_assembler(settings: &Settings) -> bool {
    settings.saves_temporaries
        || settings.debug.compression == Some("zlib-gnu")
        || settings.assembler_arguments.iter().any(|argument| argument != "--noexecstack")
}

/// In instructions to be optimized.
fn work_to_share(settings: &Settings, module: &Module) -> usize {
    /// An instruction costs this many times less without optimization.
    const UNOPTIMIZED_SAVING: usize = 8;
    let size: usize = module.functions.iter().map(Function::value_count).sum();
    match settings.optimizer.level {
        // Fuel is spent in order, which takes a single thread.
        _ if settings.optimizer.fuel.is_some() => 0,
        Level::O0 => size / UNOPTIMIZED_SAVING,
        _ => size,
    }
}

fn prepare_heap(module: &Module) {
    if module.functions.iter().any(|function| function.is_large()) {
        malloc::prepare_for_large_function();
    }
}

pub fn object_options(settings: &Settings, name: &[u8]) -> ObjectOptions {
    let is_cf_protected = settings.c.code_options.has(CodeFlags::CF_PROTECTION);
    ObjectOptions {
        source_name: String::from_utf8_lossy(name.rsplit(|&byte| byte == b'/').next().unwrap_or(name)).into_owned(),
        producer: if settings.no_ident { String::new() } else { PRODUCER.into() },
        command_line: settings.records_flags.then(|| debugging::producer_with_flags(settings)),
        groups_by_heat: !settings.keeps_function_order,
        function_sections: settings.function_sections,
        data_sections: settings.data_sections,
        cf_protection: if is_cf_protected { !settings.unprotected_transfers } else { 0 },
        debug: None,
        function_align: if settings.optimizer.level >= Level::O2 && !settings.packs_functions { 16 } else { 1 },
        unwind_tables: !settings.c.code_options.has(CodeFlags::NO_UNWIND_TABLES),
        attachments: Vec::new(),
        syntax: if settings.intel_syntax { Some(&weft_x64::INTEL_SYNTAX) } else { None },
    }
}

struct Stages<'a> {
    settings: &'a Settings,
    source: &'a Path,
    sources: &'a SourceMap,
    /// Whether a debugger is told of them.
    with_variables: bool,
    optimizer: &'a Optimizer,
    workers: &'a dyn Workers,
    stopwatch: &'a Stopwatch,
}

impl Stages<'_> {
    /// Takes the module's functions through the late passes, the back end and `emit`.
    fn compile<T: Send>(
        &self,
        module: &mut Module,
        diagnostics: &mut Diagnostics,
        emit: impl Fn(Symbol, &Finished, &Symbols) -> Result<T, Refusal> + Sync,
    ) -> Outcome<Vec<T>> {
        let backend = Backend::new(module, self.settings.backend);
        let optimizer = self.optimizer;
        let stopwatch = self.stopwatch;
        let symbols = &module.symbols;
        let complaints = Mutex::new(Vec::new());
        let lines = Lines { sources: self.sources, declarations: &module.declarations };
        let with_variables = self.with_variables;
        let stack_usage = StackUsage::default();
        let measures_frames = StackUsage::is_wanted(self.settings, diagnostics);
        let mut results = in_parallel(self.workers, std::mem::take(&mut module.functions), |mut function| {
            optimizer.finish(&mut function, symbols);
            let symbol = function.symbol;
            complain(&function, symbols, lines.sources, &module.complaints, &complaints);
            let is_dynamic = measures_frames && function.all_instructions().any(|it| function.op(it) == Op::Alloca);
            let code = stopwatch.add("selection and allocation", || backend.compile(function, symbols));
            let mut code = code.map_err(|refusal| (refusal.location, refusal.message))?;
            if measures_frames {
                stack_usage.record(symbol, &code, is_dynamic);
            }
            if code.trace.is_some() {
                activity::enter_pass("describe");
                let declarations = lines.declarations;
                let line_of = |location| lines.of(location);
                stopwatch.add("describe", || weft_mach::describe(&mut code, declarations, with_variables, &line_of));
            }
            activity::enter_pass("encoding");
            stopwatch.add("encoding", || emit(symbol, &code, symbols))
        });
        results.extend(backend.own_functions().map(|(symbol, code)| emit(symbol, &code, symbols)));
        if measures_frames {
            stack_usage.report(self.settings, self.source, symbols, self.sources, diagnostics)?;
        }
        report_complaints(complaints, &module.complaints, diagnostics);
        let count = results.len();
        let emitted =
            results.into_iter().filter_map(|result| result.map_err(|(loc, why)| diagnostics.error(loc, why)).ok());
        Some(emitted.collect::<Vec<T>>()).filter(|emitted| emitted.len() == count).ok_or(Failure::Reported)
    }
}

/// Says what [`complain`] has noted, in the order of the source.
fn report_complaints(noted: Mutex<Vec<(Loc, usize)>>, complaints: &[Complaint], diagnostics: &mut Diagnostics) {
    let mut noted = noted.into_inner().expect(UNPOISONED);
    noted.sort_unstable();
    noted.dedup();
    for (loc, index) in noted {
        match &complaints[index] {
            Complaint { is_error: true, message, .. } => diagnostics.error(loc, message),
            Complaint { message, .. } => diagnostics.warn(Warning::AttributeWarning, loc, message),
        }
    }
}

/// Notes the place of each call that draws a complaint, and which one.
fn complain(
    function: &Function,
    symbols: &Symbols,
    sources: &SourceMap,
    complaints: &[Complaint],
    found: &Mutex<Vec<(Loc, usize)>>,
) {
    if complaints.is_empty() {
        return;
    }
    for call in function.all_instructions().filter(|&value| function.op(value) == Op::Call) {
        if let Ok(index) = complaints.binary_search_by_key(&function.callee(call), |it| Some(it.function)) {
            let mut loc = function.in_source(function.location(call));
            // A warning would not be shown in a header's wrapper, and concerns the function that has inlined it.
            if !complaints[index].is_error && sources.is_system(loc) {
                loc = symbols[function.symbol].location;
            }
            found.lock().expect(UNPOISONED).push((loc, index));
        }
    }
}

/// Applies `task` to each function, and gives the results in the functions' order.
fn in_parallel<T: Send>(
    workers: &dyn Workers,
    functions: Vec<Function>,
    task: impl Fn(Function) -> T + Sync,
) -> Vec<T> {
    let count = functions.len();
    let mut queue: Vec<(usize, Function)> = functions.into_iter().enumerate().collect();
    queue.sort_by_cached_key(|(index, function)| (function.value_count(), Reverse(*index)));
    let queue = Mutex::new(queue);
    let results = Mutex::new(Vec::from_iter(std::iter::repeat_with(|| None).take(count)));
    workers.for_each(count, &|_| {
        let (index, function) = queue.lock().expect(UNPOISONED).pop().expect("there is a function for each task");
        let result = task(function);
        results.lock().expect(UNPOISONED)[index] = Some(result);
    });
    results.into_inner().expect(UNPOISONED).into_iter().flatten().collect()
}
