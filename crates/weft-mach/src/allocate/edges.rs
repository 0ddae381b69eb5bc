//! What each edge into a join must move, so that values are where the join expects them.

use super::action::{Action, Cell, EdgeActions, Place};
use super::assign::{Held, Record};
use super::cells::Cells;
use super::liveness::{Extent, Liveness};
use super::parallel::{ParallelMoves, Spare};
use super::program::{Origin, Program};
use super::stores::{Policies, Stored};
use crate::flow::Arrival;
use crate::mir::{Block, PReg, Reg, RegSet};

/// What the edges into a join need to know of a value.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// The last join that it was live into.
    live_into: Option<Block>,
    /// Its register on either side of the current edge, and whether it is clean there.
    before: Option<(PReg, bool)>,
    after: Option<(PReg, bool)>,
}

pub struct Edges<'a> {
    program: &'a Program<'a>,
    liveness: &'a Liveness,
    cells: &'a Cells,
    record: &'a Record,
    standings: Vec<Standing>,
}

/// One value's move along an edge.
struct Transfer {
    to: Place,
    from: Place,
    source: Reg,
    bytes: u8,
}

impl<'a> Edges<'a> {
    pub fn new(program: &'a Program<'a>, liveness: &'a Liveness, cells: &'a Cells, record: &'a Record) -> Edges<'a> {
        Edges { program, liveness, cells, record, standings: vec![Standing::default(); program.values.len()] }
    }

    /// Resolves every edge under these policies. Calls `evicted` for each store that puts a value in its own cell.
    pub fn resolve(
        &mut self,
        policies: &Policies,
        actions: &mut Vec<Action>,
        mut evicted: impl FnMut(Reg, f32),
    ) -> Vec<EdgeActions> {
        let program = self.program;
        let record = self.record;
        let cells = self.cells;
        let usable = program.registers.of_any_class() - record.unsaved;
        let mut moves = ParallelMoves::new();
        let mut edges = Vec::new();
        for block in program.func.blocks.keys().filter(|&block| program.arrivals.at(block).len() > 1) {
            for value in self.liveness.live_in(block).iter() {
                self.standings[value.index()].live_into = Some(block);
            }
            let expected = self.mark(record.entry(block), |standing| &mut standing.after, true);
            for arrival in program.arrivals.at(block) {
                let present = self.mark(record.exit(arrival.from), |standing| &mut standing.before, true);
                self.transfers(block, arrival, policies, |transfer| {
                    if transfer.to == Place::Cell(cells.of(transfer.source)) {
                        evicted(transfer.source, arrival.frequency);
                    }
                    moves.add(transfer.to, transfer.from, transfer.bytes);
                });
                let start = actions.len();
                moves.flush(program, Spare { regs: usable - expected - present, cells: cells.scratch() }, actions);
                if actions.len() > start {
                    edges.push(EdgeActions { from: arrival.from, edge: arrival.edge, actions: start..actions.len() });
                }
                self.mark(record.exit(arrival.from), |standing| &mut standing.before, false);
            }
            self.mark(record.entry(block), |standing| &mut standing.after, false);
        }
        edges.sort_unstable_by_key(|edge| (edge.from, edge.edge));
        edges
    }

    #[inline(always)]
    fn mark(&mut self, held: &[Held], side: impl Fn(&mut Standing) -> &mut Option<(PReg, bool)>, set: bool) -> RegSet {
        held.iter().fold(RegSet::EMPTY, |regs, held| {
            *side(&mut self.standings[held.value.index()]) = set.then_some((held.reg, held.clean));
            regs.with(held.reg)
        })
    }

    fn transfers(&self, block: Block, arrival: &Arrival, policies: &Policies, mut each: impl FnMut(Transfer)) {
        let program = self.program;
        let mut transfer = |to: Place, source: Reg, reader: Reg| {
            let before = self.standings[source.index()].before;
            let from = before.map_or_else(|| self.cells.backing(program, source), |(reg, _)| Place::Reg(reg));
            if from != to {
                each(Transfer { to, from, source, bytes: program.values[reader].bytes });
            }
        };
        let is_in = |cell: Cell, value: Reg| {
            self.cells.of(value) == cell
                && (self.standings[value.index()].before.is_none_or(|(_, clean)| clean)
                    || policies[value] != Stored::OnEviction)
        };
        let is_parameter =
            |value: Reg| program.values[value].origin == Origin::Parameter && program.values[value].block == block;
        for held in self.record.entry(block) {
            let is_in_place = self.standings[held.value.index()].before.is_some_and(|(reg, _)| reg == held.reg);
            if !is_in_place && !is_parameter(held.value) {
                transfer(Place::Reg(held.reg), held.value, held.value);
            }
        }
        for held in self.record.exit(arrival.from).iter().filter(|held| !held.clean && !is_parameter(held.value)) {
            let value = held.value;
            let standing = &self.standings[held.value.index()];
            let live = standing.live_into == Some(block);
            if live && standing.after.is_none_or(|(_, clean)| clean) && !is_in(self.cells.of(value), value) {
                transfer(Place::Cell(self.cells.of(value)), value, value);
            }
        }
        for (parameter, argument) in program.bindings(block, arrival) {
            if self.liveness.extents[parameter] == Extent::Unused {
                continue;
            }
            let after = self.standings[parameter.index()].after;
            let cell = self.cells.of(parameter);
            if let Some((reg, _)) = after {
                transfer(Place::Reg(reg), argument, parameter);
            }
            let needs_cell = after.is_none() || policies[parameter] == Stored::ByEdges;
            if needs_cell && !is_in(cell, argument) {
                transfer(Place::Cell(cell), argument, parameter);
            }
        }
    }
}
