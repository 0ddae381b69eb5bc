//! Instructions on vectors. A frame holds a vector in cells of 16 bytes, and it is taken apart into lanes to compute.

use weft_ir::{Instruction, Lanes, Op, Scalar, Type, Value, evaluate_lanes};

use crate::bits::{Bits, Values, compute};
use crate::frame::{CELL_BYTES, Frame};
use crate::memory::Memory;
use crate::stop::Reason;

impl Scalar for Bits {
    type Error = &'static str;

    fn constant(bits: u128) -> Bits {
        Bits::fixed(bits)
    }

    fn compute(instruction: Instruction, operand_type: Type, operands: &[Bits]) -> Result<Bits, &'static str> {
        let padded = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        compute(instruction, operand_type, padded)
    }
}

/// Whether the instruction is for [`execute`]: one that only vectors have, a load of lanes, or a move of several cells.
pub fn is_on_vectors(frame: &Frame<'_>, instruction: Instruction) -> bool {
    match instruction.op {
        Op::Load => instruction.ty.is_vector(),
        Op::Select => instruction.ty.bytes() > CELL_BYTES,
        Op::Store => frame.func.ty(frame.func.operand(frame.at, 1)).bytes() > CELL_BYTES,
        Op::MaskedLoad | Op::MaskedStore => true,
        op => op.is_vector_operation(),
    }
}

/// Gives the cells of the result.
pub fn execute(memory: &mut Memory, frame: &Frame<'_>, instruction: Instruction) -> Result<Values, Reason> {
    let operands: Vec<Lanes<Bits>> = frame.func.operands(frame.at).map(|operand| lanes_of(frame, operand)).collect();
    let result = match instruction.op {
        Op::Store | Op::MaskedStore => {
            store(memory, frame, instruction, &operands[1], operands.get(2))?;
            return Ok(Values::new());
        }
        Op::Load | Op::MaskedLoad => load(memory, frame, instruction, operands.get(1))?,
        Op::Select => select(frame.operand(0), &operands[1], &operands[2])?,
        _ => evaluate_lanes(frame.func, instruction, &operands)?,
    };
    Ok(cells_of(&result))
}

fn lanes_of(frame: &Frame<'_>, value: Value) -> Lanes<Bits> {
    let ty = frame.func.ty(value);
    let cells = frame.cells(value);
    let lane_at = |offset: u32| {
        let cell = cells[(offset / CELL_BYTES) as usize];
        let part = |bits: u128| bits >> (offset % CELL_BYTES * 8) & ty.lane().mask();
        Bits { open: part(cell.open), ..Bits::fixed(part(cell.value)) }
    };
    Lanes::new(ty, (0..ty.lane_count()).map(|lane| lane_at(lane * ty.lane().bytes())))
}

fn cells_of(lanes: &Lanes<Bits>) -> Values {
    let lane_bytes = lanes.ty().lane().bytes();
    let mut cells = Values::from_elem(Bits::default(), lanes.ty().bytes().div_ceil(CELL_BYTES) as usize);
    for (index, lane) in (0..).zip(lanes.all()) {
        let offset = index * lane_bytes;
        let cell = &mut cells[(offset / CELL_BYTES) as usize];
        cell.value |= lane.value << (offset % CELL_BYTES * 8);
        cell.open |= lane.open << (offset % CELL_BYTES * 8);
    }
    cells
}

fn select(condition: Bits, if_true: &Lanes<Bits>, if_false: &Lanes<Bits>) -> Result<Lanes<Bits>, Reason> {
    let scalar = Instruction::new(Op::Select, if_true.ty().lane());
    let mut chosen = Vec::new();
    for (&one, &other) in if_true.all().iter().zip(if_false.all()) {
        chosen.push(compute(scalar, Type::I1, [condition, one, other])?);
    }
    Ok(Lanes::new(if_true.ty(), chosen))
}

/// Whether an access touches the lane. Without a mask it touches all.
fn is_enabled(mask: Option<&Lanes<Bits>>, lane: u32) -> Result<bool, Reason> {
    let Some(mask) = mask else { return Ok(true) };
    let top_bit = mask.ty().lane().sign_bit();
    if mask.lane(lane).open & top_bit != 0 {
        return Err(Reason::Unspecified);
    }
    Ok(mask.lane(lane).value & top_bit != 0)
}

/// How far a lane lies from the access's pointer.
fn distance(access: Instruction, ty: Type, lane: u32) -> u64 {
    (i64::from(access.offset()) + i64::from(lane * ty.lane().bytes())) as u64
}

fn load(
    memory: &mut Memory,
    frame: &Frame<'_>,
    access: Instruction,
    mask: Option<&Lanes<Bits>>,
) -> Result<Lanes<Bits>, Reason> {
    let ty = access.ty;
    let mut lanes = vec![Bits::fixed(0); ty.lane_count() as usize];
    let mut lanes_outside = 0;
    for (lane, bits) in (0..).zip(&mut lanes) {
        if !is_enabled(mask, lane)? {
            continue;
        }

        let address = frame.operand(0).pointer()?.plus(distance(access, ty, lane));
        let may_stick_out = access.is_aligned_load() && lanes_outside + 1 < ty.lane_count();
        if may_stick_out && memory.tolerates_reading_outside(address) {
            lanes_outside += 1;
            *bits = Bits::any(ty.lane());
        } else {
            *bits = memory.load(ty.lane(), address, access.access().tag)?;
        }
    }
    Ok(Lanes::new(ty, lanes))
}

fn store(
    memory: &mut Memory,
    frame: &Frame<'_>,
    access: Instruction,
    stored: &Lanes<Bits>,
    mask: Option<&Lanes<Bits>>,
) -> Result<(), Reason> {
    let ty = stored.ty();
    for (lane, &bits) in (0..).zip(stored.all()) {
        if is_enabled(mask, lane)? {
            let address = frame.operand(0).pointer()?.plus(distance(access, ty, lane));
            memory.store(ty.lane(), address, bits, access.access().tag)?;
        }
    }
    Ok(())
}
