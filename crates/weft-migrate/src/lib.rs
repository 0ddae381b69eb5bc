//! Reads the IR that earlier releases stored. No other crate knows what an older version looked like.
//!
//! A migration has two steps. The first respells the text line for line and value for value, so that the current reader
//! finds faults on the right lines, and stored debugging information, which counts values, still fits. The second
//! rewrites the IR where one old instruction takes several new ones.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod version_1;

use weft_ir::{Module, ReadError};

pub use version_1::take_features_of_object;

/// The second step, which [`open`] leaves to be done.
#[derive(Default)]
#[must_use]
pub struct Migration(Option<version_1::Headings>);

impl Migration {
    pub fn finish(self, module: &mut Module) {
        if let Some(headings) = self.0 {
            version_1::rewrite(module, &headings);
        }
    }
}

/// Reads the text of a module, of this version or an earlier one.
pub fn read_module(text: &[u8]) -> Result<Module, ReadError> {
    let (mut module, migration) = open(text)?;
    migration.finish(&mut module);
    Ok(module)
}

/// As [`read_module`], but stops while the module still has the values that were stored.
pub fn open(text: &[u8]) -> Result<(Module, Migration), ReadError> {
    if !version_1::is_version_1(text) {
        return Ok((weft_ir::read_module(text)?, Migration(None)));
    }
    let (module, headings) = version_1::read(text)?;
    Ok((module, Migration(Some(headings))))
}
