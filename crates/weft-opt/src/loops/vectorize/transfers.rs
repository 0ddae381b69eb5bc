//! Plans the loads and the stores. No byte is stored, and no page is read, that the scalar loop would leave alone.
//!
//! | Access | Done by |
//! |---|---|
//! | Steps by its own size | One vector, reversed if it goes against the lanes |
//! | One of the members that take turns in an array | Whole vectors and shuffles |
//! | Any other stride, or a computed index | A scalar for each lane |
//! | A conditional load | The same, if its bytes are touched anyway or lie in a known variable; else under a mask |
//! | Conditional stores | One blended store, if every iteration does one of them; else under a mask |
//!
//! Since all loads come before all stores, a load of what its own iteration or the one before has stored takes the
//! stored vector instead.

use super::accesses::Access;
use super::body::{BlockSet, lane_for};
use super::candidate::{Candidate, LaneOrder};
use super::indexed::IndexedLoad;
use super::refusal::Refusal;
use super::translate::{First, Phase, Translator};
use crate::limits::vectorize::{INTERLEAVED_MEMBERS, INTERLEAVED_MEMBERS_WITH_GAPS, SHUFFLE_GROUP_BYTES};
use crate::vector_code::{Node, Site};
use weft_ir::{AliasTag, Type, Value};

/// Stores that are done under one test.
pub struct StoreRun {
    /// What to do if all lanes are on.
    pub whole: Vec<Node>,
    pub condition: Option<StoreCondition>,
}

pub struct StoreCondition {
    blocks: BlockSet,
    pub mask: Node,
    /// What to do if only some are.
    pub masked: Vec<Node>,
}

/// For each place that is stored to, the last store, in the order in which the vector iteration does them.
///
/// Of two places in a stream, the one ahead comes first: an element is there in an earlier iteration.
pub fn store_order(candidate: &Candidate) -> Vec<&Access> {
    let mut stores: Vec<&Access> = Vec::new();
    for access in candidate.accesses.all.iter().rev().filter(|access| access.is_store()) {
        if !stores.iter().any(|later| later.coincides(access)) {
            stores.push(access);
        }
    }
    stores.sort_by_key(|access| (access.stream, -access.offset * access.stride().signum(), access.size()));
    stores
}

impl<'a> Translator<'a> {
    /// At its full width.
    pub(super) fn load(&mut self, load: Value) -> Result<Node, Refusal> {
        let accesses = &self.candidate.accesses;
        if let Some(indexed) = accesses.indexed.iter().find(|indexed| indexed.site.scalar == load) {
            return self.gather(indexed);
        }

        let index = accesses.position(load).expect("every live load is listed");
        let access = &accesses.all[index];
        let is_earlier_store = |other: &&Access| other.is_store() && other.coincides(access);
        let stores: Vec<&Access> = accesses.all[..index].iter().filter(is_earlier_store).collect();

        let body = &self.candidate.body;
        let has_run =
            |store: &&Access| [body.header(), body.governor(access.block)].contains(&body.governor(store.block));
        match stores.iter().rposition(has_run) {
            Some(last_certain) => self.last_stored(&stores[last_certain..]),
            None => {
                let in_memory = self.read(index)?;
                self.overwrite(in_memory, &stores)
            }
        }
    }

    fn gather(&mut self, load: &IndexedLoad) -> Result<Node, Refusal> {
        let func = self.func;
        let ty = self.vector_type(load.site.scalar, lane_for(func.ty(load.site.scalar))?)?;
        let indices = self.vector(load.index, func.ty(load.index))?;
        Ok(self.plan.gather(func, ty, load.site, indices, load.indexing))
    }

    /// What the last of these stores that runs has stored. In a lane in which none runs, it is anything.
    fn last_stored(&mut self, stores: &[&Access]) -> Result<Node, Refusal> {
        let first = self.stored(stores[0])?;
        self.overwrite(first, &stores[1..])
    }

    fn overwrite(&mut self, mut vector: Node, stores: &[&Access]) -> Result<Node, Refusal> {
        for store in stores {
            let stored = self.stored(store)?;
            if self.candidate.body.is_unconditional(store.block) {
                vector = stored;
            } else {
                let mask = self.block_mask(store.block, lane_for(store.strided.ty)?)?;
                vector = self.plan.blend(self.func, mask, stored, vector)?;
            }
        }
        Ok(vector)
    }

    fn stored(&mut self, store: &Access) -> Result<Node, Refusal> {
        self.bits(self.func.operand(store.strided.instruction, 1), lane_for(store.strided.ty)?)
    }

