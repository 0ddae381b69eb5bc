//! Deletes an allocation that is only written and then freed.
//!
//! ```text
//! %p = call @malloc(8)
//! store %p, %x               =>      (nothing)
//! call @free(%p)
//! ```
//!
//! As in GCC 12, a test of the pointer keeps it, since the program may want to know whether there is that much memory.

use crate::call_graph::direct_calls;
use crate::changed::Changed;
use crate::context::Context;
use rustc_hash::FxHashSet;
use weft_ir::{Attributes, Definition, Function, Op, Symbols, Type, User, Users, Value};

pub fn remove_dead_allocations(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let symbols = cx.symbols;
    let releases = direct_calls(func).map(|(call, _)| call).filter(|&call| is_release(func, symbols, call));
    let mut seen = FxHashSet::default();
    let allocations: Vec<Value> = releases
        .map(|release| func.operand(release, 1))
        .filter(|&pointer| calls_library(func, symbols, pointer, &["malloc", "calloc"]) && seen.insert(pointer))
        .collect();
    if allocations.is_empty() || func.faults_unwind() {
        return Changed::Nothing;
    }

    let users = Users::new(func);
    let mut dead = Vec::new();
    for allocation in allocations {
        if let Some(instructions) = instructions_for(func, symbols, &users, allocation)
            && cx.spend("dead allocations")
        {
            dead.extend(instructions);
        }
    }
    for &instruction in &dead {
        func.remove(instruction);
    }
    Changed::Instructions.only_if(!dead.is_empty())
}

/// The allocation and all that uses it, unless something could read the memory or see its address.
fn instructions_for(func: &Function, symbols: &Symbols, users: &Users, allocation: Value) -> Option<Vec<Value>> {
    let mut instructions = vec![allocation];
    let mut pointers = vec![allocation];
    while let Some(pointer) = pointers.pop() {
        for &user in users.of(pointer) {
            let User::Instruction(user) = user else { return None };
            match func.op(user) {
                Op::PtrAdd => pointers.push(user),
                Op::Store | Op::MemSet if func.operand(user, 1) != pointer && !func.access(user).volatile => {}
                Op::Call if is_release(func, symbols, user) => {}
                _ => return None,
            }
            instructions.push(user);
        }
    }
    Some(instructions)
}

fn is_release(func: &Function, symbols: &Symbols, call: Value) -> bool {
    calls_library(func, symbols, call, &["free"]) && func.operands(call).len() == 2 && func.ty(call) == Type::VOID
}

#[inline]
fn calls_library(func: &Function, symbols: &Symbols, value: Value, names: &[&str]) -> bool {
    if func.op(value) != Op::Call {
        return false;
    }
    let Some(callee) = func.callee(value) else { return false };
    let data = &symbols[callee];
    data.has(Attributes::LIBRARY)
        && names.contains(&&*data.name)
        && data.definition == Definition::Elsewhere
        && !func.is_enclosed(value)
}
