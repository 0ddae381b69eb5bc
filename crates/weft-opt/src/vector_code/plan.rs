//! A graph of operations on vectors, with what they cost on the function's target.
//!
//! A vector may be wider than a register. The back end splits it, and the cost counts every part. Only the steps that a
//! result needs are priced and emitted, so it does no harm to plan more.

use crate::cost::vector_registers;
use crate::limits::vectorize::{INSTRUCTIONS_PER_LANE, QUOTIENT_INSTRUCTIONS, SPLICE_INSTRUCTIONS};
use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::fmt;
use weft_ir::{Access, Class, Function, Instruction, Op, Promises, Type, Value};

/// One step of a plan, and the vector that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);
entity_impl!(Node, "node");

/// Where the lowest lane of a vector lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    /// The scalar load or store by which the pointer is bound.
    pub scalar: Value,
    pub offset: i32,
    pub access: Access,
}

impl Site {
    pub fn plus(self, bytes: u32) -> Site {
        Site { offset: self.offset + bytes as i32, ..self }
    }
}

/// How an index becomes a number of bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Indexing {
    /// To 64 bits.
    pub extension: Op,
    pub scale: i64,
}

/// Where the indices of a gather come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Indices {
    /// The lanes of its operand.
    Operand,
    /// Scalars that lie side by side, which are cheaper to load than to take out of a vector.
    InMemory { site: Site, ty: Type },
}

