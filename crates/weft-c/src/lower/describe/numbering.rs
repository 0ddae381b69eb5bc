//! Which of a body's variables are described for one of its functions, and their numbers there.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use weft_ir::source::Variable;

use crate::tree::{Body, Mentions, Routine};
use crate::types::{LocalId, Types};

#[derive(Clone, Default)]
pub struct Numbering {
    /// The number of the function's first variable among those of the unit.
    first: usize,
    /// In order. None if the function is the only one in its body, and so has them all.
    chosen: Option<Rc<[LocalId]>>,
}

impl Numbering {
    pub fn new(body: &Body, types: &Types, routine: &Routine<'_>, first: Variable) -> Numbering {
        let first = first.index();
        if body.outlined.is_empty() {
            return Numbering { first, chosen: None };
        }

        let mentions = Mentions::of(body, types, routine.statements);
        let mut chosen = mentions.declared;
        chosen.extend(mentions.locals.into_keys());
        chosen.extend(routine.parameters);
        chosen.extend(routine.captures.iter().map(|capture| capture.local));
        chosen.sort_unstable();
        chosen.dedup();
        Numbering { first, chosen: Some(chosen.into()) }
    }

    pub fn first(&self) -> Variable {
        Variable::new(self.first)
    }

    pub fn locals(&self, body: &Body) -> Vec<LocalId> {
        match &self.chosen {
            Some(chosen) => chosen.to_vec(),
            None => body.locals.keys().collect(),
        }
    }

    /// Among the function's variables.
    pub fn position(&self, local: LocalId) -> Option<usize> {
        match &self.chosen {
            Some(chosen) => chosen.binary_search(&local).ok(),
            None => Some(local.index()),
        }
    }

    pub fn variable(&self, local: LocalId) -> Option<Variable> {
        Some(Variable::new(self.first + self.position(local)?))
    }
}
