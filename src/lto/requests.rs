//! What the user asks of the linker, by flags and scripts, that bears on the names in the program.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

/// Flags under which a name need not mean its definition, so that calls cannot be resolved early.
const REDIRECTING: [&str; 2] = ["wrap", "just-symbols"];
/// Flags that can refer to any symbol.
const REFERRING: [&str; 7] = ["undefined", "require-defined", "entry", "script", "default-script", "init", "fini"];
const SHORT_REFERRING: [&str; 4] = ["-u", "-e", "-T", "-dT"];

#[derive(Default)]
pub struct Requests {
    pub redirects: bool,
    pub may_name_anything: bool,
    pub takes_whole_archives: bool,
    pub hides_archives: bool,
    /// `--start-lib` has loose objects taken only at need, like the members of an archive.
    pub has_lazy_objects: bool,
    /// The words of the scripts and of `--defsym`, among which are the symbols that they name.
    pub named: HashSet<String>,
    /// The symbols to which those give a value, which replaces any object's definition.
    pub assigned: HashSet<String>,
    /// How the names of the files end whose sections a script places, as in `*boot.o(.text)`.
    placed_files: Vec<String>,
}

impl Requests {
    pub fn of<'a>(arguments: impl Iterator<Item = &'a OsStr>) -> Requests {
        let mut requests = Requests::default();
        let mut previous = String::new();
        for argument in arguments {
            let text = argument.to_string_lossy();
            // The linker takes a long flag with one dash or two, and its value after `=` or as the next argument.
            let (flag, value) = match text.strip_prefix('-') {
                Some(flag) => {
                    flag.trim_start_matches('-').split_once('=').unwrap_or((flag.trim_start_matches('-'), ""))
                }
                None => (previous.as_str(), &*text),
            };

            requests.redirects |= REDIRECTING.contains(&flag) || text.starts_with('@');
            requests.may_name_anything |= REFERRING.contains(&flag);
            requests.may_name_anything |= SHORT_REFERRING.iter().any(|short| text.starts_with(short));
            requests.takes_whole_archives |= flag == "whole-archive";
            requests.hides_archives |= flag == "exclude-libs";
            requests.has_lazy_objects |= flag == "start-lib";

            match flag {
                "defsym" => requests.note_script(value),
                "version-script" | "dynamic-list" | "Map" => {}
                _ => requests.note_if_script(Path::new(text.strip_prefix("-T").unwrap_or(value))),
            }
            previous = if value.is_empty() { flag.to_owned() } else { String::new() };
        }
        requests
    }

    /// The linker reads as a script any input that is neither an object nor an archive.
    pub fn note_if_script(&mut self, path: &Path) {
        let mut start = [0; 4];
        if !path.is_file() || std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_err() {
            return;
        }
        if !matches!(&start, b"\x7fELF" | b"!<ar" | b"!<th") {
            self.note_script(&String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()));
        }
    }

    /// Whether a script picks sections by this file's name, which the object for the whole program does not have.
    pub fn places_by_name(&self, file: &Path) -> bool {
        self.placed_files.iter().any(|end| file.as_os_str().as_encoded_bytes().ends_with(end.as_bytes()))
    }

    fn note_script(&mut self, script: &str) {
        let is_separator =
            |letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && !"_.$".contains(letter);
        let words = || script.split(is_separator).filter(|word| !word.is_empty());
        self.may_name_anything |= words().any(|word| word == "INCLUDE");
        self.named.extend(words().map(str::to_owned));
        if words().any(|word| word == "SECTIONS") {
            let is_file = |word: &&str| word.len() > 2 && [".o", ".obj", ".a"].iter().any(|end| word.ends_with(end));
            self.placed_files.extend(words().filter(is_file).map(str::to_owned));
        }

        // An assignment's target is the last word before its `=`. `PROVIDE` yields to a definition.
        for (end, _) in script.match_indices('=') {
            let mut before = script[..end].rsplit(is_separator).filter(|word| !word.is_empty());
            let target = before.next();
            if !before.next().is_some_and(|word| word.starts_with("PROVIDE")) {
                self.assigned.extend(target.map(str::to_owned));
            }
        }
    }
}
