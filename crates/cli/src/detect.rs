//! `driftlearn detect`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use driftlearn::metrics::Timeline;
use driftlearn::report::views::spell_row;
use driftlearn::report::{Block, spell_time, views};
use driftlearn::session::Event;
use driftlearn::sources::{Next, Reader};
use driftlearn::{Source, Watch, WatchSpec};
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;

use crate::bad_rows::BadRows;
use crate::exit::{tell, warn};
use crate::input::{self, Reading, is_pipe};
use crate::outputs;
use crate::reports::Reports;

/// Alarms that a report lists.
const ALARMS_LISTED: u64 = 200;

/// Find the rows at which numeric columns change
#[derive(Args)]
#[command(
    after_help = "Examples:\n  driftlearn detect sensors.csv --column load --detector kswin\n  \
    driftlearn detect sensors.csv --column load,heat --detector detect-a:block=500"
)]
pub struct Detect {
    /// A CSV, Parquet, ARFF or JSON Lines file, plain, gzip or zstd; `-` is standard input
    data: PathBuf,
    /// The column to watch, or several, separated by commas; with --target, `detect-a` watches each class
    #[arg(long, value_name = "COLS", value_delimiter = ',', required = true, alias = "columns")]
    column: Vec<String>,
    /// The detector; `driftlearn models` lists them [default: adwin, or detect-a for several columns]
    #[arg(long, value_name = "SPEC")]
    detector: Option<WatchSpec>,
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// The seed of the detector's random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print the result as one JSON object, at the end
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
}

impl Detect {
    pub fn execute(mut self) -> Result<()> {
        outputs::check_paths(&Vec::from_iter(self.reports.paths()), &[&self.data])?;
        self.reports.check()?;
        let mut options = self.reading.options();
        options.only.clone_from(&self.column);
        (options.live, options.skip_bad_rows) =
            (!self.json && is_pipe(&self.data), self.bad_rows.are_skipped());
        let (input, bar) = input::open_until_signal(&self.data, options, None, false)?;
        let mut reader = Reader::try_from(input)?;
        let columns =
            Vec::from_iter(reader.schema().features.iter().map(|feature| feature.name.clone()));
        let spec = self.detector.clone().unwrap_or_else(|| WatchSpec::default_for(columns.len()));
        let (watch, mut drifts, mut alarms) =
            (spec.build(columns.len(), self.seed)?, Vec::new(), 0);
        let (as_json, mut timeline) = (self.json, Timeline::starting_at(0));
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
            result["drifts"] = drifts.iter().map(|drift| drift.0).collect();
            if reader.layout().clock().is_some() {
                result["times"] = drifts.iter().map(|drift| drift.1.map(spell_time)).collect();
            }
            format!("{result:#}")
        } else {
            verdict
        };
        Ok(writeln!(io::stdout(), "{text}")?)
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
        let (limit, by_class) = (self.limit.unwrap_or(u64::MAX), reader.has_label_column());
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
