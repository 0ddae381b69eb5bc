//! The tables that hold one function.

use std::ops::Index;

use bitflags::bitflags;
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::Register;

use super::expr::{Expr, ExprId, InitItem, Initializer, InitializerId, Origin, Repeat, StmtId};
use super::list::{List, Pool};
use super::outlined::{NestedFunction, NextKeys, Outlined, Routine};
use super::stmt::{Asm, AsmId, Guard, GuardId, Label, OutlinedId, Stmt, Switch, SwitchId};
use crate::types::{LocalId, Type};
use crate::unit::{GlobalId, LabelId};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LocalFlags: u16 {
        /// The address of it or of a part of it is taken, or it is a memory operand of an `asm`.
        const ADDRESS_TAKEN = 1;
        const PARAMETER = 2;
        const REGISTER = 4;
        /// An attribute says that it may go unused.
        const MAYBE_UNUSED = 8;
        const CONSTEXPR = 16;
        /// It is bound to a register, and the program gives it a value somewhere.
        const ASSIGNED = 1 << 8;
        /// Its own initializer takes its address.
        const ADDRESS_TAKEN_EARLY = 1 << 9;
        /// `-ftrivial-auto-var-init` leaves it alone.
        const UNINITIALIZED = 1 << 5;
        /// It is in the frame of an outlined function, which may copy it before it has a value.
        const CAPTURED = 1 << 6;
        /// Its steps may be taken in any order: it is a reduction of a `simd` loop, or counts that loop's iterations.
        const REGROUPED = 1 << 12;
        /// A nested function has its address from the start, so its room is its own until the function returns.
        const NONLOCAL = 1 << 15;
        /// It holds the address of a nested function's frame or trampoline, and never changes.
        const HANDLE = 1 << 14;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// None for one that the parser made up, which has no `Declare` and lives as long as the function.
    pub name: Option<Name>,
    pub ty: Type,
    pub loc: Loc,
    /// From `aligned` or `_Alignas`; it replaces the type's.
    pub align: Option<u32>,
    /// The register in `register long x asm("NAME")`.
    pub register: Option<Register>,
    pub flags: LocalFlags,
}

/// One of the adjacent tokens that make up a string literal.
#[derive(Clone, Copy, Debug)]
pub struct StringToken {
    pub string: ExprId,
    /// Of its first byte in the whole.
    pub offset: u32,
    pub loc: Loc,
}

/// A function definition. Index it with any of the tree's ids or lists.
#[derive(Clone, Debug)]
pub struct Body {
    pub function: GlobalId,
    /// Each has the type that it is passed as. An old-style `float` parameter is a `double` here, and the
    /// statements begin by converting it into a variable of its own.
    pub parameters: Vec<LocalId>,
    /// The outermost block. In `main` it ends with `return 0`; elsewhere control may fall off its end.
    pub statements: List<StmtId>,
    /// How many of them come from the parameters: conversions, and the lengths of arrays.
    pub preamble: usize,
    /// The closing brace.
    pub end: Loc,
    pub locals: PrimaryMap<LocalId, Local>,
    pub labels: PrimaryMap<LabelId, Label>,
    pub guards: PrimaryMap<GuardId, Guard>,
    pub outlined: PrimaryMap<OutlinedId, Outlined>,
    pub nested: FxHashMap<GlobalId, NestedFunction>,
    /// The globals that evaluated expressions name, each once.
    pub references: Vec<GlobalId>,
    /// In order, and without the first of each literal. They are kept only for the warnings about formats.
    pub string_tokens: Vec<StringToken>,
    /// It has a call or a `return` that the range warnings should look at, even if no flag asks for them.
    pub is_suspect: bool,
    /// It defines a structure or union of variable size.
    pub has_varying_records: bool,
    /// Its calls of the `__sync` forms of NAND, by their names without a size.
    pub sync_nands: Vec<(&'static str, Loc)>,
    pub(crate) exprs: Vec<Expr>,
    /// In the order of the nodes.
    pub(super) origins: Vec<(ExprId, Origin)>,
    pub(crate) stmts: PrimaryMap<StmtId, Stmt>,
    pub(crate) initializers: PrimaryMap<InitializerId, Initializer>,
    pub(crate) switches: PrimaryMap<SwitchId, Switch>,
    pub(crate) asms: PrimaryMap<AsmId, Asm>,
    pub(crate) expr_lists: Pool<ExprId>,
    pub(crate) stmt_lists: Pool<StmtId>,
    pub(crate) init_items: Pool<InitItem>,
    pub(crate) repeats: Pool<Repeat>,
}

impl Default for Body {
    fn default() -> Self {
        Body {
            function: GlobalId::new(0),
            parameters: Vec::new(),
            statements: List::EMPTY,
            preamble: 0,
            end: Loc::NONE,
            locals: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            guards: PrimaryMap::new(),
            outlined: PrimaryMap::new(),
            nested: FxHashMap::default(),
            references: Vec::new(),
            string_tokens: Vec::new(),
            is_suspect: false,
            has_varying_records: false,
            sync_nands: Vec::new(),
            exprs: Vec::new(),
            origins: Vec::new(),
            stmts: PrimaryMap::new(),
            initializers: PrimaryMap::new(),
            switches: PrimaryMap::new(),
            asms: PrimaryMap::new(),
            expr_lists: Pool::default(),
            stmt_lists: Pool::default(),
            init_items: Pool::default(),
            repeats: Pool::default(),
        }
    }
}

impl Body {
    /// The function that the source defines.
    pub fn own_routine(&self) -> Routine<'_> {
        Routine {
            function: self.function,
            outlined: None,
            parameters: &self.parameters,
            statements: &self[self.statements],
            preamble: self.preamble,
            end: self.end,
            captures: &[],
            keys_at_start: NextKeys {
                local: LocalId::new(0),
                label: LabelId::new(0),
                guard: GuardId::new(0),
                outlined: OutlinedId::new(0),
            },
            keys_at_end: self.next_keys(),
        }
    }

