//! The shuffles that one instruction of AVX or AVX-512 does, apart from those that repeat SSE's in each group.
//!
//! Each function here tries one kind of instruction. It adds nothing to the plan unless the pattern fits.

use weft_ir::{Op, Type};
use weft_mach::Opcode;
use weft_target::x86_64::Repertoire;
use weft_target::x86_64::features::AVX2;

use super::instructions::{self, Domain};
use super::pattern::{GROUP, Lane, Pattern, Side, inputs_for, packed_fields, repeated, wanted};
use super::plan::{CLEARED, Input, Plan, ZERO};
use crate::select::parts::opcodes::sized;
use crate::table::Op as X;
use crate::table::Width::{self, W32, W64};

/// What `vperm2f128` takes for "zero".
const CLEARED_GROUP: u32 = 8;

pub(super) struct Single<'a> {
    pub plan: &'a mut Plan,
    pub pattern: &'a Pattern,
    /// At the pattern's size.
    pub unit: Repertoire,
    pub domain: Domain,
}

impl Single<'_> {
    fn step(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Option<Input> {
        Some(self.plan.sized(opcode, self.unit.bytes, inputs))
    }

    fn only_source(&self) -> Option<Input> {
        match self.pattern.sources[..] {
            [source] => Some(source),
            _ => None,
        }
    }

    fn two_sources(&self) -> Option<[Input; 2]> {
        self.pattern.sources[..].try_into().ok()
    }

    /// One aligned part of a register, with anything or with zeros above it.
    pub fn part(&mut self) -> Option<Input> {
        for size in [GROUP, 2 * GROUP].into_iter().filter(|&size| size < self.unit.bytes) {
            let parts = self.pattern.in_lanes(size)?;
            let Some(part) = parts[0] else { continue };
            if parts[1..].iter().flatten().all(|above| above.source == ZERO) {
                let bytes = if self.pattern.sources.contains(&ZERO) { self.unit.bytes } else { size };
                if part.index == 0 {
                    return Some(self.plan.cleared_up_to(bytes, sized(X::Movaps, size), &[part.source]));
                }
                let form = sized(instructions::extraction(self.unit, self.domain, size), self.unit.bytes);
                return Some(self.plan.cleared_up_to(bytes, form, &[part.source, Input::Immediate(part.index.into())]));
            }
        }
        None
    }

    /// A blend whose choices fit an immediate.
    pub fn blend(&mut self) -> Option<Input> {
        let [first, second] = self.two_sources()?;
        if !self.pattern.is_blend() || self.unit.bytes == 64 {
            return None;
        }
        let choices =
            |lanes: &[Option<Lane>]| Input::Immediate(packed_fields(lanes, 1, |it| (it.source == second).into()));

        if let Some(lanes) = self.pattern.in_lanes(4) {
            let domain = if self.unit.has(AVX2) { self.domain } else { Domain::Float };
            let opcode = domain.choose(X::Vpblendd, X::Blendp.of(W32));
            return self.step(opcode, &[first, second, choices(&lanes)]);
        }
        let words = repeated(&self.pattern.in_lanes(2)?, 8).filter(|_| self.unit.has_integers(Type::I16))?;
        self.step(X::Pblendw, &[first, second, choices(&words)])
    }

    /// Any blend, by a constant mask.
    pub fn masked_blend(&mut self) -> Option<Input> {
        let [first, second] = self.two_sources()?;
        if !self.pattern.is_blend() {
            return None;
        }

        if first == ZERO || second == ZERO {
            let kept = if first == ZERO { second } else { first };
            let mask = self.byte_mask(kept);
            return self.step(instructions::bitwise(self.unit, Op::And), &[kept, mask]);
        }
        for size in [4, 1] {
            if self.unit.has_avx512(Type::int(8 * size))
                && let Some(lanes) = self.pattern.in_lanes(size)
            {
                let bits = packed_fields(&lanes, 1, |lane| (lane.source == second).into());
                let opcode = X::Vpblendm.of(Width::from_bytes(size));
                return self.step(opcode, &[first, second, Input::Mask(bits as u64)]);
            }
        }

        let mask = self.byte_mask(second);
        if self.unit.has_avx512(Type::I32) {
            return self
                .step(X::Vpternlog.of(W32), &[first, second, mask, Input::Immediate(instructions::THIRD_CHOOSES)]);
        }
        if self.unit.has_integers(Type::I8) {
            return self.step(X::Pblendvb, &[first, second, mask]);
        }
        let difference = self.step(X::Xorps, &[first, second])?;
        let change = self.step(X::Andps, &[difference, mask])?;
        self.step(X::Xorps, &[first, change])
    }

    /// All ones in the bytes that come from this source.
    fn byte_mask(&mut self, source: Input) -> Input {
        let bytes =
            self.pattern.bytes.iter().map(|byte| if byte.is_some_and(|it| it.source == source) { 0xff } else { 0 });
        self.plan.constant(&bytes.collect::<Vec<u8>>())
    }

    /// The lowest lane in every place.
    pub fn broadcast(&mut self) -> Option<Input> {
        let source = self.only_source().filter(|_| self.unit.has(AVX2))?;
        let is_repeated = |&size: &u32| wanted(&self.pattern.bytes).all(|(place, byte)| byte.index == place % size);
        let size = [8, 4, 2, 1].into_iter().find(is_repeated)?;

        // `pshufd` does as well for one group, and more units run it.
        if self.unit.bytes == GROUP && size >= 4 || !self.unit.has_integers(Type::int(8 * size)) {
            return None;
        }
        self.step(instructions::broadcast(self.unit, self.domain, size), &[source])
    }

    /// `shufpd` takes the even lanes from its first input and the odd from its second, and chooses anew in each group.
    pub fn pairs(&mut self) -> Option<Input> {
        let lanes = self.pattern.in_lanes(8)?;
        let side_of = |place: u32| if place.is_multiple_of(2) { Side::First } else { Side::Second };
        let [first, second] = inputs_for(&lanes, side_of, |index, place| index / 2 == place / 2)?;
        let choices = Input::Immediate(packed_fields(&lanes, 1, |lane| lane.index % 2));
        self.step(X::Shufp.of(W64), &[first, second, choices])
    }

    /// One register, with one part replaced by the lowest part of another.
    pub fn insertion(&mut self) -> Option<Input> {
        for size in [2 * GROUP, GROUP].into_iter().filter(|&size| size < self.unit.bytes) {
            let Some(parts) = self.pattern.in_lanes(size) else { continue };
            for replaced in (0..parts.len() as u32).rev() {
                let side_of = |place| if place == replaced { Side::Second } else { Side::First };
                let can_move = |index, place| index == if place == replaced { 0 } else { place };
                if let Some([base, part]) = inputs_for(&parts, side_of, can_move) {
                    let opcode = instructions::insertion(self.unit, self.domain, size);
                    return self.step(opcode, &[base, part, Input::Immediate(replaced.into())]);
                }
            }
        }
        None
    }

    /// Whole groups: the lower half of the result from one register, and the upper from another.
    pub fn groups(&mut self) -> Option<Input> {
        let groups = self.pattern.in_lanes(GROUP).filter(|groups| groups.len() > 1)?;
        let half = groups.len() as u32 / 2;
        let side_of = |place| if place < half { Side::First } else { Side::Second };
        let [first, second] = inputs_for(&groups, side_of, |_, _| true)?;
        if self.unit.bytes == 64 {
            let choices = Input::Immediate(packed_fields(&groups, 2, |group| group.index));
            return self.step(self.domain.choose(X::Vshufi64x2, X::Vshuff64x2), &[first, second, choices]);
        }

        let [first, second] = [first, second].map(|input| match input {
            ZERO if first == ZERO => second,
            ZERO => first,
            _ => input,
        });
        let choices = packed_fields(&groups, 4, |group| match group.source {
            ZERO => CLEARED_GROUP,
            source if source == first => group.index,
            _ => 2 + group.index,
        });
        let op = self.domain.within(self.unit).choose(X::Vperm2i128, X::Vperm2f128);
        self.step(op, &[first, second, Input::Immediate(choices)])
    }

    /// `vpermq` with an immediate does the same in each 32 bytes.
    pub fn quadwords(&mut self) -> Option<Input> {
        let source = self.only_source().filter(|_| self.unit.has(AVX2) && self.unit.bytes > GROUP)?;
        let lanes = repeated(&self.pattern.in_lanes(8)?, 4)?;
        let op = self.domain.choose(X::VpermqImm, X::VpermpdImm);
        self.step(op, &[source, Input::Immediate(packed_fields(&lanes, 2, |lane| lane.index))])
    }

    /// `valignd` takes neighbouring lanes from two registers that stand side by side.
    pub fn window(&mut self) -> Option<Input> {
        let lanes = self.pattern.in_lanes(4).filter(|_| self.unit.has_avx512(Type::I32))?;
        let count = lanes.len() as u32;
        for distance in 1..count {
            let side_of = |place| if place + distance < count { Side::First } else { Side::Second };
            if let Some([low, high]) = inputs_for(&lanes, side_of, |index, place| index == (place + distance) % count) {
                return self.step(X::Valign.of(W32), &[high, low, Input::Immediate(distance.into())]);
            }
        }
        None
    }

    /// One source and zeros, by a constant that says where in its group each byte or lane comes from.
    pub fn indexed_in_groups(&mut self) -> Option<Input> {
        let mut sources = self.pattern.sources.iter().copied().filter(|&source| source != ZERO);
        let source = sources.next()?;
        if sources.next().is_some() || !self.pattern.stays_in_groups() {
            return None;
        }

        if self.unit.has_integers(Type::I8) {
            let indices = self.indices(&self.pattern.bytes, 1, |byte| match byte.source {
                ZERO => CLEARED.into(),
                _ => byte.index % GROUP,
            });
            return self.step(X::Pshufb, &[source, indices]);
        }
        let lanes = self.pattern.in_lanes(4).filter(|_| self.only_source().is_some())?;
        let indices = self.indices(&lanes, 4, |lane| lane.index % 4);
        self.step(X::Vpermilp.of(W32), &[source, indices])
    }

    /// By a constant that says where each lane comes from.
    pub fn indexed(&mut self) -> Option<Input> {
        for size in [8, 4, 2, 1] {
            let lane = Type::int(8 * size);
            let Some(lanes) = self.pattern.in_lanes(size) else { continue };
            let count = lanes.len() as u32;
            if let Some(source) = self.only_source().filter(|_| self.unit.bytes > GROUP && self.unit.permutes_one(lane))
            {
                let indices = self.indices(&lanes, size, |lane| lane.index);
                return self.step(instructions::permutation(self.domain, size), &[indices, source]);
            }
            if let Some([first, second]) = self.two_sources().filter(|_| self.unit.permutes_two(lane)) {
                let indices =
                    self.indices(&lanes, size, |it| if it.source == first { it.index } else { count + it.index });
                return self.step(instructions::permutation_of_two(self.domain, size), &[first, indices, second]);
            }
        }
        None
    }

    /// The constant that has a number for each of these lanes of `size` bytes.
    fn indices(&mut self, lanes: &[Option<Lane>], size: u32, number: impl Fn(Lane) -> u32) -> Input {
        let mut bytes = vec![0; self.unit.bytes as usize];
        for (place, lane) in wanted(lanes) {
            bytes[(place * size) as usize] = number(lane) as u8;
        }
        self.plan.constant(&bytes)
    }
}
