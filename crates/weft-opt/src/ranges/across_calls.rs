//! The ranges of results, and of the parameters of functions whose every call is in sight.
//!
//! Each round asks every function at once, given what the rounds before have found, so each round's
//! answers are sound by themselves and recursion needs no care. After the first round only small
//! functions that were told something new are asked again; those are the wrappers that pass ranges on.

use crate::context::{Context, Session};
use crate::references::References;
use crate::supervise::supervise;
use crate::workers::{self, Workers};
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Dominators, Function, Module, Op, Symbol, Type, Value};
use weft_range::{Point, Range};

const ROUNDS: usize = 3;
/// The number of values up to which a function is asked again.
const SMALL: usize = 150;

/// Which side of a function's boundary is worth knowing.
#[derive(Clone, Copy, Default)]
struct Wanted {
    result: bool,
    parameters: bool,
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

fn find_wanted(module: &Module) -> Vec<Wanted> {
    let (symbols, references) = (&module.symbols, References::new(module, module.functions.iter()));
    let mut is_called = vec![false; symbols.count()];
    module.functions.iter().flat_map(calls).for_each(|(_, callee)| is_called[callee.index()] = true);
    let mut wanted = vec![Wanted::default(); symbols.count()];
    for func in module.functions.iter().filter(|func| is_called[func.symbol.index()]) {
        let data = &symbols[func.symbol];
        // The back end calls the library's block operations and helpers by name.
        let may_gain_callers =
            data.name.starts_with("mem") || data.name.starts_with("__") || !module.assembly.is_empty();
        let is_private = data.is_local() && !references.is_address_taken(func.symbol) && !may_gain_callers;
        if symbols.definition_is_final(func.symbol) && !data.has(Attributes::OPAQUE | Attributes::RETURNS_TWICE) {
            wanted[func.symbol.index()] =
                Wanted { result: has_range(func.signature.result_type()), parameters: is_private };
        }
    }
    wanted
}

fn examine(func: &Function, cx: &Context<'_>, wanted: &[Wanted]) -> Findings {
    let private_calls: Vec<_> = calls(func).filter(|(_, callee)| wanted[callee.index()].parameters).collect();
    let mut findings = Findings::default();
    if private_calls.is_empty() && !wanted[func.symbol.index()].result {
        return findings;
    }
    let dominators = Dominators::new(func);
    let mut ranges = cx.ranges(func, &dominators);
    if wanted[func.symbol.index()].result {
        let mut all = Range::empty(func.signature.result_type());
        for end in dominators.order().iter().map(|&block| func.end_of(block)).filter(|&end| func.op(end) == Op::Return)
        {
            if !all.is_full() {
                all = all.union(&ranges.at(func.operand(end, 0), Point::Before(end)));
            }
        }
        findings.result = Some(all).filter(|all| !all.is_full() && !all.is_empty());
    }
    for (call, callee) in private_calls {
        let is_copied =
            |index: usize| func.call_signature(call).by_value.iter().any(|it| it.argument as usize == index);
        let arguments =
            func.operands(call).skip(1).enumerate().filter(|&(index, it)| has_range(func.ty(it)) && !is_copied(index));
        let known = arguments.map(|(index, argument)| (index, ranges.at(argument, Point::Before(call))));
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
    let wanted = find_wanted(module);
    let Module { functions, symbols, .. } = module;
    let mut findings: Vec<Findings> = functions.iter().map(|_| Findings::default()).collect();
    let mut is_asked = vec![true; functions.len()];
    for _ in 0..ROUNDS {
        let asked =
            functions.iter_mut().zip(&mut findings).zip(&is_asked).filter(|(_, asked)| **asked).map(|(job, _)| job);
        workers::map(workers, asked.collect(), |(func, findings)| {
            *findings = session.with_context(func, symbols, |func, cx| {
                supervise("call-ranges", func, cx, |func, cx| examine(func, cx, &wanted))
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