    pub fn outlined_routine(&self, id: OutlinedId) -> Routine<'_> {
        let outlined = &self[id];
        Routine {
            function: outlined.function,
            outlined: Some(id),
            parameters: &outlined.parameters,
            statements: &self[outlined.statements],
            preamble: outlined.preamble,
            end: outlined.end,
            captures: &outlined.captures,
            keys_at_start: outlined.keys_at_start,
            keys_at_end: outlined.keys_at_end,
        }
    }

    pub fn next_keys(&self) -> NextKeys {
        NextKeys {
            local: self.locals.next_key(),
            label: self.labels.next_key(),
            guard: self.guards.next_key(),
            outlined: self.outlined.next_key(),
        }
    }

    /// The function, if it is a nested one that takes a static chain.
    #[inline]
    pub fn chained(&self, function: GlobalId) -> Option<NestedFunction> {
        self.nested.get(&function).copied().filter(|nested| nested.has_frame)
    }

    /// The token of a string literal that holds the byte at `offset`.
    pub fn string_token(&self, string: ExprId, offset: usize) -> StringToken {
        let after =
            self.string_tokens.partition_point(|token| (token.string, token.offset as usize) <= (string, offset));
        let found = self.string_tokens[..after].last().filter(|token| token.string == string);
        found.copied().unwrap_or(StringToken { string, offset: 0, loc: self[string].loc })
    }

    /// Empties the tables and keeps their memory for the next function.
    pub fn clear(&mut self) {
        self.parameters.clear();
        self.locals.clear();
        self.labels.clear();
        self.guards.clear();
        self.outlined.clear();
        self.nested.clear();
        self.references.clear();
        self.string_tokens.clear();
        self.is_suspect = false;
        self.has_varying_records = false;
        self.sync_nands.clear();
        self.exprs.clear();
        self.origins.clear();
        self.stmts.clear();
        self.initializers.clear();
        self.switches.clear();
        self.asms.clear();
        self.expr_lists.clear();
        self.stmt_lists.clear();
        self.init_items.clear();
        self.repeats.clear();
    }
}

impl Index<ExprId> for Body {
    type Output = Expr;

    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

macro_rules! index_body {
    ($($key:ty => $table:ident: $output:ty,)*) => {$(
        impl Index<$key> for Body {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$table[key]
            }
        }
    )*};
}

index_body! {
    LocalId => locals: Local,
    LabelId => labels: Label,
    GuardId => guards: Guard,
    OutlinedId => outlined: Outlined,
    StmtId => stmts: Stmt,
    InitializerId => initializers: Initializer,
    SwitchId => switches: Switch,
    AsmId => asms: Asm,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<InitItem> => init_items: [InitItem],
    List<Repeat> => repeats: [Repeat],
}
