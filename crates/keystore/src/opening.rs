//! Opening a store at the version that a checkpoint names.

use std::path::Path;
use std::sync::Mutex;

use rusqlite::{Connection, OpenFlags};
use session::Result;

use crate::store::{Store, failure, version_after};

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS models (key TEXT, version INTEGER, model BLOB, PRIMARY KEY (key, version));
    CREATE TABLE IF NOT EXISTS ids (id TEXT, key TEXT, version INTEGER);
    CREATE INDEX IF NOT EXISTS ids_by_id ON ids (id);
    CREATE TABLE IF NOT EXISTS versions (version INTEGER PRIMARY KEY, is_confirmed INTEGER);
";

/// A negative size is in KiB.
const SMALL_CACHE: &str = "PRAGMA cache_size = -8192";

impl Store {
    fn connect(path: &Path, name: String, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection =
            Connection::open_with_flags(path, flags).map_err(|cause| failure(&name, cause))?;
        let mut store = Self {
            name,
            connection: Mutex::new(connection),
            is_read_only: false,
            version: version_after(0),
            saved: 0,
            kept: Vec::new(),
            bytes_in_transaction: 0,
        };
        store.with(|connection| connection.execute_batch(SMALL_CACHE))?;
        Ok(store)
    }

    /// Connects to a file, which must be there if a checkpoint names a `version` of it.
    fn connect_to_file(path: &Path, version: Option<u64>) -> Result<Self> {
        let name = path.display().to_string();
        if version.is_some() && !path.exists() {
            return Err(failure(
                &name,
                "this file has the models of the checkpoint's keys, and is missing; the two are moved and copied together",
            ));
        }
        // SQLite would read a name that starts with `file:` as an address with options.
        let path = std::path::absolute(path).map_err(|cause| failure(&name, cause))?;
        Self::connect(&path, name, OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// A store in the system's temporary folder, which is gone when it is dropped. Fails if it cannot be made.
    pub fn temporary() -> Result<Self> {
        let name = "the temporary file of the keys' models".to_owned();
        let mut store = Self::connect(Path::new(""), name, OpenFlags::SQLITE_OPEN_CREATE)?;
        store.with(|connection| {
            connection.execute_batch(&format!("PRAGMA journal_mode = OFF; {TABLES} BEGIN"))
        })?;
        Ok(store)
    }

    /// Opens a store as it was at this version, whatever a writer does meanwhile. Fails if it lacks that.
    pub fn for_reading(path: &Path, version: u64) -> Result<Self> {
        let mut store = Self::connect_to_file(path, Some(version))?;
        store.with(|connection| connection.execute_batch("PRAGMA query_only = true; BEGIN"))?;
        store.check_version(Some(version))?;
        Ok(Self { is_read_only: true, version, ..store })
    }

    /// Opens a store at this version and drops all that is newer, or with `None` makes one. The caller keeps
    /// other writers out. Fails if it lacks that version, or has an earlier checkpoint's models.
    pub fn for_writing(path: &Path, version: Option<u64>) -> Result<Self> {
        let mut store = Self::connect_to_file(path, version)?;
        let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8192;";
        store.with(|connection| connection.execute_batch(&format!("{settings} {TABLES} BEGIN")))?;
        store.check_version(version)?;
        store.saved = version.unwrap_or(0);
        store.version = version_after(store.kept.last().copied().unwrap_or(0));
        let saved = store.saved;
        store.kept.retain(|&kept| kept <= saved);
        // It is taken back unless more is written, so a run that is refused leaves the store as it was.
        store.with(|connection| {
            connection.execute("DELETE FROM models WHERE (key, version) IN (SELECT key, version FROM models WHERE version > ?)", [saved])?;
            // Versions rise with the row numbers, so only the end is read.
            connection.execute("DELETE FROM ids WHERE rowid > coalesce((SELECT rowid FROM ids WHERE version <= ? ORDER BY rowid DESC LIMIT 1), 0)", [saved])?;
            connection.execute("DELETE FROM versions WHERE version > ?", [saved]).map(drop)
        })?;
        Ok(store)
    }

    fn check_version(&mut self, wanted: Option<u64>) -> Result<()> {
        let versions: Vec<(u64, bool)> = self.with(|connection| {
            let mut all = connection
                .prepare("SELECT version, is_confirmed FROM versions ORDER BY version")?;
            all.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })?;
        self.kept = versions.iter().map(|&(version, _)| version).collect();
        let cause = match wanted {
            Some(version) if !self.kept.contains(&version) => {
                "these models belong to another checkpoint, or to another save of it; the two files are moved and copied together"
            }
            None if versions.iter().any(|&(_, is_confirmed)| is_confirmed) => {
                "the checkpoint that these models belong to is gone; put it back, or remove this file to start afresh"
            }
            _ => return Ok(()),
        };
        Err(failure(&self.name, cause))
    }
}
