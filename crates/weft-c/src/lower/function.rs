//! One function: its entry, its parameters and its returns.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use weft_ir::outline::Outline;
use weft_ir::{self as ir, ByValue, Function, FunctionFlags, Signature, Value};
use weft_pp::{Diagnostics, Interner, Preprocessor};

use super::abi::{self, Passing, Registers};
use super::alias::AliasTags;
use super::code::Code;
use super::context::{Flow, Lowerer, Overflow};
use super::linking::{self, ModuleBuilder};
use super::microsoft;
use super::protector;
use super::value::{Place, Rvalue, Shape};
use crate::options::Options;
use crate::tree::{Body, ExprId};
use crate::types::{LocalId, Qualifiers, Type, TypeKind};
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
    let result = if declared.microsoft { microsoft::passing } else { Passing::of_result }(types, declared.result);
    let signature = Signature { results: result.result_types(), variadic: declared.variadic, ..Signature::default() };
    let mut func = Function::new(options.target, module.callee(unit, names, body.function), signature);
    func.origins = module.describer.begin_function(unit, body, names);
    func.code_options = options.code_options;
    if global.flags.contains(GlobalFlags::FORCE_ALIGN_ARG_POINTER) {
        func.code_options.flags |= ir::CodeFlags::REALIGN_STACK;
    }
    func.optimization = options.optimization.clone();
    func.code_options.stack_protector =
        protector::with_attributes(func.code_options.stack_protector, global.flags, options);
    func.features = options.features;
    func.flags = options.function_flags;
    func.flags.set(FunctionFlags::ROUNDING_MATH, options.rounding_math);
    func.flags.set(FunctionFlags::PRESERVES_MORE, declared.microsoft);
    if declared.microsoft && declared.variadic {
        pp.diagnostics.error(global.loc, "defining a variadic function with 'ms_abi' is not supported");
    }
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
    if declared.microsoft {
        lowerer.receive_microsoft(declared.result)
    } else {
        let parameters = body.parameters.iter().map(|&local| body[local].ty);
        lowerer.check_wide_vectors(Some(body.function), parameters.chain([declared.result]));
        lowerer.receive_parameters()
    }
    if let Some(details) = global.details.as_ref().filter(|_| unit.asks_dynamic_sizes && options.optimize) {
        lowerer.mark_accessed_parameters(&details.accesses);
    }
    lowerer.find_guarded_labels();
    lowerer.prepare_for_unwinding();
    let (preamble, rest) = body[body.statements].split_at(body.preamble);
    preamble.iter().for_each(|&statement| lowerer.statement(statement));
    let prologue = lowerer.code.value_count();
    rest.iter().for_each(|&statement| lowerer.statement(statement));
    lowerer.code.location = body.end;
    lowerer.return_statement(None);
    lowerer.finish_guards();
    lowerer.finish_computed_gotos();
    lowerer.code.finish();
    if lowerer.flow.has_builtin_setjmp {
        lowerer.keep_variables_in_memory();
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

impl Lowerer<'_> {
    fn receive_parameters(&mut self) {
        let mut registers = Registers::after(&self.result);
        if matches!(self.result, Passing::Memory) {
            // The ABI promises that the callee can reach the result in no other way.
            self.code.restrict_parameters |= 1;
            self.result_pointer = Some(self.next_parameter(ir::Type::PTR));
        }
        for &local in &self.body.parameters {
            let passing = registers.pass(self.types, self.body[local].ty);
            self.receive(local, passing);
            self.outline_variable(local, true);
        }
    }

    pub(super) fn next_parameter(&mut self, ty: ir::Type) -> Value {
        let entry = self.code.entry();
        self.code.add_parameter(entry, ty)
    }

    fn receive(&mut self, local: LocalId, passing: Passing) {
        let ty = self.body[local].ty;
        let index = self.code.parameters(self.code.entry()).len() as u32;
        match passing {
            Passing::Direct(passed) => {
                if ty.qualifiers().contains(Qualifiers::RESTRICT) && matches!(self.types.kind(ty), TypeKind::Pointer(_))
                {
                    self.code.restrict_parameters |= 1u32.checked_shl(index).unwrap_or(0);
                }
                let parameter = self.next_parameter(passed);
                let value = self.narrow_received(parameter, ty);
                let place = self.local_place(local);
                self.store_scalar(place, ty, value);
            }
            Passing::Split(pieces) => {
                let values: SmallVec<[Value; 2]> = pieces.iter().map(|piece| self.next_parameter(piece.ty)).collect();
                let place = self.local_place(local);
                self.join_pieces_into(place, ty, &pieces, &values);
            }
            Passing::Memory => {
                let by_value = self.by_value(index, ty);
                self.code.signature.by_value.push(by_value);
                self.code.restrict_parameters |= 1u32.checked_shl(index).unwrap_or(0);
                let pointer = self.next_parameter(ir::Type::PTR);
                let may_stay = self.local_align(local) <= by_value.align && !self.belongs_under_canary(ty);
                let passed = abi::passed_type(self.types, ty);
                if may_stay && self.size(passed) == self.size(ty) && !matches!(self.shape(ty), Shape::Scalar(_)) {
                    self.locals[local] = pointer.into();
                    self.module.describer.leave_in_memory(local, pointer);
                } else {
                    let copied = if self.size(passed) < self.size(ty) { passed } else { ty };
                    let value = self.load(Place::untyped(pointer), copied);
                    let place = self.local_place(local);
                    self.store(place, copied, value);
                }
            }
        }
    }

    pub(super) fn by_value(&mut self, argument: u32, ty: Type) -> ByValue {
        let size = i32::try_from(self.size(abi::passed_type(self.types, ty))).unwrap_or_else(|_| {
            self.error("passing an argument of 2 GB or more is not supported");
            0
        });
        ByValue { argument, size: size as u32, align: abi::stack_align(self.types, ty) }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        if !self.code.is_reachable() {
            return;
        }
        let location = self.code.location;
        let results = self.results(value);
        self.code.location = location;
        self.return_past_guards(&results);
    }

    fn results(&mut self, value: Option<ExprId>) -> SmallVec<[Value; 2]> {
        if let Some(pointer) = self.result_pointer {
            if let Some(value) = value {
                self.evaluate_into(value, Place::untyped(pointer));
            }
            return smallvec![pointer];
        }
        let ty = self.result_type;
        match (value.map_or(Rvalue::Void, |value| self.value(value)), &self.result) {
            (Rvalue::Void, result) => result.result_types().iter().map(|&ty| self.code.undef(ty)).collect(),
            (value, &Passing::Direct(passed)) => smallvec![self.widen_passed(value.scalar(), ty, passed)],
            (value, Passing::Split(pieces)) => self.split_into_pieces(value, ty, &pieces.clone()),
            (_, Passing::Memory) => unreachable!("a result in memory has a pointer"),
        }
    }
}
