//! `-mcmodel=medium`: which objects may lie beyond the reach of the code.

use weft_ir::{Attributes, Definition, Linkage, SymbolData};
use weft_pp::Diagnostics;

use crate::options::Options;

const USUAL_THRESHOLD: u64 = 65536;

/// `declared_size` is that of the variable's type, if it is complete.
pub fn mark(variable: &mut SymbolData, declared_size: Option<u64>, options: &Options, diagnostics: &mut Diagnostics) {
    if variable.has(Attributes::FUNCTION) || variable.thread_local.is_some() {
        return;
    }

    let threshold = options.large_data_threshold.unwrap_or(USUAL_THRESHOLD);
    let is_large = match (&variable.section, &variable.definition) {
        (Some(section), _) => matches!(&**section, ".ldata" | ".lbss"),
        (None, Definition::Data(data)) => data.size > threshold,
        // Another unit may define it with any size.
        (None, _) => declared_size.is_none_or(|size| size == 0 || size > threshold),
    };
    if is_large && variable.linkage == Linkage::Common {
        let message = format!("the large common symbol '{}' is not supported; use '-fno-common'", variable.name);
        diagnostics.error(variable.location, message);
    }
    if is_large {
        variable.attributes |= Attributes::LARGE;
    }
}
