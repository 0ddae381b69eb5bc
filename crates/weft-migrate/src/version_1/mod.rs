//! From version 1 to version 2.
//!
//! | Version 1 | Version 2 | Step |
//! |---|---|---|
//! | `v128` and its literals | `i64x2` | [`vector_text`] |
//! | `lanes`, `pair` | Operations on typed vectors | [`vector_text`], then [`lanes`] |
//! | `has_popcnt` and its kin, `own_instructions_only` | `features`, `exact_features` | [`heading`] |
//! | `preserves_more`, with padded parameters | `convention "ms_abi"` | [`heading`], then [`microsoft`] |
//! | `library`, with a name that the optimizer knew | Properties of the symbol | [`library`] |
//! | Intrinsics and landing pads as `asm` | The same `asm`, which still goes to the assembler | |
//! | A function, which may have been `noclone` | One that is not specialized | [`rewrite`] |

mod heading;
mod lanes;
mod library;
mod line;
mod microsoft;
mod vector_text;

use std::collections::HashMap;

use weft_ir::{Function, Module, PassSwitch, ReadError};

use self::heading::Heading;
pub use self::heading::take_features_of_object;
use self::line::Line;

/// Of each function, in their order.
pub type Headings = Vec<Heading>;

pub fn is_version_1(text: &[u8]) -> bool {
    line::split(text).find(|line| !line.tokens.is_empty()).is_some_and(|line| line.tokens == ["wir", "1"])
}

pub fn read(text: &[u8]) -> Result<(Module, Headings), ReadError> {
    let mut lines: Vec<Line<'_>> = line::split(text).collect();
    let mut headings = Vec::new();
    for line in &mut lines {
        match line.token(0) {
            "wir" if line.token(1) == "1" => line.replace(1, "2"),
            "declare" => library::describe(line),
            "func" if line.token(1).starts_with('@') => headings.push(Heading::take_from(line)),
            _ => {}
        }
    }
    for function in lines.split_inclusive_mut(|line| line.token(0) == "}") {
        vector_text::respell(function)?;
    }

    let mut module = weft_ir::read_module(&line::join(&lines))?;
    for (func, heading) in module.functions.iter_mut().zip(&headings) {
        heading.give_to(func);
        if heading.preserves_more && !microsoft::is_padded(func) {
            let message = "`preserves_more` is supported only with the parameters that `ms_abi` gave a function".into();
            return Err(ReadError { line: heading.line, column: 1, message });
        }
    }
    Ok((module, headings))
}

pub fn rewrite(module: &mut Module, headings: &Headings) {
    let mut paddings = HashMap::new();
    for (func, heading) in module.functions.iter_mut().zip(headings) {
        if heading.preserves_more {
            let padding = microsoft::unpad_definition(func);
            if microsoft::speaks_for_calls(&module.symbols, func.symbol) {
                paddings.insert(func.symbol, padding);
            }
        }
    }

    for func in &mut module.functions {
        microsoft::unpad_calls(func, &paddings);
        lanes::expand(func);
        protect_landing_pad(func);
        // Version 1 does not record `noclone`, so any function may have had it.
        turn_off(func, "specialize");
    }
}

/// A landing pad in assembly brings the function's one table of call sites, so no callee may bring another.
fn protect_landing_pad(func: &mut Function) {
    if func.templates().any(|text| String::from_utf8_lossy(text).contains(".cfi_lsda")) {
        turn_off(func, "inline");
    }
}

fn turn_off(func: &mut Function, pass: &str) {
    let switch = PassSwitch { pass: pass.into(), is_on: false };
    func.optimization.get_or_insert_default().switches.push(switch);
}
