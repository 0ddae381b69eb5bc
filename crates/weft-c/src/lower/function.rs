//! One function, from its entry to its end.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use weft_ir::outline::Outline;
use weft_ir::{self as ir, Function, FunctionFlags, Signature};
use weft_pp::{Diagnostics, Interner, Preprocessor};
use weft_target::Passing;

use super::alias::AliasTags;
use super::code::Code;
use super::context::{Flow, Lowerer, Overflow};
use super::linking::{self, ModuleBuilder};
use super::passing::{self, Classifier};
use super::protector;
use crate::options::Options;
use crate::tree::{Body, LocalFlags};
use crate::unit::{Global, GlobalFlags, Linkage, Unit};

/// Adds the function to the module.
pub fn lower(
    unit: &Unit,
    body: &Body,
    options: &Options,
    pp: &mut Preprocessor,
    module: &mut ModuleBuilder,
    tags: &mut AliasTags,
) {
    let (global, types, names) = (&unit.globals[body.function], &unit.types, &pp.names);
    // Another declaration of its link name may have given a function that is only for inlining its real body.
    let is_superseded = global.flags.contains(GlobalFlags::INLINE_ONLY)
        && !linking::is_wrapper(global)
        && linking::link_name(global, names).is_some_and(|name| module.defines(name));
    if is_superseded || stands_for_itself(unit, body, names) {
        return;
    }
    let options = &*own_options(global, options, &mut pp.diagnostics);
    let declared = types.signature(global.ty).expect("a body belongs to a function");
    let mut classifier = Classifier::new(types, declared.convention, passing::vector_bytes(options, Some(global)));
    let result = classifier.result(declared.result);
    let signature = Signature {
        convention: declared.convention,
        results: passing::result_types(&result),
        has_result_pointer: result == Passing::ByReference,
        variadic: declared.variadic,
        ..Signature::default()
    };
    let mut func = Function::new(options.target, module.callee(unit, names, body.function), signature);
    func.origins = module.describer.begin_function(unit, body, names);
    func.code_options = options.code_options;
    if global.flags.contains(GlobalFlags::REALIGNS_STACK) {
        func.code_options.flags |= ir::CodeFlags::REALIGN_STACK;
    }
    func.optimization = options.optimization.clone();
    func.code_options.stack_protector =
        protector::with_attributes(func.code_options.stack_protector, global.flags, options);
    func.features = options.features;
    func.flags = options.function_flags;
    func.flags.set(FunctionFlags::ROUNDING_MATH, options.rounding_math);
    if global.flags & (GlobalFlags::SIMD | GlobalFlags::INLINE_ONLY) == GlobalFlags::SIMD
        && global.linkage == Linkage::External
    {
        pp.diagnostics.error(global.loc, "defining an external function with 'simd' is not supported");
    }
    let overflow = match options.trapv {
        _ if options.wrapv => Overflow::Wraps,
        true => Overflow::Traps,
        false => Overflow::Undefined,
    };
    let outline = options.wants_outline.is_some_and(|wants| wants(&pp.diagnostics)).then(|| Outline::new(func.symbol));
    let mut lowerer = Lowerer {
        unit,
        types,
        body,
        names,
        options,
        diagnostics: &mut pp.diagnostics,
        module,
        tags,
        code: Code::new(&mut func, global.loc),
        overflow,
        strict_aliasing: !options.no_strict_aliasing,
        result_type: declared.result,
        result,
        result_pointer: None,
        locals: SecondaryMap::with_capacity(body.locals.len()),
        flow: Flow::default(),
        chain: Vec::new(),
        waiting: Vec::new(),
        outline,
        unplaced_variables: Vec::new(),
    };
    lowerer.receive_parameters(classifier);
    if let Some(details) = global.details.as_ref().filter(|_| unit.asks_dynamic_sizes && options.optimize) {
        lowerer.mark_accessed_parameters(&details.accesses);
    }
    lowerer.find_guarded_labels();
    let (preamble, rest) = body[body.statements].split_at(body.preamble);
    preamble.iter().for_each(|&statement| lowerer.statement(statement));
    let prologue = lowerer.code.value_count();
    rest.iter().for_each(|&statement| lowerer.statement(statement));
    lowerer.code.location = body.end;
    lowerer.return_statement(None);
    lowerer.finish_guards();
    lowerer.finish_computed_gotos();
    let has_handlers = lowerer.add_handlers();
    lowerer.code.finish();
    if lowerer.flow.has_builtin_setjmp {
        lowerer.keep_variables_in_memory(LocalFlags::empty());
    } else if has_handlers && lowerer.code.faults_unwind() {
        lowerer.keep_variables_in_memory(LocalFlags::ADDRESS_TAKEN);
    }
    let outline = lowerer.finish_outline();
    module.describer.end_function(&mut func, global.loc, prologue);
    module.define(func, outline);
}

/// The unit's options, as `optimize` and `target` change them for this function.
fn own_options<'a>(global: &'a Global, of_unit: &'a Options, diagnostics: &mut Diagnostics) -> Cow<'a, Options> {
    let Some(details) = &global.details else { return Cow::Borrowed(of_unit) };
    let mut options = Cow::Borrowed(details.options.as_deref().unwrap_or(of_unit));
    let Some(text) = &details.target else { return options };
    match options.target.processors.read_attribute(text, options.features) {
        Ok(own) => {
            let options = options.to_mut();
            options.features = own.features;
            options.code_options.flags.set(ir::CodeFlags::EXACT_FEATURES, own.is_exact);
        }
        Err(fault) => diagnostics.error(global.loc, fault.to_string()),
    }
    options
}

/// Whether a body that is only for inlining calls the real function under another name. It would look like endless
/// recursion, and the real function does as well as it.
fn stands_for_itself(unit: &Unit, body: &Body, names: &Interner) -> bool {
    let global = &unit.globals[body.function];
    let name_of = |id| linking::link_name(&unit.globals[id], names);
    global.flags.contains(GlobalFlags::INLINE_ONLY)
        && !linking::is_wrapper(global)
        && body.references.iter().any(|&other| other != body.function && name_of(other) == name_of(body.function))
}
