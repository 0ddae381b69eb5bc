//! What each name means here.
//!
//! Every name has a slot that points to its innermost binding, and every binding points to the one it hides. A look-up
//! is two loads; closing a scope costs one step for each binding that it made.

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::Name;

use crate::check::syntax::{Attributes, Marks};
use crate::tree::Bits;
use crate::types::{EnumId, LocalId, Type};
use crate::unit::{GlobalId, LabelId};

#[derive(Clone, Copy, Debug)]
pub enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Typedef(Type),
    Enumerator {
        value: Bits,
        ty: Type,
        enumeration: EnumId,
    },
    /// A name that has been reported as undeclared, or whose declaration was refused.
    Broken,
    Tag(Type),
    /// Declared by `__label__`.
    Label(LabelId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Ordinary,
    Tag,
    Label,
}

impl Entity {
    fn space(&self) -> Space {
        match self {
            Entity::Tag(_) => Space::Tag,
            Entity::Label(_) => Space::Label,
            _ => Space::Ordinary,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Name,
    pub entity: Entity,
    pub loc: Loc,
    pub deprecated: bool,
    /// It is a typedef that says `signed`, which `-funsigned-bitfields` respects.
    pub says_signed: bool,
    hidden: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// For each name space, one more than the index of the innermost binding.
    innermost: [u32; 3],
    /// The entity with linkage that has this name, whether or not it is visible.
    linked: PackedOption<GlobalId>,
}

pub struct Scopes {
    slots: Vec<Slot>,
    bindings: Vec<Binding>,
    /// The first binding of each open scope but the file's.
    starts: Vec<u32>,
    /// What the attribute `deprecated` has said of a name.
    deprecations: FxHashMap<Name, String>,
}

impl Default for Scopes {
    fn default() -> Self {
        // A few standard headers bring this many. A table that grows is copied, and each fresh page costs a fault.
        let slots = Vec::with_capacity(6144);
        let bindings = Vec::with_capacity(1536);
        Scopes { slots, bindings, starts: Vec::new(), deprecations: FxHashMap::default() }
    }
}

impl Scopes {
    /// Zero at file scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn open(&mut self) {
        self.starts.push(self.bindings.len() as u32);
    }

    /// Closes scopes until `depth` are left.
    #[inline]
    pub fn close_to(&mut self, depth: usize) {
        let Some(&start) = self.starts.get(depth) else { return };
        self.starts.truncate(depth);
        while self.bindings.len() > start as usize {
            let binding = self.bindings.pop().expect("the loop's condition");
            self.slots[binding.name.index()].innermost[binding.entity.space() as usize] = binding.hidden;
        }
    }

    fn start(&self) -> u32 {
        self.starts.last().copied().unwrap_or(0)
    }

    /// The bindings of the innermost scope.
    pub fn innermost(&self) -> &[Binding] {
        &self.bindings[self.start() as usize..]
    }

    /// The bindings of all open scopes, hidden ones included.
    pub fn all(&self) -> &[Binding] {
        &self.bindings
    }

    #[inline]
    fn position(&self, name: Name, space: Space) -> Option<usize> {
        (self.slots.get(name.index())?.innermost[space as usize] as usize).checked_sub(1)
    }

    #[inline]
    pub fn find(&self, name: Name, space: Space) -> Option<&Binding> {
        self.position(name, space).map(|position| &self.bindings[position])
    }

    pub fn find_mut(&mut self, name: Name, space: Space) -> Option<&mut Binding> {
        self.position(name, space).map(|position| &mut self.bindings[position])
    }

    /// The name's binding, if the innermost scope made it.
    pub fn find_here(&self, name: Name, space: Space) -> Option<Binding> {
        self.position(name, space).filter(|&position| position >= self.start() as usize).map(|at| self.bindings[at])
    }

    /// Whether the ordinary name means what the file's scope says.
    pub fn is_at_file_scope(&self, name: Name) -> bool {
        self.position(name, Space::Ordinary).is_some_and(|at| self.starts.first().is_none_or(|&end| at < end as usize))
    }

    #[inline]
    pub fn typedef(&self, name: Name) -> Option<Type> {
        if let Entity::Typedef(ty) = self.find(name, Space::Ordinary)?.entity { Some(ty) } else { None }
    }

    #[inline]
    fn slot(&mut self, name: Name) -> &mut Slot {
        if name.index() >= self.slots.len() {
            self.add_slots(name);
        }
        &mut self.slots[name.index()]
    }

    #[cold]
    fn add_slots(&mut self, name: Name) {
        self.slots.resize(name.index() + 256, Slot::default());
    }

    #[inline]
    pub fn bind(&mut self, name: Name, entity: Entity, loc: Loc) -> &mut Binding {
        let number = self.bindings.len() as u32 + 1;
        let hidden = std::mem::replace(&mut self.slot(name).innermost[entity.space() as usize], number);
        self.bindings.push_mut(Binding { name, entity, loc, deprecated: false, says_signed: false, hidden })
    }

    /// Binds a name that is declared with these attributes.
    pub fn declare(&mut self, name: Name, entity: Entity, attributes: &Attributes, loc: Loc) -> &mut Binding {
        let deprecated = attributes.marks.contains(Marks::DEPRECATED);
        if deprecated && let Some(reason) = attributes.rare.as_ref().and_then(|rare| rare.deprecation.clone()) {
            self.deprecations.insert(name, reason);
        }
        let binding = self.bind(name, entity, loc);
        binding.deprecated = deprecated;
        binding
    }

    pub fn reason_for_deprecation(&self, name: Name) -> Option<&str> {
        self.deprecations.get(&name).map(String::as_str)
    }

    pub fn linked(&self, name: Name) -> Option<GlobalId> {
        self.slots.get(name.index())?.linked.expand()
    }

    pub fn link(&mut self, name: Name, global: GlobalId) {
        self.slot(name).linked = global.into();
    }
}
