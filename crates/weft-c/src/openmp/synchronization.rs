//! The constructs that choose among the threads of a team or make them wait, and cancellation.

use weft_pp::Name;

use super::builder::{Builder, Operand};
use super::clauses::{Clauses, Object, Roles};
use super::directive::Directive;
use super::vocabulary::Construct;
use crate::builtin::Builtin;
use crate::check::builtin_names::SEQUENTIAL;
use crate::tree::{CompareOp, ExprId, StmtId, StmtKind};
use crate::types::Type;
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, LabelId, Linkage};

/// What can be cancelled: the clause, libgomp's number for it, and the constructs in which the directive may stand.
const CANCELLABLE: [(&str, u128, &[Construct]); 4] = [
    ("parallel", 1, &[Construct::Parallel]),
    ("for", 2, &[Construct::For]),
    ("sections", 4, &[Construct::Sections]),
    ("taskgroup", 8, &[Construct::Task, Construct::Taskloop]),
];

impl Builder<'_, '_> {
    /// Calls a function that waits for the team, and has a twin that also tells whether the team has been cancelled.
    pub fn barrier(&mut self, function: &'static str) {
        let statement = self.block(|this| this.run(function, &[]));
        self.append(statement);
        if let Some(region) = self.state.open.iter_mut().rfind(|open| open.environment.is_some()) {
            region.barriers.push((statement, function));
        }
    }

    pub fn fence(&mut self, builtin: Builtin, order: u8) {
        let order = self.constant(order.into(), Type::INT);
        let fence = self.check.core.body.operation(builtin, &[order], Type::VOID, self.loc);
        self.evaluate(fence);
    }

    pub fn masked(&mut self, clauses: &Clauses, body: StmtId) {
        let thread = self.call("omp_get_thread_num", Type::INT, &[]);
        let chosen = clauses.value("filter").unwrap_or_else(|| 0.value(self));
        let is_chosen = self.compare(CompareOp::Eq, thread, chosen);
        self.when(is_chosen, |this| this.append(body));
    }

    pub fn between(&mut self, start: &str, end: &str, arguments: &[ExprId], body: StmtId) {
        self.run(start, arguments);
        self.append(body);
        self.run(end, arguments);
    }

    pub fn critical(&mut self, name: Option<Name>, body: StmtId) {
        let Some(name) = name else { return self.between("GOMP_critical_start", "GOMP_critical_end", &[], body) };
        let lock = Object::Global(self.lock_named(name));
        let lock = self.object(lock);
        let lock = self.address(lock);
        self.between("GOMP_critical_name_start", "GOMP_critical_name_end", &[lock], body);
    }

    /// A common symbol with GCC's name for it, so that all units share the lock.
    fn lock_named(&mut self, name: Name) -> GlobalId {
        let core = &mut self.check.core;
        *self.state.locks.entry(name).or_insert_with(|| {
            let mut lock = Global::new(None, Type::VOID_POINTER, self.loc, Linkage::External);
            lock.definition = Definition::Tentative;
            lock.flags |= GlobalFlags::COMMON | GlobalFlags::UNUSED;
            lock.details.get_or_insert_default().link_name = Some(format!(".gomp_critical_user_{}", core.text(name)));
            core.unit.globals.push(lock)
        })
    }

    pub fn ordered(&mut self, clauses: &Clauses, body: StmtId) {
        if clauses.has("simd") {
            // No loop is vectorized across it.
            self.fence(Builtin::AtomicSignalFence, SEQUENTIAL);
        }
        if clauses.has("simd") && !clauses.has("threads") {
            self.append(body);
        } else {
            self.between("GOMP_ordered_start", "GOMP_ordered_end", &[], body);
        }
    }

    pub fn single(&mut self, directive: &Directive, body: StmtId) {
        let sent = directive.clauses.with_role(Roles::COPY_PRIVATE);
        let sent: Vec<ExprId> = sent.map(|item| self.object(item.variable.object)).collect();
        if sent.is_empty() {
            let is_chosen = self.call("GOMP_single_start", Type::BOOL, &[]);
            self.when(is_chosen, |this| this.append(body));
        } else {
            self.single_with_broadcast(&sent, body);
        }
        if directive.ends_in_barrier() {
            self.barrier("GOMP_barrier");
        }
    }

