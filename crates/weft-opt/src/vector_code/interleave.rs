//! Interleaved data: the members of small structures take turns in memory, and each is wanted in a vector of its own.
//!
//! ```text
//! memory:   r0 g0 b0 r1 | g1 b1 r2 g2 | b2 r3 g3 b3      <=>      r0 r1 r2 r3 | g0 g1 g2 g3 | b0 b1 b2 b3
//! ```
//!
//! Take the vectors as one row of N lanes. A *zip*, or perfect shuffle, interleaves the two halves of the row, and so
//! moves lane `i` to `2 * i` modulo `N - 1`. An *unzip* undoes that. With M members of L lanes each, `M * L` is 1 in that
//! arithmetic. So log2(L) zips separate the members, and so do log2(M) unzips if M is a power of two.
//!
//! Shuffles are cheap only within a group of 16 bytes. Memory is therefore moved group by group, in such an order that
//! each group of the registers has whole structures of its own.
//!
//! No shuffle is needed if all the members that are stored are computed alike from the members that were loaded.

use super::plan::{Action, Member, Node, Plan, Site};
use crate::cost::vector_registers;
use crate::limits::vectorize::{NARROW_SHUFFLE_INSTRUCTIONS, SHUFFLE_GROUP_BYTES};
use rustc_hash::FxHashMap;
use weft_ir::{Class, Function, Op, Type};

/// What has been found for the vectors of one set of members: the same in the order of memory, if that is free.
type Reordered = FxHashMap<Vec<Node>, Option<Vec<Node>>>;

impl Plan {
    /// One vector for each of `count` members. The type has at least one whole group.
    pub fn load_interleaved(&mut self, func: &Function, ty: Type, site: Site, count: u32) -> Vec<Node> {
        let mut shuffler = Shuffler::new(self, func, ty);
        let row: Vec<Node> = (0..count).map(|index| shuffler.load(site, index, count)).collect();
        let members = shuffler.separate(row);
        for (index, &member) in (0..).zip(&members) {
            self.members.insert(member, Member { site, index, count });
        }
        members
    }

    /// The members have lanes of one width, and at least one whole group. Returns the stores.
    pub fn store_interleaved(&mut self, func: &Function, site: Site, members: &[Node]) -> Vec<Node> {
        let ty = self.ty(members[0]);
        let members: Vec<Node> = members.iter().map(|&member| self.reinterpret(member, ty.lane())).collect();
        if let Some(row) = self.in_memory_order(func, &members, &mut Reordered::default()) {
            return (0..).zip(row).map(|(index, part)| self.store(func, site.plus(index * ty.bytes()), part)).collect();
        }

        let mut shuffler = Shuffler::new(self, func, ty);
        let row = shuffler.mix(members);
        shuffler.store(site, &row)
    }

    /// Vectors that hold the members' lanes by turns, if they can be computed so from the start.
    fn in_memory_order(&mut self, func: &Function, members: &[Node], known: &mut Reordered) -> Option<Vec<Node>> {
        if let Some(row) = known.get(members) {
            return row.clone();
        }

        let row = if members.iter().all(|&member| self.steps[member].is_uniform) {
            Some(self.repeat_by_turns(members))
        } else if let Some(site) = self.loaded_together(members) {
            let ty = self.ty(members[0]);
            Some((0..members.len() as u32).map(|index| self.load(func, ty, site.plus(index * ty.bytes()))).collect())
        } else {
            self.compute_in_memory_order(func, members, known)
        };
        known.insert(members.to_vec(), row.clone());
        row
    }

    /// Where these were loaded from, if they are all the members of one load, in order.
    fn loaded_together(&self, members: &[Node]) -> Option<Site> {
        let site = self.members.get(&members[0])?.site;
        let count = members.len() as u32;
        let is_in_place = |(index, member)| self.members.get(member) == Some(&Member { site, index, count });
        if (0..).zip(members).all(is_in_place) { Some(site) } else { None }
    }

    /// For members that each have one value in all their lanes.
    fn repeat_by_turns(&mut self, members: &[Node]) -> Vec<Node> {
        let lanes = self.ty(members[0]).lane_count();
        let count = members.len() as u32;
        let mut row = vec![members[0]; members.len()];
        for (turn, &member) in (0..).zip(members).filter(|&(_, &member)| member != members[0]) {
            for (index, vector) in (0..).zip(&mut row) {
                let source = |lane: u32| if (index * lanes + lane) % count == turn { lanes + lane } else { lane };
                *vector = self.shuffle(&[*vector, member], (0..lanes).map(source), 1);
            }
        }
        row
    }

