//! The module's symbols: which C declarations share one, and how each links.
//!
//! A symbol is made when code or data first refers to it. It is described only when the unit ends, because a later
//! declaration may still change it.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_ir::outline::Outline;
use weft_ir::{self as ir, Attributes, Function, Module, Output, Symbol, SymbolData};
use weft_pp::{Interner, Name, Preprocessor};

use super::describe::Describer;
use super::guarded::{self, LocalName};
use super::known_functions;
use super::passing::{Shortfall, may_pass_addresses};
use super::reports::sites::Sites;
use crate::options::{Options, Visibility};
use crate::types::{Qualifiers, Signature, Type, TypeKind, Types};
use crate::unit::{
    Data, Definition, Global, GlobalFlags, GlobalId, LabelId, Linkage, NO_PRIORITY, StringId, Target, Toplevel, Unit,
};

const ATTRIBUTES: [(GlobalFlags, Attributes); 17] = [
    (GlobalFlags::USED, Attributes::USED),
    (GlobalFlags::NORETURN, Attributes::NO_RETURN),
    (GlobalFlags::RETURNS_TWICE, Attributes::RETURNS_TWICE),
    (GlobalFlags::NOTHROW, Attributes::NO_UNWIND),
    (GlobalFlags::PURE, Attributes::PURE),
    (GlobalFlags::CONST, Attributes::CONST),
    (GlobalFlags::MALLOC, Attributes::MALLOC),
    (GlobalFlags::RETURNS_NONNULL, Attributes::RETURNS_NON_NULL),
    (GlobalFlags::COLD, Attributes::COLD),
    (GlobalFlags::HOT, Attributes::HOT),
    (GlobalFlags::INLINE, Attributes::INLINE_HINT),
    (GlobalFlags::ALWAYS_INLINE, Attributes::ALWAYS_INLINE),
    (GlobalFlags::FLATTEN, Attributes::FLATTEN),
    (GlobalFlags::EXTERNALLY_VISIBLE, Attributes::EXTERNALLY_VISIBLE),
    (GlobalFlags::NO_PLT, Attributes::NO_PLT),
    (GlobalFlags::NOINLINE, Attributes::NO_INLINE),
    (GlobalFlags::NOIPA, Attributes::OPAQUE.union(Attributes::NO_INLINE)),
];

/// A function that is always inlined and never emitted, such as those of `_FORTIFY_SOURCE`.
///
/// It often calls the real function of its name, so its body gets a symbol of its own, which only direct calls use.
pub fn is_wrapper(global: &Global) -> bool {
    global.flags.contains(GlobalFlags::INLINE_ONLY | GlobalFlags::ALWAYS_INLINE)
        && matches!(global.definition, Definition::Function)
}

pub fn is_weak_reference(global: &Global) -> bool {
    global.flags.contains(GlobalFlags::WEAK_REFERENCE)
}

/// Whether the name is the unit's own. A `weakref` is `static`, but stands for a name that need not be.
pub fn is_static(global: &Global) -> bool {
    global.linkage != Linkage::External && !is_weak_reference(global)
}

pub fn link_name<'a>(global: &'a Global, names: &'a Interner) -> Option<&'a str> {
    global.link_name().or(global.name.filter(|_| global.linkage != Linkage::None).map(|name| names.get(name)))
}

/// The ABI aligns an array variable of 16 bytes or more to 16.
pub fn variable_align(types: &Types, ty: Type) -> u32 {
    let is_large_array = matches!(types.kind(ty), TypeKind::Array { .. }) && types.size(ty) >= Some(16);
    types.align(ty).max(if is_large_array { 16 } else { 1 })
}

