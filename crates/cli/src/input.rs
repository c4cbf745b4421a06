//! The flags that say how to read a file, and opening it behind a progress bar.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use driftlearn::session;
use driftlearn::sources::{Input, Interruptible, Layout, ReadOptions, is_parquet};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use same_file::Handle;

use crate::column_flags::ColumnFlags;
use crate::exit::warn;
use crate::signals;
use crate::standard::{STANDARD_INPUT, is_standard};

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    #[command(flatten)]
    columns: ColumnFlags,
    /// The separator: one character, `tab` or `space` [default: inferred]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The first row names the columns [default: inferred]
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// Lines to pass over at the top [default: those of a title]
    #[arg(long, value_name = "LINES")]
    skip: Option<usize>,
    /// The text encoding, such as `latin1` [default: UTF-8, or by the byte-order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one character other than a quote, `tab` or `space`"),
    }
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let mut options = self.columns.options();
        options.delimiter = self.delimiter;
        options.header = (self.header || self.no_header).then_some(self.header);
        options.skip = self.skip;
        options.encoding.clone_from(&self.encoding);
        options
    }
}

/// Whether rows may be slow in coming, and cannot be read twice.
pub fn is_pipe(path: &Path) -> bool {
    let file = if is_standard(path) {
        Handle::stdin().and_then(|input| input.as_file().metadata())
    } else {
        path.metadata()
    };
    !file.is_ok_and(|file| file.is_file() || file.is_dir())
}

/// Gives `read` a reading of its own of an input that is no pipe, and leaves the input as it was.
pub fn read_beforehand<T>(
    path: &Path,
    options: &ReadOptions,
    layout: Option<&Layout>,
    read: impl FnOnce(Input<'_>) -> session::Result<T>,
) -> Result<T> {
    if !is_standard(path) {
        return Ok(read(Input::open(path, options, layout)?)?);
    }
    let handle = Handle::stdin()?;
    let mut file = handle.as_file();
    let start = file.stream_position()?;
    let mut options = options.clone();
    options.prompt = true;
    let input = Input::new(file, STANDARD_INPUT, &options, layout);
    let result = input.map_err(session::Error::from).and_then(read);
    file.seek(io::SeekFrom::Start(start))?;
    Ok(result?)
}

/// An input, and the bar that follows it.
pub type Opened = (Input<'static>, ProgressBar);

/// Opens an input that a signal ends: a stream's first, or with its `layout` a further one. A pipe
/// `pauses` every second, for a run that must save even while it is silent.
pub fn open_until_signal(
    path: &Path,
    mut options: ReadOptions,
    layout: Option<&Layout>,
    pauses: bool,
) -> Result<Opened> {
    options.prompt = !is_pipe(path);
    let stop = signals::catch()?;
    let (mut input, bar) = if !is_standard(path) && is_parquet(path) {
        open_parquet(path, &options, layout, stop)?
    } else {
        let ((bytes, name), bar) = open_with_progress(path)?;
        if options.live {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        let bytes = if options.prompt {
            Interruptible::prompt(bytes, stop)
        } else if pauses {
            Interruptible::pausing(bytes, stop, Duration::from_secs(1))
        } else {
            Interruptible::new(bytes, stop)
        };
        (Input::new(bytes, &name, &options, layout)?, bar)
    };
    // These may explain an error in the columns.
    bar.suspend(|| input.take_warnings().for_each(|warning| warn(&warning)));
    Ok((input, bar))
}

/// Parquet is not read from its start to its end, so the bar follows its rows.
fn open_parquet(
    path: &Path,
    options: &ReadOptions,
    layout: Option<&Layout>,
    stop: Arc<AtomicBool>,
) -> Result<Opened> {
    const STEPS: f64 = 10_000.0;
    let mut input = Input::open(path, options, layout)?;
    let bar = progress_bar(Some(STEPS as u64))?;
    let follower = bar.clone();
    input.follow(move |share| {
        follower.set_position((share * STEPS) as u64);
        !stop.load(Ordering::Relaxed)
    });
    Ok((input, bar))
}

/// An input's bytes and its name.
pub type Named = (Box<dyn Read + Send>, String);

pub fn open(path: &Path) -> Result<Named> {
    if is_standard(path) {
        return Ok((Box::new(io::stdin()), STANDARD_INPUT.into()));
    }
    let name = path.display().to_string();
    Ok((Box::new(File::open(path).with_context(|| format!("{name}: cannot be opened"))?), name))
}

/// The bar follows the bytes read.
pub fn open_with_progress(path: &Path) -> Result<(Named, ProgressBar)> {
    let (bytes, name) = open(path)?;
    let bar = progress_bar(path.metadata().ok().filter(Metadata::is_file).map(|file| file.len()))?;
    Ok(((Box::new(bar.wrap_read(bytes)), name), bar))
}

/// It shows only on a terminal, and goes when it is dropped.
fn progress_bar(length: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{bar:30} {percent}% {msg}, {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}"),
    };
    let style = ProgressStyle::with_template(template)?;
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}
