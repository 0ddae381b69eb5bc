//! What lasts from one directive to the next.

use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_pp::{Name, Token};

use super::clauses::{DefaultSharing, Object};
use super::directive::LoopNest;
use super::vocabulary::Construct;
use crate::check::Entity;
use crate::tree::StmtId;
use crate::types::{LocalId, Type};
use crate::unit::{GlobalId, LabelId};

#[derive(Default)]
pub struct State {
    /// The innermost last.
    pub open: Vec<OpenConstruct>,
    pub outlined_count: usize,
    /// The lock of each name of `critical`.
    pub locks: FxHashMap<Name, GlobalId>,
    pub reductions: Vec<DeclaredReduction>,
    /// The variables of `declare target`, of which `target` makes no copy.
    pub on_device: FxHashSet<GlobalId>,
    /// How many globals and bindings there were at each `declare target` that waits for its end.
    pub device_starts: Vec<DeviceStart>,
    /// The pragmas `declare simd` whose function is still to come.
    pub waiting_simd: Vec<Token>,
    /// The types that each old-style definition gives its parameters. Its vector variants take these unpromoted.
    pub old_style_types: FxHashMap<GlobalId, Vec<Type>>,
}

#[derive(Clone, Copy)]
pub struct DeviceStart {
    pub globals: usize,
    pub bindings: usize,
    pub loc: Loc,
}

pub struct OpenConstruct {
    pub construct: Construct,
    /// Set if it is outlined.
    pub environment: Option<DataEnvironment>,
    /// Where it goes on once it is cancelled.
    pub cancelled: Option<LabelId>,
    /// Those of a `parallel`, each with the function that it calls. They change if a `cancel` turns up.
    pub barriers: Vec<(StmtId, &'static str)>,
    pub has_ordered_clause: bool,
    pub doacross: Option<LoopNest>,
    pub critical_name: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    Copied,
}

/// How an outlined construct gets the variables from outside it.
pub struct DataEnvironment {
    /// The first variables that are declared inside.
    pub first_local: LocalId,
    pub first_global: GlobalId,
    pub listed: FxHashMap<Object, Sharing>,
    pub default: Option<DefaultSharing>,
    pub maps_scalars: bool,
}

/// A `declare reduction` for one type. Its expressions are parsed anew for each use.
#[derive(Clone)]
pub struct DeclaredReduction {
    pub operator: String,
    pub ty: Type,
    /// A name that is bound for as long as the declaration is in scope.
    pub key: Name,
    pub combiner: Vec<Token>,
    pub initializer: Option<Vec<Token>>,
    /// What the names in them meant at the declaration.
    pub meanings: Vec<(Name, Entity)>,
}
