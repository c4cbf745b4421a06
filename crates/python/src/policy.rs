//! The positive class, flags, weights, the assumed label and lengths of time, as Python sends them.

use driftlearn::columns::ColumnOptions;
use driftlearn::eval::{FlagRule, Protocol, Span};
use driftlearn::session::{Policy, parse_span};
use driftlearn::stream::Settings as _;
use driftlearn::with_session;
use pyo3::exceptions::PyValueError;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::dict_row;
use crate::failure::Result;
use crate::state::State;

fn span(name: &str, text: Option<&String>) -> Result<Option<Span>> {
    let parse = |text: &String| {
        let refuse = |expected| PyValueError::new_err(format!("{name}: {expected}, got '{text}'"));
        Ok(parse_span(text).map_err(refuse)?)
    };
    text.map(parse).transpose()
}

/// Arguments that a checkpoint keeps, and that may yet change. Those that are `None` stay as they are.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aims {
    positive: Option<String>,
    threshold: Option<f64>,
    flag_top: Option<f64>,
    weight: Option<String>,
    assume: Option<String>,
    after: Option<String>,
}

impl State {
    pub fn aim(&mut self, aims: Aims) -> Result<()> {
        let mut policy = Policy::default();
        policy.after = span("after", aims.after.as_ref())?;
        policy.positive = aims.positive;
        policy.flag = aims.threshold.map(FlagRule::Threshold).or(aims.flag_top.map(FlagRule::Top));
        policy.assume = aims.assume;
        if aims.weight.is_some() {
            let mut options = ColumnOptions::default();
            options.weight = aims.weight;
            with_session!(&mut self.session, |session| session
                .open(&dict_row::header(), &options))?;
        }
        with_session!(&mut self.session, |session| session.adopt(&policy))?;
        self.bind_dicts()
    }

    /// What [`aim`](Self::aim) would need to bring another session to this one's.
    pub fn aims(&self) -> Value {
        let policy = with_session!(&self.session, |session| session.policy());
        let mut aims = json!({
            "positive": policy.positive,
            "weight": self.session.layout().weight(),
            "assume": policy.assume,
            "after": policy.after.map(|after| after.to_string()),
        });
        match policy.flag {
            Some(FlagRule::Threshold(least)) => aims["threshold"] = least.into(),
            Some(FlagRule::Top(share)) => aims["flag_top"] = share.into(),
            _ => {}
        }
        aims
    }
}

/// A protocol whose delay and batch are rows or lengths of time, as the command takes them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scoring {
    protocol: Protocol,
    delay: Option<String>,
    batch: Option<String>,
    /// Whether the columns' importances are wanted.
    pub explain: bool,
}

impl Scoring {
    pub fn protocol(self) -> Result<Protocol> {
        let mut protocol = self.protocol;
        if let Some(span) = span("delay", self.delay.as_ref())? {
            protocol = protocol.delayed_by(span);
        }
        if let Some(span) = span("batch", self.batch.as_ref())? {
            protocol = protocol.batched_by(span);
        }
        protocol.validate()?;
        Ok(protocol)
    }
}
