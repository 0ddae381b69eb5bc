//! The constructs that are open, and which may stand directly in which.

use super::builder::Builder;
use super::clauses::Ordering;
use super::directive::Directive;
use super::state::OpenConstruct;
use super::vocabulary::Construct::{self, *};

impl Builder<'_, '_> {
    pub fn enter(&mut self, construct: Construct, directive: &Directive) {
        if construct == directive.constructs[0] {
            self.check_nesting(construct, directive);
        }
        self.state.open.push(OpenConstruct {
            construct,
            environment: None,
            cancelled: None,
            barriers: Vec::new(),
            has_ordered_clause: directive.clauses.ordering == Ordering::Regions,
            doacross: None,
            critical_name: directive.clauses.critical_name,
        });
    }

    pub fn innermost(&mut self) -> &mut OpenConstruct {
        self.state.open.last_mut().expect("a construct is open")
    }

    /// Those that the same team runs, from the innermost outwards.
    fn closely_enclosing(&self) -> impl Iterator<Item = &OpenConstruct> {
        self.state.open.iter().rev().take_while(|open| !matches!(open.construct, Parallel | Teams | Target))
    }

    fn check_nesting(&mut self, construct: Construct, directive: &Directive) {
        let name = construct.name();
        let clauses = &directive.clauses;
        let parent = self.state.open.last().map(|open| open.construct);
        let is_for_simd = matches!(construct, Simd | Loop | Atomic) || construct == Ordered && clauses.has("simd");
        let conflict = self.closely_enclosing().map(|open| open.construct).find(|&outer| excludes(outer, construct));

        if parent == Some(Simd) && !is_for_simd {
            self.error(format!("'{name}' may not be nested inside a 'simd' region"));
        } else if let Some(outer) = conflict.filter(|_| !is_for_simd) {
            self.error(format!("'{name}' may not be closely nested inside a '{}' region", outer.name()));
        } else if construct == Teams && parent.is_some_and(|parent| parent != Target) {
            self.error("'teams' must be closely nested inside a 'target' region, or inside no region");
        } else if construct == Distribute && parent.is_some_and(|parent| parent != Teams) {
            self.error("'distribute' must be closely nested inside a 'teams' region");
        } else if construct == Ordered && !is_for_simd && !clauses.has("depend") && self.lacks_ordered_loop() {
            self.error("'ordered' must be closely nested inside a loop with an 'ordered' clause without a parameter");
        } else if construct == Critical
            && self
                .state
                .open
                .iter()
                .any(|open| open.construct == Critical && open.critical_name == clauses.critical_name)
        {
            self.error("'critical' may not be nested inside a 'critical' region with the same name");
        }
    }

    /// Outside all constructs, the loop may be in a caller.
    fn lacks_ordered_loop(&self) -> bool {
        !self.state.open.is_empty() && !self.closely_enclosing().any(|open| open.has_ordered_clause)
    }

    /// Replaces `loop` by the construct that shares out iterations among the threads or the teams that it binds to.
    pub fn bind_loop(&mut self, directive: &mut Directive) {
        let Some((last @ Loop, outer)) = directive.constructs.split_last_mut() else { return };
        let parent = outer.last().copied().or(self.state.open.last().map(|open| open.construct));
        *last = directive.clauses.binding.unwrap_or(match parent {
            Some(Parallel) => For,
            Some(Teams) => Distribute,
            _ => Loop,
        });
    }
}

/// Whether `inner` needs threads that do not all come to it inside `outer`.
fn excludes(outer: Construct, inner: Construct) -> bool {
    let is_task = matches!(outer, Task | Taskloop);
    match inner {
        For | Sections | Single | Scope | Barrier => {
            outer.shares_work() || is_task || matches!(outer, Critical | Ordered | Master | Masked)
        }
        Master | Masked => outer.shares_work() || is_task,
        Ordered => is_task || outer == Critical,
        _ => false,
    }
}
