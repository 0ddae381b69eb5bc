//! C's types as the IR describes them.
//!
//! A type gets its number when it is first mentioned, and its description when the unit has ended and every structure
//! is as complete as it will be. The types that it mentions join the queue, so no chain of them is a recursion.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::source::{self, Encoding, Length, Qualifier, TypeData, Variable};
use weft_pp::{Interner, Name};

use super::numbering::Numbering;
use crate::types::{ArrayLength, IntKind, Qualifiers, Type, TypeKind, Types};

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    ty: Type,
    /// If the type has a variable length: the first variable of the function that it belongs to.
    first_local: Option<Variable>,
    /// It is a number in the reverse storage order, or an array of such.
    is_reversed: bool,
}

#[derive(Default)]
pub struct TypeQueue {
    numbers: FxHashMap<Key, source::Type>,
    keys: PrimaryMap<source::Type, Key>,
    /// By row of the type table.
    is_mentioned: Vec<bool>,
    /// Of the functions that have types of variable length, by their first variables.
    numberings: FxHashMap<Variable, Numbering>,
}

impl TypeQueue {
    /// For the type of a function's variable.
    pub fn number_in(&mut self, types: &Types, ty: Type, function: &Numbering) -> source::Type {
        if types.is_variably_modified(ty) {
            self.numberings.insert(function.first(), function.clone());
        }
        self.number(types, ty, Some(function.first()))
    }

    pub fn number(&mut self, types: &Types, mut ty: Type, first_local: Option<Variable>) -> source::Type {
        let is_reversed = types.reverses(ty, types.innermost(ty));
        if types.variant(ty).typedef.is_none() {
            ty = types.without_attributes(ty);
        }
        self.enqueue(Key { ty, first_local: first_local.filter(|_| types.is_variably_modified(ty)), is_reversed })
    }

    fn enqueue(&mut self, key: Key) -> source::Type {
        *self.numbers.entry(key).or_insert_with(|| self.keys.push(key))
    }

    /// Has the type described even if no variable needs it.
    #[inline]
    pub fn mention(&mut self, types: &Types, ty: Type) {
        self.is_mentioned.resize(self.is_mentioned.len().max(ty.index() + 1), false);
        let is_new = !std::mem::replace(&mut self.is_mentioned[ty.index()], true);
        if is_new && !types.is_variably_modified(ty) {
            let target = types.pointee(ty).filter(|_| types.variant(ty).typedef.is_none()).unwrap_or(ty);
            let is_tagged = matches!(types.kind(target), TypeKind::Record(_) | TypeKind::Enum(_));
            if is_tagged || types.variant(target).typedef.is_some() {
                self.number(types, target.unqualified(), None);
            }
        }
    }

    pub fn finish(self, types: &Types, names: &Interner, with_members: bool) -> PrimaryMap<source::Type, TypeData> {
        let mut writer = Writer { queue: self, types, names, with_members, first_local: None };
        let mut described = PrimaryMap::new();
        while let Some(&Key { ty, first_local, is_reversed }) = writer.queue.keys.get(described.next_key()) {
            writer.first_local = first_local;
            let mut data = writer.describe(ty);
            if is_reversed {
                writer.reverse(ty, &mut data.kind);
            }
            described.push(data);
        }
        described
    }
}

struct Writer<'a> {
    queue: TypeQueue,
    types: &'a Types,
    names: &'a Interner,
    with_members: bool,
    first_local: Option<Variable>,
}

