//! Computes the sine and the cosine of one angle with one call, which reduces the angle only once.
//!
//! ```text
//! %s = call @sin(%x)              call @sincos(%x, $both, $both+8)
//! %c = call @cos(%x)      =>      %s = load.f64 $both
//!                                 %c = load.f64 $both+8
//! ```
//!
//! A pass on one function cannot add a symbol, so a pass on the module declares `sincos` first.

use crate::call_graph::direct_calls;
use crate::changed::Changed;
use crate::context::{Context, Session, Trigonometry};
use rustc_hash::FxHashMap;
use weft_ir::{Access, Attributes, Builder, Definition, Function, FunctionFlags, Module, Op, Signature};
use weft_ir::{SlotData, SlotKind, Symbol, SymbolData, Symbols, Type, Value};
use weft_range::manages_exceptions;

/// For each type, the names of the sine, the cosine and both.
const NAMES: [(Type, [&str; 3]); 3] = [
    (Type::F32, ["sinf", "cosf", "sincosf"]),
    (Type::F64, ["sin", "cos", "sincos"]),
    (Type::F80, ["sinl", "cosl", "sincosl"]),
];

pub fn declare_sincos(session: &mut Session, module: &mut Module) {
    let may_concern = |name: &str| name.starts_with("sin") || name.starts_with("cos");
    let named: Vec<Symbol> =
        module.symbols.iter().filter(|(_, data)| may_concern(&data.name)).map(|(it, _)| it).collect();

    for (ty, [sine, cosine, both]) in NAMES {
        let symbols = &mut module.symbols;
        let find = |name: &str| named.iter().copied().find(|&symbol| *symbols[symbol].name == *name);
        let is_of_library = |&symbol: &Symbol| {
            symbols[symbol].has(Attributes::LIBRARY) && symbols[symbol].definition == Definition::Elsewhere
        };
        let Some(sine) = find(sine).filter(is_of_library) else { continue };
        let Some(cosine) = find(cosine).filter(is_of_library) else { continue };

        let both = match find(both) {
            Some(symbol) if is_of_library(&symbol) => symbol,
            // The program's own may be anything, and may itself call the other two.
            Some(_) => continue,
            None => {
                let data = SymbolData::new(both, Attributes::FUNCTION | Attributes::LIBRARY | Attributes::NO_UNWIND);
                session.summaries.declare(&data);
                symbols.add(data)
            }
        };
        session.trigonometry.push(Trigonometry { ty, sine, cosine, both });
    }
}

/// Calls with one angle, of which the first dominates the others.
struct Group {
    functions: Trigonometry,
    calls: Vec<Value>,
}

pub fn merge_sines_and_cosines(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if cx.trigonometry.is_empty()
        || func.flags.intersects(FunctionFlags::NO_LIBRARY_IDIOMS | FunctionFlags::ROUNDING_MATH)
    {
        return Changed::Nothing;
    }

    let mut groups = find_groups(func, cx);
    groups.retain(|group| group.calls.iter().any(|&call| func.callee(call) != func.callee(group.calls[0])));
    if groups.is_empty() || watches_errors(func, cx.symbols) {
        return Changed::Nothing;
    }

    let mut changed = Changed::Nothing;
    let mut results = None;
    for group in groups {
        if cx.spend("merged sines and cosines") {
            cx.remark(func.location(group.calls[0]), || "sine and cosine computed together".to_owned());
            let results = *results.get_or_insert_with(|| add_room_for_results(func));
            merge(func, &group, results);
            changed = Changed::Instructions;
        }
    }
    changed
}

/// Whether the function may clear the report of an infinite angle after one call, and expect it again from the next.
fn watches_errors(func: &Function, symbols: &Symbols) -> bool {
    let uses_errno = direct_calls(func).any(|(_, callee)| &*symbols[callee].name == "__errno_location");
    uses_errno || manages_exceptions(func, symbols)
}

fn find_groups(func: &Function, cx: &Context<'_>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    if !func.all_instructions().any(|value| functions_for(func, cx, value).is_some()) {
        return groups;
    }

    let dominators = cx.analyses.dominators(func);
    // By angle. In preorder, a group that does not dominate one block dominates no later one.
    let mut latest: FxHashMap<Value, usize> = FxHashMap::default();
    for &block in dominators.preorder() {
        for call in func.instructions(block) {
            let Some(functions) = functions_for(func, cx, call) else { continue };
            let angle = func.operand(call, 1);
            let reaches =
                |group: &Group| func.block_of(group.calls[0]).is_some_and(|home| dominators.dominates(home, block));
            match latest.get(&angle) {
                Some(&index) if reaches(&groups[index]) => groups[index].calls.push(call),
                _ => {
                    latest.insert(angle, groups.len());
                    groups.push(Group { functions, calls: vec![call] });
                }
            }
        }
    }
    groups
}

/// If the instruction takes a sine or a cosine. A constant angle that was not folded is there to set `errno`.
fn functions_for(func: &Function, cx: &Context<'_>, value: Value) -> Option<Trigonometry> {
    if func.op(value) != Op::Call {
        return None;
    }
    let callee = func.callee(value)?;
    let functions = *cx.trigonometry.iter().find(|it| callee == it.sine || callee == it.cosine)?;

    let is_plain = *func.call_signature(value) == Signature::returning(functions.ty)
        && func.operands(value).skip(1).map(|angle| func.ty(angle)).eq([functions.ty])
        && !func.is_constant(func.operand(value, 1))
        && !func.is_enclosed(value);
    if is_plain { Some(functions) } else { None }
}

/// Two places that fit any float. All groups share them, since the results are loaded at once.
fn add_room_for_results(func: &mut Function) -> [Value; 2] {
    let bytes = Type::F128.bytes();
    let slot = func.slots.push(SlotData { kind: SlotKind::Plain, ..SlotData::new((2 * bytes).into(), bytes) });
    [func.slot_address(slot, 0), func.slot_address(slot, bytes.into())]
}

fn merge(func: &mut Function, group: &Group, [for_sine, for_cosine]: [Value; 2]) {
    let Trigonometry { ty, sine: sine_function, both, .. } = group.functions;
    let first = group.calls[0];
    let angle = func.operand(first, 1);
    let callee = func.address(both, 0);

    let mut builder = Builder::before(func, first);
    builder.call(&Signature::default(), callee, &[angle, for_sine, for_cosine]);
    let sine = builder.load(ty, for_sine, 0, Access::PLAIN);
    let cosine = builder.load(ty, for_cosine, 0, Access::PLAIN);

    for &call in &group.calls {
        func.replace(call, if func.callee(call) == Some(sine_function) { sine } else { cosine });
    }
}
