//! Floats that are only loaded, passed along and stored: which of them move through integer registers.
//!
//! An `f80` does whenever it may, as eight bytes and two: the x87's own loads and stores are several times slower.
//! For an `f32` or an `f64` they are only a little faster, so the choice is by what else the move disturbs.
//! [`webs`] finds such floats, [`banks`] chooses, and [`pieces`] rewrites. Each costs a few walks of the function.
//!
//! ```text
//! %x = load.f64 %from          %x = load.i64 %from
//! call @f()              =>    call @f()
//! store %to, %x                store %to, %x
//! ```

mod banks;
mod pieces;
mod webs;

use cranelift_entity::EntityRef;
use weft_ir::{Access, Block, Builder, Function, Op, Symbols, Type, Value};
use weft_mach::Goal;

use super::helpers::scratch;
use crate::options::{FpMoves, Options};
use webs::Webs;

/// A block with more `f80` parameters than the x87 stack can spare receives them in memory.
const MOST_X87_PARAMETERS: usize = 6;

pub(super) fn legalize(func: &mut Function, symbols: &Symbols, options: &Options, has_extended: bool) {
    if has_extended {
        let joins: Vec<Block> = func.blocks().skip(1).collect();
        for block in joins {
            let extended = func.parameters(block).iter().filter(|&&parameter| func.ty(parameter) == Type::F80);
            if extended.count() > MOST_X87_PARAMETERS {
                pass_through_memory(func, block);
            }
        }
    }

    let weighs_banks = options.goal != Goal::CompileTime || options.fp_moves != FpMoves::Auto;
    let has_work = has_extended || weighs_banks && copies_a_float(func);
    if !options.fp_moves.allows_integer_moves() || !has_work {
        return;
    }

    let mut webs = Webs::new(func, symbols);
    match options.fp_moves {
        FpMoves::Fixed(_) => webs.choose_all(|_| true),
        FpMoves::Auto => {
            webs.choose_all(|web| web.ty == Type::F80);
            if weighs_banks {
                banks::choose(func, &mut webs);
            }
        }
    }
    pieces::rewrite(func, &webs, options.fp_moves);
}

/// Whether any store writes a float that nothing may have computed.
fn copies_a_float(func: &Function) -> bool {
    let is_copy = |stored| func.ty(stored).is_float() && matches!(func.op(stored), Op::Load | Op::Param);
    let mut values = (0..func.value_count()).map(Value::new);
    values.any(|value| func.op(value) == Op::Store && is_copy(func.operand(value, 1)))
}

fn pass_through_memory(func: &mut Function, block: Block) {
    for edge in func.incoming(block).to_vec() {
        if func.outgoing(func.source(edge)).len() > 1 {
            func.split_edge(edge);
        }
    }

    let first = func.first(block).expect("a finished block");
    for parameter in func.parameters(block).to_vec() {
        if func.ty(parameter) != Type::F80 {
            continue;
        }
        let mut builder = Builder::before(func, first);
        let place = scratch(&mut builder);
        let loaded = builder.load(Type::F80, place, 0, Access::PLAIN);
        for edge in func.incoming(block).to_vec() {
            let argument = func.argument_for(edge, parameter);
            let end = func.end_of(func.source(edge));
            Builder::before(func, end).store(place, 0, argument, Access::PLAIN);
        }
        func.replace(parameter, loaded);
    }
    func.retain_parameters(block, |_| true);
}
