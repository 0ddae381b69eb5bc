//! A trial link, which shows what takes part in the program and what it exports.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use super::inputs::{Input, IrOf, exports, read_inputs};
use super::requests::Requests;
use crate::command::Settings;
use crate::system::files::Scratch;
use crate::system::toolchain;

/// How mold begins each line of its trace.
const MOLD_PREFIX: &[u8] = b"trace: ";

pub struct Rehearsal {
    pub inputs: Vec<Input>,
    /// None if the link failed, which it may have done over a reference that optimization will remove.
    pub exported: Option<Vec<String>>,
}

/// None if the inputs cannot all be read back. The scripts among them are added to `requests`.
pub fn rehearse(
    settings: &Settings,
    arguments: &[OsString],
    requests: &mut Requests,
    ir_of: IrOf,
    scratch: &Scratch,
) -> Option<Rehearsal> {
    let linked = scratch.path("rehearsal");
    let trace_with = |more: &[OsString]| {
        // GNU ld names the members of archives only when it is asked twice.
        let own = ["--trace", "--trace", "--unresolved-symbols=ignore-all", "-o"].map(OsString::from);
        let arguments = [arguments, &own, &[linked.clone().into()], more].concat();
        toolchain::output_of(settings, &settings.linking.linker, &arguments, scratch)
    };
    let mut trace = trace_with(&[])?;
    let exported = std::fs::read(&linked).ok().and_then(|bytes| exports(&bytes));
    if trace.starts_with(MOLD_PREFIX) {
        let map = scratch.path("rehearsal.map");
        trace_with(&["--no-gc-sections".into(), "-Map".into(), map.clone().into()])?;
        trace = without_unused_members(&trace, &std::fs::read(map).ok()?, requests.has_lazy_objects);
    }
    let note_other_file = |path: &Path| requests.note_if_script(path);
    Some(Rehearsal { inputs: read_inputs(&trace, ir_of, note_other_file)?, exported })
}

/// mold traces every member of an archive. Its map has a line `ADDRESS SIZE ALIGN FILE:(SECTION)` for those it took.
fn without_unused_members(trace: &[u8], map: &[u8], has_lazy_objects: bool) -> Vec<u8> {
    let placed: HashSet<&[u8]> = map.split(|&byte| byte == b'\n').filter_map(file_on_map_line).collect();
    let files = trace.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(MOLD_PREFIX));
    let is_lazy = |file: &[u8]| file.ends_with(b")") || has_lazy_objects && file.ends_with(b".o");
    let taken: Vec<&[u8]> = files.filter(|file| !is_lazy(file) || placed.contains(file)).collect();
    taken.join(&b'\n')
}

fn file_on_map_line(line: &[u8]) -> Option<&[u8]> {
    let mut rest = &line[..line.windows(2).rposition(|pair| pair == b":(")?];
    for _number in 0..3 {
        rest = rest.trim_ascii_start();
        rest = &rest[rest.iter().position(|&byte| byte == b' ')?..];
    }
    Some(rest.trim_ascii_start())
}
