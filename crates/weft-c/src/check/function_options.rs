//! The words that the pragmas `target` and `optimize` have gathered.

/// What `#pragma GCC target` and `optimize` say about the functions declared from here on.
#[derive(Clone, Default)]
pub struct FunctionOptions {
    pub target: Vec<String>,
    pub optimize: Vec<String>,
}

impl FunctionOptions {
    pub fn is_empty(&self) -> bool {
        self.target.is_empty() && self.optimize.is_empty()
    }

    /// Only the last of equal words counts, so repeating a pragma does not make the list grow.
    pub fn append(list: &mut Vec<String>, words: impl IntoIterator<Item = String>) {
        for word in words {
            list.retain(|earlier| *earlier != word);
            list.push(word);
        }
    }
}
