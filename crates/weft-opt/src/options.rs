//! What the command line asks of the optimizer.

use crate::feedback::Feedback;
use crate::instrument::parameters::SanitizerParameters;
use crate::pass::{Pass, PassSet};
use crate::watch::Watch;
use std::borrow::Cow;
use std::sync::Arc;
pub use weft_ir::Level;
use weft_ir::{CodeOptions, Function, PassSwitch};

/// From which end threading looks for paths: `--param thread-discovery`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Discovery {
    #[default]
    Backward,
    Forward,
    Both,
}

impl Discovery {
    pub const PARAMETER: &str = "thread-discovery";
    pub const CHOICES: [(&str, Discovery); 3] =
        [("backward", Discovery::Backward), ("forward", Discovery::Forward), ("both", Discovery::Both)];
}

/// The passes that are turned on or off, whatever the level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    pub on: PassSet,
    pub off: PassSet,
}

impl Switches {
    /// The last word on a pass counts.
    pub fn set(&mut self, pass: Pass, is_on: bool) {
        if is_on {
            self.on.insert(pass);
            self.off.remove(pass);
        } else {
            self.off.insert(pass);
            self.on.remove(pass);
        }
    }

    /// With a function's own switches on top. Stored IR may name a pass that this release lacks.
    pub fn overridden_by(mut self, func: &Function) -> Switches {
        for switch in func.optimization.iter().flat_map(|own| &own.switches) {
            if let Some(pass) = Pass::from_name(&switch.pass) {
                self.set(pass, switch.is_on);
            }
        }
        self
    }

    /// In the form in which a function carries them.
    pub fn stored(self) -> Vec<PassSwitch> {
        let switched = Pass::ALL.iter().filter(|&&pass| self.on.contains(pass) || self.off.contains(pass));
        switched.map(|&pass| PassSwitch { pass: pass.name().to_owned(), is_on: self.on.contains(pass) }).collect()
    }
}

/// These make accesses that the source does not, or drop some that it does, so that a sanitizer's report would be false,
/// missing, or about another access.
const UNFAITHFUL: [Pass; 6] =
    [Pass::Elide, Pass::DeadAllocations, Pass::Idioms, Pass::Jam, Pass::Vectorize, Pass::Carry];

/// When the memory that the IR takes is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprints {
    pub before_inlining: bool,
    pub after_inlining: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// The module is a link of units that have each been through the early passes and the inliner.
    pub is_linked: bool,
    pub switches: Switches,
    pub feedback: Option<Arc<Feedback>>,
    /// Runs just these passes, in this order.
    pub only_passes: Option<Vec<Pass>>,
    pub thread_discovery: Discovery,
    pub sanitizers: SanitizerParameters,
    /// Those of the functions that the optimizer adds.
    pub added_code_options: CodeOptions,
    /// Verifies the IR, the pass's answer and the cached analyses after every pass.
    pub verify_each: bool,
    /// Stops optimizing after this many transformations. Functions must then be handled one at a time.
    pub fuel: Option<u64>,
    /// Collects a remark for each transformation that has one.
    pub remarks: bool,
    /// Collects a remark for each refusal.
    pub missed_remarks: bool,
    /// Counts transformations and times passes.
    pub measure: bool,
    pub footprints: Footprints,
    pub watch: Option<Watch>,
}

impl Options {
    /// These options, with whatever the function asks for itself or its counts call for.
    pub fn for_function(&self, func: &Function) -> Cow<'_, Options> {
        let mut options = self.with_own_optimization(func);
        if func.watches_accesses() {
            for pass in UNFAITHFUL {
                options.to_mut().switches.set(pass, false);
            }
        }
        options
    }

    fn with_own_optimization(&self, func: &Function) -> Cow<'_, Options> {
        if func.optimization.is_none() && func.profile().is_none() {
            return Cow::Borrowed(self);
        }
        let level = func.own_level().unwrap_or_else(|| self.level.adapted_to(func.profile()));
        Cow::Owned(Options { level, switches: self.switches.overridden_by(func), ..self.clone() })
    }

    /// As in GCC, no flag turns a pass on at `-O0` or `-Og`.
    pub fn enables(&self, pass: Pass) -> bool {
        if self.switches.off.contains(pass) || self.switches.off.contains(pass.family()) {
            return false;
        }
        self.level >= pass.lowest_level() || self.switches.on.contains(pass) && self.level > Level::Og
    }
}
