//! Global register variables, as in `register long *top asm("name");` at file scope.
//!
//! Such a variable has no symbol and no address. Every function of the unit leaves its register to it.

use weft_pp::{Name, Warning};
use weft_target::{Register, Reservable};

use super::layer::Declarations;
use crate::check::parts::scopes::Entity;
use crate::check::syntax::{Declaration, Storage};
use crate::types::Class;

impl Declarations<'_, '_> {
    pub(super) fn declare_global_register(
        &mut self,
        declaration: &Declaration,
        name: Name,
        register_name: &str,
        initialized: bool,
    ) {
        let loc = declaration.loc;
        let (register, reservable) = match self.register_for(declaration, name, register_name, initialized) {
            Ok(found) => found,
            Err(problem) => {
                self.core.error(loc, problem);
                self.scopes.bind(name, Entity::Broken, loc);
                return;
            }
        };
        if self.scopes.linked(name).is_none() {
            self.warn_of_register(declaration, register, reservable);
        }

        let mut external = Declaration { storage: Storage::Extern, ..declaration.clone() };
        external.attributes.rare().details.link_name = None;
        let Some(id) = self.globals().declare_linked_object(&external, name, false) else { return };
        self.core.unit.globals[id].details.get_or_insert_default().register = Some(register);
        if register != self.core.options.target.assembly.stack_pointer {
            self.core.unit.reserved_registers.insert(register);
        }
    }

    /// Fails with what is wrong with the declaration.
    fn register_for(
        &self,
        declaration: &Declaration,
        name: Name,
        register_name: &str,
        initialized: bool,
    ) -> Result<(Register, Reservable), String> {
        let assembly = self.core.options.target.assembly;
        let types = &self.core.unit.types;
        let ty = declaration.ty;
        let quoted = self.core.quote(name);
        let Some(register) = (assembly.register_named)(register_name) else {
            return Err(format!("invalid register name for {quoted}"));
        };
        let Some(reservable) = (assembly.reservable)(register) else {
            return Err(format!("a global register variable in '{register_name}' is not supported"));
        };

        let is_suitable = types.class(ty) != Class::Array && !ty.is_atomic() && types.address_space(ty).is_empty();
        let Some(size) = types.size(ty).filter(|&size| is_suitable && size.is_power_of_two()) else {
            return Err(format!("data type of {quoted} isn't suitable for a register"));
        };
        let earlier = self.scopes.linked(name).map(|id| self.core.unit.globals[id].register());

        if size > reservable.whole.bytes().into() {
            Err(format!("a global register variable of {size} bytes in '{register_name}' is not supported"))
        } else if initialized {
            Err("global register variable has initial value".to_owned())
        } else if earlier.is_some_and(|earlier| earlier != Some(register)) {
            Err(format!("{quoted} has been declared without this register"))
        } else {
            Ok((register, reservable))
        }
    }

    fn warn_of_register(&mut self, declaration: &Declaration, register: Register, reservable: Reservable) {
        let loc = declaration.loc;
        if self.core.unit.reserved_registers.contains(register) {
            let message = format!(
                "register of {} used for multiple global register variables",
                self.core.quote(declaration.name)
            );
            self.core.warn(Warning::Unnamed, loc, message);
        } else if !reservable.is_callee_saved && !self.core.options.code_options.reserved.contains(register) {
            self.core.warn(Warning::Unnamed, loc, "call-clobbered register used for global register variable");
        }
        if declaration.ty.is_volatile() {
            let message = "optimization may eliminate reads and/or writes to register variables";
            self.core.warn(Warning::VolatileRegisterVar, loc, message);
        }
    }
}
