//! Each format, as people save it.

mod arff;
mod common;
mod csv;
mod json;
mod pauses;
