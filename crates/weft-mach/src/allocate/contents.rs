//! For debuggers: which variables' values the registers and some stack slots hold, before each action.
//!
//! The schedule is run forward on names, and a join keeps what all its edges agree on. So a value is found for as long
//! as nothing overwrites it, live or not, and never on a way that has not computed it.
//!
//! Cost: a few rounds over the actions, and a fixed number of storages for each block.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::action::{Action, Move, Place, Schedule};
use super::assign::Record;
use super::cells::{Cells, Packing};
use super::liveness::{Extent, Liveness};
use super::program::{Mention, Origin, Program};
use crate::flow;
use crate::mir::{Block, Exit, InstFlags, Moment, Name, REGISTERS, Reg, RegSet, Role, STORAGES, Slot, Source, Trace};

/// Flow that takes more rounds than this to settle carries nothing over joins.
const MOST_ROUNDS: usize = 12;

type State = [Name; STORAGES];
const EMPTY: State = [Name::NONE; STORAGES];

pub struct Allocation<'a> {
    pub program: &'a Program<'a>,
    pub liveness: &'a Liveness,
    pub record: &'a Record,
    pub cells: &'a Cells,
    pub packing: &'a Packing,
    pub schedule: &'a Schedule,
}

/// Names the trace's sources, and gives it a moment for each action, then for the end of each block and of each edge.
pub fn follow_contents(allocation: &Allocation<'_>, trace: &mut Trace) {
    let Allocation { program, schedule, .. } = allocation;
    let mut follower = Follower {
        allocation,
        followed: program
            .mentions
            .iter()
            .filter_map(Mention::fixed)
            .fold(program.registers.of_any_class(), RegSet::with),
        names: vec![Name::NONE; program.values.len()],
        widths: vec![0],
        storages: FxHashMap::default(),
        state: EMPTY,
        changes: Vec::new(),
        moments: Vec::new(),
    };
    let on_entry = follower.name_sources(trace);
    if follower.widths.len() == 1 {
        return;
    }
    let entries = follower.settle(on_entry);
    let actions = schedule.actions.len();
    let blocks = program.func.blocks.len();
    follower.moments = vec![Moment::default(); actions + blocks + schedule.edges.len()];
    let mut edges = schedule.edges.iter().zip(actions + blocks..).peekable();
    for (block, entry) in program.func.blocks.keys().zip(entries) {
        follower.run_block(block, entry.unwrap_or(EMPTY));
        let at_end = follower.state;
        while let Some((edge, end)) = edges.next_if(|next| next.0.from == block) {
            follower.state = at_end;
            follower.run(edge.actions.clone(), end, false);
        }
    }
    trace.moments = follower.moments;
    trace.changes = follower.changes;
}

struct Follower<'a> {
    allocation: &'a Allocation<'a>,
    /// The registers that may hold a name.
    followed: RegSet,
    /// By value.
    names: Vec<Name>,
    /// By name: how many bytes a move must keep.
    widths: Vec<u8>,
    storages: FxHashMap<Slot, usize>,
    state: State,
    changes: Vec<(u8, Name)>,
    /// Empty until the last round, which alone is recorded.
    moments: Vec<Moment>,
}

