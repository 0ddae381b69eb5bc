//! Checks every rule through the shipped matcher.
//!
//! Each pattern is built at every combination of types that verifies, with every choice of constants and
//! of the root's promises. If the matcher rewrites it, old and new must agree wherever the old is defined:
//! on all inputs at small widths, and on boundary values at the real ones. A rule that never fires fails.
//!
//! A rule on floats is checked again under the permissions of `-ffast-math`, and may differ only as each of them allows.

use super::bits::Bits;
use super::{Rewriter, Root, rewrite};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use weft_ir::*;
use weft_rules::{Operation, Rule, Term};

struct Tier {
    types: &'static [Type],
    /// Beyond these counts, combinations of constants and of inputs are sampled.
    most_constants: usize,
    most_inputs: usize,
}

const SMALL: Tier =
    Tier { types: &[Type::I1, Type::int(2), Type::int(3), Type::int(4)], most_constants: 4096, most_inputs: 4096 };
const REAL: Tier = Tier {
    types: &[Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::PTR, Type::F32, Type::F64, Type::F80],
    most_constants: 600,
    most_inputs: 40,
};

/// The sets of permissions that a rule on floats is tried under. Each that GCC allows alone is there alone.
const PERMISSIONS: [FunctionFlags; 6] = [
    FunctionFlags::NO_SIGNED_ZEROS,
    FunctionFlags::FINITE_MATH_ONLY,
    FunctionFlags::NO_SIGNED_ZEROS.union(FunctionFlags::FINITE_MATH_ONLY),
    FunctionFlags::RECIPROCAL_MATH,
    FunctionFlags::NO_SIGNED_ZEROS.union(FunctionFlags::ASSOCIATIVE_MATH),
    FunctionFlags::FAST_MATH,
];

/// The permissions that let a result be rounded in another way.
const INEXACT: FunctionFlags =
    FunctionFlags::ASSOCIATIVE_MATH.union(FunctionFlags::RECIPROCAL_MATH).union(FunctionFlags::UNSAFE_MATH);

const FLOATS: Tier = Tier { types: &[Type::I1, Type::F32, Type::F64], most_constants: 100, most_inputs: 200 };

/// Whether the permissions leave this value of an operand or a result free to change anything.
fn is_excused(flags: FunctionFlags, ty: Type, bits: u128) -> bool {
    if !ty.is_float() {
        return false;
    }
    let magnitude = float_to_f64(ty, bits).abs();
    let is_moderate = (0.01..100.0).contains(&magnitude) || magnitude == 0.0;
    flags.contains(FunctionFlags::FINITE_MATH_ONLY) && !magnitude.is_finite()
        || flags.intersects(INEXACT) && !is_moderate
}

fn is_close_enough(flags: FunctionFlags, ty: Type, expected: u128, actual: u128) -> bool {
    if actual == expected || !ty.is_float() {
        return actual == expected;
    }
    let distance = (float_to_f64(ty, expected) - float_to_f64(ty, actual)).abs();
    is_nan(ty, expected) && is_nan(ty, actual)
        || flags.contains(FunctionFlags::NO_SIGNED_ZEROS) && distance == 0.0
        || flags.intersects(INEXACT) && distance < 1e-4
}

fn values_of(ty: Type) -> Vec<u128> {
    if ty.is_float() {
        let numbers = [0.0, 1.0, 2.0, 0.1, 3.0, 0.5, 1e30, 1e-40, 16_777_217.0, f64::INFINITY, f64::NAN];
        return numbers.iter().flat_map(|&it| [it, -it]).map(|it| float_from_f64(ty, it)).collect();
    } else if ty.bits() <= 4 {
        return (0..=ty.mask()).collect();
    }
    let width = u128::from(ty.bits());
    let sign = ty.sign_bit();
    let edges =
        [0, 1, 2, 3, 4, 8, 24, 255, 256, width - 8, width - 1, width, sign - 1, sign, 1 << (width / 2), 0xffff_ffff];
    let all: std::collections::BTreeSet<u128> =
        edges.iter().flat_map(|&it| [it, it.wrapping_neg()]).map(|it| it & ty.mask()).collect();
    all.into_iter().collect()
}

