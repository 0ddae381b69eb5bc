//! A shuffle of any number of registers, as the place that each byte of its result comes from.

use smallvec::SmallVec;

use super::plan::{Input, ZERO};

/// Most instructions of AVX and AVX-512 do the same in each *group* of so many bytes, and move nothing between groups.
pub(super) const GROUP: u32 = 16;

/// A lane of a register, at whatever size the pattern is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane {
    pub source: Input,
    pub index: u32,
}

/// For each lane of a result, where it comes from. None if anything will do.
pub(super) type Lanes = Vec<Option<Lane>>;

/// One of an instruction's two inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    First,
    Second,
}

pub(super) struct Pattern {
    /// As many as the smallest register has that holds both the result and all that is read. Each zero is read from its
    /// own place, so that zeros never hide that a pattern is regular.
    pub bytes: Lanes,
    /// In the order in which they are first read.
    pub sources: SmallVec<[Input; 4]>,
}

impl Pattern {
    pub fn new(bytes: &[Option<Lane>]) -> Pattern {
        let mut size = GROUP;
        let mut sources = SmallVec::new();
        let mut placed = Lanes::new();
        for (place, &byte) in (0..).zip(bytes) {
            let byte = byte.map(|byte| if byte.source == ZERO { Lane { index: place, ..byte } } else { byte });
            placed.push(byte);
            let Some(byte) = byte else { continue };

            size = size.max(place + 1).max(byte.index + 1);
            if !sources.contains(&byte.source) {
                sources.push(byte.source);
            }
        }
        placed.resize(size.next_power_of_two() as usize, None);
        Pattern { bytes: placed, sources }
    }

    /// The pattern that moves lanes of `size` bytes so.
    pub fn from_lanes(lanes: &[Option<Lane>], size: u32) -> Pattern {
        let mut bytes = Lanes::new();
        for lane in lanes {
            bytes.extend((0..size).map(|at| lane.map(|lane| Lane { index: lane.index * size + at, ..lane })));
        }
        Pattern::new(&bytes)
    }

    /// The same, with each byte replaced by what `change` makes of its place and of it.
    pub fn map(&self, mut change: impl FnMut(u32, Lane) -> Option<Lane>) -> Pattern {
        let bytes: Lanes = (0..).zip(&self.bytes).map(|(place, byte)| change(place, (*byte)?)).collect();
        Pattern::new(&bytes)
    }

    pub fn size(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// The lanes of `size` bytes, if it moves such lanes whole.
    pub fn in_lanes(&self, size: u32) -> Option<Lanes> {
        let mut lanes = Lanes::new();
        for bytes in self.bytes.chunks(size as usize) {
            let lane = bytes.iter().flatten().next().map(|byte| Lane { index: byte.index / size, ..*byte });
            for (at, byte) in wanted(bytes) {
                if lane.map(|lane| Lane { index: lane.index * size + at, ..lane }) != Some(byte) {
                    return None;
                }
            }
            lanes.push(lane);
        }
        Some(lanes)
    }

    /// Whether no byte moves, so that it only chooses between its sources.
    pub fn is_blend(&self) -> bool {
        wanted(&self.bytes).all(|(place, byte)| byte.index == place)
    }

    pub fn stays_in_groups(&self) -> bool {
        wanted(&self.bytes).all(|(place, byte)| byte.index / GROUP == place / GROUP)
    }
}

/// The lanes that matter, each with its place.
pub(super) fn wanted(lanes: &[Option<Lane>]) -> impl Iterator<Item = (u32, Lane)> {
    (0..).zip(lanes).filter_map(|(place, lane)| Some((place, (*lane)?)))
}

/// What each run of `period` lanes does, if all do the same and read only their own lanes.
pub(super) fn repeated(lanes: &[Option<Lane>], period: u32) -> Option<Lanes> {
    let mut common = vec![None; period as usize];
    for (place, lane) in wanted(lanes) {
        let local = Lane { index: lane.index % period, ..lane };
        if lane.index / period != place / period || *common[(place % period) as usize].get_or_insert(local) != local {
            return None;
        }
    }
    Some(common)
}

/// The inputs of an instruction that fills each place from the side that `side_of` gives, if it can do the shuffle.
///
/// `can_move` says whether it can take a lane of that side, by its index, to a place. An input that is not read repeats
/// the other.
pub(super) fn inputs_for(
    lanes: &[Option<Lane>],
    side_of: impl Fn(u32) -> Side,
    can_move: impl Fn(u32, u32) -> bool,
) -> Option<[Input; 2]> {
    let mut first = None;
    let mut second = None;
    for (place, lane) in wanted(lanes) {
        let input = if side_of(place) == Side::First { &mut first } else { &mut second };
        if *input.get_or_insert(lane.source) != lane.source || lane.source != ZERO && !can_move(lane.index, place) {
            return None;
        }
    }
    Some([first.or(second)?, second.or(first)?])
}

/// The number that has a field of so many bits for each lane, from the lowest up.
pub(super) fn packed_fields(lanes: &[Option<Lane>], bits: u32, field: impl Fn(Lane) -> u32) -> i64 {
    wanted(lanes).fold(0, |number, (place, lane)| number | i64::from(field(lane)) << (bits * place))
}
