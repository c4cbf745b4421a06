//! `detect` with a named detector, on numeric columns.

use std::io::{self, Write};

use anyhow::Result;
use driftlearn::metrics::Timeline;
use driftlearn::report::views::spell_row;
use driftlearn::report::{Block, views};
use driftlearn::session::Event;
use driftlearn::sources::{Next, Reader};
use driftlearn::{Source, Watch, WatchSpec};
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;

use super::Detect;
use crate::alarms::add_places;
use crate::exit::{tell, warn};
use crate::input;

/// Alarms that a report lists.
const ALARMS_LISTED: u64 = 200;

impl Detect {
    /// Gives the number of alarms.
    pub(super) fn run_detector(&mut self, spec: &WatchSpec) -> Result<u64> {
        let mut options = self.read_options();
        options.only.clone_from(&self.column);
        let (input, bar) = input::open_until_signal(&self.data, options, None, false)?;
        let mut reader = Reader::try_from(input)?;
        let columns =
            Vec::from_iter(reader.schema().features.iter().map(|feature| feature.name.clone()));
        let watch = spec.build(columns.len(), self.seed)?;
        let mut drifts = Vec::new();
        let mut alarms = 0;
        let as_json = self.json;
        let mut timeline = Timeline::starting_at(0);
        let charted = columns.iter().filter(|_| self.reports.are_wanted());
        let figures = Vec::from_iter(charted.map(|name| timeline.figure(name)));
        if figures.contains(&None) {
            tell(
                "warning",
                &format!(
                    "all columns are watched, but a curve keeps only {}",
                    timeline.figures().len()
                ),
            );
        }
        let rows = self.watch(watch, (&mut timeline, &figures), &mut reader, &bar, |row, time| {
            alarms += 1;
            drifts.extend((as_json || alarms <= ALARMS_LISTED).then_some((row, time)));
            if as_json {
                Ok(())
            } else {
                bar.suspend(|| writeln!(io::stdout(), "drift at row {}", spell_row(row, time)))
            }
        });
        bar.finish_and_clear();
        reader.take_warnings().for_each(|warning| warn(&warning));
        let rows = rows?;
        let skipped = self.bad_rows.conclude();
        let verdict =
            format!("{spec} raised {} alarm(s) in {} rows", HumanCount(alarms), HumanCount(rows));
        let blocks = || {
            let listed = drifts.iter().take(ALARMS_LISTED as usize);
            let listed = Vec::from_iter(listed.map(|&(row, time)| spell_row(row, time)));
            let rows = format!(
                "{}{}",
                listed.join(", "),
                if alarms > ALARMS_LISTED { ", ..." } else { "" }
            );
            let facts = [("result".into(), verdict.clone())]
                .into_iter()
                .chain((alarms > 0).then(|| ("at rows".into(), rows)));
            [vec![Block::Facts(facts.collect())], views::values(&timeline)].concat()
        };
        self.reports.write((format!("{spec} on {}", reader.name()), self.seed), blocks, || {
            views::curve(&timeline, 0)
        })?;
        let text = if as_json {
            let mut result = json!({ "detector": spec.to_string(), "columns": columns, "rows": rows, "skipped": skipped });
            add_places(&mut result, &drifts, reader.layout());
            format!("{result:#}")
        } else {
            verdict
        };
        writeln!(io::stdout(), "{text}")?;
        Ok(alarms)
    }

    /// Gives the number of rows.
    fn watch(
        &mut self,
        mut watch: Watch,
        (timeline, figures): (&mut Timeline, &[Option<usize>]),
        reader: &mut Reader<'_>,
        bar: &ProgressBar,
        mut alarm: impl FnMut(u64, Option<i64>) -> io::Result<()>,
    ) -> Result<u64> {
        let limit = self.limit.unwrap_or(u64::MAX);
        let by_class = reader.has_label_column();
        for number in 0..limit {
            for warning in reader.take_warnings() {
                self.bad_rows.hear(Event::Warning(&warning), bar);
            }
            let mut raised = false;
            let read = reader.next_accepted(|row| {
                raised = (row.class.is_some() || !by_class) && watch.update(row)?;
                Ok(())
            });
            match read? {
                Next::Row(row) => {
                    timeline.next_row();
                    figures
                        .iter()
                        .flatten()
                        .zip(row.x)
                        .for_each(|(&figure, &value)| timeline.add(figure, value));
                    if let Some(time) = reader.time() {
                        timeline.set_time(time);
                    }
                    if raised {
                        timeline.alarm();
                        alarm(number, reader.time())?;
                    }
                }
                Next::End | Next::Interrupted => return Ok(number),
                Next::Skipped(error) => {
                    timeline.next_row();
                    self.bad_rows.hear(Event::Skipped(&error), bar)
                }
            }
            if number % 65_536 == 0 {
                self.bad_rows.hear(Event::Progress(number), bar);
            }
        }
        Ok(limit)
    }
}
