//! The tree that is being built, and what is needed to fold its constants.

use weft_ir::Sanitizers;
use weft_pp::{Preprocessor, Standard};

use crate::check::parts::function::CurrentFunction;
use crate::check::parts::history::History;
use crate::check::parts::members::Members;
use crate::check::parts::options::OptionsInForce;
use crate::check::parts::reach::{BodySink, Reach};
use crate::check::warnings::lint::Lint;
use crate::check::warnings::notes::Notes;
use crate::constant::evaluate::Constants;
use crate::constant::fold::Folder;
use crate::options::Options;
use crate::tree::{Body, ExprId};
use crate::types::{Class, Signature, Types};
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

/// What all layers work on: the unit and the body that are being built. No name can be looked up in it.
pub struct Core<'a> {
    pub pp: &'a mut Preprocessor,
    pub unit: Unit,
    /// At file scope, scratch space for the current declaration.
    pub body: Body,
    pub function: CurrentFunction,
    pub context: Context,
    pub options: OptionsInForce,
    pub(in crate::check) members: Members,
    pub(in crate::check) history: History,
    pub(in crate::check) notes: Notes,
    pub(in crate::check) reach: Reach<'a>,
}

impl<'a> Core<'a> {
    pub fn new(pp: &'a mut Preprocessor, options: &'a Options, sink: BodySink<'a>) -> Self {
        let mut types = Types::new(options.target, options.char_is_signed());
        types.compares_members = pp.dialect.standard >= Standard::C23;
        Core {
            pp,
            unit: Unit::new(types),
            body: Body::default(),
            function: CurrentFunction::default(),
            context: Context::default(),
            options: OptionsInForce::new(options),
            members: Members::default(),
            history: History::default(),
            notes: Notes::default(),
            reach: Reach::new(sink),
        }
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
        Lint {
            body: &self.body,
            unit: &mut self.unit,
            pp: self.pp,
            notes: &mut self.notes,
            options: &self.options,
            function: self.function.id(),
            constants: &self.function.constants,
            is_dead: self.context.dead,
        }
    }

    #[inline]
    pub fn class_of(&self, id: ExprId) -> Class {
        self.unit.types.class(self.body[id].ty)
    }

    pub fn since(&self, standard: Standard) -> bool {
        self.pp.dialect.standard >= standard
    }

    pub fn current_signature(&self) -> Option<Signature> {
        self.unit.types.signature(self.unit.globals[self.function.id()?].ty)
    }

    /// Whether signed overflow here must be left to happen, and to stop the program.
    pub fn overflow_traps(&self) -> bool {
        self.options.trapv && self.is_at_run_time() || self.sanitizes(Sanitizers::SIGNED_INTEGER_OVERFLOW)
    }

    /// Whether an operation on constants that is at fault must be left for any of these checks to report.
    pub fn sanitizes(&self, sanitizers: Sanitizers) -> bool {
        self.options.sanitization.has(sanitizers) && self.is_at_run_time()
    }

    fn is_at_run_time(&self) -> bool {
        self.function.is_open() && !self.context.constant
    }

    /// Whether a condition holds, if it is a constant.
    pub fn truth_of(&self, id: ExprId) -> Option<bool> {
        let bits = self.body.bits_of(id)?;
        Some(self.folder().is_nonzero(bits, self.body.type_of(id)))
    }
}
