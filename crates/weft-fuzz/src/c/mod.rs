//! Random C programs, made of what Csmith lacks: attributes, redeclarations, jumps, lifetimes, aliasing, `asm`,
//! floating-point exceptions and several files.
//!
//! A program is written from the bottom up: types, variables, then functions that call earlier ones. It is never run
//! while it is written, so each construct is valid for any values. These rules keep its behaviour defined:
//!
//! - Expressions have no side effects, so their order does not matter. Arithmetic is unsigned, or too narrow to
//!   overflow.
//! - Every object is initialized, and a pointer points only to objects that were declared before it.
//! - A function's [`Effects`](functions::Effects) are chosen first. They limit its body, and justify its attributes.
//! - Between `setjmp` and `longjmp`, older automatic variables are only read, unless they are volatile.
//! - No operation that is reached raises invalid, overflow or division by zero.
//! - Loops are counted and nothing recurses. A call is made only where its cost fits a budget.

mod aliasing;
mod assembly;
mod body;
mod calls;
mod control;
mod declarations;
mod dice;
mod expression;
mod floating;
mod functions;
mod jumps;
mod linkage;
mod place;
mod statement;
mod types;

use std::cell::Cell;
use std::ops::Range;

use body::Body;
use dice::Dice;
use functions::{Effects, Function};
use place::Place;
use types::Type;

/// What the programs call and the compiler under test cannot see into. The reference compiler builds it.
pub(crate) const SUPPORT: &str = include_str!("support.c");

/// Seeds come in aligned runs of this many, whose programs need the same flags and so can share their files.
pub(crate) const BATCH_SIZE: u64 = 20;

/// Whether the program of this seed unwinds the stack, and so needs `-fexceptions`.
pub(crate) fn has_exceptions(seed: u64) -> bool {
    seed / BATCH_SIZE % 3 == 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum File {
    /// Both units include it.
    Header,
    Subject,
    Other,
}

impl File {
    const UNITS: [File; 2] = [File::Subject, File::Other];

    fn sees(self, declared_in: File) -> bool {
        declared_in == File::Header || declared_in == self
    }
}

/// The names and texts of the files that run the programs of these seeds, one after another.
pub(crate) fn files(seeds: Range<u64>) -> [(&'static str, String); 3] {
    let include = "#include \"shared.h\"\n";
    let mut texts = [include_str!("prelude.h"), include, include].map(str::to_owned);
    let mut calls = String::new();
    for seed in seeds {
        let program = Program::new(seed);
        for (text, own) in texts.iter_mut().zip(&program.texts) {
            *text += &format!("\n/* Seed {seed} */\n{own}");
        }
        for entry in &program.entries {
            calls += &format!("    {entry}();\n");
        }
    }

    let [header, subject, other] = texts;
    [("shared.h", header), ("subject.c", format!("{subject}\nint main(void) {{\n{calls}}}\n")), ("other.c", other)]
}

struct Program {
    seed: u64,
    dice: Dice,
    /// How many names have been given out.
    names: Cell<u32>,
    /// The types of all objects. They are few, so that an object of a wanted type is often at hand.
    types: Vec<Type>,
    /// Each with the file that declares it.
    globals: Vec<(File, Place)>,
    functions: Vec<Function>,
    /// Functions `void *(void *, void *, word)` that return one of the two addresses.
    selectors: Vec<(File, String)>,
    /// Functions `void *(word)` that return fresh memory, aligned for any of the types.
    allocators: Vec<(File, String)>,
    /// For each unit, the function that runs its part of the program.
    entries: Vec<String>,
    /// By [`File`].
    texts: [String; 3],
}

impl Program {
    fn new(seed: u64) -> Program {
        let mut program = Program {
            seed,
            dice: Dice::new(seed),
            names: Cell::new(0),
            types: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            selectors: Vec::new(),
            allocators: Vec::new(),
            entries: Vec::new(),
            texts: Default::default(),
        };
        program.define_types();
        program.define_globals();
        program.define_address_helpers();
        for _ in 0..program.dice.within(4..=8) {
            program.define_function();
        }
        for unit in File::UNITS {
            program.define_constructors(unit);
            program.define_entry(unit);
        }
        program
    }

    fn write(&mut self, file: File, text: impl AsRef<str>) {
        self.texts[file as usize] += text.as_ref();
        self.texts[file as usize].push('\n');
    }

    fn local_name(&self, stem: &str) -> String {
        self.names.set(self.names.get() + 1);
        format!("{stem}{}", self.names.get())
    }

    /// A name that no other program of the batch has.
    fn global_name(&self, stem: &str) -> String {
        format!("s{}_{}", self.seed, self.local_name(stem))
    }

    /// The entry calls what nothing else has called, and prints what the unit can see.
    fn define_entry(&mut self, unit: File) {
        let name = self.global_name("run");
        let mut body = Body::new(self, unit, Effects::Any);
        body.statements(2);
        for function in self.functions.iter().rev() {
            if unit.sees(function.declared_in) && !function.is_called.get() {
                body.call_from_anywhere(function);
            }
        }
        body.show_everything();
        body.leave();

        let text = body.finish().text;
        self.write(File::Header, format!("void {name}(void);"));
        self.write(unit, format!("void {name}(void) {text}"));
        self.entries.push(name);
    }
}
