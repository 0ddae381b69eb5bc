//! A call in the source: its operands, and whether it needs to be made at all.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_ir::{Op, Sanitizers, Signature};

use super::call_demands::NamedCall;
use super::lowerer::Lowerer;
use crate::builtin::Builtin;
use crate::lower::emit::call::{Call, emit_call};
use crate::lower::emit::{library, printing};
use crate::lower::linking::is_wrapper;
use crate::lower::reports::library::non_null_parameters;
use crate::lower::value::{ResultUse, Rvalue};
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Definition, Global, GlobalFlags};

type Arguments = SmallVec<[(Rvalue, Type); 8]>;

impl Lowerer<'_> {
    pub(super) fn call(&mut self, expr: &Expr, callee: ExprId, arguments: &[ExprId], result_use: ResultUse) -> Rvalue {
        let named = self.source.named_callee(callee);
        let global = named.map(|id| &self.source.unit.globals[id]);
        let computed_callee = if named.is_none() { Some(self.scalar(callee)) } else { None };

        let (arguments, forwards_pack) = match arguments {
            [listed @ .., last] if self.is_pack(*last) => (listed, true),
            _ => (arguments, false),
        };
        self.landmarks.arguments(self.body, expr, arguments);
        let values = self.evaluate_arguments(arguments, global, expr.loc);
        self.emit.code.location = expr.loc;
        if self.emit.sanitizes(Sanitizers::NONNULL_ATTRIBUTE) {
            self.emit.check_arguments(self.non_null_parameters(callee, global), &values);
        }
        self.landmarks.before_call(&self.emit.code, global);

        self.outline.pass(&values);
        if let Some(global) = global {
            let is_result_used = !matches!(result_use, ResultUse::Dropped);
            self.outline.call(&self.emit, NamedCall { callee: global, arguments, values: &values, is_result_used });
            if !forwards_pack && let Some(result) = self.without_call(global, expr.ty, &values, result_use) {
                self.landmarks.after_call(&self.emit.code, Some(global));
                return result;
            }
        }

        let declared = self.types.pointee(self.body[callee].ty).and_then(|ty| self.types.signature(ty));
        let declared = declared.expect("a callee points to a function");
        if forwards_pack && declared.convention != self.emit.code.signature.convention {
            self.emit.error("passing '__builtin_va_arg_pack ()' under another calling convention is not supported");
        }
        let has_body = global.is_some_and(|global| matches!(global.definition, Definition::Function));
        let variadic = declared.variadic || !declared.prototyped && !has_body;

        let address = computed_callee.unwrap_or_else(|| {
            let named = named.expect("a callee that is not computed has a name");
            let symbol = self.emit.module.callee(self.source.unit, self.source.names, named);
            self.emit.code.address(symbol, 0)
        });
        let nested = named.and_then(|id| self.body.chained(id));
        let call = Call {
            callee: address,
            static_chain: nested.map(|nested| self.handle(nested.frame)),
            signature: Signature { convention: declared.convention, variadic, forwards_pack, ..Signature::default() },
            result: expr.ty,
            arguments: &values,
            named_count: if declared.variadic { self.types.parameters(declared).len() } else { values.len() },
            global,
            destination: if let ResultUse::StoredIn(place) = result_use { Some(place) } else { None },
        };
        let result = emit_call(&mut self.emit, call);

        if self.never_returns(callee, global) {
            self.emit.code.end_with(Op::Unreachable, &[]);
        }
        self.landmarks.after_call(&self.emit.code, global);
        result
    }

    /// A bit for each parameter that is `nonnull` by the callee's declaration or by its type.
    fn non_null_parameters(&self, mut callee: ExprId, named: Option<&Global>) -> u32 {
        let mut parameters = 0;
        if let Some(global) = named {
            parameters |= global.contract.as_ref().map_or(0, |contract| contract.non_null);
            parameters |= global.library.map_or(0, non_null_parameters);
        }

        loop {
            let ty = self.body[callee].ty;
            let function = self.types.pointee(ty).unwrap_or(ty);
            parameters |= self.types.variant(ty).non_null | self.types.variant(function).non_null;
            match self.body[callee].kind {
                _ if self.body.flagged(callee, ExprFlags::CAST) => return parameters,
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) | ExprKind::Load(inner) => callee = inner,
                _ => return parameters,
            }
        }
    }

    fn is_pack(&self, argument: ExprId) -> bool {
        matches!(self.body[argument].kind, ExprKind::Builtin { builtin: Builtin::VaArgPack, .. })
    }

    /// From last to first, like GCC: programs that depend on the order by mistake were tested with it.
    #[inline]
    fn evaluate_arguments(&mut self, arguments: &[ExprId], callee: Option<&Global>, call: Loc) -> Arguments {
        let is_fortified = self.source.marks_members() && callee.is_some_and(is_wrapper);
        let mut values = Arguments::new();
        for &argument in arguments.iter().rev() {
            let value = self.attributed(argument, call, |this, argument| {
                if is_fortified { this.wrapper_argument(argument) } else { this.value(argument) }
            });
            values.push((value, self.body[argument].ty));
        }
        values.reverse();
        values
    }

    /// Does what a function of the C library would, if there is a simpler way than to call it.
    fn without_call(
        &mut self,
        callee: &Global,
        ty: Type,
        arguments: &[(Rvalue, Type)],
        result_use: ResultUse,
    ) -> Option<Rvalue> {
        let name = callee.library?;
        // What a call becomes may end in a call of the plain name, which an `asm` label has ruled out.
        if is_wrapper(callee) || callee.link_name().is_some_and(|link_name| link_name != name) {
            return None;
        }

        if let Some(result) = library::expand(&mut self.emit, name, ty, arguments) {
            return Some(result);
        }
        let may_print = matches!(result_use, ResultUse::Dropped) && self.source.options.optimize;
        if may_print && printing::print_simply(&mut self.emit, name, arguments) { Some(Rvalue::Void) } else { None }
    }

    /// Whether the callee is declared `noreturn`, or is read from an object that is.
    fn never_returns(&self, mut callee: ExprId, named: Option<&Global>) -> bool {
        if let Some(global) = named {
            return global.flags.contains(GlobalFlags::NORETURN);
        }
        loop {
            match self.body[callee].kind {
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => callee = inner,
                ExprKind::Load(object) => {
                    let is_cast = self.body[callee].flags.contains(ExprFlags::CAST);
                    return !is_cast && self.types.variant(self.body[object].ty).no_return;
                }
                _ => return false,
            }
        }
    }
}