pub struct ModuleBuilder {
    pub(super) module: Module,
    pub describer: Describer,
    pub sites: Sites,
    pub reported_shortfalls: Vec<Shortfall>,
    /// For a static function that was called before its body, the widest vector that a caller would pass in a register.
    pub presumed_vector_bytes: FxHashMap<Name, u64>,
    /// The names of statics are added only when the unit ends.
    pub(super) by_name: FxHashMap<Box<str>, Symbol>,
    /// What lowering refers to of its own accord, and what it says of each.
    pub(super) made_up: FxHashMap<Symbol, Attributes>,
    pub(super) globals: SecondaryMap<GlobalId, PackedOption<Symbol>>,
    wrappers: FxHashMap<GlobalId, Symbol>,
    /// What the calls through a declaration with an `error` or a `warning` name, to tell them from other calls.
    pub(super) stand_ins: FxHashMap<GlobalId, Symbol>,
    /// The bodies that `target_clones` has made of each function.
    pub(super) versions: Vec<(GlobalId, Symbol)>,
    strings: SecondaryMap<StringId, PackedOption<Symbol>>,
    labels: FxHashMap<(GlobalId, LabelId), Symbol>,
    local_names: Vec<LocalName>,
}

impl ModuleBuilder {
    pub fn new(target: &'static weft_ir::Target, output: Output, describer: Describer) -> Self {
        ModuleBuilder {
            module: Module::new(target, output),
            describer,
            sites: Sites::default(),
            reported_shortfalls: Vec::new(),
            presumed_vector_bytes: FxHashMap::default(),
            by_name: FxHashMap::default(),
            made_up: FxHashMap::default(),
            globals: SecondaryMap::new(),
            wrappers: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            versions: Vec::new(),
            strings: SecondaryMap::new(),
            labels: FxHashMap::default(),
            local_names: Vec::new(),
        }
    }

    /// A function or a variable of the run-time libraries, which the source need not have declared.
    pub fn named(&mut self, name: &str, attributes: Attributes) -> Symbol {
        let symbol = self.external(name);
        *self.made_up.entry(symbol).or_insert(attributes) &= attributes;
        symbol
    }

