//! The restrictions on data clauses without which a program would lose a result unnoticed.

use super::builder::Builder;
use super::clauses::{DefaultSharing, Item, Object, Roles};
use super::directive::Directive;
use super::vocabulary::Construct::*;
use crate::types::Class;
use crate::unit::GlobalFlags;

/// What a variable is to the threads that come to a construct.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Shared,
    Private,
    Unknown,
}

impl Builder<'_, '_> {
    /// Before any construct of the directive is entered.
    pub fn check_restrictions(&mut self, directive: &Directive) {
        for item in &directive.clauses.items {
            if let Some(problem) = self.broken_restriction(directive, item) {
                let name = self.check.core.quote(item.variable.name);
                self.check.core.error(item.variable.loc, problem.replace("{}", &name));
            }
        }
    }

    /// `{}` in the message stands for the variable's name.
    fn broken_restriction(&self, directive: &Directive, item: &Item) -> Option<&'static str> {
        let constructs = &directive.constructs[..];
        let roles = item.roles;
        let standing = self.standing(item.variable.object);
        let joins_threads = matches!(constructs[0], For | Sections | Scope);

        // A private pointer may point to a shared array.
        let is_pointer = self.check.core.unit.types.class(self.object_type(item.variable.object)) == Class::Pointer;
        let reduces_variable = item.reduction.as_ref().is_some_and(|it| it.section.is_none() || !is_pointer);
        let keeps_last = roles.contains(Roles::LAST_PRIVATE) && (joins_threads || constructs[0] == Distribute);
        let is_copied = roles.intersects(Roles::PRIVATE | Roles::FIRST_PRIVATE);

        if joins_threads && reduces_variable && standing == Standing::Private {
            Some("reduction variable {} is private in outer context")
        } else if keeps_last && standing == Standing::Private {
            Some("lastprivate variable {} is private in outer context")
        } else if roles.contains(Roles::COPY_PRIVATE) && standing == Standing::Shared {
            Some("copyprivate variable {} is not threadprivate or private in outer context")
        } else if constructs == [Target] && roles.contains(Roles::MAPPED) && is_copied {
            Some("{} appears both in data and map clauses")
        } else if roles.contains(Roles::LINEAR) && constructs.contains(&Distribute) && !constructs.contains(&Simd) {
            Some("{} may not be 'linear' in a loop that is distributed")
        } else {
            None
        }
    }

    fn standing(&self, object: Object) -> Standing {
        let local = match object {
            Object::Local(local) => local,
            Object::Global(id) if self.check.core.unit.globals[id].flags.contains(GlobalFlags::THREAD_LOCAL) => {
                return Standing::Private;
            }
            Object::Global(_) => return Standing::Shared,
        };

        let Some(region) = self.state.open.iter().rfind(|open| open.environment.is_some()) else {
            // Each thread has called the function for itself, but the variables around a nested one may be shared.
            return if self.check.flow.outlined.is_none() { Standing::Private } else { Standing::Unknown };
        };
        let environment = region.environment.as_ref().expect("the construct is outlined");
        if !matches!(region.construct, Parallel | Teams) {
            Standing::Unknown
        } else if local >= environment.first_local {
            Standing::Private
        } else if environment.default == Some(DefaultSharing::Copied) {
            Standing::Unknown
        } else {
            Standing::Shared
        }
    }
}
