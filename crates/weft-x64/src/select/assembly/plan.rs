//! Finds a place for each operand within one alternative of the constraints.
//!
//! The allocator knows two kinds of operand: one in a given register, and one in any register of a class. An operand
//! that may be in only some, such as `Q`, gets a given register here, by a search with backtracking. The others are
//! then only counted, to see that enough registers are left.

use smallvec::SmallVec;
use weft_ir::{Symbol, Type, Value};
use weft_mach::{Class, PReg, RegSet};

use super::constraint::{Alternative, Clobbers, MASK_OPERANDS, MMX, OPERAND_REGISTERS, StackPlace};
use crate::table::Cc;
use crate::table::registers::*;

/// The search gives up after trying this many registers.
const MOST_TRIES: u32 = 10_000;
pub(super) const STACK_DEPTH: usize = 8;

/// An input that is known before the program runs.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    Integer(i64),
    Symbol {
        symbol: Symbol,
        offset: i32,
        is_within_reach: bool,
    },
    /// A float or a vector.
    Other {
        bits: u128,
        is_one: bool,
    },
}

/// An operand, as far as it does not depend on the alternative.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub ty: Type,
    pub is_output: bool,
    pub in_memory: bool,
    /// It is an integer, and a mask register has as many bits.
    pub fits_mask: bool,
    /// An input, or the address of an operand in memory.
    pub value: Option<Value>,
    pub constant: Option<Constant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Any(Class),
    Fixed(PReg),
    /// One of these registers. No finished plan has it.
    Among(RegSet),
    StackPointer,
    /// A register that the allocator leaves alone, and that a register variable names.
    Reserved(PReg),
    /// Wherever this output is.
    Matching(usize),
    X87(StackPlace),
    Flag(Cc),
    Constant,
    /// The operand's own memory, or else a slot that the value passes through.
    Memory,
}

pub(super) type Places = SmallVec<[Place; 8]>;

/// The kind of place that each operand would take. `spares_registers` sends all that can go there to memory.
pub(super) fn choose(requests: &[Request], alternatives: &[&Alternative], spares_registers: bool) -> Option<Places> {
    let mut places = Places::new();
    for (request, alternative) in requests.iter().zip(alternatives) {
        let place = if request.in_memory {
            // A matching constraint stands for the memory of its output.
            let matches_memory =
                alternative.matches.and_then(|output| requests.get(output)).is_some_and(|it| it.in_memory);
            if !alternative.memory && !matches_memory {
                return None;
            }
            Place::Memory
        } else if let Some(output) = alternative
            .matches
            .filter(|_| !request.is_output)
            .filter(|&output| can_match(requests, &places, request.ty, output))
        {
            Place::Matching(output)
        } else {
            place_of_value(request, alternative, spares_registers)?
        };
        places.push(place);
    }
    if spares_registers {
        spread_vectors(alternatives, &mut places);
    }
    Some(places)
}

/// An operand in any vector register counts against the lower sixteen, since its value may be confined to those. To
/// make use of the others, the search must name each register.
fn spread_vectors(alternatives: &[&Alternative], places: &mut [Place]) {
    if alternatives.iter().all(|alternative| (alternative.registers & (VECTOR - LOW_VECTOR)).is_empty()) {
        return;
    }
    for (place, alternative) in places.iter_mut().zip(alternatives) {
        if *place == Place::Any(Class::Vector) {
            *place = Place::Among(alternative.registers & VECTOR);
        }
    }
}

/// Whether an input of this type can be where `output` is, given the places so far.
fn can_match(requests: &[Request], places: &[Place], ty: Type, output: usize) -> bool {
    let holds_it = match places.get(output) {
        None | Some(Place::Flag(_)) => false,
        Some(Place::Memory) => true,
        Some(Place::X87(_)) => ty == Type::F80,
        Some(Place::Any(Class::Vector)) => ty != Type::F80,
        Some(&Place::Fixed(reg)) if VECTOR.contains(reg) => ty != Type::F80,
        Some(&Place::Among(allowed)) if !(allowed & VECTOR).is_empty() => ty != Type::F80,
        Some(Place::Any(Class::Mask)) => ty.is_int(),
        Some(_) => ty.bits() <= 64,
    };
    holds_it && requests[output].is_output && !requests[output].in_memory && !places.contains(&Place::Matching(output))
}

