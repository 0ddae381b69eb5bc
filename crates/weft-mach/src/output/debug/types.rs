//! The entries for types. One is made when it is first referred to and filled in later, so no chain is a recursion.

use gimli::write::AttributeValue;
use gimli::{DwAte, DwTag};
use weft_ir::source::{Encoding, Length, Qualifier, Type, TypeKind, Variable};

use super::unit::{Entry, UnitWriter};

/// The frame that the lengths of arrays are in, and a way to get an entry for the variable that holds one.
pub type Lengths<'a, 'w, 'f> = (Entry, &'a mut dyn FnMut(&mut UnitWriter<'w, 'f>, Variable) -> Option<Entry>);

fn tag(kind: &TypeKind) -> DwTag {
    match kind {
        TypeKind::Void => gimli::DW_TAG_unspecified_type,
        TypeKind::Basic(_) | TypeKind::BigEndian(_) => gimli::DW_TAG_base_type,
        TypeKind::Typedef(_) => gimli::DW_TAG_typedef,
        TypeKind::Qualified(Qualifier::Const, _) => gimli::DW_TAG_const_type,
        TypeKind::Qualified(Qualifier::Volatile, _) => gimli::DW_TAG_volatile_type,
        TypeKind::Qualified(Qualifier::Restrict, _) => gimli::DW_TAG_restrict_type,
        TypeKind::Qualified(Qualifier::Atomic, _) => gimli::DW_TAG_atomic_type,
        TypeKind::Pointer(_) => gimli::DW_TAG_pointer_type,
        TypeKind::Array { .. } | TypeKind::Vector { .. } => gimli::DW_TAG_array_type,
        TypeKind::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        TypeKind::Record { .. } => gimli::DW_TAG_structure_type,
        TypeKind::Enumeration { .. } => gimli::DW_TAG_enumeration_type,
        TypeKind::Function { .. } => gimli::DW_TAG_subroutine_type,
    }
}

fn encoding(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => gimli::DW_ATE_boolean,
        Encoding::Signed => gimli::DW_ATE_signed,
        Encoding::Unsigned => gimli::DW_ATE_unsigned,
        Encoding::SignedChar => gimli::DW_ATE_signed_char,
        Encoding::UnsignedChar => gimli::DW_ATE_unsigned_char,
        Encoding::Float => gimli::DW_ATE_float,
        Encoding::ComplexFloat => gimli::DW_ATE_complex_float,
        // As GCC has it.
        Encoding::ComplexInteger => gimli::DW_ATE_lo_user,
    }
}

impl<'w, 'f> UnitWriter<'w, 'f> {
    /// Gives an entry its type, if types are wanted.
    pub fn set_type(&mut self, entry: Entry, ty: Type, mut lengths: Option<Lengths<'_, 'w, 'f>>) {
        if self.shared.options.with_variables {
            self.refer(entry, ty, lengths.as_ref().map(|it| it.0));
            self.fill_types(&mut lengths);
        }
    }

    /// Describes a type that no entry need refer to.
    pub fn include_type(&mut self, ty: Type) {
        self.entry_for(ty, None);
        self.fill_types(&mut None);
    }

    fn fill_types(&mut self, lengths: &mut Option<Lengths<'_, 'w, 'f>>) {
        while let Some((ty, entry)) = self.unwritten_types.pop() {
            self.fill(ty, entry, lengths);
        }
    }

    fn entry_for(&mut self, ty: Type, frame: Option<Entry>) -> Option<Entry> {
        let data = &self.shared.declarations.types[ty];
        match data.kind {
            TypeKind::Void => return None,
            TypeKind::Qualified(Qualifier::Atomic, inner) if self.unit.version() < 5 => {
                return self.entry_for(inner, frame);
            }
            _ => {}
        }
        Some(*self.types.entry((ty, frame.filter(|_| data.is_varying))).or_insert_with(|| {
            let entry = self.unit.add(self.unit.root(), tag(&data.kind));
            self.unwritten_types.push((ty, entry));
            entry
        }))
    }

