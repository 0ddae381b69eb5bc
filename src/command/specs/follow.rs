//! From spec files to more flags, and to the parts of the linker's command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::definitions::{Definitions, FLAG_SPECS};
use super::expansion::expand;
use super::words::{LinkSpecs, SpecWord};
use crate::failure::{Failure, Outcome, fail};

pub struct Followed {
    /// To go after those of the command line.
    pub flags: Vec<OsString>,
    pub link: LinkSpecs,
}

/// `folders` are those of `-B`, and `given` has the flags of the command line.
pub fn follow(files: &[PathBuf], folders: &[PathBuf], given: &[OsString]) -> Outcome<Followed> {
    let mut definitions = Definitions::default();
    for file in files {
        let path = folders.iter().map(|folder| folder.join(file)).find(|path| path.is_file()).unwrap_or(file.clone());
        let unreadable = |error| Failure::io(format!("cannot read the spec file {}", file.display()), &error);
        let text = std::fs::read_to_string(&path).map_err(unreadable)?;
        definitions.read(&text).or_else(|why| fail(format!("{}: {why}", file.display())))?;
    }

    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    expand_all(&definitions, given).or_else(|why| fail(format!("{}: {why}", names.join(", "))))
}

fn expand_all(definitions: &Definitions, given: &[OsString]) -> Result<Followed, String> {
    definitions.check_all_are_used()?;
    let without_dash = |flag: &OsString| flag.to_string_lossy().strip_prefix('-').map(str::to_owned);
    let mut seen: Vec<String> = given.iter().filter_map(without_dash).collect();

    let mut flags = Vec::new();
    for name in FLAG_SPECS {
        for word in expand(definitions, name, &seen)? {
            match word {
                SpecWord::Text(text) => flags.push(text),
                // GCC's own headers are meant, for which Weft has its own.
                SpecWord::File(name) if Path::new(&name) == "include" => flags.push(weft_pp::SHIPPED_FOLDER.into()),
                SpecWord::File(file) | SpecWord::OptionalFile(file) => {
                    return Err(format!("a search for '{}' is not supported in the spec '{name}'", file.display()));
                }
                SpecWord::Default => {}
            }
        }
        // Only this one adds to the driver's own command line, which the conditions test.
        if name == "self_spec" {
            seen.extend(flags.iter().filter_map(without_dash));
        }
    }

    let part = |name| if definitions.is_set(name) { expand(definitions, name, &seen).map(Some) } else { Ok(None) };
    let link = LinkSpecs {
        flags: part("link")?,
        folders: part("link_libgcc")?,
        start_files: part("startfile")?,
        end_files: part("endfile")?,
        libgcc: part("libgcc")?,
    };
    Ok(Followed { flags, link })
}
