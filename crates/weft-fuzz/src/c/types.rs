//! The types of a program's objects.

use std::rc::Rc;

use crate::dice::Dice;

/// Each has at most 64 bits.
pub(super) const INTEGERS: [&str; 8] =
    ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "word"];

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Integer(String),
    /// Holds only small whole numbers, so that its conversions are exact.
    Real(&'static str),
    Array(Box<Type>, u32),
    Record(Rc<Record>),
}

#[derive(PartialEq)]
pub(super) struct Record {
    /// With `struct` or `union`.
    pub name: String,
    /// All members of a union fill it and take any bits, so each may be read after any other is written.
    pub is_union: bool,
    /// With those of anonymous members.
    pub members: Vec<Member>,
    /// An inline function that turns the address of the first member into that of the record.
    pub downcast: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Member {
    pub name: String,
    pub ty: Type,
    /// Not so for a bit-field, for what may be misaligned, and for what is valid only through its union.
    pub is_addressable: bool,
}

impl Type {
    pub fn integer(name: &str) -> Type {
        Type::Integer(name.to_owned())
    }

    pub fn word() -> Type {
        Type::integer("word")
    }

    pub fn array(self, length: u32) -> Type {
        Type::Array(Box::new(self), length)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Type::Array(..))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Type::Array(element, _) if **element == Type::integer("char"))
    }

    pub fn declare(&self, declarator: &str) -> String {
        match self {
            Type::Integer(name) => format!("{name} {declarator}"),
            Type::Real(name) => format!("{name} {declarator}"),
            Type::Array(element, length) => element.declare(&format!("{declarator}[{length}]")),
            Type::Record(record) => format!("{} {declarator}", record.name),
        }
    }

    pub fn declare_pointer(&self, declarator: &str) -> String {
        self.declare(&if self.is_array() { format!("(*{declarator})") } else { format!("*{declarator}") })
    }

    pub fn name(&self) -> String {
        self.declare("").trim_end().to_owned()
    }

    /// An integer expression, made fit to be stored in this scalar.
    pub fn fit(&self, value: String) -> String {
        if matches!(self, Type::Real(_)) { format!("(short){value}") } else { value }
    }

    /// It names some of the parts, and leaves the others zero.
    pub fn initializer(&self, dice: &Dice, value: &dyn Fn() -> String) -> String {
        let of_member = |member: &Member| format!(".{} = {}", member.name, member.ty.initializer(dice, value));
        let parts: Vec<String> = match self {
            Type::Integer(_) | Type::Real(_) => return self.fit(value()),
            Type::Array(element, length) if dice.one_in(3) => {
                vec![format!("[{} ... {}] = {}", dice.below(*length), length - 1, element.initializer(dice, value))]
            }
            Type::Array(element, length) => {
                let count = if element.is_scalar() { dice.within(1..=4.min(*length)) } else { 1 };
                (0..count).map(|_| element.initializer(dice, value)).collect()
            }
            Type::Record(record) if record.is_union => vec![of_member(&dice.pick(&record.members))],
            Type::Record(record) => {
                let (last, others) = record.members.split_last().expect("a record has members");
                others.iter().filter(|_| !dice.one_in(3)).chain([last]).map(of_member).collect()
            }
        };
        format!("{{{}}}", parts.join(", "))
    }
}
