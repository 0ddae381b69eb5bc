//! `-H`: the headers that were read, each behind a dot for every level of inclusion.

use rustc_hash::FxHashMap;

use crate::preprocessor::Preprocessor;

impl Preprocessor {
    /// What GCC prints. Empty unless the options ask for it.
    pub fn header_list(&self) -> Vec<u8> {
        let mut text = Vec::new();
        let mut entries: FxHashMap<usize, usize> = FxHashMap::default();
        for header in &self.search.entered {
            *entries.entry(header.found.source).or_default() += 1;
            if !header.is_in_prelude {
                text.extend(std::iter::repeat_n(b'.', header.depth));
                text.extend([b" ", self.sources.file_name(header.found.name), b"\n"].concat());
            }
        }

        // A header that is read twice is meant to be.
        let mut unguarded = Vec::new();
        for header in self.search.entered.iter().filter(|header| !header.found.shipped) {
            let source = &self.search.sources[header.found.source];
            if source.guard.is_none() && !source.once && entries[&header.found.source] == 1 {
                unguarded.push(self.sources.file_name(header.found.name));
            }
        }
        unguarded.sort_unstable();
        if !unguarded.is_empty() {
            text.extend(b"Multiple include guards may be useful for:\n");
        }
        for name in unguarded {
            text.extend([name, b"\n"].concat());
        }
        text
    }
}
