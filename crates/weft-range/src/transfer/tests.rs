//! Soundness of every transfer function, judged by the IR's evaluator.
//!
//! Whatever members the operands' ranges hold, the result must lie in the forward range, and each
//! operand in its backward range for any range around that result. Small widths are checked over all
//! inputs; wide integers and floats by seeded samples.

use super::operation::{Operation, Rounding};
use super::{backward, forward};
use crate::domain::{Ints, Known, Range};
use fastrand::Rng;
use weft_ir::{Instruction, Op, Outcome, Promises, Type, evaluate, float_from_f64};

/// An instruction and the types of its operands.
type Form = (Instruction, Vec<Type>);

fn promise_sets(op: Op) -> Vec<Promises> {
    let none = Promises::empty();
    let nsw = Promises::NSW;
    let nuw = Promises::NUW;
    let exact = Promises::EXACT;
    let in_range = Promises::IN_RANGE;
    match op {
        Op::Add | Op::Sub | Op::Mul => vec![none, nsw, nuw, nsw | nuw],
        Op::Abs => vec![none, nsw],
        Op::Shl | Op::Clz | Op::Ctz | Op::PtrAdd => vec![none, in_range],
        Op::LShr | Op::AShr => vec![none, in_range, exact],
        Op::SDiv | Op::UDiv => vec![none, exact],
        _ => vec![none],
    }
}

/// Every operation whose first operand, or whose arms, can have this type.
fn forms(ty: Type) -> Vec<Form> {
    let others = [1, 2, 3, 5, 8, 32, 64, 128].map(Type::int).into_iter().chain(FLOATS);
    let mut forms = Vec::new();
    for &op in Op::ALL.iter().filter(|op| op.is_arithmetic() && op.arity() > Some(0)) {
        let on_floats = op.name().starts_with('f');
        let results: Vec<Type> = match op {
            _ if op.is_vector_operation() || op.is_only_lanewise() => vec![],
            Op::Select => vec![ty],
            Op::Bitcast => others.clone().filter(|to| to.bits() == ty.bits() && *to != ty).collect(),
            _ if on_floats != ty.is_float() => vec![],
            Op::PtrAdd | Op::PtrToInt | Op::IntToPtr if ty != Type::I64 => vec![],
            Op::ByteSwap if !ty.bits().is_multiple_of(16) => vec![],
            Op::ZExt | Op::SExt => others.clone().filter(|to| to.is_int() && to.bits() > ty.bits()).collect(),
            Op::Trunc => others.clone().filter(|to| to.is_int() && to.bits() < ty.bits()).collect(),
            Op::FloatToSInt | Op::FloatToUInt => vec![Type::I8, Type::I32, Type::I64, Type::I128],
            Op::FConvert | Op::SIntToFloat | Op::UIntToFloat => FLOATS.into_iter().filter(|&to| to != ty).collect(),
            _ => vec![if op.is_test() { Type::I1 } else { ty }],
        };
        let operands = if op == Op::Select { vec![Type::I1, ty, ty] } else { vec![ty; op.arity().unwrap()] };
        for result in results {
            let promised = promise_sets(op).into_iter().map(|set| Instruction::new(op, result).with_promises(set));
            forms.extend(promised.map(|instruction| (instruction, operands.clone())));
        }
    }
    forms
}

const FLOATS: [Type; 4] = [Type::F32, Type::F64, Type::F80, Type::F128];

/// A range and some or all of its members.
#[derive(Clone)]
struct Sample {
    range: Range,
    members: Vec<u128>,
}

fn whole(range: Range, ty: Type) -> Sample {
    Sample { range, members: (0..=ty.mask()).filter(|&bits| range.contains(bits)).collect() }
}

fn around(ty: Type, members: Vec<u128>) -> Sample {
    let range = members.iter().fold(Range::empty(ty), |all, &bits| all.union(&Range::constant(ty, bits)));
    assert!(members.iter().all(|&bits| range.contains(bits)), "{range} lost one of {members:x?}");
    Sample { range, members }
}

fn combinations(operands: &[Sample], same: bool) -> Vec<Vec<u128>> {
    if same {
        return operands[0].members.iter().map(|&bits| vec![bits; 2]).collect();
    }
    operands.iter().fold(vec![vec![]], |heads, operand| {
        heads.iter().flat_map(|head| operand.members.iter().map(move |&bits| [&head[..], &[bits]].concat())).collect()
    })
}

