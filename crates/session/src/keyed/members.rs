//! Making a key's session, and getting it ready for an input.

use std::sync::Arc;

use columns::{ColumnOptions, Header, Layout};
use stream::{Context, Learner};

use super::residents::{Codec, Member, Members};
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

impl<B: Spec + Clone> Codec<Session<B>>
where
    Session<B>: serde::Serialize,
{
    /// `decode` reads a checkpoint's bytes, as [`checkpoint::from_bytes`] does.
    pub fn new(decode: fn(&[u8]) -> Result<Session<B>, checkpoint::Error>) -> Self {
        let start = |front: &Session<B>, layout: Layout| {
            let context = Context::numeric(0).with_seed(front.seed()).with_budget(front.budget());
            let session = Session::new(front.spec().clone(), &context, layout, front.protocol())?;
            Ok(session.named(front.name()))
        };
        Self { start, encode: checkpoint::to_bytes, decode }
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
    /// An estimate that errs on the high side, since lists have spare room and allocations a cost of their own.
    fn size_as_member(&self) -> usize {
        let Session { model, layout, evaluator, progress, .. } = self;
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

    pub(super) fn members(&mut self) -> Result<&mut Members<Self>> {
        match &mut self.members {
            Some(members) => Ok(members),
            None => Err(Error::Keys("the session has not been given the store of its keys".into())),
        }
    }

    /// Lends a key's member, ready for the rows of this input, if the key has one.
    pub(super) fn lend(&mut self, key: &str, intake: &Intake) -> Result<Option<Box<Member<Self>>>> {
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
                self.give_back(key, member)?;
                return Err(error);
            }
        }
        Ok(Some(member))
    }

    pub(super) fn give_back(&mut self, key: &str, mut member: Box<Member<Self>>) -> Result<()> {
        member.bytes = member.session.size_as_member();
        self.members().map(|members| members.give_back(key.to_owned(), member))
    }

    /// A member that has learned nothing.
    pub(super) fn new_member(&mut self, intake: &Intake) -> Result<Box<Member<Self>>> {
        let start = self.members()?.codec.start;
        let layout = self.keys.as_ref().map_or(&self.layout, |keys| &keys.blank_layout);
        self.enrol(start(self, layout.clone())?, origin_of(intake)?)
    }

    fn enrol(&self, mut session: Session<B>, origin: &Origin) -> Result<Box<Member<Self>>> {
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
        members.put(&key, &session)
    }
}
