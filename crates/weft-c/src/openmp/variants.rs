//! The vector variants of a function with `declare simd`, which another compiler's vectorized loops call.
//!
//! Each calls the function itself, once for each active lane:
//!
//! ```text
//! vector variant(vector x, int i, vector mask) {          // for f(x, i) with linear(i : 2)
//!     vector result;
//!     for (lane = 0; lane < lanes; lane++)
//!         if (mask[lane]) result[lane] = f(x[lane], i + lane * 2);
//!     return result;
//! }
//! ```
//!
//! Lanes that do not fit one register are passed as several vectors, and returned as an array of them.

use rustc_hash::FxHashSet;
use weft_pp::Warning;
use weft_target::MaskForm;

use super::builder::{Builder, Operand};
use super::clauses::Object;
use super::variant_shapes::{Argument, Family, Lane, Obstacle, Scalar, Variant};
use crate::simd::Masking;
use crate::tree::{BinaryOp, CompareOp, ExprFlags, ExprId, ExprKind, LocalFlags, StmtKind};
use crate::types::{ArrayLength, LocalId, Type, TypeKind};
use crate::unit::{Definition, Details, Global, GlobalFlags, GlobalId, Linkage};

/// The attributes of a function that also hold for its variants.
const INHERITED: GlobalFlags = GlobalFlags::WEAK
    .union(GlobalFlags::USED)
    .union(GlobalFlags::EXTERNALLY_VISIBLE)
    .union(GlobalFlags::NO_STACK_PROTECTOR)
    .union(GlobalFlags::REALIGNS_STACK);

/// The source has no such function for a tool to tell of.
const UNWATCHED: GlobalFlags =
    GlobalFlags::NO_COUNTERS.union(GlobalFlags::NO_HOOKS).union(GlobalFlags::NO_FUZZING_HOOKS);

impl Builder<'_, '_> {
    /// At the end of the unit. Weft's own code calls no variants, so only a function that other units can see needs them.
    pub fn define_variants(&mut self) {
        let mut names = FxHashSet::default();
        for index in 0..self.check.core.unit.functions.len() {
            let id = self.check.core.unit.functions[index];
            let function = &self.check.core.unit.globals[id];
            let has_requests = function.details.as_ref().is_some_and(|details| !details.simd.is_empty());
            if has_requests
                && function.linkage == Linkage::External
                && !function.flags.contains(GlobalFlags::INLINE_ONLY)
            {
                self.loc = function.loc;
                self.define_variants_of(id, &mut names);
            }
        }
    }

    /// Several requests may ask for the same variant, so `names` has those that are defined.
    fn define_variants_of(&mut self, function: GlobalId, names: &mut FxHashSet<String>) {
        let scalar = self.scalar_function(function);
        let abi = self.types().target.variants;
        let details = self.check.core.unit.globals[function].details.clone().unwrap_or_default();
        for request in &details.simd {
            let family = match Family::new(self.types(), &scalar, request) {
                Ok(family) => family,
                Err(obstacle) => {
                    self.warn_of_obstacle(obstacle);
                    continue;
                }
            };
            for variant in family.variants(abi, request) {
                let name = variant.name(abi, &scalar, request);
                if names.insert(name.clone()) {
                    let id = self.declare_variant(function, &name, variant);
                    self.define_variant(id, function, &scalar, variant);
                }
            }
        }
    }

    fn scalar_function(&self, id: GlobalId) -> Scalar {
        let core = &self.check.core;
        let function = &core.unit.globals[id];
        let signature = core.unit.types.signature(function.ty).expect("it has a body");
        let parameters = match self.state.old_style_types.get(&id) {
            Some(declared) if !signature.prototyped => declared.clone(),
            _ => core.unit.types.parameters(signature).to_vec(),
        };
        let link_name = function.link_name().or(function.name.map(|name| core.text(name))).unwrap_or_default();
        Scalar { link_name: link_name.to_owned(), result: signature.result, parameters }
    }

    fn warn_of_obstacle(&mut self, obstacle: Obstacle) {
        let core = &mut self.check.core;
        let message = match obstacle {
            Obstacle::Result(ty) => format!("unsupported return type {} for simd", core.show(ty)),
            Obstacle::Argument(ty) => format!("unsupported argument type {} for simd", core.show(ty)),
            Obstacle::Lanes(lanes) => format!("unsupported simdlen {lanes}"),
            Obstacle::Step => "unsupported linear step for simd".to_owned(),
        };
        core.warn(Warning::Unnamed, self.loc, message);
    }

