//! Makes the packs that a seed needs, from its operands upward.
//!
//! Scalars that cannot be computed as a vector are put into one lane by lane, and so are those for which that is
//! cheaper. The costs here are hopeful: each scalar that a pack replaces is taken to go.

use super::accesses::{covering_loads, reads_fresh_object, widen};
use super::matching::operand_rows;
use super::operation::{Operation, are_isomorphic};
use super::order::Point;
use super::pack::{Facts, Kind, Pack, PackData, Packs, Scalars};
use super::seeds::{Run, fewest_lanes};
use crate::cost;
use crate::limits::slp::{
    MOST_PACKED_LANES, MOST_VALUES_EARNING_PACKING_STEPS, PACK_DEPTH, PACKED_JOIN_EDGES, PACKING_STEPS_BASE,
    PACKING_STEPS_PER_VALUE, STEPS_PER_PACKED_SCALAR,
};
use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Features, Function, Op, Type, Value};

pub struct Grower<'a> {
    facts: &'a Facts<'a>,
    pub packs: Packs,
    /// The stores of the seed at hand.
    seed: Scalars,
    steps_left: usize,
}

/// The machine instructions of an operation that moves lanes.
pub fn move_cost(func: &Function, op: Op, from: Type, to: Type) -> u32 {
    let by_lanes = func.target.costs.instructions_by_lane * to.lane_count();
    func.target.vectors.instructions(func.features, op, from, to).unwrap_or(by_lanes)
}

/// The size of a scalar, by how often it runs.
pub fn scalar_cost(facts: &Facts<'_>, scalar: Value) -> f32 {
    if facts.func.op(scalar) == Op::Param {
        return 0.0;
    }
    cost::size(facts.func, scalar) as f32 * facts.frequency(facts.order.before(scalar))
}

fn are_all_equal(scalars: &[Value]) -> bool {
    scalars.iter().all(|&scalar| scalar == scalars[0])
}

fn are_distinct(scalars: &[Value]) -> bool {
    (1..scalars.len()).all(|index| !scalars[..index].contains(&scalars[index]))
}

/// Whether a vector has floats and leaves a part of its register unused, which must be filled before each operation.
fn needs_filling(func: &Function, ty: Type) -> bool {
    ty.lane().is_float() && ty.bytes() < func.target.vectors.arithmetic_bytes(Features::BASELINE)
}

