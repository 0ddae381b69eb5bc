//! When a spilled value is written to its cell.
//!
//! A value never changes, so one store after its definition would do; but if it leaves its register only on cold
//! paths, storing there is cheaper. And a variable that seldom changes is best stored when it does, which makes
//! every parameter that carries it clean for nothing. This compares the three by frequency.

use cranelift_entity::PrimaryMap;

use super::cells::Cells;
use super::liveness::Liveness;
use super::prefix::Prefix;
use super::program::{Origin, Program, Value};
use crate::mir::Reg;

/// What a store in the frameless prefix costs beyond itself: the early return would need the frame.
const PREFIX_PENALTY: f32 = 3.0;
/// Each further store is code, so a few percent of speed do not justify it.
const EARLY_STORE_BIAS: f32 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// Wherever it leaves its register without having been stored.
    OnEviction,
    WhenDefined,
    /// A parameter that every edge leaves in its cell.
    ByEdges,
}

pub type Policies = PrimaryMap<Reg, Stored>;

/// What holds before any choice is made.
pub fn initial(program: &Program<'_>, liveness: &Liveness) -> Policies {
    let policy = |(value, data): (Reg, &Value)| match data.origin {
        Origin::Instruction if liveness.is_resident(value) => Stored::WhenDefined,
        _ => Stored::OnEviction,
    };
    program.values.iter().map(policy).collect()
}

/// The cost of each way to handle the values of one cell.
#[derive(Clone, Copy, Default)]
struct CellCosts {
    one_by_one: f32,
    by_edges: f32,
}

/// `evictions` is how often each value would be stored on eviction.
pub fn choose(program: &Program<'_>, cells: &Cells, prefix: &Prefix, evictions: &[f32], policies: &mut Policies) {
    let definition = |value: Reg| {
        let block = program.values[value].block;
        program.frequency(block) * if prefix.contains(block) { PREFIX_PENALTY } else { EARLY_STORE_BIAS }
    };
    let mut costs = vec![CellCosts::default(); program.values.len()];
    let mut feeds_parameter = vec![false; program.values.len()];
    for (block, _) in program.func.blocks.iter().filter(|(_, data)| !data.parameters.is_empty()) {
        for arrival in program.arrivals.at(block) {
            for (parameter, argument) in program.bindings(block, arrival) {
                if cells.of(parameter) == cells.of(argument) {
                    feeds_parameter[argument.index()] = true;
                } else {
                    costs[cells.of(parameter).0 as usize].by_edges += arrival.frequency;
                }
            }
        }
    }
    for (value, data) in &program.values {
        if evictions[value.index()] == 0.0 && !feeds_parameter[value.index()] {
            continue;
        }
        let least = evictions[value.index()].min(definition(value));
        if least < evictions[value.index()] {
            policies[value] = Stored::WhenDefined;
        }
        let costs = &mut costs[cells.of(value).0 as usize];
        costs.one_by_one += least;
        costs.by_edges += match data.origin {
            Origin::Parameter => 0.0,
            _ if feeds_parameter[value.index()] => definition(value),
            _ => least,
        };
    }
    for (value, data) in &program.values {
        let costs = costs[cells.of(value).0 as usize];
        if costs.by_edges < costs.one_by_one {
            match data.origin {
                Origin::Parameter => policies[value] = Stored::ByEdges,
                Origin::Instruction if feeds_parameter[value.index()] => policies[value] = Stored::WhenDefined,
                _ => {}
            }
        }
    }
}
