//! The loads and stores of a loop, sorted into *streams*: those whose addresses differ only by constants.
//!
//! ```text
//! a[i - 1], a[i + 1], and with rows of a fixed length a[row + 1][i]       one stream
//! a[i + width]                                                            another, with the same root
//! ```
//!
//! Within a stream every distance is known. So is that between two members of one structure.

use super::body::{BlockSet, Body, lane_for};
use super::indexed::IndexedLoad;
use super::refusal::Refusal;
use super::wrapping::{WrappingAddress, WrappingIndex};
use crate::limits::loops::ADDRESS_DEPTH;
use crate::limits::vectorize::{LARGEST_OFFSET, LARGEST_STRIDE, VECTORIZED_ACCESSES};
use crate::loops::dependence::{StridedAccess, accessed_type};
use crate::loops::evolution::{Evolution, Motion, Recurrence};
use crate::loops::sum::{Extension, Factor, Term};
use crate::memory::{Aliases, Place};
use weft_ir::{AliasTag, Block, Function, Op, Promises, Type, Value};

/// Whether a step that is known only at run time may be supposed to be 1, which is then checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownSteps {
    Refuse,
    SupposeOne,
}

/// An address, taken apart as far as can be: `root + terms + constant`.
#[derive(Clone)]
pub struct Origin {
    pub root: Value,
    /// Of the root.
    pub place: Place,
    /// Sorted.
    pub terms: Vec<Term>,
    /// From the place's base or object, not from the root.
    pub constant: i64,
}

impl Origin {
    pub fn has_same_root(&self, other: &Origin) -> bool {
        self.place.distance_to(&other.place).is_some()
    }

    /// Whether the two differ only by their constants.
    pub fn is_comparable(&self, other: &Origin) -> bool {
        self.has_same_root(other) && self.terms == other.terms
    }
}

pub struct Stream {
    /// That of its first access. The stream starts where that does without its constant.
    pub address: Recurrence,
    /// Of its start.
    pub origin: Origin,
    pub stride: i64,
}

pub struct Access {
    pub strided: StridedAccess,
    pub block: Block,
    pub stream: usize,
    /// From the start of the stream.
    pub offset: i64,
}

impl Access {
    pub fn size(&self) -> i64 {
        self.strided.size()
    }

    pub fn stride(&self) -> i64 {
        self.strided.stride
    }

    pub fn is_store(&self) -> bool {
        self.strided.is_store
    }

    /// Whether it steps by its own size.
    pub fn is_dense(&self) -> bool {
        self.stride().abs() == self.size()
    }

    /// Whether the two touch the same bytes in each iteration.
    pub fn coincides(&self, other: &Access) -> bool {
        self.stream == other.stream && self.offset == other.offset && self.size() == other.size()
    }
}

#[derive(Default)]
pub struct Accesses {
    /// In the order of the body.
    pub all: Vec<Access>,
    pub streams: Vec<Stream>,
    /// These loads are in no stream, and not among `all`.
    pub indexed: Vec<IndexedLoad>,
    /// The values that are supposed to be 1.
    pub supposed_ones: Vec<Value>,
    /// The indices that are supposed not to wrap.
    pub wrapping_indices: Vec<WrappingIndex>,
}

impl Accesses {
    pub fn of(
        evolution: &Evolution<'_>,
        aliases: &Aliases<'_>,
        body: &Body,
        unknown_steps: UnknownSteps,
    ) -> Result<Accesses, Refusal> {
        let func = evolution.func;
        let mut accesses = Accesses::default();
        for &value in body.values.iter().filter(|&&value| matches!(func.op(value), Op::Load | Op::Store)) {
            if accesses.all.len() + accesses.indexed.len() == VECTORIZED_ACCESSES {
                return Err(Refusal::TooLarge);
            }
            match accesses.read_address(evolution, value) {
                Some((address, stride)) => accesses.add(evolution, aliases, value, address, stride, unknown_steps)?,
                None => accesses.indexed.push(IndexedLoad::of(evolution, body, value).ok_or(Refusal::Stride)?),
            }
        }
        accesses.check_indexed_loads(func, aliases, body)?;
        Ok(accesses)
    }

