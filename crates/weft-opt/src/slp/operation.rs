//! The vector code that does the arithmetic of one pack.

use super::matching::family;
use crate::vector_code::{Bindings, Emitter, Node, Plan};
use rustc_hash::FxHashMap;
use weft_ir::{Builder, Function, Lanes, Op, Promises, Type, Value};

pub struct Operation {
    code: Plan,
    /// One for each operand of the pack.
    inputs: Vec<Node>,
    constant: Option<(Node, Lanes)>,
    result: Node,
}

/// The type of the lane that holds a scalar. A comparison gives a mask as wide as its operands.
fn lane_type(func: &Function, scalar: Value) -> Option<Type> {
    let is_comparison = func.op(scalar).is_int_comparison() || func.op(scalar).is_float_comparison();
    let ty = if is_comparison { Type::try_int(func.ty(func.operand(scalar, 0)).bits())? } else { func.ty(scalar) };
    if ty.is_lane() { Some(ty) } else { None }
}

/// Whether the scalars do the same, or add and subtract, with operands of the same types.
pub fn are_isomorphic(func: &Function, scalars: &[Value]) -> bool {
    let first = scalars[0];
    let op = func.op(first);
    let operand_types = |scalar: Value| func.operands(scalar).map(|operand| func.ty(operand));
    let is_like_first = |&scalar: &Value| {
        // The vector code orders floats as C's operators do.
        let is_quiet = matches!(op, Op::FLt | Op::FLe) && !func.promises(scalar).contains(Promises::SIGNALS);
        family(func.op(scalar)) == family(op) && operand_types(scalar).eq(operand_types(first)) && !is_quiet
    };
    (op.works_lanewise() || matches!(op, Op::Select | Op::Bitcast)) && scalars.iter().all(is_like_first)
}

impl Operation {
    /// For scalars that are isomorphic. None if the target has no good code for them.
    pub fn plan(func: &Function, scalars: &[Value]) -> Option<Operation> {
        let first = scalars[0];
        let op = func.op(first);
        let mut code = Plan::default();
        let mut inputs = Vec::new();
        for (index, operand) in func.operands(first).enumerate() {
            let is_condition = op == Op::Select && index == 0;
            let lane = if is_condition { lane_type(func, operand)? } else { func.ty(operand) };
            inputs.push(code.input(Type::try_vector(lane, scalars.len() as u32)?));
        }

        let ty = Type::try_vector(lane_type(func, first)?, scalars.len() as u32)?;
        if scalars.iter().any(|&scalar| func.op(scalar) != op) {
            return Operation::plan_alternation(func, scalars, code, inputs);
        }
        let result = match inputs[..] {
            [operand] if op == Op::Bitcast => code.reinterpret(operand, ty.lane()),
            [operand] if op.is_conversion() => code.convert(func, op, operand, ty.lane()).ok()?,
            [operand] => code.unary(func, op, operand).ok()?,
            [left, _] if let Some(count) = common_count(func, scalars) => {
                code.with_constant(func, op, left, count).ok()?
            }
            [left, right] => code.binary(func, op, left, right).ok()?,
            [mask, if_true, if_false] if code.ty(mask) == ty.with_integer_lanes() => {
                code.blend(func, mask, if_true, if_false).ok()?
            }
            _ => return None,
        };
        Some(Operation { code, inputs, constant: None, result })
    }

    /// Negates the lanes that are subtracted, and adds. To compute all sums and all differences, and choose among them,
    /// could raise exceptions that the scalars do not.
    fn plan_alternation(func: &Function, scalars: &[Value], mut code: Plan, inputs: Vec<Node>) -> Option<Operation> {
        let ty = code.ty(inputs[0]);
        let integers = ty.with_integer_lanes();
        let addition = family(func.op(scalars[0]));
        let flipped_bits = if addition == Op::FAdd { integers.lane().sign_bit() } else { integers.lane().mask() };
        let flip_of = |lane: u32| if func.op(scalars[lane as usize]) == addition { 0 } else { flipped_bits };

        let flips = code.input(integers);
        let right = code.reinterpret(inputs[1], integers.lane());
        let flipped = code.binary(func, Op::Xor, right, flips).ok()?;
        let negated = match addition {
            Op::FAdd => code.reinterpret(flipped, ty.lane()),
            _ => code.binary(func, Op::Sub, flipped, flips).ok()?,
        };
        let result = code.binary(func, addition, inputs[0], negated).ok()?;
        Some(Operation { code, inputs, constant: Some((flips, Lanes::from_fn(integers, flip_of))), result })
    }

    pub fn ty(&self) -> Type {
        self.code.ty(self.result)
    }

    pub fn cost(&self) -> u32 {
        self.code.cost_of([self.result]).instructions
    }

    pub fn emit(&self, builder: &mut Builder<'_>, operands: &[Value]) -> Value {
        let mut inputs: FxHashMap<Node, Value> = self.inputs.iter().copied().zip(operands.iter().copied()).collect();
        if let Some((node, lanes)) = &self.constant {
            inputs.insert(*node, builder.constant_of(lanes));
        }
        let bindings = Bindings { uniform_position: builder.position, inputs, pointers: FxHashMap::default() };
        Emitter::new(&self.code, bindings).emit(builder, self.result)
    }
}

/// The count of a shift or a rotation, if it is one constant for all the scalars. That is much cheaper than any other.
fn common_count(func: &Function, scalars: &[Value]) -> Option<u128> {
    if !matches!(func.op(scalars[0]), Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR) {
        return None;
    }
    let count = func.operand(scalars[0], 1);
    if scalars.iter().all(|&scalar| func.operand(scalar, 1) == count) { func.as_bits(count) } else { None }
}
