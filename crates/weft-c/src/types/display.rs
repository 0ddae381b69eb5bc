//! Types as messages spell them.

use weft_pp::{Interner, Name};
use weft_target::ConventionId;

use super::kind::{ArrayLength, FloatKind, IntKind, Qualifiers, Type, TypeKind};
use super::table::Types;

/// How many derivations a message shows. Typedefs can double a type's spelling with each line of source.
const MOST_STEPS: u32 = 64;

impl IntKind {
    pub fn spelling(self) -> &'static str {
        match self {
            IntKind::Char => "char",
            IntKind::SChar => "signed char",
            IntKind::UChar => "unsigned char",
            IntKind::Short => "short int",
            IntKind::UShort => "short unsigned int",
            IntKind::Int => "int",
            IntKind::UInt => "unsigned int",
            IntKind::Long => "long int",
            IntKind::ULong => "long unsigned int",
            IntKind::LongLong => "long long int",
            IntKind::ULongLong => "long long unsigned int",
            IntKind::Int128 => "__int128",
            IntKind::UInt128 => "__int128 unsigned",
        }
    }
}

impl FloatKind {
    pub fn spelling(self) -> &'static str {
        match self {
            FloatKind::Float16 => "_Float16",
            FloatKind::Float => "float",
            FloatKind::Float32 => "_Float32",
            FloatKind::Float32x => "_Float32x",
            FloatKind::Double => "double",
            FloatKind::Float64 => "_Float64",
            FloatKind::Float64x => "_Float64x",
            FloatKind::LongDouble => "long double",
            FloatKind::Float128 => "_Float128",
        }
    }
}

impl Qualifiers {
    pub fn spelling(self) -> String {
        let words = [
            (Qualifiers::ATOMIC, "_Atomic"),
            (Qualifiers::CONST, "const"),
            (Qualifiers::VOLATILE, "volatile"),
            (Qualifiers::RESTRICT, "restrict"),
            (Qualifiers::FIRST_SEGMENT, "__seg_fs"),
            (Qualifiers::SECOND_SEGMENT, "__seg_gs"),
        ];
        words.iter().filter(|(bit, _)| self.contains(*bit)).map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
    }
}

impl Types {
    /// The type as it was written.
    pub fn spelling(&self, ty: Type, names: &Interner) -> String {
        Speller { types: self, names, typedefs: true, steps: 0 }.spell(ty, String::new())
    }

    /// The type in quotes, followed by its meaning if it has typedef names: `'size_t' {aka 'long unsigned int'}`.
    pub fn quoted(&self, ty: Type, names: &Interner) -> String {
        let spell = |typedefs| Speller { types: self, names, typedefs, steps: 0 }.spell(ty, String::new());
        let written = spell(true);
        let meant = spell(false);
        if written == meant { format!("'{written}'") } else { format!("'{written}' {{aka '{meant}'}}") }
    }
}

struct Speller<'a> {
    types: &'a Types,
    names: &'a Interner,
    typedefs: bool,
    steps: u32,
}

impl Speller<'_> {
    /// Spells `ty` around `inner`, the declarator so far.
    fn spell(&mut self, ty: Type, inner: String) -> String {
        self.steps += 1;
        let qualifiers = ty.qualifiers().spelling();
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let kind = self.types.kind(ty);
        let untagged = match kind {
            TypeKind::Record(id) => self.types.records[id].tag.is_none(),
            TypeKind::Enum(id) => self.types.enums[id].tag.is_none(),
            _ => false,
        };

        let base = match (self.types.variant(ty).typedef, kind) {
            _ if self.steps > MOST_STEPS => "...".to_owned(),
            (Some((name, _)), _) if self.typedefs || untagged => self.names.get(name).to_owned(),
            (_, TypeKind::Pointer(pointee)) => {
                let space = if qualifiers.is_empty() { "" } else { " " };
                return self.spell(pointee, format!("*{space}{qualifiers}{inner}"));
            }
            (_, TypeKind::Array { element, length }) => {
                let length = match length {
                    ArrayLength::Fixed(length) => length.to_string(),
                    ArrayLength::Unknown => String::new(),
                    _ => "*".to_owned(),
                };
                return self.spell(element, format!("{}[{length}]", grouped()));
            }
            (_, TypeKind::Function(signature)) => {
                let types = self.types.parameters(signature).iter().take(MOST_STEPS as usize);
                let mut parameters: Vec<_> = types.map(|&parameter| self.spell(parameter, String::new())).collect();
                if signature.variadic {
                    parameters.push("...".to_owned());
                } else if parameters.is_empty() && signature.prototyped {
                    parameters.push("void".to_owned());
                }
                let convention = match signature.convention {
                    ConventionId::USUAL => String::new(),
                    other => format!(" __attribute__(({}))", self.types.target.convention(other).name),
                };
                return self.spell(signature.result, format!("{}({}){convention}", grouped(), parameters.join(", ")));
            }
            _ => self.base(kind),
        };
        let before = if qualifiers.is_empty() { "" } else { " " };
        let after = if inner.starts_with('*') || inner.starts_with("(*") { " " } else { "" };
        format!("{qualifiers}{before}{base}{after}{inner}")
    }

    fn base(&mut self, kind: TypeKind) -> String {
        let tagged =
            |word: &str, tag: Option<Name>| format!("{word} {}", tag.map_or("<anonymous>", |tag| self.names.get(tag)));
        match kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Bool => "_Bool".to_owned(),
            TypeKind::NullPointer => "typeof (nullptr)".to_owned(),
            TypeKind::Int(kind) => kind.spelling().to_owned(),
            TypeKind::Float(kind) => kind.spelling().to_owned(),
            TypeKind::BitInt(int) => format!("{}_BitInt({})", if int.signed { "" } else { "unsigned " }, int.bits),
            TypeKind::Enum(id) => tagged("enum", self.types.enums[id].tag),
            TypeKind::Record(id) => {
                let record = &self.types.records[id];
                tagged(if record.is_union { "union" } else { "struct" }, record.tag)
            }
            TypeKind::Complex(part) => format!("complex {}", self.spell(part, String::new())),
            TypeKind::Vector { element, lanes } => format!("__vector({lanes}) {}", self.spell(element, String::new())),
            _ => "<type-error>".to_owned(),
        }
    }
}
