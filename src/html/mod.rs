//! `--html=FUNCTION`: one function's way through the compiler, as a page that needs no other file.
//!
//! A copy of the module is optimized while a watcher looks at the function after each pass. `history` keeps each
//! value's identity, `columns` lists the IR, and `excerpt` finds the source. Their data goes into the page as JSON, and
//! the script in `assets` shows it, always as text and never as markup.
//!
//! Cost: the function's size for each pass. A line that several columns share is stored once.

mod columns;
mod excerpt;
mod history;
mod page;

pub use page::write_page;
