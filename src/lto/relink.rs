//! The two links, and the compilation between them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use weft_ir::source::Extent;
use weft_ir::{Attributes, Linkage, Module, Output, Symbol, Visibility};
use weft_mach::Goal;
use weft_opt::Level;

use super::inputs::{Binding, Input, IrOf};
use super::rehearsal::{Rehearsal, rehearse};
use super::requests::Requests;
use super::substitution::{Places, Substitution};
use crate::command::{Product, Settings};
use crate::debugging;
use crate::failure::{Outcome, fail, warn};
use crate::link::{Item, linker_arguments, run_linker};
use crate::stored::{Stored, words_in_assembly};
use crate::system::files::Scratch;
use crate::system::workers::Threads;
use crate::translate::compile_module;

/// The linker and the start files refer to these of their own accord.
const ALWAYS_VISIBLE: [&str; 2] = ["_start", "_init"];

pub fn link(settings: &Settings, items: Vec<Item>, output: &Path, threads: &Threads) -> Outcome {
    let mut requests = Requests::of(items.iter().filter_map(|item| match item {
        Item::Argument(argument) => Some(argument.as_os_str()),
        Item::Object(..) => None,
    }));
    let scratch = Scratch::new(settings)?;
    let mut arguments = linker_arguments(settings, items, &scratch)?;
    if requests.redirects || settings.linking.product() == Product::Relocatable || settings.dry_run {
        return run_linker(settings, arguments, output, &scratch);
    }
    let ir_of = if requests.takes_whole_archives { IrOf::LooseObjects } else { IrOf::All };
    let Some(Rehearsal { mut inputs, exported }) = rehearse(settings, &arguments, &mut requests, ir_of, &scratch)
    else {
        run_linker(settings, arguments, output, &scratch)?;
        warn("the linker's inputs cannot all be read back, so '-flto' links their machine code");
        return Ok(());
    };
    let places = Places::in_command(&arguments);
    for input in &mut inputs {
        let is_placed = input.member.iter().chain([&input.file]).any(|name| requests.places_by_name(name));
        if is_placed || places.of(input).len() > 1 {
            input.stored = None;
        }
    }
    if has_contested_name(&inputs, &requests) {
        return run_linker(settings, arguments, output, &scratch);
    }

    let substitution = Substitution::plan(&inputs, &places);
    if let Some(object) = compile(settings, &mut inputs, exported, &requests, threads)? {
        let substituted = substitution.apply(&arguments, scratch.write("whole-program.o", &object)?);
        let is_faithful = !substitution.may_change_search || {
            let trial = rehearse(settings, &substituted, &mut requests, IrOf::None, &scratch);
            trial.is_some_and(|trial| substitution.keeps_the_program(&inputs, &trial.inputs))
        };
        if is_faithful {
            arguments = substituted;
        }
    }
    run_linker(settings, arguments, output, &scratch)
}

/// Whether a definition in the IR meets a second strong one or a script's, which only the linker can settle or refuse.
fn has_contested_name(inputs: &[Input], requests: &Requests) -> bool {
    let mut strong: HashMap<&String, usize> = HashMap::new();
    for (name, &binding) in inputs.iter().flat_map(|input| &input.defines) {
        *strong.entry(name).or_default() += usize::from(binding == Binding::Strong);
    }
    let mut in_ir = inputs.iter().filter(|input| input.stored.is_some()).flat_map(|input| input.defines.keys());
    in_ir.any(|name| strong[name] > 1 || requests.assigned.contains(name))
}

