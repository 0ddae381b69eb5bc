//! Diagnostics as a SARIF 2.1.0 log, for `-fdiagnostics-format=sarif-stderr`.
//!
//! Each error or warning is a result, and its notes are its related locations. Whatever happens in a macro is placed at
//! the call, which is where a review or an editor can show it.

use std::fmt::Write;

use serde_json::{Value, json};
use weft_base::Loc;
use weft_pp::{Diagnostics, Label, Shown, SourceMap, printable};

use crate::system::files::working_folder;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// One line of JSON.
pub fn log(diagnostics: &Diagnostics, sources: &SourceMap) -> String {
    let (mut results, mut rules): (Vec<Value>, Vec<String>) = Default::default();
    for Shown { label, loc, message, warning, is_attached } in diagnostics.shown(sources) {
        // In SARIF a single brace begins a placeholder.
        let text = printable(message.as_bytes()).replace('{', "{{").replace('}', "}}");
        let message = json!({ "text": text });
        let place = physical_location(sources, loc);
        if let Some(Value::Array(notes)) =
            results.last_mut().filter(|_| is_attached).map(|it| &mut it["relatedLocations"])
        {
            let mut note = json!({ "id": notes.len(), "message": message });
            if let Some(place) = place {
                note["physicalLocation"] = place;
            }
            notes.push(note);
            continue;
        }
        let level = match label {
            Label::Error | Label::Fatal => "error",
            Label::Warning => "warning",
            Label::Note => "note",
        };
        let rule = warning.filter(|it| !it.name().is_empty()).map_or(level.into(), |it| format!("-W{}", it.name()));
        let locations = Vec::from_iter(place.map(|place| json!({ "physicalLocation": place })));
        results.push(
            json!({ "ruleId": rule, "level": level, "message": message, "locations": locations, "relatedLocations": [] }),
        );
        rules.push(rule);
    }
    rules.sort_unstable();
    rules.dedup();
    let rules: Vec<Value> = rules.iter().map(|rule| json!({ "id": rule })).collect();
    let folder = uri(working_folder().as_os_str().as_encoded_bytes());
    let run = json!({
        "tool": { "driver": { "name": "weft", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "invocations": [{ "executionSuccessful": !diagnostics.failed(sources) }],
        "originalUriBaseIds": { "PWD": { "uri": format!("file://{}/", folder.trim_end_matches('/')) } },
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    format!("{}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn physical_location(sources: &SourceMap, loc: Loc) -> Option<Value> {
    let position = sources.position(loc)?;
    let name = sources.file_name(position.file);
    let artifact = match name.starts_with(b"/") {
        true => json!({ "uri": format!("file://{}", uri(name)) }),
        false => json!({ "uri": uri(name), "uriBaseId": "PWD" }),
    };
    let mut place = json!({ "artifactLocation": artifact });
    if position.line > 0 {
        let before = sources.line_text(loc).iter().take(position.column as usize - 1);
        let column = before.filter(|&&byte| byte & 0xc0 != 0x80).count() + 1;
        place["region"] = json!({ "startLine": position.line, "startColumn": column });
    }
    Some(place)
}

fn uri(path: &[u8]) -> String {
    let mut text = String::new();
    for &byte in path {
        match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => text.push(byte.into()),
            false => _ = write!(text, "%{byte:02X}"),
        }
    }
    text
}