    /// For members that are made by the same operation on each lane, which does not mind their order.
    fn compute_in_memory_order(
        &mut self,
        func: &Function,
        members: &[Node],
        known: &mut Reordered,
    ) -> Option<Vec<Node>> {
        let model = self.steps[members[0]].clone();
        if !matches!(model.action, Action::Arithmetic(_) | Action::Convert(_) | Action::Blend) {
            return None;
        }
        if members.iter().any(|&member| self.steps[member].action != model.action || self.ty(member) != model.ty) {
            return None;
        }

        let mut operand_rows = Vec::new();
        for (position, &first) in model.operands.iter().enumerate() {
            let operands: Vec<Node> = members.iter().map(|&member| self.steps[member].operands[position]).collect();
            let must_be_equal = position == 1 && is_priced_for_one_right_operand(&model.action);
            let fits = |&other: &Node| self.ty(other) == self.ty(first) && (other == first || !must_be_equal);
            if !operands.iter().all(fits) || self.ty(first).lane_count() != model.ty.lane_count() {
                return None;
            }
            operand_rows.push(self.in_memory_order(func, &operands, known)?);
        }

        let mut row = Vec::new();
        for index in 0..members.len() {
            let operands: Vec<Node> = operand_rows.iter().map(|operand_row| operand_row[index]).collect();
            row.push(self.push(model.action.clone(), &operands, model.ty, model.instructions));
        }
        Some(row)
    }
}

fn is_priced_for_one_right_operand(action: &Action) -> bool {
    let &Action::Arithmetic(op) = action else { return false };
    op.class() == Class::Division || matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR)
}

/// Plans shuffles that do the same in each group of vectors of one type.
struct Shuffler<'a> {
    plan: &'a mut Plan,
    func: &'a Function,
    ty: Type,
    /// In one group.
    lanes: u32,
}

/// Half the lanes of a vector: the lower or the upper ones in a zip, the even or the odd ones in an unzip.
#[derive(Clone, Copy)]
struct Half {
    vector: Node,
    /// 0 or 1.
    which: u32,
}

impl<'a> Shuffler<'a> {
    fn new(plan: &'a mut Plan, func: &'a Function, ty: Type) -> Self {
        Shuffler { plan, func, ty, lanes: SHUFFLE_GROUP_BYTES / ty.lane().bytes() }
    }

    fn groups(&self) -> u32 {
        self.ty.lane_count() / self.lanes
    }

    fn has_narrow_lanes(&self) -> bool {
        self.ty.lane().bytes() < 4
    }

    /// Vector number `index` of a row of `count`.
    fn load(&mut self, site: Site, index: u32, count: u32) -> Node {
        let group_type = Type::vector(self.ty.lane(), self.lanes);
        let mut parts = Vec::new();
        for group in 0..self.groups() {
            parts.push(self.plan.load(self.func, group_type, site.plus((group * count + index) * SHUFFLE_GROUP_BYTES)));
        }

        while parts.len() > 1 {
            let lanes = 2 * self.plan.ty(parts[0]).lane_count();
            parts = parts.chunks(2).map(|pair| self.plan.shuffle(pair, 0..lanes, 0)).collect();
        }
        parts[0]
    }

    fn store(&mut self, mut site: Site, row: &[Node]) -> Vec<Node> {
        let mut stores = Vec::new();
        for group in 0..self.groups() {
            for &vector in row {
                let part = self.plan.part(vector, group * self.lanes, self.lanes);
                stores.push(self.plan.store(self.func, site, part));
                site = site.plus(SHUFFLE_GROUP_BYTES);
            }
        }
        stores
    }

    /// From the order of memory to one vector for each member.
    fn separate(&mut self, row: Vec<Node>) -> Vec<Node> {
        let count = row.len() as u32;
        let lanes = self.lanes;
        if count.is_power_of_two() {
            return (0..count.ilog2()).fold(row, |row, _| self.unzip(&row));
        }
        if !self.permutes_cheaply(count) {
            return (0..lanes.ilog2()).fold(row, |row, _| self.zip(&row));
        }

        let mut members = Vec::new();
        for member in 0..count {
            let holder = |lane: u32| (0..count).find(|index| (index * lanes + lane) % count == member).unwrap_or(0);
            let gathered = self.choose(&row, holder);
            members.push(self.shuffle(&[gathered], |lane| (lane * count + member) % lanes, 1));
        }
        members
    }