    /// The thread that runs the body gives the others the addresses of its variables.
    fn single_with_broadcast(&mut self, places: &[ExprId], body: StmtId) {
        let received = self.call("GOMP_single_copy_start", Type::VOID_POINTER, &[]);
        let received = self.save(received);
        let receive = self.block(|this| {
            for (index, &place) in (0u64..).zip(places) {
                let address = this.element(received, Type::VOID_POINTER, index);
                this.copy_from_address(place, address);
            }
        });
        let send = self.block(|this| {
            this.append(body);
            let addresses: Vec<ExprId> = places.iter().map(|&place| this.address(place)).collect();
            let addresses = this.array_of(Type::VOID_POINTER, &addresses);
            this.run("GOMP_single_copy_end", &[addresses]);
        });
        self.emit(StmtKind::If { condition: received, then: receive, otherwise: Some(send) });
    }

    /// libgomp hands out their numbers, from one.
    pub fn each_section(&mut self, clauses: &Clauses, sections: &[StmtId]) {
        let count = self.constant(sections.len() as u128, Type::UINT);
        let first = self.call("GOMP_sections_start", Type::UINT, &[count]);
        let next = self.call("GOMP_sections_next", Type::UINT, &[]);
        self.while_given(first, next, |this, given| {
            for (number, &section) in (1u64..).zip(sections) {
                let is_given = this.compare(CompareOp::Eq, given, number);
                this.when(is_given, |this| {
                    this.append(section);
                    if number == sections.len() as u64 {
                        this.store_last_values(clauses);
                    }
                });
            }
        });
    }

    pub fn end_sections(&mut self, directive: &Directive) {
        self.end_cancellable();
        if directive.ends_in_barrier() {
            self.barrier("GOMP_sections_end");
        } else {
            self.run("GOMP_sections_end_nowait", &[]);
        }
    }

    /// `cancel` or `cancellation point`, which is the innermost construct.
    pub fn cancel(&mut self, construct: Construct, clauses: &Clauses) {
        let name = construct.name();
        let kinds: Vec<_> = CANCELLABLE.iter().filter(|(kind, ..)| clauses.has(kind)).collect();
        let [&(kind, number, parents)] = kinds[..] else {
            return self.error(format!("'{name}' must specify one of 'parallel', 'for', 'sections' or 'taskgroup'"));
        };
        let depth = self.state.open.len().checked_sub(2);
        let Some(depth) = depth.filter(|&depth| parents.contains(&self.state.open[depth].construct)) else {
            return self
                .error(format!("'{name} {kind}' must be closely nested inside a '{}' region", parents[0].name()));
        };

        let number = self.constant(number, Type::INT);
        let is_cancelled = if construct == Construct::Cancel {
            let condition = self.condition_or_true(clauses, construct);
            self.call("GOMP_cancel", Type::BOOL, &[number, condition])
        } else {
            self.call("GOMP_cancellation_point", Type::BOOL, &[number])
        };
        let label = self.cancellation_label(depth);
        self.when(is_cancelled, |this| this.emit(StmtKind::Goto(label)));
    }

    fn cancellation_label(&mut self, depth: usize) -> LabelId {
        let core = &mut self.check.core;
        let new_label = || core.body.new_label(Some(core.pp.names.intern("cancelled")), self.loc);
        *self.state.open[depth].cancelled.get_or_insert_with(new_label)
    }

    /// Where the innermost construct goes on if it is cancelled. The barriers of a `parallel` lead there too.
    pub fn end_cancellable(&mut self) {
        let Some(label) = self.innermost().cancelled else { return };
        for (statement, function) in std::mem::take(&mut self.innermost().barriers) {
            let condition = self.call(&format!("{function}_cancel"), Type::BOOL, &[]);
            let then = self.block(|this| this.emit(StmtKind::Goto(label)));
            self.body().stmts[statement].kind = StmtKind::If { condition, then, otherwise: None };
        }
        self.check.flow.labels.mark_used(label);
        self.check.statements().place_label(label, self.loc);
    }
}
