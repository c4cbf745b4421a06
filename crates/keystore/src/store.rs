//! Reading and writing models and ids.

use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rusqlite::{Connection, OptionalExtension, params};
use session::{Error, KeyStore, Result};

/// A label without a key finds its row among so many of the latest that were held.
pub const MOST_IDS: u64 = 10_000_000;

/// SQLite's own log would grow without end in one long transaction.
const BYTES_A_TRANSACTION: usize = 8 << 20;

/// An open store.
#[derive(Debug)]
pub struct Store {
    /// What stands for it in messages.
    pub(crate) name: String,
    /// The lock is never waited for. It lets a session that has a store be shared among threads.
    pub(crate) connection: Mutex<Connection>,
    pub(crate) is_read_only: bool,
    /// The version that is read, and written.
    pub(crate) version: u64,
    /// That of the checkpoint on the disk; 0 if there is none.
    pub(crate) saved: u64,
    /// Those that a checkpoint may name, from the oldest.
    pub(crate) kept: Vec<u64>,
    pub(crate) bytes_in_transaction: usize,
}

pub(crate) fn failure(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Keys(format!("{name}: {cause}").into())
}

/// Versions go by the clock, so that no two stores and no two histories of one share them.
pub(crate) fn version_after(last: u64) -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64);
    now.max(last + 1)
}

impl Store {
    pub(crate) fn with<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let connection = self.connection.get_mut().unwrap_or_else(PoisonError::into_inner);
        work(connection).map_err(|cause| failure(&self.name, cause))
    }

    /// Does some writing of about so many bytes. A failure may have taken earlier writing back with it, so
    /// the store is of no use afterwards.
    fn write(
        &mut self,
        bytes: usize,
        work: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.bytes_in_transaction += bytes;
        let is_full = self.bytes_in_transaction > BYTES_A_TRANSACTION;
        if is_full {
            self.bytes_in_transaction = 0;
        }
        self.with(|connection| {
            work(connection)?;
            if is_full { connection.execute_batch("COMMIT; BEGIN") } else { Ok(()) }
        })
    }
}

/// Those of a key's versions, from the oldest, that none of the `kept` versions would read.
fn needless(own: &[u64], kept: &[u64]) -> Vec<u64> {
    let read_at = |kept: &u64| own.iter().rfind(|&version| version <= kept);
    let is_needless =
        |version: &&u64| !kept.iter().filter_map(read_at).any(|read| read == *version);
    own.iter().filter(is_needless).copied().collect()
}

impl KeyStore for Store {
    fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    fn model(&mut self, key: &str) -> Result<Option<Vec<u8>>> {
        const LATEST: &str =
            "SELECT model FROM models WHERE key = ? AND version <= ? ORDER BY version DESC LIMIT 1";
        let version = self.version;
        let packed: Option<Vec<u8>> = self.with(|connection| {
            let mut latest = connection.prepare_cached(LATEST)?;
            latest.query_row(params![key, version], |row| row.get(0)).optional()
        })?;
        let unpacked = packed.map(|packed| lz4_flex::decompress_size_prepended(&packed));
        unpacked.transpose().map_err(|cause| failure(&self.name, format!("it is damaged: {cause}")))
    }

    fn put_model(&mut self, key: &str, model: &[u8]) -> Result<()> {
        let packed = lz4_flex::compress_prepend_size(model);
        let version = self.version;
        let kept = self.kept.clone();
        self.write(packed.len(), |connection| {
            let mut versions = connection
                .prepare_cached("SELECT version FROM models WHERE key = ? ORDER BY version")?;
            let own = versions
                .query_map([key], |row| row.get(0))?
                .collect::<rusqlite::Result<Vec<u64>>>()?;
            let mut delete =
                connection.prepare_cached("DELETE FROM models WHERE key = ? AND version = ?")?;
            for old in needless(&own, &kept) {
                delete.execute(params![key, old])?;
            }
            let mut insert = connection.prepare_cached("INSERT INTO models VALUES (?, ?, ?)")?;
            insert.execute(params![key, version, packed]).map(drop)
        })
    }

    fn key_of(&mut self, id: &str) -> Result<Option<String>> {
        const LATEST: &str =
            "SELECT key FROM ids WHERE id = ? AND version <= ? ORDER BY rowid DESC LIMIT 1";
        let version = self.version;
        self.with(|connection| {
            let mut latest = connection.prepare_cached(LATEST)?;
            latest.query_row(params![id, version], |row| row.get(0)).optional()
        })
    }

