//! Bytes that can be taken up again where a checkpoint left them.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// How much of a file was on the disk at a checkpoint, and its CRC-32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Written {
    bytes: u64,
    checksum: u32,
}

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        checksum.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, checksum: checksum.finalize() };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where predictions go.
pub struct Output {
    pub(crate) name: String,
    sink: Box<dyn Write>,
    /// The same again if it is a regular file, which can be synchronised and resumed.
    file: Option<File>,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(crate) path: Option<PathBuf>,
    written: Written,
    pub(crate) is_terminal: bool,
}

impl Output {
    /// Any writer, such as standard output; `name` stands for it in messages.
    pub fn stream(sink: impl Write + 'static, name: &str) -> Self {
        let sink = Box::new(sink);
        Self {
            name: name.into(),
            sink,
            file: None,
            path: None,
            written: Written::default(),
            is_terminal: false,
        }
    }

    /// Standard output, under this name.
    pub fn standard(name: &str) -> Self {
        Self { is_terminal: io::stdout().is_terminal(), ..Self::stream(io::stdout().lock(), name) }
    }

    /// Opens or makes a file. What it holds stays until a [`PredictionsWriter`](crate::PredictionsWriter) takes it.
    ///
    /// Fails if it cannot be opened for writing.
    pub fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let open = || {
            let mut options = File::options();
            // Windows cannot shorten a file that is open for appending.
            options.create(true).truncate(false).write(true);
            // A named pipe that we also read from would never tell us that its reader has gone.
            options.read(path.is_file());
            let file = options.open(path)?;
            let regular = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            let is_terminal = file.is_terminal();
            let path = regular.is_some().then(|| path.to_owned());
            Ok(Self { file: regular, path, is_terminal, ..Self::stream(file, &name) })
        };
        open().map_err(|cause| Error::Write { name: name.clone(), cause })
    }

    pub(crate) fn is_file(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn failed(&self, cause: io::Error) -> Error {
        Error::Write { name: self.name.clone(), cause }
    }

    /// Fails unless a file starts with just what was written at a checkpoint.
    pub(crate) fn read_up_to(&mut self, mark: Written) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let len = file.metadata().map_err(|cause| self.failed(cause))?.len();
        if len >= mark.bytes {
            let copied = io::copy(&mut file.take(mark.bytes), &mut self.written);
            copied.map_err(|cause| self.failed(cause))?;
        }
        let reason = match len {
            _ if self.written == mark => return Ok(()),
            0 => "the file with the earlier ones is gone, or is empty",
            _ => "this file does not start with those that were written before the checkpoint",
        };
        Err(Error::OtherPredictions { name: self.name.clone(), reason })
    }

    /// Drops all of a file after what has been read, and writes on from there.
    pub(crate) fn cut_off(&mut self) -> Result<()> {
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        let end = self.written.bytes;
        let moved = file.set_len(end).and_then(|()| file.seek(io::SeekFrom::Start(end)));
        moved.map(drop).map_err(|cause| self.failed(cause))
    }

    /// Waits until a file is on the disk.
    pub(crate) fn sync(&self) -> Result<Option<Written>> {
        let synced = self.file.as_ref().map(|file| file.sync_data().map(|()| self.written));
        synced.transpose().map_err(|cause| self.failed(cause))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.sink.write(bytes)?;
        self.written.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl std::fmt::Debug for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}