    fn external(&mut self, name: &str) -> Symbol {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let symbol = self.module.symbols.add(SymbolData::new(name, Attributes::empty()));
            self.by_name.insert(name.into(), symbol);
            symbol
        })
    }

    /// A symbol whose name no C identifier can have.
    fn numbered(&mut self, stem: &str, linkage: ir::Linkage) -> Symbol {
        let name = format!("{stem}.{}", self.module.symbols.count());
        self.module.symbols.add(SymbolData { linkage, ..SymbolData::new(name, Attributes::empty()) })
    }

    pub fn global(&mut self, unit: &Unit, names: &Interner, id: GlobalId) -> Symbol {
        self.globals[id].expand().unwrap_or_else(|| {
            let global = &unit.globals[id];
            let symbol = match (link_name(global, names), global.name) {
                (Some(name), _) if is_static(global) => {
                    self.module.symbols.add(SymbolData::new(name, Attributes::empty()))
                }
                (Some(name), _) => self.external(name),
                (None, Some(name)) => self.numbered(names.get(name), ir::Linkage::Internal),
                (None, None) => self.numbered(".Lobject", ir::Linkage::Private),
            };
            self.globals[id] = symbol.into();
            symbol
        })
    }

    /// The symbol that a direct call names, and that the function's body has.
    pub fn callee(&mut self, unit: &Unit, names: &Interner, id: GlobalId) -> Symbol {
        let global = &unit.globals[id];
        if !is_wrapper(global) {
            let symbol = self.global(unit, names, id);
            if !known_functions::complains(global) || !matches!(global.definition, Definition::None) {
                return symbol;
            }
            let add = || self.module.symbols.add(SymbolData::new("stand_in", Attributes::empty()));
            return *self.stand_ins.entry(id).or_insert_with(add);
        }
        self.wrappers.get(&id).copied().unwrap_or_else(|| {
            let symbol = self.numbered(global.name.map_or("", |name| names.get(name)), ir::Linkage::Internal);
            self.wrappers.insert(id, symbol);
            symbol
        })
    }

    /// A function that exists nowhere. A call of it that survives optimization is this error.
    pub fn forbidden(&mut self, stem: &str, message: String) -> Symbol {
        let function = self.numbered(stem, ir::Linkage::External);
        self.module.symbols[function].attributes = Attributes::FUNCTION | Attributes::NO_UNWIND;
        self.module.complaints.push(ir::Complaint { function, is_stand_in: false, is_error: true, message });
        function
    }

    /// Whether the unit has so far defined this name for other units too.
    pub fn defines(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|&symbol| self.is_defined(symbol))
    }

    pub(super) fn is_defined(&self, symbol: Symbol) -> bool {
        self.module.symbols[symbol].definition != ir::Definition::Elsewhere
    }

    pub fn constant_text(&mut self, bytes: Vec<u8>, align: u32) -> Symbol {
        let symbol = self.numbered(".Lstring", ir::Linkage::Private);
        let size = bytes.len() as u64;
        let contents = ir::Data { size, runs: vec![ir::Run { offset: 0, bytes }], relocations: Vec::new() };
        let data = &mut self.module.symbols[symbol];
        data.attributes = Attributes::READ_ONLY | Attributes::MERGEABLE;
        data.align = align;
        data.definition = ir::Definition::Data(Box::new(contents));
        symbol
    }

    pub fn string(&mut self, unit: &Unit, id: StringId) -> Symbol {
        self.strings[id].expand().unwrap_or_else(|| {
            let symbol = self.constant_text(unit.strings[id].bytes.to_vec(), unit.strings[id].unit.into());
            self.strings[id] = symbol.into();
            symbol
        })
    }

    /// The string by which AddressSanitizer's reports know a local variable.
    pub fn variable_name(&mut self, name: Option<&str>, declaration: Loc) -> Symbol {
        let symbol = self.constant_text(Vec::new(), 1);
        self.local_names.push(LocalName { symbol, name: name.unwrap_or("<unknown>").into(), declaration });
        symbol
    }

    /// The bytes of the string literal that a symbol stands for, if it does.
    pub fn literal(&self, symbol: Symbol) -> Option<&[u8]> {
        let data = self.module.symbols.constant_data(symbol)?;
        data.runs.first().map(|run| &run.bytes[..])
    }

    pub fn label(&mut self, function: GlobalId, label: LabelId) -> Symbol {
        self.labels.get(&(function, label)).copied().unwrap_or_else(|| {
            let symbol = self.numbered(".Llabel", ir::Linkage::Private);
            self.module.symbols[symbol].definition = ir::Definition::Label;
            self.labels.insert((function, label), symbol);
            symbol
        })
    }

    pub fn add_landmarks(&mut self, function: &Global, landmarks: Option<ir::Landmarks>) {
        let Some(landmarks) = landmarks else { return };
        if self.is_defined(landmarks.function) {
            self.module.landmarks.retain(|earlier| earlier.function != landmarks.function);
        }
        if !function.flags.contains(GlobalFlags::NO_COUNTERS) {
            self.module.landmarks.push(landmarks);
        }
    }

    /// A real definition takes the place of one that was only for inlining.
    pub fn define(&mut self, func: Function, outline: Option<Outline>) {
        let definition = &mut self.module.symbols[func.symbol].definition;
        if std::mem::replace(definition, ir::Definition::Function) == ir::Definition::Function {
            self.module.functions.retain(|earlier| earlier.symbol != func.symbol);
            self.module.outlines.retain(|earlier| earlier.function != func.symbol);
        }
        self.module.functions.push(func);
        self.module.outlines.extend(outline);
    }

    pub fn finish(mut self, unit: &Unit, options: &Options, pp: &mut Preprocessor) -> Module {
        for (id, global) in unit.globals.iter().filter(|(_, global)| global.flags.contains(GlobalFlags::NEEDED)) {
            let definition = self.definition(unit, &pp.names, id);
            let Some(definition) = definition.filter(|_| !is_weak_reference(global)) else { continue };
            let symbol = self.global(unit, &pp.names, id);
            let data = &mut self.module.symbols[symbol];
            if data.definition != ir::Definition::Elsewhere {
                pp.diagnostics.error(global.loc, format!("symbol '{}' is already defined", data.name));
            }
            data.definition = definition;
        }
        for &(id, _) in &unit.substitutes {
            self.global(unit, &pp.names, id);
        }
        self.settle_names(unit, pp);
        self.describe_symbols(unit, options, pp);
        for &(id, mark) in &unit.substitutes {
            let symbol = self.global(unit, &pp.names, id);
            self.module.symbols[symbol].attributes |= mark | Attributes::USED;
        }
        self.settle_stand_ins(unit);
        self.declare_simpler_functions(unit, &pp.names, options);
        self.describe_versions(unit, options);
        self.drop_landmarks_of_library_wrappers(pp);
        self.forbid_mismatched_calls();
        self.list_initializers(unit);
        self.module.complaints.sort_by_key(|complaint| complaint.function);
        self.place_definitions(unit, options, pp);
        if options.sanitization.has(ir::Sanitizers::ADDRESS) {
            guarded::spell_local_names(&mut self.module, &self.local_names, pp);
            let globals = unit.globals.iter().filter_map(|(id, global)| Some((global, self.globals[id].expand()?)));
            let literals = self.strings.values().filter_map(|symbol| symbol.expand());
            guarded::list_globals(&mut self.module, globals, literals, pp);
        }
        if !unit.reserved_registers.is_empty() {
            // Also the functions that come before the variables.
            self.module
                .extend_code_options(ir::CodeOptions { reserved: unit.reserved_registers, ..Default::default() });
        }
        self.module.assembly.extend(unit.assembly.iter().cloned());
        self.module.comments = std::mem::take(&mut pp.labels);
        self.module.declarations = self.describer.finish(unit, pp, |id| self.globals[id].expand());
        self.module
    }

    fn describe_symbols(&mut self, unit: &Unit, options: &Options, pp: &mut Preprocessor) {
        // A later declaration overrules an earlier one: any mention a weak reference, and a real body an inline one.
        let is_weak = |it: &Global| is_weak_reference(it) && matches!(it.definition, Definition::None);
        let is_inline = |it: &Global| it.flags.contains(GlobalFlags::INLINE_ONLY);
        let mut used: Vec<(GlobalId, Symbol)> =
            self.globals.iter().filter_map(|(id, symbol)| Some((id, symbol.expand()?))).collect();
        used.retain(|&(id, _)| is_weak(&unit.globals[id]) || !is_weak_reference(&unit.globals[id]));
        used.sort_by_key(|&(id, _)| (!is_weak(&unit.globals[id]), !is_inline(&unit.globals[id])));

        let mut declarations: SecondaryMap<Symbol, u32> = SecondaryMap::new();
        let mut has_body: SecondaryMap<Symbol, bool> = SecondaryMap::new();
        for &(id, symbol) in &used {
            let global = &unit.globals[id];
            let data = &mut self.module.symbols[symbol];
            let is_body = matches!(global.definition, Definition::Function) && !is_inline(global);
            if is_body && std::mem::replace(&mut has_body[symbol], true) {
                pp.diagnostics.error(global.loc, format!("symbol '{}' is already defined", data.name));
            }
            describe(data, global, &unit.types, options);
            declarations[symbol] += 1;
            self.list_versions(symbol, global);
        }
        for &(id, symbol) in &used {
            if declarations[symbol] > 1 {
                self.heed_declaration(symbol, &unit.globals[id], unit, options);
            } else {
                self.list_complaints(symbol, &unit.globals[id], false);
            }
            // A view of a variable that is `const` does not keep it from changing.
            if let ir::Definition::Alias(target) = self.module.symbols[symbol].definition
                && !self.module.symbols[target].has(Attributes::READ_ONLY)
            {
                self.module.symbols[symbol].attributes -= Attributes::READ_ONLY;
            }
        }
        for &(id, symbol) in used.iter().filter(|_| options.has_large_data) {
            let size = unit.types.size(unit.globals[id].ty);
            super::large_data::mark(&mut self.module.symbols[symbol], size, options, &mut pp.diagnostics);
        }
        self.heed_made_up_calls(|symbol| declarations[symbol] > 0, options);
        for (&id, &symbol) in &self.wrappers {
            let global = &unit.globals[id];
            let data = &mut self.module.symbols[symbol];
            data.attributes = attributes(global, &unit.types) | Attributes::FUNCTION;
            data.location = global.loc;
        }
    }

    /// What a system header defines only for inlining stands for a function of a library, which has no counters.
    fn drop_landmarks_of_library_wrappers(&mut self, pp: &Preprocessor) {
        let Module { landmarks, symbols, .. } = &mut self.module;
        let wrappers: FxHashSet<Symbol> = self.wrappers.values().copied().collect();
        landmarks.retain(|it| {
            let is_inline_only = !symbols[it.function].is_emitted() || wrappers.contains(&it.function);
            !is_inline_only || !pp.sources.is_system(it.start)
        });
    }

    /// A version has the attributes of its function, but is seen only by the resolver.
    fn describe_versions(&mut self, unit: &Unit, options: &Options) {
        for &(id, symbol) in &self.versions {
            let data = &mut self.module.symbols[symbol];
            if data.definition == ir::Definition::Function {
                describe(data, &unit.globals[id], &unit.types, options);
                data.linkage = ir::Linkage::Internal;
                data.visibility = ir::Visibility::Default;
                data.attributes -= Attributes::EXTERNALLY_VISIBLE | Attributes::NO_PLT;
            }
        }
    }

    /// Settles what decides where definitions end up. The unit's own `asm` is still to be added.
    fn place_definitions(&mut self, unit: &Unit, options: &Options, pp: &mut Preprocessor) {
        for (id, global) in &unit.globals {
            let Some(data) = self.globals[id].expand().map(|symbol| &mut self.module.symbols[symbol]) else { continue };
            if let Some(text) = data.section.as_deref().filter(|text| ir::SectionText::parse(text).is_none()) {
                pp.diagnostics.error(global.loc, format!("the section '{}' is not supported", text.escape_debug()));
            }
            let is_retained = global.flags.contains(GlobalFlags::RETAIN) && data.is_emitted();
            if is_retained {
                data.attributes |= Attributes::RETAIN;
            }
            let is_inline = global.flags.intersects(GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE);
            let is_kept = match global.linkage {
                Linkage::External => is_retained,
                Linkage::Internal => options.optimize && global.keeps_place(options) && !is_inline,
                Linkage::None => false,
            };
            if is_kept {
                data.attributes |= Attributes::USED;
            }
        }
        let item = |&item: &Toplevel| match item {
            Toplevel::Global(id) if !unit.globals[id].keeps_place(options) => None,
            Toplevel::Global(id) => self.globals[id].expand().map(ir::Toplevel::Symbol),
            Toplevel::Assembly(index) => Some(ir::Toplevel::Assembly(self.module.assembly.len() + index)),
        };
        let order: Vec<ir::Toplevel> = unit.order.iter().filter_map(item).collect();
        if order.iter().any(|item| matches!(item, ir::Toplevel::Symbol(_))) {
            self.module.order = order;
        }
    }

    /// What defines a needed global, unless that is a body or nothing.
    fn definition(&mut self, unit: &Unit, names: &Interner, id: GlobalId) -> Option<ir::Definition> {
        let global = &unit.globals[id];
        Some(match &global.definition {
            Definition::None => return None,
            Definition::Function => {
                // A later declaration may have made a wrapper the external definition.
                let wrapper = *self.wrappers.get(&id).filter(|_| !is_wrapper(global))?;
                let symbol = self.global(unit, names, id);
                let has_body = self.module.symbols[symbol].definition == ir::Definition::Function;
                (!has_body).then_some(ir::Definition::Alias(wrapper))?
            }
            Definition::Tentative => {
                let size = unit.types.size(global.ty).unwrap_or(0);
                ir::Definition::Data(Box::new(ir::Data { size, ..ir::Data::default() }))
            }
            Definition::Data(data) => ir::Definition::Data(Box::new(self.data(unit, names, data))),
            Definition::Alias(target) => ir::Definition::Alias(self.global(unit, names, *target)),
            Definition::Indirect(resolver) => ir::Definition::Indirect(self.global(unit, names, *resolver)),
        })
    }

    fn data(&mut self, unit: &Unit, names: &Interner, data: &Data) -> ir::Data {
        let runs = data.chunks.iter().map(|chunk| ir::Run { offset: chunk.offset, bytes: chunk.bytes.clone() });
        let relocations = data.relocations.iter().map(|relocation| {
            let (target, minus) = match relocation.target {
                Target::Global(global) => (self.global(unit, names, global), None),
                Target::String(string) => (self.string(unit, string), None),
                Target::Label { function, label } => (self.label(function, label), None),
                Target::LabelDifference { function, plus, minus } => {
                    (self.label(function, plus), Some(self.label(function, minus)))
                }
            };
            ir::Relocation {
                offset: relocation.offset,
                size: relocation.size,
                target,
                addend: relocation.addend,
                minus,
            }
        });
        ir::Data { size: data.size, runs: runs.collect(), relocations: relocations.collect() }
    }

    pub(super) fn list_complaints(&mut self, function: Symbol, global: &Global, is_stand_in: bool) {
        let Some(details) = &global.details else { return };
        let name = &self.module.symbols[function].name;
        let stated = [("error", &details.error), ("warning", &details.warning)].into_iter().find_map(|(kind, text)| {
            let message = format!("call to '{name}' declared with attribute {kind}: {}", text.as_ref()?);
            Some(ir::Complaint { function, is_stand_in, is_error: kind == "error", message })
        });
        self.module.complaints.extend(stated);
    }

    /// Those of one priority run in the order of their definitions.
    fn list_initializers(&mut self, unit: &Unit) {
        // A body that was only for inlining may be followed by the real one.
        let mut listed = FxHashSet::default();
        for &id in &unit.functions {
            let Some(details) = &unit.globals[id].details else { continue };
            let Some(function) = self.globals[id].expand() else { continue };
            if !self.module.symbols[function].is_emitted() || !listed.insert(function) {
                continue;
            }
            let initializer =
                |priority| ir::Initializer { function, priority: Some(priority).filter(|&it| it != NO_PRIORITY) };
            self.module.constructors.extend(details.constructor.map(initializer));
            self.module.destructors.extend(details.destructor.map(initializer));
        }
    }

    fn list_versions(&mut self, function: Symbol, global: &Global) {
        let Some(details) = global.details.as_ref().filter(|_| self.module.symbols[function].is_emitted()) else {
            return;
        };
        for version in &details.symbol_versions {
            let name = &self.module.symbols[function].name;
            self.module.assembly.push(format!(".symver {name}, {version}").into_bytes());
        }
    }
}

