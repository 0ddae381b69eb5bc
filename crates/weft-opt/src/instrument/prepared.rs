//! What is settled for the whole module before its functions are instrumented, each by itself.

use super::library::Library;
use rustc_hash::FxHashMap;
use weft_ir::Symbol;

#[derive(Default)]
pub struct Prepared {
    pub library: Library,
    /// By function.
    pub frames: FxHashMap<Symbol, FrameLayout>,
    /// The unit poisons memory itself, so even an access inside its object can be a fault.
    pub poisons_by_hand: bool,
}

/// One block of memory for a function's variables and the redzones around them.
pub struct FrameLayout {
    /// The string from which a report names the variables.
    pub description: Symbol,
    pub size: u64,
    pub align: u32,
    /// By rising offset.
    pub rooms: Vec<Room>,
}

/// The place of one variable.
#[derive(Clone, Copy)]
pub struct Room {
    /// As `begin_lifetime` gives it.
    pub name: Symbol,
    pub offset: u64,
    pub size: u64,
}
