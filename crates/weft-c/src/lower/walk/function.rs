//! One function, from its entry to its end.

use weft_ir::outline::Outline;
use weft_ir::{CodeFlags, Function, FunctionFlags, Level, PassSwitch, Sanitization, Signature, Symbol};
use weft_pp::{Diagnostics, Interner, Preprocessor};
use weft_target::{Passing, Version};

use super::lowerer::Lowerer;
use super::object_size::mark_accessed_parameters;
use super::outline::Recorder;
use super::results::Results;
use crate::lower::alias::AliasTags;
use crate::lower::code::Code;
use crate::lower::emit::call::warn_of_shortfall;
use crate::lower::emit::emitter::Emitter;
use crate::lower::emit::parameters;
use crate::lower::function_hooks;
use crate::lower::fuzzing_hooks;
use crate::lower::linking::{self, ModuleBuilder};
use crate::lower::passing::{self, Classifier, Naming};
use crate::lower::protector;
use crate::lower::source::Source;
use crate::lower::versions::{self, Candidate};
use crate::options::Options;
use crate::tree::{Body, LocalFlags, Routine};
use crate::unit::{Global, GlobalFlags, Linkage, Unit};

/// Adds the function to the module, and those that are outlined from it.
pub fn lower(
    unit: &Unit,
    body: &Body,
    options: &Options,
    pp: &mut Preprocessor,
    module: &mut ModuleBuilder,
    tags: &mut AliasTags,
) {
    if is_needless(unit, body, &pp.names, module) {
        return;
    }

    lower_routine(unit, body, &body.own_routine(), options, pp, module, tags);
    for outlined in body.outlined.keys() {
        lower_routine(unit, body, &body.outlined_routine(outlined), options, pp, module, tags);
    }
}

fn lower_routine(
    unit: &Unit,
    body: &Body,
    routine: &Routine<'_>,
    options: &Options,
    pp: &mut Preprocessor,
    module: &mut ModuleBuilder,
    tags: &mut AliasTags,
) {
    let global = &unit.globals[routine.function];
    let names = &pp.names;
    let symbol = module.callee(unit, names, routine.function);
    let versions = versions::wanted(global, body, options, &mut pp.diagnostics);
    let unit_options = options;
    let mut options = global.options(unit_options);
    if options.function_hooks.is_on && function_hooks::is_exempt(global, &options.function_hooks, names, &pp.sources) {
        options.to_mut().function_hooks.is_on = false;
    }
    if global.flags.contains(GlobalFlags::NAKED) {
        options.to_mut().sanitization = Sanitization::default();
    }
    let options = &*options;
    let source = Source { unit, types: &unit.types, body, routine, names, sources: &pp.sources, options, unit_options };

    if versions.is_empty() {
        let (func, outline) = lower_as(symbol, source, &mut pp.diagnostics, module, tags);
        module.define(func, outline);
    } else {
        lower_versions(versions, source, &mut pp.diagnostics, module, tags);
    }
}

/// Lowers the body once for each version and once for the default, and has the function's symbol choose between them.
fn lower_versions(
    versions: &[Version],
    source: Source<'_>,
    diagnostics: &mut Diagnostics,
    module: &mut ModuleBuilder,
    tags: &mut AliasTags,
) {
    let id = source.routine.function;
    let symbol = module.version_symbol(id, "default");
    let (default, outline) = lower_as(symbol, source, diagnostics, module, tags);

    let mut candidates = Vec::new();
    for version in versions {
        // Each version would repeat the errors of the first.
        if diagnostics.error_count() > 0 {
            return;
        }
        let mut options = source.options.with_target(&version.target).expect("the parser has checked it");
        options.wants_outline = None;
        let symbol = module.version_symbol(id, &version.target);
        let (func, _) = lower_as(symbol, Source { options: &options, ..source }, diagnostics, module, tags);
        if versions::are_called_alike(&func, &default) {
            candidates.push(Candidate { symbol, test: version.test });
            module.define(func, None);
        }
    }

    module.define_resolver(id, &candidates, &default, source.unit.globals[id].loc);
    module.define(default, outline);
}

