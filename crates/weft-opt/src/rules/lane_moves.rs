//! Rewrites of the operations that move lanes about. Each follows a lane back to where it came from.
//!
//! ```text
//! %w = insert %v, %x, 1
//! %s = shuffle %w, undef, [1, 0, 3, 2]
//! %y = extract %s, 0                      =>    %y is %x
//! ```
//!
//! Cost: at most one step for each lane of the vector at hand.

use super::rewriter::Rewriter;
use crate::limits::vectorize::SHUFFLE_GROUP_BYTES;
use weft_ir::{Function, Instruction, Op, Promises, Type, Value};

/// A lane of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lane {
    vector: Value,
    index: u32,
}

impl Lane {
    /// The lane that a shuffle of these operands reads for this index.
    fn chosen(func: &Function, (first, second): (Value, Value), index: u16) -> Lane {
        let count = func.ty(first).lane_count();
        let index = u32::from(index);
        if index < count { Lane { vector: first, index } } else { Lane { vector: second, index: index - count } }
    }

    /// The same lane one instruction earlier, if that only moved it or left it alone.
    fn earlier(self, func: &Function) -> Option<Lane> {
        match func.op(self.vector) {
            Op::Insert if func.aux(self.vector) != self.index => {
                Some(Lane { vector: func.operand(self.vector, 0), ..self })
            }
            Op::Shuffle => {
                let index = func.shuffle_indices(self.vector)[self.index as usize];
                Some(Lane::chosen(func, func.operand_pair(self.vector), index))
            }
            _ => None,
        }
    }
}

/// The same bits as another type.
pub(super) fn bitcast(rw: &mut impl Rewriter, ty: Type, value: Value) -> Value {
    let from = rw.ty(value);
    if from == ty { value } else { rw.make(Instruction::for_types(Op::Bitcast, ty, from), &[value]) }
}

pub(super) fn rewrite_bitcast(rw: &mut impl Rewriter, ty: Type, source: Value) -> Option<Value> {
    match rw.func().op(source) {
        Op::Undef if rw.permits("bitcast_undef") => Some(rw.func_mut().undef(ty)),
        Op::Bitcast | Op::VectorBitcast if rw.permits("bitcast_twice") => {
            let original = rw.func().operand(source, 0);
            Some(bitcast(rw, ty, original))
        }
        _ => None,
    }
}

fn extract(rw: &mut impl Rewriter, lane: Lane) -> Value {
    let ty = rw.ty(lane.vector).lane();
    rw.make(Instruction::new(Op::Extract, ty).with_aux(lane.index), &[lane.vector])
}

pub(super) fn rewrite_extract(rw: &mut impl Rewriter, vector: Value, index: u32) -> Option<Value> {
    let func = rw.func();
    let ty = func.ty(vector).lane();
    let trail = std::iter::successors(Some(Lane { vector, index }), |lane| lane.earlier(func));
    let origin = trail.take(func.ty(vector).lane_count() as usize + 1).last()?;

    let scalar = match func.op(origin.vector) {
        Op::Splat => func.operand(origin.vector, 0),
        Op::Insert if func.aux(origin.vector) == origin.index => func.operand(origin.vector, 1),
        Op::Undef => rw.func_mut().undef(ty),
        _ if origin.vector != vector => return rw.permits("extract_moved").then(|| extract(rw, origin)),
        Op::VectorBitcast => return extract_from_bitcast(rw, origin),
        _ => return None,
    };
    rw.permits("extract_known").then_some(scalar)
}

/// A lane of reinterpreted bits is a lane of the original if the two divide alike, or some bits of a scalar.
fn extract_from_bitcast(rw: &mut impl Rewriter, lane: Lane) -> Option<Value> {
    let source = rw.func().operand(lane.vector, 0);
    let from = rw.ty(source);
    let ty = rw.ty(lane.vector).lane();
    if from.is_vector() && from.lane().bits() == ty.bits() && rw.permits("extract_reinterpreted") {
        let original = extract(rw, Lane { vector: source, ..lane });
        return Some(bitcast(rw, ty, original));
    }
    if !from.is_int() || !rw.permits("extract_from_number") {
        return None;
    }

    let position = rw.func_mut().constant(from, (lane.index * ty.bits()).into());
    let lowered = rw.build(Op::LShr, from, Promises::empty(), &[source, position]);
    let bits = rw.build(Op::Trunc, Type::int(ty.bits()), Promises::empty(), &[lowered]);
    Some(bitcast(rw, ty, bits))
}

