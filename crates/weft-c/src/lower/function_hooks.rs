//! `-finstrument-functions`: a function tells two hooks of the program when it begins and when it ends.
//!
//! ```text
//!                                    call @__cyg_profile_func_enter(@f, return_address)
//!     %n = call @g() -> i32          %n = call @g() -> i32
//!                                    call @__cyg_profile_func_exit(@f, return_address)
//!     ret %n                         ret %n
//! ```

use weft_ir::{self as ir, Handler, Instruction, Op, Position, Value};
use weft_pp::{Interner, SourceMap};

use super::emit::emitter::Emitter;
use super::linking::is_wrapper;
use crate::options::FunctionHooks;
use crate::unit::{Global, GlobalFlags};

/// Whether the function is left alone though the unit has the flag.
pub fn is_exempt(function: &Global, hooks: &FunctionHooks, names: &Interner, sources: &SourceMap) -> bool {
    let is_listed = |text: &str, parts: &[String]| parts.iter().any(|part| text.contains(part));
    let name = function.name.map_or("", |name| names.get(name));
    let file = sources.position(function.loc).map_or(&b""[..], |position| sources.file_name(position.file));

    // A wrapper may have no address to report.
    function.flags.contains(GlobalFlags::NO_HOOKS)
        || is_wrapper(function)
        || is_listed(name, &hooks.excluded_names)
        || is_listed(&String::from_utf8_lossy(file), &hooks.excluded_files)
}

/// Once the parameters have their values.
pub fn enter(emit: &mut Emitter<'_>) {
    call_hook(emit, "__cyg_profile_func_enter");
}

/// In a finished function, whose body begins at the value with this number.
pub fn leave(emit: &mut Emitter<'_>, first_value: usize) {
    let code = &emit.code;
    let mut exits: Vec<Value> = code.all_instructions().filter(|&value| code.op(value) == Op::Return).collect();
    if emit.source.options.exceptions {
        exits.push(catch_unwinding(emit, first_value));
    }

    for exit in exits {
        emit.code.position = Position::Before(exit);
        emit.code.location = emit.code.func.location(exit);
        call_hook(emit, "__cyg_profile_func_exit");
    }
    emit.code.remove_unreachable_blocks();
}

/// Leads all that unwinds out of the body to one `resume`, and gives that.
fn catch_unwinding(emit: &mut Emitter<'_>, first_value: usize) -> Value {
    let code = &mut emit.code;
    let body = first_value..code.value_count();
    let block = code.add_block();
    code.unwind_to(body, &Handler { block, arguments: Vec::new() });

    code.position = Position::End(block);
    code.location = emit.source.routine.end;
    code.statement(Op::Resume, &[])
}

fn call_hook(emit: &mut Emitter<'_>, name: &str) {
    let own_symbol = emit.code.symbol;
    let function = emit.code.address(own_symbol, 0);
    let call_site = emit.code.emit(Instruction::new(Op::ReturnAddress, ir::Type::PTR), &[]);
    emit.call_helper(name, ir::Type::VOID, &[function, call_site]);
}
