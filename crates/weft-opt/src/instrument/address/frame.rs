//! Poisons the stack around a function's objects, and sees that no poison stays behind when the function is left.
//!
//! A return clears its own frame. A call that does not return, such as `longjmp` or `pthread_exit`, may leave any
//! number of frames, so the library clears the whole stack before it:
//!
//! ```text
//!                                    call @__asan_handle_no_return()
//! call @longjmp(%buffer, 1)    =>    call @longjmp(%buffer, 1)
//! ```

use super::allocas::guard_allocas;
use super::variables::GuardedVariables;
use crate::changed::Changed;
use crate::context::Context;
use crate::instrument::library::builder_for_calls;
use weft_ir::{Attributes, Builder, Function, Instruction, Loc, Op, Sanitizers, Type, Value};

pub fn guard_frame(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.checks_addresses() {
        return Changed::Nothing;
    }
    let parameters = cx.options.sanitizers;
    let variables = GuardedVariables::find(func, cx);
    let guards_allocas = parameters.guards_stack
        && parameters.guards_allocas
        && func.all_instructions().any(|value| func.op(value) == Op::Alloca);

    announce_departures(func, cx);
    if guards_allocas || variables.is_some() {
        let exit = merge_returns(func);
        if guards_allocas {
            guard_allocas(func, &cx.sanitizers.library, exit);
        }
        if let Some(variables) = variables {
            variables.apply(func, exit);
            cx.count("variables with redzones", variables.count());
        }
    }

    // IR that is written out and read back must not be instrumented again.
    func.sanitization.enabled -= Sanitizers::ADDRESS;
    Changed::Graph
}

fn announce_departures(func: &mut Function, cx: &Context<'_>) {
    let departs = |&value: &Value| match func.op(value) {
        Op::Call => func.callee(value).is_some_and(|callee| cx.symbols[callee].has(Attributes::NO_RETURN)),
        Op::LongJump | Op::Resume => true,
        _ => false,
    };
    for departure in Vec::from_iter(func.all_instructions().filter(departs)) {
        if let Some(mut builder) = builder_for_calls(func, departure) {
            cx.sanitizers.library.call(&mut builder, "__asan_handle_no_return", &[]);
        }
    }
}

/// Lets all returns share one epilogue, and gives the return that is left.
fn merge_returns(func: &mut Function) -> Option<Value> {
    let returns: Vec<Value> = func.all_instructions().filter(|&value| func.op(value) == Op::Return).collect();
    if returns.len() <= 1 {
        return returns.first().copied();
    }

    let shared = func.add_block();
    let results: Vec<Value> = func.signature.results.clone().iter().map(|&ty| func.add_parameter(shared, ty)).collect();
    for value in returns {
        let block = func.block_of(value).expect("a return in a block");
        let arguments: Vec<Value> = func.operands(value).collect();
        // It stays a statement at which a debugger can stop.
        func.rewrite(value, Instruction::new(Op::Jump, Type::VOID).with_aux(func.aux(value)), &[]);
        func.add_edge(block, shared, &arguments);
    }

    let closing_brace = func.origins.as_ref().map_or(Loc::NONE, |origins| origins.end);
    Some(Builder::at_end(func, shared, closing_brace).statement(Op::Return, &results))
}
