//! Interprocedural range propagation: the ranges of results, and of the parameters of functions whose every call is in
//! sight.
//!
//! ```c
//! static int digit(int c) { return c & 15; }     // the result is 0 to 15, in every caller
//! static void put(int n) { ... }                 // n is 0 to 15, if each call is put(digit(x))
//! ```
//!
//! Each round asks every function at once, given what the rounds before have found, so each round's answers are sound
//! by themselves and recursion needs no care. After the first round only small functions that were told something new
//! are asked again; those are the wrappers that pass ranges on.

use crate::context::{Context, Session};
use crate::limits::ranges::{CALL_RANGE_ROUNDS, ORIGIN_DEPTH, ORIGIN_EDGES, WRAPPER_VALUES};
use crate::options::Level;
use crate::pass::Pass;
use crate::references::References;
use crate::supervise::supervise;
use crate::workers::{self, Workers};
use cranelift_entity::EntityRef;
use std::cell::OnceCell;
use weft_ir::{Attributes, Function, Module, Op, Symbol, Type, Value};
use weft_range::{Point, Range};

/// One bit for each of the first parameters of a function. The others get no range.
type ParameterSet = u32;

/// The ranges that say something, each with the number of its argument.
type ArgumentRanges = Vec<(usize, Range)>;

/// Which sides of a function's boundary are worth knowing.
#[derive(Clone, Copy, Default)]
struct Wanted {
    result: bool,
    parameters: ParameterSet,
}

#[derive(Clone, Copy)]
struct DirectCall {
    call: Value,
    callee: Symbol,
}

/// What one call passes.
struct Passed {
    callee: Symbol,
    arguments: ArgumentRanges,
}

/// One function's part in the rounds.
struct Participant {
    calls: Vec<DirectCall>,
    is_due: bool,
    result: Option<Range>,
    /// For each call of a function whose parameters are wanted.
    passed: Vec<Passed>,
}

/// Records the ranges in the summaries. The bodies must be compact.
pub fn find_call_ranges(session: &mut Session, module: &mut Module, workers: &dyn Workers) {
    if !session.options.enables(Pass::CallRanges) {
        return;
    }

    let mut participants: Vec<Participant> = module.functions.iter().map(Participant::new).collect();
    let wanted = find_wanted(module, &participants);
    for _ in 0..CALL_RANGE_ROUNDS {
        let due = module.functions.iter_mut().zip(&mut participants).filter(|(_, participant)| participant.is_due);
        workers::map(workers, due.collect(), |(func, participant)| {
            session.with_context(func, &module.symbols, |func, cx| {
                supervise(Pass::CallRanges.name(), func, cx, |func, cx| participant.examine(func, cx, &wanted))
            });
        });
        publish(session, module, &mut participants);
    }
}

/// Puts a round's findings into the summaries, and marks the wrappers that they concern as due.
fn publish(session: &mut Session, module: &Module, participants: &mut [Participant]) {
    let mut arguments = unite_arguments(participants, module.symbols.count());
    let mut has_new_result = vec![false; module.symbols.count()];
    for (func, participant) in module.functions.iter().zip(&mut *participants) {
        let mut parameters = arguments[func.symbol.index()].take().unwrap_or_default();
        parameters.retain(|(_, range)| !range.is_empty());

        let known = &mut session.summaries.of_mut(func.symbol).ranges;
        has_new_result[func.symbol.index()] = known.result.as_deref() != participant.result.as_ref();
        participant.is_due = known.parameters != parameters;
        known.result = participant.result.map(Box::new);
        known.parameters = parameters;
    }

    for (func, participant) in module.functions.iter().zip(participants) {
        let uses_new_result = || participant.calls.iter().any(|call| has_new_result[call.callee.index()]);
        participant.is_due = is_wrapper(func) && (participant.is_due || uses_new_result());
    }
}

/// By callee: the union over all calls of each argument that every call says something about.
fn unite_arguments(participants: &[Participant], symbol_count: usize) -> Vec<Option<ArgumentRanges>> {
    let mut united: Vec<Option<ArgumentRanges>> = vec![None; symbol_count];
    for Passed { callee, arguments } in participants.iter().flat_map(|participant| &participant.passed) {
        let so_far = united[callee.index()].get_or_insert_with(|| arguments.clone());
        so_far.retain_mut(|(index, range)| {
            // A call without a prototype may pass another type.
            let found = arguments.iter().find(|(own_index, passed)| own_index == index && passed.is_like(range));
            let Some((_, passed)) = found else { return false };
            *range = range.union(passed);
            !range.is_full()
        });
    }
    united
}

impl Participant {
    fn new(func: &Function) -> Participant {
        let calls = func.all_instructions().filter(|&value| func.op(value) == Op::Call);
        let calls = calls.filter_map(|call| Some(DirectCall { call, callee: func.callee(call)? })).collect();
        Participant { calls, is_due: true, result: None, passed: Vec::new() }
    }

    fn examine(&mut self, func: &Function, cx: &Context<'_>, wanted: &[Wanted]) {
        // Many functions pass and return only constants, and need no engine.
        let dominators = OnceCell::new();
        let mut ranges = None;
        let mut range_before = |value: Value, user: Value| {
            if let Some(range) = weft_range::of_constant(func, cx.symbols, value) {
                return range;
            }
            let build = || cx.ranges(func, dominators.get_or_init(|| cx.analyses.dominators(func)));
            ranges.get_or_insert_with(build).at(value, Point::Before(user))
        };

        if wanted[func.symbol.index()].result {
            self.result = result_range(func, &mut range_before);
        }

        self.passed.clear();
        for &DirectCall { call, callee } in &self.calls {
            let parameters = wanted[callee.index()].parameters;
            if parameters == 0 {
                continue;
            }
            let is_copied = |index| func.call_signature(call).by_value.iter().any(|it| it.argument as usize == index);
            let mut known = ArgumentRanges::new();
            for (index, argument) in numbered_arguments(func, call) {
                if parameters >> index & 1 != 0 && has_range(func.ty(argument)) && !is_copied(index) {
                    known.push((index, range_before(argument, call)));
                }
            }
            known.retain(|(_, range)| !range.is_full());
            self.passed.push(Passed { callee, arguments: known });
        }
    }
}

