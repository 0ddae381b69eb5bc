//! Predictive commoning: what one iteration stores or loads stays in a register for a later one, which would load it.
//!
//! ```text
//!     jump head(1)                           %first = load.f32 a[0]
//! head(%i):                                  jump head(1, %first)
//!     %last = load.f32 a[%i - 1]    =>   head(%i, %last):
//!     %new = fmul %last, %k                  %new = fmul %last, %k
//!     store a[%i], %new                      store a[%i], %new
//!     br %more, head(%next), done            br %more, head(%next, %new), done
//! ```
//!
//! On such a recurrence the way through memory takes longer than the arithmetic. A value that is needed several
//! iterations later is handed along as many parameters. One that was only loaded is carried at `-O3`, since that trades a
//! load for a move.
//!
//! Cost: quadratic in a loop's accesses, of which there are at most `CARRYING_ACCESSES`.

use super::dependence::{Dependence, StridedAccess, accessed_type};
use super::effects::Effects;
use super::evolution::Evolution;
use super::nest::{Nest, may_have_loop};
use super::pressure::Pressure;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::{ADDRESS_DEPTH, CARRIED_ITERATIONS, CARRIED_SPAN_BYTES, CARRYING_ACCESSES};
use crate::memory::{Aliases, Place, accessed_value};
use crate::options::Level;
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, Class, Edge, Function, FunctionFlags, Loop, Op, Value};

/// A load that gives what another access has seen in an earlier iteration.
struct Carried {
    read: StridedAccess,
    source: Value,
    /// How many iterations earlier.
    distance: i64,
    entry: Edge,
    back_edge: Edge,
}

/// Which accesses a value is carried from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sources {
    Stores,
    StoresAndLoads,
}

impl Sources {
    fn include(self, func: &Function, access: Value) -> bool {
        self == Sources::StoresAndLoads || func.op(access) == Op::Store
    }
}

pub fn carry_values(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }
    let sources = if cx.options.level == Level::O3 { Sources::StoresAndLoads } else { Sources::Stores };
    let loops = cx.analyses.loops(func);
    let is_promising = |of: Loop| loops.height(of) == 0 && may_carry(func, loops.blocks(of), sources);
    // Within a cycle that is no loop, dominance would not tell which access runs first.
    if loops.is_irreducible() || !loops.inner_first().any(is_promising) {
        return Changed::Nothing;
    }

    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let found = find_all(func, cx, &nest, sources);

    // One load's source may be another that is carried, so none is replaced until all have their parameters.
    let parameters: Vec<Value> = found.iter().map(|carried| add_parameters(func, carried)).collect();
    for (carried, parameter) in found.iter().zip(parameters) {
        func.replace(carried.read.instruction, parameter);
    }
    Changed::Graph.only_if(!found.is_empty())
}

/// Whether the blocks have no effect but plain stores, and load from an array that they also access at another place.
fn may_carry(func: &Function, blocks: &[Block], sources: Sources) -> bool {
    let mut accesses: SmallVec<[Value; CARRYING_ACCESSES]> = SmallVec::new();
    for value in blocks.iter().flat_map(|&block| func.instructions(block)) {
        match func.op(value) {
            Op::Load | Op::Store if func.access(value).volatile || accesses.len() == CARRYING_ACCESSES => return false,
            Op::Load | Op::Store => accesses.push(value),
            op if op.class() == Class::Effect => return false,
            _ => {}
        }
    }

    let may_feed = |source: Value, load: Value| {
        func.op(load) == Op::Load
            && accessed_type(func, source) == func.ty(load)
            && (func.operand(source, 0) != func.operand(load, 0) || func.offset(source) != func.offset(load))
            && array_of(func, source) == array_of(func, load)
    };
    let mut candidates = accesses.iter().filter(|&&source| sources.include(func, source));
    candidates.any(|&source| accesses.iter().any(|&load| may_feed(source, load)))
}

/// The pointer that the access adds its indices to.
fn array_of(func: &Function, access: Value) -> Value {
    let mut pointer = func.operand(access, 0);
    for _ in 0..ADDRESS_DEPTH {
        if func.op(pointer) == Op::PtrAdd {
            pointer = func.operand(pointer, 0);
        }
    }
    pointer
}

fn find_all(func: &Function, cx: &mut Context<'_>, nest: &Nest, sources: Sources) -> Vec<Carried> {
    let frequencies = cx.analyses.frequencies(func);
    let aliases = cx.analyses.aliases(func);
    let mut pressure = Pressure::new(nest, &frequencies);
    let mut effects = Effects::new(func);

    let mut found = Vec::new();
    for of in nest.innermost().filter(|&of| may_carry(func, nest.loops.blocks(of), sources)) {
        let Some(back_edge) = nest.only_back_edge(func, of) else { continue };
        effects.read(func, nest, &aliases, of);
        pressure.measure(func, of);

        let evolution = Evolution { func, nest, of };
        let accesses = effects.accesses.iter().filter(|&&access| matches!(func.op(access), Op::Load | Op::Store));
        let strided = accesses.filter_map(|&access| StridedAccess::of(&evolution, access)).collect();
        let finder = Finder { evolution, aliases: &aliases, effects: &effects, strided, back_edge, sources };

        for carried in finder.strided.iter().filter_map(|read| finder.plan(read)) {
            let location = func.location(carried.read.instruction);
            if !(0..carried.distance).all(|_| pressure.take_register(func, carried.read.ty)) {
                cx.remark_missed(location, || "not carried between iterations: no register is free".into());
            } else if cx.spend("loads carried") {
                cx.remark(location, || "carried in a register from an earlier iteration".into());
                found.push(carried);
            }
        }
    }
    found
}

