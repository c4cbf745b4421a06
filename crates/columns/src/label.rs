//! From a label's cell to its class.

use std::collections::HashSet;

use stream::MAX_CLASSES;

use crate::dictionary::{Dictionary, MAX_NAME_BYTES};
use crate::notice::{Notice, quoted};
use crate::text::spelling::Convention;
use crate::text::{gap, number, time};

/// A label with more different fractions than this is a quantity.
const MOST_FRACTIONS: usize = 20;
/// With fewer values than this, being all different says little about a column.
const TELLING_VALUES: usize = 50;

/// What a label's text stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Label {
    #[default]
    Missing,
    /// Missing, though it could be meant as a class.
    Doubtful,
    Known(usize),
    New,
    /// A quantity, and what stood beside it.
    Number(number::Unit),
    /// Missing, because it should be a quantity and is none.
    Unreadable,
}

/// The number that a label spells, where `true` is 1 and `false` is 0.
fn value_of(text: &str) -> Option<f64> {
    let numeral = number::parse(text).filter(|numeral| numeral.unit == number::Unit::Bare);
    let spelled = numeral.and_then(|numeral| numeral.spelled.value(None, Some(Convention::First)));
    spelled.or(truth_of(text))
}

pub(crate) fn truth_of(text: &str) -> Option<f64> {
    let position = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    position.map(|position| position as f64)
}

/// Whether a label says yes or no, if it plainly says either.
fn answer_of(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 6]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_yes = is_among(["1", "1.0", "true", "yes", "y", "t"]);
    let is_no = is_among(["0", "0.0", "false", "no", "n", "f"]);
    (is_yes || is_no).then_some(is_yes)
}

/// The class that says yes, as `1` and `true` do, if there are no more than two.
pub fn class_of_yes(classes: &[String]) -> Option<usize> {
    let is_yes = |name: &String| answer_of(name) == Some(true);
    classes.iter().position(is_yes).filter(|_| classes.len() <= 2)
}

fn is_fraction(text: &str) -> bool {
    value_of(text).is_some_and(|value| value.fract().abs() > 0.0)
}

/// Programs write one label as `1`, `1.000` and `True`. But `01` and `1`, or `1.1` and `1.10`, are two.
fn is_respelling(name: &str, text: &str, value: f64) -> bool {
    let form = |text: &str| (text.contains('.'), text.contains(','), truth_of(text).is_some());
    form(name) != form(text) && value_of(name) == Some(value)
}

/// The classes so far, and the rules by which a text is one of them.
#[derive(Clone, Copy)]
pub(crate) struct Classes<'a> {
    pub(crate) names: &'a [String],
    pub(crate) dictionary: &'a Dictionary,
    /// Whether the user has said that the column holds categories, whatever they look like.
    pub(crate) is_insisted: bool,
    /// Whether the user has said that they are classes, even if they are fractions.
    pub(crate) are_known_classes: bool,
    /// Whether there are no others.
    pub(crate) is_complete: bool,
}

impl Classes<'_> {
    /// `is_literal` is for a label that no mark of a gap can be.
    pub(crate) fn read(self, text: &str, is_literal: bool) -> Result<Label, Box<Notice>> {
        if text.is_empty() {
            return Ok(Label::Missing);
        }
        if let Some(class) = self.dictionary.find(text) {
            return Ok(Label::Known(class));
        }
        let respelled = value_of(text)
            .and_then(|value| self.names.iter().position(|name| is_respelling(name, text, value)));
        if let Some(class) = respelled.or_else(|| self.as_answer(text).filter(|_| !is_literal)) {
            return Ok(Label::Known(class));
        }
        if !is_literal && text == "?" {
            return Ok(Label::Missing);
        }
        if !is_literal && !self.is_insisted && self.takes_for_gap(text) {
            return Ok(Label::Doubtful);
        }
        self.check_new(text).map(|()| Label::New)
    }

    /// Where the classes are just yes and no, any spelling of those is one of them.
    fn as_answer(self, text: &str) -> Option<usize> {
        let [first, second] = self.names else { return None };
        let answers = [answer_of(first)?, answer_of(second)?];
        let wanted = answer_of(text).filter(|_| answers[0] != answers[1])?;
        let class = answers.iter().position(|&answer| answer == wanted)?;
        // A lone letter may be a third class, unless it is short for this one.
        let is_letter = matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        (!is_letter || self.names[class][..1].eq_ignore_ascii_case(text)).then_some(class)
    }

    /// `None` and `-` are classes among words, and gaps among numbers or answers.
    fn takes_for_gap(self, text: &str) -> bool {
        let is_answer = |name: &String| {
            let words = ["yes", "no", "y", "n"];
            value_of(name).is_some() || words.iter().any(|word| name.eq_ignore_ascii_case(word))
        };
        let among_answers = !self.names.is_empty() && self.names.iter().all(is_answer);
        let is_no_word = ["na", "n.a.", "."].iter().any(|mark| text.eq_ignore_ascii_case(mark));
        gap::is_sure_gap(text) || is_no_word || (among_answers && gap::is_doubtful_gap(text))
    }

    pub(crate) fn check_new(self, text: &str) -> Result<(), Box<Notice>> {
        let fractions = || self.names.iter().filter(|name| is_fraction(name)).count();
        let notice = if self.is_complete {
            Notice::new(format!(
                "{} is not among the values that the header declares",
                quoted(text)
            ))
        } else if text.len() > MAX_NAME_BYTES {
            Notice::new(format!("the label is longer than the limit of {MAX_NAME_BYTES} bytes"))
        } else if !self.are_known_classes && is_fraction(text) && fractions() >= MOST_FRACTIONS {
            continuous_label()
        } else if self.names.len() >= MAX_CLASSES {
            too_many_classes()
        } else {
            return Ok(());
        };
        Err(Box::new(notice))
    }
}

pub(crate) fn too_many_classes() -> Notice {
    let cause = format!("the label has more than the limit of {MAX_CLASSES} classes");
    Notice::new(cause).advising("if it is the wrong column, use", "target", "")
}

fn continuous_label() -> Notice {
    let notice = Notice::new("this label cannot be a class, because it looks continuous");
    notice.advising("say `regress`, or insist on `classify`, with", "task", "")
}

fn unfit_label(reason: &str) -> Notice {
    let cause = format!("this cannot be the label, because {reason}");
    Notice::new(cause).advising("choose another as the target, or insist with", "nominal", "")
}

/// Why a column with these first values cannot hold the classes, if so.
pub fn doubt_label<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Notice> {
    let values = Vec::from_iter(cells.filter(|text| !gap::is_gap(text.as_bytes())));
    let distinct: HashSet<&str> = values.iter().copied().collect();
    let fractions = distinct.iter().filter(|text| is_fraction(text)).count();
    let times = values.iter().filter(|text| time::parse(text).is_some()).count();
    if fractions > MOST_FRACTIONS || (fractions > 5 && 2 * fractions > values.len()) {
        Some(continuous_label())
    } else if 2 * times > values.len() {
        Some(unfit_label("it holds dates or times"))
    } else if values.len() >= TELLING_VALUES && 10 * distinct.len() > 9 * values.len() {
        Some(unfit_label("nearly all its values differ, like identifiers"))
    } else {
        None
    }
}
