//! The sessions of the keys: those in use in memory, and the others in the store.

use columns::{Layout, quoted};
use hashlink::LinkedHashMap;

use super::store::KeyStore;
use crate::error::{Error, Result};
use crate::intake::Intake;

/// How the session `S` of a key is made, and turned into bytes and back.
#[derive(Debug)]
pub struct Codec<S> {
    /// One like the given, which has learned nothing.
    pub(super) start: fn(&S, Layout) -> stream::Result<S>,
    pub(super) encode: fn(&S) -> Result<Vec<u8>, checkpoint::Error>,
    pub(super) decode: fn(&[u8]) -> Result<S, checkpoint::Error>,
}

/// A key's session.
pub(super) struct Member<S> {
    pub(super) session: S,
    pub(super) intake: Intake,
    /// Whether it differs from what the store has.
    pub(super) has_changed: bool,
    pub(super) bytes: usize,
}

pub(crate) struct Members<S> {
    pub(super) store: Box<dyn KeyStore>,
    pub(super) codec: Codec<S>,
    /// From the one that has been idle longest.
    residents: LinkedHashMap<String, Box<Member<S>>>,
    resident_bytes: usize,
    most_bytes: usize,
}

fn unusable(key: &str, error: checkpoint::Error) -> Error {
    Error::Keys(format!("the model of the key {}: {error}", quoted(key)).into())
}

impl<S> Members<S> {
    pub(super) fn new(store: Box<dyn KeyStore>, codec: Codec<S>, most_bytes: usize) -> Self {
        Self { store, codec, residents: LinkedHashMap::new(), resident_bytes: 0, most_bytes }
    }

    pub(crate) fn resident_bytes(&self) -> usize {
        self.resident_bytes
    }

    pub(super) fn put(&mut self, key: &str, session: &S) -> Result<()> {
        let bytes = (self.codec.encode)(session).map_err(|error| unusable(key, error))?;
        self.store.put_model(key, &bytes)
    }

    fn write(&mut self, key: &str, member: &mut Member<S>) -> Result<()> {
        if member.has_changed && !self.store.is_read_only() {
            self.put(key, &member.session)?;
        }
        member.has_changed = false;
        Ok(())
    }

    /// Puts the idlest away until the others fit. One that cannot be written stays.
    pub(super) fn make_room(&mut self) -> Result<()> {
        while self.resident_bytes > self.most_bytes
            && self.residents.len() > 1
            && let Some((key, mut member)) = self.residents.pop_front()
        {
            if let Err(error) = self.write(&key, &mut member) {
                self.residents.insert(key, member);
                return Err(error);
            }
            self.resident_bytes -= member.bytes;
        }
        Ok(())
    }

    pub(super) fn write_all(&mut self) -> Result<()> {
        let mut residents = std::mem::take(&mut self.residents);
        let written = residents.iter_mut().try_for_each(|(key, member)| self.write(key, member));
        self.residents = residents;
        written
    }

    pub(super) fn commit(&mut self) -> Result<u64> {
        self.write_all()?;
        self.store.commit()
    }

    pub(super) fn into_store(mut self) -> Result<Box<dyn KeyStore>> {
        self.write_all().map(|()| self.store)
    }

    pub(super) fn take_resident(&mut self, key: &str) -> Option<Box<Member<S>>> {
        let member = self.residents.remove(key)?;
        self.resident_bytes -= member.bytes;
        Some(member)
    }

    pub(super) fn read(&mut self, key: &str) -> Result<Option<S>> {
        let decode =
            |bytes: Vec<u8>| (self.codec.decode)(&bytes).map_err(|error| unusable(key, error));
        self.store.model(key)?.map(decode).transpose()
    }

    /// Takes back a member that was lent.
    pub(super) fn give_back(&mut self, key: String, member: Box<Member<S>>) {
        self.resident_bytes += member.bytes;
        self.residents.insert(key, member);
    }
}