    /// Types may keep a load from a store, since the load only moves up.
    fn check_indexed_loads(&self, func: &Function, aliases: &Aliases<'_>, body: &Body) -> Result<(), Refusal> {
        let is_independent = body.is_promised_independent(func);
        let position = |value| body.values.iter().position(|&other| other == value);
        let anywhere = |access| Place { size: None, ..aliases.place(func, access) };
        for load in &self.indexed {
            let place = anywhere(load.site.scalar);
            let home = body.home(func, load.site.scalar).expect("the load is in the loop");
            let is_promised = |store: &Access| {
                is_independent
                    && body.are_in_sequence(home, store.block)
                    && store.stride() != 0
                    && position(load.site.scalar) < position(store.strided.instruction)
            };
            let mut stores = self.all.iter().filter(|access| access.is_store() && !is_promised(access));
            if stores.any(|store| aliases.overlap(&place, &anywhere(store.strided.instruction))) {
                return Err(Refusal::IndexedOverlap);
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        evolution: &Evolution<'_>,
        aliases: &Aliases<'_>,
        instruction: Value,
        address: Recurrence,
        constant_stride: Option<i64>,
        unknown_steps: UnknownSteps,
    ) -> Result<(), Refusal> {
        let func = evolution.func;
        let mut origin = origin_of(evolution, aliases, &address);
        let ty = accessed_type(func, instruction);
        let stride = match constant_stride {
            Some(stride) => stride,
            None if unknown_steps == UnknownSteps::SupposeOne && !goes_down_columns(evolution, &origin) => {
                self.suppose_dense(func, &address, ty).ok_or(Refusal::Stride)?
            }
            None => return Err(Refusal::Stride),
        };

        let is_store = func.op(instruction) == Op::Store;
        let strided = StridedAccess { instruction, address, stride, ty, is_store };
        check_access(evolution, &strided)?;

        let position = origin.constant;
        let is_own = |stream: &Stream| stream.stride == stride && stream.origin.is_comparable(&origin);
        let stream = self.streams.iter().position(is_own).unwrap_or(self.streams.len());
        if stream == self.streams.len() {
            origin.constant = position.wrapping_sub(strided.address.offset.constant);
            self.streams.push(Stream { address: strided.address.clone(), origin, stride });
        }

        let offset = position.wrapping_sub(self.streams[stream].origin.constant);
        if offset.unsigned_abs() > LARGEST_OFFSET as u64 {
            return Err(Refusal::FarOffset);
        }
        let block = func.block_of(instruction).expect("an access is in a block");
        self.all.push(Access { strided, block, stream, offset });
        Ok(())
    }

    /// The address of an access, and its stride if that is a constant.
    fn read_address(&mut self, evolution: &Evolution<'_>, access: Value) -> Option<(Recurrence, Option<i64>)> {
        if let Some(address) = evolution.access_address(access) {
            let stride = address.stride(evolution.func);
            return Some((address, stride));
        }

        let WrappingAddress { start, stride, index } = WrappingAddress::of(evolution, access)?;
        if !self.wrapping_indices.contains(&index) {
            self.wrapping_indices.push(index);
        }
        Some((start, Some(stride)))
    }

    /// The stride if the unknown values in it are 1, provided that the access then steps by its own size.
    fn suppose_dense(&mut self, func: &Function, address: &Recurrence, ty: Type) -> Option<i64> {
        let (mut stride, factors) = match address.motion {
            Motion::Still => return None,
            Motion::Pointer { step } => (1, [Some(step), None]),
            Motion::Index { term, counter } => {
                (term.coefficient, [Some(counter.variable.step), term.second.map(|factor| factor.value)])
            }
        };
        for factor in factors.into_iter().flatten() {
            let (unknown, multiple) = as_multiple(func, factor)?;
            stride = stride.checked_mul(multiple)?;
            self.supposed_ones.extend(unknown.filter(|unknown| !self.supposed_ones.contains(unknown)));
        }
        if stride.unsigned_abs() == ty.bytes().into() { Some(stride) } else { None }
    }

    /// The step as a constant, which it may be only by what is supposed.
    pub fn constant_step(&self, func: &Function, step: Value) -> Option<i64> {
        func.as_i64(step).or_else(|| {
            let (unknown, multiple) = as_multiple(func, step)?;
            if self.supposed_ones.contains(&unknown?) { Some(multiple) } else { None }
        })
    }

    pub fn position(&self, instruction: Value) -> Option<usize> {
        self.all.iter().position(|access| access.strided.instruction == instruction)
    }

    pub fn moving(&self) -> impl Iterator<Item = &Access> {
        self.all.iter().filter(|access| access.stride() != 0)
    }

    /// The accesses to the same bytes as this one, itself included.
    pub fn coinciding<'a>(&'a self, access: &'a Access) -> impl Iterator<Item = &'a Access> {
        self.all.iter().filter(|other| other.coincides(access))
    }

    /// The stores to one place. The vector loop leaves them out, since the scalar loop's would overwrite them.
    pub fn fixed_stores(&self) -> impl Iterator<Item = &Access> {
        self.all.iter().filter(|access| access.is_store() && access.stride() == 0)
    }

    /// Whether every finished iteration stores to the bytes of this access.
    pub fn is_always_stored(&self, body: &Body, access: &Access) -> bool {
        body.always_reaches(body.header(), self.storing_blocks(body, access))
    }

    /// Whether every finished iteration touches the bytes of this access.
    pub fn is_always_touched(&self, body: &Body, access: &Access) -> bool {
        body.always_reaches(body.header(), blocks_of(body, self.coinciding(access)))
    }

    /// The blocks that store to the bytes of this access.
    pub fn storing_blocks(&self, body: &Body, access: &Access) -> BlockSet {
        blocks_of(body, self.coinciding(access).filter(|other| other.is_store()))
    }
}

fn blocks_of<'a>(body: &Body, accesses: impl Iterator<Item = &'a Access>) -> BlockSet {
    accesses.fold(0, |blocks, access| blocks | body.set_of(access.block))
}

fn check_access(evolution: &Evolution<'_>, access: &StridedAccess) -> Result<(), Refusal> {
    if evolution.is_invariant(access.instruction) {
        return Ok(());
    }

    lane_for(access.ty)?;
    match access.stride.unsigned_abs() {
        stride if stride > LARGEST_STRIDE as u64 => Err(Refusal::FarOffset),
        0 if access.is_store => Ok(()),
        stride if access.is_store && stride < access.ty.bytes().into() => Err(Refusal::Dependence),
        0 => Err(Refusal::ConditionalLoad),
        _ => Ok(()),
    }
}

/// If a loop around this one moves the start, the stride is most likely the length of a row.
fn goes_down_columns(evolution: &Evolution<'_>, origin: &Origin) -> bool {
    let Evolution { func, nest, of } = *evolution;
    let Some(outer) = nest.loops.parent(of) else { return false };
    let mut parts = origin.terms.iter().map(|term| term.first.value).chain([origin.root]);
    parts.any(|part| !nest.is_outside(func, outer, part))
}

/// A small positive multiple of an unknown value, or of 1. No such product wraps, or minds how it is extended.
fn as_multiple(func: &Function, mut value: Value) -> Option<(Option<Value>, i64)> {
    let small = |value| func.as_i64(value).filter(|number| (1..=8).contains(number));
    let mut multiple = 1;
    for _ in 0..ADDRESS_DEPTH {
        if func.ty(value).bits() < 32 || multiple > 8 {
            return None;
        }
        match func.op(value) {
            Op::Const => return Some((None, multiple * small(value)?)),
            Op::SExt | Op::ZExt if func.ty(func.operand(value, 0)).bits() >= 32 => {}
            Op::Shl => multiple <<= small(func.operand(value, 1))?,
            Op::Mul if func.is_constant(func.operand(value, 1)) => multiple *= small(func.operand(value, 1))?,
            _ => return Some((Some(value), multiple)),
        }
        value = func.operand(value, 0);
    }
    None
}

/// Of the address in the first iteration.
fn origin_of(evolution: &Evolution<'_>, aliases: &Aliases<'_>, address: &Recurrence) -> Origin {
    let func = evolution.func;
    let place_of = |pointer| aliases.place_at(func, pointer, 0, None, AliasTag::ANY);
    let mut terms = address.offset.terms.to_vec();
    if let Motion::Index { term, counter } = address.motion {
        terms.push(term.at(counter.start));
    }

    let mut root = address.base;
    let mut constant = address.offset.constant;
    for _ in 0..ADDRESS_DEPTH {
        let place = place_of(root);
        let Some(sum) = place.base.filter(|&base| func.op(base) == Op::PtrAdd) else { break };
        let first = Factor { value: func.operand(sum, 1), extension: Extension::Sign };
        terms.push(Term { first, second: None, coefficient: 1 });
        constant = constant.wrapping_add(place.offset);
        root = func.operand(sum, 0);
    }

    let place = place_of(root);
    constant = constant.wrapping_add(place.offset);
    terms.retain_mut(|term| take_out_constants(evolution, term, &mut constant));
    terms.sort_unstable();
    Origin { root, place, terms, constant }
}

/// Moves constant factors into the coefficient, and constant summands into `constant`. False if nothing is left.
fn take_out_constants(evolution: &Evolution<'_>, term: &mut Term, constant: &mut i64) -> bool {
    let Evolution { func, nest, of } = *evolution;
    if term.second.is_some() {
        return func.as_bits(term.first.value) != Some(0);
    }

    for _ in 0..ADDRESS_DEPTH {
        let Factor { value, extension } = term.first;
        if let Some(number) = extension.of_constant(func, value) {
            *constant = constant.wrapping_add(number.wrapping_mul(term.coefficient));
            return false;
        }

        // The promise of an instruction in the loop may not hold before it.
        let has_run = !func.block_of(value).is_some_and(|block| nest.loops.contains(of, block));
        let is_wide = func.ty(value) == Type::I64;
        let cannot_wrap = has_run && extension == Extension::Sign && func.promises(value).contains(Promises::NSW);
        let right = if func.op(value).arity() == Some(2) { func.as_i64(func.operand(value, 1)) } else { None };
        match (func.op(value), right) {
            (Op::SExt, _) if is_wide => term.first.extension = Extension::Sign,
            (Op::ZExt, _) if is_wide => term.first.extension = Extension::Zero,
            (Op::Shl, Some(count)) if is_wide => term.coefficient = term.coefficient.wrapping_shl(count as u32),
            (Op::Mul, Some(factor)) if is_wide || cannot_wrap => {
                term.coefficient = term.coefficient.wrapping_mul(factor);
            }
            (Op::Add, Some(summand)) if is_wide || cannot_wrap => {
                *constant = constant.wrapping_add(summand.wrapping_mul(term.coefficient));
            }
            _ => break,
        }
        term.first.value = func.operand(value, 0);
    }
    true
}
