//! The owner of the checker's state, which lends each layer the parts that it needs.

use weft_base::Loc;
use weft_pp::Preprocessor;

use super::builtins::Builtins;
use super::calls::Calls;
use super::core::{Context, Core};
use super::declarations::Declarations;
use super::declarators::Declarators;
use super::expressions::Expressions;
use super::initializers::Initializers;
use super::library::Library;
use super::linkage::Globals;
use super::literals::Literals;
use super::names::Names;
use super::objects::Objects;
use super::parts::aliases::Aliases;
use super::parts::function::ControlFlow;
use super::parts::pragmas::Pragmas;
use super::parts::reach::BodySink;
use super::parts::scopes::Scopes;
use super::parts::strings::StringIndex;
use super::parts::switches::SwitchesMark;
use super::parts::tags::Tags;
use super::parts::usage::Usage;
use super::parts::va_lists::VaLists;
use super::statements::Statements;
use super::tagged::TaggedTypes;
use crate::options::Options;

/// The parser reaches the rules of C through [`Self::expressions`] and its like, and consults the `pub` parts itself.
pub struct Checker<'a> {
    pub core: Core<'a>,
    pub scopes: Scopes,
    pub tags: Tags,
    pub pragmas: Pragmas,
    pub flow: ControlFlow,
    pub usage: Usage,
    strings: StringIndex,
    pub(super) aliases: Aliases,
    pub(super) va_lists: VaLists,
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
        Checker {
            core: Core::new(pp, options, sink),
            scopes: Scopes::default(),
            tags: Tags::default(),
            pragmas: Pragmas::new(options),
            flow: ControlFlow::default(),
            usage: Usage::default(),
            strings: StringIndex::default(),
            aliases: Aliases::default(),
            va_lists: VaLists::default(),
        }
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            context: self.core.context,
            scope_depth: self.scopes.depth(),
            tag_depth: self.tags.depth(),
            switches: self.flow.switches.mark(),
        }
    }

    /// Abandons what has been opened since the checkpoint.
    pub fn return_to(&mut self, point: Checkpoint) {
        self.core.context = point.context;
        self.scopes.close_to(point.scope_depth);
        self.tags.close_to(point.tag_depth);
        self.flow.switches.return_to(point.switches);
    }

    /// `#pragma weft intrinsics`.
    pub fn show_intrinsics(&mut self, header: &str, loc: Loc) {
        match self.core.options.target.intrinsics.header(header) {
            Some(header) => self.pragmas.add_intrinsic_header(header),
            None => self.core.error(loc, format!("there is no header of intrinsics named '{header}'")),
        }
    }

    /// `#pragma STDC FENV_ACCESS`. In a block, `ON` holds for the whole function, which is the safe side.
    pub fn set_float_environment_access(&mut self, is_on: bool, is_in_block: bool) {
        match self.core.function.id().filter(|_| is_in_block) {
            Some(id) if is_on => self.core.options.access_float_environment(&mut self.core.unit.globals[id]),
            Some(_) => {}
            None => self.pragmas.set_float_environment_access(is_on),
        }
    }

    /// `#pragma STDC FP_CONTRACT`. In a block, `OFF` holds for the whole function. The other states leave it to the flags.
    pub fn set_contraction(&mut self, is_allowed: bool, is_in_block: bool) {
        match self.core.function.id().filter(|_| is_in_block) {
            Some(_) if is_allowed => {}
            Some(id) => self.core.options.forbid_contraction(&mut self.core.unit.globals[id]),
            None => self.pragmas.set_contraction(is_allowed),
        }
    }
}

/// The layers, from the lowest.
impl<'a> Checker<'a> {
    #[inline]
    pub fn objects(&mut self) -> Objects<'_, 'a> {
        Objects { core: &mut self.core }
    }

    #[inline]
    pub fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: &mut self.core }
    }

    #[inline]
    pub fn declarators(&mut self) -> Declarators<'_, 'a> {
        Declarators { core: &mut self.core }
    }

    #[inline]
    pub fn literals(&mut self) -> Literals<'_, 'a> {
        Literals { core: &mut self.core, strings: &mut self.strings }
    }

    #[inline]
    pub fn library(&mut self) -> Library<'_, 'a> {
        Library { core: &mut self.core, scopes: &mut self.scopes, va_lists: &self.va_lists }
    }

    #[inline]
    pub fn calls(&mut self) -> Calls<'_, 'a> {
        Calls { core: &mut self.core, pragmas: &self.pragmas }
    }

    #[inline]
    pub fn names(&mut self) -> Names<'_, 'a> {
        Names {
            core: &mut self.core,
            scopes: &mut self.scopes,
            usage: &mut self.usage,
            pragmas: &self.pragmas,
            va_lists: &self.va_lists,
        }
    }

    #[inline]
    pub fn builtins(&mut self) -> Builtins<'_, 'a> {
        Builtins {
            core: &mut self.core,
            scopes: &mut self.scopes,
            strings: &mut self.strings,
            pragmas: &self.pragmas,
            va_lists: &self.va_lists,
        }
    }

    #[inline]
    pub fn initializers(&mut self) -> Initializers<'_, 'a> {
        Initializers { core: &mut self.core }
    }

    #[inline]
    pub fn tagged_types(&mut self) -> TaggedTypes<'_, 'a> {
        TaggedTypes { core: &mut self.core, scopes: &mut self.scopes, tags: &mut self.tags }
    }

    #[inline]
    pub fn globals(&mut self) -> Globals<'_, 'a> {
        Globals {
            core: &mut self.core,
            scopes: &mut self.scopes,
            aliases: &mut self.aliases,
            pragmas: &mut self.pragmas,
            va_lists: &self.va_lists,
        }
    }

    #[inline]
    pub fn statements(&mut self) -> Statements<'_, 'a> {
        Statements { core: &mut self.core, scopes: &mut self.scopes, flow: &mut self.flow, usage: &mut self.usage }
    }

    #[inline]
    pub fn declarations(&mut self) -> Declarations<'_, 'a> {
        Declarations {
            core: &mut self.core,
            scopes: &mut self.scopes,
            flow: &mut self.flow,
            usage: &mut self.usage,
            aliases: &mut self.aliases,
            pragmas: &mut self.pragmas,
            va_lists: &self.va_lists,
        }
    }
}
