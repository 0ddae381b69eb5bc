//! What `-g` knows of a module, kept beside the module's text so that link-time optimization can go on with it.
//!
//! The text renumbers symbols and values, so the archive refers to the first by name and to the second by their order.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;

use crate::entities::{Symbol, Value};
use crate::function::Function;
use crate::graph::reverse_postorder;
use crate::module::Module;
use crate::source::codec::{Coded, Reader, Writer};
use crate::source::{Declarations, Extent, Held, Linked, Origins, Place, UnitData};
use cranelift_entity::packed_option::PackedOption;

/// Changes whenever the layout does.
pub const ARCHIVE_VERSION: u32 = 1;

fn values_in_order(func: &Function) -> Vec<Value> {
    let blocks = reverse_postorder(func).into_iter();
    blocks.flat_map(|block| func.parameters(block).iter().copied().chain(func.instructions(block))).collect()
}

/// A place, if the location is one, with whether it is displaced.
fn packed(location: Loc) -> Option<(Place, bool)> {
    Place::of(location).map(|place| (place, Place::is_displaced(location)))
}

/// `line_of` gives a position in `files`, and a line.
pub fn write_archive(
    module: &Module,
    unit: &UnitData,
    files: Vec<Vec<u8>>,
    line_of: &dyn Fn(Loc) -> Option<(u32, u32)>,
) -> Vec<u8> {
    let out = &mut Writer { bytes: Vec::new(), line_of };
    let declarations = &module.declarations;
    Vec::from_iter(module.symbols.iter().map(|(_, data)| data.name.clone())).put(out);
    unit.put(out);
    files.put(out);
    declarations.types.put(out);
    declarations.variables.put(out);
    declarations.scopes.put(out);
    declarations.routines.put(out);

    for func in &module.functions {
        let values = values_in_order(func);
        let mut numbers = vec![None; func.value_count()];
        for (number, value) in values.iter().enumerate() {
            numbers[value.index()] = Some(Value::new(number));
        }

        let mut origins = func.origins.as_deref().cloned().unwrap_or_default();
        origins.bindings.retain_mut(|binding| {
            let held = match func.settled(binding.held) {
                Some(Held::Value(value, plus)) => numbers[value.index()].map(|number| Held::Value(number, plus)),
                other => other,
            };
            let Some(held) = held else { return false };
            binding.held = held;
            true
        });

        origins.put(out);
        Vec::from_iter(values.iter().map(|&value| packed(func.location(value)))).put(out);
        Vec::from_iter(func.slots.values().map(|slot| slot.local)).put(out);
    }
    std::mem::take(&mut out.bytes)
}

/// Gives the module its declarations and origins back, numbered to follow `earlier`, and gives the new extent. Changes
/// nothing if the archive is not that of this module.
pub fn read_archive(bytes: &[u8], module: &mut Module, earlier: Extent) -> Option<Extent> {
    let input = &mut Reader { bytes, earlier, lines: Vec::new(), symbols: Vec::new(), values: Vec::new() };
    let by_name: FxHashMap<&str, Symbol> = module.symbols.iter().map(|(symbol, data)| (&*data.name, symbol)).collect();
    input.symbols =
        Vec::<Box<str>>::get(input)?.iter().map(|name| by_name.get(&**name).copied()).collect::<Option<_>>()?;
    let (unit, files): (UnitData, Vec<Vec<u8>>) = Coded::get(input)?;
    let ((types, variables), (scopes, routines)) = Coded::get(input)?;

    let mut bodies = Vec::with_capacity(module.functions.len());
    for func in &module.functions {
        input.values = values_in_order(func);
        let origins = Origins::get(input)?;
        let places: Vec<Option<(Place, bool)>> = Coded::get(input)?;
        let locals: Vec<PackedOption<_>> = Coded::get(input)?;
        if places.len() != input.values.len() || locals.len() != func.slots.len() {
            return None;
        }
        bodies.push((origins, std::mem::take(&mut input.values), places, locals));
    }
    if !input.bytes.is_empty() {
        return None;
    }

    for (func, (origins, values, places, locals)) in module.functions.iter_mut().zip(bodies) {
        func.origins = if origins.is_for_debugger() { Some(origins.into()) } else { None };
        for (slot, local) in func.slots.values_mut().zip(locals) {
            slot.local = local;
        }
        for (value, place) in values.into_iter().zip(places) {
            if let Some((place, is_displaced)) = place {
                func.set_location(value, place.location(is_displaced));
            }
        }
    }

    let linked = Linked { units: Vec::new(), files, lines: std::mem::take(&mut input.lines) };
    module.declarations = Declarations { types, variables, scopes, routines, linked };
    let end = module.declarations.extent_after(earlier);
    module.declarations.linked.units.push(UnitData { end, ..unit });
    Some(end)
}
