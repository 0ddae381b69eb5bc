//! Choosing among the objects in scope: a place, an address, or a value to initialize one with.

use super::body::Body;
use super::place::Place;
use super::types::Type;

/// How many objects are searched for a part of the wanted kind.
const TRIES: u32 = 12;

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
