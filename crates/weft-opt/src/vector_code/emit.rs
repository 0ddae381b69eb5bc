//! Turns a plan into instructions. Nothing is decided here, and nothing can fail.

use super::plan::{Node, Plan, Step, TypedStep};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use weft_ir::{Builder, Op, Position, Type, Value};

/// Where a vector's lowest lane is.
#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Value,
    pub offset: i32,
}

/// What ties a plan to the code around it.
pub struct Bindings {
    /// Where the splats go. It must come before the rest.
    pub splat_position: Position,
    pub inputs: FxHashMap<Node, Value>,
    /// By scalar load or store.
    pub addresses: FxHashMap<Value, Address>,
    /// For scalars that are splat but are not at hand where the splats go: equal values that are.
    pub stand_ins: FxHashMap<Value, Value>,
}

/// Returns the value of each node.
pub fn emit(builder: &mut Builder<'_>, plan: &Plan, bindings: &Bindings) -> PrimaryMap<Node, Value> {
    let mut values = PrimaryMap::with_capacity(plan.steps.len());
    for (node, &TypedStep { step, ty }) in &plan.steps {
        let value = match step {
            Step::Input => bindings.inputs[&node],
            Step::Constant(bits) => builder.splat_constant(ty, bits),
            Step::Splat(scalar) => {
                let scalar = bindings.stand_ins.get(&scalar).copied().unwrap_or(scalar);
                let location = builder.location;
                emit_splat(&mut Builder { func: builder.func, position: bindings.splat_position, location }, ty, scalar)
            }
            Step::Load(scalar) => {
                let Address { pointer, offset } = bindings.addresses[&scalar];
                builder.load(ty, pointer, offset, builder.access(scalar))
            }
            Step::Store { scalar, vector } => {
                let Address { pointer, offset } = bindings.addresses[&scalar];
                builder.store(pointer, offset, values[vector], builder.access(scalar))
            }
            Step::Unary { op, operand } => builder.unary(op, values[operand]),
            Step::Binary { op: Op::SumProducts, left, right, .. } => builder.sum_products(values[left], values[right]),
            Step::Binary { op: Op::SumDistances, left, right, .. } => {
                builder.sum_distances(values[left], values[right])
            }
            Step::Binary { op, promises, left, right } => {
                builder.arithmetic(op, promises, &[values[left], values[right]])
            }
            Step::Convert { op, operand } => builder.convert(op, ty, values[operand]),
            Step::Blend { mask, if_set, if_clear } => builder.blend(values[mask], values[if_set], values[if_clear]),
            Step::Part { whole, first } => builder.subvector(values[whole], first, ty.lane_count()),
        };
        values.push(value);
    }
    values
}

/// The low bits of a scalar in each lane.
pub fn emit_splat(builder: &mut Builder<'_>, ty: Type, mut scalar: Value) -> Value {
    if builder.ty(scalar) != ty.lane() {
        let number = builder.reinterpret(Type::int(builder.ty(scalar).bits()), scalar);
        // Only a truth value is narrower than its lane, and that becomes a mask.
        scalar = builder.resize(Op::SExt, ty.lane(), number);
    }
    builder.splat(ty, scalar)
}
