//! GNU C's nested functions: which of them need a frame, and which a trampoline.
//!
//! A nested function is [`Outlined`](super::Outlined). The function that it stands in fills its frame on entry, with the
//! addresses of the variables that it uses, and keeps two made-up variables for it, its *handles*. A call mentions the one
//! that holds the frame's address, and any other use the one that holds the trampoline's. So a function that uses its
//! sibling captures a handle like any variable, even before the sibling is defined.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::mentions::Mentions;
use crate::types::{LocalId, Types};
use crate::unit::GlobalId;

impl Body {
    /// At the end of a function. One that uses no variable around it, not even through another, gets no frame.
    pub fn settle_nested_functions(&mut self, types: &Types) {
        let mut owners = FxHashMap::default();
        for (&function, nested) in &self.nested {
            owners.insert(nested.frame, function);
            owners.insert(nested.trampoline, function);
        }

        let framed = self.functions_with_frames(&owners);
        let is_needed = |local: LocalId| owners.get(&local).is_none_or(|owner| framed.contains(owner));
        for outlined in self.outlined.values_mut().filter(|outlined| self.nested.contains_key(&outlined.function)) {
            outlined.captures.retain(|capture| is_needed(capture.local));
        }

        let mut statements = self[self.statements].to_vec();
        for outlined in self.outlined.values() {
            statements.extend(&self[outlined.statements]);
        }
        let mentions = Mentions::of(self, types, &statements);
        for (function, nested) in &mut self.nested {
            nested.has_frame = framed.contains(function);
            nested.has_trampoline = nested.has_frame && mentions.locals.contains_key(&nested.trampoline);
        }
    }

    /// The need spreads from the functions that capture a variable to those that capture their handles.
    fn functions_with_frames(&self, owners: &FxHashMap<LocalId, GlobalId>) -> FxHashSet<GlobalId> {
        let mut users: FxHashMap<GlobalId, Vec<GlobalId>> = FxHashMap::default();
        let mut worklist = Vec::new();
        for outlined in self.outlined.values() {
            for capture in &outlined.captures {
                match owners.get(&capture.local) {
                    Some(&owner) => users.entry(owner).or_default().push(outlined.function),
                    None => worklist.push(outlined.function),
                }
            }
        }

        let mut framed = FxHashSet::default();
        while let Some(function) = worklist.pop() {
            if framed.insert(function) {
                worklist.extend(users.remove(&function).unwrap_or_default());
            }
        }
        framed
    }
}
