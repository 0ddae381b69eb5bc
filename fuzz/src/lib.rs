//! What the targets that read C share.

use std::path::Path;

use weft_pp::{Options, Preprocessor};

/// Gives `work` a preprocessor on the text, with a stack as large as the compiler's own, and renders the diagnostics.
///
/// Only the headers inside the compiler can be found by a relative name, so a run does not depend on the machine.
pub fn with_preprocessor(text: &[u8], work: impl FnOnce(&mut Preprocessor) + Send) {
    let run = || {
        let options = Options { no_standard_folders: true, source_date: Some(0), ..Options::default() };
        let mut preprocessor = Preprocessor::new(&options, weft_c::HOST, Path::new("input.c"), text.to_vec());
        work(&mut preprocessor);
        let output = preprocessor.finish();
        output.diagnostics.render(&output.sources);
    };
    let thread = std::thread::Builder::new().stack_size(weft_base::limits::FRONT_END_STACK_BYTES);
    std::thread::scope(|scope| drop(thread.spawn_scoped(scope, run).expect("a thread can be started")));
}
