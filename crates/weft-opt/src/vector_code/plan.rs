//! A list of operations on vectors, with what they cost on the function's target.
//!
//! A vector may be wider than a register. The back end splits it, and the cost counts every part.

use crate::cost::vector_registers;
use crate::limits::vectorize::INSTRUCTIONS_PER_LANE;
use cranelift_entity::{PrimaryMap, entity_impl};
use std::fmt;
use weft_ir::{Function, Op, Promises, Type, Value};

/// One step of a plan, and the vector that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);
entity_impl!(Node, "node");

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Is given when the plan is emitted.
    Input,
    /// These bits in each lane.
    Constant(u128),
    /// The low bits of a scalar in each lane, or for an `i1` a mask.
    Splat(Value),
    /// Stands for this scalar load and its neighbours.
    Load(Value),
    Store {
        scalar: Value,
        vector: Node,
    },
    Unary {
        op: Op,
        operand: Node,
    },
    Binary {
        op: Op,
        promises: Promises,
        left: Node,
        right: Node,
    },
    Convert {
        op: Op,
        operand: Node,
    },
    Blend {
        mask: Node,
        if_set: Node,
        if_clear: Node,
    },
    /// The lanes from number `first` on.
    Part {
        whole: Node,
        first: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct TypedStep {
    pub step: Step,
    pub ty: Type,
}

/// An operation that is not worth doing on vectors of these lanes.
#[derive(Clone, Copy)]
pub struct Unsupported {
    pub op: Op,
    pub lane: Type,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` has no fast form on vectors of {}", self.op.name(), self.lane)
    }
}

#[derive(Default)]
pub struct Plan {
    /// In the order in which they run.
    pub(super) steps: PrimaryMap<Node, TypedStep>,
    /// In machine instructions, without copies and splats.
    cost: u32,
    /// That of the splats, which need not run where the rest does.
    splat_cost: u32,
}

/// The machine instructions for an operation, unless scalar code would be as good.
fn price(func: &Function, op: Op, operand: Type, result: Type) -> Result<u32, Unsupported> {
    let instructions = func.target.vectors.instructions(func.features, op, operand, result);
    let worthwhile = instructions.filter(|&count| count <= INSTRUCTIONS_PER_LANE * operand.lane_count());
    worthwhile.ok_or(Unsupported { op, lane: operand.lane() })
}

impl Plan {
    pub fn cost(&self) -> u32 {
        self.cost
    }

    pub fn splat_cost(&self) -> u32 {
        self.splat_cost
    }

    pub fn ty(&self, node: Node) -> Type {
        self.steps[node].ty
    }

    fn push(&mut self, step: Step, ty: Type, cost: u32) -> Node {
        self.cost += cost;
        self.steps.push(TypedStep { step, ty })
    }

    pub fn input(&mut self, ty: Type) -> Node {
        self.push(Step::Input, ty, 0)
    }

    pub fn constant(&mut self, ty: Type, bits: u128) -> Node {
        self.push(Step::Constant(bits & ty.lane().mask()), ty, 0)
    }

    pub fn splat(&mut self, func: &Function, ty: Type, scalar: Value) -> Node {
        match func.as_bits(scalar) {
            Some(1) if func.ty(scalar) == Type::I1 => self.constant(ty, u128::MAX),
            Some(bits) => self.constant(ty, bits),
            None => {
                let instructions = func.target.vectors.instructions(func.features, Op::Splat, ty, ty);
                self.splat_cost += instructions.unwrap_or(ty.lane_count());
                self.push(Step::Splat(scalar), ty, 0)
            }
        }
    }

    /// `scalar` is the load whose kind of access it has, and by which its address is bound.
    pub fn load(&mut self, func: &Function, ty: Type, scalar: Value) -> Node {
        self.push(Step::Load(scalar), ty, vector_registers(func, ty))
    }

    pub fn store(&mut self, func: &Function, scalar: Value, vector: Node) {
        self.push(Step::Store { scalar, vector }, Type::VOID, vector_registers(func, self.ty(vector)));
    }

    /// The same bytes as other lanes, which costs nothing.
    pub fn reinterpret(&mut self, operand: Node, lane: Type) -> Node {
        let ty = self.ty(operand).divided_into(lane);
        if ty == self.ty(operand) { operand } else { self.push(Step::Convert { op: Op::Bitcast, operand }, ty, 0) }
    }

    pub fn unary(&mut self, func: &Function, op: Op, operand: Node) -> Result<Node, Unsupported> {
        let ty = self.ty(operand);
        Ok(self.push(Step::Unary { op, operand }, ty, price(func, op, ty, ty)?))
    }

    /// A comparison gives a mask. An ordering of floats signals, as C's operators do.
    pub fn binary(&mut self, func: &Function, op: Op, left: Node, right: Node) -> Result<Node, Unsupported> {
        let operand = self.ty(left);
        let ty = match op {
            Op::SumProducts => operand.divided_into(Type::I32),
            Op::SumDistances => operand.divided_into(Type::I64),
            _ if op.is_test() => operand.with_integer_lanes(),
            _ => operand,
        };
        let promises = if matches!(op, Op::FLt | Op::FLe) { Promises::SIGNALS } else { Promises::empty() };
        Ok(self.push(Step::Binary { op, promises, left, right }, ty, price(func, op, operand, ty)?))
    }

    /// With these bits in each lane on the right.
    pub fn with_constant(&mut self, func: &Function, op: Op, left: Node, bits: u128) -> Result<Node, Unsupported> {
        let right = self.constant(self.ty(left), bits);
        self.binary(func, op, left, right)
    }

    /// To as many lanes of another type.
    pub fn convert(&mut self, func: &Function, op: Op, operand: Node, lane: Type) -> Result<Node, Unsupported> {
        let from = self.ty(operand);
        let to = from.with_lane(lane);
        Ok(self.push(Step::Convert { op, operand }, to, price(func, op, from, to)?))
    }

    /// Truncates integer lanes, widens them with `extension`, or leaves them, as `lane` requires.
    pub fn resize(&mut self, func: &Function, extension: Op, operand: Node, lane: Type) -> Result<Node, Unsupported> {
        match self.ty(operand).lane().bits().cmp(&lane.bits()) {
            std::cmp::Ordering::Less => self.convert(func, extension, operand, lane),
            std::cmp::Ordering::Equal => Ok(operand),
            std::cmp::Ordering::Greater => self.convert(func, Op::Trunc, operand, lane),
        }
    }

    /// All three have integer lanes of one type, and each lane of the mask is all ones or all zeros.
    pub fn blend(&mut self, func: &Function, mask: Node, if_set: Node, if_clear: Node) -> Result<Node, Unsupported> {
        if matches!(self.steps[if_clear].step, Step::Constant(0)) {
            return self.binary(func, Op::And, if_set, mask);
        }
        let ty = self.ty(if_set);
        Ok(self.push(Step::Blend { mask, if_set, if_clear }, ty, price(func, Op::Blend, ty, ty)?))
    }

    /// Combines the halves of a vector by an associative operation, until it has at most so many bytes.
    pub fn fold_to_size(&mut self, func: &Function, op: Op, mut whole: Node, bytes: u32) -> Result<Node, Unsupported> {
        while self.ty(whole).bytes() > bytes {
            let count = self.ty(whole).lane_count() / 2;
            let half = Type::vector(self.ty(whole).lane(), count);
            let low = self.push(Step::Part { whole, first: 0 }, half, 0);
            let high = self.push(Step::Part { whole, first: count }, half, 0);
            whole = self.binary(func, op, low, high)?;
        }
        Ok(whole)
    }
}
