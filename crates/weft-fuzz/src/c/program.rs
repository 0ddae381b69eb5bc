//! A program while it is written: what it has declared so far, and its text.

use std::cell::Cell;

use super::file::File;
use super::place::Place;
use super::signature::{Effects, Function, Parameter};
use super::types::Type;
use crate::dice::Dice;

pub(super) struct Program {
    pub seed: u64,
    pub dice: Dice,
    /// How many names have been given out.
    pub names: Cell<u32>,
    /// The types of all objects. They are few, so that an object of a wanted type is often at hand.
    pub types: Vec<Type>,
    /// Each with the file that declares it.
    pub globals: Vec<(File, Place)>,
    pub functions: Vec<Function>,
    /// Functions `void *(void *, void *, word)` that return one of the two addresses.
    pub selectors: Vec<(File, String)>,
    /// Functions `void *(word)` that return fresh memory, aligned for any of the types.
    pub allocators: Vec<(File, String)>,
    /// For each unit, the function that runs its part of the program.
    pub entries: Vec<String>,
    /// By [`File`].
    pub texts: [String; 3],
}

impl Program {
    pub fn write(&mut self, file: File, text: impl AsRef<str>) {
        self.texts[file as usize] += text.as_ref();
        self.texts[file as usize].push('\n');
    }

    /// Defines a function `word (word a0)` that may have any side effects, and lets later code in both units call it.
    pub fn define_word_function(&mut self, unit: File, attributes: &str, body: &str, cost: u32) {
        let name = self.global_name("f");
        self.write(File::Header, format!("{attributes}word {name}(word);"));
        self.write(unit, format!("{attributes}word {name}(word a0) {{ {body} }}"));
        self.functions.push(Function {
            names: vec![name],
            getter: None,
            declared_in: File::Header,
            effects: Effects::Any,
            result: Some(Type::word()),
            parameters: vec![Parameter::Value(Type::word())],
            cost,
            is_called: Cell::new(false),
        });
    }

    pub fn local_name(&self, stem: &str) -> String {
        self.names.set(self.names.get() + 1);
        format!("{stem}{}", self.names.get())
    }

    /// A name that no other program of the batch has.
    pub fn global_name(&self, stem: &str) -> String {
        format!("s{}_{}", self.seed, self.local_name(stem))
    }
}