/// The body as the function with this symbol.
fn lower_as(
    symbol: Symbol,
    source: Source<'_>,
    diagnostics: &mut Diagnostics,
    module: &mut ModuleBuilder,
    tags: &mut AliasTags,
) -> (Function, Option<Outline>) {
    let Source { unit, body, routine, options, .. } = source;
    let global = &unit.globals[routine.function];
    let declared = unit.types.signature(global.ty).expect("a body belongs to a function");
    let mut classifier = Classifier::new(&unit.types, declared.convention, passing::vector_bytes(options));
    let result = classifier.result(declared.result);
    let signature = Signature {
        convention: declared.convention,
        results: passing::result_types(&result),
        has_result_pointer: result == Passing::ByReference,
        has_static_chain: body.chained(routine.function).is_some(),
        variadic: declared.variadic,
        ..Signature::default()
    };
    let mut func = Function::new(options.target, symbol, signature);
    func.origins = module.describer.begin_function(unit, body, routine, source.names);
    apply_options(&mut func, global.flags, options);
    if let Some(choice) = global.details.as_ref().and_then(|details| details.zeroed_registers) {
        func.code_options.flags.choose_zeroing(choice);
    }
    if let Some(area) = global.details.as_ref().and_then(|details| details.patch_area) {
        func.code_options.patch_area = area;
    }

    let is_outline_wanted = options.wants_outline.is_some_and(|wants| body.is_suspect || wants(diagnostics));
    let outline = Recorder::new(source, func.symbol, is_outline_wanted);
    let mut emit = Emitter::new(source, Code::new(&mut func, global.loc), module, diagnostics);
    let results = Results::new(&mut emit, declared.result, result);
    let mut lowerer = Lowerer::new(emit, tags, results, outline);

    lowerer.prologue(global, classifier);
    let prologue_length = lowerer.emit.code.value_count();
    if options.function_hooks.is_on {
        function_hooks::enter(&mut lowerer.emit);
    }
    let body_start = lowerer.emit.code.value_count();
    lowerer.rest_of_body();
    if options.function_hooks.is_on {
        function_hooks::leave(&mut lowerer.emit, body_start);
    }

    let outline = lowerer.outline.finish(&lowerer.emit, &lowerer.labels);
    let inner_latches = std::mem::take(&mut lowerer.emit.code.inner_latches);
    let landmarks = lowerer.landmarks.finish(&func, &inner_latches, global.loc, routine.end);
    module.add_landmarks(global, landmarks);
    if !options.fuzzing_hooks.is_empty() && !global.flags.contains(GlobalFlags::NO_FUZZING_HOOKS) {
        fuzzing_hooks::add(&mut func, options.fuzzing_hooks, module);
    }
    module.describer.end_function(&mut func, global.loc, prologue_length);
    (func, outline)
}

/// Whether a body is only for inlining, and the real function does as well as it.
fn is_needless(unit: &Unit, body: &Body, names: &Interner, module: &ModuleBuilder) -> bool {
    let global = &unit.globals[body.function];
    if !global.flags.contains(GlobalFlags::INLINE_ONLY) || linking::is_wrapper(global) {
        return false;
    }

    // Another declaration of its link name may have given the real body.
    let name = linking::link_name(global, names);
    if name.is_some_and(|name| module.defines(name)) {
        return true;
    }

    // A call of the real function under another name would look like endless recursion.
    body.references
        .iter()
        .any(|&other| other != body.function && linking::link_name(&unit.globals[other], names) == name)
}

