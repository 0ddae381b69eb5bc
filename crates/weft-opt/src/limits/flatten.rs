//! Limits of the passes that replace branches with arithmetic.
