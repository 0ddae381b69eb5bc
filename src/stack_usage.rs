//! `-fstack-usage`: a file with a line for each function, such as `parse.c:12:5:parse<tab>48<tab>static`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

use weft_ir::{Symbol, Symbols};
use weft_pp::SourceMap;

use crate::auxiliary;
use crate::command::Settings;
use crate::failure::Outcome;
use crate::system::files;

const UNPOISONED: &str = "a panic ends the process";

struct Frame {
    function: Symbol,
    bytes: u32,
    /// It allocates more at run time.
    is_dynamic: bool,
}

#[derive(Default)]
pub struct StackUsage(Mutex<Vec<Frame>>);

impl StackUsage {
    pub fn record(&self, function: Symbol, bytes: u32, is_dynamic: bool) {
        self.0.lock().expect(UNPOISONED).push(Frame { function, bytes, is_dynamic });
    }

    pub fn write(self, settings: &Settings, source: &[u8], symbols: &Symbols, sources: &SourceMap) -> Outcome {
        let mut frames = self.0.into_inner().expect(UNPOISONED);
        frames.sort_by_key(|frame| (symbols[frame.function].location, frame.function));
        let mut text = Vec::new();
        for Frame { function, bytes, is_dynamic } in frames {
            let function = &symbols[function];
            let (file, line, column) = match sources.position(function.location) {
                Some(place) => (sources.file_name(place.file), place.line, place.column),
                None => (source, 0, 0),
            };
            let kind = if is_dynamic { "dynamic" } else { "static" };
            text.extend_from_slice(file);
            text.extend(format!(":{line}:{column}:{}\t{bytes}\t{kind}\n", function.name).bytes());
        }
        files::write(&auxiliary::path(settings, Path::new(OsStr::from_bytes(source)), "su"), text.into())
    }
}
