//! What `-g` knows of the sources behind a module: for the writers of DWARF, and as an `-flto` object stores it.

use std::path::Path;

use weft_base::Loc;
use weft_ir::source::{Declarations, Extent, UnitData};
use weft_ir::{ARCHIVE_VERSION, Module, read_archive, write_archive};
use weft_mach::{DebugOptions, Line, MacroEvent};
use weft_pp::{FileId, SourceMap};

use crate::auxiliary;
use crate::command::Settings;
use crate::system::files::working_folder;

pub const PRODUCER: &str = concat!("weft ", env!("CARGO_PKG_VERSION"));
pub const SECTION: &str = ".weft.debug";

/// Whatever gives a module's locations their meaning.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub sources: &'a SourceMap,
    pub declarations: &'a Declarations,
}

impl Lines<'_> {
    pub fn of(self, location: Loc) -> Option<Line> {
        let linked = &self.declarations.linked;
        if linked.units.is_empty() {
            return self
                .sources
                .position(location)
                .map(|position| Line { file: position.file.0, number: position.line });
        }
        linked.lines.get((location.0 as usize).checked_sub(1)?).map(|&(file, number)| Line { file, number })
    }
}

/// None without `-g`, or without a source.
pub fn debug_options(settings: &Settings, source: &Path, name: &[u8], lines: Lines<'_>) -> Option<DebugOptions> {
    let Lines { sources, declarations } = lines;
    let map = &settings.debug_prefix_map;
    let (units, files) = if !declarations.linked.units.is_empty() {
        (declarations.linked.units.clone(), declarations.linked.files.clone())
    } else if settings.debug.level > 0 && sources.file_count() > 0 {
        let unit = UnitData {
            name: map.apply(name),
            folder: map.apply(working_folder().as_os_str().as_encoded_bytes()),
            has_variables: settings.debug.level > 1,
            version: settings.debug.version,
            end: declarations.extent_after(Extent::default()),
        };
        (vec![unit], (0..sources.file_count() as u32).map(|file| map.apply(sources.file_name(FileId(file)))).collect())
    } else {
        return None;
    };
    let split_file = || map.apply(auxiliary::path(settings, source, "dwo").as_os_str().as_encoded_bytes());
    Some(DebugOptions {
        version: units.iter().map(|unit| unit.version).min()?,
        with_variables: units.iter().any(|unit| unit.has_variables),
        producer: if settings.debug.records_flags { producer_with_flags(settings) } else { PRODUCER.into() },
        is_compressed: settings.debug.compression == Some("zlib"),
        split_file: if settings.debug.is_split { Some(split_file()) } else { None },
        units,
        files,
        macros: macro_events(sources),
        type_lines: declarations.types.values().map(|it| lines.of(it.location)).collect(),
        variable_lines: declarations.variables.values().map(|it| lines.of(it.location)).collect(),
        routine_lines: declarations.routines.values().map(|it| lines.of(it.location)).collect(),
    })
}

pub fn producer_with_flags(settings: &Settings) -> String {
    let flags: String = settings.code_flags.iter().map(|flag| format!(" {flag}")).collect();
    format!("{PRODUCER}{flags}")
}

/// The directives that were kept, within the files that hold them. Those of the command line come before any file.
fn macro_events(sources: &SourceMap) -> Vec<MacroEvent> {
    let mut events = Vec::new();
    let mut open = Vec::<(Loc, FileId)>::new();
    let main = (Loc::NONE, FileId(0));
    let line = |location| sources.position(location).map_or(0, |position| position.line);
    for (location, directive) in &sources.definitions {
        let Some((word, text)) = directive.iter().position(|&byte| byte == b' ').map(|space| directive.split_at(space))
        else {
            continue;
        };
        let outward =
            std::iter::successors(Some(*location), |&inner| sources.included_from(inner)).filter(|&it| line(it) > 0);
        let mut within: Vec<_> = outward
            .filter_map(|it| Some((sources.included_from(it).unwrap_or_default(), sources.position(it)?.file)))
            .collect();
        within.extend((within.last() != Some(&main) && !(within.is_empty() && open.is_empty())).then_some(main));
        within.reverse();
        let shared = open.iter().zip(&within).take_while(|(one, other)| one == other).count();
        events.extend(open.drain(shared..).map(|_| MacroEvent::Leave));
        events.extend(
            within[shared..].iter().map(|&(from, file)| MacroEvent::Enter(Line { file: file.0, number: line(from) })),
        );
        open = within;
        let defines = word == b"#define";
        let text = text[1..].to_vec();
        events.push(MacroEvent::Directive { line: line(*location), defines, text });
    }
    if open.is_empty() && !events.is_empty() {
        events.push(MacroEvent::Enter(Line { file: 0, number: 0 }));
        open.push(main);
    }
    events.extend(open.iter().map(|_| MacroEvent::Leave));
    events
}

/// The contents of [`SECTION`]: a version, a checksum and an archive.
pub fn store(module: &Module, options: &DebugOptions, lines: Lines<'_>) -> Vec<u8> {
    let unit = &options.units[0];
    // Its functions may end up in a unit from another folder.
    let whole = |name: &Vec<u8>| {
        if name.starts_with(b"/") || !unit.folder.starts_with(b"/") {
            name.clone()
        } else {
            [&unit.folder[..], b"/", name].concat()
        }
    };
    let line_of = |location| lines.of(location).map(|line| (line.file, line.number));
    let archive = write_archive(module, unit, options.files.iter().map(whole).collect(), &line_of);
    [&ARCHIVE_VERSION.to_le_bytes()[..], &crc32fast::hash(&archive).to_le_bytes(), &archive].concat()
}

/// Reads what [`store`] made into the module, as the unit after `earlier`. Fails with what is wrong with it.
pub fn load(bytes: &[u8], module: &mut Module, earlier: Extent) -> Result<Extent, &'static str> {
    const DAMAGED: &str = "is damaged";
    let (version, rest) = bytes.split_first_chunk().ok_or(DAMAGED)?;
    let (checksum, archive) = rest.split_first_chunk().ok_or(DAMAGED)?;
    if u32::from_le_bytes(*version) != ARCHIVE_VERSION {
        return Err("is from another release");
    } else if u32::from_le_bytes(*checksum) != crc32fast::hash(archive) {
        return Err(DAMAGED);
    }
    read_archive(archive, module, earlier).ok_or("does not match the IR")
}