/// None if it may be anything, or the function never returns.
fn result_range(func: &Function, mut range_before: impl FnMut(Value, Value) -> Range) -> Option<Range> {
    let mut all = Range::empty(func.signature.result_type());
    for end in returns(func) {
        all = all.union(&range_before(func.operand(end, 0), end));
        if all.is_full() {
            return None;
        }
    }
    if all.is_empty() { None } else { Some(all) }
}

/// By symbol. Leaves out what would most likely be anything, since asking costs a walk over each function concerned.
fn find_wanted(module: &Module, participants: &[Participant]) -> Vec<Wanted> {
    let symbols = &module.symbols;
    let mut conventions = vec![None; symbols.count()];
    for func in &module.functions {
        conventions[func.symbol.index()] = Some(func.signature.convention);
    }

    let mut is_called = vec![false; symbols.count()];
    let mut arbitrary: Vec<ParameterSet> = vec![0; symbols.count()];
    for (func, participant) in module.functions.iter().zip(participants) {
        for &DirectCall { call, callee } in &participant.calls {
            is_called[callee.index()] = true;
            if conventions[callee.index()] != Some(func.call_signature(call).convention) {
                // Its arguments do not arrive in the parameters of the same numbers.
                arbitrary[callee.index()] = ParameterSet::MAX;
            } else if !is_wrapper(func) {
                arbitrary[callee.index()] |= arbitrary_arguments(func, call);
            }
        }
    }

    let references = References::new(module, module.functions.iter());
    let mut wanted = vec![Wanted::default(); symbols.count()];
    for func in &module.functions {
        let symbol = func.symbol;
        let is_opaque =
            symbols[symbol].has(Attributes::OPAQUE | Attributes::RETURNS_TWICE) || func.own_level() == Some(Level::O0);
        if is_opaque || !is_called[symbol.index()] || !symbols.definition_is_final(symbol) {
            continue;
        }

        let returns_arbitrary = |end| looks_arbitrary(func, func.operand(end, 0), ORIGIN_DEPTH);
        wanted[symbol.index()].result =
            has_range(func.signature.result_type()) && (is_wrapper(func) || !returns(func).any(returns_arbitrary));

        // Assembly outside the functions may hold calls too.
        let are_all_calls_seen =
            symbols[symbol].is_local() && !references.is_address_taken(symbol) && module.assembly.is_empty();
        if are_all_calls_seen {
            wanted[symbol.index()].parameters = useful_parameters(func) & !arbitrary[symbol.index()];
        }
    }
    wanted
}

fn is_wrapper(func: &Function) -> bool {
    func.value_count() <= WRAPPER_VALUES
}

fn has_range(ty: Type) -> bool {
    ty.is_int_or_ptr() || ty.is_float()
}

fn returns(func: &Function) -> impl Iterator<Item = Value> {
    func.blocks().map(|block| func.end_of(block)).filter(|&end| func.op(end) == Op::Return)
}

/// Those that a [`ParameterSet`] can hold.
fn numbered_arguments(func: &Function, call: Value) -> impl Iterator<Item = (usize, Value)> {
    func.operands(call).skip(1).take(ParameterSet::BITS as usize).enumerate()
}

/// A pointer from memory does not count, since it may well have been tested or used.
fn arbitrary_arguments(func: &Function, call: Value) -> ParameterSet {
    let mut arbitrary = 0;
    for (index, argument) in numbered_arguments(func, call) {
        if func.ty(argument) != Type::PTR && looks_arbitrary(func, argument, ORIGIN_DEPTH) {
            arbitrary |= 1 << index;
        }
    }
    arbitrary
}

/// Whether the value, or one that it may be a copy of, comes straight from memory or from an unseen function.
fn looks_arbitrary(func: &Function, value: Value, depth: u32) -> bool {
    match (func.op(value), func.block_of(value)) {
        (Op::Load, _) => true,
        (Op::Call, _) => depth < ORIGIN_DEPTH || func.callee(value).is_none(),
        (Op::Param, Some(block)) if depth > 0 => {
            let mut edges = func.incoming(block).iter().take(ORIGIN_EDGES);
            edges.any(|&edge| looks_arbitrary(func, func.argument_for(edge, value), depth - 1))
        }
        _ => false,
    }
}

/// The parameters whose range could be of use: numbers, and pointers that are compared with null.
fn useful_parameters(func: &Function) -> ParameterSet {
    let bit = |parameter: Value| ParameterSet::unbounded_shl(1, func.aux(parameter));
    let mut useful = 0;
    for &parameter in func.parameters(func.entry()) {
        if func.ty(parameter).is_int() || func.ty(parameter).is_float() {
            useful |= bit(parameter);
        }
    }

    for test in func.all_instructions().filter(|&value| matches!(func.op(value), Op::Eq | Op::Ne)) {
        let (tested, other) = func.operand_pair(test);
        if func.op(other) == Op::Const && func.op(tested) == Op::Param && func.block_of(tested) == Some(func.entry()) {
            useful |= bit(tested);
        }
    }
    useful
}
