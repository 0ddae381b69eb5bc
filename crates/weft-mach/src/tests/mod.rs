//! Allocation and layout, tried on a small made-up instruction set.

mod build;
mod generate;
mod growth;
mod machine;
mod quality;
mod random;
mod toy;
