//! Weft, an optimizing C compiler for x86-64 Linux.
