//! The functions of the library that a module declares, and their types.

use weft_ir::{Computation, Definition, Signature, Symbol, Symbols, Type};

/// The symbols that say what they compute, and are defined elsewhere.
pub struct LibraryFunctions {
    declared: Vec<(Symbol, Computation)>,
}

impl LibraryFunctions {
    pub fn of(symbols: &Symbols) -> LibraryFunctions {
        let mut declared = Vec::new();
        for (symbol, data) in symbols.iter() {
            if let Some(function) = data.computes
                && data.definition == Definition::Elsewhere
                && !data.may_be_null()
            {
                declared.push((symbol, function));
            }
        }
        LibraryFunctions { declared }
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    pub fn job_of(&self, callee: Symbol) -> Option<Computation> {
        let index = self.declared.binary_search_by_key(&callee, |&(symbol, _)| symbol).ok()?;
        let (_, function) = self.declared[index];
        Some(function)
    }

    pub fn symbol_for(&self, wanted: Computation) -> Option<Symbol> {
        let &(symbol, _) = self.declared.iter().find(|&&(_, function)| function == wanted)?;
        Some(symbol)
    }
}

pub struct Prototype {
    pub result: Type,
    pub parameters: &'static [Type],
    pub is_variadic: bool,
}

impl Prototype {
    pub fn of(function: Computation) -> Prototype {
        use Computation::*;
        const PTR: Type = Type::PTR;
        const INT: Type = Type::I32;
        const SIZE: Type = Type::I64;

        let (result, parameters): (Type, &[Type]) = match function {
            StringLength => (SIZE, &[PTR]),
            Strnlen => (SIZE, &[PTR, SIZE]),
            Strspn | Strcspn => (SIZE, &[PTR, PTR]),
            StringOrder | Sprintf | Fputs => (INT, &[PTR, PTR]),
            BoundedStringOrder | BytesOrder => (INT, &[PTR, PTR, SIZE]),
            Memchr => (PTR, &[PTR, INT, SIZE]),
            Strchr | Strrchr => (PTR, &[PTR, INT]),
            Strstr | Strpbrk | Strcpy | Stpcpy | Strcat => (PTR, &[PTR, PTR]),
            Strncpy | Stpncpy | Strncat | StrcpyChk | StpcpyChk | StrcatChk => (PTR, &[PTR, PTR, SIZE]),
            MemcpyChk | MempcpyChk | MemmoveChk | StrncpyChk | StpncpyChk | StrncatChk => {
                (PTR, &[PTR, PTR, SIZE, SIZE])
            }
            MemsetChk => (PTR, &[PTR, INT, SIZE, SIZE]),
            Vsprintf => (INT, &[PTR, PTR, PTR]),
            Snprintf => (INT, &[PTR, SIZE, PTR]),
            Vsnprintf => (INT, &[PTR, SIZE, PTR, PTR]),
            SprintfChk => (INT, &[PTR, INT, SIZE, PTR]),
            VsprintfChk => (INT, &[PTR, INT, SIZE, PTR, PTR]),
            SnprintfChk => (INT, &[PTR, SIZE, INT, SIZE, PTR]),
            VsnprintfChk => (INT, &[PTR, SIZE, INT, SIZE, PTR, PTR]),
            Fputc => (INT, &[INT, PTR]),
            Fwrite => (SIZE, &[PTR, SIZE, SIZE, PTR]),
        };
        let is_variadic = matches!(function, Sprintf | Snprintf | SprintfChk | SnprintfChk);
        Prototype { result, parameters, is_variadic }
    }

    pub fn signature(&self) -> Signature {
        Signature { variadic: self.is_variadic, ..Signature::returning(self.result) }
    }
}
