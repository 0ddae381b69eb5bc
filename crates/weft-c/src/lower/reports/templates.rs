//! The bytes of the two tables that a handler reads.
//!
//! A template begins with the record that the library expects, but for the line and the column. The rest says how to
//! make the library's two values of the check's `a` and `b`, and whether they show a fault:
//!
//! ```text
//! first  = a + b * SCALE
//! step   = b * STRIDE + the site's offset
//! second = step, plus first under WRAPS
//! ```

use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Data, Reaction, Relocation, Run, Symbol};
use weft_pp::{FileId, Preprocessor};

use super::descriptors::{self, Spelling};
use super::fault::{AccessKind, Fault};
use super::sites::{Site, Template};
use crate::lower::linking::ModuleBuilder;
use crate::types::{Type, Types};

/// Where the parts of a site lie. Each has 32 bits.
pub mod site {
    /// The line, and then the column.
    pub const PLACE: i32 = 0;
    /// Twice its number, plus one if the next site belongs to the same check.
    pub const TEMPLATE: i32 = 8;
    pub const OFFSET: i32 = 12;
    pub const BYTES: i64 = 16;
}

/// Where the parts of a template lie.
pub mod template {
    pub const FILE: i32 = 0;
    pub const PLACE: i32 = 8;
    /// What a record has after its place.
    pub const DETAILS: i32 = 16;
    pub const RECORD_BYTES: i32 = 40;
    pub const FUNCTION: i32 = 40;
    /// The bits that each value has in its register.
    pub const FIRST_MASK: i32 = 48;
    pub const SECOND_MASK: i32 = 56;
    /// These three have 32 bits.
    pub const SCALE: i32 = 64;
    pub const STRIDE: i32 = 68;
    /// It is a fault if `first` has one of these bits.
    pub const LOW_BITS: i32 = 72;
    /// These four are bytes. The check has found the fault already.
    pub const IS_CERTAIN: i32 = 76;
    /// It is a fault if `first` is zero.
    pub const NULL: i32 = 77;
    /// It is a fault if adding `step` to `first` wraps.
    pub const WRAPS: i32 = 78;
    /// The library takes the details as its record, and the place as its value.
    pub const PASSES_PLACE: i32 = 79;
    pub const BYTES: i64 = 80;
}

pub fn site_table(sites: &[Site]) -> Data {
    let mut bytes = Vec::with_capacity(sites.len() * site::BYTES as usize);
    for site in sites {
        for word in [site.line, site.column, site.template << 1 | u32::from(site.goes_on), site.offset as u32] {
            bytes.extend_from_slice(&word.to_le_bytes());
        }
    }
    Data { size: bytes.len() as u64, runs: vec![Run { offset: 0, bytes }], relocations: Vec::new() }
}

pub struct TemplateWriter<'a> {
    module: &'a mut ModuleBuilder,
    types: &'a Types,
    pp: &'a Preprocessor,
    files: FxHashMap<FileId, Symbol>,
    descriptors: FxHashMap<(Type, Spelling), Symbol>,
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
    /// Of the template at hand.
    start: usize,
}

impl<'a> TemplateWriter<'a> {
    pub fn new(module: &'a mut ModuleBuilder, types: &'a Types, pp: &'a Preprocessor) -> Self {
        TemplateWriter {
            module,
            types,
            pp,
            files: FxHashMap::default(),
            descriptors: FxHashMap::default(),
            bytes: Vec::new(),
            relocations: Vec::new(),
            start: 0,
        }
    }

    pub fn table(mut self, templates: &[Template]) -> Data {
        for template in templates {
            self.start = self.bytes.len();
            self.bytes.resize(self.start + template::BYTES as usize, 0);
            self.file(template.file);
            self.details(template.fault);
            self.function(template);
            self.recipe(template.fault);
            self.masks(template.fault);
        }
        let size = self.bytes.len() as u64;
        Data { size, runs: vec![Run { offset: 0, bytes: self.bytes }], relocations: self.relocations }
    }

