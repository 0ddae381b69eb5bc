//! How messages spell names.

use weft_pp::{Name, Preprocessor};

/// A name in quotes.
pub fn quote(pp: &Preprocessor, name: impl Into<Option<Name>>) -> String {
    match name.into() {
        Some(name) => format!("'{}'", pp.names.get(name)),
        None => "'<anonymous>'".to_owned(),
    }
}
