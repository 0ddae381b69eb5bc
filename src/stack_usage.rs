//! How much stack each function takes: `-Wstack-usage=`, `-Wframe-larger-than=`, and for `-fstack-usage` a file with
//! lines such as `parse.c:12:5:parse<tab>48<tab>static`.

use std::path::Path;
use std::sync::Mutex;

use weft_base::Loc;
use weft_ir::{Symbol, Symbols};
use weft_mach::Finished;
use weft_pp::{Diagnostics, SourceMap, Warning};

use crate::auxiliary;
use crate::command::Settings;
use crate::failure::Outcome;

const UNPOISONED: &str = "a panic ends the process";

struct Frame {
    function: Symbol,
    /// From above the return address down to the stack pointer.
    bytes: u64,
    slot_bytes: u64,
    /// It allocates more at run time.
    is_dynamic: bool,
}

#[derive(Default)]
pub struct StackUsage(Mutex<Vec<Frame>>);

impl StackUsage {
    /// A link has no sources to name, and its units have been reported on.
    pub fn is_wanted(settings: &Settings, diagnostics: &Diagnostics) -> bool {
        let has_limit =
            [Warning::StackUsage, Warning::FrameLargerThan].iter().any(|&it| diagnostics.limit(it).is_some());
        (settings.stack_usage || has_limit) && !settings.optimizer.is_linked
    }

    pub fn record(&self, function: Symbol, code: &Finished, is_dynamic: bool) {
        let frame = Frame { function, bytes: code.frame_bytes.into(), slot_bytes: code.slot_bytes.into(), is_dynamic };
        self.0.lock().expect(UNPOISONED).push(frame);
    }

    pub fn report(
        self,
        settings: &Settings,
        source: &Path,
        symbols: &Symbols,
        sources: &SourceMap,
        diagnostics: &mut Diagnostics,
    ) -> Outcome {
        let mut frames = self.0.into_inner().expect(UNPOISONED);
        frames.sort_by_key(|frame| (symbols[frame.function].location, frame.function));
        for frame in &frames {
            frame.warn(symbols[frame.function].location, diagnostics);
        }
        if !settings.stack_usage {
            return Ok(());
        }

        let mut text = Vec::new();
        for Frame { function, bytes, is_dynamic, .. } in frames {
            let function = &symbols[function];
            let (file, line, column) = match sources.position(function.location) {
                Some(place) => (sources.file_name(place.file), place.line, place.column),
                None => (source.as_os_str().as_encoded_bytes(), 0, 0),
            };
            let kind = if is_dynamic { "dynamic" } else { "static" };
            text.extend_from_slice(file);
            text.extend(format!(":{line}:{column}:{}\t{bytes}\t{kind}\n", function.name).bytes());
        }
        auxiliary::write(settings, source, "su", text)
    }
}

impl Frame {
    fn warn(&self, location: Loc, diagnostics: &mut Diagnostics) {
        match diagnostics.limit(Warning::StackUsage) {
            Some(_) if self.is_dynamic => {
                diagnostics.warn(Warning::StackUsage, location, "stack usage might be unbounded")
            }
            Some(limit) if self.bytes > limit => {
                diagnostics.warn(Warning::StackUsage, location, format!("stack usage is {} bytes", self.bytes));
            }
            _ => {}
        }
        if let Some(limit) = diagnostics.limit(Warning::FrameLargerThan).filter(|&limit| self.slot_bytes > limit) {
            let message = format!("the frame size of {} bytes is larger than {limit} bytes", self.slot_bytes);
            diagnostics.warn(Warning::FrameLargerThan, location, message);
        }
    }
}
