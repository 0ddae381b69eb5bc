//! The escapes of a template that depend on the function's features, which the printer does not know.
//!
//! | Escape | With SSE | With AVX |
//! |---|---|---|
//! | `%v` before a mnemonic | nothing | `v` |
//! | `%d0`, of a register | `%0` | `%0, %0` |
//! | `%~`, as in `vextract%~128` | `f` | `f`, and with AVX2 `i` |

use weft_target::Features;
use weft_target::x86_64::features::{AVX, AVX2};

pub fn under_features(template: &[u8], features: Features, is_register: impl Fn(usize) -> bool) -> Vec<u8> {
    let has_avx = features.contains(AVX);
    let mut text = Vec::with_capacity(template.len());
    let mut rest = template;
    while let [byte, after @ ..] = rest {
        rest = match (byte, after) {
            (b'%', [b'%', after @ ..]) => {
                text.extend(b"%%");
                after
            }
            (b'%', [b'v', after @ ..]) if after.first().is_some_and(u8::is_ascii_alphabetic) => {
                if has_avx {
                    text.push(b'v');
                }
                after
            }
            (b'%', [b'~', after @ ..]) => {
                text.push(if features.contains(AVX2) { b'i' } else { b'f' });
                after
            }
            (b'%', [b'd', digits @ ..])
                if has_avx && let Some(number) = leading_number(digits).filter(|&it| is_register(it)) =>
            {
                text.extend(format!("%{number}, %").bytes());
                digits
            }
            _ => {
                text.push(*byte);
                after
            }
        };
    }
    text
}

fn leading_number(text: &[u8]) -> Option<usize> {
    let digits = text.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}
