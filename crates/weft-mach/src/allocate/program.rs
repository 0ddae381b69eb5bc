//! A function flattened for allocation: numbered steps, and every mention of a value with its role.
//!
//! Each block has one step for each instruction and a last one, its exit, which uses the arguments of its edges.
//! A step has three points: where uses are read, where clobbers strike, and where definitions are written.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use weft_ir::{Dominators, Loop, Loops};

use super::aliases::Aliases;
use super::limits;
use crate::flow::{self, Arrivals, FlowGraph};
use crate::groups::Groups;
use crate::mir::{
    Block, Class, Conventions, Function, Inst, InstFlags, Opcode, Operand, PReg, Reg, RegSet, Role, Source, Target,
    VirtualData,
};

pub type Point = u32;
pub const POINTS_PER_STEP: u32 = 3;

pub const fn use_point(step: u32) -> Point {
    step * POINTS_PER_STEP
}

pub const fn clobber_point(step: u32) -> Point {
    use_point(step) + 1
}

pub const fn def_point(step: u32) -> Point {
    use_point(step) + 2
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// For an exit, an empty `BIND`.
    pub inst: Inst,
    pub block: Block,
    first_mention: u32,
    pub clobbers: RegSet,
    pub flags: InstFlags,
    /// It has clobbers or fixed registers.
    pub constrained: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Base,
    Index,
    Argument,
}

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub value: Reg,
    pub step: u32,
    pub role: Role,
    pub operand: u16,
    pub part: Part,
    /// The register that the instruction finally names; none if it reaches the value in memory.
    pub place: Option<PReg>,
}

impl Mention {
    #[inline]
    pub fn point(&self) -> Point {
        if matches!(self.role, Role::Def | Role::DefIn(_)) { def_point(self.step) } else { use_point(self.step) }
    }