    fn put_id(&mut self, id: &str, key: &str) -> Result<()> {
        // Each may change a page of the index.
        const BYTES_AN_ID: usize = 1024;
        let version = self.version;
        self.write(BYTES_AN_ID, |connection| {
            let mut insert = connection.prepare_cached("INSERT INTO ids VALUES (?, ?, ?)")?;
            insert.execute(params![id, key, version]).map(drop)
        })
    }

    fn commit(&mut self) -> Result<u64> {
        let version = self.version;
        self.with(|connection| {
            connection.execute(
                "DELETE FROM ids WHERE rowid <= (SELECT max(rowid) FROM ids) - ?",
                [MOST_IDS],
            )?;
            // Only this transaction waits for the disk, and with it all that came before.
            connection.execute_batch("COMMIT; PRAGMA synchronous = FULL")?;
            connection.execute("INSERT INTO versions VALUES (?, false)", [version])?;
            connection.execute_batch("PRAGMA synchronous = NORMAL; BEGIN")
        })?;
        self.kept.push(version);
        self.version = version_after(version);
        Ok(version)
    }

    fn confirm(&mut self, version: u64, keeps_last: bool) -> Result<()> {
        let last = std::mem::replace(&mut self.saved, version);
        let is_for_undo = |kept: u64| if keeps_last { kept == last } else { kept < last };
        let is_dropped = |kept: &mut u64| *kept < version && !is_for_undo(*kept);
        let dropped = Vec::from_iter(self.kept.extract_if(.., is_dropped));
        self.with(|connection| {
            for old in dropped {
                connection.execute("DELETE FROM versions WHERE version = ?", [old])?;
            }
            connection
                .execute("UPDATE versions SET is_confirmed = true WHERE version = ?", [version])?;
            connection.execute_batch("COMMIT; BEGIN")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(store: &mut Store, key: &str) -> Option<String> {
        store.model(key).unwrap().map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn save(store: &mut Store, keeps_last: bool) -> u64 {
        let version = store.commit().unwrap();
        store.confirm(version, keeps_last).unwrap();
        version
    }

    #[test]
    fn only_the_versions_of_the_checkpoint_and_its_undo_point_stay() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("keys");
        let mut store = Store::for_writing(&path, None).unwrap();
        let mut versions = Vec::new();
        for (day, keeps_last) in [("1", true), ("2", true), ("3", true), ("4", false), ("5", false)]
        {
            store.put_model("a", day.as_bytes()).unwrap();
            store.put_id(day, "a").unwrap();
            versions.push(save(&mut store, keeps_last));
        }
        store.put_model("a", b"6").unwrap();
        let count = |connection: &Connection| {
            connection.query_row("SELECT count(*) FROM models", [], |row| row.get::<_, u64>(0))
        };
        assert_eq!(store.with(count).unwrap(), 3);
        let read = |day: usize| {
            Store::for_reading(&path, versions[day])
                .ok()
                .and_then(|mut store| model(&mut store, "a"))
        };
        assert_eq!(
            [0, 1, 2, 3, 4].map(read),
            [None, Some("2".into()), None, None, Some("5".into())]
        );
        drop(store);

        let mut undone = Store::for_writing(&path, Some(versions[1])).unwrap();
        assert_eq!(model(&mut undone, "a").as_deref(), Some("2"));
        assert_eq!(
            (undone.key_of("2").unwrap(), undone.key_of("3").unwrap()),
            (Some("a".into()), None)
        );
    }

    #[test]
    fn a_store_that_is_not_the_checkpoints_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("keys");
        let refusal = |version| Store::for_writing(&path, version).unwrap_err().to_string();
        assert!(refusal(Some(7)).contains("is missing"));
        let mut store = Store::for_writing(&path, None).unwrap();
        store.put_model("../a", b"1").unwrap();
        store.commit().unwrap();
        drop(store);
        // Its checkpoint was never written.
        let mut store = Store::for_writing(&path, None).unwrap();
        assert_eq!(model(&mut store, "../a"), None);
        save(&mut store, true);
        drop(store);
        assert!(refusal(None).contains("is gone"));
        assert!(refusal(Some(7)).contains("another"));
    }
}
