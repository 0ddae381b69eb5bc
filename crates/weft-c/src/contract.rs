//! What the declarations of a function ask of its calls, beyond types. Only warnings and checks read it.
//!
//! Parameters count from zero.

use weft_pp::Name;

#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// A bit for each parameter that must not be null if it is a pointer.
    pub non_null: u32,
    /// A bit for each parameter that is a `restrict` pointer to something that is not `const`.
    pub restricted: u32,
    pub accesses: Vec<Access>,
    /// The functions that may release what this one returns.
    pub deallocators: Vec<Name>,
    /// A bit for each parameter that is a format of which the result is a translation.
    pub translated_formats: u32,
    /// How many arguments follow the null pointer that ends the list.
    pub sentinel: Option<u16>,
}

/// What an `access` attribute, or a parameter that is written as an array, says of a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub pointer: u16,
    pub mode: AccessMode,
    pub elements: Elements,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    None,
    ReadOnly,
    WriteOnly,
    ReadWrite,
    /// An array parameter says nothing of what is done with it.
    Unstated,
}

#[derive(Clone, Copy, Debug)]
pub enum Elements {
    Fixed(u64),
    /// As many as this parameter says.
    Parameter(u16),
}

/// The set that holds one parameter. Those too late to have a bit go unchecked.
pub fn bit(parameter: usize) -> u32 {
    if parameter < u32::BITS as usize { 1 << parameter } else { 0 }
}

impl Contract {
    /// Adds what another declaration says. The first word on a pointer's access holds.
    pub fn merge(&mut self, other: &Contract) {
        self.non_null |= other.non_null;
        self.restricted |= other.restricted;
        self.translated_formats |= other.translated_formats;
        self.sentinel = self.sentinel.or(other.sentinel);
        for &access in &other.accesses {
            if self.access(access.pointer.into()).is_none() {
                self.accesses.push(access);
            }
        }
        for &name in &other.deallocators {
            if !self.deallocators.contains(&name) {
                self.deallocators.push(name);
            }
        }
    }

    pub fn access(&self, parameter: usize) -> Option<&Access> {
        self.accesses.iter().find(|access| usize::from(access.pointer) == parameter)
    }
}