/// Every way to take one item from each list, or a sample if there are more than `most`.
fn combinations<T: Copy>(lists: &[Vec<T>], most: usize, random: &mut Rng) -> Vec<Vec<T>> {
    let total: usize = lists.iter().map(Vec::len).product();
    let decode = |mut number: usize| {
        let take = |list: &Vec<T>| {
            let item = list[number % list.len()];
            number /= list.len();
            item
        };
        lists.iter().map(take).collect()
    };
    (0..total.min(most)).map(|index| if total <= most { index } else { random.usize(..total) }).map(decode).collect()
}

/// A pattern as a list of nodes, operands first. Equal names share a node.
enum Node {
    Variable,
    Constant,
    Literal(String),
    Operation(Op, Promises, Vec<usize>),
}

fn flatten(term: &Term, nodes: &mut Vec<Node>, names: &mut FxHashMap<String, usize>) -> usize {
    let (name, node) = match term {
        Term::Variable(name) | Term::Constant(name) if names.contains_key(name) => return names[name],
        Term::Variable(name) => (Some(name), Node::Variable),
        Term::Constant(name) => (Some(name), Node::Constant),
        Term::Literal(text) | Term::Computed(text) => (None, Node::Literal(text.clone())),
        Term::Operation(Operation { op, promises, name, operands, .. }) => {
            let op = *Op::ALL.iter().find(|it| format!("{it:?}") == *op).unwrap();
            let promises = promises.iter().map(|it| Promises::from_name(&it.to_uppercase()).unwrap()).collect();
            (
                name.as_ref(),
                Node::Operation(op, promises, operands.iter().map(|it| flatten(it, nodes, names)).collect()),
            )
        }
    };
    names.extend(name.map(|name| (name.clone(), nodes.len())));
    nodes.push(node);
    nodes.len() - 1
}

/// Every assignment of these types to the nodes that the verifier would accept.
fn typings(nodes: &[Node], types: &[Type]) -> Vec<Vec<Type>> {
    nodes.iter().fold(vec![Vec::new()], |partial, node| {
        let extended = partial.iter().flat_map(|known| types.iter().map(|&ty| [&known[..], &[ty]].concat()));
        let fits = |typing: &Vec<Type>| match node {
            Node::Operation(op, _, operands) => {
                types_fit(*op, typing[typing.len() - 1], &operands.iter().map(|&it| typing[it]).collect::<Vec<_>>())
            }
            _ => true,
        };
        extended.filter(fits).collect()
    })
}

struct Probe {
    func: Function,
    fired: &'static str,
}

impl Rewriter for Probe {
    fn func(&self) -> &Function {
        &self.func
    }

    fn func_mut(&mut self) -> &mut Function {
        &mut self.func
    }

    fn permits(&mut self, rule: &'static str) -> bool {
        self.fired = rule;
        true
    }

    fn once(&self, _: Value) -> bool {
        true
    }

    fn make(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let types: Vec<Type> = operands.iter().map(|&operand| self.ty(operand)).collect();
        assert!(
            types_fit(instruction.op, instruction.ty, &types),
            "{} builds {instruction:?} of {types:?}",
            self.fired
        );
        self.func.insert(Position::End(self.func.entry()), instruction, operands, Loc::NONE)
    }
}

/// None if the value is undefined, or if the permissions `flags` leave it open.
fn run(func: &Function, flags: FunctionFlags, inputs: &[u128], value: Value) -> Option<u128> {
    compute(func, flags, inputs, value).filter(|&bits| !is_excused(flags, func.ty(value), bits))
}

fn compute(func: &Function, flags: FunctionFlags, inputs: &[u128], value: Value) -> Option<u128> {
    if func.op(value) == Op::Param {
        return Some(inputs[func.aux(value) as usize]);
    } else if let Some(bits) = func.as_bits(value) {
        return Some(bits);
    }
    let mut operands = [0; 3];
    for (bits, operand) in operands.iter_mut().zip(func.operands(value)) {
        *bits = run(func, flags, inputs, operand)?;
    }
    evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands).value()
}