pub fn attributes_of_flags(flags: GlobalFlags) -> Attributes {
    let stated = ATTRIBUTES.iter().filter(|(flag, _)| flags.contains(*flag));
    stated.fold(Attributes::empty(), |all, (_, attributes)| all | *attributes)
}

fn attributes(global: &Global, types: &Types) -> Attributes {
    let stated = attributes_of_flags(global.flags);
    // C's promises do not cover the memory through which the calling convention passes values.
    let uses_memory = |signature: Signature| may_pass_addresses(types, signature);
    let promises = stated & (Attributes::PURE | Attributes::CONST);
    if !promises.is_empty() && types.signature(global.ty).is_some_and(uses_memory) { stated - promises } else { stated }
}

/// Adds what one declaration says to its symbol. Where several share it, the one with the definition decides.
pub fn describe(data: &mut SymbolData, global: &Global, types: &Types, options: &Options) {
    let is_elsewhere = data.definition == ir::Definition::Elsewhere;
    let defines = !is_elsewhere && !matches!(global.definition, Definition::None) && !is_wrapper(global);
    let is_function = types.signature(global.ty).is_some();
    data.attributes.set(Attributes::FUNCTION, is_function || data.has(Attributes::FUNCTION));
    if !is_elsewhere && !defines {
        return;
    }
    let details = global.details.as_deref();
    data.location = global.loc;
    data.attributes |= attributes(global, types);
    if data.linkage != ir::Linkage::Private {
        data.linkage = linkage(global, defines);
    }
    data.visibility = match global.visibility {
        Some(Visibility::Protected) => ir::Visibility::Protected,
        Some(Visibility::Hidden | Visibility::Internal) => ir::Visibility::Hidden,
        Some(Visibility::Default) | None => data.visibility,
    };
    data.section = details.and_then(|details| details.section.as_deref()).map(Box::from);
    if is_function {
        let own_options = details.and_then(|details| details.options.as_deref()).unwrap_or(options);
        data.align = global.align.or(own_options.function_align.filter(|_| defines)).unwrap_or(1);
        data.size_arguments = size_arguments(global, types).unwrap_or(0);
        if !defines && global.library == Some(&data.name) {
            known_functions::describe(data, !options.no_math_errno);
        } else if !defines && global.flags.contains(GlobalFlags::PURE) {
            // Under an `asm` label it still gives the same answers.
            data.computes = global.library.and_then(known_functions::computation);
        }
        // The optimizer must make up no call that is reported, or that goes by the wrong convention.
        let convention = types.signature(global.ty).map(|signature| signature.convention);
        if known_functions::complains(global) || convention != Some(ir::ConventionId::USUAL) {
            data.computes = None;
        }
        return;
    }
    if options.zeros_in_data && matches!(global.definition, Definition::Data(_)) {
        data.attributes |= Attributes::NO_BSS;
    }
    // Objects in a section of their own are often read as one array, so they get no padding.
    let is_padded = defines && data.section.is_none();
    let natural = if is_padded { variable_align(types, global.ty) } else { types.align(global.ty) };
    data.align = global.align.unwrap_or(natural);
    let qualifiers = types.object_qualifiers(global.ty);
    let has_volatile = types.record(types.innermost(global.ty)).is_some_and(|record| record.has_volatile_member);
    let is_constant = qualifiers.contains(Qualifiers::CONST) && !qualifiers.contains(Qualifiers::VOLATILE);
    data.attributes.set(Attributes::READ_ONLY, is_constant && !has_volatile);
    if global.flags.contains(GlobalFlags::THREAD_LOCAL) {
        data.thread_local = Some(
            details.and_then(|details| details.tls_model).or(options.tls_model).unwrap_or(ir::TlsModel::GlobalDynamic),
        );
    }
}

/// The arguments that `alloc_size` names, if those up to them are one operand each in the IR.
fn size_arguments(global: &Global, types: &Types) -> Option<u32> {
    let (first, second) = global.details.as_ref()?.alloc_size?;
    let leading = types.parameters(types.signature(global.ty)?).get(..=usize::from(second.unwrap_or(0).max(first)))?;
    let is_word = |&ty: &Type| types.pointee(ty).is_some() || types.integer(ty).is_some_and(|int| int.bits <= 64);
    if leading.len() > 32 || !leading.iter().all(is_word) || second == Some(first) {
        return None;
    }
    Some(1 << first | second.map_or(0, |second| 1 << second))
}

fn linkage(global: &Global, defines: bool) -> ir::Linkage {
    let has = |flag| global.flags.contains(flag);
    match global.definition {
        _ if defines && global.linkage != Linkage::External => ir::Linkage::Internal,
        Definition::Function if defines && has(GlobalFlags::INLINE_ONLY) => ir::Linkage::InlineOnly,
        _ if has(GlobalFlags::WEAK) => ir::Linkage::Weak,
        Definition::Tentative if defines && has(GlobalFlags::COMMON) => ir::Linkage::Common,
        _ => ir::Linkage::External,
    }
}