    /// It has the function's options, so that the function may be inlined into it. Its type is still to be set.
    fn declare_variant(&mut self, function: GlobalId, name: &str, variant: Variant<'_>) -> GlobalId {
        let core = &mut self.check.core;
        let function = &core.unit.globals[function];
        let details = function.details.as_ref().expect("it has requests");
        let target = match &details.target {
            Some(own) => format!("{own},{}", variant.set.feature),
            None => variant.set.feature.to_owned(),
        };

        let mut global = Global::new(Some(core.pp.names.intern(name)), function.ty, self.loc, Linkage::External);
        global.definition = Definition::Function;
        global.flags = function.flags & INHERITED | UNWATCHED;
        global.visibility = function.visibility;
        global.details = Some(Box::new(Details {
            target: Some(target),
            options: details.options.clone(),
            unsanitized: details.unsanitized,
            ..Details::default()
        }));
        core.unit.globals.push(global)
    }

    fn define_variant(&mut self, id: GlobalId, function: GlobalId, scalar: &Scalar, variant: Variant<'_>) {
        self.check.declarations().enter_function(id);
        self.check.declarations().begin_body();
        let mut received = Vec::new();
        for (&argument, &ty) in variant.family.arguments.iter().zip(&scalar.parameters) {
            received.push(self.receive_argument(variant, argument, ty));
        }
        let mask = if variant.masking == Masking::Masked { Some(self.receive_mask(variant)) } else { None };
        let results = variant.family.result.map(|lane| self.room_for_results(variant, lane));

        let lanes = variant.lanes.value(self);
        self.count_up_to(lanes, |this, index| {
            let is_active = match mask {
                Some(mask) => this.is_active(variant, mask, index),
                None => this.constant(1, Type::INT),
            };
            this.when(is_active, |this| {
                let call = this.call_for_lane(function, scalar, variant.family, &received, index);
                if let Some((results, lane)) = results.zip(variant.family.result) {
                    let place = this.lane_of(results, lane.element, index);
                    this.store(place, call);
                } else {
                    this.evaluate(call);
                }
            });
        });

        let mut result = Type::VOID;
        if let Some(results) = results {
            result = self.body()[results].ty;
            let value = results.value(self);
            self.emit(StmtKind::Return(Some(value)));
        }
        self.set_signature(id, result);
        self.check.declarations().finish_function(self.loc);
        self.check.declarations().end_external_declaration();
    }

    /// From the parameters that have been made. The calling convention stays that of the function itself.
    fn set_signature(&mut self, id: GlobalId, result: Type) {
        let core = &mut self.check.core;
        let types = &mut core.unit.types;
        let parameters: Vec<Type> = core.body.parameters.iter().map(|&local| core.body[local].ty).collect();
        let mut signature = types.signature_of(&parameters, false, true);
        signature.convention = types.signature(core.unit.globals[id].ty).expect("it is a function").convention;
        core.unit.globals[id].ty = types.function(result, signature);
    }

    /// A pointer may point to an array whose length is a variable of the function's own body.
    fn without_pointee(&mut self, ty: Type) -> Type {
        if self.types().pointee(ty).is_some() { Type::VOID_POINTER } else { ty.unqualified() }
    }

    fn next_parameter(&mut self, ty: Type) -> LocalId {
        let parameter = self.temporary(ty);
        self.body().locals[parameter].flags |= LocalFlags::PARAMETER | LocalFlags::MAYBE_UNUSED;
        self.body().parameters.push(parameter);
        parameter
    }

    /// Makes `count` parameters, and gives an array that holds them.
    fn next_parameters(&mut self, ty: Type, count: u64) -> LocalId {
        let array_type = self.types().array(ty, ArrayLength::Fixed(count));
        let array = self.temporary(array_type);
        for index in 0..count {
            let parameter = self.next_parameter(ty);
            let place = self.lane_of(array, ty, index);
            self.store(place, parameter);
        }
        array
    }

