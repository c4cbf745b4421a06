//! The real binary, as a user runs it.

mod adapt;
mod changes;
mod commands;
mod common;
mod compare;
mod daily;
#[cfg(unix)]
mod endings;
mod explaining;
mod files;
mod format_1;
#[cfg(unix)]
mod histories;
mod keys;
mod labels;
mod live;
mod manual;
mod numbers;
mod parquet;
mod predictions;
mod rare;
mod raw;
mod recovery;
mod reports;
#[cfg(unix)]
mod server;
#[cfg(unix)]
mod serving;
#[cfg(unix)]
mod serving_safely;
mod staleness;
mod threads;
mod times;
mod weights;