impl<'a> Grower<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let earning_values = facts.func.value_count().min(MOST_VALUES_EARNING_PACKING_STEPS);
        let steps_left = PACKING_STEPS_BASE + PACKING_STEPS_PER_VALUE * earning_values;
        Grower { facts, packs: Packs::default(), seed: Scalars::new(), steps_left }
    }

    /// Cuts a run into seeds, each as wide as may pay, and returns their packs.
    pub fn grow_run(&mut self, run: &Run) -> Vec<Pack> {
        let func = self.facts.func;
        let bytes = func.code_options.preferred_vector_bytes(func.target.vectors.arithmetic_bytes(func.features));
        let most_lanes = MOST_PACKED_LANES.min((bytes / run.lane.bytes()) as usize);

        let mut seeds = Vec::new();
        let mut rest = &run.scalars[..];
        while rest.len() > 1 {
            let widest = rest.len().min(most_lanes).ilog2();
            let narrowest = fewest_lanes(run.lane).min(most_lanes).ilog2().max(1);
            let seed = (narrowest..=widest).rev().find_map(|power| self.try_seed(&rest[..1 << power]));
            rest = &rest[seed.map_or(1, |seed| self.packs[seed].scalars.len())..];
            seeds.extend(seed);
        }
        seeds
    }

    /// Keeps the packs of a seed if they may pay.
    fn try_seed(&mut self, scalars: &[Value]) -> Option<Pack> {
        if !self.afford(scalars.len()) || scalars.iter().any(|&scalar| self.packs.lane_of(scalar).is_some()) {
            return None;
        }
        let earlier_packs = self.packs.count();
        let are_stores = self.facts.func.op(scalars[0]) == Op::Store;
        self.seed = if are_stores { Scalars::from_slice(scalars) } else { Scalars::new() };
        let seed = if are_stores { self.pack_stores(scalars) } else { self.pack_parameters(scalars) };

        if seed.is_some() {
            self.pack_arguments(earlier_packs);
            if self.net_cost_since(earlier_packs) < 0.0 {
                let new_packs = self.packs.count() - earlier_packs;
                self.steps_left += STEPS_PER_PACKED_SCALAR * new_packs * scalars.len();
                return seed;
            }
        }
        self.packs.truncate(earlier_packs);
        None
    }

    /// False once the function's budget is spent.
    fn afford(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left > 0
    }

    fn afford_moving(&mut self, accesses: &[Value]) -> bool {
        self.facts.order.share_segment(accesses) && self.afford(self.facts.order.span(accesses).len())
    }

    /// What the later packs cost, less what they save.
    fn net_cost_since(&self, earlier_packs: usize) -> f32 {
        let mut net_cost = 0.0;
        for pack in self.packs.since(earlier_packs) {
            net_cost += self.weighted_cost(&self.packs[pack]);
            net_cost -= self.packs.own_scalars(pack).map(|scalar| scalar_cost(self.facts, scalar)).sum::<f32>();
        }
        net_cost
    }

    fn weighted_cost(&self, data: &PackData) -> f32 {
        data.cost as f32 * self.facts.frequency(data.point)
    }

    fn vector_type(&self, scalars: &[Value]) -> Type {
        Type::vector(self.facts.func.ty(scalars[0]), scalars.len() as u32)
    }

    fn pack_stores(&mut self, stores: &[Value]) -> Option<Pack> {
        let Facts { func, order, .. } = *self.facts;
        if !self.afford_moving(stores) {
            return None;
        }
        let kind = Kind::Store(widen(self.facts, stores, stores)?);

        let point = order.span(stores).end;
        let stored: Scalars = stores.iter().map(|&store| func.operand(store, 1)).collect();
        let operand = self.pack(&stored, point, PACK_DEPTH);
        if self.packs[operand].point > point {
            return None;
        }
        let ty = self.packs[operand].ty;
        let cost = cost::vector_registers(func, ty);
        Some(self.packs.add(PackData { kind, scalars: stores.into(), operands: smallvec![operand], ty, point, cost }))
    }

    /// The cheapest vector of these scalars, for a user in the segment of `use_point`.
    fn pack(&mut self, scalars: &[Value], use_point: Point, depth: u32) -> Pack {
        if let Some(known) = self.packs.find(scalars, None) {
            return known;
        }
        let built = self.built(scalars, use_point);
        if let Some(known) = self.packs.find(scalars, Some(built.point)) {
            return known;
        }

        let earlier_packs = self.packs.count();
        if let Some(pack) = self.shuffle_of_packs(scalars).or_else(|| self.pack_definitions(scalars, depth))
            && self.net_cost_since(earlier_packs) <= self.weighted_cost(&built)
        {
            return pack;
        }
        self.packs.truncate(earlier_packs);
        self.packs.add(built)
    }

    /// A pack that does what the scalars do.
    fn pack_definitions(&mut self, scalars: &[Value], depth: u32) -> Option<Pack> {
        let func = self.facts.func;
        let op = func.op(scalars[0]);
        if depth == 0 || !self.afford(scalars.len()) {
            return None;
        }
        match op {
            Op::Load | Op::Param if scalars.iter().any(|&scalar| func.op(scalar) != op) => None,
            Op::Load => self.pack_loads(scalars),
            Op::Param => self.pack_parameters(scalars),
            _ => self.pack_operations(scalars, depth),
        }
    }

    fn built(&self, scalars: &[Value], use_point: Point) -> PackData {
        let func = self.facts.func;
        let ty = self.vector_type(scalars);
        let variables = scalars.iter().filter(|&&scalar| !func.is_constant(scalar)).count() as u32;
        let cost = match variables {
            0 => 0,
            _ if are_all_equal(scalars) => move_cost(func, Op::Splat, ty, ty),
            // The first float is in a vector register already.
            _ if ty.lane().is_float() => (variables - 1).max(1) * move_cost(func, Op::Insert, ty, ty),
            _ => variables * move_cost(func, Op::Insert, ty, ty),
        };
        let point = self.point_for_building(scalars, use_point);
        PackData { kind: Kind::Built, scalars: scalars.into(), operands: SmallVec::new(), ty, point, cost }
    }

    /// Before the loops in which the scalars do not change, or else early in the user's segment, for others to share.
    fn point_for_building(&self, scalars: &[Value], use_point: Point) -> Point {
        let Facts { func, order, nest, .. } = *self.facts;
        let mut point = order.segment_start(use_point).max(order.span(scalars).end);
        while let Some(nest) = nest
            && let Some(of) = nest.loops.of(order.block(func, point))
            && scalars.iter().all(|&scalar| nest.is_outside(func, of, scalar))
        {
            let before_loop = order.before(func.end_of(nest.preheader(func, of)));
            if self.facts.frequency(before_loop) >= self.facts.frequency(point) {
                break;
            }
            point = before_loop;
        }
        point
    }

    /// If the scalars are all in one or two packs of one type.
    fn shuffle_of_packs(&mut self, scalars: &[Value]) -> Option<Pack> {
        let mut sources: SmallVec<[Pack; 3]> = SmallVec::new();
        let mut indices = Vec::new();
        for &scalar in scalars {
            let lane = self.packs.lane_of(scalar)?;
            if !sources.contains(&lane.pack) {
                sources.push(lane.pack);
            }
            let start = if lane.pack == sources[0] { 0 } else { self.packs[lane.pack].ty.lane_count() };
            indices.push((start + lane.index) as u16);
        }

        let has_one_type = sources.iter().all(|&source| self.packs[source].ty == self.packs[sources[0]].ty);
        if sources.len() <= 2 && has_one_type { Some(self.add_shuffle(scalars, sources, indices)) } else { None }
    }

    fn add_shuffle(&mut self, scalars: &[Value], operands: SmallVec<[Pack; 3]>, indices: Vec<u16>) -> Pack {
        let ty = self.vector_type(scalars);
        let point = operands.iter().map(|&source| self.packs[source].point).max().expect("a source");
        let cost = move_cost(self.facts.func, Op::Shuffle, self.packs[operands[0]].ty, ty);
        self.packs.add(PackData { kind: Kind::Shuffle(indices), scalars: scalars.into(), operands, ty, point, cost })
    }

    fn pack_loads(&mut self, loads: &[Value]) -> Option<Pack> {
        if !self.afford_moving(loads) || reads_fresh_object(self.facts, loads[0]) {
            return None;
        }
        let covering = covering_loads(self.facts, loads)?;
        let whole = match self.packs.find(&covering, None) {
            Some(known) => known,
            None => self.pack_adjacent_loads(&covering)?,
        };
        if covering[..] == *loads {
            return Some(whole);
        }

        let index_of = |load: &Value| covering.iter().position(|other| other == load).expect("a covered load") as u16;
        Some(self.add_shuffle(loads, smallvec![whole], loads.iter().map(index_of).collect()))
    }

    fn pack_adjacent_loads(&mut self, loads: &[Value]) -> Option<Pack> {
        let Facts { func, order, .. } = *self.facts;
        let ty = Type::try_vector(func.ty(loads[0]), loads.len() as u32)?;
        let kind = Kind::Load(widen(self.facts, loads, &self.seed)?);
        let point = order.span(loads).end;
        let cost = cost::vector_registers(func, ty);
        Some(self.packs.add(PackData { kind, scalars: loads.into(), operands: SmallVec::new(), ty, point, cost }))
    }

    fn pack_operations(&mut self, scalars: &[Value], depth: u32) -> Option<Pack> {
        let Facts { func, order, .. } = *self.facts;
        if !are_isomorphic(func, scalars) || !are_distinct(scalars) || !order.share_segment(scalars) {
            return None;
        }
        let operation = Operation::plan(func, scalars)?;

        let mut point = order.span(scalars).end;
        let mut cost = operation.cost();
        let mut operands = SmallVec::new();
        for row in operand_rows(func, scalars) {
            // Truth values cannot be put into lanes. Only their comparisons can be made on vectors.
            let operand = match func.ty(row[0]) {
                Type::I1 => self.packs.find(&row, None).or_else(|| self.pack_operations(&row, depth))?,
                _ => self.pack(&row, point, depth - 1),
            };
            let data = &self.packs[operand];
            let is_full = matches!(data.kind, Kind::Operation(_)) || data.cost == 0 || are_all_equal(&row);
            cost += u32::from(needs_filling(func, data.ty) && !is_full);
            point = point.max(data.point);
            operands.push(operand);
        }

        let ty = operation.ty();
        let kind = Kind::Operation(Box::new(operation));
        Some(self.packs.add(PackData { kind, scalars: scalars.into(), operands, ty, point, cost }))
    }

    /// The arguments are packed later, since round a loop they lead back to packs that are not finished.
    fn pack_parameters(&mut self, parameters: &[Value]) -> Option<Pack> {
        let Facts { func, order, .. } = *self.facts;
        let block = func.block_of(parameters[0])?;
        let ty = self.vector_type(parameters);
        let edges = func.incoming(block);
        let is_plain = |&edge: &_| matches!(func.op(func.end_of(func.source(edge))), Op::Jump | Op::Branch);
        let has_fit_edges = (1..=PACKED_JOIN_EDGES).contains(&edges.len()) && edges.iter().all(is_plain);
        let share_block = parameters.iter().all(|&parameter| func.block_of(parameter) == Some(block));
        if !has_fit_edges || !share_block || !are_distinct(parameters) || needs_filling(func, ty) {
            return None;
        }

        let point = order.after(parameters[0]);
        let scalars = parameters.into();
        Some(self.packs.add(PackData { kind: Kind::Parameter, scalars, operands: SmallVec::new(), ty, point, cost: 0 }))
    }

    /// Gives the later packs of parameters their operands, among which may be more such packs.
    fn pack_arguments(&mut self, earlier_packs: usize) {
        let Facts { func, order, .. } = *self.facts;
        let mut next = earlier_packs;
        while next < self.packs.count() {
            let pack = Pack::new(next);
            next += 1;
            if !matches!(self.packs[pack].kind, Kind::Parameter) {
                continue;
            }

            let parameters = self.packs[pack].scalars.clone();
            for &edge in func.incoming(order.block(func, self.packs[pack].point)) {
                let arguments: Scalars = parameters.iter().map(|&it| func.argument_for(edge, it)).collect();
                let operand = self.pack(&arguments, order.before(func.end_of(func.source(edge))), PACK_DEPTH);
                self.packs[pack].operands.push(operand);
            }
        }
    }
}