    /// What memory holds for a load, before the iteration's stores.
    fn read(&mut self, index: usize) -> Result<Node, Refusal> {
        let candidate = self.candidate;
        let accesses = &candidate.accesses;
        let access = &accesses.all[index];
        if let Some(store) = candidate.feeding_store(self.func, access) {
            let stored = self.finally_stored(store)?;
            return Ok(self.one_iteration_earlier(First::Loaded(index), stored));
        }
        if let Some(&known) = self.loaded.get(&index) {
            return Ok(known);
        }

        let ty = self.vector_type(access.strided.instruction, lane_for(access.strided.ty)?)?;
        let is_touched = self.phase == Phase::AllLanesRun && accesses.is_always_touched(&candidate.body, access);
        let vector = if candidate.is_aligned_search {
            let vector = self.plan.load_aligned(self.func, ty, self.lowest_site(access, AliasTag::ANY));
            self.between_orders(access, vector)?
        } else if is_touched && let Some(vector) = self.read_interleaved(access, ty)? {
            vector
        } else if is_touched {
            self.read_all_lanes(access, ty)?
        } else if candidate.rooms[index].is_some() {
            self.reliances.bounded_accesses.push(index);
            self.read_all_lanes(access, ty)?
        } else {
            return self.read_masked(access, ty);
        };
        self.note_loaded(access, vector);
        Ok(vector)
    }

    fn note_loaded(&mut self, access: &Access, vector: Node) {
        for (index, other) in self.candidate.accesses.all.iter().enumerate() {
            if other.coincides(access) {
                self.loaded.entry(index).or_insert(vector);
            }
        }
    }

    fn read_all_lanes(&mut self, access: &Access, ty: Type) -> Result<Node, Refusal> {
        let tag = self.common_tag(&[access]);
        if !access.is_dense() {
            let (site, stride) = self.lane_sites(access, tag);
            return Ok(self.plan.load_lanes(self.func, ty, site, stride));
        }
        let vector = self.plan.load(self.func, ty, self.lowest_site(access, tag));
        self.between_orders(access, vector)
    }

    fn read_masked(&mut self, access: &Access, ty: Type) -> Result<Node, Refusal> {
        if self.phase == Phase::BeforeExitTest {
            return Err(Refusal::ReadsPastExit);
        }
        if !access.is_dense() {
            return Err(Refusal::ConditionalStride);
        }

        let mask = self.block_mask(access.block, lane_for(access.strided.ty)?)?;
        let mask = self.between_orders(access, mask)?;
        let vector = self.plan.load_masked(self.func, ty, self.lowest_site(access, self.common_tag(&[access])), mask);
        self.between_orders(access, vector)
    }

    /// The number of members, if the access is to an array of small structures and its vector can be shuffled.
    fn member_count(&self, access: &Access) -> Option<i64> {
        let count = access.stride().abs() / access.size();
        let fills_group = i64::from(self.width.factor) * access.size() >= SHUFFLE_GROUP_BYTES.into();
        let is_whole = count * access.size() == access.stride().abs();
        if is_whole && fills_group && (2..=INTERLEAVED_MEMBERS).contains(&count) { Some(count) } else { None }
    }

    /// Loads the whole structures that the access lies in, if that is safe and not too wasteful.
    fn read_interleaved(&mut self, access: &'a Access, ty: Type) -> Result<Option<Node>, Refusal> {
        let Some(count) = self.member_count(access) else { return Ok(None) };
        let members = self.loads_in_structure(access);
        let first = members[0];
        let index_of = |member: &Access| (member.offset - first.offset) / access.size();

        let has_trailing_gap = index_of(members[members.len() - 1]) < count - 1;
        let may_read_ahead = access.stride() > 0 && self.candidate.finishes_every_iteration(self.func);
        let is_sparse = count > INTERLEAVED_MEMBERS_WITH_GAPS && 2 * (members.len() as i64) <= count;
        if is_sparse || has_trailing_gap && !may_read_ahead {
            return Ok(None);
        }
        self.reliances.reads_ahead |= has_trailing_gap;

        let tag = if members.len() as i64 == count { self.common_tag(&members) } else { AliasTag::ANY };
        let vectors = self.plan.load_interleaved(self.func, ty, self.lowest_site(first, tag), count as u32);
        for member in members {
            let vector = self.between_orders(member, vectors[index_of(member) as usize])?;
            self.note_loaded(member, vector);
        }
        let vector = vectors[index_of(access) as usize];
        Ok(Some(self.between_orders(access, vector)?))
    }

