//! Where one variable needs parameters, and what each read and each argument finds.

use super::frontiers::Frontiers;
use super::sites::SiteIndex;
use super::variables::{Access, Variable};
use cranelift_entity::EntityRef;
use weft_ir::{Block, Dominators, Function, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Undefined,
    Written(Value),
    /// An index into [`Placer::parameters`].
    Parameter(u32),
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub variable: Variable,
    pub block: Block,
}

pub struct OutOfSteps;

/// Which blocks of a frontier may get a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Joins {
    All,
    /// Those that the variable is live into, as in pruned SSA.
    Live,
}

/// What a block is to the variable in hand. Each mark counts only while it equals the current stamp.
#[derive(Clone, Copy, Default)]
struct Marks {
    writes: u32,
    last_written: Option<Value>,
    live: u32,
    joins: u32,
    parameter: Option<u32>,
}

pub struct Placer<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    accesses: &'a [Access],
    frontiers: Option<Frontiers>,
    marks: Vec<Marks>,
    variable_stamp: u32,
    join_stamp: u32,
    pub steps_left: usize,
    /// The blocks that write the variable, then those where different writes meet.
    sites: Vec<Block>,
    site_index: SiteIndex,
    /// The reads that no write precedes in their block.
    exposed: Vec<u32>,
    pending: Vec<Block>,
    /// By access.
    pub sources: Vec<Source>,
    pub parameters: Vec<Parameter>,
    /// For each parameter in turn, one for each incoming edge.
    pub arguments: Vec<Source>,
}

impl<'a> Placer<'a> {
    pub fn new(func: &'a Function, dominators: &'a Dominators, accesses: &'a [Access]) -> Self {
        Placer {
            func,
            dominators,
            accesses,
            frontiers: None,
            marks: vec![Marks::default(); func.block_count()],
            variable_stamp: 0,
            join_stamp: 0,
            steps_left: 0,
            sites: Vec::new(),
            site_index: SiteIndex::default(),
            exposed: Vec::new(),
            pending: Vec::new(),
            sources: vec![Source::Undefined; accesses.len()],
            parameters: Vec::new(),
            arguments: Vec::new(),
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }

    /// `own` has the indices of the variable's accesses.
    pub fn place(&mut self, variable: Variable, own: &[u32], free_steps: usize) -> Result<(), OutOfSteps> {
        self.resolve_within_blocks(own);
        if self.exposed.is_empty() || self.sites.is_empty() {
            return Ok(());
        }

        // Most variables are dead above their accesses, so the search can stay below. If a read then
        // finds no write, an enclosing loop may bring one, and the whole function has to be searched.
        let mut top = self.common_dominator();
        let parameter_count = self.parameters.len();
        let argument_count = self.arguments.len();
        loop {
            let all_defined = self.find_joins(top, free_steps).and_then(|()| self.resolve_exposed(variable));
            if matches!(all_defined, Ok(true)) || all_defined.is_ok() && top == self.func.entry() {
                return Ok(());
            }

            self.parameters.truncate(parameter_count);
            self.arguments.truncate(argument_count);
            all_defined?;
            self.sites.retain(|block| self.marks[block.index()].writes == self.variable_stamp);
            top = self.func.entry();
        }
    }

    /// Of the writes and the exposed reads. That of the first and the last in preorder dominates those between.
    fn common_dominator(&self) -> Block {
        let dominators = self.dominators;
        let read_blocks = self.exposed.iter().map(|&index| self.accesses[index as usize].block);
        let mut first = u32::MAX;
        let mut last = 0;
        for block in read_blocks.chain(self.sites.iter().copied()) {
            first = first.min(dominators.preorder_index(block));
            last = last.max(dominators.preorder_index(block));
        }
        dominators.common(dominators.preorder()[first as usize], dominators.preorder()[last as usize])
    }

    /// Gives each read the write before it in its block, and lists the other reads and the blocks that write.
    fn resolve_within_blocks(&mut self, own: &[u32]) {
        self.variable_stamp += 1;
        self.sites.clear();
        self.exposed.clear();
        for &index in own {
            let Access { block, written, .. } = self.accesses[index as usize];
            if !self.dominators.is_reachable(block) {
                continue;
            }
            let marks = &mut self.marks[block.index()];
            let earlier = if marks.writes == self.variable_stamp { marks.last_written } else { None };
            match (written, earlier) {
                (None, Some(value)) => self.sources[index as usize] = Source::Written(value),
                (None, None) => self.exposed.push(index),
                (Some(_), Some(_)) => marks.last_written = written,
                (Some(_), None) => {
                    self.sites.push(block);
                    marks.writes = self.variable_stamp;
                    marks.last_written = written;
                }
            }
        }
    }

    /// Adds to the sites their iterated dominance frontier, strictly below `top`.
    fn find_joins(&mut self, top: Block, free_steps: usize) -> Result<(), OutOfSteps> {
        let writers = self.sites.len();
        if let Ok(steps) = self.iterate_frontier(top, Joins::All, free_steps / 2) {
            return self.spend(steps);
        }

        // In tangled flow the frontier reaches everywhere, even for a variable that hardly lives.
        self.sites.truncate(writers);
        let joins = if self.mark_live(free_steps).is_ok() { Joins::Live } else { Joins::All };
        match self.iterate_frontier(top, joins, self.steps_left) {
            Ok(steps) => self.spend(steps),
            Err(OutOfSteps) => {
                self.steps_left = 0;
                Err(OutOfSteps)
            }
        }
    }

    /// Returns the steps taken, unless they would exceed the limit.
    fn iterate_frontier(&mut self, top: Block, joins: Joins, limit: usize) -> Result<usize, OutOfSteps> {
        self.join_stamp += 1;
        if self.sites == [top] {
            return Ok(0);
        }
        let dominators = self.dominators;
        let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::new(self.func, dominators));

        let mut next = 0;
        let mut steps = 0;
        self.pending.clear();
        while next < self.sites.len() && steps <= limit {
            if self.sites[next] != top {
                frontiers.take(dominators, self.sites[next], limit - steps, &mut self.pending);
            }
            next += 1;
            steps += self.pending.len();

            for join in self.pending.drain(..) {
                let marks = &mut self.marks[join.index()];
                let is_wanted = joins == Joins::All || marks.live == self.variable_stamp;
                if !is_wanted || marks.joins == self.join_stamp || dominators.depth(join) <= dominators.depth(top) {
                    continue;
                }
                marks.joins = self.join_stamp;
                marks.parameter = None;
                if marks.writes != self.variable_stamp {
                    self.sites.push(join);
                }
            }
        }

        frontiers.restore();
        if steps <= limit { Ok(steps) } else { Err(OutOfSteps) }
    }

