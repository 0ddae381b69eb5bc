//! When a `simd` loop may promise the vectorizer that no store affects an earlier access in a later iteration.
//!
//! Without the promise, the vectorizer must prove that by itself, or check it at run time.

use super::builder::Builder;
use super::clauses::{Item, Roles};
use super::directive::Directive;
use super::vocabulary::Construct;

/// No vector loop runs more iterations at a time.
const MOST_LANES: usize = 1024;

impl Builder<'_, '_> {
    pub fn has_independent_iterations(&self, directive: &Directive) -> bool {
        let clauses = &directive.clauses;
        directive.constructs.contains(&Construct::Simd)
            && clauses.safe_length.is_none_or(|length| length >= MOST_LANES)
            && clauses.condition(Construct::Simd).is_none()
            && !clauses.has("ordered")
            && !clauses.with_role(Roles::REDUCTION | Roles::LAST_PRIVATE).any(|item| self.has_elements(item))
    }

    /// In OpenMP each lane has its own copy. Here the lanes have one between them, so they may meet in its elements.
    fn has_elements(&self, item: &Item) -> bool {
        let is_section = item.reduction.as_ref().is_some_and(|reduction| reduction.section.is_some());
        let ty = self.object_type(item.variable.object);
        is_section || !self.check.core.unit.types.class(ty).is_scalar()
    }
}
