//! What a copy of code is worth, and how much a function may grow by copies.
