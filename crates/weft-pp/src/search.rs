//! Which file an `#include` means, and its text.
//!
//! Every answer is remembered, so including a header again costs one hash look-up and no system call. A folder that
//! lacks `bits/` is not asked for anything under `bits/` again. A file is read once, by whatever paths it is reached.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use rustix::buffer::spare_capacity;
use rustix::io::retry_on_intr;
use weft_base::limits;

use crate::clean::{clean, wide_encoding};
use crate::names::Name;
use crate::options::{Options, Standard};
use crate::precompiled;
use crate::source_map::{BufferId, FileId, SourceMap};

/// The name of the folder of the headers inside the compiler. `-isystem` takes it too.
pub const SHIPPED_FOLDER: &str = "/weft-builtin";

/// A file that the translation read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    pub system: bool,
}

struct Folder {
    /// `None` for the headers inside the compiler.
    path: Option<PathBuf>,
    system: bool,
    /// Whether it has a subfolder of this name.
    subfolders: FxHashMap<Box<[u8]>, bool>,
}

/// The folders for `"..."` alone, and those for both kinds of name. Missing and repeated ones are left out.
fn folders(options: &Options) -> (Vec<Folder>, Vec<Folder>) {
    let rooted = |path: &Path| match &options.sysroot {
        Some(root) => root.join(path.strip_prefix("/").unwrap_or(path)),
        None => path.to_owned(),
    };
    let admit = |paths: &[PathBuf], system: bool, seen: &mut Vec<(u64, u64)>| -> Vec<Folder> {
        let existing = paths.iter().filter_map(|path| {
            let path =
                path.as_os_str().as_bytes().strip_prefix(b"=").map_or(path.clone(), |rest| rooted(as_path(rest)));
            let identity = identity(&fs::metadata(&path).ok().filter(Metadata::is_dir)?);
            (!seen.contains(&identity)).then(|| seen.push(identity)).map(|()| path)
        });
        existing.map(|path| Folder { path: Some(path), system, subfolders: FxHashMap::default() }).collect()
    };
    // A system folder keeps its place and its nature even if `-I` or `-iquote` names it too.
    let mut seen = Vec::new();
    let mut system = admit(&options.system_folders, true, &mut seen);
    if !options.no_standard_folders || options.system_folders.iter().any(|path| path == Path::new(SHIPPED_FOLDER)) {
        system.push(Folder { path: None, system: true, subfolders: FxHashMap::default() });
    }
    if !options.no_standard_folders {
        let standard = options.target.platform.include_folders.iter().map(|path| rooted(Path::new(path)));
        system.extend(admit(&Vec::from_iter(standard), true, &mut seen));
    }
    system.extend(admit(&options.last_folders, true, &mut seen));

    let mut seen_for_quotes = seen.clone();
    let first_user_folder = seen.len();
    let mut both = admit(&options.user_folders, false, &mut seen);
    both.extend(system);

    // The two lists are searched as one, so a folder at their seam would be searched twice in a row.
    let mut quote = admit(&options.quote_folders, false, &mut seen_for_quotes);
    if seen_for_quotes.last() == seen.get(first_user_folder) {
        quote.pop();
    }
    (quote, both)
}

/// The folders on disk that are searched for `"..."` alone, and those that are searched for `<...>` too.
pub fn include_folders(options: &Options) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (quote, both) = folders(options);
    let paths = |folders: Vec<Folder>| folders.into_iter().filter_map(|folder| folder.path).collect();
    (paths(quote), paths(both))
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// A file's contents, and what is known about including it again.
pub(crate) struct Source {
    pub buffer: BufferId,
    /// While this macro is defined, the file amounts to nothing.
    pub guard: Option<Name>,
    pub once: bool,
    pub was_entered: bool,
}

/// One reading of a header.
pub(crate) struct Entered {
    pub found: Found,
    /// 1 for a header that the main file includes.
    pub depth: usize,
    /// It is read before the main file's first line.
    pub is_in_prelude: bool,
}

/// A file as one path reaches it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    /// Index in [`Search::sources`].
    pub source: usize,
    pub name: FileId,
    /// Where `#include_next` goes on from.
    pub next_folder: Option<usize>,
    pub system: bool,
    pub shipped: bool,
}