/// Builds one instance of the pattern, and returns its root.
fn instantiate(nodes: &[Node], typing: &[Type], constants: &[u128], root_promises: Promises) -> (Probe, Value) {
    let mut probe =
        Probe { func: Function::new(Default::default(), Symbol::from_u32(0), Signature::default()), fired: "" };
    let mut values: Vec<Value> = Vec::new();
    let mut constants = constants.iter();
    for (node, &ty) in nodes.iter().zip(typing) {
        values.push(match node {
            Node::Variable => probe.func.add_parameter(probe.func.entry(), ty),
            Node::Constant => probe.func.constant(ty, *constants.next().unwrap()),
            Node::Literal(text) if text.contains('.') => probe.constant(Bits::float(ty, text.parse().unwrap())),
            Node::Literal(text) => probe.func.int(ty, text.parse().unwrap()),
            Node::Operation(op, promises, operands) => {
                let promises = if values.len() + 1 == nodes.len() { *promises | root_promises } else { *promises };
                let operands: Vec<Value> = operands.iter().map(|&operand| values[operand]).collect();
                probe.make(Instruction::new(*op, ty).with_promises(promises), &operands)
            }
        });
    }
    (probe, values[nodes.len() - 1])
}

fn check(rule: &Rule, tier: &Tier, flags: FunctionFlags, fired: &mut FxHashSet<&'static str>) {
    let mut nodes = Vec::new();
    let mut random = Rng::with_seed(7);
    flatten(&Term::Operation(rule.pattern.clone()), &mut nodes, &mut FxHashMap::default());
    let Some(&Node::Operation(root_op, ..)) = nodes.last() else { unreachable!() };
    let copies_promises = format!("{:?}", rule.result).contains("\"*\"");
    let extra_promises = allowed_promises(root_op).iter().filter(|_| copies_promises).chain([Promises::empty()]);
    let typings = typings(&nodes, tier.types);
    for (root_promises, typing) in
        extra_promises.flat_map(|promises| typings.iter().map(move |typing| (promises, typing)))
    {
        let choices = |wanted: fn(&Node) -> bool| -> Vec<Vec<u128>> {
            nodes.iter().zip(typing).filter(|(node, _)| wanted(node)).map(|(_, &ty)| values_of(ty)).collect()
        };
        let all_inputs = combinations(&choices(|it| matches!(it, Node::Variable)), tier.most_inputs, &mut random);
        for constants in combinations(&choices(|it| matches!(it, Node::Constant)), tier.most_constants, &mut random) {
            let (mut probe, old) = instantiate(&nodes, typing, &constants, root_promises);
            probe.func.flags = flags;
            let root =
                Root::new(&probe.func, probe.func.instruction(old), &probe.func.operands(old).collect::<Vec<_>>());
            let Some(new) = rewrite(&mut probe, &root) else { continue };
            let ty = probe.ty(old);
            assert_eq!(probe.ty(new), ty, "{} changes the type", probe.fired);
            fired.insert(probe.fired);
            for inputs in &all_inputs {
                let Some(expected) = run(&probe.func, flags, inputs, old) else { continue };
                let actual = run(&probe.func, FunctionFlags::empty(), inputs, new);
                assert!(
                    actual.is_some_and(|actual| is_close_enough(flags, ty, expected, actual)),
                    "{}: at {typing:?} under {flags:?}, constants {constants:?} and inputs {inputs:?} give {actual:?}, not {expected}",
                    probe.fired
                );
            }
        }
    }
}

#[test]
fn every_rule_fires_and_keeps_the_meaning() {
    let rules = weft_rules::parse(include_str!("arithmetic.rules")).unwrap();
    let mut fired = FxHashSet::default();
    let is_wrong = |rule: &&Rule| {
        let all_tiers = || {
            check(rule, &SMALL, FunctionFlags::empty(), &mut fired);
            check(rule, &REAL, FunctionFlags::empty(), &mut fired);
            for flags in PERMISSIONS {
                check(rule, &FLOATS, flags, &mut fired);
            }
        };
        catch_unwind(AssertUnwindSafe(all_tiers)).is_err()
    };
    let wrong: Vec<&str> = rules.iter().filter(is_wrong).map(|rule| rule.name.as_str()).collect();
    let names: FxHashSet<&str> = rules.iter().map(|rule| rule.name.as_str()).collect();
    assert_eq!(names.len(), rules.len(), "two rules share a name");
    let idle: Vec<&str> = names.into_iter().filter(|name| !fired.contains(name)).collect();
    assert!(wrong.is_empty() && idle.is_empty(), "wrong: {wrong:?}; never fire: {idle:?}");
}
