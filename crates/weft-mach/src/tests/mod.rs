//! Allocation and layout, tried on a small made-up instruction set.

mod generate;
mod machine;
mod random;
mod toy;
