//! The sessions of the keys: those in use in memory, and the others in the store.

use std::sync::Arc;

use columns::{ColumnOptions, Header, quoted};
use hashlink::LinkedHashMap;
use stream::{Context, Learner};

use super::store::{Codec, KeyStore};
use crate::error::{Error, Result};
use crate::intake::Intake;
use crate::state::{Session, Spec};

/// The note in which a member keeps the number of the last input that it had rows of.
const INPUT_NOTE: &str = "input";

/// About what a session takes beside its model, for each of its columns, and for each row that it keeps
/// beside that row's values.
const SESSION_BYTES: usize = 24 << 10;
const COLUMN_BYTES: usize = 2 << 10;
const ROW_BYTES: usize = 512;
/// The scores keep something of each of their first rows, and reasons need a few rows whole.
const SCORED_ROWS: u64 = 4096;
const BYTES_A_SCORED_ROW: usize = 64;
const BACKGROUND_ROWS: u64 = 32;

/// A key's session.
pub(super) struct Member<B: Spec> {
    pub(super) session: Session<B>,
    pub(super) intake: Intake,
    /// Whether it differs from what the store has.
    pub(super) has_changed: bool,
    bytes: usize,
}

impl<B: Spec> Member<B> {
    /// An estimate that errs on the high side, since lists have spare room and allocations a cost of their own.
    fn size_in_bytes(&self) -> usize {
        let Session { model, layout, evaluator, progress, .. } = &self.session;
        let rows = evaluator.counts().rows().max(progress.rows);
        let kept_rows =
            model.kept_rows() + evaluator.waiting_rows() + rows.min(BACKGROUND_ROWS) as usize;
        let row_bytes = ROW_BYTES + 4 * size_of::<f64>() * layout.schema().width();
        SESSION_BYTES
            + COLUMN_BYTES * layout.n_columns()
            + (model.size_in_bytes() + layout.grown_bytes()) * 3 / 2
            + kept_rows * row_bytes
            + BYTES_A_SCORED_ROW * rows.min(SCORED_ROWS) as usize
    }
}

pub(crate) struct Members<B: Spec> {
    pub(super) store: Box<dyn KeyStore>,
    codec: Codec<B>,
    /// From the one that has been idle longest.
    residents: LinkedHashMap<String, Box<Member<B>>>,
    resident_bytes: usize,
    most_bytes: usize,
}

fn unusable(key: &str, error: checkpoint::Error) -> Error {
    Error::Keys(format!("the model of the key {}: {error}", quoted(key)).into())
}

impl<B: Spec> Members<B> {
    pub(super) fn new(store: Box<dyn KeyStore>, codec: Codec<B>, most_bytes: usize) -> Self {
        Self { store, codec, residents: LinkedHashMap::new(), resident_bytes: 0, most_bytes }
    }

    pub(crate) fn resident_bytes(&self) -> usize {
        self.resident_bytes
    }

    fn write(&mut self, key: &str, member: &mut Member<B>) -> Result<()> {
        if member.has_changed && !self.store.is_read_only() {
            let bytes =
                (self.codec.encode)(&member.session).map_err(|error| unusable(key, error))?;
            self.store.put_model(key, &bytes)?;
        }
        member.has_changed = false;
        Ok(())
    }

