//! The checker: the tree that is being built, the [`parts`](super::parts) that remember things, and its messages.

use weft_base::Loc;
use weft_pp::{Name, Preprocessor, Standard, Warning};

use super::parts::aliases::Aliases;
use super::parts::function::FunctionState;
use super::parts::history::History;
use super::parts::members::Members;
use super::parts::options::OptionsInForce;
use super::parts::pragmas::Pragmas;
use super::parts::reach::{BodySink, Reach};
use super::parts::scopes::Scopes;
use super::parts::strings::StringIndex;
use super::parts::switches::SwitchesMark;
use super::parts::tags::Tags;
use super::report::quote;
use super::warnings::lint::Lint;
use crate::constant::evaluate::Constants;
use crate::constant::fold::Folder;
use crate::options::Options;
use crate::tree::{Body, ExprId};
use crate::types::{Class, Type, Types};
use crate::unit::Unit;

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

/// The fields that are `pub` are those that the parser consults or feeds itself.
pub struct Checker<'a> {
    pub pp: &'a mut Preprocessor,
    pub unit: Unit,
    /// At file scope, scratch space for the current declaration.
    pub body: Body,
    pub context: Context,

    pub options: OptionsInForce,
    pub pragmas: Pragmas,
    pub scopes: Scopes,
    pub tags: Tags,
    pub function: FunctionState,
    pub(super) members: Members,
    pub(super) strings: StringIndex,
    pub(super) history: History,
    pub(super) aliases: Aliases,
    pub(super) reach: Reach<'a>,
    /// By calling convention: the structure that a `va_list` is an array of, or the pointer that it is.
    pub(super) va_list_objects: Vec<Type>,
}

/// What was open before a construct in which there may be a syntax error.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    context: Context,
    scope_depth: usize,
    tag_depth: usize,
    switches: SwitchesMark,
}

impl<'a> Checker<'a> {
    pub fn new(pp: &'a mut Preprocessor, options: &'a Options, sink: BodySink<'a>) -> Self {
        let mut types = Types::new(options.target, options.char_is_signed());
        types.compares_members = pp.dialect.standard >= Standard::C23;
        Checker {
            pp,
            unit: Unit::new(types),
            body: Body::default(),
            context: Context::default(),
            options: OptionsInForce::new(options),
            pragmas: Pragmas::new(options.pack_struct),
            scopes: Scopes::default(),
            tags: Tags::default(),
            function: FunctionState::default(),
            members: Members::default(),
            strings: StringIndex::default(),
            history: History::default(),
            aliases: Aliases::default(),
            reach: Reach::new(sink),
            va_list_objects: Vec::new(),
        }
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            context: self.context,
            scope_depth: self.scopes.depth(),
            tag_depth: self.tags.depth(),
            switches: self.function.switches.mark(),
        }
    }

    /// Abandons what has been opened since the checkpoint.
    pub fn return_to(&mut self, point: Checkpoint) {
        self.context = point.context;
        self.scopes.close_to(point.scope_depth);
        self.tags.close_to(point.tag_depth);
        self.function.switches.return_to(point.switches);
    }

    /// Folds operations that stand in code.
    #[inline]
    pub fn folder(&self) -> Folder<'_> {
        Folder::for_code(&self.unit.types, self.options.rounding_math)
    }

    #[inline]
    pub fn constants(&self) -> Constants<'_> {
        Constants {
            unit: &self.unit,
            body: &self.body,
            function: self.function.id(),
            locals: &self.function.constants,
            is_in_static_initializer: self.context.constant,
        }
    }

    #[inline]
    pub fn lint(&mut self) -> Lint<'_> {
        Lint::new(&self.body, &mut self.unit, self.pp, self.context.dead)
    }

    #[inline]
    pub fn class_of(&self, id: ExprId) -> Class {
        self.unit.types.class(self.body[id].ty)
    }

    pub fn since(&self, standard: Standard) -> bool {
        self.pp.dialect.standard >= standard
    }

    pub fn text(&self, name: Name) -> &str {
        self.pp.names.get(name)
    }

    /// A name in quotes, for a message.
    pub fn quote(&self, name: impl Into<Option<Name>>) -> String {
        quote(self.pp, name)
    }

    /// A type in quotes, for a message.
    pub fn show(&self, ty: Type) -> String {
        self.unit.types.quoted(ty, &self.pp.names)
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.error(loc, message);
    }

    /// Reports an error, and gives the node that stands for the faulty expression.
    #[cold]
    pub fn invalid(&mut self, loc: Loc, message: impl Into<String>) -> ExprId {
        self.error(loc, message);
        self.body.broken(loc)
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
}
