//! A translation unit's way from a source to an object and a program.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use weft_opt::Optimizer;
use weft_pp::{Diagnostics, SourceMap, printable};

use super::builder::{self, Builder};
use super::diagnostic::{Diagnostic, Position, Severity};
use super::error::{Error, ErrorKind, contained, misuse};
use super::function::Function;
use super::kinds::Type;
use super::options::Options;
use super::unit::Unit;
use crate::command::{self, Argument, Language, Settings, Stage};
use crate::generate::{self, generate};
use crate::link::{self, Item};
use crate::reports::Stopwatch;
use crate::system::files::Contents;
use crate::system::workers::{Jobserver, Threads};
use crate::translate::{Made, examine, run_front_end};

/// The functions and variables that become one object file. It is displayed as `.wir` text.
pub struct Module {
    name: String,
    options: Options,
    unit: Unit,
    warnings: Vec<Diagnostic>,
}

/// An ELF object file for x86-64.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// The contents of the file.
    pub bytes: Vec<u8>,
    /// Those that only generating code can find.
    pub warnings: Vec<Diagnostic>,
}

impl Module {
    /// An empty module. The name is that of its source, for the object's symbol table.
    pub fn new(name: &str, options: &Options) -> Module {
        Module::holding(
            name,
            options,
            weft_ir::Module::new(options.settings.target(), options.settings.placement.output()),
            SourceMap::default(),
        )
    }

    fn holding(name: &str, options: &Options, ir: weft_ir::Module, sources: SourceMap) -> Module {
        Module { name: name.into(), options: options.clone(), unit: Unit::new(ir, sources), warnings: Vec::new() }
    }

    /// Translates C, without optimizing it yet. Headers are read from files, as if the source were at the path `name`.
    ///
    /// # Errors
    /// If the source has any.
    ///
    /// ```
    /// let options = weft::Options::new(&[])?;
    /// let error = weft::Module::from_c("bad.c", "int f(void) {\n  return x;\n}", &options).unwrap_err();
    /// let position = error.diagnostics()[0].position.as_ref().unwrap();
    /// assert_eq!((position.line, position.column), (2, 10));
    /// # Ok::<(), weft::Error>(())
    /// ```
    pub fn from_c(name: &str, source: impl AsRef<[u8]>, options: &Options) -> Result<Module, Error> {
        let text = source.as_ref().to_vec();
        contained(|| {
            let settings = &options.settings;
            let threads = Threads::new(Jobserver::None);
            let (mut made, mut front) = run_front_end(settings, Path::new(name), text, Language::C, Stage::Object);
            if let (Made::Module(ir), 0) = (&mut made, front.diagnostics.error_count()) {
                let examined = examine(settings, ir, &front.sources, &mut front.diagnostics, &threads);
                examined.map_err(|failure| Error::from_failure(ErrorKind::System, failure))?;
            }
            let said = Diagnostic::collect(&front.diagnostics, &front.sources);
            match made {
                Made::Module(ir) if !front.diagnostics.failed(&front.sources) => {
                    Ok(Module { warnings: said, ..Module::holding(name, options, ir, front.sources) })
                }
                _ => Err(Error::input(said)),
            }
        })
    }

    /// Reads and verifies `.wir` text, which can say all that the IR can.
    ///
    /// # Errors
    /// The first fault in the text.
    pub fn from_wir(name: &str, text: impl AsRef<[u8]>, options: &Options) -> Result<Module, Error> {
        let mut ir = weft_migrate::read_module(text.as_ref()).map_err(|fault| {
            let position = Some(Position { file: name.into(), line: fault.line as u32, column: fault.column as u32 });
            let message = printable(fault.message.as_bytes());
            Error::input(vec![Diagnostic { severity: Severity::Error, position, message }])
        })?;
        ir.extend_code_options(options.settings.c.code_options);
        ir.extend_features(options.settings.c.features);
        Ok(Module::holding(name, options, ir, SourceMap::default()))
    }

