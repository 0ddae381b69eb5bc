//! ThreadSanitizer: tells its library of each access that another thread could share, and of each call and return.
//!
//! ```text
//!                                   call @__tsan_func_entry(return_address)
//! %x = load.i32 %p           =>     call @__tsan_read4(%p)
//! ret %x                            %x = load.i32 %p
//!                                   call @__tsan_func_exit()
//!                                   ret %x
//! ```
//!
//! Atomic operations are the front end's to replace, since the IR keeps neither a computed order nor that of a failure.

use super::accesses::{Direction, MemoryAccess, emit_lane_accesses, plain_accesses};
use super::library::builder_for_calls;
use super::startup::add_initializer;
use crate::changed::Changed;
use crate::context::{Context, Session};
use crate::memory::{Aliases, Object};
use weft_ir::{
    AliasTag, Attributes, Builder, Function, Handler, Instruction, Loc, Module, Op, Sanitizers, Type, Value,
};

pub fn prepare_for_threads(session: &mut Session, module: &mut Module) {
    if !module.functions.iter().any(|func| func.sanitization.has(Sanitizers::THREAD)) {
        return;
    }

    let mut names = Vec::from(["init", "func_entry", "func_exit"].map(|name| format!("__tsan_{name}")));
    for verb in ["read", "write"] {
        names.push(format!("__tsan_{verb}_range"));
        for size in [1, 2, 4, 8, 16] {
            names.push(format!("__tsan_{verb}{size}"));
            names.push(format!("__tsan_volatile_{verb}{size}"));
        }
    }
    for name in names {
        session.sanitizers.library.declare_function(&mut module.symbols, &mut session.summaries, &name);
    }

    // Each unit of a link has brought its own.
    if !session.options.is_linked {
        let start = add_initializer(session, module, "tsan.start", |builder, library| {
            library.call(builder, "__tsan_init", &[]);
        });
        module.constructors.push(start);
    }
}

pub fn report_accesses(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.sanitization.has(Sanitizers::THREAD) {
        return Changed::Nothing;
    }
    let shared = find_shared_accesses(func, cx);
    let masked: Vec<Value> =
        func.all_instructions().filter(|&it| matches!(func.op(it), Op::MaskedLoad | Op::MaskedStore)).collect();

    // A function that can be in no report's stack need not be on the library's.
    let calls = |value| matches!(func.op(value), Op::Call | Op::MemCopy | Op::MemMove | Op::MemSet);
    let can_be_in_report = !shared.is_empty() || !masked.is_empty() || func.all_instructions().any(calls);
    if can_be_in_report && cx.options.sanitizers.reports_entry_and_exit {
        report_entry_and_exits(func, cx);
    }

    for (instruction, access) in shared {
        let is_volatile = matches!(func.op(instruction), Op::Load | Op::Store) && func.access(instruction).volatile;
        let family = if is_volatile && cx.options.sanitizers.tells_volatile_apart { "volatile_" } else { "" };
        if let Some(mut builder) = builder_for_calls(func, instruction) {
            report(&mut builder, cx, &access, family);
        }
    }
    for instruction in masked {
        let Some(mut builder) = builder_for_calls(func, instruction) else { continue };
        for access in emit_lane_accesses(&mut builder, instruction) {
            report_lane(&mut builder, cx, &access);
        }
    }

    func.sanitization.enabled -= Sanitizers::THREAD;
    Changed::Graph
}

fn find_shared_accesses(func: &Function, cx: &mut Context<'_>) -> Vec<(Value, MemoryAccess)> {
    let aliases = cx.analyses.aliases(func);
    let mut shared = Vec::new();
    for instruction in func.all_instructions() {
        // Threads race for the counters of coverage by design.
        let is_counter =
            matches!(func.op(instruction), Op::Load | Op::Store) && func.access(instruction).tag == AliasTag::COUNTER;
        for access in plain_accesses(func, instruction) {
            if is_counter || !may_be_shared(func, cx, &aliases, &access) {
                cx.count("accesses that cannot race", 1);
            } else {
                shared.push((instruction, access));
            }
        }
    }
    shared
}

fn may_be_shared(func: &Function, cx: &Context<'_>, aliases: &Aliases<'_>, access: &MemoryAccess) -> bool {
    match aliases.object(func, access.pointer) {
        Object::Slot(slot) => aliases.has_escaped(slot),
        Object::Symbol(symbol) => !cx.symbols[symbol].has(Attributes::READ_ONLY),
        _ => true,
    }
}

fn verb(access: &MemoryAccess) -> &'static str {
    if access.direction == Direction::Write { "write" } else { "read" }
}

fn report(builder: &mut Builder<'_>, cx: &mut Context<'_>, access: &MemoryAccess, family: &str) {
    let address = access.emit_address(builder);
    let library = &cx.sanitizers.library;
    if access.is_aligned {
        library.call(builder, &format!("__tsan_{family}{}{}", verb(access), access.size), &[address]);
    } else {
        let size = builder.int(Type::I64, access.size as i64);
        library.call(builder, &format!("__tsan_{}_range", verb(access)), &[address, size]);
    }
    cx.count("accesses reported", 1);
}

/// A lane that is off has no bytes, or all threads would race for the address that stands in for it.
fn report_lane(builder: &mut Builder<'_>, cx: &Context<'_>, lane: &MemoryAccess) {
    let is_on = builder.operand(lane.pointer, 0);
    let whole = builder.int(Type::I64, lane.size as i64);
    let nothing = builder.int(Type::I64, 0);
    let size = builder.select(is_on, whole, nothing);
    cx.sanitizers.library.call(builder, &format!("__tsan_{}_range", verb(lane)), &[lane.pointer, size]);
}

fn report_entry_and_exits(func: &mut Function, cx: &Context<'_>) {
    let library = &cx.sanitizers.library;
    if cx.options.sanitizers.expects_unwinding {
        let handler = Handler { block: func.add_block(), arguments: Default::default() };
        func.unwind_to(0..func.value_count(), &handler);
        Builder::at_end(func, handler.block, Loc::NONE).statement(Op::Resume, &[]);
        func.remove_unreachable_blocks();
    }

    let exits: Vec<Value> =
        func.all_instructions().filter(|&it| matches!(func.op(it), Op::Return | Op::Resume)).collect();
    for exit in exits {
        library.call(&mut Builder::before(func, exit), "__tsan_func_exit", &[]);
    }

    let mut builder = Builder::at_start(func);
    let caller = builder.emit(Instruction::new(Op::ReturnAddress, Type::PTR), &[]);
    library.call(&mut builder, "__tsan_func_entry", &[caller]);
}
