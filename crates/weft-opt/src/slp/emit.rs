//! Emits groups of packs, and then deletes the scalars that they replace. Nothing is decided here.

use super::order::Order;
use super::pack::{Kind, Pack, Packs};
use super::scalars::Survivors;
use crate::memory::{Base, Based};
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Block, Builder, Function, Op, Value};

pub struct Group {
    pub packs: Vec<Pack>,
    pub survivors: Survivors,
}

struct Emitter<'a> {
    func: &'a mut Function,
    order: &'a Order,
    packs: &'a Packs,
    vectors: FxHashMap<Pack, Value>,
    /// The scalars that go, each with the extraction that stands in for it if it needs one.
    replaced: Vec<(Value, Option<Value>)>,
}

pub fn emit_groups(func: &mut Function, order: &Order, packs: &Packs, groups: &[Group]) {
    let mut emitter = Emitter { func, order, packs, vectors: FxHashMap::default(), replaced: Vec::new() };
    for group in groups {
        // An operand is made before its user, except for those of parameters. Their lanes may be needed at once.
        let (parameters, others): (Vec<Pack>, Vec<Pack>) =
            group.packs.iter().partition(|&&pack| matches!(packs[pack].kind, Kind::Parameter));
        for &pack in parameters.iter().chain(&others) {
            emitter.emit_pack(pack, &group.survivors);
        }
        for &pack in &parameters {
            emitter.pass_arguments(pack);
        }
    }
    emitter.delete_scalars();
}

impl Emitter<'_> {
    fn emit_pack(&mut self, pack: Pack, survivors: &Survivors) {
        let data = &self.packs[pack];
        if matches!(data.kind, Kind::Store(_)) && self.func.is_for_debugger() {
            self.note_lagging_memory(&data.scalars);
        }

        let mut builder = Builder::before(self.func, self.order.at(data.point));
        if data.replaces_scalars() && !matches!(data.kind, Kind::Parameter) {
            builder.location = builder.func.location(self.order.at(self.order.span(&data.scalars).end - 1));
        }
        let operand = |index: usize| self.vectors[&data.operands[index]];
        let vector = match &data.kind {
            Kind::Built if data.scalars.iter().all(|&scalar| scalar == data.scalars[0]) => {
                builder.splat(data.ty, data.scalars[0])
            }
            Kind::Built => builder.vector_of(data.ty, &data.scalars),
            Kind::Shuffle(indices) => builder.shuffle(operand(0), operand(data.operands.len() - 1), indices),
            Kind::Load(wide) => builder.load(data.ty, wide.pointer, wide.offset, wide.access),
            Kind::Store(wide) => builder.store(wide.pointer, wide.offset, operand(0), wide.access),
            Kind::Operation(operation) => {
                let operands: Vec<Value> = (0..data.operands.len()).map(operand).collect();
                operation.emit(&mut builder, &operands)
            }
            Kind::Parameter => {
                let block = builder.block();
                builder.add_parameter(block, data.ty)
            }
        };
        self.vectors.insert(pack, vector);

        for scalar in self.packs.own_scalars(pack).filter(|scalar| !survivors.kept.contains(scalar)) {
            let lane = self.packs.lane_of(scalar).filter(|_| survivors.extracted.contains_key(&scalar));
            self.replaced.push((scalar, lane.map(|lane| builder.extract(vector, lane.index))));
        }
    }

    /// Tells debuggers that the stores are not made until the last of them.
    fn note_lagging_memory(&mut self, stores: &[Value]) {
        let symbol = match Based::of(self.func, stores[0]) {
            Some(Based { base: Base::Symbol(symbol), .. }) => Some(symbol),
            _ => None,
        };
        for &value in self.order.between(self.order.span(stores)) {
            self.func.let_memory_lag(value, symbol);
        }
    }

    fn pass_arguments(&mut self, parameters: Pack) {
        let data = &self.packs[parameters];
        let edges = self.func.incoming(self.order.block(self.func, data.point)).to_vec();
        for (edge, operand) in edges.into_iter().zip(&data.operands) {
            self.func.push_argument(edge, self.vectors[operand]);
        }
    }

    fn delete_scalars(self) {
        let func = self.func;
        let mut parameters = FxHashSet::default();
        let mut blocks: Vec<Block> = Vec::new();
        for (scalar, extraction) in self.replaced {
            let is_parameter = func.op(scalar) == Op::Param;
            if is_parameter {
                parameters.insert(scalar);
                blocks.extend(func.block_of(scalar));
            }
            match extraction {
                Some(extraction) => func.replace(scalar, extraction),
                None if is_parameter => {}
                None => func.remove(scalar),
            }
        }

        blocks.sort_unstable();
        blocks.dedup();
        for block in blocks {
            func.retain_parameters(block, |parameter| !parameters.contains(&parameter));
        }
    }
}
