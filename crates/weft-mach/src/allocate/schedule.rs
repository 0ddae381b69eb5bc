//! Puts the actions of blocks and edges together, once it is settled when each value is stored.

use super::action::{Action, Move, Place, Schedule};
use super::assign::Record;
use super::cells::Cells;
use super::edges::Edges;
use super::liveness::Liveness;
use super::prefix::Prefix;
use super::program::{Origin, Program};
use super::stores::{self, Policies, Stored};
use crate::mir::{Block, PReg, Reg};

pub fn schedule(
    program: &Program<'_>,
    liveness: &Liveness,
    cells: &Cells,
    prefix: &Prefix,
    record: &Record,
) -> Schedule {
    let mut policies = stores::initial(program, liveness);
    let mut evictions = Vec::new();
    let mut count = |value: Reg, frequency: f32| {
        evictions.resize(program.values.len(), 0.0);
        evictions[value.index()] += frequency;
    };
    for (block, data) in program.func.blocks.keys().zip(&record.blocks) {
        for action in &record.actions[data.actions.clone()] {
            if let Action::Spill(value, _) = *action {
                count(value, program.frequency(block));
            }
        }
    }
    let mut actions = Vec::with_capacity(record.actions.len() * 5 / 4);
    let mut resolver = Edges::new(program, liveness, cells, record);
    let mut edges = resolver.resolve(&policies, &mut actions, count);
    if !evictions.is_empty() {
        stores::choose(program, cells, prefix, &evictions, &mut policies);
        actions.clear();
        edges = resolver.resolve(&policies, &mut actions, |_, _| {});
    }
    let blocks = program.func.blocks.keys().map(|block| {
        let start = actions.len();
        add_block(program, cells, record, &policies, block, &mut actions);
        start..actions.len()
    });
    Schedule { blocks: blocks.collect(), actions, edges }
}

fn add_block(
    program: &Program<'_>,
    cells: &Cells,
    record: &Record,
    policies: &Policies,
    block: Block,
    out: &mut Vec<Action>,
) {
    let store = |value: Reg, reg: PReg| {
        Action::Move(Move {
            to: Place::Cell(cells.of(value)),
            from: Place::Reg(reg),
            bytes: program.values[value].bytes,
        })
    };
    for held in record.entry(block).iter().filter(|held| !held.clean && policies[held.value] == Stored::WhenDefined) {
        let data = &program.values[held.value];
        if data.origin == Origin::Parameter && data.block == block {
            out.push(store(held.value, held.reg));
        }
    }
    for &action in record.actions(block) {
        match action {
            Action::Spill(value, reg) if policies[value] == Stored::OnEviction => out.push(store(value, reg)),
            Action::Spill(..) => {}
            Action::Step(step) => {
                out.push(action);
                let defined = program.mentions_at(step).iter().filter(|mention| mention.role.is_def());
                let stored = defined.filter(|mention| policies[mention.value] == Stored::WhenDefined);
                out.extend(stored.filter_map(|mention| Some(store(mention.value, mention.place?))));
            }
            Action::Move(_) | Action::Swap(..) => out.push(action),
        }
    }
}
