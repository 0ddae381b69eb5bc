//! The packs of a function, and what is known of the function while they are made.

use super::operation::Operation;
use super::order::{Order, Point};
use crate::loops::Nest;
use crate::memory::Aliases;
use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use weft_ir::{Access, Frequencies, Function, Type, Value};

/// The function, with its analyses.
pub struct Facts<'a> {
    pub func: &'a Function,
    pub order: &'a Order,
    pub aliases: &'a Aliases<'a>,
    pub frequencies: &'a Frequencies,
    /// None if there is no loop.
    pub nest: Option<&'a Nest>,
}

impl Facts<'_> {
    pub fn frequency(&self, point: Point) -> f32 {
        self.frequencies.of(self.order.block(self.func, point))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pack(u32);
entity_impl!(Pack, "pack");

/// One for each lane.
pub type Scalars = SmallVec<[Value; 4]>;

/// A load or a store of a whole pack.
#[derive(Clone, Copy)]
pub struct WideAccess {
    pub pointer: Value,
    pub offset: i32,
    pub access: Access,
}

/// How a pack's vector comes about.
pub enum Kind {
    /// From its scalars, which stay: as a constant, as a splat, or lane by lane.
    Built,
    /// From lanes of its one or two operands.
    Shuffle(Vec<u16>),
    Load(WideAccess),
    /// Its scalars are stores, and its operand has what they store.
    Store(WideAccess),
    Operation(Box<Operation>),
    /// It has an operand for each edge into its block.
    Parameter,
}

pub struct PackData {
    pub kind: Kind,
    pub scalars: Scalars,
    pub operands: SmallVec<[Pack; 3]>,
    pub ty: Type,
    /// Where its instructions go.
    pub point: Point,
    /// In machine instructions.
    pub cost: u32,
}

impl PackData {
    /// Whether it does the work of its scalars, so that they may go.
    pub fn replaces_scalars(&self) -> bool {
        !matches!(self.kind, Kind::Built | Kind::Shuffle(_))
    }
}

/// Where a scalar is in a vector.
#[derive(Clone, Copy)]
pub struct Lane {
    pub pack: Pack,
    pub index: u32,
}

#[derive(Default)]
pub struct Packs {
    all: Vec<PackData>,
    /// For each scalar, the first pack that replaces it.
    lanes: FxHashMap<Value, Lane>,
    /// A built vector serves only at its own point. Any other serves wherever its scalars do.
    by_scalars: FxHashMap<(Scalars, Option<Point>), Pack>,
}

fn key(data: &PackData) -> (Scalars, Option<Point>) {
    let point = if matches!(data.kind, Kind::Built) { Some(data.point) } else { None };
    (data.scalars.clone(), point)
}

impl Packs {
    pub fn add(&mut self, data: PackData) -> Pack {
        let pack = Pack::new(self.all.len());
        if data.replaces_scalars() {
            for (index, &scalar) in (0..).zip(&data.scalars) {
                self.lanes.entry(scalar).or_insert(Lane { pack, index });
            }
        }
        self.by_scalars.insert(key(&data), pack);
        self.all.push(data);
        pack
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Those that were added once there were `count`.
    pub fn since(&self, count: usize) -> impl Iterator<Item = Pack> + use<> {
        (count..self.all.len()).map(Pack::new)
    }

    /// Takes back all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for data in self.all.drain(count..) {
            self.by_scalars.remove(&key(&data));
            for scalar in &data.scalars {
                if self.lanes.get(scalar).is_some_and(|lane| lane.pack.index() >= count) {
                    self.lanes.remove(scalar);
                }
            }
        }
    }

    pub fn find(&self, scalars: &[Value], built_at: Option<Point>) -> Option<Pack> {
        self.by_scalars.get(&(Scalars::from_slice(scalars), built_at)).copied()
    }

    pub fn lane_of(&self, scalar: Value) -> Option<Lane> {
        self.lanes.get(&scalar).copied()
    }

    /// The scalars that this pack is the first to replace.
    pub fn own_scalars(&self, pack: Pack) -> impl Iterator<Item = Value> + '_ {
        let is_own = move |&scalar: &Value| self.lane_of(scalar).is_some_and(|lane| lane.pack == pack);
        self[pack].scalars.iter().copied().filter(is_own)
    }
}

impl Index<Pack> for Packs {
    type Output = PackData;

    fn index(&self, pack: Pack) -> &PackData {
        &self.all[pack.index()]
    }
}

impl IndexMut<Pack> for Packs {
    fn index_mut(&mut self, pack: Pack) -> &mut PackData {
        &mut self.all[pack.index()]
    }
}
