//! What the command line asks of the optimizer.

use crate::watch::Watch;
use std::borrow::Cow;
use weft_ir::Function;
pub use weft_ir::Level;

/// A `--param` that the optimizer understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: &'static str,
    /// The first is the default.
    pub values: &'static [&'static str],
}

impl Param {
    pub const THREAD_DISCOVERY: Param = Param { name: "thread-discovery", values: &["backward", "forward", "both"] };
    pub const ALL: &'static [Param] = &[Param::THREAD_DISCOVERY];
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// The module is a link of units that have each been through the early passes and the inliner.
    pub is_linked: bool,
    /// Passes turned on or off by name, whatever the level; the last word on each counts.
    pub switches: Vec<(String, bool)>,
    /// Runs just these passes, in this order.
    pub only_passes: Option<Vec<String>>,
    /// Each with one of its values; the last word on each counts.
    pub params: Vec<(Param, &'static str)>,
    /// Verifies the IR after every pass.
    pub verify_each: bool,
    /// Stops optimizing after this many transformations. Functions must then be handled one at a time.
    pub fuel: Option<u64>,
    /// Collects a remark for each transformation that has one.
    pub remarks: bool,
    /// Collects a remark for each refusal.
    pub missed_remarks: bool,
    /// Counts transformations and times passes.
    pub measure: bool,
    /// Counts the memory that the IR takes before inlining, and after it.
    pub footprints: [bool; 2],
    pub watch: Option<Watch>,
}

impl Options {
    pub fn param(&self, param: Param) -> &'static str {
        self.params.iter().rfind(|chosen| chosen.0 == param).map_or(param.values[0], |chosen| chosen.1)
    }

    /// These options, with whatever the function asks for itself.
    pub fn for_function(&self, func: &Function) -> Cow<'_, Options> {
        let Some(own) = &func.optimization else { return Cow::Borrowed(self) };
        let mut options = Options { level: own.level.unwrap_or(self.level), ..self.clone() };
        options.switches.extend_from_slice(&own.switches);
        Cow::Owned(options)
    }

    /// Whether a pass that is on from the level `from` runs.
    pub fn enables(&self, pass: &str, from: Level) -> bool {
        let switch = self.switches.iter().rfind(|switch| switch.0 == pass);
        switch.map_or(self.level >= from, |switch| switch.1 && self.level > Level::O0)
    }
}
