//! The objects that a link took in, from the linker's trace, and what each defines and needs.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use weft_ir::{Linkage, Module, SymbolData};

use crate::debugging;
use crate::failure::warn;
use crate::stored::{self, Stored};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Weak,
    Common,
    Strong,
}

pub struct Input {
    /// The object, or the archive that it is a member of.
    pub file: PathBuf,
    pub member: Option<PathBuf>,
    /// The global names.
    pub defines: HashMap<String, Binding>,
    pub needs: Vec<String>,
    pub stored: Option<Stored>,
}

impl Input {
    pub fn is_member(&self) -> bool {
        self.member.is_some()
    }

    /// What tells it from the other inputs of a link.
    pub fn origin(&self) -> (&Path, Option<&Path>) {
        (&self.file, self.member.as_deref())
    }
}

/// The inputs whose IR is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IrOf {
    None,
    LooseObjects,
    All,
}

fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The file and the member on a line of the trace. GNU ld writes `(archive)member`; the others, `archive(member)`.
fn parse_line(line: &[u8]) -> (&Path, Option<&[u8]>) {
    let find = |mark: u8| line.iter().rposition(|&byte| byte == mark).filter(|_| !path(line).exists());
    match (line, find(b'('), find(b')')) {
        ([b'(', ..], _, Some(close)) => (path(&line[1..close]), Some(&line[close + 1..])),
        ([.., b')'], Some(open), _) => (path(&line[..open]), Some(&line[open + 1..line.len() - 1])),
        _ => (path(line), None),
    }
}

/// In the linker's order. None if some object cannot be found again, so that what it needs is not known.
///
/// `note_other_file` is shown each archive, shared library and script.
pub fn read_inputs(trace: &[u8], ir_of: IrOf, mut note_other_file: impl FnMut(&Path)) -> Option<Vec<Input>> {
    let mut files: HashMap<&Path, Vec<u8>> = HashMap::new();
    let mut archives: HashMap<&Path, Members> = HashMap::new();
    let mut inputs = Vec::new();
    let mut seen = HashSet::new();
    for line in trace.split(|&byte| byte == b'\n').filter(|line| !line.is_empty() && seen.insert(*line)) {
        let (file, member) = parse_line(line);
        let bytes = match files.entry(file) {
            Entry::Occupied(entry) => &**entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(std::fs::read(file).ok()?),
        };
        let Some(name) = member else {
            match describe(file, None, bytes, ir_of != IrOf::None) {
                Some(input) => inputs.push(input),
                None => note_other_file(file),
            }
            continue;
        };
        let members = match archives.entry(file) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(list_members(bytes)?),
        };
        if bytes.starts_with(&object::archive::THIN_MAGIC) {
            // It holds paths that start from its own folder. A trace shows them as they are, or with that folder.
            let folder = if members.contains_key(name) { file.parent()? } else { Path::new("") };
            let contents = std::fs::read(folder.join(path(name))).ok()?;
            inputs.push(describe(file, Some(name), &contents, ir_of == IrOf::All)?);
            continue;
        }
        // The trace does not tell which of two namesakes was taken, so both count as foreign.
        let namesakes = members.get(name)?;
        for &(start, size) in namesakes {
            // The reader needs more alignment than an archive gives its members.
            let aligned = bytes.get(start as usize..)?.get(..size as usize)?.to_vec();
            inputs.push(describe(file, Some(name), &aligned, ir_of == IrOf::All && namesakes.len() == 1)?);
        }
    }
    Some(inputs)
}

/// By name, where each member lies in its archive.
type Members = HashMap<Vec<u8>, Vec<(u64, u64)>>;

fn list_members(archive: &[u8]) -> Option<Members> {
    let mut members = Members::new();
    for member in ArchiveFile::parse(archive).ok()?.members().flatten() {
        members.entry(member.name().into()).or_default().push(member.file_range());
    }
    Some(members)
}

/// None for what is no relocatable object: an archive, a shared library or a script.
fn describe(file: &Path, member: Option<&[u8]>, bytes: &[u8], wants_ir: bool) -> Option<Input> {
    let object = object::File::parse(bytes).ok().filter(|object| object.kind() == ObjectKind::Relocatable)?;
    let mut input = Input {
        file: file.into(),
        member: member.map(|name| path(name).into()),
        defines: HashMap::new(),
        needs: Vec::new(),
        stored: None,
    };
    for symbol in object.symbols().filter(|symbol| !symbol.is_local()) {
        let name = String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default()).into_owned();
        if symbol.is_undefined() {
            input.needs.push(name);
        } else {
            let unless_weak = if symbol.is_common() { Binding::Common } else { Binding::Strong };
            input.defines.insert(name, if symbol.is_weak() { Binding::Weak } else { unless_weak });
        }
    }
    let Some(section) = object.section_by_name(stored::SECTION).filter(|_| wants_ir) else { return Some(input) };
    let describes_the_code = |stored: &Stored| has_same_symbols(&stored.module, &input);
    let loaded = stored::load(section.data().unwrap_or_default());
    match loaded
        .and_then(|stored| Some(stored).filter(describes_the_code).ok_or("does not match the object's symbols".into()))
    {
        Ok(stored) => {
            let debugging = object.section_by_name(debugging::SECTION).and_then(|it| Some(it.data().ok()?.to_vec()));
            input.stored.insert(stored).debugging = debugging;
        }
        Err(why) => {
            let member = member.map_or(String::new(), |name| format!("({})", String::from_utf8_lossy(name)));
            warn(&format!("{}{member}: the IR {why}; its machine code is used instead", file.display()));
        }
    }
    Some(input)
}

/// Tools such as `objcopy` rename and rebind an object's symbols, and leave its IR as it was.
fn has_same_symbols(module: &Module, input: &Input) -> bool {
    let globals = || module.symbols.iter().map(|(_, data)| data).filter(|data| !data.is_local());
    let defined = || globals().filter(|data| data.is_emitted());
    let has_same_binding = |data: &SymbolData| {
        input.defines.get(&*data.name).is_some_and(|&it| (it == Binding::Weak) == (data.linkage == Linkage::Weak))
    };

    let in_assembly = stored::words_in_assembly(module);
    let mut known: HashSet<&str> = globals().map(|data| &*data.name).collect();
    known.extend(in_assembly.iter().map(String::as_str));
    known.extend(weft_x64::runtime_names().map(|name| -> &str { name }));
    known.insert(weft_x64::PROFILER_NAME);
    // The back end and the assembler add references of their own, such as `_GLOBAL_OFFSET_TABLE_`.
    let is_expected = |name: &String| known.contains(name.as_str()) || name.starts_with('_') || name.contains('@');

    defined().count() == input.defines.len() && defined().all(has_same_binding) && input.needs.iter().all(is_expected)
}

/// The names that a linked program or library offers to the dynamic linker.
pub fn exports(linked: &[u8]) -> Option<Vec<String>> {
    let file = object::File::parse(linked).ok()?;
    file.dynamic_symbols()
        .filter(|symbol| !symbol.is_undefined())
        .map(|symbol| symbol.name().ok().map(str::to_owned))
        .collect()
}
