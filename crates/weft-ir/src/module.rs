//! One translation unit.

use weft_target::{Features, Target};

use crate::code_options::{CodeFlags, CodeOptions};
use crate::entities::Symbol;
use crate::function::Function;
use crate::landmarks::Landmarks;
use crate::outline::Outline;
use crate::shadow::GuardedGlobals;
use crate::source::Declarations;
use crate::symbols::{Output, Symbols};

#[derive(Clone)]
pub struct Module {
    pub symbols: Symbols,
    /// In the order that they are emitted.
    pub functions: Vec<Function>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    /// The text of each `asm` at file scope.
    pub assembly: Vec<Vec<u8>>,
    /// Strings that label the object file.
    pub comments: Vec<Vec<u8>>,
    /// What is emitted in this order, before the other functions and variables. A repeat is ignored.
    pub order: Vec<Toplevel>,
    /// Sorted by function. They are for whoever compiles the source, and have no place in the text form.
    pub complaints: Vec<Complaint>,
    /// Empty unless the front end was asked for them.
    pub declarations: Declarations,
    /// Those that the front end was asked for, in the order of their functions. Any pass outdates them.
    pub outlines: Vec<Outline>,
    /// Set for a unit that is compiled with `-fsanitize=address`, until the optimizer has registered them.
    pub guarded_globals: Option<GuardedGlobals>,
    /// Likewise, for the functions whose runs are to be counted.
    pub landmarks: Vec<Landmarks>,
}

/// Something at file scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toplevel {
    Symbol(Symbol),
    /// A position in [`Module::assembly`].
    Assembly(usize),
}

/// What to say about each call of a function that is left after optimization.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub function: Symbol,
    /// The symbol is a copy of another of the same name, for the calls through the one declaration that complains.
    /// It is not printed.
    pub is_stand_in: bool,
    pub is_error: bool,
    pub message: String,
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initializer {
    pub function: Symbol,
    pub priority: Option<u16>,
}

impl Module {
    /// Asks the same of every function, beyond what it states itself.
    pub fn extend_code_options(&mut self, options: CodeOptions) {
        for function in &mut self.functions {
            function.code_options.extend(options);
        }
    }

    /// Lets the functions use these features too, but for those whose own are exact.
    pub fn extend_features(&mut self, features: Features) {
        for function in &mut self.functions {
            if !function.code_options.has(CodeFlags::EXACT_FEATURES) {
                function.features |= features;
            }
        }
    }

    pub fn new(target: &'static Target, output: Output) -> Module {
        Module {
            symbols: Symbols::new(target, output),
            functions: Vec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            assembly: Vec::new(),
            comments: Vec::new(),
            order: Vec::new(),
            complaints: Vec::new(),
            declarations: Declarations::default(),
            outlines: Vec::new(),
            guarded_globals: None,
            landmarks: Vec::new(),
        }
    }
}
