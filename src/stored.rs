//! The IR as an `-flto` object stores it; `docs/lto.md` gives the format.

use std::collections::HashSet;

use weft_ir::{Attributes, CodeFlags, CodeOptions, Function, Linkage, Module, StackProtector, Symbol, SymbolData};
use weft_migrate::Migration;
use weft_opt::Level;

use crate::command::Settings;

pub const SECTION: &str = ".weft.ir";
const MAGIC: &str = "weft-lto";
const VERSION: u32 = 2;

/// What the second line may say of a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    /// These two hold for each of its functions.
    Protector(StackProtector),
    Code(CodeFlags),
    FunctionSections,
    DataSections,
    /// Bits of [`Settings::unprotected_transfers`].
    Unprotected(u32),
}

const TRAITS: &[(&str, Trait)] = &[
    ("stack-protector", Trait::Protector(StackProtector::Buffers)),
    ("stack-protector-strong", Trait::Protector(StackProtector::Strong)),
    ("stack-protector-all", Trait::Protector(StackProtector::All)),
    ("stack-clash-protection", Trait::Code(CodeFlags::STACK_CLASH_PROTECTION)),
    ("cf-protection", Trait::Code(CodeFlags::CF_PROTECTION)),
    ("frame-pointer", Trait::Code(CodeFlags::FRAME_POINTER)),
    ("no-red-zone", Trait::Code(CodeFlags::NO_RED_ZONE)),
    ("no-plt", Trait::Code(CodeFlags::NO_PLT)),
    ("no-jump-tables", Trait::Code(CodeFlags::NO_JUMP_TABLES)),
    ("no-tail-calls", Trait::Code(CodeFlags::NO_TAIL_CALLS)),
    ("function-sections", Trait::FunctionSections),
    ("data-sections", Trait::DataSections),
    ("no-branch-protection", Trait::Unprotected(1)),
    ("no-return-protection", Trait::Unprotected(2)),
];

impl Trait {
    /// Functions state their own options, since attributes may make them differ.
    fn is_written(self, settings: &Settings) -> bool {
        match self {
            Trait::Protector(_) => false,
            // This one marks the whole object as well.
            Trait::Code(flag) => flag == CodeFlags::CF_PROTECTION && settings.c.code_options.has(flag),
            Trait::FunctionSections => settings.function_sections,
            Trait::DataSections => settings.data_sections,
            Trait::Unprotected(kind) => settings.unprotected_transfers & kind != 0,
        }
    }
}

const LEVELS: [(&str, Level); 4] = [("O1", Level::O1), ("Os", Level::Os), ("O2", Level::O2), ("O3", Level::O3)];

pub struct Stored {
    pub module: Module,
    pub level: Level,
    /// What `-g` stored beside it, still to be read.
    pub debugging: Option<Vec<u8>>,
    /// What is left to do to a module of an earlier version, once `debugging` has been read into it.
    pub migration: Migration,
    traits: Vec<Trait>,
}