/// The object for all the inputs that carry IR, if any does. Without `exported`, every global name stays global.
fn compile(
    settings: &Settings,
    inputs: &mut [Input],
    exported: Option<Vec<String>>,
    requests: &Requests,
    threads: &Threads,
) -> Outcome<Option<Vec<u8>>> {
    let mut units: Vec<_> =
        inputs.iter_mut().enumerate().filter_map(|(place, input)| Some((place, input.stored.take()?))).collect();
    let Some(level) = units.iter().map(|unit| unit.1.level).max() else { return Ok(None) };
    let mut whole = Settings { lto: false, intel_syntax: false, saves_temporaries: false, ..settings.clone() };
    whole.optimizer.level = if settings.optimizer.level <= Level::Og { level } else { settings.optimizer.level };
    whole.optimizer.is_linked = true;
    whole.backend.goal = if whole.optimizer.level == Level::Os { Goal::Size } else { Goal::Speed };
    crate::stored::apply_traits(units.iter_mut().map(|unit| &mut unit.1), &mut whole);

    let mut described = Extent::default();
    for (place, Stored { module, debugging, migration, .. }) in &mut units {
        match debugging.take().map_or(Ok(described), |bytes| debugging::load(&bytes, module, described)) {
            Ok(end) => described = end,
            Err(why) => {
                warn(&format!("{}: the debugging information {why}, and is left out", inputs[*place].file.display()))
            }
        }
        std::mem::take(migration).finish(module);
    }
    let (places, modules): (Vec<usize>, Vec<Module>) =
        units.into_iter().map(|(place, stored)| (place, stored.module)).unzip();
    let foreign = || inputs.iter().enumerate().filter(|(place, _)| places.binary_search(place).is_err());
    let mut rivals: HashMap<&str, Vec<(usize, Binding)>> = HashMap::new();
    for (place, input) in foreign() {
        input.defines.iter().for_each(|(name, &binding)| rivals.entry(name).or_default().push((place, binding)));
    }
    // A common symbol stays common, so the linker still weighs it against its rivals.
    let is_overridden = |unit: usize, name: &str| {
        let wins = |&(place, binding): &(usize, Binding)| binding != Binding::Weak || place < places[unit];
        let is_weak = || inputs[places[unit]].defines[name] == Binding::Weak;
        rivals.get(name).is_some_and(|rivals| is_weak() && rivals.iter().any(wins))
    };
    let output = match settings.linking.product() {
        Product::Shared => Output::SharedLibrary,
        Product::Fixed | Product::Static => Output::Executable,
        _ => Output::PositionIndependentExecutable,
    };
    let mut reserved: Vec<String> = weft_x64::runtime_names().map(str::to_owned).collect();
    reserved.extend(modules.iter().flat_map(foreign_words_in_assembly));
    let target = settings.target();
    let mut module = weft_ir::merge_modules(modules, target, output, &reserved, is_overridden).or_else(|other| {
        let file = inputs[places[other.module]].file.display();
        fail(format!("{file}: its IR is for {}, but the link is for {}", other.target.name, target.name))
    })?;
    if let Some(exported) = exported.as_ref().filter(|_| requests.hides_archives) {
        let members = places.iter().map(|&place| &inputs[place]).filter(|input| input.is_member());
        keep_unexported(&mut module, members, exported);
    }
    if let Some(exported) = exported.as_ref().filter(|_| !requests.may_name_anything) {
        let named = foreign().flat_map(|(_, input)| input.needs.iter().chain(input.defines.keys()));
        let named = named.chain(exported).chain(&requests.named);
        let in_assembly = words_in_assembly(&module);
        let named = named.chain(&in_assembly).chain(&reserved);
        hide_all_but(&mut module, &named.map(String::as_str).chain(ALWAYS_VISIBLE).collect());
    }
    compile_module(&whole, module, threads).map(Some)
}

/// `--exclude-libs` goes by the archive that a symbol came from, which the second link cannot see.
fn keep_unexported<'a>(module: &mut Module, members: impl Iterator<Item = &'a Input>, exported: &[String]) {
    let exported: HashSet<&String> = exported.iter().collect();
    let defined = members.flat_map(|member| member.defines.keys());
    let hidden: HashSet<&str> = defined.filter(|name| !exported.contains(name)).map(String::as_str).collect();
    for symbol in (0..module.symbols.count() as u32).map(Symbol::from_u32) {
        let data = &mut module.symbols[symbol];
        if data.is_emitted() && !data.is_local() && hidden.contains(&*data.name) {
            data.visibility = Visibility::Hidden;
        }
    }
}

/// What a unit's `asm` statements may name besides its own statics.
fn foreign_words_in_assembly(module: &Module) -> HashSet<String> {
    let mut words = words_in_assembly(module);
    for (_, data) in module.symbols.iter().filter(|(_, data)| data.is_local()) {
        words.remove(&*data.name);
    }
    words
}

fn hide_all_but(module: &mut Module, visible: &HashSet<&str>) {
    for symbol in (0..module.symbols.count() as u32).map(Symbol::from_u32) {
        let data = &mut module.symbols[symbol];
        // Assembly may name what is marked as used; the run-time library's names start with two underscores.
        let may_be_named = data.has(Attributes::USED | Attributes::EXTERNALLY_VISIBLE)
            || data.name.starts_with("__")
            || visible.contains(&*data.name);
        if data.is_emitted() && !data.is_local() && !may_be_named {
            data.linkage = Linkage::Internal;
            // Code may find it through its section's bounds alone.
            data.attributes.set(Attributes::USED, data.section.is_some());
        }
    }
}