impl Writer<'_> {
    fn number(&mut self, ty: Type) -> source::Type {
        self.queue.number(self.types, ty, self.first_local)
    }

    /// Only a basic type can state an order, so typedefs, qualifiers and enumerations are left out.
    fn reversed_number(&mut self, ty: Type) -> source::Type {
        let ty = self.types.without_attributes(self.types.underlying(ty)).unqualified();
        let first_local = self.first_local.filter(|_| self.types.is_variably_modified(ty));
        self.queue.enqueue(Key { ty, first_local, is_reversed: true })
    }

    /// Gives the reverse order to the description of a number or an array.
    fn reverse(&mut self, ty: Type, described: &mut source::TypeKind) {
        match described {
            source::TypeKind::Basic(encoding) => *described = source::TypeKind::BigEndian(*encoding),
            source::TypeKind::Array { element, .. }
                if let TypeKind::Array { element: inner, .. } = self.types.kind(ty) =>
            {
                *element = self.reversed_number(inner);
            }
            _ => {}
        }
    }

    fn name(&self, name: Option<Name>) -> Box<str> {
        name.map_or("", |name| self.names.get(name)).into()
    }

    fn describe(&mut self, ty: Type) -> TypeData {
        let types = self.types;
        let typedef = types.variant(ty).typedef;
        let is_varying = self.first_local.is_some();
        let unnamed = |kind| TypeData { name: "".into(), location: Loc::NONE, size: types.size(ty), is_varying, kind };
        let added = ty.qualifiers()
            - Qualifiers::SEGMENTS
            - typedef.map_or(Qualifiers::empty(), |(_, named)| named.qualifiers());
        if let Some(&(bit, qualifier)) = QUALIFIERS.iter().find(|(bit, _)| added.contains(*bit)) {
            let inner = ty.unqualified().with(ty.qualifiers() - bit);
            return unnamed(source::TypeKind::Qualified(qualifier, self.number(inner)));
        } else if let Some((name, named)) = typedef {
            return TypeData { name: self.name(Some(name)), ..unnamed(source::TypeKind::Typedef(self.number(named))) };
        }
        let (name, location) = match types.kind(ty) {
            TypeKind::Record(id) => (self.name(types.records[id].tag), types.records[id].loc),
            TypeKind::Enum(id) => (self.name(types.enums[id].tag), types.enums[id].loc),
            TypeKind::Bool | TypeKind::Int(_) | TypeKind::BitInt(_) | TypeKind::Float(_) | TypeKind::Complex(_) => {
                (types.spelling(ty, self.names).into(), Loc::NONE)
            }
            _ => ("".into(), Loc::NONE),
        };
        TypeData { name, location, ..unnamed(self.kind(ty)) }
    }

    fn kind(&mut self, ty: Type) -> source::TypeKind {
        use source::TypeKind::{Array, Basic, Enumeration, Function, Pointer, Record, Vector, Void};
        let types = self.types;
        let is_signed = types.integer(ty).is_some_and(|integer| integer.signed);
        match types.kind(ty) {
            TypeKind::Error | TypeKind::Void => Void,
            TypeKind::Bool => Basic(Encoding::Boolean),
            TypeKind::Int(IntKind::Char | IntKind::SChar | IntKind::UChar) => {
                Basic(if is_signed { Encoding::SignedChar } else { Encoding::UnsignedChar })
            }
            TypeKind::Int(_) | TypeKind::BitInt(_) => {
                Basic(if is_signed { Encoding::Signed } else { Encoding::Unsigned })
            }
            TypeKind::Float(_) => Basic(Encoding::Float),
            TypeKind::Complex(part) if types.float(part).is_some() => Basic(Encoding::ComplexFloat),
            TypeKind::Complex(_) => Basic(Encoding::ComplexInteger),
            TypeKind::Pointer(pointee) => Pointer(self.number(pointee)),
            TypeKind::NullPointer => Pointer(self.number(Type::VOID)),
            TypeKind::Array { element, length } => Array { element: self.number(element), length: self.length(length) },
            TypeKind::Vector { element, lanes } => Vector { element: self.number(element), lanes },
            TypeKind::Record(id) => Record { is_union: types.records[id].is_union, members: self.members(ty) },
            TypeKind::Enum(id) => {
                let enumerators = types.enums[id].enumerators.iter();
                let enumerators = enumerators
                    .map(|it| source::Enumerator { name: self.name(Some(it.name)), value: it.value })
                    .collect();
                Enumeration { underlying: types.enums[id].underlying.map(|it| self.number(it)), enumerators }
            }
            TypeKind::Function(signature) => Function {
                result: self.number(signature.result),
                parameters: types.parameters(signature).iter().map(|&it| self.number(it)).collect(),
                is_variadic: signature.variadic,
                is_prototyped: signature.prototyped,
            },
        }
    }

    fn length(&self, length: ArrayLength) -> Length {
        match (length, self.first_local) {
            (ArrayLength::Fixed(length), _) => Length::Fixed(length),
            (ArrayLength::Variable(local), Some(first)) => {
                self.queue.numberings[&first].variable(local).map_or(Length::Unknown, Length::In)
            }
            _ => Length::Unknown,
        }
    }

    fn members(&mut self, ty: Type) -> Box<[source::Member]> {
        let types = self.types;
        let Some(record) = types.record(ty).filter(|_| self.with_members) else { return Box::default() };
        let fields = record.fields().map(|field| &types.fields[field]).filter(|field| !field.is_padding());
        // Only constant offsets can be described.
        let members = fields.filter(|field| field.base.is_none()).map(|field| source::Member {
            name: self.name(field.name),
            ty: if types.reverses(ty, field.ty) { self.reversed_number(field.ty) } else { self.number(field.ty) },
            offset: field.offset,
            bits: field.bits.map(|bits| (bits.start, bits.width)),
        });
        members.collect()
    }
}
