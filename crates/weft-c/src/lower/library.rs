//! Calls to the C library that become instructions or constants.

use smallvec::SmallVec;
use weft_ir::{self as ir, Access, Attributes, Op, Promises, Signature, Value};

use super::code::Exit;
use super::context::{Lowerer, Overflow, RARELY};
use super::passing::word_type;
use super::value::{Rvalue, Shape};
use crate::builtin::Builtin;
use crate::types::{Integer, Type};

impl Lowerer<'_> {
    /// The result of a call whose arguments have been evaluated, unless the call must be made.
    pub(super) fn library_call(&mut self, name: &str, ty: Type, arguments: &[(Rvalue, Type)]) -> Option<Rvalue> {
        if let [(Rvalue::Complex(real, imaginary), _)] = *arguments {
            return match name {
                "creal" | "crealf" | "creall" | "crealf128" => Some(real.into()),
                "cimag" | "cimagf" | "cimagl" | "cimagf128" => Some(imaginary.into()),
                "conj" | "conjf" | "conjl" | "conjf128" => {
                    Some(Rvalue::Complex(real, self.code.unary(Op::FNeg, imaginary)))
                }
                _ => None,
            };
        }
        let scalar = |&(value, _): &(Rvalue, Type)| if let Rvalue::Scalar(value) = value { Some(value) } else { None };
        let values: SmallVec<[Value; 4]> = arguments.iter().map(scalar).collect::<Option<_>>()?;
        let types: SmallVec<[ir::Type; 4]> = values.iter().map(|&value| self.code.ty(value)).collect();
        // A call without a prototype may pass and expect anything.
        let result = match self.shape(ty) {
            Shape::Scalar(float) if float.is_float() => Some(float),
            _ => word_type(self.types, ty),
        };
        if types.first() == Some(&ir::Type::PTR) {
            let value = self.memory_function(name, &values, &types, result)?;
            return Some(result.map_or(Rvalue::Void, |_| value.into()));
        }
        self.number_function(name, &values, &types, result?).map(Rvalue::Scalar)
    }

    fn number_function(&mut self, name: &str, values: &[Value], types: &[ir::Type], result: ir::Type) -> Option<Value> {
        let is_uniform = types.iter().all(|&ty| ty == result);
        Some(match (name, values) {
            ("abs" | "labs" | "llabs" | "imaxabs", &[x]) if is_uniform && result.is_int() => {
                if self.overflow == Overflow::Traps {
                    let is_least = self.is_least(x, result.bits());
                    self.abort_if(is_least);
                }
                let promises = if self.overflow == Overflow::Undefined { Promises::NSW } else { Promises::empty() };
                self.code.arithmetic(Op::Abs, promises, &[x])
            }
            ("ffs" | "ffsl" | "ffsll", &[x]) if types[0].is_int() && result == ir::Type::I32 => {
                self.count_bits(Builtin::Ffs, x, Integer { bits: types[0].bits() as u8, signed: true })
            }
            ("isnan" | "isnanf" | "isnanl" | "isinf" | "isinff" | "isinfl" | "finite" | "finitef" | "finitel", [_])
                if types[0].is_float() && result == ir::Type::I32 =>
            {
                let test = match &name[..3] {
                    "isn" => Builtin::IsNan,
                    "isi" => Builtin::IsInfSign,
                    _ => Builtin::IsFinite,
                };
                let answer = self.float_test(test, values);
                self.code.resize(answer, result, false)
            }
            _ if !is_uniform || !result.is_float() => return None,
            (_, &[x]) if name.starts_with("fabs") => self.code.unary(Op::FAbs, x),
            (_, &[x, y]) if name.starts_with("copysign") => self.code.binary(Op::FCopySign, x, y),
            ("floor" | "ceil" | "trunc" | "round", &[x]) if self.options.optimize => self.round_as_float(name, x)?,
            ("sqrt" | "sqrtf" | "sqrtl", &[x]) if self.options.optimize => self.square_root(name, x),
            _ => return None,
        })
    }

    /// A `float` that is rounded to a whole number is still a `float`, so widening can wait.
    fn round_as_float(&mut self, name: &str, x: Value) -> Option<Value> {
        let narrow = (self.code.op(x) == Op::FConvert).then(|| self.code.operand(x, 0))?;
        let own = self.unit.globals[self.body.function].name.map(|own| self.names.get(own));
        let name = format!("{name}f");
        (self.code.ty(narrow) == ir::Type::F32 && own != Some(&name) && !self.options.no_builtin).then(|| {
            let callee = self.helper_address(&name, Attributes::CONST | Attributes::LIBRARY);
            let (whole, ty) =
                (self.code.call(&Signature::returning(ir::Type::F32), callee, &[narrow]), self.code.ty(x));
            self.code.convert(Op::FConvert, ty, whole)
        })
    }

    /// The library is asked only when it has to set `errno`.
    fn square_root(&mut self, name: &str, x: Value) -> Value {
        let (ty, root) = (self.code.ty(x), self.code.unary(Op::FSqrt, x));
        if self.options.no_math_errno {
            return root;
        }
        let is_negative = self.code.with_immediate(Op::FLt, x, 0);
        let (failing, join) = (self.code.add_block(), self.code.add_block());
        self.code.branch(is_negative, failing.into(), Exit { block: join, argument: Some(root) }, RARELY);
        self.code.enter(failing);
        let reported = self.call_helper(name, ty, &[x]);
        self.code.jump(join, &[reported]);
        self.code.enter_with(join, [ty])[0]
    }

    fn memory_function(
        &mut self,
        name: &str,
        values: &[Value],
        types: &[ir::Type],
        result: Option<ir::Type>,
    ) -> Option<Value> {
        use ir::Type as T;
        let first = values[0];
        match (name, types, result) {
            ("memcpy" | "mempcpy" | "memmove", [_, T::PTR, T::I64], Some(T::PTR))
            | ("memset", [_, T::I32, T::I64], Some(T::PTR)) => Some(self.block_function(name, values)),
            ("__memcpy_chk" | "__mempcpy_chk" | "__memmove_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR))
            | ("__memset_chk", [_, T::I32, T::I64, T::I64], Some(T::PTR))
            | ("__strncpy_chk" | "__stpncpy_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR)) => {
                Some(self.checked_function(name, values, values[2]))
            }
            ("__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk", [_, T::PTR, T::I64], Some(T::PTR))
            | ("__strncat_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR)) => {
                let unbounded = self.code.int(T::I64, -1);
                Some(self.checked_function(name, values, unbounded))
            }
            ("bzero", [_, T::I64], None) => {
                let zero = self.code.int(T::I32, 0);
                Some(self.block_function("memset", &[first, zero, values[1]]))
            }
            ("bcopy", [_, T::PTR, T::I64], None) => {
                Some(self.block_function("memmove", &[values[1], first, values[2]]))
            }
            ("strlen", [_], Some(T::I64)) => {
                let length = self.literal(first)?.len();
                Some(self.code.int(T::I64, length as i64))
            }
            ("strcmp", [_, T::PTR], Some(T::I32)) => {
                let order = self.literal(first)?.cmp(self.literal(values[1])?);
                Some(self.code.int(T::I32, order as i64))
            }
            ("strcpy", [_, T::PTR], Some(T::PTR)) => {
                let size = self.literal(values[1])?.len() + 1;
                let size = self.code.int(T::I64, size as i64);
                Some(self.block_function("memcpy", &[first, values[1], size]))
            }
            _ => None,
        }
    }

    /// The characters before the first zero, where a pointer points into a string literal.
    pub(super) fn literal(&self, pointer: Value) -> Option<&[u8]> {
        let (symbol, offset) = self.code.as_address(pointer)?;
        let bytes = self.module.literal(symbol)?.get(usize::try_from(offset).ok()?..)?;
        Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
    }

    fn block_function(&mut self, name: &str, values: &[Value]) -> Value {
        let (destination, length) = (values[0], values[2]);
        let (op, source) = match name {
            "memset" => (Op::MemSet, self.code.resize(values[1], ir::Type::I8, false)),
            "memmove" => (Op::MemMove, values[1]),
            _ => (Op::MemCopy, values[1]),
        };
        self.code.block_operation(op, destination, source, length, Access::PLAIN);
        if name == "mempcpy" { self.code.binary(Op::PtrAdd, destination, length) } else { destination }
    }

    /// A fortified function, whose last argument is the room at the destination and which writes at most `length`.
    /// The optimizer leaves the plain function where the room is unknown or is seen to be enough.
    fn checked_function(&mut self, name: &str, values: &[Value], length: Value) -> Value {
        let (&room, plain_values) = values.split_last().expect("the size of the destination");
        let [unknown, enough] = [self.code.with_immediate(Op::Eq, room, -1), self.code.binary(Op::ULe, length, room)];
        let [unchecked, join] = [(); 2].map(|()| self.code.add_block());
        for is_safe in [unknown, enough] {
            let is_settled = self.is_constant(is_safe);
            let is_needless = self.code.binary(Op::And, is_settled, is_safe);
            self.code.exit_if(is_needless, unchecked.into(), None);
        }
        let result = self.call_helper(name, ir::Type::PTR, values);
        self.code.jump(join, &[result]);
        self.code.enter(unchecked);
        let plain = &name["__".len()..name.len() - "_chk".len()];
        let result = match plain.starts_with("mem") {
            true => self.block_function(plain, plain_values),
            false => self.call_helper(plain, ir::Type::PTR, plain_values),
        };
        self.code.jump(join, &[result]);
        self.code.enter_with(join, [ir::Type::PTR])[0]
    }
}
