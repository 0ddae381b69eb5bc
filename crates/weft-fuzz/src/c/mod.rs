//! Random C programs, made of what Csmith lacks: attributes, redeclarations, jumps, lifetimes, aliasing, `asm`,
//! floating-point exceptions, vectors, strings, global register variables, nested functions, OpenMP and several
//! files.
//!
//! A program is written from the bottom up: types, variables, then functions that call earlier ones. It is never run
//! while it is written, so each construct is valid for any values. These rules keep its behaviour defined:
//!
//! - Expressions have no side effects, so their order does not matter. Arithmetic is unsigned, or too narrow to
//!   overflow.
//! - Every object is initialized, and a pointer points only to objects that were declared before it.
//! - A function's [`Effects`](signature::Effects) are chosen first. They limit its body, and justify its attributes.
//! - Between `setjmp` and `longjmp`, older automatic variables are only read, unless they are volatile.
//! - No operation that is reached raises invalid, overflow or division by zero.
//! - Loops and recursions are counted. A call is made only where its cost fits a budget.

mod aliasing;
mod allocations;
mod assembly;
mod batch;
mod body;
mod callbacks;
mod calls;
mod control;
mod declarations;
mod expression;
mod file;
mod floating;
mod functions;
mod jumps;
mod linkage;
mod mathematics;
mod objects;
mod outlined;
mod place;
mod program;
mod recurrences;
mod recursion;
mod registers;
mod rows;
mod signature;
mod statement;
mod strings;
mod type_definitions;
mod types;
mod vectors;

use std::cell::Cell;
use std::ops::Range;

use crate::dice::Dice;
pub(crate) use batch::{BATCH_SIZE, has_exceptions, has_openmp};
use body::Body;
use file::File;
use program::Program;
use signature::Effects;

/// What the programs call and the compiler under test cannot see into. The reference compiler builds it.
pub(crate) const SUPPORT: &str = include_str!("support.c");

/// The names and texts of the files that run the programs of these seeds, one after another.
pub(crate) fn files(seeds: Range<u64>) -> [(&'static str, String); 3] {
    let include = "#include \"shared.h\"\n";
    let mut texts = [include_str!("prelude.h"), include, include].map(str::to_owned);
    if batch::has_global_registers(seeds.start) {
        texts[File::Header as usize].insert_str(0, include_str!("registers.h"));
    }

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
        program.define_recursion();
        match program.dice.below(4) {
            0 => program.define_callback_loop(),
            1 => program.define_short_lived_block(),
            2 => program.define_trigonometry(),
            _ => program.define_fast_math(),
        }
        for unit in File::UNITS {
            program.define_constructors(unit);
            program.define_entry(unit);
        }
        program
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
