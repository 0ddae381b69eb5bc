//! The headers that belong to the compiler and not to the C library. They live inside the binary.

macro_rules! headers {
    ($($name:literal)*; $($file:literal [$($alias:literal)*])*) => {
        /// The text of a shipped header, by the name between the angle brackets.
        pub fn find(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../include/", $name))),)*
                $($($alias)|* => Some(include_str!(concat!("../include/", $file))),)*
                _ => None,
            }
        }
    };
}

include!("../include/index.rs");
