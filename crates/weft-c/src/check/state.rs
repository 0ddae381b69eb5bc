//! The checker's state, and the small tools that all its parts use.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_pp::{Name, Preprocessor, Standard, Warning};

use super::function_options::FunctionOptions;
use super::member_tables::Members;
use super::scope::Scopes;
use super::syntax::{Format, Marks};
use crate::options::{FlagFault, Options, Visibility};
use crate::tree::{Bits, Body, Case, Expr, ExprFlags, ExprId, ExprKind, GuardId, Local, LocalFlags, StmtId};
use crate::types::{Class, LocalId, Type, TypeKind, Types};
use crate::unit::{GlobalId, LabelId, StringId, Unit};

/// Receives each function body that the program needs.
pub type BodySink<'a> = &'a mut dyn FnMut(&Unit, &Body, &mut Preprocessor);

/// What the checker remembers about a global, beyond what lowering needs.
#[derive(Clone, Default)]
pub struct GlobalState {
    /// The body, until something needs it.
    pub waiting: Option<Box<Body>>,
    pub mentioned: bool,
    /// So far it has only been called without a declaration.
    pub implicit: bool,
    /// A declaration makes the definition of this inline function an external one.
    pub external_definition: bool,
    /// Under GNU rules, a declaration says `inline` without `extern`.
    pub plain_inline: bool,
    /// Its body is that of a GNU `extern inline`, which another definition may replace.
    pub replaceable: bool,
    pub constexpr: bool,
    /// The parameters of an old-style definition, as they are passed.
    pub old_style: Option<Box<[Type]>>,
    pub format: Option<Format>,
    /// The pragmas under which it was last declared, if there were any.
    pub pragma_options: Option<Box<FunctionOptions>>,
}

/// How often expressions name a variable, and how often only to assign to it.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub mentions: u32,
    pub assignments: u32,
}

#[derive(Clone, Copy, Default)]
pub struct LabelState {
    pub defined: bool,
    pub used: bool,
    pub barrier: Option<u32>,
}

/// A stretch of a function that no jump may enter, timed by the number of jumps seen.
#[derive(Clone, Copy)]
pub struct Barrier {
    pub parent: Option<u32>,
    pub jumps: (u32, u32),
    /// What the stretch is, for the error.
    pub name: &'static str,
}

pub struct OpenSwitch {
    pub ty: Type,
    /// The type before promotion.
    pub written_type: Type,
    pub cases: Vec<Case>,
    pub default: Option<(LabelId, Loc)>,
    pub barrier: Option<u32>,
}

/// The state of the function being defined.
#[derive(Default)]
pub struct FunctionState {
    pub id: Option<GlobalId>,
    /// The finished statements of all open blocks.
    pub statements: Vec<StmtId>,
    /// The pending sizes before this one belong to a declaration outside the current block.
    pub first_size: usize,
    pub named_labels: FxHashMap<Name, LabelId>,
    pub labels: SecondaryMap<LabelId, LabelState>,
    pub jumps: Vec<(LabelId, Loc)>,
    pub barriers: Vec<Barrier>,
    pub barrier: Option<u32>,
    pub guard: Option<GuardId>,
    pub switches: Vec<OpenSwitch>,
    /// How many loops are open; and how many loops and switches.
    pub loops: u32,
    pub breakables: u32,
    pub usage: SecondaryMap<LocalId, Usage>,
    /// The typedefs that nothing has used yet, by their places.
    pub unused_typedefs: FxHashMap<Loc, Name>,
    /// The `const` variables with constant initializers, which GCC accepts in static initializers.
    pub constants: FxHashMap<LocalId, u128>,
    /// The static copy that each automatic `constexpr` aggregate or compound literal is initialized from.
    pub images: FxHashMap<LocalId, GlobalId>,
    /// The names that have been reported as undeclared.
    pub undeclared: Vec<Name>,
}

/// A symbol that an attribute or a pragma defines as another, which may come later in the unit.
pub struct PendingAlias {
    pub global: GlobalId,
    pub target: String,
    pub kind: AliasKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AliasKind {
    Alias,
    Resolver,
    WeakReference,
}

#[derive(Default)]
pub struct Pragmas {
    pub pack: Option<u32>,
    pub pack_stack: Vec<(Option<Name>, Option<u32>)>,
    pub visibility: Vec<Visibility>,
    pub weak: Vec<(Name, Option<Name>, Loc)>,
    /// The link names that `redefine_extname` gives.
    pub renamed: FxHashMap<Name, String>,
    pub options: FunctionOptions,
    pub saved_options: Vec<FunctionOptions>,
    /// `#pragma STDC FENV_ACCESS` is on at file scope.
    pub accesses_float_environment: bool,
}

/// How the expression being parsed will be used.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// It will never be evaluated, so warnings about its value are pointless.
    pub dead: bool,
    /// It is in the initializer of a static object.
    pub constant: bool,
    /// It follows `__extension__`.
    pub extension: bool,
    /// It is in a list of parameters.
    pub prototype: bool,
}