fn place_of_value(request: &Request, alternative: &Alternative, spares_registers: bool) -> Option<Place> {
    if let Some(cc) = alternative.flag {
        return if request.is_output && request.ty.is_int_or_ptr() { Some(Place::Flag(cc)) } else { None };
    }

    let register = register_for(request, alternative);
    let is_constant = match request.constant {
        Some(Constant::Integer(number)) => alternative.accepts_integer(number),
        Some(Constant::Symbol { is_within_reach, .. }) => alternative.prefers_symbol(is_within_reach),
        Some(Constant::Other { bits, is_one }) => {
            register.is_none() && alternative.accepts_other_constant(bits == 0, is_one)
        }
        None => false,
    };
    if is_constant {
        Some(Place::Constant)
    } else if alternative.memory && (spares_registers || register.is_none()) {
        Some(Place::Memory)
    } else {
        register
    }
}

fn register_for(request: &Request, alternative: &Alternative) -> Option<Place> {
    if request.ty == Type::F80 {
        let is_usable = |&place: &StackPlace| !request.is_output || place != StackPlace::Anywhere;
        return alternative.stack.filter(is_usable).map(Place::X87);
    }
    let of_bank = |bank: RegSet, fits: bool| if fits { alternative.registers & bank } else { RegSet::EMPTY };
    let general = of_bank(GENERAL, request.ty.bits() <= 64);
    let vector = of_bank(VECTOR, true);
    let mask = of_bank(MASK, request.fits_mask);
    let mmx = of_bank(MMX, request.ty.bits() <= 64);
    let preferred =
        if request.ty.is_int_or_ptr() { [general, vector, mask, mmx] } else { [vector, general, mask, mmx] };
    let allowed = preferred.into_iter().find(|bank| !bank.is_empty())?;
    let first = allowed.iter().next()?;
    Some(match allowed.len() {
        1 if first == RSP => Place::StackPointer,
        1 => Place::Fixed(first),
        _ if [OPERAND_REGISTERS, LOW_VECTOR, VECTOR, MASK_OPERANDS].contains(&allowed) => Place::Any(class_of(first)),
        _ => Place::Among(allowed),
    })
}

/// The need for one register, by an operand and any input that matches it.
#[derive(Clone, Copy)]
struct Need {
    operand: usize,
    /// It is taken when the statement begins, and when it ends.
    at_start: bool,
    at_end: bool,
    /// What it holds at the start, if other inputs of that value may read it too.
    shared: Option<Value>,
}

struct Search<'a> {
    places: &'a mut [Place],
    /// Those for particular registers come first.
    needs: SmallVec<[Need; 8]>,
    usable: RegSet,
    /// How many general registers the addresses take.
    addresses: usize,
    tries: u32,
}

/// Settles every [`Place::Among`], and says whether the `usable` registers are enough.
pub(super) fn assign_registers(
    requests: &[Request],
    alternatives: &[&Alternative],
    places: &mut [Place],
    usable: RegSet,
    addresses: usize,
) -> bool {
    let choices = |operand: usize| match places[operand] {
        Place::Fixed(_) => Some(1),
        Place::Among(allowed) => Some(allowed.len()),
        Place::Any(_) => Some(u32::MAX),
        _ => None,
    };
    let need = |operand: usize| {
        let Request { is_output, value, .. } = requests[operand];
        let is_early = is_output && alternatives[operand].is_early;
        let matching = places.iter().position(|&place| place == Place::Matching(operand));
        let start = matching.map_or(value, |input| requests[input].value);
        Need { operand, at_start: is_early || start.is_some(), at_end: is_output, shared: start.filter(|_| !is_early) }
    };
    let mut needs: SmallVec<[Need; 8]> = (0..places.len()).filter(|&it| choices(it).is_some()).map(need).collect();
    needs.sort_by_key(|need| choices(need.operand));
    Search { places, needs, usable, addresses, tries: 0 }.assign_from(0)
}

