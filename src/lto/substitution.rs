//! The linker's command with one object in place of all those that carried IR.
//!
//! A linker searches each library for the names that are undefined when it gets there. The new object gathers names
//! from all along the command, so it can change what the libraries give, and then it must not be used.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::inputs::{Binding, Input};

/// Where the command names each file. A trace may spell a path in another way, so they are compared in canonical form.
pub struct Places {
    by_file: HashMap<PathBuf, Vec<usize>>,
    first_library: Option<usize>,
}

impl Places {
    pub fn in_command(arguments: &[OsString]) -> Places {
        let mut by_file: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (place, argument) in arguments.iter().enumerate() {
            if let Ok(file) = Path::new(argument).canonicalize() {
                by_file.entry(file).or_default().push(place);
            }
        }
        let first_library = arguments.iter().position(|argument| argument.as_encoded_bytes().starts_with(b"-l"));
        Places { by_file, first_library }
    }

    fn of_file(&self, file: &Path) -> &[usize] {
        file.canonicalize().ok().and_then(|file| self.by_file.get(&file)).map_or(&[], Vec::as_slice)
    }

    /// Empty for a member of an archive, and for what the linker finds through `-l` or a script.
    pub fn of(&self, input: &Input) -> &[usize] {
        if input.is_member() { &[] } else { self.of_file(&input.file) }
    }
}

pub struct Substitution {
    /// By input: whether the new object stands for it.
    is_replaced: Vec<bool>,
    /// The arguments that go.
    removed: HashSet<usize>,
    /// The argument before which the new object comes.
    place: usize,
    anchors: Vec<OsString>,
    /// False if the objects stand side by side on the command, with no library among them.
    pub may_change_search: bool,
}

impl Substitution {
    pub fn plan(inputs: &[Input], places: &Places) -> Substitution {
        let replaced = || inputs.iter().filter(|input| input.stored.is_some());
        let removed: HashSet<usize> = replaced().flat_map(|input| places.of(input)).copied().collect();
        let earliest = |input: &Input| places.of_file(&input.file).first().copied().or(places.first_library);
        let first_removed = removed.iter().min().copied();
        let place = replaced().next().and_then(earliest).into_iter().chain(first_removed).min().unwrap_or(0);
        let are_side_by_side = (place..place + replaced().count()).all(|place| removed.contains(&place));

        // A foreign member stays in the program, with its constructors, even if what drew it in is optimized away.
        let members = inputs.iter().filter(|input| input.is_member() && input.stored.is_none());
        let anchors = members.filter_map(anchor).collect();
        let is_replaced = inputs.iter().map(|input| input.stored.is_some()).collect();
        Substitution { is_replaced, removed, place, anchors, may_change_search: !are_side_by_side }
    }

    pub fn apply(&self, arguments: &[OsString], object: PathBuf) -> Vec<OsString> {
        let kept = arguments.iter().enumerate().filter(|(place, _)| !self.removed.contains(place));
        let mut arguments: Vec<OsString> = kept.map(|(_, argument)| argument.clone()).collect();
        arguments.insert(self.place, object.into());
        arguments.extend_from_slice(&self.anchors);
        arguments
    }

    /// Whether a link of the new command, which took in `after`, has the program of the old, which took in `before`.
    pub fn keeps_the_program(&self, before: &[Input], after: &[Input]) -> bool {
        let taken: HashSet<_> = after.iter().map(Input::origin).collect();
        let is_as_planned = |(input, &is_replaced): (&Input, &bool)| taken.contains(&input.origin()) != is_replaced;

        // A further member is welcome if it serves only a call that optimization introduced.
        let known: HashSet<_> = before.iter().map(Input::origin).collect();
        let needed: HashSet<&String> = before.iter().flat_map(|input| &input.needs).collect();
        let mut further = after.iter().filter(|input| input.is_member() && !known.contains(&input.origin()));

        before.iter().zip(&self.is_replaced).all(is_as_planned)
            && !further.any(|member| member.defines.keys().any(|name| needed.contains(name)))
    }
}

/// A flag that draws the member in. A weak name might be found elsewhere.
fn anchor(member: &Input) -> Option<OsString> {
    let (name, _) = member.defines.iter().min_by_key(|&(name, &binding)| (binding != Binding::Strong, name))?;
    Some(format!("-u{name}").into())
}
