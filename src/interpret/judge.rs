//! Compares the runs of one program at different points in the pipeline.

use weft_base::Loc;
use weft_interpret::{Interpreter, Reason, Run};
use weft_ir::Module;

/// Optimization may add steps, but not this many times as many, and so many more.
const MOST_GROWTH: u64 = 10;
const SPARE_STEPS: u64 = 10_000;

/// What is to be said of a run, and where it stopped.
#[derive(Clone)]
pub struct Finding {
    pub location: Loc,
    pub text: String,
}

/// How a run that came to an end did so, and what it wrote.
#[derive(Clone)]
struct Behaviour {
    ending: Reason,
    output: Vec<u8>,
    steps: u64,
}

#[derive(Clone)]
pub struct Judge {
    step_limit: u64,
    /// That of the first run that owed nothing to the optimizer's answers. Every later run must do the same.
    expected: Option<Behaviour>,
    /// Whether any run has come to an end.
    has_ended: bool,
    /// Why some run could not be followed to its end.
    pub obstacle: Option<Finding>,
    /// Of the latest run: its output, and its ending unless that was success.
    pub output: Vec<u8>,
    pub failure: Option<Finding>,
}

impl Judge {
    pub fn new(step_limit: u64) -> Judge {
        Judge { step_limit, expected: None, has_ended: false, obstacle: None, output: Vec::new(), failure: None }
    }

    /// Runs the module, which has a `main`. Fails if it breaks a promise, or does not do what it did before.
    pub fn examine(&mut self, module: &Module, is_as_lowered: bool) -> Result<(), Finding> {
        let mut interpreter = Interpreter::new(module);
        if is_as_lowered {
            interpreter.be_strict();
        }
        interpreter.step_limit =
            self.expected.as_ref().map_or(self.step_limit, |expected| expected.steps * MOST_GROWTH + SPARE_STEPS);
        let Run { stop, output, steps, asked_optimizer } = interpreter.run_program().expect("there is a 'main'");
        let func = module.functions.iter().find(|func| func.symbol == stop.function).expect("it stopped in a body");
        let name = &module.symbols[stop.function].name;
        let location = func.in_source(func.location(stop.value));
        let location = if location == Loc::NONE { module.symbols[stop.function].location } else { location };
        let finding = Finding { location, text: format!("{} in '{name}'", stop.reason) };
        self.output.clone_from(&output);
        self.failure = None;

        match (&stop.reason, &self.expected) {
            (Reason::Undefined(_) | Reason::UnspecifiedAfterBrokenLoad, _) => return Err(finding),
            (Reason::Unspecified | Reason::OutOfStack, _) if self.has_ended => return Err(finding),
            (Reason::Unsupported(_), _) => _ = self.obstacle.get_or_insert(finding),
            (reason, Some(expected)) if *reason != expected.ending => {
                return Err(Finding { text: format!("{}, instead of {}", finding.text, expected.ending), ..finding });
            }
            (_, Some(expected)) if output != expected.output => {
                return Err(Finding { text: "the output is different".into(), ..finding });
            }
            (Reason::Exit(_) | Reason::Abort | Reason::Trap, _) => {
                self.has_ended = true;
                self.failure = (stop.reason != Reason::Exit(0)).then_some(finding);
                if !asked_optimizer {
                    self.expected.get_or_insert(Behaviour { ending: stop.reason, output, steps });
                }
            }
            _ => _ = self.obstacle.get_or_insert(finding),
        }
        Ok(())
    }
}
