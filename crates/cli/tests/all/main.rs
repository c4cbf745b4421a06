//! The real binary, as a user runs it.

mod adapt;
mod commands;
mod common;
mod compare;
mod files;
mod format_1;
mod live;
mod manual;
mod raw;
mod recovery;
mod reports;