/// Checks both directions, with and without the exact treatment of tiny sets.
fn check(operation: Operation, types: &[Type], operands: &[Sample], results: impl FnOnce(&[u128]) -> Vec<Range>) {
    let ranges: Vec<Range> = operands.iter().map(|operand| operand.range).collect();
    let mut runs = Vec::new();
    for inputs in combinations(operands, operation.same_operands) {
        match evaluate(operation.instruction, types[0], &inputs) {
            Outcome::Value(output) => runs.push((inputs, output)),
            Outcome::Unspecified if operation.instruction.op != Op::FSqrt => {
                assert!(forward(operation, &ranges).is_full(), "{operation:?} of {ranges:?} may give anything");
            }
            _ => {}
        }
    }
    for computed in [forward(operation, &ranges), forward::on_intervals(operation, &ranges)] {
        for (inputs, output) in &runs {
            assert!(
                computed.contains(*output),
                "{operation:?} of {ranges:?} is {computed}, but {inputs:x?} give {output:x}"
            );
        }
    }
    let outputs: Vec<u128> = runs.iter().map(|&(_, output)| output).collect();
    for result in results(&outputs).iter().filter(|result| !result.is_empty()) {
        for (index, &ty) in types.iter().enumerate() {
            for direction in [backward, backward::on_intervals] {
                let allowed = direction(operation, result, &ranges, index, ty);
                for (inputs, _) in runs
                    .iter()
                    .filter(|&&(_, output)| Range::constant(operation.instruction.ty, output).is_subset(result))
                {
                    assert!(
                        allowed.contains(inputs[index]),
                        "{operation:?} of {ranges:?} is in {result}, so operand {index} is {allowed}, not {inputs:x?}"
                    );
                }
            }
        }
    }
}

/// Every interval of a small type, those that wrap included.
fn intervals(ty: Type) -> Vec<Sample> {
    let arc = |first: u128, reach: u128| around(ty, (0..=reach).map(|step| (first + step) & ty.mask()).collect());
    let arcs = (0..=ty.mask()).flat_map(|first| (0..ty.mask()).map(move |reach| arc(first, reach)));
    arcs.chain([whole(Range::full(ty), ty)]).collect()
}

#[test]
fn integer_operations_are_sound_on_every_interval_of_up_to_three_bits() {
    let mut rng = Rng::with_seed(1);
    for ty in [1, 2, 3].map(Type::int) {
        let all = intervals(ty);
        let truths = intervals(Type::I1);
        for (instruction, types) in forms(ty) {
            let lefts = if instruction.op == Op::Select { &truths } else { &all };
            let rights = if types.len() == 1 { &all[..2] } else { &all };
            for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
                let operands = [left, right, &all[rng.usize(..all.len())]].map(Sample::clone);
                let results = |outputs: &[u128]| some_results(&mut rng, instruction.ty, outputs);
                check(Operation::new(instruction), &types, &operands[..types.len()], results);
            }
        }
    }
}

/// Ranges around a few of the results that occurred.
fn some_results(rng: &mut Rng, ty: Type, outputs: &[u128]) -> Vec<Range> {
    let mut pick = || rng.choice(outputs).copied();
    let (Some(one), Some(other)) = (pick(), pick()) else { return Vec::new() };
    let spanning = match ty.is_float() {
        true => around(ty, vec![one, other]).range,
        false => Range::unsigned(ty, one.min(other), one.max(other)),
    };
    vec![Range::constant(ty, one), spanning]
}

/// Any set of a small type: scattered members, or an interval with some bits known.
fn any_small_set(rng: &mut Rng, ty: Type) -> Sample {
    let mut bits = || rng.u64(..=ty.mask() as u64);
    let low = bits();
    let high = bits();
    let mask = bits() & bits();
    let pattern = bits();
    let range = match rng.u8(..4) {
        0 => Range::constant(ty, low.into()),
        1 => around(ty, (0..rng.usize(1..12)).map(|_| rng.u128(..=ty.mask())).collect()).range,
        2 => Ints::between(ty.bits(), ty.signed(low.into()) as i64, ty.signed(high.into()) as i64).into(),
        _ => Ints::between(ty.bits(), low, high).knowing(Known::exactly(pattern, ty.bits()).keep(mask)).into(),
    };
    if range.is_empty() { any_small_set(rng, ty) } else { whole(range, ty) }
}

/// Numbers near the places where integer arithmetic changes its behaviour.
fn edge_integer(rng: &mut Rng, ty: Type) -> u128 {
    let base = [0, 0, ty.sign_bit(), 1 << rng.u32(..ty.bits()), rng.u128(..) >> rng.u32(..128)][rng.usize(..5)];
    let near = base.wrapping_add(rng.i128(-3..70) as u128);
    (if rng.u8(..4) == 0 { near.wrapping_neg() } else { near }) & ty.mask()
}

fn edge_float(rng: &mut Rng, ty: Type) -> u128 {
    let special = [0.0, 0.0, 1.0, 0.1, 5e-324, 1e-45, 3.4e38, f64::MAX, 2f64.powi(63), f64::INFINITY, f64::NAN];
    let number = if rng.bool() { special[rng.usize(..special.len())] } else { rng.f64() * 2f64.powi(rng.i32(-9..40)) };
    let mut bits = float_from_f64(ty, number);
    if rng.u8(..4) == 0 {
        // Arithmetic reaches the numbers of a wide type that lie between and beyond the doubles.
        let op = if rng.bool() { Op::FMul } else { Op::FDiv };
        let other = edge_float(rng, ty);
        bits = evaluate(Instruction::new(op, ty), ty, &[bits, other]).value().unwrap();
    }
    if rng.bool() { bits ^ ty.sign_bit() } else { bits }
}