/// The words in the module's `asm` statements, among which are any symbols that they name.
pub fn words_in_assembly(module: &Module) -> HashSet<String> {
    let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"_.".contains(byte) && byte.is_ascii();
    let words = module.functions.iter().flat_map(Function::templates).flat_map(|text| text.split(is_separator));
    words.map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

/// Whether assembly defines or names something that merging might rename, or the unit has its own name for a function
/// that the back end calls.
fn depends_on_its_names(module: &Module) -> bool {
    let words = words_in_assembly(module);
    let is_named = |data: &SymbolData| data.is_local() && data.has(Attributes::USED) && words.contains(&*data.name);
    let is_substitute = |data: &SymbolData| data.attributes.intersects(Attributes::SUBSTITUTE);
    !module.assembly.is_empty() || module.symbols.iter().any(|(_, data)| is_named(data) || is_substitute(data))
}

/// The unit's `static` functions and variables, to be taken before it is optimized.
pub fn statics(module: &Module) -> Vec<Symbol> {
    module.symbols.iter().filter(|(_, data)| data.linkage == Linkage::Internal).map(|(symbol, _)| symbol).collect()
}

/// A definition that the optimizer removes leaves an external declaration behind. Under a static's name, the link would
/// give its visibility, its alignment and its kind to another unit's symbol of that name.
pub fn rename_removed(module: &mut Module, statics: &[Symbol]) {
    for &symbol in statics {
        let data = &mut module.symbols[symbol];
        if !data.is_local() {
            data.name = format!("{}.removed", data.name).into();
        }
    }
}

/// None for a unit that is to stay as it was compiled.
pub fn store(settings: &Settings, module: &Module) -> Option<Vec<u8>> {
    // The link prints all units in one syntax.
    if settings.intel_syntax && weft_x64::needs_assembler(module) {
        return None;
    }
    let (level, _) =
        LEVELS.iter().find(|level| level.1 == settings.optimizer.level).filter(|_| !depends_on_its_names(module))?;
    let traits: String = TRAITS.iter().filter(|it| it.1.is_written(settings)).map(|it| format!(" {}", it.0)).collect();
    let body = format!("{level}{traits}\n{}", weft_ir::print_module(module));
    Some(format!("{MAGIC} {VERSION} {:08x}\n{body}", crc32fast::hash(body.as_bytes())).into_bytes())
}

fn first_line(bytes: &[u8]) -> Option<(std::str::Split<'_, char>, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((std::str::from_utf8(&bytes[..end]).ok()?.split(' '), &bytes[end + 1..]))
}

/// Fails with what is wrong with the IR.
pub fn load(bytes: &[u8]) -> Result<Stored, String> {
    const DAMAGED: &str = "is damaged";
    let (mut header, body) = first_line(bytes).ok_or(DAMAGED)?;
    let version: u32 =
        header.next().filter(|&magic| magic == MAGIC).and_then(|_| header.next()?.parse().ok()).ok_or(DAMAGED)?;
    if version > VERSION {
        return Err(format!("is from a newer release (format {version}; this one reads up to {VERSION})"));
    } else if header.next() != Some(&format!("{:08x}", crc32fast::hash(body))) {
        return Err(DAMAGED.into());
    }
    let (mut words, text) = first_line(body).ok_or(DAMAGED)?;
    let newer = |what: &str| format!("is from a newer release ({what})");
    let level = words.next().and_then(|word| LEVELS.iter().find(|level| level.0 == word)).ok_or(DAMAGED)?.1;
    let named = |word| TRAITS.iter().find(|it| it.0 == word).map(|it| it.1).ok_or_else(|| newer(word));
    let mut words: Vec<&str> = words.collect();
    let features = weft_migrate::take_features_of_object(version, &mut words);
    let traits: Vec<Trait> = words.into_iter().map(named).collect::<Result<_, _>>()?;

    let (mut module, migration) = weft_migrate::open(text).map_err(|error| newer(&error.message))?;
    module.extend_features(features);
    give_to_functions(&traits, &mut module);
    Ok(Stored { module, level, debugging: None, migration, traits })
}

fn give_to_functions(traits: &[Trait], module: &mut Module) {
    let mut options = CodeOptions::default();
    for &stated in traits {
        match stated {
            Trait::Protector(protector) => options.stack_protector = Some(protector),
            Trait::Code(flag) => options.flags |= flag,
            Trait::FunctionSections | Trait::DataSections | Trait::Unprotected(_) => {}
        }
    }
    module.extend_code_options(options);
}

/// Settles what the one object that is made of all these units has as a whole.
pub fn apply_traits<'a>(units: impl Iterator<Item = &'a mut Stored>, settings: &mut Settings) {
    // As in GCC, this is the one protection that the link's own flags can add.
    let added =
        CodeOptions { flags: settings.c.code_options.flags & CodeFlags::CF_PROTECTION, ..CodeOptions::default() };
    let mut is_cf_protected = true;
    for Stored { traits, module, .. } in units {
        module.extend_code_options(added);
        is_cf_protected &=
            added.has(CodeFlags::CF_PROTECTION) || traits.contains(&Trait::Code(CodeFlags::CF_PROTECTION));
        settings.function_sections |= traits.contains(&Trait::FunctionSections);
        settings.data_sections |= traits.contains(&Trait::DataSections);
        for kind in [1, 2].into_iter().filter(|&kind| traits.contains(&Trait::Unprotected(kind))) {
            settings.unprotected_transfers |= kind;
        }
    }
    settings.c.code_options.flags.set(CodeFlags::CF_PROTECTION, is_cf_protected);
}