/// The lane that a scalar was extracted from.
fn extracted_lane(func: &Function, scalar: Value) -> Option<Lane> {
    if func.op(scalar) != Op::Extract {
        return None;
    }
    Some(Lane { vector: func.operand(scalar, 0), index: func.aux(scalar) })
}

pub(super) fn rewrite_insert(rw: &mut impl Rewriter, insert: Instruction, operands: &[Value]) -> Option<Value> {
    let func = rw.func();
    let vector = operands[0];
    let scalar = operands[1];
    let is_there = extracted_lane(func, scalar) == Some(Lane { vector, index: insert.aux });
    if is_there || func.op(scalar) == Op::Undef {
        return rw.permits("insert_same").then_some(vector);
    }
    if func.op(vector) == Op::Insert && func.aux(vector) == insert.aux {
        let before = func.operand(vector, 0);
        return rw.permits("insert_again").then(|| rw.make(insert, &[before, scalar]));
    }

    // A vector that is made lane by lane may be a splat or a shuffle.
    let scalars = all_inserted(func, insert, vector, scalar)?;
    if scalars.iter().all(|&other| other == scalar) {
        return rw.permits("inserts_to_splat").then(|| rw.make(Instruction::new(Op::Splat, insert.ty), &[scalar]));
    }
    let lanes: Vec<Lane> = scalars.iter().map(|&scalar| extracted_lane(func, scalar)).collect::<Option<_>>()?;
    let gathering = Gathering::of(func, &lanes)?;
    rw.permits("inserts_to_shuffle").then(|| gathering.make(rw))
}

/// The scalars of all lanes, if this insertion ends a chain that fills them in order.
fn all_inserted(func: &Function, insert: Instruction, mut vector: Value, last: Value) -> Option<Vec<Value>> {
    if insert.aux + 1 != insert.ty.lane_count() {
        return None;
    }
    let mut scalars = vec![last; insert.ty.lane_count() as usize];
    for index in (0..insert.aux).rev() {
        if func.op(vector) != Op::Insert || func.aux(vector) != index {
            return None;
        }
        scalars[index as usize] = func.operand(vector, 1);
        vector = func.operand(vector, 0);
    }
    Some(scalars)
}

/// A shuffle in normal form: the first operand is the one that is read first, and there is no second unless it is read.
struct Gathering {
    first: Value,
    second: Option<Value>,
    indices: Vec<u16>,
}

impl Gathering {
    /// None unless the lanes come from at most two vectors of one type.
    fn of(func: &Function, lanes: &[Lane]) -> Option<Gathering> {
        let first = lanes[0].vector;
        let mut gathering = Gathering { first, second: None, indices: Vec::with_capacity(lanes.len()) };
        for lane in lanes {
            let mut index = lane.index;
            if lane.vector != first {
                let second = *gathering.second.get_or_insert(lane.vector);
                if lane.vector != second || func.ty(second) != func.ty(first) {
                    return None;
                }
                index += func.ty(first).lane_count();
            }
            gathering.indices.push(index as u16);
        }
        Some(gathering)
    }

    /// Whether it reads neighbouring lanes in order.
    fn is_run(&self) -> bool {
        self.indices.windows(2).all(|pair| pair[0] + 1 == pair[1])
    }

    fn make(&self, rw: &mut impl Rewriter) -> Value {
        let source = rw.ty(self.first);
        if self.second.is_none() && self.is_run() && self.indices.len() == source.lane_count() as usize {
            return self.first;
        }
        let shuffle = rw.func_mut().describe_shuffle(source.lane(), &self.indices);
        let second = self.second.unwrap_or_else(|| rw.func_mut().undef(source));
        rw.make(shuffle, &[self.first, second])
    }
}