fn any_large_set(rng: &mut Rng, ty: Type) -> Sample {
    let edge = if ty.is_float() { edge_float } else { edge_integer };
    let mut sample = around(ty, (0..rng.usize(1..4)).map(|_| edge(rng, ty)).collect());
    if !ty.is_float() && rng.bool() {
        let low = *sample.members.iter().min().unwrap();
        let high = *sample.members.iter().max().unwrap();
        sample.range = sample.range.union(&Range::unsigned(ty, low, high));
        sample.members.extend([rng.u128(low..=high), rng.u128(low..=high)]);
    }
    sample
}

fn check_samples(seed: u64, types: &[Type], rounds: usize, sample: fn(&mut Rng, Type) -> Sample) {
    let mut rng = Rng::with_seed(seed);
    for (instruction, types) in types.iter().flat_map(|&ty| forms(ty)) {
        for round in 0..rounds {
            let mut operands: Vec<Sample> = types.iter().map(|&ty| sample(&mut rng, ty)).collect();
            let same_operands = types.len() == 2 && round % 8 == 0;
            if same_operands {
                operands[1] = operands[0].clone();
            }
            let rounding = if round % 5 == 0 { Rounding::Any } else { Rounding::Nearest };
            let operation = Operation { instruction, same_operands, rounding, may_contract: false };
            check(operation, &types, &operands, |outputs| some_results(&mut rng, instruction.ty, outputs));
        }
    }
}

#[test]
fn integer_operations_are_sound_on_all_members_of_scattered_sets() {
    check_samples(2, &[4, 5, 6].map(Type::int), 400, any_small_set);
}

#[test]
fn integer_operations_are_sound_at_the_edges_of_wide_types() {
    check_samples(3, &[16, 32, 63, 64, 128].map(Type::int), 400, any_large_set);
}

#[test]
fn float_operations_are_sound() {
    check_samples(4, &FLOATS, 2000, any_large_set);
}

/// Checks the operand of `op` with a constant against the members that truly give a result in `result`.
fn check_exact(op: Op, ty: Type, own: &Sample, constant: u128, result: &Range) {
    let operation = Operation::plain(op, ty);
    let gives_result =
        |&bits: &u128| result.contains(evaluate(operation.instruction, ty, &[bits, constant]).value().unwrap());
    let expected: Vec<u128> = (0..=ty.mask()).filter(|bits| own.members.contains(bits)).filter(gives_result).collect();

    // The domain's sub-ranges are in signed order.
    let starts_run = |&&bits: &&u128| bits == ty.sign_bit() || !expected.contains(&(bits.wrapping_sub(1) & ty.mask()));
    if expected.iter().filter(starts_run).count() <= 6 {
        let allowed = backward::on_intervals(operation, result, &[own.range, Range::constant(ty, constant)], 0, ty);
        assert_eq!(whole(allowed, ty).members, expected, "{op:?} of {} and {constant} in {result}", own.range);
    }
}

#[test]
fn masks_and_wrapped_differences_are_exact_backward_where_sub_ranges_suffice() {
    let ty = Type::int(4);
    let all = intervals(ty);
    let mut rng = Rng::with_seed(5);
    for op in [Op::And, Op::Or, Op::Sub] {
        for constant in 0..=ty.mask() {
            for result in &all {
                let own = &all[rng.usize(..all.len())];
                let image = forward(Operation::plain(op, ty), &[own.range, Range::constant(ty, constant)]);
                let result = result.range.intersection(&image);
                if !result.is_empty() {
                    check_exact(op, ty, own, constant, &result);
                }
            }
        }
    }
}

#[test]
fn a_truncation_is_exact_backward_over_a_few_periods() {
    let own = Range::unsigned(Type::I32, 0, 1000);
    let result = Range::unsigned(Type::I8, 10, 14);
    let allowed = backward(Operation::plain(Op::Trunc, Type::I8), &result, &[own], 0, Type::I32);
    assert_eq!(allowed.to_string(), "[10, 14] or [266, 270] or [522, 526] or [778, 782]");
}

#[test]
fn holes_and_bits_survive_arithmetic() {
    let of = |op, a: Range, b: u128| forward(Operation::plain(op, Type::I32), &[a, Range::constant(Type::I32, b)]);
    let two_parts = Range::unsigned(Type::I32, 1, 30).union(&Range::unsigned(Type::I32, 100, 120));
    assert_eq!(of(Op::Add, two_parts, 1000).to_string(), "[1001, 1030] or [1100, 1120]");
    assert_eq!(of(Op::Shl, two_parts, 2).to_string(), "[4, 120] or [400, 480] with bits 0x0 under 0x3");
    assert_eq!(of(Op::Mul, Range::unsigned(Type::I32, 0, 2), 7).to_string(), "0 or 7 or 14");
}
