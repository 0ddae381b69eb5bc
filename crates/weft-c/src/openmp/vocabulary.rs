//! The names of the constructs, the clauses that each takes, and which of them combine in one directive.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Parallel,
    For,
    Simd,
    /// Only one that binds to a thread stays this. The others become `for` or `distribute`.
    Loop,
    Sections,
    Section,
    Single,
    Scope,
    Master,
    Masked,
    Critical,
    Ordered,
    Atomic,
    Barrier,
    Flush,
    Task,
    Taskloop,
    Taskgroup,
    Taskwait,
    Taskyield,
    Cancel,
    CancellationPoint,
    Target,
    TargetData,
    TargetEnterData,
    TargetExitData,
    TargetUpdate,
    Teams,
    Distribute,
    Nothing,
    Threadprivate,
    DeclareReduction,
    DeclareSimd,
    DeclareTarget,
    EndDeclareTarget,
}

use Construct::*;

/// Each with its name and its clauses. A name comes before those that it begins with.
#[rustfmt::skip]
const CONSTRUCTS: &[(Construct, &str, &str)] = &[
    (Parallel, "parallel", "if num_threads default private firstprivate shared copyin reduction proc_bind"),
    (For, "for", "private firstprivate lastprivate linear reduction schedule collapse ordered nowait order"),
    (Simd, "simd", "if safelen simdlen linear aligned nontemporal private lastprivate reduction collapse order"),
    (Loop, "loop", "bind collapse order private lastprivate reduction"),
    (Sections, "sections", "private firstprivate lastprivate reduction nowait"),
    (Section, "section", ""),
    (Single, "single", "private firstprivate copyprivate nowait"),
    (Scope, "scope", "private reduction nowait"),
    (Master, "master", ""),
    (Masked, "masked", "filter"),
    (Critical, "critical", "hint"),
    (Ordered, "ordered", "threads simd depend"),
    (Atomic, "atomic", "read write update capture seq_cst acq_rel acquire release relaxed hint"),
    (Barrier, "barrier", ""),
    (Flush, "flush", "seq_cst acq_rel acquire release"),
    (Task, "task", "if final untied default mergeable private firstprivate shared depend priority"),
    (Taskloop, "taskloop", "if shared private firstprivate lastprivate reduction default grainsize num_tasks collapse \
                            final priority untied mergeable nogroup"),
    (Taskgroup, "taskgroup", ""),
    (Taskwait, "taskwait", "depend"),
    (Taskyield, "taskyield", ""),
    (Cancel, "cancel", "parallel for sections taskgroup if"),
    (CancellationPoint, "cancellation point", "parallel for sections taskgroup"),
    (TargetData, "target data", "if device map use_device_ptr use_device_addr"),
    (TargetEnterData, "target enter data", "if device map depend nowait"),
    (TargetExitData, "target exit data", "if device map depend nowait"),
    (TargetUpdate, "target update", "if device to from depend nowait"),
    (Target, "target", "if device private firstprivate map is_device_ptr defaultmap nowait depend"),
    (Teams, "teams", "num_teams thread_limit default private firstprivate shared reduction"),
    (Distribute, "distribute", "private firstprivate lastprivate collapse dist_schedule order"),
    (Nothing, "nothing", ""),
    (Threadprivate, "threadprivate", ""),
    (DeclareReduction, "declare reduction", ""),
    (DeclareSimd, "declare simd", "simdlen linear aligned uniform inbranch notinbranch"),
    (DeclareTarget, "declare target", "to link device_type"),
    (EndDeclareTarget, "end declare target", ""),
];

impl Construct {
    /// The one whose name the words begin with, and how many words that has.
    pub fn at_start_of(words: &[String]) -> Option<(Construct, usize)> {
        for &(construct, name, _) in CONSTRUCTS {
            let length = name.split(' ').count();
            if name.split(' ').eq(words.iter().take(length)) {
                return Some((construct, length));
            }
        }
        None
    }

    /// Those that the name of a directive stands for, the outermost first, and how many words that has.
    pub fn all_at_start_of(words: &[String]) -> (Vec<Construct>, usize) {
        let mut constructs: Vec<Construct> = Vec::new();
        let mut length = 0;
        while let Some((next, more)) = Construct::at_start_of(&words[length..])
            && constructs.last().is_none_or(|last| last.combines_with(next))
        {
            constructs.push(next);
            length += more;
        }
        (constructs, length)
    }

    fn row(self) -> &'static (Construct, &'static str, &'static str) {
        CONSTRUCTS.iter().find(|row| row.0 == self).expect("each construct has a row")
    }

    pub fn name(self) -> &'static str {
        let (_, name, _) = self.row();
        name
    }

    pub fn takes(self, clause: &str) -> bool {
        let (_, _, clauses) = self.row();
        clauses.split_whitespace().any(|name| name == clause)
    }

    pub fn any_takes(clause: &str) -> bool {
        CONSTRUCTS.iter().any(|&(construct, ..)| construct.takes(clause))
    }

    fn combines_with(self, inner: Construct) -> bool {
        match self {
            Target => matches!(inner, Teams | Parallel | Simd),
            Teams => matches!(inner, Distribute | Loop),
            Distribute => matches!(inner, Parallel | Simd),
            Parallel => matches!(inner, For | Sections | Loop | Master | Masked),
            Master | Masked => inner == Taskloop,
            For | Taskloop => inner == Simd,
            _ => false,
        }
    }

    pub fn has_loop(self) -> bool {
        matches!(self, For | Simd | Loop | Taskloop | Distribute)
    }

    /// Whether its statement may run after the enclosing function has gone on.
    pub fn is_deferred(self) -> bool {
        matches!(self, Task | Taskloop | Target)
    }

    pub fn shares_work(self) -> bool {
        matches!(self, For | Sections | Single)
    }

    pub fn is_declarative(self) -> bool {
        matches!(self, Nothing | Threadprivate | DeclareReduction | DeclareSimd | DeclareTarget | EndDeclareTarget)
    }
}
