//! The ranges of results, and of the parameters of functions whose every call is in sight.
//!
//! Each round asks every function at once, given what the rounds before have found, so each round's
//! answers are sound by themselves and recursion needs no care. After the first round only small
//! functions that were told something new are asked again; those are the wrappers that pass ranges on.

use crate::context::{Context, Session};
use crate::options::Level;
use crate::pass::Pass;
use crate::references::References;
use crate::supervise::supervise;
use crate::workers::{self, Workers};
use cranelift_entity::EntityRef;
use std::cell::OnceCell;
use weft_ir::{Attributes, ConventionId, Function, Module, Op, Symbol, Type, Value};
use weft_range::{Point, Range};

const ROUNDS: usize = 3;
/// The number of values up to which a function is asked again.
const SMALL: usize = 150;
/// How many block parameters deep, and how many of each one's arguments, a value's origin is searched.
const SEARCH_DEPTH: u32 = 2;
const SEARCH_WIDTH: usize = 6;

/// Which side of a function's boundary is worth knowing.
#[derive(Clone, Copy, Default)]
struct Wanted {
    result: bool,
    /// One bit for each of the first 32.
    parameters: u32,
    /// A call under another says nothing about the parameters.
    convention: ConventionId,
}

/// What one function shows.
#[derive(Default)]
struct Findings {
    result: Option<Range>,
    /// For each call of a function whose parameters are wanted: the callee, and the arguments that say something.
    calls: Vec<(Symbol, Vec<(usize, Range)>)>,
}

fn has_range(ty: Type) -> bool {
    ty.is_int_or_ptr() || ty.is_float()
}

fn calls(func: &Function) -> impl Iterator<Item = (Value, Symbol)> {
    func.all_instructions()
        .filter(|&value| func.op(value) == Op::Call)
        .filter_map(|call| Some((call, func.callee(call)?)))
}

/// Whether the value, or one that it may be a copy of, comes straight from memory or from an unseen function.
fn looks_arbitrary(func: &Function, value: Value, depth: u32) -> bool {
    match (func.op(value), func.block_of(value)) {
        (Op::Load, _) => true,
        (Op::Call, _) => depth < SEARCH_DEPTH || func.callee(value).is_none(),
        (Op::Param, Some(block)) if depth > 0 => {
            let mut edges = func.incoming(block).iter().take(SEARCH_WIDTH);
            edges.any(|&edge| looks_arbitrary(func, func.argument_for(edge, value), depth - 1))
        }
        _ => false,
    }
}

/// The parameters whose range could be of use: numbers, and pointers that are compared with null.
fn useful_parameters(func: &Function) -> u32 {
    let bit = |value: Value| match func.op(value) {
        Op::Param if func.block_of(value) == Some(func.entry()) => 1u32.unbounded_shl(func.aux(value)),
        _ => 0,
    };
    let numbers =
        func.parameters(func.entry()).iter().copied().filter(|&it| has_range(func.ty(it)) && func.ty(it) != Type::PTR);
    let tests =
        func.all_instructions().filter(|&it| matches!(func.op(it), Op::Eq | Op::Ne)).map(|it| func.operand_pair(it));
    let tested = tests.filter(|&(_, other)| func.op(other) == Op::Const).map(|pair| pair.0);
    numbers.chain(tested).fold(0, |bits, value| bits | bit(value))
}

fn returns(func: &Function) -> impl Iterator<Item = Value> {
    func.blocks().map(|block| func.end_of(block)).filter(|&end| func.op(end) == Op::Return)
}

/// Leaves out what would most likely be anything, since asking costs a walk over each function concerned.
fn find_wanted(module: &Module) -> Vec<Wanted> {
    let (symbols, references) = (&module.symbols, References::new(module, module.functions.iter()));
    let (mut is_called, mut arbitrary) = (vec![false; symbols.count()], vec![0u32; symbols.count()]);
    for func in &module.functions {
        for (call, callee) in calls(func) {
            is_called[callee.index()] = true;
            for (index, argument) in func.operands(call).skip(1).take(32).enumerate() {
                let is_arbitrary = func.ty(argument) != Type::PTR && looks_arbitrary(func, argument, SEARCH_DEPTH);
                arbitrary[callee.index()] |= u32::from(is_arbitrary && func.value_count() > SMALL) << index;
            }
        }
    }
    let mut wanted = vec![Wanted::default(); symbols.count()];
    for func in module.functions.iter().filter(|func| is_called[func.symbol.index()]) {
        let data = &symbols[func.symbol];
        let may_gain_callers = !module.assembly.is_empty();
        let is_private = data.is_local() && !references.is_address_taken(func.symbol) && !may_gain_callers;
        let is_opaque = data.has(Attributes::OPAQUE | Attributes::RETURNS_TWICE) || func.own_level() == Some(Level::O0);
        if symbols.definition_is_final(func.symbol) && !is_opaque {
            let is_arbitrary = |end| looks_arbitrary(func, func.operand(end, 0), SEARCH_DEPTH);
            let result = has_range(func.signature.result_type())
                && (func.value_count() <= SMALL || !returns(func).any(is_arbitrary));
            let parameters = if is_private { useful_parameters(func) & !arbitrary[func.symbol.index()] } else { 0 };
            wanted[func.symbol.index()] = Wanted { result, parameters, convention: func.signature.convention };
        }
    }
    wanted
}