    fn put(&mut self, offset: i32, bytes: &[u8]) {
        self.bytes[self.start + offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn put_address(&mut self, offset: i32, target: Symbol) {
        let offset = self.start as u64 + offset as u64;
        self.relocations.push(Relocation { offset, size: 8, target, addend: 0, minus: None });
    }

    fn file(&mut self, file: FileId) {
        let name = || self.module.constant_text([self.pp.sources.file_name(file), b"\0"].concat(), 1);
        let name = *self.files.entry(file).or_insert_with(name);
        self.put_address(template::FILE, name);
    }

    fn put_type(&mut self, offset: i32, ty: Type, spelling: Spelling) {
        let describe = || self.module.constant_text(descriptors::describe(self.types, &self.pp.names, ty, spelling), 2);
        let descriptor = *self.descriptors.entry((ty, spelling)).or_insert_with(describe);
        self.put_address(offset, descriptor);
    }

    fn put_types(&mut self, types: &[Type]) {
        for (&ty, offset) in types.iter().zip((template::DETAILS..).step_by(8)) {
            self.put_type(offset, ty, Spelling::Plain);
        }
    }

    fn put_access(&mut self, ty: Type, kind: AccessKind, align: u32) {
        self.put_type(template::DETAILS, ty, Spelling::AsWritten);
        self.put(template::DETAILS + 8, &[align.ilog2() as u8, kind as u8]);
    }

    fn details(&mut self, fault: Fault) {
        use Fault::*;
        match fault {
            Sum(ty) | Difference(ty) | WideSum(ty) | WideDifference(ty) | Product(ty) | Quotient(ty) | Negation(ty)
            | ArrayLength(ty) | Truth(ty) => self.put_types(&[ty]),
            Shift { left, count } => self.put_types(&[left, count]),
            FloatCast { from, to, is_narrowed: false } => self.put_types(&[from, to]),
            FloatCast { from, to, is_narrowed: true } => {
                self.put_types(&[from]);
                self.put_type(template::DETAILS + 8, to, Spelling::Nameless);
            }
            Index { array, index } => self.put_types(&[array, index]),
            LeadingZeros => self.put(template::DETAILS, &[1]),
            // The place of the attribute comes first, and is left unknown.
            NullArgument(number) => self.put(template::DETAILS + 16, &number.to_le_bytes()),
            ShortObject { ty, kind } => self.put_access(ty, kind, 1),
            Access { ty, kind, align, .. } => self.put_access(ty, kind, align),
            TrailingZeros | NullResult | Unreachable | Step { .. } | Offset { .. } => {}
        }
    }

    fn function(&mut self, template: &Template) {
        let has_twin_that_aborts = template.fault != Fault::Unreachable;
        let ending = if template.reaction == Reaction::Abort && has_twin_that_aborts { "_abort" } else { "" };
        let name = format!("__ubsan_handle_{}{ending}", template.fault.handler());
        let function = self.module.named(&name, Attributes::FUNCTION | Attributes::NO_UNWIND);
        self.put_address(template::FUNCTION, function);
    }

    fn recipe(&mut self, fault: Fault) {
        let (scale, stride): (i32, i32) = match fault {
            Fault::Sum(_) => (-1, 1),
            Fault::Difference(_) => (1, 1),
            Fault::Access { scale, .. } | Fault::Offset { scale } => (scale, 0),
            Fault::Step { scale } => (0, scale),
            _ => (0, 1),
        };
        self.put(template::SCALE, &scale.to_le_bytes());
        self.put(template::STRIDE, &stride.to_le_bytes());

        match fault {
            Fault::Access { null, align, .. } => {
                self.put(template::LOW_BITS, &(align - 1).to_le_bytes());
                self.put(template::NULL, &[null.into()]);
            }
            Fault::Step { .. } | Fault::Offset { .. } => self.put(template::WRAPS, &[1]),
            _ => self.put(template::IS_CERTAIN, &[1]),
        }
        self.put(template::PASSES_PLACE, &[u8::from(fault == Fault::NullResult)]);
    }

    fn masks(&mut self, fault: Fault) {
        use Fault::*;
        let (first, second) = match fault {
            Sum(ty) | Difference(ty) | Product(ty) | Quotient(ty) | Negation(ty) | ArrayLength(ty) | Truth(ty) => {
                (ty, ty)
            }
            Shift { left, count } => (left, count),
            FloatCast { from: ty, .. } | Index { index: ty, .. } => (ty, ty),
            _ => (Type::ULONG, Type::ULONG),
        };
        for (ty, offset) in [(first, template::FIRST_MASK), (second, template::SECOND_MASK)] {
            // What is wider than a register is passed by its address.
            let bytes = self.types.size(ty).unwrap_or(8).clamp(1, 8);
            self.put(offset, &(u64::MAX >> (64 - 8 * bytes)).to_le_bytes());
        }
    }
}