impl Follower<'_> {
    /// Gives the state on entry.
    fn name_sources(&mut self, trace: &mut Trace) -> State {
        let Allocation { program, cells, packing, .. } = self.allocation;
        let mut on_entry = EMPTY;
        for source in trace.sources.iter_mut().flatten() {
            let (name, width, plus) = match *source {
                Source::Argument(reg, plus) => (&mut on_entry[reg.index()], u8::MAX, plus),
                Source::Virtual(value, plus) => {
                    if let Some(slot) =
                        packing.get(cells.of(value)).filter(|_| trace.followed.len() < STORAGES - REGISTERS)
                    {
                        self.storages.entry(slot).or_insert_with(|| {
                            trace.followed.push(slot);
                            REGISTERS + trace.followed.len() - 1
                        });
                    }
                    (&mut self.names[value.index()], program.values[value].bytes, plus)
                }
                _ => continue,
            };
            if *name == Name::NONE {
                *name = Name(self.widths.len() as u32);
                self.widths.push(width);
            }
            *source = Source::Named(*name, plus);
        }
        on_entry
    }

    /// The state at the start of each block.
    fn settle(&mut self, on_entry: State) -> Vec<Option<State>> {
        let Allocation { program, schedule, .. } = self.allocation;
        let blocks = &program.func.blocks;
        let mut entries = vec![None; blocks.len()];
        let mut is_stale = vec![false; blocks.len()];
        entries[flow::entry().index()] = Some(on_entry);
        is_stale[flow::entry().index()] = true;
        for round in 0..=MOST_ROUNDS {
            if !is_stale.contains(&true) {
                break;
            }
            for block in blocks.keys().filter(|&block| round == MOST_ROUNDS && program.arrivals.at(block).len() > 1) {
                entries[block.index()] = Some(EMPTY);
                is_stale[block.index()] = true;
            }
            for (block, data) in blocks {
                let Some(entry) = entries[block.index()].filter(|_| std::mem::take(&mut is_stale[block.index()]))
                else {
                    continue;
                };
                self.run_block(block, entry);
                let at_end = self.state;
                let mut moves = schedule.edges_from(block).iter().peekable();
                for (position, edge) in (0..).zip(&data.edges) {
                    self.state = at_end;
                    if let Some(moves) = moves.next_if(|next| next.edge == position) {
                        self.run(moves.actions.clone(), 0, false);
                    }
                    is_stale[edge.to.index()] |= meet(&mut entries[edge.to.index()], &self.state);
                }
            }
        }
        entries
    }

    fn storage(&self, place: Place) -> Option<usize> {
        match place {
            Place::Reg(reg) => Some(reg.index()),
            Place::Cell(cell) => self.storages.get(&self.allocation.packing.get(cell)?).copied(),
            Place::Floating(_) => None,
        }
    }

    #[inline]
    fn set(&mut self, storage: usize, name: Name) {
        if std::mem::replace(&mut self.state[storage], name) != name && !self.moments.is_empty() {
            self.changes.push((storage as u8, name));
        }
    }

    fn put(&mut self, place: Place, name: Name) {
        if let Some(storage) = self.storage(place) {
            self.set(storage, name);
        }
    }

    fn clear(&mut self, regs: RegSet) {
        for reg in (regs & self.followed).iter() {
            self.set(reg.index(), Name::NONE);
        }
    }

    fn run_block(&mut self, block: Block, entry: State) {
        let Allocation { program, liveness, record, cells, schedule, .. } = self.allocation;
        self.state = entry;
        let is_wanted =
            |value: Reg| self.names[value.index()] != Name::NONE && liveness.extents[value] != Extent::Unused;
        for &parameter in program.func.blocks[block].parameters.iter().filter(|&&it| is_wanted(it)) {
            debug_assert_eq!(program.values[parameter].origin, Origin::Parameter);
            let held = record.entry(block).iter().find(|held| held.value == parameter);
            let cell = held.is_none_or(|held| held.clean).then(|| Place::Cell(cells.of(parameter)));
            for place in [held.map(|held| Place::Reg(held.reg)), cell].into_iter().flatten() {
                if let Some(storage) = self.storage(place) {
                    self.state[storage] = self.names[parameter.index()];
                }
            }
        }
        let returns = program.func.blocks[block].exit == Exit::Return;
        self.run(schedule.blocks[block.index()].clone(), schedule.actions.len() + block.index(), returns);
    }

    fn run(&mut self, actions: Range<usize>, end: usize, returns: bool) {
        let Allocation { program, schedule, .. } = self.allocation;
        let start = self.changes.len() as u32;
        let is_recorded = !self.moments.is_empty();
        if is_recorded {
            self.changes.extend((0..).zip(self.state).filter(|it| it.1 != Name::NONE));
        }
        let is_code = |&index: &usize| !matches!(schedule.actions[index], Action::Step(step) if program.steps[step as usize].inst.opcode.is_pseudo());
        let last = actions.clone().rfind(is_code).filter(|_| returns);
        for index in actions {
            let moment = self.act(schedule.actions[index], Some(index) == last);
            if is_recorded {
                self.moments[index] = Moment { start, ..moment };
            }
        }
        if is_recorded {
            let now = self.changes.len() as u32;
            self.moments[end] = Moment { start, before: now, during: now, ..Moment::default() };
        }
    }

    fn act(&mut self, action: Action, has_epilogue: bool) -> Moment {
        let before = self.changes.len() as u32;
        let mut moment = Moment { before, during: before, ..Moment::default() };
        match action {
            Action::Step(step) => return self.step(step, has_epilogue),
            Action::Move(Move { to, from, bytes }) => {
                let name = self.storage(from).map(|storage| self.state[storage]);
                self.put(to, name.map_or(Name::NONE, |name| self.if_within(name, bytes)));
            }
            Action::Swap(first, second, bytes) => {
                let one = self.if_within(self.state[first.index()], bytes);
                let other = self.if_within(self.state[second.index()], bytes);
                self.clear(RegSet::of(&[first, second]));
                moment.during = self.changes.len() as u32;
                self.set(first.index(), other);
                self.set(second.index(), one);
            }
            Action::Spill(..) => unreachable!("a schedule has no spills left"),
        }
        moment
    }

    /// What arrives of a named value when so many bytes are moved.
    fn if_within(&self, name: Name, bytes: u8) -> Name {
        if self.widths[name.0 as usize] <= bytes { name } else { Name::NONE }
    }

    fn step(&mut self, step: u32, has_epilogue: bool) -> Moment {
        let Allocation { program, cells, .. } = self.allocation;
        let data = &program.steps[step as usize];
        let definitions = program.mentions_at(step).iter().filter(|mention| mention.role.is_def());
        let is_early = data.flags.contains(InstFlags::EARLY_CLOBBERS);
        let early = definitions.clone().filter(|mention| is_early || mention.role == Role::EarlyDef);
        for reg in early.filter_map(|mention| mention.place) {
            self.set(reg.index(), Name::NONE);
        }
        self.clear(if is_early { data.clobbers } else { RegSet::EMPTY });
        let before = self.changes.len() as u32;
        self.clear(data.clobbers);
        for reg in definitions.clone().filter_map(|mention| mention.place) {
            self.set(reg.index(), Name::NONE);
        }
        if has_epilogue {
            self.clear(program.target.conventions().callee_saved);
            for storage in REGISTERS..STORAGES {
                self.set(storage, Name::NONE);
            }
        }
        let during = self.changes.len() as u32;
        for mention in definitions {
            let place = mention.place.map_or_else(|| cells.backing(program, mention.value), Place::Reg);
            self.put(place, self.names[mention.value.index()]);
        }
        Moment { before, during, is_call: data.flags.contains(InstFlags::CALL), ..Moment::default() }
    }
}

/// Keeps in `known` only what `arriving` confirms, and tells whether that changed it.
fn meet(known: &mut Option<State>, arriving: &State) -> bool {
    let agreed = known.map_or(*arriving, |known| {
        std::array::from_fn(|storage| if known[storage] == arriving[storage] { known[storage] } else { Name::NONE })
    });
    known.replace(agreed) != Some(agreed)
}
