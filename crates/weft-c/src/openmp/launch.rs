//! The calls that have libgomp run an outlined region, now or later.

use super::builder::{Builder, Operand};
use super::clauses::Clauses;
use super::directive::Directive;
use super::regions::Closure;
use super::vocabulary::Construct;
use crate::tree::{BinaryOp, ExprId};
use crate::types::Type;

/// The flags of `GOMP_task` and `GOMP_taskloop_ull` that say no more than that a clause is there.
const TASK_FLAGS: [(&str, u64); 6] =
    [("untied", 1), ("mergeable", 4), ("depend", 8), ("priority", 16), ("grainsize", 512), ("nogroup", 2048)];
const TASK_IS_FINAL: u64 = 2;
const TASKLOOP_COUNTS_UP: u64 = 256;
const TASKLOOP_IS_DEFERRED: u64 = 1024;

/// The number of the device that is the host.
const HOST: i128 = -2;
/// The kind of mapping for which a `target` region gets a copy. The logarithm of the alignment is in the next byte.
const MAP_FIRST_PRIVATE: u32 = 12;

impl Builder<'_, '_> {
    pub fn launch(&mut self, construct: Construct, directive: &Directive, closure: Closure) {
        let clauses = &directive.clauses;
        match construct {
            Construct::Parallel => self.launch_parallel(clauses, closure),
            Construct::Teams => self.launch_teams(clauses, closure),
            Construct::Task => self.launch_task(clauses, closure),
            Construct::Taskloop => self.launch_taskloop(directive, closure),
            Construct::Target => self.launch_target(clauses, closure),
            _ => unreachable!("'{}' is not outlined", construct.name()),
        }
    }

    fn value_or(&mut self, clauses: &Clauses, name: &str, default: u64, ty: Type) -> ExprId {
        match clauses.value(name) {
            Some(value) => self.convert(value, ty),
            None => self.convert(default, ty),
        }
    }

    pub fn condition_or_true(&mut self, clauses: &Clauses, construct: Construct) -> ExprId {
        clauses.condition(construct).unwrap_or_else(|| self.constant(1, Type::BOOL))
    }

    fn launch_parallel(&mut self, clauses: &Clauses, closure: Closure) {
        let mut threads = self.value_or(clauses, "num_threads", 0, Type::UINT);
        if let Some(condition) = clauses.condition(Construct::Parallel) {
            threads = self.choose(condition, threads, 1);
        }
        let placement = self.value_or(clauses, "proc_bind", 0, Type::UINT);
        let frame = closure.frame.value(self);
        self.run("GOMP_parallel", &[closure.function, frame, threads, placement]);
    }

    fn launch_teams(&mut self, clauses: &Clauses, closure: Closure) {
        // The teams of the host run one after the other, so `target` does best with one. Zero leaves it to libgomp.
        let is_in_target = self.state.open.iter().any(|open| open.construct == Construct::Target);
        let teams = self.value_or(clauses, "num_teams", is_in_target.into(), Type::UINT);
        let limit = self.value_or(clauses, "thread_limit", 0, Type::UINT);
        let flags = self.constant(0, Type::UINT);
        let frame = closure.frame.value(self);
        self.run("GOMP_teams_reg", &[closure.function, frame, teams, limit, flags]);
    }

    /// What both kinds of task begin with. They need no function to copy the frame, since it may be moved.
    fn task_arguments(&mut self, closure: Closure) -> Vec<ExprId> {
        let align = u64::from(closure.align).value(self);
        vec![closure.function, closure.frame.value(self), self.null(), closure.size.value(self), align]
    }

    fn task_flags(&mut self, clauses: &Clauses) -> ExprId {
        let given = TASK_FLAGS.iter().filter(|(name, _)| clauses.has(name));
        let flags = self.convert(given.map(|(_, flag)| flag).sum::<u64>(), Type::UINT);
        let Some(is_final) = clauses.value("final") else { return flags };
        let flag = self.choose(is_final, TASK_IS_FINAL, 0);
        self.binary(BinaryOp::Or, flags, flag)
    }

    fn launch_task(&mut self, clauses: &Clauses, closure: Closure) {
        let mut arguments = self.task_arguments(closure);
        arguments.push(self.condition_or_true(clauses, Construct::Task));
        arguments.push(self.task_flags(clauses));
        arguments.push(self.dependences(clauses));
        arguments.push(self.value_or(clauses, "priority", 0, Type::INT));
        arguments.push(self.null());
        self.run("GOMP_task", &arguments);
    }

    fn launch_taskloop(&mut self, directive: &Directive, closure: Closure) {
        let clauses = &directive.clauses;
        let is_deferred = self.condition_or_true(clauses, Construct::Taskloop);
        let own_flags = self.choose(is_deferred, TASKLOOP_COUNTS_UP | TASKLOOP_IS_DEFERRED, TASKLOOP_COUNTS_UP);
        let flags = self.task_flags(clauses);
        let division = if clauses.has("grainsize") { "grainsize" } else { "num_tasks" };

        let mut arguments = self.task_arguments(closure);
        arguments.push(self.binary(BinaryOp::Or, flags, own_flags));
        arguments.push(self.value_or(clauses, division, 0, Type::ULONG));
        arguments.push(self.value_or(clauses, "priority", 0, Type::INT));
        arguments.push(0.value(self));
        arguments.push(directive.nest.as_ref().expect("it has a loop").trip_count);
        arguments.push(1.value(self));
        self.run("GOMP_taskloop_ull", &arguments);
    }

    fn launch_target(&mut self, clauses: &Clauses, closure: Closure) {
        let kind = self.constant((MAP_FIRST_PRIVATE | closure.align.ilog2() << 8).into(), Type::USHORT);
        let arguments = [
            self.constant(HOST as u128, Type::INT),
            closure.function,
            1.value(self),
            self.address_of_local(closure.frame),
            self.address_of_local(closure.size),
            self.array_of(Type::USHORT, &[kind]),
            self.constant(clauses.has("nowait").into(), Type::UINT),
            self.dependences(clauses),
            self.null(),
        ];
        self.run("GOMP_target_ext", &arguments);
    }

    /// `target update` and its kin have nothing to move on the host, but still take their place among the tasks.
    pub fn move_data(&mut self, clauses: &Clauses) {
        let arguments = [
            self.constant(HOST as u128, Type::INT),
            0.value(self),
            self.null(),
            self.null(),
            self.null(),
            self.constant(clauses.has("nowait").into(), Type::UINT),
            self.dependences(clauses),
        ];
        self.run("GOMP_target_update_ext", &arguments);
    }

    pub fn wait_for_tasks(&mut self, clauses: &Clauses) {
        if clauses.dependences.is_empty() {
            return self.run("GOMP_taskwait", &[]);
        }
        let dependences = self.dependences(clauses);
        self.run("GOMP_taskwait_depend", &[dependences]);
    }

    /// The list for libgomp: how many addresses there are, how many are written, and then these before the others.
    fn dependences(&mut self, clauses: &Clauses) -> ExprId {
        if clauses.dependences.is_empty() {
            return self.null();
        }
        let mut dependences = clauses.dependences.clone();
        dependences.sort_by_key(|dependence| !dependence.is_written);
        let written = dependences.iter().filter(|dependence| dependence.is_written).count();

        let mut words = vec![(dependences.len() as u64).value(self), (written as u64).value(self)];
        words.extend(dependences.iter().map(|dependence| dependence.address));
        self.array_of(Type::VOID_POINTER, &words)
    }
}
