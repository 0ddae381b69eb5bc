//! Reads spec files: `*NAME:` before a text that ends at a blank line, and `%rename OLD NEW`.

use std::collections::BTreeMap;

/// The specs that are flags, in the order in which they apply.
pub const FLAG_SPECS: [&str; 5] = ["self_spec", "cpp", "cpp_options", "cc1", "cc1_options"];
const OTHER_SPECS: [&str; 7] = ["link", "link_libgcc", "startfile", "endfile", "libgcc", "cc1_cpu", "cc1plus"];

/// In a spec's text, what it was before any file changed it.
pub const DEFAULT_TEXT: &str = "%(weft_default)";

#[derive(Default)]
pub struct Definitions {
    /// Those that a file has set.
    texts: BTreeMap<String, String>,
}

fn is_built_in(name: &str) -> bool {
    FLAG_SPECS.contains(&name) || OTHER_SPECS.contains(&name)
}

impl Definitions {
    pub fn is_set(&self, name: &str) -> bool {
        self.texts.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Result<&str, String> {
        match self.texts.get(name) {
            Some(text) => Ok(text),
            None if is_built_in(name) => Ok(DEFAULT_TEXT),
            None => Err(format!("the spec '{name}' is not supported")),
        }
    }

    pub fn read(&mut self, file: &str) -> Result<(), String> {
        let mut lines = file.lines().filter(|line| !line.starts_with('#'));
        while let Some(line) = lines.next() {
            match *line.split_whitespace().collect::<Vec<_>>() {
                [] => {}
                ["%rename", old, new] => {
                    let text = self.text(old)?.to_owned();
                    self.texts.insert(new.to_owned(), text);
                    self.texts.insert(old.to_owned(), String::new());
                }
                [head] if let Some(name) = head.strip_prefix('*').and_then(|rest| rest.strip_suffix(':')) => {
                    let body: Vec<&str> = lines.by_ref().take_while(|line| !line.trim().is_empty()).collect();
                    self.define(name, body.join("\n").replace("\\\n", ""))?;
                }
                _ => return Err(format!("'{}' is not supported", line.trim())),
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, mut text: String) -> Result<(), String> {
        if let Some(more) = text.strip_prefix("+ ") {
            text = format!("{} {more}", self.text(name)?);
        }
        self.texts.insert(name.to_owned(), text);
        Ok(())
    }

    /// Refuses a spec that would otherwise be ignored: one of GCC's that Weft lacks.
    pub fn check_all_are_used(&self) -> Result<(), String> {
        for (name, text) in &self.texts {
            let reference = format!("%({name})");
            let is_used = is_built_in(name) || self.texts.values().any(|text| text.contains(&reference));
            if !is_used && !text.is_empty() && text != DEFAULT_TEXT {
                return Err(format!("the spec '{name}' is not supported"));
            }
        }
        Ok(())
    }
}
