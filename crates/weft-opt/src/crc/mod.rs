//! Replaces a loop that computes a cyclic redundancy check bit by bit with look-ups in tables, as in Sarwate's method.
//!
//! ```text
//! for (int bit = 0; bit < 8; bit++)                 =>    crc = crc >> 8 ^ table[crc & 255];
//!     crc = crc & 1 ? crc >> 1 ^ POLY : crc >> 1;
//! ```
//!
//! No way of writing the loop is matched. It is run on symbols, and qualifies if it branches on its data, and each bit of
//! its results is an exclusive or of bits of its inputs. Such a function of several bytes is the exclusive or of a
//! function of each byte.
//!
//! | File | Job |
//! |---|---|
//! | `word` | Computes with integers whose bits are exclusive ors of unknown bits |
//! | `execute` | Runs a loop on those |
//! | `formula` | Turns a result into shifts and look-ups |
//! | `pass` | Chooses the loops, makes the tables, and rewrites |

mod execute;
mod formula;
mod pass;
mod word;

pub use pass::make_crc_tables;