pub(crate) struct Search {
    folders: Vec<Folder>,
    /// Where the search for `<...>` starts.
    pub angled_start: usize,
    /// As in GCC, only the first header that the user includes may be a precompiled one.
    pub takes_precompiled: bool,
    pub sources: Vec<Source>,
    pub dependencies: Vec<Dependency>,
    /// Kept only for `-H`.
    pub entered: Vec<Entered>,
    /// By [`FileId`].
    is_dependency: Vec<bool>,
    by_identity: FxHashMap<(u64, u64), usize>,
    by_path: FxHashMap<Box<[u8]>, Option<(usize, FileId)>>,
    /// By the folder that the search starts in, and the name.
    answers: Vec<FxHashMap<Box<[u8]>, Option<Found>>>,
    shipped: fn(&str) -> Option<&'static str>,
    trigraphs: bool,
}

impl Search {
    pub fn new(options: &Options, shipped: fn(&str) -> Option<&'static str>) -> Search {
        let (mut folders, both) = folders(options);
        let angled_start = folders.len();
        folders.extend(both);
        Search {
            answers: vec![FxHashMap::default(); folders.len() + 1],
            folders,
            angled_start,
            takes_precompiled: false,
            sources: Vec::new(),
            dependencies: Vec::new(),
            entered: Vec::new(),
            is_dependency: Vec::new(),
            by_identity: FxHashMap::default(),
            by_path: FxHashMap::default(),
            shipped,
            trigraphs: options.trigraphs || (!options.dialect.gnu && options.dialect.standard < Standard::C23),
        }
    }

    /// Takes the map's whole text as the main file.
    pub fn adopt_main(&mut self, path: &Path, map: &mut SourceMap) -> (Found, io::Result<()>) {
        let checked = check_text(&map.text, 0);
        if checked.is_err() {
            map.text.clear();
        }
        let source = self.add_source(map, 0);
        self.sources[source].was_entered = true;
        if let Ok(metadata) = fs::metadata(path) {
            self.by_identity.insert(identity(&metadata), source);
        }
        let name = map.file_id(path.as_os_str().as_bytes());
        self.is_dependency.push(true);
        (Found { source, name, next_folder: None, system: false, shipped: false }, checked)
    }

    /// Looks in `folder` alone, which is empty or ends in a slash.
    pub fn find_in(&mut self, folder: &[u8], name: &[u8], map: &mut SourceMap) -> io::Result<Option<Found>> {
        let found = self.open_header(&[folder, name].concat(), map)?;
        Ok(found.map(|(source, name)| Found { source, name, next_folder: Some(0), system: false, shipped: false }))
    }

    /// Looks in the search path, from folder number `start` on.
    pub fn find_from(&mut self, start: usize, name: &[u8], map: &mut SourceMap) -> io::Result<Option<Found>> {
        if let Some(&answer) = self.answers[start].get(name) {
            return Ok(answer);
        }
        let mut answer = None;
        for index in start..self.folders.len() {
            let Folder { path, system, subfolders } = &mut self.folders[index];
            let system = *system;
            let shipped = path.is_none();
            let opened = if let Some(path) = path {
                if let Some(subfolder) = memchr::memchr(b'/', name).map(|slash| &name[..slash])
                    && !*subfolders.entry(subfolder.into()).or_insert_with(|| path.join(as_path(subfolder)).is_dir())
                {
                    continue;
                }
                let path = path.join(as_path(name));
                let path = path.as_os_str().as_bytes();
                // The standard folders, which follow the shipped one, hold no precompiled headers.
                let is_standard = || self.folders[..index].iter().any(|folder| folder.path.is_none());
                if !self.takes_precompiled || is_standard() {
                    self.open(path, map)?
                } else {
                    self.open_header(path, map)?
                }
            } else {
                self.open_shipped(name, map)
            };
            if let Some((source, name)) = opened {
                answer = Some(Found { source, name, next_folder: Some(index + 1), system, shipped });
                break;
            }
        }
        self.answers[start].insert(name.into(), answer);
        Ok(answer)
    }