    /// The warnings about the source, each followed by its notes.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The functions that have bodies. A `static` function in C that nothing uses has none.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        (0..self.unit.ir().functions.len()).map(|index| Function { unit: &self.unit, index })
    }

    /// The function of this name, if it has a body.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        self.unit.body_named(name).map(|index| Function { unit: &self.unit, index })
    }

    /// Begins a function that follows the C calling convention, and that other objects can call.
    ///
    /// # Errors
    /// If the name is taken, is empty or has a control character.
    ///
    /// ```
    /// use weft::{Module, Op, Options, Type};
    ///
    /// let mut module = Module::new("square", &Options::new(&["-O2"])?);
    /// let mut f = module.define("square", &[Type::I64], Some(Type::I64))?;
    /// let x = f.parameter(f.entry(), 0);
    /// let product = f.apply(Op::Mul, &[x, x]);
    /// f.ret(Some(product));
    /// f.finish()?;
    /// assert!(module.to_string().contains("mul %0, %0"));
    /// # Ok::<(), weft::Error>(())
    /// ```
    pub fn define(&mut self, name: &str, parameters: &[Type], result: Option<Type>) -> Result<Builder<'_>, Error> {
        Builder::new(&mut self.unit, name, parameters, result, &self.options.settings.c)
    }

    /// Adds a variable of `size` bytes that holds `start` and then zeros. Other objects can use it.
    ///
    /// # Errors
    /// As for [`Module::define`], or if `start` does not fit.
    pub fn define_variable(&mut self, name: &str, size: u64, start: &[u8]) -> Result<(), Error> {
        builder::define_variable(&mut self.unit, name, size, start)
    }

    /// Runs the passes of the options' `-O` level, to look at the result. [`Module::object`] does not need this.
    ///
    /// # Errors
    /// Only a fault in Weft or the system; the module is then as it was.
    pub fn optimize(&mut self) -> Result<(), Error> {
        self.transform(self.options.settings.optimizer.clone())
    }

    /// Runs these passes in order, whatever the `-O` level, as `--passes=` does.
    ///
    /// The names `scalars`, `simplify`, `dead-code`, `inline`, `ranges` and `thread` will stay; others may not.
    ///
    /// # Errors
    /// If there is no such pass. The message lists those that there are.
    pub fn run_passes(&mut self, names: &[&str]) -> Result<(), Error> {
        let passes = command::parse_passes(names).map_err(|failure| Error::from_failure(ErrorKind::Usage, failure))?;
        self.transform(weft_opt::Options { only_passes: Some(passes), ..self.options.settings.optimizer.clone() })
    }

    fn transform(&mut self, options: weft_opt::Options) -> Result<(), Error> {
        let optimized = contained(|| {
            let mut ir = self.unit.ir().clone();
            Optimizer::run(options, &mut ir);
            Ok(ir)
        })?;
        self.unit.replace(optimized);
        Ok(())
    }

    /// Optimizes a copy of the module at the options' level, and generates its code, as `weft -c` does.
    ///
    /// A large module is shared among threads. One with inline assembly needs the assembler, `as`.
    ///
    /// # Errors
    /// If the module needs something that is not supported, or `as` fails.
    pub fn object(&self) -> Result<Object, Error> {
        contained(|| {
            let settings: &Settings = &self.options.settings;
            let sources = &self.unit.sources;
            let mut diagnostics = Diagnostics::new(settings.preprocessor.warnings.clone());
            let module = self.unit.ir().clone();
            let name = self.name.as_bytes();
            let stopwatch = Stopwatch::start();
            let source = Path::new(OsStr::from_bytes(name));
            let unit = generate::Unit { module, source, name, sources, diagnostics: &mut diagnostics, stopwatch };
            let made = generate(settings, unit, Stage::Object, &Threads::new(Jobserver::None));
            let bytes = made.and_then(Contents::into_bytes);
            let said = Diagnostic::collect(&diagnostics, sources);
            match bytes {
                _ if diagnostics.failed(sources) => Err(Error::input(said)),
                Ok(bytes) => Ok(Object { bytes, warnings: said }),
                Err(failure) => Err(Error::from_failure(ErrorKind::System, failure)),
            }
        })
    }
}

impl Object {
    /// Runs `ld` to make an executable from objects and the C library, or a shared library under `-shared`.
    ///
    /// The options' `-l` flags come after the objects.
    ///
    /// # Errors
    /// If there is no object, or the linker fails. The message has what it said, and no output is left.
    pub fn link(objects: &[Object], output: impl AsRef<Path>, options: &Options) -> Result<(), Error> {
        if objects.is_empty() {
            return misuse("there is no object to link");
        }
        let flags = options.settings.arguments.iter().filter_map(|argument| match argument {
            Argument::LinkerFlag(flag) => Some(Item::Argument(flag.clone())),
            _ => None,
        });
        let items = objects.iter().map(|object| Item::Object("module".into(), object.bytes.clone())).chain(flags);
        let linked = link::link(&options.settings, items.collect(), output.as_ref());
        linked.map_err(|failure| Error::from_failure(ErrorKind::System, failure))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&weft_ir::print_module(self.unit.ir()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Module").field("name", &self.name).finish_non_exhaustive()
    }
}
