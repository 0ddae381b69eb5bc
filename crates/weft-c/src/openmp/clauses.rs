//! What the clauses of a directive say. Their expressions have been evaluated before it, so each may be used many times.

use bitflags::bitflags;
use weft_base::Loc;
use weft_pp::Name;

use super::vocabulary::Construct;
use crate::tree::{ExprId, StmtId};
use crate::types::LocalId;
use crate::unit::GlobalId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    Local(LocalId),
    Global(GlobalId),
}

/// A variable as a clause names it.
#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Name,
    pub object: Object,
    pub loc: Loc,
}

bitflags! {
    /// The data clauses that name a variable.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Roles: u16 {
        const SHARED = 1;
        const PRIVATE = 1 << 1;
        const FIRST_PRIVATE = 1 << 2;
        const LAST_PRIVATE = 1 << 3;
        const LINEAR = 1 << 4;
        const REDUCTION = 1 << 5;
        const COPY_IN = 1 << 6;
        const COPY_PRIVATE = 1 << 7;
        /// `target` works on the variable itself.
        const MAPPED = 1 << 8;
        /// `target` works on what it points to.
        const POINTS_TO_MAPPED = 1 << 9;
    }
}

impl Roles {
    pub const WITH_COPY: Roles = Roles::PRIVATE
        .union(Roles::FIRST_PRIVATE)
        .union(Roles::LAST_PRIVATE)
        .union(Roles::LINEAR)
        .union(Roles::REDUCTION);
    pub const OF_TARGET: Roles = Roles::MAPPED.union(Roles::POINTS_TO_MAPPED);
}

/// All that the data clauses say of one variable.
#[derive(Clone)]
pub struct Item {
    pub variable: Variable,
    pub roles: Roles,
    pub linear_step: Option<ExprId>,
    pub reduction: Option<Reduction>,
    /// A place that holds the first value of its copies, if that is not the variable itself.
    pub snapshot: Option<ExprId>,
    /// Its private copy, once that has been declared.
    pub copy: Option<LocalId>,
}

#[derive(Clone)]
pub struct Reduction {
    /// An operator's spelling, or an identifier.
    pub operator: String,
    pub section: Option<Section>,
    pub custom: Option<CustomReduction>,
    /// The private elements of a section.
    pub buffer: Option<LocalId>,
}

/// A part of an array, or of what a pointer points to. Both are `unsigned long`.
#[derive(Clone, Copy)]
pub struct Section {
    /// None for zero.
    pub offset_in_bytes: Option<ExprId>,
    pub size_in_bytes: ExprId,
}

/// The code of a `declare reduction`, for one use. Its four variables are still to be told which objects they are.
#[derive(Clone, Copy)]
pub struct CustomReduction {
    pub omp_out: LocalId,
    pub omp_in: LocalId,
    pub combiner: StmtId,
    pub omp_priv: LocalId,
    pub omp_orig: LocalId,
    pub initializer: Option<StmtId>,
    pub reads_original: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultSharing {
    Shared,
    None,
    /// `firstprivate`, and also `private`, which may have any value.
    Copied,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Schedule {
    #[default]
    Static,
    Dynamic,
    Guided,
    Runtime,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ordering {
    #[default]
    None,
    /// `ordered`.
    Regions,
    /// `ordered(n)`: iterations of so many loops wait for each other.
    Doacross(usize),
}

#[derive(Clone, Copy)]
pub struct Dependence {
    pub address: ExprId,
    pub is_written: bool,
}

/// One counter in `depend(sink: i - 1, j)`.
#[derive(Clone, Copy)]
pub struct SinkTerm {
    pub counter: Variable,
    pub offset: i64,
}

#[derive(Default)]
pub struct Clauses {
    /// The name of each, for those that have nothing else to say.
    pub names: Vec<String>,
    pub items: Vec<Item>,
    pub default: Option<DefaultSharing>,
    /// Those of `if`, each with the construct that it names.
    pub conditions: Vec<(Option<Construct>, ExprId)>,
    /// Those that have one number or truth value, such as `num_threads` and `final`, and the chunks of the schedules.
    pub values: Vec<(String, ExprId)>,
    pub schedule: Schedule,
    pub collapse: Option<usize>,
    pub ordering: Ordering,
    pub safe_length: Option<usize>,
    pub dependences: Vec<Dependence>,
    pub sinks: Vec<Vec<SinkTerm>>,
    pub is_source: bool,
    /// `order` asks that two like loops be shared out alike.
    pub is_reproducible: bool,
    /// What `bind` makes of a `loop`.
    pub binding: Option<Construct>,
    /// `defaultmap(tofrom: scalar)`.
    pub maps_scalars: bool,
    pub critical_name: Option<Name>,
}

impl Clauses {
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|given| given == name)
    }

    pub fn value(&self, name: &str) -> Option<ExprId> {
        self.values.iter().find(|(given, _)| given == name).map(|&(_, value)| value)
    }

    pub fn condition(&self, construct: Construct) -> Option<ExprId> {
        self.conditions.iter().find(|(named, _)| named.is_none_or(|it| it == construct)).map(|&(_, value)| value)
    }

    /// Makes one if the variable has none.
    pub fn item(&mut self, variable: Variable) -> &mut Item {
        let known = self.items.iter().position(|item| item.variable.object == variable.object);
        let position = known.unwrap_or(self.items.len());
        if known.is_none() {
            let roles = Roles::empty();
            self.items.push(Item { variable, roles, linear_step: None, reduction: None, snapshot: None, copy: None });
        }
        &mut self.items[position]
    }

    pub fn with_role(&self, role: Roles) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.roles.intersects(role))
    }
}
