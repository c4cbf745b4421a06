//! Predictions as CSV.

use std::borrow::Cow;
use std::io;

use columns::printable;
use serde::Serialize;
use sources::{io_error, spreadsheet_safe};
use stream::TaskKind;

use super::columns::PredictionColumns;
use crate::intake::Reply;
use crate::output::Output;

pub(super) struct CsvLines {
    pub(super) out: csv::Writer<Output>,
    /// The class of each column of probabilities, among the first `classes_matched`.
    class_of_column: Vec<Option<usize>>,
    classes_matched: usize,
}

impl CsvLines {
    pub(super) fn new(output: Output, columns: &PredictionColumns) -> Self {
        let out = csv::WriterBuilder::new().has_headers(false).from_writer(output);
        Self { out, class_of_column: vec![None; columns.classes.len()], classes_matched: 0 }
    }

    pub(super) fn write_header(&mut self, columns: &PredictionColumns) -> io::Result<()> {
        let mut names = columns.first_names();
        for class in &columns.classes {
            names.push(self.cell(&format!("p_{class}")).into_owned());
        }
        names.extend(columns.further_classes.then(|| "probabilities".into()));
        names.extend(columns.error.then(|| "error".into()));
        self.out.write_record(names).map_err(io_error)
    }

    /// Users' text, as its reader will show it and not obey it.
    fn cell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let safe = spreadsheet_safe(text);
        if self.out.get_ref().is_terminal { printable(&safe).into_owned().into() } else { safe }
    }

    /// The columns were named beforehand, by rows of which some may never be learned.
    fn match_classes(&mut self, classes: &[String], names: &[String]) {
        for (class, name) in classes.iter().enumerate().skip(self.classes_matched) {
            let alike = || names.iter().position(|own| own.eq_ignore_ascii_case(name));
            if let Some(column) = names.iter().position(|own| own == name).or_else(alike) {
                self.class_of_column[column].get_or_insert(class);
            }
            self.classes_matched = class + 1;
        }
    }

    pub(super) fn write(
        &mut self,
        (reply, reasons): (&Reply<'_>, &[String]),
        columns: &PredictionColumns,
    ) -> io::Result<()> {
        let Reply { row, id, answer, classes, error, .. } = *reply;
        let id = columns.id.then(|| self.cell(id));
        let error = columns.error.then(|| self.cell(error));
        let reason = |place: usize| reasons.get(place).map(|reason| self.cell(reason));
        let reasons = Vec::from_iter((0..columns.reasons).map(reason));
        if columns.task == TaskKind::Regress {
            let numbers = [0, 1, 2].map(|place| answer.get(place));
            let line = (row, numbers, id.as_slice(), reasons, error.as_slice());
            return self.out.serialize(line).map_err(io_error);
        }
        self.match_classes(classes, &columns.classes);
        let best = reply.likeliest();
        let label = best.map(|class| self.cell(&classes[class]));
        let confidence = best.map(|class| answer[class]);
        let share =
            |class: Option<usize>| class.and_then(|class| answer.get(class)).unwrap_or(&0.0);
        let shares = self.class_of_column.iter().map(|&class| best.map(|_| share(class)));
        let further = columns.further_classes.then(|| {
            let pairs = classes.iter().cloned().zip(answer.iter().map(|&share| share.into()));
            let object = serde_json::Value::Object(pairs.skip(columns.classes.len()).collect());
            self.cell(&object.to_string()).into_owned()
        });
        let flag = columns.flag.then_some(u8::from(reply.is_flagged));
        let rest = (
            id.as_slice(),
            flag.as_slice(),
            reasons,
            Cells(shares),
            further.as_slice(),
            error.as_slice(),
        );
        self.out.serialize((row, label, confidence, rest)).map_err(io_error)
    }
}

/// A cell for each item.
struct Cells<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Cells<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
