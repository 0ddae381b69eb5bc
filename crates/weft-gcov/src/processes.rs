//! Keeping the counts right where a program starts another process.
//!
//! libgcov wraps `fork`, so that the child does not repeat its parent's counts, and the kin of `exec`, so that the counts
//! are written before they are lost. A child of `vfork` shares its parent's counters, and leaves them marked as written
//! for good. So the parent starts afresh:
//!
//! ```text
//!     %child = call @vfork() -> i32
//!     %is_parent = slt 0, %child
//!     br %is_parent, restart, next
//! restart:
//!     call @__gcov_dump()            ; does nothing if the child has done it
//!     call @__gcov_reset()
//! ```

use rustc_hash::FxHashMap;
use weft_ir::{
    Attributes, Builder, Definition, Function, Module, Op, Position, Signature, Symbol, Symbols, Type, Value,
};

use crate::sites::{direct_calls, place_along};

const WRAPPED: [&str; 7] = ["fork", "execl", "execle", "execlp", "execv", "execve", "execvp"];

/// What becomes of the calls of a function of the C library.
#[derive(Clone, Copy)]
enum Treatment {
    Wrap(Symbol),
    RestartAfter { dump: Symbol, reset: Symbol },
}

/// After the counters have been added.
pub fn treat_calls(module: &mut Module) {
    let treatments = treatments(&mut module.symbols);
    if treatments.is_empty() {
        return;
    }
    for func in &mut module.functions {
        let calls: Vec<(Value, Symbol)> = direct_calls(func).collect();
        for (call, callee) in calls {
            match treatments.get(&callee) {
                Some(&Treatment::Wrap(wrapper)) => {
                    let address = func.address(wrapper, 0);
                    func.set_operand(call, 0, address);
                }
                Some(&Treatment::RestartAfter { dump, reset }) if func.ty(call) == Type::I32 => {
                    call_in_parent(func, call, [dump, reset]);
                }
                _ => {}
            }
        }
    }
}

fn treatments(symbols: &mut Symbols) -> FxHashMap<Symbol, Treatment> {
    let mut found = Vec::new();
    for (symbol, data) in symbols.iter().filter(|(_, data)| data.definition == Definition::Elsewhere) {
        if &*data.name == "vfork" || WRAPPED.contains(&&*data.name) {
            found.push((symbol, data.name.clone()));
        }
    }

    let mut of_library = |name: &str| symbols.external(&format!("__gcov_{name}"), Attributes::FUNCTION);
    let mut treatments = FxHashMap::default();
    for (symbol, name) in found {
        let treatment = match &*name {
            "vfork" => Treatment::RestartAfter { dump: of_library("dump"), reset: of_library("reset") },
            name => Treatment::Wrap(of_library(name)),
        };
        treatments.insert(symbol, treatment);
    }
    treatments
}

fn call_in_parent(func: &mut Function, vfork: Value, callees: [Symbol; 2]) {
    let mut next = func.after_results(vfork);
    if func.is_enclosed(vfork) {
        let returning = func.outgoing(func.block_of(vfork).expect("an instruction in a block"))[0];
        next = place_along(func, returning);
    }
    let block = func.block_of(next).expect("an instruction in a block");
    let location = func.location(vfork);
    let rest = func.split_block(next);
    let restart = func.add_block();

    let mut code = Builder::at_end(func, block, location);
    let zero = code.int(Type::I32, 0);
    let is_parent = code.binary(Op::SLt, zero, vfork);
    code.branch(is_parent, restart, rest);

    code.position = Position::End(restart);
    for callee in callees {
        let address = code.address(callee, 0);
        code.call(&Signature::returning(Type::VOID), address, &[]);
    }
    code.jump(rest, &[]);
}
