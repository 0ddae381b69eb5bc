//! The stack frame: what it must save, where each slot lies, and which blocks depend on it.
//!
//! A frame with slots or outgoing arguments that are more aligned than the stack is *realigned*. It is laid out as if
//! the canonical frame address had that alignment, and the prologue rounds the stack pointer down, which moves all the
//! slots together. The frame pointer then finds the incoming arguments, and the stack pointer finds the slots.

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::mir::{Anchor, Class, Conventions, Frame, Function, InstFlags, Mem, Operand, Reg, RegSet, Slot, Target};

/// The frame does not fit the displacement of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameTooLarge;

/// Leaves room in a 32-bit displacement for an offset within the caller's arguments.
const MOST_FRAME_BYTES: u64 = (1 << 31) - (1 << 20);

/// What the code of an allocated function asks of its frame.
pub(crate) struct Needs {
    /// For each block, whether it calls or touches the frame or a callee-saved register.
    pub blocks: Vec<bool>,
    saved: RegSet,
    calls: bool,
    /// How often each slot is named, weighted by frequency.
    heat: Vec<f32>,
}

impl Needs {
    pub fn new(func: &Function, target: &dyn Target) -> Needs {
        let conventions = target.conventions();
        let framed = conventions.callee_saved.with(conventions.stack_pointer).with(conventions.frame_pointer);
        let mut needs =
            Needs { blocks: Vec::new(), saved: RegSet::EMPTY, calls: false, heat: vec![0.0; func.slots.len()] };
        for (block, data) in &func.blocks {
            let mut named = RegSet::EMPTY;
            let mut uses_frame = false;
            let name = |named: &mut RegSet, reg: Reg| reg.as_physical().into_iter().for_each(|reg| named.insert(reg));
            for &inst in func.insts(block) {
                let info = target.info(inst.opcode);
                let calls = info.flags.contains(InstFlags::CALL);
                needs.calls |= calls;
                uses_frame |= calls;
                named |= info.clobbers;
                for operand in func.code.operands(inst) {
                    match *operand {
                        Operand::Reg(reg) | Operand::Extra(reg, _) => name(&mut named, reg),
                        Operand::Clobbers(regs) => named |= regs,
                        Operand::Mem(mem) => {
                            name(&mut named, mem.base);
                            name(&mut named, mem.index);
                            uses_frame |= matches!(mem.anchor, Anchor::Slot(_) | Anchor::AboveOutgoing);
                            if let Anchor::Slot(slot) = mem.anchor {
                                needs.heat[slot.index()] += data.frequency;
                            }
                        }
                        _ => {}
                    }
                }
            }
            needs.saved |= named & conventions.callee_saved;
            needs.blocks.push(uses_frame || !(named & framed).is_empty());
        }
        needs
    }
}

/// The alignment that the frame needs, if the stack lacks it.
fn realignment(func: &Function, used: &[Slot], conventions: &Conventions) -> Option<u32> {
    if !func.may_realign {
        return None;
    }
    let needed = used.iter().map(|&slot| func.slots[slot].align).fold(func.outgoing_align, u32::max);
    if needed > conventions.stack_align { Some(needed) } else { None }
}

/// Orders slots from the top down. The hottest bytes go nearest the register that addresses them, where displacements
/// are short.
fn sort_slots(order: &mut [Slot], func: &Function, needs: &Needs, conventions: &Conventions, is_from_above: bool) {
    let is_large = |slot: Slot| func.slots[slot].bytes > conventions.stack_align.into();
    order.sort_by_key(|&slot| {
        (!is_large(slot), (needs.heat[slot.index()] / func.slots[slot].bytes.max(1) as f32).to_bits())
    });
    if is_from_above {
        order.reverse();
    }

    if !func.highest_slots.is_empty() {
        let mut ranks = vec![usize::MAX; func.slots.len()];
        for (rank, slot) in func.highest_slots.iter().enumerate().rev() {
            ranks[slot.index()] = rank;
        }
        order.sort_by_key(|slot| ranks[slot.index()]);
    }
}

pub(crate) struct FrameLayout {
    pub frame: Frame,
    conventions: Conventions,
    /// From the canonical frame address down to the stack pointer, once the frame is built. Here and below, that
    /// address is first rounded down if the frame is realigned.
    depth: i32,
    outgoing: i32,
    /// From the canonical frame address down to each slot.
    pub offsets: PrimaryMap<Slot, i32>,
    /// What the slots take, with their padding.
    pub slot_bytes: u32,
}

