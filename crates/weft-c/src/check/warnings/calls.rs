//! Common mistakes in the arguments of library functions and built-in ones.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprFlags, ExprId, ExprKind, LocalFlags, Origin};
use crate::types::{ArrayLength, Class, Type, TypeKind};

/// The positions of a function's arguments.
struct SizedCall {
    pointers: &'static [usize],
    size: usize,
    /// The pointers are to strings, whose type says nothing of their length.
    takes_strings: bool,
}

fn sized_call(name: &str) -> Option<SizedCall> {
    let (pointers, size, takes_strings): (&[usize], _, _) = match name {
        "memcpy" | "memmove" | "memcmp" | "bcopy" | "bcmp" => (&[0, 1], 2, false),
        "memset" | "memchr" => (&[0], 2, false),
        "bzero" => (&[0], 1, false),
        "strncpy" | "strncat" | "stpncpy" | "strncmp" | "strncasecmp" => (&[0, 1], 2, true),
        "strndup" | "snprintf" | "vsnprintf" => (&[0], 1, true),
        _ => return None,
    };
    Some(SizedCall { pointers, size, takes_strings })
}

impl Lint<'_> {
    /// For a call of the library function `name`, whose arguments are values but not converted yet.
    pub fn check_library_call(&mut self, name: &str, arguments: &[ExprId], parameter: Option<Type>, loc: Loc) {
        if self.wants(Warning::SizeofPointerMemaccess)
            && let Some(call) = sized_call(name).filter(|call| call.size < arguments.len())
        {
            self.check_size_argument(name, &call, arguments);
        }
        match (name, arguments, parameter) {
            ("memset", &[destination, filler, size], _) => self.check_memset(destination, filler, size, loc),
            (_, &[value], Some(parameter)) if self.wants(Warning::AbsoluteValue) && name.contains("abs") => {
                self.check_absolute_value(name, value, parameter, loc);
            }
            _ => {}
        }
    }

    fn check_size_argument(&mut self, name: &str, call: &SizedCall, arguments: &[ExprId]) {
        let size = arguments[call.size];
        let Some(Origin::Size { ty, operand }) = self.origin(size) else { return };
        let types = &self.unit.types;
        let is_measured = |pointer: ExprId| match self.body[pointer].kind {
            ExprKind::Load(place) | ExprKind::AddressOf(place)
                if operand.is_some_and(|it| self.same_value(it, place)) =>
            {
                matches!(self.body[pointer].kind, ExprKind::Load(_)) || self.decayed_array(pointer).is_some()
            }
            _ => operand.is_some_and(|it| self.same_value(it, pointer)),
        };

        let fault = if let Some(pointee) = types.pointee(ty) {
            let pointers = || call.pointers.iter().map(|&index| self.without_pointer_casts(arguments[index]));
            let has_measured_type = |it: ExprId| {
                self.decayed_array(it).is_none() && types.compatible(self.body.type_of(it), ty.unqualified())
            };
            if pointers().any(is_measured) {
                "the same expression as the pointer; did you mean the size of what it points to?"
            } else if !call.takes_strings && !types.is_void(pointee) && pointers().any(has_measured_type) {
                "the type of the pointer; did you mean the size of what it points to?"
            } else {
                return;
            }
        } else if matches!(name, "strncpy" | "strncat")
            && is_measured(arguments[1])
            && !self.has_size_of(arguments[0], ty)
        {
            "the same expression as the source; did you mean to use the size of the destination?"
        } else {
            return;
        };
        let message = format!("argument to 'sizeof' in '{name}' call is {fault}");
        self.warn(Warning::SizeofPointerMemaccess, self.body.loc_of(size), message);
    }

    fn has_size_of(&self, pointer: ExprId, ty: Type) -> bool {
        let array = self.decayed_array(self.without_pointer_casts(pointer));
        array.is_some_and(|array| self.unit.types.size(self.body.type_of(array)) == self.unit.types.size(ty))
    }

    fn check_memset(&mut self, destination: ExprId, filler: ExprId, size: ExprId, loc: Loc) {
        let is_literal_zero = |id: ExprId| {
            self.number(id) == Some(0)
                && self.body[id].flags == ExprFlags::empty()
                && matches!(self.body.origin(id), None | Some(Origin::Character))
        };
        if is_literal_zero(size) && !is_literal_zero(filler) {
            let message =
                "'memset' used with constant zero length parameter; this could be due to transposed parameters";
            self.warn(Warning::MemsetTransposedArgs, loc, message);
        }

        if let ExprKind::AddressOf(array) = self.body[self.without_pointer_casts(destination)].kind
            && let TypeKind::Array { element, length: ArrayLength::Fixed(length @ 2..) } = self.kind_of(array)
            && self.unit.types.size(element) != Some(1)
            && self.number(size) == Some(length.into())
        {
            let message =
                "'memset' used with length equal to number of elements without multiplication by element size";
            self.warn(Warning::MemsetEltSize, loc, message);
        }
    }

    fn check_absolute_value(&mut self, name: &str, value: ExprId, parameter: Type, loc: Loc) {
        let types = &self.unit.types;
        let ty = self.body.type_of(value);
        let given = self.show(ty);
        let message = if !types.class(ty).is_arithmetic() {
            return;
        } else if types.class(ty) != types.class(parameter) {
            let kind = match types.class(parameter) {
                Class::Integer => "integer",
                Class::Float => "floating-point",
                _ => "complex",
            };
            format!("using {kind} absolute value function '{name}' when argument is of type {given}")
        } else if types.integer(ty).is_some_and(|range| !range.signed) {
            format!("taking the absolute value of unsigned type {given} has no effect")
        } else if types.size(ty) > types.size(parameter) {
            let has = format!("has parameter of type {} which may cause truncation of value", self.show(parameter));
            format!("absolute value function '{name}' given an argument of type {given} but {has}")
        } else {
            return;
        };
        self.warn_if_live(Warning::AbsoluteValue, loc, message);
    }

    /// For the second argument of `va_start`.
    pub fn check_last_parameter(&mut self, argument: ExprId, loc: Loc) {
        let Some(&last) = self.body.parameters.last().filter(|&&last| self.body[last].name.is_some()) else { return };
        let is_last = match self.body[self.without_conversions(argument)].kind {
            ExprKind::Load(place) => matches!(self.body[place].kind, ExprKind::Local(local) if local == last),
            ExprKind::Constant(bits) if bits.get() == 0 => return,
            _ => false,
        };
        let message = if !is_last {
            "second parameter of 'va_start' not last named argument"
        } else if self.body[last].flags.contains(LocalFlags::REGISTER) {
            "undefined behavior when second parameter of 'va_start' is declared with 'register' storage"
        } else {
            return;
        };
        self.warn_if_live(Warning::Varargs, self.pp.sources.outside_system_macros(loc), message);
    }
}