    /// Puts the idlest away until the others fit. One that cannot be written stays.
    fn make_room(&mut self) -> Result<()> {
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

    fn write_all(&mut self) -> Result<()> {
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

    fn take_resident(&mut self, key: &str) -> Option<Box<Member<B>>> {
        let member = self.residents.remove(key)?;
        self.resident_bytes -= member.bytes;
        Some(member)
    }

    fn read(&mut self, key: &str) -> Result<Option<Session<B>>> {
        let decode =
            |bytes: Vec<u8>| (self.codec.decode)(&bytes).map_err(|error| unusable(key, error));
        self.store.model(key)?.map(decode).transpose()
    }

    /// Takes back a member that was lent.
    pub(super) fn give_back(&mut self, key: String, mut member: Box<Member<B>>) {
        member.bytes = member.size_in_bytes();
        self.resident_bytes += member.bytes;
        self.residents.insert(key, member);
    }
}

type Origin = Arc<(Header, ColumnOptions)>;

fn origin_of(intake: &Intake) -> Result<&Origin> {
    intake
        .origin
        .as_ref()
        .ok_or_else(|| Error::Keys("the input was opened before there were keys".into()))
}

impl<B: Spec> Session<B> {
    pub(super) fn members(&mut self) -> Result<&mut Members<B>> {
        match &mut self.members {
            Some(members) => Ok(members),
            None => Err(Error::Keys("the session has not been given the store of its keys".into())),
        }
    }

    /// Lends a key's member, ready for the rows of this input, if the key has one.
    pub(super) fn lend(&mut self, key: &str, intake: &Intake) -> Result<Option<Box<Member<B>>>> {
        let origin = origin_of(intake)?;
        let members = self.members()?;
        members.make_room()?;
        let Some(mut member) = members.take_resident(key) else {
            let stored = members.read(key)?;
            return stored.map(|session| self.enrol(session, origin)).transpose();
        };
        if member.intake.origin.as_ref().is_some_and(|own| Arc::ptr_eq(own, origin)) {
            return Ok(Some(member));
        }
        member.has_changed = true;
        match self.prepare(&mut member.session, origin) {
            Ok(intake) => member.intake = intake,
            Err(error) => {
                self.members()?.give_back(key.to_owned(), member);
                return Err(error);
            }
        }
        Ok(Some(member))
    }

    /// A member that has learned nothing.
    pub(super) fn new_member(&mut self, intake: &Intake) -> Result<Box<Member<B>>> {
        let copy_spec = self.members()?.codec.copy_spec;
        let layout = self.keys.as_ref().map_or(&self.layout, |keys| &keys.blank_layout);
        let context = Context::numeric(0).with_seed(self.seed()).with_budget(self.budget());
        let session =
            Session::new(copy_spec(self.spec()), &context, layout.clone(), self.protocol())?;
        self.enrol(session.named(self.name()), origin_of(intake)?)
    }

    fn enrol(&self, mut session: Session<B>, origin: &Origin) -> Result<Box<Member<B>>> {
        let has_changed = session.evaluator.has_reported();
        let intake = self.prepare(&mut session, origin)?;
        Ok(Box::new(Member { session, intake, has_changed, bytes: 0 }))
    }

    /// Does to a member what the ends of inputs, and the start of this one, would have done to it alone.
    fn prepare(&self, member: &mut Session<B>, origin: &Origin) -> Result<Intake> {
        let input = self.keys.as_ref().map_or(0, |keys| keys.inputs).to_string();
        if member.note(INPUT_NOTE) != Some(&input) {
            member.learn_reported()?;
            member.begin_input(self.protocol())?;
            member.set_note(INPUT_NOTE, input);
        }
        if let Some(task) = self.layout.task().filter(|_| member.layout.task().is_none()) {
            member.layout.set_task(task);
        }
        member.set_threads(self.model.threads());
        member.adopt(&self.policy())?;
        let (header, options) = &**origin;
        let mut intake = member.open_by(|layout| layout.open_part(header, options))?;
        intake.origin = Some(Arc::clone(origin));
        Ok(intake)
    }

    /// Drops the row that waits under this id, if one does.
    pub(crate) fn drop_held(&mut self, id: &str) -> Result<()> {
        self.evaluator.drop_held(id);
        let Some(members) = &mut self.members else { return Ok(()) };
        let Some(key) = members.store.key_of(id)? else { return Ok(()) };
        members.write_all()?;
        members.take_resident(&key);
        let Some(mut session) = members.read(&key)? else { return Ok(()) };
        let before = session.evaluator.counts();
        session.evaluator.drop_held(id);
        self.evaluator.pool_counts(before, session.evaluator.counts());
        let bytes = (members.codec.encode)(&session).map_err(|error| unusable(&key, error))?;
        members.store.put_model(&key, &bytes)
    }
}
