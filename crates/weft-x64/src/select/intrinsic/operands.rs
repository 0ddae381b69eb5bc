//! The intrinsics that are one instruction, whose fields take the table's inputs in order.
//!
//! ```text
//! %x = load.f32 %p
//! %all = splat %x
//! %r = intrinsic _mm512_mask_add_ps(%old, %k, %a, %all)       vaddps (%p){1to16}, %a, %old{%k}
//! ```

use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};
use weft_mach::{Class, Operand, Reg};
use weft_target::intrinsics::{Operation, Term, Unselected};

use crate::select::masks;
use crate::select::parts::context::Context;
use crate::select::parts::intrinsic_use::IntrinsicUse;
use crate::select::vector::operand;
use crate::table::Width::{W32, W64};
use crate::table::{Accepts, Cc, Form, Masking, Modifier, Op as X, Width};

type Operands = SmallVec<[Operand; 7]>;
type Inputs = SmallVec<[Input; 5]>;

/// The value of a rounding parameter that leaves both the mode and the exceptions as they are.
const CURRENT_DIRECTION: i64 = 4;
/// The least of the others. They all suppress exceptions, and their low bits are a direction.
const NO_EXCEPTIONS: i64 = 8;
const DIRECTIONS: [Modifier; 4] = [Modifier::Nearest, Modifier::Down, Modifier::Up, Modifier::TowardZero];
/// For each predicate of `Vpcmp`, the one that means the same with the operands swapped.
const MIRRORED_PREDICATES: [i64; 8] = [0, 6, 5, 3, 4, 2, 1, 7];

#[derive(Clone, Copy)]
pub enum Input {
    Value(Value),
    /// For a vector, in every byte.
    Number(i64),
}

pub fn select(cx: &mut Context<'_>, used: IntrinsicUse) {
    emit(cx, used);
    if let Some(condition) = condition_of(used) {
        define_by_flag(cx, used.value, condition);
    } else if used.gives_mask() {
        masks::copy_to_general_register(cx, used.value);
    }
}

pub fn condition_of(used: IntrinsicUse) -> Option<Cc> {
    let name = used.instruction.condition?;
    Some(Cc::ALL.into_iter().find(|cc| cc.name() == name).expect("the table names a condition"))
}

pub fn define_by_flag(cx: &mut Context<'_>, value: Value, condition: Cc) {
    let truth = cx.code.compute(X::Set, W64, &[condition.into()]);
    cx.define(value, X::Movzx8.of(W32), &[truth.into()]);
}

/// Emits the instruction alone.
pub fn emit(cx: &mut Context<'_>, used: IntrinsicUse) {
    let mut inputs = inputs_of(cx, used);
    let mut form = used.form.masked(masking(cx, used)).modified(rounding(cx, used));
    shift_by_immediate(cx, &mut form, &mut inputs);
    put_load_last(cx, form, &mut inputs);

    let has_result = cx.func.ty(used.value) != Type::VOID;
    let mut inputs = inputs.into_iter();
    let mut operands = Operands::new();
    for (position, field) in form.row().fields.iter().enumerate() {
        operands.push(if field.role.is_def() && has_result {
            result(cx, used)
        } else {
            let input = inputs.next().expect("the table has an input for each field");
            operand_for(cx, input, &mut form, position)
        });
    }

    if let Some(mask) = used.instruction.variant.mask
        && form.masking != Masking::None
    {
        operands.push(masks::register(cx, used.argument(cx.func, mask.parameter)).into());
        if let Unselected::From(old) = mask.unselected
            && form.takes_old_value()
        {
            operands.push(cx.reg(used.argument(cx.func, old)).into());
        }
    }
    cx.code.emit(form, &operands);
}

fn result(cx: &mut Context<'_>, used: IntrinsicUse) -> Operand {
    if used.instruction.condition.is_some() {
        cx.code.general(W32).into()
    } else if used.gives_mask() {
        masks::result(cx, used.value).into()
    } else {
        cx.result(used.value).into()
    }
}

pub fn inputs_of(cx: &Context<'_>, used: IntrinsicUse) -> Inputs {
    let input_of = |&term| match term {
        Term::Parameter(parameter) => Input::Value(used.argument(cx.func, parameter)),
        Term::Number(_) | Term::Apply { .. } => Input::Number(immediate(cx, used, term)),
    };
    used.instruction.inputs.iter().map(input_of).collect()
}

fn immediate(cx: &Context<'_>, used: IntrinsicUse, term: Term) -> i64 {
    match term {
        Term::Parameter(parameter) => number_of(cx, Input::Value(used.argument(cx.func, parameter))),
        Term::Number(number) => number.into(),
        Term::Apply { operation, arguments, .. } => {
            let arguments = cx.func.target.intrinsics.terms(arguments);
            let left = immediate(cx, used, arguments[0]);
            let right = immediate(cx, used, arguments[1]);
            match operation {
                Operation::Neutral(Op::And) => left & right,
                Operation::Neutral(Op::Or) => left | right,
                Operation::Neutral(Op::Shl) => left << right,
                _ => panic!("{operation:?} cannot make an immediate"),
            }
        }
    }
}

