//! Which functions take a format, and of what kind.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatStyle {
    Printf,
    Scanf,
    Strftime,
    Strfmon,
}

impl FormatStyle {
    pub fn name(self) -> &'static str {
        match self {
            FormatStyle::Printf => "printf",
            FormatStyle::Scanf => "scanf",
            FormatStyle::Strftime => "strftime",
            FormatStyle::Strfmon => "strfmon",
        }
    }

    pub fn named(name: &str) -> Option<FormatStyle> {
        let all = [FormatStyle::Printf, FormatStyle::Scanf, FormatStyle::Strftime, FormatStyle::Strfmon];
        all.into_iter().find(|style| style.name() == name)
    }
}

/// The `format` attribute. Arguments count from one, and `first_checked` is zero for a function like `vprintf`.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub style: FormatStyle,
    pub string: u16,
    pub first_checked: u16,
}

impl Format {
    /// That of a function of the C library, which its header need not state.
    pub fn of_library(name: &str) -> Option<Format> {
        let name = name.trim_start_matches('_');
        let takes_list = name.starts_with('v');
        let (style, string) = match name.strip_prefix('v').unwrap_or(name) {
            "printf" | "printf_unlocked" => (FormatStyle::Printf, 1),
            "fprintf" | "fprintf_unlocked" | "sprintf" | "printf_chk" => (FormatStyle::Printf, 2),
            "snprintf" | "fprintf_chk" => (FormatStyle::Printf, 3),
            "sprintf_chk" => (FormatStyle::Printf, 4),
            "snprintf_chk" => (FormatStyle::Printf, 5),
            "scanf" => (FormatStyle::Scanf, 1),
            "fscanf" | "sscanf" => (FormatStyle::Scanf, 2),
            "strftime" => return Some(Format { style: FormatStyle::Strftime, string: 3, first_checked: 0 }),
            _ => return None,
        };
        Some(Format { style, string, first_checked: if takes_list { 0 } else { string + 1 } })
    }
}
