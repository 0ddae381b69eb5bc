//! What version 1 left the optimizer to know of a `library` function by its name.

use super::line::Line;

fn properties(name: &str) -> Option<&'static str> {
    Some(match name {
        "@strlen" => " touches read 1 written 0 borrowed 1 computes string_length",
        "@strnlen" => " touches read 1 written 0 borrowed 1",
        "@memcmp" => " touches read 3 written 0 borrowed 3 computes bytes_order",
        "@strcmp" => " touches read 3 written 0 borrowed 3 computes string_order",
        "@strncmp" => " touches read 3 written 0 borrowed 3 computes bounded_string_order",
        "@memchr" | "@strchr" | "@strrchr" => " touches read 1 written 0 borrowed 0",
        "@strcpy" | "@strncpy" => " touches read 2 written 1 borrowed 2",
        "@malloc" => " sized_by 1",
        "@calloc" => " sized_by 3",
        "@realloc" | "@aligned_alloc" => " sized_by 2",
        _ => return None,
    })
}

/// Adds the properties to a `declare` line.
pub fn describe(line: &mut Line<'_>) {
    if let Some(properties) = properties(line.token(1))
        && line.tokens.contains(&"library")
        && !line.tokens.contains(&"=")
    {
        line.append(line.tokens.len() - 1, properties);
    }
}