pub fn number_of(cx: &Context<'_>, input: Input) -> i64 {
    match input {
        Input::Value(value) => cx.matcher.number(value).expect("immediates have been checked"),
        Input::Number(number) => number,
    }
}

/// A mask that selects every lane is left out, and merging into zeros is zeroing.
fn masking(cx: &Context<'_>, used: IntrinsicUse) -> Masking {
    let Some(mask) = used.instruction.variant.mask else { return Masking::None };
    if cx.matcher.number(used.argument(cx.func, mask.parameter)) == Some(-1) {
        return Masking::None;
    }

    let is_zero = |value| cx.func.as_vector_bytes(value).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0));
    match mask.unselected {
        Unselected::From(old) if is_zero(used.argument(cx.func, old)) => Masking::Zero,
        _ => used.form.masking,
    }
}

fn rounding(cx: &Context<'_>, used: IntrinsicUse) -> Modifier {
    let Some(parameter) = used.instruction.variant.rounding else { return Modifier::None };
    let number = immediate(cx, used, Term::Parameter(parameter));
    let takes_direction = used.intrinsic.parameters()[usize::from(parameter)].admits(NO_EXCEPTIONS + 1);
    if number == CURRENT_DIRECTION {
        Modifier::None
    } else if takes_direction {
        DIRECTIONS[(number - NO_EXCEPTIONS) as usize]
    } else {
        Modifier::NoExceptions
    }
}

/// A constant count needs no register. All those from the width up do the same.
fn shift_by_immediate(cx: &Context<'_>, form: &mut Form, inputs: &mut Inputs) {
    let op = match form.op {
        X::Psll => X::PsllImm,
        X::Psrl => X::PsrlImm,
        X::Psra => X::PsraImm,
        _ => return,
    };
    if let Input::Value(count) = inputs[1]
        && let Some(count) = cx.matcher.number(count)
    {
        form.op = op;
        let is_in_range = (0..form.width.bits().into()).contains(&count);
        inputs[1] = Input::Number(if is_in_range { count } else { u8::MAX.into() });
    }
}

/// Only the second source can be an address, so a load goes there if the instruction allows.
fn put_load_last(cx: &Context<'_>, form: Form, inputs: &mut Inputs) {
    use X::*;
    let has_predicate = matches!(form.op, Vpcmp | Vpcmpu);
    let commutes = matches!(form.op, Vpcmpeq | Vptestm | Vptestnm | Pmuludq | Pmuldq | Padd | Pand | Por | Pxor);
    let is_load = |input| matches!(input, Input::Value(value) if operand::is_foldable(cx, value));
    if (has_predicate || commutes) && is_load(inputs[0]) && !is_load(inputs[1]) {
        inputs.swap(0, 1);
        if has_predicate {
            inputs[2] = Input::Number(MIRRORED_PREDICATES[number_of(cx, inputs[2]) as usize]);
        }
    }
}

/// The form changes if the operand is a scalar to broadcast.
fn operand_for(cx: &mut Context<'_>, input: Input, form: &mut Form, position: usize) -> Operand {
    let field = form.field(position).expect("the row has this operand");
    let value = match input {
        _ if field.accepts == Accepts::IMM => return Operand::Imm(number_of(cx, input)),
        Input::Number(_) => return register_for(cx, input, *form, position).into(),
        Input::Value(value) => value,
    };

    let ty = cx.func.ty(value);
    // The prefix has one bit for both a broadcast and a rounding mode, and an address makes it the first.
    let may_read_memory = field.accepts.contains(Accepts::MEM) && form.modifier == Modifier::None;
    match field.class {
        _ if field.accepts == Accepts::MEM => cx.address(value, 0).into(),
        Class::Vector if ty == Type::PTR => cx.address(value, 0).into(),
        Class::Vector if may_read_memory && !ty.is_int() => {
            let (chosen, operand) = operand::or_broadcast(cx, value, *form, position);
            *form = chosen;
            operand
        }
        Class::General if may_read_memory => cx.reg_or_memory(value, Width::from_bytes(form.bytes(&field).into())),
        _ => register_for(cx, input, *form, position).into(),
    }
}

/// The input in a register of the class that this operand has.
pub fn register_for(cx: &mut Context<'_>, input: Input, form: Form, position: usize) -> Reg {
    let field = form.field(position).expect("the row has this operand");
    match (input, field.class) {
        (Input::Number(number), Class::General) => cx.code.integer(number),
        (Input::Number(number), Class::Mask) => cx.code.lane_mask((number as u16).into()),
        (Input::Number(number), Class::Vector) => {
            let bytes = form.bytes(&field).max(16);
            cx.code.vector_constant(&vec![number as u8; bytes.into()])
        }
        (Input::Value(value), Class::Mask) => masks::register(cx, value),
        (Input::Value(count), Class::Vector) if cx.func.ty(count).is_int() => {
            let source = cx.reg(count);
            cx.code.compute_as(Type::vector(Type::I32, 4), X::MovToXmm.of(W32), &[source.into()])
        }
        (Input::Value(value), Class::General | Class::Vector) => cx.reg(value),
    }
}