fn apply_options(func: &mut Function, attributes: GlobalFlags, options: &Options) {
    func.optimization = options.optimization.clone();
    if attributes.contains(GlobalFlags::NOCLONE) {
        let switch = PassSwitch { pass: "specialize".to_owned(), is_on: false };
        func.optimization.get_or_insert_default().switches.push(switch);
    }
    func.features = options.features;
    func.flags = options.function_flags;
    func.flags.set(FunctionFlags::ROUNDING_MATH, options.rounding_math);

    func.sanitization = options.sanitization;
    func.code_options = options.code_options;
    func.code_options.stack_protector = protector::with_attributes(attributes, options);
    if options.ignores_scopes && func.checks_addresses() {
        func.code_options.flags |= CodeFlags::NO_SLOT_REUSE;
    }
    if attributes.contains(GlobalFlags::NO_HOOKS) {
        func.code_options.flags -= CodeFlags::CALLS_PROFILER;
    }
    if attributes.contains(GlobalFlags::NAKED) {
        func.code_options.flags |= CodeFlags::NAKED;
        // Unoptimized code would keep the parameters in a frame.
        func.optimization.get_or_insert_default().level = Some(Level::O1);
    }
    if attributes.contains(GlobalFlags::REALIGNS_STACK) {
        func.code_options.flags |= CodeFlags::REALIGN_STACK;
    }
}

impl Lowerer<'_> {
    /// All that gives the parameters their values. The classifier has been asked about the result.
    fn prologue(&mut self, global: &Global, mut classifier: Classifier<'_>) {
        let body = self.body;
        let routine = self.source.routine;
        if let Some(nested) = body.chained(routine.function) {
            self.receive_static_chain(nested);
        }
        for (position, &parameter) in routine.parameters.iter().enumerate() {
            let passing = classifier.argument(body[parameter].ty, Naming::Named);
            if self.marks.is_active() && body[parameter].flags.contains(LocalFlags::ADDRESS_TAKEN) {
                self.marks.begin(&mut self.emit, parameter);
            }
            parameters::receive(&mut self.emit, parameter, passing, classifier.convention());
            self.outline.parameter(&self.emit.code, parameter, position);
        }
        // Only another unit, or a call that came before the body, could have other features in mind.
        let is_exported = global.linkage == Linkage::External && !global.flags.contains(GlobalFlags::INLINE_ONLY);
        for shortfall in classifier.shortfalls {
            let presumed = global.name.and_then(|name| self.emit.module.presumed_vector_bytes.get(&name));
            if is_exported || presumed.is_some_and(|&bytes| shortfall.bytes <= bytes) {
                warn_of_shortfall(&mut self.emit, shortfall);
            }
        }

        if let Some(details) = &global.details
            && self.source.unit.asks_dynamic_sizes
            && self.source.options.optimize
        {
            mark_accessed_parameters(&mut self.emit, &details.accesses);
        }
        if let Some(outlined) = routine.outlined.filter(|_| !routine.captures.is_empty()) {
            self.receive_captures(outlined);
        }
        if !body.nested.is_empty() {
            self.prepare_nested_functions();
        }
        self.marks.begin_declared(&mut self.emit, routine.statements);
        for &statement in &routine.statements[..routine.preamble] {
            self.statement(statement);
        }
    }

    fn rest_of_body(&mut self) {
        let body = self.body;
        let routine = self.source.routine;
        for &statement in &routine.statements[routine.preamble..] {
            self.statement(statement);
        }
        self.emit.code.location = routine.end;
        self.landmarks.closing_brace(&self.emit.code, self.source);
        self.return_statement(None);

        self.end_guards(0);
        self.ladder.finish_return(&mut self.emit.code);
        self.marks.finish(&mut self.emit.code);
        self.labels.finish(&mut self.emit);
        let has_handlers = self.add_handlers();

        let Emitter { code, locals, .. } = &mut self.emit;
        code.finish();
        if self.has_set_jump {
            locals.keep_in_memory(body, code, LocalFlags::empty());
        } else if has_handlers && code.faults_unwind() {
            locals.keep_in_memory(body, code, LocalFlags::ADDRESS_TAKEN);
        }
    }
}