pub struct Checker<'a> {
    pub pp: &'a mut Preprocessor,
    /// In a function's body, those of the function.
    pub options: Arc<Options>,
    pub unit_options: Arc<Options>,
    /// What each list of `optimize` flags has come to.
    pub options_by_flags: FxHashMap<Vec<String>, Result<Arc<Options>, FlagFault>>,
    pub sink: BodySink<'a>,
    pub unit: Unit,
    /// At file scope, scratch space for the current declaration.
    pub body: Body,
    pub scopes: Scopes,
    pub context: Context,
    pub function: FunctionState,
    pub states: SecondaryMap<GlobalId, GlobalState>,
    /// Assignments of array lengths that the enclosing declaration or expression must evaluate first.
    pub pending_sizes: Vec<ExprId>,
    pub strings: HashTable<StringId>,
    pub members: Members,
    /// The records whose definitions are open.
    pub open_records: Vec<Type>,
    pub deprecations: FxHashMap<Name, String>,
    /// Under `-funsigned-bitfields`, the places of the typedefs that say `signed`.
    pub signed_typedefs: FxHashSet<Loc>,
    /// The attributes written on the definitions of tagged types, for `copy`.
    pub tag_attributes: FxHashMap<TypeKind, (Marks, Option<u32>)>,
    pub aliases: Vec<PendingAlias>,
    pub pragmas: Pragmas,
    /// By calling convention: the structure that a `va_list` is an array of, or the pointer that it is.
    pub va_list_objects: Vec<Type>,
}

impl<'a> Checker<'a> {
    pub fn new(pp: &'a mut Preprocessor, options: &'a Options, sink: BodySink<'a>) -> Self {
        let mut types = Types::new(options.target, options.char_is_signed());
        types.compares_members = pp.dialect.standard >= Standard::C23;
        let unit_options = Arc::new(options.clone());
        Checker {
            pp,
            options: unit_options.clone(),
            unit_options,
            options_by_flags: FxHashMap::default(),
            sink,
            unit: Unit {
                asks_member_sizes: false,
                asks_dynamic_sizes: false,
                types,
                globals: Default::default(),
                functions: Vec::new(),
                strings: Default::default(),
                substitutes: Vec::new(),
                assembly: Vec::new(),
                order: Vec::new(),
            },
            body: Body::default(),
            scopes: Scopes::default(),
            context: Context::default(),
            function: FunctionState::default(),
            states: SecondaryMap::new(),
            pending_sizes: Vec::new(),
            strings: HashTable::new(),
            members: Members::default(),
            open_records: Vec::new(),
            deprecations: FxHashMap::default(),
            signed_typedefs: FxHashSet::default(),
            tag_attributes: FxHashMap::default(),
            aliases: Vec::new(),
            pragmas: Pragmas { pack: options.pack_struct, ..Pragmas::default() },
            va_list_objects: Vec::new(),
        }
    }

    pub fn since(&self, standard: Standard) -> bool {
        self.pp.dialect.standard >= standard
    }

    pub fn text(&self, name: Name) -> &str {
        self.pp.names.get(name)
    }

    /// A name in quotes, for a message.
    pub fn quote(&self, name: impl Into<Option<Name>>) -> String {
        format!("'{}'", name.into().map_or("<anonymous>", |name| self.text(name)))
    }

    /// A type in quotes, for a message.
    pub fn show(&self, ty: Type) -> String {
        self.unit.types.quoted(ty, &self.pp.names)
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.error(loc, message);
    }