impl FrameLayout {
    pub fn new(func: &Function, needs: &Needs, conventions: &Conventions) -> Result<FrameLayout, FrameTooLarge> {
        let mut order: Vec<Slot> = func.slots.keys().filter(|slot| needs.heat[slot.index()] > 0.0).collect();
        let realignment = realignment(func, &order, conventions);
        let frame_pointer = func.frame_pointer || realignment.is_some();
        let align = u64::from(realignment.unwrap_or(conventions.stack_align));
        sort_slots(&mut order, func, needs, conventions, frame_pointer && realignment.is_none());

        let saved_vectors = needs.saved & conventions.all(Class::Vector);
        let mut saved = needs.saved - saved_vectors;
        if frame_pointer {
            saved.remove(conventions.frame_pointer);
        }
        let pushed = u64::from(conventions.word_bytes * (1 + u32::from(frame_pointer) + saved.len()));
        let outgoing = u64::from(func.outgoing_bytes).next_multiple_of(if frame_pointer { align } else { 1 });

        let mut offsets: PrimaryMap<Slot, i32> = func.slots.keys().map(|_| 0).collect();
        let mut bottom = pushed;
        let mut vectors_depth = 0;
        if !saved_vectors.is_empty() {
            let vector_bytes = u64::from(conventions.saved_vector_bytes);
            bottom = bottom.next_multiple_of(vector_bytes);
            vectors_depth = bottom as u32;
            bottom += vector_bytes * u64::from(saved_vectors.len());
        }
        let slots_top = bottom;
        for slot in order {
            let data = func.slots[slot];
            assert!(u64::from(data.align) <= align, "a slot is aligned beyond the stack");
            bottom = (bottom + data.bytes.min(MOST_FRAME_BYTES)).next_multiple_of(data.align.max(1).into());
            offsets[slot] = bottom.min(MOST_FRAME_BYTES) as i32;
        }
        let depth = if needs.calls || frame_pointer || outgoing > 0 {
            (bottom + outgoing).next_multiple_of(align)
        } else {
            bottom
                .saturating_sub(conventions.red_zone.into())
                .next_multiple_of(conventions.word_bytes.into())
                .max(pushed)
        };
        if bottom + outgoing >= MOST_FRAME_BYTES {
            return Err(FrameTooLarge);
        }
        let bytes = (depth - pushed) as u32;
        let frame = Frame { frame_pointer, saved, bytes, saved_vectors, vectors_depth, realignment };
        let slot_bytes = (bottom - slots_top) as u32;
        Ok(FrameLayout {
            frame,
            conventions: *conventions,
            depth: depth as i32,
            outgoing: outgoing as i32,
            offsets,
            slot_bytes,
        })
    }

    /// From the canonical frame address down to the stack pointer, at most.
    pub fn bytes(&self) -> u32 {
        self.depth as u32 + self.frame.realignment.map_or(0, |align| align - self.conventions.stack_align)
    }

    /// Whether building it takes no instruction.
    pub fn is_empty(&self) -> bool {
        self.frame == Frame::default()
    }

    /// Replaces an anchor in the frame by a base register. `built` says whether the frame exists there.
    #[inline]
    pub fn resolve(&self, mem: &mut Mem, built: bool) {
        let word = self.conventions.word_bytes as i32;
        let (pointer, height) = match (built, self.frame.frame_pointer) {
            (true, true) => (self.conventions.frame_pointer, 2 * word),
            (true, false) => (self.conventions.stack_pointer, self.depth),
            (false, _) => (self.conventions.stack_pointer, word),
        };
        let (base, offset) = match mem.anchor {
            Anchor::Slot(slot) if self.frame.realignment.is_some() => {
                (self.conventions.stack_pointer, self.depth - self.offsets[slot])
            }
            Anchor::Slot(slot) => (pointer, height - self.offsets[slot]),
            Anchor::Incoming => (pointer, height),
            Anchor::AboveOutgoing => (self.conventions.stack_pointer, self.outgoing),
            _ => return,
        };
        // Only an access far outside its object can wrap, and that is undefined wherever it lands.
        *mem = Mem {
            anchor: Anchor::None,
            base: base.into(),
            displacement: mem.displacement.wrapping_add(offset),
            ..*mem
        };
    }
}
