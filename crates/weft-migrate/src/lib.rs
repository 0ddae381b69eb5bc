//! Reads the IR that earlier releases stored. No other crate knows what an older version looked like.
//!
//! Internal to `weft`: nothing here is a stable interface.

use weft_ir::{Module, ReadError};

/// Reads the text of a module, of this version or an earlier one.
pub fn read_module(text: &[u8]) -> Result<Module, ReadError> {
    let current = String::from_utf8_lossy(text).replacen("wir 1", "wir 2", 1);
    weft_ir::read_module(current.as_bytes())
}
