//! Which globals the object file needs.
//!
//! Need spreads from what other units can see, along the references in bodies and initial data. A body goes to
//! lowering when it is both parsed and needed, so the inline functions of headers cost no more than their parsing.

use cranelift_entity::SecondaryMap;
use weft_pp::Preprocessor;

use crate::check::warnings::{emitted, flow};
use crate::options::Options;
use crate::tree::Body;
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Target, Unit};

/// Receives each function body that the program needs.
pub type BodySink<'a> = &'a mut dyn FnMut(&Unit, &Body, &mut Preprocessor);

pub struct Reach<'a> {
    sink: BodySink<'a>,
    /// The bodies that nothing needs yet.
    waiting: SecondaryMap<GlobalId, Option<Box<Body>>>,
    /// The globals that are needed, and whose references are still to be followed.
    worklist: Vec<GlobalId>,
    /// Inline-only bodies wait for the end of the unit, because until then another definition may replace them.
    is_at_end: bool,
}

impl<'a> Reach<'a> {
    pub fn new(sink: BodySink<'a>) -> Self {
        Reach { sink, waiting: SecondaryMap::new(), worklist: Vec::new(), is_at_end: false }
    }

    /// Follows the references of an object's definition, if it is needed.
    pub fn add_definition(&mut self, id: GlobalId, unit: &mut Unit, options: &Options, pp: &mut Preprocessor) {
        if is_wanted(&unit.globals[id], options) {
            self.worklist.push(id);
            self.spread(unit, pp);
        }
    }

    /// Hands over a finished body, or sets it aside until it is needed.
    pub fn add_body(&mut self, body: &Body, unit: &mut Unit, options: &Options, pp: &mut Preprocessor) {
        let function = &mut unit.globals[body.function];
        if is_wanted(function, options) && !function.flags.contains(GlobalFlags::INLINE_ONLY) {
            function.flags |= GlobalFlags::NEEDED;
            self.hand_over(body, unit, pp);
            self.spread(unit, pp);
        } else {
            // A copy holds no spare capacity.
            self.waiting[body.function] = Some(Box::new(body.clone()));
        }
    }

    /// Another definition of the function begins.
    pub fn drop_body(&mut self, id: GlobalId) {
        self.waiting[id] = None;
    }

    /// At the end of the unit: hands over all that is needed and still waits.
    pub fn finish(&mut self, unit: &mut Unit, options: &Options, pp: &mut Preprocessor) {
        self.is_at_end = true;
        self.worklist.extend(unit.globals.keys().rev().filter(|&id| is_wanted(&unit.globals[id], options)));
        while let Some(id) = self.worklist.pop() {
            let global = &mut unit.globals[id];
            let is_only_optional =
                global.flags.contains(GlobalFlags::INLINE_ONLY) && !global.flags.contains(GlobalFlags::ALWAYS_INLINE);
            if is_only_optional && !options.optimize {
                // Nothing would inline it.
                global.definition = Definition::None;
                global.flags -= GlobalFlags::INLINE_ONLY;
                self.drop_body(id);
            }
            self.follow_references(id, unit, pp);
        }
    }

    fn spread(&mut self, unit: &mut Unit, pp: &mut Preprocessor) {
        while let Some(id) = self.worklist.pop() {
            self.follow_references(id, unit, pp);
        }
    }

    fn follow_references(&mut self, id: GlobalId, unit: &mut Unit, pp: &mut Preprocessor) {
        let global = &mut unit.globals[id];
        global.flags |= GlobalFlags::NEEDED;
        let targets: Vec<GlobalId> = match &global.definition {
            Definition::Data(data) => data.relocations.iter().filter_map(|entry| global_of(entry.target)).collect(),
            Definition::Alias(target) | Definition::Indirect(target) => vec![*target],
            _ => Vec::new(),
        };

        let is_final = self.is_at_end || !global.flags.contains(GlobalFlags::INLINE_ONLY);
        if is_final && let Some(body) = self.waiting[id].take() {
            self.hand_over(&body, unit, pp);
        }
        for target in targets {
            self.mark_needed(target, unit);
        }
    }

    fn hand_over(&mut self, body: &Body, unit: &mut Unit, pp: &mut Preprocessor) {
        for &global in &body.references {
            self.mark_needed(global, unit);
        }
        if pp.diagnostics.error_count() == 0 {
            flow::check(unit, body, pp);
            emitted::check(unit, body, pp);
            (self.sink)(unit, body, pp);
        }
    }

    fn mark_needed(&mut self, id: GlobalId, unit: &mut Unit) {
        let flags = &mut unit.globals[id].flags;
        if !flags.contains(GlobalFlags::NEEDED) {
            *flags |= GlobalFlags::NEEDED;
            self.worklist.push(id);
        }
    }
}

fn is_wanted(global: &Global, options: &Options) -> bool {
    global.flags.contains(GlobalFlags::NEEDED) || is_root(global, options)
}

/// Whether a global belongs in the object file even if nothing refers to it.
fn is_root(global: &Global, options: &Options) -> bool {
    if matches!(global.definition, Definition::None) || global.flags.contains(GlobalFlags::INLINE_ONLY) {
        return false;
    }
    if global.linkage == Linkage::External || global.flags.contains(GlobalFlags::USED) {
        return true;
    }

    if let Some(details) = &global.details
        && (details.constructor.is_some() || details.destructor.is_some() || !details.symbol_versions.is_empty())
    {
        return true;
    }

    // Without optimization GCC keeps all that is static but not inline: version strings and debuggers rely on it.
    let keeps_statics =
        !options.optimize || options.favours_debugger || options.keep_statics || global.keeps_place(options);
    let is_inline = global.flags.intersects(GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE);
    keeps_statics && global.linkage == Linkage::Internal && !is_inline
}

fn global_of(target: Target) -> Option<GlobalId> {
    match target {
        Target::Global(id) => Some(id),
        Target::Label { function, .. } | Target::LabelDifference { function, .. } => Some(function),
        Target::String(_) => None,
    }
}
