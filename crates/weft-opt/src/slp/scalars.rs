//! What becomes of the scalars that a group of packs replaces.
//!
//! A scalar that only the group uses goes. Any other is extracted from its vector, if that is ready in time for each use.
//! Otherwise it stays, and then needs its own operands.

use super::order::Point;
use super::pack::{Facts, Kind, Pack, Packs};
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Op, Type, User, Users, Value};

#[derive(Default)]
pub struct Survivors {
    pub kept: FxHashSet<Value>,
    /// With how often each is needed. None of them is kept.
    pub extracted: FxHashMap<Value, f32>,
}

/// A scalar that must be at hand.
struct Need {
    scalar: Value,
    point: Point,
}

impl Survivors {
    pub fn of(facts: &Facts<'_>, users: &Users, packs: &Packs, group: &[Pack]) -> Survivors {
        let mut survivors = Survivors::default();
        let mut needs = first_needs(facts, users, packs, group);
        while let Some(need) = needs.pop() {
            let Some(lane) = packs.lane_of(need.scalar) else { continue };
            if survivors.kept.contains(&need.scalar) {
                continue;
            }

            let data = &packs[lane.pack];
            let can_extract = match data.kind {
                Kind::Parameter => true,
                Kind::Operation(_) => data.point <= need.point && facts.func.ty(need.scalar) != Type::I1,
                // To load it again is cheaper.
                _ => false,
            };
            if can_extract {
                *survivors.extracted.entry(need.scalar).or_default() += facts.frequency(need.point);
                continue;
            }

            survivors.kept.insert(need.scalar);
            survivors.extracted.remove(&need.scalar);
            let point = facts.order.before(need.scalar);
            needs.extend(facts.func.operands(need.scalar).map(|scalar| Need { scalar, point }));
        }
        survivors
    }
}

/// Those of the code that is not packed, and those of the vectors that are built lane by lane.
fn first_needs(facts: &Facts<'_>, users: &Users, packs: &Packs, group: &[Pack]) -> Vec<Need> {
    let Facts { func, order, .. } = *facts;
    let mut needs = Vec::new();
    for &pack in group {
        let data = &packs[pack];
        if matches!(data.kind, Kind::Built) {
            for &scalar in &data.scalars {
                // The order of packs at one point is open, so another vector there is too late.
                let is_parameter = func.op(scalar) == Op::Param;
                needs
                    .push(Need { scalar, point: if is_parameter { data.point } else { data.point.saturating_sub(1) } });
            }
        }

        for scalar in packs.own_scalars(pack) {
            for &user in users.of(scalar) {
                let (receiver, instruction) = match user {
                    User::Instruction(instruction) => (instruction, instruction),
                    User::Argument(edge, parameter) => (parameter, func.end_of(func.source(edge))),
                };
                if packs.lane_of(receiver).is_none() {
                    needs.push(Need { scalar, point: order.before(instruction) });
                }
            }
        }
    }
    needs
}