/// Finds the sources of one loop's loads.
struct Finder<'a> {
    evolution: Evolution<'a>,
    aliases: &'a Aliases<'a>,
    effects: &'a Effects,
    strided: Vec<StridedAccess>,
    back_edge: Edge,
    sources: Sources,
}

impl Finder<'_> {
    fn plan(&self, read: &StridedAccess) -> Option<Carried> {
        // Such a load may reach beyond its object, which the plain load of the first value must not.
        if self.evolution.func.instruction(read.instruction).is_aligned_load() {
            return None;
        }

        // With a shorter stride, neighbouring iterations would share bytes.
        let is_apart = read.stride.unsigned_abs() >= read.size().unsigned_abs();
        if read.is_store || !is_apart || !self.effects.is_certain(read.instruction) {
            return None;
        }

        // The nearest source, and of those a store, which has the newest value.
        let candidates = self.strided.iter().filter_map(|source| Some((self.distance(read, source)?, source)));
        let (distance, source) = candidates.min_by_key(|&(distance, source)| (distance, !source.is_store))?;
        let source = source.instruction;

        let entry = self.evolution.nest.entry(self.evolution.of);
        let carried = Carried { read: read.clone(), source, distance, entry, back_edge: self.back_edge };
        let mut other_stores = self.effects.writers.iter().filter(|&&store| store != source);
        if other_stores.any(|&store| self.may_come_between(store, &carried)) { None } else { Some(carried) }
    }

    /// The iterations after which `read` gets to the address of `source`, if a value can be carried that far.
    fn distance(&self, read: &StridedAccess, source: &StridedAccess) -> Option<i64> {
        let Evolution { func, nest, .. } = self.evolution;
        if source.ty != read.ty || !self.sources.include(func, source.instruction) {
            return None;
        }
        // A load that was moved out from behind a guard may break its tag, and then tells nothing to one with another.
        let tag = func.access(source.instruction).tag;
        if !source.is_store && !tag.includes(func.access(read.instruction).tag) {
            return None;
        }

        let bytes = read.address.distance_to(&source.address)?;
        let distance = (1..=CARRIED_ITERATIONS).find(|&count| read.stride.checked_mul(count) == Some(bytes))?;
        let always_runs = nest.dominators.dominates(func.block_of(source.instruction)?, func.source(self.back_edge));

        // The loop may end before it needs all the first values. They cannot fault, if they lie between two
        // neighbouring accesses of the first iteration.
        let is_enclosed = self.effects.is_certain(source.instruction) && bytes.unsigned_abs() <= CARRIED_SPAN_BYTES;
        if always_runs && (distance == 1 || is_enclosed) { Some(distance) } else { None }
    }

    /// Whether the store may change the place after the source has accessed it, and before the load does.
    fn may_come_between(&self, store: Value, carried: &Carried) -> bool {
        let func = self.evolution.func;
        let read = &carried.read;

        // The iterations before the load's own in which the store runs between the two.
        let fewest = i64::from(self.runs_after(store, read.instruction));
        let most = carried.distance - i64::from(!self.runs_after(store, carried.source));
        let mut iterations = fewest..=most;

        let write = self.strided.iter().find(|write| write.instruction == store);
        if let Some(write) = write
            && let Dependence::Distance(bytes) = read.dependence(write, func, self.aliases)
        {
            return iterations.any(|earlier| {
                let offset = bytes.wrapping_sub(read.stride.wrapping_mul(earlier));
                -write.size() < offset && offset < read.size()
            });
        }

        let anywhere = |access| Place { size: None, ..self.aliases.place(func, access) };
        !iterations.is_empty() && self.aliases.overlap(&anywhere(store), &anywhere(read.instruction))
    }

    /// Within an iteration. `other` runs in each that reaches the back edge.
    fn runs_after(&self, access: Value, other: Value) -> bool {
        let Evolution { func, nest, .. } = self.evolution;
        let home = |value| func.block_of(value).expect("an access in the loop");
        if home(access) != home(other) {
            return nest.dominators.dominates(home(other), home(access));
        }
        let position = |value| self.effects.accesses.iter().position(|&listed| listed == value);
        position(access) > position(other)
    }
}

/// Adds a parameter for each value that is under way, and returns the one that the load would give.
fn add_parameters(func: &mut Function, carried: &Carried) -> Value {
    let Carried { read, entry, back_edge, .. } = carried;
    let end = func.end_of(func.source(*entry));
    let start = read.address.emit_start(&mut Builder::before(func, end));

    let mut newer = accessed_value(func, carried.source);
    for iteration in (0..carried.distance).rev() {
        // Only the first iteration is sure to run, so only its load vouches for the type in memory.
        let access = if iteration == 0 { func.access(read.instruction) } else { Access::PLAIN };
        let mut builder = Builder::before(func, end);
        let pointer = builder.with_immediate(Op::PtrAdd, start, iteration * read.stride);
        let first = builder.load(read.ty, pointer, 0, access);

        let parameter = func.add_parameter(func.target(*entry), read.ty);
        func.push_argument(*entry, first);
        func.push_argument(*back_edge, newer);
        newer = parameter;
    }
    newer
}
