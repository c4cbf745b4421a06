//! Predictions as JSON Lines.

use std::io::{self, BufWriter, Write};

use columns::printable;
use serde::Serialize;
use serde::ser::SerializeMap;
use stream::TaskKind;

use super::columns::{OF_NUMBER, PredictionColumns};
use crate::intake::Reply;
use crate::output::Output;

struct Line<'a>(&'a Reply<'a>, &'a [String], &'a PredictionColumns);

impl Serialize for Line<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Reply { row, id, answer, classes, error, is_flagged, .. }, reasons, columns) =
            self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("row", row)?;
        if columns.task == TaskKind::Regress {
            for (place, name) in OF_NUMBER.into_iter().enumerate() {
                object.serialize_entry(name, &answer.get(place))?;
            }
        } else {
            let best = self.0.likeliest();
            object.serialize_entry("prediction", &best.map(|class| &classes[class]))?;
            object.serialize_entry("confidence", &best.map(|class| answer[class]))?;
        }
        if columns.id {
            object.serialize_entry("id", &Some(id).filter(|id| !id.is_empty()))?;
        }
        if columns.flag {
            object.serialize_entry("flag", &u8::from(*is_flagged))?;
        }
        for place in 0..columns.reasons {
            object.serialize_entry(&format_args!("reason_{}", place + 1), &reasons.get(place))?;
        }
        if columns.has_probabilities() {
            for (class, share) in classes.iter().zip(*answer) {
                object.serialize_entry(&format_args!("p_{class}"), share)?;
            }
        }
        if !error.is_empty() {
            object.serialize_entry("error", error)?;
        }
        object.end()
    }
}

impl PredictionColumns {
    /// A reply and its reasons as one JSON object, with these columns as its keys.
    pub fn json(&self, reply: &Reply<'_>, reasons: &[String]) -> String {
        serde_json::to_string(&Line(reply, reasons, self)).expect("all its keys are text")
    }
}

pub(super) fn write(
    out: &mut BufWriter<Output>,
    (reply, reasons): (&Reply<'_>, &[String]),
    columns: &PredictionColumns,
) -> io::Result<()> {
    if out.get_ref().is_terminal {
        out.write_all(printable(&columns.json(reply, reasons)).as_bytes())?;
    } else {
        serde_json::to_writer(&mut *out, &Line(reply, reasons, columns))?;
    }
    out.write_all(b"\n")
}
