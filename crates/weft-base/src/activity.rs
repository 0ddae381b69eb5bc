//! What the current thread is working on, so that a panic's report can name it.

use std::cell::{Cell, RefCell};

thread_local! {
    static FUNCTION: RefCell<String> = const { RefCell::new(String::new()) };
    static PASS: Cell<&'static str> = const { Cell::new("") };
}

pub fn enter_function(name: &str) {
    FUNCTION.with_borrow_mut(|function| name.clone_into(function));
}

pub fn enter_pass(name: &'static str) {
    PASS.set(name);
}

/// The function and the pass last entered; either may be empty.
pub fn current() -> (String, &'static str) {
    (FUNCTION.with_borrow(String::clone), PASS.get())
}
