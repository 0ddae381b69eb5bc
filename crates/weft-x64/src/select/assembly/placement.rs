//! Chooses among the alternatives of an `asm`'s constraints, and so gives each operand its kind of place.

use smallvec::SmallVec;
use weft_ir::{AsmOperand, InlineAsm, Op, Type, Value, float_from_f64};
use weft_mach::{Class, Mem, Reg, RegSet};

use super::constraint::{Alternative, Clobbers, existing_registers, high_byte_operands};
use super::plan::{self, Constant, Place, Places, Request};
use crate::moves::mask_width;
use crate::reserved;
use crate::select::parts::context::Context;
use crate::select::parts::symbols::is_within_reach;
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::{LOW_VECTOR, RBP, RSP, VECTOR};

const IMPOSSIBLE: &str = "impossible constraint in 'asm'";
pub const TOO_FEW_REGISTERS: &str = "'asm' operand has impossible constraints";

/// How hard an attempt tries to make do with the registers that there are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    PreferRegisters,
    /// All goes to memory that may, and each address has one register.
    SpareRegisters,
    /// The same, and `rbp` may hold an operand.
    TakeFramePointer,
}

/// A statement's operands with their places. The lists go by operand.
pub struct Placement {
    pub requests: Vec<Request>,
    /// Where each operand in memory is.
    pub addresses: Vec<Option<Mem>>,
    pub places: Places,
    pub is_early: SmallVec<[bool; 8]>,
    /// It must not be in the upper sixteen vector registers.
    pub is_confined: SmallVec<[bool; 8]>,
    pub clobbers: Clobbers,
    /// The one that succeeded.
    pub attempt: Attempt,
}

/// One alternative of each operand's constraint.
type Column<'a> = Vec<&'a Alternative>;

pub fn place_operands(cx: &mut Context<'_>, statement: Value) -> Result<Placement, String> {
    let asm = cx.func.inline_asm(statement);
    let requests = requests(cx, statement);
    let address = |request: &Request| request.value.filter(|_| request.in_memory).map(|it| cx.address(it, 0));
    let mut addresses: Vec<Option<Mem>> = requests.iter().map(address).collect();
    let existing = existing_registers(cx.func.features);
    let clobbers = Clobbers::parse(&asm.clobbers)?;
    let constraints = parse_constraints(asm, existing)?;
    let columns = cheapest_first(&constraints, &requests);

    let reserved = reserved::of(cx.func);

    let mut is_possible = false;
    for attempt in [Attempt::PreferRegisters, Attempt::SpareRegisters, Attempt::TakeFramePointer] {
        let spares_registers = attempt != Attempt::PreferRegisters;
        if spares_registers {
            shorten_addresses(cx, &mut addresses);
        }
        let mut usable = existing.without(RSP) - clobbers.registers - reserved;
        if attempt != Attempt::TakeFramePointer {
            usable.remove(RBP);
        }

        for column in &columns {
            let Some(mut places) = plan::choose(&requests, column, spares_registers) else { continue };
            is_possible = true;
            grant_reserved(asm, reserved, &mut places);
            let for_addresses = address_registers(cx, &requests, &addresses, &places);
            if plan::assign_registers(&requests, column, &mut places, usable, for_addresses) {
                let is_early = column.iter().map(|alternative| alternative.is_early).collect();
                let is_confined = column.iter().map(|it| (it.registers & (VECTOR - LOW_VECTOR)).is_empty()).collect();
                return Ok(Placement { requests, addresses, places, is_early, is_confined, clobbers, attempt });
            }
        }
    }

    Err(if is_possible { TOO_FEW_REGISTERS } else { IMPOSSIBLE }.into())
}

/// An operand gets a reserved register only by its name, and not by a letter.
fn grant_reserved(asm: &InlineAsm, reserved: RegSet, places: &mut [Place]) {
    for (operand, place) in asm.operands.iter().zip(places) {
        if let Place::Fixed(reg) = *place
            && reserved.contains(reg)
            && operand.constraint.contains('{')
        {
            *place = Place::Reserved(reg);
        }
    }
}

fn requests(cx: &Context<'_>, statement: Value) -> Vec<Request> {
    let mut inputs = cx.func.operands(statement);
    let request = |operand: &AsmOperand| {
        let value = if operand.is_result() { None } else { inputs.next() };
        let constant = value.and_then(|value| constant(cx, value));
        let AsmOperand { ty, is_output, in_memory, .. } = *operand;
        let fits_mask = ty.is_int() && ty.bytes() <= mask_width(cx.func.features, 8).bytes().into();
        Request { ty, is_output, in_memory, fits_mask, value, constant }
    };
    cx.func.inline_asm(statement).operands.iter().map(request).collect()
}

