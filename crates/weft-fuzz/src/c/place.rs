//! Objects and their parts: choosing one, reading it, and taking its address.

use super::body::Body;
use super::dice::Dice;
use super::types::Type;

/// How many objects are searched for a part of the wanted kind.
const TRIES: u32 = 12;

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
    fn part(&self, dice: &Dice, index: &dyn Fn(u32) -> String) -> Option<Place> {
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

impl Body<'_> {
    pub fn place(&self, is_wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        self.place_among(&self.objects, &|length| self.index(length), is_wanted)
    }

    /// A place that no call can move, so that it may be assigned the result of one.
    pub fn fixed_place(&self, is_wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        self.place_among(&self.objects, &|length| self.dice.below(length).to_string(), is_wanted)
    }

    fn place_among(
        &self,
        objects: &[Place],
        index: &dyn Fn(u32) -> String,
        is_wanted: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        for _ in 0..TRIES {
            // Work on the newest objects makes accesses meet.
            let first = if self.dice.one_in(2) { objects.len().saturating_sub(3) } else { 0 };
            let mut candidate = self.dice.any(&objects[first..]).cloned();
            while let Some(place) = candidate {
                if is_wanted(&place) {
                    return Some(place);
                }
                candidate = place.part(self.dice, index);
            }
        }
        None
    }

    fn index(&self, length: u32) -> String {
        match self.dice.any(self.objects.iter().filter(|object| object.ty.is_scalar() && !object.is_volatile)) {
            Some(object) if self.dice.one_in(2) => format!("{} % {length}", object.read()),
            _ => self.dice.below(length.min(4)).to_string(),
        }
    }

    /// The address of an object that lives at least to the end of the current block.
    pub fn address(&self, ty: &Type) -> String {
        match self.address_among(&self.objects, ty) {
            Some(address) if !self.dice.one_in(6) => address,
            _ => format!("&{}", self.literal(ty)),
        }
    }

    /// The address of a part of one of these objects, which often passes through helpers.
    pub fn address_among(&self, objects: &[Place], ty: &Type) -> Option<String> {
        let find =
            || self.place_among(objects, &|length| self.index(length), |it| it.ty == *ty && it.can_be_pointed_to());
        let first = find()?.text;
        let second = find().map_or_else(|| first.clone(), |place| place.text);
        let selector = self.visible(&self.program.selectors);

        let address = match (self.dice.below(8), ty, selector) {
            (0, ..) => format!("hidden_address(&{first})"),
            (1, ..) => format!("({} ? (void *)&{first} : (void *)&{second})", self.condition()),
            (2, _, Some(selector)) => format!("{selector}(&{first}, &{second}, {})", self.operand()),
            (3, _, Some(selector)) => format!("{selector}(&{first}, &{first}, {})", self.constant()),
            (4..=6, Type::Record(record), _) if record.downcast.is_some() => {
                format!("{}(&{first}.{})", record.downcast.as_ref()?, record.members[0].name)
            }
            _ => format!("&{first}"),
        };
        // The type of a variable-length array gives only its least length.
        Some(if ty.is_array() { format!("({}){address}", ty.declare_pointer("")) } else { address })
    }

    /// A compound literal.
    pub fn literal(&self, ty: &Type) -> String {
        let initializer = self.initializer(ty);
        if ty.is_scalar() {
            format!("({}){{{initializer}}}", ty.name())
        } else {
            format!("({}){initializer}", ty.name())
        }
    }

    pub fn initializer(&self, ty: &Type) -> String {
        ty.initializer(self.dice, &|| if ty.is_scalar() { self.expression() } else { self.operand() })
    }
}
