//! Which results and parameters are worth a question to the range engine.

use crate::limits::ranges::{ORIGIN_DEPTH, ORIGIN_EDGES, WRAPPER_VALUES};
use crate::options::Level;
use crate::references::{References, named_in_assembly};
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Function, Module, Op, Symbol, Type, Value};

/// One bit for each of the first parameters of a function. The others get no range.
type ParameterSet = u32;

/// Which sides of a function's boundary are worth knowing.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub result: bool,
    pub parameters: ParameterSet,
}

#[derive(Clone, Copy)]
pub struct DirectCall {
    pub call: Value,
    pub callee: Symbol,
}

/// By symbol. Leaves out what would most likely be anything, since asking costs a walk over each function concerned.
pub fn find_wanted(module: &Module, calls: &[Vec<DirectCall>]) -> Vec<Wanted> {
    let symbols = &module.symbols;
    let mut conventions = vec![None; symbols.count()];
    for func in &module.functions {
        conventions[func.symbol.index()] = Some(func.signature.convention);
    }

    let mut is_called = vec![false; symbols.count()];
    let mut arbitrary: Vec<ParameterSet> = vec![0; symbols.count()];
    for (func, own_calls) in module.functions.iter().zip(calls) {
        for &DirectCall { call, callee } in own_calls {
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
    let in_assembly = named_in_assembly(module);
    let mut wanted = vec![Wanted::default(); symbols.count()];
    for func in &module.functions {
        let symbol = func.symbol;
        let is_opaque = symbols[symbol].has(Attributes::OPAQUE | Attributes::RETURNS_TWICE)
            || matches!(func.own_level(), Some(Level::O0 | Level::Og));
        if is_opaque || !is_called[symbol.index()] || !symbols.definition_is_final(symbol) {
            continue;
        }

        let returns_arbitrary = |end| looks_arbitrary(func, func.operand(end, 0), ORIGIN_DEPTH);
        wanted[symbol.index()].result =
            has_range(func.signature.result_type()) && (is_wrapper(func) || !returns(func).any(returns_arbitrary));

        // Assembly outside the functions may hold calls too.
        let are_all_calls_seen = symbols[symbol].is_local()
            && !references.is_address_taken(symbol)
            && module.assembly.is_empty()
            && !in_assembly.contains(&symbol);
        if are_all_calls_seen {
            wanted[symbol.index()].parameters = useful_parameters(func) & !arbitrary[symbol.index()];
        }
    }
    wanted
}

pub fn is_wrapper(func: &Function) -> bool {
    func.value_count() <= WRAPPER_VALUES
}

pub fn has_range(ty: Type) -> bool {
    ty.is_int_or_ptr() || ty.is_float()
}

pub fn returns(func: &Function) -> impl Iterator<Item = Value> {
    func.blocks().map(|block| func.end_of(block)).filter(|&end| func.op(end) == Op::Return)
}

/// Those that a [`ParameterSet`] can hold.
pub fn numbered_arguments(func: &Function, call: Value) -> impl Iterator<Item = (usize, Value)> {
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

    for test in func.instructions_where(|op| matches!(op, Op::Eq | Op::Ne)) {
        let (tested, other) = func.operand_pair(test);
        if func.op(other) == Op::Const && func.op(tested) == Op::Param && func.block_of(tested) == Some(func.entry()) {
            useful |= bit(tested);
        }
    }
    useful
}