    /// The loads that are always done and lie within one stride, among them this one: one for each place, from the lowest.
    fn loads_in_structure(&self, access: &'a Access) -> Vec<&'a Access> {
        let Candidate { accesses, body, .. } = self.candidate;
        let is_like = |other: &&Access| {
            let is_on_grid = other.size() == access.size() && (other.offset - access.offset) % access.size() == 0;
            other.stream == access.stream && is_on_grid && !other.is_store() && accesses.is_always_touched(body, other)
        };
        let mut loads: Vec<&Access> = accesses.all.iter().filter(is_like).collect();
        loads.sort_by_key(|load| load.offset);
        loads.dedup_by_key(|load| load.offset);

        loop {
            let end = loads[0].offset + access.stride().abs();
            let later = loads.split_off(loads.partition_point(|load| load.offset < end));
            if access.offset < end {
                return loads;
            }
            loads = later;
        }
    }

    /// Every store of the loop, in order.
    pub fn store_runs(&mut self) -> Result<Vec<StoreRun>, Refusal> {
        let mut order = store_order(self.candidate);
        order.retain(|store| store.stride() != 0);
        let mut runs = Vec::new();
        let mut rest = &order[..];
        while let Some(&access) = rest.first() {
            let members = self.structure_stored_by(rest);
            if members.len() > 1 {
                runs.push(StoreRun { whole: self.write_interleaved(members)?, condition: None });
            } else {
                self.write(access, &mut runs)?;
            }
            rest = &rest[members.len()..];
        }
        Ok(runs)
    }

    fn is_always_stored(&self, access: &Access) -> bool {
        self.candidate.accesses.is_always_stored(&self.candidate.body, access)
    }

    /// The first of these stores, with those after it if together they fill a structure.
    fn structure_stored_by<'s>(&self, stores: &'s [&'a Access]) -> &'s [&'a Access] {
        let first = stores[0];
        let Some(members) = self.member_count(first).and_then(|count| stores.get(..count as usize)) else {
            return &stores[..1];
        };
        let is_in_place = |(index, member): (i64, &&Access)| {
            let is_alike = member.stream == first.stream && member.size() == first.size();
            is_alike && (member.offset - first.offset).abs() == index * first.size() && self.is_always_stored(member)
        };
        if (0..).zip(members).all(is_in_place) { members } else { &stores[..1] }
    }

    /// What an iteration leaves in the place of this store.
    fn finally_stored(&mut self, access: &Access) -> Result<Node, Refusal> {
        let stores: Vec<&Access> = self.candidate.accesses.coinciding(access).filter(|it| it.is_store()).collect();
        self.last_stored(&stores)
    }

    fn write_interleaved(&mut self, members: &[&Access]) -> Result<Vec<Node>, Refusal> {
        let mut members = members.to_vec();
        members.sort_by_key(|member| member.offset);
        let mut vectors = Vec::new();
        for member in &members {
            let vector = self.finally_stored(member)?;
            vectors.push(self.between_orders(member, vector)?);
        }
        let site = self.lowest_site(members[0], self.common_tag(&members));
        Ok(self.plan.store_interleaved(self.func, site, &vectors))
    }

    fn write(&mut self, access: &Access, runs: &mut Vec<StoreRun>) -> Result<(), Refusal> {
        let func = self.func;
        let vector = self.finally_stored(access)?;
        let tag = self.common_tag(&[access]);
        if !access.is_dense() {
            if !self.is_always_stored(access) {
                return Err(Refusal::ConditionalStride);
            }
            let (site, stride) = self.lane_sites(access, tag);
            runs.push(StoreRun { whole: vec![self.plan.store_lanes(func, site, vector, stride)], condition: None });
            return Ok(());
        }

        let site = self.lowest_site(access, tag);
        let vector = self.between_orders(access, vector)?;
        let whole = self.plan.store(func, site, vector);
        if self.is_always_stored(access) {
            runs.push(StoreRun { whole: vec![whole], condition: None });
            return Ok(());
        }

        let blocks = self.candidate.accesses.storing_blocks(&self.candidate.body, access);
        let mask = self.blocks_mask(blocks, lane_for(access.strided.ty)?)?;
        let mask = self.between_orders(access, mask)?;
        let masked = self.plan.store_masked(func, site, vector, mask);
        match runs.last_mut() {
            Some(StoreRun { whole: others, condition: Some(condition) }) if condition.blocks == blocks => {
                others.push(whole);
                condition.masked.push(masked);
            }
            _ => {
                let condition = StoreCondition { blocks, mask, masked: vec![masked] };
                runs.push(StoreRun { whole: vec![whole], condition: Some(condition) });
            }
        }
        Ok(())
    }

    /// From the order of the lanes to that of the access's addresses, or back.
    fn between_orders(&mut self, access: &Access, vector: Node) -> Result<Node, Refusal> {
        if (access.stride() > 0) == (self.candidate.lane_order == LaneOrder::Forward) {
            return Ok(vector);
        }
        Ok(self.plan.reverse(self.func, vector)?)
    }

    /// A tag that serves all the accesses to these places.
    fn common_tag(&self, places: &[&Access]) -> AliasTag {
        let accesses = places.iter().flat_map(|place| self.candidate.accesses.coinciding(place));
        let tags = accesses.map(|access| self.func.access(access.strided.instruction).tag);
        tags.reduce(AliasTag::union).unwrap_or(AliasTag::ANY)
    }

    /// The site of an access in one of the iterations of a vector iteration.
    fn site(&self, access: &Access, iteration: u32, tag: AliasTag) -> Site {
        let offset = access.offset + i64::from(iteration) * access.stride();
        let kind = weft_ir::Access { volatile: false, tag };
        Site { scalar: access.strided.instruction, offset: offset as i32, access: kind }
    }

    fn lowest_site(&self, access: &Access, tag: AliasTag) -> Site {
        self.site(access, if access.stride() > 0 { 0 } else { self.width.factor - 1 }, tag)
    }

    /// The site of the first lane, and the distance from each lane to the next.
    fn lane_sites(&self, access: &Access, tag: AliasTag) -> (Site, i32) {
        let site_of = |lane| self.site(access, self.candidate.iteration_of(lane, self.width.factor), tag);
        (site_of(0), site_of(1).offset - site_of(0).offset)
    }
}
