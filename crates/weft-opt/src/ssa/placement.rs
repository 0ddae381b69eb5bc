//! Where each variable needs parameters, and what each read and each argument finds.

use super::frontiers::Frontiers;
use super::variables::{Access, Variable, Variables};
use cranelift_entity::EntityRef;
use weft_ir::{Block, Dominators, Function, Value};

/// Steps that a variable may take before it draws on the shared budget.
const FREE_STEPS: usize = 64;
const FREE_STEPS_PER_ACCESS: usize = 8;
/// A variable's regions are spread into a table if they are this many, and one for this many blocks.
const FEW_REGIONS: usize = 64;
const BLOCKS_PER_REGION: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Undefined,
    Written(Value),
    /// An index into [`Placement::parameters`].
    Parameter(u32),
}

/// A decision that has not touched the function yet.
pub struct Placement<R> {
    variables: Variables<R>,
    refused: Vec<bool>,
    /// By access.
    sources: Vec<Source>,
    parameters: Vec<(Variable, Block)>,
    /// For each parameter in turn, one for each incoming edge.
    arguments: Vec<Source>,
}

impl<R> Placement<R> {
    /// `budget` bounds the steps, new arguments among them, that all variables together take beyond a
    /// few for each access. A variable that would overdraw it is refused.
    pub fn new(func: &Function, dominators: &Dominators, variables: Variables<R>, mut budget: usize) -> Self {
        let mut ends = vec![0u32; variables.types.len() + 1];
        variables.accesses.iter().for_each(|access| ends[access.variable.index() + 1] += 1);
        (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
        let mut by_variable = vec![0; variables.accesses.len()];
        for (index, access) in variables.accesses.iter().enumerate() {
            by_variable[ends[access.variable.index()] as usize] = index as u32;
            ends[access.variable.index()] += 1;
        }

        let mut placer = Placer::new(func, dominators, &variables.accesses);
        let mut refused = vec![false; variables.types.len()];
        let mut start = 0;
        for (variable, &end) in variables.types.keys().zip(&ends) {
            let own = &by_variable[start..end as usize];
            let free = FREE_STEPS + FREE_STEPS_PER_ACCESS * own.len();
            placer.steps_left = budget.saturating_add(free);
            refused[variable.index()] = placer.place(variable, own, free).is_none();
            budget = budget.min(placer.steps_left);
            start = end as usize;
        }
        let Placer { sources, parameters, arguments, .. } = placer;
        Placement { variables, refused, sources, parameters, arguments }
    }

    /// A refused variable gets no parameters, and its reads are not reported.
    pub fn is_refused(&self, variable: Variable) -> bool {
        self.refused[variable.index()]
    }

    pub fn new_arguments(&self) -> usize {
        self.arguments.len()
    }

    /// Adds the parameters and their arguments, then reports each read's value in the order of listing.
    /// The edges must be as they were. If `found` replaces values, list dominators first: that keeps
    /// forwarding chains short.
    pub fn apply(self, func: &mut Function, mut found: impl FnMut(&mut Function, R, Value)) {
        let Variables { types, accesses, readers } = self.variables;
        let made: Vec<Value> =
            self.parameters.iter().map(|&(variable, block)| func.add_parameter(block, types[variable])).collect();
        let value_of = |func: &mut Function, source, variable| match source {
            Source::Undefined => func.undef(types[variable]),
            Source::Written(value) => func.resolve(value),
            Source::Parameter(index) => made[index as usize],
        };
        let mut arguments = self.arguments.iter();
        for &(variable, block) in &self.parameters {
            for (index, &source) in arguments.by_ref().take(func.incoming(block).len()).enumerate() {
                let argument = value_of(func, source, variable);
                func.push_argument(func.incoming(block)[index], argument);
            }
        }
        let reads = accesses.iter().zip(self.sources).filter(|(access, _)| access.written.is_none());
        for ((access, source), reader) in reads.zip(readers) {
            if !self.refused[access.variable.index()] {
                let value = value_of(func, source, access.variable);
                found(func, reader, value);
            }
        }
    }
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

struct Placer<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    accesses: &'a [Access],
    frontiers: Option<Frontiers>,
    marks: Vec<Marks>,
    variable_stamp: u32,
    join_stamp: u32,
    steps_left: usize,
    /// The blocks that write the variable, then those where different writes meet.
    sites: Vec<Block>,
    /// The reads that no write precedes in their block.
    exposed: Vec<u32>,
    /// From each preorder index on, the innermost site that dominates.
    regions: Vec<(u32, Option<Block>)>,
    /// The same for each single index, if the regions are so many that searching them would cost more.
    site_by_index: Vec<Option<Block>>,
    pending: Vec<Block>,
    sources: Vec<Source>,
    parameters: Vec<(Variable, Block)>,
    arguments: Vec<Source>,
}

impl<'a> Placer<'a> {
    fn new(func: &'a Function, dominators: &'a Dominators, accesses: &'a [Access]) -> Self {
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
            exposed: Vec::new(),
            regions: Vec::new(),
            site_by_index: Vec::new(),
            pending: Vec::new(),
            sources: vec![Source::Undefined; accesses.len()],
            parameters: Vec::new(),
            arguments: Vec::new(),
        }
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    fn place(&mut self, variable: Variable, own: &[u32], free_steps: usize) -> Option<()> {
        self.resolve_within_blocks(own);
        if self.exposed.is_empty() || self.sites.is_empty() {
            return Some(());
        }
        // Most variables are dead above their accesses, so the search can stay below. If a read then
        // finds no write, an enclosing loop may bring one, and the whole function has to be searched.
        let dominators = self.dominators;
        let read_blocks = self.exposed.iter().map(|&index| self.accesses[index as usize].block);
        let blocks = read_blocks.chain(self.sites.iter().copied());
        let first = blocks.clone().min_by_key(|&block| dominators.preorder_index(block))?;
        let mut top = dominators.common(first, blocks.max_by_key(|&block| dominators.preorder_index(block))?);
        let (writers, parameters, arguments) = (self.sites.len(), self.parameters.len(), self.arguments.len());
        loop {
            let outcome = self.find_joins(top, writers, free_steps).and_then(|()| self.resolve_exposed(variable));
            if outcome.is_some_and(|all_defined| all_defined || top == self.func.entry()) {
                return Some(());
            }
            self.parameters.truncate(parameters);
            self.arguments.truncate(arguments);
            outcome?;
            self.sites.retain(|block| self.marks[block.index()].writes == self.variable_stamp);
            top = self.func.entry();
        }
    }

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
            let earlier = marks.last_written.filter(|_| marks.writes == self.variable_stamp);
            match (written, earlier) {
                (None, Some(value)) => self.sources[index as usize] = Source::Written(value),
                (None, None) => self.exposed.push(index),
                (Some(_), _) => {
                    self.sites.extend(earlier.is_none().then_some(block));
                    (marks.writes, marks.last_written) = (self.variable_stamp, written);
                }
            }
        }
    }

    /// Adds to the sites the iterated frontier of the first `writers`, strictly below `top`.
    fn find_joins(&mut self, top: Block, writers: usize, free_steps: usize) -> Option<()> {
        if let Some(steps) = self.iterate_frontier(top, false, free_steps / 2) {
            return self.spend(steps);
        }
        // In tangled flow the frontier reaches everywhere, even for a variable that hardly lives.
        self.sites.truncate(writers);
        let only_live = self.mark_live(free_steps);
        let steps = self.iterate_frontier(top, only_live, self.steps_left);
        self.spend(steps.unwrap_or(self.steps_left))?;
        steps.map(drop)
    }

    /// Returns the steps taken, unless they would exceed the limit.
    fn iterate_frontier(&mut self, top: Block, only_live: bool, limit: usize) -> Option<usize> {
        self.join_stamp += 1;
        if self.sites == [top] {
            return Some(0);
        }
        let dominators = self.dominators;
        let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::new(self.func, dominators));
        let (mut next, mut steps) = (0, 0);
        self.pending.clear();
        while next < self.sites.len() && steps <= limit {
            if self.sites[next] != top {
                frontiers.take(dominators, self.sites[next], limit - steps, &mut self.pending);
            }
            next += 1;
            steps += self.pending.len();
            for join in self.pending.drain(..) {
                let marks = &mut self.marks[join.index()];
                let wanted = !only_live || marks.live == self.variable_stamp;
                if wanted && marks.joins != self.join_stamp && dominators.depth(join) > dominators.depth(top) {
                    (marks.joins, marks.parameter) = (self.join_stamp, None);
                    self.sites.extend((marks.writes != self.variable_stamp).then_some(join));
                }
            }
        }
        frontiers.restore();
        (steps <= limit).then_some(steps)
    }

    /// Marks the blocks that the variable is live into; false if that takes too many steps.
    fn mark_live(&mut self, mut steps: usize) -> bool {
        self.variable_stamp += 1;
        self.sites.iter().for_each(|block| self.marks[block.index()].writes = self.variable_stamp);
        self.pending.clear();
        self.pending.extend(self.exposed.iter().map(|&index| self.accesses[index as usize].block));
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.marks[block.index()].live, self.variable_stamp) != self.variable_stamp {
                let Some(left) = steps.checked_sub(self.func.incoming(block).len()) else { return false };
                steps = left;
                let sources = self.func.incoming(block).iter().map(|&edge| self.func.source(edge));
                self.pending.extend(sources.filter(|source| self.marks[source.index()].writes != self.variable_stamp));
            }
        }
        true
    }

    fn index_regions(&mut self) {
        let dominators = self.dominators;
        if self.sites.len() < FEW_REGIONS {
            self.sites.sort_unstable_by_key(|&block| dominators.preorder_index(block));
        } else {
            self.sites.sort_by_cached_key(|&block| dominators.preorder_index(block));
        }
        self.regions.clear();
        self.regions.push((0, None));
        self.pending.clear();
        for site in self.sites.iter().copied().map(Some).chain([None]) {
            while let Some(left) = self.pending.pop_if(|open| !site.is_some_and(|it| dominators.dominates(*open, it))) {
                let end = dominators.preorder_index(left) + dominators.subtree(left).len() as u32;
                self.regions.push((end, self.pending.last().copied()));
            }
            self.regions.extend(site.map(|block| (dominators.preorder_index(block), site)));
            self.pending.extend(site);
        }
        self.site_by_index.clear();
        let count = dominators.preorder().len();
        if self.regions.len() >= FEW_REGIONS.max(count / BLOCKS_PER_REGION) {
            let ends = self.regions[1..].iter().map(|region| region.0 as usize).chain([count]);
            self.regions.iter().zip(ends).for_each(|(region, end)| self.site_by_index.resize(end, region.1));
        }
    }

    /// Gives each exposed read its source, making parameters as they are reached. Returns whether every
    /// way back ended at a write.
    fn resolve_exposed(&mut self, variable: Variable) -> Option<bool> {
        self.index_regions();
        let (func, mut all_defined, mut next) = (self.func, true, self.parameters.len());
        for index in 0..self.exposed.len() {
            let access = self.exposed[index] as usize;
            let block = self.accesses[access].block;
            self.sources[access] = match self.dominators.parent(block) {
                _ if self.marks[block.index()].joins == self.join_stamp => self.parameter_of(block, variable),
                Some(parent) => self.at_end_of(parent, variable),
                None => Source::Undefined,
            };
            all_defined &= self.sources[access] != Source::Undefined;
        }
        while let Some(&(_, block)) = self.parameters.get(next) {
            next += 1;
            self.spend(func.incoming(block).len())?;
            for &edge in func.incoming(block) {
                let argument = self.at_end_of(func.source(edge), variable);
                all_defined &= argument != Source::Undefined || !self.dominators.is_reachable(func.source(edge));
                self.arguments.push(argument);
            }
        }
        Some(all_defined)
    }

    fn at_end_of(&mut self, block: Block, variable: Variable) -> Source {
        let index = self.dominators.preorder_index(block);
        let search = || self.regions[self.regions.partition_point(|region| region.0 <= index) - 1].1;
        let Some(site) = self.site_by_index.get(index as usize).copied().unwrap_or_else(search) else {
            return Source::Undefined;
        };
        let marks = &self.marks[site.index()];
        match marks.last_written {
            Some(value) if marks.writes == self.variable_stamp => Source::Written(value),
            _ => self.parameter_of(site, variable),
        }
    }

    fn parameter_of(&mut self, join: Block, variable: Variable) -> Source {
        Source::Parameter(*self.marks[join.index()].parameter.get_or_insert_with(|| {
            self.parameters.push((variable, join));
            self.parameters.len() as u32 - 1
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use weft_base::Loc;
    use weft_ir::{Builder, Signature, Symbol, Type};

    fn function_of(successors: &[Vec<usize>]) -> Function {
        let mut func = Function::new(Default::default(), Symbol::new(0), Signature::default());
        (1..successors.len()).for_each(|_| _ = func.add_block());
        let selector = func.add_parameter(func.entry(), Type::I32);
        for (index, targets) in successors.iter().enumerate() {
            let targets: Vec<Block> = targets.iter().map(|&target| Block::new(target)).collect();
            Builder::at_end(&mut func, Block::new(index), Loc::NONE).switch(selector, Vec::new(), &targets);
        }
        func
    }

    #[test]
    fn reads_find_the_last_write_on_random_walks() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..600 {
            let count = random.usize(2..if round % 4 == 0 { 300 } else { 14 });
            let mut successors: Vec<Vec<usize>> = (1..=count).map(|next| vec![next.min(count - 1)]).collect();
            (0..count).for_each(|_| successors[random.usize(..count)].push(random.usize(1..count)));
            let mut func = function_of(&successors);
            let mut variables = Variables::default();
            let all: Vec<Variable> = (0..5).map(|_| variables.add(Type::I32)).collect();
            let mut programs = vec![Vec::new(); count];
            for step in 0..40 {
                let (variable, block) = (all[random.usize(..5)], Block::new(random.usize(..count)));
                let written = (random.u32(..3) != 0).then(|| func.int(Type::I32, step as i64));
                match written {
                    Some(value) => variables.write(variable, block, value),
                    None => variables.read(variable, block, step),
                }
                programs[block.index()].push((step, variable, written));
            }
            let undefined = func.undef(Type::I32);
            let mut found = [undefined; 40];
            let placement = Placement::new(&func, &Dominators::new(&func), variables, usize::MAX);
            placement.apply(&mut func, |_, step, value| found[step] = value);

            let mut held: Vec<Value> = (0..func.value_count()).map(Value::new).collect();
            let (mut memory, mut block) = ([undefined; 5], func.entry());
            for _ in 0..400 {
                for &(step, variable, written) in &programs[block.index()] {
                    match written {
                        Some(value) => memory[variable.index()] = value,
                        None => assert_eq!(held[found[step].index()], memory[variable.index()], "round {round}"),
                    }
                }
                let edge = *random.choice(func.outgoing(block)).expect("every block has a successor");
                let passed: Vec<Value> = func.arguments(edge).map(|argument| held[argument.index()]).collect();
                block = func.target(edge);
                func.parameters(block).iter().zip(passed).for_each(|(name, value)| held[name.index()] = value);
            }
        }
    }

    #[test]
    fn the_budget_refuses_wide_joins_but_not_cheap_variables() {
        let join = 500;
        let func = function_of(&(1..=join + 1).map(|next| vec![next.min(join), join]).collect::<Vec<_>>());
        let value = func.parameters(func.entry())[0];
        let mut variables = Variables::default();
        let mut add = |written: usize, read: usize| {
            let variable = variables.add(Type::I32);
            variables.write(variable, Block::new(written), value);
            variables.read(variable, Block::new(read), ());
            variable
        };
        let wide: Vec<Variable> = (1..100).map(|block| add(block, join)).collect();
        let cheap = add(3, 400);
        let placement = Placement::new(&func, &Dominators::new(&func), variables, 5000);
        assert!(!placement.is_refused(wide[0]) && placement.is_refused(wide[98]) && !placement.is_refused(cheap));
        assert!(placement.new_arguments() < 6000);
    }
}
