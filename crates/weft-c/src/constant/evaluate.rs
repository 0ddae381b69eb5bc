//! The value of an expression that must be constant, with all the leeway that GCC gives: addresses with offsets,
//! differences of labels, complex arithmetic, and in initializers the contents of constant objects.

use std::borrow::Cow;

use dashu_int::{IBig, UBig};
use smallvec::SmallVec;
use weft_base::limits;

use super::fold::{Folder, holds};
use super::identities::identity;
use super::locals::LocalConstants;
use super::value::{Base, Value, difference};
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, Body, CompareOp, Expr, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::types::numbers::wrapped;
use crate::types::{BitField, Class, Integer, Type, Types};
use crate::unit::{Data, Definition, GlobalFlags, GlobalId, Target, Unit};

/// How much of a constant object a string function may read at compile time.
const MOST_BYTES_READ: u64 = 1 << 16;

/// All that the value of an expression can depend on.
pub struct Constants<'a> {
    pub unit: &'a Unit,
    pub body: &'a Body,
    /// Whose labels the expression may name.
    pub function: Option<GlobalId>,
    pub locals: &'a LocalConstants,
    pub is_in_static_initializer: bool,
}

/// Why a value is wanted, which decides how far the evaluator goes for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// Without one, the expression is left for run time.
    Optional,
    /// Without one, the program is in error.
    Required,
    /// So too in a static initializer, which may also read constant objects.
    Initializer,
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    constants: &'a Constants<'a>,
    need: Need,
    depth: u32,
}

impl<'a> Constants<'a> {
    fn evaluator(&self, need: Need) -> Evaluator<'_> {
        Evaluator { constants: self, need, depth: 0 }
    }

    /// The value of part of a static initializer.
    pub fn initial_value(&self, value: ExprId) -> Option<Value> {
        self.evaluator(Need::Initializer).value(value).filter(|value| !matches!(value, Value::Negated(..)))
    }

    pub fn is_link_time_address(&self, value: ExprId) -> bool {
        matches!(self.evaluator(Need::Optional).value(value), Some(Value::Address(..)))
    }

    /// The value of an integer expression that reads no object.
    pub fn integer(&self, value: ExprId) -> Option<u128> {
        self.body.bits_of(value).or_else(|| self.evaluator(Need::Optional).value(value)?.bits())
    }

    /// The same where the grammar asks for a constant.
    pub fn required_integer(&self, value: ExprId) -> Option<u128> {
        self.body.bits_of(value).or_else(|| self.evaluator(Need::Required).value(value)?.bits())
    }

    /// The initial value of a constant scalar place.
    pub fn bits_in(&self, place: ExprId) -> Option<u128> {
        self.evaluator(Need::Initializer).load(place)?.bits()
    }

    /// The initial data that a constant place lies in, and the place's offset there.
    pub fn data_around(&self, place: ExprId) -> Option<(&'a Data, u64)> {
        let (Target::Global(global), offset) = self.evaluator(Need::Initializer).contents(place)? else { return None };
        self.data_at(global, offset, self.unit.types.size(self.body.type_of(place))?)
    }

    /// The bytes from where a pointer points to the end of a string literal, or in an initializer of a constant object.
    pub fn bytes_at(&self, pointer: ExprId) -> Option<Cow<'a, [u8]>> {
        let need = if self.is_in_static_initializer { Need::Initializer } else { Need::Optional };
        match self.evaluator(need).value(pointer)? {
            Value::Address(Target::String(string), offset) => {
                self.unit.strings[string].bytes.get(usize::try_from(offset).ok()?..).map(Cow::Borrowed)
            }
            Value::Address(Target::Global(global), offset) if need == Need::Initializer => {
                let (data, offset) = self.data_at(global, offset, 0)?;
                let size = (data.size - offset).min(MOST_BYTES_READ);
                if !data.relocations_in(offset, size).is_empty() {
                    return None;
                }
                let mut bytes = vec![0; size as usize];
                for (at, found) in data.bytes_in(offset, size) {
                    bytes[at as usize..][..found.len()].copy_from_slice(found);
                }
                Some(Cow::Owned(bytes))
            }
            _ => None,
        }
    }

    fn data_at(&self, id: GlobalId, offset: i64, size: u64) -> Option<(&'a Data, u64)> {
        let global = &self.unit.globals[id];
        let Definition::Data(data) = &global.definition else { return None };
        let element = self.unit.types.innermost(global.ty);
        let is_fixed = global.name.is_none() || element.is_const() && !element.is_volatile();
        if !is_fixed || global.flags.contains(GlobalFlags::WEAK) {
            return None;
        }

        let offset = u64::try_from(offset).ok()?;
        if offset.checked_add(size)? <= data.size { Some((data, offset)) } else { None }
    }
}

