//! What `/metrics` says, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::time::Duration;

use driftlearn::TaskSpec;
use driftlearn::report::views;
use driftlearn::session::Session;

pub(crate) const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// The upper ends of the classes of response times, in seconds.
const BUCKETS: [f64; 9] = [0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.25, 1.0, 5.0];

/// No name or label comes from a client, so none needs escaping.
fn family(
    out: &mut String,
    (name, kind): (&str, &str),
    help: &str,
    samples: impl IntoIterator<Item = (String, impl Display)>,
) {
    // Writing to memory cannot fail.
    let _ = writeln!(out, "# HELP driftlearn_{name} {help}\n# TYPE driftlearn_{name} {kind}");
    for (labels, value) in samples {
        let _ = writeln!(out, "driftlearn_{name}{labels} {value}");
    }
}

fn plain(out: &mut String, name_and_kind: (&str, &str), help: &str, value: u64) {
    family(out, name_and_kind, help, [(String::new(), value)]);
}

#[derive(Default)]
pub(crate) struct Traffic {
    by_route_and_status: BTreeMap<(&'static str, u16), u64>,
    within: [u64; BUCKETS.len()],
    count: u64,
    seconds: f64,
}

impl Traffic {
    pub(crate) fn add(&mut self, route: &'static str, status: u16, time: Duration) {
        *self.by_route_and_status.entry((route, status)).or_default() += 1;
        let seconds = time.as_secs_f64();
        for (count, end) in self.within.iter_mut().zip(BUCKETS) {
            *count += u64::from(seconds <= end);
        }
        self.count += 1;
        self.seconds += seconds;
    }

    pub(crate) fn write(&self, out: &mut String) {
        let requests = self.by_route_and_status.iter();
        let requests = requests.map(|((route, code), count)| {
            (format!("{{route=\"{route}\",code=\"{code}\"}}"), count)
        });
        family(out, ("requests_total", "counter"), "Requests since the start.", requests);
        let buckets = BUCKETS
            .iter()
            .zip(self.within)
            .map(|(end, count)| (format!("_bucket{{le=\"{end}\"}}"), count as f64));
        let count = self.count as f64;
        let totals = [("_bucket{le=\"+Inf\"}", count), ("_sum", self.seconds), ("_count", count)];
        let samples = buckets.chain(totals.map(|(suffix, value)| (suffix.to_owned(), value)));
        family(
            out,
            ("request_seconds", "histogram"),
            "The time from a request's headers to its answer.",
            samples,
        );
    }
}

#[derive(Default)]
pub(crate) struct EngineCounts {
    pub(crate) repeated_rows: u64,
    pub(crate) saves: u64,
}

impl EngineCounts {
    pub(crate) fn write(&self, log_bytes: u64, out: &mut String) {
        plain(
            out,
            ("repeated_rows_total", "counter"),
            "Rows that were sent again since the start.",
            self.repeated_rows,
        );
        plain(
            out,
            ("saves_total", "counter"),
            "Saves of the checkpoint since the start.",
            self.saves,
        );
        plain(out, ("log_bytes", "gauge"), "Requests that are in the log alone.", log_bytes);
    }
}

pub(crate) fn write_session<B: TaskSpec>(session: &Session<B>, out: &mut String) {
    let summary = session.summary();
    plain(out, ("rows_total", "counter"), "Rows that the checkpoint has taken.", summary.rows);
    plain(out, ("scored_rows_total", "counter"), "Those that were scored.", summary.scored);
    let unreadable = session.layout().unreadable().map(|(_, count)| count).sum();
    plain(
        out,
        ("unreadable_cells_total", "counter"),
        "Cells that were taken as missing.",
        unreadable,
    );
    plain(
        out,
        ("model_bytes", "gauge"),
        "The size of the models in memory.",
        summary.memory_bytes as u64,
    );
    plain(out, ("keys", "gauge"), "Keys that have a model of their own.", session.key_count());
    let late = views::late_labels(summary.late_labels, true).into_iter();
    let late = late.map(|(state, count)| (format!("{{state=\"{state}\"}}"), count));
    family(
        out,
        ("late_labels", "gauge"),
        "What has become of the rows and labels with an id.",
        late,
    );
    let scores = summary.named_scores().into_iter();
    let scores = scores.filter_map(|(name, score)| {
        Some((format!("{{name=\"{name}\"}}"), score.filter(|score| score.is_finite())?))
    });
    family(out, ("score", "gauge"), "The scores over all rows.", scores);
}
