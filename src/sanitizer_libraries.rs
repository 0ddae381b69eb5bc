//! The sanitizers' run-time libraries on the linker's command line. They are the ones that come with libgcc.

use std::ffi::OsString;
use std::path::PathBuf;

use weft_ir::Sanitizers;

use crate::command::{Product, Settings};
use crate::failure::{Outcome, fail};
use crate::system::toolchain;

struct Library {
    /// As `-l` takes it.
    name: &'static str,
    /// What `-static-libNAME` puts into [`Linking::static_sanitizers`](crate::command::Linking::static_sanitizers).
    serves: Sanitizers,
    /// Debian's package of the shared library.
    package: &'static str,
}

const ADDRESS: Library = Library { name: "asan", serves: Sanitizers::ADDRESS, package: "libasan8" };
const THREAD: Library = Library { name: "tsan", serves: Sanitizers::THREAD, package: "libtsan2" };
const LEAK: Library = Library { name: "lsan", serves: Sanitizers::LEAK, package: "liblsan0" };
const UNDEFINED: Library = Library { name: "ubsan", serves: Sanitizers::ANY_UNDEFINED, package: "libubsan1" };

/// What a static copy of any of them calls.
const SYSTEM_LIBRARIES: [&str; 4] = ["-ldl", "-lrt", "-lpthread", "-lm"];

#[derive(Default)]
pub struct Arguments {
    /// For a library that replaces functions of the C library, which must be the first to define them.
    pub before_objects: Vec<OsString>,
    pub after_objects: Vec<OsString>,
}

pub fn arguments(settings: &Settings, folders: &[PathBuf]) -> Outcome<Arguments> {
    let linking = &settings.linking;
    let mut arguments = Arguments::default();
    let needed = settings.c.sanitization.enabled - settings.c.sanitization.trapping;
    if needed.is_empty() || linking.no_default_libraries || linking.product() == Product::Relocatable {
        return Ok(arguments);
    }

    let search = Search { settings, folders: [&linking.folders, folders].concat() };
    // libasan finds leaks too.
    let interceptor = [ADDRESS, THREAD, LEAK].into_iter().find(|library| needed.intersects(library.serves));
    if let Some(library) = &interceptor {
        arguments.before_objects = search.interceptor(library)?;
    }
    let undefined = Some(UNDEFINED).filter(|library| needed.intersects(library.serves));
    if let Some(library) = &undefined {
        arguments.after_objects = search.plain(library, &[], &[])?;
    }
    if interceptor.iter().chain(&undefined).any(|library| search.is_static(library)) {
        arguments.after_objects.extend(SYSTEM_LIBRARIES.map(OsString::from));
    }
    Ok(arguments)
}

struct Search<'a> {
    settings: &'a Settings,
    folders: Vec<PathBuf>,
}

impl Search<'_> {
    fn is_all_static(&self) -> bool {
        self.settings.linking.is_static || self.settings.linking.product() == Product::StaticPositionIndependent
    }

    fn is_static(&self, library: &Library) -> bool {
        self.is_all_static() || self.settings.linking.static_sanitizers.intersects(library.serves)
    }

    /// A library that starts before the program does, and takes the place of `malloc` and its kin.
    fn interceptor(&self, library: &Library) -> Outcome<Vec<OsString>> {
        if self.is_all_static() && library.serves != Sanitizers::LEAK {
            return fail(format!("cannot specify '-static' with '-fsanitize={}'", library.serves.spell()));
        }

        let is_program = self.settings.linking.product() != Product::Shared;
        let mut arguments = Vec::new();
        if is_program {
            arguments.push(self.find(library, "_preinit.o")?.into_os_string());
        }
        // A static copy belongs in the program, and serves its shared libraries from there.
        if is_program || !self.is_static(library) {
            arguments.extend(self.plain(library, &["--whole-archive"], &["--no-whole-archive"])?);
        }
        Ok(arguments)
    }

    /// `before` and `after` surround the library if it is an archive.
    fn plain(&self, library: &Library, before: &[&str], after: &[&str]) -> Outcome<Vec<OsString>> {
        let flag = format!("-l{}", library.name);
        let words = if self.is_static(library) {
            self.find(library, ".a")?;
            [&["--push-state", "-Bstatic"], before, &[&flag], after, &["--pop-state"]].concat()
        } else {
            self.find(library, ".so")?;
            vec!["--push-state", "--no-as-needed", &flag, "--pop-state"]
        };
        Ok(words.into_iter().map(OsString::from).collect())
    }

    fn find(&self, library: &Library, ending: &str) -> Outcome<PathBuf> {
        let file = format!("lib{}{ending}", library.name);
        match toolchain::find_file(&self.folders, &file) {
            Some(path) => Ok(path),
            None => fail(format!(
                "cannot find {file}, which '-fsanitize=' needs; on Debian, install the packages {} and libgcc-12-dev",
                library.package
            )),
        }
    }
}
