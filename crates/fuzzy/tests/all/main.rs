//! Fuzzy sets of both types.

mod type_one;
mod type_two;
