//! The repository and its pages.

mod imports;
mod readme;
mod repository;
