//! `detect` on every column. It is a session without a label, and so has a run's checkpoints.

use std::io::{self, Write};

use anyhow::{Result, bail};
use driftlearn::checkpoint::Writer;
use driftlearn::columns::{Header, Layout, listed, printable, quoted};
use driftlearn::eval::Protocol;
use driftlearn::report::{Block, views};
use driftlearn::session::{Admission, Event, Intake, Run, Start, Terms};
use driftlearn::sources::Input;
use driftlearn::{AnySession, Session, watch_session};
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;

use super::Detect;
use crate::alarms::{self, Alarms};
use crate::exit::{Usage, tell, warn};
use crate::input::{self, is_pipe};

const MOST_CHARTS: usize = 24;

type Begun = (Session, Input<'static>, ProgressBar, Admission);

impl Detect {
    /// Gives the number of alarms.
    pub(super) fn watch_columns(&mut self) -> Result<u64> {
        let writer = self.checkpoint.as_deref().map(Writer::new).transpose()?;
        let (mut session, mut input, bar, admission) = match writer
            .as_ref()
            .map_or(Ok(None), loader::load_locked)?
        {
            None => self.start_afresh()?,
            Some(AnySession::Classes(stored)) if stored.only_watches() => self.go_on(stored)?,
            Some(_) => bail!(Usage("the checkpoint is a model's; give `detect` its own".into())),
        };
        let mut alarms = Alarms::keeping(if self.json { usize::MAX } else { alarms::USUALLY_KEPT });
        let rows_before = session.rows_of_input();
        if matches!(admission.start, Start::Learned(_)) {
            bar.finish_and_clear();
            tell(
                "note",
                &format!("{} was already watched; to repeat it, add --again", input.name()),
            );
            return self.report(&session, (input.name(), 0), &alarms).map(|()| 0);
        }
        let mut run = Run::default();
        run.intake = Some(self.open_columns(&mut session, &input)?);
        run.admission = Some(admission);
        run.checkpoint = writer;
        run.limit = self.limit;
        if self.reports.are_wanted() {
            session.keep_values();
        }
        let mut printed = Ok(());
        let ending = run.feed(&mut session, &mut input, |event| match event {
            Event::Alarm(alarm) => {
                alarms.add(alarm);
                if !self.json && printed.is_ok() {
                    let line = printable(&alarms::spell(alarm)).into_owned();
                    printed = bar.suspend(|| writeln!(io::stdout(), "{line}"));
                    // Nobody reads on, so a live pipe need not be waited for.
                    if printed.is_err() {
                        crate::signals::stop();
                    }
                }
            }
            _ => self.bad_rows.hear(event, &bar),
        });
        bar.finish_and_clear();
        self.bad_rows.conclude();
        ending?;
        printed?;
        self.report(&session, (input.name(), session.rows_of_input() - rows_before), &alarms)?;
        Ok(alarms.count)
    }

    fn open(&self, known: Option<&Layout>) -> Result<input::Opened> {
        input::open_until_signal(&self.data, self.read_options(), known, self.checkpoint.is_some())
    }

    fn start_afresh(&self) -> Result<Begun> {
        let (input, bar) = self.open(None)?;
        let session = watch_session(Layout::empty(Some("")), self.chosen(input.header())?)?;
        Ok((session, input, bar, Admission::default()))
    }

    fn go_on(&self, mut session: Session) -> Result<Begun> {
        let mut terms = Terms::default();
        terms.again = self.again;
        let options = self.read_options();
        let layout = Some(session.layout());
        let examine = |input: Input<'_>| session.examine(input, terms);
        let finding = (!is_pipe(&self.data))
            .then(|| input::read_beforehand(&self.data, &options, layout, examine));
        let (mut input, bar) = self.open(layout)?;
        let mut chosen = self.chosen(input.header())?;
        let mut watched = session.watched();
        chosen.sort();
        watched.sort();
        if !chosen.is_empty()
            && !chosen
                .iter()
                .map(|name| name.to_lowercase())
                .eq(watched.iter().map(|name| name.to_lowercase()))
        {
            let own = listed(watched);
            bail!(Usage(format!(
                "the checkpoint watches {own}, which cannot change; leave out --column"
            )));
        }
        let admission =
            session.admit(&mut input, finding.transpose()?, terms, &Protocol::default())?;
        bar.suspend(|| admission.warnings.iter().for_each(warn));
        Ok((session, input, bar, admission))
    }

    /// The names that the input has for the columns of `--column`.
    fn chosen(&self, header: &Header) -> Result<Vec<String>> {
        let find = |wanted: &String| {
            let is_it = |&position: &usize| header.is_among(position, std::slice::from_ref(wanted));
            match (0..header.fields.len()).find(is_it) {
                Some(position) => Ok(header.fields[position].name.clone()),
                None if header.is_keyed && header.surveyed_rows == 0 => Ok(wanted.clone()),
                None => {
                    let names = listed(header.fields.iter().map(|field| &field.name));
                    let input = &header.name;
                    let wanted = quoted(wanted);
                    bail!(Usage(format!(
                        "{input}: there is no column {wanted}; the columns are {names}"
                    )))
                }
            }
        };
        self.column.iter().map(find).collect()
    }

    /// Columns that are not watched are not read, so nothing in them can stop the run.
    fn open_columns(&self, session: &mut Session, input: &Input<'_>) -> Result<Intake> {
        let header = input.header();
        let mut options = input.options().columns();
        let needed = Vec::from_iter(self.column.iter().chain(&options.time).cloned());
        if !self.column.is_empty() {
            let others = (0..header.fields.len()).filter(|&at| !header.is_among(at, &needed));
            options.ignore.extend(others.map(|position| format!("#{}", position + 1)));
        }
        let mut intake = session.open(header, &options)?;
        intake.skips_bad_rows = self.bad_rows.are_skipped();
        Ok(intake)
    }

    fn report(&self, session: &Session, (name, rows): (&str, u64), alarms: &Alarms) -> Result<()> {
        let columns = session.watched();
        let counts = [alarms.count, columns.len() as u64, rows].map(HumanCount);
        let verdict =
            format!("{} change(s) in {} column(s) of {} rows", counts[0], counts[1], counts[2]);
        if let Some(values) = session.values() {
            let facts = vec![Block::Facts(vec![("result".into(), verdict.clone())])];
            let blocks =
                || [facts, views::changes(alarms.kept(), values, MOST_CHARTS, true)].concat();
            let title = (format!("Changes in {name}"), self.seed);
            self.reports.write(title, blocks, || views::curve(values, 0))?;
        }
        if !self.json {
            return Ok(writeln!(io::stdout(), "{verdict}")?);
        }
        let skipped = session.skipped();
        let mut result =
            json!({ "detector": "watch", "columns": columns, "rows": rows, "skipped": skipped });
        result["alarms"] = alarms.json();
        let mut places =
            Vec::from_iter(alarms.kept().0.iter().map(|alarm| (alarm.row, alarm.time)));
        places.dedup();
        alarms::add_places(&mut result, &places, session.layout());
        Ok(writeln!(io::stdout(), "{result:#}")?)
    }
}