    #[cold]
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.note(loc, message);
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.warn(warning, loc, message);
    }

    /// Reports what breaks a constraint of the standard but which GCC lets pass with a warning.
    #[cold]
    pub fn tolerate(&mut self, loc: Loc, message: impl Into<String>) {
        self.warn(Warning::Required, loc, message);
    }

    #[inline]
    pub fn wants(&self, warning: Warning) -> bool {
        self.pp.diagnostics.enabled(warning)
    }

    /// Reports the use of an extension under `-pedantic`.
    pub fn pedantic(&mut self, loc: Loc, message: &str) {
        if self.wants(Warning::Pedantic) && !self.context.extension {
            self.warn(Warning::Pedantic, loc, message);
        }
    }

    /// Like [`Self::pedantic`], for a feature that came with `standard`.
    pub fn pedantic_before(&mut self, standard: Standard, loc: Loc, message: &str) {
        if !self.since(standard) {
            self.pedantic(loc, message);
        }
    }

    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: Type, loc: Loc, flags: ExprFlags) -> ExprId {
        self.body.exprs.push(Expr { kind, ty, loc, flags });
        ExprId::new(self.body.exprs.len() - 1)
    }

    #[inline]
    pub fn leaf(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        self.node(kind, ty, loc, ExprFlags::empty())
    }

    /// A node that has whatever effects its operands have.
    #[inline]
    pub fn parent<const N: usize>(&mut self, kind: ExprKind, ty: Type, loc: Loc, operands: [ExprId; N]) -> ExprId {
        let flags = self.inherited(&operands);
        self.node(kind, ty, loc, flags)
    }

    /// A node that has an effect of its own.
    pub fn effect(&mut self, kind: ExprKind, ty: Type, loc: Loc, operands: &[ExprId]) -> ExprId {
        let flags = self.inherited(operands) | ExprFlags::EFFECTS;
        self.node(kind, ty, loc, flags)
    }

    #[inline]
    pub fn inherited(&self, operands: &[ExprId]) -> ExprFlags {
        let all = operands.iter().fold(ExprFlags::empty(), |flags, &operand| flags | self.body[operand].flags);
        all & (ExprFlags::EFFECTS | ExprFlags::STATEMENTS | ExprFlags::LOOSELY_CONSTANT | ExprFlags::OVERFLOWED)
    }

    #[inline]
    pub fn constant(&mut self, bits: u128, ty: Type, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Constant(Bits::new(bits)), ty, loc)
    }

    /// Stands for an expression that has been diagnosed.
    pub fn broken(&mut self, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Error, Type::ERROR, loc)
    }

    #[cold]
    pub fn invalid(&mut self, loc: Loc, message: impl Into<String>) -> ExprId {
        self.error(loc, message);
        self.broken(loc)
    }

    #[inline]
    pub fn expr_mut(&mut self, id: ExprId) -> &mut Expr {
        &mut self.body.exprs[id.index()]
    }

    #[inline]
    pub fn type_of(&self, id: ExprId) -> Type {
        self.body[id].ty
    }

    #[inline]
    pub fn class_of(&self, id: ExprId) -> Class {
        self.unit.types.class(self.body[id].ty)
    }

    #[inline]
    pub fn loc_of(&self, id: ExprId) -> Loc {
        self.body[id].loc
    }

    #[inline]
    pub fn flagged(&self, id: ExprId, flags: ExprFlags) -> bool {
        self.body[id].flags.intersects(flags)
    }

    #[inline]
    pub fn bits_of(&self, id: ExprId) -> Option<u128> {
        if let ExprKind::Constant(bits) = self.body[id].kind { Some(bits.get()) } else { None }
    }

    pub fn new_local(&mut self, name: Option<Name>, ty: Type, loc: Loc, flags: LocalFlags) -> LocalId {
        self.body.locals.push(Local { name, ty, loc, align: None, register: None, flags })
    }

    pub fn local_place(&mut self, local: LocalId, loc: Loc) -> ExprId {
        self.leaf(ExprKind::Local(local), self.body[local].ty, loc)
    }

    /// Stores a value in a fresh variable. Returns the assignment and the variable.
    pub fn stash(&mut self, value: ExprId) -> (ExprId, LocalId) {
        let Expr { ty, loc, .. } = self.body[value];
        let local = self.new_local(None, ty, loc, LocalFlags::empty());
        let target = self.local_place(local, loc);
        (self.effect(ExprKind::Assign { target, value }, ty, loc, &[value]), local)
    }

    pub fn local_value(&mut self, local: LocalId, loc: Loc) -> ExprId {
        let place = self.local_place(local, loc);
        self.leaf(ExprKind::Load(place), self.body[local].ty.unqualified(), loc)
    }

    /// Evaluates the value `left` for its effects, and then the value `right`.
    pub fn sequence(&mut self, left: ExprId, right: ExprId) -> ExprId {
        self.parent(ExprKind::Comma { left, right }, self.type_of(right), self.loc_of(right), [left, right])
    }
}