    #[inline]
    pub fn fixed(&self) -> Option<PReg> {
        match self.role {
            Role::UseIn(reg) | Role::DefIn(reg) => Some(reg),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Nothing reachable defines it.
    Missing,
    Instruction,

    Parameter,
    Floating(Inst),
    /// A floating value's stand-in within one loop, whose header is the value's `block`.
    Hoisted(Inst),
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub class: Class,
    pub bytes: u8,
    /// It may be in the universal registers only.
    pub is_confined: bool,
    pub origin: Origin,
    pub block: Block,
    pub defined_at: Point,
}

impl Value {
    #[inline]
    pub fn floating(&self) -> Option<Inst> {
        match self.origin {
            Origin::Floating(inst) | Origin::Hoisted(inst) => Some(inst),
            _ => None,
        }
    }
}

/// The registers that this function may use.
pub struct Registers {
    pub order: [&'static [PReg]; Class::COUNT],
    pub of_class: [RegSet; Class::COUNT],
    pub universal: RegSet,
    pub callee_saved: RegSet,
}

impl Registers {
    fn new(conventions: &Conventions, frame_pointer: bool) -> Registers {
        let reserved =
            if frame_pointer { conventions.reserved.with(conventions.frame_pointer) } else { conventions.reserved };
        let of_class = conventions.order.map(|order| RegSet::of(order) - reserved);
        let callee_saved = conventions.callee_saved - reserved;
        Registers { order: conventions.order, of_class, universal: conventions.universal, callee_saved }
    }

    pub fn of_any_class(&self) -> RegSet {
        self.of_class.into_iter().fold(RegSet::EMPTY, |all, of_class| all | of_class)
    }

    /// Whether confinement keeps a value out of any register.
    pub fn can_confine(&self) -> bool {
        !(self.of_any_class() - self.universal).is_empty()
    }

    #[inline]
    pub fn all(&self, class: Class) -> RegSet {
        self.of_class[class as usize]
    }

    #[inline]
    pub fn cheapest(&self, class: Class, among: RegSet) -> Option<PReg> {
        let among = among & self.all(class);
        if among.is_empty() {
            return None;
        }
        self.order[class as usize].iter().copied().find(|&reg| among.contains(reg))
    }
}

fn vector_bytes(func: &Function, conventions: &Conventions) -> u8 {
    let saved = conventions.saved_vector_bytes;
    if conventions.vector_bytes > saved { func.widest_value().max(saved) } else { saved }
}

pub struct Program<'t> {
    pub target: &'t dyn Target,
    pub func: Function,
    pub registers: Registers,
    /// How many bytes of a vector register may matter.
    pub vector_bytes: u8,
    pub arrivals: Arrivals,
    /// None if the function has no cycle, or if compile time matters most.
    loops: Option<Loops>,
    /// With one more at the end, which only closes the last step's mentions.
    pub steps: Vec<Step>,
    pub mentions: Vec<Mention>,
    pub values: PrimaryMap<Reg, Value>,
    first_steps: Vec<u32>,
    mentions_by_value: Groups<u32>,
}

impl<'t> Program<'t> {
    pub fn new(mut func: Function, target: &'t dyn Target, optimize: bool) -> Program<'t> {
        flow::renumber(&mut func);
        let arrivals = Arrivals::new(&func);
        let aliases = Aliases::new(&mut func, &arrivals);
        for source in func.trace.iter_mut().flat_map(|trace| &mut trace.sources) {
            if let Some(Source::Virtual(name, _)) = source {
                *name = aliases.resolve(*name);
            }
        }
        let graph = FlowGraph(&func, &arrivals);
        let cyclic = optimize && func.blocks.keys().any(|block| arrivals.closes_cycle(block));
        let values = func.virtuals.iter().map(|data| {
            let origin = data.floating.map_or(Origin::Missing, Origin::Floating);
            let VirtualData { class, bytes, is_confined, .. } = *data;
            Value { class, bytes, is_confined, origin, block: flow::entry(), defined_at: 0 }
        });
        let mut program = Program {
            target,
            registers: Registers::new(target.conventions(), func.frame_pointer || func.may_realign),
            vector_bytes: vector_bytes(&func, target.conventions()),
            loops: cyclic.then(|| Loops::new(&graph, &Dominators::new(&graph))),
            steps: Vec::with_capacity(func.code.insts.len() + func.blocks.len() + 1),
            mentions: Vec::with_capacity(func.code.insts.len() * 5 / 2),
            values: values.collect(),
            first_steps: Vec::with_capacity(func.blocks.len() + 1),
            mentions_by_value: Groups::default(),
            arrivals,
            func,
        };
        program.flatten(&aliases);
        program.hoist_floating();
        if program.vector_bytes > target.conventions().saved_vector_bytes {
            program.protect_wide_vectors();
        }
        let mentions = program.mentions.iter().zip(0..).map(|(mention, index)| (mention.value.index(), index));
        program.mentions_by_value = Groups::new(program.values.len(), mentions);
        program
    }

    fn flatten(&mut self, aliases: &Aliases) {
        let nothing = self.func.code.make(Opcode::BIND, &[]);
        for block in self.func.blocks.keys() {
            let first = self.steps.len() as u32;
            self.first_steps.push(first);
            let data = &self.func.blocks[block];
            for &parameter in &data.parameters {
                let value = &mut self.values[parameter];
                value.origin = Origin::Parameter;
                value.block = block;
                value.defined_at = use_point(first);
            }

            for position in data.insts.clone() {
                let inst = self.func.code.insts[position as usize];
                if inst.opcode != Opcode::COPY {
                    self.add_step(block, inst, aliases);
                }
            }
            let step = self.steps.len() as u32;
            self.add_step(block, nothing, aliases);
            for &value in self.func.blocks[block].edges.iter().flat_map(|edge| &edge.arguments) {
                let role = Role::Use;
                let part = Part::Argument;
                self.mentions.push(Mention { value, step, role, operand: 0, part, place: None });
            }
        }
        self.first_steps.push(self.steps.len() as u32);
        self.add_step(flow::entry(), nothing, aliases);
    }

    fn add_step(&mut self, block: Block, inst: Inst, aliases: &Aliases) {
        let (roles, mut clobbers, flags) = if inst.opcode.is_pseudo() {
            (&[][..], RegSet::EMPTY, InstFlags::empty())
        } else {
            let info = self.target.info(inst.opcode);
            (info.roles, info.clobbers, info.flags)
        };
        let step = self.steps.len() as u32;
        let first_mention = self.mentions.len() as u32;
        let mut constrained = false;
        let mut mention = |name: Reg, role: Role, operand: u16, part: Part| {
            if name.is_virtual() {
                let mention = Mention { value: aliases.resolve(name), step, role, operand, part, place: None };
                constrained |= mention.fixed().is_some();
                if role.is_def() {
                    let value = &mut self.values[name];
                    assert!(value.origin == Origin::Missing, "machine code defines {name:?} twice");
                    value.origin = Origin::Instruction;
                    value.block = block;
                    value.defined_at = mention.point();
                }
                self.mentions.push(mention);
            }
        };
        for (position, operand) in (0..).zip(self.func.code.operands(inst)) {
            match *operand {
                Operand::Reg(name) => mention(name, roles[position as usize], position, Part::Whole),
                Operand::Extra(name, role) => mention(name, role, position, Part::Whole),
                Operand::Mem(mem) => {
                    mention(mem.base, Role::Use, position, Part::Base);
                    mention(mem.index, Role::Use, position, Part::Index);
                }
                Operand::Clobbers(more) => clobbers |= more,
                _ => {}
            }
        }
        constrained |= !clobbers.is_empty();
        self.steps.push(Step { inst, block, first_mention, clobbers, flags, constrained });
    }

    /// Takes an instruction that keeps only the low part of each vector register to destroy them all.
    fn protect_wide_vectors(&mut self) {
        let narrowing = InstFlags::CALL | InstFlags::NARROWS_VECTORS;
        for step in self.steps.iter_mut().filter(|step| step.flags.intersects(narrowing)) {
            step.clobbers |= self.registers.all(Class::Vector);
            step.constrained = true;
        }
    }

    /// Gives a floating value a stand-in in each loop that uses it often, which then competes for a register there.
    fn hoist_floating(&mut self) {
        let Some(loops) = &self.loops else { return };
        let mut uses = Vec::new();
        let mut demand: FxHashMap<(Reg, Loop), (f32, Option<Reg>)> = FxHashMap::default();
        for (index, mention) in self.mentions.iter().enumerate() {
            // Any other use needs an instruction whether or not the value is in a register already.
            if let Origin::Floating(inst) = self.values[mention.value].origin
                && (mention.role == Role::Use && mention.part != Part::Argument && inst.opcode != Opcode::BIND)
                && let block = self.steps[mention.step as usize].block
                && let Some(home) = loops.of(block)
            {
                demand.entry((mention.value, home)).or_default().0 += self.func.blocks[block].frequency;
                uses.push((index, home, inst));
            }
        }
        for (index, home, inst) in uses {
            let value = &mut self.mentions[index].value;
            let block = loops.header(home);
            let (frequency, stand_in) = demand.entry((*value, home)).or_default();
            if *frequency >= self.func.blocks[block].frequency * limits::HOISTED_USES_PER_TRIP {
                let data = Value { origin: Origin::Hoisted(inst), block, ..self.values[*value] };
                *value = *stand_in.get_or_insert_with(|| self.values.push(data));
            }
        }
    }

    /// The registers that a value may be given.
    #[inline]
    pub fn allowed(&self, value: Reg) -> RegSet {
        let data = &self.values[value];
        let of_class = self.registers.all(data.class);
        if data.is_confined { of_class & self.registers.universal } else { of_class }
    }

    pub fn loops(&self) -> Option<&Loops> {
        self.loops.as_ref()
    }

    pub fn step_count(&self) -> u32 {
        self.steps.len() as u32 - 1
    }

    #[inline]
    pub fn first_step(&self, block: Block) -> u32 {
        self.first_steps[block.index()]
    }

    #[inline]
    pub fn exit_step(&self, block: Block) -> u32 {
        self.first_steps[block.index() + 1] - 1
    }

    #[inline]
    pub fn points(&self, block: Block) -> Range<Point> {
        use_point(self.first_step(block))..use_point(self.exit_step(block) + 1)
    }

    #[inline]
    pub fn mention_range(&self, step: u32) -> Range<usize> {
        self.steps[step as usize].first_mention as usize..self.steps[step as usize + 1].first_mention as usize
    }

    #[inline]
    pub fn mentions_at(&self, step: u32) -> &[Mention] {
        &self.mentions[self.mention_range(step)]
    }

    /// Positions in `mentions`, rising. Commuting operands during assignment outdates them.
    #[inline]
    pub fn mentions_of(&self, value: Reg) -> &[u32] {
        &self.mentions_by_value[value.index()]
    }

    #[inline]
    pub fn block_of(&self, mention: &Mention) -> Block {
        self.steps[mention.step as usize].block
    }

    #[inline]
    pub fn frequency(&self, block: Block) -> f32 {
        self.func.blocks[block].frequency
    }

    /// Each parameter of `block`, with the argument that `arrival` passes to it.
    pub fn bindings(&self, block: Block, arrival: &flow::Arrival) -> impl Iterator<Item = (Reg, Reg)> {
        let arguments = &self.func.blocks[arrival.from].edges[arrival.edge as usize].arguments;
        self.func.blocks[block].parameters.iter().copied().zip(arguments.iter().copied())
    }

    /// Whether the step begins with a definition, a use tied to it and another register.
    #[inline]
    pub fn is_binary(&self, step: u32) -> bool {
        matches!(
            self.mentions_at(step),
            [
                Mention { role: Role::Def, operand: 0, .. },
                Mention { role: Role::Tied(0), operand: 1, .. },
                Mention { role: Role::Use, operand: 2, part: Part::Whole, .. },
                ..
            ]
        )
    }

    /// The value that the step defines at this position, which a tie names.
    #[inline]
    pub fn tied_result(&self, step: u32, position: u8) -> Reg {
        let result = self.mentions_at(step).iter().find(|mention| mention.operand == u16::from(position));
        result.expect("a tie names a definition").value
    }

    /// The opcode with which the mention's instruction reads the value from memory instead.
    pub fn folded_opcode(&self, mention: &Mention) -> Option<Opcode> {
        if mention.role != Role::Use || mention.part != Part::Whole {
            return None;
        }
        let value = &self.values[mention.value];
        let inst = self.steps[mention.step as usize].inst;
        let in_memory = value.floating().is_none_or(|definition| {
            self.target.flags(definition.opcode).contains(InstFlags::PLAIN_LOAD)
                && matches!(self.func.code.operands(definition), [_, Operand::Mem(_)])
        });
        let operands = self.func.code.operands(inst);
        if !in_memory || !matches!(operands[mention.operand as usize], Operand::Reg(_)) {
            return None;
        }
        self.target.fold_load(inst.opcode, operands, mention.operand as usize, value.bytes)
    }
}
