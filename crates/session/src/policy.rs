//! The positive class, the rule for flags, and the label that is assumed.

use columns::{Binding, Fault, Notice, ReadError, class_of_yes, listed, quoted};
use eval::{Assumption, FlagRule, Flagger, Protocol, Span};
use stream::{Learner, MAX_CLASSES, Regression, Task, TaskKind};

use crate::error::Result;
use crate::intake::Intake;
use crate::state::{Session, Spec};

/// Stands for a positive class that no row has had yet.
const UNSEEN_CLASS: usize = MAX_CLASSES;

/// What a session does with its answers and with silence. It is stored with the session.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Policy {
    /// The class to find. By default, of two classes, it is `1`, `true` or `yes`, or else the rarer.
    pub positive: Option<String>,
    /// Which rows are flagged.
    pub flag: Option<FlagRule>,
    /// The label of a row that hears nothing; see [`Assumption`].
    pub assume: Option<String>,
    /// How long it waits first.
    pub after: Option<Span>,
}

/// A number of rows such as `500`, or a length of time such as `90s`, `15m`, `36h`, `2d` or `1 week`.
pub fn parse_span(text: &str) -> Result<Span, &'static str> {
    const EXPECTED: &str = "expected a number of rows, or a time in s, m, h, d or w, such as 36h; for a month, write 30d";
    if let Ok(rows) = text.parse() {
        return Ok(Span::Rows(rows));
    }
    // pandas writes `2D`. Its `M` is a month, and must not become a minute.
    let text = text.replace('D', "d").replace('H', "h").replace('W', "w");
    let span: jiff::Span = text.parse().map_err(|_| EXPECTED)?;
    let length = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours());
    let whole = length.ok().filter(|length| length.subsec_nanos() == 0);
    whole.and_then(|length| length.as_secs().try_into().ok()).map(Span::Seconds).ok_or(EXPECTED)
}

fn number_to_assume(label: &str) -> Result<f64, ReadError> {
    let number = label.trim().parse().ok().filter(|&number| Regression::check(number).is_ok());
    number.ok_or_else(|| {
        let notice = Notice::new(format!("the labels are numbers, and {} is none", quoted(label)));
        notice.advising("check", "assume", "").fault(Fault::Options)
    })
}

impl<B: Spec> Session<B> {
    /// The policy in force.
    pub fn policy(&self) -> Policy {
        let assumption = self.evaluator.assumption();
        Policy {
            positive: self.positive.clone(),
            flag: self.flagger().map(Flagger::rule),
            assume: assumption.map(|assumption| self.spelled(B::Task::number(assumption.label))),
            after: assumption.map(|assumption| assumption.after),
        }
    }

    fn spelled(&self, label: f64) -> String {
        match self.task() {
            TaskKind::Classify => self.schema().classes[label as usize].clone(),
            TaskKind::Regress => label.to_string(),
        }
    }

    /// Follows those parts of a policy that are given, and keeps the others.
    ///
    /// Fails on a bad rule, on flags without a positive class, on an assumed label without a wait or the
    /// reverse, and on one that would be a third class.
    pub fn adopt(&mut self, policy: &Policy) -> Result<()> {
        policy.flag.map_or(Ok(()), FlagRule::validate)?;
        if self.task() == TaskKind::Regress && (policy.flag.is_some() || policy.positive.is_some())
        {
            let notice =
                Notice::new("the model predicts a number, so it has no class to find or flag");
            return Err(notice.fault(Fault::Options).into());
        }
        if policy.flag.is_some() && policy.positive.is_none() {
            let classes = self.schema().classes.len();
            self.check_positive_among(classes).map_err(|notice| notice.fault(Fault::Options))?;
        }
        let before = self.policy();
        match (policy.assume.as_ref().or(before.assume.as_ref()), policy.after.or(before.after)) {
            (Some(label), Some(after)) => {
                let label = match self.task() {
                    TaskKind::Classify => self.class_to_assume(label)? as f64,
                    TaskKind::Regress => number_to_assume(label)?,
                };
                self.evaluator.assume(Assumption::new(B::Task::target(label), after))?;
            }
            (Some(_), None) => {
                let notice = Notice::new("a label can only be assumed after a wait");
                return Err(notice
                    .advising("give one, as in", "after", "30d")
                    .fault(Fault::Options)
                    .into());
            }
            (None, Some(_)) => {
                let notice = Notice::new("a wait needs a label to end in");
                return Err(notice
                    .advising("give one with", "assume", "")
                    .fault(Fault::Options)
                    .into());
            }
            (None, None) => {}
        }
        policy.flag.map_or(Ok(()), |rule| self.evaluator.flag_by(rule))?;
        self.positive = policy.positive.clone().or(before.positive);
        self.update_positive();
        Ok(())
    }

    fn class_to_assume(&mut self, label: &str) -> Result<usize> {
        let classes = self.schema().classes.len();
        if let Some(class) = self.layout.find_class(label) {
            return Ok(class);
        }
        if classes >= 2 || label.trim().is_empty() {
            let notice = self.lacks_class(label).advising("check", "assume", "");
            return Err(notice.fault(Fault::Options).into());
        }
        self.add_classes(&[label.trim().to_owned()])?;
        Ok(classes)
    }

