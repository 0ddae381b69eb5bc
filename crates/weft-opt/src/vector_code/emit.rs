//! Turns a plan into instructions. Nothing is decided here, and nothing can fail.

use super::plan::{Action, Indices, Node, Plan, Site, Step, Transfer, promises_of};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Builder, Instruction, Op, Position, Type, Value};

/// What ties a plan to the code around it.
pub struct Bindings {
    /// Where the splats go, with what follows from them alone. It must come before the rest.
    pub uniform_position: Position,
    pub inputs: FxHashMap<Node, Value>,
    /// What the offset of a site counts from, by its scalar.
    pub pointers: FxHashMap<Value, Value>,
}

/// Emits each step when it is first needed. The caller orders the accesses by the order in which it asks for them.
pub struct Emitter<'a> {
    plan: &'a Plan,
    bindings: Bindings,
    values: SecondaryMap<Node, Option<Value>>,
}

impl<'a> Emitter<'a> {
    pub fn new(plan: &'a Plan, bindings: Bindings) -> Self {
        Emitter { plan, bindings, values: SecondaryMap::new() }
    }

    pub fn emit(&mut self, builder: &mut Builder<'_>, node: Node) -> Value {
        if let Some(value) = self.values[node] {
            return value;
        }

        let operands = self.emit_operands(builder, node);
        let position = if self.plan.steps[node].is_uniform { self.bindings.uniform_position } else { builder.position };
        let location = builder.location;
        let value = self.emit_step(&mut Builder { func: builder.func, position, location }, node, &operands);
        self.values[node] = Some(value);
        value
    }

    /// All that a step needs, so that the step itself can come later.
    pub fn emit_operands(&mut self, builder: &mut Builder<'_>, node: Node) -> SmallVec<[Value; 3]> {
        let plan = self.plan;
        plan.steps[node].operands.iter().map(|&operand| self.emit(builder, operand)).collect()
    }

    fn emit_step(&self, builder: &mut Builder<'_>, node: Node, operands: &[Value]) -> Value {
        let Step { ref action, ty, .. } = self.plan.steps[node];
        match *action {
            Action::Input => self.bindings.inputs[&node],
            Action::Constant(bits) => builder.splat_constant(ty, bits),
            Action::Splat(scalar) => emit_splat(builder, ty, scalar),
            Action::Load(site, transfer) => self.emit_load(builder, ty, site, transfer, operands),
            Action::Store(site, transfer) => self.emit_store(builder, site, transfer, operands),
            Action::Gather(site, indices, indexing) => {
                let mut vector = builder.undef(ty);
                for lane in 0..ty.lane_count() {
                    let index = self.emit_index(builder, indices, operands, lane);
                    let wide = builder.resize(indexing.extension, Type::I64, index);
                    let bytes = builder.with_immediate(Op::Mul, wide, indexing.scale);
                    let pointer = builder.binary(Op::PtrAdd, self.bindings.pointers[&site.scalar], bytes);
                    let scalar = builder.load(ty.lane(), pointer, site.offset, site.access);
                    vector = builder.insert_lane(vector, scalar, lane);
                }
                vector
            }
            Action::Arithmetic(Op::SumProducts) => builder.sum_products(operands[0], operands[1]),
            Action::Arithmetic(Op::SumDistances) => builder.sum_distances(operands[0], operands[1]),
            Action::Arithmetic(op) => builder.arithmetic(op, promises_of(op), operands),
            Action::Convert(op) => builder.convert(op, ty, operands[0]),
            Action::Blend => builder.blend(operands[0], operands[1], operands[2]),
            Action::Shuffle(ref indices) => match *operands {
                [first, second] => builder.shuffle(first, second, indices),
                _ => builder.swizzle(operands[0], indices.iter().map(|&index| index.into())),
            },
        }
    }

    fn emit_index(&self, builder: &mut Builder<'_>, indices: Indices, operands: &[Value], lane: u32) -> Value {
        match indices {
            Indices::Operand => builder.extract(operands[0], lane),
            Indices::InMemory { site, ty } => {
                let offset = site.plus(lane * ty.bytes()).offset;
                builder.load(ty, self.bindings.pointers[&site.scalar], offset, site.access)
            }
        }
    }

    fn emit_load(&self, builder: &mut Builder<'_>, ty: Type, site: Site, transfer: Transfer, mask: &[Value]) -> Value {
        let pointer = self.bindings.pointers[&site.scalar];
        match transfer {
            Transfer::Whole => builder.load(ty, pointer, site.offset, site.access),
            Transfer::Aligned => builder.emit(Instruction::aligned_load(ty).with_offset(site.offset), &[pointer]),
            Transfer::Masked => {
                let address = builder.with_immediate(Op::PtrAdd, pointer, site.offset.into());
                builder.masked_load(ty, address, mask[0], site.access)
            }
            Transfer::ByLanes { stride } => {
                let mut vector = builder.undef(ty);
                for lane in 0..ty.lane_count() {
                    let scalar = builder.load(ty.lane(), pointer, site.offset + lane as i32 * stride, site.access);
                    vector = builder.insert_lane(vector, scalar, lane);
                }
                vector
            }
        }
    }

    fn emit_store(&self, builder: &mut Builder<'_>, site: Site, transfer: Transfer, operands: &[Value]) -> Value {
        let pointer = self.bindings.pointers[&site.scalar];
        let vector = operands[0];
        match transfer {
            Transfer::Whole | Transfer::Aligned => builder.store(pointer, site.offset, vector, site.access),
            Transfer::Masked => {
                let address = builder.with_immediate(Op::PtrAdd, pointer, site.offset.into());
                builder.masked_store(address, vector, operands[1], site.access)
            }
            Transfer::ByLanes { stride } => {
                let mut store = vector;
                for lane in 0..builder.ty(vector).lane_count() {
                    let scalar = builder.extract(vector, lane);
                    store = builder.store(pointer, site.offset + lane as i32 * stride, scalar, site.access);
                }
                store
            }
        }
    }
}

/// The low bits of a scalar in each lane.
pub fn emit_splat(builder: &mut Builder<'_>, ty: Type, mut scalar: Value) -> Value {
    if builder.ty(scalar) != ty.lane() {
        let number = builder.reinterpret(Type::int(builder.ty(scalar).bits()), scalar);
        // Only a truth value is narrower than its lane, and that becomes a mask.
        let bits = builder.resize(Op::SExt, Type::int(ty.lane().bits()), number);
        scalar = builder.reinterpret(ty.lane(), bits);
    }
    builder.splat(ty, scalar)
}
