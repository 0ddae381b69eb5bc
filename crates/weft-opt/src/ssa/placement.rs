//! Deciding on the parameters of all variables, and then adding them.

use super::placer::{Parameter, Placer, Source};
use super::variables::{Variable, Variables};
use crate::limits::scalar::{SSA_FREE_STEPS_PER_ACCESS, SSA_FREE_STEPS_PER_VARIABLE};
use cranelift_entity::EntityRef;
use weft_ir::{Dominators, Function, Value};

/// A decision that has not touched the function yet.
pub struct Placement<R> {
    variables: Variables<R>,
    refused: Vec<bool>,
    /// By access.
    sources: Vec<Source>,
    parameters: Vec<Parameter>,
    /// For each parameter in turn, one for each incoming edge.
    arguments: Vec<Source>,
}

/// The indices of the accesses, sorted by variable with a counting sort; and where each variable's end.
fn sort_by_variable<R>(variables: &Variables<R>) -> (Vec<u32>, Vec<u32>) {
    let mut next = vec![0_u32; variables.types.len() + 1];
    for access in &variables.accesses {
        next[access.variable.index() + 1] += 1;
    }
    for index in 1..next.len() {
        next[index] += next[index - 1];
    }

    let mut sorted = vec![0; variables.accesses.len()];
    for (index, access) in variables.accesses.iter().enumerate() {
        let place = &mut next[access.variable.index()];
        sorted[*place as usize] = index as u32;
        *place += 1;
    }
    (sorted, next)
}

impl<R> Placement<R> {
    /// `budget` bounds the steps, new arguments among them, that all variables together take beyond a
    /// few for each access. A variable that would overdraw it is refused.
    pub fn new(func: &Function, dominators: &Dominators, variables: Variables<R>, mut budget: usize) -> Self {
        let (by_variable, ends) = sort_by_variable(&variables);
        let mut placer = Placer::new(func, dominators, &variables.accesses);
        let mut refused = Vec::with_capacity(variables.types.len());

        let mut start = 0;
        for (variable, &end) in variables.types.keys().zip(&ends) {
            let own = &by_variable[start..end as usize];
            start = end as usize;
            let free_steps = SSA_FREE_STEPS_PER_VARIABLE + SSA_FREE_STEPS_PER_ACCESS * own.len();
            placer.steps_left = budget.saturating_add(free_steps);
            refused.push(placer.place(variable, own, free_steps).is_err());
            budget = budget.min(placer.steps_left);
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
        let mut made = Vec::with_capacity(self.parameters.len());
        for parameter in &self.parameters {
            made.push(func.add_parameter(parameter.block, types[parameter.variable]));
        }
        let value_of = |func: &mut Function, source, variable| match source {
            Source::Undefined => func.undef(types[variable]),
            Source::Written(value) => func.resolve(value),
            Source::Parameter(index) => made[index as usize],
        };

        let mut arguments = self.arguments.into_iter();
        for &Parameter { variable, block } in &self.parameters {
            for index in 0..func.incoming(block).len() {
                let argument = value_of(func, arguments.next().expect("an argument for each edge"), variable);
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

#[cfg(test)]
mod tests {
    use super::*;
    use weft_base::Loc;
    use weft_ir::{Block, Builder, Signature, Symbol, Type};

    fn function_of(successors: &[Vec<usize>]) -> Function {
        let mut func = Function::new(Default::default(), Symbol::new(0), Signature::default());
        for _ in 1..successors.len() {
            func.add_block();
        }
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
        for trial in 0..600 {
            let count = random.usize(2..if trial % 4 == 0 { 300 } else { 14 });
            let mut successors: Vec<Vec<usize>> = (1..=count).map(|next| vec![next.min(count - 1)]).collect();
            for _ in 0..count {
                successors[random.usize(..count)].push(random.usize(1..count));
            }
            let mut func = function_of(&successors);
            let mut variables = Variables::default();
            let all: Vec<Variable> = (0..5).map(|_| variables.add(Type::I32)).collect();
            let mut programs = vec![Vec::new(); count];
            for step in 0..40 {
                let variable = all[random.usize(..5)];
                let block = Block::new(random.usize(..count));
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
            let mut memory = [undefined; 5];
            let mut block = func.entry();
            for _ in 0..400 {
                for &(step, variable, written) in &programs[block.index()] {
                    match written {
                        Some(value) => memory[variable.index()] = value,
                        None => assert_eq!(held[found[step].index()], memory[variable.index()], "trial {trial}"),
                    }
                }
                let edge = *random.choice(func.outgoing(block)).expect("every block has a successor");
                let passed: Vec<Value> = func.arguments(edge).map(|argument| held[argument.index()]).collect();
                block = func.target(edge);
                for (parameter, value) in func.parameters(block).iter().zip(passed) {
                    held[parameter.index()] = value;
                }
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