impl Search<'_> {
    fn assign_from(&mut self, next: usize) -> bool {
        let Some(&need) = self.needs.get(next) else { return self.leaves_enough(next) };
        let wanted = self.places[need.operand];
        let allowed = match wanted {
            Place::Fixed(reg) => RegSet::of(&[reg]),
            Place::Among(allowed) => allowed,
            _ => return self.leaves_enough(next),
        };
        for reg in (allowed & self.usable).iter() {
            self.tries += 1;
            if self.tries > MOST_TRIES {
                break;
            }
            let is_in_the_way = |other: &Need| {
                let holds_the_same = need.shared.is_some() && need.shared == other.shared;
                let overlaps = need.at_end && other.at_end || need.at_start && other.at_start && !holds_the_same;
                overlaps && self.places[other.operand] == Place::Fixed(reg)
            };
            if self.needs[..next].iter().any(is_in_the_way) {
                continue;
            }
            self.places[need.operand] = Place::Fixed(reg);
            if self.assign_from(next + 1) {
                return true;
            }
        }
        self.places[need.operand] = wanted;
        false
    }

    /// Whether the needs after the first `settled` fit the registers that those leave.
    fn leaves_enough(&self, settled: usize) -> bool {
        let (fixed, free) = self.needs.split_at(settled);
        let mut at_start = RegSet::EMPTY;
        let mut at_end = RegSet::EMPTY;
        for need in fixed {
            let Place::Fixed(reg) = self.places[need.operand] else { continue };
            if need.at_start {
                at_start.insert(reg);
            }
            if need.at_end {
                at_end.insert(reg);
            }
        }

        let fits = |class: Class, bank: RegSet, addresses: usize| {
            let of_class = || free.iter().filter(|need| self.places[need.operand] == Place::Any(class));
            let throughout = of_class().filter(|need| need.at_start && need.at_end).count();
            let outputs = of_class().filter(|need| !need.at_start).count();
            let mut inputs: SmallVec<[_; 8]> = of_class().filter(|need| !need.at_end).map(|need| need.shared).collect();
            inputs.sort_unstable();
            inputs.dedup();

            let left = |taken: RegSet| ((self.usable & bank) - taken).len() as usize;
            throughout <= left(at_start | at_end)
                && throughout + inputs.len() + addresses <= left(at_start)
                && throughout + outputs <= left(at_end)
        };
        fits(Class::General, GENERAL, self.addresses)
            && fits(Class::Vector, LOW_VECTOR, 0)
            && fits(Class::Mask, MASK_OPERANDS, 0)
    }
}

/// The x87 stack around a statement, as operands by their depth.
#[derive(Default)]
pub(super) struct StackPlan {
    /// A gap above an input is filled with a copy of it.
    pub inputs: SmallVec<[usize; 2]>,
    /// How many of the inputs, from the top, the statement takes away.
    pub popped: usize,
    pub outputs: SmallVec<[usize; 2]>,
}

/// Settles every [`StackPlace::Anywhere`]. As in GCC, an input is popped if it matches an output or is clobbered.
pub(super) fn assign_stack(
    requests: &[Request],
    places: &mut [Place],
    clobbers: Clobbers,
) -> Result<StackPlan, &'static str> {
    const CLASH: &str = "'asm' operand has impossible constraints";
    let mut inputs = [None; STACK_DEPTH];
    let mut outputs = [None; STACK_DEPTH];
    let mut popped = 0u8;
    for (operand, &place) in places.iter().enumerate() {
        let (place, is_matching) =
            if let Place::Matching(output) = place { (places[output], true) } else { (place, false) };
        let Place::X87(StackPlace::Depth(depth)) = place else { continue };
        let is_output = requests[operand].is_output;
        let side = if is_output { &mut outputs } else { &mut inputs };
        if side[depth].replace(operand).is_some() {
            return Err(CLASH);
        }
        if !is_output && (is_matching || clobbers.stack >> depth & 1 != 0) {
            popped |= 1 << depth;
        }
    }

    if popped.count_ones() != popped.trailing_ones() {
        return Err("implicitly popped registers must be grouped at top of stack");
    } else if !outputs.is_sorted_by_key(Option::is_none) {
        return Err("output registers must be grouped at top of stack");
    }

    for (operand, place) in places.iter_mut().enumerate() {
        if *place != Place::X87(StackPlace::Anywhere) {
            continue;
        }
        let depth = inputs.iter().position(Option::is_none).ok_or(CLASH)?;
        inputs[depth] = Some(operand);
        *place = Place::X87(StackPlace::Depth(depth));
    }

    let at_or_below = |depth: usize| inputs[depth..].iter().flatten().next().copied();
    let plan = StackPlan {
        inputs: (0..STACK_DEPTH).map_while(at_or_below).collect(),
        popped: popped.count_ones() as usize,
        outputs: outputs.into_iter().flatten().collect(),
    };
    if plan.inputs.len() - plan.popped + plan.outputs.len() > STACK_DEPTH { Err(CLASH) } else { Ok(plan) }
}
