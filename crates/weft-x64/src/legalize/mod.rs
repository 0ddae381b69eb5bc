//! Rewrites, in the IR, what the machine has no instruction for.
//!
//! Afterwards no `i128` is left, each vector fits a register, every library call is explicit, and every operation can
//! be selected without new blocks. Most functions need nothing, and pay for two scans of the value table.

mod bit_patterns;
mod blocks;
mod float;
mod helpers;
mod integer;
mod moves;
mod pair;
mod rounding;
mod steps;
mod unwinding;
mod vector;
mod wide;

use cranelift_entity::EntityRef;
use weft_ir::{Builder, Function, Op, Symbols, Type, Value};
use weft_mach::Goal;

use crate::options::{Options, Unsupported};
use crate::runtime::Runtime;

pub(crate) use helpers::longest_in_pieces;
pub(crate) use vector::{XMM_BYTES, has_narrow_factors, is_mask, is_native, repertoire};

pub(crate) fn legalize(
    func: &mut Function,
    symbols: &Symbols,
    runtime: &Runtime,
    options: &Options,
) -> Result<(), Unsupported> {
    let has_tries = unwinding::remove_idle_tries(func, symbols);
    if has_tries && !func.faults_unwind() {
        unwinding::detach_sequels(func);
    }
    let mut present = TypesPresent::new(func)?;

    if present.vectors {
        vector::legalize(func)?;
    }
    if func.code_options.avoids_vectors() {
        bit_patterns::move_as_integers(func);
        present = TypesPresent::new(func)?;
    }
    if present.wide_integers {
        wide::split(func, runtime)?;
    }
    if (present.extended || present.floats) && options.goal != Goal::CompileTime {
        rounding::expand_calls(func, symbols, options.goal);
    }
    if expand(func, runtime, options) {
        blocks::expand(func);
    }
    if present.extended || present.floats {
        moves::legalize(func, symbols, options, present.extended);
    }
    if !options.goal.keeps_to_source() {
        steps::delay(func);
    }
    if has_tries && func.faults_unwind() {
        unwinding::isolate_faults(func);
    }
    Ok(())
}

/// Which of the types that have a stage of their own a function has.
#[derive(Default)]
struct TypesPresent {
    vectors: bool,
    wide_integers: bool,
    /// `f80`.
    extended: bool,
    /// `f32` or `f64`.
    floats: bool,
}

impl TypesPresent {
    /// Refuses an integer of a width that the machine lacks.
    fn new(func: &Function) -> Result<TypesPresent, Unsupported> {
        let mut present = TypesPresent::default();
        for value in (0..func.value_count()).map(Value::new) {
            match func.ty(value) {
                Type::VOID | Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::PTR => {}
                Type::I128 => present.wide_integers = true,
                Type::F80 => present.extended = true,
                Type::F32 | Type::F64 => present.floats = true,
                ty if ty.is_vector() => present.vectors = true,
                ty if ty.is_int() && func.op(value) != Op::Forward => {
                    return Err(Unsupported::new(format!("the type {ty} is not supported"), func.location(value)));
                }
                _ => {}
            }
        }
        Ok(present)
    }
}

/// Expands whatever stays within its block, and returns whether anything is left that needs blocks of its own.
fn expand(func: &mut Function, runtime: &Runtime, options: &Options) -> bool {
    let mut needs_blocks = false;
    // New instructions are numbered last, so the scan reaches them too.
    let mut next = 0;
    while next < func.value_count() {
        let value = Value::new(next);
        next += 1;
        let op = func.op(value);
        if is_always_legal(op) || func.block_of(value).is_none() {
            continue;
        }

        needs_blocks |= blocks::is_needed(func, value);
        let builder = &mut Builder::before(func, value);
        if matches!(op, Op::MemCopy | Op::MemMove | Op::MemSet) {
            helpers::call_for_long_block(builder, value, runtime, options.goal);
        } else if op.is_arithmetic() && !matches!(op, Op::ThreadAddress | Op::Intrinsic) {
            let from_float = builder.ty(builder.operand(value, 0)).is_float();
            let expansion = if from_float || builder.ty(value).is_float() {
                float::expand(builder, value, runtime)
            } else {
                integer::expand(builder, value, options)
            };
            if let Some(expansion) = expansion {
                func.replace(value, expansion);
            }
        }
    }
    needs_blocks
}

/// The commonest operations that no type makes [`expand`] change.
fn is_always_legal(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Param
            | Load
            | Store
            | Call
            | PtrAdd
            | Jump
            | Branch
            | And
            | Or
            | Xor
            | Eq
            | Ne
            | ULt
            | ULe
            | ZExt
            | SExt
            | Trunc
    )
}
