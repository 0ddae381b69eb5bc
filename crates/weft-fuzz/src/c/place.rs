//! Objects and their parts: how each is spelled and read, and what may be done with it.

use super::types::Type;
use crate::dice::Dice;

#[derive(Clone)]
pub(super) struct Place {
    /// An lvalue without side effects.
    pub text: String,
    pub ty: Type,
    pub is_writable: bool,
    pub is_addressable: bool,
    pub is_volatile: bool,
    pub is_static: bool,
    /// The variable that points to it, if that may be pointed elsewhere.
    pub pointer: Option<String>,
}

impl Place {
    pub fn variable(name: &str, ty: Type) -> Place {
        Place {
            text: name.to_owned(),
            ty,
            is_writable: true,
            is_addressable: true,
            is_volatile: false,
            is_static: false,
            pointer: None,
        }
    }

    pub fn read_only(name: &str, ty: Type) -> Place {
        Place { is_writable: false, ..Place::variable(name, ty) }
    }

    pub fn behind(pointer: &str, ty: Type) -> Place {
        Place { pointer: Some(pointer.to_owned()), ..Place::variable(&format!("(*{pointer})"), ty) }
    }

    /// Whether a plain pointer may read and write it.
    pub fn can_be_pointed_to(&self) -> bool {
        self.is_writable && self.is_addressable && !self.is_volatile
    }

    /// The value of a scalar, as a `word`.
    pub fn read(&self) -> String {
        if matches!(self.ty, Type::Real(_)) {
            format!("(word)(long){}", self.text)
        } else {
            format!("(word){}", self.text)
        }
    }

    /// An element or a member. A scalar has none.
    pub fn part(&self, dice: &Dice, index: &dyn Fn(u32) -> String) -> Option<Place> {
        match &self.ty {
            Type::Integer(_) | Type::Real(_) => None,
            Type::Array(element, length) => {
                Some(Place { text: format!("{}[{}]", self.text, index(*length)), ty: *element.clone(), ..self.clone() })
            }
            Type::Record(record) => {
                let member = dice.pick(&record.members);
                let text = format!("{}.{}", self.text, member.name);
                let is_addressable = self.is_addressable && member.is_addressable;
                Some(Place { text, ty: member.ty, is_addressable, ..self.clone() })
            }
        }
    }

    /// One of its scalars, by constant indices.
    pub fn scalar(&self, dice: &Dice) -> Place {
        // Initializers fill the first elements.
        let index = |length: u32| dice.below(if dice.one_in(3) { length } else { length.min(3) }).to_string();
        self.part(dice, &index).map_or_else(|| self.clone(), |part| part.scalar(dice))
    }

    /// A `word` that depends on several of its scalars.
    pub fn digest(&self, dice: &Dice) -> String {
        let factors = if self.ty.is_scalar() { &[][..] } else { &[3, 5, 7] };
        let term = |factor| format!(" + {factor} * {}", self.scalar(dice).read());
        self.scalar(dice).read() + &factors.iter().map(term).collect::<String>()
    }
}
