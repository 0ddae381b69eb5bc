//! An independent judge of a schedule.
//!
//! It runs the actions symbolically, tracking which values each register and stack slot holds on every path, and
//! panics where an instruction would read anything but the value it names or break a constraint. It trusts nothing
//! that allocation computed, and takes no care to be fast.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;

use super::action::{Action, Move, Place, Schedule};
use super::cells::{Cells, Packing};
use super::program::{Mention, Program, Step};
use crate::flow;
use crate::mir::{Block, Cause, Class, Exit, InstFlags, PReg, Reg, Role, Slot};
use crate::unwinding::hidden_results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Reg(PReg),
    Slot(Slot),
}

/// The values that some storage holds, each with how many of its bytes are there.
type Contents = Vec<(Reg, u8)>;
type State = BTreeMap<Storage, Contents>;

pub struct Checker<'a> {
    pub program: &'a Program<'a>,
    pub cells: &'a Cells,
    pub packing: &'a Packing,
    pub schedule: &'a Schedule,
}

impl Checker<'_> {
    pub fn check(&self) {
        let blocks = &self.program.func.blocks;
        let mut entries: Vec<Option<State>> = vec![None; blocks.len()];
        let mut stale = vec![false; blocks.len()];
        entries[flow::entry().index()] = Some(State::new());
        stale[flow::entry().index()] = true;
        while stale.contains(&true) {
            for (block, data) in blocks {
                if !std::mem::take(&mut stale[block.index()]) {
                    continue;
                }
                let mut state = entries[block.index()].clone().expect("a stale block was reached");
                let actions = &self.schedule.actions[self.schedule.blocks[block.index()].clone()];
                let at_fault = match data.exit {
                    Exit::Unwind(Cause::Fault) => Some(self.surviving_a_fault(state.clone(), actions)),
                    _ => None,
                };
                self.run(&mut state, actions);
                for (position, edge) in data.edges.iter().enumerate() {
                    let leaving = at_fault.as_ref().filter(|_| position == 1).unwrap_or(&state);
                    let arriving = self.follow(leaving.clone(), block, position);
                    stale[edge.to.index()] |= meet(&mut entries[edge.to.index()], arriving);
                }
            }
        }
    }

    /// What a landing pad finds wherever the block faults: no register, and the slots that never change.
    fn surviving_a_fault(&self, mut state: State, actions: &[Action]) -> State {
        let mut surviving = None;
        for &action in actions {
            self.run(&mut state, &[action]);
            // The moves before the first step, which does nothing, touch only the frame.
            if surviving.is_some() || matches!(action, Action::Step(_)) {
                meet(&mut surviving, state.clone());
            }
        }
        let mut surviving = surviving.unwrap_or_default();
        surviving.retain(|storage, _| matches!(storage, Storage::Slot(_)));
        surviving
    }

    /// A landing pad repeats what follows the call, so the call must destroy all that the unwinder does not restore.
    fn check_unwinding_call(&self, step: &Step) {
        let lost = self.program.registers.of_any_class() - self.program.target.conventions().restored_by_unwinder;
        assert!((lost - step.clobbers).is_empty(), "a call that unwinds keeps a register that the unwinder loses");
    }

    /// A callee keeps only the low bytes of a vector register.
    fn forget_unsaved_bytes(&self, state: &mut State) {
        let saved = self.program.target.conventions().saved_vector_bytes;
        for reg in self.program.registers.all(Class::Vector).iter() {
            let contents = self.moved(state, Place::Reg(reg), saved);
            state.insert(Storage::Reg(reg), contents);
        }
    }

    fn follow(&self, mut state: State, from: Block, position: usize) -> State {
        for edge in self.schedule.edges_from(from).iter().filter(|edge| edge.edge as usize == position) {
            self.run(&mut state, &self.schedule.actions[edge.actions.clone()]);
        }
        let edge = &self.program.func.blocks[from].edges[position];
        let parameters = &self.program.func.blocks[edge.to].parameters;
        for contents in state.values_mut().filter(|_| !parameters.is_empty()) {
            let bound = parameters.iter().zip(&edge.arguments).filter_map(|(&parameter, &argument)| {
                let &(_, bytes) = contents.iter().find(|held| held.0 == argument)?;
                Some((parameter, bytes))
            });
            let bound: Contents = bound.collect();
            contents.retain(|held| !parameters.contains(&held.0));
            contents.extend(bound);
        }
        state
    }

    fn storage(&self, place: Place) -> Storage {
        match place {
            Place::Reg(reg) => Storage::Reg(reg),
            Place::Cell(cell) => Storage::Slot(self.packing.slot(cell)),
            Place::Floating(value) => panic!("register allocation writes to the floating {value:?}"),
        }
    }

    fn read(&self, state: &State, place: Place) -> Contents {
        match place {
            Place::Floating(value) => vec![(value, u8::MAX)],
            _ => state.get(&self.storage(place)).cloned().unwrap_or_default(),
        }
    }

    fn run(&self, state: &mut State, actions: &[Action]) {
        for &action in actions {
            match action {
                Action::Step(step) => self.step(state, step),
                Action::Move(one) => {
                    self.check_move(one);
                    self.transfer(state, one);
                }
                Action::Swap(first, second, bytes) => {
                    let [one, other] = [first, second].map(|reg| self.moved(state, Place::Reg(reg), bytes));
                    state.extend([(Storage::Reg(first), other), (Storage::Reg(second), one)]);
                }
                Action::Spill(value, _) => panic!("register allocation left the store of {value:?} undecided"),
            }
        }
    }

    /// Some instruction must be able to do the move.
    fn check_move(&self, Move { to, from, bytes }: Move) {
        let conventions = self.program.target.conventions();
        let is_out_of_reach = |place| matches!(place, Place::Reg(reg) if !conventions.universal.contains(reg));
        let is_possible = match (to, from) {
            (_, Place::Floating(value)) if self.program.values[value].is_confined => !is_out_of_reach(to),
            (Place::Reg(_), Place::Reg(_)) => true,
            _ => bytes >= conventions.least_unconfined_bytes || !is_out_of_reach(to) && !is_out_of_reach(from),
        };
        assert!(is_possible, "register allocation moves {bytes} bytes from {from:?} to {to:?}");
    }

    fn transfer(&self, state: &mut State, Move { to, from, bytes }: Move) {
        let contents = self.moved(state, from, bytes);
        state.insert(self.storage(to), contents);
    }

    /// What so many bytes of a place hold.
    fn moved(&self, state: &State, from: Place, bytes: u8) -> Contents {
        let mut contents = self.read(state, from);
        // A floating value that is kept whole is as good as made anew, whoever reads it.
        let whole = |&(value, _): &(Reg, u8)| {
            self.program.values[value].floating().is_some() && bytes >= self.program.values[value].bytes
        };
        for held in contents.iter_mut().filter(|held| !whole(held)) {
            held.1 = held.1.min(bytes);
        }
        contents
    }

    fn place(&self, mention: &Mention) -> Place {
        mention.place.map_or_else(|| self.cells.backing(self.program, mention.value), Place::Reg)
    }

    fn expect(&self, state: &State, mention: &Mention, place: Place) {
        let contents = self.read(state, place);
        let wanted = self.program.values[mention.value].bytes;
        let found = contents.iter().any(|&(value, bytes)| value == mention.value && bytes >= wanted);
        assert!(
            found,
            "register allocation: {place:?} holds {contents:?} at {mention:?} in {}",
            self.program.block_of(mention)
        );
    }

    fn step(&self, state: &mut State, step: u32) {
        let data = &self.program.steps[step as usize];
        let mentions = self.program.mentions_at(step);
        let result_of = |position: u8| {
            mentions.iter().find(|other| other.operand == u16::from(position)).expect("a tie names a definition")
        };
        for mention in mentions {
            let place = self.place(mention);
            let allowed = match (mention.place, mention.fixed()) {
                (Some(reg), None) => self.program.allowed(mention.value).contains(reg),
                (place, fixed) => place == fixed,
            };
            let early = data.flags.contains(InstFlags::EARLY_CLOBBERS) && mention.fixed().is_none();
            let clobbered = early && mention.place.is_some_and(|reg| data.clobbers.contains(reg));
            assert!(allowed && !clobbered, "register allocation breaks the constraint of {mention:?}");
            if let Role::Tied(position) = mention.role {
                let tie = Move { to: self.place(result_of(position)), from: place, bytes: u8::MAX };
                self.check_move(Move { bytes: self.program.values[mention.value].bytes, ..tie });
                self.transfer(state, tie);
            }
        }
        for mention in mentions.iter().filter(|mention| !mention.role.is_def()) {
            let tie = if let Role::Tied(position) = mention.role { Some(result_of(position)) } else { None };
            let place = self.place(tie.unwrap_or(mention));
            self.expect(state, mention, place);
            let is_foreign = |other: &&Mention| tie.is_none_or(|tie| tie.operand != other.operand);
            let mut early = mentions.iter().filter(|other| other.role == Role::EarlyDef).filter(is_foreign);
            assert!(
                early.all(|other| self.place(other) != place),
                "register allocation overwrites {mention:?} too early"
            );
        }
        if hidden_results(&self.program.func.code, data.inst).is_some() {
            self.check_unwinding_call(data);
        }
        for reg in data.clobbers.iter() {
            state.remove(&Storage::Reg(reg));
        }
        if data.flags.intersects(InstFlags::CALL | InstFlags::NARROWS_VECTORS) {
            self.forget_unsaved_bytes(state);
        }
        let defined = || mentions.iter().filter(|mention| mention.role.is_def());
        for contents in state.values_mut() {
            contents.retain(|held| defined().all(|mention| mention.value != held.0));
        }
        for mention in defined() {
            let shared = defined().filter(|other| self.place(other) == self.place(mention)).count() > 1;
            assert!(!shared, "register allocation gives {mention:?} the place of another result");
            state.insert(self.storage(self.place(mention)), vec![(mention.value, u8::MAX)]);
        }
    }
}

/// Keeps in `known` only what `arriving` confirms, and tells whether that changed it.
fn meet(known: &mut Option<State>, arriving: State) -> bool {
    let Some(known) = known else {
        *known = Some(arriving);
        return true;
    };
    let mut changed = false;
    known.retain(|storage, contents| {
        let other = arriving.get(storage).map_or(&[][..], Vec::as_slice);
        contents.retain_mut(|held| {
            let confirmed = other.iter().find(|other| other.0 == held.0).map(|other| other.1.min(held.1));
            changed |= confirmed != Some(held.1);
            held.1 = confirmed.unwrap_or(0);
            confirmed.is_some()
        });
        !contents.is_empty()
    });
    changed
}
