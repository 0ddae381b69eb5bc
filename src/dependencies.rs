//! The rule for `make` that the `-M` flags ask for.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use weft_pp::Dependency;

use crate::command::{DependencyRule, Target};
use crate::failure::{Outcome, fail};
use crate::system::files::is_standard;

const LINE_WIDTH: usize = 76;

/// The rule that makes `default_target`, or else the targets that were named, depend on the source and its headers.
pub fn rule(wanted: &DependencyRule, default_target: &Path, source: &Path, read: &[Dependency]) -> Outcome<Vec<u8>> {
    let mut words = Vec::new();
    for target in &wanted.targets {
        words.push(match target {
            Target::Verbatim(text) => text.as_bytes().to_vec(),
            Target::Quoted(path) => escaped(path)?,
        });
    }
    if words.is_empty() {
        words.push(escaped(default_target)?);
    }
    words.last_mut().expect("there is a target").push(b':');
    if !is_standard(source) {
        words.push(escaped(source)?);
    }
    let first_header = words.len();
    for header in read.iter().filter(|header| !(header.system && wanted.skip_system_headers)) {
        words.push(escaped(&header.path)?);
    }

    let mut text = Vec::new();
    let mut line_start = 0;
    for word in &words {
        if !text.is_empty() && text.len() - line_start + word.len() > LINE_WIDTH {
            text.extend_from_slice(b" \\\n");
            line_start = text.len();
        }
        text.extend((!text.is_empty()).then_some(b' '));
        text.extend_from_slice(word);
    }
    text.push(b'\n');
    if wanted.phony_headers {
        text.extend(words[first_header..].iter().flat_map(|header| [header, &b":\n"[..]].concat()));
    }
    Ok(text)
}

/// The name as `make` must see it to take it for one file.
fn escaped(path: &Path) -> Outcome<Vec<u8>> {
    let mut name = path.as_os_str().as_bytes();
    while let Some(rest) = name.strip_prefix(b"./") {
        name = &rest[rest.iter().take_while(|&&byte| byte == b'/').count()..];
    }
    let mut text = Vec::with_capacity(name.len());
    for (index, &byte) in name.iter().enumerate() {
        match byte {
            b'\n' => return fail(format!("'{}' cannot be named in a makefile", path.display())),
            b' ' | b'\t' | b'#' | b':' => {
                text.extend(name[..index].iter().rev().take_while(|&&before| before == b'\\'));
                text.push(b'\\');
            }
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
