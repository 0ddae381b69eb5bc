//! The two links, and the compilation between them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

use weft_ir::source::Extent;
use weft_ir::{Attributes, Linkage, Module, Output, Symbol};
use weft_mach::Goal;
use weft_opt::Level;

use super::inputs::{Binding, Input, exports, read_inputs};
use crate::command::{Product, Settings};
use crate::debugging;
use crate::failure::{Outcome, warn};
use crate::link::{Item, linker_arguments, run_linker};
use crate::stored::{Stored, words_in_assembly};
use crate::system::files::Scratch;
use crate::system::toolchain;
use crate::system::workers::Threads;
use crate::translate::compile_module;

/// Linker flags under which a name need not mean its definition, so that calls cannot be resolved early.
const REDIRECTING: [&str; 4] = ["--wrap", "-wrap", "--defsym", "@"];
/// Those that can refer to any symbol.
const REFERRING: [&str; 10] =
    ["-u", "--undefined", "--require-defined", "-e", "--entry", "-T", "--script", "-init", "-fini", "--init"];
/// The back end and the start files may refer to these of their own accord.
const ALWAYS_VISIBLE: [&str; 5] = ["_start", "_init", "memcpy", "memmove", "memset"];

pub fn link(settings: &Settings, items: Vec<Item>, output: &Path, threads: &Threads) -> Outcome {
    let is_given = |flags: &[&str]| {
        let starts =
            |argument: &OsString| flags.iter().any(|flag| argument.as_encoded_bytes().starts_with(flag.as_bytes()));
        items.iter().any(|item| matches!(item, Item::Argument(argument) if starts(argument)))
    };
    let (keeps_names, takes_members) = (is_given(&REFERRING), !is_given(&["--whole-archive", "-whole-archive"]));
    let is_possible =
        !is_given(&REDIRECTING) && settings.linking.product() != Product::Relocatable && !settings.dry_run;
    let scratch = Scratch::new(settings)?;
    let mut arguments = linker_arguments(settings, items, &scratch)?;
    if is_possible && let Some((inputs, exported)) = rehearse(settings, &arguments, takes_members, &scratch) {
        let replaced: Vec<OsString> =
            inputs.iter().filter(|it| it.stored.is_some()).map(|it| it.file.clone().into()).collect();
        let loose: HashSet<&OsString> = replaced
            .iter()
            .zip(inputs.iter().filter(|it| it.stored.is_some()))
            .filter(|it| !it.1.is_member)
            .map(|it| it.0)
            .collect();
        // A foreign member stays in the program, with its constructors, even if what drew it in is optimized away.
        let members = inputs.iter().filter(|it| it.is_member && it.stored.is_none());
        let anchors: Vec<OsString> =
            members.filter_map(|it| Some(format!("-u{}", it.defines.keys().min()?).into())).collect();
        if let Some(object) = compile(settings, inputs, (!keeps_names).then_some(exported), threads)? {
            let is_input =
                |argument: &OsString| replaced.contains(argument) || argument.as_encoded_bytes().starts_with(b"-l");
            let place = arguments.iter().position(is_input).unwrap_or(0);
            arguments.insert(place, scratch.write("whole-program.o", &object)?.into());
            arguments.retain(|argument| !loose.contains(argument));
            arguments.extend(anchors);
        }
    }
    run_linker(settings, arguments, output, &scratch)
}

/// Links the machine code, and returns the inputs and the exported names. If that fails, the real link will say why.
fn rehearse(
    settings: &Settings,
    arguments: &[OsString],
    takes_members: bool,
    scratch: &Scratch,
) -> Option<(Vec<Input>, Vec<String>)> {
    let linked = scratch.path("rehearsal");
    let arguments = [arguments, &["-t".into(), "-t".into(), "-o".into(), linked.clone().into()]].concat();
    let trace = toolchain::output_of(settings, &settings.linking.linker, &arguments, scratch)?;
    let exported = exports(&std::fs::read(linked).ok()?)?;
    let inputs = read_inputs(&trace, takes_members);
    if inputs.is_none() {
        warn("the linker's inputs cannot all be read back, so '-flto' links their machine code");
    }
    Some((inputs?, exported))
}

/// The object for all the inputs that carry IR, if any does. Without `exported`, every global name stays global.
fn compile(
    settings: &Settings,
    mut inputs: Vec<Input>,
    exported: Option<Vec<String>>,
    threads: &Threads,
) -> Outcome<Option<Vec<u8>>> {
    let mut units: Vec<_> =
        inputs.iter_mut().enumerate().filter_map(|(place, input)| Some((place, input.stored.take()?))).collect();
    let Some(level) = units.iter().map(|unit| unit.1.level).max() else { return Ok(None) };
    let mut whole = Settings { lto: false, ..settings.clone() };
    whole.optimizer.level = if settings.optimizer.level == Level::O0 { level } else { settings.optimizer.level };
    whole.optimizer.is_linked = true;
    whole.backend.goal = if whole.optimizer.level == Level::Os { Goal::Size } else { Goal::Speed };
    crate::stored::apply_traits(units.iter().map(|unit| &unit.1), &mut whole);

    let mut described = Extent::default();
    for (place, Stored { module, debugging, .. }) in &mut units {
        match debugging.take().map_or(Ok(described), |bytes| debugging::load(&bytes, module, described)) {
            Ok(end) => described = end,
            Err(why) => {
                warn(&format!("{}: the debugging information {why}, and is left out", inputs[*place].file.display()))
            }
        }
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
    let mut module = weft_ir::merge_modules(modules, output, is_overridden);
    if let Some(exported) = &exported {
        let named = foreign().flat_map(|(_, input)| input.needs.iter().chain(input.defines.keys())).chain(exported);
        let in_assembly = words_in_assembly(&module);
        hide_all_but(&mut module, &named.chain(&in_assembly).map(String::as_str).chain(ALWAYS_VISIBLE).collect());
    }
    compile_module(&whole, module, threads).map(Some)
}

fn hide_all_but(module: &mut Module, visible: &HashSet<&str>) {
    for symbol in (0..module.symbols.count() as u32).map(Symbol::from_u32) {
        let data = &mut module.symbols[symbol];
        // Assembly may name what is marked as used; the run-time library's names start with two underscores.
        let may_be_named = data.has(Attributes::USED) || data.name.starts_with("__") || visible.contains(&*data.name);
        if data.is_emitted() && !data.is_local() && !may_be_named {
            data.linkage = Linkage::Internal;
            // Code may find it through its section's bounds alone.
            data.attributes.set(Attributes::USED, data.section.is_some());
        }
    }
}