    fn open_shipped(&mut self, name: &[u8], map: &mut SourceMap) -> Option<(usize, FileId)> {
        let text = (self.shipped)(str::from_utf8(name).ok()?)?;
        let path = [SHIPPED_FOLDER.as_bytes(), b"/", name].concat();
        if let Some(&known) = self.by_path.get(&path[..]) {
            return known;
        }
        let start = map.text.len();
        map.text.extend_from_slice(text.as_bytes());
        let opened = Some((self.add_source(map, start), map.file_id(&path)));
        self.by_path.insert(path.into(), opened);
        opened
    }

    /// Opens the header, or else the precompiled header that stands in its place.
    fn open_header(&mut self, path: &[u8], map: &mut SourceMap) -> io::Result<Option<(usize, FileId)>> {
        let opened = self.open(path, map)?;
        if opened.is_some() || !self.takes_precompiled {
            return Ok(opened);
        }
        precompiled::header_behind(as_path(path)).map_or(Ok(None), |header| self.open(&header, map))
    }

    fn open(&mut self, path: &[u8], map: &mut SourceMap) -> io::Result<Option<(usize, FileId)>> {
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        let source = match File::open(as_path(path)) {
            Ok(file) => self.read(&file, map)?,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => return Err(error),
        };
        let opened = source.map(|source| (source, map.file_id(path)));
        self.by_path.insert(path.into(), opened);
        Ok(opened)
    }

    fn read(&mut self, file: &File, map: &mut SourceMap) -> io::Result<Option<usize>> {
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Ok(None);
        }
        if let Some(&source) = self.by_identity.get(&identity(&metadata)) {
            return Ok(Some(source));
        }
        let start = map.text.len();
        let size = metadata.len() as usize;
        let read = if metadata.is_file() && (1..limits::SOURCE_BYTES).contains(&size) {
            append_file(file, size, &mut map.text)
        } else {
            file.take(limits::SOURCE_BYTES as u64).read_to_end(&mut map.text).map(drop)
        };
        read.and_then(|()| check_text(&map.text, start)).inspect_err(|_| map.text.truncate(start))?;
        let source = self.add_source(map, start);
        self.by_identity.insert(identity(&metadata), source);
        Ok(Some(source))
    }

    fn add_source(&mut self, map: &mut SourceMap, start: usize) -> usize {
        let splices = clean(&mut map.text, start, self.trigraphs, &mut map.trigraphs);
        self.sources.push(Source {
            buffer: map.close_buffer(start, splices),
            guard: None,
            once: false,
            was_entered: false,
        });
        self.sources.len() - 1
    }

    /// Notes that the translation depends on the file of this name, unless that is known.
    pub fn depend_on(&mut self, name: FileId, system: bool, map: &SourceMap) {
        self.is_dependency.resize(map.file_count(), false);
        if !std::mem::replace(&mut self.is_dependency[name.0 as usize], true) {
            self.dependencies.push(Dependency { path: as_path(map.file_name(name)).to_owned(), system });
        }
    }
}

/// Reads a file of known size. That takes one system call, where `read_to_end` starts small and asks again at the end.
fn append_file(file: &File, size: usize, text: &mut Vec<u8>) -> io::Result<()> {
    let end = text.len() + size;
    // The buffer's closing newline and NUL follow.
    text.reserve(size + 2);
    while text.len() < end {
        if retry_on_intr(|| rustix::io::read(file, spare_capacity(text)))? == 0 {
            break;
        }
    }
    text.truncate(end);
    Ok(())
}

/// Refuses the file at `text[start..]` if it cannot be read as C.
fn check_text(text: &[u8], start: usize) -> io::Result<()> {
    if text.len() >= limits::SOURCE_BYTES {
        return Err(io::Error::other(too_much_source()));
    }
    match wide_encoding(&text[start..]) {
        Some(encoding) => Err(io::Error::other(format!("the file is encoded as {encoding}; save it as UTF-8"))),
        None => Ok(()),
    }
}

pub(crate) fn too_much_source() -> String {
    format!("the translation unit is too large (the limit is {} MiB of source)", limits::SOURCE_BYTES >> 20)
}