    /// What flags the rows, if anything does.
    pub fn flagger(&self) -> Option<&Flagger> {
        self.evaluator.flagger()
    }

    /// A warning if the positive class was named, and no row has had it.
    pub fn doubt_positive(&self) -> Option<Notice> {
        let name =
            self.positive.as_ref().filter(|_| self.named_positive() == Some(UNSEEN_CLASS))?;
        Some(self.lacks_class(name).advising("check", "positive", ""))
    }

    fn lacks_class(&self, name: &str) -> Notice {
        let classes = listed(&self.schema().classes);
        let others = if classes.is_empty() { classes } else { format!(", only {classes}") };
        Notice::new(format!("no row has had the class {}{others}", quoted(name)))
    }

    /// Fails if a protocol, or the wait for labels, goes by a time that the rows do not have.
    pub fn check_clock(&self, protocol: &Protocol) -> Result<(), ReadError> {
        if self.layout.clock().is_some() || !(protocol.goes_by_time() || self.waits_by_time()) {
            return Ok(());
        }
        let notice = Notice::new("a length of time needs the rows' clock");
        Err(notice.advising("name its column with", "time", "").fault(Fault::Options))
    }

    /// Fails if the protocol needs a clock that these rows lack, or holds back labels that they wait for anyway.
    pub fn check_protocol(&self, binding: &Binding) -> Result<()> {
        self.check_clock(self.protocol())?;
        let rows = match self.evaluator.assumption() {
            Some(_) => "rows under --assume",
            None if binding.has_id() => "rows with an id",
            None => return Ok(()),
        };
        if !self.protocol().holds_labels_back() {
            return Ok(());
        }
        let cause = format!(
            "{rows} cannot be scored with --holdout, or other than with --batch 1 and --delay 0"
        );
        Err(Notice::new(cause).fault(Fault::Options).into())
    }

    /// Whether the order of the rows' times bears on when labels are learned.
    pub(crate) fn minds_time(&self) -> bool {
        self.protocol().goes_by_time() || self.waits_by_time()
    }

    fn waits_by_time(&self) -> bool {
        matches!(self.evaluator.assumption(), Some(Assumption { after: Span::Seconds(_), .. }))
    }

    /// Fails if the model cannot take row weights.
    pub fn check_weights(&self) -> Result<(), ReadError> {
        if self.model.weighs_rows() {
            return Ok(());
        }
        let cause = format!(
            "{}; `auto`, the trees, the forests and the linear models can",
            self.unweighted()
        );
        Err(Notice::new(cause).fault(Fault::Options))
    }

    pub(crate) fn unweighted(&self) -> String {
        let name = if self.name().is_empty() { "this model".into() } else { quoted(self.name()) };
        format!("{name} cannot take row weights")
    }

    /// Fails if among so many classes there would be no positive one to flag.
    pub(crate) fn check_positive_among(&self, classes: usize) -> Result<(), Box<Notice>> {
        if classes <= 2 || self.positive.is_some() {
            return Ok(());
        }
        let notice = Notice::new("there are more than two classes, so it is unclear which to flag");
        Err(Box::new(notice.advising("name it with", "positive", "")))
    }

    pub(crate) fn named_positive(&self) -> Option<usize> {
        let yes = class_of_yes(&self.schema().classes);
        let Some(name) = &self.positive else { return yes };
        let says_yes = class_of_yes(std::slice::from_ref(name)).is_some();
        Some(self.layout.find_class(name).or(yes.filter(|_| says_yes)).unwrap_or(UNSEEN_CLASS))
    }

    /// To be called whenever the classes change.
    pub(crate) fn update_positive(&mut self) {
        self.evaluator.set_positive(self.named_positive());
    }

    /// Whether the intake's last answer is flagged, for a row that is only predicted. A budget goes on
    /// from the session's, in a copy.
    pub(crate) fn flag(&self, intake: &mut Intake) -> bool {
        let Some(own) = self.flagger() else { return false };
        let answer = intake.answer.probabilities();
        let probability = self.evaluator.positive().and_then(|positive| answer.get(positive));
        let flagger = intake.flagger.get_or_insert_with(|| own.clone());
        probability.is_some_and(|&probability| flagger.decide(probability))
    }
}

#[test]
fn spans_are_rows_or_whole_seconds() {
    assert_eq!(parse_span("500"), Ok(Span::Rows(500)));
    for (text, hours) in [("2d", 48), ("2D", 48), ("1 week", 168), ("1d12h", 36), ("120min", 2)] {
        assert_eq!(parse_span(text), Ok(Span::Seconds(3600 * hours)), "{text}");
    }
    assert!(
        ["1mo", "1M", "1y", "-2d", "-2", "5ms", "", "d"]
            .iter()
            .all(|text| parse_span(text).is_err())
    );
}
