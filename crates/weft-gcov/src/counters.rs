//! Putting counters into the functions of a module.
//!
//! ```text
//!     br %c, then, join              br %c, then, join
//! then:                          then:
//!     ...                            %n = load.i64 tag(15, 0) @counters+16
//!                                    %m = add %n, 1
//!                                    store tag(15, 0) @counters+16, %m
//! ```
//!
//! These are ordinary accesses, so the optimizer keeps a loop's counters in registers where it can. No access of the
//! program has their tag.
//!
//! An indirect call cannot count its target by address, which differs from run to run. So it leaves the address and its
//! own counters in a thread-local record of libgcov, and the function that finds its address there reports its id.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use weft_ir::{
    Access, AliasTag, AtomicOperation, Attributes, Builder, CodeOptions, Definition, Function, Instruction, Linkage,
    MemoryOrder, Module, Op, Position, Signature, Symbol, TlsModel, Type, Value,
};

use crate::format::{COUNTER_BYTES, COUNTERS_PER_CALL, CounterKind};
use crate::graph::Site;
use crate::processes;
use crate::registration::{Layout, register};
use crate::sites::{ValueTable, direct_calls, place_along};
use crate::unit::{CountedFunction, CountedUnit};

const COUNTER: Access = Access { volatile: false, tag: AliasTag::COUNTER };

/// The fields of libgcov's `__gcov_indirect_call`.
const CALLEE_FIELD: i32 = 0;
const COUNTERS_FIELD: i32 = 8;
/// The chance that a function was called through a pointer. It is low, to keep the report out of the way.
const INDIRECT_ENTRY_CHANCE: f32 = 0.01;

/// How a counter is incremented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// Threads that race lose counts.
    Single,
    Atomic,
}

pub struct CounterOptions<'a> {
    /// The file that the program writes.
    pub data_path: &'a [u8],
    pub update: Update,
    /// Whether the targets of indirect calls and the values of switches are recorded too.
    pub with_values: bool,
    /// For the functions that are added.
    pub code_options: CodeOptions,
}

/// Afterwards the unit describes the module no longer.
pub fn add_counters(module: &mut Module, unit: &CountedUnit, options: &CounterOptions<'_>) {
    if !unit.functions.is_empty() {
        count_functions(module, unit, options);
    }
    processes::treat_calls(module);
}

fn count_functions(module: &mut Module, unit: &CountedUnit, options: &CounterOptions<'_>) {
    drop_purity(module);

    let layout = Layout::new(&mut module.symbols, unit, options.with_values);
    let callees = if options.with_values { Some(CalleeProfiler::new(module, options.update)) } else { None };
    for (number, function) in unit.functions.iter().enumerate() {
        let func = &mut module.functions[function.index];
        let start = |kind| Cursor { array: layout.array, offset: layout.offset(unit, number, kind) };
        count_arcs(func, function, start(CounterKind::Arcs), options.update);
        if let Some(callees) = &callees {
            count_switch_values(func, &function.sites.tables, start(CounterKind::SwitchValues), options.update);
            callees.instrument(func, function, start(CounterKind::Callees));
        }
    }
    register(module, unit, &layout, options.data_path, options.code_options);
}

/// The next free counter.
struct Cursor {
    array: Symbol,
    offset: u64,
}

impl Cursor {
    /// The address of so many counters.
    fn take(&mut self, func: &mut Function, count: u32) -> Value {
        let address = func.address(self.array, self.offset as i64);
        self.offset += u64::from(count) * COUNTER_BYTES;
        address
    }
}

fn count_arcs(func: &mut Function, function: &CountedFunction, mut cursor: Cursor, update: Update) {
    for arc in function.counted_arcs() {
        let before = match arc.site {
            Site::Before(value) => value,
            Site::Along(edge) => place_along(func, edge),
            Site::Fake | Site::Returned => unreachable!("an arc without a place is on the spanning tree"),
        };
        let counter = cursor.take(func, 1);
        increment(&mut Builder::before(func, before), counter, update);
    }
}

fn count_switch_values(func: &mut Function, tables: &[ValueTable], mut cursor: Cursor, update: Update) {
    for table in tables {
        let first = cursor.take(func, table.length);
        let value = func.operand(table.switch, 0);
        let before = place_along(func, table.edge);

        let mut code = Builder::before(func, before);
        let value = code.resize(Op::ZExt, Type::I64, value);
        let index = code.with_immediate(Op::Sub, value, table.low as i64);
        let offset = code.with_immediate(Op::Mul, index, COUNTER_BYTES as i64);
        let counter = code.binary(Op::PtrAdd, first, offset);
        increment(&mut code, counter, update);
    }
}

fn increment(code: &mut Builder<'_>, counter: Value, update: Update) {
    match update {
        Update::Single => {
            let count = code.load(Type::I64, counter, 0, COUNTER);
            let count = code.with_immediate(Op::Add, count, 1);
            code.store(counter, 0, count, COUNTER);
        }
        Update::Atomic => {
            let one = code.int(Type::I64, 1);
            let add = Instruction::new(Op::AtomicUpdate, Type::I64).with_atomic_operation(AtomicOperation::Add);
            code.emit(add.with_order(MemoryOrder::Relaxed), &[counter, one]);
        }
    }
}

