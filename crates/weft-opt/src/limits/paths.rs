//! Limits of jump threading, path splitting and the isolation of erroneous paths.