impl<'a> Evaluator<'a> {
    fn unit(self) -> &'a Unit {
        self.constants.unit
    }

    fn types(self) -> &'a Types {
        &self.constants.unit.types
    }

    fn body(self) -> &'a Body {
        self.constants.body
    }

    fn folder(self) -> Folder<'a> {
        Folder::forced(self.types())
    }

    fn reads_objects(self) -> bool {
        self.need == Need::Initializer
    }

    fn deeper(self) -> Option<Self> {
        if self.depth as usize >= limits::nesting() {
            return None;
        }
        Some(Evaluator { depth: self.depth + 1, ..self })
    }

    /// Each operand is evaluated once, so that an unknown one deep inside costs no more than a known one.
    /// If one is unknown, fails with the value that the operation has regardless, if any.
    fn operands(self, id: ExprId, first: Option<Value>, right: ExprId) -> Result<[Value; 2], Option<Value>> {
        match (first, self.value(right)) {
            (Some(first), Some(second)) => Ok([first, second]),
            (first, second) => Err(self.identity(id, |operand| if operand == right { second } else { first })),
        }
    }

    fn identity(self, id: ExprId, known: impl Fn(ExprId) -> Option<Value>) -> Option<Value> {
        if !self.reads_objects() {
            return None;
        }
        identity(self.body(), self.types(), id, |operand| known(operand)?.bits()).map(Value::Bits)
    }

    /// A chain such as `a + b + c` is walked with a loop, because it may be of any length.
    fn value(self, mut id: ExprId) -> Option<Value> {
        let this = self.deeper()?;
        let mut chain = SmallVec::<[ExprId; 8]>::new();
        while let Some(operand) = self.body()[id].kind.first_operand() {
            chain.push(id);
            id = operand;
        }
        chain.into_iter().rfold(this.node(id, None), |first, link| this.node(link, first))
    }

    /// The value of one node. If it is a link of a chain, `first` is the value of its first operand.
    fn node(self, id: ExprId, first: Option<Value>) -> Option<Value> {
        let Expr { kind, ty, .. } = self.body()[id];
        let truth = |holds: bool| Some(Value::Bits(holds.into()));
        match kind {
            ExprKind::Constant(bits) => Some(Value::Bits(bits.get())),
            ExprKind::AddressOf(place) => self.address(place),
            ExprKind::LabelAddress(label) => {
                // The labels of nested functions are numbered with those of the outermost.
                let function = self.constants.function.and(Some(self.body().function))?;
                Some(Value::Address(Target::Label { function, label }, 0))
            }
            ExprKind::Load(place) => self.load(place),
            ExprKind::Convert(operand) => self.convert(first?, self.body().type_of(operand), ty),
            ExprKind::Reinterpret(_) if self.types().size(ty) > Some(16) => None,
            ExprKind::Reinterpret(operand) => {
                let bits = self.value(operand)?.bits()?;
                Some(Value::Bits(self.types().integer(ty).map_or(bits, |int| int.wrap(bits))))
            }
            ExprKind::Complex { real, imaginary } => {
                Some(Value::Complex(self.value(real)?.bits()?, self.value(imaginary)?.bits()?))
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => truth(!self.truth(operand)?),
            ExprKind::Unary { op, operand } => self.unary(op, self.value(operand)?, ty),
            ExprKind::Binary { op, right, .. } => match self.operands(id, first, right) {
                Ok([left, right]) => self.binary(op, left, right, ty),
                Err(regardless) => regardless,
            },
            ExprKind::Compare { op, left, right } => match self.operands(id, first, right) {
                Ok([first, second]) => truth(self.compare(op, first, second, self.body().type_of(left))?),
                Err(regardless) => regardless,
            },
            ExprKind::Logical { is_and, left, right } => {
                match first.and_then(|it| self.is_nonzero(it, self.body().type_of(left))) {
                    Some(holds) => truth(if holds == is_and { self.truth(right)? } else { !is_and }),
                    None => self.identity(id, |operand| self.value(operand)),
                }
            }
            ExprKind::Conditional { condition, then, otherwise } => match self.truth(condition) {
                Some(holds) => self.value(if holds { then } else { otherwise }),
                None => self.identity(id, |operand| self.value(operand)),
            },
            ExprKind::PointerAdd { index, subtract, .. } => {
                let start = first?;
                let bytes = (self.value(index)?.bits()? as i64).wrapping_mul(self.stride(ty)?);
                start.moved(if subtract { bytes.wrapping_neg() } else { bytes })
            }
            ExprKind::PointerDifference { left, right } => {
                let stride = self.stride(self.body().type_of(left))?;
                match difference(first?, self.value(right)?)? {
                    Value::Bits(bytes) => Some(Value::Bits((bytes as i64).checked_div(stride)? as u128)),
                    labels if stride == 1 => Some(labels),
                    _ => None,
                }
            }
            ExprKind::Builtin { builtin: Builtin::ConstantP, .. } => truth(false),
            ExprKind::Call { callee, arguments } if self.reads_objects() => {
                self.call(callee, &self.body()[arguments], ty)
            }
            _ => None,
        }
    }

    fn call(self, callee: ExprId, arguments: &[ExprId], result: Type) -> Option<Value> {
        let name = self.unit().globals[self.body().direct_callee(callee)?].library?;
        let known = |&id: &ExprId| Some((self.value(id)?, self.body().type_of(id)));
        let arguments: Vec<(Value, Type)> = arguments.iter().map(known).collect::<Option<_>>()?;
        self.folder().call(name, &arguments, result)
    }

    fn stride(self, pointer: Type) -> Option<i64> {
        let types = self.types();
        types.size(types.pointee(pointer)?).map(|size| size as i64)
    }

    fn truth(self, id: ExprId) -> Option<bool> {
        self.is_nonzero(self.value(id)?, self.body().type_of(id))
    }

    fn is_nonzero(self, value: Value, ty: Type) -> Option<bool> {
        let part = self.types().real_part(ty);
        match value {
            Value::Address(Target::Global(id), _) | Value::Relative(Base::ThreadLocal(id), _) => {
                // What is only declared may yet turn out to be weak. A constant that is required cannot wait to see.
                let global = &self.unit().globals[id];
                let is_settled = self.need != Need::Optional || !matches!(global.definition, Definition::None);
                if is_settled && !global.flags.contains(GlobalFlags::WEAK) { Some(true) } else { None }
            }
            Value::Address(Target::LabelDifference { .. }, _) => None,
            Value::Address(..) | Value::Relative(..) => Some(true),
            _ => value.parts().map(|(a, b)| self.folder().is_nonzero(a, part) || self.folder().is_nonzero(b, part)),
        }
    }

    fn address(self, place: ExprId) -> Option<Value> {
        let this = self.deeper()?;
        let unit = self.unit();
        match self.body()[place].kind {
            ExprKind::Global(global) if unit.globals[global].flags.contains(GlobalFlags::THREAD_LOCAL) => {
                Some(Value::Relative(Base::ThreadLocal(global), 0))
            }
            ExprKind::Local(local) => Some(Value::Relative(Base::Local(local), 0)),
            ExprKind::CompoundLiteral { local, .. }
                if self.constants.locals.image(local).is_some() && self.reads_objects() =>
            {
                Some(Value::Relative(Base::Local(local), 0))
            }
            ExprKind::Global(global) if self.body().nested.contains_key(&global) => None,
            ExprKind::Global(global) => Some(Value::Address(Target::Global(global), 0)),
            ExprKind::String(string) => Some(Value::Address(Target::String(string), 0)),
            ExprKind::Deref(pointer) => this.value(pointer),
            ExprKind::Member { field, .. } if unit.types.fields[field].base.is_some() => None,
            ExprKind::Member { base, field } => this.address(base)?.moved(unit.types.fields[field].offset as i64),
            ExprKind::Part { base, imaginary } => {
                let size = unit.types.size(self.body().type_of(place))?;
                this.address(base)?.moved(if imaginary { size as i64 } else { 0 })
            }
            _ => None,
        }
    }

    /// Where the initial value of a place is kept.
    fn contents(self, place: ExprId) -> Option<(Target, i64)> {
        match self.address(place)? {
            Value::Address(target, offset) => Some((target, offset)),
            Value::Relative(Base::Local(local), offset) => {
                Some((Target::Global(self.constants.locals.image(local)?), offset))
            }
            _ => None,
        }
    }

    fn load(self, place: ExprId) -> Option<Value> {
        let ty = self.body().type_of(place);
        match self.body()[place].kind {
            ExprKind::Part { base, imaginary } if let ExprKind::Temporary(whole) = self.body()[base].kind => {
                let (real, other) = self.value(whole)?.parts()?;
                return Some(Value::Bits(if imaginary { other } else { real }));
            }
            _ if !self.reads_objects() || ty.is_volatile() || self.body().flagged(place, ExprFlags::EFFECTS) => {
                return None;
            }
            ExprKind::Local(local) if let Some(bits) = self.constants.locals.value(local) => {
                return Some(Value::Bits(bits));
            }
            _ => {}
        }

        let (target, offset) = self.contents(place)?;
        let types = self.types();
        if self.body().is_reversed(place, types) {
            return self.load_reversed(place, target, offset);
        }
        let bit_field = self.body().bit_field_of(place, types).and_then(|field| types.fields[field].bits);
        if let Some(range) = types.wide_integer(ty) {
            return self.read_wide(target, offset, range, bit_field);
        }
        if let Some(bits) = bit_field {
            let size = u64::from(bits.start % 8 + u32::from(bits.width)).div_ceil(8);
            let raw = self.read(target, offset + i64::from(bits.start / 8), size)?.bits()? >> (bits.start % 8);
            return Some(Value::Bits(Integer { bits: bits.width, ..types.integer(ty)? }.wrap(raw)));
        }

        let size = types.size(types.real_part(ty))?;
        let first = self.read(target, offset, size)?;
        let part = |value: Value| {
            Some(types.integer(types.real_part(ty)).map_or(value.bits()?, |int| int.wrap(value.bits().unwrap_or(0))))
        };
        match (types.class(ty), first) {
            (Class::Complex, _) => {
                Some(Value::Complex(part(first)?, part(self.read(target, offset + size as i64, size)?)?))
            }
            (Class::Pointer | Class::Integer, Value::Address(..)) => Some(first),
            _ => part(first).map(Value::Bits),
        }
    }

    fn read_wide(self, target: Target, offset: i64, range: Integer, bit_field: Option<BitField>) -> Option<Value> {
        let (start, width) = bit_field.map_or((0, range.bits), |bits| (bits.start, bits.width));
        let mut bytes = Vec::new();
        for index in start / 8..(start + u32::from(width)).div_ceil(8) {
            bytes.push(self.read(target, offset + i64::from(index), 1)?.bits()? as u8);
        }

        let raw = IBig::from(UBig::from_le_bytes(&bytes) >> (start % 8) as usize);
        let value = wrapped(&raw, Integer { bits: width, ..range });
        Some(Value::Bits(self.types().numbers.bits(&value, range)))
    }

    fn load_reversed(self, place: ExprId, target: Target, offset: i64) -> Option<Value> {
        let types = self.types();
        let ty = self.body().type_of(place);
        if !types.can_be_reversed(ty) {
            return None;
        }
        if let Some(field) = self.body().bit_field_of(place, types).and_then(|field| types.fields[field].bits) {
            let mut bits = 0;
            for piece in field.reversed_pieces() {
                let byte = self.read(target, offset + i64::from(piece.start / 8), 1)?.bits()?;
                let mask = (1 << piece.len()) - 1;
                bits = (bits << piece.len()) | ((byte >> (piece.start % 8)) & mask);
            }
            return Some(Value::Bits(Integer { bits: field.width, ..types.integer(ty)? }.wrap(bits)));
        }

        let part = types.real_part(ty);
        let size = types.size(part)?;
        let number = |offset: i64| {
            let bits = self.read(target, offset, size)?.bits()?.swap_bytes() >> (128 - 8 * size);
            Some(types.integer(part).map_or(bits, |integer| integer.wrap(bits)))
        };
        if types.class(ty) == Class::Complex {
            return Some(Value::Complex(number(offset)?, number(offset + size as i64)?));
        }
        number(offset).map(Value::Bits)
    }

    fn read(self, target: Target, offset: i64, size: u64) -> Option<Value> {
        let mut bytes = [0; 16];
        let wanted = bytes.get_mut(..usize::try_from(size).ok()?)?;
        match target {
            Target::String(string) => {
                let text = self.unit().strings[string].bytes.get(usize::try_from(offset).ok()?..)?;
                wanted.copy_from_slice(text.get(..size as usize)?);
            }
            Target::Global(global) => {
                let (data, offset) = self.constants.data_at(global, offset, size)?;
                match data.relocations_in(offset, size) {
                    [] => {}
                    [only] if (only.offset, u64::from(only.size)) == (offset, size) => {
                        return Some(Value::Address(only.target, only.addend));
                    }
                    _ => return None,
                }
                for (at, found) in data.bytes_in(offset, size) {
                    wanted[at as usize..][..found.len()].copy_from_slice(found);
                }
            }
            _ => return None,
        }
        Some(Value::Bits(u128::from_le_bytes(bytes)))
    }

    fn convert(self, value: Value, from: Type, to: Type) -> Option<Value> {
        let types = self.types();
        if types.is_bool(to) {
            return Some(Value::Bits(self.is_nonzero(value, from)?.into()));
        }
        if let Value::Address(..) | Value::Negated(..) | Value::Relative(..) = value {
            let size = types.size(to)?;
            let fills_word = size == 8 && types.integer(to).is_none_or(|int| int.bits == 64);
            let fits = fills_word || size < 8 && matches!(value, Value::Address(Target::LabelDifference { .. }, _));
            let is_word = matches!(types.class(to), Class::Integer | Class::Pointer);
            return if fits && is_word { Some(value) } else { None };
        }

        let part = |bits| Some(self.folder().conversion(bits, types.real_part(from), types.real_part(to))?.bits);
        let (real, imaginary) = value.parts()?;
        Some(if types.class(to) == Class::Complex {
            Value::Complex(part(real)?, part(imaginary)?)
        } else {
            Value::Bits(part(real)?)
        })
    }

    fn unary(self, op: UnaryOp, operand: Value, ty: Type) -> Option<Value> {
        let part = self.types().real_part(ty);
        let negated = |bits| Some(self.folder().unary(UnaryOp::Negate, bits, part)?.bits);
        match (op, operand) {
            (UnaryOp::Negate, Value::Complex(real, imaginary)) => {
                Some(Value::Complex(negated(real)?, negated(imaginary)?))
            }
            (_, Value::Complex(real, imaginary)) => Some(Value::Complex(real, negated(imaginary)?)),
            (UnaryOp::Negate, Value::Address(..) | Value::Negated(..)) => operand.negated_address(),
            (UnaryOp::Complement, Value::Address(..) | Value::Negated(..)) => operand.negated_address()?.moved(-1),
            _ => Some(Value::Bits(self.folder().unary(op, operand.bits()?, ty)?.bits)),
        }
    }

    fn binary(self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Option<Value> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let part = self.types().real_part(ty);
        let apply = |op, a, b| Some(self.folder().binary(op, a, b, part)?.bits);
        match (op, left, right) {
            (_, Value::Bits(a), Value::Bits(b)) => apply(op, a, b).map(Value::Bits),
            (Add, address @ (Value::Address(..) | Value::Negated(..) | Value::Relative(..)), Value::Bits(n))
            | (Add, Value::Bits(n), address @ (Value::Address(..) | Value::Negated(..) | Value::Relative(..))) => {
                address.moved(n as i64)
            }
            (Add, address @ Value::Address(..), negated @ Value::Negated(..))
            | (Add, negated @ Value::Negated(..), address @ Value::Address(..)) => {
                self.binary(Sub, address, negated.negated_address()?, ty)
            }
            (Sub, Value::Bits(_), Value::Address(..)) | (Sub, _, Value::Negated(..)) => {
                self.binary(Add, left, right.negated_address()?, ty)
            }
            (Mul, address @ (Value::Address(..) | Value::Negated(..)), Value::Bits(n))
            | (Mul, Value::Bits(n), address @ (Value::Address(..) | Value::Negated(..)))
                if n as i64 == -1 =>
            {
                address.negated_address()
            }
            (BinaryOp::And, Value::Address(target, addend), Value::Bits(mask)) => {
                self.masked(target, addend, mask as u64)
            }
            (Mul | Div, Value::Address(..), Value::Bits(1))
            | (BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Shr, Value::Address(..), Value::Bits(0)) => {
                Some(left)
            }
            (Sub, Value::Address(..) | Value::Negated(..) | Value::Relative(..), Value::Bits(n)) => {
                left.moved((n as i64).wrapping_neg())
            }
            (Sub, Value::Address(..), Value::Address(..)) | (Sub, Value::Relative(..), Value::Relative(..)) => {
                match difference(left, right)? {
                    Value::Bits(bytes) => Some(Value::Bits(self.types().integer(ty)?.wrap(bytes))),
                    labels => Some(labels),
                }
            }
            _ => self.folder().complex(op, left, right, ty),
        }
    }

    /// An address under a mask that keeps all its bits, or only those that the object's alignment decides.
    fn masked(self, target: Target, addend: i64, mask: u64) -> Option<Value> {
        if mask == u64::MAX {
            return Some(Value::Address(target, addend));
        }
        let Target::Global(id) = target else { return None };
        let global = &self.unit().globals[id];
        let align = global.align.unwrap_or_else(|| self.types().align(global.ty));
        if self.need == Need::Optional || mask >= align.into() {
            return None;
        }
        Some(Value::Bits((addend as u64 & mask).into()))
    }

    /// Whether an address is that of a byte of its object, and so of no other object.
    fn is_inside(self, target: Target, offset: i64) -> bool {
        let unit = self.unit();
        match target {
            Target::Global(_) | Target::String(_) if offset == 0 => true,
            Target::Global(id) => unit.types.size(unit.globals[id].ty).is_some_and(|size| (offset as u64) < size),
            _ => false,
        }
    }

    fn compare(self, op: CompareOp, left: Value, right: Value, ty: Type) -> Option<bool> {
        let part = self.types().real_part(ty);
        let apply = |op, a, b| Some(self.folder().comparison(op, a, b, part)?.bits != 0);
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        match (left, right) {
            (Value::Bits(a), Value::Bits(b)) => apply(op, a, b),
            (Value::Complex(a, b), Value::Complex(c, d)) => {
                Some((apply(CompareOp::Eq, a, c)? && apply(CompareOp::Eq, b, d)?) == (op == CompareOp::Eq))
            }
            (Value::Address(x, a), Value::Address(y, b)) if x == y => Some(holds(op, Some(a.cmp(&b)))),
            (Value::Relative(x, a), Value::Relative(y, b)) if x == y => Some(holds(op, Some(a.cmp(&b)))),
            (Value::Address(x, a), Value::Address(y, b))
                if is_equality && self.reads_objects() && self.is_inside(x, a) && self.is_inside(y, b) =>
            {
                Some((self.is_nonzero(left, ty)? && self.is_nonzero(right, ty)?) == (op == CompareOp::Ne))
            }
            (address, Value::Bits(0)) | (Value::Bits(0), address) if is_equality => {
                Some(self.is_nonzero(address, ty)? == (op == CompareOp::Ne))
            }
            _ => None,
        }
    }
}