fn constant(cx: &Context<'_>, value: Value) -> Option<Constant> {
    let func = cx.func;
    let ty = func.ty(value);
    let pointer = if func.op(value) == Op::PtrToInt { func.operand(value, 0) } else { value };
    if let Some((symbol, offset)) = func.as_address(pointer) {
        let is_within_reach = is_within_reach(cx.symbols, symbol);
        Some(Constant::Symbol { symbol, offset: offset.try_into().ok()?, is_within_reach })
    } else if ty.is_int_or_ptr() {
        cx.matcher.number(value).map(Constant::Integer)
    } else {
        let bits = func.as_bits(value)?;
        Some(Constant::Other { bits, is_one: ty.is_float() && bits == float_from_f64(ty, 1.0) })
    }
}

/// The alternatives of each operand.
fn parse_constraints(asm: &InlineAsm, existing: RegSet) -> Result<Vec<Vec<Alternative>>, String> {
    let parse = |operand: &AsmOperand| operand.constraint.split(',').map(Alternative::parse).collect();
    let mut constraints: Vec<Vec<Alternative>> = asm.operands.iter().map(parse).collect::<Result<_, _>>()?;
    for alternative in constraints.iter_mut().flatten() {
        alternative.registers &= existing;
    }

    // Code from the i386 writes `q` for these, which is any register here.
    for operand in high_byte_operands(&asm.template) {
        let output = constraints.get(operand).and_then(|alternatives| alternatives[0].matches);
        for alternative in constraints.get_mut(output.unwrap_or(operand)).into_iter().flatten() {
            alternative.prefer_high_byte();
        }
    }
    Ok(constraints)
}

/// A constraint with one alternative goes with each of the others'.
fn cheapest_first<'a>(constraints: &'a [Vec<Alternative>], requests: &[Request]) -> Vec<Column<'a>> {
    let count = constraints.iter().map(Vec::len).max().unwrap_or(1);
    let column = |number: usize| constraints.iter().map(|all| &all[number.min(all.len() - 1)]).collect();
    let mut columns: Vec<Column<'a>> = (0..count).map(column).collect();

    columns.sort_by_cached_key(|column| {
        let places = plan::choose(requests, column, false).unwrap_or_default();
        let in_memory = places.iter().filter(|&&place| place == Place::Memory).count() as u32;
        in_memory + column.iter().map(|alternative| alternative.cost).sum::<u32>()
    });
    columns
}

/// Makes each address do with one register.
fn shorten_addresses(cx: &mut Context<'_>, addresses: &mut [Option<Mem>]) {
    for index in 0..addresses.len() {
        let Some(long) = addresses[index].filter(|mem| !mem.base.is_none() && !mem.index.is_none()) else { continue };
        let short = Mem::based(cx.code.compute(X::Lea, W64, &[long.into()]), 0);
        for address in addresses.iter_mut().flatten().filter(|address| **address == long) {
            *address = short;
        }
    }
}

/// How many registers the addresses need, beside those of the inputs that may be in any.
fn address_registers(cx: &Context<'_>, requests: &[Request], addresses: &[Option<Mem>], places: &[Place]) -> usize {
    let mut registers: SmallVec<[Reg; 8]> = SmallVec::new();
    for reg in addresses.iter().flatten().flat_map(|mem| [mem.base, mem.index]) {
        if !reg.is_none() && !registers.contains(&reg) {
            registers.push(reg);
        }
    }

    let mut realigned_slots = 0;
    for (request, &place) in requests.iter().zip(places) {
        if place == Place::Any(Class::General) {
            let input = request.value.and_then(|value| cx.assigned(value));
            registers.retain(|&mut reg| Some(reg) != input);
        } else if place == Place::Memory && !request.in_memory && slot_align(request.ty) > cx.frame.align() {
            realigned_slots += 1;
        }
    }
    registers.len() + realigned_slots
}

/// Of a slot that a value passes through. Only the instructions of vector registers insist on alignment.
pub fn slot_align(ty: Type) -> u32 {
    if ty == Type::F128 || ty.is_vector() && ty.bytes() >= 16 { ty.bytes() } else { 8 }
}
