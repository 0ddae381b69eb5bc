//! Declarations and origins as bytes: numbers in LEB128, lists after their lengths, structures field by field.
//!
//! What is numbered within a unit is renumbered as it is read, to follow the units that were read before it.

use super::declarations::*;
use super::origins::{Binding, Extension, Held, Local, LocalData, Origins, Part, Place, PlaceData};
use crate::entities::{Slot, Symbol, Value};
use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, PrimaryMap};
use weft_base::Loc;

pub struct Writer<'a> {
    pub bytes: Vec<u8>,
    /// Gives a file's number and a line.
    pub line_of: &'a dyn Fn(Loc) -> Option<(u32, u32)>,
}

pub struct Reader<'a> {
    pub bytes: &'a [u8],
    /// What has been read of other units.
    pub earlier: Extent,
    pub lines: Vec<(u32, u32)>,
    /// What the written numbers mean here.
    pub symbols: Vec<Symbol>,
    pub values: Vec<Value>,
}

pub trait Coded: Sized {
    fn put(&self, out: &mut Writer<'_>);
    fn get(input: &mut Reader<'_>) -> Option<Self>;
}

impl Coded for u64 {
    fn put(&self, out: &mut Writer<'_>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.bytes.push(rest as u8);
    }

    fn get(input: &mut Reader<'_>) -> Option<u64> {
        let bytes = input.bytes.split_off(..=input.bytes.iter().position(|&byte| byte < 0x80)?)?;
        Some(bytes.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }
}

/// A type that is written as another: its name, the other, and the ways there and back.
macro_rules! by_way_of {
    ($($ty:ty: $way:ty, |$this:ident, $out:pat_param| $there:expr, |$got:ident, $input:pat_param| $back:expr;)*) => {$(
        impl Coded for $ty {
            fn put(&self, out: &mut Writer<'_>) {
                let $this = self;
                let $out = &*out;
                let way: $way = $there;
                way.put(out);
            }

            fn get(input: &mut Reader<'_>) -> Option<Self> {
                let $got = <$way>::get(input)?;
                let $input = input;
                $back
            }
        }
    )*};
}

by_way_of! {
    u8: u64, |this, _| (*this).into(), |got, _| got.try_into().ok();
    u16: u64, |this, _| (*this).into(), |got, _| got.try_into().ok();
    u32: u64, |this, _| (*this).into(), |got, _| got.try_into().ok();
    usize: u64, |this, _| *this as u64, |got, _| got.try_into().ok();
    i32: u32, |this, _| *this as u32, |got, _| Some(got as i32);
    i128: (u64, u64), |this, _| (*this as u64, (*this >> 64) as u64), |got, _| Some(i128::from(got.0) | i128::from(got.1) << 64);
    bool: u8, |this, _| (*this).into(), |got, _| Some(got != 0);
    Box<str>: Vec<u8>, |this, _| this.as_bytes().into(), |got, _| String::from_utf8(got).ok().map(Box::from);
    Type: usize, |this, _| this.index(), |got, input| Some(Type::new(got + input.earlier.types));
    Variable: usize, |this, _| this.index(), |got, input| Some(Variable::new(got + input.earlier.variables));
    Scope: usize, |this, _| this.index(), |got, input| Some(Scope::new(got + input.earlier.scopes));
    Routine: usize, |this, _| this.index(), |got, input| Some(Routine::new(got + input.earlier.routines));
    Place: usize, |this, _| this.index(), |got, _| Some(Place::new(got));
    Local: usize, |this, _| this.index(), |got, _| Some(Local::new(got));
    Slot: usize, |this, _| this.index(), |got, _| Some(Slot::new(got));
    Symbol: usize, |this, _| this.index(), |got, input| input.symbols.get(got).copied();
    Value: usize, |this, _| this.index(), |got, input| input.values.get(got).copied();
    Loc: Option<(u32, u32)>, |this, out| (out.line_of)(*this), |got, input| Some(input.location(got));
}

/// One number, which for a leading part is its size. Objects of format 1 have only such parts.
impl Coded for Part {
    fn put(&self, out: &mut Writer<'_>) {
        let [low, high] = self.offset.to_le_bytes();
        u64::from_le_bytes([self.bytes, low, self.skipped, high, self.extension as u8, 0, 0, 0]).put(out);
    }

    fn get(input: &mut Reader<'_>) -> Option<Part> {
        let [bytes, low, skipped, high, extension, ..] = u64::get(input)?.to_le_bytes();
        let extension = *[Extension::None, Extension::Signed, Extension::Unsigned].get(usize::from(extension))?;
        Some(Part { offset: u16::from_le_bytes([low, high]), bytes, skipped, extension })
    }
}

impl Reader<'_> {
    fn location(&mut self, line: Option<(u32, u32)>) -> Loc {
        let Some((file, number)) = line else { return Loc::NONE };
        self.lines.push((file + self.earlier.files as u32, number));
        Loc((self.earlier.lines + self.lines.len()) as u32)
    }
}

impl<A: Coded, B: Coded> Coded for (A, B) {
    fn put(&self, out: &mut Writer<'_>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn get(input: &mut Reader<'_>) -> Option<Self> {
        Some((A::get(input)?, B::get(input)?))
    }
}

impl<T: Coded> Coded for Option<T> {
    fn put(&self, out: &mut Writer<'_>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }

    fn get(input: &mut Reader<'_>) -> Option<Self> {
        if bool::get(input)? { T::get(input).map(Some) } else { Some(None) }
    }
}

impl<T: Coded + ReservedValue + Copy> Coded for PackedOption<T> {
    fn put(&self, out: &mut Writer<'_>) {
        self.expand().put(out);
    }

    fn get(input: &mut Reader<'_>) -> Option<Self> {
        Option::get(input).map(PackedOption::from)
    }
}

macro_rules! lists {
    ($($ty:ty $(, $key:ident)?: $each:ident;)*) => {$(
        impl<T: Coded $(, $key: EntityRef)?> Coded for $ty {
            fn put(&self, out: &mut Writer<'_>) {
                self.len().put(out);
                for item in self.$each() {
                    item.put(out);
                }
            }

            fn get(input: &mut Reader<'_>) -> Option<Self> {
                (0..usize::get(input)?).map(|_| T::get(input)).collect()
            }
        }
    )*};
}

lists! {
    Vec<T>: iter;
    Box<[T]>: iter;
    PrimaryMap<K, T>, K: values;
}

macro_rules! structures {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Coded for $name {
            fn put(&self, out: &mut Writer<'_>) {
                $(self.$field.put(out);)*
            }

            fn get(input: &mut Reader<'_>) -> Option<Self> {
                Some($name { $($field: Coded::get(input)?),* })
            }
        }
    )*};
}

structures! {
    UnitData { name, folder, has_variables, version, end }
    Extent { types, variables, scopes, routines, files, lines }
    TypeData { name, location, size, is_varying, kind }
    Member { name, ty, offset, bits }
    Enumerator { name, value }
    VariableData { name, ty, location, scope, storage, is_indirect }
    ScopeData { routine, parent }
    RoutineData { name, ty, location, scope, parameters, is_external }
    Origins { locals, places, bindings, is_bound, lagging, end }
    LocalData { variable, call }
    PlaceData { source, scope, call, depth, memory_lags }
    Binding { variable, first, last, held, part }
}

macro_rules! enumerations {
    ($($name:ident { $($tag:literal $variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?,)* })*) => {$(
        impl Coded for $name {
            fn put(&self, out: &mut Writer<'_>) {
                match self {
                    $($name::$variant $(($($part),*))? $({ $($field),* })? => {
                        u8::put(&$tag, out);
                        $($($part.put(out);)*)?
                        $($($field.put(out);)*)?
                    })*
                }
            }

            fn get(input: &mut Reader<'_>) -> Option<Self> {
                match u8::get(input)? {
                    $($tag => {
                        $($(let $part = Coded::get(input)?;)*)?
                        Some($name::$variant $(($($part),*))? $({ $($field: Coded::get(input)?),* })?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

enumerations! {
    TypeKind {
        0 Void, 1 Basic(encoding), 2 Typedef(ty), 3 Qualified(qualifier, ty), 4 Pointer(ty),
        5 Array { element, length }, 6 Vector { element, lanes }, 7 Record { is_union, members },
        8 Enumeration { underlying, enumerators }, 9 Function { result, parameters, is_variadic, is_prototyped },
        10 BigEndian(encoding),
    }
    Encoding {
        0 Boolean, 1 Signed, 2 Unsigned, 3 SignedChar, 4 UnsignedChar, 5 Float, 6 ComplexFloat, 7 ComplexInteger,
    }
    Qualifier { 0 Const, 1 Volatile, 2 Restrict, 3 Atomic, }
    Length { 0 Fixed(length), 1 Unknown, 2 In(variable), }
    Storage { 0 Parameter, 1 Automatic, 2 Static { symbol, is_external, is_defined, constant }, }
    Held { 0 Value(value, plus), 1 Bits(bits), 2 Address(symbol, plus), 3 SlotAddress(slot, plus), }
}
