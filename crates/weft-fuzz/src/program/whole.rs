//! A random module together with inputs on which it is defined, and its results on them.

use fastrand::Rng;
use weft_interpret::{Interpreter, Step, Stop};
use weft_ir::{Attributes, Class, Instruction, Module, Op, Output, Symbol, SymbolData, Type};

use super::bans::ban_registers;
use super::counts::add_counts;
use super::promises::Record;
use super::style::{Style, chance, pick};
use super::unit::{ARGUMENTS, random_module};

const RUNS: usize = 6;
const MEASURED_PERCENT: u32 = 30;
const WITHOUT_VECTORS_PERCENT: u32 = 20;
/// Neighbouring seeds are compiled together, so they must be meant for the same kind of output.
const SEEDS_PER_OUTPUT: u64 = 500;

#[derive(Clone)]
pub struct Program {
    /// The names that it defines all begin with the entry function's, so programs of different seeds can be joined.
    pub module: Module,
    /// Takes `i64` arguments and gives one `i64`.
    pub entry: Symbol,
    /// The arguments of each run. Runs share the module's variables, so they are defined only in this order.
    pub inputs: Vec<[u128; ARGUMENTS]>,
    pub results: Vec<u64>,
}

impl Program {
    /// No run takes more steps.
    pub const STEP_LIMIT: u64 = 5_000;

    pub fn new(seed: u64) -> Program {
        let mut random = Rng::with_seed(seed);
        std::iter::repeat_with(|| Program::attempt(seed, &mut random)).flatten().next().expect("attempts never end")
    }

    fn attempt(seed: u64, random: &mut Rng) -> Option<Program> {
        let output = Output::ALL[(seed / SEEDS_PER_OUTPUT) as usize % Output::ALL.len()];
        let (module, style) = random_module(&format!("case{seed}"), output, Style::new(random), random);
        let entry = module.functions.last().expect("there is an entry function").symbol;
        let mut argument = || {
            let ty = if chance(random, 70) { style.types[0] } else { Type::I64 };
            style.number(random, ty)
        };
        let inputs = (0..RUNS).map(|_| std::array::from_fn(|_| argument())).collect();
        let mut program = Program { module, entry, inputs, results: Vec::new() };
        loop {
            let mut record = Record::default();
            match program.rehearse(&mut |step| record.watch(&step)) {
                Ok(results) => {
                    for func in program.module.functions.iter_mut() {
                        record.apply(func, style.promises, random);
                    }
                    program.add_attributes(style.promises, random);
                    if chance(random, MEASURED_PERCENT) {
                        add_counts(&mut program.module, random);
                    }
                    if chance(random, WITHOUT_VECTORS_PERCENT) {
                        ban_registers(&mut program.module);
                    }
                    return Some(Program { results, ..program });
                }
                Err(stop) => program.disarm(stop)?,
            }
        }
    }

    /// Tries `percent` of the attributes on each function, and keeps those that the runs bear out.
    fn add_attributes(&mut self, percent: u32, random: &mut Rng) {
        for index in 0..self.module.functions.len() {
            let func = &self.module.functions[index];
            let symbol = func.symbol;
            if symbol == self.entry || !chance(random, percent * 2 / 3) {
                continue;
            }
            let honest = self.module.symbols[symbol].clone();
            let pointers = (0..).zip(func.parameters(func.entry())).filter(|it| func.ty(*it.1) == Type::PTR);
            let non_null_arguments = pointers.map(|(index, _)| 1 << index).sum();
            let mut attributes =
                honest.attributes | pick(random, &[Attributes::PURE, Attributes::CONST, Attributes::NO_UNWIND]);
            attributes.set(Attributes::RETURNS_NON_NULL, func.signature.result_type() == Type::PTR);
            let claims = [
                SymbolData { attributes, non_null_arguments, ..honest.clone() },
                SymbolData { non_null_arguments, ..honest.clone() },
                honest.clone(),
            ];
            for claim in claims {
                self.module.symbols[symbol] = claim;
                if self.module.symbols[symbol] == honest || self.rehearse(&mut |_| {}).is_ok() {
                    break;
                }
            }
        }
    }

    /// Replaces the division at which a run stopped; fails if it stopped at anything else.
    fn disarm(&mut self, stop: Stop) -> Option<()> {
        let func = self.module.functions.iter_mut().find(|func| func.symbol == stop.function)?;
        let operands: Vec<_> = func.operands(stop.value).collect();
        (func.op(stop.value).class() == Class::Division)
            .then(|| func.rewrite(stop.value, Instruction::new(Op::Xor, func.ty(stop.value)), &operands))
    }

    /// Runs all the inputs through `entry` of this program's module, or of one made from it, showing every step.
    pub fn watch(
        &self,
        module: &Module,
        entry: Symbol,
        step_limit: u64,
        watch: &mut dyn FnMut(Step<'_>),
    ) -> Result<Vec<u64>, Stop> {
        self.run(Interpreter::new(module), entry, step_limit, watch)
    }

    /// Runs the program as it was generated, by the strict rules that a front end has to keep.
    pub fn rehearse(&self, watch: &mut dyn FnMut(Step<'_>)) -> Result<Vec<u64>, Stop> {
        let mut interpreter = Interpreter::new(&self.module);
        interpreter.be_strict();
        self.run(interpreter, self.entry, Program::STEP_LIMIT, watch)
    }

    fn run(
        &self,
        mut interpreter: Interpreter<'_>,
        entry: Symbol,
        step_limit: u64,
        watch: &mut dyn FnMut(Step<'_>),
    ) -> Result<Vec<u64>, Stop> {
        interpreter.step_limit = step_limit;
        self.inputs.iter().map(|input| Ok(interpreter.watch(entry, input, watch)?[0] as u64)).collect()
    }

    pub fn name(&self) -> &str {
        &self.module.symbols[self.entry].name
    }
}

#[cfg(test)]
mod tests {
    use weft_ir::{print_module, read_module};

    use super::Program;

    /// A program that the trial run refuses is dropped, so a kind of promise could die out unseen.
    #[test]
    fn programs_make_every_kind_of_promise() {
        let texts: Vec<String> = (0..60).map(|seed| print_module(&Program::new(seed).module)).collect();
        for words in [
            " pure",
            " const",
            " non_null",
            " restrict",
            "tag(7, 0)",
            "end_lifetime",
            "int_to_ptr",
            "call @free",
            "resume",
            " no_unwind",
            " greatest ",
        ] {
            assert!(texts.iter().any(|text| text.contains(words)), "no program has '{words}'");
        }
    }

    /// Reading verifies the module, and the run checks the promises that were added.
    #[test]
    fn programs_are_valid_and_mean_the_same_as_text() {
        for program in (0..500).map(Program::new) {
            let text = print_module(&program.module);
            let module = read_module(text.as_bytes()).unwrap_or_else(|fault| panic!("{fault:?}\n{text}"));
            for func in module.functions.iter() {
                weft_ir::verify(func, &module.symbols).unwrap();
            }
            let entry = module.functions.last().unwrap().symbol;
            assert_eq!(program.watch(&module, entry, Program::STEP_LIMIT, &mut |_| {}), Ok(program.results), "{text}");
        }
    }
}
