//! The `.gch` file that builds ask for. It holds only the path of its header, which is read again at each use.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const FIRST_LINE: &[u8] = b"Weft's precompiled header 1, which stands for this file:\n";

/// More than the first line and any path.
const LONGEST: u64 = 1 << 13;

/// The contents of the precompiled form of the header at this absolute path.
pub fn precompiled_header(header: &Path) -> Vec<u8> {
    [FIRST_LINE, header.as_os_str().as_bytes()].concat()
}

/// The path of the header that `NAME.gch` stands for, if Weft made it. It may also be a folder of candidates.
pub(crate) fn header_behind(name: &Path) -> Option<Vec<u8>> {
    let precompiled = name.with_added_extension("gch");
    if !precompiled.metadata().ok()?.is_dir() {
        return header_named_in(&precompiled);
    }
    let candidates = precompiled.read_dir().ok()?.flatten();
    candidates.filter_map(|entry| header_named_in(&entry.path())).min()
}

fn header_named_in(precompiled: &Path) -> Option<Vec<u8>> {
    let mut contents = Vec::new();
    File::open(precompiled).ok()?.take(LONGEST).read_to_end(&mut contents).ok()?;
    contents.strip_prefix(FIRST_LINE).map(<[u8]>::to_vec)
}