pub(super) fn rewrite_shuffle(rw: &mut impl Rewriter, shuffle: Instruction, operands: &[Value]) -> Option<Value> {
    let func = rw.func();
    let indices = func.described_indices(shuffle);
    let lanes: Vec<Lane> = indices.iter().map(|&index| Lane::chosen(func, (operands[0], operands[1]), index)).collect();
    if let Some(merged) = merged_with_earlier(rw, &lanes) {
        return rw.permits("shuffle_twice").then(|| merged.make(rw));
    }

    let normal = Gathering::of(func, &lanes)?;
    if normal.second.is_none() && func.op(normal.first) == Op::Splat {
        let scalar = func.operand(normal.first, 0);
        return rw.permits("shuffle_splat").then(|| rw.make(Instruction::new(Op::Splat, shuffle.ty), &[scalar]));
    }

    let is_identity = normal.second.is_none() && normal.is_run() && shuffle.ty == func.ty(normal.first);
    let has_needless_operand = normal.second.is_none() && func.op(operands[1]) != Op::Undef;
    let is_normal = normal.indices == indices && !is_identity && !has_needless_operand;
    if is_normal || !rw.permits("shuffle_normal_form") {
        return None;
    }
    Some(normal.make(rw))
}

/// One shuffle that does the work of this one and of those that made its operands, if that is no dearer.
///
/// Any two vectors of a few wide lanes are cheap to shuffle, and so is one vector of many. Otherwise only regular
/// patterns are, and two of those seldom merge into one.
fn merged_with_earlier(rw: &impl Rewriter, lanes: &[Lane]) -> Option<Gathering> {
    let func = rw.func();
    let is_shuffled = |lane: &Lane| func.op(lane.vector) == Op::Shuffle;
    if !lanes.iter().any(is_shuffled) {
        return None;
    }

    let original = |lane: &Lane| if is_shuffled(lane) { lane.earlier(func) } else { Some(*lane) };
    let originals: Vec<Lane> = lanes.iter().map(original).collect::<Option<_>>()?;
    let merged = Gathering::of(func, &originals)?;
    let source = func.ty(merged.first);
    let register_bytes = (func.target.vectors.register_bytes)(func.features);
    let widest = source.bytes().max(lanes.len() as u32 * source.lane().bytes());
    let has_few_lanes = widest.min(register_bytes) <= SHUFFLE_GROUP_BYTES || merged.second.is_none();
    let is_cheap = source.lane().bytes() >= 4 && has_few_lanes;
    let frees_operands = lanes.iter().filter(|lane| is_shuffled(lane)).all(|lane| rw.once(lane.vector));
    if merged.is_run() || is_cheap && frees_operands { Some(merged) } else { None }
}

/// With constant indices it is a shuffle.
pub(super) fn rewrite_permute(rw: &mut impl Rewriter, ty: Type, operands: &[Value]) -> Option<Value> {
    let chosen = rw.func().as_lanes(operands[2])?;
    let choices = u128::from(2 * ty.lane_count());
    let indices: Vec<u16> = chosen.all().iter().map(|index| (index % choices) as u16).collect();
    shuffle_instead(rw, "permute_by_constant", &operands[..2], &indices)
}

/// With a constant mask it is a shuffle.
pub(super) fn rewrite_blend(rw: &mut impl Rewriter, ty: Type, operands: &[Value]) -> Option<Value> {
    if operands[1] == operands[2] {
        return rw.permits("blend_same").then_some(operands[1]);
    }
    let mask = rw.func().as_lanes(operands[0])?;
    let source = |lane: u32| if mask.lane(lane) & ty.lane().sign_bit() != 0 { lane } else { ty.lane_count() + lane };
    let indices: Vec<u16> = (0..ty.lane_count()).map(|lane| source(lane) as u16).collect();
    shuffle_instead(rw, "blend_by_constant", &operands[1..], &indices)
}

fn shuffle_instead(rw: &mut impl Rewriter, rule: &'static str, sources: &[Value], indices: &[u16]) -> Option<Value> {
    if !rw.permits(rule) {
        return None;
    }
    let lane = rw.ty(sources[0]).lane();
    let shuffle = rw.func_mut().describe_shuffle(lane, indices);
    Some(rw.make(shuffle, sources))
}