/// Records the targets of indirect calls.
struct CalleeProfiler {
    record: Symbol,
    reporter: Symbol,
    /// The functions to which a pointer may lead.
    possible_targets: EntitySet<Symbol>,
    /// These may run before thread-local variables exist.
    resolving: EntitySet<Symbol>,
}

impl CalleeProfiler {
    fn new(module: &mut Module, update: Update) -> CalleeProfiler {
        let record = module.symbols.external("__gcov_indirect_call", Attributes::empty());
        module.symbols[record].thread_local.get_or_insert(TlsModel::GlobalDynamic);
        let reporter = match update {
            Update::Single => "__gcov_indirect_call_profiler_v4",
            Update::Atomic => "__gcov_indirect_call_profiler_v4_atomic",
        };
        let reporter = module.symbols.external(reporter, Attributes::FUNCTION | Attributes::NO_UNWIND);
        CalleeProfiler { record, reporter, possible_targets: possible_targets(module), resolving: resolving(module) }
    }

    fn instrument(&self, func: &mut Function, function: &CountedFunction, mut cursor: Cursor) {
        if self.resolving.contains(func.symbol) {
            return;
        }
        for &call in &function.sites.indirect_calls {
            let counters = cursor.take(func, COUNTERS_PER_CALL);
            let callee = func.operand(call, 0);
            let previous = func.previous(call).filter(|&previous| func.op(previous) == Op::Try);

            let mut code = Builder::before(func, previous.unwrap_or(call));
            let record = code.thread_address(self.record);
            code.store(record, COUNTERS_FIELD, counters, COUNTER);
            code.store(record, CALLEE_FIELD, callee, COUNTER);
        }
        if self.possible_targets.contains(func.symbol) {
            self.report_on_entry(func, function.id);
        }
    }

    fn report_on_entry(&self, func: &mut Function, id: u32) {
        let entry = func.entry();
        let first = func.first(entry).expect("a finished block");
        let location = func.location(first);
        let body = func.split_block(first);
        let report = func.add_block();
        let own_address = func.address(func.symbol, 0);

        let mut code = Builder::at_end(func, entry, location);
        let record = code.thread_address(self.record);
        let callee = code.load(Type::PTR, record, CALLEE_FIELD, COUNTER);
        let is_callee = code.binary(Op::Eq, callee, own_address);
        let [to_report, to_body] = code.branch(is_callee, report, body);
        code.set_probability(to_report, Some(INDIRECT_ENTRY_CHANCE));
        code.set_probability(to_body, Some(1.0 - INDIRECT_ENTRY_CHANCE));

        code.position = Position::End(report);
        let reporter = code.address(self.reporter, 0);
        let id = code.int(Type::I64, id.into());
        code.call(&Signature::returning(Type::VOID), reporter, &[id, own_address]);
        code.jump(body, &[]);
    }
}

/// The functions that other units can name, and those whose address this one takes.
fn possible_targets(module: &Module) -> EntitySet<Symbol> {
    let mut targets = EntitySet::new();
    for (symbol, data) in module.symbols.iter() {
        match &data.definition {
            Definition::Function if !data.is_local() => _ = targets.insert(symbol),
            Definition::Alias(target) => _ = targets.insert(*target),
            Definition::Data(contents) => targets.extend(contents.relocations.iter().map(|it| it.target)),
            _ => {}
        }
    }

    for func in &module.functions {
        let symbol_in = |operand| func.as_address(operand).map(|(symbol, _)| symbol);
        for block in func.blocks() {
            for value in func.instructions(block) {
                let callee_count = usize::from(func.op(value) == Op::Call);
                targets.extend(func.operands(value).skip(callee_count).filter_map(symbol_in));
            }
            for &edge in func.outgoing(block) {
                targets.extend(func.arguments(edge).filter_map(symbol_in));
            }
        }
    }

    // A pointer to such a function leads to its definition in another unit.
    for func in module.functions.iter().filter(|func| module.symbols[func.symbol].linkage == Linkage::InlineOnly) {
        targets.remove(func.symbol);
    }
    targets
}

/// The resolvers of indirect functions, and all that they call here.
fn resolving(module: &Module) -> EntitySet<Symbol> {
    let bodies: FxHashMap<Symbol, &Function> = module.functions.iter().map(|func| (func.symbol, func)).collect();
    let mut pending = Vec::new();
    for (_, data) in module.symbols.iter() {
        if let Definition::Indirect(resolver) = data.definition {
            pending.push(resolver);
        }
    }

    let mut found = EntitySet::new();
    while let Some(symbol) = pending.pop() {
        if found.insert(symbol)
            && let Some(func) = bodies.get(&symbol)
        {
            pending.extend(direct_calls(func).map(|(_, callee)| callee));
        }
    }
    found
}

/// A function that counts writes to memory, whatever its declaration says. One of another unit may count too, and may call
/// back into this one. Only the C library is known to do neither.
fn drop_purity(module: &mut Module) {
    let mut writers = Vec::new();
    for (symbol, data) in module.symbols.iter() {
        if data.definition != Definition::Elsewhere || !data.has(Attributes::LIBRARY) {
            writers.push(symbol);
        }
    }
    for symbol in writers {
        module.symbols[symbol].attributes -= Attributes::PURE | Attributes::CONST;
        module.symbols[symbol].touches = None;
    }
}