    /// The other way.
    fn mix(&mut self, members: Vec<Node>) -> Vec<Node> {
        let count = members.len() as u32;
        let lanes = self.lanes;
        if count.is_power_of_two() {
            return (0..count.ilog2()).fold(members, |row, _| self.zip(&row));
        }
        if !self.permutes_cheaply(count) {
            return (0..lanes.ilog2()).fold(members, |row, _| self.unzip(&row));
        }

        let mut spread = Vec::new();
        for (member, &vector) in (0..).zip(&members) {
            let origin = |lane: u32| (0..lanes).find(|index| (index * count + member) % lanes == lane).unwrap_or(0);
            spread.push(self.shuffle(&[vector], origin, 1));
        }
        (0..count).map(|index| self.choose(&spread, |lane| (index * lanes + lane) % count)).collect()
    }

    /// With an odd number of members, one member's lanes all have different places in their vectors. Blends and one
    /// permutation then collect them, which beats the many zips that narrow lanes take.
    fn permutes_cheaply(&self, count: u32) -> bool {
        let support = self.func.target.vectors.support(self.func.features, Op::Shuffle, self.ty, self.ty);
        count % 2 == 1 && self.has_narrow_lanes() && support.instructions().is_some()
    }

    /// Each lane from the same place in the vector whose number `holder` gives.
    fn choose(&mut self, vectors: &[Node], holder: impl Fn(u32) -> u32) -> Node {
        let lanes = self.lanes;
        let mut chosen = vectors[0];
        for (index, &vector) in (0..).zip(vectors).skip(1) {
            chosen = self.shuffle(&[chosen, vector], |lane| if holder(lane) == index { lanes + lane } else { lane }, 2);
        }
        chosen
    }

    fn zip(&mut self, row: &[Node]) -> Vec<Node> {
        let halves: Vec<Half> = row.iter().flat_map(|&vector| [0, 1].map(|which| Half { vector, which })).collect();
        let (front, back) = halves.split_at(row.len());
        front.iter().zip(back).map(|(&left, &right)| self.zip_halves(left, right)).collect()
    }

    fn zip_halves(&mut self, left: Half, mut right: Half) -> Node {
        let lanes = self.lanes;
        let half = lanes / 2;
        // An instruction takes the same half of both its operands.
        if left.which != right.which && half > 1 {
            right = Half { vector: self.shuffle(&[right.vector], |lane| lane ^ half, 1), which: left.which };
        }

        let start = |lane: u32| if lane.is_multiple_of(2) { left.which * half } else { lanes + right.which * half };
        self.shuffle(&[left.vector, right.vector], |lane| start(lane) + lane / 2, 1)
    }

    fn unzip(&mut self, row: &[Node]) -> Vec<Node> {
        let halves: Vec<Half> =
            (0..2).flat_map(|which| row.iter().map(move |&vector| Half { vector, which })).collect();
        halves.chunks(2).map(|pair| self.join_halves(pair[0], pair[1])).collect()
    }

    fn join_halves(&mut self, left: Half, mut right: Half) -> Node {
        let lanes = self.lanes;
        let half = lanes / 2;
        // Narrow lanes are packed, which takes the even ones of both operands or the odd ones.
        if left.which != right.which && self.has_narrow_lanes() {
            right = Half { vector: self.shuffle(&[right.vector], |lane| lane + 1, 1), which: 0 };
        }

        let instructions = if self.has_narrow_lanes() { NARROW_SHUFFLE_INSTRUCTIONS } else { 1 };
        let source = |lane: u32| 2 * lane + if lane < half { left.which } else { right.which };
        self.shuffle(&[left.vector, right.vector], source, instructions)
    }

    /// `source` gives the index for each lane of a group, as if the vectors had no other.
    fn shuffle(&mut self, vectors: &[Node], source: impl Fn(u32) -> u32, instructions: u32) -> Node {
        let Shuffler { func, ty, lanes, .. } = *self;
        let index_for = |lane: u32| {
            let local = source(lane % lanes);
            local / lanes * ty.lane_count() + lane / lanes * lanes + local % lanes
        };
        self.plan.shuffle(vectors, (0..ty.lane_count()).map(index_for), instructions * vector_registers(func, ty))
    }
}