    fn refer(&mut self, entry: Entry, ty: Type, frame: Option<Entry>) {
        if let Some(target) = self.entry_for(ty, frame) {
            self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(target));
        }
    }

    fn fill(&mut self, ty: Type, entry: Entry, lengths: &mut Option<Lengths<'_, 'w, 'f>>) {
        let data = &self.shared.declarations.types[ty];
        let frame = lengths.as_ref().map(|it| it.0);
        self.set_declared(entry, &data.name, self.shared.options.type_lines[ty]);
        if let TypeKind::Basic(_)
        | TypeKind::BigEndian(_)
        | TypeKind::Pointer(_)
        | TypeKind::Record { .. }
        | TypeKind::Enumeration { .. } = data.kind
        {
            match data.size {
                Some(size) => self.set_number(entry, gimli::DW_AT_byte_size, size),
                None => self.set_flag(entry, gimli::DW_AT_declaration, true),
            }
        }
        match &data.kind {
            TypeKind::Void => {}
            &TypeKind::Basic(kind) => self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding(kind))),
            &TypeKind::BigEndian(kind) => {
                self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding(kind)));
                self.set(entry, gimli::DW_AT_endianity, AttributeValue::Endianity(gimli::DW_END_big));
            }
            &(TypeKind::Typedef(inner) | TypeKind::Qualified(_, inner) | TypeKind::Pointer(inner)) => {
                self.refer(entry, inner, frame)
            }
            &TypeKind::Array { element, length } => self.fill_array(entry, element, length, lengths),
            &TypeKind::Vector { element, lanes } => {
                self.set_flag(entry, gimli::DW_AT_GNU_vector, true);
                self.fill_array(entry, element, Length::Fixed(lanes.into()), lengths);
            }
            TypeKind::Record { members, .. } => {
                for member in members {
                    let child = self.add(entry, gimli::DW_TAG_member);
                    self.set_name(child, &member.name);
                    self.refer(child, member.ty, None);
                    let Some((start, width)) = member.bits else {
                        self.set_number(child, gimli::DW_AT_data_member_location, member.offset);
                        continue;
                    };
                    self.set_number(child, gimli::DW_AT_bit_size, width);
                    self.set_number(
                        child,
                        gimli::DW_AT_data_bit_offset,
                        member.offset.wrapping_mul(8) + u64::from(start),
                    );
                }
            }
            TypeKind::Enumeration { underlying, enumerators } => {
                for &underlying in underlying.iter() {
                    self.refer(entry, underlying, None);
                }
                for enumerator in enumerators {
                    let child = self.add(entry, gimli::DW_TAG_enumerator);
                    let value = enumerator.value;
                    self.set_name(child, &enumerator.name);
                    let value = if value < 0 {
                        AttributeValue::Sdata(value as i64)
                    } else {
                        AttributeValue::Udata(value as u64)
                    };
                    self.set(child, gimli::DW_AT_const_value, value);
                }
            }
            &TypeKind::Function { result, ref parameters, is_variadic, is_prototyped } => {
                self.set_flag(entry, gimli::DW_AT_prototyped, is_prototyped);
                self.refer(entry, result, frame);
                for &parameter in parameters {
                    let child = self.add(entry, gimli::DW_TAG_formal_parameter);
                    self.refer(child, parameter, None);
                }
                if is_variadic || !is_prototyped {
                    self.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
        }
    }

    fn fill_array(&mut self, entry: Entry, element: Type, length: Length, lengths: &mut Option<Lengths<'_, 'w, 'f>>) {
        self.refer(entry, element, lengths.as_ref().map(|it| it.0));
        let range = self.add(entry, gimli::DW_TAG_subrange_type);
        match length {
            Length::Fixed(0) => self.set_number(range, gimli::DW_AT_count, 0_u8),
            Length::Fixed(length) => self.set_number(range, gimli::DW_AT_upper_bound, length - 1),
            Length::In(variable) => {
                if let Some(holder) = lengths.as_mut().and_then(|(_, holder_of)| holder_of(self, variable)) {
                    let ty = self.shared.declarations.variables[variable].ty;
                    self.refer(holder, ty, None);
                    self.set(range, gimli::DW_AT_count, AttributeValue::UnitRef(holder));
                }
            }
            Length::Unknown => {}
        }
    }
}
