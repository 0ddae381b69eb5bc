//! What build systems ask in order to recognise a compiler, and `--help`.

use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use weft_pp::printable;

use crate::command::{self, Query, Settings};
use crate::system::toolchain;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn gcc_version(settings: &Settings) -> String {
    settings.preprocessor.claimed_gcc_version().map(|part| part.to_string()).join(".")
}

pub fn answer(settings: &Settings, query: &Query) -> Vec<u8> {
    let library = |name: PathBuf| toolchain::find_file(&toolchain::library_folders(settings), &name).unwrap_or(name);
    let line = |path: PathBuf| [path.into_os_string().into_vec(), b"\n".to_vec()].concat();
    match query {
        Query::Help => command::help().into_bytes(),
        // Meson looks for the foundation's name.
        Query::Version => {
            let version = gcc_version(settings);
            format!("weft {VERSION} (compatible with GCC {version}; not from the Free Software Foundation)\n").into()
        }
        Query::MajorVersion => format!("{}\n", settings.preprocessor.claimed_gcc_version()[0]).into(),
        Query::FullVersion => format!("{}\n", gcc_version(settings)).into(),
        Query::Text(text) => format!("{text}\n").into(),
        Query::Target => format!("{}\n", settings.target().platform.triple).into(),
        Query::Sysroot => settings.preprocessor.sysroot.clone().map(line).unwrap_or_default(),
        Query::Program(name) => line(toolchain::program(settings, name)),
        // The folder beside libgcc holds GCC's own headers, which are not for Weft.
        Query::File(name) if name.starts_with("include") => line(PathBuf::from(weft_pp::SHIPPED_FOLDER)),
        Query::File(name) => line(library(name.clone())),
        Query::SearchFolders => {
            let list = |folders: &[PathBuf]| {
                folders.iter().map(|folder| format!("{}/", folder.display())).collect::<Vec<_>>().join(":")
            };
            let install = list(toolchain::libgcc_folder(settings).as_slice());
            let programs = list(&[&settings.tool_folders[..], &["/usr/bin".into()]].concat());
            let libraries = list(&toolchain::library_folders(settings));
            format!("install: {install}\nprograms: ={programs}\nlibraries: ={libraries}\n").into()
        }
    }
}

/// What `-v` says first. Configure scripts look for `gcc version`, and git for the only line with ` version ` in it.
pub fn banner(settings: &Settings) -> String {
    let version = gcc_version(settings);
    format!(
        "Target: {}\nThread model: posix\ngcc version {version} compatible (weft {VERSION}, which is not GCC)\n",
        settings.target().platform.triple
    )
}

/// The include path, between the lines that CMake and Meson look for.
pub fn include_path(settings: &Settings) -> String {
    let (quote, angled) = weft_pp::include_folders(&settings.preprocessor);
    let lines = |folders: Vec<PathBuf>| -> String {
        folders.into_iter().map(|folder| format!(" {}\n", printable(&folder.into_os_string().into_vec()))).collect()
    };
    let quote = lines(quote);
    let angled = lines(angled);
    format!(
        "#include \"...\" search starts here:\n{quote}#include <...> search starts here:\n{angled}End of search list.\n"
    )
}
