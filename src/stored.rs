//! The IR as an `-flto` object stores it; `docs/lto.md` gives the format.

use std::collections::HashSet;

use weft_ir::{Attributes, Function, Module, SymbolData};
use weft_opt::Level;
use weft_x64::{Features, StackProtector};

use crate::command::Settings;

pub const SECTION: &str = ".weft.ir";
const MAGIC: &str = "weft-lto";
const VERSION: u32 = 1;

type Trait = (&'static str, fn(&Settings) -> bool, fn(&mut Settings));

/// What code generation must do for the whole program if any unit was compiled so. Later rows override earlier ones.
#[rustfmt::skip]
const TRAITS: &[Trait] = &[
    ("stack-protector", |s| s.backend.stack_protector == StackProtector::Buffers, |s| protect(s, StackProtector::Buffers)),
    ("stack-protector-strong", |s| s.backend.stack_protector == StackProtector::Strong, |s| protect(s, StackProtector::Strong)),
    ("stack-protector-all", |s| s.backend.stack_protector == StackProtector::All, |s| protect(s, StackProtector::All)),
    ("stack-clash-protection", |s| s.backend.stack_clash_protection, |s| s.backend.stack_clash_protection = true),
    ("cf-protection", |s| s.backend.cf_protection, |s| s.backend.cf_protection = true),
    ("frame-pointer", |s| s.backend.frame_pointer, |s| s.backend.frame_pointer = true),
    ("no-red-zone", |s| !s.backend.red_zone, |s| s.backend.red_zone = false),
    ("no-plt", |s| !s.backend.plt, |s| s.backend.plt = false),
    ("no-jump-tables", |s| !s.backend.jump_tables, |s| s.backend.jump_tables = false),
    ("no-tail-calls", |s| !s.backend.tail_calls, |s| s.backend.tail_calls = false),
    ("no-popcnt", |s| !s.backend.features.contains(Features::POPCNT), |s| s.backend.features -= Features::POPCNT),
    ("no-lzcnt", |s| !s.backend.features.contains(Features::LZCNT), |s| s.backend.features -= Features::LZCNT),
    ("no-bmi", |s| !s.backend.features.contains(Features::BMI), |s| s.backend.features -= Features::BMI),
    ("no-bmi2", |s| !s.backend.features.contains(Features::BMI2), |s| s.backend.features -= Features::BMI2),
    ("function-sections", |s| s.function_sections, |s| s.function_sections = true),
    ("data-sections", |s| s.data_sections, |s| s.data_sections = true),
];

const LEVELS: [(&str, Level); 4] = [("O1", Level::O1), ("Os", Level::Os), ("O2", Level::O2), ("O3", Level::O3)];

fn protect(settings: &mut Settings, protector: StackProtector) {
    settings.backend.stack_protector = settings.backend.stack_protector.max(protector);
}

pub struct Stored {
    pub module: Module,
    pub level: Level,
    /// What `-g` stored beside it, still to be read.
    pub debugging: Option<Vec<u8>>,
    traits: Vec<&'static Trait>,
}

/// The words in the module's `asm` statements, among which are any symbols that they name.
pub fn words_in_assembly(module: &Module) -> HashSet<String> {
    let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"_.".contains(byte) && byte.is_ascii();
    let words = module.functions.iter().flat_map(Function::templates).flat_map(|text| text.split(is_separator));
    words.map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

/// Whether assembly defines or names something that merging might rename.
fn depends_on_its_names(module: &Module) -> bool {
    let words = words_in_assembly(module);
    let is_named = |data: &SymbolData| data.is_local() && data.has(Attributes::USED) && words.contains(&*data.name);
    !module.assembly.is_empty() || module.symbols.iter().any(|(_, data)| is_named(data))
}

/// None for a unit that is to stay as it was compiled.
pub fn store(settings: &Settings, module: &Module) -> Option<Vec<u8>> {
    let (level, _) =
        LEVELS.iter().find(|level| level.1 == settings.optimizer.level).filter(|_| !depends_on_its_names(module))?;
    let traits: String = TRAITS.iter().filter(|it| it.1(settings)).map(|it| format!(" {}", it.0)).collect();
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
    let traits =
        words.map(|word| TRAITS.iter().find(|it| it.0 == word).ok_or_else(|| newer(word))).collect::<Result<_, _>>()?;
    Ok(Stored {
        module: weft_ir::read_module(text).map_err(|error| newer(&error.message))?,
        level,
        debugging: None,
        traits,
    })
}

impl Stored {
    pub fn apply_traits(&self, settings: &mut Settings) {
        self.traits.iter().for_each(|it| it.2(settings));
    }
}