    fn vector_type(&mut self, variant: Variant<'_>, lane: Lane) -> Type {
        let lanes = variant.lanes_per_vector(lane) as u32;
        self.types().intern(TypeKind::Vector { element: lane.element, lanes })
    }

    /// Gives a variable that holds all the lanes of a vector argument, and of any other the first lane's value.
    fn receive_argument(&mut self, variant: Variant<'_>, argument: Argument, ty: Type) -> LocalId {
        if let Argument::Vector(lane) = argument {
            let vector = self.vector_type(variant, lane);
            return self.next_parameters(vector, variant.vector_count(lane));
        }
        let ty = self.without_pointee(ty);
        self.next_parameter(ty)
    }

    fn receive_mask(&mut self, variant: Variant<'_>) -> LocalId {
        let lane = variant.family.characteristic;
        let ty = match variant.set.mask {
            MaskForm::Lanes => self.vector_type(variant, lane),
            // The bits beyond those of the lanes may be anything, and are never looked at.
            MaskForm::Bits => Type::ULONG,
        };
        self.next_parameters(ty, variant.vector_count(lane))
    }

    fn room_for_results(&mut self, variant: Variant<'_>, lane: Lane) -> LocalId {
        let mut ty = self.vector_type(variant, lane);
        if variant.vector_count(lane) > 1 {
            ty = self.types().array(ty, ArrayLength::Fixed(variant.vector_count(lane)));
        }
        self.temporary(ty)
    }

    /// An element of a variable that is taken as an array of `element`, whatever its type.
    fn lane_of(&mut self, variable: LocalId, element: Type, index: impl Operand) -> ExprId {
        let address = self.address_of_local(variable);
        let element = self.types().aliasing(element);
        self.element(address, element, index)
    }

    fn is_active(&mut self, variant: Variant<'_>, mask: LocalId, index: LocalId) -> ExprId {
        let lane = variant.family.characteristic;
        let bits = match variant.set.mask {
            MaskForm::Lanes => {
                let integer = self.types().integer_of_size(lane.bytes, false).expect("a lane has an integer's size");
                self.lane_of(mask, integer, index)
            }
            MaskForm::Bits => {
                let vector = self.binary(BinaryOp::Div, index, variant.lanes_per_vector(lane));
                let bit = self.binary(BinaryOp::Rem, index, variant.lanes_per_vector(lane));
                let word = self.lane_of(mask, Type::ULONG, vector);
                let shifted = self.binary(BinaryOp::Shr, word, bit);
                self.binary(BinaryOp::And, shifted, 1)
            }
        };
        self.compare(CompareOp::Ne, bits, 0)
    }

    fn call_for_lane(
        &mut self,
        function: GlobalId,
        scalar: &Scalar,
        family: &Family,
        received: &[LocalId],
        index: LocalId,
    ) -> ExprId {
        let callee = self.object(Object::Global(function));
        let function_type = self.type_of(callee);
        let is_prototyped = self.types().signature(function_type).is_some_and(|signature| signature.prototyped);

        let mut arguments = Vec::new();
        for (position, &argument) in family.arguments.iter().enumerate() {
            let value = self.value_in_lane(argument, received, position, index);
            let ty = self.without_pointee(scalar.parameters[position]);
            let value = self.convert(value, ty);
            let passed = if is_prototyped { ty } else { self.types().promoted_argument(ty) };
            arguments.push(self.convert(value, passed));
        }

        let callee = callee.value(self);
        let result = self.without_pointee(scalar.result);
        let arguments = self.body().expr_lists.add(arguments);
        self.check.core.body.node(ExprKind::Call { callee, arguments }, result, self.loc, ExprFlags::EFFECTS)
    }

    fn value_in_lane(&mut self, argument: Argument, received: &[LocalId], position: usize, index: LocalId) -> ExprId {
        let own = received[position];
        let step = match argument {
            Argument::Vector(lane) => return self.lane_of(own, lane.element, index),
            Argument::Uniform => return own.value(self),
            Argument::Linear(step) => (step as u64).value(self),
            Argument::LinearBy { position, scale } => self.binary(BinaryOp::Mul, scale, received[position]),
        };

        // As an unsigned number, so that neither an integer nor a pointer can overflow.
        let distance = self.binary(BinaryOp::Mul, index, step);
        self.binary(BinaryOp::Add, distance, own)
    }
}
