//! The private copies of the data clauses. Each is a new variable that hides the original until the construct ends.

use super::builder::{Builder, Operand};
use super::clauses::{Clauses, Item, Object, Roles, Variable};
use super::directive::Directive;
use super::vocabulary::Construct;
use crate::check::Entity;
use crate::tree::{CompareOp, ExprId, LocalFlags};
use crate::types::{Class, LocalId, Qualifiers, Type};
use crate::unit::GlobalFlags;

impl Builder<'_, '_> {
    /// Notes that a clause names a variable, if it may.
    pub fn add_role<'i>(&mut self, clauses: &'i mut Clauses, variable: Variable, role: Roles) -> Option<&'i mut Item> {
        let item = clauses.item(variable);
        if let Some(problem) = self.problem_with_role(item, role) {
            let name = self.check.core.quote(variable.name);
            self.check.core.error(variable.loc, format!("{name} {problem}"));
            return None;
        }
        item.roles |= role;
        Some(item)
    }

    fn problem_with_role(&self, item: &Item, role: Roles) -> Option<&'static str> {
        let unit = &self.check.core.unit;
        let object = item.variable.object;
        let ty = self.object_type(object);
        let is_thread_local =
            matches!(object, Object::Global(id) if unit.globals[id].flags.contains(GlobalFlags::THREAD_LOCAL));
        let is_constant = unit.types.object_qualifiers(ty).contains(Qualifiers::CONST);
        let earlier = item.roles - Roles::OF_TARGET;
        let is_first_and_last = earlier != role && earlier | role == Roles::FIRST_PRIVATE | Roles::LAST_PRIVATE;

        Some(if Roles::OF_TARGET.contains(role) {
            return None;
        } else if !earlier.is_empty() && !is_first_and_last {
            "appears more than once in data clauses"
        } else if role == Roles::COPY_IN && !is_thread_local {
            "must be 'threadprivate' for 'copyin'"
        } else if is_thread_local && !role.intersects(Roles::COPY_IN | Roles::COPY_PRIVATE) {
            "is 'threadprivate', so no other data clause may name it"
        } else if is_constant && role.intersects(Roles::PRIVATE | Roles::LAST_PRIVATE | Roles::LINEAR) {
            "is 'const', so only 'shared' and 'firstprivate' may name it"
        } else if !role.intersects(Roles::SHARED | Roles::REDUCTION) && !unit.types.is_complete(ty) {
            "has an incomplete type"
        } else if role == Roles::LINEAR && !matches!(unit.types.class(ty), Class::Integer | Class::Pointer) {
            "is in a 'linear' clause, but is neither an integer nor a pointer"
        } else {
            return None;
        })
    }

    /// Before a construct that may run later: notes the first values that its frame would not hold by itself.
    pub fn take_snapshots(&mut self, clauses: &mut Clauses) {
        for item in &mut clauses.items {
            if item.roles.intersects(Roles::FIRST_PRIVATE | Roles::LINEAR) && !is_copied_by_frame(item) {
                let original = self.object(item.variable.object);
                let snapshot = self.temporary(self.type_of(original));
                self.declare(snapshot);
                let place = self.place(snapshot);
                self.copy(place, original);
                self.excuse_lack_of_value(item.variable.object);
                item.snapshot = Some(place);
            }
        }
    }

    /// At the start of the construct that owns the copies.
    pub fn privatize(&mut self, directive: &mut Directive) {
        let owner = directive.owner();
        let is_simd = directive.constructs.contains(&Construct::Simd);
        let mut may_race = false;
        for item in directive.clauses.items.iter_mut().filter(|item| item.roles.intersects(Roles::WITH_COPY)) {
            if item.roles.contains(Roles::REDUCTION) {
                self.begin_reduction(item);
                let ty = self.object_type(item.variable.object);
                let is_regrouped = is_simd && self.types().class(ty) == Class::Float;
                if let Some(copy) = item.copy.filter(|_| is_regrouped) {
                    self.body().locals[copy].flags |= LocalFlags::REGROUPED;
                }
                may_race |= item.reduction.as_ref().and_then(|it| it.custom).is_some_and(|it| it.reads_original);
            } else if !owner.is_deferred() || !is_copied_by_frame(item) {
                self.make_copy(item);
                may_race |= item.roles.contains(Roles::LINEAR);
                may_race |= item.roles.contains(Roles::FIRST_PRIVATE | Roles::LAST_PRIVATE);
            }
        }

        // No thread may store the last value before all have read the first.
        if may_race && matches!(owner, Construct::Parallel | Construct::For | Construct::Sections | Construct::Scope) {
            self.barrier("GOMP_barrier");
        }
    }

    fn make_copy(&mut self, item: &mut Item) {
        let copy = self.declare_copy(item.variable);
        item.copy = Some(copy);
        if item.roles.contains(Roles::LAST_PRIVATE) {
            self.excuse_lack_of_value(Object::Local(copy));
        }
        if item.roles.intersects(Roles::FIRST_PRIVATE | Roles::LINEAR) {
            let source = item.snapshot.unwrap_or_else(|| self.object(item.variable.object));
            let target = self.place(copy);
            self.copy(target, source);
            if item.roles.contains(Roles::LINEAR) {
                item.snapshot = Some(self.save(copy));
            }
        }
    }

    fn excuse_lack_of_value(&mut self, object: Object) {
        if let Object::Local(local) = object {
            self.body().locals[local].flags |= LocalFlags::CAPTURED;
        }
    }

    pub fn declare_copy(&mut self, variable: Variable) -> LocalId {
        let copy = self.hide(variable, self.object_type(variable.object));
        self.declare(copy);
        copy
    }

    /// Gives the name to a new variable, which is still to be declared.
    pub fn hide(&mut self, variable: Variable, ty: Type) -> LocalId {
        let core = &mut self.check.core;
        let copy = core.body.new_local(Some(variable.name), ty, variable.loc, LocalFlags::MAYBE_UNUSED);
        core.body.locals[copy].align = match variable.object {
            Object::Local(local) => core.body[local].align,
            Object::Global(global) => core.unit.globals[global].align,
        };
        self.check.scopes.bind(variable.name, Entity::Local(copy), variable.loc);
        copy
    }

    /// After the last iteration or the last section.
    pub fn store_last_values(&mut self, clauses: &Clauses) {
        for item in clauses.with_role(Roles::LAST_PRIVATE | Roles::LINEAR) {
            self.store_last_value(item);
        }
    }

    pub fn store_last_value(&mut self, item: &Item) {
        let original = self.object(item.variable.object);
        let copy = self.place(item.copy.expect("the construct has made its copies"));
        self.copy(original, copy);
    }

    /// Before a `parallel`: notes where the first thread has the variables of `copyin`.
    pub fn locate_thread_variables(&mut self, clauses: &mut Clauses) {
        for item in clauses.items.iter_mut().filter(|item| item.roles.contains(Roles::COPY_IN)) {
            let place = self.object(item.variable.object);
            let address = self.address(place);
            item.snapshot = Some(self.save(address));
        }
    }

    /// At the start of a `parallel`.
    pub fn copy_in(&mut self, clauses: &Clauses) {
        for item in clauses.with_role(Roles::COPY_IN) {
            let source = item.snapshot.expect("the variable has been located");
            let own = self.object(item.variable.object);
            let own_address = self.address(own);
            let is_other_thread = self.compare(CompareOp::Ne, own_address, source);
            self.when(is_other_thread, |this| this.copy_from_address(own, source));
        }
        if clauses.has("copyin") {
            self.barrier("GOMP_barrier");
        }
    }

    pub fn copy_from_address(&mut self, target: ExprId, address: impl Operand) {
        let source = self.at(address, self.type_of(target));
        self.copy(target, source);
    }
}

/// Whether the copy that a frame holds of a variable can itself be the private one.
fn is_copied_by_frame(item: &Item) -> bool {
    item.roles == Roles::FIRST_PRIVATE && matches!(item.variable.object, Object::Local(_))
}