    /// Marks the blocks that the variable is live into.
    fn mark_live(&mut self, mut steps: usize) -> Result<(), OutOfSteps> {
        self.variable_stamp += 1;
        for block in &self.sites {
            self.marks[block.index()].writes = self.variable_stamp;
        }

        self.pending.clear();
        self.pending.extend(self.exposed.iter().map(|&index| self.accesses[index as usize].block));
        while let Some(block) = self.pending.pop() {
            if self.marks[block.index()].live == self.variable_stamp {
                continue;
            }
            self.marks[block.index()].live = self.variable_stamp;
            steps = steps.checked_sub(self.func.incoming(block).len()).ok_or(OutOfSteps)?;
            let sources = self.func.incoming(block).iter().map(|&edge| self.func.source(edge));
            self.pending.extend(sources.filter(|source| self.marks[source.index()].writes != self.variable_stamp));
        }
        Ok(())
    }

    /// Gives each exposed read its source, making parameters as they are reached. Returns whether every
    /// way back ended at a write.
    fn resolve_exposed(&mut self, variable: Variable) -> Result<bool, OutOfSteps> {
        self.site_index.rebuild(self.dominators, &mut self.sites);
        let func = self.func;
        let mut all_defined = true;
        let mut next_parameter = self.parameters.len();

        for index in 0..self.exposed.len() {
            let access = self.exposed[index] as usize;
            self.sources[access] = self.at_start_of(self.accesses[access].block, variable);
            all_defined &= self.sources[access] != Source::Undefined;
        }

        while let Some(&Parameter { block, .. }) = self.parameters.get(next_parameter) {
            next_parameter += 1;
            self.spend(func.incoming(block).len())?;
            for &edge in func.incoming(block) {
                let argument = self.at_end_of(func.source(edge), variable);
                all_defined &= argument != Source::Undefined || !self.dominators.is_reachable(func.source(edge));
                self.arguments.push(argument);
            }
        }
        Ok(all_defined)
    }

    fn at_start_of(&mut self, block: Block, variable: Variable) -> Source {
        if self.marks[block.index()].joins == self.join_stamp {
            return self.parameter_of(block, variable);
        }
        match self.dominators.parent(block) {
            Some(parent) => self.at_end_of(parent, variable),
            None => Source::Undefined,
        }
    }

    fn at_end_of(&mut self, block: Block, variable: Variable) -> Source {
        let Some(site) = self.site_index.above(self.dominators, block) else { return Source::Undefined };
        let marks = &self.marks[site.index()];
        match marks.last_written {
            Some(value) if marks.writes == self.variable_stamp => Source::Written(value),
            _ => self.parameter_of(site, variable),
        }
    }

    fn parameter_of(&mut self, join: Block, variable: Variable) -> Source {
        let index = *self.marks[join.index()].parameter.get_or_insert(self.parameters.len() as u32);
        if index as usize == self.parameters.len() {
            self.parameters.push(Parameter { variable, block: join });
        }
        Source::Parameter(index)
    }
}
