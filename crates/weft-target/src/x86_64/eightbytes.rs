//! The classification of the System V ABI for x86-64.
//!
//! A small object is cut into *eightbytes*, and each takes its class from the scalars that lie in it. Where the ABI is
//! silent, on GNU extensions, this follows GCC.

use std::cell::OnceCell;

use weft_ops::Type;

use crate::c_type::{BitField, CType, Kind, Member, Record};

/// As many as the widest vector register holds.
const MOST_EIGHTBYTES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Padding,
    /// The ABI's INTEGER, where it is a pointer and nothing else.
    Pointer,
    Integer,
    Sse,
    SseUpper,
    X87,
    X87Upper,
    Memory,
}

impl Class {
    fn merge(self, other: Class) -> Class {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Padding, class) | (class, Padding) => class,
            (Memory, _) | (_, Memory) => Memory,
            (Pointer | Integer, _) | (_, Pointer | Integer) => Integer,
            (X87 | X87Upper, _) | (_, X87 | X87Upper) => Memory,
            _ => Sse,
        }
    }

    /// The class of the later eightbytes of a scalar that begins with this one.
    fn continued(self) -> Class {
        match self {
            Class::Sse => Class::SseUpper,
            Class::X87 => Class::X87Upper,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Eightbytes {
    pub classes: [Class; MOST_EIGHTBYTES],
    /// How far into each the scalars reach.
    pub used: [u8; MOST_EIGHTBYTES],
}

impl Eightbytes {
    const IN_MEMORY: Eightbytes = Eightbytes { classes: [Class::Memory; MOST_EIGHTBYTES], used: [0; MOST_EIGHTBYTES] };

    pub fn of(ty: &CType) -> Eightbytes {
        let mut eightbytes = Eightbytes::default();
        eightbytes.add(ty, 0);
        eightbytes
    }

    /// Whether the first `count` together are one vector register.
    pub fn is_one_vector(&self, count: usize) -> bool {
        self.classes[0] == Class::Sse && self.classes[1..count].iter().all(|&class| class == Class::SseUpper)
    }

    fn add(&mut self, ty: &CType, offset: u64) {
        let class = match &ty.kind {
            Kind::Array(_) | Kind::Record(_) => return self.add_aggregate(ty, offset),
            Kind::Complex(part) => {
                self.add(part, offset);
                self.add(part, offset + part.size);

                // GCC takes complex floats that begin inside an eightbyte to reach into the next, even those that are
                // too small to.
                let next = count_to(offset);
                if matches!(part.kind, Kind::Float(_)) && !offset.is_multiple_of(8) && next < MOST_EIGHTBYTES {
                    self.merge_at(next, Class::Sse, 0);
                }
                return;
            }
            _ if !offset.is_multiple_of(ty.align.into()) => Class::Memory,
            Kind::Integer => Class::Integer,
            Kind::Pointer => Class::Pointer,
            Kind::Float(Type::F80) => Class::X87,
            Kind::Vector(_) if is_lone_float(ty) => Class::Memory,
            Kind::Vector(lane) if lane.size > 8 && ty.size > 16 => Class::Memory,
            Kind::Vector(lane) if ty.size < 8 && matches!(lane.kind, Kind::Integer) => Class::Integer,
            Kind::Float(_) | Kind::Vector(_) => Class::Sse,
        };
        self.mark(offset, offset + ty.size, class);
    }

    /// Notes a scalar that lies between these offsets.
    fn mark(&mut self, start: u64, end: u64, mut class: Class) {
        for index in start as usize / 8..count_to(end).min(MOST_EIGHTBYTES) {
            self.merge_at(index, class, reach_into(index, end));
            class = class.continued();
        }
    }

    fn merge_at(&mut self, index: usize, class: Class, used: u8) {
        self.classes[index] = self.classes[index].merge(class);
        self.used[index] = self.used[index].max(used);
    }

    /// Classifies an array or a record by itself first. Even an empty one counts, if it begins inside an eightbyte.
    fn add_aggregate(&mut self, ty: &CType, offset: u64) {
        let start = offset % 8;
        let count = count_to(start.saturating_add(ty.size));
        let own = match &ty.kind {
            _ if count == 0 => return,
            _ if count > MOST_EIGHTBYTES => Eightbytes::IN_MEMORY,
            Kind::Record(record) => Eightbytes::of_record(record, start),
            Kind::Array(element) => Eightbytes::of_array(element, start, ty.size),
            _ => unreachable!("only arrays and records are aggregates"),
        };

        if own.needs_memory(count) {
            *self = Eightbytes::IN_MEMORY;
            return;
        }
        for (index, own_index) in (offset as usize / 8..MOST_EIGHTBYTES).zip(0..count) {
            self.merge_at(index, own.classes[own_index], own.used[own_index]);
        }
    }

    /// The ABI's clean-up after the merger, for an aggregate of `count` eightbytes.
    fn needs_memory(&self, count: usize) -> bool {
        let lacks_lower_half = self.classes[1] == Class::X87Upper && self.classes[0] != Class::X87;
        self.classes.contains(&Class::Memory) || lacks_lower_half || count > 2 && !self.is_one_vector(count)
    }

    /// The first element speaks for all, even if later ones are misaligned.
    fn of_array(element: &CType, start: u64, size: u64) -> Eightbytes {
        let mut own = Eightbytes::default();
        own.add(element, start);
        if size > element.size {
            let period = count_to(start + element.size);
            for index in 0..count_to(start + size) {
                own.classes[index] = own.classes[index % period];
                own.used[index] = reach_into(index, start + size);
            }
        }
        own
    }

    fn of_record(record: &Record, start: u64) -> Eightbytes {
        let by_start: &[OnceCell<Eightbytes>; 8] = record.notes();
        *by_start[start as usize].get_or_init(|| {
            let mut own = Eightbytes::default();
            for member in &record.members {
                match member {
                    Member::Whole { offset, ty } => own.add(ty, start + offset),
                    Member::BitField(field) => own.add_bit_field(*field, start, record.is_union),
                }
            }
            own
        })
    }

    /// A bit-field that is in a union, or that fills an integer of some size, is classified as that integer.
    fn add_bit_field(&mut self, field: BitField, record_start: u64, is_in_union: bool) {
        let integer_bits = field.width.max(8).next_power_of_two();
        let fills_integer =
            !field.is_packed && field.width == integer_bits && field.first_bit.is_multiple_of(integer_bits);

        let first = record_start * 8 + field.first_bit;
        let is_misaligned = (is_in_union || fills_integer) && !first.is_multiple_of(integer_bits);
        let class = if is_misaligned { Class::Memory } else { Class::Integer };
        let width = if is_in_union { integer_bits } else { field.width };
        if width > 0 {
            self.mark(first / 8, (first + width).div_ceil(8), class);
        }
    }
}

/// How many eightbytes begin below this offset.
fn count_to(end: u64) -> usize {
    end.div_ceil(8) as usize
}

/// How many bytes of an eightbyte lie below the offset `end`.
fn reach_into(index: usize, end: u64) -> u8 {
    (end - 8 * index as u64).min(8) as u8
}

/// Whether this is a vector of one floating number, which GCC holds in no register.
pub fn is_lone_float(ty: &CType) -> bool {
    matches!(&ty.kind, Kind::Vector(lane) if matches!(lane.kind, Kind::Float(_)) && lane.size == ty.size)
}
