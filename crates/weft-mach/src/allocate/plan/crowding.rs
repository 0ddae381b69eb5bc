//! How many webs may sit idle in registers through each loop.
//!
//! A web that is hot elsewhere is planned early, and would otherwise keep its register through a loop that never
//! mentions it, at the expense of values that the loop does use. Each loop therefore has a quota of such webs.

use cranelift_entity::EntityRef;
use weft_ir::{Loop, Loops};

use crate::allocate::limits;
use crate::allocate::liveness::Liveness;
use crate::allocate::program::{Program, clobber_point};
use crate::mir::{Block, Class, InstFlags, Reg, RegSet};

#[derive(Clone, Copy)]
struct LoopState {
    /// The last web that the loop was found to mention.
    mentions: Reg,
    /// For each class: by how many the live values outnumber the registers, and how many idle webs there are.
    excess: [i32; Class::COUNT],
    idle: [i32; Class::COUNT],
}

pub struct Crowding<'a> {
    loops: &'a Loops,
    states: Vec<LoopState>,
}

impl<'a> Crowding<'a> {
    /// None if no loop is short of registers.
    pub fn new(program: &'a Program<'_>, liveness: &Liveness) -> Option<Crowding<'a>> {
        let loops = program.loops()?;
        let mut changes = vec![[0i32; Class::COUNT]; clobber_point(program.step_count()) as usize];
        for (value, data) in &program.values {
            for segment in liveness.segments(value) {
                changes[segment.from as usize][data.class as usize] += 1;
                changes[segment.to as usize][data.class as usize] -= 1;
            }
        }
        let count = |clobbers: RegSet| program.registers.of_class.map(|regs| (regs - clobbers).len() as i32);
        let all = count(RegSet::EMPTY);
        let mut states =
            vec![LoopState { mentions: Reg::NONE, excess: [0; Class::COUNT], idle: [0; Class::COUNT] }; loops.count()];
        let mut live = [0; Class::COUNT];
        for (step, points) in program.steps.iter().zip(changes.chunks_exact(3)) {
            let warm = loops.of(step.block).filter(|&home| {
                program.frequency(step.block) >= program.frequency(loops.header(home)) * limits::WARM_SHARE
            });
            for (position, change) in points.iter().enumerate() {
                live = std::array::from_fn(|class| live[class] + change[class]);
                let Some(home) = warm else { continue };
                let at_call = position == 1 && step.flags.contains(InstFlags::CALL);
                let usable = if at_call { count(step.clobbers) } else { all };
                for (class, excess) in states[home.index()].excess.iter_mut().enumerate() {
                    *excess = (*excess).max(live[class] - usable[class]);
                }
            }
        }
        states.iter().any(|state| state.excess != [0; Class::COUNT]).then_some(Crowding { loops, states })
    }

    /// Must precede the other questions about a web.
    pub fn focus(&mut self, web: Reg, mentioned_in: impl Iterator<Item = Block>) {
        for block in mentioned_in {
            let mut around = self.loops.of(block);
            for _ in 0..limits::CYCLE_DEPTH {
                let Some(home) = around.filter(|home| self.states[home.index()].mentions != web) else { break };
                self.states[home.index()].mentions = web;
                around = self.loops.parent(home);
            }
        }
    }

    fn idle_loop(&self, web: Reg, block: Block) -> Option<Loop> {
        self.loops.of(block).filter(|home| self.states[home.index()].mentions != web)
    }

    /// If the block heads a loop where the web is idle, adds `change` to its quota.
    pub fn count(&mut self, web: Reg, class: Class, block: Block, change: i32) {
        if let Some(home) = self.idle_loop(web, block)
            && self.loops.header(home) == block
        {
            self.states[home.index()].idle[class as usize] += change;
        }
    }

    #[inline]
    pub fn bars(&self, web: Reg, class: Class, block: Block) -> bool {
        self.idle_loop(web, block).is_some_and(|home| {
            let state = &self.states[home.index()];
            state.excess[class as usize] > 0 && state.idle[class as usize] <= state.excess[class as usize]
        })
    }
}