/// How the lanes of a vector get from or to memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Transfer {
    Whole,
    /// The same, at a multiple of the vector's size.
    Aligned,
    /// The last operand says which lanes.
    Masked,
    /// As scalars that lie so many bytes apart.
    ByLanes {
        stride: i32,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Action {
    /// Is given when the plan is emitted.
    Input,
    /// These bits in each lane.
    Constant(u128),
    /// The low bits of a scalar in each lane, or for an `i1` a mask.
    Splat(Value),
    Load(Site, Transfer),
    Store(Site, Transfer),
    /// Each lane from the site plus its own index.
    Gather(Site, Indices, Indexing),
    Arithmetic(Op),
    Convert(Op),
    Blend,
    /// Of two operands, or of one and an undefined vector.
    Shuffle(Vec<u16>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub action: Action,
    pub operands: SmallVec<[Node; 3]>,
    pub ty: Type,
    /// In machine instructions, without copies.
    pub instructions: u32,
    /// Whether it follows harmlessly from splats and constants alone, and so need not run where the rest does.
    pub is_uniform: bool,
}

/// What some steps come to, in machine instructions.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Without the uniform ones.
    pub instructions: u32,
    pub uniform_instructions: u32,
    /// The divisions and roots of floats among the instructions, which are far slower than the rest.
    pub slow_instructions: u32,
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

/// Says that a vector is member number `index` of the `count` that take turns in memory from `site` on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Member {
    pub site: Site,
    pub index: u32,
    pub count: u32,
}

#[derive(Default)]
pub struct Plan {
    /// Each after its operands.
    pub(super) steps: PrimaryMap<Node, Step>,
    /// The steps that compute, so that none is planned twice.
    computations: FxHashMap<Step, Node>,
    pub(super) members: FxHashMap<Node, Member>,
}

/// The machine instructions for an operation, unless scalar code would be as good.
pub fn price(func: &Function, op: Op, operand: Type, result: Type) -> Result<u32, Unsupported> {
    let instructions = func.target.vectors.instructions(func.features, op, operand, result);
    let worthwhile = instructions.filter(|&count| count <= INSTRUCTIONS_PER_LANE * operand.lane_count());
    worthwhile.ok_or(Unsupported { op, lane: operand.lane() })
}

/// The machine instructions for an operation, even if it goes lane by lane.
fn price_at_worst(func: &Function, op: Op, ty: Type) -> u32 {
    let by_lanes = func.target.costs.instructions_by_lane * ty.lane_count();
    func.target.vectors.instructions(func.features, op, ty, ty).unwrap_or(by_lanes)
}

/// An ordering of floats signals, as C's operators do.
pub(super) fn promises_of(op: Op) -> Promises {
    if matches!(op, Op::FLt | Op::FLe) { Promises::SIGNALS } else { Promises::empty() }
}

impl Plan {
    /// Of these steps and of all that they need.
    pub fn cost_of(&self, roots: impl IntoIterator<Item = Node>) -> Cost {
        let mut cost = Cost::default();
        let mut seen = EntitySet::new();
        let mut pending: Vec<Node> = roots.into_iter().collect();
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }

            let step = &self.steps[node];
            pending.extend(&step.operands);
            if step.is_uniform {
                cost.uniform_instructions += step.instructions;
            } else {
                cost.instructions += step.instructions;
            }
            if matches!(step.action, Action::Arithmetic(Op::FDiv | Op::FSqrt)) {
                cost.slow_instructions += step.instructions;
            }
        }
        cost
    }

    /// Of one step, without its operands.
    pub fn instructions_of(&self, node: Node) -> u32 {
        self.steps[node].instructions
    }

    pub fn ty(&self, node: Node) -> Type {
        self.steps[node].ty
    }

    pub(super) fn push(&mut self, action: Action, operands: &[Node], ty: Type, instructions: u32) -> Node {
        let is_pinned = matches!(action, Action::Input | Action::Load(..) | Action::Store(..) | Action::Gather(..));
        let may_raise = match action {
            Action::Arithmetic(op) | Action::Convert(op) => Instruction::new(op, ty.lane()).may_raise(),
            _ => false,
        };
        let is_uniform = !is_pinned && !may_raise && operands.iter().all(|&operand| self.steps[operand].is_uniform);

        let step = Step { action, operands: operands.into(), ty, instructions, is_uniform };
        if is_pinned {
            return self.steps.push(step);
        }
        *self.computations.entry(step).or_insert_with_key(|step| self.steps.push(step.clone()))
    }

    pub fn input(&mut self, ty: Type) -> Node {
        self.push(Action::Input, &[], ty, 0)
    }

    pub fn constant(&mut self, ty: Type, bits: u128) -> Node {
        self.push(Action::Constant(bits & ty.lane().mask()), &[], ty, 0)
    }

    pub fn splat(&mut self, func: &Function, ty: Type, scalar: Value) -> Node {
        match func.as_bits(scalar) {
            Some(1) if func.ty(scalar) == Type::I1 => self.constant(ty, u128::MAX),
            Some(bits) => self.constant(ty, bits),
            None => self.push(Action::Splat(scalar), &[], ty, price_at_worst(func, Op::Splat, ty)),
        }
    }

    pub fn load(&mut self, func: &Function, ty: Type, site: Site) -> Node {
        self.push(Action::Load(site, Transfer::Whole), &[], ty, vector_registers(func, ty))
    }

    /// From a multiple of the vector's size. Only one lane need be inside the object.
    pub fn load_aligned(&mut self, func: &Function, ty: Type, site: Site) -> Node {
        self.push(Action::Load(site, Transfer::Aligned), &[], ty, vector_registers(func, ty))
    }

    /// The lanes that are off in the mask are zero.
    pub fn load_masked(&mut self, func: &Function, ty: Type, site: Site, mask: Node) -> Node {
        self.push(Action::Load(site, Transfer::Masked), &[mask], ty, price_at_worst(func, Op::MaskedLoad, ty))
    }

    /// Each lane by itself, `stride` bytes after the one before.
    pub fn load_lanes(&mut self, func: &Function, ty: Type, site: Site, stride: i32) -> Node {
        let instructions = price_at_worst(func, Op::Insert, ty) * ty.lane_count();
        self.push(Action::Load(site, Transfer::ByLanes { stride }), &[], ty, instructions)
    }

    /// Each lane by itself, at its index from the site.
    pub fn gather(&mut self, func: &Function, ty: Type, site: Site, indices: Node, indexing: Indexing) -> Node {
        let index_type = self.ty(indices);
        let inserts = price_at_worst(func, Op::Insert, ty) * ty.lane_count();
        if let Action::Load(first, Transfer::Whole) = self.steps[indices].action {
            let in_memory = Indices::InMemory { site: first, ty: index_type.lane() };
            return self.push(Action::Gather(site, in_memory, indexing), &[], ty, inserts + ty.lane_count());
        }

        let extracts = price_at_worst(func, Op::Extract, index_type) * ty.lane_count();
        self.push(Action::Gather(site, Indices::Operand, indexing), &[indices], ty, inserts + extracts)
    }

    pub fn store(&mut self, func: &Function, site: Site, vector: Node) -> Node {
        let instructions = vector_registers(func, self.ty(vector));
        self.push(Action::Store(site, Transfer::Whole), &[vector], Type::VOID, instructions)
    }

    pub fn store_masked(&mut self, func: &Function, site: Site, vector: Node, mask: Node) -> Node {
        let instructions = price_at_worst(func, Op::MaskedStore, self.ty(vector));
        self.push(Action::Store(site, Transfer::Masked), &[vector, mask], Type::VOID, instructions)
    }

    pub fn store_lanes(&mut self, func: &Function, site: Site, vector: Node, stride: i32) -> Node {
        let ty = self.ty(vector);
        let instructions = price_at_worst(func, Op::Extract, ty) * ty.lane_count();
        self.push(Action::Store(site, Transfer::ByLanes { stride }), &[vector], Type::VOID, instructions)
    }

    /// The same bytes as other lanes, which costs nothing.
    pub fn reinterpret(&mut self, mut operand: Node, lane: Type) -> Node {
        if self.steps[operand].action == Action::Convert(Op::Bitcast) {
            operand = self.steps[operand].operands[0];
        }

        let from = self.ty(operand);
        let to = from.divided_into(lane);
        match self.steps[operand].action {
            _ if from == to => operand,
            Action::Constant(bits) if from.lane_count() == to.lane_count() => self.constant(to, bits),
            _ => self.push(Action::Convert(Op::Bitcast), &[operand], to, 0),
        }
    }

    pub fn unary(&mut self, func: &Function, op: Op, operand: Node) -> Result<Node, Unsupported> {
        let ty = self.ty(operand);
        Ok(self.push(Action::Arithmetic(op), &[operand], ty, price(func, op, ty, ty)?))
    }

    /// A comparison gives a mask, and an ordering of floats signals on a NaN.
    pub fn binary(&mut self, func: &Function, op: Op, left: Node, right: Node) -> Result<Node, Unsupported> {
        let operand = self.ty(left);
        let ty = match op {
            Op::SumProducts => operand.divided_into(Type::I32),
            Op::SumDistances => operand.divided_into(Type::I64),
            _ if op.is_test() => operand.with_integer_lanes(),
            _ => operand,
        };
        let instructions = match op {
            Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR => self.price_shift(func, op, right)?,
            _ if op.class() == Class::Division => self.price_division(func, op, right)?,
            _ => price(func, op, operand, ty)?,
        };
        Ok(self.push(Action::Arithmetic(op), &[left, right], ty, instructions))
    }

    fn price_shift(&self, func: &Function, op: Op, counts: Node) -> Result<u32, Unsupported> {
        let ty = self.ty(counts);
        if matches!(self.steps[counts].action, Action::Constant(_) | Action::Splat(_)) {
            return price(func, op, ty, ty);
        }
        if !func.target.vectors.has_shift_by_lane(func.features, op, ty) {
            return Err(Unsupported { op, lane: ty.lane() });
        }
        // The counts are first taken modulo the width.
        Ok(price(func, op, ty, ty)? + price(func, Op::And, ty, ty)?)
    }

    /// The pass `divide` makes a product of a division by a constant. Any other would go lane by lane.
    fn price_division(&self, func: &Function, op: Op, divisors: Node) -> Result<u32, Unsupported> {
        let ty = self.ty(divisors);
        let unsupported = Unsupported { op, lane: ty.lane() };
        let Action::Constant(bits) = self.steps[divisors].action else { return Err(unsupported) };
        let divisor = ty.lane().signed(bits);
        if (-1..=1).contains(&divisor) {
            return Err(unsupported);
        }

        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let main = match is_signed {
            true if divisor.unsigned_abs().is_power_of_two() => Op::AShr,
            true => Op::SMulHigh,
            false => Op::UMulHigh,
        };
        let instructions = |op| func.target.vectors.instructions(func.features, op, ty, ty).ok_or(unsupported);
        let quotient = instructions(main)? + QUOTIENT_INSTRUCTIONS * vector_registers(func, ty);
        if matches!(op, Op::SDiv | Op::UDiv) {
            return Ok(quotient);
        }
        Ok(quotient + instructions(Op::Mul)? + instructions(Op::Sub)?)
    }

    /// With these bits in each lane on the right.
    pub fn with_constant(&mut self, func: &Function, op: Op, left: Node, bits: u128) -> Result<Node, Unsupported> {
        let right = self.constant(self.ty(left), bits);
        self.binary(func, op, left, right)
    }

    pub fn not(&mut self, func: &Function, mask: Node) -> Result<Node, Unsupported> {
        self.with_constant(func, Op::Xor, mask, u128::MAX)
    }

    /// To as many lanes of another type.
    pub fn convert(&mut self, func: &Function, op: Op, operand: Node, lane: Type) -> Result<Node, Unsupported> {
        let from = self.ty(operand);
        let to = from.with_lane(lane);
        Ok(self.push(Action::Convert(op), &[operand], to, price(func, op, from, to)?))
    }

    /// Truncates integer lanes, widens them with `extension`, or leaves them, as `lane` requires.
    pub fn resize(&mut self, func: &Function, extension: Op, operand: Node, lane: Type) -> Result<Node, Unsupported> {
        match self.ty(operand).lane().bits().cmp(&lane.bits()) {
            std::cmp::Ordering::Less => self.convert(func, extension, operand, lane),
            std::cmp::Ordering::Equal => Ok(operand),
            std::cmp::Ordering::Greater => self.convert(func, Op::Trunc, operand, lane),
        }
    }

    /// All three have lanes of one width, and each lane of the mask is all ones or all zeros.
    pub fn blend(&mut self, func: &Function, mask: Node, if_set: Node, if_clear: Node) -> Result<Node, Unsupported> {
        let ty = self.ty(if_set);
        if self.steps[if_clear].action == Action::Constant(0) {
            return self.keep(func, mask, if_set);
        }
        let if_clear = self.reinterpret(if_clear, ty.lane());
        Ok(self.push(Action::Blend, &[mask, if_set, if_clear], ty, price(func, Op::Blend, ty, ty)?))
    }

    /// Clears the lanes that are off in the mask.
    pub fn keep(&mut self, func: &Function, mask: Node, vector: Node) -> Result<Node, Unsupported> {
        let bits = self.reinterpret(vector, self.ty(mask).lane());
        let kept = self.binary(func, Op::And, bits, mask)?;
        Ok(self.reinterpret(kept, self.ty(vector).lane()))
    }

    /// With one index for each lane, counted through the sources. The caller knows what its pattern costs.
    pub(super) fn shuffle(&mut self, sources: &[Node], indices: impl Iterator<Item = u32>, instructions: u32) -> Node {
        let indices: Vec<u16> = indices.map(|index| index as u16).collect();
        let ty = Type::vector(self.ty(sources[0]).lane(), indices.len() as u32);
        self.push(Action::Shuffle(indices), sources, ty, instructions)
    }

    /// The `count` lanes from number `first` on.
    pub(super) fn part(&mut self, whole: Node, first: u32, count: u32) -> Node {
        if count == self.ty(whole).lane_count() { whole } else { self.shuffle(&[whole], first..first + count, 0) }
    }

    pub fn reverse(&mut self, func: &Function, vector: Node) -> Result<Node, Unsupported> {
        let ty = self.ty(vector);
        Ok(self.shuffle(&[vector], (0..ty.lane_count()).rev(), price(func, Op::Shuffle, ty, ty)?))
    }

    /// The last lane of `earlier`, and then all but the last of `later`.
    pub fn splice(&mut self, func: &Function, earlier: Node, later: Node) -> Node {
        let ty = self.ty(earlier);
        let last = ty.lane_count() - 1;
        self.shuffle(&[earlier, later], last..last + ty.lane_count(), SPLICE_INSTRUCTIONS * vector_registers(func, ty))
    }

    /// Combines the halves of a vector by an associative operation, until it has at most so many bytes.
    pub fn fold_to_size(&mut self, func: &Function, op: Op, mut whole: Node, bytes: u32) -> Result<Node, Unsupported> {
        while self.ty(whole).bytes() > bytes {
            let count = self.ty(whole).lane_count() / 2;
            let low = self.part(whole, 0, count);
            let high = self.part(whole, count, count);
            whole = self.binary(func, op, low, high)?;
        }
        Ok(whole)
    }
}
