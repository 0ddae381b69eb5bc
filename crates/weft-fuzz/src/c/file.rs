//! The files that a program is spread over.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum File {
    /// Both units include it.
    Header,
    Subject,
    Other,
}

impl File {
    pub const UNITS: [File; 2] = [File::Subject, File::Other];

    pub fn sees(self, declared_in: File) -> bool {
        declared_in == File::Header || declared_in == self
    }
}
