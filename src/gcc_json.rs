//! Diagnostics in the shape of GCC 12's `-fdiagnostics-format=json`.
//!
//! Each error or warning is an element of one array, and its notes are its children. Whatever happens in a macro is
//! placed at the call.

use serde_json::{Value, json};
use weft_base::Loc;
use weft_pp::{Diagnostics, Label, Shown, SourceMap, display_width, printable};

/// One line of JSON.
pub fn array(diagnostics: &Diagnostics, sources: &SourceMap) -> String {
    let mut elements: Vec<Value> = Vec::new();
    for shown in diagnostics.shown(sources) {
        let mut element = element(&shown, sources);
        if shown.is_attached
            && let Some(Value::Array(children)) = elements.last_mut().map(|parent| &mut parent["children"])
        {
            children.push(element);
        } else {
            element["children"] = json!([]);
            element["column-origin"] = json!(1);
            elements.push(element);
        }
    }
    format!("{}\n", Value::Array(elements))
}

fn element(shown: &Shown<'_>, sources: &SourceMap) -> Value {
    let kind = match shown.label {
        Label::Error => "error",
        Label::Fatal => "fatal error",
        Label::Warning => "warning",
        Label::Note => "note",
    };
    let locations = Vec::from_iter(caret(shown.loc, sources).map(|caret| json!({ "caret": caret })));
    let message = printable(shown.message.as_bytes());

    let mut element = json!({ "kind": kind, "message": message, "locations": locations, "escape-source": false });
    if let Some(flag) = shown.flag() {
        element["option"] = json!(flag);
    }
    element
}

fn caret(loc: Loc, sources: &SourceMap) -> Option<Value> {
    let position = sources.position(loc)?;
    let before = sources.line_text(loc).get(..position.column as usize - 1).unwrap_or_default();
    let column = display_width(before) + 1;
    Some(json!({
        "file": printable(sources.file_name(position.file)),
        "line": position.line,
        "column": column,
        "display-column": column,
        "byte-column": position.column,
    }))
}