fn examine(func: &Function, cx: &Context<'_>, wanted: &[Wanted]) -> Findings {
    let (dominators, mut ranges, mut findings) = (OnceCell::new(), None, Findings::default());
    let mut range_before = |value: Value, user: Value| match func.as_bits(value) {
        Some(bits) => Range::constant(func.ty(value), bits),
        None => {
            let ranges =
                ranges.get_or_insert_with(|| cx.ranges(func, dominators.get_or_init(|| cx.analyses.dominators(func))));
            ranges.at(value, Point::Before(user))
        }
    };
    if wanted[func.symbol.index()].result {
        let unite =
            |all: Range, end| Some(all.union(&range_before(func.operand(end, 0), end))).filter(|it| !it.is_full());
        findings.result =
            returns(func).try_fold(Range::empty(func.signature.result_type()), unite).filter(|it| !it.is_empty());
    }
    for (call, callee) in calls(func).filter(|(_, callee)| wanted[callee.index()].parameters != 0) {
        if func.call_signature(call).convention != wanted[callee.index()].convention {
            findings.calls.push((callee, Vec::new()));
            continue;
        }
        let is_copied = |index| func.call_signature(call).by_value.iter().any(|it| it.argument as usize == index);
        let is_wanted = |index| wanted[callee.index()].parameters >> index & 1 != 0 && !is_copied(index);
        let arguments = func.operands(call).skip(1).take(32).enumerate();
        let asked = arguments.filter(|&(index, argument)| is_wanted(index) && has_range(func.ty(argument)));
        let known = asked.map(|(index, argument)| (index, range_before(argument, call)));
        findings.calls.push((callee, known.filter(|(_, range)| !range.is_full()).collect()));
    }
    findings
}

/// By callee: the union over all calls of each argument that every call says something about.
fn unite_arguments(findings: &[Findings], symbol_count: usize) -> Vec<Option<Vec<(usize, Range)>>> {
    let mut united: Vec<Option<Vec<(usize, Range)>>> = vec![None; symbol_count];
    for (callee, arguments) in findings.iter().flat_map(|findings| &findings.calls) {
        let so_far = united[callee.index()].get_or_insert_with(|| arguments.clone());
        so_far.retain_mut(|(index, range)| {
            let passed = arguments.iter().find(|passed| passed.0 == *index && passed.1.is_like(range));
            passed.is_some_and(|passed| {
                *range = range.union(&passed.1);
                !range.is_full()
            })
        });
    }
    united
}

/// Records the ranges in the summaries. The bodies must be compact.
pub fn find_call_ranges(session: &mut Session, module: &mut Module, workers: &dyn Workers) {
    if !session.options.enables(Pass::CallRanges) {
        return;
    }
    let wanted = find_wanted(module);
    let Module { functions, symbols, .. } = module;
    let mut findings: Vec<Findings> = functions.iter().map(|_| Findings::default()).collect();
    let mut is_asked = vec![true; functions.len()];
    for _ in 0..ROUNDS {
        let asked =
            functions.iter_mut().zip(&mut findings).zip(&is_asked).filter(|(_, asked)| **asked).map(|(job, _)| job);
        workers::map(workers, asked.collect(), |(func, findings)| {
            *findings = session.with_context(func, symbols, |func, cx| {
                supervise(Pass::CallRanges.name(), func, cx, |func, cx| examine(func, cx, &wanted))
            });
        });
        let mut arguments = unite_arguments(&findings, symbols.count());
        let mut has_new_result = vec![false; symbols.count()];
        for ((func, findings), is_asked) in functions.iter().zip(&findings).zip(&mut is_asked) {
            let known = &mut session.summaries.of_mut(func.symbol).ranges;
            let mut parameters = arguments[func.symbol.index()].take().unwrap_or_default();
            parameters.retain(|(_, range)| !range.is_empty());
            has_new_result[func.symbol.index()] = known.result.as_deref() != findings.result.as_ref();
            *is_asked = known.parameters != parameters;
            (known.result, known.parameters) = (findings.result.map(Box::new), parameters);
        }
        for (func, is_asked) in functions.iter().zip(&mut is_asked) {
            *is_asked = func.value_count() <= SMALL
                && (*is_asked || calls(func).any(|(_, callee)| has_new_result[callee.index()]));
        }
    }
}
